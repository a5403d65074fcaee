//! The NaN-boxed word.
//!
//! | Top 15 bits | Low 3 bits | Meaning |
//! |---|---|---|
//! | all ones | | an int32, in the low half |
//! | mixed | | a double, offset by 2^49 |
//! | zero | 0, 2, 4, 6 | the address of an object; a string; a symbol or internal cell; a BigInt |
//! | zero | odd | an immediate, such as `undefined` or a statement's jump |

use std::num::NonZeroU64;

use super::{CellKind, Header, ObjectCell, StringCell};

/// An unrooted value. It is never zero, so `Result<Raw, Thrown>` fits one register.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[repr(transparent)]
pub struct Raw(NonZeroU64);

const INT_TAG: u64 = 0xFFFE << 48;
const DOUBLE_OFFSET: u64 = 1 << 49;
const TAG_BITS: u64 = 7;
const STRING_TAG: u64 = 2;
const OTHER_TAG: u64 = 4;
const BIG_INT_TAG: u64 = 6;

impl Raw {
    // How a statement leaves. They are the smallest words, so that one comparison finds a jump
    // or a throw.
    /// The value is in the frame's result.
    pub(crate) const RETURN: Raw = Raw::from_bits(1);
    pub(crate) const BREAK: Raw = Raw::from_bits(3);
    /// Which target is in the frame's result.
    pub(crate) const JUMP: Raw = Raw::from_bits(7);
    // A suspension, whose value is in the frame's result.
    pub(crate) const START: Raw = Raw::from_bits(9);
    pub(crate) const AWAIT: Raw = Raw::from_bits(11);
    pub(crate) const YIELD: Raw = Raw::from_bits(13);
    pub(crate) const YIELD_RESULT: Raw = Raw::from_bits(15);

    pub(crate) const FALSE: Raw = Raw::from_bits(0x11);
    pub(crate) const TRUE: Raw = Raw::from_bits(0x13);
    pub(crate) const UNDEFINED: Raw = Raw::from_bits(0x21);
    pub(crate) const NULL: Raw = Raw::from_bits(0x23);
    /// A hole in an array, or a variable in its dead zone. Programs never see it.
    pub(crate) const EMPTY: Raw = Raw::from_bits(0x31);

    #[inline(always)]
    const fn from_bits(bits: u64) -> Raw {
        // SAFETY: every caller passes a tagged integer, an offset double, an address or an odd number.
        Raw(unsafe { NonZeroU64::new_unchecked(bits) })
    }

    #[inline(always)]
    pub(crate) const fn bits(self) -> u64 {
        self.0.get()
    }

    /// A word that is no value and that the collector passes over, different for each `number`.
    #[inline(always)]
    pub(crate) const fn opaque(number: u64) -> Raw {
        Raw::from_bits(number << 8 | 0x41)
    }

    #[inline(always)]
    pub(crate) const fn int(value: i32) -> Raw {
        Raw::from_bits(INT_TAG | value as u32 as u64)
    }

    #[inline(always)]
    pub(crate) const fn boolean(value: bool) -> Raw {
        Raw::from_bits(Raw::FALSE.bits() | (value as u64) << 1)
    }

    /// The result of arithmetic, kept as a double even if it is whole. Arithmetic on canonical NaNs
    /// gives only NaNs that the offset leaves clear of the other forms.
    #[inline(always)]
    pub(crate) const fn double(value: f64) -> Raw {
        Raw::from_bits(value.to_bits().wrapping_add(DOUBLE_OFFSET))
    }

    /// A double from outside, whose NaN may have any payload.
    #[inline(always)]
    pub(crate) fn foreign_double(value: f64) -> Raw {
        Raw::double(if value.is_nan() { f64::NAN } else { value })
    }

    /// Any number, as an int32 if it is one.
    #[inline(always)]
    pub(crate) fn number(value: f64) -> Raw {
        // Adding 1.5 * 2^52 leaves the nearest integer in the low bits, with no saturating cast.
        let int = (value + 6_755_399_441_055_744.0).to_bits() as i32;
        if f64::from(int).to_bits() == value.to_bits() { Raw::int(int) } else { Raw::foreign_double(value) }
    }

    #[inline(always)]
    pub(crate) fn unsigned(value: u32) -> Raw {
        i32::try_from(value).map_or_else(|_| Raw::double(value.into()), Raw::int)
    }

    #[inline(always)]
    pub(super) fn from_cell(header: &Header) -> Raw {
        let tag = match header.kind {
            CellKind::String => STRING_TAG,
            CellKind::BigInt => BIG_INT_TAG,
            CellKind::Symbol | CellKind::Record | CellKind::Internal => OTHER_TAG,
            _ => 0,
        };
        Raw::from_bits(header.address() as u64 | tag)
    }

    #[inline(always)]
    pub(crate) fn from_object(object: &ObjectCell) -> Raw {
        Raw::from_bits(object.header.address() as u64)
    }

    #[inline(always)]
    pub(crate) fn from_string(string: &StringCell) -> Raw {
        Raw::from_bits(string.header.address() as u64 | STRING_TAG)
    }

    #[inline(always)]
    pub(super) fn from_internal(header: &Header) -> Raw {
        Raw::from_bits(header.address() as u64 | OTHER_TAG)
    }

    #[inline(always)]
    pub(crate) const fn is_abrupt(self) -> bool {
        self.bits() <= Raw::YIELD_RESULT.bits()
    }

    #[inline(always)]
    pub(crate) const fn is_suspension(self) -> bool {
        self.is_abrupt() && self.bits() >= Raw::START.bits()
    }

    #[inline(always)]
    pub(crate) const fn is_nullish(self) -> bool {
        self.bits() & !2 == Raw::UNDEFINED.bits()
    }

    #[inline(always)]
    pub(crate) const fn is_boolean(self) -> bool {
        self.bits() & !2 == Raw::FALSE.bits()
    }

    #[inline(always)]
    pub(crate) const fn is_int(self) -> bool {
        self.bits() >= INT_TAG
    }

    #[inline(always)]
    pub(crate) const fn is_number(self) -> bool {
        self.bits() & INT_TAG != 0
    }

    #[inline(always)]
    pub(crate) const fn is_cell(self) -> bool {
        self.bits() & (INT_TAG | 1) == 0
    }

    #[inline(always)]
    const fn has_tag(self, tag: u64) -> bool {
        self.bits() & (INT_TAG | TAG_BITS) == tag
    }

    #[inline(always)]
    pub(crate) const fn is_object(self) -> bool {
        self.has_tag(0)
    }

    #[inline(always)]
    pub(crate) const fn is_string(self) -> bool {
        self.has_tag(STRING_TAG)
    }

    #[inline(always)]
    pub(crate) const fn is_big_int(self) -> bool {
        self.has_tag(BIG_INT_TAG)
    }

    #[inline(always)]
    pub(crate) fn is_symbol(self) -> bool {
        self.has_tag(OTHER_TAG) && self.header().is_some_and(|header| header.kind == CellKind::Symbol)
    }

    #[inline(always)]
    pub(crate) const fn as_int(self) -> Option<i32> {
        if self.is_int() { Some(self.bits() as i32) } else { None }
    }

    /// Both words as int32s, with one test.
    #[inline(always)]
    pub(crate) const fn as_ints(self, other: Raw) -> Option<(i32, i32)> {
        if self.bits() & other.bits() >= INT_TAG {
            Some((self.bits() as i32, other.bits() as i32))
        } else {
            None
        }
    }

    #[inline(always)]
    pub(crate) const fn as_number(self) -> Option<f64> {
        if self.is_int() {
            Some(self.bits() as i32 as f64)
        } else if self.is_number() {
            Some(f64::from_bits(self.bits().wrapping_sub(DOUBLE_OFFSET)))
        } else {
            None
        }
    }

    #[inline(always)]
    pub(crate) fn header<'a>(self) -> Option<&'a Header> {
        // SAFETY: a cell's word holds its address, and the cell is alive by the rule of `heap`.
        self.is_cell().then(|| unsafe { &*((self.bits() & !TAG_BITS) as *const Header) })
    }

    #[inline(always)]
    pub(crate) fn as_object<'a>(self) -> Option<&'a ObjectCell> {
        // SAFETY: as for `header`; only objects have this tag.
        self.is_object().then(|| unsafe { self.cell(0) })
    }

    #[inline(always)]
    pub(crate) fn as_string<'a>(self) -> Option<&'a StringCell> {
        // SAFETY: as for `header`; only strings have this tag.
        self.is_string().then(|| unsafe { self.cell(STRING_TAG) })
    }

    /// # Safety
    /// The word must be a live object.
    #[inline(always)]
    pub(super) unsafe fn object_unchecked<'a>(self) -> &'a ObjectCell {
        // SAFETY: the caller's promise.
        unsafe { self.cell(0) }
    }

    /// # Safety
    /// The word must be a live string.
    #[inline(always)]
    pub(super) unsafe fn string_unchecked<'a>(self) -> &'a StringCell {
        // SAFETY: the caller's promise.
        unsafe { self.cell(STRING_TAG) }
    }

    /// # Safety
    /// The word must be a live symbol or internal cell that is laid out as a `T`.
    #[inline(always)]
    pub(super) unsafe fn internal_unchecked<'a, T>(self) -> &'a T {
        // SAFETY: the caller's promise.
        unsafe { self.cell(OTHER_TAG) }
    }

    /// # Safety
    /// The word must be a live cell with this tag that is laid out as a `T`.
    #[inline(always)]
    unsafe fn cell<'a, T>(self, tag: u64) -> &'a T {
        // SAFETY: the caller's promise.
        unsafe { &*(self.bits().wrapping_sub(tag) as *const T) }
    }
}
