//! <https://tc39.es/proposal-temporal/#sec-temporal-plaintime-objects>

use pancake_eval::{Call, Completion, Intrinsic, Member, Value, Vm};
use temporal_rs::options::Overflow;
use temporal_rs::{Calendar, Duration, PlainDateTime, PlainTime, ZonedDateTime};

use super::arithmetic::{Difference, Point, round};
use super::class::{Class, IntoJs, OrThrow, compare, construct, equals, slots, this};
use super::fields::{self, Fields, TIME};
use super::localized;
use super::options::{Options, overflow};

pub(super) static CONSTRUCTOR: Intrinsic = Intrinsic::constructor("PlainTime", 0, create, &PROTOTYPE)
    .with_members(&[
        PlainTime::FROM,
        Member::method("compare", 2, |vm, call| compare(vm, call, PlainTime::cmp)),
    ]);

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::object("constructor", &CONSTRUCTOR),
    forward!(time of PlainTime),
    Member::method("with", 1, with),
    Member::method("round", 1, |vm, call| round(vm, call, PlainTime::round)),
    Member::method("equals", 1, equals::<PlainTime>),
    Member::group(PlainTime::ARITHMETIC),
    Member::group(PlainTime::COMMON),
]);

impl Class for PlainTime {
    const NAME: &'static str = "Temporal.PlainTime";

    fn prototype() -> &'static Intrinsic {
        &PROTOTYPE
    }

    fn convert(vm: &Vm, item: &Value, options: &Value) -> Completion<Self> {
        let known = slots(item)
            .copied()
            .or_else(|| slots(item).map(PlainDateTime::to_plain_time))
            .or_else(|| slots(item).map(ZonedDateTime::to_plain_time));
        let time = match (known, item.as_object()) {
            (Some(time), _) => time,
            (_, Some(bag)) => {
                let fields = Fields::read(vm, bag, &Calendar::ISO, TIME)?.require_any(vm)?;
                let overflow = overflow(vm, options)?;
                return Self::from_partial(fields.time(overflow), Some(overflow)).or_throw(vm);
            }
            _ => fields::text(vm, item)?.parse().or_throw(vm)?,
        };
        overflow(vm, options)?;
        Ok(time)
    }

    fn format(&self, options: &Options) -> Completion<String> {
        self.to_ixdtf_string(options.text_rounding(options.precision()?)?).or_throw(options.vm)
    }

    fn localize(&self, vm: &Vm, call: Call) -> Completion<Value> {
        localized::time(vm, call, self)
    }
}

impl Point for PlainTime {
    const UNTIL: Difference<Self> = Self::until;
    const SINCE: Difference<Self> = Self::since;

    fn plus(&self, vm: &Vm, duration: &Duration, _: &Value) -> Completion<Value> {
        self.add(duration).into_js(vm)
    }
}

fn create(vm: &Vm, call: Call) -> Completion<Value> {
    construct(vm, call, || {
        Ok(PlainTime::from_partial(fields::time_arguments(vm, call, 0)?, Some(Overflow::Reject)))
    })
}

fn with(vm: &Vm, call: Call) -> Completion<Value> {
    let this = this::<PlainTime>(vm, call)?;
    let changes = Fields::changes(vm, call.arg(0), &Calendar::ISO, TIME)?;
    let overflow = overflow(vm, call.arg(1))?;
    this.with(changes.time(overflow), Some(overflow)).into_js(vm)
}
