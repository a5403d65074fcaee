//! Strings, and views of their code units.

use std::cmp::Ordering;
use std::fmt::{self, Write};
use std::ops::Range;

use super::{atoms, narrowing};
use crate::heap::StringCell;
use crate::{Completion, Units, Vm, Word};

/// The most code units that a string may have, as in V8.
pub const MAX_STRING_LENGTH: usize = (1 << 29) - 24;

narrowing! {
    /// A JavaScript string. Displaying one replaces its lone surrogates.
    JsString
}

impl JsString {
    #[inline]
    pub(crate) fn of(cell: &StringCell) -> JsString {
        JsString::from_word(cell.raw())
    }

    pub fn empty() -> JsString {
        JsString::from_word(crate::key!("").word())
    }

    #[inline]
    pub fn from_unit(unit: u16) -> JsString {
        JsString::of(atoms::single_unit(unit))
    }

    /// Copies the units, to one byte each if they allow it. The caller has checked their number
    /// against [`MAX_STRING_LENGTH`].
    pub fn from_units(units: Units) -> JsString {
        match units.len() {
            0 => JsString::empty(),
            1 => JsString::from_unit(units.at(0)),
            _ => JsString::of(units.narrowed(StringCell::from_units)),
        }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.cell().len()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The code units. A rope is flattened first.
    #[inline]
    pub fn units(&self) -> Units<'_> {
        self.cell().units()
    }

    /// A long slice shares this string's memory.
    pub fn slice(&self, range: Range<usize>) -> JsString {
        match range.len() {
            0 => JsString::empty(),
            1 => JsString::from_unit(self.units().at(range.start)),
            length if length == self.len() => self.clone(),
            _ => JsString::of(self.cell().slice(range)),
        }
    }

    pub fn concat(&self, vm: &Vm, other: &JsString) -> Completion<JsString> {
        vm.check_string_length(self.len() as u64 + other.len() as u64)?;
        Ok(JsString::of(self.cell().concat(other.cell())))
    }
}

impl Vm {
    #[inline]
    pub fn check_string_length(&self, length: u64) -> Completion<()> {
        if length > MAX_STRING_LENGTH as u64 {
            Err(self.range_error("Invalid string length"))
        } else {
            self.check_size(length as usize)
        }
    }
}

impl From<&str> for JsString {
    fn from(text: &str) -> JsString {
        Units::with_text(text, JsString::from_units)
    }
}

impl From<&[u16]> for JsString {
    fn from(units: &[u16]) -> JsString {
        JsString::from_units(Units::Utf16(units))
    }
}

impl PartialEq for JsString {
    fn eq(&self, other: &JsString) -> bool {
        self.word().strict_equals(other.word())
    }
}

impl PartialEq<str> for JsString {
    fn eq(&self, text: &str) -> bool {
        self.len() <= text.len() && self.units().iter().eq(text.encode_utf16())
    }
}

impl fmt::Display for JsString {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.units().fmt(formatter)
    }
}

/// Whether a code unit is white space or a line terminator, as `trim` sees them.
pub fn is_whitespace(unit: u16) -> bool {
    matches!(unit, 9..=13 | 0x20 | 0xA0 | 0x1680 | 0x2000..=0x200A | 0x2028 | 0x2029 | 0x202F | 0x205F | 0x3000 | 0xFEFF)
}

impl<'a> Units<'a> {
    pub(crate) fn with_text<T>(text: &str, use_units: impl FnOnce(Units) -> T) -> T {
        if text.is_ascii() {
            use_units(Units::Latin1(text.as_bytes()))
        } else {
            use_units(Units::Utf16(&text.encode_utf16().collect::<Vec<_>>()))
        }
    }

    /// Passes these units on as Latin-1 if they all fit.
    #[inline]
    pub(crate) fn narrowed<T>(self, use_units: impl FnOnce(Units) -> T) -> T {
        match self {
            Units::Utf16(units) if units.iter().all(|&unit| unit < 256) => {
                use_units(Units::Latin1(&units.iter().map(|&unit| unit as u8).collect::<Vec<_>>()))
            }
            _ => use_units(self),
        }
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        match self {
            Units::Latin1(bytes) => bytes.len(),
            Units::Utf16(units) => units.len(),
        }
    }

    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    pub fn get(self, index: usize) -> Option<u16> {
        match self {
            Units::Latin1(bytes) => bytes.get(index).map(|&byte| byte.into()),
            Units::Utf16(units) => units.get(index).copied(),
        }
    }

    /// Panics if the index is out of range.
    #[inline(always)]
    pub fn at(self, index: usize) -> u16 {
        self.get(index).expect("the index is within the string")
    }

    /// The code point at an index, which is a lone surrogate if it has no partner after it.
    pub fn code_point_at(self, index: usize) -> Option<u32> {
        let first = u32::from(self.get(index)?);
        Some(match (first, self.get(index + 1).map(u32::from)) {
            (0xD800..=0xDBFF, Some(second @ 0xDC00..=0xDFFF)) => {
                0x10000 + ((first & 0x3FF) << 10) + (second & 0x3FF)
            }
            _ => first,
        })
    }

    #[inline]
    pub fn slice(self, range: Range<usize>) -> Units<'a> {
        match self {
            Units::Latin1(bytes) => Units::Latin1(&bytes[range]),
            Units::Utf16(units) => Units::Utf16(&units[range]),
        }
    }

    pub fn iter(self) -> impl DoubleEndedIterator<Item = u16> + ExactSizeIterator + Clone + 'a {
        (0..self.len()).map(move |index| self.at(index))
    }

    pub fn to_utf16(self) -> Vec<u16> {
        match self {
            Units::Latin1(bytes) => bytes.iter().map(|&byte| byte.into()).collect(),
            Units::Utf16(units) => units.to_vec(),
        }
    }

    /// The range that is left without white space at either end.
    pub fn trimmed(self) -> Range<usize> {
        let end = self.iter().rposition(|unit| !is_whitespace(unit)).map_or(0, |last| last + 1);
        self.iter().position(|unit| !is_whitespace(unit)).unwrap_or(0)..end
    }
}

impl PartialEq for Units<'_> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Units::Latin1(a), Units::Latin1(b)) => a == b,
            (Units::Utf16(a), Units::Utf16(b)) => a == b,
            _ => self.len() == other.len() && self.iter().eq(other.iter()),
        }
    }
}

impl Eq for Units<'_> {}

impl Ord for Units<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Units::Latin1(a), Units::Latin1(b)) => a.cmp(b),
            _ => self.iter().cmp(other.iter()),
        }
    }
}

impl PartialOrd for Units<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Units<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        if let Units::Latin1(bytes) = self
            && bytes.is_ascii()
            && let Ok(text) = std::str::from_utf8(bytes)
        {
            return formatter.write_str(text);
        }
        char::decode_utf16(self.iter())
            .try_for_each(|decoded| formatter.write_char(decoded.unwrap_or(char::REPLACEMENT_CHARACTER)))
    }
}
