//! Objects with internal state, and those whose internal methods are not the ordinary ones.

use std::any::Any;

use super::Family;
use crate::{Call, Completion, Descriptor, Key, Object, Property, Trace, Value, Vm};

/// The internal state of an object. The answers given here must not change while it lives.
pub trait Payload: Trace + Any {
    fn exotic(&self) -> Option<&dyn Exotic> {
        None
    }

    /// Whether [`Exotic::call`] works.
    fn is_callable(&self) -> bool {
        false
    }

    fn is_constructor(&self) -> bool {
        false
    }
}

pub(crate) fn family_of(payload: &dyn Payload) -> Family {
    match payload.exotic() {
        None => Family::Plain,
        Some(exotic) if exotic.is_numeric_only() => Family::Indexed,
        Some(_) => Family::Opaque,
    }
}

/// <https://tc39.es/ecma262/#sec-object-internal-methods-and-internal-slots>
///
/// Each default is the ordinary method. `get`, `set` and `has_property` go through
/// `get_own_property`, so overriding that is often enough.
pub trait Exotic {
    /// Whether it is ordinary for every key that is not the text of a number, so that those can be
    /// cached. Its prototype and extensibility must be ordinary too.
    fn is_numeric_only(&self) -> bool {
        false
    }

    /// For a proxy: its target, or a TypeError if it is revoked.
    fn proxy_target(&self, _vm: &Vm) -> Completion<Option<Object>> {
        Ok(None)
    }

    /// `[[Call]]`, and `[[Construct]]` if the call has a new target.
    fn call(&self, vm: &Vm, _call: Call) -> Completion<Value> {
        Err(vm.type_error("object is not a function"))
    }

    fn get_prototype_of(&self, _vm: &Vm, object: &Object) -> Completion<Option<Object>> {
        Ok(object.ordinary_prototype())
    }

    fn set_prototype_of(&self, _vm: &Vm, object: &Object, prototype: Option<&Object>) -> Completion<bool> {
        Ok(object.ordinary_set_prototype(prototype))
    }

    fn is_extensible(&self, _vm: &Vm, object: &Object) -> Completion<bool> {
        Ok(object.ordinary_is_extensible())
    }

    fn prevent_extensions(&self, _vm: &Vm, object: &Object) -> Completion<bool> {
        object.ordinary_prevent_extensions();
        Ok(true)
    }

    fn get_own_property(&self, _vm: &Vm, object: &Object, key: &Key) -> Completion<Option<Property>> {
        Ok(object.ordinary_get_own(key))
    }

    fn define_own_property(
        &self,
        _vm: &Vm,
        object: &Object,
        key: &Key,
        new: &Descriptor,
    ) -> Completion<bool> {
        Ok(object.ordinary_define_own(key, new))
    }

    fn has_property(&self, vm: &Vm, object: &Object, key: &Key) -> Completion<bool> {
        vm.ordinary_has_property(object, key)
    }

    fn get(&self, vm: &Vm, object: &Object, key: &Key, receiver: &Value) -> Completion<Value> {
        vm.ordinary_get(object, key, receiver)
    }

    fn set(&self, vm: &Vm, object: &Object, key: &Key, value: &Value, receiver: &Value) -> Completion<bool> {
        vm.ordinary_set(object, key, value, receiver)
    }

    fn delete(&self, _vm: &Vm, object: &Object, key: &Key) -> Completion<bool> {
        Ok(object.ordinary_delete(key))
    }

    fn own_keys(&self, _vm: &Vm, object: &Object) -> Completion<Vec<Key>> {
        Ok(object.ordinary_own_keys())
    }
}
