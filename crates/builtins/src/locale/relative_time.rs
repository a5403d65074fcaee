//! "In 3 days" and "yesterday". <https://tc39.es/ecma402/#relativetimeformat-objects>

use pancake_eval::{Call, Completion, Intrinsic, Member, Value, Vm, key};

use super::number::NumberFormat;
use super::options::Options;
use super::parts::{LITERAL, Parts};
use super::service::{Record, Service, construct, this};
use super::tags::require_us_english;

pub(super) static CONSTRUCTOR: Intrinsic =
    Intrinsic::constructor("RelativeTimeFormat", 0, construct::<RelativeTimeFormat>, &PROTOTYPE)
        .with_members(RelativeTimeFormat::STATICS);

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::object("constructor", &CONSTRUCTOR),
    Member::group(RelativeTimeFormat::COMMON),
    Member::method("format", 2, |vm, call| Ok(write(vm, call)?.0.text.into())),
    Member::method("formatToParts", 2, |vm, call| {
        write(vm, call).map(|(parts, unit)| parts.to_array(vm, Some(unit)))
    }),
]);

/// The name of a unit, its short form for one and for many, and its narrow form.
const UNITS: [[&str; 4]; 8] = [
    ["year", "yr.", "yr.", "y"],
    ["quarter", "qtr.", "qtrs.", "q"],
    ["month", "mo.", "mo.", "mo"],
    ["week", "wk.", "wk.", "w"],
    ["day", "day", "days", "d"],
    ["hour", "hr.", "hr.", "h"],
    ["minute", "min.", "min.", "m"],
    ["second", "sec.", "sec.", "s"],
];

struct RelativeTimeFormat {
    locale: &'static str,
    style: &'static str,
    numeric: &'static str,
    numbers: NumberFormat,
}

impl Service for RelativeTimeFormat {
    const TAG: &str = "Intl.RelativeTimeFormat";

    fn prototype() -> &'static Intrinsic {
        &PROTOTYPE
    }

    fn read(vm: &Vm, locales: &Value, options: &Value) -> Completion<RelativeTimeFormat> {
        let (locale, options) = (require_us_english(vm, locales)?, Options::new(vm, options)?);
        options.locale_matcher()?;
        options.word(key!("numberingSystem"), &["latn"])?;
        Ok(RelativeTimeFormat {
            locale,
            style: options.word_or_first(key!("style"), &["long", "short", "narrow"])?,
            numeric: options.word_or_first(key!("numeric"), &["always", "auto"])?,
            numbers: NumberFormat::read(vm, &Value::UNDEFINED, &Value::UNDEFINED)?,
        })
    }

    fn resolve(&self, _: &Vm, resolved: &Record) {
        resolved
            .add(key!("locale"), self.locale)
            .add(key!("style"), self.style)
            .add(key!("numeric"), self.numeric)
            .add(key!("numberingSystem"), "latn");
    }
}

/// The phrase that needs no number, if English has one. `name` is the unit in the format's style.
fn idiom(amount: f64, unit: &str, name: &str) -> Option<String> {
    // As in V8, an amount need only be whole to two decimals.
    let offset = [-1.0, 0.0, 1.0].iter().position(|whole| (amount - whole).abs() < 0.005)?;
    match unit {
        "second" => (offset == 1).then(|| "now".into()),
        "minute" | "hour" => (offset == 1).then(|| format!("this {unit}")),
        "day" => Some(["yesterday", "today", "tomorrow"][offset].into()),
        _ => Some(format!("{} {name}", ["last", "this", "next"][offset])),
    }
}

/// Gives the unit too, in the singular.
fn write(vm: &Vm, call: Call) -> Completion<(Parts, &'static str)> {
    let format = this::<RelativeTimeFormat>(vm, call)?;
    let (amount, given) = (vm.to_number(call.arg(0))?, vm.to_string(call.arg(1))?.to_string());
    if !amount.is_finite() {
        return Err(vm.range_error(format!("Invalid amount of time: {}", vm.describe(&amount.into()))));
    }
    let singular = given.strip_suffix('s').unwrap_or(&given);
    let Some([unit, short, short_plural, narrow]) = UNITS.into_iter().find(|row| row[0] == singular) else {
        return Err(vm.range_error(format!("Invalid unit argument for format() '{given}'")));
    };
    if format.numeric == "auto"
        && let Some(phrase) = idiom(amount, unit, if format.style == "long" { unit } else { short })
    {
        return Ok((Parts::of(LITERAL, &phrase), unit));
    }
    let number = format.numbers.write_number(amount.abs());
    let name = match (format.style, number.text == "1") {
        ("long", true) => format!(" {unit}"),
        ("long", false) => format!(" {unit}s"),
        ("short", true) => format!(" {short}"),
        ("short", false) => format!(" {short_plural}"),
        _ => narrow.into(),
    };
    let (before, after) = if amount.is_sign_negative() { ("", " ago") } else { ("in ", "") };
    let mut parts = Parts::of(LITERAL, before).join("", number);
    parts.push(LITERAL, &(name + after));
    Ok((parts, unit))
}
