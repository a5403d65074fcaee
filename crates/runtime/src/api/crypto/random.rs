//! Random values. They come from the system even in a seeded run, since they may guard secrets.

use pancake_builtins::binary::Span;
use pancake_eval::{Call, Completion, ElementType, ErrorKind, Held, Member, Thrown, Value, Vm};

use super::require_memory;
use crate::EventLoop;
use crate::api::buffer::{index_or, write_into, zeroes};
use crate::api::dom_exception::throw_dom_exception;
use crate::api::method;
use crate::errors::{MAX_SAFE_INTEGER, invalid_type, out_of_range, require_function, require_integer};

pub const WEB: &[Member] =
    &[method("getRandomValues", 1, get_random_values), method("randomUUID", 0, random_uuid)];

pub const FUNCTIONS: &[Member] = &[
    method("randomBytes", 2, random_bytes),
    method("randomFill", 4, random_fill),
    method("randomFillSync", 1, |vm, call| {
        fill(vm, call.arg(0), range(vm, call, 3)?).map(|()| call.arg(0).clone())
    }),
    method("randomInt", 3, random_int),
];

const MOST_BYTES: usize = i32::MAX as usize;

fn no_randomness(vm: &Vm, error: getrandom::Error) -> Thrown {
    vm.throw_error(ErrorKind::Error, format!("The system has no random bytes to give: {error}"))
}

fn generate(count: usize) -> Result<Vec<u8>, getrandom::Error> {
    let mut bytes = vec![0; count];
    getrandom::fill(&mut bytes).map(|()| bytes)
}

fn fill(vm: &Vm, target: &Value, (start, count): (usize, usize)) -> Completion<()> {
    generate(count).map(|bytes| write_into(target, start, &bytes)).map_err(|error| no_randomness(vm, error))
}

fn fill_later(vm: &Vm, target: Value, (start, count): (usize, usize), callback: &Value) -> Completion<Value> {
    let callback = require_function(vm, "callback", callback)?.clone();
    let held = Held::new(count);
    let done = move |vm: &Vm, bytes: Result<Vec<u8>, _>| {
        drop(held);
        let arguments = match vm.attempt(bytes.map_err(|error| no_randomness(vm, error)))? {
            Ok(bytes) => {
                write_into(&target, start, &bytes);
                vec![Value::NULL, target]
            }
            Err(error) => vec![error],
        };
        vm.call(&callback, &Value::UNDEFINED, &arguments).map(drop)
    };
    EventLoop::of(vm).start_operation(vm, "crypto.randomFill", None, move || generate(count), done)?;
    Ok(Value::UNDEFINED)
}

/// The start and the count in bytes, from `(buffer, offset, size)`, of which the call has `given`.
fn range(vm: &Vm, call: Call, given: usize) -> Completion<(usize, usize)> {
    let (length, absent) = (require_memory(vm, "buf", call.arg(0))?.length, Value::UNDEFINED);
    let unit =
        call.arg(0).as_object().and_then(|it| it.as_typed_array()).map_or(1, |it| it.element_type.size());
    let argument = |at| if at < given { call.arg(at) } else { &absent };
    let start = index_or(vm, "offset", argument(1), length / unit, 0)? * unit;
    let count = index_or(vm, "size", argument(2), MOST_BYTES, (length - start) / unit)? * unit;
    if start + count > length {
        return Err(out_of_range(vm, "size + offset", &format!("<= {length}"), &(start + count).into()));
    }
    Ok((start, count))
}

fn random_fill(vm: &Vm, call: Call) -> Completion<Value> {
    let callback_at = (1..3).find(|&at| call.arg(at).is_callable()).unwrap_or(3);
    fill_later(vm, call.arg(0).clone(), range(vm, call, callback_at)?, call.arg(callback_at))
}

fn random_bytes(vm: &Vm, call: Call) -> Completion<Value> {
    let size = call.arg(0).as_number().map_or_else(|| call.arg(0).clone(), |size| size.floor().into());
    let count = require_integer(vm, "size", &size, 0..=MOST_BYTES as i64)? as usize;
    let buffer = Value::from(zeroes(vm, count as u64)?);
    if call.arg(1).is_undefined() {
        return fill(vm, &buffer, (0, count)).map(|()| buffer);
    }
    fill_later(vm, buffer, (0, count), call.arg(1))
}

fn get_random_values(vm: &Vm, call: Call) -> Completion<Value> {
    let is_float = |of| matches!(of, ElementType::Float16 | ElementType::Float32 | ElementType::Float64);
    let array =
        call.arg(0).as_object().and_then(|it| it.as_typed_array()).filter(|it| !is_float(it.element_type));
    match array.map(|array| Span::of_array(array).length) {
        Some(length @ ..=65536) => fill(vm, call.arg(0), (0, length)).map(|()| call.arg(0).clone()),
        Some(_) => {
            Err(throw_dom_exception(vm, "QuotaExceededError", "The requested length exceeds 65,536 bytes"))
        }
        None => Err(throw_dom_exception(
            vm,
            "TypeMismatchError",
            "The data argument must be an integer-type TypedArray",
        )),
    }
}

fn random_uuid(vm: &Vm, _: Call) -> Completion<Value> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|error| no_randomness(vm, error))?;
    Ok(uuid::Builder::from_random_bytes(bytes).into_uuid().to_string().into())
}

/// `randomInt(max, callback)` or `randomInt(min, max, callback)`
fn random_int(vm: &Vm, call: Call) -> Completion<Value> {
    let has_min = !call.arg(1).is_undefined() && !call.arg(1).is_callable();
    let (max_value, callback) = (call.arg(has_min.into()), call.arg(usize::from(has_min) + 1));
    let bound = |name, value: &Value| {
        let number = value
            .as_number()
            .filter(|number| number.fract() == 0.0 && number.abs() <= MAX_SAFE_INTEGER as f64);
        number.map(|number| number as i64).ok_or_else(|| invalid_type(vm, name, "a safe integer", value))
    };
    let (min, max) = (if has_min { bound("min", call.arg(0))? } else { 0 }, bound("max", max_value)?);
    if max <= min {
        return Err(out_of_range(
            vm,
            "max",
            &format!("greater than the value of \"min\" ({min})"),
            max_value,
        ));
    }
    let count = (max - min) as u64;
    if count >= 1 << 48 {
        return Err(out_of_range(
            vm,
            if has_min { "max - min" } else { "max" },
            "<= 281474976710655",
            &count.into(),
        ));
    }
    // Drawing again, where a remainder would be biased.
    let drawn = loop {
        let bits =
            getrandom::u64().map_err(|error| no_randomness(vm, error))? & (count.next_power_of_two() - 1);
        if bits < count {
            break Value::from(min + bits as i64);
        }
    };
    if callback.is_undefined() {
        return Ok(drawn);
    }
    EventLoop::of(vm).next_tick(
        vm,
        "crypto.randomInt",
        require_function(vm, "callback", callback)?,
        &[Value::UNDEFINED, drawn],
    );
    Ok(Value::UNDEFINED)
}
