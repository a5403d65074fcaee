//! `++`, `--` and compound assignment to a property: reading a place and writing it back.

use pancake_parser::ast::{BinaryOperator, Kind, NodeId, UnaryOperator};

use super::builder::{Builder, after, specialize};
use super::cache::Cache;
use super::elements::{Assignment, key_for, read_element, write_element};
use super::globals::Access;
use super::node::{Argument, Node, Operation};
use super::operators::{any_binary, quick_binary};
use super::sink::{Sink, emit};
use super::variables::{Local, Located, Variable, with_variable};
use crate::call::Flow;
use crate::heap::{Frame, Raw};
use crate::{Completion, Field, Word};

/// How a value changes.
pub(super) trait Change: 'static {
    /// The new value, and the result of the expression.
    fn apply(&'static self, frame: Frame, old: Raw) -> Completion<(Raw, Raw)>;
}

#[derive(Clone, Copy)]
pub(super) struct Step {
    /// 1 or -1.
    by: i32,
    is_prefix: bool,
    position: u32,
}

impl Step {
    #[inline(always)]
    fn quick(self, old: Raw) -> Option<(Raw, Raw)> {
        let new = Raw::int(old.as_int()?.checked_add(self.by)?);
        Some((new, if self.is_prefix { new } else { old }))
    }

    #[inline(never)]
    fn slowly(self, frame: Frame, old: Raw) -> Completion<(Raw, Raw)> {
        let vm = frame.at(self.position);
        let old = vm.to_numeric(&old.root())?;
        let new =
            vm.unary(if self.by > 0 { UnaryOperator::Increment } else { UnaryOperator::Decrement }, &old)?;
        Ok((new.word(), if self.is_prefix { new.word() } else { old.word() }))
    }
}

impl Change for Step {
    #[inline(always)]
    fn apply(&'static self, frame: Frame, old: Raw) -> Completion<(Raw, Raw)> {
        self.quick(old).map_or_else(|| self.slowly(frame, old), Ok)
    }
}

struct Combine {
    operator: BinaryOperator,
    value: Argument,
    position: u32,
}

impl Change for Combine {
    #[inline(always)]
    fn apply(&'static self, frame: Frame, old: Raw) -> Completion<(Raw, Raw)> {
        let value = after(old, &self.value, frame)?;
        let sum = if self.operator == BinaryOperator::Add {
            quick_binary(BinaryOperator::Add, old, value)
        } else {
            None
        };
        let new = sum.map_or_else(|| any_binary(frame, old, value, self.operator, self.position), Ok)?;
        Ok((new, new))
    }
}

/// A variable as `++` sees it.
pub(super) trait Counter: 'static {
    fn field(&self, frame: Frame) -> &Field;
    fn read(&'static self, frame: Frame) -> Flow;
    fn write(&'static self, frame: Frame, value: Raw) -> Completion<()>;
}

impl Counter for Local {
    #[inline(always)]
    fn field(&self, frame: Frame) -> &Field {
        frame.slot(self.0)
    }

    fn read(&'static self, frame: Frame) -> Flow {
        Ok(frame.slot(self.0).raw())
    }

    fn write(&'static self, frame: Frame, value: Raw) -> Completion<()> {
        frame.slot(self.0).set_raw(value);
        Ok(())
    }
}

impl<V: Variable> Counter for V {
    #[inline(always)]
    fn field(&self, frame: Frame) -> &Field {
        Variable::field(self, frame)
    }

    fn read(&'static self, frame: Frame) -> Flow {
        Variable::read(self, frame)
    }

    fn write(&'static self, frame: Frame, value: Raw) -> Completion<()> {
        Variable::write(self, frame, value)
    }
}

pub(super) struct Increment<V>(V, Step);

impl<V: Counter> Operation for Increment<V> {
    const IS_LEAF: bool = true;

    #[inline(always)]
    fn quick(&'static self, frame: Frame) -> Option<Raw> {
        let field = self.0.field(frame);
        let (new, result) = self.1.quick(field.raw())?;
        field.set_raw(new);
        Some(result)
    }

    #[inline(never)]
    fn run(&'static self, frame: Frame) -> Flow {
        let (new, result) = self.1.apply(frame, self.0.read(frame)?)?;
        result.held_during(|| self.0.write(frame, new)).map(|()| result)
    }
}

/// Evaluates an object operand, and keeps it alive while `work` uses it.
#[inline(always)]
fn with_object<T: Operation>(object: &'static T, frame: Frame, work: impl FnOnce(Raw) -> Flow) -> Flow {
    let value = object.value(frame)?;
    if T::IS_STABLE { work(value) } else { value.held_during(|| work(value)) }
}

/// Writes the new value, keeping the result alive if that is another cell.
#[inline(always)]
fn write_back((new, result): (Raw, Raw), write: impl FnOnce(Raw) -> Flow) -> Flow {
    if result == new || !result.is_cell() { write(new) } else { result.held_during(|| write(new)) }
        .map(|_| result)
}

struct ModifyProperty<T, C> {
    object: T,
    change: C,
    reading: Cache,
    writing: Cache,
    strict: bool,
}

impl<T: Operation, C: Change> Operation for ModifyProperty<T, C> {
    #[inline(always)]
    fn run(&'static self, frame: Frame) -> Flow {
        with_object(
            &self.object,
            frame,
            #[inline(always)]
            |object| {
                let changed = self.change.apply(frame, self.reading.read(frame, object)?)?;
                write_back(changed, |new| self.writing.write(frame, object, new, self.strict))
            },
        )
    }
}

struct ModifyElement<T, C> {
    object: T,
    key: Argument,
    change: C,
    at: Assignment,
}

impl<T: Operation, C: Change> Operation for ModifyElement<T, C> {
    #[inline(never)]
    fn run(&'static self, frame: Frame) -> Flow {
        with_object(&self.object, frame, |object| {
            let mut key = self.key.get(frame)?;
            if key.is_object() {
                key = key_for(frame.at(self.at.position), &object.root(), &key.root(), ["read", "reading"])?
                    .word();
            }
            key.held_during(|| {
                let changed =
                    self.change.apply(frame, read_element(frame, object, key, self.at.position)?)?;
                write_back(changed, |new| write_element(frame, object, key, new, self.at))
            })
        })
    }
}

impl Builder {
    fn step(&self, id: NodeId) -> Option<Step> {
        let Kind::Update { increment, prefix, .. } = self.kind(id) else { return None };
        Some(Step { by: if increment { 1 } else { -1 }, is_prefix: prefix, position: self.position(id) })
    }

    pub fn local_increment(&self, id: NodeId) -> Option<Increment<Local>> {
        let step = self.step(id)?;
        Some(Increment(Local(self.slot_read_by(self.children(id)[0])?), step))
    }

    pub fn modify(&mut self, id: NodeId, sink: Sink) -> Node {
        if let Some(increment) = self.local_increment(id) {
            return emit!(self, sink, increment, Then, Store);
        }
        let (target, later) = self.children(id).split_first().expect("it has a target");
        let position = self.position(*target);
        match (self.kind(id), self.kind(*target), self.step(id)) {
            (Kind::Compound { operator, strict }, ..) => {
                let change =
                    Combine { operator, value: self.argument(later[0]), position: self.position(id) };
                self.modify_member(*target, later, change, strict, sink)
            }
            (_, Kind::Variable { id: variable, .. }, Some(step)) => {
                self.increment(self.locate(variable, position), step, sink)
            }
            (Kind::Update { strict, .. }, Kind::Global(name), Some(step)) => self.increment(
                Located::Linked(self.linked_global(name, position, Access::Write { strict })),
                step,
                sink,
            ),
            (Kind::Update { strict, .. }, _, Some(step)) => {
                self.modify_member(*target, later, step, strict, sink)
            }
            _ => unreachable!("it is an update or a compound assignment"),
        }
    }

    fn increment(&self, variable: Located, step: Step, sink: Sink) -> Node {
        with_variable!(variable, |variable| emit!(self, sink, Increment(variable, step), Then))
    }

    fn modify_member(
        &mut self,
        target: NodeId,
        later: &[NodeId],
        change: impl Change,
        strict: bool,
        sink: Sink,
    ) -> Node {
        let (&object, key) = self.children(target).split_first().expect("a member has an object");
        let object = self.operand_before(object, &[key, later].concat());
        if let Kind::Get(name) = self.kind(target) {
            let [reading, writing] = [(); 2].map(|()| self.cache(self.key(name), target));
            return specialize!(self, object, [Local, Constant], |object| {
                emit!(self, sink, ModifyProperty { object, change, reading, writing, strict }, Then)
            });
        }
        let (key, at) = (self.argument(key[0]), Assignment { position: self.position(target), strict });
        specialize!(self, object, [Local, Constant], |object| emit!(
            self,
            sink,
            ModifyElement { object, key, change, at },
            Then
        ))
    }
}
