//! Building a string piece by piece.

use crate::heap::StringCell;
use crate::limits::longest_string;
use crate::{Completion, JsString, Units, Vm};

/// Holds one byte a unit until it meets a wider one. Past the length limit it drops what it is
/// given, and `finish` throws; a loop that could go on for long after that calls `check`.
#[derive(Default)]
pub struct StringBuilder {
    narrow: Vec<u8>,
    /// Once this has anything, it has everything.
    wide: Vec<u16>,
    is_overlong: bool,
}

impl StringBuilder {
    pub fn new() -> StringBuilder {
        StringBuilder::default()
    }

    pub fn with_capacity(units: usize) -> StringBuilder {
        StringBuilder { narrow: Vec::with_capacity(units.min(longest_string())), ..StringBuilder::default() }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.narrow.len() + self.wide.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn truncate(&mut self, length: usize) {
        self.narrow.truncate(length);
        self.wide.truncate(length);
    }

    #[inline]
    pub fn push_unit(&mut self, unit: u16) {
        if unit < 256 && self.wide.is_empty() && self.narrow.len() < longest_string() {
            self.narrow.push(unit as u8);
        } else {
            self.push_units(Units::Utf16(&[unit]));
        }
    }

    /// The code point may be a lone surrogate.
    pub fn push_code_point(&mut self, code_point: u32) {
        match char::from_u32(code_point).filter(|_| code_point > 0xFFFF) {
            Some(astral) => self.push_units(Units::Utf16(astral.encode_utf16(&mut [0; 2]))),
            None => self.push_unit(code_point as u16),
        }
    }

    #[inline]
    pub fn push_units(&mut self, units: Units) {
        if self.len() + units.len() > longest_string() {
            self.is_overlong = true;
            return;
        }
        match units {
            Units::Latin1(bytes) if self.wide.is_empty() => self.narrow.extend_from_slice(bytes),
            Units::Latin1(bytes) => self.wide.extend(bytes.iter().map(|&byte| u16::from(byte))),
            Units::Utf16(units) => self.push_utf16(units),
        }
    }

    fn push_utf16(&mut self, units: &[u16]) {
        if self.wide.is_empty() {
            if units.iter().all(|&unit| unit < 256) {
                return self.narrow.extend(units.iter().map(|&unit| unit as u8));
            }
            self.wide = Units::Latin1(&std::mem::take(&mut self.narrow)).to_utf16();
        }
        self.wide.extend_from_slice(units);
    }

    #[inline]
    pub fn push(&mut self, string: &JsString) {
        self.push_units(string.units());
    }

    #[inline]
    pub fn push_str(&mut self, text: &str) {
        Units::with_text(text, |units| self.push_units(units));
    }

    pub fn units(&self) -> Units<'_> {
        if self.wide.is_empty() { Units::Latin1(&self.narrow) } else { Units::Utf16(&self.wide) }
    }

    /// Throws if the string has become too long.
    #[inline]
    pub fn check(&self, vm: &Vm) -> Completion<()> {
        if self.is_overlong { vm.check_string_length(longest_string() as u64 + 1) } else { Ok(()) }
    }

    pub fn finish(self, vm: &Vm) -> Completion<JsString> {
        self.check(vm)?;
        Ok(match self.units() {
            short if short.len() < 2 => JsString::from_units(short),
            units => JsString::of(StringCell::from_units(units)),
        })
    }
}
