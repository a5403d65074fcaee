//! Objects: their storage, their internal methods, and how other crates add kinds of their own.

mod arguments;
mod elements;
mod exotic;
mod internal;
pub(crate) mod lookup;
mod ordinary;
mod property;
mod shape;
mod shortcuts;
mod storage;
mod typed_array;
mod wrapper;

pub(crate) use arguments::create_arguments;
pub use elements::{DenseArray, MAX_DENSE_LENGTH};
pub use exotic::{Exotic, Payload};
pub(crate) use property::Accessor;
pub use property::{Attributes, Content, Descriptor, Property};
pub(crate) use shape::{Family, KnownShape, Shape, prototype_word};
pub use shortcuts::{Assumptions, Layout};
pub(crate) use storage::{MAX_SHARED_COMPUTED_KEYS, MAX_SHARED_KEYS, MAX_SHARED_NAMED_KEYS};
pub use typed_array::{ArrayBuffer, TypedArray};
pub use wrapper::Wrapper;

use crate::heap::{CellKind, ObjectCell, flag, inline_capacity_for};
use crate::value::narrowing;
use crate::{Tracer, Vm, Word};

narrowing! {
    /// A JavaScript object. Equality is identity.
    Object
}

pub(crate) fn prune_tables(tracer: &Tracer) {
    shape::prune_roots(tracer);
    lookup::prune(tracer);
}

/// The inline slots of an object whose size nothing tells in advance.
pub(crate) const DEFAULT_INLINE_SLOTS: u8 = 5;

impl Object {
    /// <https://tc39.es/ecma262/#sec-ordinaryobjectcreate>
    pub fn with_prototype(prototype: Option<&Object>) -> Object {
        let shape = Shape::root(prototype_word(prototype), Family::Plain, DEFAULT_INLINE_SLOTS);
        ObjectCell::create(CellKind::Ordinary, shape).handle()
    }

    /// An object with internal state, such as a `Map` or a `Date`.
    pub fn with_payload<T: Payload>(prototype: Option<&Object>, payload: T) -> Object {
        let kind = if payload.is_callable() { CellKind::CallablePayload } else { CellKind::Payload };
        let flags = if payload.is_constructor() { flag::CONSTRUCTOR } else { 0 };
        let shape = Shape::root(prototype_word(prototype), exotic::family_of(&payload), 0);
        let object = ObjectCell::create_with_payload(kind, shape, payload);
        object.set_flags(flags);
        object.handle()
    }
}

impl PartialEq for Object {
    #[inline]
    fn eq(&self, other: &Object) -> bool {
        self.word() == other.word()
    }
}

impl Eq for Object {}

impl std::hash::Hash for Object {
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        self.word().hash(hasher);
    }
}

impl ObjectCell {
    #[inline(always)]
    pub(crate) fn handle(&self) -> Object {
        Object::from_word(self.raw())
    }

    #[inline(always)]
    pub fn is_callable(&self) -> bool {
        (CellKind::Closure..=CellKind::CallablePayload).contains(&self.kind())
    }

    #[inline(always)]
    pub fn is_constructor(&self) -> bool {
        self.has_any(flag::CONSTRUCTOR)
    }

    /// An array itself. [`Vm::is_array`] also sees through proxies.
    #[inline(always)]
    pub fn is_array(&self) -> bool {
        self.kind() == CellKind::Array
    }

    /// Whether it has the spec's `[[ErrorData]]`.
    pub fn is_error(&self) -> bool {
        self.kind() == CellKind::Error
    }

    pub fn is_arguments(&self) -> bool {
        self.kind() == CellKind::Arguments || self.payload::<arguments::MappedArguments>().is_some()
    }

    #[inline]
    pub fn exotic(&self) -> Option<&dyn Exotic> {
        if self.kind() < CellKind::CallablePayload { None } else { self.any_payload()?.exotic() }
    }
}

impl Vm {
    /// `{}` in the current realm.
    #[inline]
    pub fn new_object(&self) -> Object {
        ObjectCell::create(CellKind::Ordinary, self.current_realm().object_shape()).handle()
    }

    /// `{}` with room in its own cell for about `count` properties.
    pub fn new_object_with_capacity(&self, count: u32) -> Object {
        let prototype = self.current_realm().object_shape().prototype_word();
        ObjectCell::create(
            CellKind::Ordinary,
            Shape::root(prototype, Family::Plain, inline_capacity_for(count)),
        )
        .handle()
    }
}
