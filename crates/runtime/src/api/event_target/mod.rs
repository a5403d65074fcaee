//! `EventTarget`: <https://dom.spec.whatwg.org/#interface-eventtarget>. As in Node, targets have no
//! parents, so an event neither captures nor bubbles.

pub mod abort;
pub mod channel;
mod event;
pub mod port;

use std::cell::{Cell, RefCell};

use pancake_eval::{
    Call, Completion, ErrorKind, Field, Handle, Intrinsic, Member, Payload, Trace, Tracer, Value, Vm, charge,
    key, trace_fields,
};
use rustc_hash::FxHashMap;

use self::abort::Signal;
pub use self::event::Event;
use super::class::{Printer, instance, printed_form};
use super::method;
use super::process::lifecycle::warn;
use crate::EventLoop;
use crate::errors::{invalid_type, require_arguments, require_this, throw_coded};
use crate::modules::layer::lazy;

pub static GLOBALS: &[Member] = &[
    Member::object("Event", &event::EVENT),
    Member::object("CustomEvent", &event::CUSTOM_EVENT),
    Member::object("EventTarget", &EVENT_TARGET),
    Member::object("AbortController", &abort::ABORT_CONTROLLER),
    Member::object("AbortSignal", &abort::ABORT_SIGNAL),
    Member::object("MessageChannel", &port::MESSAGE_CHANNEL),
    Member::object("MessageEvent", &event::MESSAGE_EVENT),
    lazy!("BroadcastChannel" from "worker/broadcast"),
    Member::object("MessagePort", &port::MESSAGE_PORT),
];

pub static EVENT_TARGET: Intrinsic = Intrinsic::constructor(
    "EventTarget",
    0,
    |vm, call| instance(vm, call, &PROTOTYPE, EventTarget::default()),
    &PROTOTYPE,
);

pub static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::object("constructor", &EVENT_TARGET),
    method("addEventListener", 2, add_listener),
    method("removeEventListener", 2, remove_listener),
    method("dispatchEvent", 1, |vm, call| dispatch(vm, call.this(), call.arg(0)).map(Value::from)),
    printed_form(|vm, call| match Printer(vm, call) {
        printer if printer.is_too_deep() => Ok(printer.class_name().into()),
        printer => printer.class_with(&[], 0.0),
    }),
    Member::tag("EventTarget"),
]);

#[derive(Default)]
struct Listener {
    callback: Field,
    /// Once this has aborted the listener counts as removed, so the signal need not hold it.
    signal: Field,
    captures: bool,
    is_once: bool,
    is_passive: bool,
    /// `stopImmediatePropagation` does not keep it from being called.
    is_insistent: bool,
    /// It is given a message event's `data` instead of the event.
    takes_data: bool,
    is_removed: Cell<bool>,
}

trace_fields!(Listener { callback, signal });

impl Listener {
    fn is_present(&self) -> bool {
        !self.is_removed.get() && !Signal::of(&self.signal.get()).is_some_and(Signal::is_aborted)
    }
}

#[derive(Default)]
pub struct EventTarget {
    /// No list is empty.
    listeners: RefCell<FxHashMap<String, Vec<Field<Handle<Listener>>>>>,
    /// `None` follows `EventEmitter.defaultMaxListeners`.
    pub max_listeners: Cell<Option<f64>>,
    has_warned: Cell<bool>,
    /// What it has if it is an `AbortSignal`.
    signal: Option<Box<Signal>>,
    /// What it has if it is a `MessagePort`.
    port: Option<Box<port::Port>>,
}

impl Trace for EventTarget {
    fn trace(&self, tracer: &mut Tracer) {
        for (kind, list) in self.listeners.borrow().iter() {
            tracer.count(kind.len());
            list.trace(tracer);
        }
        self.signal.trace(tracer);
        self.port.trace(tracer);
    }
}

impl Payload for EventTarget {}

impl EventTarget {
    /// A copy, so that a listener may add or remove others.
    fn listeners(&self, kind: &str) -> Vec<Handle<Listener>> {
        let lists = self.listeners.borrow();
        lists
            .get(kind)
            .into_iter()
            .flatten()
            .map(Field::get)
            .filter(|listener| listener.is_present())
            .collect()
    }

    pub fn callbacks(&self, kind: &str) -> Vec<Value> {
        self.listeners(kind).iter().map(|listener| listener.callback.get()).collect()
    }

    fn find(&self, kind: &str, callback: &Value, captures: bool) -> Option<Handle<Listener>> {
        let is_it = |it: &Handle<Listener>| {
            it.captures == captures && it.callback.same_value_zero(callback) && it.is_present()
        };
        self.listeners.borrow().get(kind)?.iter().map(Field::get).find(is_it)
    }

    /// Drops the listeners that have been removed and adds one, and returns how many there are.
    fn update(&self, kind: &str, added: Option<Listener>) -> usize {
        let mut lists = self.listeners.borrow_mut();
        let list = lists.entry(kind.into()).or_default();
        list.retain(|listener| listener.get().is_present());
        list.extend(added.map(|listener| Field::new(&Handle::new(listener))));
        let count = list.len();
        if count == 0 {
            lists.remove(kind);
        }
        if let Some(signal) = self.signal.as_ref().filter(|_| kind == "abort") {
            signal.set_heard(count > 0);
        }
        count
    }

    fn add(&self, kind: &str, listener: Listener) -> usize {
        charge(size_of::<Field>() + kind.len());
        self.update(kind, Some(listener))
    }

    fn remove(&self, kind: &str, listener: &Listener) {
        listener.is_removed.set(true);
        self.update(kind, None);
    }
}

/// `None` if the listener is `null` or `undefined`, which does nothing.
fn target_and_kind<'a>(vm: &Vm, call: Call<'a>) -> Completion<Option<(&'a EventTarget, String)>> {
    let target = require_this(vm, call, "EventTarget")?;
    require_arguments(vm, call, &["type", "listener"])?;
    match call.arg(1) {
        listener if listener.is_object() => Ok(Some((target, vm.to_string(call.arg(0))?.to_string()))),
        listener if listener.is_nullish() => Ok(None),
        listener => Err(invalid_type(vm, "listener", "an instance of EventListener", listener)),
    }
}

fn listener_option(vm: &Vm, call: Call, key: &pancake_eval::Key) -> Completion<Value> {
    match call.arg(2).as_object() {
        Some(options) => vm.get(options, key),
        None if key == key!("capture") => Ok(call.arg(2).clone()),
        None => Ok(Value::UNDEFINED),
    }
}

fn add_listener(vm: &Vm, call: Call) -> Completion<Value> {
    let Some((target, kind)) = target_and_kind(vm, call)? else { return Ok(Value::UNDEFINED) };
    let flag = |key| Ok(listener_option(vm, call, key)?.to_boolean());
    let (is_once, captures, is_passive) =
        (flag(key!("once"))?, flag(key!("capture"))?, flag(key!("passive"))?);
    let signal = listener_option(vm, call, key!("signal"))?;
    if !signal.is_undefined() && Signal::require(vm, "options.signal", &signal)?.is_aborted()
        || target.find(&kind, call.arg(1), captures).is_some()
    {
        return Ok(Value::UNDEFINED);
    }
    let (callback, signal) = (Field::new(call.arg(1)), Field::new(&signal));
    let count = target
        .add(&kind, Listener { callback, signal, captures, is_once, is_passive, ..Listener::default() });
    let most = target.max_listeners.get().map_or_else(|| super::events::default_max_listeners(vm), Ok)?;
    if most > 0.0 && count as f64 > most && !target.has_warned.replace(true) {
        let message = format!(
            "Possible EventTarget memory leak detected. {count} {kind} listeners added to {}. \
             MaxListeners is {most}. Use events.setMaxListeners() to increase limit",
            Printer(vm, call).class_name()
        );
        warn(vm, "MaxListenersExceededWarning", &message);
    }
    Ok(Value::UNDEFINED)
}

fn remove_listener(vm: &Vm, call: Call) -> Completion<Value> {
    if let Some((target, kind)) = target_and_kind(vm, call)?
        && let Some(listener) =
            target.find(&kind, call.arg(1), listener_option(vm, call, key!("capture"))?.to_boolean())
    {
        target.remove(&kind, &listener);
    }
    Ok(Value::UNDEFINED)
}

/// False if a listener cancelled the event. A listener's error becomes an uncaught one.
pub fn dispatch(vm: &Vm, this: &Value, value: &Value) -> Completion<bool> {
    let target: &EventTarget =
        this.payload().ok_or_else(|| crate::errors::invalid_this(vm, "EventTarget"))?;
    let event: &Event =
        value.payload().ok_or_else(|| invalid_type(vm, "event", "an instance of Event", value))?;
    let kind = event.kind.get().to_string();
    if event.is_in_flight.replace(true) {
        let message = format!("The event \"{kind}\" is already being dispatched");
        return Err(throw_coded(vm, ErrorKind::Error, "ERR_EVENT_RECURSION", message));
    }
    event.target.set(this);
    let outcome = target.listeners(&kind).iter().try_for_each(|listener| {
        if listener.is_present() && (listener.is_insistent || !event.skips_listeners.get()) {
            if listener.is_once {
                target.remove(&kind, listener);
            }
            event.is_in_passive_listener.set(listener.is_passive);
            let given =
                if listener.takes_data { vm.get_from_value(value, key!("data"))? } else { value.clone() };
            if let Err(error) = vm.attempt(notify(vm, &listener.callback.get(), this, &given))? {
                throw_later(vm, &error);
            }
        }
        Ok(())
    });
    event.is_in_passive_listener.set(false);
    event.is_in_flight.set(false);
    outcome.map(|()| !event.is_cancelled.get())
}

fn notify(vm: &Vm, callback: &Value, target: &Value, event: &Value) -> Completion<()> {
    let result = match callback {
        _ if callback.is_callable() => vm.call_with(callback, target, [event])?,
        _ if let Some(method) = vm.get_method(callback, key!("handleEvent"))? => {
            vm.call_with(&method, callback, [event])?
        }
        _ => return Ok(()),
    };
    let report = |vm: &Vm, call: Call| {
        throw_later(vm, call.arg(0));
        Ok(Value::UNDEFINED)
    };
    super::events::on_rejection(vm, &result, || vm.new_function(key!(""), 1, report))
}

fn throw_later(vm: &Vm, error: &Value) {
    let throw = vm.new_function(key!(""), 1, |vm, call| Err(vm.throw(call.arg(0).clone())));
    EventLoop::of(vm).next_tick(vm, "an event listener threw", throw.as_value(), std::slice::from_ref(error));
}
