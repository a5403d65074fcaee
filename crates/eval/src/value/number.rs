//! Numbers: to and from text, and the operations that Rust's differ on.

use num_bigint::{BigInt, BigUint};
use num_traits::ToPrimitive;

use crate::{JsString, Units};

pub const MAX_SAFE_INTEGER: u64 = (1 << 53) - 1;

/// Lends the text of <https://tc39.es/ecma262/#sec-numeric-types-number-tostring>.
#[inline]
pub fn with_text<T>(number: f64, use_text: impl FnOnce(&str) -> T) -> T {
    let int = number as i32;
    if f64::from(int) == number {
        use_text(itoa::Buffer::new().format(int))
    } else {
        use_text(ryu_js::Buffer::new().format(number))
    }
}

pub fn to_js_string(number: f64) -> JsString {
    with_text(number, |text| JsString::from_units(Units::Latin1(text.as_bytes())))
}

/// Lends a string without its outer white space, unless that cannot be ASCII.
fn with_trimmed<T>(units: Units, use_bytes: impl FnOnce(&[u8]) -> Option<T>) -> Option<T> {
    units.slice(units.trimmed()).narrowed(|units| match units {
        Units::Latin1(bytes) => use_bytes(bytes),
        Units::Utf16(_) => None,
    })
}

fn split_radix(text: &[u8]) -> Option<(u32, &[u8])> {
    match text {
        [b'0', b'x' | b'X', digits @ ..] => Some((16, digits)),
        [b'0', b'o' | b'O', digits @ ..] => Some((8, digits)),
        [b'0', b'b' | b'B', digits @ ..] => Some((2, digits)),
        _ => None,
    }
}

fn parse_digits(digits: &[u8], radix: u32) -> Option<BigUint> {
    // The library would also take a sign and underscores.
    digits.iter().all(u8::is_ascii_alphanumeric).then(|| BigUint::parse_bytes(digits, radix))?
}

/// The longest decimal literal or `Infinity` that the text starts with, and its length.
pub fn parse_decimal_prefix(text: &[u8]) -> Option<(f64, usize)> {
    let signs = usize::from(matches!(text.first(), Some(b'+' | b'-')));
    match &text[signs..] {
        // The library would also take `inf` and `nan`.
        [b'0'..=b'9' | b'.', ..] => fast_float2::parse_partial(text).ok(),
        rest if rest.starts_with(b"Infinity") => {
            Some((if text[0] == b'-' { f64::NEG_INFINITY } else { f64::INFINITY }, signs + 8))
        }
        _ => None,
    }
}

/// <https://tc39.es/ecma262/#sec-stringtonumber>
pub fn from_string(units: Units) -> f64 {
    let parse = |text: &[u8]| match split_radix(text) {
        Some((radix, digits)) => parse_digits(digits, radix)?.to_f64(),
        None if text.is_empty() => Some(0.0),
        None => {
            parse_decimal_prefix(text).filter(|&(_, length)| length == text.len()).map(|(number, _)| number)
        }
    };
    with_trimmed(units, parse).unwrap_or(f64::NAN)
}

/// <https://tc39.es/ecma262/#sec-stringtobigint>
pub fn big_int_from_string(units: Units) -> Option<BigInt> {
    with_trimmed(units, |text| match (split_radix(text), text) {
        (Some((radix, digits)), _) => parse_digits(digits, radix).map(BigInt::from),
        (_, []) => Some(BigInt::ZERO),
        (_, [b'-', digits @ ..]) => parse_digits(digits, 10).map(|magnitude| -BigInt::from(magnitude)),
        (_, [b'+', digits @ ..] | digits) => parse_digits(digits, 10).map(BigInt::from),
    })
}

/// <https://tc39.es/ecma262/#sec-toint32>
#[inline]
pub fn to_int32(number: f64) -> i32 {
    if number.abs() < 9e18 { number as i64 as i32 } else { huge_to_int32(number) }
}

#[cold]
fn huge_to_int32(number: f64) -> i32 {
    // NaN, which an infinity also gives, casts to 0.
    (number % 4_294_967_296.0) as i64 as i32
}

/// The low 64 bits in two's complement.
pub fn big_int_to_bits(value: &BigInt) -> u64 {
    let low = value.iter_u64_digits().next().unwrap_or(0);
    if value.sign() == num_bigint::Sign::Minus { low.wrapping_neg() } else { low }
}

/// <https://tc39.es/ecma262/#sec-numeric-types-number-exponentiate>
pub fn exponentiate(base: f64, exponent: f64) -> f64 {
    if exponent.is_nan() || (base.abs() == 1.0 && exponent.is_infinite()) {
        f64::NAN
    } else {
        base.powf(exponent)
    }
}

/// <https://tc39.es/ecma262/#sec-numeric-types-number-remainder>
#[inline]
pub fn remainder(dividend: f64, divisor: f64) -> f64 {
    // Whole numbers past int32 are common in hashes and generators, and `fmod` is slow on them.
    let (a, b) = (dividend as i64, divisor as i64);
    if a > 0 && b > 0 && a < i64::MAX && b < i64::MAX && a as f64 == dividend && b as f64 == divisor {
        (a % b) as f64
    } else {
        dividend % divisor
    }
}

/// The nearest half-precision number, ties to even. Going by way of `f32` would round twice.
pub fn to_float16_bits(number: f64) -> u16 {
    let sign = if number.is_sign_negative() { 0x8000 } else { 0 };
    if number.is_nan() {
        return 0x7E00;
    }
    let exponent = ((number.to_bits() >> 52 & 0x7FF) as i32 - 1023).clamp(-14, 16);
    let significand = (number.abs() * 2f64.powi(10 - exponent)).round_ties_even().min(2048.0) as u32;
    // The significand's leading bit, or its overflow, carries into the exponent.
    sign | ((((exponent + 14) as u32) << 10) + significand).min(0x7C00) as u16
}

pub fn from_float16_bits(bits: u16) -> f64 {
    let fraction = f64::from(bits & 0x3FF);
    let magnitude = match i32::from(bits >> 10 & 0x1F) {
        0 => fraction * 2f64.powi(-24),
        31 if fraction == 0.0 => f64::INFINITY,
        31 => return f64::NAN,
        exponent => (1024.0 + fraction) * 2f64.powi(exponent - 25),
    };
    if bits & 0x8000 == 0 { magnitude } else { -magnitude }
}
