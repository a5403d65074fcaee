//! The functions of `node:events` that take an emitter or an `EventTarget`.

use pancake_eval::{Call, Completion, Thrown, Value, Vm, key};

use super::EVENT_EMITTER;
use crate::api::event_target::EventTarget;
use crate::errors::{invalid_type, out_of_range};

pub fn default_max_listeners(vm: &Vm) -> Completion<f64> {
    vm.to_number(&vm.get(&vm.intrinsic(&EVENT_EMITTER), key!("defaultMaxListeners"))?)
}

pub fn require_limit(vm: &Vm, value: &Value) -> Completion<f64> {
    match value.as_number() {
        Some(limit @ 0.0..) => Ok(limit),
        Some(_) => Err(out_of_range(vm, "setMaxListeners", ">= 0", value)),
        None => Err(invalid_type(vm, "setMaxListeners", "of type number", value)),
    }
}

fn refuse(vm: &Vm, name: &str, value: &Value) -> Thrown {
    invalid_type(vm, name, "an instance of EventEmitter or EventTarget", value)
}

fn call_emitter(
    vm: &Vm,
    name: &str,
    emitter: &Value,
    method: &str,
    arguments: &[Value],
) -> Completion<Value> {
    match emitter.as_object().map(|emitter| vm.get(emitter, &method.into())).transpose()? {
        Some(method) if method.is_callable() => vm.call(&method, emitter, arguments),
        _ => Err(refuse(vm, name, emitter)),
    }
}

pub fn get_listeners(vm: &Vm, call: Call) -> Completion<Value> {
    match call.arg(0).payload::<EventTarget>() {
        Some(target) => Ok(vm.new_array(target.callbacks(&vm.to_string(call.arg(1))?.to_string())).into()),
        None => call_emitter(vm, "emitter", call.arg(0), "listeners", call.args_from(1)),
    }
}

pub fn count_listeners(vm: &Vm, call: Call) -> Completion<Value> {
    vm.get_from_value(&get_listeners(vm, call)?, key!("length"))
}

pub fn get_max_listeners(vm: &Vm, call: Call) -> Completion<Value> {
    match call.arg(0).payload::<EventTarget>() {
        Some(target) => {
            target.max_listeners.get().map_or_else(|| default_max_listeners(vm), Ok).map(Value::from)
        }
        None => call_emitter(vm, "emitter", call.arg(0), "getMaxListeners", &[]),
    }
}

pub fn set_max_listeners(vm: &Vm, call: Call) -> Completion<Value> {
    let limit =
        if call.arg(0).is_undefined() { default_max_listeners(vm)? } else { require_limit(vm, call.arg(0))? };
    if call.args_from(1).is_empty() {
        vm.set(&vm.intrinsic(&EVENT_EMITTER), key!("defaultMaxListeners"), &limit.into())?;
    }
    for source in call.args_from(1) {
        match source.payload::<EventTarget>() {
            Some(target) => target.max_listeners.set(Some(limit)),
            None => drop(call_emitter(vm, "eventTargets", source, "setMaxListeners", &[limit.into()])?),
        }
    }
    Ok(Value::UNDEFINED)
}
