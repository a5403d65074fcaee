//! `node:timers/promises`.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;

use pancake_eval::{
    Attributes, Call, Completion, Field, Handle, Intrinsic, Member, NativeFn, Object, Payload, Value, Vm,
    key, trace_fields,
};

use super::event_target::abort::{check_signal, on_abort, signal_option};
use super::method;
use super::timers::{cancel, set_referenced, start_immediate, start_timer, to_delay};
use crate::errors::{invalid_type, option};
use crate::event_loop::Timer;

pub static MODULE: Intrinsic = Intrinsic::object(&[
    method("setTimeout", 2, |vm, call| once(vm, Some(call.arg(0)), call.arg(1), call.arg(2))),
    method("setImmediate", 1, |vm, call| once(vm, None, call.arg(0), call.arg(1))),
    method("setInterval", 2, set_interval),
    Member::object("scheduler", &SCHEDULER).with(Attributes::ALL),
]);

static SCHEDULER: Intrinsic = Intrinsic::object(&[
    Member::method("wait", 2, |vm, call| once(vm, Some(call.arg(0)), &Value::UNDEFINED, call.arg(1))),
    Member::method("yield", 0, |vm, _| once(vm, None, &Value::UNDEFINED, &Value::UNDEFINED)),
]);

static INTERVAL_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::method("next", 0, next),
    Member::method("return", 1, finish),
    Member::method("@@asyncIterator", 0, |_, call| Ok(call.this().clone())),
]);

/// A timer or an immediate, and the promises that wait for it.
#[derive(Default)]
struct Wait {
    value: Field,
    /// The `Timeout` or `Immediate`, once it has started.
    handle: Field,
    signal: Field,
    abort_listener: Field,
    promises: RefCell<VecDeque<Field<Object>>>,
    repeats: bool,
    /// How often an interval has fired with nobody waiting.
    unclaimed: Cell<u64>,
    is_over: Cell<bool>,
}

trace_fields!(Wait { value, handle, signal, abort_listener, promises });

impl Wait {
    fn add_promise(&self, vm: &Vm) -> Object {
        let promise = vm.new_promise();
        self.promises.borrow_mut().push_back(Field::new(&promise));
        promise
    }

    fn take_promise(&self) -> Option<Object> {
        self.promises.borrow_mut().pop_front().map(|promise| promise.get())
    }

    /// Stops it. The first promise that waits gets the error, if there is one.
    fn end(&self, vm: &Vm, error: Option<Value>) -> Completion<()> {
        self.is_over.set(true);
        cancel(vm, &self.handle.get());
        let listener = self.abort_listener.replace(&Value::UNDEFINED);
        if !listener.is_undefined() {
            vm.call_method(&self.signal.get(), key!("removeEventListener"), &["abort".into(), listener])?;
        }
        if let Some(error) = error
            && let Some(promise) = self.take_promise()
        {
            self.signal.set(&Value::UNDEFINED);
            vm.reject_promise(&promise, &error);
        }
        while let Some(promise) = self.take_promise() {
            vm.resolve_promise(&promise, vm.iterator_result(&Value::UNDEFINED, true).as_value())?;
        }
        Ok(())
    }

    fn deliver(&self, vm: &Vm) -> Completion<()> {
        let Some(promise) = self.take_promise() else {
            self.unclaimed.set(self.unclaimed.get() + 1);
            return Ok(());
        };
        if self.repeats {
            return vm.resolve_promise(&promise, vm.iterator_result(&self.value.get(), false).as_value());
        }
        vm.resolve_promise(&promise, &self.value.get())?;
        self.end(vm, None)
    }

    fn check_signal(&self, vm: &Vm) -> Completion<()> {
        check_signal(vm, &self.signal.get())
    }

    /// A throw goes to the promise that waits.
    fn end_on_error(&self, vm: &Vm, outcome: Completion<()>) -> Completion<()> {
        vm.attempt(outcome)?.or_else(|error| self.end(vm, Some(error)))
    }
}

/// With no delay, it waits for an immediate.
fn start(vm: &Vm, wait: &Handle<Wait>, delay: Option<&Value>, options: &Value) -> Completion<()> {
    if let Some(delay) = delay.filter(|delay| !delay.is_undefined() && delay.as_number().is_none()) {
        return Err(invalid_type(vm, "delay", "of type number", delay));
    }
    let (signal, keeps_alive) = (signal_option(vm, options)?, option(vm, options, key!("ref"))?);
    if !keeps_alive.is_undefined() && keeps_alive.as_boolean().is_none() {
        return Err(invalid_type(vm, "options.ref", "of type boolean", &keeps_alive));
    }
    wait.signal.set(&signal);
    wait.check_signal(vm)?;

    let closure = |body: NativeFn| Value::from(vm.new_closure(key!(""), 0, body, wait));
    let fire = closure(|vm, call| call.captures::<Wait>().deliver(vm).map(|()| Value::UNDEFINED));
    let handle = Value::from(match delay.map(|delay| to_delay(vm, delay)).transpose()? {
        Some(delay) => start_timer(vm, Timer::new(vm, &fire, &[], delay, wait.repeats)),
        None => start_immediate(vm, &fire, &[]),
    });
    wait.handle.set(&handle);
    set_referenced(vm, &handle, keeps_alive.as_boolean().unwrap_or(true));
    if !signal.is_undefined() {
        wait.abort_listener.set(&closure(|vm, call| {
            let wait = call.captures::<Wait>();
            wait.end_on_error(vm, wait.check_signal(vm)).map(|()| Value::UNDEFINED)
        }));
        on_abort(vm, &signal, &wait.abort_listener.get())?;
    }
    Ok(())
}

fn once(vm: &Vm, delay: Option<&Value>, value: &Value, options: &Value) -> Completion<Value> {
    let wait = Handle::new(Wait { value: Field::new(value), ..Wait::default() });
    let promise = wait.add_promise(vm);
    wait.end_on_error(vm, start(vm, &wait, delay, options))?;
    Ok(promise.into())
}

/// An async iterator. Like a generator, it starts at its first `next`.
struct Interval {
    wait: Field<Handle<Wait>>,
    delay: Field,
    options: Field,
}

trace_fields!(Interval { wait, delay, options });

impl Payload for Interval {}

fn set_interval(vm: &Vm, call: Call) -> Completion<Value> {
    let wait = Handle::new(Wait { value: Field::new(call.arg(1)), repeats: true, ..Wait::default() });
    let interval = Interval {
        wait: Field::new(&wait),
        delay: Field::new(call.arg(0)),
        options: Field::new(call.arg(2)),
    };
    Ok(Object::with_payload(Some(&vm.intrinsic(&INTERVAL_PROTOTYPE)), interval).into())
}

fn next(vm: &Vm, call: Call) -> Completion<Value> {
    let interval = vm.this_payload::<Interval>(call, "AsyncGenerator")?;
    let wait = interval.wait.get();
    let promise = wait.add_promise(vm);
    if wait.unclaimed.get() > 0 {
        wait.unclaimed.set(wait.unclaimed.get() - 1);
        wait.deliver(vm)?;
    } else if wait.is_over.get() {
        wait.end(vm, vm.attempt(wait.check_signal(vm))?.err())?;
    } else if wait.handle.get().is_undefined() {
        wait.end_on_error(vm, start(vm, &wait, Some(&interval.delay.get()), &interval.options.get()))?;
    }
    Ok(promise.into())
}

fn finish(vm: &Vm, call: Call) -> Completion<Value> {
    let wait = vm.this_payload::<Interval>(call, "AsyncGenerator")?.wait.get();
    wait.end(vm, None)?;
    wait.unclaimed.set(0);
    wait.signal.set(&Value::UNDEFINED);
    let promise = vm.new_promise();
    vm.resolve_promise(&promise, vm.iterator_result(call.arg(0), true).as_value())?;
    Ok(promise.into())
}
