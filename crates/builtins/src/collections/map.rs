//! <https://tc39.es/ecma262/#sec-map-objects>

use pancake_eval::{Call, Completion, Field, Intrinsic, Member, Value, Vm};

use super::table::{self, Stored, canonical, this_table};
use super::{Map, fill_map, iterator};
use crate::fundamental::object::fill_groups;

pub(super) static MAP: Intrinsic = Intrinsic::constructor("Map", 0, construct, &PROTOTYPE)
    .with_members(&[Member::method("groupBy", 2, group_by), crate::SPECIES]);

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::object("constructor", &MAP),
    Member::method("get", 1, get),
    Member::method("set", 2, table::insert::<Field>),
    Member::method("has", 1, table::has::<Field>),
    Member::method("delete", 1, table::delete::<Field>),
    Member::method("clear", 0, table::clear::<Field>),
    Member::object("entries", &ENTRIES),
    Member::method("forEach", 1, table::for_each::<Field>),
    Member::method("keys", 0, iterator::keys::<Field>),
    Member::getter("size", table::size::<Field>),
    Member::method("values", 0, iterator::values::<Field>),
    Member::method("getOrInsert", 2, get_or_insert),
    Member::method("getOrInsertComputed", 2, get_or_insert_computed),
    Member::tag("Map"),
    Member::object("@@iterator", &ENTRIES),
]);

static ENTRIES: Intrinsic = Intrinsic::function("entries", 0, iterator::entries::<Field>);

static ITERATOR_PROTOTYPE: Intrinsic =
    Intrinsic::object(&[Member::iterator_next(iterator::step::<Field>), Member::tag(Field::ITERATOR_CLASS)])
        .extending(&crate::control::iterator::PROTOTYPE);

impl Stored for Field {
    const CLASS: &str = "Map";
    const ITERATOR_CLASS: &str = "Map Iterator";

    fn prototype() -> &'static Intrinsic {
        &PROTOTYPE
    }

    fn iterator_prototype() -> &'static Intrinsic {
        &ITERATOR_PROTOTYPE
    }

    #[inline]
    fn store(value: &Value) -> Field {
        Field::new(value)
    }

    #[inline]
    fn load(&self, _key: &Value) -> Value {
        self.get()
    }
}

fn construct(vm: &Vm, call: Call) -> Completion<Value> {
    fill_map(vm, table::construct_empty::<Field>(vm, call)?, call.arg(0))
}

fn group_by(vm: &Vm, call: Call) -> Completion<Value> {
    let map = Map::default().into_object(vm);
    fill_groups(vm, call, |key| get_or_else(vm, Map::of(&map), key, || Ok(vm.new_array([]).into())))?;
    Ok(map.into())
}

fn get(vm: &Vm, call: Call) -> Completion<Value> {
    Ok(this_table::<Field>(vm, call)?.get(call.arg(0)).unwrap_or_default())
}

fn get_or_else(
    vm: &Vm,
    map: &Map,
    key: &Value,
    create: impl FnOnce() -> Completion<Value>,
) -> Completion<Value> {
    if let Some(value) = map.get(key) {
        return Ok(value);
    }
    let value = create()?;
    map.insert(vm, key, &value)?;
    Ok(value)
}

fn get_or_insert(vm: &Vm, call: Call) -> Completion<Value> {
    get_or_else(vm, this_table(vm, call)?, call.arg(0), || Ok(call.arg(1).clone()))
}

fn get_or_insert_computed(vm: &Vm, call: Call) -> Completion<Value> {
    let (map, key, callback) = (this_table(vm, call)?, canonical(call.arg(0)), call.arg(1));
    vm.require_callable(callback)?;
    get_or_else(vm, map, &key, || vm.call_with(callback, &Value::UNDEFINED, [&key]))
}
