//! What must be read from the source text itself, because swc's tree loses it or gets it wrong.

pub(crate) fn is_line_break(character: char) -> bool {
    matches!(character, '\n' | '\r' | '\u{2028}' | '\u{2029}')
}

/// The offset of the first token at or after `offset`.
pub(crate) fn skip_trivia(text: &str, offset: u32) -> u32 {
    let mut rest = text.get(offset as usize..).unwrap_or("");
    loop {
        rest = rest.trim_start_matches(|c: char| (c.is_whitespace() && c != '\u{85}') || c == '\u{feff}');
        if rest.starts_with("//") {
            rest = rest.trim_start_matches(|c| !is_line_break(c));
        } else if let Some(comment) = rest.strip_prefix("/*") {
            rest = comment.split_once("*/").map_or("", |(_, after)| after);
        } else {
            return (text.len() - rest.len()) as u32;
        }
    }
}

/// Which escapes a literal may hold.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Quoting {
    Sloppy,
    Strict,
    Template,
}

/// Turns CR and CRLF into LF, as a template does.
pub(crate) fn normalize_line_breaks(units: &mut Vec<u16>) {
    let mut after_return = false;
    units.retain_mut(|unit| {
        let keep = !(after_return && *unit == 0x0A);
        after_return = *unit == 0x0D;
        if after_return {
            *unit = 0x0A;
        }
        keep
    });
}

/// The value of the inside of a string or of a piece of a template.
pub(crate) fn cook(mut rest: &[u16], quoting: Quoting) -> Result<Vec<u16>, &'static str> {
    let mut cooked = Vec::with_capacity(rest.len());
    while let Some(&unit) = rest.split_off_first() {
        if unit != u16::from(b'\\') {
            cooked.push(unit);
            continue;
        }
        let &escaped = rest.split_off_first().ok_or("Invalid or unexpected token")?;
        match char::from_u32(escaped.into()).unwrap_or_default() {
            'b' => cooked.push(0x08),
            't' => cooked.push(0x09),
            'n' => cooked.push(0x0A),
            'v' => cooked.push(0x0B),
            'f' => cooked.push(0x0C),
            'r' => cooked.push(0x0D),
            '\r' => _ = eat(&mut rest, b'\n'),
            '\n' | '\u{2028}' | '\u{2029}' => {}
            'x' => cooked.push(hex(&mut rest, 2).ok_or("Invalid hexadecimal escape sequence")? as u16),
            'u' => match code_point(&mut rest).ok_or("Invalid Unicode escape sequence")? {
                unit @ ..=0xFFFF => cooked.push(unit as u16),
                astral => {
                    let character = char::from_u32(astral).ok_or("Undefined Unicode code-point")?;
                    cooked.extend_from_slice(character.encode_utf16(&mut [0; 2]));
                }
            },
            '0' if next_digit(rest, 10).is_none() => cooked.push(0),
            first @ '0'..='7' => {
                match quoting {
                    Quoting::Sloppy => {}
                    Quoting::Strict => return Err("Octal escape sequences are not allowed in strict mode."),
                    Quoting::Template => {
                        return Err("Octal escape sequences are not allowed in template strings");
                    }
                }
                let mut value = escaped - u16::from(b'0');
                for _ in 0..if first < '4' { 2 } else { 1 } {
                    let Some(digit) = next_digit(rest, 8) else { break };
                    value = value * 8 + digit as u16;
                    rest = &rest[1..];
                }
                cooked.push(value);
            }
            '8' | '9' if quoting == Quoting::Strict => {
                return Err("\\8 and \\9 are not allowed in strict mode.");
            }
            '8' | '9' if quoting == Quoting::Template => {
                return Err("\\8 and \\9 are not allowed in template strings.");
            }
            _ => cooked.push(escaped),
        }
    }
    Ok(cooked)
}

fn eat(rest: &mut &[u16], expected: u8) -> bool {
    rest.first() == Some(&expected.into()) && rest.split_off_first().is_some()
}

fn next_digit(rest: &[u16], radix: u32) -> Option<u32> {
    char::from_u32((*rest.first()?).into())?.to_digit(radix)
}

fn hex(rest: &mut &[u16], digits: usize) -> Option<u32> {
    (0..digits).try_fold(0u32, |value, _| {
        let digit = next_digit(rest, 16)?;
        *rest = &rest[1..];
        Some(value.saturating_mul(16).saturating_add(digit))
    })
}

/// What follows `\u`.
fn code_point(rest: &mut &[u16]) -> Option<u32> {
    if !eat(rest, b'{') {
        return hex(rest, 4);
    }
    let digits = rest.iter().position(|&unit| unit == u16::from(b'}')).filter(|&digits| digits > 0)?;
    hex(rest, digits).filter(|_| eat(rest, b'}'))
}

/// Whether a property name is the canonical form of an integer below 2^32 - 1.
pub(crate) fn is_array_index(name: &[u16]) -> bool {
    let value = || {
        (0..name.len())
            .try_fold(0u32, |value, at| value.checked_mul(10)?.checked_add(next_digit(&name[at..], 10)?))
    };
    match name {
        [] | [0x30, _, ..] => false,
        _ => value().is_some_and(|value| value != u32::MAX),
    }
}
