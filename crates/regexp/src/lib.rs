//! ECMAScript regular expressions over Latin-1 and UTF-16. Knows no JavaScript heap.
//!
//! A pattern goes through three steps: `parse` checks it and builds a syntax tree, `lower` resolves
//! classes and letter case and works out what each part can start with, and `compile` writes a
//! program for the backtracking machine in `backtrack`. `search` picks the positions worth trying.
//!
//! What must stay true:
//! - Only the nesting of a pattern uses the native stack, and [`MAX_NESTING`] bounds it.
//! - A program is linear in the size of its pattern: repeats are counted, never unrolled.
//! - Matching keeps its state on the heap, within [`MAX_BACKTRACK_BYTES`], and can be interrupted.
//!
//! ```
//! use pancake_regexp::{Flags, Input, Matcher, Regex};
//!
//! let pattern: Vec<u16> = r"(\d+)px".encode_utf16().collect();
//! let regex = Regex::new(&pattern, Flags::parse("i").unwrap()).unwrap();
//! let mut matcher = Matcher::new();
//! assert_eq!(matcher.find(&regex, Input::Latin1(b"top: 12PX"), 0, false, &mut || false), Ok(true));
//! assert_eq!(matcher.capture(1), Some(5..7));
//! ```

#![forbid(unsafe_code)]

mod ast;
mod backtrack;
mod case;
mod charset;
mod class;
mod compile;
mod error;
mod flags;
mod input;
mod lower;
mod matcher;
mod parse;
mod program;
mod property;
mod search;
mod units;

pub use error::{Error, Stop};
pub use flags::Flags;
pub use input::Input;
pub use matcher::Matcher;

/// How deeply groups and classes may nest.
pub const MAX_NESTING: usize = 256;
/// How many capturing groups a pattern may have, as in V8.
pub const MAX_GROUPS: usize = 32_767;
/// How much backtracking state one match may hold before it stops with [`Stop::TooComplex`].
pub const MAX_BACKTRACK_BYTES: usize = 256 << 20;

/// Checks a pattern and its flags without compiling them. The error is V8's message.
///
/// [`Regex::new`] may still refuse a valid pattern as too large.
pub fn validate(pattern: &[u16], flags: &str) -> Result<(), String> {
    let flags = Flags::parse(flags).ok_or("Invalid regular expression flags")?;
    parse::parse(pattern, flags).map(drop).map_err(|reason| Error::new(pattern, flags, reason).to_string())
}

/// A group name and the groups that bear it. At most one of them takes part in a match.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GroupName {
    pub name: Vec<u16>,
    pub indices: Vec<usize>,
}

/// A compiled pattern. A [`Matcher`] runs it.
#[derive(Debug)]
pub struct Regex {
    flags: Flags,
    capture_count: usize,
    names: Vec<GroupName>,
    program: program::Program,
    search: search::Search,
}

impl Regex {
    pub fn new(pattern: &[u16], flags: Flags) -> Result<Regex, Error> {
        let error = |reason| Error::new(pattern, flags, reason);
        let parsed = parse::parse(pattern, flags).map_err(error)?;
        let (root, sets) = lower::lower(&parsed, flags).map_err(error)?;
        let capture_count = parsed.group_count + 1;
        Ok(Regex {
            flags,
            capture_count,
            search: search::Search::new(&root, parsed.has_back_references),
            program: compile::compile(&root, sets, capture_count),
            names: parsed.names,
        })
    }

    pub fn flags(&self) -> Flags {
        self.flags
    }

    /// Roughly the memory that it holds, in bytes.
    pub fn size(&self) -> usize {
        size_of::<Regex>() + self.program.size()
    }

    /// The number of captures, counting the whole match as capture 0.
    pub fn capture_count(&self) -> usize {
        self.capture_count
    }

    /// The distinct group names, in source order.
    pub fn group_names(&self) -> &[GroupName] {
        &self.names
    }
}
