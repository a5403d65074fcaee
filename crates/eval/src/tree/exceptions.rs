//! `throw`, `try` and `using`.

use std::cell::RefCell;

use pancake_parser::ast::{ErrorClass, Kind, NodeId, Slot};

use super::builder::Builder;
use super::chains::{Boundary, Exits, Rest};
use super::node::{Node, Operation};
use super::sink::{Next, Sink};
use crate::call::Flow;
use crate::heap::{Frame, Link, Raw};
use crate::{
    Completion, ErrorKind, Exception, Field, Handle, JsString, Location, Resources, Thrown, Value,
    trace_fields,
};

/// The handler is part of the surrounding chain.
struct TryCatch {
    body: Node,
    slot: Slot,
    handler: Next,
    exits: Exits,
}

impl TryCatch {
    #[inline(never)]
    fn catch(&self, frame: Frame, thrown: Thrown) -> Completion<()> {
        thrown.into_exception().map(|exception| frame.slot(self.slot.0).set(&exception.value))
    }
}

impl Operation for TryCatch {
    fn run(&'static self, frame: Frame) -> Flow {
        match self.body.run(frame) {
            Ok(result) => self.exits.leave(frame, result),
            Err(thrown) => self.catch(frame, thrown).and_then(|()| self.handler.run(frame)),
        }
    }
}

/// How a `try` block ended, while its finalizer runs.
struct Pending {
    /// `None` for a throw.
    word: Option<Raw>,
    value: Field,
    location: RefCell<Option<Location>>,
}

trace_fields!(Pending { value });

struct TryFinally {
    body: Node,
    finalizer: Node,
    /// While the finalizer runs: `true` after a normal end, or else a [`Pending`].
    slot: u32,
}

impl Operation for TryFinally {
    fn run(&'static self, frame: Frame) -> Flow {
        let slot = frame.slot(self.slot);
        if slot.raw() == Raw::UNDEFINED {
            let pending = |word, value: &Value, location| {
                Link::new(Pending { word, value: Field::new(value), location: RefCell::new(location) }).raw()
            };
            slot.set_raw(match self.body.run(frame) {
                Ok(word) if word.is_suspension() => return Ok(word),
                Ok(word) if word.is_abrupt() => pending(Some(word), &frame.result().get(), None),
                Ok(_) => Raw::TRUE,
                Err(thrown) => {
                    thrown.into_exception().map(|thrown| pending(None, &thrown.value, thrown.location))?
                }
            });
        }
        let result = self.finalizer.run(frame);
        if matches!(result, Ok(word) if word.is_suspension()) {
            return result;
        }
        let pending = slot.replace(&Value::UNDEFINED).into_raw().downcast::<Pending>();
        match (result?, pending) {
            (word, Some(pending)) if !word.is_abrupt() => {
                frame.result().set_raw(pending.value.raw());
                pending.word.ok_or_else(|| {
                    Exception { value: pending.value.get(), location: pending.location.take() }.rethrow()
                })
            }
            (word, _) => Ok(word),
        }
    }
}

fn resources(value: &Value) -> &Resources {
    crate::Word::word(value).downcast().expect("the parser passes what `NewResources` made")
}

impl Builder {
    pub fn try_catch(&mut self, id: NodeId, slot: Slot, rest: Rest) -> Rest {
        let [body, handler] = self.fixed_children(id);
        let handler = self.statement(handler, rest);
        let (suspends, body) = (self.script.node(body).suspends, self.inner_chain(body));
        let start = self.boundary(suspends, rest, |builder, exits| {
            builder.node(TryCatch { body, slot, handler: handler.next, exits })
        });
        self.before(self.as_node(start.next), [start, handler])
    }

    pub fn try_finally(&mut self, id: NodeId, rest: Rest) -> Rest {
        let [body, finalizer] = self.fixed_children(id).map(|child| self.inner_chain(child));
        let operation = TryFinally { body, finalizer, slot: self.new_slot() };
        self.boundary(self.script.node(id).suspends, rest, |builder, exits| {
            builder.node(Boundary(operation, exits))
        })
    }

    pub fn exception_operation(&mut self, id: NodeId, sink: Sink) -> Option<Node> {
        Some(match self.kind(id) {
            Kind::Throw => self.general(id, Sink::Value, |vm, _, [value]| Err(vm.throw(value.clone()))),
            Kind::ThrowError { class, message } => {
                let kind = match class {
                    ErrorClass::Type => ErrorKind::Type,
                    ErrorClass::Reference => ErrorKind::Reference,
                    ErrorClass::Syntax => ErrorKind::Syntax,
                };
                let message = self.unit.string(message);
                self.general(id, Sink::Value, move |vm, _, []| {
                    Err(vm.throw_error(kind, JsString::of(message)))
                })
            }
            Kind::NewResources => {
                self.general(id, sink, |_, _, []| Ok(Handle::new(Resources::default()).to_opaque()))
            }
            Kind::AddResource { is_async } => self.general(id, sink, move |vm, _, [list, value]| {
                resources(list).add(vm, value, is_async).map(|()| value.clone())
            }),
            Kind::FailResources => self.general(id, sink, |vm, _, [list, error]| {
                resources(list).fail(vm, error);
                Ok(Value::UNDEFINED)
            }),
            Kind::DisposeResources { into } => self.general(id, sink, move |vm, frame, [list]| {
                Ok(resources(list)
                    .dispose(vm)?
                    .inspect(|awaited| frame.slot(into.0).set(awaited))
                    .is_some()
                    .into())
            }),
            _ => return None,
        })
    }
}
