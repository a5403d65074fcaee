//! Why JavaScript did not run to its end. An error holds only text, so it can outlive its runtime.

use std::fmt;
use std::path::PathBuf;

#[derive(Debug)]
pub enum Error {
    Uncaught(Uncaught),
    /// The program called `process.exit`, or its output was closed.
    Exit(i32),
    Interrupted,
    Unreadable {
        path: PathBuf,
        reason: String,
    },
}

#[derive(Debug)]
pub struct Uncaught {
    /// The file, line and column, and the source there, if they are known.
    pub code_frame: Option<String>,
    /// What was thrown, with its stack if it has one.
    pub description: String,
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Error::Uncaught(uncaught) => uncaught.fmt(formatter),
            Error::Exit(code) => write!(formatter, "the program exited with code {code}"),
            Error::Interrupted => formatter.write_str("the program was interrupted"),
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
