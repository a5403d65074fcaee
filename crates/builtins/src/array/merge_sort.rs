//! A stable sort whose comparison may throw or contradict itself, which `slice::sort_by` does not allow.
//!
//! It finds the runs that are already in order, lengthens short ones by insertion, and merges
//! neighbours of like size. No index depends on the comparison being consistent.

use std::mem;

/// Shorter runs are lengthened to this.
const MIN_RUN: usize = 32;

/// Sorts by `is_less`. After an error, some items may have been replaced by the default.
pub(crate) fn merge_sort<T: Default, E>(
    items: &mut [T],
    mut is_less: impl FnMut(&T, &T) -> Result<bool, E>,
) -> Result<(), E> {
    let (mut starts, mut scratch, mut end) = (Vec::new(), Vec::new(), 0);
    while end < items.len() {
        let mut start = end;
        end += make_run(&mut items[start..], &mut is_less)?;
        while let Some(&previous) = starts.last()
            && (end == items.len() || 2 * (start - previous) <= 3 * (end - start))
        {
            merge(&mut items[previous..end], start - previous, &mut scratch, &mut is_less)?;
            start = previous;
            starts.pop();
        }
        if end < items.len() {
            starts.push(start);
        }
    }
    Ok(())
}

/// Puts some of the first items in order, and gives their number.
fn make_run<T, E>(items: &mut [T], is_less: &mut impl FnMut(&T, &T) -> Result<bool, E>) -> Result<usize, E> {
    if items.len() < 2 {
        return Ok(items.len());
    }
    let (descends, mut ordered) = (is_less(&items[1], &items[0])?, 2);
    while ordered < items.len() && is_less(&items[ordered], &items[ordered - 1])? == descends {
        ordered += 1;
    }
    if descends {
        // No two of these are equal, so this is stable.
        items[..ordered].reverse();
    }
    let length = ordered.max(MIN_RUN).min(items.len());
    for next in ordered..length {
        let (mut low, mut high) = (0, next);
        while low < high {
            let middle = low.midpoint(high);
            if is_less(&items[next], &items[middle])? { high = middle } else { low = middle + 1 }
        }
        items[low..=next].rotate_right(1);
    }
    Ok(length)
}

/// Merges the runs on either side of `middle`.
fn merge<T: Default, E>(
    items: &mut [T],
    middle: usize,
    left: &mut Vec<T>,
    is_less: &mut impl FnMut(&T, &T) -> Result<bool, E>,
) -> Result<(), E> {
    if !is_less(&items[middle], &items[middle - 1])? {
        return Ok(());
    }
    left.clear();
    left.extend(items[..middle].iter_mut().map(mem::take));
    let (mut filled, mut right) = (0, middle);
    for item in left {
        while right < items.len() && is_less(&items[right], item)? {
            items.swap(filled, right);
            (filled, right) = (filled + 1, right + 1);
        }
        mem::swap(&mut items[filled], item);
        filled += 1;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::merge_sort;

    fn noise() -> impl Iterator<Item = u32> {
        std::iter::successors(Some(1u32), |state| {
            Some(state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223))
        })
        .map(|state| state >> 24)
    }

    #[test]
    fn is_stable() {
        for length in (0..200).chain([5000]) {
            let mut items: Vec<(u32, u32)> = noise().zip(0..length).collect();
            let mut expected = items.clone();
            expected.sort_unstable();
            merge_sort(&mut items, |a, b| Ok::<_, ()>(a.0 < b.0)).unwrap();
            assert_eq!(items, expected);
        }
    }

    #[test]
    fn keeps_every_item_when_the_comparison_is_random() {
        let (mut items, mut coin) = (Vec::from_iter(0..3000), noise());
        merge_sort(&mut items, |_, _| coin.next().map(|toss| toss < 128).ok_or(())).unwrap();
        items.sort_unstable();
        assert_eq!(items, Vec::from_iter(0..3000));
    }

    #[test]
    fn compares_ordered_items_once_each() {
        for mut items in [Vec::from_iter(0..1000), Vec::from_iter((0..1000).rev())] {
            let mut comparisons = 0;
            let is_less = |a: &i32, b: &i32| {
                comparisons += 1;
                Ok::<_, ()>(a < b)
            };
            merge_sort(&mut items, is_less).unwrap();
            assert!(items.is_sorted());
            assert_eq!(comparisons, 999);
        }
    }
}
