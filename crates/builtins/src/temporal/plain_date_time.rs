//! <https://tc39.es/proposal-temporal/#sec-temporal-plaindatetime-objects>

use pancake_eval::{Call, Completion, Intrinsic, Member, Value, Vm};
use temporal_rs::options::Overflow;
use temporal_rs::parsed_intermediates::ParsedDateTime;
use temporal_rs::{Calendar, Duration, PlainDate, PlainDateTime, PlainTime, ZonedDateTime};

use super::arithmetic::{Difference, Point, round};
use super::class::{Class, IntoJs, OrThrow, compare, construct, convert, equals, optional, slots, this};
use super::fields::{self, DATE, Fields, TIME};
use super::localized;
use super::options::{Options, overflow};

pub(super) static CONSTRUCTOR: Intrinsic = Intrinsic::constructor("PlainDateTime", 3, create, &PROTOTYPE)
    .with_members(&[
        PlainDateTime::FROM,
        Member::method("compare", 2, |vm, call| compare(vm, call, PlainDateTime::compare_iso)),
    ]);

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::object("constructor", &CONSTRUCTOR),
    forward!(month of PlainDateTime),
    forward!(day of PlainDateTime),
    forward!(time of PlainDateTime),
    forward!(methods of PlainDateTime { "toPlainDate" => to_plain_date, "toPlainTime" => to_plain_time }),
    Member::method("with", 1, with),
    Member::method("withPlainTime", 0, |vm, call| {
        this::<PlainDateTime>(vm, call)?.with_time(optional(vm, call.arg(0), convert)?).into_js(vm)
    }),
    Member::method("withCalendar", 1, |vm, call| {
        this::<PlainDateTime>(vm, call)?.with_calendar(fields::calendar(vm, call.arg(0))?).into_js(vm)
    }),
    Member::method("round", 1, |vm, call| round(vm, call, PlainDateTime::round)),
    Member::method("equals", 1, equals::<PlainDateTime>),
    Member::method("toZonedDateTime", 1, to_zoned_date_time),
    Member::group(PlainDateTime::ARITHMETIC),
    Member::group(PlainDateTime::COMMON),
]);

impl Class for PlainDateTime {
    const NAME: &'static str = "Temporal.PlainDateTime";

    fn prototype() -> &'static Intrinsic {
        &PROTOTYPE
    }

    fn convert(vm: &Vm, item: &Value, options: &Value) -> Completion<Self> {
        let known = slots(item).cloned().or_else(|| slots(item).map(ZonedDateTime::to_plain_date_time));
        let date_time = match (known, item.as_object()) {
            (Some(date_time), _) => Ok(date_time),
            _ if let Some(date) = slots::<PlainDate>(item) => date.to_plain_date_time(None),
            (_, Some(bag)) => {
                let (fields, overflow) =
                    (Fields::with_own_calendar(vm, bag, DATE | TIME)?, overflow(vm, options)?);
                return Self::from_partial(fields.into_date_time(overflow), Some(overflow)).or_throw(vm);
            }
            _ => {
                Self::from_parsed(ParsedDateTime::from_utf8(fields::text(vm, item)?.as_bytes()).or_throw(vm)?)
            }
        };
        overflow(vm, options)?;
        date_time.or_throw(vm)
    }

    fn format(&self, options: &Options) -> Completion<String> {
        let calendar = options.calendar_name()?;
        self.to_ixdtf_string(options.text_rounding(options.precision()?)?, calendar).or_throw(options.vm)
    }

    fn localize(&self, vm: &Vm, call: Call) -> Completion<Value> {
        localized::date_time(vm, call, self)
    }
}

impl Point for PlainDateTime {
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
        let ((year, month, day), time) =
            (fields::date_arguments(vm, call)?, fields::time_arguments(vm, call, 3)?);
        let calendar = fields::calendar_argument(vm, call.arg(9))?;
        let time = PlainTime::from_partial(time, Some(Overflow::Reject)).or_throw(vm)?;
        Ok(PlainDate::try_new(year, month, day, calendar).or_throw(vm)?.to_plain_date_time(Some(time)))
    })
}

fn with(vm: &Vm, call: Call) -> Completion<Value> {
    let this = this::<PlainDateTime>(vm, call)?;
    let changes = Fields::changes(vm, call.arg(0), this.calendar(), DATE | TIME)?;
    let overflow = overflow(vm, call.arg(1))?;
    this.with(changes.into_date_time(overflow).fields, Some(overflow)).into_js(vm)
}

fn to_zoned_date_time(vm: &Vm, call: Call) -> Completion<Value> {
    let (this, zone) = (this::<PlainDateTime>(vm, call)?, fields::time_zone(vm, call.arg(0))?);
    this.to_zoned_date_time(zone, Options::new(vm, call.arg(1))?.disambiguation()?).into_js(vm)
}
