//! Loops. Each turn is one run of an inner chain, and the back edge is a safe point.

use pancake_parser::ast::{BinaryOperator, Kind, NodeId};

use super::builder::{Builder, specialize};
use super::chains::{Boundary, Rest, Target};
use super::modify::Increment;
use super::node::{Node, Operation};
use super::operators::{Binary, operator};
use super::variables::{Constant, Local};
use crate::Completion;
use crate::call::Flow;
use crate::heap::{Frame, NativeStack, Raw};

#[inline(always)]
fn back_edge(frame: Frame) -> Completion<()> {
    if NativeStack::needs_attention() { frame.vm().attend() } else { Ok(()) }
}

/// What a loop gives when its chain has left by `word`.
#[inline(always)]
fn leave(word: Raw) -> Flow {
    Ok(if word == Raw::BREAK { Raw::UNDEFINED } else { word })
}

/// The chain has the test and the update in it.
struct Loop(Node);

impl Operation for Loop {
    #[inline(always)]
    fn run(&'static self, frame: Frame) -> Flow {
        loop {
            let result = self.0.run(frame)?;
            if result.is_abrupt() {
                return leave(result);
            }
            back_edge(frame)?;
        }
    }
}

/// `for (; i < limit; i++)`, with the test and the update in the loop's own node.
struct CountedLoop<T> {
    test: T,
    update: Increment<Local>,
    body: Node,
}

impl<T: Operation> Operation for CountedLoop<T> {
    #[inline(always)]
    fn run(&'static self, frame: Frame) -> Flow {
        while self.test.value(frame)? == Raw::TRUE {
            let result = self.body.run(frame)?;
            if result.is_abrupt() {
                return leave(result);
            }
            self.update.value(frame)?;
            back_edge(frame)?;
        }
        Ok(Raw::UNDEFINED)
    }
}

impl Builder {
    pub fn repeat(&mut self, id: NodeId, test_first: bool, rest: Rest) -> Rest {
        let ([test, body, update], suspends) = (self.fixed_children(id), self.script.node(id).suspends);
        let exit = Rest::of(self.node(Constant(Raw::BREAK)));
        let turn = |builder: &mut Builder, then: Rest| {
            builder.with_target(Target::Break, exit, |builder| {
                builder.with_target(Target::Continue, then, |builder| builder.statement(body, then))
            })
        };
        if let Some((counter, limit, update)) =
            self.counting(test, update).filter(|_| test_first && !suspends)
        {
            let (limit, position) = (self.operand(limit), self.position(test));
            let body = self.chain(|builder| turn(builder, Rest::END));
            return self.boundary(false, rest, |builder, exits| {
                specialize!(builder, limit, [Local, Int, Linked, Field], |limit| {
                    let test = Binary::<{ operator::LESS }, _, _> { left: counter, right: limit, position };
                    builder.node(Boundary(CountedLoop { test, update, body }, exits))
                })
            });
        }
        let chain = self.chain(|builder| {
            let end = if test_first { Rest::END } else { builder.branch(test, Rest::END, exit) };
            let then = builder.statement(update, end);
            let body = turn(builder, then);
            if test_first { builder.branch(test, body, exit) } else { body }
        });
        self.boundary(suspends, rest, |builder, exits| builder.node(Boundary(Loop(chain), exits)))
    }

    /// The counter, the limit and the update, if the test is `local < limit` and the update steps a local.
    fn counting(&mut self, test: NodeId, update: NodeId) -> Option<(Local, NodeId, Increment<Local>)> {
        let &[counter, limit] = self.children(test) else { return None };
        let counter =
            self.slot_read_by(counter).filter(|_| self.kind(test) == Kind::Binary(BinaryOperator::Less))?;
        let update = self.local_increment(self.only_effect(update))?;
        (!self.may_assign(&[limit], pancake_parser::ast::Slot(counter), &mut 200)).then_some((
            Local(counter),
            limit,
            update,
        ))
    }

    /// Sees through a sequence whose other members renew scopes that have no record.
    fn only_effect(&self, id: NodeId) -> NodeId {
        let is_idle = |id| matches!(self.kind(id), Kind::RenewScope(scope) if self.function.scopes[scope.index()].record.is_none());
        match (self.kind(id), self.children(id)) {
            (Kind::Sequence, &[first, second]) if is_idle(first) => second,
            _ => id,
        }
    }
}
