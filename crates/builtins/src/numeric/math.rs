//! <https://tc39.es/ecma262/#sec-math-object>

use std::f64::consts;

use num_bigint::BigInt;
use num_traits::{Float, ToPrimitive};
use pancake_eval::{Call, Completion, Intrinsic, Member, Value, Vm, number};

pub(super) static MATH: Intrinsic = Intrinsic::object(&[
    Member::method("abs", 1, |vm, call| unless_int(vm, call, |int| int >= 0, f64::abs)),
    Member::method("acos", 1, |vm, call| unary(vm, call, libm::acos)),
    Member::method("acosh", 1, |vm, call| {
        unary(vm, call, |x| if x < 1.0 { f64::NAN } else { libm::acosh(x) })
    }),
    Member::method("asin", 1, |vm, call| unary(vm, call, libm::asin)),
    Member::method("asinh", 1, |vm, call| unary(vm, call, libm::asinh)),
    Member::method("atan", 1, |vm, call| unary(vm, call, libm::atan)),
    Member::method("atanh", 1, |vm, call| unary(vm, call, libm::atanh)),
    Member::method("atan2", 2, |vm, call| binary(vm, call, libm::atan2)),
    Member::method("ceil", 1, |vm, call| unless_int(vm, call, |_| true, |x| -floor(-x))),
    Member::method("cbrt", 1, |vm, call| unary(vm, call, libm::cbrt)),
    Member::method("expm1", 1, |vm, call| unary(vm, call, libm::expm1)),
    Member::method("clz32", 1, |vm, call| Ok(vm.to_uint32(call.arg(0))?.leading_zeros().into())),
    Member::method("cos", 1, |vm, call| unary(vm, call, libm::cos)),
    Member::method("cosh", 1, |vm, call| unary(vm, call, libm::cosh)),
    Member::method("exp", 1, |vm, call| unary(vm, call, libm::exp)),
    Member::method("floor", 1, |vm, call| unless_int(vm, call, |_| true, floor)),
    Member::method("fround", 1, |vm, call| unary(vm, call, |x| (x as f32).into())),
    Member::method("f16round", 1, |vm, call| {
        unary(vm, call, |x| number::from_float16_bits(number::to_float16_bits(x)))
    }),
    Member::method("hypot", 2, hypot),
    Member::method("imul", 2, |vm, call| {
        Ok(vm.to_int32(call.arg(0))?.wrapping_mul(vm.to_int32(call.arg(1))?).into())
    }),
    Member::method("log", 1, |vm, call| unary(vm, call, libm::log)),
    Member::method("log1p", 1, |vm, call| unary(vm, call, libm::log1p)),
    Member::method("log2", 1, |vm, call| unary(vm, call, libm::log2)),
    Member::method("log10", 1, |vm, call| unary(vm, call, libm::log10)),
    Member::method("max", 2, |vm, call| greatest(vm, call, 1.0)),
    Member::method("min", 2, |vm, call| greatest(vm, call, -1.0)),
    Member::method("pow", 2, |vm, call| binary(vm, call, number::exponentiate)),
    Member::method("random", 0, |vm, _| Ok(((vm.host().random() >> 11) as f64 / (1u64 << 53) as f64).into())),
    Member::method("round", 1, |vm, call| unless_int(vm, call, |_| true, round)),
    Member::method("sign", 1, |vm, call| unary(vm, call, |x| if x == 0.0 { x } else { x.signum() })),
    Member::method("sin", 1, |vm, call| unary(vm, call, libm::sin)),
    Member::method("sinh", 1, |vm, call| unary(vm, call, libm::sinh)),
    Member::method("sqrt", 1, |vm, call| unary(vm, call, f64::sqrt)),
    Member::method("sumPrecise", 1, sum_precise),
    Member::method("tan", 1, |vm, call| unary(vm, call, libm::tan)),
    Member::method("tanh", 1, |vm, call| unary(vm, call, libm::tanh)),
    Member::method("trunc", 1, |vm, call| unless_int(vm, call, |_| true, f64::trunc)),
    Member::constant("E", consts::E),
    Member::constant("LN10", consts::LN_10),
    Member::constant("LN2", consts::LN_2),
    Member::constant("LOG10E", consts::LOG10_E),
    Member::constant("LOG2E", consts::LOG2_E),
    Member::constant("PI", consts::PI),
    Member::constant("SQRT1_2", consts::FRAC_1_SQRT_2),
    Member::constant("SQRT2", consts::SQRT_2),
    Member::tag("Math"),
]);

#[inline]
fn unary(vm: &Vm, call: Call, function: impl Fn(f64) -> f64) -> Completion<Value> {
    Ok(function(vm.to_number(call.arg(0))?).into())
}

/// As `unary`, for a function that leaves some integers as they are.
#[inline]
fn unless_int(
    vm: &Vm,
    call: Call,
    keeps: impl Fn(i32) -> bool,
    function: impl Fn(f64) -> f64,
) -> Completion<Value> {
    call.arg(0)
        .as_int()
        .filter(|&int| keeps(int))
        .map_or_else(|| unary(vm, call, function), |int| Ok(int.into()))
}

fn binary(vm: &Vm, call: Call, function: impl Fn(f64, f64) -> f64) -> Completion<Value> {
    Ok(function(vm.to_number(call.arg(0))?, vm.to_number(call.arg(1))?).into())
}

/// Baseline x86-64 has no instruction for it, so `f64::floor` is a library call.
#[inline]
fn floor(number: f64) -> f64 {
    if (1.0..2e9).contains(&number) { (number as i32).into() } else { number.floor() }
}

/// Ties go towards +∞.
fn round(number: f64) -> f64 {
    let below = floor(number);
    if number - below >= 0.5 { below + 1.0 } else { below }.copysign(number)
}

/// `max`, or `min` with a `sign` of -1.
#[inline]
fn greatest(vm: &Vm, call: Call, sign: f64) -> Completion<Value> {
    if let [a, b] = call.args()
        && let (Some(a), Some(b)) = (a.as_int(), b.as_int())
    {
        return Ok(if sign > 0.0 { a.max(b) } else { a.min(b) }.into());
    }
    let mut best = f64::NEG_INFINITY;
    for argument in call.args() {
        let number = vm.to_number(argument)? * sign;
        if number > best || number.is_nan() || (number == best && best.is_sign_negative()) {
            best = number;
        }
    }
    Ok((best * sign).into())
}

fn hypot(vm: &Vm, call: Call) -> Completion<Value> {
    let sides =
        call.args().iter().map(|side| vm.to_number(side).map(f64::abs)).collect::<Completion<Vec<_>>>()?;
    let longest = sides.iter().copied().fold(0.0, f64::max);
    if longest.is_infinite() || sides.iter().all(|&side| side == 0.0) {
        return Ok(longest.into());
    }
    // Scaled, so that no square overflows, and with the rounding error carried along.
    let (mut sum, mut error) = (0.0, 0.0);
    for side in sides {
        let square = (side / longest) * (side / longest) - error;
        let next = sum + square;
        (sum, error) = (next, (next - sum) - square);
    }
    Ok((f64::sqrt(sum) * longest).into())
}

/// <https://tc39.es/ecma262/#sec-math.sumprecise>
fn sum_precise(vm: &Vm, call: Call) -> Completion<Value> {
    /// Every finite double is a whole multiple of 2 to the minus this.
    const SCALE: i32 = 1075;
    // The second is the sum of the zeroes and of what is not finite.
    let (mut exact, mut special) = (BigInt::ZERO, -0.0);
    vm.iterate(call.arg(0), |value| {
        let number = value
            .as_number()
            .ok_or_else(|| vm.type_error(format!("{} is not a number", vm.describe(&value))))?;
        if number.is_finite() && number != 0.0 {
            let (mantissa, exponent, sign) = number.integer_decode();
            exact += (BigInt::from(mantissa) * sign) << (i32::from(exponent) + SCALE);
            special += 0.0;
        } else {
            special += number;
        }
        Ok(())
    })?;
    let dropped = exact.bits().saturating_sub(1000);
    let is_inexact = exact.trailing_zeros().is_some_and(|zeroes| zeroes < dropped);
    let kept = (exact.magnitude() >> dropped) | num_bigint::BigUint::from(is_inexact);
    let magnitude = libm::scalbn(kept.to_f64().unwrap_or(f64::NAN), dropped as i32 - SCALE);
    let is_special = special != 0.0 || magnitude == 0.0;
    Ok(if is_special {
        special
    } else if exact < BigInt::ZERO {
        -magnitude
    } else {
        magnitude
    }
    .into())
}
