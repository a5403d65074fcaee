//! Property descriptors as JavaScript objects.

use pancake_eval::{Completion, Descriptor, Key, Property, Value, Vm, key};

/// <https://tc39.es/ecma262/#sec-topropertydescriptor>
pub fn from_value(vm: &Vm, value: &Value) -> Completion<Descriptor> {
    let object = value.as_object().ok_or_else(|| {
        vm.type_error(format!("Property description must be an object: {}", vm.describe(value)))
    })?;
    let field = |key: &Key| vm.has_property(object, key)?.then(|| vm.get(object, key)).transpose();
    let flag = |key| field(key).map(|value| value.as_ref().map(Value::to_boolean));
    let function = |key, role: &str| match field(key)? {
        Some(value) if !value.is_undefined() && !value.is_callable() => {
            Err(vm.type_error(format!("{role} must be a function: {}", vm.describe(&value))))
        }
        function => Ok(function),
    };
    let descriptor = Descriptor {
        enumerable: flag(key!("enumerable"))?,
        configurable: flag(key!("configurable"))?,
        value: field(key!("value"))?,
        writable: flag(key!("writable"))?,
        get: function(key!("get"), "Getter")?,
        set: function(key!("set"), "Setter")?,
    };
    if descriptor.is_accessor() && descriptor.is_data() {
        return Err(vm.type_error(
            "Invalid property descriptor. Cannot both specify accessors and a value or writable attribute",
        ));
    }
    Ok(descriptor)
}

/// <https://tc39.es/ecma262/#sec-frompropertydescriptor>
pub fn to_value(vm: &Vm, descriptor: Descriptor) -> Completion<Value> {
    let object = vm.new_object();
    for (key, value) in [
        (key!("value"), descriptor.value),
        (key!("writable"), descriptor.writable.map(Value::from)),
        (key!("get"), descriptor.get),
        (key!("set"), descriptor.set),
        (key!("enumerable"), descriptor.enumerable.map(Value::from)),
        (key!("configurable"), descriptor.configurable.map(Value::from)),
    ] {
        if let Some(value) = value {
            vm.create_data_property(&object, key, &value)?;
        }
    }
    Ok(object.into())
}

/// The descriptor object of a property, or `undefined` if there is none.
pub fn describe(vm: &Vm, property: Option<Property>) -> Completion<Value> {
    property.map_or(Ok(Value::UNDEFINED), |property| to_value(vm, property.into()))
}
