//! The events of `process`: warnings, uncaught errors and the way out.

use std::cell::{Cell, RefCell};

use pancake_eval::{
    Attributes, Call, Completion, ErrorKind, Exception, Module, Object, Stop, Value, Vm, key, number,
};

use super::PROCESS;
use crate::errors::{invalid_type, out_of_range};
use crate::{State, Stream};

#[derive(Default)]
pub struct Lifecycle {
    /// Until the program touches `process` there can be no listeners, and it is not worth building.
    pub is_process_built: Cell<bool>,
    pub exit_code: Cell<Option<i32>>,
    is_exiting: Cell<bool>,
    /// The error that is on its way out has been offered to the listeners.
    is_error_offered: Cell<bool>,
    /// The entry point, if it is an ES module.
    pub main_module: RefCell<Option<Module>>,
}

#[derive(Clone, Copy)]
pub enum Origin {
    Exception,
    Rejection,
}

/// Whether the event had listeners.
pub fn emit(vm: &Vm, event: &str, arguments: &[Value]) -> Completion<bool> {
    if !State::of(vm).lifecycle.is_process_built.get() {
        return Ok(false);
    }
    let arguments = [&[event.into()], arguments].concat();
    Ok(vm.call_method(vm.intrinsic(&PROCESS).as_value(), key!("emit"), &arguments)?.to_boolean())
}

/// Gives an error to the `uncaughtException` listeners, or throws it again if there are none.
#[cold]
pub fn uncaught(vm: &Vm, exception: Exception, origin: Origin) -> Completion<()> {
    if State::of(vm).lifecycle.is_error_offered.take() {
        return Err(exception.rethrow());
    }
    let origin = match origin {
        Origin::Exception => "uncaughtException",
        Origin::Rejection => "unhandledRejection",
    };
    let arguments = [exception.value.clone(), origin.into()];
    let heard = emit(vm, "uncaughtExceptionMonitor", &arguments)
        .and_then(|_| emit(vm, "uncaughtException", &arguments));
    if heard.is_err() {
        // Node's code for a listener that itself fails. It skips the `exit` event.
        let lifecycle = &State::of(vm).lifecycle;
        lifecycle.exit_code.set(Some(7));
        lifecycle.is_exiting.set(true);
    }
    if heard? { Ok(()) } else { Err(exception.rethrow()) }
}

/// Drains the ticks and microtasks between two callbacks that share a task of the loop.
pub fn run_jobs_within_task(vm: &Vm) -> Completion<()> {
    let state = State::of(vm);
    state.event_loop.after_callback(vm, Ok(())).or_else(|thrown| {
        let exception = thrown.into_exception()?;
        state.lifecycle.is_error_offered.set(true);
        Err(exception.rethrow())
    })
}

/// Emits `exit`, once. Its listeners may change the code.
pub fn emit_exit(vm: &Vm, code: Option<i32>) -> Completion<()> {
    let lifecycle = &State::of(vm).lifecycle;
    if !lifecycle.is_exiting.replace(true) {
        lifecycle.exit_code.set(code.or(lifecycle.exit_code.get()));
        emit(vm, "exit", &[lifecycle.exit_code.get().unwrap_or(0).into()])?;
    }
    Ok(())
}

pub(super) fn exit(vm: &Vm, call: Call) -> Completion<Value> {
    if !call.args().is_empty() {
        set_exit_code(vm, call)?;
    }
    emit_exit(vm, None)?;
    Err(vm.stop(Stop::Exit(State::of(vm).lifecycle.exit_code.get().unwrap_or(0))))
}

pub(super) fn exit_code(vm: &Vm, _: Call) -> Completion<Value> {
    Ok(State::of(vm).lifecycle.exit_code.get().map(Value::from).unwrap_or_default())
}

pub(super) fn set_exit_code(vm: &Vm, call: Call) -> Completion<Value> {
    let value = call.arg(0);
    let parsed =
        value.as_string().filter(|text| !text.is_empty()).map(|text| number::from_string(text.units()));
    let code = match value.as_number().or(parsed.filter(|code| !code.is_nan())) {
        Some(code) if code.fract() == 0.0 => Some(number::to_int32(code)),
        Some(_) => return Err(out_of_range(vm, "code", "an integer", value)),
        None if value.is_nullish() => None,
        None => return Err(invalid_type(vm, "code", "of type number", value)),
    };
    State::of(vm).lifecycle.exit_code.set(code);
    Ok(Value::UNDEFINED)
}

fn new_warning(vm: &Vm, name: &str, message: &str) -> Object {
    let warning = vm.new_error(ErrorKind::Error, message);
    warning.insert(key!("name"), name, Attributes::ALL);
    warning
}

pub fn warn(vm: &Vm, name: &str, message: &str) {
    queue_warning(vm, &new_warning(vm, name, message));
}

fn queue_warning(vm: &Vm, warning: &Object) {
    let deliver = vm.new_function(key!(""), 1, deliver_warning);
    State::of(vm).event_loop.next_tick(vm, "a warning", deliver.as_value(), &[warning.into()]);
}

fn deliver_warning(vm: &Vm, call: Call) -> Completion<Value> {
    let text =
        |key| vm.get_from_value(call.arg(0), key).map(|value| value.as_string().map(ToString::to_string));
    let code = text(key!("code"))?.map(|code| format!("[{code}] ")).unwrap_or_default();
    let detail = text(key!("detail"))?.map(|detail| detail + "\n").unwrap_or_default();
    let line = format!("(pancake:{}) {code}{}\n{detail}", std::process::id(), vm.to_string(call.arg(0))?);
    State::of(vm).write(vm, Stream::Stderr, line.as_bytes())?;
    emit(vm, "warning", call.args()).map(|_| Value::UNDEFINED)
}

/// `emitWarning(warning, type, code)` or `emitWarning(warning, { type, code, detail })`
pub(super) fn emit_warning(vm: &Vm, call: Call) -> Completion<Value> {
    if let Some(error) = call.arg(0).as_object().filter(|error| error.is_error()) {
        queue_warning(vm, error);
        return Ok(Value::UNDEFINED);
    }
    let Some(message) = call.arg(0).as_string() else {
        return Err(invalid_type(vm, "warning", "of type string or an instance of Error", call.arg(0)));
    };
    let option = |key, position: Option<usize>| {
        let given = position.map(|index| call.arg(index).clone()).unwrap_or_default();
        let value = call.arg(1).as_object().map_or(Ok(given), |options| vm.get(options, key))?;
        Ok(value.as_string().map(ToString::to_string))
    };
    let name = option(key!("type"), Some(1))?;
    if name.as_deref() == Some("DeprecationWarning")
        && vm.get(&vm.intrinsic(&PROCESS), key!("noDeprecation"))?.to_boolean()
    {
        return Ok(Value::UNDEFINED);
    }
    let warning = new_warning(vm, name.as_deref().unwrap_or("Warning"), &message.to_string());
    for (key, position) in [(key!("code"), Some(2)), (key!("detail"), None)] {
        option(key, position)?.into_iter().for_each(|text| warning.insert(key, text, Attributes::ALL));
    }
    queue_warning(vm, &warning);
    Ok(Value::UNDEFINED)
}
