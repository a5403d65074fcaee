//! `WeakMap`, `WeakSet` and `WeakRef`. The collector does the forgetting.

use pancake_eval::{
    Call, Completion, Intrinsic, Member, Object, Payload, Value, Vm, WeakField, WeakTable, trace_fields,
};

use super::{fill_map, fill_set};

pub(super) static WEAK_MAP: Intrinsic = Intrinsic::constructor("WeakMap", 0, construct_map, &MAP_PROTOTYPE);

static MAP_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::object("constructor", &WEAK_MAP),
    Member::method("delete", 1, |vm, call| Ok(this_map(vm, call)?.remove(call.arg(0)).into())),
    Member::method("get", 1, |vm, call| Ok(this_map(vm, call)?.get(call.arg(0)).unwrap_or_default())),
    Member::method("set", 2, set),
    Member::method("has", 1, |vm, call| Ok(this_map(vm, call)?.get(call.arg(0)).is_some().into())),
    Member::method("getOrInsert", 2, |vm, call| get_or_else(vm, call, || Ok(call.arg(1).clone()))),
    Member::method("getOrInsertComputed", 2, get_or_insert_computed),
    Member::tag("WeakMap"),
]);

pub(super) static WEAK_SET: Intrinsic = Intrinsic::constructor("WeakSet", 0, construct_set, &SET_PROTOTYPE);

static SET_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::object("constructor", &WEAK_SET),
    Member::method("delete", 1, |vm, call| Ok(this_set(vm, call)?.remove(call.arg(0)).into())),
    Member::method("has", 1, |vm, call| Ok(this_set(vm, call)?.get(call.arg(0)).is_some().into())),
    Member::method("add", 1, add),
    Member::tag("WeakSet"),
]);

pub(super) static WEAK_REF: Intrinsic = Intrinsic::constructor("WeakRef", 1, construct_ref, &REF_PROTOTYPE);

static REF_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::object("constructor", &WEAK_REF),
    Member::method("deref", 0, deref),
    Member::tag("WeakRef"),
]);

pub struct WeakMap(WeakTable);

pub struct WeakSet(WeakTable);

pub struct WeakRef(WeakField);

trace_fields!(WeakMap { 0 });
trace_fields!(WeakSet { 0 });
trace_fields!(WeakRef { 0 });

impl Payload for WeakMap {}
impl Payload for WeakSet {}
impl Payload for WeakRef {}

impl WeakMap {
    /// In no particular order.
    pub fn entries(&self) -> Vec<(Value, Value)> {
        self.0.entries()
    }
}

impl WeakSet {
    /// The members are the keys, in no particular order.
    pub fn entries(&self) -> Vec<(Value, Value)> {
        self.0.entries()
    }
}

impl WeakRef {
    /// Unlike `deref`, it does not keep the target for the rest of the turn.
    pub fn target(&self) -> Option<Value> {
        self.0.get()
    }
}

/// Passes on a value that can be held weakly. `role` says what it was meant for.
pub(super) fn require_weak<'a>(vm: &Vm, value: &'a Value, role: &str) -> Completion<&'a Value> {
    if vm.can_be_held_weakly(value) {
        Ok(value)
    } else {
        Err(vm.type_error(format!("Invalid value used {role}")))
    }
}

fn this_map<'a>(vm: &Vm, call: Call<'a>) -> Completion<&'a WeakTable> {
    vm.this_payload(call, "WeakMap").map(|WeakMap(table)| table)
}

fn map_key<'a>(vm: &Vm, call: Call<'a>) -> Completion<&'a Value> {
    require_weak(vm, call.arg(0), "as weak map key")
}

fn construct_map(vm: &Vm, call: Call) -> Completion<Value> {
    let prototype = vm.prototype_from_constructor(vm.require_new(call)?, &MAP_PROTOTYPE)?;
    let map = Object::with_payload(Some(&prototype), WeakMap(WeakTable::default()));
    fill_map(vm, map, call.arg(0))
}

fn set(vm: &Vm, call: Call) -> Completion<Value> {
    this_map(vm, call)?.insert(map_key(vm, call)?, call.arg(1));
    Ok(call.this().clone())
}

fn get_or_else(vm: &Vm, call: Call, create: impl FnOnce() -> Completion<Value>) -> Completion<Value> {
    let (map, key) = (this_map(vm, call)?, map_key(vm, call)?);
    map.get(key).map_or_else(|| create().inspect(|value| map.insert(key, value)), Ok)
}

fn get_or_insert_computed(vm: &Vm, call: Call) -> Completion<Value> {
    vm.require_callable(call.arg(1))?;
    get_or_else(vm, call, || vm.call_with(call.arg(1), &Value::UNDEFINED, [call.arg(0)]))
}

fn this_set<'a>(vm: &Vm, call: Call<'a>) -> Completion<&'a WeakTable> {
    vm.this_payload(call, "WeakSet").map(|WeakSet(table)| table)
}

fn construct_set(vm: &Vm, call: Call) -> Completion<Value> {
    let prototype = vm.prototype_from_constructor(vm.require_new(call)?, &SET_PROTOTYPE)?;
    let set = Object::with_payload(Some(&prototype), WeakSet(WeakTable::default()));
    fill_set(vm, set, call.arg(0))
}

fn add(vm: &Vm, call: Call) -> Completion<Value> {
    this_set(vm, call)?.insert(require_weak(vm, call.arg(0), "in weak set")?, &Value::UNDEFINED);
    Ok(call.this().clone())
}

fn construct_ref(vm: &Vm, call: Call) -> Completion<Value> {
    let (new_target, target) = (vm.require_new(call)?, require_weak(vm, call.arg(0), "as WeakRef target")?);
    let prototype = vm.prototype_from_constructor(new_target, &REF_PROTOTYPE)?;
    vm.keep_during_turn(target);
    Ok(Object::with_payload(Some(&prototype), WeakRef(WeakField::new(target))).into())
}

fn deref(vm: &Vm, call: Call) -> Completion<Value> {
    let target = vm.this_payload::<WeakRef>(call, "WeakRef")?.target();
    Ok(target.inspect(|target| vm.keep_during_turn(target)).unwrap_or_default())
}
