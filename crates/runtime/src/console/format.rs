//! `util.format`: a string with `%` specifiers, and then any further values.

use std::fmt::Write;

use pancake_builtins::json::stringify;
use pancake_builtins::numeric::parse::{PARSE_FLOAT, PARSE_INT};
use pancake_eval::{Completion, Object, Type, Value, Vm, WellKnown, key};

use super::inspect::{Compact, InspectOptions, behind_proxies, inspect, is_standard_class};

pub fn format(vm: &Vm, arguments: &[Value]) -> Completion<String> {
    format_with(vm, arguments, || InspectOptions::current(vm))
}

/// The options are asked for only if something is no string.
pub fn format_with(
    vm: &Vm,
    arguments: &[Value],
    options: impl FnOnce() -> Completion<InspectOptions>,
) -> Completion<String> {
    let are_strings = arguments.iter().all(|argument| argument.as_string().is_some());
    let options = if are_strings { InspectOptions::default() } else { options()? };
    let (mut text, mut rest) = (String::with_capacity(64), arguments.iter());
    let mut is_first = true;
    while let Some(argument) = rest.next() {
        text += if is_first { "" } else { " " };
        match argument.as_string() {
            Some(string) => _ = write!(text, "{string}"),
            None => text += &inspect(vm, argument, &options)?,
        }
        if is_first && rest.len() > 0 && argument.as_string().is_some() && text.contains('%') {
            text = substitute(vm, &text, &mut rest, &options)?;
        }
        is_first = false;
        vm.check_string_length(text.len() as u64)?;
    }
    Ok(text)
}

fn substitute(
    vm: &Vm,
    template: &str,
    arguments: &mut std::slice::Iter<Value>,
    options: &InspectOptions,
) -> Completion<String> {
    let (mut text, mut characters) = (String::new(), template.chars());
    while let Some(character) = characters.next() {
        match if character == '%' { characters.next() } else { None } {
            None | Some('%') => text.push(character),
            Some(letter)
                if "sdifjoOc".contains(letter)
                    && let Some(value) = arguments.next() =>
            {
                text += &convert(vm, letter, value, options)?;
                vm.check_string_length(text.len() as u64)?;
            }
            Some(other) => text.extend(['%', other]),
        }
    }
    Ok(text)
}

fn convert(vm: &Vm, letter: char, value: &Value, options: &InspectOptions) -> Completion<String> {
    let plain = |value: &Value| {
        let (depth, compact) = (Some(0.0), Compact::Levels(3.0));
        inspect(vm, value, &InspectOptions { depth, compact, colors: false, ..options.clone() })
    };
    let parsed =
        |parser| plain(&vm.call_with(vm.intrinsic(parser).as_value(), &Value::UNDEFINED, [value])?);
    match (letter, value.classify()) {
        ('c', _) => Ok(String::new()),
        ('j', _) => json(vm, value),
        ('O', _) => inspect(vm, value, options),
        ('o', _) => {
            let all =
                InspectOptions { show_hidden: true, show_proxy: true, depth: Some(4.0), ..options.clone() };
            inspect(vm, value, &all)
        }
        ('s', Type::String(text)) => Ok(text.to_string()),
        ('s', Type::Object(object)) if object.is_callable() || has_own_text(vm, object)? => {
            Ok(vm.to_string(value)?.to_string())
        }
        ('s', _) | ('d' | 'i', Type::BigInt(_)) => plain(value),
        (_, Type::Symbol(_)) => Ok("NaN".into()),
        ('d', _) => plain(&vm.to_number(value)?.into()),
        ('i', _) => parsed(&PARSE_INT),
        _ => parsed(&PARSE_FLOAT),
    }
}

fn json(vm: &Vm, value: &Value) -> Completion<String> {
    let is_circular = |error: &Value| {
        let message = error.as_object().and_then(|error| error.peek(key!("message")));
        message.is_some_and(|it| {
            it.as_string().is_some_and(|it| it.to_string().starts_with("Converting circular"))
        })
    };
    match vm.attempt(stringify(vm, value, &Value::UNDEFINED, &Value::UNDEFINED))? {
        Ok(text) => Ok(text.map_or("undefined".into(), |text| text.to_string())),
        Err(error) if is_circular(&error) => Ok("[Circular]".into()),
        Err(error) => Err(vm.throw(error)),
    }
}

/// Whether it becomes a string by some other method than the language's own.
fn has_own_text(vm: &Vm, object: &Object) -> Completion<bool> {
    let mut next = behind_proxies(object);
    while let Some(holder) = next {
        vm.poll()?;
        for key in [key!("toString"), WellKnown::ToPrimitive.key()] {
            if vm.has_own_property(&holder, key)? && vm.get(&holder, key)?.is_callable() {
                return Ok(!is_standard_class(vm, &holder)?);
            }
        }
        next = vm.get_prototype_of(&holder)?;
    }
    Ok(false)
}
