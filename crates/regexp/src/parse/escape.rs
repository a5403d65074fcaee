//! Escapes that stand for a character or a class.

use super::{Parsed, Parser};
use crate::ast::Class;
use crate::input::{is_lead, is_trail, join_surrogates};
use crate::property::Property;

impl Parser<'_> {
    /// `\d`, `\p{...}` and their like, if one comes next.
    pub(super) fn class_escape(&mut self, in_class: bool) -> Parsed<Option<Class>> {
        let (Some('\\'), Some(letter)) = (self.peek(), self.peek_at(1)) else { return Ok(None) };
        let negated = letter.is_ascii_uppercase();
        let class = match letter.to_ascii_lowercase() {
            'd' => Class::Digit,
            's' => Class::Space,
            'w' => Class::Word,
            'p' if self.unicode => {
                self.at += 2;
                let allows_strings = self.unicode_sets && !negated;
                return match self.property().filter(|property| allows_strings || !property.has_strings()) {
                    Some(property) => Ok(Some(Class::Property { property, negated })),
                    None if in_class => Err("Invalid property name in character class"),
                    None => Err("Invalid property name"),
                };
            }
            _ => return Ok(None),
        };
        self.at += 2;
        Ok(Some(class.negated_if(negated)))
    }

    fn property(&mut self) -> Option<Property> {
        self.eat("{").then_some(())?;
        let mut text = String::new();
        while !self.eat("}") {
            text.push(self.peek()?);
            self.at += 1;
        }
        Property::named(&text)
    }

    /// One character, plain or escaped.
    pub(super) fn character(&mut self, in_class: bool) -> Parsed<u32> {
        if !self.eat("\\") {
            return self.next_char(self.unicode).ok_or("Unterminated character class");
        }
        let letter = self.peek().ok_or("\\ at end of pattern")?;
        if letter.is_digit(8) {
            return self.octal_escape();
        }
        let unit = self.source[self.at].into();
        self.at += 1;
        match letter {
            'b' if in_class => Ok(0x08),
            't' => Ok(0x09),
            'n' => Ok(0x0A),
            'v' => Ok(0x0B),
            'f' => Ok(0x0C),
            'r' => Ok(0x0D),
            'c' => self.control_escape(in_class),
            'x' => self.hex_digits(2).or((!self.unicode).then_some(unit)).ok_or("Invalid escape"),
            'u' => {
                let value = self.unicode_escape(self.unicode);
                value.or((!self.unicode).then_some(unit)).ok_or("Invalid Unicode escape")
            }
            _ if self.escapes_itself(letter, in_class) => Ok(unit),
            _ => Err("Invalid escape"),
        }
    }

    fn escapes_itself(&mut self, letter: char, in_class: bool) -> bool {
        if !self.unicode {
            return letter != 'k' || !self.census().has_names;
        }
        "^$\\.*+?()[]{}|/".contains(letter)
            || in_class && (letter == '-' || self.unicode_sets && "&!#%,:;<=>@`~".contains(letter))
    }

    /// What follows `\c`.
    fn control_escape(&mut self, in_class: bool) -> Parsed<u32> {
        let lenient = in_class && !self.unicode;
        match self.peek() {
            Some(next) if next.is_ascii_alphabetic() || lenient && matches!(next, '0'..='9' | '_') => {
                self.at += 1;
                Ok(u32::from(next) % 32)
            }
            _ if self.unicode => Err("Invalid Unicode escape"),
            // Annex B: the backslash stands for itself, and the `c` is read again.
            _ => {
                self.at -= 1;
                Ok('\\'.into())
            }
        }
    }

    /// `\0`, or up to three octal digits that fit a byte.
    fn octal_escape(&mut self) -> Parsed<u32> {
        if self.unicode {
            let is_null = self.eat("0") && self.digit(10).is_none();
            return if is_null { Ok(0) } else { Err("Invalid decimal escape") };
        }
        let mut value = 0;
        for _ in 0..3 {
            let Some(digit) = self.digit(8) else { break };
            value = value * 8 + digit;
            if value >= 32 {
                break;
            }
        }
        Ok(value)
    }

    fn hex_digits(&mut self, count: usize) -> Option<u32> {
        self.attempt(|parser| (0..count).try_fold(0, |value, _| Some(value * 16 + parser.digit(16)?)))
    }

    /// What follows `\u`.
    pub(super) fn unicode_escape(&mut self, unicode: bool) -> Option<u32> {
        if unicode && self.eat("{") {
            return self.number(16).filter(|&value| value <= char::MAX.into() && self.eat("}"));
        }
        let value = self.hex_digits(4)?;
        if !unicode || !is_lead(value) {
            return Some(value);
        }
        let trail = self.attempt(|parser| {
            parser.eat("\\u").then_some(())?;
            parser.hex_digits(4).filter(|&trail| is_trail(trail))
        });
        Some(trail.map_or(value, |trail| join_surrogates(value, trail)))
    }
}
