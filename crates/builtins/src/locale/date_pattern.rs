//! How US English writes the fields of a date and of a time. Each field holds its option's value.
//!
//! A `reading` is what the clock shows, in milliseconds since it showed 1970. An error names a
//! combination of fields that English has no pattern for.

use super::options::Word;
use super::parts::Parts;
use crate::time::date::calendar::{MONTHS, WEEKDAYS, split, weekday};

/// What comes before AM and PM.
pub(super) const NARROW_SPACE: &str = "\u{202f}";

#[derive(Default)]
pub(super) struct DateFields {
    pub weekday: Word,
    pub era: Word,
    pub year: Word,
    pub month: Word,
    pub day: Word,
}

#[derive(Default)]
pub(super) struct TimeFields {
    pub hour: Word,
    pub minute: Word,
    pub second: Word,
    pub fraction: Option<i32>,
    /// Whether no option asked for these.
    pub is_default: bool,
}

pub(super) fn has_period(cycle: &str) -> bool {
    matches!(cycle, "h11" | "h12")
}

fn number(kind: &'static str, value: i32, width: Word) -> Parts {
    match width {
        None => Parts::default(),
        Some("2-digit") => Parts::of(kind, &format!("{:02}", value % 100)),
        Some(_) => Parts::of(kind, &value.to_string()),
    }
}

fn name(kind: &'static str, name: &str, width: Word) -> Parts {
    let length = match width {
        None => 0,
        Some("narrow") => 1,
        Some("short") => name.len().min(3),
        Some(_) => name.len(),
    };
    Parts::of(kind, &name[..length])
}

impl DateFields {
    pub fn of_style(style: &str) -> DateFields {
        let (year, month) = match style {
            "short" => ("2-digit", "numeric"),
            "medium" => ("numeric", "short"),
            _ => ("numeric", "long"),
        };
        let weekday = (style == "full").then_some("long");
        DateFields { weekday, era: None, year: Some(year), month: Some(month), day: Some("numeric") }
    }

    /// An era does not count: alone, it is added to the usual fields.
    pub fn is_empty(&self) -> bool {
        self.weekday.or(self.year).or(self.month).or(self.day).is_none()
    }

    /// What comes between this date and a time.
    pub fn separator(&self, time: &TimeFields, cycle: &str, has_zone: bool) -> &'static str {
        let is_clock_time = time.hour.is_some() && (time.minute.is_some() || has_period(cycle));
        match (self.year, self.month, self.day) {
            (None, None, None) if is_clock_time && time.fraction.is_none() && !has_zone => " ",
            (_, Some("long"), _) => " at ",
            _ => ", ",
        }
    }

    pub fn write(&self, reading: i64) -> Result<Parts, String> {
        let [has_year, has_month, has_day] = [self.year, self.month, self.day].map(|part| part.is_some());
        if has_year && has_day && !has_month {
            return Err("options year and day without month".into());
        } else if self.weekday.is_some() && (has_year || has_month) && !has_day {
            return Err("option weekday with year or month but without day".into());
        } else if self.era.is_some() && !has_year {
            return Err("option era without year".into());
        }
        let [year, month, day, ..] = split(reading);
        let era = match (self.era, year > 0) {
            (Some("long"), true) => "Anno Domini",
            (Some("long"), false) => "Before Christ",
            (_, true) => "AD",
            (_, false) => "BC",
        };
        let era = name("era", era, self.era);
        let year = number("year", if year > 0 { year } else { 1 - year }, self.year);
        let day = number("day", day, self.day);
        let weekday = name("weekday", WEEKDAYS[weekday(reading)], self.weekday);
        let date = match self.month {
            None => return Ok(year.join(" ", era).join("", day.join(" ", weekday))),
            Some("numeric" | "2-digit") => {
                number("month", month + 1, self.month).join("/", day).join("/", year)
            }
            Some(_) => name("month", MONTHS[month as usize], self.month)
                .join(" ", day)
                .join(if has_day { ", " } else { " " }, year),
        };
        Ok(weekday.join(", ", date).join(" ", era))
    }
}

impl TimeFields {
    pub fn of_style(style: &str) -> TimeFields {
        let shown = Some("numeric");
        TimeFields {
            hour: shown,
            minute: shown,
            second: shown.filter(|_| style != "short"),
            fraction: None,
            is_default: false,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.hour.or(self.minute).or(self.second).is_none() && self.fraction.is_none()
    }

    /// With the widths that English has, whatever was asked for. `cycle` is a value of the option `hourCycle`.
    pub fn padded(self, cycle: &str) -> TimeFields {
        // Minutes and seconds have two digits beside another field, and no padding alone.
        let is_alone = [self.hour, self.minute, self.second].iter().flatten().count() == 1;
        let width = Some(if is_alone { "numeric" } else { "2-digit" });
        let hour = if has_period(cycle) { self.hour } else { self.hour.and(Some("2-digit")) };
        TimeFields { hour, minute: self.minute.and(width), second: self.second.and(width), ..self }
    }

    pub fn write(&self, reading: i64, cycle: &str) -> Result<Parts, String> {
        if self.hour.and(self.second).is_some() && self.minute.is_none() {
            return Err("options hour and second without minute".into());
        } else if self.fraction.is_some() && self.minute.and(self.second).is_none() {
            return Err("option fractionalSecondDigits without minute and second".into());
        }
        let [.., hour, minute, second, millisecond] = split(reading);
        let period = if hour < 12 { "AM" } else { "PM" };
        let (hour, period) = match cycle {
            // As in V8, the default time has only the two usual cycles.
            "h11" if !self.is_default => (hour % 12, period),
            "h24" if !self.is_default => ((hour + 23) % 24 + 1, ""),
            "h11" | "h12" => ((hour + 11) % 12 + 1, period),
            _ => (hour, ""),
        };
        let fraction = &format!("{millisecond:03}")[..self.fraction.unwrap_or(0) as usize];
        Ok(number("hour", hour, self.hour)
            .join(":", number("minute", minute, self.minute))
            .join(":", number("second", second, self.second))
            .join(".", Parts::of("fractionalSecond", fraction))
            .join(NARROW_SPACE, Parts::of("dayPeriod", self.hour.map_or("", |_| period))))
    }
}
