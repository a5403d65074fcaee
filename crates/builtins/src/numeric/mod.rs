//! Numbers, BigInts and `Math`.

pub(crate) mod big_int;
pub(crate) mod format;
mod math;
pub(crate) mod number;
pub mod parse;

use pancake_eval::{Call, Completion, Member, Value, Vm};

pub(crate) const GLOBALS: &[Member] = &[
    Member::object("Number", &number::NUMBER),
    Member::object("BigInt", &big_int::BIG_INT),
    Member::object("Math", &math::MATH),
    Member::object("parseFloat", &parse::PARSE_FLOAT),
    Member::object("parseInt", &parse::PARSE_INT),
    Member::constant("Infinity", f64::INFINITY),
    Member::constant("NaN", f64::NAN),
    Member::method("isFinite", 1, |vm, call| Ok(vm.to_number(call.arg(0))?.is_finite().into())),
    Member::method("isNaN", 1, is_nan),
];

fn is_nan(vm: &Vm, call: Call) -> Completion<Value> {
    Ok(vm.to_number(call.arg(0))?.is_nan().into())
}

/// The argument of `toString`.
fn radix(vm: &Vm, call: Call) -> Completion<u32> {
    match if call.arg(0).is_undefined() { 10.0 } else { vm.to_integer(call.arg(0))? } {
        radix @ 2.0..=36.0 => Ok(radix as u32),
        _ => Err(vm.range_error("toString() radix must be between 2 and 36")),
    }
}
