//! Promises, as far as `await` and modules need them. Their methods are in the standard library.
//!
//! A promise of our own making is resolved directly, with no resolving functions, and a suspended
//! function waits on a promise as itself, with no closure and no promise of its own.

use std::cell::{Cell, RefCell};

use crate::heap::{CellKind, Link, ObjectCell, Raw};
use crate::jobs::Job;
use crate::object::{Family, Shape};
use crate::{
    Assumptions, Call, Completion, Core, Event, Field, Handle, NativeFunction, Object, Payload, RealmData,
    Value, Vm, WellKnown, Word, Work, key, trace_fields,
};

pub enum PromiseState {
    Pending,
    Fulfilled(Value),
    Rejected(Value),
}

/// What the host's tracker is told of a promise.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rejection {
    /// It was rejected with no handler.
    Unhandled,
    /// Such a promise has now been given one.
    Handled,
}

#[derive(Clone, Copy, PartialEq, Eq, Default)]
enum Status {
    #[default]
    Pending,
    Fulfilled,
    Rejected,
}

#[derive(Default)]
pub struct Promise {
    status: Cell<Status>,
    is_handled: Cell<bool>,
    value: Field,
    waiting: RefCell<Waiting>,
}

/// Most promises get one reaction.
#[derive(Default)]
enum Waiting {
    #[default]
    None,
    One(Reaction),
    Many(Vec<Reaction>),
}

impl crate::Trace for Waiting {
    fn trace(&self, tracer: &mut crate::Tracer) {
        match self {
            Waiting::None => {}
            Waiting::One(reaction) => reaction.trace(tracer),
            Waiting::Many(reactions) => reactions.trace(tracer),
        }
    }
}

trace_fields!(Promise { value, waiting });

impl Payload for Promise {}

impl Promise {
    pub fn state(&self) -> PromiseState {
        match self.status.get() {
            Status::Pending => PromiseState::Pending,
            Status::Fulfilled => PromiseState::Fulfilled(self.value.get()),
            Status::Rejected => PromiseState::Rejected(self.value.get()),
        }
    }

    pub fn is_handled(&self) -> bool {
        self.is_handled.get()
    }

    /// The suspended function or the promise that this one's outcome goes on to, if there is just one.
    pub(crate) fn sole_follower(&self) -> Option<Raw> {
        let Waiting::One(reaction) = &*self.waiting.borrow() else { return None };
        let resolved_by =
            |reject: &Field| Some(partner_of(reject.raw().as_object()?)?.as_native()?.held()?.raw());
        resolved_by(&reaction.on_rejected)
            .filter(|promise| promise.is_object())
            .or(Some(reaction.target.raw()))
    }

    fn of(object: &Object) -> &Promise {
        object.payload().expect("the caller checked that this is a promise")
    }
}

pub(crate) struct Reaction {
    /// A function, `undefined`, or `EMPTY` if the target is a suspended function.
    on_fulfilled: Field,
    on_rejected: Field,
    /// That function, or the word of a [`Capability`], or a number for the handler, or `undefined`.
    pub target: Field,
    pub context: Field,
}

trace_fields!(Reaction { on_fulfilled, on_rejected, target, context });

impl Reaction {
    /// What it will run. While the promise is pending, that is its first handler.
    pub fn work(&self, is_rejected: Option<bool>) -> Work {
        if self.on_fulfilled.raw() == Raw::EMPTY {
            return crate::coroutine::resuming(self.target.raw());
        }
        let is_rejected = is_rejected.unwrap_or(self.on_fulfilled.raw() == Raw::UNDEFINED);
        Work::calling(if is_rejected { self.on_rejected.get() } else { self.on_fulfilled.get() })
    }
}

/// <https://tc39.es/ecma262/#sec-promisecapability-records>
///
/// It is one word, so a cell holds it as a `Field<Capability>`: a promise of our own making, which
/// its holder settles at most once, or else a cell with a promise and its two functions.
#[derive(Clone)]
pub struct Capability(Value);

#[derive(Default)]
struct Resolvers {
    promise: Field,
    resolve: Field,
    reject: Field,
}

trace_fields!(Resolvers { promise, resolve, reject });

impl Word for Capability {
    fn word(&self) -> Raw {
        self.0.word()
    }

    fn from_word(word: Raw) -> Capability {
        Capability(word.root())
    }
}

impl Capability {
    fn resolvers(&self) -> Option<&Resolvers> {
        self.word().downcast()
    }

    pub fn promise(&self) -> Object {
        Object::from_word(self.resolvers().map_or(self.word(), |resolvers| resolvers.promise.raw()))
    }

    pub fn resolve(&self, vm: &Vm, value: &Value) -> Completion<()> {
        match self.resolvers() {
            Some(resolvers) => vm.call_with(&resolvers.resolve.get(), &Value::UNDEFINED, [value]).map(drop),
            None => vm.resolve_promise(&self.promise(), value),
        }
    }

    pub fn reject(&self, vm: &Vm, reason: &Value) -> Completion<()> {
        if let Some(resolvers) = self.resolvers() {
            return vm.call_with(&resolvers.reject.get(), &Value::UNDEFINED, [reason]).map(drop);
        }
        vm.reject_promise(&self.promise(), reason);
        Ok(())
    }

    /// Resolves with a value, or rejects with what was thrown.
    pub fn settle(&self, vm: &Vm, outcome: Completion<Value>) -> Completion<()> {
        vm.attempt(outcome)?.map_or_else(|reason| self.reject(vm, &reason), |value| self.resolve(vm, &value))
    }

    /// The resolve and reject functions. From here on it may be settled more than once.
    pub fn functions(&mut self, vm: &Vm) -> (Value, Value) {
        if let Some(resolvers) = self.resolvers() {
            return (resolvers.resolve.get(), resolvers.reject.get());
        }
        let (resolve, reject) = vm.resolving_functions(&self.promise());
        let resolvers = Resolvers {
            promise: Field::new(&self.0),
            resolve: Field::new(&resolve),
            reject: Field::new(&reject),
        };
        self.0 = Link::new(resolvers).raw().root();
        (resolve, reject)
    }
}

/// A resolve function holds its promise, until it or its reject function, which holds it, is called.
fn take_unresolved(resolve: &ObjectCell) -> Option<Object> {
    let held = resolve.as_native()?.held()?;
    let promise = held.raw().as_object()?.handle();
    held.set_raw(Raw::UNDEFINED);
    Some(promise)
}

fn partner_of(reject: &ObjectCell) -> Option<&ObjectCell> {
    reject.as_native().filter(|_| reject.is_native(reject_function))?.held()?.raw().as_object()
}

fn resolve_function(vm: &Vm, call: Call) -> Completion<Value> {
    if let Some(promise) = take_unresolved(call.callee()) {
        vm.resolve_promise(&promise, call.arg(0))?;
    }
    Ok(Value::UNDEFINED)
}

fn reject_function(vm: &Vm, call: Call) -> Completion<Value> {
    if let Some(promise) = partner_of(call.callee()).and_then(take_unresolved) {
        vm.reject_promise(&promise, call.arg(0));
    }
    Ok(Value::UNDEFINED)
}

fn capability_executor(vm: &Vm, call: Call) -> Completion<Value> {
    let resolvers = call.captures::<Resolvers>();
    if resolvers.resolve.raw() != Raw::UNDEFINED || resolvers.reject.raw() != Raw::UNDEFINED {
        return Err(vm.type_error("Promise executor has already been invoked with non-undefined arguments"));
    }
    resolvers.resolve.set(call.arg(0));
    resolvers.reject.set(call.arg(1));
    Ok(Value::UNDEFINED)
}

impl Link<RealmData> {
    /// The payload of a promise of this realm whose `constructor`, species and `then` are as they
    /// were made, so that nobody can tell whether they are looked up.
    #[inline(always)]
    pub(crate) fn as_plain_promise<'a>(self, word: Raw) -> Option<&'a Promise> {
        let object = word.as_object().filter(|object| object.shape().raw() == self.promise_shape.raw())?;
        let examine = |assume: &Assumptions| {
            let [class, prototype] =
                [Core::Promise, Core::PromisePrototype].map(|core| self.core(core).handle());
            assume.has_value(&prototype, key!("constructor"), &class)
                && assume.has_method(&prototype, key!("then"), self.vm().library.promise_then)
                && assume.has_getter(&class, WellKnown::Species.key(), self.vm().library.species_getter)
        };
        object.payload().filter(|_| self.plain_promises.hold(examine))
    }

    /// What `await` would give a turn later, if that is known now.
    #[inline]
    pub(crate) fn awaited_value(self, word: Raw) -> Option<Raw> {
        if !word.is_object() {
            return Some(word);
        }
        self.as_plain_promise(word).filter(|it| it.status.get() == Status::Fulfilled).map(|it| it.value.raw())
    }
}

impl Vm {
    /// Whether it is a promise of the current realm on which `then` would do only what the spec says.
    #[inline]
    pub fn is_plain_promise(&self, value: &Value) -> bool {
        self.current_realm().as_plain_promise(value.word()).is_some()
    }

    /// A pending promise of the current realm.
    pub fn new_promise(&self) -> Object {
        let realm = self.current_realm();
        let shape = realm
            .promise_shape
            .get_or(|| Shape::root(realm.core(Core::PromisePrototype).raw(), Family::Plain, 0));
        ObjectCell::create_with_payload(CellKind::Payload, shape, Promise::default()).handle()
    }

    /// A capability for a new promise of the current realm.
    pub fn new_own_capability(&self) -> Capability {
        Capability(self.new_promise().into())
    }

    /// <https://tc39.es/ecma262/#sec-newpromisecapability>
    pub fn new_capability(&self, constructor: &Value) -> Completion<Capability> {
        if constructor.word() == self.current_realm().core(Core::Promise).raw() {
            return Ok(self.new_own_capability());
        }
        let resolvers = Handle::new(Resolvers::default());
        let executor = self.new_closure(key!(""), 2, capability_executor, &resolvers);
        resolvers.promise.set(&self.construct(constructor, &[executor.into()])?.into());
        if !resolvers.resolve.get().is_callable() || !resolvers.reject.get().is_callable() {
            return Err(self.type_error("Promise resolve or reject function is not callable"));
        }
        Ok(Capability(resolvers.to_opaque()))
    }

    /// <https://tc39.es/ecma262/#sec-createresolvingfunctions>
    pub fn resolving_functions(&self, promise: &Object) -> (Value, Value) {
        let realm = self.current_realm();
        let resolve = NativeFunction::holding(realm, resolve_function, promise.word());
        (resolve.root(), NativeFunction::holding(realm, reject_function, resolve).root())
    }

    /// What a resolve function does on its first call. Only a stop makes it fail.
    pub fn resolve_promise(&self, promise: &Object, value: &Value) -> Completion<()> {
        let then = match value.as_object() {
            Some(object) if object == promise => {
                Err(self.type_error("Chaining cycle detected for promise #<Promise>"))
            }
            Some(object) => self.get(object, key!("then")),
            None => Ok(Value::UNDEFINED),
        };
        match self.attempt(then)? {
            Ok(then) if then.is_callable() => {
                let job = Job::Adopt {
                    promise: Field::new(promise),
                    thenable: Field::new(value),
                    then: Field::new(&then),
                    context: self.jobs.context.clone(),
                };
                self.enqueue(job, "a promise was resolved with a thenable", None);
            }
            Ok(_) => self.settle(promise, Status::Fulfilled, value),
            Err(reason) => self.reject_promise(promise, &reason),
        }
        Ok(())
    }

    pub fn reject_promise(&self, promise: &Object, reason: &Value) {
        self.settle(promise, Status::Rejected, reason);
    }

    fn settle(&self, object: &Object, status: Status, value: &Value) {
        let promise = Promise::of(object);
        if promise.status.get() != Status::Pending {
            return;
        }
        promise.status.set(status);
        promise.value.set(value);
        self.observe(|| Event::Settle(object));
        if status == Status::Rejected && !promise.is_handled() {
            self.host().track_rejection(self, object, Rejection::Unhandled);
        }
        match promise.waiting.take() {
            Waiting::None => {}
            Waiting::One(reaction) => self.enqueue_reaction(reaction, object, promise),
            Waiting::Many(reactions) => {
                reactions.into_iter().for_each(|reaction| self.enqueue_reaction(reaction, object, promise))
            }
        }
    }

    #[inline(always)]
    fn enqueue_reaction(&self, reaction: Reaction, object: &Object, settled: &Promise) {
        let is_rejected = settled.status.get() == Status::Rejected;
        let cause = if is_rejected { "a promise was rejected" } else { "a promise was fulfilled" };
        self.enqueue(Job::React { reaction, value: settled.value.clone(), is_rejected }, cause, Some(object));
    }

    #[inline(always)]
    fn add_reaction(&self, object: &Object, reaction: Reaction) {
        let promise = Promise::of(object);
        if !promise.is_handled.replace(true) && promise.status.get() == Status::Rejected {
            self.host().track_rejection(self, object, Rejection::Handled);
        }
        if promise.status.get() != Status::Pending {
            return self.enqueue_reaction(reaction, object, promise);
        }
        self.observe(|| Event::React(Work { promise: Some(object.clone()), ..reaction.work(None) }));
        promise.waiting.replace(match promise.waiting.take() {
            Waiting::None => Waiting::One(reaction),
            Waiting::One(first) => Waiting::Many(vec![first, reaction]),
            Waiting::Many(mut reactions) => {
                crate::charge(size_of::<Reaction>());
                reactions.push(reaction);
                Waiting::Many(reactions)
            }
        });
    }

    /// <https://tc39.es/ecma262/#sec-performpromisethen>. The object has a [`Promise`] payload.
    pub fn perform_then(
        &self,
        promise: &Object,
        on_fulfilled: &Value,
        on_rejected: &Value,
        result: Option<&Capability>,
    ) {
        let handler = |value: &Value| if value.is_callable() { Field::new(value) } else { Field::default() };
        let target = result.map_or_else(Field::default, |result| Field::new(&result.0));
        self.add_reaction(
            promise,
            Reaction {
                on_fulfilled: handler(on_fulfilled),
                on_rejected: handler(on_rejected),
                target,
                context: self.jobs.context.clone(),
            },
        );
    }

    /// As `perform_then`, for handlers that many promises share: each also gets the number.
    pub fn perform_numbered_then(
        &self,
        promise: &Object,
        [on_fulfilled, on_rejected]: &[Value; 2],
        number: u32,
    ) {
        let (on_fulfilled, on_rejected) = (Field::new(on_fulfilled), Field::new(on_rejected));
        let (target, context) = (Field::from_raw(Raw::unsigned(number)), self.jobs.context.clone());
        self.add_reaction(promise, Reaction { on_fulfilled, on_rejected, target, context });
    }

    /// <https://tc39.es/ecma262/#sec-promise-resolve>
    pub fn promise_resolve(&self, constructor: &Value, value: &Value) -> Completion<Object> {
        if let Some(promise) = value.as_object().filter(|object| object.payload::<Promise>().is_some())
            && self.get(promise, key!("constructor"))?.same_value(constructor)
        {
            return Ok(promise.clone());
        }
        let capability = self.new_capability(constructor)?;
        capability.resolve(self, value)?;
        Ok(capability.promise())
    }

    /// Has a suspended function resumed when `value` settles. It throws as `await` itself can.
    pub(crate) fn resume_after(&self, value: &Value, function: &Value) -> Completion<()> {
        let reaction = || Reaction {
            on_fulfilled: Field::from_raw(Raw::EMPTY),
            on_rejected: Field::default(),
            target: Field::new(function),
            context: self.jobs.context.clone(),
        };
        if let Some(promise) = value.as_object().filter(|_| self.is_plain_promise(value)) {
            self.add_reaction(promise, reaction());
        } else if value.is_object() {
            let promise = self.promise_resolve(self.core(Core::Promise).as_value(), value)?;
            self.add_reaction(&promise, reaction());
        } else {
            self.enqueue(
                Job::React { reaction: reaction(), value: Field::new(value), is_rejected: false },
                "await",
                None,
            );
        }
        Ok(())
    }

    /// <https://tc39.es/ecma262/#sec-newpromisereactionjob>
    #[inline]
    pub(crate) fn react(&self, reaction: &Reaction, value: Value, is_rejected: bool) -> Completion<()> {
        let target = reaction.target.get();
        if reaction.on_fulfilled.raw() == Raw::EMPTY {
            return self.resume_awaiting(&target, value, is_rejected);
        }
        let handler = if is_rejected { reaction.on_rejected.get() } else { reaction.on_fulfilled.get() };
        if target.word().is_number() {
            return self.call_with(&handler, &Value::UNDEFINED, [&value, &target]).map(drop);
        }
        let result = (!target.is_undefined()).then_some(Capability(target));
        match (result, handler.is_undefined()) {
            (Some(result), true) if is_rejected => result.reject(self, &value),
            (Some(result), true) => result.resolve(self, &value),
            (Some(result), false) => {
                result.settle(self, self.call_with(&handler, &Value::UNDEFINED, [&value]))
            }
            (None, true) => Ok(()),
            (None, false) => self.call_with(&handler, &Value::UNDEFINED, [&value]).map(drop),
        }
    }

    /// <https://tc39.es/ecma262/#sec-newpromiseresolvethenablejob>
    pub(crate) fn adopt(&self, promise: &Object, thenable: &Value, then: &Value) -> Completion<()> {
        let is_usual = then.as_object().is_some_and(|then| then.is_native(self.library.promise_then));
        if let Some(followed) = thenable.as_object().filter(|_| is_usual && self.is_plain_promise(thenable)) {
            self.perform_then(
                followed,
                &Value::UNDEFINED,
                &Value::UNDEFINED,
                Some(&Capability(promise.into())),
            );
            return Ok(());
        }
        let (resolve, reject) = self.resolving_functions(promise);
        if let Err(reason) = self.attempt(self.call_with(then, thenable, [&resolve, &reject]))? {
            self.call_with(&reject, &Value::UNDEFINED, [&reason])?;
        }
        Ok(())
    }
}
