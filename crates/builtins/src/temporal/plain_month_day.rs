//! <https://tc39.es/proposal-temporal/#sec-temporal-plainmonthday-objects>

use pancake_eval::{Call, Completion, Intrinsic, Member, Value, Vm};
use temporal_rs::PlainMonthDay;
use temporal_rs::options::Overflow;
use temporal_rs::parsed_intermediates::ParsedDate;

use super::class::{Class, IntoJs, OrThrow, construct, equals, optional, slots, this};
use super::fields::{self, DATE, Fields, YEAR, integer};
use super::options::{Options, overflow};

pub(super) static CONSTRUCTOR: Intrinsic =
    Intrinsic::constructor("PlainMonthDay", 2, create, &PROTOTYPE).with_members(&[PlainMonthDay::FROM]);

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::object("constructor", &CONSTRUCTOR),
    forward!(getters of PlainMonthDay { "calendarId" => calendar, "monthCode" => month_code, "day" => day }),
    Member::method("with", 1, with),
    Member::method("toPlainDate", 1, to_plain_date),
    Member::method("equals", 1, equals::<PlainMonthDay>),
    Member::group(PlainMonthDay::COMMON),
]);

impl Class for PlainMonthDay {
    const NAME: &'static str = "Temporal.PlainMonthDay";

    fn prototype() -> &'static Intrinsic {
        &PROTOTYPE
    }

    fn convert(vm: &Vm, item: &Value, options: &Value) -> Completion<Self> {
        let value = match (slots::<Self>(item), item.as_object()) {
            (Some(value), _) => Ok(value.clone()),
            (_, Some(bag)) => {
                let partial = Fields::with_own_calendar(vm, bag, DATE)?.into_date();
                return Self::from_partial(partial, Some(overflow(vm, options)?)).or_throw(vm);
            }
            _ => Self::from_parsed(
                ParsedDate::month_day_from_utf8(fields::text(vm, item)?.as_bytes()).or_throw(vm)?,
            ),
        };
        overflow(vm, options)?;
        value.or_throw(vm)
    }

    fn format(&self, options: &Options) -> Completion<String> {
        Ok(self.to_ixdtf_string(options.calendar_name()?))
    }
}

fn create(vm: &Vm, call: Call) -> Completion<Value> {
    construct(vm, call, || {
        let (month, day) = (integer(vm, call.arg(0))? as u8, integer(vm, call.arg(1))? as u8);
        let calendar = fields::calendar_argument(vm, call.arg(2))?;
        let year = optional(vm, call.arg(3), integer)?.map(|year| year as i32);
        Ok(PlainMonthDay::new_with_overflow(month, day, calendar, Overflow::Reject, year))
    })
}

fn with(vm: &Vm, call: Call) -> Completion<Value> {
    let this = this::<PlainMonthDay>(vm, call)?;
    let changes = Fields::changes(vm, call.arg(0), this.calendar(), DATE)?;
    this.with(changes.date, Some(overflow(vm, call.arg(1))?)).into_js(vm)
}

fn to_plain_date(vm: &Vm, call: Call) -> Completion<Value> {
    let this = this::<PlainMonthDay>(vm, call)?;
    this.to_plain_date(Some(fields::missing_part(vm, call.arg(0), this.calendar(), YEAR)?)).into_js(vm)
}
