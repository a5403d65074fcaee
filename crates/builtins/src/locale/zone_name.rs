//! What a time zone is called: its identifier, and the option `timeZoneName` in US English.

use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::time::zone;

/// From 1970 to 9999. At other times only UTC has a name.
const NAMED_TIMES: std::ops::Range<i64> = 0..253_402_300_800_000;

/// A zone that `TZ` gives by its rules for summer time has none.
pub(super) fn identifier(zone: &TimeZone) -> Option<String> {
    match zone.iana_name() {
        Some(name) => {
            let short = name.strip_prefix("Etc/").unwrap_or(name);
            let is_utc = matches!(
                short,
                "UTC" | "UCT" | "Universal" | "Zulu" | "GMT" | "GMT0" | "GMT+0" | "GMT-0" | "Greenwich"
            );
            Some(if is_utc { "UTC" } else { name }.into())
        }
        None if zone.is_unknown() => Some("UTC".into()),
        None if zone.following(Timestamp::UNIX_EPOCH).next().is_some() => None,
        None => Some(from_offset(zone.to_offset(Timestamp::UNIX_EPOCH).seconds(), true).replace("GMT", "")),
    }
}

/// An error names what cannot be honoured.
pub(super) fn write(zone: &TimeZone, time: i64, style: &str) -> Result<String, String> {
    let info = zone.to_offset_info(zone::equivalent(time.div_euclid(1000)));
    let offset = info.offset().seconds();
    let abbreviation = match zone.iana_name() {
        Some("GMT" | "Etc/GMT") => "UTC",
        _ => info.abbreviation(),
    };
    let name = match (style, zone.iana_name()) {
        ("shortOffset" | "longOffset", _) => None,
        ("long", _) if abbreviation == "UTC" => Some("Coordinated Universal Time"),
        _ if abbreviation != "UTC" && !NAMED_TIMES.contains(&time) => None,
        ("long", Some(id)) => {
            Some(zone::long_name(zone, time).ok_or_else(|| format!("long timeZoneName for time zone {id}"))?)
        }
        ("long", None) => zone::long_name(zone, time),
        // English abbreviates only the zones of North America.
        _ => match (abbreviation, offset / 3600) {
            ("UTC" | "GMT", 0)
            | ("AST" | "EDT", -4)
            | ("ADT", -3)
            | ("EST" | "CDT", -5)
            | ("CST" | "MDT", -6)
            | ("MST" | "PDT", -7)
            | ("PST" | "AKDT", -8)
            | ("AKST" | "HDT", -9)
            | ("HST", -10) => Some(abbreviation),
            _ => None,
        },
    };
    Ok(name.map_or_else(|| from_offset(offset, style.starts_with("long")), str::to_owned))
}

/// `GMT+5:30`, or `GMT+05:30` if long.
fn from_offset(offset: i32, is_long: bool) -> String {
    let (sign, total) = (if offset < 0 { '-' } else { '+' }, offset.abs());
    let (hours, minutes, seconds) = (total / 3600, total / 60 % 60, total % 60);
    let hours = format!("GMT{sign}{hours:00$}", 1 + usize::from(is_long));
    match (minutes, seconds) {
        (0, 0) if !is_long => hours,
        (_, 0) => format!("{hours}:{minutes:02}"),
        _ => format!("{hours}:{minutes:02}:{seconds:02}"),
    }
}
