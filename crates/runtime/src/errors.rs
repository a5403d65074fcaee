//! Node's errors, which programs tell apart by their `code`.

use std::fmt::Display;
use std::ops::RangeInclusive;

use pancake_eval::{
    Attributes, Call, Completion, ErrorKind, Key, Object, Payload, Thrown, Type, Value, Vm, key,
};

use crate::console::{InspectOptions, grouped, inspect};

/// `Number.MAX_SAFE_INTEGER`
pub const MAX_SAFE_INTEGER: i64 = pancake_eval::number::MAX_SAFE_INTEGER as i64;

pub fn coded_error(vm: &Vm, kind: ErrorKind, code: &str, message: impl Display) -> Object {
    let error = vm.new_error(kind, message);
    let text = |key| error.peek(key).and_then(|text| Some(text.as_string()?.to_string())).unwrap_or_default();
    if code.starts_with("ERR_") {
        error.set_stack_heading(&format!("{} [{code}]: {}", text(key!("name")), text(key!("message"))));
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
    let subject =
        if name.ends_with(" argument") { name.to_string() } else { format!("\"{name}\" {}", role(name)) };
    received.map_or_else(
        |thrown| thrown,
        |received| {
            let message = format!("The {subject} must be {expected}. Received {received}");
            throw_coded(vm, ErrorKind::Type, "ERR_INVALID_ARG_TYPE", message)
        },
    )
}

/// `range` reads on from "must be", as in `>= 0`.
#[cold]
pub fn out_of_range(vm: &Vm, name: &str, range: &str, value: &Value) -> Thrown {
    let mut received = vm.describe(value);
    let digits = received.trim_start_matches('-');
    if digits.bytes().all(|byte| byte.is_ascii_digit())
        && digits.parse().is_ok_and(|size: f64| size > 2f64.powi(32))
    {
        received = grouped(&received);
    }
    received += if value.as_big_int().is_some() { "n" } else { "" };
    let message = format!("The value of \"{name}\" is out of range. It must be {range}. Received {received}");
    throw_coded(vm, ErrorKind::Range, "ERR_OUT_OF_RANGE", message)
}

/// `reason` reads on from the name, as in `is invalid`.
#[cold]
pub fn invalid_value(vm: &Vm, name: &str, reason: &str, value: &Value) -> Thrown {
    shown(vm, value).map_or_else(
        |thrown| thrown,
        |received| {
            let message = format!("The {} '{name}' {reason}. Received {received}", role(name));
            throw_coded(vm, ErrorKind::Type, "ERR_INVALID_ARG_VALUE", message)
        },
    )
}

#[cold]
pub fn invalid_this(vm: &Vm, class: &str) -> Thrown {
    throw_coded(vm, ErrorKind::Type, "ERR_INVALID_THIS", format!("Value of \"this\" must be of type {class}"))
}

/// The payload of `this`.
#[inline]
pub fn require_this<'a, T: Payload>(vm: &Vm, call: Call<'a>, class: &str) -> Completion<&'a T> {
    call.this().payload().ok_or_else(|| invalid_this(vm, class))
}

/// Checks that the call has an argument for each name.
#[inline]
pub fn require_arguments(vm: &Vm, call: Call, names: &[&str]) -> Completion<()> {
    if call.args().len() >= names.len() {
        return Ok(());
    }
    let plural = if names.len() > 1 { "s" } else { "" };
    let message = format!("The \"{}\" argument{plural} must be specified", names.join("\" and \""));
    Err(throw_coded(vm, ErrorKind::Type, "ERR_MISSING_ARGS", message))
}

pub fn require_integer(vm: &Vm, name: &str, value: &Value, range: RangeInclusive<i64>) -> Completion<i64> {
    match value.as_number() {
        None => Err(invalid_type(vm, name, "of type number", value)),
        Some(number) if number.fract() != 0.0 => Err(out_of_range(vm, name, "an integer", value)),
        Some(number) if range.contains(&(number as i64)) => Ok(number as i64),
        Some(_) => Err(out_of_range(vm, name, &format!(">= {} && <= {}", range.start(), range.end()), value)),
    }
}

/// Permission bits, as a number or in octal digits.
pub fn require_mode(vm: &Vm, name: &str, value: &Value) -> Completion<u32> {
    match value.as_string() {
        Some(digits) => u32::from_str_radix(&digits.to_string(), 8).map_err(|_| {
            invalid_value(vm, name, "must be a 32-bit unsigned integer or an octal string", value)
        }),
        None => require_integer(vm, name, value, 0..=u32::MAX.into()).map(|mode| mode as u32),
    }
}

/// One property of an `options` argument that may be left out.
pub fn option(vm: &Vm, options: &Value, key: &Key) -> Completion<Value> {
    match options.as_object() {
        Some(options) => vm.get(options, key),
        None if options.is_nullish() => Ok(Value::UNDEFINED),
        None => Err(invalid_type(vm, "options", "of type object", options)),
    }
}

/// As [`option`], where anything but an object counts as no options.
pub fn lenient_option(vm: &Vm, options: &Value, key: &Key) -> Completion<Value> {
    options.as_object().map_or(Ok(Value::UNDEFINED), |options| vm.get(options, key))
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

pub fn require_object<'a>(vm: &Vm, name: &str, value: &'a Value) -> Completion<&'a Object> {
    value.as_object().ok_or_else(|| invalid_type(vm, name, "of type object", value))
}

/// For values that are about to be copied and joined, which may be one long string many times over.
pub fn check_total_length(vm: &Vm, values: &[Value]) -> Completion<()> {
    vm.check_string_length(values.iter().filter_map(Value::as_string).map(|text| text.len() as u64 + 1).sum())
}

fn role(name: &str) -> &'static str {
    if name.contains('.') { "property" } else { "argument" }
}

fn shown(vm: &Vm, value: &Value) -> Completion<String> {
    inspect(vm, value, &InspectOptions::default())
}
