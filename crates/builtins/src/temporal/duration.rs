//! <https://tc39.es/proposal-temporal/#sec-temporal-duration-objects>

use pancake_eval::{Call, Completion, Intrinsic, Member, Object, Value, Vm, key};
use temporal_rs::options::{OffsetDisambiguation, Overflow, RelativeTo};
use temporal_rs::{Duration, PlainDate, PlainDateTime, TemporalResult, ZonedDateTime};

use super::arithmetic::{check_span, rough_years};
use super::class::{Class, IntoJs, OrThrow, construct, convert, optional, slots, this};
use super::fields::{self, ANY_ZONE, DATE, Fields, OFFSET, TIME};
use super::options::Options;

pub(super) static CONSTRUCTOR: Intrinsic = Intrinsic::constructor("Duration", 0, create, &PROTOTYPE)
    .with_members(&[Duration::FROM, Member::method("compare", 2, compare)]);

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::object("constructor", &CONSTRUCTOR),
    forward!(getters of Duration {
        "years" => years,
        "months" => months,
        "weeks" => weeks,
        "days" => days,
        "hours" => hours,
        "minutes" => minutes,
        "seconds" => seconds,
        "milliseconds" => milliseconds,
        "microseconds" => microseconds,
        "nanoseconds" => nanoseconds,
        "sign" => sign,
        "blank" => is_zero,
    }),
    forward!(methods of Duration { "negated" => negated, "abs" => abs }),
    Member::method("with", 1, with),
    Member::method("add", 1, |vm, call| {
        this::<Duration>(vm, call)?.add(&convert(vm, call.arg(0))?).into_js(vm)
    }),
    Member::method("subtract", 1, |vm, call| {
        this::<Duration>(vm, call)?.subtract(&convert(vm, call.arg(0))?).into_js(vm)
    }),
    Member::method("round", 1, round),
    Member::method("total", 1, total),
    Member::group(Duration::COMMON),
]);

/// From the years down to the nanoseconds.
type Amounts = [i128; 10];

impl Class for Duration {
    const NAME: &'static str = "Temporal.Duration";

    fn prototype() -> &'static Intrinsic {
        &PROTOTYPE
    }

    fn convert(vm: &Vm, item: &Value, _: &Value) -> Completion<Self> {
        match (slots::<Self>(item), item.as_object()) {
            (Some(duration), _) => Ok(*duration),
            (_, Some(bag)) => from_bag(vm, bag, Amounts::default()),
            _ => fields::text(vm, item)?.parse().or_throw(vm),
        }
    }

    fn format(&self, options: &Options) -> Completion<String> {
        self.as_temporal_string(options.text_rounding(options.precision()?)?).or_throw(options.vm)
    }
}

/// <https://tc39.es/proposal-temporal/#sec-tointegerifintegral>
fn amount(vm: &Vm, value: &Value) -> Completion<i128> {
    let number = Some(vm.to_number(value)?).filter(|number| number.fract() == 0.0);
    number.map(|number| number as i128).ok_or_else(|| vm.range_error("A duration's fields must be integers"))
}

fn from_amounts([coarse @ .., microseconds, nanoseconds]: Amounts) -> TemporalResult<Duration> {
    // Both bounds are far past any valid duration, and low enough that checking it cannot overflow.
    let [years, months, weeks, days, hours, minutes, seconds, milliseconds] =
        coarse.map(|amount| amount.clamp((-i64::MAX).into(), i64::MAX.into()) as i64);
    let [micro, nano] = [microseconds, nanoseconds].map(|amount| amount.clamp(-1 << 90, 1 << 90));
    Duration::new(years, months, weeks, days, hours, minutes, seconds, milliseconds, micro, nano)
}

/// Replaces those of `amounts` that the bag has.
fn from_bag(vm: &Vm, bag: &Object, mut amounts: Amounts) -> Completion<Duration> {
    let mut is_empty = true;
    for (name, index) in [
        (key!("days"), 3),
        (key!("hours"), 4),
        (key!("microseconds"), 8),
        (key!("milliseconds"), 7),
        (key!("minutes"), 5),
        (key!("months"), 1),
        (key!("nanoseconds"), 9),
        (key!("seconds"), 6),
        (key!("weeks"), 2),
        (key!("years"), 0),
    ] {
        if let Some(amount) = optional(vm, &vm.get(bag, name)?, amount)? {
            (amounts[index], is_empty) = (amount, false);
        }
    }
    if is_empty { Err(fields::no_fields(vm)) } else { from_amounts(amounts).or_throw(vm) }
}

fn create(vm: &Vm, call: Call) -> Completion<Value> {
    construct(vm, call, || {
        let mut amounts = Amounts::default();
        for (slot, argument) in amounts.iter_mut().zip(call.args()) {
            *slot = optional(vm, argument, amount)?.unwrap_or(0);
        }
        Ok(from_amounts(amounts))
    })
}

fn with(vm: &Vm, call: Call) -> Completion<Value> {
    let this = this::<Duration>(vm, call)?;
    let bag = call.arg(0).as_object().ok_or_else(|| vm.type_error("with() takes an object of fields"))?;
    let amounts = [
        this.years().into(),
        this.months().into(),
        this.weeks().into(),
        this.days().into(),
        this.hours().into(),
        this.minutes().into(),
        this.seconds().into(),
        this.milliseconds().into(),
        this.microseconds(),
        this.nanoseconds(),
    ];
    from_bag(vm, bag, amounts)?.into_js(vm)
}

/// <https://tc39.es/proposal-temporal/#sec-temporal-gettemporalrelativetooption>
fn read_relative_to(options: &Options) -> Completion<Option<RelativeTo>> {
    optional(options.vm, &options.value(key!("relativeTo"))?, |vm, value| {
        let Some(bag) = value.as_object() else {
            return RelativeTo::try_from_str(&fields::text(vm, value)?).or_throw(vm);
        };
        if let Some(zoned) = slots::<ZonedDateTime>(value) {
            return Ok(zoned.clone().into());
        }
        if let Some(date) = slots(value).cloned().or_else(|| slots(value).map(PlainDateTime::to_plain_date)) {
            return Ok(RelativeTo::PlainDate(date));
        }
        let fields = Fields::with_own_calendar(vm, bag, DATE | TIME | OFFSET | ANY_ZONE)?;
        if fields.zone.is_none() {
            return PlainDate::from_partial(fields.into_date(), None).map(RelativeTo::from).or_throw(vm);
        }
        let (partial, offset) = (fields.into_zoned(Overflow::Constrain), Some(OffsetDisambiguation::Reject));
        ZonedDateTime::from_partial(partial, None, None, offset).map(RelativeTo::from).or_throw(vm)
    })
}

/// The starting point from which `durations` will be measured.
fn relative_to(options: &Options, durations: &[Duration]) -> Completion<Option<RelativeTo>> {
    let start = read_relative_to(options)?;
    let calendar = match &start {
        Some(RelativeTo::PlainDate(date)) => date.calendar(),
        Some(RelativeTo::ZonedDateTime(zoned)) => zoned.calendar(),
        None => return Ok(None),
    };
    durations.iter().try_for_each(|duration| check_span(options.vm, calendar, rough_years(duration)))?;
    Ok(start)
}

fn compare(vm: &Vm, call: Call) -> Completion<Value> {
    let (one, two) = (convert::<Duration>(vm, call.arg(0))?, convert(vm, call.arg(1))?);
    one.compare(&two, relative_to(&Options::new(vm, call.arg(2))?, &[one, two])?).into_js(vm)
}

fn round(vm: &Vm, call: Call) -> Completion<Value> {
    let this = this::<Duration>(vm, call)?;
    let options = Options::required(vm, call.arg(0), key!("smallestUnit"))?;
    let (largest_unit, relative_to) = (options.get(key!("largestUnit"))?, relative_to(&options, &[*this])?);
    let mut rounding = options.rounding()?;
    rounding.largest_unit = largest_unit;
    this.round(rounding, relative_to).into_js(vm)
}

fn total(vm: &Vm, call: Call) -> Completion<Value> {
    let this = this::<Duration>(vm, call)?;
    let options = Options::required(vm, call.arg(0), key!("unit"))?;
    let relative_to = relative_to(&options, &[*this])?;
    let unit = options.get(key!("unit"))?.filter(|&unit| unit != temporal_rs::options::Unit::Auto);
    let unit = unit.ok_or_else(|| vm.range_error("total() needs a unit"))?;
    this.total(unit, relative_to).map(|total| total.as_inner()).into_js(vm)
}
