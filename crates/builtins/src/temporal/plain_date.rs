//! <https://tc39.es/proposal-temporal/#sec-temporal-plaindate-objects>

use pancake_eval::{Call, Completion, Intrinsic, Member, Value, Vm, key};
use temporal_rs::parsed_intermediates::ParsedDate;
use temporal_rs::{Calendar, Duration, PlainDate, PlainDateTime, ZonedDateTime};

use super::arithmetic::{Difference, Point};
use super::class::{Class, IntoJs, OrThrow, compare, construct, convert, equals, optional, slots, this};
use super::fields::{self, DATE, Fields};
use super::localized;
use super::options::{Options, overflow};

pub(super) static CONSTRUCTOR: Intrinsic = Intrinsic::constructor("PlainDate", 3, create, &PROTOTYPE)
    .with_members(&[
        PlainDate::FROM,
        Member::method("compare", 2, |vm, call| compare(vm, call, PlainDate::compare_iso)),
    ]);

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::object("constructor", &CONSTRUCTOR),
    forward!(month of PlainDate),
    forward!(day of PlainDate),
    forward!(methods of PlainDate {
        "toPlainYearMonth" => to_plain_year_month,
        "toPlainMonthDay" => to_plain_month_day,
    }),
    Member::method("with", 1, with),
    Member::method("withCalendar", 1, |vm, call| {
        this::<PlainDate>(vm, call)?.with_calendar(fields::calendar(vm, call.arg(0))?).into_js(vm)
    }),
    Member::method("equals", 1, equals::<PlainDate>),
    Member::method("toPlainDateTime", 0, |vm, call| {
        this::<PlainDate>(vm, call)?.to_plain_date_time(optional(vm, call.arg(0), convert)?).into_js(vm)
    }),
    Member::method("toZonedDateTime", 1, to_zoned_date_time),
    Member::group(PlainDate::ARITHMETIC),
    Member::group(PlainDate::COMMON),
]);

impl Class for PlainDate {
    const NAME: &'static str = "Temporal.PlainDate";

    fn prototype() -> &'static Intrinsic {
        &PROTOTYPE
    }

    fn convert(vm: &Vm, item: &Value, options: &Value) -> Completion<Self> {
        let known = slots(item)
            .cloned()
            .or_else(|| slots(item).map(PlainDateTime::to_plain_date))
            .or_else(|| slots(item).map(ZonedDateTime::to_plain_date));
        let date = match (known, item.as_object()) {
            (Some(date), _) => Ok(date),
            (_, Some(bag)) => {
                let partial = Fields::with_own_calendar(vm, bag, DATE)?.into_date();
                return Self::from_partial(partial, Some(overflow(vm, options)?)).or_throw(vm);
            }
            _ => Self::from_parsed(ParsedDate::from_utf8(fields::text(vm, item)?.as_bytes()).or_throw(vm)?),
        };
        overflow(vm, options)?;
        date.or_throw(vm)
    }

    fn format(&self, options: &Options) -> Completion<String> {
        Ok(self.to_ixdtf_string(options.calendar_name()?))
    }

    fn localize(&self, vm: &Vm, call: Call) -> Completion<Value> {
        localized::date(vm, call, self)
    }
}

impl Point for PlainDate {
    const UNTIL: Difference<Self> = Self::until;
    const SINCE: Difference<Self> = Self::since;

    fn calendar_year(&self) -> (&Calendar, i32) {
        (self.calendar(), self.year())
    }

    fn plus(&self, vm: &Vm, duration: &Duration, options: &Value) -> Completion<Value> {
        self.add(duration, Some(overflow(vm, options)?)).into_js(vm)
    }
}

fn create(vm: &Vm, call: Call) -> Completion<Value> {
    construct(vm, call, || {
        let (year, month, day) = fields::date_arguments(vm, call)?;
        Ok(PlainDate::try_new(year, month, day, fields::calendar_argument(vm, call.arg(3))?))
    })
}

fn with(vm: &Vm, call: Call) -> Completion<Value> {
    let this = this::<PlainDate>(vm, call)?;
    let changes = Fields::changes(vm, call.arg(0), this.calendar(), DATE)?;
    this.with(changes.date, Some(overflow(vm, call.arg(1))?)).into_js(vm)
}

/// Takes a time zone, or `{ timeZone, plainTime }`.
fn to_zoned_date_time(vm: &Vm, call: Call) -> Completion<Value> {
    let (this, item) = (this::<PlainDate>(vm, call)?, call.arg(0));
    let zone = item.as_object().map_or(Ok(Value::UNDEFINED), |bag| vm.get(bag, key!("timeZone")))?;
    let (zone, time) = match optional(vm, &zone, fields::time_zone)? {
        Some(zone) => (zone, optional(vm, &vm.get_from_value(item, key!("plainTime"))?, convert)?),
        None => (fields::time_zone(vm, item)?, None),
    };
    this.to_zoned_date_time(zone, time).into_js(vm)
}
