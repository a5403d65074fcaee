//! Bitmaps that tell in one step whether the next code unit can lead anywhere.

use std::ops::{BitAnd, BitOr};

use crate::charset::CharRange;
use crate::input::CodeUnit;

/// What may come next in the input. There is a bit for each Latin-1 unit, one for all other units
/// together, and one for the end of the input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Units([u64; 5]);

const OTHER: usize = 256;
const END: usize = 257;

impl Units {
    /// The number of bits.
    pub const SLOTS: usize = END + 1;
    pub const NONE: Units = Units([0; 5]);
    pub const END: Units = Units([0, 0, 0, 0, 0b10]);
    pub const ALL: Units = Units([!0, !0, !0, !0, 0b11]);

    /// The units that characters of these ranges start with.
    pub fn of(ranges: &[CharRange]) -> Units {
        let mut units = Units::NONE;
        for &(first, last) in ranges {
            let (first, last) = ((first as usize).min(OTHER), (last as usize).min(OTHER));
            for word in first / 64..=last / 64 {
                let (low, high) = (first.max(word * 64) % 64, last.min(word * 64 + 63) % 64);
                units.0[word] |= (!0 << low) & (!0 >> (63 - high));
            }
        }
        units
    }

    /// The bit for what comes at `at`.
    #[inline(always)]
    pub fn slot_at<U: CodeUnit>(text: &[U], at: usize) -> usize {
        text.get(at).map_or(END, |&unit| (unit.into() as usize).min(OTHER))
    }

    #[inline(always)]
    pub fn has(&self, slot: usize) -> bool {
        self.0[slot / 64] >> (slot % 64) & 1 != 0
    }

    #[inline(always)]
    pub fn has_unit(&self, unit: u32) -> bool {
        self.has((unit as usize).min(OTHER))
    }

    #[inline(always)]
    pub fn allows<U: CodeUnit>(&self, text: &[U], at: usize) -> bool {
        self.has(Units::slot_at(text, at))
    }

    pub fn without(self, other: Units) -> Units {
        Units(std::array::from_fn(|word| self.0[word] & !other.0[word]))
    }

    pub fn slots(mut self) -> impl Iterator<Item = usize> {
        std::iter::from_fn(move || {
            let word = self.0.iter().position(|&bits| bits != 0)?;
            let bit = self.0[word].trailing_zeros() as usize;
            self.0[word] &= self.0[word] - 1;
            Some(word * 64 + bit)
        })
    }
}

impl BitOr for Units {
    type Output = Units;

    fn bitor(self, other: Units) -> Units {
        Units(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }
}

impl BitAnd for Units {
    type Output = Units;

    fn bitand(self, other: Units) -> Units {
        Units(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }
}

/// Finds the first of some units in Latin-1 text, with `memchr` if they are few.
#[derive(Debug)]
pub(crate) struct Scanner {
    pub units: Units,
    bytes: Bytes,
}

#[derive(Clone, Copy, Debug)]
enum Bytes {
    Zero,
    One(u8),
    Two(u8, u8),
    Three(u8, u8, u8),
    Many,
}

impl Scanner {
    pub fn new(units: Units) -> Scanner {
        let mut bytes = units.slots().map_while(|slot| u8::try_from(slot).ok());
        let bytes = match [(); 4].map(|()| bytes.next()) {
            [None, ..] => Bytes::Zero,
            [Some(a), None, ..] => Bytes::One(a),
            [Some(a), Some(b), None, _] => Bytes::Two(a, b),
            [Some(a), Some(b), Some(c), None] => Bytes::Three(a, b, c),
            _ => Bytes::Many,
        };
        Scanner { units, bytes }
    }

    #[inline(always)]
    pub fn find(&self, text: &[u8]) -> Option<usize> {
        match self.bytes {
            Bytes::Many => text.iter().position(|&byte| self.units.has(byte.into())),
            _ => self.find_few(text),
        }
    }

    fn find_few(&self, text: &[u8]) -> Option<usize> {
        match self.bytes {
            Bytes::One(a) => memchr::memchr(a, text),
            Bytes::Two(a, b) => memchr::memchr2(a, b, text),
            Bytes::Three(a, b, c) => memchr::memchr3(a, b, c, text),
            Bytes::Zero | Bytes::Many => None,
        }
    }
}
