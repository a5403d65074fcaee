//! What a reader would call a function or a place.

use std::path::Path;

use pancake_eval::{LiveFrame, Location, Object, SourceFile, Value, Vm, key};
use pancake_runtime::is_library;

const LONGEST_EXCERPT: usize = 36;

/// Programs' text must not reach a terminal as a control sequence.
pub fn printable(text: &str) -> String {
    let is_odd = |character: char| character.is_control() || ('\u{202a}'..='\u{202e}').contains(&character);
    text.chars().fold(String::new(), |mut safe, character| {
        match is_odd(character) {
            true => safe.extend(character.escape_default()),
            false => safe.push(character),
        }
        safe
    })
}

pub fn shortened(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", text[..end].trim_end()),
        None => text.into(),
    }
}

/// A file's name, from the working directory if it is within that.
pub fn file_name(file: &SourceFile) -> String {
    let path = pancake_runtime::path_of(&file.name);
    let folder = std::env::current_dir().unwrap_or_default();
    Path::new(&path).strip_prefix(folder).unwrap_or(&path).display().to_string()
}

pub fn place(location: &Location) -> String {
    printable(&format!("{}:{}:{}", file_name(&location.file), location.line(), location.column()))
}

/// Whether it is a function that the reader wrote.
pub fn is_own_function(value: &Value) -> bool {
    value.as_object().and_then(|it| it.definition()).is_some_and(|at| !is_library(&at.file))
}

/// The places on the stack that are in the reader's own code, innermost first.
pub fn own_stack(vm: &Vm, most: usize) -> Vec<String> {
    let frames = vm.stack_frames(None, 100).into_iter().filter(|frame| !frame.is_awaiting);
    let describe = |frame: pancake_eval::StackFrame| {
        let at = place(frame.location.as_ref().filter(|at| !is_library(&at.file))?);
        let is_named = !frame.name.is_empty() && !frame.function.is_top_level();
        Some(if is_named { format!("{} ({at})", printable(&frame.name)) } else { at })
    };
    frames.filter_map(describe).take(most).collect()
}

pub fn function_name(vm: &Vm, function: &Object) -> String {
    if function.is_top_level() {
        return "(top level)".into();
    }
    let Some(name) = function.function_name().filter(|name| !name.is_empty()) else {
        return "(anonymous)".into();
    };
    let console = vm.global_this().peek(key!("console")).filter(|_| function.as_native().is_some());
    let name = shortened(&name.to_string(), 80);
    let method = console.and_then(|console| console.as_object()?.peek(&name.as_str().into()));
    if method.is_some_and(|method| method.as_object() == Some(function)) {
        format!("console.{name}")
    } else {
        name
    }
}

/// Its name, or if it has none, how its source starts.
pub fn function_label(vm: &Vm, function: &Object) -> String {
    let name = function_name(vm, function);
    let Some(at) = function.definition().filter(|_| name == "(anonymous)") else { return name };
    let length = function.source_length().min(200);
    let source = &at.file.source.text[at.offset as usize..];
    let words: Vec<&str> = source[..source.floor_char_boundary(length)].split_whitespace().collect();
    shortened(&words.join(" "), LONGEST_EXCERPT)
}

/// "`save` (app.js:3:1)"
pub fn function_and_place(vm: &Vm, function: &Object) -> String {
    let at = function.definition().map(|at| format!(" ({})", place(&at))).unwrap_or_default();
    format!("`{}`{at}", printable(&function_label(vm, function)))
}

fn is_word(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '$' | '#')
}

/// A host or library function, as its caller wrote it: `console.log`, or `fs.promises.readFile`.
pub fn name_as_called(vm: &Vm, frame: LiveFrame, site: &Location) -> String {
    let (function, described) = (frame.function(), frame.describe());
    let name = function_name(vm, &function);
    if described.is_construct {
        return format!("new {name}");
    }
    let text = &site.file.source.text;
    let (before, after) = text.split_at(text.floor_char_boundary(site.offset as usize));
    let word = &after[..after.find(|it| !is_word(it)).unwrap_or(after.len())];
    // The position is that of the last explicit call, and this one may be implicit.
    let is_method = frame.receiver().as_object().and_then(|it| it.peek(&word.into()));
    if is_method.is_none_or(|method| method.as_object() != Some(&function)) && word != name {
        return if name == "(anonymous)" && !word.is_empty() { word.into() } else { name };
    }
    let path = &before[before.trim_end_matches(|it| is_word(it) || it == '.').len()..];
    let path = path.strip_prefix("...").unwrap_or(path);
    match described.receiver_type {
        Some(class) if path.starts_with('.') => format!("{class}.{word}"),
        _ => format!("{}{word}", shortened(path.trim_start_matches('.'), 40)),
    }
}
