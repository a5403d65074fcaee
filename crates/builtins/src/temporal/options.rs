//! Options arguments. Each reader takes its properties in alphabetical order, as the spec does.

use std::str::FromStr;

use pancake_eval::{Attributes, Completion, Key, Object, Value, Vm, key};
use temporal_rs::options::{
    Disambiguation, DisplayCalendar, OffsetDisambiguation, Overflow, RoundingIncrement, RoundingOptions,
    ToStringRoundingOptions,
};
use temporal_rs::parsers::Precision;

use super::class::{OrThrow, optional};

pub(super) struct Options<'a> {
    pub vm: &'a Vm,
    object: Option<Object>,
}

impl<'a> Options<'a> {
    /// <https://tc39.es/proposal-temporal/#sec-getoptionsobject>
    pub fn new(vm: &'a Vm, value: &Value) -> Completion<Self> {
        if !value.is_undefined() && !value.is_object() {
            return Err(vm.type_error(format!("Options must be an object, not {}", vm.describe(value))));
        }
        Ok(Options { vm, object: value.as_object().cloned() })
    }

    /// The argument of `round` or `total`, where a string stands for the option `shorthand`.
    pub fn required(vm: &'a Vm, value: &Value, shorthand: &Key) -> Completion<Self> {
        if value.is_undefined() {
            return Err(vm.type_error("A unit or an options object is required"));
        }
        if value.as_string().is_none() {
            return Options::new(vm, value);
        }
        let object = Object::with_prototype(None);
        object.insert(shorthand, value.clone(), Attributes::HIDDEN);
        Ok(Options { vm, object: Some(object) })
    }

    pub fn value(&self, name: &Key) -> Completion<Value> {
        self.object.as_ref().map_or(Ok(Value::UNDEFINED), |object| self.vm.get(object, name))
    }

    /// An option that is one of a fixed set of words.
    pub fn get<T: FromStr>(&self, name: &Key) -> Completion<Option<T>> {
        optional(self.vm, &self.value(name)?, |vm, value| {
            let word = vm.to_string(value)?.to_string();
            word.parse().map_err(|_| vm.range_error(format!("Value {word} out of range for option {name}")))
        })
    }

    pub fn calendar_name(&self) -> Completion<DisplayCalendar> {
        self.get(key!("calendarName")).map(Option::unwrap_or_default)
    }

    pub fn disambiguation(&self) -> Completion<Disambiguation> {
        self.get(key!("disambiguation")).map(Option::unwrap_or_default)
    }

    pub fn rounding(&self) -> Completion<RoundingOptions> {
        let mut rounding = RoundingOptions::default();
        rounding.largest_unit = None;
        rounding.increment = optional(self.vm, &self.value(key!("roundingIncrement"))?, |vm, value| {
            RoundingIncrement::try_from(vm.to_number(value)?).or_throw(vm)
        })?;
        rounding.rounding_mode = self.get(key!("roundingMode"))?;
        rounding.smallest_unit = self.get(key!("smallestUnit"))?;
        Ok(rounding)
    }

    /// <https://tc39.es/proposal-temporal/#sec-temporal-gettemporalfractionalseconddigitsoption>
    pub fn precision(&self) -> Completion<Precision> {
        let value = self.value(key!("fractionalSecondDigits"))?;
        match value.as_number() {
            Some(digits @ 0.0..10.0) => Ok(Precision::Digit(digits as u8)),
            None if value.is_undefined() || self.vm.to_string(&value)? == *"auto" => Ok(Precision::Auto),
            _ => Err(self.vm.range_error("fractionalSecondDigits must be 'auto' or from 0 to 9")),
        }
    }

    /// The options of `toString` that come after [`Options::precision`].
    pub fn text_rounding(&self, precision: Precision) -> Completion<ToStringRoundingOptions> {
        let rounding_mode = self.get(key!("roundingMode"))?;
        Ok(ToStringRoundingOptions {
            precision,
            rounding_mode,
            smallest_unit: self.get(key!("smallestUnit"))?,
        })
    }
}

/// Reads an options argument whose one option is `overflow`.
pub(super) fn overflow(vm: &Vm, options: &Value) -> Completion<Overflow> {
    Options::new(vm, options)?.get(key!("overflow")).map(Option::unwrap_or_default)
}

/// Reads the options that say how a wall-clock time becomes an exact one.
pub(super) fn resolution(
    vm: &Vm,
    value: &Value,
    default: OffsetDisambiguation,
) -> Completion<(Disambiguation, OffsetDisambiguation, Overflow)> {
    let options = Options::new(vm, value)?;
    Ok((options.disambiguation()?, options.get(key!("offset"))?.unwrap_or(default), overflow(vm, value)?))
}
