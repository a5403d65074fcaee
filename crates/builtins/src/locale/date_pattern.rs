//! How US English writes the parts of a date and of a time. Each part holds its option's value.
//!
//! A `reading` is what the clock shows, in milliseconds since it showed 1970. An error names a
//! combination of parts that English has no pattern for.

use super::options::Word;
use crate::time::date::calendar::{split, weekday};

const WEEKDAYS: [&str; 7] = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

const MONTHS: [&str; 12] = [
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

#[derive(Default)]
pub(super) struct DateParts {
    pub weekday: Word,
    pub era: Word,
    pub year: Word,
    pub month: Word,
    pub day: Word,
}

#[derive(Default)]
pub(super) struct TimeParts {
    pub hour: Word,
    pub minute: Word,
    pub second: Word,
    pub fraction: Option<i32>,
    /// Whether no option asked for these.
    pub is_default: bool,
}

/// Two texts, either of which may be empty.
pub(super) fn join(first: String, separator: &str, second: String) -> String {
    let separator = if first.is_empty() || second.is_empty() { "" } else { separator };
    first + separator + &second
}

fn number(value: i32, width: Word) -> String {
    match width {
        None => String::new(),
        Some("2-digit") => format!("{:02}", value % 100),
        Some(_) => value.to_string(),
    }
}

fn name(name: &str, width: Word) -> String {
    match width {
        None => "",
        Some("narrow") => &name[..1],
        Some("short") => &name[..3],
        Some(_) => name,
    }
    .into()
}

impl DateParts {
    pub fn of_style(style: &str) -> DateParts {
        let (year, month) = match style {
            "short" => ("2-digit", "numeric"),
            "medium" => ("numeric", "short"),
            _ => ("numeric", "long"),
        };
        let weekday = (style == "full").then_some("long");
        DateParts { weekday, era: None, year: Some(year), month: Some(month), day: Some("numeric") }
    }

    /// An era does not count: alone, it is added to the usual parts.
    pub fn is_empty(&self) -> bool {
        self.weekday.or(self.year).or(self.month).or(self.day).is_none()
    }

    /// What comes between this date and a time.
    pub fn separator(&self, time: &TimeParts, cycle: &str, has_zone: bool) -> &'static str {
        let is_clock_time = time.hour.is_some() && (time.minute.is_some() || matches!(cycle, "h11" | "h12"));
        match (self.year, self.month, self.day) {
            (None, None, None) if is_clock_time && time.fraction.is_none() && !has_zone => " ",
            (_, Some("long"), _) => " at ",
            _ => ", ",
        }
    }

    pub fn write(&self, reading: i64) -> Result<String, String> {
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
            (Some("long"), true) => "Anno Domini".into(),
            (Some("long"), false) => "Before Christ".into(),
            (width, is_common) => name(
                if is_common { "AD" } else { "BC" },
                width.map(|width| if width == "short" { "long" } else { width }),
            ),
        };
        let (year, day) = (number(if year > 0 { year } else { 1 - year }, self.year), number(day, self.day));
        let weekday = name(WEEKDAYS[weekday(reading)], self.weekday);
        let date = match self.month {
            None => return Ok(join(join(year, " ", era), "", join(day, " ", weekday))),
            Some("numeric" | "2-digit") => join(join(number(month + 1, self.month), "/", day), "/", year),
            Some(_) => {
                let month = name(MONTHS[month as usize], self.month);
                join(join(month, " ", day), if has_day { ", " } else { " " }, year)
            }
        };
        Ok(join(weekday, ", ", join(date, " ", era)))
    }
}

impl TimeParts {
    pub fn of_style(style: &str) -> TimeParts {
        let shown = Some("numeric");
        TimeParts {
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

    /// `cycle` is a value of the option `hourCycle`.
    pub fn write(&self, reading: i64, cycle: &str) -> Result<String, String> {
        if self.hour.and(self.second).is_some() && self.minute.is_none() {
            return Err("options hour and second without minute".into());
        } else if self.fraction.is_some() && self.minute.and(self.second).is_none() {
            return Err("option fractionalSecondDigits without minute and second".into());
        }
        let [.., hour, minute, second, millisecond] = split(reading);
        let period = if hour < 12 { "AM" } else { "PM" };
        let (hour, hour_width, period) = match cycle {
            // As in V8, the default time has only the two usual cycles.
            "h11" if !self.is_default => (hour % 12, self.hour, period),
            "h24" if !self.is_default => ((hour + 23) % 24 + 1, self.hour.and(Some("2-digit")), ""),
            "h11" | "h12" => ((hour + 11) % 12 + 1, self.hour, period),
            _ => (hour, self.hour.and(Some("2-digit")), ""),
        };
        // Minutes and seconds have two digits beside another part, and no padding alone.
        let is_alone = [self.hour, self.minute, self.second].iter().flatten().count() == 1;
        let width = Some(if is_alone { "numeric" } else { "2-digit" });
        let text = join(number(hour, hour_width), ":", number(minute, self.minute.and(width)));
        let text = join(text, ":", number(second, self.second.and(width)));
        let text = join(text, ".", format!("{millisecond:03}")[..self.fraction.unwrap_or(0) as usize].into());
        Ok(join(text, " ", self.hour.map_or("", |_| period).into()))
    }
}
