//! Which fields of a date to show, and in which zone. <https://tc39.es/ecma402/#sec-createdatetimeformat>

use jiff::tz::{Offset, TimeZone};
use pancake_eval::{Call, Completion, Intrinsic, Member, Value, Vm, key};

use super::date_pattern::{DateFields, NARROW_SPACE, TimeFields, has_period};
use super::options::{Options, Word};
use super::parts::Parts;
use super::service::{Record, Service, bind, construct, this, with_bound};
use super::tags::require_us_english;
use super::{unsupported, zone_name};
use crate::time::{date, zone};

pub(crate) const METHODS: &[Member] = &[
    Member::method("toLocaleString", 0, |vm, call| of_date(vm, call, Subject::Instant)),
    Member::method("toLocaleDateString", 0, |vm, call| of_date(vm, call, Subject::DateOfInstant)),
    Member::method("toLocaleTimeString", 0, |vm, call| of_date(vm, call, Subject::TimeOfInstant)),
];

pub(super) static CONSTRUCTOR: Intrinsic =
    Intrinsic::constructor("DateTimeFormat", 0, construct::<DateTimeFormat>, &PROTOTYPE)
        .with_members(DateTimeFormat::STATICS);

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::object("constructor", &CONSTRUCTOR),
    Member::group(DateTimeFormat::COMMON),
    Member::method("formatToParts", 1, |vm, call| {
        Ok(this::<DateTimeFormat>(vm, call)?.write(vm, to_time(vm, call.arg(0))?)?.to_array(vm, None))
    }),
    Member::getter("format", |vm, call| bind::<DateTimeFormat>(vm, call, 1, bound_format)),
]);

struct DateTimeFormat {
    locale: &'static str,
    cycle: &'static str,
    zone: TimeZone,
    fields: Fields,
}

struct Fields {
    date: DateFields,
    time: TimeFields,
    zone_name: Word,
    /// The options that stood for the fields, if any did.
    date_style: Word,
    time_style: Word,
}

/// What is being shown. The time of a plain subject is its reading as if in UTC.
#[derive(Clone, Copy, PartialEq)]
#[cfg_attr(not(feature = "temporal"), expect(dead_code))]
pub(crate) enum Subject<'a> {
    Instant,
    /// Any field may be asked for, and the usual ones are the date's.
    DateByDefault,
    DateOfInstant,
    TimeOfInstant,
    Zoned(&'a str),
    PlainDate,
    PlainTime,
    PlainDateTime,
}

impl Subject<'_> {
    fn has_date(self) -> bool {
        !matches!(self, Subject::TimeOfInstant | Subject::PlainTime)
    }

    fn has_time(self) -> bool {
        !matches!(self, Subject::DateOfInstant | Subject::PlainDate)
    }

    fn is_plain(self) -> bool {
        matches!(self, Subject::PlainDate | Subject::PlainTime | Subject::PlainDateTime)
    }
}

const NUMBERS: &[&str] = &["numeric", "2-digit"];
const NAMES: &[&str] = &["narrow", "short", "long"];
const STYLES: &[&str] = &["full", "long", "medium", "short"];

fn of_date(vm: &Vm, call: Call, subject: Subject) -> Completion<Value> {
    date::this(vm, call)?
        .valid_time()
        .map_or_else(|| Ok("Invalid Date".into()), |time| localize(vm, call, subject, time))
}

pub(crate) fn localize(vm: &Vm, call: Call, subject: Subject, time: i64) -> Completion<Value> {
    DateTimeFormat::new(vm, call.arg(0), call.arg(1), subject)?.format(vm, time)
}

fn bound_format(vm: &Vm, call: Call) -> Completion<Value> {
    with_bound(call, |format: &DateTimeFormat| format.format(vm, to_time(vm, call.arg(0))?))
}

fn to_time(vm: &Vm, value: &Value) -> Completion<i64> {
    let time = if value.is_undefined() { date::now(vm) } else { date::calendar::clip(vm.to_number(value)?) };
    if time.is_nan() { Err(vm.range_error("Invalid time value")) } else { Ok(time as i64) }
}

impl DateTimeFormat {
    fn new(vm: &Vm, locales: &Value, options: &Value, subject: Subject) -> Completion<DateTimeFormat> {
        let (locale, options) = (require_us_english(vm, locales)?, Options::new(vm, options)?);
        options.locale_matcher()?;
        options.word(key!("calendar"), &["gregory"])?;
        options.word(key!("numberingSystem"), &["latn"])?;
        let is_12_hour = options.flag(key!("hour12"))?;
        let cycle = options.word_or_first(key!("hourCycle"), &["h12", "h11", "h23", "h24"])?;
        let cycle = is_12_hour.map_or(cycle, |is_12| if is_12 { "h12" } else { "h23" });
        let zone = read_zone(&options, subject)?;
        Ok(DateTimeFormat { locale, cycle, zone, fields: read_fields(&options, subject, cycle)? })
    }

    fn write(&self, vm: &Vm, instant: i64) -> Completion<Parts> {
        let Fields { date, time, zone_name, .. } = &self.fields;
        let offset = self.zone.to_offset(zone::equivalent(instant.div_euclid(1000)));
        let reading = instant + i64::from(offset.seconds()) * 1000;
        let refuse = |what| unsupported(vm, what);
        let date_parts = date.write(reading).map_err(refuse)?;
        let mut time_parts = time.write(reading, self.cycle).map_err(refuse)?;
        if let Some(style) = zone_name {
            let name = zone_name::write(&self.zone, instant, style).map_err(refuse)?;
            time_parts = time_parts.join(" ", Parts::of("timeZoneName", &name));
        }
        Ok(date_parts.join(date.separator(time, self.cycle, zone_name.is_some()), time_parts))
    }

    /// As in V8, only `formatToParts` keeps the narrow space.
    fn format(&self, vm: &Vm, instant: i64) -> Completion<Value> {
        Ok(self.write(vm, instant)?.text.replace(NARROW_SPACE, " ").into())
    }
}

impl Service for DateTimeFormat {
    const TAG: &str = "Intl.DateTimeFormat";
    const NEEDS_NEW: bool = false;

    fn prototype() -> &'static Intrinsic {
        &PROTOTYPE
    }

    fn read(vm: &Vm, locales: &Value, options: &Value) -> Completion<DateTimeFormat> {
        DateTimeFormat::new(vm, locales, options, Subject::DateByDefault)
    }

    fn resolve(&self, _: &Vm, resolved: &Record) {
        let Fields { date, time, zone_name, date_style, time_style } = &self.fields;
        resolved
            .add(key!("locale"), self.locale)
            .add(key!("calendar"), "gregory")
            .add(key!("numberingSystem"), "latn")
            .add_some(key!("timeZone"), zone_name::identifier(&self.zone))
            .add_some(key!("hourCycle"), time.hour.and(Some(self.cycle)))
            .add_some(key!("hour12"), time.hour.and(Some(has_period(self.cycle))));
        if date_style.or(*time_style).is_some() {
            resolved.add_some(key!("dateStyle"), *date_style).add_some(key!("timeStyle"), *time_style);
            return;
        }
        resolved
            .add_some(key!("weekday"), date.weekday)
            .add_some(key!("era"), date.era)
            .add_some(key!("year"), date.year)
            .add_some(key!("month"), date.month)
            .add_some(key!("day"), date.day)
            .add_some(key!("hour"), time.hour)
            .add_some(key!("minute"), time.minute)
            .add_some(key!("second"), time.second)
            .add_some(key!("fractionalSecondDigits"), time.fraction)
            .add_some(key!("timeZoneName"), *zone_name);
    }
}

fn read_zone(options: &Options, subject: Subject) -> Completion<TimeZone> {
    let vm = options.vm;
    let find = |name: &str| {
        let zone = fixed_zone(name).or_else(|| zone::named(name));
        zone.ok_or_else(|| vm.range_error(format!("Invalid time zone specified: {name}")))
    };
    match (options.text(key!("timeZone"))?.as_deref().map(find).transpose()?, subject) {
        (Some(_), Subject::Zoned(_)) => Err(vm.type_error("A ZonedDateTime takes no timeZone option")),
        (None, Subject::Zoned(name)) => find(name),
        _ if subject.is_plain() => Ok(TimeZone::UTC),
        (given, _) => Ok(given.unwrap_or_else(|| zone::with_zone(TimeZone::clone))),
    }
}

/// `+05`, `+0530` or `+05:30`.
fn fixed_zone(name: &str) -> Option<TimeZone> {
    let (sign, hours, minutes) = match *name.as_bytes() {
        [sign @ (b'+' | b'-'), a, b] => (sign, [a, b], *b"00"),
        [sign @ (b'+' | b'-'), a, b, c, d] | [sign @ (b'+' | b'-'), a, b, b':', c, d] => {
            (sign, [a, b], [c, d])
        }
        _ => return None,
    };
    let number =
        |[tens, ones]: [u8; 2]| Some(char::from(tens).to_digit(10)? * 10 + char::from(ones).to_digit(10)?);
    let (hours, minutes) = (number(hours).filter(|&n| n < 24)?, number(minutes).filter(|&n| n < 60)?);
    let seconds = (hours * 3600 + minutes * 60) as i32;
    if seconds == 0 {
        // The library's fixed zone for this offset is UTC, which has other names.
        return TimeZone::posix("GMT0").ok();
    }
    Offset::from_seconds(if sign == b'-' { -seconds } else { seconds }).ok().map(TimeZone::fixed)
}

/// The fields that the options ask for, or the subject's usual ones.
fn read_fields(options: &Options, subject: Subject, cycle: &str) -> Completion<Fields> {
    let mut date = DateFields {
        weekday: options.word(key!("weekday"), NAMES)?,
        era: options.word(key!("era"), NAMES)?,
        year: options.word(key!("year"), NUMBERS)?,
        month: options.word(key!("month"), &["numeric", "2-digit", "narrow", "short", "long"])?,
        day: options.word(key!("day"), NUMBERS)?,
    };
    options.word(key!("dayPeriod"), &[])?;
    let mut time = TimeFields {
        hour: options.word(key!("hour"), NUMBERS)?,
        minute: options.word(key!("minute"), NUMBERS)?,
        second: options.word(key!("second"), NUMBERS)?,
        fraction: options.number(key!("fractionalSecondDigits"), 1..=3)?,
        is_default: false,
    };
    let mut zone = options.word(key!("timeZoneName"), &["short", "long", "shortOffset", "longOffset"])?;
    options.word(key!("formatMatcher"), &["basic", "best fit"])?;
    let (date_style, time_style) =
        (options.word(key!("dateStyle"), STYLES)?, options.word(key!("timeStyle"), STYLES)?);

    let is_asked = (subject.has_date() && !date.is_empty()) || (subject.has_time() && !time.is_empty());
    let invalid = |what: &str| Err(options.vm.type_error(format!("Invalid option : {what}")));
    if date_style.or(time_style).is_some() {
        if !date.is_empty() || !time.is_empty() || date.era.or(zone).is_some() {
            return invalid("dateStyle and timeStyle cannot be combined with single fields");
        } else if date_style.is_some() && !subject.has_date() {
            return invalid("dateStyle");
        } else if time_style.is_some() && !subject.has_time() {
            return invalid("timeStyle");
        }
        date = date_style.map(DateFields::of_style).unwrap_or_default();
        time = time_style.map(TimeFields::of_style).unwrap_or_default();
        zone = time_style.and_then(|style| match style {
            "full" => Some("long"),
            "long" => Some("short"),
            _ => None,
        });
    } else if !is_asked {
        if subject.is_plain() && !(date.is_empty() && time.is_empty()) {
            return invalid("the value has none of the fields asked for");
        }
        if subject.has_date() {
            date = DateFields { era: date.era, year: Some("numeric"), ..DateFields::of_style("short") };
        }
        if subject.has_time() && subject != Subject::DateByDefault {
            time = TimeFields { is_default: true, ..TimeFields::of_style("medium") };
        }
        zone = zone.or(matches!(subject, Subject::Zoned(_)).then_some("short"));
    }
    let (date, time, zone_name) = match subject {
        Subject::PlainDate => (date, TimeFields::default(), None),
        Subject::PlainTime => (DateFields::default(), time, None),
        Subject::PlainDateTime => (date, time, None),
        _ => (date, time, zone),
    };
    Ok(Fields { date, time: time.padded(cycle), zone_name, date_style, time_style })
}
