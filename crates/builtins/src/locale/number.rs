//! Numbers in US English. <https://tc39.es/ecma402/#numberformat-objects>

use num_bigint::{BigInt, Sign};
use pancake_eval::{Call, Completion, Hint, Intrinsic, Member, Value, Vm, key, number};

use super::currency::Currency;
use super::decimal::Decimal;
use super::digits::Digits;
use super::options::{Options, Word};
use super::parts::{LITERAL, Parts};
use super::service::{Record, Service, bind, construct, this, with_bound};
use super::tags::require_us_english;
use crate::numeric::big_int::this_big_int;
use crate::numeric::number::this_number;

pub(super) static CONSTRUCTOR: Intrinsic =
    Intrinsic::constructor("NumberFormat", 0, construct::<NumberFormat>, &PROTOTYPE)
        .with_members(NumberFormat::STATICS);

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::object("constructor", &CONSTRUCTOR),
    Member::group(NumberFormat::COMMON),
    Member::method("formatToParts", 1, |vm, call| {
        Ok(this::<NumberFormat>(vm, call)?.write_value(vm, call.arg(0))?.to_array(vm, None))
    }),
    Member::getter("format", |vm, call| bind::<NumberFormat>(vm, call, 1, bound_format)),
]);

pub(super) struct NumberFormat {
    locale: &'static str,
    style: &'static str,
    currency: Option<Currency>,
    notation: &'static str,
    digits: Digits,
    compact_display: &'static str,
    /// `None` for no commas.
    grouping: Word,
    sign_display: &'static str,
}

pub(crate) fn of_number(vm: &Vm, call: Call) -> Completion<Value> {
    let number = this_number(vm, call)?;
    Ok(NumberFormat::read(vm, call.arg(0), call.arg(1))?.write_number(number).text.into())
}

pub(crate) fn of_big_int(vm: &Vm, call: Call) -> Completion<Value> {
    let value = this_big_int(vm, call)?;
    Ok(NumberFormat::read(vm, call.arg(0), call.arg(1))?.write_big_int(vm, &value)?.text.into())
}

fn bound_format(vm: &Vm, call: Call) -> Completion<Value> {
    with_bound(call, |format: &NumberFormat| Ok(format.write_value(vm, call.arg(0))?.text.into()))
}

impl Service for NumberFormat {
    const TAG: &str = "Intl.NumberFormat";
    const NEEDS_NEW: bool = false;

    fn prototype() -> &'static Intrinsic {
        &PROTOTYPE
    }

    fn read(vm: &Vm, locales: &Value, options: &Value) -> Completion<NumberFormat> {
        let (locale, options) = (require_us_english(vm, locales)?, Options::new(vm, options)?);
        options.locale_matcher()?;
        options.word(key!("numberingSystem"), &["latn"])?;
        let style = options.word_or_first(key!("style"), &["decimal", "percent", "currency"])?;
        let currency = Currency::read(&options, style == "currency")?;
        let notation =
            options.word_or_first(key!("notation"), &["standard", "scientific", "engineering", "compact"])?;
        let usual_fraction = match &currency {
            Some(currency) if notation == "standard" => (currency.decimals(), currency.decimals()),
            _ if style == "percent" => (0, 0),
            _ => Digits::USUAL,
        };
        let digits = Digits::read(&options, usual_fraction, notation == "compact")?;
        let compact_display = options.word_or_first(key!("compactDisplay"), &["short", "long"])?;
        let usual_grouping = if notation == "compact" { "min2" } else { "auto" };
        let grouping = match options.value(key!("useGrouping"))? {
            None => Some(usual_grouping),
            Some(value) if !value.to_boolean() => None,
            Some(value) if value.as_boolean().is_some() => Some("always"),
            Some(value) => match options.choose(
                key!("useGrouping"),
                &value,
                &["min2", "auto", "always", "true", "false"],
            )? {
                "true" | "false" => Some(usual_grouping),
                word => Some(word),
            },
        };
        let sign_display = options
            .word_or_first(key!("signDisplay"), &["auto", "never", "always", "exceptZero", "negative"])?;
        Ok(NumberFormat {
            locale,
            style,
            currency,
            notation,
            digits,
            compact_display,
            grouping,
            sign_display,
        })
    }

    fn resolve(&self, _: &Vm, resolved: &Record) {
        resolved
            .add(key!("locale"), self.locale)
            .add(key!("numberingSystem"), "latn")
            .add(key!("style"), self.style);
        if let Some(currency) = &self.currency {
            currency.resolve(resolved);
        }
        self.digits.resolve_counts(resolved);
        resolved
            .add(key!("useGrouping"), self.grouping.map_or(Value::FALSE, Value::from))
            .add(key!("notation"), self.notation)
            .add_some(key!("compactDisplay"), (self.notation == "compact").then_some(self.compact_display))
            .add(key!("signDisplay"), self.sign_display);
        self.digits.resolve_rounding(resolved);
    }
}

impl NumberFormat {
    /// A string keeps all its digits. <https://tc39.es/ecma402/#sec-tointlmathematicalvalue>
    fn write_value(&self, vm: &Vm, value: &Value) -> Completion<Parts> {
        let value = vm.to_primitive(value, Hint::Number)?;
        if let Some(integer) = value.as_big_int() {
            return self.write_big_int(vm, integer);
        }
        let number = vm.to_number(&value)?;
        let Some(string) = value.as_string().filter(|_| number.is_finite() && number != 0.0) else {
            return Ok(self.write_number(number));
        };
        if let Some(integer) = number::big_int_from_string(string.units()) {
            return self.write_big_int(vm, &integer);
        }
        let text = string.slice(string.units().trimmed()).to_string();
        Ok(self.write(Decimal::from_literal(number < 0.0, text.trim_start_matches(['+', '-']))))
    }

    pub fn write_number(&self, number: f64) -> Parts {
        if number.is_nan() {
            self.decorate(Parts::of("nan", "NaN"), false, true)
        } else if number.is_infinite() {
            self.decorate(Parts::of("infinity", "∞"), number < 0.0, false)
        } else {
            self.write(Decimal::from_number(number))
        }
    }

    fn write_big_int(&self, vm: &Vm, value: &BigInt) -> Completion<Parts> {
        vm.check_string_length(value.bits() / 2)?;
        Ok(self.write(Decimal::from_literal(value.sign() == Sign::Minus, &value.magnitude().to_string())))
    }

    /// The power of ten that the notation takes out of a number of this magnitude.
    fn exponent(&self, magnitude: i32) -> i32 {
        match self.notation {
            "scientific" => magnitude,
            "engineering" => magnitude.div_euclid(3) * 3,
            "compact" => (magnitude / 3).clamp(0, 4) * 3,
            _ => 0,
        }
    }

    fn write(&self, number: Decimal) -> Parts {
        let number = number.shifted(if self.style == "percent" { 2 } else { 0 });
        let scaled = |exponent: i32| self.digits.round(number.clone().shifted(-exponent));
        // Rounding can carry into the next exponent: 999,999 is 1M, not 1000K.
        let exponent = self.exponent(number.magnitude());
        let exponent = self.exponent(scaled(exponent).magnitude() + exponent);
        let number = scaled(exponent);

        let places = self.digits.places(&number);
        let has_commas = self.grouping.is_some_and(|grouping| grouping != "min2" || *places.end() > 3);
        let mut parts = Parts::default();
        for place in places.rev() {
            if place == -1 {
                parts.push("decimal", ".");
            }
            let digit = char::from(b'0' + number.digit(place));
            parts.push(if place < 0 { "fraction" } else { "integer" }, digit.encode_utf8(&mut [0]));
            if has_commas && place > 0 && place % 3 == 0 {
                parts.push("group", ",");
            }
        }
        match self.notation {
            "standard" => {}
            "compact" if self.compact_display == "long" && self.currency.is_none() => {
                let name = ["", "thousand", "million", "billion", "trillion"][exponent as usize / 3];
                parts = parts.join(" ", Parts::of("compact", name));
            }
            "compact" => parts.push("compact", ["", "K", "M", "B", "T"][exponent as usize / 3]),
            _ => {
                parts.push("exponentSeparator", "E");
                parts.push("exponentMinusSign", if exponent < 0 { "-" } else { "" });
                parts.push("exponentInteger", &exponent.abs().to_string());
            }
        }
        self.decorate(parts, number.is_negative, number.is_zero())
    }

    /// Adds the sign, and the currency or percent sign.
    fn decorate(&self, digits: Parts, is_negative: bool, is_zero: bool) -> Parts {
        let (symbol, is_accounting) =
            self.currency.as_ref().map_or(("", false), |currency| (&currency.symbol, currency.is_accounting));
        let is_abbreviated = self.notation == "compact" && digits.text.ends_with(['K', 'M', 'B', 'T']);
        let (kind, before, after) = match self.sign_display {
            "never" => (LITERAL, "", ""),
            "exceptZero" | "negative" if is_zero => (LITERAL, "", ""),
            _ if is_negative && is_accounting && !is_abbreviated => (LITERAL, "(", ")"),
            _ if is_negative => ("minusSign", "-", ""),
            "always" | "exceptZero" => ("plusSign", "+", ""),
            _ => (LITERAL, "", ""),
        };
        let is_apart = symbol.ends_with(|last: char| last.is_ascii_uppercase() || last == '.')
            && digits.text.starts_with(|first: char| first.is_ascii_digit());
        let mut parts = Parts::of(kind, before);
        parts.push("currency", symbol);
        let mut parts = parts.join(if is_apart { "\u{a0}" } else { "" }, digits);
        parts.push("percentSign", if self.style == "percent" { "%" } else { "" });
        parts.push(LITERAL, after);
        parts
    }
}
