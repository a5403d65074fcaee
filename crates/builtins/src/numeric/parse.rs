//! `parseInt` and `parseFloat`.

use num_bigint::BigUint;
use num_traits::ToPrimitive;
use pancake_eval::{Call, Completion, Intrinsic, JsString, Units, Value, Vm, number};

pub static PARSE_FLOAT: Intrinsic = Intrinsic::function("parseFloat", 1, parse_float);
pub static PARSE_INT: Intrinsic = Intrinsic::function("parseInt", 2, parse_int);

/// Lends what follows the leading white space, at least as far as it is ASCII.
fn with_start<T>(text: &JsString, use_bytes: impl FnOnce(&[u8]) -> T) -> T {
    match text.units().slice(text.units().trimmed()) {
        Units::Latin1(bytes) => use_bytes(bytes),
        Units::Utf16(units) => {
            use_bytes(&units.iter().map_while(|&unit| u8::try_from(unit).ok()).collect::<Vec<_>>())
        }
    }
}

/// <https://tc39.es/ecma262/#sec-parsefloat-string>
fn parse_float(vm: &Vm, call: Call) -> Completion<Value> {
    Ok(with_start(&vm.to_string(call.arg(0))?, number::parse_decimal_prefix)
        .map_or(f64::NAN, |(value, _)| value)
        .into())
}

/// <https://tc39.es/ecma262/#sec-parseint-string-radix>
fn parse_int(vm: &Vm, call: Call) -> Completion<Value> {
    let (text, radix) = (vm.to_string(call.arg(0))?, vm.to_uint32(call.arg(1))?);
    let parse = |text: &[u8]| match text {
        [b'-', rest @ ..] => parse_magnitude(rest, radix).map(|magnitude| -magnitude),
        [b'+', rest @ ..] | rest => parse_magnitude(rest, radix),
    };
    Ok(with_start(&text, parse).unwrap_or(f64::NAN).into())
}

fn parse_magnitude(text: &[u8], radix: u32) -> Option<f64> {
    let (text, radix) = match (text, radix) {
        ([b'0', b'x' | b'X', rest @ ..], 0 | 16) => (rest, 16),
        (_, 0) => (text, 10),
        (_, 2..=36) => (text, radix),
        _ => return None,
    };
    let digits = || text.iter().map_while(|&byte| char::from(byte).to_digit(radix));
    digits().next()?;
    match digits().try_fold(0u64, |sum, digit| sum.checked_mul(radix.into())?.checked_add(digit.into())) {
        Some(small) => Some(small as f64),
        None => {
            // With this many, it is infinite in any radix.
            let significant = digits().skip_while(|&digit| digit == 0).take(1100).map(|digit| digit as u8);
            BigUint::from_radix_be(&significant.collect::<Vec<_>>(), radix)?.to_f64()
        }
    }
}
