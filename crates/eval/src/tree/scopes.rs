//! Entering scopes, making closures, and reading what a call passed.

use std::cell::Cell;

use pancake_parser::ast::{CellStart, FunctionId, Holder, Kind, NodeId, Record, ScopeId, Slot};

use super::builder::Builder;
use super::node::{Node, Operation};
use super::sink::{Next, Sink, emit};
use crate::call::Flow;
use crate::code::Code;
use crate::heap::{Frame, Link, Raw, RecordCell};
use crate::{Value, Word};

struct EnterScope {
    dead_zone: &'static [Slot],
    record: Option<&'static Record>,
    /// The record, if the tree was built knowing it.
    known: Option<Raw>,
    /// An `arguments` object that aliases cells of the record.
    arguments: Option<Slot>,
    next: Next,
}

fn start_of(cell: CellStart, frame: Frame) -> Raw {
    match cell {
        CellStart::DeadZone => Raw::EMPTY,
        CellStart::Undefined => Raw::UNDEFINED,
        CellStart::From(slot) => frame.slot(slot.0).raw(),
    }
}

impl EnterScope {
    #[inline(never)]
    fn enter(&self, frame: Frame) {
        if let Some(Record { slot, cells }) = self.record {
            let record = self
                .known
                .unwrap_or_else(|| RecordCell::create(cells.len(), |i| start_of(cells[i], frame)).raw());
            if self.known.is_some() {
                // The other cells are as they were made, or as a module's importers have seen them.
                let passed = cells.iter().enumerate().filter(|(_, cell)| matches!(cell, CellStart::From(_)));
                passed.for_each(|(index, &cell)| {
                    RecordCell::of(record).field(index).set_raw(start_of(cell, frame))
                });
            }
            if let Some(arguments) = self.arguments.and_then(|slot| frame.slot(slot.0).raw().as_object()) {
                arguments.map_arguments(record);
            }
            frame.slot(slot.0).set_raw(record);
        }
        self.dead_zone.iter().for_each(|slot| frame.slot(slot.0).set_raw(Raw::EMPTY));
    }
}

impl Operation for EnterScope {
    fn run(&'static self, frame: Frame) -> Flow {
        self.enter(frame);
        self.next.run(frame)
    }
}

struct RenewScope(Option<&'static Record>);

impl Operation for RenewScope {
    fn run(&'static self, frame: Frame) -> Flow {
        if let Some(Record { slot, cells }) = self.0 {
            let old = RecordCell::of(frame.slot(slot.0).raw());
            frame.slot(slot.0).set_raw(RecordCell::create(cells.len(), |index| old.field(index).raw()).raw());
        }
        Ok(Raw::UNDEFINED)
    }
}

struct Closure {
    function: FunctionId,
    captures: &'static [Holder],
    /// The unit keeps it alive.
    shared: Cell<Option<Link<Code>>>,
}

impl Operation for Closure {
    #[inline(never)]
    fn run(&'static self, frame: Frame) -> Flow {
        let code = self.shared.get().unwrap_or_else(|| {
            let code = frame.closure().code.unit().code_for(self.function);
            self.shared.set((!code.is_private).then_some(code));
            code
        });
        Ok(code.close(|index| frame.held(self.captures[index])).object.raw())
    }
}

struct Callee;

impl Operation for Callee {
    #[inline(always)]
    fn run(&'static self, frame: Frame) -> Flow {
        Ok(frame.callee())
    }
}

struct CoerceThis;

impl Operation for CoerceThis {
    const IS_LEAF: bool = true;

    #[inline(always)]
    fn quick(&'static self, frame: Frame) -> Option<Raw> {
        Some(frame.slot(0).raw()).filter(|this| this.is_object())
    }

    fn run(&'static self, frame: Frame) -> Flow {
        let (vm, this) = (frame.vm(), frame.slot(0).get());
        let this = if this.is_nullish() { vm.global_this() } else { vm.to_object(&this)? };
        frame.slot(0).set(this.as_value());
        Ok(this.word())
    }
}

struct RequireNew;

impl Operation for RequireNew {
    const IS_LEAF: bool = true;

    #[inline(always)]
    fn quick(&'static self, frame: Frame) -> Option<Raw> {
        frame.is_construct().then_some(Raw::UNDEFINED)
    }

    fn run(&'static self, frame: Frame) -> Flow {
        self.quick(frame).ok_or_else(|| {
            let name = frame.function().function_name().map(|name| name.to_string()).unwrap_or_default();
            let vm = frame.at(frame.closure().code.function().source.start);
            vm.type_error(format!("Class constructor {name} cannot be invoked without 'new'"))
        })
    }
}

impl Builder {
    /// A top level runs once, so its first scope's record can be made now, and its cells linked.
    pub fn prepare_top_level_record(&mut self) {
        let Some(Record { slot, .. }) = self.function.scopes.first().and_then(|scope| scope.record.as_ref())
        else {
            return;
        };
        let module = self.unit.module.link().filter(|_| self.script.module.is_some());
        let record =
            module.map_or_else(|| self.unit.new_top_level_record().raw(), |module| module.variables());
        self.known_record = Some((*slot, self.code.keep(record)));
    }

    /// Sets a scope up, and goes on to `next`.
    pub fn enter_scope(&self, id: ScopeId, next: Next) -> Next {
        let (scope, is_first) = (&self.function.scopes[id.index()], id == ScopeId(0));
        if scope.dead_zone.is_empty() && scope.record.is_none() {
            return next;
        }
        let known = self.known_record.filter(|_| is_first).map(|(_, record)| record);
        let arguments = self.function.arguments.as_ref().filter(|_| is_first).map(|arguments| arguments.slot);
        Next(Some(self.node(EnterScope {
            dead_zone: &scope.dead_zone,
            record: scope.record.as_ref(),
            known,
            arguments,
            next,
        })))
    }

    pub fn closure(&self, function: FunctionId, sink: Sink) -> Node {
        let captures = &self.script.functions[function.index()].captures;
        emit!(self, sink, Closure { function, captures, shared: Cell::new(None) }, Store)
    }

    pub fn scope_operation(&mut self, id: NodeId, sink: Sink) -> Option<Node> {
        Some(match self.kind(id) {
            Kind::RenewScope(scope) => match (self.function.scopes[scope.index()].record.as_ref(), sink) {
                (None, Sink::Then(Next(Some(next)))) => next,
                (record, _) => emit!(self, sink, RenewScope(record), Then),
            },
            Kind::Callee => emit!(self, sink, Callee, Store),
            Kind::CoerceThis => {
                let node = emit!(self, sink, CoerceThis, Then);
                self.coercion = if let Sink::Then(next) = sink { Some((node, next)) } else { None };
                node
            }
            Kind::RequireNew => emit!(self, sink, RequireNew, Then),
            Kind::ImportMeta => self.general(id, sink, |vm, frame, []| {
                let module =
                    frame.closure().code.unit().module.get().expect("only a module has `import.meta`");
                module.meta(vm).map(Value::from)
            }),
            Kind::Import => self.general(id, sink, |vm, frame, [specifier, options]| {
                vm.import(&frame.closure().code.unit().file, specifier, options).map(Value::from)
            }),
            _ => return None,
        })
    }
}
