//! Functions that suspend: generators, async functions and async generators.
//!
//! A suspended function is a copy of its slots, and nothing else. To resume it, the slots go back
//! on the stack and its body runs from the top; each resumable node skips to the place it kept.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;

use pancake_parser::ast::Resumption;

use crate::call::Flow;
use crate::heap::{Frame, Link, Raw, SavedFrame};
use crate::{
    Awaiter, Capability, Completion, Core, Field, Handle, Object, Payload, Promise, Value, Vm, Word, Work,
    key, trace_fields,
};

thread_local! {
    /// How the function being resumed is. The value is in its frame's result.
    static RESUMPTION: Cell<Resumption> = const { Cell::new(Resumption::Next) };
}

#[inline]
pub(crate) fn resumption() -> Resumption {
    RESUMPTION.get()
}

/// How a run of a body ended.
pub(crate) enum Outcome {
    /// With one of the suspension words of [`Raw`].
    Suspended(Raw, Value),
    Returned(Value),
}

impl SavedFrame {
    /// Looks at how the body ended in `frame`, and saves the frame if it will go on.
    #[inline]
    pub(crate) fn conclude(&self, frame: Frame, result: Flow) -> Completion<Outcome> {
        if let Ok(word) = result
            && word.is_suspension()
        {
            self.save(frame);
            return Ok(Outcome::Suspended(word, frame.result().get()));
        }
        self.discard();
        Ok(Outcome::Returned(frame.returned(result?).root()))
    }

    #[inline]
    pub(crate) fn resume(&self, vm: &Vm, how: Resumption, value: &Value) -> Completion<Outcome> {
        vm.poll()?;
        let caller = Frame::current();
        let frame = self.restore().ok_or_else(|| vm.stack_overflow())?;
        frame.make_current();
        frame.result().set(value);
        RESUMPTION.set(how);
        let outcome = self.conclude(frame, frame.closure().code.body.get().run(frame));
        frame.pop(caller);
        outcome
    }
}

impl Frame {
    /// Binds a generator's parameters, and makes its object.
    pub(crate) fn start_generator(self, is_async: bool) -> Flow {
        let (vm, code) = (self.vm(), self.closure().code);
        code.body.get().run(self)?;
        let fallback = if is_async { Core::AsyncGeneratorPrototype } else { Core::GeneratorPrototype };
        let prototype = vm.get(&self.function().handle(), key!("prototype"))?;
        let prototype = prototype.as_object().cloned().unwrap_or_else(|| code.realm.core(fallback).handle());
        let frame = SavedFrame::default();
        frame.save(self);
        let state = Cell::new(State::NotStarted);
        Ok(if is_async {
            Object::with_payload(
                Some(&prototype),
                AsyncGenerator { frame, state, requests: RefCell::default() },
            )
            .word()
        } else {
            Object::with_payload(Some(&prototype), Generator { frame, state }).word()
        })
    }

    /// Makes a module's functions, and gives the word of its suspended [`AsyncCall`].
    pub(crate) fn start_module(self) -> Flow {
        self.closure().code.body.get().run(self)?;
        let call = AsyncCall::create(&self.vm().new_own_capability());
        call.frame.save(self);
        Ok(call.word())
    }

    /// Runs an async function up to its first `await`, and gives its promise.
    pub(crate) fn start_async(self) -> Flow {
        let vm = self.vm();
        let result = self.closure().code.body.get().run(self);
        let promise = vm.new_own_capability();
        if matches!(result, Ok(word) if word.is_suspension()) {
            let call = AsyncCall::create(&promise);
            call.proceed(vm, call.frame.conclude(self, result))?;
        } else {
            promise.settle(vm, result.map(|word| self.returned(word).root()))?;
        }
        Ok(promise.word())
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    NotStarted,
    Suspended,
    /// For an async generator, also while it awaits.
    Running,
    /// An async generator that has finished is awaiting the value given to `return`.
    Returning,
    Finished,
}

/// The payload of a generator object.
pub struct Generator {
    frame: SavedFrame,
    state: Cell<State>,
}

trace_fields!(Generator { frame });

impl Payload for Generator {}

pub enum GeneratorStep {
    Yielded(Value),
    /// An iterator result from `yield*`, to be passed on as it is. It is not done.
    Delegated(Value),
    Returned(Value),
}

impl Generator {
    pub fn is_finished(&self) -> bool {
        self.state.get() == State::Finished
    }

    /// `next`, `throw` or `return`.
    #[inline]
    pub fn resume(&self, vm: &Vm, how: Resumption, value: &Value) -> Completion<GeneratorStep> {
        match (self.state.get(), how) {
            (State::Running, _) => return Err(vm.type_error("Generator is already running")),
            (State::Suspended, _) | (State::NotStarted, Resumption::Next) => {}
            _ => {
                self.state.set(State::Finished);
                self.frame.discard();
                return match how {
                    Resumption::Next => Ok(GeneratorStep::Returned(Value::UNDEFINED)),
                    Resumption::Return => Ok(GeneratorStep::Returned(value.clone())),
                    Resumption::Throw => Err(vm.throw(value.clone())),
                };
            }
        }
        self.state.set(State::Running);
        let outcome = self.frame.resume(vm, how, value);
        self.state.set(if matches!(outcome, Ok(Outcome::Suspended(..))) {
            State::Suspended
        } else {
            State::Finished
        });
        Ok(match outcome? {
            Outcome::Suspended(Raw::YIELD_RESULT, result) => GeneratorStep::Delegated(result),
            Outcome::Suspended(_, value) => GeneratorStep::Yielded(value),
            Outcome::Returned(value) => GeneratorStep::Returned(value),
        })
    }
}

/// A call of an async function that has awaited, or a module's top level.
pub(crate) struct AsyncCall {
    pub frame: SavedFrame,
    result: Field<Capability>,
}

trace_fields!(AsyncCall { frame, result });

impl AsyncCall {
    pub fn create(result: &Capability) -> Handle<AsyncCall> {
        Handle::new(AsyncCall { frame: SavedFrame::default(), result: Field::new(result) })
    }

    pub fn promise(&self) -> Object {
        self.result.get().promise()
    }
}

/// Arranges for `function` to be resumed after each `await`. Returns any other outcome.
#[inline]
fn wait(
    vm: &Vm,
    frame: &SavedFrame,
    function: &Value,
    mut outcome: Completion<Outcome>,
) -> Completion<Option<Outcome>> {
    loop {
        let awaited = match outcome? {
            Outcome::Suspended(Raw::AWAIT, awaited) => awaited,
            other => return Ok(Some(other)),
        };
        match vm.attempt(vm.resume_after(&awaited, function))? {
            Ok(()) => return Ok(None),
            Err(error) => outcome = frame.resume(vm, Resumption::Throw, &error),
        }
    }
}

impl Handle<AsyncCall> {
    pub(crate) fn proceed(&self, vm: &Vm, outcome: Completion<Outcome>) -> Completion<()> {
        let result = match wait(vm, &self.frame, &self.to_opaque(), outcome) {
            Ok(None) => return Ok(()),
            Ok(Some(Outcome::Returned(value) | Outcome::Suspended(_, value))) => Ok(value),
            Err(thrown) => Err(thrown),
        };
        self.result.get().settle(vm, result)
    }
}

struct Request {
    how: Resumption,
    value: Field,
    promise: Field<Object>,
}

trace_fields!(Request { value, promise });

/// The payload of an async generator object.
pub struct AsyncGenerator {
    frame: SavedFrame,
    state: Cell<State>,
    requests: RefCell<VecDeque<Request>>,
}

trace_fields!(AsyncGenerator { frame, requests });

impl Payload for AsyncGenerator {}

impl AsyncGenerator {
    /// `next`, `throw` or `return` on `this`, the object of this payload. Gives the promise.
    pub fn request(&self, vm: &Vm, this: &Value, how: Resumption, value: &Value) -> Completion<Object> {
        let promise = vm.new_promise();
        self.requests.borrow_mut().push_back(Request {
            how,
            value: Field::new(value),
            promise: Field::new(&promise),
        });
        self.serve(vm, this)?;
        Ok(promise)
    }

    /// Works through the requests until there are none or it has to wait.
    fn serve(&self, vm: &Vm, this: &Value) -> Completion<()> {
        while !matches!(self.state.get(), State::Running | State::Returning) {
            let next = self.requests.borrow().front().map(|request| (request.how, request.value.get()));
            let Some((how, value)) = next else { break };
            if self.state.get() == State::Suspended
                || (self.state.get(), how) == (State::NotStarted, Resumption::Next)
            {
                self.state.set(State::Running);
                self.proceed(vm, this, self.frame.resume(vm, how, &value))?;
                continue;
            }
            self.frame.discard();
            self.state.set(State::Returning);
            let answer = match how {
                Resumption::Next => Ok(Value::UNDEFINED),
                Resumption::Throw => Err(value),
                Resumption::Return => match vm.attempt(vm.resume_after(&value, this))? {
                    Ok(()) => break,
                    Err(error) => Err(error),
                },
            };
            self.answer(vm, answer, State::Finished)?;
        }
        Ok(())
    }

    fn proceed(&self, vm: &Vm, this: &Value, outcome: Completion<Outcome>) -> Completion<()> {
        match vm.attempt(wait(vm, &self.frame, this, outcome))? {
            Ok(None) => Ok(()),
            Ok(Some(Outcome::Suspended(_, value))) => self.answer(vm, Ok(value), State::Suspended),
            Ok(Some(Outcome::Returned(value))) => self.answer(vm, Ok(value), State::Finished),
            Err(error) => self.answer(vm, Err(error), State::Finished),
        }
    }

    /// Settles the oldest request. That can run JavaScript, which must still find it busy.
    fn answer(&self, vm: &Vm, answer: Result<Value, Value>, then: State) -> Completion<()> {
        let promise = self.requests.borrow_mut().pop_front().map(|request| request.promise.get());
        match (promise, answer) {
            (Some(promise), Ok(value)) => {
                vm.resolve_promise(&promise, &vm.iterator_result(&value, then == State::Finished).into())?;
            }
            (Some(promise), Err(error)) => vm.reject_promise(&promise, &error),
            (None, _) => {}
        }
        self.state.set(then);
        Ok(())
    }
}

/// The frame of an async call or an async generator.
fn saved_frame<'a>(function: Raw) -> Option<&'a SavedFrame> {
    let generator = || Some(&function.as_object()?.payload::<AsyncGenerator>()?.frame);
    function.downcast::<AsyncCall>().map(|call| &call.frame).or_else(generator)
}

/// The work of going on with a function that awaits.
pub(crate) fn resuming(function: Raw) -> Work {
    let work = |frame: &SavedFrame| {
        let [callee, _] = frame.callee_and_this()?;
        let awaiter =
            Awaiter { id: function.bits(), location: callee.as_object()?.location(frame.position.get()) };
        Some(Work { awaiter: Some(awaiter), ..Work::calling(callee.root()) })
    };
    saved_frame(function).and_then(work).unwrap_or_default()
}

impl Vm {
    /// The suspended functions that wait, each on the one before, for the job that is running.
    pub(crate) fn awaiting_frames<'a>(&self) -> impl Iterator<Item = &'a SavedFrame> {
        /// Promises can be resolved with one another in a ring.
        const LONGEST: usize = 1000;
        let follower = |&word: &Raw| {
            let promise = match (word.downcast::<AsyncCall>(), word.root().payload::<AsyncGenerator>()) {
                (Some(call), _) => call.promise(),
                (_, Some(generator)) => generator.requests.borrow().front()?.promise.get(),
                _ => word.as_object()?.handle(),
            };
            promise.payload::<Promise>()?.sole_follower()
        };
        std::iter::successors(Some(self.jobs.running.raw()), follower).take(LONGEST).filter_map(saved_frame)
    }

    /// Goes on with a function whose `await` has settled.
    pub(crate) fn resume_awaiting(
        &self,
        function: &Value,
        value: Value,
        is_rejected: bool,
    ) -> Completion<()> {
        let how = if is_rejected { Resumption::Throw } else { Resumption::Next };
        let resume = |frame: &SavedFrame| {
            self.jobs.is_resuming.set(true);
            let outcome = frame.resume(self, how, &value);
            self.jobs.is_resuming.set(false);
            outcome
        };
        if let Some(call) = Link::<AsyncCall>::downcast(function.word()) {
            return call.root().proceed(self, resume(&call.frame));
        }
        let generator = function.payload::<AsyncGenerator>().expect("nothing else awaits");
        if generator.state.get() == State::Returning {
            generator.answer(self, if is_rejected { Err(value) } else { Ok(value) }, State::Finished)?;
        } else {
            generator.proceed(self, function, resume(&generator.frame))?;
        }
        generator.serve(self, function)
    }
}
