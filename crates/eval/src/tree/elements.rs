//! `object[key]`, read, assigned and deleted. The fast cases are dense elements and typed arrays.

use pancake_parser::ast::{BinaryOperator, Kind, NodeId};

use super::builder::{Builder, Operand, after, both, specialize};
use super::node::{Argument, Node, Operation};
use super::sink::{Sink, emit};
use crate::call::Flow;
use crate::heap::{CellKind, Frame, Raw, flag};
use crate::object::MAX_SHARED_COMPUTED_KEYS;
use crate::value::single_unit;
use crate::{Completion, Field, Key, Value, Vm};

#[inline(always)]
fn quick_element(target: Raw, key: Raw) -> Option<Raw> {
    let (object, index) = (target.as_object()?, key.as_int()? as u32 as usize);
    if object.kind() <= CellKind::Native {
        return object.dense_element(index).map(Field::raw);
    }
    object.as_typed_array()?.try_to_read(index)
}

#[inline(always)]
fn quick_set_element(target: Raw, key: Raw, value: Raw) -> Option<()> {
    let (object, index) = (target.as_object()?, key.as_int()? as u32 as usize);
    if object.kind() <= CellKind::Native {
        return object
            .dense_element(index)
            .filter(|_| !object.has_any(flag::FROZEN))
            .map(|slot| slot.set_raw(value));
    }
    object.as_typed_array()?.try_to_write(index, value)
}

/// The key for a primitive, if that needs no conversion to a string.
#[inline(always)]
fn plain_key(key: Raw) -> Option<Raw> {
    if let Some(string) = key.as_string() {
        return Some(Raw::key_of(string));
    }
    let index = key.as_number().map(|number| Raw::number(number + 0.0));
    index.map_or(key.is_symbol().then_some(key), |index| {
        index.as_int().filter(|&index| index >= 0).map(Raw::int)
    })
}

/// Converts the key of `target[key]`. An object is not converted if the access must fail anyway.
pub(super) fn key_for(vm: &Vm, target: &Value, key: &Value, [verb, doing]: [&str; 2]) -> Completion<Key> {
    if target.is_nullish() && key.is_object() {
        return Err(vm.no_properties(target, verb, doing, None));
    }
    vm.to_key(key)
}

#[inline(always)]
pub(super) fn read_element(frame: Frame, target: Raw, key: Raw, position: u32) -> Flow {
    quick_element(target, key).map_or_else(|| read_slowly(frame, target, key, position), Ok)
}

#[inline(never)]
fn read_slowly(frame: Frame, target: Raw, key: Raw, position: u32) -> Flow {
    let plain = plain_key(key).and_then(|key| match (target.as_object(), key.key_index()) {
        (Some(object), Some(index)) => object.try_to_get_element(index),
        (Some(object), None) => object.try_to_get(key),
        (None, index) => Some(single_unit(target.as_string()?.units().get(index? as usize)?).raw()),
    });
    plain.map_or_else(|| read_fully(frame.at(position), target, key), Ok)
}

#[inline(never)]
fn read_fully(vm: &Vm, target: Raw, key: Raw) -> Flow {
    let target = target.root();
    vm.get_from_value(&target, &key_for(vm, &target, &key.root(), ["read", "reading"])?).map(Value::into_raw)
}

/// Where an assignment is, and whether it is in strict code.
#[derive(Clone, Copy)]
pub(super) struct Assignment {
    pub position: u32,
    pub strict: bool,
}

#[inline(always)]
pub(super) fn write_element(frame: Frame, target: Raw, key: Raw, value: Raw, at: Assignment) -> Flow {
    quick_set_element(target, key, value)
        .map_or_else(|| write_slowly(frame, target, key, value, at), |()| Ok(value))
}

#[inline(never)]
fn write_slowly(frame: Frame, target: Raw, key: Raw, value: Raw, at: Assignment) -> Flow {
    if let (Some(object), Some(key)) = (target.as_object(), plain_key(key)) {
        if let (Some(array), Some(index)) = (object.as_typed_array(), key.key_index())
            && value.is_number()
            && !array.element_type.is_big_int()
        {
            array.set_element(index as usize, &value.root());
            return Ok(value);
        }
        if object.try_to_set(key, value, MAX_SHARED_COMPUTED_KEYS) {
            return Ok(value);
        }
    }
    let (vm, target, value) = (frame.at(at.position), target.root(), value.root());
    vm.set_on_value(&target, &key_for(vm, &target, &key.root(), ["set", "setting"])?, &value, at.strict)?;
    Ok(value.into_raw())
}

/// A key of the form `(local + constant) >> constant`, where either part may be left out: the
/// neighbours of an index, and the addresses of code that is compiled to JavaScript.
pub(super) struct Index {
    slot: u32,
    offset: i32,
    shift: u32,
    /// The same expression, for when the local is no int32.
    pub general: Node,
}

impl Operation for Index {
    const IS_LEAF: bool = true;

    #[inline(always)]
    fn quick(&'static self, frame: Frame) -> Option<Raw> {
        Some(Raw::int(
            frame.slot(self.slot).raw().as_int()?.checked_add(self.offset)?.wrapping_shr(self.shift),
        ))
    }

    #[inline(always)]
    fn run(&'static self, frame: Frame) -> Flow {
        self.general.run(frame)
    }
}

struct GetKeyed<T, K> {
    object: T,
    key: K,
    position: u32,
}

impl<T: Operation, K: Operation> Operation for GetKeyed<T, K> {
    const IS_LEAF: bool = T::IS_LEAF && K::IS_LEAF;

    #[inline(always)]
    fn quick(&'static self, frame: Frame) -> Option<Raw> {
        quick_element(self.object.quick(frame)?, self.key.quick(frame)?)
    }

    #[inline(always)]
    fn run(&'static self, frame: Frame) -> Flow {
        let (object, key) = both(&self.object, &self.key, frame)?;
        read_element(frame, object, key, self.position)
    }
}

struct SetKeyed<T, K, V> {
    object: T,
    key: K,
    value: V,
    at: Assignment,
}

impl<T: Operation, K: Operation, V: Operation> Operation for SetKeyed<T, K, V> {
    const IS_LEAF: bool = T::IS_LEAF && K::IS_LEAF && V::IS_LEAF;

    #[inline(always)]
    fn quick(&'static self, frame: Frame) -> Option<Raw> {
        let value = self.value.quick(frame)?;
        quick_set_element(self.object.quick(frame)?, self.key.quick(frame)?, value).map(|()| value)
    }

    #[inline(always)]
    fn run(&'static self, frame: Frame) -> Flow {
        let (object, (key, value)) = if T::IS_STABLE {
            let rest = both(&self.key, &self.value, frame)?;
            (self.object.value(frame)?, rest)
        } else {
            let object = self.object.value(frame)?;
            (object, object.held_during(|| both(&self.key, &self.value, frame))?)
        };
        write_element(frame, object, key, value, self.at)
    }
}

/// Evaluates `object[key]` for a call, giving the object too.
#[inline(always)]
pub(super) fn keyed_method(
    frame: Frame,
    [object, key]: &'static [Argument; 2],
    position: u32,
) -> Completion<(Raw, Raw)> {
    let object = object.get(frame)?;
    let key = after(object, key, frame)?;
    let method = quick_element(object, key)
        .map_or_else(|| object.held_during(|| read_slowly(frame, object, key, position)), Ok)?;
    Ok((method, object))
}

impl Builder {
    /// The left operand and the right, if the node is this operator with an int32 on its right.
    fn with_int(&self, id: NodeId, operator: BinaryOperator) -> Option<(NodeId, i32)> {
        let &[left, right] = self.children(id) else { return None };
        (self.kind(id) == Kind::Binary(operator)).then(|| Some((left, self.constant(right)?.as_int()?)))?
    }

    fn key_operand(&mut self, id: NodeId, later: &[NodeId]) -> Operand {
        let (sum, shift) = self.with_int(id, BinaryOperator::ShiftRight).unwrap_or((id, 0));
        let negated = |(left, int): (NodeId, i32)| Some((left, int.checked_neg()?));
        let difference = || self.with_int(sum, BinaryOperator::Subtract).and_then(negated);
        let (local, offset) = self.with_int(sum, BinaryOperator::Add).or_else(difference).unwrap_or((sum, 0));
        match self.slot_read_by(local).filter(|_| local != id) {
            Some(slot) => {
                Operand::Index(Index { slot, offset, shift: shift as u32, general: self.value(id) })
            }
            None => self.operand_before(id, later),
        }
    }

    pub fn get_keyed(&mut self, id: NodeId, sink: Sink) -> Node {
        let ([object, key], position) = (self.fixed_children(id), self.position(id));
        let (object, key) = (self.operand_before(object, &[key]), self.key_operand(key, &[]));
        specialize!(self, object, [Local, Constant, Linked, Captured, Field], |object| {
            specialize!(self, key, [Local, Int, Field, Index], |key| emit!(
                self,
                sink,
                GetKeyed { object, key, position },
                Store
            ))
        })
    }

    pub fn delete(&mut self, id: NodeId, strict: bool, sink: Sink) -> Node {
        self.general(id, sink, move |vm, _, [target, key]| {
            let (object, key) = (vm.to_object(target)?, vm.to_key(key)?);
            if strict {
                vm.delete_or_throw(&object, &key).map(|()| Value::TRUE)
            } else {
                vm.delete(&object, &key).map(Value::from)
            }
        })
    }

    pub fn set_keyed(&mut self, id: NodeId, strict: bool, sink: Sink) -> Node {
        let ([object, key, value], at) =
            (self.fixed_children(id), Assignment { position: self.position(id), strict });
        let (object, key) = (self.operand_before(object, &[key, value]), self.key_operand(key, &[value]));
        let value = self.operand(value);
        specialize!(self, object, [Local, Constant, Linked, Field], |object| specialize!(
            self,
            key,
            [Local, Int, Index],
            |key| {
                specialize!(self, value, [Local, Int], |value| emit!(
                    self,
                    sink,
                    SetKeyed { object, key, value, at },
                    Then
                ))
            }
        ))
    }
}
