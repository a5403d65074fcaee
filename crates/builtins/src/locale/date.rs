//! Which parts of a date to show, and in which zone. <https://tc39.es/ecma402/#sec-createdatetimeformat>

use jiff::tz::{Offset, TimeZone};
use pancake_eval::{Call, Completion, Member, Value, Vm, key};

use super::date_pattern::{DateParts, TimeParts, join};
use super::options::{Options, Word};
use super::{require_us_english, unsupported, zone_name};
use crate::time::{date, zone};

pub(crate) const METHODS: &[Member] = &[
    Member::method("toLocaleString", 0, |vm, call| of_date(vm, call, Subject::Instant)),
    Member::method("toLocaleDateString", 0, |vm, call| of_date(vm, call, Subject::DateOfInstant)),
    Member::method("toLocaleTimeString", 0, |vm, call| of_date(vm, call, Subject::TimeOfInstant)),
];

/// What is being shown. The time of a plain subject is its reading as if in UTC.
#[derive(Clone, Copy, PartialEq)]
#[cfg_attr(not(feature = "temporal"), expect(dead_code))]
pub(crate) enum Subject<'a> {
    Instant,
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
    require_us_english(vm, call.arg(0))?;
    let options = Options::new(vm, call.arg(1))?;
    options.locale_matcher()?;
    options.word(key!("calendar"), &["gregory"])?;
    options.word(key!("numberingSystem"), &["latn"])?;
    let is_12_hour = options.flag(key!("hour12"))?;
    let cycle = options.word(key!("hourCycle"), &["h11", "h12", "h23", "h24"])?;
    let cycle = is_12_hour.map(|is_12| if is_12 { "h12" } else { "h23" }).or(cycle).unwrap_or("h12");
    let zone = read_zone(&options, subject)?;
    let (date_parts, time_parts, zone_style) = read_parts(&options, subject)?;

    let offset = zone.to_offset(zone::equivalent(time.div_euclid(1000)));
    let reading = time + i64::from(offset.seconds()) * 1000;
    let refuse = |what| unsupported(vm, what);
    let date_text = date_parts.write(reading).map_err(refuse)?;
    let time_text = time_parts.write(reading, cycle).map_err(refuse)?;
    let zone_text =
        zone_style.map(|style| zone_name::write(&zone, time, style)).transpose().map_err(refuse)?;
    let time_text = join(time_text, " ", zone_text.unwrap_or_default());
    Ok(join(date_text, date_parts.separator(&time_parts, cycle, zone_style.is_some()), time_text).into())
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
    if hours + minutes == 0 {
        return zone::named("Etc/Greenwich");
    }
    let seconds = (hours * 3600 + minutes * 60) as i32;
    Offset::from_seconds(if sign == b'-' { -seconds } else { seconds }).ok().map(TimeZone::fixed)
}

/// The parts that the options ask for, or the subject's usual ones. The last is `timeZoneName`.
fn read_parts(options: &Options, subject: Subject) -> Completion<(DateParts, TimeParts, Word)> {
    let mut date = DateParts {
        weekday: options.word(key!("weekday"), NAMES)?,
        era: options.word(key!("era"), NAMES)?,
        year: options.word(key!("year"), NUMBERS)?,
        month: options.word(key!("month"), &["numeric", "2-digit", "narrow", "short", "long"])?,
        day: options.word(key!("day"), NUMBERS)?,
    };
    options.word(key!("dayPeriod"), &[])?;
    let mut time = TimeParts {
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
        date = date_style.map(DateParts::of_style).unwrap_or_default();
        time = time_style.map(TimeParts::of_style).unwrap_or_default();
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
            date = DateParts { era: date.era, year: Some("numeric"), ..DateParts::of_style("short") };
        }
        if subject.has_time() {
            time = TimeParts { is_default: true, ..TimeParts::of_style("medium") };
        }
        zone = zone.or(matches!(subject, Subject::Zoned(_)).then_some("short"));
    }
    Ok(match subject {
        Subject::PlainDate => (date, TimeParts::default(), None),
        Subject::PlainTime => (DateParts::default(), time, None),
        Subject::PlainDateTime => (date, time, None),
        _ => (date, time, zone),
    })
}
