//! An object's own named properties, as stored. No JavaScript runs here.
//!
//! Any change to a watched object other than to a value flushes the caches that depend on it.

use super::{Attributes, Family, Property, Shape, lookup};
use crate::heap::{CellKind, Link, ObjectCell, Raw, flag};
use crate::{Key, Value, Word, key};

/// An object that gains more keys than this is a dictionary.
pub(crate) const MAX_SHARED_KEYS: u32 = 128;
/// The same for keys that the source names, which suggest a large class.
pub(crate) const MAX_SHARED_NAMED_KEYS: u32 = 1000;
/// The same for computed keys in a new order, which suggest that the object is used as a map.
pub(crate) const MAX_SHARED_COMPUTED_KEYS: u32 = 12;

impl ObjectCell {
    /// Makes the properties that were left until something looked.
    #[inline(always)]
    pub(crate) fn materialize(&self) {
        match self.shape().family {
            Family::LazyFunction => self.materialize_function(),
            Family::LazyIntrinsic => self.materialize_intrinsic(),
            _ => {}
        }
    }

    /// The slot of a key that is no array index.
    #[inline]
    pub(crate) fn find_slot(&self, key: Raw) -> Option<(u32, Attributes)> {
        let is_lazy_key =
            || [key!("prototype"), key!("name"), key!("length")].iter().any(|lazy| lazy.word() == key);
        if self.shape().family == Family::LazyFunction && !is_lazy_key() {
            return None;
        }
        self.materialize();
        self.shape().find(key)
    }

    #[inline]
    pub(crate) fn is_array_length(&self, key: Raw) -> bool {
        self.kind() == CellKind::Array && key == key!("length").word()
    }

    /// The stored word and attributes of any own key.
    pub(crate) fn find_own(&self, key: Raw) -> Option<(Raw, Attributes)> {
        if let Some(index) = key.key_index() {
            self.find_element(index)
        } else if self.is_array_length(key) {
            let attributes =
                Attributes::NONE.with(Attributes::WRITABLE, !self.has_any(flag::READ_ONLY_LENGTH));
            Some((Raw::unsigned(self.array_length()), attributes))
        } else {
            self.find_slot(key).map(|(slot, attributes)| (self.slot(slot).raw(), attributes))
        }
    }

    #[inline]
    fn before_change(&self) {
        self.materialize();
        if self.has_any(flag::WATCHED) {
            self.unwatch();
            lookup::flush();
        }
    }

    /// Adds a named key that the object lacks.
    pub(crate) fn add_slot(&self, key: Raw, value: Raw, attributes: Attributes, max_shared_keys: u32) {
        self.before_change();
        let mut shape = self.shape();
        let slot = shape.len();
        if slot >= max_shared_keys && !shape.is_dictionary() && shape.transition(key, attributes).is_none() {
            shape = shape.unshared();
        }
        self.reserve_slots(slot + 1);
        self.set_shape(shape.with_key(key, attributes));
        self.slot(slot).set_raw(value);
    }

    /// Adds or replaces any key but an array's `length`, with no checks.
    pub(crate) fn store(&self, key: Raw, value: Raw, attributes: Attributes) {
        if let Some(index) = key.key_index() {
            return self.store_element(index, value, attributes);
        }
        let Some((slot, old)) = self.find_slot(key) else {
            return self.add_slot(key, value, attributes, MAX_SHARED_KEYS);
        };
        // A cache may have recognised the getter.
        if old != attributes || old.is_accessor() {
            self.before_change();
        }
        if old != attributes {
            let shape = self.shape();
            if shape.is_dictionary() || shape.len() > MAX_SHARED_COMPUTED_KEYS {
                self.set_shape(shape.unshared());
                self.shape().set_attributes(key, attributes);
            } else {
                let change = |other, old| if other == key { attributes } else { old };
                self.set_shape(shape.rebuilt(shape.prototype_word(), change));
            }
        }
        self.slot(slot).set_raw(value);
    }

    /// Adds or replaces a data property with no checks, as is right for an object just made.
    pub fn insert(&self, key: &Key, value: impl Into<Value>, attributes: Attributes) {
        self.store(key.word(), value.into().word(), attributes);
    }

    /// As [`Self::insert`], for any property.
    pub fn insert_property(&self, key: &Key, property: &Property) {
        let (word, attributes) = property.to_stored();
        self.store(key.word(), word, attributes);
    }

    pub(crate) fn remove_slot(&self, slot: u32) {
        self.before_change();
        self.slot(slot).set_raw(Raw::UNDEFINED);
        let shape = self.shape();
        match shape.parent().filter(|parent| parent.len() == slot) {
            Some(parent) => self.set_shape(parent),
            None => {
                self.set_shape(shape.unshared());
                self.shape().remove(slot, |from, to| {
                    self.slot(to).set_raw(self.slot(from).raw());
                    self.slot(from).set_raw(Raw::UNDEFINED);
                });
            }
        }
    }

    /// The prototype is an object, or `EMPTY` for none.
    pub(crate) fn replace_prototype(&self, prototype: Raw) {
        self.before_change();
        self.set_shape(self.shape().rebuilt(prototype, |_, attributes| attributes));
    }

    /// `{ ...self }` in one go, if this object has that prototype and nothing but plain data.
    pub(crate) fn try_to_copy<'a>(&self, prototype: Raw) -> Option<&'a ObjectCell> {
        let shape = self.shape();
        (shape.prototype_word() == prototype && shape.is_plain_data() && !self.has_elements()).then(|| {
            let copy = ObjectCell::create(CellKind::Ordinary, shape);
            copy.reserve_slots(shape.len());
            (0..shape.len()).for_each(|slot| copy.slot(slot).set_raw(self.slot(slot).raw()));
            copy
        })
    }

    /// Whether `for`-`in` has only the own keys to visit.
    pub(crate) fn inherits_no_enumerable_keys(&self) -> bool {
        let mut chain = std::iter::successors(self.shape().prototype(), |object| object.shape().prototype());
        chain.all(|object| {
            object.materialize();
            !object.shape().may_have_enumerable_keys() && !object.has_elements() && object.exotic().is_none()
        })
    }

    /// Seals or freezes an object that is not exotic.
    pub(crate) fn lock(&self, freeze: bool) {
        self.before_change();
        let locked = |attributes: Attributes| {
            attributes
                .with(Attributes::CONFIGURABLE, false)
                .with(Attributes::WRITABLE, attributes.is_writable() && !freeze)
        };
        let is_private = |key: Raw| key.root().as_symbol().is_some_and(|symbol| symbol.is_private());
        let shape: Link<Shape> = self.shape();
        self.set_shape(
            shape.rebuilt(shape.prototype_word(), |key, old| if is_private(key) { old } else { locked(old) }),
        );
        if let Some(sparse) = self.sparse() {
            sparse
                .borrow_mut()
                .entries
                .values_mut()
                .for_each(|(_, attributes)| *attributes = locked(*attributes));
        }
        self.set_flags(flag::NOT_EXTENSIBLE | flag::SEALED);
        if freeze {
            self.set_flags(flag::FROZEN | flag::READ_ONLY_LENGTH);
        }
    }
}
