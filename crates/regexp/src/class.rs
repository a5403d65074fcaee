//! Works out the members of a class.
//!
//! Letter case is applied to the leaves. Every set is then closed under it, so the set operations
//! need not know of it, and matching never canonicalizes the input.

use std::collections::{BTreeSet, HashMap};

use crate::ast::Class;
use crate::case::Case;
use crate::charset::{CharRange, CharSet, MAX_CHAR};
use crate::error::{Reason, TOO_LARGE};
use crate::property::Property;

const DIGITS: &[CharRange] = &[(0x30, 0x39)];
const WORD: &[CharRange] = &[(0x30, 0x39), (0x41, 0x5A), (0x5F, 0x5F), (0x61, 0x7A)];
pub(crate) const LINE_TERMINATORS: &[CharRange] = &[(0x0A, 0x0A), (0x0D, 0x0D), (0x2028, 0x2029)];
const SPACES: &[CharRange] = &[
    (0x09, 0x0D),
    (0x20, 0x20),
    (0xA0, 0xA0),
    (0x1680, 0x1680),
    (0x2000, 0x200A),
    (0x2028, 0x2029),
    (0x202F, 0x202F),
    (0x205F, 0x205F),
    (0x3000, 0x3000),
    (0xFEFF, 0xFEFF),
];

/// How many ranges the classes of one pattern may expand to. `\p{L}` is five characters and 700 ranges.
const MAX_RANGES: usize = 1 << 23;
/// A character of a string takes about as much room as this many ranges.
const STRING_CHAR_COST: usize = 16;

#[derive(Default)]
pub(crate) struct Members {
    /// In no order, and perhaps overlapping.
    pub ranges: Vec<CharRange>,
    /// Canonicalized. None is one character long.
    pub strings: BTreeSet<Vec<u32>>,
}

pub(crate) struct Classes {
    unicode_sets: bool,
    properties: HashMap<Property, CharSet>,
    spent: usize,
}

impl Classes {
    pub fn new(unicode_sets: bool) -> Classes {
        Classes { unicode_sets, properties: HashMap::new(), spent: 0 }
    }

    pub fn members(&mut self, class: &Class, case: Case) -> Result<Members, Reason> {
        let mut members = Members::default();
        self.add(class, case, &mut members)?;
        Ok(members)
    }

    fn spend(&mut self, cost: usize) -> Result<(), Reason> {
        self.spent += cost;
        if self.spent > MAX_RANGES { Err(TOO_LARGE) } else { Ok(()) }
    }

    fn add(&mut self, class: &Class, case: Case, out: &mut Members) -> Result<(), Reason> {
        let before = out.ranges.len();
        match class {
            Class::Union(parts) => return parts.iter().try_for_each(|part| self.add(part, case, out)),
            Class::Range(first, last) => case.add_range((*first, *last), &mut out.ranges),
            Class::Digit => out.ranges.extend(DIGITS),
            Class::Space => out.ranges.extend(SPACES),
            Class::Word => WORD.iter().for_each(|&range| case.add_range(range, &mut out.ranges)),
            Class::LineTerminator => out.ranges.extend(LINE_TERMINATORS),
            Class::Any => out.ranges.push((0, MAX_CHAR)),
            Class::Property { property, negated } => self.add_property(property, *negated, case, out)?,
            Class::Strings(strings) => self.add_strings(strings, case, out)?,
            Class::Not(inner) => add_complement(self.members(inner, case)?.ranges, &mut out.ranges),
            Class::Intersection(parts) => self.add_filtered(parts, true, case, out)?,
            Class::Difference(parts) => self.add_filtered(parts, false, case, out)?,
        }
        self.spend(out.ranges.len() - before)
    }

    /// Adds the members of the first part that are in all of the others, or else in none of them.
    #[inline(never)]
    fn add_filtered(
        &mut self,
        parts: &[Class],
        in_all: bool,
        case: Case,
        out: &mut Members,
    ) -> Result<(), Reason> {
        let Members { ranges, mut strings } = self.members(&parts[0], case)?;
        // Gathering what is left out takes one pass, however many parts there are.
        let mut excluded = Vec::new();
        add_complement(ranges, &mut excluded);
        for part in &parts[1..] {
            let other = self.members(part, case)?;
            if in_all {
                add_complement(other.ranges, &mut excluded);
                strings.retain(|string| other.strings.contains(string));
            } else {
                excluded.extend(other.ranges);
                for string in &other.strings {
                    strings.remove(string);
                }
            }
        }
        add_complement(excluded, &mut out.ranges);
        out.strings.extend(strings);
        Ok(())
    }

    #[inline(never)]
    fn add_property(
        &mut self,
        property: &Property,
        negated: bool,
        case: Case,
        out: &mut Members,
    ) -> Result<(), Reason> {
        let chars = &*self.properties.entry(property.clone()).or_insert_with(|| property.chars());
        // `\P` complements before applying case under `u`, and after under `v`.
        let chars = if negated && !self.unicode_sets { &chars.complement() } else { chars };
        let mut ranges = Vec::new();
        chars.ranges().iter().for_each(|&range| case.add_range(range, &mut ranges));
        if negated && self.unicode_sets {
            add_complement(ranges, &mut out.ranges);
        } else {
            out.ranges.extend(ranges);
        }
        self.add_strings(&property.strings(), case, out)
    }

    #[inline(never)]
    fn add_strings(&mut self, strings: &[Vec<u32>], case: Case, out: &mut Members) -> Result<(), Reason> {
        for string in strings {
            self.spend(string.len() * STRING_CHAR_COST)?;
            if let [only] = string[..] {
                case.add_range((only, only), &mut out.ranges);
            } else {
                out.strings.insert(string.iter().map(|&value| case.canonicalize(value)).collect());
            }
        }
        Ok(())
    }
}

fn add_complement(ranges: Vec<CharRange>, out: &mut Vec<CharRange>) {
    out.extend(CharSet::new(ranges).complement().ranges());
}
