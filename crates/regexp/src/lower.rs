//! Turns the syntax tree into one of literals and plain sets, where each part knows how it can start.

use std::cmp::Reverse;
use std::ops::Range;

use crate::Flags;
use crate::ast::{Assertion, Class, Node, Pattern, Quantifier, Reference, UNBOUNDED};
use crate::case::Case;
use crate::charset::{CharRange, CharSet};
use crate::class::{Classes, LINE_TERMINATORS, Members};
use crate::error::Reason;
use crate::program::{Set, Target};
use crate::units::Units;

pub(crate) struct Expr {
    pub kind: Kind,
    /// What may come next when this matches some text, going forward.
    pub first: Units,
    /// What may come next when this matches no text.
    pub through: Units,
    /// The most code units this can match, or `UNBOUNDED`.
    pub max_length: u32,
}

pub(crate) enum Kind {
    /// Not empty, and under `u` or `v` free of lone surrogates.
    Literal(Vec<u16>),
    /// An index into the pattern's sets.
    Set(u32),
    Assertion(Assertion),
    Sequence(Vec<Expr>),
    /// Two or more.
    Alternatives(Vec<Expr>),
    Capture {
        index: u32,
        body: Box<Expr>,
    },
    Look {
        behind: bool,
        negated: bool,
        body: Box<Expr>,
    },
    Repeat {
        quantifier: Quantifier,
        groups: Range<u32>,
        body: Box<Expr>,
    },
    BackReference {
        target: Target,
        case: Case,
    },
}

impl Expr {
    /// Any kind but a set, whose summary its maker supplies.
    fn new(kind: Kind) -> Expr {
        let (first, through, max_length) = match &kind {
            Kind::Literal(units) => {
                (Units::of(&[(units[0].into(), units[0].into())]), Units::NONE, units.len() as u32)
            }
            Kind::Assertion(Assertion::InputEnd) => (Units::NONE, Units::END, 0),
            Kind::Assertion(Assertion::LineEnd) => (Units::NONE, Units::END | Units::of(LINE_TERMINATORS), 0),
            Kind::Look { behind: false, negated: false, body } => (Units::NONE, body.before(Units::ALL), 0),
            Kind::Assertion(_) | Kind::Look { .. } => (Units::NONE, Units::ALL, 0),
            Kind::Sequence(parts) => {
                parts.iter().fold((Units::NONE, Units::ALL, 0u32), |(first, through, length), part| {
                    (
                        first | (through & part.first),
                        through & part.through,
                        length.saturating_add(part.max_length),
                    )
                })
            }
            Kind::Alternatives(parts) => {
                parts.iter().fold((Units::NONE, Units::NONE, 0), |(first, through, length), part| {
                    (first | part.first, through | part.through, part.max_length.max(length))
                })
            }
            Kind::Capture { body, .. } => (body.first, body.through, body.max_length),
            Kind::Repeat { quantifier, body, .. } => {
                let through = if quantifier.min == 0 { Units::ALL } else { body.through };
                (body.first, through, body.max_length.saturating_mul(quantifier.max))
            }
            Kind::Set(_) | Kind::BackReference { .. } => (Units::ALL, Units::ALL, UNBOUNDED),
        };
        Expr { kind, first, through, max_length }
    }

    fn sequence(mut parts: Vec<Expr>) -> Expr {
        if parts.len() == 1 { parts.remove(0) } else { Expr::new(Kind::Sequence(parts)) }
    }

    fn alternatives(mut parts: Vec<Expr>) -> Expr {
        if parts.len() == 1 { parts.remove(0) } else { Expr::new(Kind::Alternatives(parts)) }
    }

    fn repeat(mut quantifier: Quantifier, groups: Range<u32>, body: Box<Expr>) -> Expr {
        if body.max_length == 0 {
            // Required rounds would all do the same, and optional ones are refused for being empty.
            quantifier.min = quantifier.min.min(1);
            quantifier.max = quantifier.min;
        }
        Expr::new(if quantifier.max == 0 {
            Kind::Sequence(Vec::new())
        } else {
            Kind::Repeat { quantifier, groups, body }
        })
    }

    /// What may come next for this to match and then something that needs `follow`.
    pub fn before(&self, follow: Units) -> Units {
        self.first | (self.through & follow)
    }
}

pub(crate) fn lower(pattern: &Pattern, flags: Flags) -> Result<(Expr, Vec<Set>), Reason> {
    let mut lowering = Lowering {
        pattern,
        unicode: flags.full_unicode(),
        backward: false,
        classes: Classes::new(flags.unicode_sets()),
        sets: Vec::new(),
    };
    let mut root = Vec::new();
    lowering.node(&pattern.root, &mut root)?;
    Ok((Expr::sequence(root), lowering.sets))
}

struct Lowering<'a> {
    pattern: &'a Pattern,
    unicode: bool,
    /// Whether this is the body of a lookbehind.
    backward: bool,
    classes: Classes,
    sets: Vec<Set>,
}

impl Lowering<'_> {
    fn case(&self, ignore_case: bool) -> Case {
        match (ignore_case, self.unicode) {
            (false, _) => Case::Exact,
            (true, false) => Case::Upper,
            (true, true) => Case::Fold,
        }
    }

    /// Adds a node to `out`. Only this recurses, and it holds no `Expr`, so its frame is small.
    fn node(&mut self, node: &Node, out: &mut Vec<Expr>) -> Result<(), Reason> {
        let mut parts = Vec::new();
        match node {
            Node::Sequence(nodes) => {
                for node in nodes {
                    if let Node::Char { value, ignore_case } = node {
                        self.push_char(*value, self.case(*ignore_case), &mut parts);
                    } else {
                        self.node(node, &mut parts)?;
                    }
                }
            }
            Node::Alternatives(nodes) => {
                for run in nodes.chunk_by(|a, b| is_one_char(a) && is_one_char(b)) {
                    if let [only] = run { self.node(only, &mut parts)? } else { self.union(run, &mut parts)? }
                }
            }
            Node::Repeat { body, .. } if is_one_char(body) => {
                self.union(std::slice::from_ref(body), &mut parts)?
            }
            Node::Repeat { body, .. } | Node::Capture { body, .. } => self.node(body, &mut parts)?,
            Node::Look { behind, body, .. } => {
                let outer = std::mem::replace(&mut self.backward, *behind);
                self.node(body, &mut parts)?;
                self.backward = outer;
            }
            _ => {}
        }
        self.assemble(node, parts, out)
    }

    /// Adds a node to `out`, given its lowered children.
    #[inline(never)]
    fn assemble(&mut self, node: &Node, parts: Vec<Expr>, out: &mut Vec<Expr>) -> Result<(), Reason> {
        let body = |parts| Box::new(Expr::sequence(parts));
        out.push(match node {
            Node::Empty | Node::Sequence(_) => Expr::sequence(parts),
            Node::Alternatives(_) => Expr::alternatives(parts),
            Node::Char { value, ignore_case } => self.string(&[*value], self.case(*ignore_case)),
            Node::Class { class, ignore_case } => self.class(class, self.case(*ignore_case))?,
            Node::Assertion(assertion) => Expr::new(Kind::Assertion(*assertion)),
            Node::Capture { index, .. } => Expr::new(Kind::Capture { index: *index, body: body(parts) }),
            Node::Look { behind, negated, .. } => {
                Expr::new(Kind::Look { behind: *behind, negated: *negated, body: body(parts) })
            }
            Node::Repeat { quantifier, groups, .. } => Expr::repeat(*quantifier, groups.clone(), body(parts)),
            Node::BackReference { target, ignore_case } => {
                let target = match target {
                    Reference::Group(index) => Target::Group(*index),
                    Reference::Name(name) => Target::Name(self.pattern.name_indices[name] as u32),
                };
                Expr::new(Kind::BackReference { target, case: self.case(*ignore_case) })
            }
        });
        Ok(())
    }

    /// Adds one set for nodes that each match one character.
    #[inline(never)]
    fn union(&mut self, nodes: &[Node], out: &mut Vec<Expr>) -> Result<(), Reason> {
        let mut ranges = Vec::new();
        for node in nodes {
            match node {
                Node::Char { value, ignore_case } => {
                    self.case(*ignore_case).add_range((*value, *value), &mut ranges)
                }
                Node::Class { class, ignore_case } => {
                    ranges.extend(self.classes.members(class, self.case(*ignore_case))?.ranges);
                }
                _ => unreachable!("`is_one_char` admits nothing else"),
            }
        }
        out.push(self.set(ranges));
        Ok(())
    }

    fn class(&mut self, class: &Class, case: Case) -> Result<Expr, Reason> {
        let Members { ranges, mut strings } = self.classes.members(class, case)?;
        let has_empty = strings.remove(&Vec::new());
        let mut strings: Vec<_> = strings.iter().map(Vec::as_slice).collect();
        let mut parts = Vec::new();
        // The longest string is tried first. Going forward, only those that start alike compete.
        if self.backward {
            parts = self.longest_first(&mut strings, 0, case);
        } else {
            for alike in strings.chunk_by_mut(|a, b| a[0] == b[0]) {
                let head = self.string(&alike[0][..1], case);
                let tail = Expr::alternatives(self.longest_first(alike, 1, case));
                parts.push(Expr::sequence(vec![head, tail]));
            }
        }
        let chars = self.set(ranges);
        if parts.is_empty() && !has_empty {
            return Ok(chars);
        }
        parts.push(chars);
        parts.extend(has_empty.then(|| Expr::sequence(Vec::new())));
        Ok(Expr::alternatives(parts))
    }

    fn longest_first(&mut self, strings: &mut [&[u32]], skip: usize, case: Case) -> Vec<Expr> {
        strings.sort_by_key(|string| Reverse(string.len()));
        strings.iter().map(|string| self.string(&string[skip..], case)).collect()
    }

    fn string(&mut self, chars: &[u32], case: Case) -> Expr {
        let mut parts = Vec::new();
        chars.iter().for_each(|&value| self.push_char(value, case, &mut parts));
        Expr::sequence(parts)
    }

    /// Adds a character to a sequence, lengthening its last literal if it can.
    #[inline(never)]
    fn push_char(&mut self, value: u32, case: Case, parts: &mut Vec<Expr>) {
        let scalar = char::from_u32(value);
        // Under `u`, a lone surrogate must not match half of a pair, which takes a set to see.
        let is_lone = self.unicode && scalar.is_none();
        if case != Case::Exact || is_lone {
            let mut ranges = Vec::new();
            case.add_range((value, value), &mut ranges);
            if ranges.len() > 1 || is_lone {
                return parts.push(self.set(ranges));
            }
        }
        let mut buffer = [value as u16, 0];
        let length = scalar.map_or(1, |scalar| scalar.encode_utf16(&mut buffer).len());
        if let Some(Expr { kind: Kind::Literal(units), max_length, .. }) = parts.last_mut() {
            units.extend(&buffer[..length]);
            *max_length += length as u32;
        } else {
            parts.push(Expr::new(Kind::Literal(buffer[..length].to_vec())));
        }
    }

    fn set(&mut self, ranges: Vec<CharRange>) -> Expr {
        let set = Set::new(CharSet::new(ranges), self.unicode);
        let (first, max_length) = (set.units(), if set.joins_pairs { 2 } else { 1 });
        self.sets.push(set);
        Expr { kind: Kind::Set(self.sets.len() as u32 - 1), first, through: Units::NONE, max_length }
    }
}

fn is_one_char(node: &Node) -> bool {
    match node {
        Node::Char { .. } => true,
        Node::Class { class, .. } => !class.may_contain_strings(),
        _ => false,
    }
}
