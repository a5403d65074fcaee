//! A trace for a terminal: one numbered sentence a line.

use std::io::{self, Write};

use super::{Happening, Record, Sink};
use crate::names::printable;

const DEEPEST_INDENT: usize = 20;

pub struct TextSink<W> {
    writer: W,
    has_colors: bool,
    /// The last part of each file's name.
    files: Vec<String>,
    depth: usize,
}

impl<W: Write> TextSink<W> {
    pub fn new(writer: W, has_colors: bool) -> TextSink<W> {
        TextSink { writer, has_colors, files: Vec::new(), depth: 0 }
    }

    /// With colours, code is bold in place of its backticks.
    fn paint(&self, text: &str, color: u8) -> String {
        if !self.has_colors {
            return text.into();
        }
        let style =
            |(index, part)| format!("\x1b[0;{color}{}m{part}", if index % 2 == 1 { ";1" } else { "" });
        let is_paired = text.matches('`').count().is_multiple_of(2);
        let parts = text.splitn(if is_paired { usize::MAX } else { 1 }, '`');
        parts.enumerate().map(style).collect::<String>() + "\x1b[0m"
    }
}

fn color_of(event: &Happening) -> u8 {
    match event {
        Happening::Print { .. } => 32,
        Happening::Wait { .. } | Happening::Cancel { .. } => 33,
        Happening::Enqueue { .. } | Happening::Settle { .. } => 35,
        Happening::Dequeue { .. } => 36,
        Happening::Unfinished { .. } | Happening::Limit { .. } => 31,
        Happening::Empty | Happening::Sleep | Happening::Statement { .. } => 90,
        _ => 39,
    }
}

impl<W: Write> Sink for TextSink<W> {
    fn write(&mut self, record: &Record) -> io::Result<()> {
        match &record.event {
            Happening::Source { name, .. } => {
                self.files.push(printable(name.rsplit('/').next().unwrap_or(name)))
            }
            Happening::Pop { .. } => self.depth = self.depth.saturating_sub(1),
            Happening::Limit { .. } => self.depth = 0,
            _ => {}
        }
        let (Some(step), Some(text)) = (record.step, &record.text) else { return Ok(()) };
        let place =
            record.at.and_then(|at| Some(format!("{}:{}:{}", self.files.get(at.file)?, at.line, at.column)));
        let width = self.files.first().map_or(0, |name| name.chars().count()) + 6;
        let margin = self.paint(&format!("{step:>4}  {:<width$}", place.unwrap_or_default()), 90);
        let indent = "  ".repeat(self.depth.min(DEEPEST_INDENT));
        self.depth += usize::from(matches!(record.event, Happening::Push { .. }));
        let line = format!("{margin}  {indent}{}\n", self.paint(&printable(text), color_of(&record.event)));
        self.writer.write_all(line.as_bytes())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}
