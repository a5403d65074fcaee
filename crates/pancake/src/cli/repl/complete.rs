//! Completing a name, or a chain of them such as `process.std`. It runs no getter and no trap.

use pancake_eval::{Completion, Key, Object, SourceFile, Value};
use pancake_runtime::Runtime;

use super::highlight::{KEYWORDS, is_name_character};
use super::session::COMMANDS;

/// Where the word to replace starts, and what it could become.
pub fn complete(runtime: &Runtime, text: &str) -> Completion<(usize, Vec<String>)> {
    let chain = &text[text.trim_end_matches(|c| is_name_character(c) || c == '.' || c == '?').len()..];
    let chain = chain.rsplit("...").next().unwrap_or(chain).replace("?.", ".");
    let (path, word) = chain.rsplit_once('.').map_or((None, &*chain), |(path, word)| (Some(path), word));
    let vm = runtime.vm();
    let mut names: Vec<String> = match path {
        Some("") if text == chain => COMMANDS.iter().map(|(name, _)| name[1..].into()).collect(),
        Some(path) => look_up(runtime, path)?.map(property_names).unwrap_or_default(),
        None => {
            let lexicals = vm.realm().lexical_names().into_iter().map(|name| name.to_string());
            lexicals
                .chain(KEYWORDS.split(' ').map(String::from))
                .chain(property_names(vm.global_this()))
                .collect()
        }
    };
    names.retain(|name| name.starts_with(word) && name.chars().all(is_name_character));
    names.sort();
    names.dedup();
    Ok((text.len() - word.len(), names))
}

fn look_up(runtime: &Runtime, path: &str) -> Completion<Option<Object>> {
    let (vm, mut names) = (runtime.vm(), path.split('.'));
    let first = names.next().unwrap_or_default();
    let mut value = if vm.realm().lexical_names().iter().any(|name| name == first) {
        // Reading a variable runs nothing, but fails if its initialiser did.
        vm.attempt(runtime.run_script(SourceFile::new("[completion]", first.to_owned())))?.ok()
    } else {
        vm.global_this().peek(&first.into())
    };
    let as_object =
        |value: Option<Value>| value.filter(|it| !it.is_nullish()).map(|it| vm.to_object(&it)).transpose();
    for name in names {
        value = as_object(value)?.and_then(|object| object.peek(&name.into()));
    }
    as_object(value)
}

fn property_names(object: Object) -> Vec<String> {
    let length = object.is_array().then(|| "length".to_owned());
    let chain = std::iter::successors(Some(object), |object| object.ordinary_prototype());
    let keys = chain.flat_map(|object| object.named_keys());
    keys.filter(|key| !key.is_symbol()).map(|key: Key| key.to_string()).chain(length).collect()
}
