//! <https://tc39.es/ecma262/#sec-reflect-object>

use pancake_eval::{Call, Completion, Intrinsic, Key, Member, Object, Value, Vm};

use super::{descriptor, object_or_null, require_object, require_prototype};

pub(super) static REFLECT: Intrinsic = Intrinsic::object(&[
    Member::method("defineProperty", 3, define_property),
    Member::method("deleteProperty", 2, delete_property),
    Member::method("apply", 3, apply),
    Member::method("construct", 2, construct),
    Member::method("get", 2, get),
    Member::method("getOwnPropertyDescriptor", 2, get_own_property_descriptor),
    Member::method("getPrototypeOf", 1, get_prototype_of),
    Member::method("has", 2, has),
    Member::method("isExtensible", 1, is_extensible),
    Member::method("ownKeys", 1, own_keys),
    Member::method("preventExtensions", 1, prevent_extensions),
    Member::method("set", 3, set),
    Member::method("setPrototypeOf", 2, set_prototype_of),
    Member::tag("Reflect"),
]);

fn target_and_key<'a>(vm: &Vm, call: Call<'a>, method: &str) -> Completion<(&'a Object, Key)> {
    Ok((require_object(vm, call.arg(0), method)?, vm.to_key(call.arg(1))?))
}

/// The argument at `index` if it was given, even as `undefined`, and otherwise the target.
fn argument_or_target(call: Call<'_>, index: usize) -> &Value {
    call.args().get(index).unwrap_or(call.arg(0))
}

fn apply(vm: &Vm, call: Call) -> Completion<Value> {
    vm.require_callable(call.arg(0))?;
    vm.apply(call.arg(0), call.arg(1), call.arg(2))
}

fn construct(vm: &Vm, call: Call) -> Completion<Value> {
    let target = vm.require_constructor(call.arg(0))?;
    let new_target = vm.require_constructor(argument_or_target(call, 2))?;
    vm.construct_with_target(target, &vm.list_from_array_like(call.arg(1))?, new_target).map(Value::from)
}

fn define_property(vm: &Vm, call: Call) -> Completion<Value> {
    let (target, key) = target_and_key(vm, call, "Reflect.defineProperty")?;
    vm.define_own_property(target, &key, &descriptor::from_value(vm, call.arg(2))?).map(Value::from)
}

fn delete_property(vm: &Vm, call: Call) -> Completion<Value> {
    let (target, key) = target_and_key(vm, call, "Reflect.deleteProperty")?;
    vm.delete(target, &key).map(Value::from)
}

fn get(vm: &Vm, call: Call) -> Completion<Value> {
    let (target, key) = target_and_key(vm, call, "Reflect.get")?;
    vm.get_with_receiver(target, &key, argument_or_target(call, 2))
}

fn get_own_property_descriptor(vm: &Vm, call: Call) -> Completion<Value> {
    let (target, key) = target_and_key(vm, call, "Reflect.getOwnPropertyDescriptor")?;
    descriptor::describe(vm, vm.get_own_property(target, &key)?)
}

fn get_prototype_of(vm: &Vm, call: Call) -> Completion<Value> {
    vm.get_prototype_of(require_object(vm, call.arg(0), "Reflect.getPrototypeOf")?).map(object_or_null)
}

fn has(vm: &Vm, call: Call) -> Completion<Value> {
    let (target, key) = target_and_key(vm, call, "Reflect.has")?;
    vm.has_property(target, &key).map(Value::from)
}

fn is_extensible(vm: &Vm, call: Call) -> Completion<Value> {
    vm.is_extensible(require_object(vm, call.arg(0), "Reflect.isExtensible")?).map(Value::from)
}

fn own_keys(vm: &Vm, call: Call) -> Completion<Value> {
    let keys = vm.own_keys(require_object(vm, call.arg(0), "Reflect.ownKeys")?)?;
    Ok(vm.new_array(keys.iter().map(Key::to_value)).into())
}

fn prevent_extensions(vm: &Vm, call: Call) -> Completion<Value> {
    vm.prevent_extensions(require_object(vm, call.arg(0), "Reflect.preventExtensions")?).map(Value::from)
}

fn set(vm: &Vm, call: Call) -> Completion<Value> {
    let (target, key) = target_and_key(vm, call, "Reflect.set")?;
    vm.set_with_receiver(target, &key, call.arg(2), argument_or_target(call, 3)).map(Value::from)
}

fn set_prototype_of(vm: &Vm, call: Call) -> Completion<Value> {
    let target = require_object(vm, call.arg(0), "Reflect.setPrototypeOf")?;
    vm.set_prototype_of(target, require_prototype(vm, call.arg(1))?).map(Value::from)
}
