//! `performance`.

use pancake_eval::{Call, Completion, Intrinsic, Member, Value, Vm};

use crate::State;

pub static PERFORMANCE: Intrinsic = Intrinsic::object(&[
    Member::method("now", 0, now),
    Member::getter("timeOrigin", |vm, _| Ok((State::of(vm).time_origin.as_secs_f64() * 1000.0).into())),
    Member::tag("Performance"),
]);

pub fn now(vm: &Vm, _: Call) -> Completion<Value> {
    Ok((State::of(vm).clock.elapsed().as_nanos() as f64 / 1e6).into())
}
