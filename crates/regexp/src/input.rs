//! The text being matched, in either width.

use memchr::memmem::Finder;

use crate::units::Scanner;

/// The code units of a string.
#[derive(Clone, Copy, Debug)]
pub enum Input<'a> {
    Latin1(&'a [u8]),
    Utf16(&'a [u16]),
}

pub(crate) trait CodeUnit: Copy + Eq + Into<u32> {
    /// Whether a unit can lie outside Latin-1.
    const WIDE: bool;

    /// The text as bytes, if that is what it is.
    fn latin1(text: &[Self]) -> Option<&[u8]>;

    fn find_literal(text: &[Self], literal: &Literal) -> Option<usize>;

    #[inline(always)]
    fn find_any(text: &[Self], wanted: &Scanner) -> Option<usize> {
        match Self::latin1(text) {
            Some(bytes) => wanted.find(bytes),
            None => text.iter().position(|&unit| wanted.units.has_unit(unit.into())),
        }
    }
}

impl CodeUnit for u8 {
    const WIDE: bool = false;

    #[inline(always)]
    fn latin1(text: &[u8]) -> Option<&[u8]> {
        Some(text)
    }

    fn find_literal(text: &[u8], literal: &Literal) -> Option<usize> {
        literal.latin1.as_ref()?.find(text)
    }
}

impl CodeUnit for u16 {
    const WIDE: bool = true;

    #[inline(always)]
    fn latin1(_: &[u16]) -> Option<&[u8]> {
        None
    }

    fn find_literal(text: &[u16], literal: &Literal) -> Option<usize> {
        const BLOCK: usize = 32;
        let units = &literal.units[..];
        let (first, last) = (units[0], units[units.len() - 1]);
        let ends = text.get(units.len() - 1..)?;
        for (block, (starts, ends)) in text.chunks(BLOCK).zip(ends.chunks(BLOCK)).enumerate() {
            // With no early exit, the compiler makes this test a few vector instructions.
            if starts
                .iter()
                .zip(ends)
                .fold(false, |any, (&start, &end)| any | ((start == first) & (end == last)))
            {
                let mut places = block * BLOCK..block * BLOCK + ends.len();
                if let Some(found) = places.find(|&at| text[at] == first && has_at(text, at, units)) {
                    return Some(found);
                }
            }
        }
        None
    }
}

/// Text to search for. It is not empty.
#[derive(Debug)]
pub(crate) struct Literal {
    units: Box<[u16]>,
    /// Absent if Latin-1 cannot spell the text.
    latin1: Option<Box<Finder<'static>>>,
}

impl Literal {
    pub fn new(units: &[u16]) -> Literal {
        let bytes: Option<Vec<u8>> = units.iter().map(|&unit| u8::try_from(unit).ok()).collect();
        Literal { units: units.into(), latin1: bytes.map(|bytes| Box::new(Finder::new(&bytes).into_owned())) }
    }
}

#[inline(always)]
pub(crate) fn has_at<U: CodeUnit>(text: &[U], at: usize, literal: &[u16]) -> bool {
    text.get(at..at + literal.len()).is_some_and(|found| {
        found.iter().zip(literal).all(|(&unit, &wanted)| unit.into() == u32::from(wanted))
    })
}

pub(crate) fn is_lead(value: u32) -> bool {
    (0xD800..0xDC00).contains(&value)
}

pub(crate) fn is_trail(value: u32) -> bool {
    (0xDC00..0xE000).contains(&value)
}

pub(crate) fn join_surrogates(lead: u32, trail: u32) -> u32 {
    0x10000 + ((lead - 0xD800) << 10) + (trail - 0xDC00)
}

/// Whether `at` lies between the halves of a surrogate pair.
#[inline(always)]
pub(crate) fn splits_pair<U: CodeUnit>(text: &[U], at: usize) -> bool {
    U::WIDE && at > 0 && at < text.len() && is_trail(text[at].into()) && is_lead(text[at - 1].into())
}

/// The character that starts at `at`, and where it ends.
#[inline(always)]
pub(crate) fn char_at<U: CodeUnit>(text: &[U], at: usize, join_pairs: bool) -> Option<(u32, usize)> {
    let unit = (*text.get(at)?).into();
    if join_pairs && splits_pair(text, at + 1) {
        return Some((join_surrogates(unit, text[at + 1].into()), at + 2));
    }
    Some((unit, at + 1))
}

/// The character that ends at `at`, and where it starts.
#[inline(always)]
pub(crate) fn char_before<U: CodeUnit>(text: &[U], at: usize, join_pairs: bool) -> Option<(u32, usize)> {
    let unit = (*text.get(at.wrapping_sub(1))?).into();
    if join_pairs && splits_pair(text, at - 1) {
        return Some((join_surrogates(text[at - 2].into(), unit), at - 2));
    }
    Some((unit, at - 1))
}
