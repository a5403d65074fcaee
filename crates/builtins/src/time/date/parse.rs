//! `Date.parse`: the spec's format, and then the loose forms that programs written for V8 rely on.

use pancake_eval::{Units, is_whitespace};

use super::calendar::{Clock, MONTHS, clip, join};

/// The time value of the text, or NaN.
pub(super) fn parse(text: Units) -> f64 {
    // Only ASCII has a meaning. Anything else is a space or a letter.
    let narrow = |unit| if is_whitespace(unit) { b' ' } else { unit.min(0x80) as u8 };
    let text: Vec<u8> = text.iter().map(narrow).collect();
    let parsed = iso(Scanner(&text)).or_else(|| Loose::default().read(Scanner(&text)));
    parsed.and_then(Parsed::time).unwrap_or(f64::NAN)
}

struct Parsed {
    /// The year, the month from 1, and the day.
    date: [i64; 3],
    /// From hours to milliseconds.
    time: [i64; 4],
    /// Minutes ahead of UTC, or `None` for local time.
    offset: Option<i64>,
}

impl Parsed {
    fn time(self) -> Option<f64> {
        let ([year, month, day], [hour, minute, second, ms]) = (self.date, self.time);
        let is_time = (hour < 24 && minute < 60 && second < 60) || self.time == [24, 0, 0, 0];
        let fields = [year, month - 1, day, hour, minute, second, ms].map(|field| field as f64);
        // As in V8, a day that the month lacks runs on into the next.
        (is_time && (1..=12).contains(&month) && is_day(day)).then(|| match self.offset {
            Some(minutes) => clip(join(fields) - minutes as f64 * 60_000.0),
            None => Clock::Local.time_of(fields),
        })
    }
}

fn is_day(number: i64) -> bool {
    (1..=31).contains(&number)
}

/// The text that is still to be read.
struct Scanner<'a>(&'a [u8]);

impl<'a> Scanner<'a> {
    fn peek(&self) -> Option<u8> {
        self.0.first().map(u8::to_ascii_uppercase)
    }

    fn eat(&mut self, wanted: u8) -> bool {
        self.peek() == Some(wanted) && self.0.split_off_first().is_some()
    }

    fn take_while(&mut self, accept: impl Fn(&u8) -> bool) -> &'a [u8] {
        let taken;
        (taken, self.0) = self.0.split_at(self.0.iter().take_while(|byte| accept(byte)).count());
        taken
    }

    fn digits(&mut self) -> &'a [u8] {
        self.take_while(u8::is_ascii_digit)
    }

    /// A number of just this many digits.
    fn fixed(&mut self, count: usize) -> Option<i64> {
        let digits = self.0.split_off(..count)?;
        digits.iter().all(u8::is_ascii_digit).then(|| value(digits))
    }

    /// The digits after a decimal point, as thousandths.
    fn milliseconds(&mut self) -> Option<i64> {
        let digits = self.digits();
        let kept = digits.len().min(3);
        (kept > 0).then(|| value(&digits[..kept]) * 10i64.pow(3 - kept as u32))
    }

    fn sign(&mut self) -> Option<i64> {
        if self.eat(b'+') { Some(1) } else { self.eat(b'-').then_some(-1) }
    }

    /// Passes over parentheses, which may nest or be left open.
    fn skip_comment(&mut self) {
        let mut depth = 0;
        while let Some(&byte) = self.0.split_off_first() {
            depth += i64::from(byte == b'(') - i64::from(byte == b')');
            if depth == 0 {
                break;
            }
        }
    }
}

/// A number that is too long for any field stays too large for it.
fn value(digits: &[u8]) -> i64 {
    digits.iter().fold(0, |value, digit| (value * 10 + i64::from(digit - b'0')).min(i32::MAX.into()))
}

/// <https://tc39.es/ecma262/#sec-date-time-string-format>
fn iso(mut text: Scanner) -> Option<Parsed> {
    let year = match text.sign() {
        Some(sign) => sign * text.fixed(6).filter(|&year| year != 0 || sign > 0)?,
        None => text.fixed(4)?,
    };
    let mut part = || if text.eat(b'-') { text.fixed(2).filter(|&part| part > 0) } else { Some(1) };
    let date @ [_, ..=12, _] = [year, part()?, part()?] else { return None };
    let mut parsed = Parsed { date, time: [0; 4], offset: Some(0) };
    if text.eat(b'T') {
        parsed.time[0] = text.fixed(2)?;
        parsed.time[1] = text.eat(b':').then(|| text.fixed(2))??;
        if text.eat(b':') {
            parsed.time[2] = text.fixed(2)?;
            parsed.time[3] = if text.eat(b'.') { text.milliseconds()? } else { 0 };
        }
        parsed.offset = match text.sign() {
            Some(sign) => {
                let hours = text.fixed(2).filter(|&hours| hours < 24)?;
                text.eat(b':');
                Some(sign * (hours * 60 + text.fixed(2).filter(|&minutes| minutes < 60)?))
            }
            None => text.eat(b'Z').then_some(0),
        };
    }
    text.0.is_empty().then_some(parsed)
}

/// The pieces of a date such as `Tue, 1 Jul 2025 9:30 pm EST` or `7/1/25`, which come in any order.
#[derive(Default)]
struct Loose {
    numbers: Vec<i64>,
    named_month: Option<i64>,
    time: Vec<i64>,
    /// 0 for AM and 12 for PM.
    half_day: Option<i64>,
    offset: Option<i64>,
    has_number: bool,
}

const ZONES: &[(&str, i64)] = &[
    ("Z", 0),
    ("UT", 0),
    ("UTC", 0),
    ("GMT", 0),
    ("EDT", -4),
    ("EST", -5),
    ("CDT", -5),
    ("CST", -6),
    ("MDT", -6),
    ("MST", -7),
    ("PDT", -7),
    ("PST", -8),
];

fn is_letter(byte: &u8) -> bool {
    *byte >= b'A'
}

impl Loose {
    fn read(mut self, mut text: Scanner) -> Option<Parsed> {
        while let Some(next) = text.peek() {
            match next {
                b'0'..=b'9' => self.number(&mut text)?,
                b'(' => text.skip_comment(),
                b'+' | b'-' if self.offset == Some(0) || !self.time.is_empty() => self.offset(&mut text)?,
                b'+' | b'-' | b')' if self.has_number => return None,
                _ if is_letter(&next) => self.word(&mut text)?,
                _ => text.0 = &text.0[1..],
            }
        }
        self.finish()
    }

    fn number(&mut self, text: &mut Scanner) -> Option<()> {
        let number = value(text.digits());
        let continues_time = matches!((self.time.len(), number), (1 | 2, ..60) | (3, ..1000));
        self.has_number = true;
        if text.eat(b':') {
            self.time.push(number);
            self.time.extend(text.eat(b':').then_some(0));
        } else if text.eat(b'.') && continues_time {
            self.time.extend([number, text.milliseconds()?]);
            self.time.resize(4, 0);
        } else if continues_time {
            self.time.push(number);
            self.time.resize(4, 0);
            return matches!(text.peek(), None | Some(b' ' | b'Z' | b'+' | b'-')).then_some(());
        } else {
            self.numbers.push(number);
            text.eat(b'-');
        }
        (self.time.len() <= 4 && self.numbers.len() <= 3).then_some(())
    }

    fn word(&mut self, text: &mut Scanner) -> Option<()> {
        let word = text.take_while(is_letter);
        let is = |name: &str| word.eq_ignore_ascii_case(name.as_bytes());
        let starts = |name: &&str| {
            word.get(..3).is_some_and(|start| start.eq_ignore_ascii_case(&name.as_bytes()[..3]))
        };
        if (is("AM") || is("PM")) && !self.time.is_empty() {
            self.half_day = Some(if is("PM") { 12 } else { 0 });
        } else if let Some(month) = MONTHS.iter().position(starts) {
            self.named_month = Some(month as i64 + 1);
            text.eat(b'-');
        } else if let Some((_, hours)) = ZONES.iter().find(|(name, _)| self.has_number && is(name)) {
            self.offset = Some(hours * 60);
        } else if self.has_number || text.peek().is_some_and(|next| next.is_ascii_digit()) {
            // Other words, such as a weekday, may only lead.
            return None;
        }
        Some(())
    }

    /// `+1`, `+01`, `+100`, `+0100` or `+01:00`
    fn offset(&mut self, text: &mut Scanner) -> Option<()> {
        let (sign, digits) = (text.sign()?, text.digits());
        let minutes = match (value(digits), digits.len()) {
            (hours, _) if text.eat(b':') => {
                hours * 60 + Some(value(text.digits())).filter(|&minutes| minutes < 60)?
            }
            (hours, 1 | 2) => hours * 60,
            (both, 3 | 4) => both / 100 * 60 + both % 100,
            _ => return None,
        };
        (self.offset, self.has_number) = (Some(sign * minutes), true);
        Some(())
    }

    fn finish(self) -> Option<Parsed> {
        let first = *self.numbers.first()?;
        let [second, third] = [1, 2].map(|index| self.numbers.get(index).copied().unwrap_or(1));
        let [year, month, day] = match (self.named_month, is_day(first)) {
            (Some(month), true) => [second, month, first],
            (Some(month), false) => [first, month, second],
            (None, true) => [third, first, second],
            (None, false) => [first, second, third],
        };
        let century = match year {
            ..50 => 2000,
            50..100 => 1900,
            _ => 0,
        };
        let mut time = [0, 1, 2, 3].map(|index| self.time.get(index).copied().unwrap_or(0));
        if let Some(start) = self.half_day {
            time[0] = (time[0] <= 12).then(|| start + time[0] % 12)?;
        }
        Some(Parsed { date: [century + year, month, day], time, offset: self.offset })
    }
}
