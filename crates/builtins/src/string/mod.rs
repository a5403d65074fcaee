//! <https://tc39.es/ecma262/#sec-string-objects>

mod html;
mod iterator;
mod parts;
pub(crate) mod pattern;
pub mod search;
pub(crate) mod substitution;
pub(crate) mod unicode;
pub(crate) mod uri;

use pancake_eval::{Call, Completion, Intrinsic, JsString, Member, StringBuilder, Value, Vm, Wrapper, key};

use crate::fundamental::symbol::descriptive_string;

pub(crate) const GLOBALS: &[Member] = &[Member::object("String", &STRING), Member::group(uri::FUNCTIONS)];

pub static STRING: Intrinsic = Intrinsic::constructor("String", 1, construct, &PROTOTYPE).with_members(&[
    Member::method("fromCharCode", 1, from_char_code),
    Member::method("fromCodePoint", 1, from_code_point),
    Member::method("raw", 1, raw),
]);

pub static PROTOTYPE: Intrinsic = Intrinsic::wrapper(
    || JsString::empty().into(),
    &[
        Member::object("constructor", &STRING),
        Member::group(parts::METHODS),
        Member::group(search::METHODS),
        Member::group(pattern::METHODS),
        Member::group(unicode::METHODS),
        Member::group(crate::locale::STRING_METHODS),
        Member::group(html::METHODS),
        Member::method("toString", 0, value_of),
        Member::method("valueOf", 0, value_of),
        Member::method("@@iterator", 0, iterator::create),
    ],
);

fn construct(vm: &Vm, call: Call) -> Completion<Value> {
    let string = match (call.args().first(), call.new_target()) {
        (None, _) => JsString::empty(),
        (Some(value), None) if let Some(symbol) = value.as_symbol() => descriptive_string(vm, symbol)?,
        (Some(value), _) => vm.to_string(value)?,
    };
    let Some(new_target) = call.new_target() else { return Ok(string.into()) };
    Ok(Wrapper::create(&vm.prototype_from_constructor(new_target, &PROTOTYPE)?, string.as_value()).into())
}

fn from_char_code(vm: &Vm, call: Call) -> Completion<Value> {
    if let [unit] = call.args() {
        return Ok(JsString::from_unit(vm.to_uint32(unit)? as u16).into());
    }
    let mut text = StringBuilder::with_capacity(call.args().len());
    call.args().iter().try_for_each(|unit| vm.to_uint32(unit).map(|unit| text.push_unit(unit as u16)))?;
    text.finish(vm).map(Value::from)
}

fn from_code_point(vm: &Vm, call: Call) -> Completion<Value> {
    let mut text = StringBuilder::new();
    for argument in call.args() {
        let number = vm.to_number(argument)?;
        if f64::from((number as u32).min(0x10FFFF)) != number {
            return Err(vm.range_error(format!("Invalid code point {}", vm.describe(&number.into()))));
        }
        text.push_code_point(number as u32);
    }
    text.finish(vm).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-string.raw>
fn raw(vm: &Vm, call: Call) -> Completion<Value> {
    let literals = vm.to_object(&vm.get(&vm.to_object(call.arg(0))?, key!("raw"))?)?;
    let mut text = StringBuilder::new();
    for index in 0..vm.length_of_array_like(&literals)? {
        vm.poll()?;
        if let Some(substitution) = call.args().get(index as usize).filter(|_| index > 0) {
            text.push(&vm.to_string(substitution)?);
        }
        text.push(&vm.to_string(&vm.get_index(&literals, index)?)?);
        text.check(vm)?;
    }
    text.finish(vm).map(Value::from)
}

fn value_of(vm: &Vm, call: Call) -> Completion<Value> {
    let primitive = Wrapper::unwrap(call.this());
    if primitive.as_string().is_some() {
        Ok(primitive)
    } else {
        Err(vm.incompatible_receiver(call, "String"))
    }
}

/// `RequireObjectCoercible(this)`
fn require_this<'a>(vm: &Vm, call: Call<'a>) -> Completion<&'a Value> {
    if !call.this().is_nullish() {
        return Ok(call.this());
    }
    let name = call.callee().as_native().map_or_else(JsString::empty, |method| method.name());
    Err(vm.type_error(format!("String.prototype.{name} called on null or undefined")))
}

#[inline]
pub(crate) fn this_string(vm: &Vm, call: Call) -> Completion<JsString> {
    call.this().as_string().cloned().map_or_else(|| vm.to_string(require_this(vm, call)?), Ok)
}

/// A position clamped to `0..=length`. `undefined` gives `default`.
#[inline]
fn clamped(vm: &Vm, position: &Value, length: usize, default: usize) -> Completion<usize> {
    match position.as_int() {
        Some(position) => Ok((position.max(0) as usize).min(length)),
        None if position.is_undefined() => Ok(default),
        None => Ok((vm.to_integer(position)? as usize).min(length)),
    }
}
