//! Values as short text, and what objects hold. It never runs a getter or a proxy's trap.

use pancake_builtins::collections::{Map, Set};
use pancake_builtins::fundamental::proxy::Proxy;
use pancake_eval::{Key, NamedValue, Object, Promise, PromiseState, Type, Value, Vm, key};

use crate::names::{function_label, is_own_function, shortened};

const LONGEST_STRING: usize = 60;

/// Listing the keys of a larger object would cost more than showing a few is worth.
const MOST_KEYS_LISTED: usize = 1000;

/// `None` for an accessor's value.
pub type Member = (String, Option<Value>);

pub fn kind_of(value: &Value) -> &'static str {
    let Some(object) = value.as_object() else {
        return if matches!(value.classify(), Type::Null) { "null" } else { value.type_of() };
    };
    match () {
        () if object.is_callable() => "function",
        () if object.is_array() || object.as_typed_array().is_some() => "array",
        () if object.is_error() => "error",
        () if object.payload::<Promise>().is_some() => "promise",
        () if object.payload::<Map>().is_some() => "map",
        () if object.payload::<Set>().is_some() => "set",
        () => "object",
    }
}

/// Whether it is one that the program declared, or a `this` that means something.
pub fn is_worth_showing(vm: &Vm, variable: &NamedValue) -> bool {
    match &*variable.name {
        "this" => variable.value.as_object().is_some_and(|this| *this != vm.global_this()),
        "exports" | "require" | "module" | "__filename" | "__dirname" => !variable.is_captured,
        name => name != "new.target" && !name.starts_with('<'),
    }
}

/// Whether it is the exports of a library, which are of no interest as an object.
pub fn is_module(object: &Object) -> bool {
    kind_of(object.as_value()) == "object" && is_plain(object) && is_opaque(object)
}

fn is_plain(object: &Object) -> bool {
    object.exotic().is_none() && object.constructor_name().is_none_or(|name| name == *"Object")
}

fn string_of(object: &Object, key: &Key) -> Option<String> {
    let text = object.peek(key)?.as_string()?.clone();
    Some(shortened(&text.slice(0..text.len().min(200)).to_string(), 100))
}

/// A primitive, or the name of an object's class.
pub fn brief(vm: &Vm, value: &Value) -> String {
    match value.classify() {
        Type::String(text) => {
            let start = text.slice(0..text.len().min(LONGEST_STRING + 1)).to_string();
            format!("'{}'", shortened(&start, LONGEST_STRING).replace('\n', "\\n"))
        }
        Type::Number(number) if number == 0.0 && number.is_sign_negative() => "-0".into(),
        Type::BigInt(_) => shortened(&vm.describe(value), LONGEST_STRING) + "n",
        Type::Object(object) if is_module(object) => "(a module)".into(),
        Type::Object(object) if object.as_native().is_some_and(|it| it.name().is_empty()) => {
            "(a built-in function)".into()
        }
        Type::Object(object) if object.is_callable() => function_label(vm, object),
        Type::Object(object) if object.payload::<Proxy>().is_some() => "Proxy".into(),
        Type::Object(object) => {
            object.constructor_name().map_or("Object".into(), |name| shortened(&name.to_string(), 40))
        }
        _ => shortened(&vm.describe(value), LONGEST_STRING),
    }
}

/// As `brief`, with the first things that an object holds.
pub fn preview(vm: &Vm, value: &Value) -> String {
    let class = brief(vm, value);
    let Some(object) = value.as_object().filter(|it| !it.is_callable() && !is_opaque(it)) else {
        return class;
    };
    if object.is_error() {
        let message = string_of(object, key!("message")).filter(|message| !message.is_empty());
        return message.map_or_else(|| class.clone(), |message| format!("{class}: {message}"));
    }
    let (members, more) = members(vm, object, 3);
    let is_list = matches!(kind_of(value), "array" | "set");
    let parts = members.iter().map(|(name, value)| {
        let value = value.as_ref().map_or("(getter)".into(), |value| shortened(&brief(vm, value), 24));
        if is_list { value } else { format!("{name}: {value}") }
    });
    let parts: Vec<String> = parts.chain((more > 0).then(|| "…".into())).collect();
    let body = if kind_of(value) == "array" {
        format!("[{}]", parts.join(", "))
    } else {
        format!("{{{}}}", parts.join(", "))
    };
    if class == "Object" || class == "Array" { body } else { format!("{class} {body}") }
}

/// Whether its insides are a library's business: it is a module, or an instance of a library's class.
pub fn is_opaque(object: &Object) -> bool {
    if kind_of(object.as_value()) != "object" {
        return object.is_callable() && !is_own_function(object.as_value());
    }
    let class = object.peek(key!("constructor")).filter(Value::is_callable);
    if !is_plain(object) {
        return !class.is_some_and(|class| is_own_function(&class));
    }
    let keys = if object.named_key_count() > MOST_KEYS_LISTED { Vec::new() } else { object.named_keys() };
    let is_foreign =
        |key: &&Key| object.peek(key).is_some_and(|it| it.is_callable() && !is_own_function(&it));
    keys.iter().take(12).filter(is_foreign).count() >= 3
}

/// Up to `most` of what it holds, and how many more there are.
pub fn members(vm: &Vm, object: &Object, most: usize) -> (Vec<Member>, usize) {
    let numbered = |(index, value): (usize, Value)| (index.to_string(), Some(value));
    let (members, count): (Vec<Member>, usize) = if is_opaque(object) {
        Default::default()
    } else if let Some(promise) = object.payload::<Promise>() {
        let member = match promise.state() {
            PromiseState::Pending => return Default::default(),
            PromiseState::Fulfilled(value) => ("fulfilled".into(), Some(value)),
            PromiseState::Rejected(reason) => ("rejected".into(), Some(reason)),
        };
        (vec![member], 1)
    } else if let Some(map) = object.payload::<Map>() {
        (map.iter().take(most).map(|(key, value)| (brief(vm, &key), Some(value))).collect(), map.len())
    } else if let Some(set) = object.payload::<Set>() {
        (set.iter().take(most).map(|(value, _)| value).enumerate().map(numbered).collect(), set.len())
    } else if let Some(array) = object.as_typed_array() {
        let length = array.length().unwrap_or(0);
        ((0..length.min(most)).map(|index| array.element(index)).enumerate().map(numbered).collect(), length)
    } else if object.is_callable() {
        let mut captured = object.captured_variables();
        captured.retain(|variable| is_worth_showing(vm, variable));
        let count = captured.len();
        (captured.into_iter().take(most).map(|it| (it.name, Some(it.value))).collect(), count)
    } else {
        properties(object, most)
    };
    let more = count.saturating_sub(members.len());
    (members, more)
}

fn properties(object: &Object, most: usize) -> (Vec<Member>, usize) {
    let indices =
        std::iter::successors(object.next_index(0), |index| object.next_index(index.checked_add(1)?));
    let mut keys: Vec<Key> = indices.take(most + 1).map(Key::from).collect();
    let length = object.peek(key!("length")).filter(|_| object.is_array()).and_then(|it| it.as_number());
    let mut count = length.map_or(keys.len(), |length| length as usize);
    if object.named_key_count() > MOST_KEYS_LISTED {
        count += object.named_key_count();
    } else {
        let is_shown = |key: &Key| {
            object.ordinary_get_own(key).is_some_and(|it| it.attributes.is_enumerable())
                || (object.is_error() && key == key!("message"))
        };
        let before = keys.len();
        keys.extend(object.named_keys().into_iter().filter(is_shown));
        count += keys.len() - before;
    }
    let member = |key: &Key| {
        (shortened(&key.to_string(), 40), object.ordinary_get_own(key).and_then(|it| it.value().cloned()))
    };
    (keys.iter().take(most).map(member).collect(), count)
}
