//! The ordered hash table behind `Map` and `Set`, and the methods that they share.
//!
//! What must stay true:
//! - Entries are in the order of their serial numbers, which are never reused. So a [`Cursor`]
//!   finds its place again after entries have moved, and the table need not know of it.
//! - Deleting leaves a tombstone, with a hash of its own so that it does not lengthen the search for
//!   a key that comes and goes. Tombstones are swept out once they outnumber the rest.

use std::cell::{Cell, RefCell};
use std::hash::{BuildHasher, Hash, Hasher};

use indexmap::IndexMap;
use indexmap::map::RawEntryApiV1;
use indexmap::map::raw_entry_v1::RawEntryMut;
use pancake_eval::{Call, Completion, Field, Intrinsic, Object, Payload, Trace, Tracer, Value, Vm, charge};
use rustc_hash::FxBuildHasher;

/// The most entries that a table may have, as in V8.
const MAX_SIZE: usize = 1 << 24;
/// So few tombstones are not worth a sweep.
const TOLERATED_TOMBSTONES: usize = 16;

/// What a table keeps beside each key: a value for `Map`, and nothing for `Set`.
pub trait Stored: Trace + Clone + Default + 'static {
    const CLASS: &str;
    const ITERATOR_CLASS: &str;

    fn prototype() -> &'static Intrinsic;

    fn iterator_prototype() -> &'static Intrinsic;

    fn store(value: &Value) -> Self;

    /// The entry's value. That of a `Set` is its key.
    fn load(&self, key: &Value) -> Value;
}

#[derive(Clone)]
struct Slot {
    key: Field,
    serial: u64,
}

/// Set in the serial number of a tombstone.
const DELETED: u64 = 1;

impl Slot {
    fn is_live(&self) -> bool {
        self.serial & DELETED == 0
    }

    #[inline]
    fn holds(&self, key: &Value) -> bool {
        self.key.same_value_zero(key) && self.is_live()
    }
}

/// Only tombstones are hashed as slots. A live entry is given the [`hash`] of its key.
impl Hash for Slot {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_u64(self.serial);
    }
}

impl PartialEq for Slot {
    fn eq(&self, other: &Slot) -> bool {
        self.serial == other.serial
    }
}

impl Eq for Slot {}

impl Trace for Slot {
    fn trace(&self, tracer: &mut Tracer) {
        self.key.trace(tracer);
    }
}

#[inline]
fn hash(key: &Value) -> u64 {
    // Many doubles differ only in their high bits.
    let bits = key.identity_hash();
    FxBuildHasher.hash_one(bits ^ bits >> 32)
}

/// <https://tc39.es/ecma262/#sec-canonicalizekeyedcollectionkey>
pub(super) fn canonical(key: &Value) -> Value {
    if key.as_number() == Some(0.0) { 0.into() } else { key.clone() }
}

/// A place in a table, which stays right however the table changes.
#[derive(Clone, Copy, Default)]
pub(super) struct Cursor {
    /// Entries with lower serial numbers have been passed.
    serial: u64,
    /// Where that was, in this epoch of the table.
    index: usize,
    epoch: u64,
}

#[derive(Clone, Default)]
pub struct Table<V> {
    entries: RefCell<IndexMap<Slot, V, FxBuildHasher>>,
    len: Cell<usize>,
    /// All before this index are tombstones.
    first: Cell<usize>,
    next_serial: Cell<u64>,
    /// Changes when an index may have come to mean another entry.
    epoch: Cell<u64>,
}

impl<V: Stored> Trace for Table<V> {
    fn trace(&self, tracer: &mut Tracer) {
        self.entries.trace(tracer);
    }
}

impl<V: Stored> Payload for Table<V> {}

impl<V: Stored> Table<V> {
    const ENTRY_BYTES: usize = size_of::<(Slot, V)>() + 16;

    /// A new `Map` or `Set` of the current realm, with these entries.
    pub fn into_object(self, vm: &Vm) -> Object {
        charge(self.len() * Self::ENTRY_BYTES);
        Object::with_payload(Some(&vm.intrinsic(V::prototype())), self)
    }

    /// The table of an object that is known to have one.
    pub(super) fn of(object: &Object) -> &Self {
        object.payload().expect("the object was made with a table")
    }

    pub fn len(&self) -> usize {
        self.len.get()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    fn index_of(&self, key: &Value) -> Option<usize> {
        self.entries.borrow().raw_entry_v1().index_from_hash(hash(key), |slot| slot.holds(key))
    }

    #[inline]
    pub fn has(&self, key: &Value) -> bool {
        self.index_of(key).is_some()
    }

    #[inline]
    pub fn get(&self, key: &Value) -> Option<Value> {
        self.index_of(key).map(|index| self.entries.borrow()[index].load(key))
    }

    /// Adds an entry or replaces its value, which a `Set` ignores.
    pub fn insert(&self, vm: &Vm, key: &Value, value: &Value) -> Completion<()> {
        let (hash, mut entries) = (hash(key), self.entries.borrow_mut());
        match entries.raw_entry_mut_v1().from_hash(hash, |slot| slot.holds(key)) {
            RawEntryMut::Occupied(mut entry) => *entry.get_mut() = V::store(value),
            RawEntryMut::Vacant(_) if self.len() == MAX_SIZE => {
                return Err(vm.range_error(format!("{} maximum size exceeded", V::CLASS)));
            }
            RawEntryMut::Vacant(entry) => {
                let serial = self.next_serial.replace(self.next_serial.get() + 2 * DELETED);
                entry.insert_hashed_nocheck(
                    hash,
                    Slot { key: Field::new(&canonical(key)), serial },
                    V::store(value),
                );
                self.len.set(self.len() + 1);
                charge(Self::ENTRY_BYTES);
            }
        }
        Ok(())
    }

    pub(super) fn remove(&self, key: &Value) -> bool {
        let Some(index) = self.index_of(key) else { return false };
        let mut entries = self.entries.borrow_mut();
        self.len.set(self.len() - 1);
        let serial = entries.keys()[index].serial | DELETED;
        let is_buried = entries.replace_index(index, Slot { key: Field::default(), serial }).is_ok();
        debug_assert!(is_buried, "serial numbers are unique");
        entries[index] = V::default();
        if entries.len() > 2 * self.len() + TOLERATED_TOMBSTONES {
            entries.retain(|slot, _| slot.is_live());
            if entries.capacity() > 8 * (self.len() + TOLERATED_TOMBSTONES) {
                entries.shrink_to(2 * self.len());
            }
            self.start_epoch();
        } else if index == self.first.get() {
            self.first.set(index + entries[index..].keys().take_while(|slot| !slot.is_live()).count());
        }
        true
    }

    fn clear(&self) {
        self.entries.take();
        self.len.set(0);
        self.start_epoch();
    }

    fn start_epoch(&self) {
        self.first.set(0);
        self.epoch.set(self.epoch.get() + 1);
    }

    /// The next key and value, if there are any yet.
    #[inline]
    pub(super) fn advance(&self, cursor: &mut Cursor) -> Option<(Value, Value)> {
        let entries = self.entries.borrow();
        if cursor.epoch != self.epoch.get() {
            cursor.index = entries.partition_point(|slot, _| slot.serial < cursor.serial);
            cursor.epoch = self.epoch.get();
        }
        cursor.index = cursor.index.max(self.first.get());
        loop {
            let (slot, stored) = entries.get_index(cursor.index)?;
            cursor.index += 1;
            if slot.is_live() {
                cursor.serial = slot.serial + 2 * DELETED;
                let key = slot.key.get();
                let value = stored.load(&key);
                return Some((key, value));
            }
        }
    }

    /// The keys and values in order. JavaScript may run, and change the table, between steps.
    pub fn iter(&self) -> impl Iterator<Item = (Value, Value)> {
        let mut cursor = Cursor::default();
        std::iter::from_fn(move || self.advance(&mut cursor))
    }
}

#[inline]
pub(super) fn this_table<'a, V: Stored>(vm: &Vm, call: Call<'a>) -> Completion<&'a Table<V>> {
    vm.this_payload(call, V::CLASS)
}

/// The empty collection that a constructor starts with.
pub(super) fn construct_empty<V: Stored>(vm: &Vm, call: Call) -> Completion<Object> {
    let prototype = vm.prototype_from_constructor(vm.require_new(call)?, V::prototype())?;
    Ok(Object::with_payload(Some(&prototype), Table::<V>::default()))
}

pub(super) fn size<V: Stored>(vm: &Vm, call: Call) -> Completion<Value> {
    Ok(this_table::<V>(vm, call)?.len().into())
}

pub(super) fn has<V: Stored>(vm: &Vm, call: Call) -> Completion<Value> {
    Ok(this_table::<V>(vm, call)?.has(call.arg(0)).into())
}

/// `Map.prototype.set` and `Set.prototype.add`
pub(super) fn insert<V: Stored>(vm: &Vm, call: Call) -> Completion<Value> {
    this_table::<V>(vm, call)?.insert(vm, call.arg(0), call.arg(1))?;
    Ok(call.this().clone())
}

pub(super) fn delete<V: Stored>(vm: &Vm, call: Call) -> Completion<Value> {
    Ok(this_table::<V>(vm, call)?.remove(call.arg(0)).into())
}

pub(super) fn clear<V: Stored>(vm: &Vm, call: Call) -> Completion<Value> {
    this_table::<V>(vm, call)?.clear();
    Ok(Value::UNDEFINED)
}

pub(super) fn for_each<V: Stored>(vm: &Vm, call: Call) -> Completion<Value> {
    let table = this_table::<V>(vm, call)?;
    vm.require_callable(call.arg(0))?;
    for (key, value) in table.iter() {
        vm.call_with(call.arg(0), call.arg(1), [&value, &key, call.this()])?;
    }
    Ok(Value::UNDEFINED)
}
