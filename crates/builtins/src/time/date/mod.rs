//! <https://tc39.es/ecma262/#sec-date-objects>, with the additions of Annex B.

pub(crate) mod calendar;
mod format;
mod parse;

use std::cell::Cell;

use pancake_eval::{
    Attributes, Call, Completion, Hint, Intrinsic, Member, Object, Payload, Value, Vm, key, trace_fields,
};

use self::calendar::Clock::{self, Local, Utc};
use self::calendar::{DAY, Fields, HOUR, MILLISECOND, MINUTE, MONTH, SECOND, YEAR, clip, split, weekday};
use super::zone;

pub static DATE: Intrinsic = Intrinsic::constructor("Date", 7, construct, &PROTOTYPE).with_members(&[
    Member::method("now", 0, |vm, _| Ok(now(vm).into())),
    Member::method("parse", 1, |vm, call| Ok(parse::parse(vm.to_string(call.arg(0))?.units()).into())),
    Member::method("UTC", 7, |vm, call| Ok(Utc.time_of(fields_from_arguments(vm, call)?).into())),
]);

/// The local and UTC getters and setters of each field. A setter also takes the fields up to `$last`.
macro_rules! accessors {
    ($($name:literal: $field:ident..=$last:ident),*) => {
        &[$(
            accessors!(@get $name, Local, $field),
            accessors!(@set $name, Local, $field, $last),
            accessors!(@get concat!("UTC", $name), Utc, $field),
            accessors!(@set concat!("UTC", $name), Utc, $field, $last),
        )*]
    };
    (@get $name:expr, $clock:ident, $field:ident) => {
        Member::method(concat!("get", $name), 0, |vm, call| get(vm, call, |time| split($clock.reading(time))[$field]))
    };
    (@set $name:expr, $clock:ident, $field:ident, $last:ident) => {
        Member::method(concat!("set", $name), ($last - $field + 1) as u32, |vm, call| set(vm, call, $clock, $field, $last))
    };
}

pub static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::object("constructor", &DATE),
    Member::method("toString", 0, |vm, call| to_text(vm, call, format::date_and_time)),
    Member::method("toDateString", 0, |vm, call| to_text(vm, call, format::date)),
    Member::method("toTimeString", 0, |vm, call| to_text(vm, call, format::time)),
    Member::group(crate::locale::date::METHODS),
    Member::method("toISOString", 0, to_iso_string),
    Member::object("toUTCString", &TO_UTC_STRING),
    Member::object("toGMTString", &TO_UTC_STRING),
    Member::group(accessors!["FullYear": YEAR..=DAY, "Month": MONTH..=DAY, "Date": DAY..=DAY]),
    Member::group(accessors!["Hours": HOUR..=MILLISECOND, "Minutes": MINUTE..=MILLISECOND]),
    Member::group(accessors!["Seconds": SECOND..=MILLISECOND, "Milliseconds": MILLISECOND..=MILLISECOND]),
    Member::method("getDay", 0, |vm, call| get(vm, call, |time| weekday(Local.reading(time)))),
    Member::method("getUTCDay", 0, |vm, call| get(vm, call, weekday)),
    Member::method("getTime", 0, value_of),
    Member::method("setTime", 1, |vm, call| Ok(this(vm, call)?.set(clip(vm.to_number(call.arg(0))?)))),
    // As in V8, the seconds of a local mean time are dropped.
    Member::method("getTimezoneOffset", 0, |vm, call| get(vm, call, |time| -zone::offset_at(time) / 60_000)),
    Member::method("valueOf", 0, value_of),
    Member::method("getYear", 0, |vm, call| get(vm, call, |time| split(Local.reading(time))[YEAR] - 1900)),
    Member::method("setYear", 1, set_year),
    Member::method("toJSON", 1, to_json),
    #[cfg(feature = "temporal")]
    Member::method("toTemporalInstant", 0, |vm, call| {
        crate::temporal::instant_from_milliseconds(vm, this(vm, call)?.time())
    }),
    Member::method("@@toPrimitive", 1, to_primitive).with(Attributes::CONFIGURABLE),
]);

static TO_UTC_STRING: Intrinsic =
    Intrinsic::function("toUTCString", 0, |vm, call| to_text(vm, call, format::utc));

/// The payload of a `Date`.
pub struct Date(Cell<f64>);

trace_fields!(Date {});

impl Payload for Date {}

impl Date {
    /// A `Date` of these milliseconds since 1970, which is invalid if they are out of range.
    pub fn create(vm: &Vm, time: f64) -> Object {
        Date::with_prototype(&vm.intrinsic(&PROTOTYPE), time)
    }

    fn with_prototype(prototype: &Object, time: f64) -> Object {
        Object::with_payload(Some(prototype), Date(Cell::new(clip(time))))
    }

    /// Milliseconds since 1970, or NaN.
    pub fn time(&self) -> f64 {
        self.0.get()
    }

    /// `None` for an invalid date.
    pub fn valid_time(&self) -> Option<i64> {
        (!self.time().is_nan()).then(|| self.time() as i64)
    }

    /// What `toISOString` gives, or `None` for an invalid date.
    pub fn to_iso_string(&self) -> Option<String> {
        self.valid_time().map(format::iso)
    }

    fn set(&self, time: f64) -> Value {
        self.0.set(time);
        time.into()
    }

    /// The fields that a setter starts from. One that sets the year revives an invalid date.
    fn fields(&self, clock: Clock, sets_year: bool) -> Option<Fields<f64>> {
        let reading = self.valid_time().map(|time| clock.reading(time)).or(sets_year.then_some(0))?;
        Some(split(reading).map(f64::from))
    }
}

pub(crate) fn now(vm: &Vm) -> f64 {
    clip(vm.host().now())
}

/// <https://tc39.es/ecma262/#sec-makefullyear>
fn full_year(year: f64) -> f64 {
    if (0.0..=99.0).contains(&year.trunc()) { 1900.0 + year.trunc() } else { year }
}

fn fields_from_arguments(vm: &Vm, call: Call) -> Completion<Fields<f64>> {
    let mut fields = [f64::NAN, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0];
    for (field, argument) in fields.iter_mut().zip(call.args()) {
        *field = vm.to_number(argument)?;
    }
    fields[YEAR] = full_year(fields[YEAR]);
    Ok(fields)
}

fn time_from_value(vm: &Vm, value: &Value) -> Completion<f64> {
    if let Some(date) = value.payload::<Date>() {
        return Ok(date.time());
    }
    let primitive = vm.to_primitive(value, Hint::Default)?;
    primitive.as_string().map_or_else(|| vm.to_number(&primitive), |text| Ok(parse::parse(text.units())))
}

fn construct(vm: &Vm, call: Call) -> Completion<Value> {
    let Some(new_target) = call.new_target() else { return Ok(format::date_and_time(now(vm) as i64).into()) };
    let time = match call.args() {
        [] => now(vm),
        [value] => time_from_value(vm, value)?,
        _ => Local.time_of(fields_from_arguments(vm, call)?),
    };
    Ok(Date::with_prototype(&vm.prototype_from_constructor(new_target, &PROTOTYPE)?, time).into())
}

#[inline]
pub(crate) fn this<'a>(vm: &Vm, call: Call<'a>) -> Completion<&'a Date> {
    call.this().payload().ok_or_else(|| vm.type_error("this is not a Date object."))
}

fn value_of(vm: &Vm, call: Call) -> Completion<Value> {
    Ok(this(vm, call)?.time().into())
}

#[inline(always)]
fn get<T: Into<Value>>(vm: &Vm, call: Call, field: impl Fn(i64) -> T) -> Completion<Value> {
    Ok(this(vm, call)?.valid_time().map_or(f64::NAN.into(), |time| field(time).into()))
}

/// Replaces the fields from `first` by the arguments. The others are as they were before those
/// were converted.
fn set(vm: &Vm, call: Call, clock: Clock, first: usize, last: usize) -> Completion<Value> {
    let date = this(vm, call)?;
    let old = date.fields(clock, first == YEAR);
    let mut fields = old.unwrap_or_default();
    for (index, field) in fields[first..=last].iter_mut().enumerate().take(call.args().len().max(1)) {
        *field = vm.to_number(call.arg(index))?;
    }
    Ok(if old.is_some() { date.set(clock.time_of(fields)) } else { f64::NAN.into() })
}

fn set_year(vm: &Vm, call: Call) -> Completion<Value> {
    let date = this(vm, call)?;
    let mut fields = date.fields(Local, true).unwrap_or_default();
    fields[YEAR] = full_year(vm.to_number(call.arg(0))?);
    Ok(date.set(Local.time_of(fields)))
}

fn to_text(vm: &Vm, call: Call, format: fn(i64) -> String) -> Completion<Value> {
    Ok(this(vm, call)?.valid_time().map_or_else(|| "Invalid Date".into(), |time| format(time).into()))
}

fn to_iso_string(vm: &Vm, call: Call) -> Completion<Value> {
    this(vm, call)?.to_iso_string().map(Value::from).ok_or_else(|| vm.range_error("Invalid time value"))
}

fn to_json(vm: &Vm, call: Call) -> Completion<Value> {
    let object = vm.to_object(call.this())?.into();
    if vm.to_primitive(&object, Hint::Number)?.as_number().is_some_and(|time| !time.is_finite()) {
        return Ok(Value::NULL);
    }
    vm.call_method(&object, key!("toISOString"), &[])
}

fn to_primitive(vm: &Vm, call: Call) -> Completion<Value> {
    let object = call.this().as_object().ok_or_else(|| vm.incompatible_receiver(call, "Date"))?;
    let is = |name: &str| call.arg(0).as_string().is_some_and(|hint| *hint == *name);
    if is("number") {
        vm.ordinary_to_primitive(object, Hint::Number)
    } else if is("string") || is("default") {
        vm.ordinary_to_primitive(object, Hint::String)
    } else {
        Err(vm.type_error(format!("Invalid hint: {}", vm.describe(call.arg(0)))))
    }
}
