//! `setTimeout` and its kin, with the `Timeout` and `Immediate` objects that they return.

use std::cell::Cell;

use pancake_eval::{Attributes, Call, Completion, Intrinsic, Member, Object, Value, Vm, trace_fields};

use super::process::lifecycle::warn;
use super::timers_promises;
use crate::State;
use crate::errors::require_function;
use crate::event_loop::{Immediate, Timer};

pub static FUNCTIONS: &[Member] = &[
    Member::object("setTimeout", &SET_TIMEOUT).with(Attributes::ALL),
    Member::object("clearTimeout", &CLEAR_TIMEOUT).with(Attributes::ALL),
    Member::object("setInterval", &SET_INTERVAL).with(Attributes::ALL),
    Member::object("clearInterval", &CLEAR_INTERVAL).with(Attributes::ALL),
    Member::object("setImmediate", &SET_IMMEDIATE).with(Attributes::ALL),
    Member::object("clearImmediate", &CLEAR_IMMEDIATE).with(Attributes::ALL),
];

/// `node:timers`
pub static MODULE: Intrinsic = Intrinsic::object(&[
    Member::group(FUNCTIONS),
    Member::object("promises", &timers_promises::MODULE).with(Attributes::ALL),
]);

const PROMISIFIED: &str = "@for:nodejs.util.promisify.custom";

static SET_TIMEOUT: Intrinsic = Intrinsic::function("setTimeout", 2, set_timer::<false>)
    .with_members(&[Member::getter(PROMISIFIED, |vm, _| promisified(vm, "setTimeout"))]);
static SET_INTERVAL: Intrinsic = Intrinsic::function("setInterval", 2, set_timer::<true>);
static SET_IMMEDIATE: Intrinsic = Intrinsic::function("setImmediate", 1, set_immediate)
    .with_members(&[Member::getter(PROMISIFIED, |vm, _| promisified(vm, "setImmediate"))]);
static CLEAR_TIMEOUT: Intrinsic = Intrinsic::function("clearTimeout", 1, clear_timer);
static CLEAR_INTERVAL: Intrinsic = Intrinsic::function("clearInterval", 1, clear_timer);
static CLEAR_IMMEDIATE: Intrinsic = Intrinsic::function("clearImmediate", 1, clear_immediate);

static TIMEOUT: Intrinsic =
    Intrinsic::constructor("Timeout", 0, super::illegal_constructor, &TIMEOUT_PROTOTYPE);

static TIMEOUT_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::object("constructor", &TIMEOUT),
    Member::method("refresh", 0, refresh),
    Member::method("unref", 0, reference::<false>),
    Member::method("ref", 0, reference::<true>),
    Member::method("hasRef", 0, has_ref),
    Member::method("close", 0, close),
    Member::method("@@dispose", 0, dispose),
    Member::method("@@toPrimitive", 0, to_primitive),
]);

static IMMEDIATE: Intrinsic =
    Intrinsic::constructor("Immediate", 0, super::illegal_constructor, &IMMEDIATE_PROTOTYPE);

static IMMEDIATE_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::object("constructor", &IMMEDIATE),
    Member::method("ref", 0, reference::<true>),
    Member::method("unref", 0, reference::<false>),
    Member::method("hasRef", 0, has_ref),
    Member::method("@@dispose", 0, dispose),
]);

/// The warnings that are given only once.
#[derive(Default)]
struct Warned {
    negative: Cell<bool>,
    not_a_number: Cell<bool>,
}

trace_fields!(Warned {});

/// Whole milliseconds. As in Node, anything out of range becomes 1.
pub fn to_delay(vm: &Vm, value: &Value) -> Completion<u32> {
    let delay = if value.is_undefined() { 1.0 } else { vm.to_number(value)? };
    if (0.0..=i32::MAX.into()).contains(&delay) {
        return Ok((delay as u32).max(1));
    }
    let warned = vm.realm().state::<Warned>();
    let (name, problem) = match delay {
        1.0.. => ("TimeoutOverflowWarning", "does not fit into a 32-bit signed integer"),
        ..0.0 if !warned.negative.replace(true) => ("TimeoutNegativeWarning", "is a negative number"),
        _ if delay.is_nan() && !warned.not_a_number.replace(true) => ("TimeoutNaNWarning", "is not a number"),
        _ => return Ok(1),
    };
    warn(vm, name, &format!("{} {problem}.\nTimeout duration was set to 1.", vm.describe(&delay.into())));
    Ok(1)
}

pub fn start_timer(vm: &Vm, timer: Timer) -> Object {
    let handle = Object::with_payload(Some(&vm.intrinsic(&TIMEOUT_PROTOTYPE)), timer);
    State::of(vm).event_loop.timers.start(vm, &handle);
    handle
}

pub fn start_immediate(vm: &Vm, callback: &Value, arguments: &[Value]) -> Object {
    State::of(vm).event_loop.immediates.add(vm, &vm.intrinsic(&IMMEDIATE_PROTOTYPE), callback, arguments)
}

fn promisified(vm: &Vm, name: &str) -> Completion<Value> {
    vm.get(&vm.intrinsic(&timers_promises::MODULE), &name.into())
}

/// Cancels a `Timeout` or an `Immediate`.
pub fn cancel(vm: &Vm, handle: &Value) {
    let event_loop = &State::of(vm).event_loop;
    handle.payload().inspect(|timer| event_loop.timers.clear(vm, timer));
    handle.payload().inspect(|immediate| event_loop.immediates.clear(immediate));
}

/// Sets whether a `Timeout` or an `Immediate` keeps the loop alive.
pub fn set_referenced(vm: &Vm, handle: &Value, on: bool) {
    let event_loop = &State::of(vm).event_loop;
    handle.payload().inspect(|timer| event_loop.timers.set_referenced(timer, on));
    handle.payload().inspect(|immediate| event_loop.immediates.set_referenced(immediate, on));
}

fn set_timer<const REPEATS: bool>(vm: &Vm, call: Call) -> Completion<Value> {
    let callback = require_function(vm, "callback", call.arg(0))?;
    let delay = to_delay(vm, call.arg(1))?;
    Ok(start_timer(vm, Timer::new(vm, callback, call.args_from(2), delay, REPEATS)).into())
}

fn set_immediate(vm: &Vm, call: Call) -> Completion<Value> {
    Ok(start_immediate(vm, require_function(vm, "callback", call.arg(0))?, call.args_from(1)).into())
}

fn clear_timer(vm: &Vm, call: Call) -> Completion<Value> {
    let (timers, handle) = (&State::of(vm).event_loop.timers, call.arg(0));
    if let Some(timer) = handle.payload() {
        timers.clear(vm, timer);
    } else if !handle.is_object()
        && let Some(found) = vm.to_key(handle)?.as_index().and_then(|id| timers.by_number(id))
    {
        cancel(vm, found.as_value());
    }
    Ok(Value::UNDEFINED)
}

fn clear_immediate(vm: &Vm, call: Call) -> Completion<Value> {
    call.arg(0).payload().inspect(|immediate| State::of(vm).event_loop.immediates.clear(immediate));
    Ok(Value::UNDEFINED)
}

pub fn queue_microtask(vm: &Vm, call: Call) -> Completion<Value> {
    vm.queue_microtask(require_function(vm, "callback", call.arg(0))?);
    Ok(Value::UNDEFINED)
}

fn this_timer<'a>(vm: &Vm, call: Call<'a>) -> Completion<&'a Object> {
    let handle = call.this().as_object().filter(|handle| handle.payload::<Timer>().is_some());
    handle.ok_or_else(|| vm.incompatible_receiver(call, "Timeout"))
}

fn refresh(vm: &Vm, call: Call) -> Completion<Value> {
    State::of(vm).event_loop.timers.start(vm, this_timer(vm, call)?);
    Ok(call.this().clone())
}

fn to_primitive(vm: &Vm, call: Call) -> Completion<Value> {
    Ok(State::of(vm).event_loop.timers.number(this_timer(vm, call)?).into())
}

fn reference<const ON: bool>(vm: &Vm, call: Call) -> Completion<Value> {
    set_referenced(vm, call.this(), ON);
    Ok(call.this().clone())
}

fn has_ref(_: &Vm, call: Call) -> Completion<Value> {
    let this = call.this();
    Ok((this.payload().is_some_and(Timer::has_ref) || this.payload().is_some_and(Immediate::has_ref)).into())
}

fn close(vm: &Vm, call: Call) -> Completion<Value> {
    cancel(vm, call.this());
    Ok(call.this().clone())
}

fn dispose(vm: &Vm, call: Call) -> Completion<Value> {
    cancel(vm, call.this());
    Ok(Value::UNDEFINED)
}
