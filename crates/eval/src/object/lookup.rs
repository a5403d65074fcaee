//! Finding where a named property is, in a form that holds for every object of a shape.
//!
//! A finding that depends on a prototype marks each object on the way as watched. Changing a
//! watched object's keys flushes all such findings at once, so a cache hit checks only the shape.
//! One table per thread remembers recent findings, for built-ins and for sites that see many shapes.

use std::cell::{Cell, OnceCell, RefCell};

use super::{Attributes, Family, Shape};
use crate::Tracer;
use crate::heap::{Link, Location, ObjectCell, Raw, flag};

/// What reading or writing a key comes to.
#[derive(Clone, Copy)]
pub(crate) enum Finding {
    Data(Location),
    Accessor(Location),
    /// Reading only. The location holds `undefined`.
    Absent(Location),
    /// Writing only: the key is new, and gives the object this shape. The object's own flags must
    /// still allow that.
    Add(Link<Shape>),
    /// Only the full algorithm will do.
    Unknown,
}

impl Finding {
    /// Whether a key that was looked up for reading exists, if that is known.
    pub fn is_present(self) -> Option<bool> {
        (!matches!(self, Finding::Unknown)).then_some(!matches!(self, Finding::Absent(_)))
    }

    /// Where the value is, if reading needs no call.
    #[inline(always)]
    pub fn value_location(self) -> Option<Location> {
        if let Finding::Data(location) | Finding::Absent(location) = self { Some(location) } else { None }
    }

    pub fn depends_on_prototypes(self) -> bool {
        !matches!(self, Finding::Data(own) | Finding::Accessor(own) if own.as_fixed().is_none())
    }
}

/// Whether a name could be the text of a number, which typed arrays treat as an index.
fn may_be_numeric(key: Raw) -> bool {
    let first = key.as_string().and_then(|name| name.units().get(0));
    first.is_some_and(|first| matches!(first as u8, b'0'..=b'9' | b'-' | b'I' | b'N'))
}

fn is_stored_plainly(object: &ObjectCell, key: Raw) -> bool {
    match object.shape().family {
        Family::Opaque => false,
        Family::Indexed => !may_be_numeric(key),
        _ => !object.is_array_length(key),
    }
}

/// Looks from `start` upwards, watching every object passed. `Err` if one of them is exotic.
pub(crate) fn find_inherited(
    start: Option<&'static ObjectCell>,
    key: Raw,
) -> Result<Option<(Location, Attributes)>, ()> {
    let mut next = start;
    while let Some(holder) = next {
        holder.materialize();
        if !is_stored_plainly(holder, key) {
            return Err(());
        }
        holder.set_flags(flag::WATCHED);
        if let Some((slot, attributes)) = holder.shape().find(key) {
            return Ok(Some((Location::fixed(holder.slot(slot)), attributes)));
        }
        next = holder.shape().prototype();
    }
    Ok(None)
}

pub(crate) fn readable(found: Result<Option<(Location, Attributes)>, ()>) -> Finding {
    match found {
        Ok(Some((location, attributes))) if attributes.is_accessor() => Finding::Accessor(location),
        Ok(Some((location, _))) => Finding::Data(location),
        Ok(None) => Finding::Absent(Location::absent()),
        Err(()) => Finding::Unknown,
    }
}

fn find_own(object: &ObjectCell, key: Raw) -> Option<(Location, Attributes)> {
    object
        .find_slot(key)
        .map(|(slot, attributes)| (Location::own(object.shape().inline_capacity, slot), attributes))
}

fn find_for_reading(object: &ObjectCell, key: Raw) -> Finding {
    let own = find_own(object, key);
    if !is_stored_plainly(object, key) {
        return Finding::Unknown;
    }
    readable(if own.is_some() { Ok(own) } else { find_inherited(object.shape().prototype(), key) })
}

fn find_for_writing(object: &ObjectCell, key: Raw, max_shared_keys: u32) -> Finding {
    object.materialize();
    let shape = object.shape();
    if !is_stored_plainly(object, key) {
        return Finding::Unknown;
    }
    let own = find_own(object, key);
    let found = if own.is_some() { Ok(own) } else { find_inherited(shape.prototype(), key) };
    match found {
        Ok(Some((location, attributes))) if attributes.is_accessor() => Finding::Accessor(location),
        Ok(Some((_, attributes))) if !attributes.is_writable() => Finding::Unknown,
        Ok(Some((location, _))) if own.is_some() => Finding::Data(location),
        Ok(_) if !shape.is_dictionary() && shape.len() < max_shared_keys => {
            Finding::Add(shape.with_key(key, Attributes::ALL))
        }
        Ok(_) => shape.transition(key, Attributes::ALL).map_or(Finding::Unknown, Finding::Add),
        Err(()) => Finding::Unknown,
    }
}

/// Whether a finding for this object holds for its shape. If so, the shape is told that it is cached.
pub(crate) fn holds_for_shape(shape: &Shape, finding: Finding) -> bool {
    let holds =
        !(matches!(finding, Finding::Unknown) || (shape.is_dictionary() && finding.depends_on_prototypes()));
    if holds {
        shape.note_cached();
    }
    holds
}

#[derive(Clone, Copy)]
struct Entry {
    shape: u64,
    /// With its low bit set for a write.
    key: u64,
    epoch: u64,
    finding: Finding,
}

const TABLE_SIZE: usize = 4096;

/// A program that looks up no more than this ends before the table would pay for its pages.
const LOOKUPS_WITHOUT_TABLE: u32 = 256;

type Table = [Cell<Entry>; TABLE_SIZE];

#[cold]
fn new_table() -> Box<Table> {
    let empty = Entry { shape: 0, key: 0, epoch: 0, finding: Finding::Unknown };
    vec![Cell::new(empty); TABLE_SIZE].try_into().ok().expect("it has that many")
}

/// Forgets its findings when a watched object changes.
pub(crate) trait Dependent {
    fn forget(&self);
}

thread_local! {
    /// Entries of an earlier epoch are void.
    static EPOCH: Cell<u64> = const { Cell::new(1) };
    static TABLE: OnceCell<Box<Table>> = const { OnceCell::new() };
    static LOOKUPS: Cell<u32> = const { Cell::new(0) };
    /// Each with the cell whose memory it is in.
    static DEPENDENTS: RefCell<Vec<(&'static dyn Dependent, Raw)>> = const { RefCell::new(Vec::new()) };
}

#[inline(always)]
fn place(shape: u64, key: u64) -> usize {
    ((shape ^ key << 7).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 52) as usize % TABLE_SIZE
}

#[inline(always)]
fn known(object: &ObjectCell, key: u64) -> Option<Finding> {
    let shape = object.shape().raw().bits();
    let entry = TABLE.try_with(|table| Some(table.get()?[place(shape, key)].get())).ok()??;
    (entry.shape == shape && entry.key == key && entry.epoch == epoch()).then_some(entry.finding)
}

#[inline(always)]
fn remembered(object: &ObjectCell, key: u64, find: impl FnOnce() -> Finding) -> Finding {
    known(object, key).unwrap_or_else(|| remember(object, key, find))
}

#[inline(never)]
fn remember(object: &ObjectCell, key: u64, find: impl FnOnce() -> Finding) -> Finding {
    let finding = find();
    if LOOKUPS.get() < LOOKUPS_WITHOUT_TABLE {
        LOOKUPS.set(LOOKUPS.get() + 1);
    } else if holds_for_shape(&object.shape(), finding) {
        // Looking may have materialised the object, so its shape is read only now.
        let shape = object.shape().raw().bits();
        let entry = Entry { shape, key, epoch: epoch(), finding };
        let _ = TABLE.try_with(|table| table.get_or_init(new_table)[place(shape, key)].set(entry));
    }
    finding
}

/// As [`for_reading`], if the table has the answer.
#[inline(always)]
pub(crate) fn known_for_reading(object: &ObjectCell, key: Raw) -> Option<Finding> {
    known(object, key.bits())
}

/// What reading a key that is no array index comes to.
#[inline]
pub(crate) fn for_reading(object: &ObjectCell, key: Raw) -> Finding {
    remembered(object, key.bits(), || find_for_reading(object, key))
}

#[inline]
pub(crate) fn for_writing(object: &ObjectCell, key: Raw, max_shared_keys: u32) -> Finding {
    remembered(object, key.bits() | 1, || find_for_writing(object, key, max_shared_keys))
}

/// Changes whenever findings may have gone stale.
#[inline(always)]
pub(crate) fn epoch() -> u64 {
    EPOCH.get()
}

pub(crate) fn add_dependent(dependent: &'static dyn Dependent, owner: Raw) {
    DEPENDENTS.with_borrow_mut(|dependents| dependents.push((dependent, owner)));
}

pub(crate) fn flush() {
    EPOCH.set(EPOCH.get() + 1);
    DEPENDENTS
        .with_borrow_mut(|dependents| dependents.drain(..).for_each(|(dependent, _)| dependent.forget()));
}

/// The table traces nothing, so it does not outlive a collection.
pub(super) fn prune(tracer: &Tracer) {
    EPOCH.set(EPOCH.get() + 1);
    // It is gone if an engine is being dropped as its thread ends.
    let _ = DEPENDENTS.try_with(|all| all.borrow_mut().retain(|&(_, owner)| tracer.is_live(owner)));
}

impl ObjectCell {
    /// Applies a [`Finding::Add`], unless this object needs the full algorithm.
    #[inline(always)]
    pub(crate) fn try_to_add(&self, shape: Link<Shape>, value: Raw) -> bool {
        if self.has_any(flag::NOT_EXTENSIBLE | flag::WATCHED) {
            return false;
        }
        self.reserve_slots(shape.len());
        self.set_shape(shape);
        self.slot(shape.len() - 1).set_raw(value);
        true
    }
}
