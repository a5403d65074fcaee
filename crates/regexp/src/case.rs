//! Which characters the `i` flag treats as the same.

use std::sync::LazyLock;

use icu_casemap::CaseMapper;
use icu_properties::CodePointSetData;
use icu_properties::props::ChangesWhenCasemapped;

use crate::charset::CharRange;

/// The two characters outside ASCII that fold into it.
pub(crate) const LONG_S: u32 = 0x17F;
pub(crate) const KELVIN: u32 = 0x212A;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Case {
    Exact,
    /// `i` alone: by `toUpperCase`.
    Upper,
    /// `i` with `u` or `v`: by simple case folding.
    Fold,
}

impl Case {
    /// <https://tc39.es/ecma262/#sec-runtime-semantics-canonicalize-ch>
    pub fn canonicalize(self, value: u32) -> u32 {
        let Some(c) = char::from_u32(value) else { return value };
        match self {
            Case::Exact => value,
            Case::Fold => CaseMapper::new().simple_fold(c).into(),
            Case::Upper => {
                let mut upper = c.to_uppercase();
                match (upper.next(), upper.next()) {
                    (Some(upper), None) if upper.len_utf16() == 1 && upper.is_ascii() == c.is_ascii() => {
                        upper.into()
                    }
                    _ => value,
                }
            }
        }
    }

    /// Adds a range to `out`, with every character that is the same as one in it.
    pub fn add_range(self, (first, last): CharRange, out: &mut Vec<CharRange>) {
        static UPPER: LazyLock<Vec<(u32, u32)>> = LazyLock::new(|| Case::Upper.equivalent_pairs());
        static FOLD: LazyLock<Vec<(u32, u32)>> = LazyLock::new(|| Case::Fold.equivalent_pairs());

        out.push((first, last));
        let pairs = match self {
            Case::Exact => return,
            // Most programs never need the tables.
            _ if last < 0x80 => return self.add_ascii_equivalents((first, last), out),
            Case::Upper => &*UPPER,
            Case::Fold => &*FOLD,
        };
        let inside = &pairs
            [pairs.partition_point(|pair| pair.0 < first)..pairs.partition_point(|pair| pair.0 <= last)];
        out.extend(
            inside.iter().filter(|pair| !(first..=last).contains(&pair.1)).map(|pair| (pair.1, pair.1)),
        );
    }

    fn add_ascii_equivalents(self, (first, last): CharRange, out: &mut Vec<CharRange>) {
        for (a, z) in [(b'A', b'Z'), (b'a', b'z')] {
            let (first, last) = (first.max(a.into()), last.min(z.into()));
            if first > last {
                continue;
            }
            out.push((first ^ 0x20, last ^ 0x20));
            for (letter, other) in [('s', LONG_S), ('k', KELVIN)] {
                if self == Case::Fold && (first | 0x20..=last | 0x20).contains(&letter.into()) {
                    out.push((other, other));
                }
            }
        }
    }

    /// Every ordered pair of distinct characters with the same canonical form, sorted.
    fn equivalent_pairs(self) -> Vec<(u32, u32)> {
        let cased = CodePointSetData::new::<ChangesWhenCasemapped>().iter_ranges().flatten();
        let mut by_form: Vec<_> = cased.map(|value| (self.canonicalize(value), value)).collect();
        by_form.sort();
        let mut pairs = Vec::new();
        for same in by_form.chunk_by(|a, b| a.0 == b.0) {
            for &(_, value) in same {
                pairs.extend(same.iter().filter(|other| other.1 != value).map(|other| (value, other.1)));
            }
        }
        pairs.sort();
        pairs
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::charset::{CharSet, MAX_CHAR};

    #[test]
    fn every_character_is_equivalent_to_its_canonical_form() {
        for case in [Case::Upper, Case::Fold] {
            for value in (0..=MAX_CHAR).filter(|&value| case.canonicalize(value) != value) {
                let canonical = case.canonicalize(value);
                for (from, to) in [(value, canonical), (canonical, value)] {
                    let mut ranges = Vec::new();
                    case.add_range((from, from), &mut ranges);
                    assert!(CharSet::new(ranges).contains(to), "{case:?}: {from:x} lacks {to:x}");
                }
            }
        }
    }
}
