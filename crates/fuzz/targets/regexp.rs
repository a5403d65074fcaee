//! An input is flags, a pattern and a text, on a line each. The two widths of a text must match alike,
//! and a search must find what trying every position finds.

#![no_main]

use std::ops::Range;

use pancake_regexp::{Flags, Input, Matcher, Regex};

type Captures = Vec<Option<Range<usize>>>;

/// `None` if it takes too long.
fn find(regex: &Regex, input: Input, start: usize, is_sticky: bool) -> Option<Captures> {
    let mut matcher = Matcher::new();
    matcher.find(regex, input, start, is_sticky, &mut || true).ok()?;
    Some((0..regex.capture_count()).map(|index| matcher.capture(index)).collect())
}

fn check(input: &str) -> Option<()> {
    let mut lines = input.splitn(3, '\n');
    let (flags, pattern, text) = (Flags::parse(lines.next()?)?, lines.next()?, lines.next()?);
    let regex = Regex::new(&pattern.encode_utf16().collect::<Vec<_>>(), flags).ok()?;
    let wide: Vec<u16> = text.encode_utf16().collect();
    let found = find(&regex, Input::Utf16(&wide), 0, false)?;
    if let Ok(narrow) = wide.iter().map(|&unit| u8::try_from(unit)).collect::<Result<Vec<_>, _>>() {
        assert_eq!(find(&regex, Input::Latin1(&narrow), 0, false)?, found);
    }
    for start in 0..=wide.len() {
        let attempt = find(&regex, Input::Utf16(&wide), start, true)?;
        if attempt[0].is_some() {
            assert_eq!(attempt, found);
            return None;
        }
    }
    assert_eq!(found[0], None);
    None
}

libfuzzer_sys::fuzz_target!(|input: &str| {
    check(input);
});
