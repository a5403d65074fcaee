//! `AbortController` and `AbortSignal`, and what Node's APIs need to take a `signal` option.
//!
//! <https://dom.spec.whatwg.org/#aborting-ongoing-activities>

use std::cell::{Cell, RefCell};

use pancake_eval::{
    Attributes, Call, Completion, ErrorKind, Field, Handle, Intrinsic, Member, Object, Payload, Value, Vm,
    WeakField, key, trace_fields,
};

use super::{EVENT_TARGET, Event, EventTarget, Listener, dispatch};
use crate::api::class::{Printer, accessor, getter, instance, printed_form};
use crate::api::dom_exception::new_dom_exception;
use crate::api::{illegal_constructor, method, timers};
use crate::errors::{coded_error, invalid_this, invalid_type, option, require_integer, require_this};
use crate::event_loop::Timer;

pub static ABORT_CONTROLLER: Intrinsic = Intrinsic::constructor(
    "AbortController",
    0,
    |vm, call| instance(vm, call, &CONTROLLER_PROTOTYPE, Controller(Field::new(&new_signal(vm)))),
    &CONTROLLER_PROTOTYPE,
);

static CONTROLLER_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::object("constructor", &ABORT_CONTROLLER),
    getter("signal", controlled),
    method("abort", 0, |vm, call| abort(vm, &controlled(vm, call)?, call.arg(0)).map(|()| Value::UNDEFINED)),
    printed_form(|vm, call| Printer(vm, call).class_with(&["signal"], 1.0)),
    Member::tag("AbortController"),
]);

pub static ABORT_SIGNAL: Intrinsic =
    Intrinsic::constructor("AbortSignal", 0, illegal_constructor, &PROTOTYPE)
        .with_members(&[
            Member::method("abort", 0, |vm, call| {
                let signal = new_signal(vm);
                abort(vm, &signal, call.arg(0)).map(|()| signal)
            }),
            Member::method("timeout", 1, timeout),
            Member::method("any", 1, any),
        ])
        .extending(&EVENT_TARGET);

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::object("constructor", &ABORT_SIGNAL),
    getter("aborted", |vm, call| Ok(this(vm, call)?.is_aborted().into())),
    Member::getter("reason", |vm, call| Ok(this(vm, call)?.reason.get())),
    Member::method("throwIfAborted", 0, |vm, call| match this(vm, call)? {
        signal if signal.is_aborted() => Err(vm.throw(signal.reason.get())),
        _ => Ok(Value::UNDEFINED),
    }),
    accessor("onabort", |vm, call| Ok(this(vm, call)?.handler.get()), set_handler),
    printed_form(|vm, call| Printer(vm, call).class_with(&["aborted"], 1.0)),
    Member::tag("AbortSignal"),
])
.extending(&super::PROTOTYPE);

struct Controller(Field);

trace_fields!(Controller { 0 });

impl Payload for Controller {}

/// How its sources hold a signal of `AbortSignal.any`: strongly only while it has listeners, so
/// that a long-lived source does not keep every signal that was ever made from it.
struct Tie {
    weak: WeakField,
    strong: Field,
}

trace_fields!(Tie { weak, strong });

#[derive(Default)]
pub struct Signal {
    /// `undefined` until it is aborted.
    reason: Field,
    handler: Field,
    has_handler_listener: Cell<bool>,
    dependents: RefCell<Vec<Field<Handle<Tie>>>>,
    /// Only a signal of `AbortSignal.any` has these. No source has sources.
    sources: RefCell<Vec<Field>>,
    tie: Field<Option<Handle<Tie>>>,
}

trace_fields!(Signal { reason, handler, dependents, sources, tie });

impl Signal {
    pub(super) fn of(value: &Value) -> Option<&Signal> {
        value.payload::<EventTarget>()?.signal.as_deref()
    }

    pub(super) fn require<'a>(vm: &Vm, name: &str, value: &'a Value) -> Completion<&'a Signal> {
        Signal::of(value).ok_or_else(|| invalid_type(vm, name, "an instance of AbortSignal", value))
    }

    pub(super) fn is_aborted(&self) -> bool {
        !self.reason.get().is_undefined()
    }

    pub(super) fn set_heard(&self, is_heard: bool) {
        if let Some(tie) = self.tie.get() {
            tie.strong.set(&tie.weak.get().filter(|_| is_heard).unwrap_or_default());
        }
    }

    fn add_dependent(&self, tie: &Handle<Tie>) {
        let mut dependents = self.dependents.borrow_mut();
        if dependents.len() == dependents.capacity() {
            let is_waiting = |signal: Value| Signal::of(&signal).is_some_and(|signal| !signal.is_aborted());
            dependents.retain(|tie| tie.get().weak.get().is_some_and(is_waiting));
            let room = dependents.len();
            dependents.reserve(room);
        }
        dependents.push(Field::new(tie));
    }
}

fn state(signal: &Value) -> &Signal {
    Signal::of(signal).expect("the caller checked that this is a signal")
}

fn this<'a>(vm: &Vm, call: Call<'a>) -> Completion<&'a Signal> {
    Signal::of(call.this()).ok_or_else(|| invalid_this(vm, "AbortSignal"))
}

fn controlled(vm: &Vm, call: Call) -> Completion<Value> {
    Ok(require_this::<Controller>(vm, call, "AbortController")?.0.get())
}

pub fn new_signal(vm: &Vm) -> Value {
    let target = EventTarget {
        signal: Some(Box::new(Signal { handler: Field::new(&Value::NULL), ..Signal::default() })),
        max_listeners: Some(0.0).into(),
        ..EventTarget::default()
    };
    Object::with_payload(Some(&vm.intrinsic(&PROTOTYPE)), target).into()
}

/// Every signal that follows this one is marked before any listener is called.
pub fn abort(vm: &Vm, signal: &Value, reason: &Value) -> Completion<()> {
    if state(signal).is_aborted() {
        return Ok(());
    }
    let default = || new_dom_exception(vm, "AbortError", "This operation was aborted").map(Value::from);
    let reason = if reason.is_undefined() { default()? } else { reason.clone() };
    let mut signals = vec![signal.clone()];
    signals.extend(state(signal).dependents.take().iter().filter_map(|tie| tie.get().weak.get()));
    signals.retain(|signal| {
        let is_new = !state(signal).is_aborted();
        if is_new {
            state(signal).reason.set(&reason);
        }
        is_new
    });
    signals
        .iter()
        .try_for_each(|signal| dispatch(vm, signal, Event::trusted(vm, "abort").as_value()).map(drop))
}

fn timeout(vm: &Vm, call: Call) -> Completion<Value> {
    require_integer(vm, "delay", call.arg(0), 0..=u32::MAX.into())?;
    let (signal, delay) = (new_signal(vm), timers::to_delay(vm, call.arg(0))?);
    let expire = vm.new_function(key!(""), 1, |vm, call| {
        let reason = new_dom_exception(vm, "TimeoutError", "The operation was aborted due to timeout")?;
        abort(vm, call.arg(0), reason.as_value()).map(|()| Value::UNDEFINED)
    });
    let timer = timers::start_timer(
        vm,
        Timer::new(vm, expire.as_value(), std::slice::from_ref(&signal), delay, false),
    );
    timers::set_referenced(vm, timer.as_value(), false);
    Ok(signal)
}

fn any(vm: &Vm, call: Call) -> Completion<Value> {
    if !call.arg(0).is_object() {
        return Err(invalid_type(vm, "signals", "an instance of Array", call.arg(0)));
    }
    let (given, signal) = (vm.iterable_to_list(call.arg(0))?, new_signal(vm));
    let check = |(index, source)| Signal::require(vm, &format!("signals[{index}]"), source);
    if let Some(aborted) =
        given.iter().enumerate().map(check).collect::<Completion<Vec<_>>>()?.iter().find(|it| it.is_aborted())
    {
        state(&signal).reason.set(&aborted.reason.get());
        return Ok(signal);
    }
    let mut sources = indexmap::IndexSet::new();
    for source in &given {
        match state(source).tie.get() {
            Some(_) => sources
                .extend(state(source).sources.borrow().iter().filter_map(|it| it.get().as_object().cloned())),
            None => sources.extend(source.as_object().cloned()),
        }
    }
    let tie = Handle::new(Tie { weak: WeakField::new(&signal), strong: Field::default() });
    sources.iter().for_each(|source| state(source.as_value()).add_dependent(&tie));
    state(&signal).sources.replace(sources.iter().map(|source| Field::new(source.as_value())).collect());
    state(&signal).tie.set(&Some(tie));
    Ok(signal)
}

/// The handler keeps the place among the listeners that it had when it was first set.
fn set_handler(vm: &Vm, call: Call) -> Completion<Value> {
    let signal = this(vm, call)?;
    signal.handler.set(&call.arg(0).as_object().map_or(Value::NULL, Value::from));
    if !signal.has_handler_listener.replace(true) {
        let forward =
            vm.new_function(key!("eventHandler"), 1, |vm, call| match this(vm, call)?.handler.get() {
                handler if handler.is_callable() => vm.call(&handler, call.this(), call.args()),
                _ => Ok(Value::UNDEFINED),
            });
        let listener = Listener { callback: Field::new(forward.as_value()), ..Listener::default() };
        require_this::<EventTarget>(vm, call, "AbortSignal")?.add("abort", listener);
    }
    Ok(Value::UNDEFINED)
}

/// Node's APIs take any object that has `aborted`.
pub fn require_signal(vm: &Vm, name: &str, signal: &Value) -> Completion<()> {
    if signal.as_object().map_or(Ok(false), |signal| vm.has_property(signal, key!("aborted")))? {
        return Ok(());
    }
    Err(invalid_type(vm, name, "an instance of AbortSignal", signal))
}

/// `options.signal`, or `undefined`.
pub fn signal_option(vm: &Vm, options: &Value) -> Completion<Value> {
    let signal = option(vm, options, key!("signal"))?;
    if !signal.is_undefined() {
        require_signal(vm, "options.signal", &signal)?;
    }
    Ok(signal)
}

/// Throws Node's `AbortError` if there is a signal and it has been aborted.
pub fn check_signal(vm: &Vm, signal: &Value) -> Completion<()> {
    if signal.is_undefined() || !vm.get_from_value(signal, key!("aborted"))?.to_boolean() {
        return Ok(());
    }
    let error = coded_error(vm, ErrorKind::Error, "ABORT_ERR", "The operation was aborted");
    error.insert(key!("name"), "AbortError", Attributes::ALL);
    error.insert(key!("cause"), vm.get_from_value(signal, key!("reason"))?, Attributes::HIDDEN);
    vm.capture_stack(&error, None)?;
    Err(vm.throw(error))
}

/// Has the callback called once, whatever other listeners do. `removeEventListener` takes it off.
pub fn on_abort(vm: &Vm, signal: &Value, callback: &Value) -> Completion<()> {
    let Some(target) = signal.payload::<EventTarget>() else {
        return vm
            .call_method(signal, key!("addEventListener"), &["abort".into(), callback.clone()])
            .map(drop);
    };
    target.add(
        "abort",
        Listener { callback: Field::new(callback), is_once: true, is_insistent: true, ..Listener::default() },
    );
    Ok(())
}
