//! <https://tc39.es/ecma262/#sec-object-constructor>

use pancake_eval::{Call, Completion, Intrinsic, Key, Member, Object, Value, Vm};

pub use super::object_prototype::PROTOTYPE;
use super::{descriptor, object_or_null, require_object, require_prototype};
use crate::array;

pub static OBJECT: Intrinsic = Intrinsic::constructor("Object", 1, construct, &PROTOTYPE).with_members(&[
    Member::method("assign", 2, assign),
    Member::method("getOwnPropertyDescriptor", 2, get_own_property_descriptor),
    Member::method("getOwnPropertyDescriptors", 1, get_own_property_descriptors),
    Member::method("getOwnPropertyNames", 1, |vm, call| own_keys(vm, call, false)),
    Member::method("getOwnPropertySymbols", 1, |vm, call| own_keys(vm, call, true)),
    Member::method("hasOwn", 2, has_own),
    Member::method("is", 2, |_, call| Ok(call.arg(0).same_value(call.arg(1)).into())),
    Member::method("preventExtensions", 1, prevent_extensions),
    Member::method("seal", 1, |vm, call| lock(vm, call, false)),
    Member::method("create", 2, create),
    Member::method("defineProperties", 2, define_properties),
    Member::method("defineProperty", 3, define_property),
    Member::method("freeze", 1, |vm, call| lock(vm, call, true)),
    Member::method("getPrototypeOf", 1, get_prototype_of),
    Member::method("setPrototypeOf", 2, set_prototype_of),
    Member::method("isExtensible", 1, is_extensible),
    Member::method("isFrozen", 1, |vm, call| is_locked(vm, call, true)),
    Member::method("isSealed", 1, |vm, call| is_locked(vm, call, false)),
    Member::method("keys", 1, keys),
    Member::method("entries", 1, entries),
    Member::method("fromEntries", 1, from_entries),
    Member::method("values", 1, |vm, call| list_enumerable(vm, call, |_, value| value)),
    Member::method("groupBy", 2, group_by),
]);

fn construct(vm: &Vm, call: Call) -> Completion<Value> {
    Ok(match call.new_target().filter(|&target| target != call.callee()) {
        Some(target) => Object::with_prototype(Some(&vm.prototype_from_constructor(target, &PROTOTYPE)?)),
        None if call.arg(0).is_nullish() => vm.new_object(),
        None => vm.to_object(call.arg(0))?,
    }
    .into())
}

fn assign(vm: &Vm, call: Call) -> Completion<Value> {
    let target = vm.to_object(call.arg(0))?;
    for source in call.args_from(1).iter().filter(|source| !source.is_nullish()) {
        vm.poll()?;
        vm.for_each_enumerable(&vm.to_object(source)?, |_| true, |key, value| vm.set(&target, key, &value))?;
    }
    Ok(target.into())
}

fn create(vm: &Vm, call: Call) -> Completion<Value> {
    let object = Object::with_prototype(require_prototype(vm, call.arg(0))?);
    if !call.arg(1).is_undefined() {
        define_all(vm, &object, call.arg(1))?;
    }
    Ok(object.into())
}

fn define_properties(vm: &Vm, call: Call) -> Completion<Value> {
    define_all(vm, require_object(vm, call.arg(0), "Object.defineProperties")?, call.arg(1))?;
    Ok(call.arg(0).clone())
}

/// <https://tc39.es/ecma262/#sec-objectdefineproperties>
fn define_all(vm: &Vm, object: &Object, properties: &Value) -> Completion<()> {
    let mut descriptors = Vec::new();
    let note =
        |key: &Key, value| descriptor::from_value(vm, &value).map(|new| descriptors.push((key.clone(), new)));
    vm.for_each_enumerable(&vm.to_object(properties)?, |_| true, note)?;
    descriptors.iter().try_for_each(|(key, new)| vm.define_or_throw(object, key, new))
}

fn define_property(vm: &Vm, call: Call) -> Completion<Value> {
    let object = require_object(vm, call.arg(0), "Object.defineProperty")?;
    vm.define_or_throw(object, &vm.to_key(call.arg(1))?, &descriptor::from_value(vm, call.arg(2))?)?;
    Ok(object.into())
}

fn get_own_property_descriptor(vm: &Vm, call: Call) -> Completion<Value> {
    descriptor::describe(vm, vm.get_own_property(&vm.to_object(call.arg(0))?, &vm.to_key(call.arg(1))?)?)
}

fn get_own_property_descriptors(vm: &Vm, call: Call) -> Completion<Value> {
    let (object, descriptors) = (vm.to_object(call.arg(0))?, vm.new_object());
    for key in vm.own_keys(&object)? {
        if let Some(property) = vm.get_own_property(&object, &key)? {
            vm.create_data_property(&descriptors, &key, &descriptor::to_value(vm, property.into())?)?;
        }
    }
    Ok(descriptors.into())
}

fn own_keys(vm: &Vm, call: Call, symbols: bool) -> Completion<Value> {
    let object = vm.to_object(call.arg(0))?;
    let keys = if symbols && object.exotic().is_none() { object.named_keys() } else { vm.own_keys(&object)? };
    Ok(vm.new_array(keys.iter().filter(|key| key.is_symbol() == symbols).map(Key::to_value)).into())
}

fn has_own(vm: &Vm, call: Call) -> Completion<Value> {
    vm.has_own_property(&vm.to_object(call.arg(0))?, &vm.to_key(call.arg(1))?).map(Value::from)
}

fn get_prototype_of(vm: &Vm, call: Call) -> Completion<Value> {
    vm.get_prototype_of(&vm.to_object(call.arg(0))?).map(object_or_null)
}

fn set_prototype_of(vm: &Vm, call: Call) -> Completion<Value> {
    if call.arg(0).is_nullish() {
        return Err(vm.type_error("Object.setPrototypeOf called on null or undefined"));
    }
    let prototype = require_prototype(vm, call.arg(1))?;
    if let Some(object) = call.arg(0).as_object() {
        set_prototype_or_throw(vm, object, prototype)?;
    }
    Ok(call.arg(0).clone())
}

pub(super) fn set_prototype_or_throw(vm: &Vm, object: &Object, prototype: Option<&Object>) -> Completion<()> {
    if vm.set_prototype_of(object, prototype)? {
        return Ok(());
    }
    Err(if !object.ordinary_is_extensible() {
        vm.type_error(format!("{} is not extensible", vm.describe(object.as_value())))
    } else if object.exotic().is_some() || *object == vm.intrinsic(&PROTOTYPE) {
        vm.type_error(format!("Cannot set the prototype of {}", vm.describe(object.as_value())))
    } else {
        vm.type_error("Cyclic __proto__ value")
    })
}

fn is_extensible(vm: &Vm, call: Call) -> Completion<Value> {
    call.arg(0).as_object().map_or(Ok(false), |object| vm.is_extensible(object)).map(Value::from)
}

fn prevent_extensions(vm: &Vm, call: Call) -> Completion<Value> {
    match call.arg(0).as_object() {
        Some(object) if !vm.prevent_extensions(object)? => Err(vm.type_error("Cannot prevent extensions")),
        _ => Ok(call.arg(0).clone()),
    }
}

fn lock(vm: &Vm, call: Call, freeze: bool) -> Completion<Value> {
    match call.arg(0).as_object() {
        Some(object) if !vm.set_integrity_level(object, freeze)? => {
            Err(vm.type_error(if freeze { "Cannot freeze" } else { "Cannot seal" }))
        }
        _ => Ok(call.arg(0).clone()),
    }
}

/// <https://tc39.es/ecma262/#sec-testintegritylevel>
fn is_locked(vm: &Vm, call: Call, frozen: bool) -> Completion<Value> {
    let Some(object) = call.arg(0).as_object() else { return Ok(Value::TRUE) };
    if vm.is_extensible(object)? {
        return Ok(Value::FALSE);
    }
    for key in vm.own_keys(object)? {
        if let Some(found) = vm.get_own_property(object, &key)?
            && (found.attributes.is_configurable() || (frozen && found.attributes.is_writable()))
        {
            return Ok(Value::FALSE);
        }
    }
    Ok(Value::TRUE)
}

fn keys(vm: &Vm, call: Call) -> Completion<Value> {
    Ok(vm.new_array(vm.enumerable_own_keys(&vm.to_object(call.arg(0))?)?.iter().map(Key::to_value)).into())
}

fn entries(vm: &Vm, call: Call) -> Completion<Value> {
    list_enumerable(vm, call, |key, value| vm.new_array([key.to_value(), value]).into())
}

/// <https://tc39.es/ecma262/#sec-enumerableownproperties>
fn list_enumerable(vm: &Vm, call: Call, item: impl Fn(&Key, Value) -> Value) -> Completion<Value> {
    let list = vm.new_array([]);
    let add = |key: &Key, value| array::append(vm, &list, &item(key, value));
    vm.for_each_enumerable(&vm.to_object(call.arg(0))?, |key| !key.is_symbol(), add)?;
    Ok(list.into())
}

/// <https://tc39.es/ecma262/#sec-add-entries-from-iterable>
pub(crate) fn for_each_entry(
    vm: &Vm,
    iterable: &Value,
    mut add: impl FnMut(&Value, &Value) -> Completion<()>,
) -> Completion<()> {
    vm.iterate(iterable, |entry| {
        let entry = entry.as_object().ok_or_else(|| {
            vm.type_error(format!("Iterator value {} is not an entry object", vm.describe(&entry)))
        })?;
        add(&vm.get_index(entry, 0)?, &vm.get_index(entry, 1)?)
    })
}

fn from_entries(vm: &Vm, call: Call) -> Completion<Value> {
    let object = vm.new_object();
    for_each_entry(vm, call.arg(0), |key, value| vm.create_data_property(&object, &vm.to_key(key)?, value))?;
    Ok(object.into())
}

/// <https://tc39.es/ecma262/#sec-groupby>. `group` finds or makes the array for a key.
pub(crate) fn fill_groups(
    vm: &Vm,
    call: Call,
    group: impl Fn(&Value) -> Completion<Value>,
) -> Completion<()> {
    let (callback, mut index) = (call.arg(1), 0u64);
    vm.require_callable(callback)?;
    vm.iterate(call.arg(0), |value| {
        let key = vm.call_with(callback, &Value::UNDEFINED, [&value, &index.into()])?;
        index += 1;
        array::append(vm, &vm.to_object(&group(&key)?)?, &value)
    })
}

fn group_by(vm: &Vm, call: Call) -> Completion<Value> {
    let groups = Object::with_prototype(None);
    fill_groups(vm, call, |key| {
        let key = vm.to_key(key)?;
        let mut group = vm.get(&groups, &key)?;
        if group.is_undefined() {
            group = vm.new_array([]).into();
            vm.set(&groups, &key, &group)?;
        }
        Ok(group)
    })?;
    Ok(groups.into())
}
