//! The ordinary internal methods, and an array's.
//!
//! <https://tc39.es/ecma262/#sec-ordinary-object-internal-methods-and-internal-slots>

use super::{Family, prototype_word};
use crate::heap::{ObjectCell, Raw, flag};
use crate::{Attributes, Completion, Content, Descriptor, Key, Object, Property, Value, Vm, Word, key};

/// None of these runs JavaScript, so they also serve to look at an object without disturbing it.
impl ObjectCell {
    #[inline]
    pub fn ordinary_prototype(&self) -> Option<Object> {
        self.shape().prototype().map(ObjectCell::handle)
    }

    pub fn ordinary_set_prototype(&self, prototype: Option<&Object>) -> bool {
        let word = prototype_word(prototype);
        if word == self.shape().prototype_word() {
            return true;
        }
        let mut chain = std::iter::successors(word.as_object(), |object| {
            object.shape().prototype().filter(|_| object.shape().family != Family::Opaque)
        });
        let is_allowed = self.ordinary_is_extensible()
            && !self.has_any(flag::FIXED_PROTOTYPE)
            && !chain.any(|object| object.raw() == self.raw());
        if is_allowed {
            self.replace_prototype(word);
        }
        is_allowed
    }

    #[inline]
    pub fn ordinary_is_extensible(&self) -> bool {
        !self.has_any(flag::NOT_EXTENSIBLE)
    }

    pub fn ordinary_prevent_extensions(&self) {
        self.set_flags(flag::NOT_EXTENSIBLE);
    }

    pub fn ordinary_get_own(&self, key: &Key) -> Option<Property> {
        self.find_own(key.word()).map(Property::from_stored)
    }

    /// The value of an own or inherited data property.
    pub fn peek(&self, key: &Key) -> Option<Value> {
        let mut chain = std::iter::successors(Some(self), |object| object.shape().prototype());
        let (word, attributes) = chain.find_map(|object| object.find_own(key.word()))?;
        (!attributes.is_accessor()).then(|| word.root())
    }

    /// For any key but an array's `length`.
    pub fn ordinary_define_own(&self, key: &Key, new: &Descriptor) -> bool {
        let current = self.ordinary_get_own(key);
        let lengthens_fixed_array = || {
            self.is_array()
                && self.has_any(flag::READ_ONLY_LENGTH)
                && key.as_index() >= Some(self.array_length())
        };
        let is_allowed = match &current {
            Some(current) => new.is_compatible_with(current),
            None => self.ordinary_is_extensible() && !lengthens_fixed_array(),
        };
        if is_allowed {
            self.insert_property(key, &new.applied_to(current.as_ref()));
        }
        is_allowed
    }

    pub fn ordinary_delete(&self, key: &Key) -> bool {
        let Some((_, attributes)) = self.find_own(key.word()) else { return true };
        if !attributes.is_configurable() {
            return false;
        }
        if let Some(index) = key.as_index() {
            self.remove_element(index);
        } else if let Some((slot, _)) = self.find_slot(key.word()) {
            self.remove_slot(slot);
        }
        true
    }

    /// Indices, then strings, then symbols.
    pub fn ordinary_own_keys(&self) -> Vec<Key> {
        let mut keys: Vec<Key> = self.indices().into_iter().map(Key::from).collect();
        keys.extend(self.named_keys());
        keys
    }

    /// As [`Self::ordinary_own_keys`], without the indices, of which there may be very many.
    pub fn named_keys(&self) -> Vec<Key> {
        self.materialize();
        let mut keys = Vec::with_capacity(self.shape().len() as usize + 1);
        if self.is_array() {
            keys.push(key!("length").clone());
        }
        let mut symbols = Vec::new();
        self.shape().for_each(|key, _, _| {
            let key = Key::from_word(key);
            match key.as_symbol() {
                None => keys.push(key),
                Some(symbol) if !symbol.is_private() => symbols.push(key),
                Some(_) => {}
            }
        });
        keys.append(&mut symbols);
        keys
    }
}

/// Where a search up the prototype chain ended.
enum Search {
    Found(Property),
    /// At an exotic object, which takes the search over.
    Exotic(Object),
    Absent,
}

impl Vm {
    /// Walks in a loop, as a chain can be longer than the native stack allows.
    fn search(&self, object: &Object, key: &Key) -> Completion<Search> {
        if let Some(property) = self.get_own_property(object, key)? {
            return Ok(Search::Found(property));
        }
        for holder in std::iter::successors(object.shape().prototype(), |holder| holder.shape().prototype()) {
            if holder.exotic().is_some() {
                self.check_stack()?;
                return Ok(Search::Exotic(holder.handle()));
            }
            if let Some(property) = holder.ordinary_get_own(key) {
                return Ok(Search::Found(property));
            }
        }
        Ok(Search::Absent)
    }

    pub fn ordinary_has_property(&self, object: &Object, key: &Key) -> Completion<bool> {
        match self.search(object, key)? {
            Search::Found(_) => Ok(true),
            Search::Exotic(holder) => self.has_property(&holder, key),
            Search::Absent => Ok(false),
        }
    }

    pub fn ordinary_get(&self, object: &Object, key: &Key, receiver: &Value) -> Completion<Value> {
        match self.search(object, key)? {
            Search::Found(Property { content: Content::Data(value), .. }) => Ok(value),
            Search::Found(Property { content: Content::Accessor { get, .. }, .. }) if !get.is_undefined() => {
                self.call(&get, receiver, &[])
            }
            Search::Exotic(holder) => self.get_with_receiver(&holder, key, receiver),
            _ => Ok(Value::UNDEFINED),
        }
    }

    pub fn ordinary_set(
        &self,
        object: &Object,
        key: &Key,
        value: &Value,
        receiver: &Value,
    ) -> Completion<bool> {
        match self.search(object, key)? {
            Search::Exotic(holder) => return self.set_with_receiver(&holder, key, value, receiver),
            Search::Found(Property { content: Content::Accessor { set, .. }, .. }) => {
                return if set.is_undefined() {
                    Ok(false)
                } else {
                    self.call_with(&set, receiver, [value]).map(|_| true)
                };
            }
            Search::Found(property) if !property.attributes.is_writable() => return Ok(false),
            _ => {}
        }
        let Some(receiver) = receiver.as_object() else { return Ok(false) };
        let new = match self.get_own_property(receiver, key)? {
            Some(existing) if !existing.attributes.is_writable() => return Ok(false),
            Some(_) => Descriptor { value: Some(value.clone()), ..Descriptor::default() },
            None => Property::data(value.clone(), Attributes::ALL).into(),
        };
        self.define_own_property(receiver, key, &new)
    }

    /// <https://tc39.es/ecma262/#sec-arraysetlength>
    pub(super) fn define_array_length(&self, array: &Object, new: &Descriptor) -> Completion<bool> {
        let mut new = new.clone();
        let mut length = None;
        if let Some(value) = &new.value {
            let wanted = self.to_uint32(value)?;
            if f64::from(wanted) != self.to_number(value)? {
                return Err(self.range_error("Invalid array length"));
            }
            (length, new.value) = (Some(wanted), Some(Raw::unsigned(wanted).root()));
        }
        if !array.ordinary_get_own(key!("length")).is_some_and(|current| new.is_compatible_with(&current)) {
            return Ok(false);
        }
        let is_resized = length.is_none_or(|length| array.resize_array(length));
        if new.writable == Some(false) {
            array.set_flags(flag::READ_ONLY_LENGTH);
        }
        Ok(is_resized)
    }
}
