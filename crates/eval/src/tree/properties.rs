//! `object.name`, read and assigned.

use pancake_parser::ast::{NodeId, StringId};

use super::builder::{Builder, both, specialize};
use super::cache::Cache;
use super::node::{Node, Operation};
use super::sink::{Sink, emit};
use crate::call::Flow;
use crate::heap::{Frame, Raw, flag};
use crate::{Word, key};

pub(super) struct Get<T> {
    pub object: T,
    pub cache: Cache,
}

impl<T: Operation> Operation for Get<T> {
    const IS_LEAF: bool = T::IS_LEAF;

    #[inline(always)]
    fn quick(&'static self, frame: Frame) -> Option<Raw> {
        self.cache.quick_read(self.object.quick(frame)?)
    }

    #[inline(always)]
    fn run(&'static self, frame: Frame) -> Flow {
        self.cache.read(frame, self.object.value(frame)?)
    }
}

/// `length`, which arrays, strings and typed arrays keep in no slot.
struct Length<T>(Get<T>);

impl<T> Length<T> {
    #[inline(always)]
    fn of(&self, value: Raw) -> Option<Raw> {
        match (value.as_object(), value.as_string()) {
            (Some(array), _) if array.is_array() && !array.has_any(flag::SPARSE) => {
                Some(Raw::int(array.dense_length() as i32))
            }
            (_, Some(string)) => Some(Raw::int(string.len() as i32)),
            (object, _) => {
                self.0.cache.quick_typed_length(object?).or_else(|| self.0.cache.quick_read(value))
            }
        }
    }
}

impl<T: Operation> Operation for Length<T> {
    const IS_LEAF: bool = T::IS_LEAF;

    #[inline(always)]
    fn quick(&'static self, frame: Frame) -> Option<Raw> {
        self.of(self.0.object.quick(frame)?)
    }

    #[inline(always)]
    fn run(&'static self, frame: Frame) -> Flow {
        let value = self.0.object.value(frame)?;
        self.of(value).map_or_else(|| self.0.cache.read_slowly(frame, value), Ok)
    }
}

struct Set<T, V> {
    object: T,
    value: V,
    cache: Cache,
    strict: bool,
}

impl<T: Operation, V: Operation> Operation for Set<T, V> {
    const IS_LEAF: bool = T::IS_LEAF && V::IS_LEAF;

    #[inline(always)]
    fn quick(&'static self, frame: Frame) -> Option<Raw> {
        let value = self.value.quick(frame)?;
        self.cache.quick_write(self.object.quick(frame)?, value).map(|()| value)
    }

    #[inline(always)]
    fn run(&'static self, frame: Frame) -> Flow {
        let (object, value) = both(&self.object, &self.value, frame)?;
        self.cache.write(frame, object, value, self.strict)
    }
}

impl Builder {
    pub fn is_length(&self, name: StringId) -> bool {
        self.key(name) == key!("length").word()
    }

    pub fn get(&mut self, id: NodeId, name: StringId, sink: Sink) -> Node {
        let (object, cache) = (self.operand(self.children(id)[0]), self.cache(self.key(name), id));
        let object = self.linking_constants(object);
        if self.is_length(name) {
            return specialize!(self, object, [Local, Linked, Field], |object| {
                emit!(self, sink, Length(Get { object, cache }), Store)
            });
        }
        specialize!(self, object, [Linked, Captured, Field], |object| emit!(
            self,
            sink,
            Get { object, cache },
            Store,
            Branch
        ))
    }

    pub fn set(&mut self, id: NodeId, name: StringId, strict: bool, sink: Sink) -> Node {
        let ([object, value], cache) = (self.fixed_children(id), self.cache(self.key(name), id));
        let (object, value) = (self.operand_before(object, &[value]), self.operand(value));
        let object = self.linking_constants(object);
        specialize!(self, object, [Local, Linked, Field], |object| {
            specialize!(self, value, [Local, Int, Constant, Field], |value| {
                emit!(self, sink, Set { object, value, cache, strict }, Then)
            })
        })
    }
}
