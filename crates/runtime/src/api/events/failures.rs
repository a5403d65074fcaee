//! How an emitter reports errors: `errorMonitor`, an `error` that nobody hears, and `captureRejections`.

use std::cell::Cell;

use pancake_eval::{
    Attributes, Call, Completion, Core, ErrorKind, Field, Handle, Key, Object, Payload, Realm, Symbol, Value,
    Vm, key, trace_fields,
};

use super::EVENT_EMITTER;
use crate::EventLoop;
use crate::api::class::{attach, attached};
use crate::console::{InspectOptions, inspect};
use crate::errors::{coded_error, invalid_type};

struct ErrorMonitor(Field<Symbol>);

trace_fields!(ErrorMonitor { 0 });

impl Default for ErrorMonitor {
    fn default() -> ErrorMonitor {
        ErrorMonitor(Field::new(&Symbol::new(Some("events.errorMonitor".into()))))
    }
}

pub fn error_monitor(realm: &Realm) -> Symbol {
    realm.state::<ErrorMonitor>().0.get()
}

pub fn rejection_symbol(vm: &Vm) -> Symbol {
    vm.registered_symbol(&"nodejs.rejection".into())
}

pub fn unheard_error(vm: &Vm, value: &Value) -> Completion<Value> {
    if vm.ordinary_has_instance(vm.core(Core::Error).as_value(), value)? {
        return Ok(value.clone());
    }
    let message = format!("Unhandled error. ({})", inspect(vm, value, &InspectOptions::default())?);
    let error = coded_error(vm, ErrorKind::Error, "ERR_UNHANDLED_ERROR", message);
    error.insert(key!("context"), value.clone(), Attributes::ALL);
    Ok(error.into())
}

/// Attached to an emitter that captures rejections. It is off while one of them is being emitted.
struct Capturing(Cell<bool>);

trace_fields!(Capturing {});

impl Payload for Capturing {}

pub fn set_up_capture(vm: &Vm, emitter: &Object, options: &Value) -> Completion<()> {
    let key = key!("captureRejections");
    let wanted = options.as_object().map_or(Ok(Value::UNDEFINED), |options| vm.get(options, key))?;
    if wanted.to_boolean() && wanted.as_boolean().is_none() {
        return Err(invalid_type(vm, "options.captureRejections", "of type boolean", &wanted));
    }
    if wanted.to_boolean() || vm.get(&vm.intrinsic(&EVENT_EMITTER), key)?.to_boolean() {
        attach(vm, emitter, Capturing(Cell::new(true)));
    }
    Ok(())
}

/// If a listener's result is a thenable, gives it a handler for its rejection.
pub fn on_rejection(vm: &Vm, result: &Value, handler: impl FnOnce() -> Object) -> Completion<()> {
    let then = result.as_object().map_or(Ok(Value::UNDEFINED), |result| vm.get(result, key!("then")))?;
    if then.is_callable() {
        vm.call(&then, result, &[Value::UNDEFINED, handler().into()])?;
    }
    Ok(())
}

/// The `this` of a call of `emit`, and then its arguments.
struct Emitted(Vec<Field>);

trace_fields!(Emitted { 0 });

pub fn capture_rejection(vm: &Vm, emit: Call, result: &Value) -> Completion<()> {
    if !attached::<Capturing>(vm, emit.this()).payload().is_some_and(|it: &Capturing| it.0.get()) {
        return Ok(());
    }
    let defer = |vm: &Vm, call: Call| {
        let report = vm.new_closure(key!(""), 1, report_rejection, &call.captures_handle::<Emitted>());
        EventLoop::of(vm).next_tick(
            vm,
            "a listener's promise was rejected",
            report.as_value(),
            &[call.arg(0).clone()],
        );
        Ok(Value::UNDEFINED)
    };
    let emitted =
        || Handle::new(Emitted([emit.this()].into_iter().chain(emit.args()).map(Field::new).collect()));
    on_rejection(vm, result, || vm.new_closure(key!(""), 1, defer, &emitted()))
}

fn report_rejection(vm: &Vm, call: Call) -> Completion<Value> {
    let mut arguments: Vec<Value> = call.captures::<Emitted>().0.iter().map(Field::get).collect();
    let emitter = std::mem::replace(&mut arguments[0], call.arg(0).clone());
    let method = vm.get_from_value(&emitter, &Key::from(&rejection_symbol(vm)))?;
    if method.is_callable() {
        return vm.call(&method, &emitter, &arguments);
    }
    let state = attached::<Capturing>(vm, &emitter);
    let switch = |on| state.payload().inspect(|it: &&Capturing| it.0.set(on));
    switch(false);
    let outcome = vm.call_method(&emitter, key!("emit"), &["error".into(), call.arg(0).clone()]);
    switch(true);
    outcome
}
