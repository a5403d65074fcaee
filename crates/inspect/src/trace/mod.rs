//! A run, step by step.
//!
//! The [`Recorder`] turns the engine's events into [`Record`]s, and a [`Sink`] writes those as text,
//! as JSON lines, in Chrome's format or as the viewer's page. `docs/trace-format.md` describes them.

mod chrome;
mod format;
mod heap;
mod json;
mod page;
mod recorder;
mod sentences;
mod text;
mod values;
mod work;

use std::io;

pub use self::chrome::ChromeSink;
pub use self::format::*;
pub use self::json::{JsonSink, ReadError, read};
pub use self::page::PageSink;
pub use self::recorder::{Recorder, Settings};
pub use self::text::TextSink;

pub trait Sink {
    fn write(&mut self, record: &Record) -> io::Result<()>;

    /// Called before the loop sleeps.
    fn flush(&mut self) -> io::Result<()>;

    /// Called once, after the last record.
    fn finish(&mut self) -> io::Result<()> {
        self.flush()
    }
}
