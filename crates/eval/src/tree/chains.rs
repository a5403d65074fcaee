//! Statements as chains, built last first, so that each knows what follows it.
//!
//! Within a chain, a `break`, a `continue` or the end of a branch is simply the node that comes
//! next. A loop or a `try` runs its body as an inner chain. A jump out of that is a word, which the
//! [`Boundary`] around the loop or `try` turns back into a node of the outer chain.
//!
//! A suspension leaves every chain that it is in, and each notes in a slot where to go on: at the
//! boundary that it came through, or just after the `await` or `yield` itself.

use pancake_parser::ast::{Kind, Label, NodeId, Resumption, Slot, Suspension};

use super::builder::{Builder, CHECK_INTERVAL};
use super::node::{Argument, Node, Operation};
use super::sink::{Next, Sink};
use super::variables::Constant;
use crate::call::Flow;
use crate::coroutine::resumption;
use crate::heap::{Frame, Raw};

/// A longer sequence is cut into inner chains, in case the compiler made no tail calls.
const LONGEST_SEQUENCE: usize = 256;

/// The rest of a chain, while it is being built.
#[derive(Clone, Copy)]
pub(super) struct Rest {
    pub next: Next,
    /// The most nodes that it can pass before it checks the stack.
    height: u32,
}

impl Rest {
    pub const END: Rest = Rest { next: Next(None), height: 0 };

    pub fn of(node: Node) -> Rest {
        Rest { next: Next(Some(node)), height: 0 }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Target {
    Break,
    Continue,
    Label(Label),
}

#[derive(Default)]
struct Chain {
    /// The targets in this chain that the inner chain being built jumps to, by their depths.
    exits: Vec<(u32, Next)>,
    /// Where it can be resumed, and the slot that says which.
    entries: Vec<Next>,
    place: Option<u32>,
}

#[derive(Default)]
pub(super) struct Chains {
    open: Vec<Chain>,
    /// What can be jumped to: how, in which open chain, and what comes next there.
    targets: Vec<(Target, usize, Rest)>,
}

/// The start of a chain that can suspend.
struct Resumable {
    place: u32,
    start: Next,
    entries: &'static [Next],
}

impl Operation for Resumable {
    fn run(&'static self, frame: Frame) -> Flow {
        let Some(entry) = frame.slot(self.place).raw().as_int() else { return self.start.run(frame) };
        frame.slot(self.place).set_raw(Raw::UNDEFINED);
        self.entries[entry as usize].run(frame)
    }
}

/// The slot and number by which a chain is resumed at some node.
#[derive(Clone, Copy)]
struct Bookmark(u32, i32);

impl Bookmark {
    #[inline(always)]
    fn set(self, frame: Frame) {
        frame.slot(self.0).set_raw(Raw::int(self.1));
    }
}

/// Where an inner chain's ways out rejoin the outer one.
#[derive(Clone, Copy)]
pub(super) struct Exits {
    next: Next,
    jumps: &'static [(u32, Next)],
    bookmark: Option<Bookmark>,
}

impl Exits {
    #[inline(always)]
    pub fn leave(&self, frame: Frame, result: Raw) -> Flow {
        if !result.is_abrupt() {
            self.next.run(frame)
        } else if result == Raw::RETURN {
            Ok(result)
        } else {
            self.jump(frame, result)
        }
    }

    #[inline(never)]
    fn jump(&self, frame: Frame, word: Raw) -> Flow {
        if word.is_suspension() {
            self.bookmark.inspect(|bookmark| bookmark.set(frame));
            return Ok(word);
        }
        match self.jumps.iter().find(|&&(target, _)| Raw::int(target as i32) == frame.result().raw()) {
            Some((_, next)) => next.run(frame),
            None => Ok(word),
        }
    }
}

pub(super) struct Boundary<T>(pub T, pub Exits);

impl<T: Operation> Operation for Boundary<T> {
    #[inline(always)]
    fn run(&'static self, frame: Frame) -> Flow {
        self.1.leave(frame, self.0.run(frame)?)
    }
}

/// Leaves with a word, and a value in the frame's result.
struct Leave {
    word: Raw,
    value: Argument,
}

impl Operation for Leave {
    fn run(&'static self, frame: Frame) -> Flow {
        frame.result().set_raw(self.value.get(frame)?);
        Ok(self.word)
    }
}

struct Suspend {
    leave: Leave,
    bookmark: Bookmark,
    position: u32,
}

impl Suspend {
    #[inline(always)]
    fn keep_place(&self, frame: Frame, word: Raw) -> Raw {
        self.bookmark.set(frame);
        frame.position().set(self.position);
        word
    }
}

impl Operation for Suspend {
    fn run(&'static self, frame: Frame) -> Flow {
        self.leave.run(frame).map(|word| self.keep_place(frame, word))
    }
}

/// An `await`. If its function would be the very next thing to run, it just goes on.
struct Await {
    suspend: Suspend,
    into: Slot,
    next: Next,
}

impl Operation for Await {
    fn run(&'static self, frame: Frame) -> Flow {
        let word = self.suspend.leave.run(frame)?;
        match value_at_once(frame) {
            Some(value) => {
                frame.slot(self.into.0).set_raw(value);
                self.next.run(frame)
            }
            None => Ok(self.suspend.keep_place(frame, word)),
        }
    }
}

#[inline(never)]
fn value_at_once(frame: Frame) -> Option<Raw> {
    frame
        .vm()
        .would_resume_at_once(frame)
        .then(|| frame.closure().code.realm.awaited_value(frame.result().raw()))?
}

/// Takes the value that a function was resumed with.
struct Receive {
    into: Slot,
    mode: Option<Slot>,
    next: Next,
}

impl Operation for Receive {
    fn run(&'static self, frame: Frame) -> Flow {
        match (self.mode, resumption()) {
            (Some(mode), how) => frame.slot(mode.0).set_raw(Raw::int(how as i32)),
            (None, Resumption::Next) => {}
            (None, Resumption::Return) => return Ok(Raw::RETURN),
            (None, Resumption::Throw) => return Err(frame.vm().throw(frame.result().get())),
        }
        frame.slot(self.into.0).set_raw(frame.result().raw());
        self.next.run(frame)
    }
}

impl Builder {
    pub fn function_body(&mut self) -> Node {
        self.inner_chain(self.function.body)
    }

    pub fn inner_chain(&mut self, id: NodeId) -> Node {
        self.chain(|builder| builder.statement(id, Rest::END))
    }

    /// Builds an inner chain.
    pub fn chain(&mut self, build: impl FnOnce(&mut Builder) -> Rest) -> Node {
        self.chains.open.push(Chain::default());
        let start = build(self).next;
        let Chain { entries, place, .. } = self.chains.open.pop().expect("it was pushed above");
        match place {
            Some(place) => self.node(Resumable { place, start, entries: self.code.arena.slice(&entries) }),
            None => self.as_node(start),
        }
    }

    pub fn as_node(&self, next: Next) -> Node {
        next.0.unwrap_or_else(|| self.node(Constant(Raw::UNDEFINED)))
    }

    fn current_chain(&mut self) -> &mut Chain {
        self.chains.open.last_mut().expect("all building is within a chain")
    }

    /// Makes a node that the chain can be resumed at. It is the second that `build` gives.
    fn resumable(&mut self, build: impl FnOnce(&mut Builder, Bookmark) -> (Node, Node)) -> Node {
        let place = self.current_chain().place.unwrap_or_else(|| self.new_slot());
        self.current_chain().place = Some(place);
        let bookmark = Bookmark(place, self.current_chain().entries.len() as i32);
        self.current_chain().entries.push(Next(None));
        let (node, entry) = build(self, bookmark);
        self.current_chain().entries[bookmark.1 as usize] = Next(Some(entry));
        node
    }

    /// Puts in the chain what `build` makes of the inner chains built since the last call.
    pub fn boundary(
        &mut self,
        suspends: bool,
        rest: Rest,
        build: impl FnOnce(&mut Builder, Exits) -> Node,
    ) -> Rest {
        let jumps = std::mem::take(&mut self.current_chain().exits);
        let exits = Exits { next: rest.next, jumps: self.code.arena.slice(&jumps), bookmark: None };
        let node = match suspends {
            false => build(self, exits),
            true => self.resumable(|builder, bookmark| {
                let node = build(builder, Exits { bookmark: Some(bookmark), ..exits });
                (node, node)
            }),
        };
        // The jumps lead to chains of any height.
        if jumps.is_empty() { self.before(node, [rest]) } else { Rest::of(self.checking_stack(node)) }
    }

    /// A node that goes on to one of `rests`.
    pub fn before(&self, node: Node, rests: impl IntoIterator<Item = Rest>) -> Rest {
        let height = 1 + rests.into_iter().map(|rest| rest.height).max().unwrap_or(0);
        if height < CHECK_INTERVAL {
            Rest { next: Next(Some(node)), height }
        } else {
            Rest::of(self.checking_stack(node))
        }
    }

    /// Builds something within which `target` means `rest`.
    pub fn with_target<T>(&mut self, target: Target, rest: Rest, build: impl FnOnce(&mut Builder) -> T) -> T {
        self.chains.targets.push((target, self.chains.open.len() - 1, rest));
        let built = build(self);
        self.chains.targets.pop();
        built
    }

    fn jump(&mut self, target: Target) -> Rest {
        let depth =
            self.chains.targets.iter().rposition(|known| known.0 == target).expect("the parser checked it");
        let (_, chain, rest) = self.chains.targets[depth];
        if chain == self.chains.open.len() - 1 {
            return rest;
        }
        let exits = &mut self.chains.open[chain].exits;
        if exits.iter().all(|&(known, _)| known != depth as u32) {
            exits.push((depth as u32, rest.next));
        }
        let value = Argument::node(self.node(Constant(Raw::int(depth as i32))));
        Rest::of(self.node(Leave { word: Raw::JUMP, value }))
    }

    pub fn statement(&mut self, id: NodeId, rest: Rest) -> Rest {
        self.nested(rest, |builder| builder.statement_of_kind(id, rest))
    }

    fn statement_of_kind(&mut self, id: NodeId, rest: Rest) -> Rest {
        let children = self.children(id);
        match self.kind(id) {
            Kind::Sequence => self.sequence(children, rest),
            Kind::Scope(scope) => {
                let body = self.statement(children[0], rest);
                self.enter_scope(scope, body.next).0.map_or(body, |node| self.before(node, [body]))
            }
            Kind::If => {
                let (yes, no) = (self.statement(children[1], rest), self.statement(children[2], rest));
                self.branch(children[0], yes, no)
            }
            Kind::Labeled(label) => {
                self.with_target(Target::Label(label), rest, |b| b.statement(children[0], rest))
            }
            Kind::Statement { point, end } => self.probing_statement(point, self.position(id), end, rest),
            Kind::Break => self.jump(Target::Break),
            Kind::Continue => self.jump(Target::Continue),
            Kind::Jump(label) => self.jump(Target::Label(label)),
            // The result of the outermost chain is the function's.
            Kind::Return if self.chains.open.len() == 1 => Rest::of(self.value(children[0])),
            Kind::Return => {
                let value = self.argument(children[0]);
                Rest::of(self.node(Leave { word: Raw::RETURN, value }))
            }
            Kind::Loop { test_first } => self.repeat(id, test_first, rest),
            Kind::Switch => self.switch(id, rest),
            Kind::TryCatch(slot) => self.try_catch(id, slot, rest),
            Kind::TryFinally => self.try_finally(id, rest),
            Kind::Closing(iterator) => self.closing(id, iterator, rest),
            Kind::Suspend { reason, into, mode } => {
                self.suspend(id, reason, Receive { into, mode, next: rest.next }, rest)
            }
            Kind::Undefined
            | Kind::Temporary(_)
            | Kind::Variable { checked: false, .. }
            | Kind::String(_) => rest,
            _ => {
                let node = self.expression(id, Sink::Then(rest.next));
                self.before(node, [rest])
            }
        }
    }

    pub fn branch(&mut self, test: NodeId, yes: Rest, no: Rest) -> Rest {
        match self.kind(test) {
            Kind::Boolean(true) => yes,
            _ => {
                let node = self.expression(test, Sink::Branch(yes.next, no.next));
                self.before(node, [yes, no])
            }
        }
    }

    fn sequence(&mut self, statements: &[NodeId], rest: Rest) -> Rest {
        if statements.len() <= LONGEST_SEQUENCE {
            return statements.iter().rfold(rest, |rest, &statement| self.statement(statement, rest));
        }
        statements.chunks(statements.len().div_ceil(LONGEST_SEQUENCE).max(LONGEST_SEQUENCE)).rfold(
            rest,
            |rest, part| {
                let inner = self.chain(|builder| builder.sequence(part, Rest::END));
                let suspends = part.iter().any(|&id| self.script.node(id).suspends);
                self.boundary(suspends, rest, |builder, exits| builder.node(Boundary(inner, exits)))
            },
        )
    }

    fn suspend(&mut self, id: NodeId, reason: Suspension, receive: Receive, rest: Rest) -> Rest {
        let word = match reason {
            Suspension::Start => Raw::START,
            Suspension::Await => Raw::AWAIT,
            Suspension::Yield => Raw::YIELD,
            Suspension::YieldResult => Raw::YIELD_RESULT,
        };
        let (value, position) = (self.argument(self.children(id)[0]), self.position(id));
        let (into, may_go_on) = (receive.into, reason == Suspension::Await && receive.mode.is_none());
        let entry = self.as_node(self.before(self.node(receive), [rest]).next);
        let node = self.resumable(|builder, bookmark| {
            let suspend = Suspend { leave: Leave { word, value }, bookmark, position };
            (
                if may_go_on {
                    builder.node(Await { suspend, into, next: rest.next })
                } else {
                    builder.node(suspend)
                },
                entry,
            )
        });
        self.before(node, may_go_on.then_some(rest))
    }

    /// A `Sequence`, `If` or `Scope` whose value is used.
    pub fn control_expression(&mut self, id: NodeId, sink: Sink) -> Node {
        let children = self.children(id);
        let start = match (self.kind(id), children.split_last()) {
            (Kind::If, _) => {
                let [yes, no] =
                    [children[1], children[2]].map(|branch| Rest::of(self.expression(branch, sink)));
                self.branch(children[0], yes, no).next
            }
            (Kind::Scope(scope), _) => {
                let body = self.expression(children[0], sink);
                self.enter_scope(scope, Next(Some(body)))
            }
            (_, Some((&last, statements))) => {
                let last = Rest::of(self.expression(last, sink));
                self.sequence(statements, last).next
            }
            (_, None) => return self.consume(self.as_node(Next(None)), sink),
        };
        self.as_node(start)
    }

    /// Any other statement where a value is wanted, which is then `undefined`.
    pub fn statement_as_expression(&mut self, id: NodeId, sink: Sink) -> Node {
        assert!(!matches!(sink, Sink::Then(_)) || self.is_control(id), "no node for {:?}", self.kind(id));
        let rest = Rest::of(self.consume(self.as_node(Next(None)), sink));
        let start = self.statement(id, rest).next;
        self.as_node(start)
    }

    fn is_control(&self, id: NodeId) -> bool {
        use Kind::{Closing, Labeled, Loop, Switch, TryCatch, TryFinally};
        matches!(self.kind(id), Labeled(_) | Loop { .. } | Switch | TryCatch(_) | TryFinally | Closing(_))
    }
}
