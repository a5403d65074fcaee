//! A trace as JSON, one record a line, and reading it back.

use std::fmt;
use std::io::{self, Write};

use super::{Record, Sink, VERSION};

pub struct JsonSink<W>(pub W);

impl<W: Write> Sink for JsonSink<W> {
    fn write(&mut self, record: &Record) -> io::Result<()> {
        let mut line = serde_json::to_vec(record)?;
        line.push(b'\n');
        self.0.write_all(&line)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

#[derive(Debug)]
pub enum ReadError {
    NoTrace,
    Newer { version: u64 },
    Damaged { line: usize, reason: String },
}

impl fmt::Display for ReadError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            ReadError::NoTrace => {
                formatter.write_str("it is no trace; `pancake trace --json` writes one, as UTF-8")
            }
            ReadError::Newer { version } => {
                write!(
                    formatter,
                    "it is a trace of version {version}, and this Pancake reads up to version {VERSION}"
                )
            }
            ReadError::Damaged { line, reason } => {
                write!(formatter, "line {line} is no trace event: {reason}")
            }
        }
    }
}

impl std::error::Error for ReadError {}

/// Reads a saved trace. A last line that was cut short, as when a process is killed, is left out.
pub fn read(text: &str) -> Result<Vec<Record>, ReadError> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    let mut lines = text.lines().enumerate().filter(|(_, line)| !line.trim().is_empty()).peekable();
    let start = lines.peek().and_then(|(_, line)| serde_json::from_str::<serde_json::Value>(line).ok());
    match start.filter(|start| start["event"] == "start").and_then(|start| start["version"].as_u64()) {
        None => return Err(ReadError::NoTrace),
        Some(version) if version > u64::from(VERSION) => return Err(ReadError::Newer { version }),
        Some(_) => {}
    }
    let mut records: Vec<Record> = Vec::new();
    while let Some((index, line)) = lines.next() {
        match serde_json::from_str(line) {
            Ok(record) => records.push(record),
            Err(error) if error.is_eof() && lines.peek().is_none() => {}
            Err(error) => return Err(ReadError::Damaged { line: index + 1, reason: error.to_string() }),
        }
    }
    Ok(records)
}
