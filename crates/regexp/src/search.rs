//! Picks the positions at which a match could start, so that the machine tries no others.

use crate::ast::{Assertion, UNBOUNDED};
use crate::input::{CodeUnit, Literal};
use crate::lower::{Expr, Kind};
use crate::units::{Scanner, Units};

/// A longer needle would find little less, and would make the worst case slower.
const MAX_NEEDLE: usize = 32;

#[derive(Debug)]
pub(crate) struct Search {
    /// Whether a match can start only at the start of the input.
    pub anchored: bool,
    /// What a match needs to come first.
    pub first: Scanner,
    needle: Option<Needle>,
    /// The set of an unbounded repeat that opens the pattern. If an attempt fails, so would one from
    /// later in the same run, since it could only end the repeat at places already tried.
    pub leading_run: Option<u32>,
}

/// Text that every match contains.
#[derive(Debug)]
struct Needle {
    literal: Literal,
    /// How far into the match it can be.
    max_offset: u32,
}

impl Search {
    pub fn new(root: &Expr, has_back_references: bool) -> Search {
        let anchored = is_anchored(root);
        let mut best = None;
        if !anchored {
            choose_needle(root, 0, &mut best);
        }
        Search {
            anchored,
            first: Scanner::new(root.before(Units::ALL)),
            needle: best.map(|(units, max_offset)| Needle { literal: Literal::new(units), max_offset }),
            leading_run: if has_back_references { None } else { leading_run(root) },
        }
    }

    /// The first position from `at` on that is worth trying. `needle_at` remembers between calls
    /// where the needle was last seen, so that no text is searched twice.
    #[inline(always)]
    pub fn next_start<U: CodeUnit>(
        &self,
        text: &[U],
        mut at: usize,
        needle_at: &mut Option<usize>,
    ) -> Option<usize> {
        if let Some(needle) = &self.needle
            && needle_at.is_none_or(|seen| seen < at)
        {
            let found = at + U::find_literal(text.get(at..)?, &needle.literal)?;
            *needle_at = Some(found);
            at = at.max(found.saturating_sub(needle.max_offset as usize));
        }
        let rest = text.get(at..)?;
        if self.first.units.allows(text, at) {
            return Some(at);
        }
        match U::find_any(rest, &self.first) {
            Some(offset) => Some(at + offset),
            None => self.first.units.allows(text, text.len()).then_some(text.len()),
        }
    }
}

fn is_anchored(expr: &Expr) -> bool {
    match &expr.kind {
        Kind::Assertion(Assertion::InputStart) => true,
        Kind::Sequence(parts) => parts.iter().any(is_anchored),
        Kind::Alternatives(parts) => parts.iter().all(is_anchored),
        Kind::Capture { body, .. } => is_anchored(body),
        Kind::Repeat { quantifier, body, .. } => quantifier.min > 0 && is_anchored(body),
        _ => false,
    }
}

fn leading_run(expr: &Expr) -> Option<u32> {
    match &expr.kind {
        Kind::Sequence(parts) => leading_run(parts.first()?),
        Kind::Capture { body, .. } => leading_run(body),
        Kind::Repeat { quantifier, body, .. } => match body.kind {
            Kind::Set(set) if quantifier.max == UNBOUNDED => Some(set),
            _ => None,
        },
        _ => None,
    }
}

/// Keeps in `best` the most telling literal that `expr` must match, and its greatest offset.
fn choose_needle<'a>(expr: &'a Expr, mut max_offset: u32, best: &mut Option<(&'a [u16], u32)>) {
    // A needle at a known distance also says where to start, which counts for a few characters.
    let worth =
        |(units, max_offset): (&[u16], u32)| units.len() + if max_offset == UNBOUNDED { 0 } else { 3 };
    match &expr.kind {
        Kind::Literal(units) => {
            let candidate = (&units[..units.len().min(MAX_NEEDLE)], max_offset);
            // One leading unit says no more than `first` does.
            if (units.len() > 1 || max_offset > 0) && best.is_none_or(|best| worth(best) < worth(candidate)) {
                *best = Some(candidate);
            }
        }
        Kind::Sequence(parts) => {
            for part in parts {
                choose_needle(part, max_offset, best);
                max_offset = max_offset.saturating_add(part.max_length);
            }
        }
        Kind::Capture { body, .. } => choose_needle(body, max_offset, best),
        Kind::Repeat { quantifier, body, .. } if quantifier.min > 0 => choose_needle(body, max_offset, best),
        _ => {}
    }
}
