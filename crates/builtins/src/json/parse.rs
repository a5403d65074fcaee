//! Reading JSON, with V8's messages.

use std::ops::Range;

use pancake_eval::{Completion, JsString, Key, StringBuilder, Thrown, Units, Value, Vm, number};

use crate::string::uri::read_hex;

/// A value as it was read, for a reviver.
#[derive(Default)]
pub(super) struct Reading {
    pub value: Value,
    pub source: Range<usize>,
    pub members: Vec<(Key, Reading)>,
}

impl Drop for Reading {
    /// Without recursion, as it may be dropped on a deeper stack than it was made on.
    fn drop(&mut self) {
        while let Some((_, mut member)) = self.members.pop() {
            self.members.append(&mut member.members);
        }
    }
}

pub fn parse(vm: &Vm, text: &JsString) -> Completion<Value> {
    read(vm, text, None)
}

pub(super) fn read(vm: &Vm, text: &JsString, reading: Option<&mut Reading>) -> Completion<Value> {
    match text.units() {
        Units::Latin1(units) => Parser::new(vm, text, units).document(reading),
        Units::Utf16(units) => Parser::new(vm, text, units).document(reading),
    }
}

struct Parser<'a, Unit> {
    vm: &'a Vm,
    text: &'a JsString,
    units: &'a [Unit],
    at: usize,
    /// The members of the open containers, which are made once their sizes are known.
    keys: Vec<Key>,
    values: Vec<Value>,
}

impl<'a, Unit: Copy + Into<u16>> Parser<'a, Unit> {
    fn new(vm: &'a Vm, text: &'a JsString, units: &'a [Unit]) -> Self {
        Parser { vm, text, units, at: 0, keys: Vec::new(), values: Vec::new() }
    }

    /// The next unit, or 0xFF for any past Latin-1.
    #[inline(always)]
    fn peek(&self) -> Option<u8> {
        self.units.get(self.at).map(|&unit| unit.into().min(0xFF) as u8)
    }

    #[inline(always)]
    fn skip_while(&mut self, test: impl Fn(u8) -> bool) -> usize {
        let count =
            self.units[self.at..].iter().take_while(|&&unit| test(unit.into().min(0xFF) as u8)).count();
        self.at += count;
        count
    }

    #[inline(always)]
    fn next_token(&mut self) -> Option<u8> {
        self.skip_while(|byte| matches!(byte, b' ' | b'\n' | b'\r' | b'\t'));
        self.peek()
    }

    #[inline(always)]
    fn eat(&mut self, byte: u8) -> bool {
        let is_next = self.peek() == Some(byte);
        self.at += usize::from(is_next);
        is_next
    }

    #[inline(always)]
    fn eat_token(&mut self, byte: u8) -> bool {
        self.next_token();
        self.eat(byte)
    }

    #[cold]
    fn fail(&self, problem: &str) -> Thrown {
        let before = || self.units[..self.at].iter().map(|&unit| unit.into());
        let line = 1 + before().filter(|&unit| unit == 10).count();
        let column = 1 + before().rev().take_while(|&unit| unit != 10).count();
        self.vm.syntax_error(format!("{problem} JSON at position {} (line {line} column {column})", self.at))
    }

    #[cold]
    fn unexpected(&self) -> Thrown {
        const CONTEXT: usize = 10;
        let (at, length) = (self.at, self.units.len());
        let is_word =
            ["undefined", "NaN", "Infinity", "[object Object]"].iter().any(|word| *self.text == **word);
        let shown = if length <= 2 * CONTEXT {
            0..length
        } else {
            at.saturating_sub(CONTEXT)..length.min(at + CONTEXT)
        };
        let dots = |is_cut| if is_cut && length > 2 * CONTEXT { "..." } else { "" };
        let (before, after) = (dots(at >= CONTEXT), dots(shown.end < length));
        match self.peek() {
            None => self.vm.syntax_error("Unexpected end of JSON input"),
            _ if is_word => self.vm.syntax_error(format!("\"{}\" is not valid JSON", self.text)),
            Some(b'"') => self.fail("Unexpected string in"),
            Some(b'-' | b'0'..=b'9') => self.fail("Unexpected number in"),
            Some(_) => {
                let (token, shown) = (self.text.slice(at..at + 1), self.text.slice(shown));
                self.vm.syntax_error(format!(
                    "Unexpected token '{token}', {before}\"{shown}\"{after} is not valid JSON"
                ))
            }
        }
    }

    fn document(mut self, reading: Option<&mut Reading>) -> Completion<Value> {
        let value = self.value(reading)?;
        if self.next_token().is_some() {
            Err(self.fail("Unexpected non-whitespace character after"))
        } else {
            Ok(value)
        }
    }

    fn value(&mut self, mut reading: Option<&mut Reading>) -> Completion<Value> {
        let (first, start) = (self.next_token(), self.at);
        let value = match first {
            Some(b'{') => self.object(reading.as_deref_mut())?,
            Some(b'[') => self.array(reading.as_deref_mut())?,
            Some(b'"') => self.string(|units| JsString::from_units(units).into())?,
            Some(b'-' | b'0'..=b'9') => self.number()?.into(),
            Some(b't') => self.word(b"true", Value::TRUE)?,
            Some(b'f') => self.word(b"false", Value::FALSE)?,
            Some(b'n') => self.word(b"null", Value::NULL)?,
            _ => return Err(self.unexpected()),
        };
        if let Some(reading) = reading {
            (reading.value, reading.source) = (value.clone(), start..self.at);
        }
        Ok(value)
    }

    fn word(&mut self, spelling: &[u8], value: Value) -> Completion<Value> {
        if spelling.iter().all(|&byte| self.eat(byte)) { Ok(value) } else { Err(self.unexpected()) }
    }

    /// Reads a container's next value onto the list.
    #[inline]
    fn member(&mut self, key: impl FnOnce() -> Key, container: &mut Option<&mut Reading>) -> Completion<()> {
        let reading = container
            .as_mut()
            .map(|container| &mut container.members.push_mut((key(), Reading::default())).1);
        let value = self.value(reading)?;
        self.vm.check_list_length(self.values.len()).map(|()| self.values.push(value))
    }

    fn array(&mut self, mut reading: Option<&mut Reading>) -> Completion<Value> {
        self.vm.poll()?;
        self.at += 1;
        let first = self.values.len();
        while !self.eat_token(b']') {
            let index = (self.values.len() - first) as u64;
            if index > 0 && !self.eat(b',') {
                return Err(self.fail("Expected ',' or ']' after array element in"));
            }
            self.member(|| index.into(), &mut reading)?;
        }
        Ok(self.vm.new_array(self.values.drain(first..)).into())
    }

    fn object(&mut self, mut reading: Option<&mut Reading>) -> Completion<Value> {
        self.vm.poll()?;
        self.at += 1;
        let (first_key, first_value) = (self.keys.len(), self.values.len());
        while !self.eat_token(b'}') {
            let is_first = self.keys.len() == first_key;
            if !is_first && !self.eat(b',') {
                return Err(self.fail("Expected ',' or '}' after property value in"));
            }
            if self.next_token() != Some(b'"') {
                return Err(self.fail(if is_first {
                    "Expected property name or '}' in"
                } else {
                    "Expected double-quoted property name in"
                }));
            }
            let key = self.string(Key::from_units)?;
            if !self.eat_token(b':') {
                return Err(self.fail("Expected ':' after property name in"));
            }
            self.member(|| key.clone(), &mut reading)?;
            self.keys.push(key);
        }
        let object = self.vm.new_object_with_capacity((self.keys.len() - first_key) as u32);
        for (key, value) in self.keys.drain(first_key..).zip(self.values.drain(first_value..)) {
            self.vm.create_data_property(&object, &key, &value)?;
        }
        Ok(object.into())
    }

    #[inline]
    fn string<T>(&mut self, finish: impl FnOnce(Units) -> T) -> Completion<T> {
        let mut text = StringBuilder::new();
        self.at += 1;
        loop {
            let start = self.at;
            self.skip_while(|byte| byte >= 0x20 && byte != b'"' && byte != b'\\');
            let plain = self.text.units().slice(start..self.at);
            if text.is_empty() && self.eat(b'"') {
                return Ok(finish(plain));
            }
            text.push_units(plain);
            match self.peek() {
                Some(b'"') => {
                    self.at += 1;
                    return Ok(finish(text.units()));
                }
                Some(b'\\') => text.push_unit(self.escape()?),
                Some(_) => return Err(self.fail("Bad control character in string literal in")),
                None => return Err(self.fail("Unterminated string in")),
            }
        }
    }

    fn escape(&mut self) -> Completion<u16> {
        self.at += 1;
        let Some(letter) = self.peek() else { return Err(self.unexpected()) };
        if let Some(index) = b"\"\\/bfnrt".iter().position(|&known| known == letter) {
            self.at += 1;
            return Ok(b"\"\\/\x08\x0C\n\r\t"[index].into());
        }
        if !self.eat(b'u') {
            return Err(self.fail("Bad escaped character in"));
        }
        let unit = read_hex(self.text.units(), self.at, 4);
        if unit.is_some() {
            self.at += 4
        } else {
            _ = self.skip_while(|byte| byte.is_ascii_hexdigit())
        }
        unit.ok_or_else(|| self.fail("Bad Unicode escape in"))
    }

    fn digits(&mut self, problem: &str) -> Completion<()> {
        if self.skip_while(|byte| byte.is_ascii_digit()) > 0 { Ok(()) } else { Err(self.fail(problem)) }
    }

    fn number(&mut self) -> Completion<f64> {
        let start = self.at;
        self.eat(b'-');
        if !self.eat(b'0') {
            self.digits("No number after minus sign in")?;
        } else if self.peek().is_some_and(|byte| byte.is_ascii_digit()) {
            return Err(self.unexpected());
        }
        if self.eat(b'.') {
            self.digits("Unterminated fractional number in")?;
        }
        if self.eat(b'e') || self.eat(b'E') {
            _ = self.eat(b'+') || self.eat(b'-');
            self.digits("Exponent part is missing a number in")?;
        }
        Ok(number::from_string(self.text.units().slice(start..self.at)))
    }
}
