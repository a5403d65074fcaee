//! What the eight classes have in common, and how results become JavaScript values.

use std::cmp::Ordering;

use pancake_eval::{Call, Completion, Intrinsic, Member, Object, Payload, Trace, Tracer, Value, Vm, charge};
use temporal_rs::error::ErrorKind;
use temporal_rs::unix_time::EpochNanoseconds;
use temporal_rs::{Calendar, MonthCode, TemporalResult, TinyAsciiStr};

use super::options::Options;

pub(super) trait Class: Clone + 'static {
    const NAME: &'static str;

    const FROM: Member =
        Member::method("from", 1, |vm, call| Self::convert(vm, call.arg(0), call.arg(1))?.into_js(vm));

    const COMMON: &'static [Member] = &[
        Member::method("toString", 0, |vm, call| to_string::<Self>(vm, call, call.arg(0))),
        Member::method("toJSON", 0, |vm, call| to_string::<Self>(vm, call, &Value::UNDEFINED)),
        Member::method("toLocaleString", 0, |vm, call| this::<Self>(vm, call)?.localize(vm, call)),
        Member::method("valueOf", 0, |vm, _| {
            Err(vm.type_error(format!("A {} has no primitive value: use compare() or equals()", Self::NAME)))
        }),
        Member::tag(Self::NAME),
    ];

    fn prototype() -> &'static Intrinsic;

    /// `ToTemporalDate` and its kin. `options` is not looked at until `item` has been read.
    fn convert(vm: &Vm, item: &Value, options: &Value) -> Completion<Self>;

    fn format(&self, options: &Options) -> Completion<String>;

    /// `toLocaleString`. The default is the ISO form.
    fn localize(&self, vm: &Vm, call: Call) -> Completion<Value> {
        to_string::<Self>(vm, call, &Value::UNDEFINED)
    }
}

/// The payload of a Temporal object. It is boxed because a cell cannot align a 128-bit integer.
struct Slots<T>(Box<T>);

fn create<T: Class>(prototype: &Object, value: T) -> Value {
    charge(size_of::<T>());
    Object::with_payload(Some(prototype), Slots(Box::new(value))).into()
}

impl<T> Trace for Slots<T> {
    fn trace(&self, _: &mut Tracer) {}
}

impl<T: 'static> Payload for Slots<T> {}

pub(super) fn slots<T: Class>(value: &Value) -> Option<&T> {
    value.payload::<Slots<T>>().map(|slots| &*slots.0)
}

pub(super) fn this<'a, T: Class>(vm: &Vm, call: Call<'a>) -> Completion<&'a T> {
    vm.this_payload::<Slots<T>>(call, T::NAME).map(|slots| &*slots.0)
}

pub(super) fn convert<T: Class>(vm: &Vm, item: &Value) -> Completion<T> {
    T::convert(vm, item, &Value::UNDEFINED)
}

/// Reads an argument that may be left out.
pub(super) fn optional<T>(
    vm: &Vm,
    value: &Value,
    read: impl FnOnce(&Vm, &Value) -> Completion<T>,
) -> Completion<Option<T>> {
    (!value.is_undefined()).then(|| read(vm, value)).transpose()
}

/// The body of a constructor, whose arguments `read` turns into a value.
pub(super) fn construct<T: Class>(
    vm: &Vm,
    call: Call,
    read: impl FnOnce() -> Completion<TemporalResult<T>>,
) -> Completion<Value> {
    let new_target = vm.require_new(call)?;
    let value = read()?.or_throw(vm)?;
    let prototype = vm.prototype_from_constructor(new_target, T::prototype())?;
    Ok(create(&prototype, value))
}

fn to_string<T: Class>(vm: &Vm, call: Call, options: &Value) -> Completion<Value> {
    this::<T>(vm, call)?.format(&Options::new(vm, options)?).map(Value::from)
}

pub(super) fn equals<T: Class + PartialEq>(vm: &Vm, call: Call) -> Completion<Value> {
    Ok((*this::<T>(vm, call)? == convert(vm, call.arg(0))?).into())
}

pub(super) fn compare<T: Class>(vm: &Vm, call: Call, order: fn(&T, &T) -> Ordering) -> Completion<Value> {
    order(&convert(vm, call.arg(0))?, &convert(vm, call.arg(1))?).into_js(vm)
}

pub(super) trait OrThrow<T> {
    fn or_throw(self, vm: &Vm) -> Completion<T>;
}

impl<T> OrThrow<T> for TemporalResult<T> {
    fn or_throw(self, vm: &Vm) -> Completion<T> {
        self.map_err(|error| {
            let message = Some(error.into_message()).filter(|message| !message.is_empty());
            let message = message.unwrap_or("Invalid Temporal value");
            if error.kind() == ErrorKind::Type { vm.type_error(message) } else { vm.range_error(message) }
        })
    }
}

pub(super) trait IntoJs {
    fn into_js(self, vm: &Vm) -> Completion<Value>;
}

impl<T: Class> IntoJs for T {
    fn into_js(self, vm: &Vm) -> Completion<Value> {
        Ok(create(&vm.intrinsic(T::prototype()), self))
    }
}

impl<T: IntoJs> IntoJs for TemporalResult<T> {
    fn into_js(self, vm: &Vm) -> Completion<Value> {
        self.or_throw(vm)?.into_js(vm)
    }
}

impl<T: IntoJs> IntoJs for Option<T> {
    fn into_js(self, vm: &Vm) -> Completion<Value> {
        self.map_or(Ok(Value::UNDEFINED), |value| value.into_js(vm))
    }
}

macro_rules! primitives {
    ($($($type:ty),+ => |$value:ident| $primitive:expr;)*) => {$($(
        impl IntoJs for $type {
            fn into_js(self, _: &Vm) -> Completion<Value> {
                let $value = self;
                Ok(Value::from($primitive))
            }
        }
    )+)*};
}

primitives! {
    bool, f64, i32, String => |value| value;
    u8, u16, i64, i128 => |number| number as f64;
    Ordering, temporal_rs::Sign => |sign| sign as i32;
    MonthCode, TinyAsciiStr<16> => |code| code.as_str();
    &Calendar => |calendar| calendar.identifier();
    &EpochNanoseconds => |time| num_bigint::BigInt::from(time.as_i128());
}

/// Members that take no arguments and give what a method of `temporal_rs` gives.
macro_rules! forward {
    (getters of $class:ty { $($name:literal => $method:ident),* $(,)? }) => {
        Member::group(&[$(Member::getter($name, |vm, call| this::<$class>(vm, call)?.$method().into_js(vm))),*])
    };
    (methods of $class:ty { $($name:literal => $method:ident),* $(,)? }) => {
        Member::group(&[$(Member::method($name, 0, |vm, call| this::<$class>(vm, call)?.$method().into_js(vm))),*])
    };
    (month of $class:ty) => {
        forward!(getters of $class {
            "calendarId" => calendar,
            "era" => era,
            "eraYear" => era_year,
            "year" => year,
            "month" => month,
            "monthCode" => month_code,
            "daysInMonth" => days_in_month,
            "daysInYear" => days_in_year,
            "monthsInYear" => months_in_year,
            "inLeapYear" => in_leap_year,
        })
    };
    (day of $class:ty) => {
        forward!(getters of $class {
            "day" => day,
            "dayOfWeek" => day_of_week,
            "dayOfYear" => day_of_year,
            "weekOfYear" => week_of_year,
            "yearOfWeek" => year_of_week,
            "daysInWeek" => days_in_week,
        })
    };
    (time of $class:ty) => {
        forward!(getters of $class {
            "hour" => hour,
            "minute" => minute,
            "second" => second,
            "millisecond" => millisecond,
            "microsecond" => microsecond,
            "nanosecond" => nanosecond,
        })
    };
    (epoch of $class:ty) => {
        forward!(getters of $class {
            "epochMilliseconds" => epoch_milliseconds,
            "epochNanoseconds" => epoch_nanoseconds,
        })
    };
}
