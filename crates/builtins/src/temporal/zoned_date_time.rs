//! <https://tc39.es/proposal-temporal/#sec-temporal-zoneddatetime-objects>

use pancake_eval::{Call, Completion, Intrinsic, Member, Value, Vm, key};
use temporal_rs::options::OffsetDisambiguation::{Prefer, Reject};
use temporal_rs::parsed_intermediates::ParsedZonedDateTime;
use temporal_rs::{Calendar, Duration, TimeZone, ZonedDateTime};

use super::arithmetic::{Difference, Point, round};
use super::class::{Class, IntoJs, OrThrow, compare, construct, convert, optional, slots, this};
use super::fields::{self, DATE, Fields, OFFSET, TIME, ZONE};
use super::options::{Options, overflow, resolution};
use super::{instant, localized};

pub(super) static CONSTRUCTOR: Intrinsic = Intrinsic::constructor("ZonedDateTime", 2, create, &PROTOTYPE)
    .with_members(&[
        ZonedDateTime::FROM,
        Member::method("compare", 2, |vm, call| compare(vm, call, ZonedDateTime::compare_instant)),
    ]);

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::object("constructor", &CONSTRUCTOR),
    forward!(month of ZonedDateTime),
    forward!(day of ZonedDateTime),
    forward!(time of ZonedDateTime),
    forward!(epoch of ZonedDateTime),
    forward!(getters of ZonedDateTime {
        "hoursInDay" => hours_in_day,
        "offset" => offset,
        "offsetNanoseconds" => offset_nanoseconds,
    }),
    Member::getter("timeZoneId", |vm, call| {
        this::<ZonedDateTime>(vm, call)?.time_zone().identifier().into_js(vm)
    }),
    forward!(methods of ZonedDateTime {
        "startOfDay" => start_of_day,
        "toInstant" => to_instant,
        "toPlainDate" => to_plain_date,
        "toPlainTime" => to_plain_time,
        "toPlainDateTime" => to_plain_date_time,
    }),
    Member::method("with", 1, with),
    Member::method("withPlainTime", 0, |vm, call| {
        this::<ZonedDateTime>(vm, call)?.with_plain_time(optional(vm, call.arg(0), convert)?).into_js(vm)
    }),
    Member::method("withTimeZone", 1, |vm, call| {
        this::<ZonedDateTime>(vm, call)?.with_timezone(fields::time_zone(vm, call.arg(0))?).into_js(vm)
    }),
    Member::method("withCalendar", 1, |vm, call| {
        this::<ZonedDateTime>(vm, call)?.with_calendar(fields::calendar(vm, call.arg(0))?).into_js(vm)
    }),
    Member::method("round", 1, |vm, call| round(vm, call, ZonedDateTime::round)),
    Member::method("equals", 1, |vm, call| {
        this::<ZonedDateTime>(vm, call)?.equals(&convert(vm, call.arg(0))?).into_js(vm)
    }),
    Member::method("getTimeZoneTransition", 1, transition),
    Member::group(ZonedDateTime::ARITHMETIC),
    Member::group(ZonedDateTime::COMMON),
]);

impl Class for ZonedDateTime {
    const NAME: &'static str = "Temporal.ZonedDateTime";

    fn prototype() -> &'static Intrinsic {
        &PROTOTYPE
    }

    fn convert(vm: &Vm, item: &Value, options: &Value) -> Completion<Self> {
        match (slots::<Self>(item), item.as_object()) {
            (Some(zoned), _) => resolution(vm, options, Reject).map(|_| zoned.clone()),
            (_, Some(bag)) => {
                let fields = Fields::with_own_calendar(vm, bag, DATE | TIME | OFFSET | ZONE)?;
                let (choice, offset, overflow) = resolution(vm, options, Reject)?;
                Self::from_partial(fields.into_zoned(overflow), Some(overflow), Some(choice), Some(offset))
                    .or_throw(vm)
            }
            _ => {
                let parsed =
                    ParsedZonedDateTime::from_utf8(fields::text(vm, item)?.as_bytes()).or_throw(vm)?;
                let (choice, offset, _) = resolution(vm, options, Reject)?;
                Self::from_parsed(parsed, choice, offset).or_throw(vm)
            }
        }
    }

    fn format(&self, options: &Options) -> Completion<String> {
        let (calendar, precision) = (options.calendar_name()?, options.precision()?);
        let offset = options.get(key!("offset"))?.unwrap_or_default();
        let rounding = options.text_rounding(precision)?;
        let zone = options.get(key!("timeZoneName"))?.unwrap_or_default();
        self.to_ixdtf_string(offset, zone, calendar, rounding).or_throw(options.vm)
    }

    fn localize(&self, vm: &Vm, call: Call) -> Completion<Value> {
        localized::zoned(vm, call, self)
    }
}

impl Point for ZonedDateTime {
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
        let instant = temporal_rs::Instant::try_new(instant::nanoseconds(vm, call.arg(0))?).or_throw(vm)?;
        let zone = TimeZone::try_from_identifier_str(&fields::text(vm, call.arg(1))?).or_throw(vm)?;
        Ok(ZonedDateTime::try_new_from_instant(instant, zone, fields::calendar_argument(vm, call.arg(2))?))
    })
}

fn with(vm: &Vm, call: Call) -> Completion<Value> {
    let this = this::<ZonedDateTime>(vm, call)?;
    let changes = Fields::changes(vm, call.arg(0), this.calendar(), DATE | TIME | OFFSET)?;
    let (choice, offset, overflow) = resolution(vm, call.arg(1), Prefer)?;
    this.with(changes.into_zoned(overflow).fields, Some(choice), Some(offset), Some(overflow)).into_js(vm)
}

fn transition(vm: &Vm, call: Call) -> Completion<Value> {
    let this = this::<ZonedDateTime>(vm, call)?;
    let direction = Options::required(vm, call.arg(0), key!("direction"))?.get(key!("direction"))?;
    let direction = direction.ok_or_else(|| vm.range_error("The direction must be 'next' or 'previous'"))?;
    this.get_time_zone_transition(direction).or_throw(vm)?.map_or(Ok(Value::NULL), |zoned| zoned.into_js(vm))
}
