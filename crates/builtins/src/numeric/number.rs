//! <https://tc39.es/ecma262/#sec-number-objects>

use std::ops::RangeInclusive;

use num_traits::ToPrimitive;
use pancake_eval::number::{MAX_SAFE_INTEGER, to_js_string};
use pancake_eval::{Call, Completion, Intrinsic, Member, Value, Vm, Wrapper};

use super::{format, parse};

pub static NUMBER: Intrinsic = Intrinsic::constructor("Number", 1, construct, &PROTOTYPE).with_members(&[
    Member::method("isFinite", 1, |_, call| test(call, f64::is_finite)),
    Member::method("isInteger", 1, |_, call| test(call, |number| number.fract() == 0.0)),
    Member::method("isNaN", 1, |_, call| test(call, f64::is_nan)),
    Member::method("isSafeInteger", 1, |_, call| {
        test(call, |n| n.fract() == 0.0 && n.abs() <= MAX_SAFE_INTEGER as f64)
    }),
    Member::object("parseFloat", &parse::PARSE_FLOAT),
    Member::object("parseInt", &parse::PARSE_INT),
    Member::constant("MAX_VALUE", f64::MAX),
    Member::constant("MIN_VALUE", f64::from_bits(1)),
    Member::constant("NaN", f64::NAN),
    Member::constant("NEGATIVE_INFINITY", f64::NEG_INFINITY),
    Member::constant("POSITIVE_INFINITY", f64::INFINITY),
    Member::constant("MAX_SAFE_INTEGER", MAX_SAFE_INTEGER as f64),
    Member::constant("MIN_SAFE_INTEGER", -(MAX_SAFE_INTEGER as f64)),
    Member::constant("EPSILON", f64::EPSILON),
]);

pub static PROTOTYPE: Intrinsic = Intrinsic::wrapper(
    || 0.into(),
    &[
        Member::object("constructor", &NUMBER),
        Member::method("toExponential", 1, to_exponential),
        Member::method("toFixed", 1, to_fixed),
        Member::method("toLocaleString", 0, crate::locale::number::of_number),
        Member::method("toPrecision", 1, to_precision),
        Member::method("toString", 1, to_string),
        Member::method("valueOf", 0, |vm, call| this_number(vm, call).map(Value::from)),
    ],
);

fn construct(vm: &Vm, call: Call) -> Completion<Value> {
    let numeric = call.args().first().map_or(Ok(0.into()), |value| vm.to_numeric(value))?;
    let number = numeric.as_big_int().and_then(|big| big.to_f64()).map_or(numeric, Value::from);
    let Some(new_target) = call.new_target() else { return Ok(number) };
    Ok(Wrapper::create(&vm.prototype_from_constructor(new_target, &PROTOTYPE)?, &number).into())
}

fn test(call: Call, holds: impl Fn(f64) -> bool) -> Completion<Value> {
    Ok(call.arg(0).as_number().is_some_and(holds).into())
}

pub(crate) fn this_number(vm: &Vm, call: Call) -> Completion<f64> {
    Wrapper::unwrap(call.this()).as_number().ok_or_else(|| vm.incompatible_receiver(call, "Number"))
}

fn digit_count(vm: &Vm, count: f64, range: RangeInclusive<u8>, what: &str) -> Completion<u8> {
    if (f64::from(*range.start())..=f64::from(*range.end())).contains(&count) {
        return Ok(count as u8);
    }
    Err(vm.range_error(format!("{what} argument must be between {} and {}", range.start(), range.end())))
}

/// <https://tc39.es/ecma262/#sec-number.prototype.toexponential>
fn to_exponential(vm: &Vm, call: Call) -> Completion<Value> {
    let (number, count) = (this_number(vm, call)?, vm.to_integer(call.arg(0))?);
    if !number.is_finite() {
        return Ok(to_js_string(number).into());
    }
    let count = usize::from(digit_count(vm, count, 0..=100, "toExponential()")?) + 1;
    Ok(format::exponential(number, (!call.arg(0).is_undefined()).then_some(count)).into())
}

/// <https://tc39.es/ecma262/#sec-number.prototype.tofixed>
fn to_fixed(vm: &Vm, call: Call) -> Completion<Value> {
    let number = this_number(vm, call)?;
    let count = digit_count(vm, vm.to_integer(call.arg(0))?, 0..=100, "toFixed() digits")?;
    Ok(ryu_js::Buffer::new().format_to_fixed(number, count).into())
}

/// <https://tc39.es/ecma262/#sec-number.prototype.toprecision>
fn to_precision(vm: &Vm, call: Call) -> Completion<Value> {
    let (number, count) = (this_number(vm, call)?, vm.to_integer(call.arg(0))?);
    if call.arg(0).is_undefined() || !number.is_finite() {
        return Ok(to_js_string(number).into());
    }
    Ok(format::precise(number, digit_count(vm, count, 1..=100, "toPrecision()")?.into()).into())
}

fn to_string(vm: &Vm, call: Call) -> Completion<Value> {
    let (number, radix) = (this_number(vm, call)?, super::radix(vm, call)?);
    Ok(if radix == 10 || !number.is_finite() {
        to_js_string(number).into()
    } else {
        format::in_radix(number, radix).into()
    })
}
