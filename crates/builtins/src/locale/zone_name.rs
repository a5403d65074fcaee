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
            Some(long_name(zone, time).ok_or_else(|| format!("long timeZoneName for time zone {id}"))?)
        }
        ("long", None) => long_name(zone, time),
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

/// A zone's English name at an instant, if it is one of the well-known ones.
pub(crate) fn long_name(zone: &TimeZone, time: i64) -> Option<&'static str> {
    let info = zone.to_offset_info(zone::equivalent(time.div_euclid(1000)));
    let hours = info.offset().seconds() / 3600;
    Some(match (info.abbreviation(), hours) {
        ("UTC", 0) => "Coordinated Universal Time",
        ("GMT", 0) => "Greenwich Mean Time",
        ("BST", 1) => "British Summer Time",
        ("IST", 1) => "Irish Standard Time",
        ("WET", _) => "Western European Standard Time",
        ("WEST", _) => "Western European Summer Time",
        ("CET", _) => "Central European Standard Time",
        ("CEST", _) => "Central European Summer Time",
        ("EET", _) => "Eastern European Standard Time",
        ("EEST", _) => "Eastern European Summer Time",
        ("MSK", _) => "Moscow Standard Time",
        ("WAT", _) => "West Africa Standard Time",
        ("CAT", _) => "Central Africa Time",
        ("EAT", _) => "East Africa Time",
        ("SAST", _) => "South Africa Standard Time",
        ("IST", 2) => "Israel Standard Time",
        ("IDT", _) => "Israel Daylight Time",
        ("PKT", _) => "Pakistan Standard Time",
        ("IST", 5) => "India Standard Time",
        ("WIB", _) => "Western Indonesia Time",
        ("WITA", _) => "Central Indonesia Time",
        ("WIT", _) => "Eastern Indonesia Time",
        ("CST", 8) if zone.iana_name() == Some("Asia/Taipei") => "Taiwan Standard Time",
        ("CST", 8) => "China Standard Time",
        ("HKT", _) => "Hong Kong Standard Time",
        ("PST", 8) => "Philippine Standard Time",
        ("JST", _) => "Japan Standard Time",
        ("KST", _) => "Korean Standard Time",
        ("AWST", _) => "Australian Western Standard Time",
        ("ACST", _) => "Australian Central Standard Time",
        ("ACDT", _) => "Australian Central Daylight Time",
        ("AEST", _) => "Australian Eastern Standard Time",
        ("AEDT", _) => "Australian Eastern Daylight Time",
        ("NZST", _) => "New Zealand Standard Time",
        ("NZDT", _) => "New Zealand Daylight Time",
        ("HST", _) => "Hawaii-Aleutian Standard Time",
        ("HDT", _) => "Hawaii-Aleutian Daylight Time",
        ("AKST", _) => "Alaska Standard Time",
        ("AKDT", _) => "Alaska Daylight Time",
        ("PST", -8) => "Pacific Standard Time",
        ("PDT", -7) => "Pacific Daylight Time",
        ("MST", -7) => "Mountain Standard Time",
        ("MDT", -6) => "Mountain Daylight Time",
        ("CST", -6) => "Central Standard Time",
        ("CDT", -5) => "Central Daylight Time",
        ("EST", -5) => "Eastern Standard Time",
        ("EDT", -4) => "Eastern Daylight Time",
        ("AST", -4) => "Atlantic Standard Time",
        ("ADT", -3) => "Atlantic Daylight Time",
        ("NST", -3) => "Newfoundland Standard Time",
        ("NDT", -2) => "Newfoundland Daylight Time",
        // The database gives these only a number.
        _ => match (zone.iana_name()?, hours) {
            ("America/Sao_Paulo", -3) => "Brasilia Standard Time",
            ("America/Argentina/Buenos_Aires" | "America/Buenos_Aires", -3) => "Argentina Standard Time",
            ("America/Bogota", -5) => "Colombia Standard Time",
            ("America/Lima", -5) => "Peru Standard Time",
            ("America/Santiago", -4) => "Chile Standard Time",
            ("America/Santiago", -3) => "Chile Summer Time",
            ("Asia/Riyadh" | "Asia/Baghdad" | "Asia/Qatar", 3) => "Arabian Standard Time",
            ("Asia/Tehran", 3) => "Iran Standard Time",
            ("Asia/Dubai", 4) => "Gulf Standard Time",
            ("Asia/Kathmandu", 5) => "Nepal Time",
            ("Asia/Dhaka", 6) => "Bangladesh Standard Time",
            ("Asia/Bangkok" | "Asia/Ho_Chi_Minh", 7) => "Indochina Time",
            ("Asia/Kuala_Lumpur", 8) => "Malaysia Time",
            ("Asia/Singapore", 8) => "Singapore Standard Time",
            _ => return None,
        },
    })
}
