//! <https://tc39.es/ecma262/#sec-array-constructor>, and the ways that methods make their results.

use pancake_eval::{Call, Completion, Intrinsic, Member, Object, Value, Vm, WellKnown, key};

use super::elements::{Elements, set_length};
use super::{PROTOTYPE, from_async};

pub static ARRAY: Intrinsic = Intrinsic::constructor("Array", 1, construct, &PROTOTYPE).with_members(&[
    Member::method("isArray", 1, |vm, call| vm.is_array(call.arg(0)).map(Value::from)),
    Member::method("from", 1, from),
    Member::method("fromAsync", 1, from_async::from_async),
    Member::method("of", 0, of),
    crate::SPECIES,
]);

fn construct(vm: &Vm, call: Call) -> Completion<Value> {
    let subclass = call.new_target().filter(|&target| target != call.callee());
    let prototype = subclass.map(|target| vm.prototype_from_constructor(target, &PROTOTYPE)).transpose()?;
    if let Some(length) = call.arg(0).as_number().filter(|_| call.args().len() == 1) {
        if f64::from(length as u32) != length {
            return Err(vm.range_error("Invalid array length"));
        }
        return vm.new_array_of_length(length as u64, prototype.as_ref()).map(Value::from);
    }
    fill_with(vm, vm.new_array_of_length(call.args().len() as u64, prototype.as_ref())?, call.args())
}

fn fill_with(vm: &Vm, array: Object, items: &[Value]) -> Completion<Value> {
    (0u32..).zip(items).try_for_each(|(index, item)| vm.create_data_property(&array, &index.into(), item))?;
    set_length(vm, &array, items.len() as u64)?;
    Ok(array.into())
}

/// What a static method fills: an instance of its `this`, if that is a constructor.
pub(super) fn create_from(vm: &Vm, class: &Value, length: Option<u64>) -> Completion<Object> {
    if class.is_constructor() {
        vm.construct(class, length.map(Value::from).as_slice())
    } else {
        vm.new_array_of_length(length.unwrap_or(0), None)
    }
}

fn of(vm: &Vm, call: Call) -> Completion<Value> {
    fill_with(vm, create_from(vm, call.this(), Some(call.args().len() as u64))?, call.args())
}

/// <https://tc39.es/ecma262/#sec-array.from>
fn from(vm: &Vm, call: Call) -> Completion<Value> {
    let (items, mapper) = (call.arg(0), call.arg(1));
    if !mapper.is_undefined() {
        vm.require_callable(mapper)?;
    }
    if items.is_nullish() {
        return Err(vm.type_error(format!("{} is not iterable", vm.describe(items))));
    }
    let mut count = 0u64;
    let mut add = |array: &Object, mut value: Value| {
        if !mapper.is_undefined() {
            value = vm.call_with(mapper, call.arg(2), [&value, &count.into()])?;
        }
        vm.check_list_length(count as usize)?;
        count += 1;
        vm.create_data_property(array, &(count - 1).into(), &value)
    };
    let array;
    if let Some(method) = vm.get_method(items, WellKnown::Iterator.key())? {
        array = create_from(vm, call.this(), None)?;
        vm.get_iterator_from_method(items, &method)?.for_each(vm, |value| add(&array, value))?;
    } else {
        let items = Elements::of(vm, &vm.to_object(items)?)?;
        array = create_from(vm, call.this(), Some(items.length))?;
        vm.check_list_length(items.length as usize)?;
        (0..items.length).try_for_each(|index| add(&array, items.get(vm, index)?))?;
    }
    set_length(vm, &array, count)?;
    Ok(array.into())
}

/// The constructor that <https://tc39.es/ecma262/#sec-arrayspeciescreate> calls, or `None` for a
/// plain array.
pub(super) fn species(vm: &Vm, original: &Object) -> Completion<Option<Value>> {
    if !vm.is_array(original.as_value())? {
        return Ok(None);
    }
    let mut class = vm.get(original, key!("constructor"))?;
    if let Some(constructor) = class.as_object() {
        if constructor.is_native(construct) && crate::has_default_species(constructor) {
            return Ok(None);
        }
        if constructor.is_constructor() {
            let realm = vm.function_realm(constructor)?;
            if realm != vm.realm() && *constructor == realm.intrinsic(&ARRAY) {
                return Ok(None);
            }
        }
        class = Some(vm.get(constructor, WellKnown::Species.key())?)
            .filter(|it| !it.is_null())
            .unwrap_or_default();
    }
    Ok((!class.is_undefined()).then_some(class))
}

/// An instance of what [`species`] gave.
pub(super) fn instantiate(vm: &Vm, species: Option<Value>, length: u64) -> Completion<Object> {
    match species {
        Some(class) => vm.construct(&class, &[length.into()]),
        None => vm.new_array_of_length(length, None),
    }
}

pub(super) fn species_create(vm: &Vm, original: &Object, length: u64) -> Completion<Object> {
    instantiate(vm, species(vm, original)?, length)
}
