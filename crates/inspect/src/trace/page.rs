//! A trace within the viewer, as one HTML page that needs nothing else.

use std::io::{self, Write};

use super::{Record, Sink};

const PAGE: &str = include_str!("../../js/page.html");

/// Where the records go, as the text of a `<script>` that is data.
const TRACE_MARK: &str = "{{trace}}";

pub struct PageSink<W> {
    writer: W,
    has_begun: bool,
}

impl<W: Write> PageSink<W> {
    pub fn new(writer: W) -> PageSink<W> {
        PageSink { writer, has_begun: false }
    }
}

fn halves() -> (&'static str, &'static str) {
    PAGE.split_once(TRACE_MARK).expect("the page has a place for the trace")
}

impl<W: Write> Sink for PageSink<W> {
    fn write(&mut self, record: &Record) -> io::Result<()> {
        if !std::mem::replace(&mut self.has_begun, true) {
            self.writer.write_all(halves().0.as_bytes())?;
        }
        // A `<` stands only in strings, and with none, no text can end the element or open a comment.
        writeln!(self.writer, "{}", serde_json::to_string(record)?.replace('<', "\\u003c"))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }

    fn finish(&mut self) -> io::Result<()> {
        self.writer.write_all(halves().1.as_bytes())?;
        self.writer.flush()
    }
}
