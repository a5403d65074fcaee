//! Numbers as text, in the forms that no library gives as JavaScript wants them.

use num_bigint::BigUint;
use num_traits::FromPrimitive;

/// The decimal digits of a finite magnitude, and the power of ten of the first. With no `count`,
/// as few as identify it; otherwise ties round up, where Rust's own formatting rounds to even.
pub fn decimal_digits(magnitude: f64, count: Option<usize>) -> (String, i32) {
    /// No double comes this close to a tie without being one.
    const EXTRA: usize = 40;
    let text =
        count.map_or_else(|| format!("{magnitude:e}"), |count| format!("{magnitude:.*e}", count + EXTRA));
    let (mantissa, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    let mut digits: Vec<u8> = mantissa.bytes().filter(u8::is_ascii_digit).map(|digit| digit - b'0').collect();
    let mut exponent = exponent.parse().unwrap_or(0);
    if let Some(count) = count {
        let rounds_up = digits[count] >= 5;
        digits.truncate(count);
        if rounds_up && increment(&mut digits, 10) {
            digits[0] = 1;
            exponent += 1;
        }
    }
    (spell(&digits, 10), exponent)
}

/// Adds one to the last digit, and says whether that carried out of the first.
fn increment(digits: &mut [u8], radix: u32) -> bool {
    digits.iter_mut().rev().all(|digit| {
        *digit = (*digit + 1) % radix as u8;
        *digit == 0
    })
}

fn spell(digits: &[u8], radix: u32) -> String {
    digits.iter().filter_map(|&digit| char::from_digit(digit.into(), radix)).collect()
}

fn sign(number: f64) -> &'static str {
    if number < 0.0 { "-" } else { "" }
}

fn with_point(digits: &str, after: usize) -> String {
    let (whole, fraction) = digits.split_at(after);
    if fraction.is_empty() { whole.into() } else { format!("{whole}.{fraction}") }
}

pub(super) fn exponential(number: f64, count: Option<usize>) -> String {
    let (digits, exponent) = decimal_digits(number.abs(), count);
    format!("{}{}e{exponent:+}", sign(number), with_point(&digits, 1))
}

pub(super) fn precise(number: f64, count: usize) -> String {
    match decimal_digits(number.abs(), Some(count)) {
        (digits, exponent @ -6..0) => {
            format!("{}0.{}{digits}", sign(number), "0".repeat(-exponent as usize - 1))
        }
        (digits, exponent @ 0..) if (exponent as usize) < count => {
            sign(number).to_owned() + &with_point(&digits, exponent as usize + 1)
        }
        _ => exponential(number, Some(count)),
    }
}

/// A finite number in any radix, with as many fraction digits as tell it from its neighbours.
pub(super) fn in_radix(number: f64, radix: u32) -> String {
    let (magnitude, base) = (number.abs(), f64::from(radix));
    let (mut whole, mut rest) = (magnitude.trunc(), magnitude.fract());
    let mut tolerance = ((magnitude.next_up() - magnitude) / 2.0).max(0f64.next_up());
    let mut fraction = Vec::new();
    while rest >= tolerance {
        (rest, tolerance) = (rest * base, tolerance * base);
        let digit = rest as u8;
        fraction.push(digit);
        rest -= f64::from(digit);
        let is_nearer_above = rest > 0.5 || (rest == 0.5 && digit % 2 == 1);
        if is_nearer_above && rest + tolerance > 1.0 {
            whole += f64::from(increment(&mut fraction, radix));
            break;
        }
    }
    let whole = BigUint::from_f64(whole).unwrap_or_default().to_str_radix(radix);
    match spell(&fraction, radix).trim_end_matches('0') {
        "" => sign(number).to_owned() + &whole,
        fraction => format!("{}{whole}.{fraction}", sign(number)),
    }
}
