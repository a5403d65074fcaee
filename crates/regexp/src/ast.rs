//! A pattern as written. Modifiers are already applied to the nodes they cover.

use std::collections::HashMap;
use std::ops::Range;

use crate::GroupName;
use crate::property::Property;

/// The `max` of a repeat without one. Larger counts saturate to it: no input is that long.
pub(crate) const UNBOUNDED: u32 = u32::MAX;

#[derive(Default)]
pub(crate) struct Pattern {
    pub root: Node,
    pub group_count: usize,
    pub names: Vec<GroupName>,
    /// Each name's place in `names`.
    pub name_indices: HashMap<Vec<u16>, usize>,
    pub has_back_references: bool,
}

#[derive(Default)]
pub(crate) enum Node {
    #[default]
    Empty,
    Char {
        value: u32,
        ignore_case: bool,
    },
    Class {
        class: Class,
        ignore_case: bool,
    },
    Assertion(Assertion),
    Sequence(Vec<Node>),
    Alternatives(Vec<Node>),
    Capture {
        index: u32,
        body: Box<Node>,
    },
    Look {
        behind: bool,
        negated: bool,
        body: Box<Node>,
    },
    Repeat {
        quantifier: Quantifier,
        groups: Range<u32>,
        body: Box<Node>,
    },
    BackReference {
        target: Reference,
        ignore_case: bool,
    },
}

pub(crate) enum Reference {
    Group(u32),
    Name(Vec<u16>),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Quantifier {
    pub min: u32,
    pub max: u32,
    pub greedy: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Assertion {
    InputStart,
    InputEnd,
    LineStart,
    LineEnd,
    /// `folded` is for `iu` and `iv`, where the two characters that fold to `s` and `k` are word characters.
    WordBoundary {
        negated: bool,
        folded: bool,
    },
}

pub(crate) enum Class {
    Range(u32, u32),
    Digit,
    Space,
    Word,
    LineTerminator,
    Any,
    Property {
        property: Property,
        negated: bool,
    },
    /// `\q{...}`
    Strings(Vec<Vec<u32>>),
    Not(Box<Class>),
    Union(Vec<Class>),
    Intersection(Vec<Class>),
    /// The first class without any of the others.
    Difference(Vec<Class>),
}

impl Class {
    pub fn negated_if(self, negated: bool) -> Class {
        if negated { Class::Not(Box::new(self)) } else { self }
    }

    /// <https://tc39.es/ecma262/#sec-static-semantics-maycontainstrings>
    pub fn may_contain_strings(&self) -> bool {
        match self {
            Class::Property { property, .. } => property.has_strings(),
            Class::Strings(strings) => strings.iter().any(|string| string.len() != 1),
            Class::Union(parts) => parts.iter().any(Class::may_contain_strings),
            Class::Intersection(parts) => parts.iter().all(Class::may_contain_strings),
            Class::Difference(parts) => parts[0].may_contain_strings(),
            _ => false,
        }
    }
}
