//! The ways in which compiling and matching fail.

use std::fmt;

use crate::Flags;

/// What is wrong with a pattern, in V8's words.
pub(crate) type Reason = &'static str;

pub(crate) const TOO_LARGE: Reason = "Regular expression too large";

/// A pattern that cannot be compiled. It displays as V8's message.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pattern: String,
    flags: Flags,
    reason: Reason,
}

impl Error {
    pub(crate) fn new(pattern: &[u16], flags: Flags, reason: Reason) -> Error {
        Error { pattern: String::from_utf16_lossy(pattern), flags, reason }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Invalid regular expression: /{}/{}: {}", self.pattern, self.flags, self.reason)
    }
}

impl std::error::Error for Error {}

/// Why a match ended without an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The interrupt hook returned true.
    Interrupted,
    /// The match needs more than [`crate::MAX_BACKTRACK_BYTES`], or the input has 2³² - 1 units or more.
    TooComplex,
}
