//! The methods that take a string apart by position, or put one together.

use pancake_eval::{Call, Completion, Intrinsic, JsString, Member, StringBuilder, Value, Vm, is_whitespace};

use super::{clamped, this_string};
use crate::array::elements::absolute_index;

pub(super) const METHODS: &[Member] = &[
    Member::method("at", 1, at),
    Member::method("charAt", 1, char_at),
    Member::method("charCodeAt", 1, char_code_at),
    Member::method("codePointAt", 1, code_point_at),
    Member::method("concat", 1, concat),
    Member::method("padEnd", 1, |vm, call| pad(vm, call, false)),
    Member::method("padStart", 1, |vm, call| pad(vm, call, true)),
    Member::method("repeat", 1, repeat),
    Member::method("slice", 2, slice),
    Member::method("substr", 2, substr),
    Member::method("substring", 2, substring),
    Member::method("trim", 0, trim),
    Member::object("trimStart", &TRIM_START),
    Member::object("trimLeft", &TRIM_START),
    Member::object("trimEnd", &TRIM_END),
    Member::object("trimRight", &TRIM_END),
];

static TRIM_START: Intrinsic = Intrinsic::function("trimStart", 0, trim_start);
static TRIM_END: Intrinsic = Intrinsic::function("trimEnd", 0, trim_end);

/// Reads `this` at the position in the first argument, which may be out of range.
#[inline(always)]
fn read_at(vm: &Vm, call: Call, read: impl Fn(&JsString, usize) -> Value) -> Completion<Value> {
    if let (Some(string), Some(index)) = (call.this().as_string(), call.arg(0).as_int()) {
        return Ok(read(string, index as usize));
    }
    let (string, index) = (this_string(vm, call)?, vm.to_integer(call.arg(0))?);
    Ok(read(&string, if index < 0.0 { usize::MAX } else { index as usize }))
}

fn char_at(vm: &Vm, call: Call) -> Completion<Value> {
    read_at(vm, call, |string, index| {
        string.units().get(index).map_or_else(JsString::empty, JsString::from_unit).into()
    })
}

fn char_code_at(vm: &Vm, call: Call) -> Completion<Value> {
    read_at(vm, call, |string, index| {
        string.units().get(index).map_or(f64::NAN.into(), |unit| i32::from(unit).into())
    })
}

fn code_point_at(vm: &Vm, call: Call) -> Completion<Value> {
    read_at(vm, call, |string, index| {
        string.units().code_point_at(index).map(Value::from).unwrap_or_default()
    })
}

fn at(vm: &Vm, call: Call) -> Completion<Value> {
    let (string, relative) = (this_string(vm, call)?, vm.to_integer(call.arg(0))?);
    let unit = absolute_index(relative, string.len() as u64).map(|index| string.units().at(index as usize));
    Ok(unit.map(|unit| JsString::from_unit(unit).into()).unwrap_or_default())
}

fn concat(vm: &Vm, call: Call) -> Completion<Value> {
    call.args()
        .iter()
        .try_fold(this_string(vm, call)?, |text, part| text.concat(vm, &vm.to_string(part)?))
        .map(Value::from)
}

/// `pattern`, which is not empty, repeated and cut to `length`.
fn cycled(vm: &Vm, pattern: &JsString, length: u64) -> Completion<JsString> {
    vm.check_string_length(length)?;
    let length = length as usize;
    // Copying a block of several patterns is much quicker than copying a short one many times.
    let mut block = StringBuilder::new();
    while block.len() < length.min(256) {
        block.push(pattern);
    }
    let mut text = StringBuilder::with_capacity(length);
    while text.len() < length {
        text.push_units(block.units().slice(0..block.len().min(length - text.len())));
    }
    text.finish(vm)
}

/// <https://tc39.es/ecma262/#sec-stringpaddingbuiltinsimpl>
fn pad(vm: &Vm, call: Call, at_start: bool) -> Completion<Value> {
    let (string, length) = (this_string(vm, call)?, vm.to_length(call.arg(0))?);
    let missing = length.saturating_sub(string.len() as u64);
    if missing == 0 {
        return Ok(string.into());
    }
    let filler =
        if call.arg(1).is_undefined() { JsString::from_unit(0x20) } else { vm.to_string(call.arg(1))? };
    let padding = if filler.is_empty() { filler } else { cycled(vm, &filler, missing)? };
    if at_start { padding.concat(vm, &string) } else { string.concat(vm, &padding) }.map(Value::from)
}

fn repeat(vm: &Vm, call: Call) -> Completion<Value> {
    let (string, count) = (this_string(vm, call)?, vm.to_integer(call.arg(0))?);
    if count < 0.0 || count.is_infinite() {
        return Err(vm.range_error(format!("Invalid count value: {}", vm.describe(&count.into()))));
    }
    cycled(vm, &string, (count as u64).saturating_mul(string.len() as u64)).map(Value::from)
}

fn slice(vm: &Vm, call: Call) -> Completion<Value> {
    let string = this_string(vm, call)?;
    let length = string.len() as u64;
    let (start, end) =
        (vm.relative_index(call.arg(0), length, 0)?, vm.relative_index(call.arg(1), length, length)?);
    Ok(string.slice(start as usize..end.max(start) as usize).into())
}

fn substr(vm: &Vm, call: Call) -> Completion<Value> {
    let string = this_string(vm, call)?;
    let start = vm.relative_index(call.arg(0), string.len() as u64, 0)? as usize;
    let rest = string.len() - start;
    Ok(string.slice(start..start + clamped(vm, call.arg(1), rest, rest)?).into())
}

fn substring(vm: &Vm, call: Call) -> Completion<Value> {
    let string = this_string(vm, call)?;
    let (a, b) =
        (clamped(vm, call.arg(0), string.len(), 0)?, clamped(vm, call.arg(1), string.len(), string.len())?);
    Ok(string.slice(a.min(b)..a.max(b)).into())
}

fn trim(vm: &Vm, call: Call) -> Completion<Value> {
    this_string(vm, call).map(|string| string.slice(string.units().trimmed()).into())
}

fn trim_start(vm: &Vm, call: Call) -> Completion<Value> {
    let string = this_string(vm, call)?;
    Ok(string
        .slice(string.units().iter().take_while(|&unit| is_whitespace(unit)).count()..string.len())
        .into())
}

fn trim_end(vm: &Vm, call: Call) -> Completion<Value> {
    this_string(vm, call).map(|string| string.slice(0..string.units().trimmed().end).into())
}
