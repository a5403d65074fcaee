//! What lets a built-in skip the spec's lookups safely.

use std::cell::{Cell, RefCell};

use super::{Accessor, Shape, lookup};
use crate::heap::{CellKind, Link, ObjectCell, Raw};
use crate::{Field, Handle, Key, NativeFn, Object, Payload, Value, Word, trace_fields};

/// Remembers an object's prototype and named keys, to make or recognise others like it.
#[derive(Default)]
pub struct Layout(Field<Option<Handle<Shape>>>);

trace_fields!(Layout { 0 });

impl Layout {
    #[inline]
    fn shape(&self, model: impl FnOnce() -> Object, inline_capacity: u8) -> Link<Shape> {
        self.0.link().unwrap_or_else(|| {
            let model = model().shape();
            assert!(!model.is_dictionary());
            let shape = model.replayed(model.prototype_word(), inline_capacity, |_, attributes| attributes);
            self.0.set_raw(shape.raw());
            shape
        })
    }

    #[inline]
    fn filled(object: &ObjectCell, values: &[&Value]) -> Object {
        assert!(object.shape().len() as usize == values.len());
        object.reserve_slots(values.len() as u32);
        (0..).zip(values).for_each(|(slot, value)| object.slot(slot).set(value));
        object.handle()
    }

    /// An empty array like `model`, which is called once, with these values for its named keys.
    #[inline]
    pub fn new_array(&self, model: impl FnOnce() -> Object, capacity: u32, values: &[&Value]) -> Object {
        Layout::filled(ObjectCell::create_array(self.shape(model, values.len() as u8), capacity), values)
    }

    /// The same for an object with a payload that is neither exotic nor callable.
    #[inline]
    pub fn new_object<T: Payload>(
        &self,
        model: impl FnOnce() -> Object,
        payload: T,
        values: &[&Value],
    ) -> Object {
        Layout::filled(
            ObjectCell::create_with_payload(CellKind::Payload, self.shape(model, 0), payload),
            values,
        )
    }

    /// Whether the object has the model's prototype, keys and attributes. It may wrongly say no.
    #[inline]
    pub fn describes(&self, object: &ObjectCell) -> bool {
        self.0.raw() == object.shape().raw()
    }

    /// The value of the first key, which holds data, if this `describes` the object.
    #[inline]
    pub fn first_value(&self, object: &ObjectCell) -> Option<Value> {
        self.describes(object).then(|| object.slot(0).get())
    }

    /// Assigns to the first key, which is writable, if this `describes` the object.
    #[inline]
    pub fn set_first_value(&self, object: &ObjectCell, value: &Value) -> Option<()> {
        self.describes(object).then(|| object.slot(0).set(value))
    }
}

/// Remembers that some properties are as they were made, and checks that cheaply. The objects that
/// it looks at must outlive it, as a realm's intrinsics outlive that realm's state.
#[derive(Default)]
pub struct Assumptions {
    epoch: Cell<u64>,
    are_true: Cell<bool>,
    slots: RefCell<Vec<(&'static Field, Raw)>>,
}

impl Assumptions {
    /// Whether they hold. `examine` says so by the methods below, when any may have changed.
    #[inline]
    pub fn hold(&self, examine: impl FnOnce(&Assumptions) -> bool) -> bool {
        if self.epoch.get() != lookup::epoch()
            || self.slots.borrow().iter().any(|(slot, seen)| slot.raw() != *seen)
        {
            self.slots.borrow_mut().clear();
            self.are_true.set(examine(self));
            self.epoch.set(lookup::epoch());
        }
        self.are_true.get()
    }

    fn watch(&self, object: &Object, key: &Key, is_accessor: bool) -> Option<Raw> {
        let (location, found) = lookup::find_inherited(object.word().as_object(), key.word()).ok()??;
        let slot = location.as_fixed()?;
        self.slots.borrow_mut().push((slot, slot.raw()));
        (found.is_accessor() == is_accessor).then(|| slot.raw())
    }

    pub fn has_value(&self, object: &Object, key: &Key, value: &Object) -> bool {
        self.watch(object, key, false) == Some(value.word())
    }

    pub fn has_method(&self, object: &Object, key: &Key, body: NativeFn) -> bool {
        self.watch(object, key, false).and_then(Raw::as_object).is_some_and(|method| method.is_native(body))
    }

    pub fn has_getter(&self, object: &Object, key: &Key, body: NativeFn) -> bool {
        let getter =
            self.watch(object, key, true).and_then(|accessor| Accessor::of(accessor).get.raw().as_object());
        getter.is_some_and(|getter| getter.is_native(body))
    }
}
