//! Which digits of a number are shown. <https://tc39.es/ecma402/#sec-setnfdigitoptions>

use std::ops::RangeInclusive;

use pancake_eval::{Completion, key};

use super::decimal::Decimal;
use super::options::Options;
use super::service::Record;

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

impl Precision {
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

pub(super) struct Digits {
    min_integer: i32,
    precision: Precision,
    rounding_mode: &'static str,
    trailing_zeros: &'static str,
}

impl Digits {
    /// The fewest and the most fraction digits of a plain number.
    pub const USUAL: (i32, i32) = (0, 3);

    pub fn read(options: &Options, usual_fraction: (i32, i32), is_compact: bool) -> Completion<Digits> {
        let min_integer = options.number(key!("minimumIntegerDigits"), 1..=21)?.unwrap_or(1);
        let precision = Precision::read(options, usual_fraction, is_compact)?;
        options.word(key!("roundingIncrement"), &["1"])?;
        let rounding_mode = options.word(key!("roundingMode"), ROUNDING_MODES)?.unwrap_or("halfExpand");
        options.word(key!("roundingPriority"), &["auto"])?;
        let trailing_zeros =
            options.word_or_first(key!("trailingZeroDisplay"), &["auto", "stripIfInteger"])?;
        Ok(Digits { min_integer, precision, rounding_mode, trailing_zeros })
    }

    pub fn round(&self, number: Decimal) -> Decimal {
        let (_, place) = self.precision.places(number.magnitude());
        number.rounded(place, self.rounding_mode)
    }

    /// The places that are shown of a rounded number.
    pub fn places(&self, number: &Decimal) -> RangeInclusive<i32> {
        let is_stripped = self.trailing_zeros == "stripIfInteger" && number.last_place() >= 0;
        let padded_to = if is_stripped { 0 } else { self.precision.places(number.magnitude()).0.min(0) };
        number.last_place().min(padded_to)..=number.magnitude().max(self.min_integer - 1)
    }

    pub fn resolve_counts(&self, resolved: &Record) {
        let (fraction, significant) = match self.precision {
            Precision::Fraction { min, max } => (Some((min, max)), None),
            Precision::Significant { min, max } => (None, Some((min, max))),
            Precision::Compact => (Some((0, 0)), Some((1, 2))),
        };
        resolved.add(key!("minimumIntegerDigits"), self.min_integer);
        if let Some((min, max)) = fraction {
            resolved.add(key!("minimumFractionDigits"), min).add(key!("maximumFractionDigits"), max);
        }
        if let Some((min, max)) = significant {
            resolved.add(key!("minimumSignificantDigits"), min).add(key!("maximumSignificantDigits"), max);
        }
    }

    pub fn resolve_rounding(&self, resolved: &Record) {
        let is_compact = matches!(self.precision, Precision::Compact);
        resolved
            .add(key!("roundingIncrement"), 1)
            .add(key!("roundingMode"), self.rounding_mode)
            .add(key!("roundingPriority"), if is_compact { "morePrecision" } else { "auto" })
            .add(key!("trailingZeroDisplay"), self.trailing_zeros);
    }
}
