//! Interned strings: property keys compare by address.
//!
//! The table is weak, so unused atoms are freed. An atom is Latin-1 if it can be.

use std::cell::{Cell, RefCell};
use std::hash::{BuildHasher, Hasher};

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use crate::heap::{Raw, StringCell, keep_for_thread};
use crate::{Tracer, Units};

thread_local! {
    static ATOMS: RefCell<HashTable<(u32, Raw)>> = RefCell::new(HashTable::with_capacity(400));
    static HASHER: RandomState = RandomState::default();
    static SINGLE_UNITS: [Cell<Option<Raw>>; 256] = const { [const { Cell::new(None) }; 256] };
}

/// Equal strings hash alike only if both are narrowed.
fn hash_units(units: Units) -> u32 {
    let mut hasher = HASHER.with(BuildHasher::build_hasher);
    match units {
        Units::Latin1(bytes) => hasher.write(bytes),
        Units::Utf16(units) => units.iter().for_each(|&unit| hasher.write_u16(unit)),
    }
    hasher.finish() as u32
}

/// The table takes its tag from the top bits and its index from the bottom ones.
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

#[inline]
pub(super) fn hash_of(string: &StringCell) -> u32 {
    let units = string.units();
    let memo = string.memo.raw();
    if let Some(hash) = memo.as_string().map_or(memo, |atom| atom.memo.raw()).as_int() {
        return hash as u32;
    }
    let hash = units.narrowed(hash_units);
    string.memo.set_raw(Raw::int(hash as i32));
    hash
}

fn find_or_add<'a>(hash: u32, units: Units, create: impl FnOnce() -> &'a StringCell) -> &'a StringCell {
    ATOMS.with_borrow_mut(|atoms| {
        let is_match = |&(other, atom): &(u32, Raw)| {
            other == hash && atom.as_string().is_some_and(|a| a.units() == units)
        };
        let entry = atoms.entry(spread(hash), is_match, |&(hash, _)| spread(hash)).or_insert_with(|| {
            let atom = create();
            atom.make_atom();
            atom.memo.set_raw(Raw::int(hash as i32));
            (hash, atom.raw())
        });
        entry.get().1.as_string().expect("the table holds strings")
    })
}

pub(super) fn intern_units<'a>(units: Units) -> &'a StringCell {
    units.narrowed(|units| find_or_add(hash_units(units), units, || StringCell::from_units(units)))
}

#[inline]
pub(crate) fn intern(string: &StringCell) -> &StringCell {
    if string.is_atom() {
        return string;
    }
    let units = string.units();
    string.memo.raw().as_string().unwrap_or_else(|| {
        // An atom may live long, so it must not pin a large buffer.
        let must_copy = string.is_wide() || string.is_small_slice();
        let create = || if must_copy { units.narrowed(StringCell::from_units) } else { string };
        let atom = find_or_add(hash_of(string), units, create);
        if !string.is_atom() {
            string.memo.set_raw(atom.raw());
        }
        atom
    })
}

/// The string of one code unit. The Latin-1 ones are made once.
#[inline]
pub(crate) fn single_unit<'a>(unit: u16) -> &'a StringCell {
    let known = SINGLE_UNITS.with(|known| known.get(usize::from(unit))?.get());
    known.and_then(Raw::as_string).unwrap_or_else(|| new_single_unit(unit))
}

#[inline(never)]
fn new_single_unit<'a>(unit: u16) -> &'a StringCell {
    let Ok(byte) = u8::try_from(unit) else { return StringCell::from_units(Units::Utf16(&[unit])) };
    let atom = intern_units(Units::Latin1(&[byte]));
    keep_for_thread(atom.raw().root());
    SINGLE_UNITS.with(|known| known[usize::from(byte)].set(Some(atom.raw())));
    atom
}

pub(crate) fn prune_atoms(tracer: &Tracer) {
    ATOMS.with_borrow_mut(|atoms| {
        atoms.retain(|&mut (_, atom)| tracer.is_live(atom));
        if atoms.capacity() > 16 * atoms.len() + 100_000 {
            atoms.shrink_to(atoms.len() * 2, |&(hash, _)| spread(hash));
        }
    });
}
