//! `toLocaleString`, for the classes that can be shown as a `Date` is.

use pancake_eval::{Call, Completion, Value, Vm};
use temporal_rs::unix_time::EpochNanoseconds;
use temporal_rs::{Calendar, Instant, PlainDate, PlainDateTime, PlainTime, ZonedDateTime};

use super::class::OrThrow;
use crate::locale::date::{Subject, localize};
use crate::locale::unsupported;

fn show(
    vm: &Vm,
    call: Call,
    subject: Subject,
    time: EpochNanoseconds,
    calendar: &Calendar,
) -> Completion<Value> {
    if !matches!(calendar.identifier(), "iso8601" | "gregory") {
        return Err(unsupported(vm, format!("calendar {}", calendar.identifier())));
    }
    localize(vm, call, subject, time.as_i128().div_euclid(1_000_000) as i64)
}

pub(super) fn instant(vm: &Vm, call: Call, instant: &Instant) -> Completion<Value> {
    show(vm, call, Subject::Instant, *instant.epoch_nanoseconds(), &Calendar::ISO)
}

pub(super) fn date(vm: &Vm, call: Call, date: &PlainDate) -> Completion<Value> {
    show(vm, call, Subject::PlainDate, date.epoch_ns_for_utc(), date.calendar())
}

pub(super) fn time(vm: &Vm, call: Call, time: &PlainTime) -> Completion<Value> {
    show(vm, call, Subject::PlainTime, time.epoch_ns_for_utc(), &Calendar::ISO)
}

pub(super) fn date_time(vm: &Vm, call: Call, date_time: &PlainDateTime) -> Completion<Value> {
    show(vm, call, Subject::PlainDateTime, date_time.epoch_ns_for_utc(), date_time.calendar())
}

pub(super) fn zoned(vm: &Vm, call: Call, zoned: &ZonedDateTime) -> Completion<Value> {
    let zone = zoned.time_zone().identifier().or_throw(vm)?;
    show(vm, call, Subject::Zoned(&zone), *zoned.epoch_nanoseconds(), zoned.calendar())
}
