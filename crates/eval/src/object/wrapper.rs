//! The objects that wrap a primitive. A string's is exotic: it shows the code units as elements.

use crate::{
    Attributes, Completion, Descriptor, Exotic, Field, JsString, Key, Object, Payload, Property, Value, Vm,
    Word, key, trace_fields,
};

/// The payload of a Boolean, Number, String, Symbol or BigInt object.
pub struct Wrapper(Field);

trace_fields!(Wrapper { 0 });

impl Payload for Wrapper {
    fn exotic(&self) -> Option<&dyn Exotic> {
        self.0.raw().is_string().then_some(self)
    }
}

impl Wrapper {
    pub(crate) fn new(primitive: &Value) -> Wrapper {
        Wrapper(Field::new(primitive))
    }

    pub fn create(prototype: &Object, primitive: &Value) -> Object {
        let object = Object::with_payload(Some(prototype), Wrapper::new(primitive));
        if let Some(string) = primitive.as_string() {
            object.insert(key!("length"), string.len(), Attributes::NONE);
        }
        object
    }

    pub fn primitive(&self) -> Value {
        self.0.get()
    }

    /// The primitive that a value wraps, or else the value itself.
    pub fn unwrap(value: &Value) -> Value {
        value.payload().map_or_else(|| value.clone(), Wrapper::primitive)
    }

    fn string(&self) -> JsString {
        JsString::from_word(self.0.raw())
    }

    fn unit_property(&self, key: &Key) -> Option<Property> {
        let unit = self.string().units().get(key.as_index()? as usize)?;
        Some(Property::data(JsString::from_unit(unit), Attributes::ENUMERABLE))
    }
}

/// <https://tc39.es/ecma262/#sec-string-exotic-objects>
impl Exotic for Wrapper {
    fn is_numeric_only(&self) -> bool {
        true
    }

    fn get_own_property(&self, _: &Vm, object: &Object, key: &Key) -> Completion<Option<Property>> {
        Ok(self.unit_property(key).or_else(|| object.ordinary_get_own(key)))
    }

    fn define_own_property(&self, _: &Vm, object: &Object, key: &Key, new: &Descriptor) -> Completion<bool> {
        Ok(self
            .unit_property(key)
            .map_or_else(|| object.ordinary_define_own(key, new), |unit| new.is_compatible_with(&unit)))
    }

    fn delete(&self, _: &Vm, object: &Object, key: &Key) -> Completion<bool> {
        Ok(self.unit_property(key).is_none() && object.ordinary_delete(key))
    }

    fn own_keys(&self, vm: &Vm, object: &Object) -> Completion<Vec<Key>> {
        vm.keys_after_indices(self.string().len(), object)
    }
}

impl Vm {
    /// The keys of an exotic object that has `count` elements of its own making.
    pub(super) fn keys_after_indices(&self, count: usize, object: &Object) -> Completion<Vec<Key>> {
        if count > super::MAX_DENSE_LENGTH as usize {
            return Err(self.range_error("Too many properties to enumerate"));
        }
        self.check_size(count * size_of::<Key>())?;
        Ok((0..count as u32).map(Key::from).chain(object.ordinary_own_keys()).collect())
    }
}
