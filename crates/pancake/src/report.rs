//! An uncaught error, for people: where it was thrown, the code there, and its stack.

use std::fmt::Write;

use pancake_eval::{Exception, Location, Value, key};
use pancake_runtime::Runtime;
use pancake_runtime::console::{InspectOptions, inspect};
use unicode_width::UnicodeWidthStr;

use crate::Uncaught;

/// How many characters of a long line are shown on each side of the place.
const CONTEXT: usize = 60;

pub fn describe(runtime: &Runtime, exception: &Exception) -> Uncaught {
    let (vm, value) = (runtime.vm(), &exception.value);
    let text_at = |key| Some(value.as_object()?.peek(key)?.as_string()?.to_string());
    let stack = stack_of(runtime, value);
    let message = text_at(key!("message")).or(value.as_string().map(ToString::to_string));
    let options = InspectOptions { depth: Some(5.0), custom_inspect: false, ..InspectOptions::default() };
    let text = inspect(vm, value, &options).unwrap_or_else(|thrown| {
        thrown.into_failure();
        let heading = || Some(format!("{}: {}", text_at(key!("name"))?, message.as_ref()?));
        stack.clone().or_else(heading).unwrap_or_else(|| vm.describe(value))
    });
    let is_error = value.as_object().is_some_and(|object| object.is_error());
    // An error with no frames, such as a SyntaxError, is inspected in brackets.
    let bare = text.strip_prefix('[').and_then(|text| text.strip_suffix(']')).filter(|_| is_error);
    let description: String =
        if is_error { bare.unwrap_or(&text).into() } else { format!("Uncaught {text}") };
    let description = description + &hint(&text).unwrap_or_default();
    let location = exception.location.clone().or_else(|| innermost_frame(runtime, stack.as_ref()?));
    let message = message.unwrap_or(text);
    Uncaught { message, stack, serial: 0, code_frame: location.as_ref().map(code_frame), description }
}

/// Node's globals that Pancake lacks. They are absent, so that programs can test for them.
const LACKING_GLOBALS: &str = "CloseEvent URLPattern WebAssembly WebSocket";

fn hint(error: &str) -> Option<String> {
    let name = error.lines().next()?.strip_prefix("ReferenceError: ")?.strip_suffix(" is not defined")?;
    let is_lacking = LACKING_GLOBALS.split(' ').any(|lacking| lacking == name);
    is_lacking.then(|| format!("\n\nPancake does not have {name}. See docs/node-compatibility.md"))
}

fn stack_of(runtime: &Runtime, error: &Value) -> Option<String> {
    let stack = runtime.vm().get(error.as_object()?, key!("stack")).map_err(|thrown| thrown.into_failure());
    Some(stack.ok()?.as_string()?.to_string())
}

/// A promise keeps no record of where it was rejected, so the error's own stack has to serve.
fn innermost_frame(runtime: &Runtime, stack: &str) -> Option<Location> {
    stack.lines().find_map(|frame| {
        let frame = frame.strip_prefix("    at ")?;
        let place =
            frame.strip_suffix(')').and_then(|frame| frame.split_once(" (")).map_or(frame, |parts| parts.1);
        let mut parts = place.rsplitn(3, ':');
        let (column, line): (u32, u32) = (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?);
        let file = runtime.source(parts.next()?)?;
        let at = |offset| Location { file: file.clone(), offset };
        let (mut low, mut high) = (0, file.source.text.len() as u32);
        while low < high {
            let middle = at(low.midpoint(high));
            if (middle.line(), middle.column()) < (line, column) {
                low = middle.offset + 1;
            } else {
                high = middle.offset;
            }
        }
        Some(at(low))
    })
}

/// Source is the user's text: none of it may reach a terminal as a control sequence.
fn printable(text: &str) -> String {
    text.replace('\t', "    ").replace(char::is_control, "\u{FFFD}")
}

fn code_frame(location: &Location) -> String {
    let (source, range) = (&location.file.source.text, location.line_range());
    let line = source[range.clone()].trim_end_matches(['\n', '\r', '\u{2028}', '\u{2029}']);
    let (before, after) = line.split_at(line.floor_char_boundary(location.offset as usize - range.start));
    let before = match before.char_indices().nth_back(CONTEXT) {
        Some((start, _)) => format!("...{}", printable(&before[start..])),
        None => printable(before),
    };
    let after = match after.char_indices().nth(CONTEXT) {
        Some((end, _)) => format!("{}...", printable(&after[..end])),
        None => printable(after),
    };
    let number = location.line().to_string();
    let (margin, indent) = (" ".repeat(number.len()), " ".repeat(before.width()));
    let mut frame = format!("{location}\n{number} | {before}{after}\n{margin} | {indent}^\n");
    if line.contains('\0') {
        let _ = writeln!(frame, "This line holds zero bytes. If the file is UTF-16, save it as UTF-8.");
    }
    frame
}
