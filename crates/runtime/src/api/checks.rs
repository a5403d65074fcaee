//! `pancake:checks`: Node's coded errors and argument checks, for the JavaScript layer.

use pancake_eval::{Call, Completion, ErrorKind, Intrinsic, Thrown, Value, Vm};

use super::method;
use crate::errors::{
    self, MAX_SAFE_INTEGER, coded_error, require_function, require_integer, require_string, unsupported,
};

pub static BINDING: Intrinsic = Intrinsic::object(&[
    method("codedError", 2, |vm, call| coded(vm, call, ErrorKind::Error)),
    method("codedRangeError", 2, |vm, call| coded(vm, call, ErrorKind::Range)),
    method("codedTypeError", 2, |vm, call| coded(vm, call, ErrorKind::Type)),
    method("invalidType", 3, |vm, call| about_argument(vm, call, errors::invalid_type)),
    method("invalidValue", 3, |vm, call| about_argument(vm, call, errors::invalid_value)),
    method("outOfRange", 3, |vm, call| about_argument(vm, call, errors::out_of_range)),
    method("unsupported", 1, |vm, call| caught(unsupported(vm, &text(vm, call, 0)?))),
    method("requireFunction", 2, |vm, call| match call.arg(1).is_callable() {
        true => Ok(call.arg(1).clone()),
        false => require_function(vm, &text(vm, call, 0)?, call.arg(1)).cloned(),
    }),
    method("requireString", 2, |vm, call| match call.arg(1).as_string() {
        Some(_) => Ok(call.arg(1).clone()),
        None => require_string(vm, &text(vm, call, 0)?, call.arg(1)).map(Value::from),
    }),
    method("requireInteger", 2, |vm, call| {
        let bound = |index, usual| call.arg(index).as_number().map_or(usual, |bound| bound as i64);
        let range = bound(2, -MAX_SAFE_INTEGER)..=bound(3, MAX_SAFE_INTEGER);
        require_integer(vm, &text(vm, call, 0)?, call.arg(1), range).map(|_| call.arg(1).clone())
    }),
]);

/// An argument of a binding, as text.
pub fn text(vm: &Vm, call: Call, index: usize) -> Completion<String> {
    Ok(vm.to_string(call.arg(index))?.to_string())
}

fn caught(thrown: Thrown) -> Completion<Value> {
    Ok(thrown.into_exception()?.value)
}

fn coded(vm: &Vm, call: Call, kind: ErrorKind) -> Completion<Value> {
    Ok(coded_error(vm, kind, &text(vm, call, 0)?, text(vm, call, 1)?).into())
}

fn about_argument(vm: &Vm, call: Call, throw: fn(&Vm, &str, &str, &Value) -> Thrown) -> Completion<Value> {
    caught(throw(vm, &text(vm, call, 0)?, &text(vm, call, 1)?, call.arg(2)))
}

/// The items of a list, as texts. It may hold one long string any number of times.
pub fn texts(vm: &Vm, list: &Value) -> Completion<Vec<String>> {
    let (items, mut size) = (vm.iterable_to_list(list)?, 0);
    let copy = |item| {
        let text = vm.to_string(item)?;
        size += text.len();
        vm.check_size(size).map(|()| text.to_string())
    };
    items.iter().map(copy).collect()
}
