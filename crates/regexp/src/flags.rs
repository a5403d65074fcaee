//! The letters after a pattern.

use std::fmt::{self, Write};

/// The flags in the order of `RegExp.prototype.flags`. A letter's index is its bit.
const LETTERS: &str = "dgimsuvy";

/// A valid combination of flags. It displays as `RegExp.prototype.flags` does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Flags(u8);

impl Flags {
    /// Returns `None` for an unknown or repeated letter, and for `u` together with `v`.
    pub fn parse(text: &str) -> Option<Flags> {
        let mut flags = Flags::default();
        for letter in text.chars() {
            let bit = LETTERS.find(letter).filter(|&bit| !flags.has(bit))?;
            flags.0 |= 1 << bit;
        }
        (!(flags.unicode() && flags.unicode_sets())).then_some(flags)
    }

    fn has(self, bit: usize) -> bool {
        self.0 >> bit & 1 != 0
    }

    /// `d`
    pub fn has_indices(self) -> bool {
        self.has(0)
    }

    /// `g`
    pub fn global(self) -> bool {
        self.has(1)
    }

    /// `i`
    pub fn ignore_case(self) -> bool {
        self.has(2)
    }

    /// `m`
    pub fn multiline(self) -> bool {
        self.has(3)
    }

    /// `s`
    pub fn dot_all(self) -> bool {
        self.has(4)
    }

    /// `u`
    pub fn unicode(self) -> bool {
        self.has(5)
    }

    /// `v`
    pub fn unicode_sets(self) -> bool {
        self.has(6)
    }

    /// `y`
    pub fn sticky(self) -> bool {
        self.has(7)
    }

    /// `u` or `v`: a surrogate pair is one character.
    pub fn full_unicode(self) -> bool {
        self.unicode() || self.unicode_sets()
    }
}

impl fmt::Display for Flags {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        LETTERS
            .char_indices()
            .filter(|&(bit, _)| self.has(bit))
            .try_for_each(|(_, letter)| f.write_char(letter))
    }
}
