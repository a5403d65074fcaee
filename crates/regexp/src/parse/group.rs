//! Everything in parentheses: captures and their names, lookarounds and modifiers.

use icu_properties::CodePointSetData;
use icu_properties::props::{IdContinue, IdStart};

use super::{Parsed, Parser};
use crate::ast::Node;
use crate::{GroupName, MAX_GROUPS};

/// The groups of the whole pattern, which decide what `\1` and `\k` mean even before them.
#[derive(Clone, Copy, Default)]
pub(super) struct Census {
    pub groups: u32,
    pub has_names: bool,
}

impl Parser<'_> {
    pub(super) fn census(&mut self) -> Census {
        if let Some(census) = self.census {
            return census;
        }
        let resume = std::mem::take(&mut self.at);
        let mut census = Census::default();
        let mut class_depth = 0;
        while let Some(next) = self.peek() {
            self.at += 1;
            match next {
                '\\' => self.at += 1,
                '[' if class_depth == 0 || self.unicode_sets => class_depth += 1,
                ']' if class_depth > 0 => class_depth -= 1,
                '(' if class_depth == 0 => {
                    let named = self.sees("?<") && !matches!(self.peek_at(2), Some('=' | '!'));
                    census.has_names |= named;
                    census.groups += u32::from(named || !self.sees("?"));
                }
                _ => {}
            }
        }
        self.at = resume;
        *self.census.insert(census)
    }

    /// What follows `(`.
    pub(super) fn group(&mut self) -> Parsed<Node> {
        let outer_modifiers = self.modifiers;
        let behind = self.sees("?<");
        let negated = self.eat("?!") || self.eat("?<!");
        let node = if negated || self.eat("?=") || self.eat("?<=") {
            Node::Look { behind, negated, body: Box::new(self.disjunction()?) }
        } else if !self.sees("?<") && self.eat("?") {
            self.apply_modifiers()?;
            self.disjunction()?
        } else {
            Node::Capture { index: self.declare_capture()?, body: Box::new(self.disjunction()?) }
        };
        self.modifiers = outer_modifiers;
        if self.eat(")") { Ok(node) } else { Err("Unterminated group") }
    }

    /// The `im-s:` of `(?im-s:`, which may be just the colon.
    fn apply_modifiers(&mut self) -> Parsed<()> {
        let mut enable = true;
        let mut seen = [false; 3];
        while !self.eat(":") {
            if self.eat("-") {
                if !std::mem::take(&mut enable) {
                    return Err("Multiple dashes in flag group");
                }
                continue;
            }
            let (seen, modifier) = match self.peek() {
                Some('i') => (&mut seen[0], &mut self.modifiers.ignore_case),
                Some('m') => (&mut seen[1], &mut self.modifiers.multiline),
                Some('s') => (&mut seen[2], &mut self.modifiers.dot_all),
                _ => return Err("Invalid group"),
            };
            if std::mem::replace(seen, true) {
                return Err("Repeated flag in flag group");
            }
            *modifier = enable;
            self.at += 1;
        }
        if enable || seen.contains(&true) { Ok(()) } else { Err("Invalid flag group") }
    }

    #[inline(never)]
    fn declare_capture(&mut self) -> Parsed<u32> {
        if self.pattern.group_count == MAX_GROUPS {
            return Err("Too many captures");
        }
        self.pattern.group_count += 1;
        let index = self.pattern.group_count;
        let position = self.at;
        if self.eat("?<") {
            let name = self.group_name()?;
            if let Some(&known) = self.pattern.name_indices.get(&name) {
                // The earlier bearers of the name exclude one another, so the last stands for them all.
                let last = std::mem::replace(&mut self.name_positions[known], position);
                if !self.earlier_alternatives.iter().any(|source| source.contains(&last)) {
                    return Err("Duplicate capture group name");
                }
                self.pattern.names[known].indices.push(index);
            } else {
                self.pattern.name_indices.insert(name.clone(), self.pattern.names.len());
                self.pattern.names.push(GroupName { name, indices: vec![index] });
                self.name_positions.push(position);
            }
        }
        Ok(index as u32)
    }

    /// A name and its closing `>`. Names are read by code point whatever the flags.
    pub(super) fn group_name(&mut self) -> Parsed<Vec<u16>> {
        let mut name = Vec::new();
        while name.is_empty() || !self.eat(">") {
            let value = if self.eat("\\u") {
                Some(self.unicode_escape(true).ok_or("Invalid Unicode escape")?)
            } else {
                self.next_char(true)
            };
            let next = value
                .and_then(char::from_u32)
                .filter(|&next| is_name_char(next, name.is_empty()))
                .ok_or("Invalid capture group name")?;
            name.extend_from_slice(next.encode_utf16(&mut [0; 2]));
        }
        Ok(name)
    }
}

fn is_name_char(c: char, is_first: bool) -> bool {
    let set =
        if is_first { CodePointSetData::new::<IdStart>() } else { CodePointSetData::new::<IdContinue>() };
    matches!(c, '$' | '_') || set.contains(c)
}
