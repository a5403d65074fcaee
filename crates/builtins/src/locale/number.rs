//! Numbers in US English. <https://tc39.es/ecma402/#numberformat-objects>

use num_bigint::Sign;
use pancake_eval::{Call, Completion, Value, Vm, key};

use super::decimal::Decimal;
use super::options::Options;
use super::{require_us_english, unsupported};
use crate::numeric::big_int::this_big_int;
use crate::numeric::format::decimal_digits;
use crate::numeric::number::this_number;

/// The currencies that are not shown by their code, with their symbols and narrow symbols.
const SYMBOLS: &[(&str, &str, &str)] = &[
    ("AUD", "A$", "$"),
    ("BRL", "R$", "R$"),
    ("CAD", "CA$", "$"),
    ("CNY", "CN¥", "¥"),
    ("EUR", "€", "€"),
    ("GBP", "£", "£"),
    ("HKD", "HK$", "$"),
    ("ILS", "₪", "₪"),
    ("INR", "₹", "₹"),
    ("JPY", "¥", "¥"),
    ("KRW", "₩", "₩"),
    ("MXN", "MX$", "$"),
    ("NZD", "NZ$", "$"),
    ("PHP", "₱", "₱"),
    ("TWD", "NT$", "$"),
    ("USD", "$", "$"),
    ("VND", "₫", "₫"),
    ("XAF", "FCFA", "FCFA"),
    ("XCD", "EC$", "$"),
    ("XCG", "Cg.", "Cg."),
    ("XOF", "F\u{202f}CFA", "F\u{202f}CFA"),
    ("XPF", "CFPF", "CFPF"),
    ("XXX", "¤", "¤"),
];

/// The currencies that do not have two decimals.
const DECIMALS: [(i32, &str); 3] = [
    (
        0,
        "ADP AFN ALL BIF BYR CLP COP DJF ESP GNF HUF IDR IQD IRR ISK ITL JPY KMF KPW KRW LAK LBP LUF MGA MGF \
         MMK MRO PKR PYG RWF SLL SOS STD SYP TMM TRL UGX UYI VND VUV XAF XOF XPF YER ZMK ZWD",
    ),
    (3, "BHD JOD KWD LYD OMR TND"),
    (4, "CLF UYW"),
];

const ROUNDING_MODES: &[&str] =
    &["ceil", "floor", "expand", "trunc", "halfCeil", "halfFloor", "halfExpand", "halfTrunc", "halfEven"];

#[derive(Clone, Copy)]
enum Precision {
    Fraction {
        min: i32,
        max: i32,
    },
    Significant {
        min: i32,
        max: i32,
    },
    /// Whole numbers, but at least two digits.
    Compact,
}

#[derive(Default)]
struct Style {
    is_percent: bool,
    /// The symbol or code, which is empty for a number that is not money.
    currency: String,
    is_accounting: bool,
    /// The fewest and the most that are shown unless options say otherwise.
    fraction_digits: (i32, i32),
}

struct Format {
    style: Style,
    notation: &'static str,
    integer_digits: i32,
    precision: Precision,
    rounding_mode: &'static str,
    strips_zero_fraction: bool,
    compact_names: [&'static str; 5],
    /// The least magnitude that has commas.
    groups_from: i32,
    sign_display: &'static str,
}

pub(crate) fn of_number(vm: &Vm, call: Call) -> Completion<Value> {
    let (number, format) = (this_number(vm, call)?, Format::read(vm, call)?);
    Ok(Value::from(if number.is_nan() {
        format.decorate("NaN", false, true)
    } else if number.is_infinite() {
        format.decorate("∞", number < 0.0, false)
    } else {
        let (digits, magnitude) = decimal_digits(number.abs(), None);
        format.write(Decimal::new(number.is_sign_negative(), &digits, magnitude))
    }))
}

pub(crate) fn of_big_int(vm: &Vm, call: Call) -> Completion<Value> {
    let (value, format) = (this_big_int(vm, call)?, Format::read(vm, call)?);
    vm.check_string_length(value.bits() / 2)?;
    let digits = value.magnitude().to_string();
    Ok(format.write(Decimal::new(value.sign() == Sign::Minus, &digits, digits.len() as i32 - 1)).into())
}

impl Style {
    fn read(options: &Options) -> Completion<Style> {
        let vm = options.vm;
        let style = options.word(key!("style"), &["decimal", "percent", "currency"])?;
        let code = options.text(key!("currency"))?.map(|code| code.to_ascii_uppercase());
        let is_valid = |code: &str| code.len() == 3 && code.bytes().all(|letter| letter.is_ascii_uppercase());
        if let Some(code) = code.as_ref().filter(|code| !is_valid(code)) {
            return Err(vm.range_error(format!("Invalid currency code : {code}")));
        }
        let display = options.word(key!("currencyDisplay"), &["symbol", "narrowSymbol", "code"])?;
        let sign = options.word(key!("currencySign"), &["standard", "accounting"])?;
        if style != Some("currency") {
            let is_percent = style == Some("percent");
            return Ok(Style {
                is_percent,
                fraction_digits: (0, if is_percent { 0 } else { 3 }),
                ..Style::default()
            });
        }
        let code = code.ok_or_else(|| vm.type_error("Currency code is required with currency style."))?;
        let currency = match (display, SYMBOLS.iter().find(|row| row.0 == code)) {
            (Some("narrowSymbol"), None) => {
                return Err(unsupported(vm, format!("narrowSymbol for currency {code}")));
            }
            (Some("narrowSymbol"), Some(&(.., narrow))) => narrow,
            (Some("code"), _) | (_, None) => &code,
            (_, Some(&(_, symbol, _))) => symbol,
        };
        let decimals = DECIMALS.iter().find(|row| row.1.contains(&code)).map_or(2, |row| row.0);
        Ok(Style {
            is_percent: false,
            currency: currency.into(),
            is_accounting: sign == Some("accounting"),
            fraction_digits: (decimals, decimals),
        })
    }
}

impl Precision {
    /// <https://tc39.es/ecma402/#sec-setnfdigitoptions>
    fn read(
        options: &Options,
        (usual_min, usual_max): (i32, i32),
        is_compact: bool,
    ) -> Completion<Precision> {
        let min = options.number(key!("minimumFractionDigits"), 0..=100)?;
        let max = options.number(key!("maximumFractionDigits"), 0..=100)?;
        let fewest = options.number(key!("minimumSignificantDigits"), 1..=21)?;
        let most = options.number(key!("maximumSignificantDigits"), fewest.unwrap_or(1)..=21)?;
        Ok(if fewest.or(most).is_some() {
            Precision::Significant { min: fewest.unwrap_or(1), max: most.unwrap_or(21) }
        } else if max.is_some() && min > max {
            return Err(options.out_of_range(key!("maximumFractionDigits")));
        } else if is_compact && min.or(max).is_none() {
            Precision::Compact
        } else {
            let min = min.unwrap_or(usual_min.min(max.unwrap_or(usual_min)));
            Precision::Fraction { min, max: max.unwrap_or(usual_max.max(min)) }
        })
    }

    /// The last place that is always shown, and the last that may be.
    fn places(self, magnitude: i32) -> (i32, i32) {
        match self {
            Precision::Fraction { min, max } => (-min, -max),
            Precision::Significant { min, max } => (magnitude + 1 - min, magnitude + 1 - max),
            Precision::Compact => (0, (magnitude - 1).min(0)),
        }
    }
}

impl Format {
    fn read(vm: &Vm, call: Call) -> Completion<Format> {
        require_us_english(vm, call.arg(0))?;
        let options = Options::new(vm, call.arg(1))?;
        options.locale_matcher()?;
        options.word(key!("numberingSystem"), &["latn"])?;
        let style = Style::read(&options)?;
        let notation =
            options.word(key!("notation"), &["standard", "scientific", "engineering", "compact"])?;
        let (notation, is_compact) = (notation.unwrap_or("standard"), notation == Some("compact"));
        let integer_digits = options.number(key!("minimumIntegerDigits"), 1..=21)?.unwrap_or(1);
        let is_usual = notation == "standard" || style.currency.is_empty();
        let precision =
            Precision::read(&options, if is_usual { style.fraction_digits } else { (0, 3) }, is_compact)?;
        options.word(key!("roundingIncrement"), &["1"])?;
        let rounding_mode = options.word(key!("roundingMode"), ROUNDING_MODES)?.unwrap_or("halfExpand");
        options.word(key!("roundingPriority"), &["auto"])?;
        let zeros = options.word(key!("trailingZeroDisplay"), &["auto", "stripIfInteger"])?;
        let compact_names = match options.word(key!("compactDisplay"), &["short", "long"])? {
            Some("long") if style.currency.is_empty() => {
                ["", " thousand", " million", " billion", " trillion"]
            }
            _ => ["", "K", "M", "B", "T"],
        };
        let grouping = match options.value(key!("useGrouping"))? {
            None => "auto",
            Some(value) if !value.to_boolean() => "never",
            Some(value) if value.as_boolean().is_some() => "always",
            Some(value) => {
                options.choose(key!("useGrouping"), &value, &["min2", "auto", "always", "true", "false"])?
            }
        };
        let groups_from = match grouping {
            "never" => i32::MAX,
            "always" => 3,
            _ => 3 + i32::from(is_compact || grouping == "min2"),
        };
        let sign =
            options.word(key!("signDisplay"), &["auto", "never", "always", "exceptZero", "negative"])?;
        Ok(Format {
            style,
            notation,
            integer_digits,
            precision,
            rounding_mode,
            strips_zero_fraction: zeros == Some("stripIfInteger"),
            compact_names,
            groups_from,
            sign_display: sign.unwrap_or("auto"),
        })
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

    fn write(&self, number: Decimal) -> String {
        let number = number.shifted(if self.style.is_percent { 2 } else { 0 });
        let scaled = |exponent: i32| {
            let (_, place) = self.precision.places(number.magnitude() - exponent);
            number.clone().shifted(-exponent).rounded(place, self.rounding_mode)
        };
        // Rounding can carry into the next exponent: 999,999 is 1M, not 1000K.
        let exponent = self.exponent(number.magnitude());
        let exponent = self.exponent(scaled(exponent).magnitude() + exponent);
        let number = scaled(exponent);

        let is_stripped = self.strips_zero_fraction && number.last_place() >= 0;
        let padded_to = if is_stripped { 0 } else { self.precision.places(number.magnitude()).0.min(0) };
        let first = number.magnitude().max(self.integer_digits - 1);
        let mut text = String::new();
        for place in (number.last_place().min(padded_to)..=first).rev() {
            text.extend((place == -1).then_some('.'));
            text.push(char::from(b'0' + number.digit(place)));
            text.extend((place > 0 && place % 3 == 0 && first >= self.groups_from).then_some(','));
        }
        match self.notation {
            "standard" => {}
            "compact" => text += self.compact_names[exponent as usize / 3],
            _ => text += &format!("E{exponent}"),
        }
        self.decorate(&text, number.is_negative, number.is_zero())
    }

    /// Adds the sign, and the currency or percent sign.
    fn decorate(&self, digits: &str, is_negative: bool, is_zero: bool) -> String {
        let Style { is_percent, currency, is_accounting, .. } = &self.style;
        let is_abbreviated = self.notation == "compact" && digits.ends_with(['K', 'M', 'B', 'T']);
        let (before, after) = match self.sign_display {
            "never" => ("", ""),
            "exceptZero" | "negative" if is_zero => ("", ""),
            _ if is_negative && *is_accounting && !is_abbreviated => ("(", ")"),
            _ if is_negative => ("-", ""),
            "always" | "exceptZero" => ("+", ""),
            _ => ("", ""),
        };
        let is_apart = currency.ends_with(|last: char| last.is_ascii_uppercase() || last == '.')
            && digits.starts_with(|first: char| first.is_ascii_digit());
        [
            before,
            currency,
            if is_apart { "\u{a0}" } else { "" },
            digits,
            if *is_percent { "%" } else { "" },
            after,
        ]
        .concat()
    }
}
