//! Sets of code points.

/// The first and last code point of a range.
pub(crate) type CharRange = (u32, u32);

pub(crate) const MAX_CHAR: u32 = char::MAX as u32;

/// Sorted ranges that neither overlap nor touch.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct CharSet(Vec<CharRange>);

impl CharSet {
    pub fn new(mut ranges: Vec<CharRange>) -> CharSet {
        ranges.sort();
        ranges.dedup_by(|next, kept| {
            let joins = next.0 <= kept.1 + 1;
            if joins {
                kept.1 = kept.1.max(next.1);
            }
            joins
        });
        CharSet(ranges)
    }

    pub fn ranges(&self) -> &[CharRange] {
        &self.0
    }

    pub fn contains(&self, value: u32) -> bool {
        self.overlaps((value, value))
    }

    pub fn overlaps(&self, (first, last): CharRange) -> bool {
        self.0.get(self.0.partition_point(|range| range.1 < first)).is_some_and(|range| range.0 <= last)
    }

    pub fn complement(&self) -> CharSet {
        let mut gaps = Vec::with_capacity(self.0.len() + 1);
        let mut next = 0;
        for &(first, last) in &self.0 {
            if first > next {
                gaps.push((next, first - 1));
            }
            next = last + 1;
        }
        if next <= MAX_CHAR {
            gaps.push((next, MAX_CHAR));
        }
        CharSet(gaps)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_merge_and_complement() {
        let set = CharSet::new(vec![(10, 20), (0, 3), (12, 14), (4, 5)]);
        assert_eq!(set.ranges(), [(0, 5), (10, 20)]);
        assert_eq!(set.complement().ranges(), [(6, 9), (21, MAX_CHAR)]);
        assert_eq!(set.complement().complement(), set);
        assert!(set.contains(20) && !set.contains(9) && set.overlaps((6, 10)));
    }
}
