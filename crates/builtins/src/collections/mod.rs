//! The keyed collections, and the other objects that hold their targets weakly.

mod finalization;
mod iterator;
mod map;
mod set;
mod set_algebra;
mod table;
mod weak;

use pancake_eval::{Completion, Field, Key, Member, Object, Value, Vm, key};

pub use self::iterator::TableIterator;
pub use self::table::{Stored, Table};
pub use self::weak::{WeakMap, WeakRef, WeakSet};
use crate::fundamental::object::for_each_entry;

/// The payload of a `Map`.
pub type Map = Table<Field>;
/// The payload of a `Set`.
pub type Set = Table<()>;
pub type MapIterator = TableIterator<Field>;
pub type SetIterator = TableIterator<()>;

pub(crate) const GLOBALS: &[Member] = &[
    Member::object("Map", &map::MAP),
    Member::object("Set", &set::SET),
    Member::object("WeakMap", &weak::WEAK_MAP),
    Member::object("WeakSet", &weak::WEAK_SET),
    Member::object("WeakRef", &weak::WEAK_REF),
    Member::object("FinalizationRegistry", &finalization::FINALIZATION_REGISTRY),
];

/// Ends the constructor of a map, by passing each entry to its `set`.
fn fill_map(vm: &Vm, map: Object, entries: &Value) -> Completion<Value> {
    if let Some(set) = adder(vm, &map, key!("set"), entries)? {
        for_each_entry(vm, entries, |key, value| vm.call_with(&set, map.as_value(), [key, value]).map(drop))?;
    }
    Ok(map.into())
}

/// Ends the constructor of a set, by passing each value to its `add`.
fn fill_set(vm: &Vm, set: Object, values: &Value) -> Completion<Value> {
    if let Some(add) = adder(vm, &set, key!("add"), values)? {
        vm.iterate(values, |value| vm.call_with(&add, set.as_value(), [&value]).map(drop))?;
    }
    Ok(set.into())
}

/// The method through which a constructor adds the items it was given, unless it was given none.
fn adder(vm: &Vm, collection: &Object, name: &Key, items: &Value) -> Completion<Option<Value>> {
    if items.is_nullish() {
        return Ok(None);
    }
    let adder = vm.get(collection, name)?;
    vm.require_callable(&adder)?;
    Ok(Some(adder))
}
