//! The methods of `console`, and the `Console` class.

use std::time::Duration;

use pancake_eval::{Attributes, Call, Completion, Intrinsic, Member, Object, Value, Vm, charge, key};

use super::sink::{Console, label_size};
use super::{InspectOptions, inspect, table};
use crate::State;
use crate::Stream::{Stderr, Stdout};
use crate::api::class::export;
use crate::api::method;
use crate::api::process::lifecycle::warn;

pub static CONSOLE: Intrinsic = Intrinsic::object(&[
    Member::group(METHODS),
    export("Console", &CLASS),
    // These speak only to an attached debugger, in Node too.
    method("profile", 0, |_, _| Ok(Value::UNDEFINED)),
    method("profileEnd", 0, |_, _| Ok(Value::UNDEFINED)),
    method("timeStamp", 0, |_, _| Ok(Value::UNDEFINED)),
    Member::tag("console"),
]);

static CLASS: Intrinsic = Intrinsic::constructor("Console", 1, construct, &PROTOTYPE);

static PROTOTYPE: Intrinsic =
    Intrinsic::object(&[Member::object("constructor", &CLASS), Member::group(METHODS)]);

const METHODS: &[Member] = &[
    method("log", 0, |vm, call| on(vm, call, log)),
    method("info", 0, |vm, call| on(vm, call, log)),
    method("debug", 0, |vm, call| on(vm, call, log)),
    method("warn", 0, |vm, call| on(vm, call, error)),
    method("error", 0, |vm, call| on(vm, call, error)),
    method("dir", 0, |vm, call| on(vm, call, dir)),
    method("time", 0, |vm, call| on(vm, call, time)),
    method("timeEnd", 0, |vm, call| on(vm, call, |console, vm, call| read_timer(console, vm, call, true))),
    method("timeLog", 0, |vm, call| on(vm, call, |console, vm, call| read_timer(console, vm, call, false))),
    method("trace", 0, |vm, call| on(vm, call, trace)),
    method("assert", 0, |vm, call| on(vm, call, assert)),
    method("clear", 0, |vm, call| on(vm, call, clear)),
    method("count", 0, |vm, call| on(vm, call, count)),
    method("countReset", 0, |vm, call| on(vm, call, reset_count)),
    method("group", 0, |vm, call| on(vm, call, group)),
    method("groupEnd", 0, |vm, call| on(vm, call, end_group)),
    method("table", 0, |vm, call| on(vm, call, table::print)),
    method("dirxml", 0, |vm, call| on(vm, call, log)),
    method("groupCollapsed", 0, |vm, call| on(vm, call, group)),
];

/// Runs a method on `this` if that is a `Console`, and otherwise on the global one.
fn on(vm: &Vm, call: Call, body: fn(&Console, &Vm, Call) -> Completion<Value>) -> Completion<Value> {
    match call.this().payload() {
        Some(console) => body(console, vm, call),
        None => body(&vm.realm().state::<Console>(), vm, call),
    }
}

fn construct(vm: &Vm, call: Call) -> Completion<Value> {
    let standard = vm.intrinsic(&PROTOTYPE);
    let prototype = match call.new_target() {
        Some(class) => vm.prototype_from_constructor(class, &PROTOTYPE)?,
        None => standard.clone(),
    };
    let console = Object::with_payload(Some(&prototype), Console::from_arguments(vm, call)?);
    for key in vm.enumerable_own_keys(&standard)? {
        let bound = vm.call_method(&vm.get(&console, &key)?, key!("bind"), &[console.clone().into()])?;
        console.insert(&key, bound, Attributes::ALL);
    }
    Ok(console.into())
}

fn log(console: &Console, vm: &Vm, call: Call) -> Completion<Value> {
    console.print(vm, Stdout, call.args())
}

fn error(console: &Console, vm: &Vm, call: Call) -> Completion<Value> {
    console.print(vm, Stderr, call.args())
}

fn dir(console: &Console, vm: &Vm, call: Call) -> Completion<Value> {
    let options = InspectOptions { custom_inspect: false, ..console.options(vm, Stdout)? };
    console.write_line(vm, Stdout, inspect(vm, call.arg(0), &options.with(vm, call.arg(1))?)?)
}

fn trace(console: &Console, vm: &Vm, call: Call) -> Completion<Value> {
    let message = console.format(vm, Stderr, call.args())?;
    let mut text = if message.is_empty() { "Trace".into() } else { format!("Trace: {message}") };
    for frame in vm.stack_frames(Some(call.callee()), vm.stack_trace_limit().unwrap_or(0)) {
        text += &format!("\n    at {frame}");
    }
    console.write_line(vm, Stderr, text)
}

fn assert(console: &Console, vm: &Vm, call: Call) -> Completion<Value> {
    if call.arg(0).to_boolean() {
        return Ok(Value::UNDEFINED);
    }
    let (heading, rest) = match call.arg(1).as_string() {
        Some(message) => (format!("Assertion failed: {message}"), call.args_from(2)),
        None => ("Assertion failed".into(), call.args_from(1)),
    };
    console.print(vm, Stderr, &[&[heading.into()], rest].concat())
}

fn clear(console: &Console, vm: &Vm, _: Call) -> Completion<Value> {
    if console.is_terminal(vm, Stdout)? && super::style::variable(vm, "TERM")?.as_deref() != Some("dumb") {
        console.write(vm, Stdout, "\x1b[1;1H\x1b[0J".into())?;
    }
    Ok(Value::UNDEFINED)
}

fn group(console: &Console, vm: &Vm, call: Call) -> Completion<Value> {
    if !call.args().is_empty() {
        log(console, vm, call)?;
    }
    console.groups.update(|groups| groups + 1);
    Ok(Value::UNDEFINED)
}

fn end_group(console: &Console, _: &Vm, _: Call) -> Completion<Value> {
    console.groups.update(|groups| groups.saturating_sub(1));
    Ok(Value::UNDEFINED)
}

fn label(vm: &Vm, call: Call) -> Completion<String> {
    let label =
        if call.arg(0).is_undefined() { "default".into() } else { vm.to_string(call.arg(0))?.to_string() };
    charge(label_size(&label));
    Ok(label)
}

fn complain(vm: &Vm, message: String) -> Completion<Value> {
    warn(vm, "Warning", &message);
    Ok(Value::UNDEFINED)
}

fn count(console: &Console, vm: &Vm, call: Call) -> Completion<Value> {
    let label = label(vm, call)?;
    let count =
        *console.counts.borrow_mut().entry(label.clone()).and_modify(|count| *count += 1).or_insert(1);
    console.write_line(vm, Stdout, format!("{label}: {count}"))
}

fn reset_count(console: &Console, vm: &Vm, call: Call) -> Completion<Value> {
    let label = label(vm, call)?;
    let count = console.counts.borrow_mut().remove(&label);
    count
        .map_or_else(|| complain(vm, format!("Count for '{label}' does not exist")), |_| Ok(Value::UNDEFINED))
}

fn time(console: &Console, vm: &Vm, call: Call) -> Completion<Value> {
    let label = label(vm, call)?;
    if console.timers.borrow().contains_key(&label) {
        return complain(vm, format!("Label '{label}' already exists for console.time()"));
    }
    console.timers.borrow_mut().insert(label, State::of(vm).clock.elapsed());
    Ok(Value::UNDEFINED)
}

fn read_timer(console: &Console, vm: &Vm, call: Call, ends: bool) -> Completion<Value> {
    let label = label(vm, call)?;
    let Some(start) = console.timers.borrow().get(&label).copied() else {
        let method = if ends { "timeEnd" } else { "timeLog" };
        return complain(vm, format!("No such label '{label}' for console.{method}()"));
    };
    if ends {
        console.timers.borrow_mut().remove(&label);
    }
    let reading = format!("{label}: {}", duration_text(State::of(vm).clock.elapsed().saturating_sub(start)));
    let rest = if ends { &[] } else { call.args_from(1) };
    console.print(vm, Stdout, &[&["%s".into(), reading.into()], rest].concat())
}

fn duration_text(time: Duration) -> String {
    let (seconds, millis) = (time.as_secs(), time.subsec_millis());
    match seconds {
        0 => format!("{}ms", time.as_micros() as f64 / 1000.0),
        1..60 => format!("{seconds}.{millis:03}s"),
        60..3600 => format!("{}:{:02}.{millis:03} (m:ss.mmm)", seconds / 60, seconds % 60),
        _ => format!(
            "{}:{:02}:{:02}.{millis:03} (h:mm:ss.mmm)",
            seconds / 3600,
            seconds / 60 % 60,
            seconds % 60
        ),
    }
}
