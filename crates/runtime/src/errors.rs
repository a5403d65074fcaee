//! Node's errors, which programs tell apart by their `code`.

use std::fmt::Display;

use pancake_eval::{Attributes, Completion, ErrorKind, Object, Thrown, Type, Value, Vm, key};

use crate::console::{InspectOptions, inspect};

pub fn coded_error(vm: &Vm, kind: ErrorKind, code: &str, message: impl Display) -> Object {
    let error = vm.new_error(kind, message);
    let stack = error.peek(key!("stack")).and_then(|stack| Some(stack.as_string()?.to_string()));
    if let Some(stack) = stack.filter(|_| code.starts_with("ERR_")) {
        error.insert(key!("stack"), stack.replacen(':', &format!(" [{code}]:"), 1), Attributes::HIDDEN);
    }
    error.insert(key!("code"), code, Attributes::ALL);
    error
}

#[cold]
pub fn throw_coded(vm: &Vm, kind: ErrorKind, code: &str, message: impl Display) -> Thrown {
    vm.throw(coded_error(vm, kind, code, message))
}

/// `expected` reads on from "must be", as in `of type string`.
#[cold]
pub fn invalid_type(vm: &Vm, name: &str, expected: &str, value: &Value) -> Thrown {
    let received = match value.classify() {
        Type::Undefined | Type::Null => Ok(vm.describe(value)),
        Type::Object(function) if function.is_callable() => Ok(format!(
            "function {}",
            function.function_name().map(|name| name.to_string()).unwrap_or_default()
        )),
        Type::Object(object) => match object.constructor_name() {
            Some(name) => Ok(format!("an instance of {name}")),
            None => shown(vm, value),
        },
        Type::String(text) if text.len() > 28 => Ok(format!("type string ('{}...')", text.slice(0..25))),
        _ => shown(vm, value).map(|text| format!("type {} ({text})", value.type_of())),
    };
    let role = if name.contains('.') { "property" } else { "argument" };
    received.map_or_else(
        |thrown| thrown,
        |received| {
            let message = format!("The \"{name}\" {role} must be {expected}. Received {received}");
            throw_coded(vm, ErrorKind::Type, "ERR_INVALID_ARG_TYPE", message)
        },
    )
}

/// `range` reads on from "must be", as in `>= 0`.
#[cold]
pub fn out_of_range(vm: &Vm, name: &str, range: &str, value: &Value) -> Thrown {
    let received = vm.describe(value);
    let message = format!("The value of \"{name}\" is out of range. It must be {range}. Received {received}");
    throw_coded(vm, ErrorKind::Range, "ERR_OUT_OF_RANGE", message)
}

/// For a part of Node that Pancake lacks.
#[cold]
pub fn unsupported(vm: &Vm, what: &str) -> Thrown {
    let message = format!("Pancake does not have {what}. See docs/node-compatibility.md");
    throw_coded(vm, ErrorKind::Error, "ERR_NOT_IMPLEMENTED", message)
}

#[inline]
pub fn require_function<'a>(vm: &Vm, name: &str, value: &'a Value) -> Completion<&'a Value> {
    if value.is_callable() { Ok(value) } else { Err(invalid_type(vm, name, "of type function", value)) }
}

pub fn require_string(vm: &Vm, name: &str, value: &Value) -> Completion<String> {
    value.as_string().map(ToString::to_string).ok_or_else(|| invalid_type(vm, name, "of type string", value))
}

fn shown(vm: &Vm, value: &Value) -> Completion<String> {
    inspect(vm, value, &InspectOptions::default())
}
