//! <https://tc39.es/proposal-temporal/#sec-temporal-plainyearmonth-objects>

use pancake_eval::{Call, Completion, Intrinsic, Member, Value, Vm};
use temporal_rs::parsed_intermediates::ParsedDate;
use temporal_rs::partial::PartialYearMonth;
use temporal_rs::{Calendar, Duration, PlainYearMonth};

use super::arithmetic::{Difference, Point};
use super::class::{Class, IntoJs, OrThrow, compare, construct, equals, optional, slots, this};
use super::fields::{self, DAY, Fields, MONTH, YEAR, integer};
use super::options::{Options, overflow};

pub(super) static CONSTRUCTOR: Intrinsic = Intrinsic::constructor("PlainYearMonth", 2, create, &PROTOTYPE)
    .with_members(&[
        PlainYearMonth::FROM,
        Member::method("compare", 2, |vm, call| compare(vm, call, PlainYearMonth::compare_iso)),
    ]);

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::object("constructor", &CONSTRUCTOR),
    forward!(month of PlainYearMonth),
    Member::method("with", 1, with),
    Member::method("toPlainDate", 1, to_plain_date),
    Member::method("equals", 1, equals::<PlainYearMonth>),
    Member::group(PlainYearMonth::ARITHMETIC),
    Member::group(PlainYearMonth::COMMON),
]);

impl Class for PlainYearMonth {
    const NAME: &'static str = "Temporal.PlainYearMonth";

    fn prototype() -> &'static Intrinsic {
        &PROTOTYPE
    }

    fn convert(vm: &Vm, item: &Value, options: &Value) -> Completion<Self> {
        let value = match (slots::<Self>(item), item.as_object()) {
            (Some(value), _) => Ok(value.clone()),
            (_, Some(bag)) => {
                let date = Fields::with_own_calendar(vm, bag, YEAR | MONTH)?.into_date();
                let partial = PartialYearMonth {
                    calendar_fields: date.calendar_fields.into(),
                    calendar: date.calendar,
                };
                return Self::from_partial(partial, Some(overflow(vm, options)?)).or_throw(vm);
            }
            _ => Self::from_parsed(
                ParsedDate::year_month_from_utf8(fields::text(vm, item)?.as_bytes()).or_throw(vm)?,
            ),
        };
        overflow(vm, options)?;
        value.or_throw(vm)
    }

    fn format(&self, options: &Options) -> Completion<String> {
        Ok(self.to_ixdtf_string(options.calendar_name()?))
    }
}

impl Point for PlainYearMonth {
    const UNTIL: Difference<Self> = Self::until;
    const SINCE: Difference<Self> = Self::since;

    fn calendar_year(&self) -> (&Calendar, i32) {
        (self.calendar(), self.year())
    }

    fn plus(&self, vm: &Vm, duration: &Duration, options: &Value) -> Completion<Value> {
        self.add(duration, overflow(vm, options)?).into_js(vm)
    }
}

fn create(vm: &Vm, call: Call) -> Completion<Value> {
    construct(vm, call, || {
        let (year, month) = (integer(vm, call.arg(0))? as i32, integer(vm, call.arg(1))? as u8);
        let calendar = fields::calendar_argument(vm, call.arg(2))?;
        let day = optional(vm, call.arg(3), integer)?.map(|day| day as u8);
        Ok(PlainYearMonth::try_new(year, month, day, calendar))
    })
}

fn with(vm: &Vm, call: Call) -> Completion<Value> {
    let this = this::<PlainYearMonth>(vm, call)?;
    let changes = Fields::changes(vm, call.arg(0), this.calendar(), YEAR | MONTH)?;
    this.with(changes.date.into(), Some(overflow(vm, call.arg(1))?)).into_js(vm)
}

fn to_plain_date(vm: &Vm, call: Call) -> Completion<Value> {
    let this = this::<PlainYearMonth>(vm, call)?;
    this.to_plain_date(Some(fields::missing_part(vm, call.arg(0), this.calendar(), DAY)?)).into_js(vm)
}
