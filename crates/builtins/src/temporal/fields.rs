//! Property bags such as `{ year, month, day }`, and the values that their fields can hold.

use pancake_eval::{Call, Completion, Hint, Key, Object, Value, Vm, key};
use temporal_rs::fields::{CalendarFields, DateTimeFields, ZonedDateTimeFields};
use temporal_rs::options::Overflow;
use temporal_rs::partial::{PartialDate, PartialDateTime, PartialTime, PartialZonedDateTime};
use temporal_rs::{
    Calendar, MonthCode, PlainDate, PlainDateTime, PlainMonthDay, PlainTime, PlainYearMonth, TimeZone,
    TinyAsciiStr, UtcOffset, ZonedDateTime,
};

use super::class::{OrThrow, optional, slots};

// The sets of fields that a caller can ask for.
pub(super) const YEAR: u8 = 1;
pub(super) const MONTH: u8 = 2;
pub(super) const DAY: u8 = 4;
pub(super) const TIME: u8 = 8;
pub(super) const OFFSET: u8 = 16;
/// `timeZone`, which may be missing.
pub(super) const ANY_ZONE: u8 = 32;
/// `timeZone`, which must be there.
pub(super) const ZONE: u8 = 64;
pub(super) const DATE: u8 = YEAR | MONTH | DAY;

#[derive(Default)]
pub(super) struct Fields {
    calendar: Calendar,
    pub date: CalendarFields,
    /// From the hour down to the nanosecond, not yet brought into range.
    time: [Option<f64>; 6],
    offset: Option<UtcOffset>,
    pub zone: Option<TimeZone>,
}

impl Fields {
    /// <https://tc39.es/proposal-temporal/#sec-temporal-preparecalendarfields>
    pub fn read(vm: &Vm, bag: &Object, calendar: &Calendar, wanted: u8) -> Completion<Fields> {
        let has_eras = !matches!(calendar.identifier(), "iso8601" | "chinese" | "dangi");
        let era = if has_eras { YEAR } else { 0 };
        let get =
            |set: u8, name: &Key| if wanted & set == 0 { Ok(Value::UNDEFINED) } else { vm.get(bag, name) };
        let number = |set, name| optional(vm, &get(set, name)?, integer);
        let mut fields = Fields { calendar: calendar.clone(), ..Fields::default() };
        let (date, [hour, minute, second, milli, micro, nano]) = (&mut fields.date, &mut fields.time);

        date.day = optional(vm, &get(DAY, key!("day"))?, ordinal)?;
        date.era = optional(vm, &get(era, key!("era"))?, era_code)?;
        date.era_year = number(era, key!("eraYear"))?.map(|year| year as i32);
        *hour = number(TIME, key!("hour"))?;
        *micro = number(TIME, key!("microsecond"))?;
        *milli = number(TIME, key!("millisecond"))?;
        *minute = number(TIME, key!("minute"))?;
        date.month = optional(vm, &get(MONTH, key!("month"))?, ordinal)?;
        date.month_code = optional(vm, &get(MONTH, key!("monthCode"))?, month_code)?;
        *nano = number(TIME, key!("nanosecond"))?;
        fields.offset = optional(vm, &get(OFFSET, key!("offset"))?, offset)?;
        *second = number(TIME, key!("second"))?;
        fields.zone = optional(vm, &get(ZONE | ANY_ZONE, key!("timeZone"))?, time_zone)?;
        if wanted & ZONE != 0 && fields.zone.is_none() {
            return Err(vm.type_error("The timeZone field is required"));
        }
        date.year = number(YEAR, key!("year"))?.map(|year| year as i32);
        Ok(fields)
    }

    /// Reads a bag that names its own calendar, or else is in the ISO one.
    pub fn with_own_calendar(vm: &Vm, bag: &Object, wanted: u8) -> Completion<Fields> {
        let calendar = match calendar_in_slots(bag.as_value()) {
            Some(calendar) => calendar.clone(),
            None => optional(vm, &vm.get(bag, key!("calendar"))?, calendar)?.unwrap_or_default(),
        };
        Fields::read(vm, bag, &calendar, wanted)
    }

    /// Reads the argument of `with`: a plain bag, with at least one field.
    pub fn changes(vm: &Vm, value: &Value, calendar: &Calendar, wanted: u8) -> Completion<Fields> {
        let is_temporal = calendar_in_slots(value).is_some() || slots::<PlainTime>(value).is_some();
        let bag = value.as_object().filter(|_| !is_temporal);
        let bag = bag.ok_or_else(|| vm.type_error("with() takes a plain object of fields"))?;
        for name in [key!("calendar"), key!("timeZone")] {
            if !vm.get(bag, name)?.is_undefined() {
                return Err(vm.type_error(format!("with() cannot change the {name}")));
            }
        }
        Fields::read(vm, bag, calendar, wanted)?.require_any(vm)
    }

    pub fn require_any(self, vm: &Vm) -> Completion<Fields> {
        if self.date.is_empty() && self.time == [None; 6] && self.offset.is_none() {
            return Err(no_fields(vm));
        }
        Ok(self)
    }

    pub fn time(&self, overflow: Overflow) -> PartialTime {
        // The library's fields are unsigned: a negative one that must be rejected goes in as too large.
        let unsigned =
            |field: f64| if field < 0.0 && overflow == Overflow::Reject { f64::MAX } else { field };
        let [hour, minute, second, rest @ ..] = self.time.map(|field| field.map(unsigned));
        let [hour, minute, second] = [hour, minute, second].map(|field| field.map(|field| field as u8));
        let [millisecond, microsecond, nanosecond] = rest.map(|field| field.map(|field| field as u16));
        PartialTime { hour, minute, second, millisecond, microsecond, nanosecond }
    }

    pub fn into_date(self) -> PartialDate {
        PartialDate { calendar_fields: self.date, calendar: self.calendar }
    }

    pub fn into_date_time(self, overflow: Overflow) -> PartialDateTime {
        let fields = DateTimeFields { time: self.time(overflow), calendar_fields: self.date };
        PartialDateTime { fields, calendar: self.calendar }
    }

    pub fn into_zoned(self, overflow: Overflow) -> PartialZonedDateTime {
        let time = self.time(overflow);
        let fields = ZonedDateTimeFields { time, calendar_fields: self.date, offset: self.offset };
        PartialZonedDateTime { fields, timezone: self.zone, calendar: self.calendar }
    }
}

pub(super) fn no_fields(vm: &Vm) -> pancake_eval::Thrown {
    vm.type_error("The object has none of the fields that are expected")
}

/// The argument of `toPlainDate`, which supplies the one part that is missing.
pub(super) fn missing_part(
    vm: &Vm,
    value: &Value,
    calendar: &Calendar,
    part: u8,
) -> Completion<CalendarFields> {
    let bag = value.as_object().ok_or_else(|| vm.type_error("toPlainDate() takes an object of fields"))?;
    Ok(Fields::read(vm, bag, calendar, part)?.date)
}

/// Temporal parses strings only: it converts nothing else to one.
pub(super) fn text(vm: &Vm, value: &Value) -> Completion<String> {
    let string = value.as_string().map(ToString::to_string);
    string.ok_or_else(|| vm.type_error(format!("Expected a string, not {}", vm.describe(value))))
}

pub(super) fn primitive_text(vm: &Vm, value: &Value) -> Completion<String> {
    text(vm, &vm.to_primitive(value, Hint::String)?)
}

/// <https://tc39.es/proposal-temporal/#sec-tointegerwithtruncation>
pub(super) fn integer(vm: &Vm, value: &Value) -> Completion<f64> {
    let number = Some(vm.to_number(value)?.trunc()).filter(|number| number.is_finite());
    number.ok_or_else(|| vm.range_error("A Temporal field must be a finite number"))
}

fn ordinal(vm: &Vm, value: &Value) -> Completion<u8> {
    let number = Some(integer(vm, value)? as u8).filter(|&number| number > 0);
    number.ok_or_else(|| vm.range_error("A month or day must be positive"))
}

/// The six time arguments of a constructor, from `first` on.
pub(super) fn time_arguments(vm: &Vm, call: Call, first: usize) -> Completion<PartialTime> {
    let mut fields = Fields::default();
    for (index, field) in fields.time.iter_mut().enumerate() {
        *field = optional(vm, call.arg(first + index), integer)?.or(Some(0.0));
    }
    Ok(fields.time(Overflow::Reject))
}

/// The year, month and day that a constructor takes first. One out of range stays out of range.
pub(super) fn date_arguments(vm: &Vm, call: Call) -> Completion<(i32, u8, u8)> {
    Ok((integer(vm, call.arg(0))? as i32, integer(vm, call.arg(1))? as u8, integer(vm, call.arg(2))? as u8))
}

/// The calendar argument of a constructor, which only an identifier can be.
pub(super) fn calendar_argument(vm: &Vm, value: &Value) -> Completion<Calendar> {
    let read = |vm: &Vm, value: &Value| Calendar::try_from_utf8(text(vm, value)?.as_bytes()).or_throw(vm);
    optional(vm, value, read).map(Option::unwrap_or_default)
}

fn era_code(vm: &Vm, value: &Value) -> Completion<TinyAsciiStr<19>> {
    let era = vm.to_string(value)?.to_string();
    TinyAsciiStr::try_from_str(&era).map_err(|_| vm.range_error(format!("Unknown era {era}")))
}

fn month_code(vm: &Vm, value: &Value) -> Completion<MonthCode> {
    match primitive_text(vm, value)?.as_str() {
        "M00" => Err(vm.range_error("There is no month M00")),
        code => code.parse().or_throw(vm),
    }
}

fn offset(vm: &Vm, value: &Value) -> Completion<UtcOffset> {
    primitive_text(vm, value)?.parse().or_throw(vm)
}

fn calendar_in_slots(value: &Value) -> Option<&Calendar> {
    (slots(value).map(PlainDate::calendar))
        .or_else(|| slots(value).map(PlainDateTime::calendar))
        .or_else(|| slots(value).map(PlainMonthDay::calendar))
        .or_else(|| slots(value).map(PlainYearMonth::calendar))
        .or_else(|| slots(value).map(ZonedDateTime::calendar))
}

/// <https://tc39.es/proposal-temporal/#sec-temporal-totemporalcalendaridentifier>
pub(super) fn calendar(vm: &Vm, value: &Value) -> Completion<Calendar> {
    calendar_in_slots(value).cloned().map_or_else(|| text(vm, value)?.parse().or_throw(vm), Ok)
}

/// <https://tc39.es/proposal-temporal/#sec-temporal-totemporaltimezoneidentifier>
pub(super) fn time_zone(vm: &Vm, value: &Value) -> Completion<TimeZone> {
    match slots::<ZonedDateTime>(value) {
        Some(zoned) => Ok(*zoned.time_zone()),
        None => TimeZone::try_from_str(&text(vm, value)?).or_throw(vm),
    }
}
