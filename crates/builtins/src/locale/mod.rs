//! ECMA-402: `Intl`, and the locale-sensitive methods of strings, numbers and dates.
//!
//! Strings compare, split and change case in any language. Everything else is written in US English,
//! which is also the default locale. A locale or option that cannot be honoured is a `RangeError`
//! that names it, never a string in some other form.

mod case;
mod collate;
mod currency;
pub(crate) mod date;
mod date_pattern;
mod decimal;
mod digits;
mod list;
pub(crate) mod number;
mod options;
mod parts;
mod plural;
mod relative_time;
mod segment;
mod service;
mod tags;
pub(crate) mod zone_name;

use std::fmt::Display;

use pancake_eval::{Intrinsic, Member, Thrown, Vm};

pub(crate) const GLOBALS: &[Member] = &[Member::object("Intl", &INTL)];

static INTL: Intrinsic = Intrinsic::object(&[
    Member::method("getCanonicalLocales", 1, |vm, call| tags::filter(vm, call.arg(0), |_| true)),
    Member::object("DateTimeFormat", &date::CONSTRUCTOR),
    Member::object("NumberFormat", &number::CONSTRUCTOR),
    Member::object("Collator", &collate::CONSTRUCTOR),
    Member::object("PluralRules", &plural::CONSTRUCTOR),
    Member::object("RelativeTimeFormat", &relative_time::CONSTRUCTOR),
    Member::object("ListFormat", &list::CONSTRUCTOR),
    Member::object("Segmenter", &segment::CONSTRUCTOR),
    Member::tag("Intl"),
]);

pub(crate) const STRING_METHODS: &[Member] = &[
    Member::method("localeCompare", 1, collate::locale_compare),
    Member::method("toLocaleLowerCase", 0, case::to_lower_case),
    Member::method("toLocaleUpperCase", 0, case::to_upper_case),
];

pub(crate) fn unsupported(vm: &Vm, what: impl Display) -> Thrown {
    vm.range_error(format!("Unsupported {what}"))
}
