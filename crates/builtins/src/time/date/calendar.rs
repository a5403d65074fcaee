//! Time values to and from the fields of the proleptic Gregorian calendar.
//!
//! The arithmetic counts years from March, which puts the leap day last.

use crate::time::zone;

const MS_PER_DAY: i64 = 86_400_000;
const DAYS_PER_ERA: i64 = 146_097;
/// From 1 March of year 0 to 1 January 1970.
const EPOCH_DAY: i64 = 719_468;
const MAX_TIME: f64 = 8.64e15;

pub(super) const YEAR: usize = 0;
/// January is 0.
pub(super) const MONTH: usize = 1;
pub(super) const DAY: usize = 2;
pub(super) const HOUR: usize = 3;
pub(super) const MINUTE: usize = 4;
pub(super) const SECOND: usize = 5;
pub(super) const MILLISECOND: usize = 6;

pub(crate) const WEEKDAYS: [&str; 7] =
    ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

pub(crate) const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];

/// The fields of a date, in the order of the constructor's arguments.
pub(crate) type Fields<T> = [T; 7];

#[inline(always)]
pub(crate) fn split(time: i64) -> Fields<i32> {
    let (days, ms) = (time.div_euclid(MS_PER_DAY) + EPOCH_DAY, time.rem_euclid(MS_PER_DAY) as i32);
    let (era, day) = (days.div_euclid(DAYS_PER_ERA) as i32, days.rem_euclid(DAYS_PER_ERA) as i32);
    let year = (day - day / 1460 + day / 36_524 - day / 146_096) / 365;
    let day = day - (365 * year + year / 4 - year / 100);
    let month = (5 * day + 2) / 153;
    [
        era * 400 + year + i32::from(month >= 10),
        (month + 2) % 12,
        day - (153 * month + 2) / 5 + 1,
        ms / 3_600_000,
        ms / 60_000 % 60,
        ms / 1000 % 60,
        ms % 1000,
    ]
}

/// Sunday is 0.
pub(crate) fn weekday(time: i64) -> usize {
    (time.div_euclid(MS_PER_DAY) + 4).rem_euclid(7) as usize
}

/// `MakeDate` of `MakeDay` and `MakeTime`. The spec fixes the order of the rounding.
pub(super) fn join(fields: Fields<f64>) -> f64 {
    let [year, month, day, hour, minute, second, ms] = fields.map(f64::trunc);
    // Within these the day count below is exact. NaN is not within them.
    if !(year.abs() < 1e12 && month.abs() < 1e13) {
        return f64::NAN;
    }
    let months = year as i64 * 12 + month as i64 - 2;
    let (year, month) = (months.div_euclid(12), months.rem_euclid(12));
    let leap_days = year.div_euclid(4) - year.div_euclid(100) + year.div_euclid(400);
    let first = 365 * year + leap_days + (153 * month + 2) / 5 - EPOCH_DAY;
    (first as f64 + day - 1.0) * MS_PER_DAY as f64
        + (hour * 3_600_000.0 + minute * 60_000.0 + second * 1000.0 + ms)
}

/// <https://tc39.es/ecma262/#sec-timeclip>
pub(crate) fn clip(time: f64) -> f64 {
    if time.abs() <= MAX_TIME { time as i64 as f64 } else { f64::NAN }
}

/// Which clock a date's fields are read on.
#[derive(Clone, Copy)]
pub(super) enum Clock {
    Local,
    Utc,
}

impl Clock {
    /// What the clock shows at an instant.
    #[inline(always)]
    pub fn reading(self, time: i64) -> i64 {
        match self {
            Clock::Local => time + zone::offset_at(time),
            Clock::Utc => time,
        }
    }

    /// The time value at which the clock shows these fields.
    pub fn time_of(self, fields: Fields<f64>) -> f64 {
        let reading = join(fields);
        clip(match self {
            Clock::Local if reading.abs() < 2.0 * MAX_TIME => zone::to_utc(reading as i64) as f64,
            _ => reading,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::{MS_PER_DAY, join, split};

    #[test]
    fn agrees_with_another_calendar() {
        for day in (-4_000_000..2_900_000).step_by(97) {
            let time = day * MS_PER_DAY + 45_296_789;
            let other = jiff::tz::Offset::UTC.to_datetime(jiff::Timestamp::from_millisecond(time).unwrap());
            let fields =
                [other.year().into(), i32::from(other.month()) - 1, other.day().into(), 12, 34, 56, 789];
            assert_eq!(split(time), fields);
            assert_eq!(join(fields.map(f64::from)), time as f64);
        }
    }
}
