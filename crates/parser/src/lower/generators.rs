//! `await`, `yield`, and what is built on them: `yield*`, `for await` and disposal.
//!
//! Suspensions are left where they are written; [`super::suspension`] lifts them out afterwards.

use swc_common::Span;
use swc_ecma_ast as js;

use super::{Lowered, Lowerer};
use crate::Goal;
use crate::ast::{ErrorClass, FunctionKind, Kind, NodeId, Resumption, Slot, Suspension, UnaryOperator};
use crate::syntax::AWAIT_OUTSIDE_ASYNC;

/// An iterator that is driven by plain calls.
#[derive(Clone, Copy)]
struct Iterator {
    object: NodeId,
    next: NodeId,
    is_async: bool,
}

impl Lowerer<'_> {
    /// The suspension, and a node for the value that resumes it.
    pub(super) fn suspend(
        &mut self,
        reason: Suspension,
        value: NodeId,
        mode: Option<Slot>,
    ) -> (NodeId, NodeId) {
        let into = self.new_temporary();
        (self.node(Kind::Suspend { reason, into, mode }, &[value]), self.temporary(into))
    }

    pub(super) fn awaited(&mut self, value: NodeId) -> NodeId {
        let (suspend, result) = self.suspend(Suspension::Await, value, None);
        self.sequence(&[suspend, result])
    }

    fn awaited_if(&mut self, is_async: bool, value: NodeId) -> NodeId {
        if is_async { self.awaited(value) } else { value }
    }

    /// Checks that the current function may wait here. A module becomes async by doing so.
    pub(super) fn allow_await(&mut self, span: Span) -> Lowered<()> {
        match (self.function.kind, self.goal) {
            (FunctionKind::TopLevel, Goal::Module | Goal::Interactive) => {
                self.script.functions[0].is_async = true
            }
            (FunctionKind::TopLevel, _) => return self.needs_module(span, AWAIT_OUTSIDE_ASYNC),
            _ if self.function.in_parameters => {
                return self.error(span, "Illegal await-expression in formal parameters");
            }
            _ if !self.function.is_async => return self.error(span, AWAIT_OUTSIDE_ASYNC),
            _ => {}
        }
        Ok(())
    }

    pub(super) fn await_expression(&mut self, expression: &js::AwaitExpr) -> Lowered<NodeId> {
        self.allow_await(expression.span)?;
        let value = self.expression(&expression.arg)?;
        Ok(self.awaited(value))
    }

    fn resumed_by(&self, mode: Slot, resumption: Resumption) -> NodeId {
        self.equals(self.temporary(mode), self.number(resumption as u8))
    }

    pub(super) fn yield_expression(&mut self, expression: &js::YieldExpr) -> Lowered<NodeId> {
        if self.function.in_parameters {
            return self.error(expression.span, "Yield expression not allowed in formal parameter");
        }
        if !self.function.is_generator {
            return self.unexpected(self.position);
        }
        let value = self.expression_or_undefined(expression.arg.as_deref())?;
        if expression.delegate {
            return Ok(self.delegate(value));
        }
        if !self.function.is_async {
            let (suspend, received) = self.suspend(Suspension::Yield, value, None);
            return Ok(self.sequence(&[suspend, received]));
        }
        let (mode, value) = (self.new_temporary(), self.awaited(value));
        let (suspend, received) = self.suspend(Suspension::Yield, value, Some(mode));
        let returned = self.awaited(received);
        Ok(self.sequence(&[
            suspend,
            self.when(self.resumed_by(mode, Resumption::Throw), self.node(Kind::Throw, &[received])),
            self.when(self.resumed_by(mode, Resumption::Return), self.node(Kind::Return, &[returned])),
            received,
        ]))
    }

    fn open_iterator(&mut self, iterable: NodeId, is_async: bool, steps: &mut Vec<NodeId>) -> Iterator {
        let object = self.hold(self.node(Kind::GetIterator { is_async }, &[iterable]), steps);
        Iterator { object, next: self.hold(self.get(object, "next"), steps), is_async }
    }

    fn iterator_result(&mut self, iterator: Iterator, call: NodeId) -> NodeId {
        let result = self.awaited_if(iterator.is_async, call);
        self.unary(UnaryOperator::RequireIteratorResult, result)
    }

    /// <https://tc39.es/ecma262/#sec-asynciteratorclose>
    fn close_iterator(&mut self, iterator: Iterator) -> NodeId {
        let mut steps = Vec::new();
        let method = self.hold(self.get(iterator.object, "return"), &mut steps);
        let result =
            self.iterator_result(iterator, self.node(Kind::CallWithThis, &[method, iterator.object]));
        steps.push(self.unless(self.is_nullish(method), result));
        self.block(&steps)
    }

    /// <https://tc39.es/ecma262/#sec-generator-function-definitions-runtime-semantics-evaluation>
    fn delegate(&mut self, iterable: NodeId) -> NodeId {
        let mut steps = Vec::new();
        let is_async = self.function.is_async;
        let iterator = self.open_iterator(iterable, is_async, &mut steps);
        let [into, mode, method_slot, result_slot] = [(); 4].map(|()| self.new_temporary());
        let [received, method, result] = [into, method_slot, result_slot].map(|slot| self.temporary(slot));
        let set_mode = |this: &Self, resumption: Resumption| this.store(mode, this.number(resumption as u8));
        steps.extend([self.store(into, self.undefined()), set_mode(self, Resumption::Next)]);

        let lacks =
            |this: &Self, name| this.is_nullish(this.store(method_slot, this.get(iterator.object, name)));
        let error = self.throw_error(ErrorClass::Type, "The iterator does not provide a 'throw' method");
        let (close, returned) = (self.close_iterator(iterator), self.awaited_if(is_async, received));
        let on_throw = self.when(lacks(self, "throw"), self.block(&[close, error]));
        let on_return = self.when(lacks(self, "return"), self.node(Kind::Return, &[returned]));
        let on_abrupt = self.branch(self.resumed_by(mode, Resumption::Throw), on_throw, on_return);
        let choose = self.branch(
            self.resumed_by(mode, Resumption::Next),
            self.store(method_slot, iterator.next),
            on_abrupt,
        );
        let step = self
            .iterator_result(iterator, self.node(Kind::CallWithThis, &[method, iterator.object, received]));
        let mut turn = vec![
            choose,
            self.store(result_slot, step),
            self.when(self.get(result, "done"), self.leaf(Kind::Break)),
        ];

        let suspend = |reason, mode, value| self.node(Kind::Suspend { reason, into, mode }, &[value]);
        if is_async {
            turn.push(suspend(Suspension::Yield, Some(mode), self.get(result, "value")));
            let unwrap = [suspend(Suspension::Await, None, received), set_mode(self, Resumption::Throw)];
            turn.push(
                self.when(
                    self.resumed_by(mode, Resumption::Return),
                    self.node(Kind::TryCatch(into), &unwrap),
                ),
            );
        } else {
            turn.push(suspend(Suspension::YieldResult, Some(mode), result));
        }
        steps.push(self.repeat_while(self.boolean(true), self.block(&turn)));
        steps.push(self.store(into, self.get(result, "value")));
        steps
            .push(self.when(self.resumed_by(mode, Resumption::Return), self.node(Kind::Return, &[received])));
        self.after(&mut steps, received)
    }

    /// `turn` lowers the loop's head and body, given the temporary that holds each value.
    pub(super) fn for_await(
        &mut self,
        iterable: NodeId,
        turn: impl FnOnce(&mut Self, Slot) -> Lowered<NodeId>,
    ) -> Lowered<NodeId> {
        let mut steps = Vec::new();
        let iterator = self.open_iterator(iterable, true, &mut steps);
        // Only the head and the body close the iterator by failing; its own steps do not.
        let [must_close, value, thrown, ignored] = [(); 4].map(|()| self.new_temporary());
        let turn = turn(self, value)?;
        let result =
            self.iterator_result(iterator, self.node(Kind::CallWithThis, &[iterator.next, iterator.object]));
        let disarm = self.store(must_close, self.boolean(false));
        let body = self.block(&[
            disarm,
            self.store(value, result),
            self.when(self.get(self.temporary(value), "done"), self.leaf(Kind::Break)),
            self.store(value, self.get(self.temporary(value), "value")),
            self.store(must_close, self.boolean(true)),
            turn,
        ]);
        let (close_quietly, close) = (self.close_iterator(iterator), self.close_iterator(iterator));
        let close_quietly =
            self.block(&[disarm, self.node(Kind::TryCatch(ignored), &[close_quietly, self.undefined()])]);
        let rethrow = self.node(Kind::Throw, &[self.temporary(thrown)]);
        let handler = self.block(&[self.when(self.temporary(must_close), close_quietly), rethrow]);
        let turns =
            self.node(Kind::TryCatch(thrown), &[self.repeat_while(self.boolean(true), body), handler]);
        steps.push(self.node(Kind::TryFinally, &[turns, self.when(self.temporary(must_close), close)]));
        Ok(self.block(&steps))
    }

    /// Lowers code that holds `using` declarations, if `using` is given: whether any has `await`.
    pub(super) fn disposing(
        &mut self,
        using: Option<bool>,
        body: impl FnOnce(&mut Self) -> Lowered<NodeId>,
    ) -> Lowered<NodeId> {
        let Some(is_async) = using else { return body(self) };
        let (list, into) = (self.new_temporary(), self.new_temporary());
        let outer = self.function.resources.replace(list);
        let body = body(self)?;
        self.function.resources = outer;

        let resources = self.temporary(list);
        let fail = self.node(Kind::FailResources, &[resources, self.temporary(into)]);
        let mut dispose = self.node(Kind::DisposeResources { into }, &[resources]);
        if is_async {
            let (wait, _) = self.suspend(Suspension::Await, self.temporary(into), None);
            dispose = self.repeat_while(dispose, self.node(Kind::TryCatch(into), &[wait, fail]));
        }
        let guarded = self.node(Kind::TryFinally, &[self.node(Kind::TryCatch(into), &[body, fail]), dispose]);
        Ok(self.block(&[self.store(list, self.leaf(Kind::NewResources)), guarded]))
    }

    pub(super) fn add_resource(&mut self, value: NodeId, is_async: bool, span: Span) -> Lowered<NodeId> {
        if is_async {
            self.allow_await(span)?;
        }
        let list = self.function.resources.expect("made for the enclosing statements");
        Ok(self.node(Kind::AddResource { is_async }, &[self.temporary(list), value]))
    }
}
