//! Property keys.

use std::cell::Cell;
use std::fmt;

use super::{atoms, number};
use crate::heap::{Raw, StringCell, keep_for_thread};
use crate::{JsString, Symbol, Units, Value, Word};

/// An array index, a symbol, or an interned string that is no array index. So equal keys are
/// equal words.
#[derive(Clone)]
#[repr(transparent)]
pub struct Key(Value);

/// The [`Key`] for a string literal, made once per thread.
#[macro_export]
macro_rules! key {
    ($text:literal) => {{
        thread_local!(static KEY: std::cell::Cell<Option<&'static $crate::Key>> = const { std::cell::Cell::new(None) });
        KEY.with(|known| known.get().unwrap_or_else(|| $crate::Key::keep($text, known)))
    }};
}

/// The array index that the units spell, if any.
#[inline]
fn parse_index(units: Units) -> Option<u32> {
    let first = units.get(0).filter(|first| (0x30..=0x39).contains(first))?;
    if units.len() > 10 || (first == 0x30 && units.len() > 1) {
        return None;
    }
    let digits = |index: u64, unit: u16| {
        Some(index * 10 + u64::from(unit.checked_sub(0x30).filter(|&digit| digit < 10)?))
    };
    u32::try_from(units.iter().try_fold(0, digits)?).ok().filter(|&index| index != u32::MAX)
}

impl Raw {
    /// The key for a string.
    #[inline]
    pub(crate) fn key_of(string: &StringCell) -> Raw {
        parse_index(string.units()).map_or_else(|| atoms::intern(string).raw(), Raw::unsigned)
    }

    /// The index in a key.
    #[inline]
    pub(crate) fn key_index(self) -> Option<u32> {
        self.as_int().map(|index| index as u32).or_else(|| self.as_number().map(|index| index as u32))
    }
}

impl Key {
    #[doc(hidden)]
    #[cold]
    pub fn keep(text: &str, known: &Cell<Option<&'static Key>>) -> &'static Key {
        let key = keep_for_thread(Key::from(text));
        known.set(Some(key));
        key
    }

    pub fn from_units(units: Units) -> Key {
        Key::from_word(parse_index(units).map_or_else(|| atoms::intern_units(units).raw(), Raw::unsigned))
    }

    pub fn from_number(number: f64) -> Key {
        let index = number as u32;
        if f64::from(index) == number { index.into() } else { Key::from(&number::to_js_string(number)) }
    }

    /// An array index: at most 2^32 - 2.
    #[inline]
    pub fn as_index(&self) -> Option<u32> {
        self.word().key_index()
    }

    /// The key, if it is a string other than an array index.
    pub fn as_name(&self) -> Option<&JsString> {
        self.0.as_string()
    }

    pub fn as_symbol(&self) -> Option<&Symbol> {
        self.0.as_symbol()
    }

    pub fn is_symbol(&self) -> bool {
        self.word().is_symbol()
    }

    /// The string or symbol that programs see.
    pub fn to_value(&self) -> Value {
        self.0.as_number().map_or_else(|| self.0.clone(), |index| number::to_js_string(index).into())
    }
}

impl Word for Key {
    #[inline(always)]
    fn word(&self) -> Raw {
        self.0.0
    }

    #[inline(always)]
    fn from_word(word: Raw) -> Key {
        Key(word.root())
    }
}

impl PartialEq for Key {
    #[inline]
    fn eq(&self, other: &Key) -> bool {
        self.word() == other.word()
    }
}

impl Eq for Key {}

impl std::hash::Hash for Key {
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        self.word().hash(hasher);
    }
}

impl From<u64> for Key {
    #[inline]
    fn from(index: u64) -> Key {
        if index < u32::MAX.into() {
            Key(Value::immediate(Raw::unsigned(index as u32)))
        } else {
            Key::from(itoa::Buffer::new().format(index))
        }
    }
}

impl From<u32> for Key {
    #[inline]
    fn from(index: u32) -> Key {
        u64::from(index).into()
    }
}

impl From<&str> for Key {
    fn from(text: &str) -> Key {
        Units::with_text(text, Key::from_units)
    }
}

impl From<&JsString> for Key {
    #[inline]
    fn from(string: &JsString) -> Key {
        Key::from_word(Raw::key_of(string.cell()))
    }
}

impl From<&Symbol> for Key {
    fn from(symbol: &Symbol) -> Key {
        Key(symbol.into())
    }
}

impl fmt::Display for Key {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match (self.as_name(), self.as_symbol()) {
            (Some(name), _) => name.fmt(formatter),
            (_, Some(symbol)) => symbol.fmt(formatter),
            _ => self.as_index().unwrap_or_default().fmt(formatter),
        }
    }
}
