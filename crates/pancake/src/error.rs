//! Why JavaScript did not run to its end. An error holds only text, so it can outlive its runtime.

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use pancake_eval::{Limit, Stop};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// JavaScript threw, or a promise was rejected.
    Uncaught(Box<Uncaught>),
    /// The program called `process.exit`, or its output was closed.
    Exit(i32),
    /// See [`Runtime::interrupter`](crate::Runtime::interrupter).
    Interrupted,
    /// The call took longer than [`Options::timeout`](crate::Options::timeout).
    Timeout(Duration),
    /// The heap outgrew [`Options::max_heap`](crate::Options::max_heap), which is given.
    OutOfMemory(usize),
    /// A value does not fit the type that it was to become.
    Conversion(String),
    /// What was waited for is pending, and nothing is left that could settle it.
    Unsettled,
    /// The call cannot be made with these values or at this time. The text says why.
    Misuse(&'static str),
    Unreadable {
        path: PathBuf,
        reason: String,
    },
}

#[derive(Debug)]
pub struct Uncaught {
    /// An error's `message`, or else the value that was thrown.
    pub message: String,
    /// An error's `stack`: its name and message, and a line for each frame.
    pub stack: Option<String>,
    /// The file, line and column, and the source there, if they are known.
    pub code_frame: Option<String>,
    /// What was thrown, with its stack, its properties and its cause.
    pub description: String,
    /// Lets a Rust function pass the very exception on.
    pub(crate) serial: u64,
}

impl From<Stop> for Error {
    fn from(stop: Stop) -> Error {
        match stop {
            Stop::Exit(code) => Error::Exit(code),
            Stop::Interrupted => Error::Interrupted,
            Stop::Limit(Limit::Time(time)) => Error::Timeout(time),
            Stop::Limit(Limit::Heap(bytes)) => Error::OutOfMemory(bytes),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Error::Uncaught(uncaught) => uncaught.fmt(formatter),
            Error::Exit(code) => write!(formatter, "the program exited with code {code}"),
            Error::Interrupted => formatter.write_str("the program was interrupted"),
            Error::Timeout(time) => write!(formatter, "the program timed out at {}", Limit::Time(*time)),
            Error::OutOfMemory(bytes) => {
                write!(formatter, "the program ran out of memory at {}", Limit::Heap(*bytes))
            }
            Error::Conversion(problem) => formatter.write_str(problem),
            Error::Unsettled => formatter.write_str("nothing is left that could settle the promise"),
            Error::Misuse(problem) => formatter.write_str(problem),
            Error::Unreadable { path, reason } => {
                write!(formatter, "cannot read {}: {reason}", path.display())
            }
        }
    }
}

impl fmt::Display for Uncaught {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.code_frame.iter().try_for_each(|frame| writeln!(formatter, "{frame}"))?;
        formatter.write_str(&self.description)
    }
}

impl std::error::Error for Error {}

impl serde::ser::Error for Error {
    fn custom<T: fmt::Display>(problem: T) -> Error {
        Error::Conversion(problem.to_string())
    }
}

impl serde::de::Error for Error {
    fn custom<T: fmt::Display>(problem: T) -> Error {
        Error::Conversion(problem.to_string())
    }
}
