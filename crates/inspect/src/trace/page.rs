//! A trace within the viewer, as one HTML page that needs nothing else.

use std::io::{self, Write};

use super::{Record, Sink};

const PAGE: &str = include_str!("../../js/page.html");

/// The scripts share one scope, and `main.js` starts them. They come before the records, so that a
/// page whose writing was cut short still opens.
const CODE: &str = concat!(
    "<style>\n",
    include_str!("../../js/page.css"),
    include_str!("../../js/panels.css"),
    "</style>\n<script type=\"module\">\n",
    include_str!("../../js/dom.js"),
    include_str!("../../js/read.js"),
    include_str!("../../js/run.js"),
    include_str!("../../js/moment.js"),
    include_str!("../../js/entries.js"),
    include_str!("../../js/stack.js"),
    include_str!("../../js/places.js"),
    include_str!("../../js/heap.js"),
    include_str!("../../js/arrows.js"),
    include_str!("../../js/ring.js"),
    include_str!("../../js/work.js"),
    include_str!("../../js/source.js"),
    include_str!("../../js/console.js"),
    include_str!("../../js/causes.js"),
    include_str!("../../js/timeline.js"),
    include_str!("../../js/travel.js"),
    include_str!("../../js/draw.js"),
    include_str!("../../js/player.js"),
    include_str!("../../js/main.js"),
    "</script>",
);

const CODE_MARK: &str = "<!-- styles and scripts -->";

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
            self.writer.write_all(halves().0.replacen(CODE_MARK, CODE, 1).as_bytes())?;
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
