//! <https://tc39.es/proposal-temporal/>
//!
//! `temporal_rs` does the arithmetic, parsing and printing. These files read arguments in the order
//! that the spec makes observable, and wrap the results.

#[macro_use]
mod class;

mod arithmetic;
mod duration;
mod fields;
mod instant;
mod localized;
mod now;
mod options;
mod plain_date;
mod plain_date_time;
mod plain_month_day;
mod plain_time;
mod plain_year_month;
mod zoned_date_time;

use pancake_eval::{Intrinsic, Member};

pub(crate) use instant::from_milliseconds as instant_from_milliseconds;

pub(crate) const GLOBALS: &[Member] = &[Member::object("Temporal", &TEMPORAL)];

static TEMPORAL: Intrinsic = Intrinsic::object(&[
    Member::object("Now", &now::NOW),
    Member::object("Duration", &duration::CONSTRUCTOR),
    Member::object("Instant", &instant::CONSTRUCTOR),
    Member::object("PlainDate", &plain_date::CONSTRUCTOR),
    Member::object("PlainDateTime", &plain_date_time::CONSTRUCTOR),
    Member::object("PlainMonthDay", &plain_month_day::CONSTRUCTOR),
    Member::object("PlainTime", &plain_time::CONSTRUCTOR),
    Member::object("PlainYearMonth", &plain_year_month::CONSTRUCTOR),
    Member::object("ZonedDateTime", &zoned_date_time::CONSTRUCTOR),
    Member::tag("Temporal"),
]);
