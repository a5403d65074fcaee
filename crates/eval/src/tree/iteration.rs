//! `for`-`of`, `for`-`in` and array patterns.
//!
//! An iterator's three slots are one of:
//! - a plain array, `EMPTY` and the next index, with no iterator object at all;
//! - the iterator, its `next` and `true`;
//! - for `for`-`in`: the object, its shape or an array of its keys, and the next index.
//!
//! The third becomes `false` when it is done.

use pancake_parser::ast::{Kind, NodeId, Slot};

use super::builder::Builder;
use super::chains::{Boundary, Rest};
use super::node::{Argument, Node, Operation};
use super::render::Site;
use super::sink::{Sink, emit};
use crate::call::Flow;
use crate::heap::{Frame, Link, ObjectCell, Raw};
use crate::object::Shape;
use crate::{Completion, Field, IteratorRecord, Key, Object, Value, Vm, Word};

#[derive(Clone, Copy)]
struct Iterator(Slot);

impl Iterator {
    #[inline(always)]
    fn slots<'a>(self, frame: Frame) -> [&'a Field; 3] {
        [frame.slot(self.0.0), frame.slot(self.0.0 + 1), frame.slot(self.0.0 + 2)]
    }

    #[inline(always)]
    fn fill(self, frame: Frame, words: [Raw; 3]) {
        self.slots(frame).into_iter().zip(words).for_each(|(slot, word)| slot.set_raw(word));
    }

    /// Also lets go of the iterable.
    #[inline(always)]
    fn finish(self, frame: Frame) {
        self.fill(frame, [Raw::UNDEFINED, Raw::UNDEFINED, Raw::FALSE]);
    }

    fn step(self, vm: &Vm, frame: Frame, wants_value: bool) -> Completion<Option<Value>> {
        let [source, next, state] = self.slots(frame);
        let stepped = match (source.get(), state.raw()) {
            (_, Raw::FALSE) => Ok(None),
            (iterator, Raw::TRUE) => vm.step_iterator(&iterator, &next.get(), wants_value),
            (array, index) => {
                let (array, index) = (Object::from_word(array.word()), index.key_index().unwrap_or(u32::MAX));
                state.set_raw(Raw::unsigned(index.saturating_add(1)));
                (index < array.array_length()).then(|| vm.get_index(&array, index.into())).transpose()
            }
        };
        if !matches!(stepped, Ok(Some(_))) {
            self.finish(frame);
        }
        stepped
    }
}

impl Site {
    /// `GetIterator`, with an error that shows the source of the iterable.
    pub fn get_iterator(self, frame: Frame, iterable: &Value) -> Completion<IteratorRecord> {
        let vm = frame.at(self.position);
        match vm.iterator_method(iterable)? {
            Some(method) => vm.get_iterator_from_method(iterable, &method),
            None => Err(self
                .text(frame)
                .map_or_else(|| vm.not_iterable(iterable), |text| vm.type_error(text + " is not iterable"))),
        }
    }
}

struct Open {
    iterator: Iterator,
    iterable: Argument,
    site: Site,
}

impl Operation for Open {
    #[inline(never)]
    fn run(&'static self, frame: Frame) -> Flow {
        let iterable = self.iterable.get(frame)?;
        if frame.closure().code.realm.iterates_plainly(iterable) {
            self.iterator.fill(frame, [iterable, Raw::EMPTY, Raw::int(0)]);
        } else {
            let record = self.site.get_iterator(frame, &iterable.root())?;
            self.iterator.fill(frame, [record.iterator.word(), record.next.word(), Raw::TRUE]);
        }
        Ok(Raw::UNDEFINED)
    }
}

struct Step {
    iterator: Iterator,
    into: Slot,
    position: u32,
}

impl Operation for Step {
    const IS_LEAF: bool = true;
    const IS_BOOLEAN: bool = true;

    #[inline(always)]
    fn quick(&'static self, frame: Frame) -> Option<Raw> {
        let [array, _, state] = self.iterator.slots(frame);
        let index = state.raw().as_int()?;
        let element = array.raw().as_object()?.dense_element(index as usize)?;
        frame.slot(self.into.0).set_raw(element.raw());
        state.set_raw(Raw::int(index + 1));
        Some(Raw::TRUE)
    }

    #[inline(never)]
    fn run(&'static self, frame: Frame) -> Flow {
        let value = self.iterator.step(frame.at(self.position), frame, true)?;
        frame.slot(self.into.0).set_raw(value.as_ref().map_or(Raw::UNDEFINED, Value::word));
        Ok(Raw::boolean(value.is_some()))
    }
}

struct Closing {
    iterator: Iterator,
    body: Node,
    position: u32,
}

impl Closing {
    #[inline(never)]
    fn close(&self, frame: Frame, result: Flow) -> Flow {
        let (iterator, vm) =
            (Object::from_word(self.iterator.slots(frame)[0].raw()), frame.at(self.position));
        self.iterator.finish(frame);
        let word = result.map_err(|thrown| vm.close_iterator_after(&iterator, thrown))?;
        vm.close_iterator(&iterator).map(|()| if word.is_abrupt() { word } else { Raw::UNDEFINED })
    }
}

impl Operation for Closing {
    #[inline(always)]
    fn run(&'static self, frame: Frame) -> Flow {
        let result = self.body.run(frame);
        if matches!(result, Ok(word) if word.is_suspension()) {
            return result;
        }
        if self.iterator.slots(frame)[2].raw() == Raw::TRUE {
            return self.close(frame, result);
        }
        self.iterator.finish(frame);
        result
    }
}

fn open_keys(vm: &Vm, frame: Frame, iterator: Iterator, value: &Value) -> Completion<()> {
    if value.is_nullish() {
        iterator.finish(frame);
        return Ok(());
    }
    let object = vm.to_object(value)?;
    object.materialize();
    let is_simple =
        !object.has_elements() && object.exotic().is_none() && object.inherits_no_enumerable_keys();
    let keys = match object.shape() {
        shape if is_simple && shape.enumerable_keys().is_some() => shape.raw(),
        _ => vm.new_array(vm.keys_for_in(&object)?.iter().map(|key| key.word().root())).word(),
    };
    iterator.fill(frame, [object.word(), keys, Raw::int(0)]);
    Ok(())
}

struct StepKeys(Step);

impl Operation for StepKeys {
    const IS_BOOLEAN: bool = true;

    #[inline(never)]
    fn run(&'static self, frame: Frame) -> Flow {
        let [object, keys, state] = self.0.iterator.slots(frame);
        while let (Some(index), Some(object)) = (state.raw().as_int(), object.raw().as_object()) {
            let key = match keys.raw().as_object() {
                Some(list) => list.dense_element(index as usize).map(Field::raw),
                None => Link::<Shape>::downcast(keys.raw())
                    .and_then(|shape| Some(shape.get().enumerable_keys()?.get(index as usize)?.raw())),
            };
            let Some(key) = key.map(Key::from_word) else { break };
            state.set_raw(Raw::int(index + 1));
            // A key that has been deleted since is not visited.
            if object.shape().raw() == keys.raw()
                || frame.at(self.0.position).has_property(&object.handle(), &key)?
            {
                frame.slot(self.0.into.0).set(&key.to_value());
                return Ok(Raw::TRUE);
            }
        }
        self.0.iterator.finish(frame);
        Ok(Raw::FALSE)
    }
}

impl ObjectCell {
    /// Appends to an array that is being built.
    #[inline]
    pub(super) fn append(&self, vm: &Vm, value: Raw) -> Completion<()> {
        vm.check_list_length(self.dense_length() as usize).map(|()| self.push_dense(value))
    }
}

impl Builder {
    pub fn closing(&mut self, id: NodeId, iterator: Slot, rest: Rest) -> Rest {
        let body = self.inner_chain(self.children(id)[0]);
        let closing = Closing { iterator: Iterator(iterator), body, position: self.position(id) };
        self.boundary(self.script.node(id).suspends, rest, |builder, exits| {
            builder.node(Boundary(closing, exits))
        })
    }

    pub fn iterator_operation(&mut self, id: NodeId, sink: Sink) -> Option<Node> {
        let position = self.position(id);
        Some(match self.kind(id) {
            Kind::OpenIterator(slot) => {
                let (iterable, site) =
                    (self.argument(self.children(id)[0]), self.site(id, self.children(id)[0]));
                emit!(self, sink, Open { iterator: Iterator(slot), iterable, site }, Then)
            }
            Kind::StepIterator { iterator, into } => {
                emit!(self, sink, Step { iterator: Iterator(iterator), into, position }, Then, Branch)
            }
            Kind::OpenKeys(slot) => self.general(id, sink, move |vm, frame, [object]| {
                open_keys(vm, frame, Iterator(slot), object).map(|()| Value::UNDEFINED)
            }),
            Kind::StepKeys { iterator, into } => {
                emit!(self, sink, StepKeys(Step { iterator: Iterator(iterator), into, position }), Branch)
            }
            Kind::SkipIterator(slot) => self.general(id, sink, move |vm, frame, []| {
                Ok(Iterator(slot).step(vm, frame, false)?.is_some().into())
            }),
            Kind::DrainIterator(slot) => self.general(id, sink, move |vm, frame, []| {
                let array = vm.new_array([]);
                while let Some(value) = Iterator(slot).step(vm, frame, true)? {
                    array.append(vm, value.word())?;
                }
                Ok(array.into())
            }),
            Kind::GetIterator { is_async: true } => {
                self.general(id, sink, |vm, _, [iterable]| vm.get_async_iterator(iterable).map(Value::from))
            }
            Kind::GetIterator { is_async: false } => self.general(id, sink, |vm, _, [iterable]| {
                let method = vm.iterator_method(iterable)?.ok_or_else(|| vm.not_iterable(iterable))?;
                vm.call_iterator_method(iterable, &method).map(Value::from)
            }),
            _ => return None,
        })
    }
}
