//! What becomes of an operation's result. The consumer is part of the same node.

use super::builder::Builder;
use super::node::{Node, Operation, keep_branch};
use crate::call::Flow;
use crate::heap::{Frame, Raw};

/// The rest of a chain. With none, the chain ends normally.
#[derive(Clone, Copy)]
pub(super) struct Next(pub Option<Node>);

impl Next {
    #[inline(always)]
    pub fn run(self, frame: Frame) -> Flow {
        self.0.map_or(Ok(Raw::UNDEFINED), |node| node.run(frame))
    }
}

#[derive(Clone, Copy)]
pub(super) enum Sink {
    /// It is the node's result.
    Value,
    /// It is dropped.
    Then(Next),
    /// It goes to a slot.
    Store(u32, Next),
    /// It chooses the way on.
    Branch(Next, Next),
}

pub(super) trait Consumer: 'static {
    fn consume(&self, frame: Frame, value: Raw, is_boolean: bool) -> Flow;
}

pub(super) struct Then(pub Next);

impl Consumer for Then {
    #[inline(always)]
    fn consume(&self, frame: Frame, _: Raw, _: bool) -> Flow {
        self.0.run(frame)
    }
}

pub(super) struct Store(pub u32, pub Next);

impl Consumer for Store {
    #[inline(always)]
    fn consume(&self, frame: Frame, value: Raw, _: bool) -> Flow {
        frame.slot(self.0).set_raw(value);
        self.1.run(frame)
    }
}

pub(super) struct Branch(pub Next, pub Next);

impl Consumer for Branch {
    #[inline(always)]
    fn consume(&self, frame: Frame, value: Raw, is_boolean: bool) -> Flow {
        let known = if is_boolean { Some(value == Raw::TRUE) } else { value.quick_truth() };
        match known {
            Some(truth) => self.take(frame, truth),
            None => self.take_slowly(frame, value),
        }
    }
}

impl Branch {
    #[inline(always)]
    fn take(&self, frame: Frame, truth: bool) -> Flow {
        if truth {
            keep_branch();
            self.0.run(frame)
        } else {
            self.1.run(frame)
        }
    }

    #[inline(never)]
    fn take_slowly(&self, frame: Frame, value: Raw) -> Flow {
        self.take(frame, value.is_truthy())
    }
}

pub(super) struct Consumed<T, C>(pub T, pub C);

impl<T: Operation, C: Consumer> Operation for Consumed<T, C> {
    #[inline(always)]
    fn run(&'static self, frame: Frame) -> Flow {
        let value = match if T::IS_LEAF { self.0.quick(frame) } else { None } {
            Some(value) => value,
            None if T::IS_LEAF => return self.run_fully(frame),
            None => self.0.run(frame)?,
        };
        self.1.consume(frame, value, T::IS_BOOLEAN)
    }
}

impl<T: Operation, C: Consumer> Consumed<T, C> {
    #[inline(never)]
    fn run_fully(&'static self, frame: Frame) -> Flow {
        self.1.consume(frame, self.0.run(frame)?, T::IS_BOOLEAN)
    }
}

/// Makes the node for an operation and a sink, fusing the two for the listed sinks. Each one listed
/// is more code to compile, so list those that are hot.
macro_rules! emit {
    ($builder:expr, $sink:expr, $operation:expr $(, $fused:ident)*) => {{
        let operation = $operation;
        match $sink {
            $(emit!(@pattern $fused, a, b) => {
                $builder.node($crate::tree::sink::Consumed(operation, emit!(@consumer $fused, a, b)))
            })*
            sink => $builder.consume($builder.node(operation), sink),
        }
    }};
    (@pattern Then, $a:ident, $b:ident) => { $crate::tree::sink::Sink::Then($a) };
    (@pattern $fused:ident, $a:ident, $b:ident) => { $crate::tree::sink::Sink::$fused($a, $b) };
    (@consumer Then, $a:ident, $b:ident) => { $crate::tree::sink::Then($a) };
    (@consumer $fused:ident, $a:ident, $b:ident) => { $crate::tree::sink::$fused($a, $b) };
}
pub(super) use emit;

impl Builder {
    /// Passes a node's result to a sink.
    pub fn consume(&self, node: Node, sink: Sink) -> Node {
        match sink {
            Sink::Value => node,
            Sink::Then(next) => self.node(Consumed(node, Then(next))),
            Sink::Store(slot, next) => self.node(Consumed(node, Store(slot, next))),
            Sink::Branch(yes, no) => self.node(Consumed(node, Branch(yes, no))),
        }
    }
}
