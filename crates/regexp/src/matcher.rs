//! Running a compiled pattern over an input, and reading the result.

use std::ops::Range;

use crate::backtrack::{Machine, UNSET};
use crate::input::{CodeUnit, splits_pair};
use crate::{Input, Regex, Stop};

/// The working memory of a match, and its captures afterwards. One matcher serves any number of
/// patterns, and stops allocating once it has grown to suit them.
#[derive(Debug, Default)]
pub struct Matcher {
    machine: Machine,
    /// Zero unless the last search matched.
    capture_count: usize,
}

impl Matcher {
    pub fn new() -> Matcher {
        Matcher::default()
    }

    /// Looks for the first match at or after `start`, or only at `start` if `sticky`. The pattern's
    /// own `g` and `y` flags are the caller's business.
    ///
    /// Under `u` or `v`, a `start` inside a surrogate pair means the start of the pair. `interrupt`
    /// is called now and then during long work, and stops the match by returning true.
    pub fn find(
        &mut self,
        regex: &Regex,
        input: Input<'_>,
        start: usize,
        sticky: bool,
        interrupt: &mut dyn FnMut() -> bool,
    ) -> Result<bool, Stop> {
        let found = match input {
            Input::Latin1(text) => self.search(regex, text, start, sticky, interrupt),
            Input::Utf16(text) => self.search(regex, text, start, sticky, interrupt),
        };
        self.capture_count = if found == Ok(true) { regex.capture_count } else { 0 };
        self.machine.release_memory();
        found
    }

    /// The code units of a capture of the last match. Capture 0 is the whole match. It is `None` for
    /// a group that took no part, and after a search that did not match.
    #[inline]
    pub fn capture(&self, index: usize) -> Option<Range<usize>> {
        if index < self.capture_count { self.machine.capture(index) } else { None }
    }

    fn search<U: CodeUnit>(
        &mut self,
        regex: &Regex,
        text: &[U],
        start: usize,
        sticky: bool,
        interrupt: &mut dyn FnMut() -> bool,
    ) -> Result<bool, Stop> {
        if text.len() >= UNSET as usize {
            return Err(Stop::TooComplex);
        }
        let search = &regex.search;
        let inside_char = |at| regex.flags.full_unicode() && splits_pair(text, at);
        let mut at = start - usize::from(inside_char(start));
        if sticky || search.anchored {
            let possible = at <= text.len() && search.first.units.allows(text, at);
            return Ok(possible && self.machine.attempt(regex, text, at, interrupt)?);
        }
        let mut needle_at = None;
        while let Some(candidate) = search.next_start(text, at, &mut needle_at) {
            at = candidate + 1;
            if inside_char(candidate) {
                continue;
            }
            if self.machine.attempt(regex, text, candidate, interrupt)? {
                return Ok(true);
            }
            if let Some(set) = search.leading_run {
                at = at.max(regex.program.sets[set as usize].skip(text, candidate, u32::MAX));
            }
        }
        Ok(false)
    }
}
