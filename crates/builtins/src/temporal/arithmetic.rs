//! `add`, `subtract`, `until`, `since` and `round`, for every class that is a point in time.

use pancake_eval::{Call, Completion, Member, Value, Vm, key};
use temporal_rs::options::{DifferenceSettings, RoundingOptions};
use temporal_rs::{Calendar, Duration, TemporalResult};

use super::class::{Class, IntoJs, convert, this};
use super::options::Options;

pub(super) type Difference<T> = fn(&T, &T, DifferenceSettings) -> TemporalResult<Duration>;

pub(super) trait Point: Class {
    const UNTIL: Difference<Self>;
    const SINCE: Difference<Self>;

    const ARITHMETIC: &'static [Member] = &[
        Member::method("add", 1, |vm, call| add::<Self>(vm, call, Duration::clone)),
        Member::method("subtract", 1, |vm, call| add::<Self>(vm, call, Duration::negated)),
        Member::method("until", 1, |vm, call| difference(vm, call, Self::UNTIL)),
        Member::method("since", 1, |vm, call| difference(vm, call, Self::SINCE)),
    ];

    /// The calendar, and the year in it.
    fn calendar_year(&self) -> (&Calendar, i32) {
        (&Calendar::ISO, 0)
    }

    fn plus(&self, vm: &Vm, duration: &Duration, options: &Value) -> Completion<Value>;
}

/// The library walks these calendars a month at a time, and counts months in quadratic time.
pub(super) fn check_span(vm: &Vm, calendar: &Calendar, years: f64) -> Completion<()> {
    const MAX_YEARS: f64 = 10_000.0;
    match calendar.identifier() {
        name @ ("chinese" | "dangi") if years.abs() > MAX_YEARS => {
            Err(vm
                .range_error(format!("Arithmetic in the {name} calendar can span at most {MAX_YEARS} years")))
        }
        _ => Ok(()),
    }
}

pub(super) fn rough_years(duration: &Duration) -> f64 {
    let mut hours = duration.nanoseconds() as f64 / 1e3 + duration.microseconds() as f64;
    for (per_unit, amount) in [
        (1e3, duration.milliseconds()),
        (1e3, duration.seconds()),
        (60.0, duration.minutes()),
        (60.0, duration.hours()),
    ] {
        hours = hours / per_unit + amount as f64;
    }
    let days = hours / 24.0 + (duration.days() + 7 * duration.weeks()) as f64;
    days / 365.25 + duration.months() as f64 / 12.0 + duration.years() as f64
}

fn add<T: Point>(vm: &Vm, call: Call, direct: fn(&Duration) -> Duration) -> Completion<Value> {
    let (this, duration) = (this::<T>(vm, call)?, direct(&convert(vm, call.arg(0))?));
    check_span(vm, this.calendar_year().0, rough_years(&duration))?;
    this.plus(vm, &duration, call.arg(1))
}

fn difference<T: Point>(vm: &Vm, call: Call, measure: Difference<T>) -> Completion<Value> {
    let (this, other) = (this::<T>(vm, call)?, convert::<T>(vm, call.arg(0))?);
    let ((calendar, year), (other_calendar, other_year)) = (this.calendar_year(), other.calendar_year());
    if calendar != other_calendar {
        return Err(vm.range_error("Cannot take the difference of dates in different calendars"));
    }
    let options = Options::new(vm, call.arg(1))?;
    let largest_unit = options.get(key!("largestUnit"))?;
    let rounding = options.rounding()?;
    let mut settings = DifferenceSettings::default();
    settings.largest_unit = largest_unit;
    settings.smallest_unit = rounding.smallest_unit;
    settings.rounding_mode = rounding.rounding_mode;
    settings.increment = rounding.increment;
    check_span(vm, calendar, f64::from(year - other_year))?;
    measure(this, &other, settings).into_js(vm)
}

pub(super) fn round<T: Class>(
    vm: &Vm,
    call: Call,
    round: fn(&T, RoundingOptions) -> TemporalResult<T>,
) -> Completion<Value> {
    let this = this::<T>(vm, call)?;
    round(this, Options::required(vm, call.arg(0), key!("smallestUnit"))?.rounding()?).into_js(vm)
}
