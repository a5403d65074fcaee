//! <https://tc39.es/ecma262/#sec-properties-of-the-object-prototype-object>

use pancake_eval::{
    Call, Completion, Content, Descriptor, Intrinsic, Key, LONGEST_CHAIN, Member, Object, StringBuilder,
    Type, Value, Vm, WellKnown, Wrapper, key,
};

use super::object::{OBJECT, set_prototype_or_throw};
use super::object_or_null;

pub static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::object("constructor", &OBJECT),
    Member::method("__defineGetter__", 2, |vm, call| define_accessor(vm, call, Half::Getter)),
    Member::method("__defineSetter__", 2, |vm, call| define_accessor(vm, call, Half::Setter)),
    Member::method("hasOwnProperty", 1, has_own_property),
    Member::method("__lookupGetter__", 1, |vm, call| look_up_accessor(vm, call, Half::Getter)),
    Member::method("__lookupSetter__", 1, |vm, call| look_up_accessor(vm, call, Half::Setter)),
    Member::method("isPrototypeOf", 1, is_prototype_of),
    Member::method("propertyIsEnumerable", 1, property_is_enumerable),
    Member::method("toString", 0, to_string),
    Member::method("valueOf", 0, |vm, call| vm.to_object(call.this()).map(Value::from)),
    Member::accessor("__proto__", get_proto, set_proto),
    Member::method("toLocaleString", 0, |vm, call| vm.call_method(call.this(), key!("toString"), &[])),
])
.with_null_prototype();

fn has_own_property(vm: &Vm, call: Call) -> Completion<Value> {
    let key = vm.to_key(call.arg(0))?;
    vm.has_own_property(&vm.to_object(call.this())?, &key).map(Value::from)
}

fn is_prototype_of(vm: &Vm, call: Call) -> Completion<Value> {
    let Some(object) = call.arg(0).as_object() else { return Ok(Value::FALSE) };
    vm.inherits_from(object, &vm.to_object(call.this())?).map(Value::from)
}

fn property_is_enumerable(vm: &Vm, call: Call) -> Completion<Value> {
    let key = vm.to_key(call.arg(0))?;
    let property = vm.get_own_property(&vm.to_object(call.this())?, &key)?;
    Ok(property.is_some_and(|property| property.attributes.is_enumerable()).into())
}

/// <https://tc39.es/ecma262/#sec-object.prototype.tostring>
pub(crate) fn to_string(vm: &Vm, call: Call) -> Completion<Value> {
    let object = match call.this() {
        this if this.is_undefined() => return Ok(key!("[object Undefined]").to_value()),
        this if this.is_null() => return Ok(key!("[object Null]").to_value()),
        this => vm.to_object(this)?,
    };
    let untagged = untagged_text(vm, &object)?;
    let tag = vm.get(&object, WellKnown::ToStringTag.key())?;
    let Some(tag) = tag.as_string() else { return Ok(untagged.to_value()) };
    let mut text = StringBuilder::new();
    text.push_str("[object ");
    text.push(tag);
    text.push_str("]");
    text.finish(vm).map(Value::from)
}

fn untagged_text(vm: &Vm, object: &Object) -> Completion<&'static Key> {
    Ok(match Wrapper::unwrap(object.as_value()).classify() {
        Type::Boolean(_) => key!("[object Boolean]"),
        Type::Number(_) => key!("[object Number]"),
        Type::String(_) => key!("[object String]"),
        _ if vm.is_array(object.as_value())? => key!("[object Array]"),
        _ if object.is_arguments() => key!("[object Arguments]"),
        _ if object.is_callable() => key!("[object Function]"),
        _ if object.is_error() => key!("[object Error]"),
        _ if object.payload::<crate::time::date::Date>().is_some() => key!("[object Date]"),
        _ if object.payload::<crate::regexp::RegExp>().is_some() => key!("[object RegExp]"),
        _ => key!("[object Object]"),
    })
}

fn get_proto(vm: &Vm, call: Call) -> Completion<Value> {
    vm.get_prototype_of(&vm.to_object(call.this())?).map(object_or_null)
}

fn set_proto(vm: &Vm, call: Call) -> Completion<Value> {
    let prototype = call.arg(0);
    if call.this().is_nullish() {
        return Err(vm.type_error("set Object.prototype.__proto__ called on null or undefined"));
    }
    if let Some(object) = call.this().as_object().filter(|_| prototype.is_object() || prototype.is_null()) {
        set_prototype_or_throw(vm, object, prototype.as_object())?;
    }
    Ok(Value::UNDEFINED)
}

#[derive(Clone, Copy, PartialEq)]
enum Half {
    Getter,
    Setter,
}

fn define_accessor(vm: &Vm, call: Call, half: Half) -> Completion<Value> {
    let (object, function) = (vm.to_object(call.this())?, call.arg(1));
    vm.require_callable(function)?;
    let new = Descriptor {
        get: (half == Half::Getter).then(|| function.clone()),
        set: (half == Half::Setter).then(|| function.clone()),
        enumerable: Some(true),
        configurable: Some(true),
        ..Descriptor::default()
    };
    vm.define_or_throw(&object, &vm.to_key(call.arg(0))?, &new)?;
    Ok(Value::UNDEFINED)
}

fn look_up_accessor(vm: &Vm, call: Call, half: Half) -> Completion<Value> {
    let (mut holder, key) = (vm.to_object(call.this())?, vm.to_key(call.arg(0))?);
    for _ in 0..LONGEST_CHAIN {
        match vm.get_own_property(&holder, &key)?.map(|property| property.content) {
            Some(Content::Accessor { get, set }) => return Ok(if half == Half::Getter { get } else { set }),
            Some(Content::Data(_)) => return Ok(Value::UNDEFINED),
            None => {}
        }
        let Some(prototype) = vm.get_prototype_of(&holder)? else { return Ok(Value::UNDEFINED) };
        holder = prototype;
    }
    Err(vm.stack_overflow())
}
