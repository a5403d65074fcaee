//! Colours for the line being typed. It is usually unfinished, so this goes by tokens alone.

pub const KEYWORDS: &str = "async await break case catch class const continue debugger default delete do else \
    export extends false finally for function if import in instanceof let new null of return static super switch \
    this throw true try typeof var void while with yield";

const GREEN: u8 = 32;
const YELLOW: u8 = 33;
const MAGENTA: u8 = 35;
const GREY: u8 = 90;

pub fn is_name_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_' || character == '$'
}

pub fn highlight(line: &str) -> String {
    let (mut coloured, mut rest) = (String::new(), line);
    while let Some(first) = rest.chars().next() {
        let (length, colour) = token(first, rest);
        let (text, after) = rest.split_at(length);
        let is_property = colour == Some(MAGENTA) && coloured.ends_with('.');
        match colour.filter(|_| !is_property) {
            Some(colour) => coloured += &format!("\x1b[{colour}m{text}\x1b[0m"),
            None => coloured += text,
        }
        rest = after;
    }
    coloured
}

/// The length and colour of the token that `text` starts with.
fn token(first: char, text: &str) -> (usize, Option<u8>) {
    let until = |end: Option<usize>| end.unwrap_or(text.len());
    match first {
        '/' if text.starts_with("//") => (until(text.find('\n')), Some(GREY)),
        '/' if text.starts_with("/*") => (until(text[2..].find("*/").map(|at| at + 4)), Some(GREY)),
        '"' | '\'' | '`' => {
            let mut is_escaped = false;
            let closes = |c| {
                let was_escaped = is_escaped;
                is_escaped = c == '\\' && !was_escaped;
                c == first && !was_escaped
            };
            (until(text[1..].find(closes).map(|at| at + 2)), Some(GREEN))
        }
        '0'..='9' => (until(text.find(|c| !is_name_character(c) && c != '.')), Some(YELLOW)),
        _ if is_name_character(first) => {
            let length = until(text.find(|c| !is_name_character(c)));
            (length, KEYWORDS.split(' ').any(|keyword| keyword == &text[..length]).then_some(MAGENTA))
        }
        _ => (first.len_utf8(), None),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn colours_tokens_even_when_they_are_unfinished() {
        let coloured = super::highlight(r#"let é = x.new(1.5, "a\"b") // 'c"#)
            .replace("\x1b[0m", ">")
            .replace("\x1b[", "<");
        assert_eq!(coloured, r#"<35mlet> é = x.new(<33m1.5>, <32m"a\"b">) <90m// 'c>"#);
        assert_eq!(super::highlight("'é"), "\x1b[32m'é\x1b[0m");
    }
}
