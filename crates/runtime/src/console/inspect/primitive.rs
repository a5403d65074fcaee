//! Numbers, strings, the other primitives, and property names.

use std::fmt::Write;

use pancake_eval::{Key, Type, Units, Value, number};

use super::{Compact, Inspector, counted};

/// A string no longer than this is never split at its line breaks.
const SHORT_STRING: usize = 16;

impl Inspector<'_> {
    pub(super) fn primitive(&self, value: &Value) -> String {
        let is_grouped = self.options.numeric_separator;
        match value.classify() {
            Type::String(text) => self.string(text.units()),
            Type::Number(number) => self.paint(number_text(number, is_grouped), "number"),
            Type::BigInt(digits) if is_grouped => self.paint(grouped(&digits.to_string()) + "n", "bigint"),
            Type::BigInt(digits) => self.paint(format!("{}n", **digits), "bigint"),
            Type::Symbol(symbol) => self.paint(symbol.to_string(), "symbol"),
            Type::Null => self.paint("null", "null"),
            _ => self.paint(self.vm.describe(value), value.type_of()),
        }
    }

    fn string(&self, whole: Units) -> String {
        let units = whole.slice(0..whole.len().min(self.options.max_string_length as usize));
        let is_split = self.options.compact != Compact::Dense
            && units.len() > SHORT_STRING
            && (units.len() + self.indent + 4) as f64 > self.options.break_length;
        let (mut text, mut start) = (String::new(), 0);
        for end in (1..if is_split { units.len() } else { 0 }).filter(|&end| units.at(end - 1) == 0x0A) {
            text += &self.paint(quote(units.slice(start..end)), "string");
            text += " +";
            text += &self.new_line(2);
            start = end;
        }
        text += &self.paint(quote(units.slice(start..units.len())), "string");
        if units.len() < whole.len() {
            text += "... ";
            text += &counted(whole.len() - units.len(), "more character");
        }
        text
    }

    pub(super) fn key(&self, key: &Key) -> String {
        if let Some(symbol) = key.as_symbol() {
            let mut text = String::from("Symbol(");
            symbol.description().inspect(|description| escape(description.units(), '\'', &mut text));
            return self.paint(text + ")", "symbol");
        }
        let text = key.to_string();
        let is_word = text.starts_with(|first: char| !first.is_ascii_digit())
            && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        match key.as_name() {
            _ if text == "__proto__" => "['__proto__']".into(),
            _ if is_word => self.paint(text, "name"),
            Some(name) => self.paint(quote(name.units()), "string"),
            None => self.paint(format!("'{text}'"), "string"),
        }
    }
}

fn number_text(number: f64, is_grouped: bool) -> String {
    if number == 0.0 && number.is_sign_negative() {
        return "-0".into();
    }
    number::with_text(number, |text| match text.split_once('.') {
        _ if !is_grouped || !number.is_finite() || text.contains('e') => text.into(),
        None => grouped(text),
        Some((whole, fraction)) => {
            let triples: Vec<_> = fraction.as_bytes().chunks(3).map(String::from_utf8_lossy).collect();
            format!("{}.{}", grouped(whole), triples.join("_"))
        }
    })
}

/// `-1_234_567`
pub(crate) fn grouped(integer: &str) -> String {
    let (sign, digits) = integer.split_at(usize::from(integer.starts_with('-')));
    let triples: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    format!("{sign}{}", triples.join("_"))
}

/// Uses the first kind of quotation mark that needs no escaping.
fn quote(units: Units) -> String {
    let has = |mark: u8| units.iter().any(|unit| unit == u16::from(mark));
    let interpolates =
        || units.iter().zip(units.iter().skip(1)).any(|pair| pair == (b'$'.into(), b'{'.into()));
    let mark = match () {
        () if !has(b'\'') => '\'',
        () if !has(b'"') => '"',
        () if !has(b'`') && !interpolates() => '`',
        () => '\'',
    };
    let mut text = String::with_capacity(units.len() + 2);
    text.push(mark);
    escape(units, mark, &mut text);
    text.push(mark);
    text
}

fn escape(units: Units, mark: char, text: &mut String) {
    for decoded in char::decode_utf16(units.iter()) {
        match decoded {
            Ok(c) if c == mark || c == '\\' => text.extend(['\\', c]),
            Ok(c @ ('\n' | '\t' | '\r')) => text.extend(c.escape_default()),
            Ok('\x08') => text.push_str("\\b"),
            Ok('\x0C') => text.push_str("\\f"),
            Ok(c) if c.is_control() => _ = write!(text, "\\x{:02X}", c as u32),
            Ok(c) => text.push(c),
            Err(lone) => _ = write!(text, "\\u{:x}", lone.unpaired_surrogate()),
        }
    }
}
