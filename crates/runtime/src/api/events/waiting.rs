//! Waiting for events: `events.once`, `events.on` and `events.addAbortListener`.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;

use pancake_builtins::control::generator::ASYNC_ITERATOR_PROTOTYPE;
use pancake_eval::{
    Attributes, Call, Completion, Field, Handle, Intrinsic, Key, NativeFn, Object, Payload, Value, Vm,
    WellKnown, charge, key, trace_fields,
};

use crate::api::event_target::abort::{check_signal, on_abort, require_signal, signal_option};
use crate::api::method;
use crate::errors::{MAX_SAFE_INTEGER, invalid_type, option, require_function, require_integer};

static ITERATOR_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    method("next", 0, next),
    method("return", 0, |vm, call| {
        let promise = vm.new_promise();
        this(vm, call)?.close(vm)?;
        vm.resolve_promise(&promise, vm.iterator_result(&Value::UNDEFINED, true).as_value())?;
        Ok(promise.into())
    }),
    method("throw", 1, |vm, call| match call.arg(0).as_object().filter(|error| error.is_error()) {
        Some(_) => this(vm, call)?.fail(vm, call.arg(0)),
        None => Err(invalid_type(vm, "EventEmitter.AsyncIterator", "an instance of Error", call.arg(0))),
    }),
])
.extending(&ASYNC_ITERATOR_PROTOTYPE);

/// Our listeners on an emitter or a target, and the promises that wait for them.
#[derive(Default)]
struct Watch {
    source: Field,
    signal: Field,
    /// For each listener: what it is on, and the event and the function.
    listeners: RefCell<Vec<(Field, (Field, Field))>>,
    promises: RefCell<VecDeque<Field<Object>>>,
    /// Events that came with nobody waiting.
    backlog: RefCell<VecDeque<Field>>,
    error: RefCell<Option<Field>>,
    /// The source is paused above the one, and resumed below the other.
    high_mark: usize,
    low_mark: usize,
    is_paused: Cell<bool>,
    is_closed: Cell<bool>,
}

trace_fields!(Watch { source, signal, listeners, promises, backlog, error });

/// Calls the first method if the source has it, and otherwise the second.
fn call_either(vm: &Vm, source: &Value, methods: [&Key; 2], arguments: &[Value]) -> Completion<()> {
    for key in methods.into_iter().filter(|_| source.is_object()) {
        let method = vm.get_from_value(source, key)?;
        if method.is_callable() {
            return vm.call(&method, source, arguments).map(drop);
        }
    }
    Err(invalid_type(vm, "emitter", "an instance of EventEmitter", source))
}

fn new_listener(vm: &Vm, watch: &Handle<Watch>, source: &Value, event: &Value, body: NativeFn) -> Value {
    let listener = Value::from(vm.new_closure(key!(""), 0, body, watch));
    watch.listeners.borrow_mut().push((Field::new(source), (Field::new(event), Field::new(&listener))));
    listener
}

fn listen(vm: &Vm, watch: &Handle<Watch>, event: &Value, body: NativeFn) -> Completion<()> {
    let source = watch.source.get();
    let arguments = [event.clone(), new_listener(vm, watch, &source, event, body)];
    call_either(vm, &source, [key!("on"), key!("addEventListener")], &arguments)
}

/// Listens for the call's event, and for the two ways to fail: `error` and the signal.
fn start(vm: &Vm, watch: &Handle<Watch>, call: Call, body: NativeFn) -> Completion<()> {
    let (signal, error) = (signal_option(vm, call.arg(2))?, Value::from("error"));
    check_signal(vm, &signal)?;
    watch.source.set(call.arg(0));
    watch.signal.set(&signal);
    listen(vm, watch, call.arg(1), body)?;
    if !call.arg(1).strict_equals(&error) && vm.get_from_value(call.arg(0), key!("on"))?.is_callable() {
        listen(vm, watch, &error, |vm, call| call.captures::<Watch>().fail(vm, call.arg(0)))?;
    }
    if !signal.is_undefined() {
        let give_up = new_listener(vm, watch, &signal, &"abort".into(), |vm, call| {
            let watch = call.captures::<Watch>();
            vm.attempt(check_signal(vm, &watch.signal.get()))?
                .err()
                .map_or(Ok(Value::UNDEFINED), |error| watch.fail(vm, &error))
        });
        on_abort(vm, &signal, &give_up)?;
    }
    Ok(())
}

impl Watch {
    fn take_promise(&self) -> Option<Object> {
        self.promises.borrow_mut().pop_front().map(|promise| promise.get())
    }

    fn close(&self, vm: &Vm) -> Completion<Value> {
        self.is_closed.set(true);
        let rooted =
            |(source, (event, ours)): (Field, (Field, Field))| (source.get(), [event.get(), ours.get()]);
        for (source, arguments) in self.listeners.take().into_iter().map(rooted).collect::<Vec<_>>() {
            call_either(vm, &source, [key!("removeListener"), key!("removeEventListener")], &arguments)?;
        }
        while let Some(promise) = self.take_promise() {
            vm.resolve_promise(&promise, vm.iterator_result(&Value::UNDEFINED, true).as_value())?;
        }
        Ok(Value::UNDEFINED)
    }

    fn fail(&self, vm: &Vm, error: &Value) -> Completion<Value> {
        match self.take_promise() {
            Some(promise) => vm.reject_promise(&promise, error),
            None => drop(self.error.replace(Some(Field::new(error)))),
        }
        self.close(vm)
    }
}

pub fn once(vm: &Vm, call: Call) -> Completion<Value> {
    let (promise, watch) = (vm.new_promise(), Handle::new(Watch::default()));
    watch.promises.borrow_mut().push_back(Field::new(&promise));
    let started = start(vm, &watch, call, |vm, call| {
        let watch = call.captures::<Watch>();
        if let Some(promise) = watch.take_promise() {
            watch.close(vm)?;
            vm.resolve_promise(&promise, vm.new_array(call.args().iter().cloned()).as_value())?;
        }
        Ok(Value::UNDEFINED)
    });
    if let Err(error) = vm.attempt(started)? {
        vm.reject_promise(&promise, &error);
    }
    Ok(promise.into())
}

struct EventIterator(Field<Handle<Watch>>);

trace_fields!(EventIterator { 0 });

impl Payload for EventIterator {}

fn this(vm: &Vm, call: Call) -> Completion<Handle<Watch>> {
    Ok(vm.this_payload::<EventIterator>(call, "AsyncIterator")?.0.get())
}

pub fn on(vm: &Vm, call: Call) -> Completion<Value> {
    let mark = |name: &str, default| match option(vm, call.arg(2), &name.into())? {
        absent if absent.is_nullish() => Ok(default),
        given => Ok(require_integer(vm, &format!("options.{name}"), &given, 1..=MAX_SAFE_INTEGER)? as usize),
    };
    let (high_mark, low_mark) = (mark("highWaterMark", usize::MAX)?, mark("lowWaterMark", 1)?);
    let watch = Handle::new(Watch { high_mark, low_mark, ..Watch::default() });
    start(vm, &watch, call, receive)?;
    let closers = option(vm, call.arg(2), key!("close"))?;
    for event in if closers.is_object() { vm.list_from_array_like(&closers)? } else { Vec::new() } {
        listen(vm, &watch, &event, |vm, call| call.captures::<Watch>().close(vm))?;
    }
    Ok(Object::with_payload(Some(&vm.intrinsic(&ITERATOR_PROTOTYPE)), EventIterator(Field::new(&watch)))
        .into())
}

fn receive(vm: &Vm, call: Call) -> Completion<Value> {
    let watch = call.captures::<Watch>();
    let result = Value::from(vm.iterator_result(vm.new_array(call.args().iter().cloned()).as_value(), false));
    if let Some(promise) = watch.take_promise() {
        return vm.resolve_promise(&promise, &result).map(|()| Value::UNDEFINED);
    }
    charge(size_of::<Field>());
    watch.backlog.borrow_mut().push_back(Field::new(&result));
    if watch.backlog.borrow().len() > watch.high_mark && !watch.is_paused.replace(true) {
        vm.call_method(&watch.source.get(), key!("pause"), &[])?;
    }
    Ok(Value::UNDEFINED)
}

fn next(vm: &Vm, call: Call) -> Completion<Value> {
    let (watch, promise) = (this(vm, call)?, vm.new_promise());
    let oldest = watch.backlog.borrow_mut().pop_front().map(|result| result.get());
    if let Some(result) = oldest {
        if watch.backlog.borrow().len() < watch.low_mark && watch.is_paused.replace(false) {
            vm.call_method(&watch.source.get(), key!("resume"), &[])?;
        }
        vm.resolve_promise(&promise, &result)?;
    } else if let Some(error) = watch.error.take() {
        vm.reject_promise(&promise, &error.get());
    } else {
        watch.promises.borrow_mut().push_back(Field::new(&promise));
        if watch.is_closed.get() {
            watch.close(vm)?;
        }
    }
    Ok(promise.into())
}

pub fn add_abort_listener(vm: &Vm, call: Call) -> Completion<Value> {
    require_signal(vm, "signal", call.arg(0))?;
    let (signal, listener) = (call.arg(0), require_function(vm, "listener", call.arg(1))?);
    if vm.get_from_value(signal, key!("aborted"))?.to_boolean() {
        vm.queue_microtask(listener);
    } else {
        on_abort(vm, signal, listener)?;
    }
    let watch = Handle::new(Watch::default());
    watch
        .listeners
        .borrow_mut()
        .push((Field::new(signal), (Field::new(&"abort".into()), Field::new(listener))));
    let dispose = vm.new_closure(key!(""), 0, |vm, call| call.captures::<Watch>().close(vm), &watch);
    let disposable = Object::with_prototype(None);
    disposable.insert(WellKnown::Dispose.key(), dispose, Attributes::ALL);
    Ok(disposable.into())
}
