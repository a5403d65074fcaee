//! Everything in square brackets, in the classic syntax and in that of the `v` flag.

use super::{Parsed, Parser};
use crate::ast::Class;
use crate::error::Reason;

const UNTERMINATED: Reason = "Unterminated character class";
const INVALID_RANGE: Reason = "Invalid character class";
const INVALID_CHARACTER: Reason = "Invalid character in character class";
const INVALID_OPERATION: Reason = "Invalid set operation in character class";

fn single(value: u32) -> Class {
    Class::Range(value, value)
}

/// The range between two operands, unless one of them is not a single character.
fn range(from: &Class, to: &Class) -> Parsed<Option<Class>> {
    match (from, to) {
        (Class::Range(from, _), Class::Range(to, _)) if from <= to => Ok(Some(Class::Range(*from, *to))),
        (Class::Range(..), Class::Range(..)) => Err("Range out of order in character class"),
        _ => Ok(None),
    }
}

impl Parser<'_> {
    /// What follows `[`.
    pub(super) fn class(&mut self) -> Parsed<Class> {
        let negated = self.eat("^");
        let class = if self.unicode_sets { self.nested(Self::set_expression)? } else { self.class_ranges()? };
        if negated && class.may_contain_strings() {
            return Err("Negated character class may contain strings");
        }
        Ok(class.negated_if(negated))
    }

    fn class_ranges(&mut self) -> Parsed<Class> {
        let mut parts = Vec::new();
        while !self.eat("]") {
            let from = self.class_atom()?;
            if self.sees("-]") || !self.eat("-") {
                parts.push(from);
                continue;
            }
            let to = self.class_atom()?;
            match range(&from, &to)? {
                Some(range) => parts.push(range),
                None if self.unicode => return Err(INVALID_RANGE),
                None => parts.extend([from, single('-'.into()), to]),
            }
        }
        Ok(Class::Union(parts))
    }

    fn class_atom(&mut self) -> Parsed<Class> {
        match self.class_escape(true)? {
            Some(class) => Ok(class),
            None => self.character(true).map(single),
        }
    }

    fn set_expression(&mut self) -> Parsed<Class> {
        let mut parts = Vec::new();
        while !self.eat("]") {
            if !parts.is_empty() && (self.sees("--") || self.sees("&&")) {
                return Err(INVALID_OPERATION);
            }
            let operand = self.set_operand()?;
            if parts.is_empty() && self.sees("--") {
                return self.set_operands(operand, "--").map(Class::Difference);
            }
            if parts.is_empty() && self.sees("&&") {
                return self.set_operands(operand, "&&").map(Class::Intersection);
            }
            if !self.sees("--") && self.eat("-") {
                parts.push(range(&operand, &self.set_operand()?)?.ok_or(INVALID_RANGE)?);
            } else {
                parts.push(operand);
            }
        }
        Ok(Class::Union(parts))
    }

    fn set_operands(&mut self, first: Class, operator: &str) -> Parsed<Vec<Class>> {
        let mut operands = vec![first];
        while !self.eat("]") {
            if !self.eat(operator) {
                return Err(if self.at_end() { UNTERMINATED } else { INVALID_OPERATION });
            }
            if operator == "&&" && self.sees("&") {
                return Err(INVALID_CHARACTER);
            }
            operands.push(self.set_operand()?);
        }
        Ok(operands)
    }

    fn set_operand(&mut self) -> Parsed<Class> {
        if self.eat("[") {
            self.class()
        } else if self.eat("\\q{") {
            self.set_strings()
        } else if let Some(class) = self.class_escape(true)? {
            Ok(class)
        } else {
            self.set_character().map(single)
        }
    }

    fn set_strings(&mut self) -> Parsed<Class> {
        let mut strings = Vec::new();
        let mut string = Vec::new();
        while !self.eat("}") {
            if self.eat("|") {
                strings.push(std::mem::take(&mut string));
            } else {
                string.push(self.set_character()?);
            }
        }
        strings.push(string);
        Ok(Class::Strings(strings))
    }

    fn set_character(&mut self) -> Parsed<u32> {
        let next = self.peek().ok_or(UNTERMINATED)?;
        if "()[]{}/-|".contains(next) {
            return Err(INVALID_CHARACTER);
        }
        if self.peek_at(1) == Some(next) && "&!#$%*+,.:;<=>?@^`~".contains(next) {
            return Err(INVALID_OPERATION);
        }
        self.character(true)
    }
}
