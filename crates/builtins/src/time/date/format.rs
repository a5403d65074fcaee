//! Valid time values as text.

use super::calendar::{Clock, MONTHS, WEEKDAYS, split, weekday};
use crate::locale::zone_name::long_name;
use crate::time::zone;

/// Four digits, and room for a sign.
fn year_width(year: i32) -> usize {
    4 + usize::from(year < 0)
}

/// `Tue Jul 01 2025`
pub(super) fn date(time: i64) -> String {
    let local = Clock::Local.reading(time);
    let [year, month, day, ..] = split(local);
    format!(
        "{:.3} {:.3} {day:02} {year:02$}",
        WEEKDAYS[weekday(local)],
        MONTHS[month as usize],
        year_width(year)
    )
}

/// `09:30:00 GMT+0100 (British Summer Time)`
pub(super) fn time(time: i64) -> String {
    let offset = zone::offset_at(time);
    let [.., hour, minute, second, _] = split(time + offset);
    let (sign, minutes) = (if offset < 0 { '-' } else { '+' }, offset.abs() / 60_000);
    let gmt = |separator| format!("GMT{sign}{:02}{separator}{:02}", minutes / 60, minutes % 60);
    let name = zone::with_zone(|local| long_name(local, time)).map_or_else(|| gmt(":"), str::to_owned);
    format!("{hour:02}:{minute:02}:{second:02} {} ({name})", gmt(""))
}

pub(super) fn date_and_time(instant: i64) -> String {
    date(instant) + " " + &time(instant)
}

/// `Tue, 01 Jul 2025 08:30:00 GMT`
pub(super) fn utc(time: i64) -> String {
    let [year, month, day, hour, minute, second, _] = split(time);
    let (weekday, month, width) = (WEEKDAYS[weekday(time)], MONTHS[month as usize], year_width(year));
    format!("{weekday:.3}, {day:02} {month:.3} {year:0width$} {hour:02}:{minute:02}:{second:02} GMT")
}

/// `2025-07-01T08:30:00.000Z`. Dates are serialised in bulk, so this avoids `format!`.
pub(super) fn iso(time: i64) -> String {
    let [year, month, day, hour, minute, second, ms] = split(time);
    let mut text = String::with_capacity(27);
    let year_digits = if (0..=9999).contains(&year) { 4 } else { 6 };
    if year_digits == 6 {
        text.push(if year < 0 { '-' } else { '+' });
    }
    let mut push = |field: i32, digits: u32, after: char| {
        text.extend((0..digits).rev().map(|place| char::from(b'0' + (field / 10i32.pow(place) % 10) as u8)));
        text.push(after);
    };
    push(year.abs(), year_digits, '-');
    push(month + 1, 2, '-');
    push(day, 2, 'T');
    push(hour, 2, ':');
    push(minute, 2, ':');
    push(second, 2, '.');
    push(ms, 3, 'Z');
    text
}
