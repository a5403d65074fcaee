//! Reading and assigning constants, slots and the cells of scopes.

use std::cell::Cell;

use pancake_parser::ast::{Holder, NodeId, Place, VariableId};

use super::builder::{Builder, Operand, specialize};
use super::globals::Access;
use super::node::{Node, Operation};
use super::sink::{Sink, emit};
use crate::call::Flow;
use crate::heap::{Frame, INLINE_WORDS, Raw, RecordCell};
use crate::{Completion, Field, JsString, Thrown, Word};

/// An operand that cannot fail.
macro_rules! infallible {
    ($type:ty, $is_stable:literal, |$this:ident, $frame:ident| $value:expr) => {
        impl Operation for $type {
            const IS_LEAF: bool = true;
            const IS_STABLE: bool = $is_stable;

            #[inline(always)]
            fn quick(&'static self, frame: Frame) -> Option<Raw> {
                self.run(frame).ok()
            }

            #[inline(always)]
            fn run(&'static self, $frame: Frame) -> Flow {
                let $this = self;
                Ok($value)
            }
        }
    };
}

pub(super) struct Local(pub u32);
pub(super) struct Int(pub i32);
pub(super) struct Constant(pub Raw);
/// A capture that is the variable's value.
struct Copied(u32);

infallible!(Local, true, |local, frame| frame.slot(local.0).raw());
infallible!(Int, true, |int, _frame| Raw::int(int.0));
infallible!(Constant, true, |constant, _frame| constant.0);
infallible!(Copied, true, |copied, frame| frame.closure().inline_capture(copied.0));

/// What a variable's slow path needs to know.
#[derive(Clone, Copy)]
pub(super) struct Name {
    pub key: Raw,
    pub position: u32,
    pub access: Access,
}

impl Name {
    #[cold]
    pub fn dead_zone(&self, frame: Frame) -> Thrown {
        let (vm, name) = (frame.at(self.position), JsString::from_word(self.key));
        if name == *"this" {
            before_super(vm)
        } else {
            vm.reference_error(format!("Cannot access '{name}' before initialization"))
        }
    }
}

#[cold]
pub(super) fn before_super(vm: &crate::Vm) -> Thrown {
    vm.reference_error(
        "Must call super constructor in derived class before accessing 'this' or returning from derived constructor",
    )
}

/// Where a variable is. While the field holds `EMPTY`, only the slow methods will do.
pub(super) trait Variable: 'static {
    fn field(&self, frame: Frame) -> &Field;

    fn name(&self) -> &Name;

    #[cold]
    fn read_slowly(&'static self, frame: Frame) -> Flow {
        Err(self.name().dead_zone(frame))
    }

    #[cold]
    fn write_slowly(&'static self, frame: Frame, _value: Raw) -> Completion<()> {
        Err(self.name().dead_zone(frame))
    }

    #[inline(always)]
    fn read(&'static self, frame: Frame) -> Flow {
        let value = self.field(frame).raw();
        if value == Raw::EMPTY { self.read_slowly(frame) } else { Ok(value) }
    }

    #[inline(always)]
    fn write(&'static self, frame: Frame, value: Raw) -> Completion<()> {
        let field = self.field(frame);
        if field.raw() == Raw::EMPTY {
            return self.write_slowly(frame, value);
        }
        field.set_raw(value);
        Ok(())
    }
}

/// A slot that may be in its dead zone.
pub(super) struct CheckedLocal(pub u32, pub &'static Name);

/// A cell of a record that the closure captured.
pub(super) struct Captured {
    capture: u32,
    index: u32,
    name: &'static Name,
}

/// A cell of any record.
pub(super) struct InRecord {
    record: Holder,
    index: u32,
    name: &'static Name,
}

/// A variable at a known address: a global, an import, or a cell that this tree's only closure
/// captured. A global's address is found on first use, and again after a flush.
pub(super) struct Linked {
    pub field: Cell<&'static Field>,
    pub name: &'static Name,
}

impl Linked {
    pub fn constant(builder: &Builder, value: Raw) -> Linked {
        let arena = &builder.code.arena;
        let name = arena.keep(Name { key: value, position: 0, access: Access::Lexical });
        Linked { field: Cell::new(arena.keep(Field::from_raw(value))), name }
    }
}

impl Variable for CheckedLocal {
    #[inline(always)]
    fn field(&self, frame: Frame) -> &Field {
        frame.slot(self.0)
    }

    fn name(&self) -> &Name {
        self.1
    }
}

impl Variable for Captured {
    #[inline(always)]
    fn field(&self, frame: Frame) -> &Field {
        RecordCell::of(frame.closure().inline_capture(self.capture)).inline_field(self.index)
    }

    fn name(&self) -> &Name {
        self.name
    }
}

impl Variable for InRecord {
    #[inline(always)]
    fn field(&self, frame: Frame) -> &Field {
        match self.record {
            Holder::Slot(slot) if (self.index as usize) < INLINE_WORDS => {
                RecordCell::of(frame.slot(slot.0).raw()).inline_field(self.index)
            }
            record => RecordCell::of(frame.held(record)).field(self.index as usize),
        }
    }

    fn name(&self) -> &Name {
        self.name
    }
}

impl<V: Variable> Operation for V {
    const IS_LEAF: bool = true;

    #[inline(always)]
    fn quick(&'static self, frame: Frame) -> Option<Raw> {
        Some(self.field(frame).raw()).filter(|&value| value != Raw::EMPTY)
    }

    #[inline(always)]
    fn run(&'static self, frame: Frame) -> Flow {
        self.read(frame)
    }
}

/// A variable's word, whatever it is.
struct Unchecked<V>(V);

impl<V: Variable> Operation for Unchecked<V> {
    fn run(&'static self, frame: Frame) -> Flow {
        Ok(self.0.field(frame).raw())
    }
}

pub(super) struct Assign<V, T> {
    pub variable: V,
    pub value: T,
    /// Otherwise it may be initialising.
    pub is_checked: bool,
}

impl<V: Variable, T: Operation> Operation for Assign<V, T> {
    const IS_LEAF: bool = T::IS_LEAF;

    #[inline(always)]
    fn quick(&'static self, frame: Frame) -> Option<Raw> {
        let (value, field) = (self.value.quick(frame)?, self.variable.field(frame));
        (field.raw() != Raw::EMPTY || !self.is_checked).then(|| field.set_raw(value))?;
        Some(value)
    }

    #[inline(always)]
    fn run(&'static self, frame: Frame) -> Flow {
        let value = self.value.value(frame)?;
        let field = self.variable.field(frame);
        if field.raw() == Raw::EMPTY && self.is_checked {
            return value.held_during(|| self.variable.write_slowly(frame, value)).map(|()| value);
        }
        field.set_raw(value);
        Ok(value)
    }
}

pub(super) enum Located {
    Slot(CheckedLocal),
    Captured(Captured),
    InRecord(InRecord),
    Linked(Linked),
}

/// Runs `$body` with `$name` as the variable in its own type.
macro_rules! with_variable {
    ($located:expr, |$name:ident| $body:expr) => {
        match $located {
            $crate::tree::variables::Located::Slot($name) => $body,
            $crate::tree::variables::Located::Captured($name) => $body,
            $crate::tree::variables::Located::InRecord($name) => $body,
            $crate::tree::variables::Located::Linked($name) => $body,
        }
    };
}
pub(super) use with_variable;

struct FarCopy(u32);

infallible!(FarCopy, true, |copied, frame| frame.closure().capture(copied.0));

impl Builder {
    /// The field of a variable, if it is the same whenever this tree runs.
    fn known_field(&self, variable: VariableId) -> Option<&'static Field> {
        let (record, index) = match self.function.variables[variable.index()].place {
            Place::Direct(_) => return None,
            Place::Import(index) => return self.unit.module.link().map(|module| module.get().import(index)),
            Place::Cell { record: Holder::Capture(capture), index } => {
                (self.closure?.capture(capture), index)
            }
            Place::Cell { record: Holder::Slot(slot), index } => {
                (self.known_record.filter(|&(known, _)| known == slot)?.1, index)
            }
        };
        Some(RecordCell::of(record).field(index as usize))
    }

    pub fn constant_variable(&self, id: VariableId) -> Option<Raw> {
        let variable = &self.function.variables[id.index()];
        let value = match variable.place {
            Place::Direct(Holder::Capture(capture)) => self.closure?.capture(capture),
            // A record of this function's own has not been filled yet.
            Place::Cell { record: Holder::Capture(_), .. } if variable.is_constant => {
                self.known_field(id)?.raw()
            }
            _ => return None,
        };
        (value != Raw::EMPTY).then_some(value)
    }

    /// Where a variable is, unless it is a copied capture.
    pub fn locate(&self, id: VariableId, position: u32) -> Located {
        let variable = &self.function.variables[id.index()];
        let key = self.unit.string(variable.name).raw();
        let name = self.code.arena.keep(Name { key, position, access: Access::Lexical });
        if let Some(field) = self.known_field(id) {
            return Located::Linked(Linked { field: Cell::new(field), name });
        }
        match variable.place {
            Place::Direct(Holder::Slot(slot)) => Located::Slot(CheckedLocal(slot.0, name)),
            Place::Cell { record: Holder::Capture(capture), index }
                if (capture.max(index) as usize) < INLINE_WORDS =>
            {
                Located::Captured(Captured { capture, index, name })
            }
            Place::Cell { record, index } => Located::InRecord(InRecord { record, index, name }),
            Place::Direct(Holder::Capture(_)) | Place::Import(_) => {
                unreachable!("it is a copy, or its field is known")
            }
        }
    }

    pub fn variable(&self, id: VariableId, checked: bool, position: u32) -> Operand {
        let variable = &self.function.variables[id.index()];
        match variable.place {
            Place::Direct(Holder::Slot(slot)) if !checked => Operand::Local(Local(slot.0)),
            Place::Direct(Holder::Capture(index)) if (index as usize) < INLINE_WORDS => {
                Operand::Node(self.node(Copied(index)))
            }
            Place::Direct(Holder::Capture(index)) => Operand::Node(self.node(FarCopy(index))),
            _ => match self.locate(id, position) {
                // Of the unchecked reads, only those of `this` are meant to see the dead zone.
                located
                    if !checked
                        && self.script.string(variable.name).iter().copied().eq("this".encode_utf16()) =>
                {
                    Operand::Node(with_variable!(located, |variable| self.node(Unchecked(variable))))
                }
                Located::Captured(captured) => Operand::Captured(captured),
                Located::Linked(linked) => Operand::Linked(linked),
                Located::Slot(local) => Operand::Node(self.node(local)),
                Located::InRecord(cell) => Operand::Node(self.node(cell)),
            },
        }
    }

    pub fn set_slot(&mut self, slot: u32, value: NodeId, sink: Sink) -> Node {
        let next = match sink {
            Sink::Then(next) => next,
            _ => super::sink::Next(Some(self.operand_node(Operand::Local(Local(slot)), sink))),
        };
        self.expression(value, Sink::Store(slot, next))
    }

    pub fn set_variable(&mut self, id: NodeId, variable: VariableId, is_checked: bool, sink: Sink) -> Node {
        let value = self.children(id)[0];
        match self.slot_of(variable) {
            Some(slot) if !is_checked => self.set_slot(slot, value, sink),
            _ => self.assign(self.locate(variable, self.position(id)), value, is_checked, sink),
        }
    }

    pub fn assign(&mut self, variable: Located, value: NodeId, is_checked: bool, sink: Sink) -> Node {
        let value = self.operand(value);
        with_variable!(variable, |variable| {
            specialize!(self, value, [Local], |value| emit!(
                self,
                sink,
                Assign { variable, value, is_checked },
                Then
            ))
        })
    }
}
