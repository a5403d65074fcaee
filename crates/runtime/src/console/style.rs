//! Text on a terminal: its colours, and how wide it is.

use std::borrow::Cow;

use pancake_eval::{Attributes, Completion, Intrinsic, Key, Member, Property, Realm, Value, Vm, key};
use unicode_width::UnicodeWidthChar;

use crate::api::process::PROCESS;
use crate::{State, Stream};

fn codes<const ON: u32, const OFF: u32>(realm: &Realm) -> Property {
    Property::data(realm.vm().new_array([ON.into(), OFF.into()]), Attributes::ALL)
}

fn alias<const ON: u32, const OFF: u32>(realm: &Realm) -> Property {
    Property { attributes: Attributes::HIDDEN, ..codes::<ON, OFF>(realm) }
}

macro_rules! colors {
    ($($make:ident { $($name:ident $on:literal $off:literal),* })*) => {
        &[$($(Member::computed(stringify!($name), $make::<$on, $off>)),*),*]
    };
}

/// `inspect.colors`: the codes that turn each effect on and off.
pub static COLORS: Intrinsic = Intrinsic::object(colors! {
    codes {
        reset 0 0, bold 1 22, dim 2 22, italic 3 23, underline 4 24, blink 5 25, inverse 7 27, hidden 8 28,
        strikethrough 9 29, doubleunderline 21 24,
        black 30 39, red 31 39, green 32 39, yellow 33 39, blue 34 39, magenta 35 39, cyan 36 39, white 37 39,
        bgBlack 40 49, bgRed 41 49, bgGreen 42 49, bgYellow 43 49, bgBlue 44 49, bgMagenta 45 49,
        bgCyan 46 49, bgWhite 47 49, framed 51 54, overlined 53 55,
        gray 90 39, redBright 91 39, greenBright 92 39, yellowBright 93 39, blueBright 94 39,
        magentaBright 95 39, cyanBright 96 39, whiteBright 97 39,
        bgGray 100 49, bgRedBright 101 49, bgGreenBright 102 49, bgYellowBright 103 49, bgBlueBright 104 49,
        bgMagentaBright 105 49, bgCyanBright 106 49, bgWhiteBright 107 49
    }
    alias {
        grey 90 39, blackBright 90 39, bgGrey 100 49, bgBlackBright 100 49, faint 2 22, crossedout 9 29,
        strikeThrough 9 29, crossedOut 9 29, conceal 8 28, swapColors 7 27, swapcolors 7 27,
        doubleUnderline 21 24
    }
})
.with_null_prototype();

const fn style(kind: &'static str, color: &'static str) -> Member {
    Member::string(kind, color).with(Attributes::ALL)
}

/// `inspect.styles`: the colour of each kind of value.
pub static STYLES: Intrinsic = Intrinsic::object(&[
    style("special", "cyan"),
    style("number", "yellow"),
    style("bigint", "yellow"),
    style("boolean", "yellow"),
    style("undefined", "grey"),
    style("null", "bold"),
    style("string", "green"),
    style("symbol", "green"),
    style("date", "magenta"),
    style("regexp", "red"),
    style("module", "underline"),
])
.with_null_prototype();

/// The sequences that turn a colour on and off.
pub fn sequences(vm: &Vm, color: &Value) -> Option<[String; 2]> {
    let codes = vm.intrinsic(&COLORS).peek(&Key::from(color.as_string()?))?;
    let sequence = |index: u32| {
        let code = codes.as_object()?.peek(&index.into())?;
        Some(format!("\x1b[{}m", code.as_string().map_or_else(|| vm.describe(&code), ToString::to_string)))
    };
    Some([sequence(0)?, sequence(1)?])
}

pub fn paint(vm: &Vm, text: &str, style: &str) -> String {
    let color = vm.intrinsic(&STYLES).peek(&style.into());
    let [on, off] = color.and_then(|color| sequences(vm, &color)).unwrap_or_default();
    on + text + &off
}

/// A variable of the environment, with any change that the program has made.
pub fn variable(vm: &Vm, name: &str) -> Completion<Option<String>> {
    let state = State::of(vm);
    if !state.lifecycle.is_process_built.get() {
        return Ok(state.options.environment.iter().find(|pair| pair.0 == name).map(|pair| pair.1.clone()));
    }
    let value = vm.get_from_value(&vm.get(&vm.intrinsic(&PROCESS), key!("env"))?, &name.into())?;
    (!value.is_undefined()).then(|| Ok(vm.to_string(&value)?.to_string())).transpose()
}

pub fn allows_colors(vm: &Vm, is_terminal: bool) -> Completion<bool> {
    if let Some(level) = variable(vm, "FORCE_COLOR")? {
        return Ok(matches!(level.as_str(), "" | "true" | "1" | "2" | "3"));
    }
    let is_set = |name| Ok(variable(vm, name)?.is_some_and(|value| !value.is_empty()));
    Ok(is_terminal
        && !is_set("NO_COLOR")?
        && !is_set("NODE_DISABLE_COLORS")?
        && variable(vm, "TERM")?.as_deref() != Some("dumb"))
}

/// Whether what goes to one of the process's own streams should be coloured.
pub fn has_colors(vm: &Vm, stream: Stream) -> Completion<bool> {
    allows_colors(vm, State::of(vm).output.is_terminal(stream))
}

/// The text without its escape sequences.
pub fn strip_controls(text: &str) -> Cow<'_, str> {
    const INTRODUCERS: [char; 2] = ['\x1b', '\u{9b}'];
    if !text.contains(INTRODUCERS) {
        return text.into();
    }
    let (mut plain, mut rest) = (String::new(), text);
    while let Some((at, introducer)) = rest.match_indices(INTRODUCERS).next() {
        let (kept, body) = rest.split_at(at + introducer.len());
        let after = after_sequence(body);
        plain += if after.is_some() { &kept[..at] } else { kept };
        rest = after.unwrap_or(body);
    }
    (plain + rest).into()
}

/// What follows the escape sequence that has this body, if it is a sequence.
fn after_sequence(body: &str) -> Option<&str> {
    let body = body.trim_start_matches(['[', ']', '(', ')', '#', ';', '?']);
    // A command, such as a link, runs to a terminator.
    let end = body.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || ";-/#&.:=?%@~_".contains(c));
    if let Some(after) = ["\x07", "\x1b\\", "\u{9c}"].iter().find_map(|mark| end.strip_prefix(mark)) {
        return Some(after);
    }
    let last = body.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';');
    let is_final =
        |c| matches!(c, 'A'..='P' | 'R'..='T' | 'Z' | 'c' | 'f'..='n' | 'q'..='u' | 'y' | '<'..='>' | '~');
    last.strip_prefix(is_final).or((last.len() < body.len()).then_some(last))
}

/// How many cells of a terminal the text takes.
pub fn width(text: &str) -> usize {
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        return text.len();
    }
    strip_controls(text).chars().map(|c| c.width().unwrap_or(0)).sum()
}
