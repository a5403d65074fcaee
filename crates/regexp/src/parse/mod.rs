//! The pattern grammar with Annex B, and its early errors: <https://tc39.es/ecma262/#sec-patterns>.
//!
//! This runs for every literal in a program, so it builds no character sets.

mod class;
mod escape;
mod group;

use crate::ast::{Assertion, Class, Node, Pattern, Quantifier, Reference, UNBOUNDED};
use crate::error::{Reason, TOO_LARGE};
use crate::input::char_at;
use crate::{Flags, MAX_NESTING};

type Parsed<T> = Result<T, Reason>;

/// The longest pattern, in code units.
const MAX_LENGTH: usize = 1 << 21;

pub(crate) fn parse(source: &[u16], flags: Flags) -> Parsed<Pattern> {
    if source.len() > MAX_LENGTH {
        return Err(TOO_LARGE);
    }
    let mut parser = Parser {
        source,
        at: 0,
        unicode: flags.full_unicode(),
        unicode_sets: flags.unicode_sets(),
        modifiers: Modifiers {
            ignore_case: flags.ignore_case(),
            multiline: flags.multiline(),
            dot_all: flags.dot_all(),
        },
        depth: 0,
        pattern: Pattern::default(),
        census: None,
        earlier_alternatives: Vec::new(),
        name_positions: Vec::new(),
        referenced_names: Vec::new(),
    };
    parser.pattern.root = parser.disjunction()?;
    if !parser.at_end() {
        return Err("Unmatched ')'");
    }
    if !parser.referenced_names.iter().all(|name| parser.pattern.name_indices.contains_key(name)) {
        return Err("Invalid named capture referenced");
    }
    Ok(parser.pattern)
}

#[derive(Clone, Copy)]
struct Modifiers {
    ignore_case: bool,
    multiline: bool,
    dot_all: bool,
}

struct Parser<'a> {
    source: &'a [u16],
    at: usize,
    /// `u` or `v`.
    unicode: bool,
    unicode_sets: bool,
    modifiers: Modifiers,
    depth: usize,
    pattern: Pattern,
    census: Option<group::Census>,
    /// For each open disjunction, the source of the alternatives before the current one.
    earlier_alternatives: Vec<std::ops::Range<usize>>,
    /// Where each of the pattern's names was last declared.
    name_positions: Vec<usize>,
    referenced_names: Vec<Vec<u16>>,
}

impl Parser<'_> {
    fn at_end(&self) -> bool {
        self.at >= self.source.len()
    }

    /// A coming code unit, for comparing with syntax characters. A surrogate reads as U+FFFD.
    fn peek_at(&self, offset: usize) -> Option<char> {
        let unit = *self.source.get(self.at + offset)?;
        Some(char::from_u32(unit.into()).unwrap_or(char::REPLACEMENT_CHARACTER))
    }

    fn peek(&self) -> Option<char> {
        self.peek_at(0)
    }

    fn sees(&self, text: &str) -> bool {
        text.bytes().enumerate().all(|(offset, byte)| self.source.get(self.at + offset) == Some(&byte.into()))
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.sees(text);
        if found {
            self.at += text.len();
        }
        found
    }

    fn next_char(&mut self, join_surrogates: bool) -> Option<u32> {
        let (value, next) = char_at(self.source, self.at, join_surrogates)?;
        self.at = next;
        Some(value)
    }

    /// Runs `parse`, and consumes nothing if that finds nothing.
    fn attempt<T>(&mut self, parse: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let start = self.at;
        let result = parse(self);
        if result.is_none() {
            self.at = start;
        }
        result
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == MAX_NESTING {
            return Err("Regular expression too deeply nested");
        }
        self.depth += 1;
        let result = parse(self);
        self.depth -= 1;
        result
    }

    fn digit(&mut self, radix: u32) -> Option<u32> {
        let digit = self.peek()?.to_digit(radix)?;
        self.at += 1;
        Some(digit)
    }

    /// One or more digits, saturating.
    fn number(&mut self, radix: u32) -> Option<u32> {
        let mut value = self.digit(radix)?;
        while let Some(digit) = self.digit(radix) {
            value = value.saturating_mul(radix).saturating_add(digit);
        }
        Some(value)
    }

    fn disjunction(&mut self) -> Parsed<Node> {
        let start = self.at;
        let first = self.alternative()?;
        if !self.sees("|") {
            return Ok(first);
        }
        let mut alternatives = vec![first];
        while self.eat("|") {
            self.earlier_alternatives.push(start..self.at);
            alternatives.push(self.alternative()?);
            self.earlier_alternatives.pop();
        }
        Ok(Node::Alternatives(alternatives))
    }

    fn alternative(&mut self) -> Parsed<Node> {
        let mut terms = Vec::new();
        while !matches!(self.peek(), None | Some('|' | ')')) {
            terms.push(self.term()?);
        }
        Ok(if terms.len() > 1 { Node::Sequence(terms) } else { terms.pop().unwrap_or_default() })
    }

    fn term(&mut self) -> Parsed<Node> {
        if let Some(assertion) = self.assertion() {
            return Ok(Node::Assertion(assertion));
        }
        let first_group = self.pattern.group_count as u32 + 1;
        let is_lookahead = self.sees("(?=") || self.sees("(?!");
        let is_lookbehind = self.sees("(?<=") || self.sees("(?<!");
        let atom = if self.eat("(") { self.nested(Self::group)? } else { self.atom()? };
        let Some(quantifier) = self.quantifier()? else { return Ok(atom) };
        if is_lookbehind || is_lookahead && self.unicode {
            return Err("Invalid quantifier");
        }
        let groups = first_group..self.pattern.group_count as u32 + 1;
        Ok(Node::Repeat { quantifier, groups, body: Box::new(atom) })
    }

    fn assertion(&mut self) -> Option<Assertion> {
        let Modifiers { multiline, ignore_case, .. } = self.modifiers;
        if self.eat("^") {
            Some(if multiline { Assertion::LineStart } else { Assertion::InputStart })
        } else if self.eat("$") {
            Some(if multiline { Assertion::LineEnd } else { Assertion::InputEnd })
        } else {
            let negated = self.eat("\\B");
            let folded = ignore_case && self.unicode;
            (negated || self.eat("\\b")).then_some(Assertion::WordBoundary { negated, folded })
        }
    }

    fn quantifier(&mut self) -> Parsed<Option<Quantifier>> {
        let (min, max) = if self.eat("*") {
            (0, UNBOUNDED)
        } else if self.eat("+") {
            (1, UNBOUNDED)
        } else if self.eat("?") {
            (0, 1)
        } else if let Some(bounds) = self.braced_bounds() {
            bounds
        } else if self.unicode && self.sees("{") {
            return Err("Incomplete quantifier");
        } else {
            return Ok(None);
        };
        if min > max {
            return Err("numbers out of order in {} quantifier");
        }
        Ok(Some(Quantifier { min, max, greedy: !self.eat("?") }))
    }

    fn braced_bounds(&mut self) -> Option<(u32, u32)> {
        self.attempt(|parser| {
            parser.eat("{").then_some(())?;
            let min = parser.number(10)?;
            let max = if parser.eat(",") { parser.number(10).unwrap_or(UNBOUNDED) } else { min };
            parser.eat("}").then_some((min, max))
        })
    }

    /// Any atom but a group. Not inlined, to keep the frames of the recursion small.
    #[inline(never)]
    fn atom(&mut self) -> Parsed<Node> {
        let ignore_case = self.modifiers.ignore_case;
        if matches!(self.peek(), Some('*' | '+' | '?')) || self.braced_bounds().is_some() {
            return Err("Nothing to repeat");
        }
        if self.unicode && matches!(self.peek(), Some('{' | '}' | ']')) {
            return Err("Lone quantifier brackets");
        }
        if self.eat(".") {
            let class =
                if self.modifiers.dot_all { Class::Any } else { Class::LineTerminator.negated_if(true) };
            return Ok(Node::Class { class, ignore_case });
        }
        if self.eat("[") {
            return Ok(Node::Class { class: self.class()?, ignore_case });
        }
        if let Some(class) = self.class_escape(false)? {
            return Ok(Node::Class { class, ignore_case });
        }
        if let Some(target) = self.back_reference()? {
            self.pattern.has_back_references = true;
            return Ok(Node::BackReference { target, ignore_case });
        }
        Ok(Node::Char { value: self.character(false)?, ignore_case })
    }

    fn back_reference(&mut self) -> Parsed<Option<Reference>> {
        if self.sees("\\k") && (self.unicode || self.census().has_names) {
            if !self.eat("\\k<") {
                return Err("Invalid named reference");
            }
            let name = self.group_name()?;
            self.referenced_names.push(name.clone());
            return Ok(Some(Reference::Name(name)));
        }
        if !self.sees("\\") || !matches!(self.peek_at(1), Some('1'..='9')) {
            return Ok(None);
        }
        let index = self.attempt(|parser| {
            parser.at += 1;
            parser.number(10).filter(|&index| index <= parser.census().groups)
        });
        if index.is_none() && self.unicode {
            return Err("Invalid escape");
        }
        Ok(index.map(Reference::Group))
    }
}
