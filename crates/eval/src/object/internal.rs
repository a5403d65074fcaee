//! The internal methods of any object, each with its fast path in front of the ordinary or exotic
//! one, and the spec's small operations on top of them.
//!
//! <https://tc39.es/ecma262/#sec-operations-on-objects>

use super::lookup::{self, Finding};
use super::{Accessor, Family, MAX_SHARED_COMPUTED_KEYS, MAX_SHARED_KEYS, MAX_SHARED_NAMED_KEYS};
use crate::heap::{CellKind, ObjectCell, Raw, flag};
use crate::{Attributes, Completion, Content, Descriptor, Key, Object, Property, Thrown, Value, Vm, Word};

impl ObjectCell {
    /// An own named property of an object that is used as a map, which is not worth remembering.
    #[inline]
    fn dictionary_slot(&self, key: Raw) -> Option<(u32, Attributes)> {
        let shape = self.shape();
        if shape.is_dictionary() && shape.family == Family::Plain { shape.find(key) } else { None }
    }

    /// Reads a key that is no index, if that needs no call.
    #[inline]
    pub(crate) fn try_to_get(&self, key: Raw) -> Option<Raw> {
        if let Some((slot, attributes)) = self.dictionary_slot(key) {
            return (!attributes.is_accessor()).then(|| self.slot(slot).raw());
        }
        match lookup::for_reading(self, key).value_location() {
            Some(location) => Some(location.of(self).raw()),
            None => self.is_array_length(key).then(|| Raw::unsigned(self.array_length())),
        }
    }

    /// Reads an element, if that needs no call.
    #[inline]
    pub(crate) fn try_to_get_element(&self, index: u32) -> Option<Raw> {
        if let Some(array) = self.as_typed_array() {
            return Some(array.read(index as usize));
        }
        match self.find_element(index) {
            Some((value, attributes)) if self.kind() <= CellKind::Native => {
                (!attributes.is_accessor()).then_some(value)
            }
            None if self.has_stored_elements_only() => Some(Raw::UNDEFINED),
            _ => None,
        }
    }

    /// Assigns to any key, if that is a plain store.
    #[inline]
    pub(crate) fn try_to_set(&self, key: Raw, value: Raw, max_shared_keys: u32) -> bool {
        if let Some(index) = key.key_index() {
            return self.try_to_set_element(index, value);
        }
        if self.shape().is_dictionary() && self.shape().family == Family::Plain {
            return self.try_to_set_in_dictionary(key, value);
        }
        match lookup::for_writing(self, key, max_shared_keys) {
            Finding::Data(location) => location.of(self).set_raw(value),
            Finding::Add(shape) => return self.try_to_add(shape, value),
            Finding::Unknown
                if self.shape().family == Family::Plain && self.shape().len() >= max_shared_keys =>
            {
                return self.shape().find(key).is_none()
                    && self.try_to_add_slowly(key, value, max_shared_keys);
            }
            _ => return false,
        }
        true
    }

    fn try_to_set_in_dictionary(&self, key: Raw, value: Raw) -> bool {
        let Some((slot, attributes)) = self.shape().find(key) else {
            return self.try_to_add_slowly(key, value, 0);
        };
        if attributes.is_writable() {
            self.slot(slot).set_raw(value);
        }
        attributes.is_writable()
    }

    fn try_to_add_slowly(&self, key: Raw, value: Raw, max_shared_keys: u32) -> bool {
        let inherited = lookup::find_inherited(self.shape().prototype(), key);
        let is_allowed = self.ordinary_is_extensible()
            && inherited.is_ok_and(|found| found.is_none_or(|(_, attributes)| attributes.is_writable()));
        if is_allowed {
            self.add_slot(key, value, Attributes::ALL, max_shared_keys);
        }
        is_allowed
    }

    #[inline]
    pub(crate) fn try_to_set_element(&self, index: u32, value: Raw) -> bool {
        match self.dense_element(index as usize) {
            Some(element) if self.kind() <= CellKind::Native && !self.has_any(flag::FROZEN) => {
                element.set_raw(value)
            }
            None if self.has_free_elements() && index == self.dense_length() => self.push_dense(value),
            None if self.has_free_elements() => self.store_element(index, value, Attributes::ALL),
            _ => return false,
        }
        true
    }

    /// `CreateDataProperty`, if nothing could forbid or observe it.
    #[inline]
    pub(crate) fn try_to_create(&self, key: Raw, value: Raw) -> bool {
        if self.kind() > CellKind::Array
            || self.has_any(flag::NOT_EXTENSIBLE | flag::SPARSE | flag::READ_ONLY_LENGTH)
        {
            return false;
        }
        if let Some(index) = key.key_index() {
            self.store_element(index, value, Attributes::ALL);
        } else if let Some(shape) = self.shape().transition(key, Attributes::ALL) {
            return self.try_to_add(shape, value);
        } else if self.is_array_length(key) || self.find_slot(key).is_some() {
            return false;
        } else {
            self.add_slot(key, value, Attributes::ALL, MAX_SHARED_KEYS);
        }
        true
    }

    /// The enumerable own string keys in order, unless the object is exotic.
    pub fn enumerable_keys(&self) -> Option<Vec<Key>> {
        if self.exotic().is_some() {
            return None;
        }
        self.materialize();
        let is_enumerable =
            |index: &u32| self.find_element(*index).is_some_and(|(_, found)| found.is_enumerable());
        let mut keys: Vec<Key> = self.indices().into_iter().filter(is_enumerable).map(Key::from).collect();
        keys.reserve(self.shape().len() as usize);
        self.shape().for_each(|key, _, attributes| {
            if key.is_string() && attributes.is_enumerable() {
                keys.push(Key::from_word(key));
            }
        });
        Some(keys)
    }
}

impl Vm {
    pub fn get_prototype_of(&self, object: &Object) -> Completion<Option<Object>> {
        object
            .exotic()
            .map_or_else(|| Ok(object.ordinary_prototype()), |exotic| exotic.get_prototype_of(self, object))
    }

    pub fn set_prototype_of(&self, object: &Object, prototype: Option<&Object>) -> Completion<bool> {
        match object.exotic() {
            Some(exotic) => exotic.set_prototype_of(self, object, prototype),
            None => Ok(object.ordinary_set_prototype(prototype)),
        }
    }

    pub fn is_extensible(&self, object: &Object) -> Completion<bool> {
        object
            .exotic()
            .map_or(Ok(object.ordinary_is_extensible()), |exotic| exotic.is_extensible(self, object))
    }

    pub fn prevent_extensions(&self, object: &Object) -> Completion<bool> {
        if let Some(exotic) = object.exotic() {
            return exotic.prevent_extensions(self, object);
        }
        object.ordinary_prevent_extensions();
        Ok(true)
    }

    pub fn get_own_property(&self, object: &Object, key: &Key) -> Completion<Option<Property>> {
        match object.exotic() {
            Some(exotic) => exotic.get_own_property(self, object, key),
            None => Ok(object.ordinary_get_own(key)),
        }
    }

    pub fn define_own_property(&self, object: &Object, key: &Key, new: &Descriptor) -> Completion<bool> {
        match object.exotic() {
            Some(exotic) => exotic.define_own_property(self, object, key, new),
            None if object.is_array_length(key.word()) => self.define_array_length(object, new),
            None => Ok(object.ordinary_define_own(key, new)),
        }
    }

    #[inline]
    pub fn has_property(&self, object: &Object, key: &Key) -> Completion<bool> {
        let known = match key.as_index() {
            Some(index) if object.dense_element(index as usize).is_some() => Some(true),
            Some(_) => None,
            None if object.dictionary_slot(key.word()).is_some() => Some(true),
            None => lookup::for_reading(object, key.word()).is_present(),
        };
        match (known, object.exotic()) {
            (Some(known), _) => Ok(known),
            (_, Some(exotic)) => exotic.has_property(self, object, key),
            _ => self.ordinary_has_property(object, key),
        }
    }

    pub fn has_own_property(&self, object: &Object, key: &Key) -> Completion<bool> {
        match object.exotic() {
            Some(exotic) => Ok(exotic.get_own_property(self, object, key)?.is_some()),
            None => Ok(object.find_own(key.word()).is_some()),
        }
    }

    #[inline(never)]
    pub fn get(&self, object: &Object, key: &Key) -> Completion<Value> {
        // The table has no indices, so this needs no other test and no native frame.
        match lookup::known_for_reading(object, key.word()).and_then(Finding::value_location) {
            Some(location) => Ok(location.of(object).get()),
            None => self.get_with_receiver(object, key, object.as_value()),
        }
    }

    #[inline]
    pub fn get_index(&self, object: &Object, index: u64) -> Completion<Value> {
        match object.dense_element(index as usize).filter(|_| object.kind() <= CellKind::Array) {
            Some(element) => Ok(element.get()),
            None => match object.as_typed_array() {
                Some(array) => Ok(array.element(index as usize)),
                None => self.get(object, &index.into()),
            },
        }
    }

    /// `HasProperty` and then `Get`, as the array methods that skip holes do.
    #[inline]
    pub fn get_index_if_present(&self, object: &Object, index: u64) -> Completion<Option<Value>> {
        if let Some(element) =
            object.dense_element(index as usize).filter(|_| object.kind() <= CellKind::Array)
        {
            return Ok(Some(element.get()));
        }
        let key = index.into();
        if self.has_property(object, &key)? { self.get(object, &key).map(Some) } else { Ok(None) }
    }

    #[inline(never)]
    pub fn get_with_receiver(&self, object: &Object, key: &Key, receiver: &Value) -> Completion<Value> {
        let plain =
            key.as_index().map_or_else(|| object.try_to_get(key.word()), |i| object.try_to_get_element(i));
        match (plain, object.exotic()) {
            (Some(value), _) => Ok(value.root()),
            (_, Some(exotic)) => exotic.get(self, object, key, receiver),
            _ => self.ordinary_get(object, key, receiver),
        }
    }

    /// Assigns, or throws a TypeError that says why not.
    #[inline]
    pub fn set(&self, object: &Object, key: &Key, value: &Value) -> Completion<()> {
        let is_set = self.set_with_receiver(object, key, value, object.as_value())?;
        if is_set { Ok(()) } else { Err(self.cannot_assign(object.as_value(), key)) }
    }

    /// As `set`, for a key that is fixed, and so no sign that the object is used as a map.
    pub fn set_named(&self, object: &Object, key: &Key, value: &Value) -> Completion<()> {
        let is_set = object.try_to_set(key.word(), value.word(), MAX_SHARED_NAMED_KEYS);
        if is_set { Ok(()) } else { self.set(object, key, value) }
    }

    pub fn set_with_receiver(
        &self,
        object: &Object,
        key: &Key,
        value: &Value,
        receiver: &Value,
    ) -> Completion<bool> {
        if receiver.word() == object.word()
            && object.try_to_set(key.word(), value.word(), MAX_SHARED_COMPUTED_KEYS)
        {
            return Ok(true);
        }
        match object.exotic() {
            Some(exotic) => exotic.set(self, object, key, value, receiver),
            None => self.ordinary_set(object, key, value, receiver),
        }
    }

    /// Works out why an assignment failed.
    #[cold]
    pub(crate) fn cannot_assign(&self, target: &Value, key: &Key) -> Thrown {
        let shown = self.describe(target);
        let mut chain = std::iter::successors(target.word().as_object(), |object| object.shape().prototype());
        let found = chain.find_map(|object| object.ordinary_get_own(key));
        self.type_error(match (target.as_object(), found) {
            (None, _) => format!(
                "Cannot create property '{key}' on {} '{}'",
                target.type_of(),
                shown.trim_matches('"')
            ),
            (Some(object), _) if object.shape().family == Family::Opaque => {
                format!("'set' on proxy: trap returned falsish for property '{key}'")
            }
            (_, Some(Property { content: Content::Accessor { .. }, .. })) => {
                format!("Cannot set property {key} of {shown} which has only a getter")
            }
            (_, Some(property)) if !property.attributes.is_writable() => {
                format!("Cannot assign to read only property '{key}' of object '{shown}'")
            }
            _ => format!("Cannot add property {key}, object is not extensible"),
        })
    }

    pub fn delete(&self, object: &Object, key: &Key) -> Completion<bool> {
        object
            .exotic()
            .map_or_else(|| Ok(object.ordinary_delete(key)), |exotic| exotic.delete(self, object, key))
    }

    pub fn delete_or_throw(&self, object: &Object, key: &Key) -> Completion<()> {
        if self.delete(object, key)? {
            return Ok(());
        }
        Err(self
            .type_error(format!("Cannot delete property '{key}' of {}", self.describe(object.as_value()))))
    }

    pub fn own_keys(&self, object: &Object) -> Completion<Vec<Key>> {
        object.exotic().map_or_else(|| Ok(object.ordinary_own_keys()), |exotic| exotic.own_keys(self, object))
    }

    pub fn define_or_throw(&self, object: &Object, key: &Key, new: &Descriptor) -> Completion<()> {
        if self.define_own_property(object, key, new)? {
            return Ok(());
        }
        Err(self.type_error(if object.ordinary_is_extensible() || object.find_own(key.word()).is_some() {
            format!("Cannot redefine property: {key}")
        } else {
            format!("Cannot define property {key}, object is not extensible")
        }))
    }

    /// <https://tc39.es/ecma262/#sec-createdatapropertyorthrow>
    #[inline]
    pub fn create_data_property(&self, object: &Object, key: &Key, value: &Value) -> Completion<()> {
        if object.try_to_create(key.word(), value.word()) {
            return Ok(());
        }
        self.define_or_throw(object, key, &Property::data(value.clone(), Attributes::ALL).into())
    }

    /// <https://tc39.es/ecma262/#sec-setintegritylevel>: seals, or freezes.
    pub fn set_integrity_level(&self, object: &Object, freeze: bool) -> Completion<bool> {
        if object.exotic().is_none() {
            object.lock(freeze);
            return Ok(true);
        }
        if !self.prevent_extensions(object)? {
            return Ok(false);
        }
        for key in self.own_keys(object)? {
            let mut new = Descriptor { configurable: Some(false), ..Descriptor::default() };
            if freeze {
                let Some(current) = self.get_own_property(object, &key)? else { continue };
                new.writable = current.value().map(|_| false);
            }
            self.define_or_throw(object, &key, &new)?;
        }
        Ok(true)
    }

    /// Calls the getter in an accessor's slot.
    pub(crate) fn call_getter(&self, accessor: Raw, receiver: Raw) -> Completion<Raw> {
        let getter = Accessor::of(accessor).get.raw();
        if getter == Raw::UNDEFINED { Ok(getter) } else { self.call_raw(getter, receiver, []) }
    }
}
