//! Where a property's slot is, for any object of some shape, in one word that is read with no branch.

use super::{Field, ObjectCell, Raw};

const FIXED: usize = 0;
const INLINE: usize = 1;
const SPILLED: usize = 2;

/// An offset in bytes, whose low bits say from what: nothing, the object, or its spilled slots.
///
/// It is used only on objects of the shape that it was found for, which have all that shape's slots.
/// A fixed one is a slot of a watched object, and is forgotten before that slot moves.
#[derive(Clone, Copy)]
pub(crate) struct Location(usize);

impl Location {
    pub fn own(inline_capacity: u8, slot: u32) -> Location {
        Location(match slot.checked_sub(inline_capacity.into()) {
            Some(index) => index as usize * 8 + SPILLED,
            None => size_of::<ObjectCell>() + slot as usize * 8 + INLINE,
        })
    }

    pub fn fixed(field: &'static Field) -> Location {
        Location(std::ptr::from_ref(field) as usize + FIXED)
    }

    /// Reads as `undefined`, and is never written.
    pub fn absent() -> Location {
        static UNDEFINED: Raw = Raw::UNDEFINED;
        Location(&raw const UNDEFINED as usize + FIXED)
    }

    #[inline(always)]
    pub fn as_fixed(self) -> Option<&'static Field> {
        // SAFETY: see the type.
        (self.0 & 7 == FIXED).then(|| unsafe { &*(self.0 as *const Field) })
    }

    pub fn is_spilled(self) -> bool {
        self.0 & 7 == SPILLED
    }

    /// For a location that is not spilled, all that [`ObjectCell::cached_slot`] needs.
    pub fn mask_and_offset(self) -> (usize, usize) {
        (if self.0 & 7 == FIXED { 0 } else { usize::MAX }, self.0 & !7)
    }

    #[inline(always)]
    pub fn of(self, object: &ObjectCell) -> &Field {
        use std::hint::select_unpredictable as select;
        let base = select(self.0 & INLINE != 0, object.header.address(), 0);
        let base = select(self.0 & SPILLED != 0, object.spill_address(), base);
        // SAFETY: see the type.
        unsafe { &*((base + (self.0 & !7)) as *const Field) }
    }
}

impl ObjectCell {
    /// [`Location::of`] in two instructions, for a location that is known not to be spilled.
    #[inline(always)]
    pub(crate) fn cached_slot(&self, mask: usize, offset: usize) -> &Field {
        // SAFETY: see `Location`.
        unsafe { &*(((self.header.address() & mask) + offset) as *const Field) }
    }

    /// The same for one that is known to be spilled.
    #[inline(always)]
    pub(crate) fn cached_spilled_slot(&self, offset: usize) -> &Field {
        // SAFETY: see `Location`.
        unsafe { &*((self.spill_address() + offset) as *const Field) }
    }
}
