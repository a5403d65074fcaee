//! <https://tc39.es/proposal-temporal/#sec-temporal-instant-objects>

use num_traits::ToPrimitive;
use pancake_eval::{Call, Completion, Intrinsic, Member, Value, Vm, key};
use temporal_rs::{Duration, Instant, ZonedDateTime};

use super::arithmetic::{Difference, Point, round};
use super::class::{Class, IntoJs, OrThrow, compare, construct, equals, optional, slots, this};
use super::options::Options;
use super::{fields, localized};

pub(super) static CONSTRUCTOR: Intrinsic = Intrinsic::constructor("Instant", 1, create, &PROTOTYPE)
    .with_members(&[
        Instant::FROM,
        Member::method("compare", 2, |vm, call| compare(vm, call, Instant::cmp)),
        Member::method("fromEpochMilliseconds", 1, |vm, call| {
            from_milliseconds(vm, vm.to_number(call.arg(0))?)
        }),
        Member::method("fromEpochNanoseconds", 1, |vm, call| {
            Instant::try_new(nanoseconds(vm, call.arg(0))?).into_js(vm)
        }),
    ]);

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::object("constructor", &CONSTRUCTOR),
    forward!(epoch of Instant),
    Member::method("equals", 1, equals::<Instant>),
    Member::method("round", 1, |vm, call| round(vm, call, Instant::round)),
    Member::method("toZonedDateTimeISO", 1, |vm, call| {
        this::<Instant>(vm, call)?.to_zoned_date_time_iso(fields::time_zone(vm, call.arg(0))?).into_js(vm)
    }),
    Member::group(Instant::ARITHMETIC),
    Member::group(Instant::COMMON),
]);

impl Class for Instant {
    const NAME: &'static str = "Temporal.Instant";

    fn prototype() -> &'static Intrinsic {
        &PROTOTYPE
    }

    fn convert(vm: &Vm, item: &Value, _: &Value) -> Completion<Self> {
        match slots(item).copied().or_else(|| slots(item).map(ZonedDateTime::to_instant)) {
            Some(instant) => Ok(instant),
            None => fields::primitive_text(vm, item)?.parse().or_throw(vm),
        }
    }

    fn format(&self, options: &Options) -> Completion<String> {
        let rounding = options.text_rounding(options.precision()?)?;
        let zone = optional(options.vm, &options.value(key!("timeZone"))?, fields::time_zone)?;
        self.to_ixdtf_string(zone, rounding).or_throw(options.vm)
    }

    fn localize(&self, vm: &Vm, call: Call) -> Completion<Value> {
        localized::instant(vm, call, self)
    }
}

impl Point for Instant {
    const UNTIL: Difference<Self> = Self::until;
    const SINCE: Difference<Self> = Self::since;

    fn plus(&self, vm: &Vm, duration: &Duration, _: &Value) -> Completion<Value> {
        self.add(duration).into_js(vm)
    }
}

fn create(vm: &Vm, call: Call) -> Completion<Value> {
    construct(vm, call, || nanoseconds(vm, call.arg(0)).map(Instant::try_new))
}

/// A count of nanoseconds since 1970. One out of range stays out of range.
pub(super) fn nanoseconds(vm: &Vm, value: &Value) -> Completion<i128> {
    Ok(vm.to_big_int(value)?.to_i128().unwrap_or(i128::MAX))
}

pub(crate) fn from_milliseconds(vm: &Vm, milliseconds: f64) -> Completion<Value> {
    if milliseconds.fract() != 0.0 {
        return Err(vm.range_error("An instant needs a whole number of milliseconds"));
    }
    Instant::from_epoch_milliseconds(milliseconds as i64).into_js(vm)
}
