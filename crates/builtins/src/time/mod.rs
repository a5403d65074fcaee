//! Dates and times. The current time comes only from [`Host::now`](pancake_eval::Host::now).

pub mod date;
pub mod zone;

use pancake_eval::Member;

pub(crate) const GLOBALS: &[Member] = &[Member::object("Date", &date::DATE)];
