//! <https://tc39.es/proposal-temporal/#sec-temporal-now-object>

use pancake_eval::{Call, Completion, Intrinsic, Member, Value, Vm};
use temporal_rs::{Instant, TimeZone, UtcOffset, ZonedDateTime};

use super::class::{IntoJs, OrThrow, optional};
use super::fields;
use crate::time::zone;

pub(super) static NOW: Intrinsic = Intrinsic::object(&[
    Member::method("instant", 0, |vm, _| instant(vm)?.into_js(vm)),
    Member::method("timeZoneId", 0, |vm, _| system_zone(vm).identifier().into_js(vm)),
    Member::method("zonedDateTimeISO", 0, |vm, call| now(vm, call, ZonedDateTime::clone)),
    Member::method("plainDateTimeISO", 0, |vm, call| now(vm, call, ZonedDateTime::to_plain_date_time)),
    Member::method("plainDateISO", 0, |vm, call| now(vm, call, ZonedDateTime::to_plain_date)),
    Member::method("plainTimeISO", 0, |vm, call| now(vm, call, ZonedDateTime::to_plain_time)),
    Member::tag("Temporal.Now"),
]);

fn instant(vm: &Vm) -> Completion<Instant> {
    Instant::from_epoch_milliseconds(vm.host().now() as i64).or_throw(vm)
}

/// The zone that `Date` uses. If that has no name, its present offset stands for it.
fn system_zone(vm: &Vm) -> TimeZone {
    zone::identifier().and_then(|name| TimeZone::try_from_identifier_str(&name).ok()).unwrap_or_else(|| {
        match zone::offset_at(vm.host().now() as i64) / 60_000 {
            0 => TimeZone::utc(),
            minutes => UtcOffset::from_minutes(minutes as i16).into(),
        }
    })
}

fn now<T: IntoJs>(vm: &Vm, call: Call, part: fn(&ZonedDateTime) -> T) -> Completion<Value> {
    let zone = optional(vm, call.arg(0), fields::time_zone)?.unwrap_or_else(|| system_zone(vm));
    part(&instant(vm)?.to_zoned_date_time_iso(zone).or_throw(vm)?).into_js(vm)
}
