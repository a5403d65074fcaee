//! `util.parseArgs`: the words of a command line become tokens, and the tokens become values.

use pancake_eval::{Attributes, Call, Completion, ErrorKind, Key, Object, Thrown, Value, Vm, key};

use crate::State;
use crate::api::checks::texts;
use crate::api::class::record;
use crate::api::process::PROCESS;
use crate::errors::{invalid_type, invalid_value, option, require_object, require_string, throw_coded};

struct Declared {
    name: String,
    short: Option<char>,
    takes_value: bool,
    is_multiple: bool,
    default: Value,
}

enum Token {
    Flag(Flag),
    Positional(String),
    Terminator,
}

struct Flag {
    name: String,
    /// As it was written, with its dashes.
    raw_name: String,
    /// Its value, and whether that was in the same word.
    value: Option<(String, bool)>,
    is_negated: bool,
}

struct Parser<'a> {
    vm: &'a Vm,
    declared: Vec<Declared>,
    allows_positionals: bool,
    allows_negative: bool,
}

pub fn parse(vm: &Vm, call: Call) -> Completion<Value> {
    let config = call.arg(0);
    let switch = |name: &str, default| boolean(vm, name, &option(vm, config, &name.into())?, default);
    let (is_strict, wants_tokens) = (switch("strict", true)?, switch("tokens", false)?);
    let parser = Parser {
        vm,
        declared: declarations(vm, &option(vm, config, key!("options"))?)?,
        allows_positionals: switch("allowPositionals", !is_strict)?,
        allows_negative: switch("allowNegative", false)?,
    };
    let tokens = parser.tokens(&words(vm, &option(vm, config, key!("args"))?)?);
    let (values, mut positionals) = (Object::with_prototype(None), Vec::new());
    for (_, token) in &tokens {
        match token {
            Token::Flag(flag) if is_strict => {
                parser.check(flag).and_then(|()| parser.store(flag, &values))?
            }
            Token::Flag(flag) => parser.store(flag, &values)?,
            Token::Positional(word) if parser.allows_positionals => positionals.push(word.as_str().into()),
            Token::Positional(word) => {
                let message =
                    format!("Unexpected argument '{word}'. This command does not take positional arguments");
                return Err(refuse(vm, "UNEXPECTED_POSITIONAL", message));
            }
            Token::Terminator => {}
        }
    }
    for declared in parser.declared.iter().filter(|declared| !declared.default.is_undefined()) {
        let key = Key::from(declared.name.as_str());
        if values.peek(&key).is_none() {
            vm.create_data_property(&values, &key, &declared.default)?;
        }
    }
    let result = record(vm, [("values", values.into()), ("positionals", vm.new_array(positionals).into())]);
    if wants_tokens {
        let tokens: Vec<_> = tokens.iter().map(|(index, token)| token_object(vm, *index, token)).collect();
        result.insert(key!("tokens"), vm.new_array(tokens), Attributes::ALL);
    }
    Ok(result.into())
}

fn refuse(vm: &Vm, kind: &str, message: String) -> Thrown {
    throw_coded(vm, ErrorKind::Type, &format!("ERR_PARSE_ARGS_{kind}"), message)
}

fn boolean(vm: &Vm, name: &str, value: &Value, default: bool) -> Completion<bool> {
    let given = value.as_boolean().or(value.is_nullish().then_some(default));
    given.ok_or_else(|| invalid_type(vm, name, "of type boolean", value))
}

fn words(vm: &Vm, given: &Value) -> Completion<Vec<String>> {
    let (list, skipped) = if given.is_nullish() {
        let evaluates = |word: &String| matches!(word.as_str(), "-e" | "--eval" | "-p" | "--print");
        let has_no_file = State::of(vm).options.runtime_arguments.iter().any(evaluates);
        (vm.get(&vm.intrinsic(&PROCESS), key!("argv"))?, if has_no_file { 1 } else { 2 })
    } else if vm.is_array(given)? {
        (given.clone(), 0)
    } else {
        return Err(invalid_type(vm, "args", "an instance of Array", given));
    };
    Ok(texts(vm, &list)?.into_iter().skip(skipped).collect())
}

fn declarations(vm: &Vm, options: &Value) -> Completion<Vec<Declared>> {
    if options.is_nullish() {
        return Ok(Vec::new());
    }
    let options = require_object(vm, "options", options)?;
    vm.enumerable_own_keys(options)?
        .iter()
        .map(|name| declaration(vm, name, &vm.get(options, name)?))
        .collect()
}

fn declaration(vm: &Vm, name: &Key, given: &Value) -> Completion<Declared> {
    let path = |part: &str| format!("options.{name}{part}");
    let given = require_object(vm, &path(""), given)?;
    let kind = vm.get(given, key!("type"))?;
    let Some(kind) = ["string", "boolean"].into_iter().find(|&known| kind.same_value(&known.into())) else {
        return Err(invalid_type(vm, &path(".type"), "('string|boolean')", &kind));
    };
    let short = vm.get(given, key!("short"))?;
    let letter = || {
        let letter = require_string(vm, &path(".short"), &short)?.parse();
        letter.map_err(|_| invalid_value(vm, &path(".short"), "must be a single character", &short))
    };
    let is_multiple = boolean(vm, &path(".multiple"), &vm.get(given, key!("multiple"))?, false)?;
    let default = vm.get(given, key!("default"))?;
    let defaults = match is_multiple {
        _ if default.is_undefined() => Vec::new(),
        true if vm.is_array(&default)? => vm.list_from_array_like(&default)?,
        true => return Err(invalid_type(vm, &path(".default"), "an instance of Array", &default)),
        false => vec![default.clone()],
    };
    if let Some(wrong) = defaults.iter().find(|value| value.type_of() != kind) {
        return Err(invalid_type(vm, &path(".default"), &format!("of type {kind}"), wrong));
    }
    let short = (!short.is_undefined()).then(letter).transpose()?;
    Ok(Declared { name: name.to_string(), short, takes_value: kind == "string", is_multiple, default })
}

impl Parser<'_> {
    fn find(&self, name: &str) -> Option<&Declared> {
        self.declared.iter().find(|declared| declared.name == name)
    }

    /// Each with the index of its word.
    fn tokens(&self, words: &[String]) -> Vec<(usize, Token)> {
        let (mut tokens, mut words) = (Vec::new(), words.iter().enumerate());
        while let Some((index, word)) = words.next() {
            if word == "--" {
                tokens.push((index, Token::Terminator));
                tokens.extend(words.by_ref().map(|(index, word)| (index, Token::Positional(word.clone()))));
            } else if word.len() < 2 || !word.starts_with('-') {
                tokens.push((index, Token::Positional(word.clone())));
            } else {
                for mut flag in self.flags(word) {
                    if flag.value.is_none() && self.find(&flag.name).is_some_and(|it| it.takes_value) {
                        flag.value = words.next().map(|(_, word)| (word.clone(), false));
                    }
                    if let Some(positive) = flag.name.strip_prefix("no-")
                        && self.allows_negative
                        && flag.value.is_none()
                    {
                        (flag.name, flag.is_negated) = (positive.into(), true);
                    }
                    tokens.push((index, Token::Flag(flag)));
                }
            }
        }
        tokens
    }

    /// The flags in one word: `--name`, `--name=value`, `-abc` or `-abcvalue`.
    fn flags(&self, word: &str) -> Vec<Flag> {
        let flag = |name: &str, raw_name, value: Option<&str>| Flag {
            name: name.into(),
            raw_name,
            value: value.map(|value| (value.into(), true)),
            is_negated: false,
        };
        if let Some(long) = word.strip_prefix("--") {
            let parts = long.split_once('=').filter(|(name, _)| !name.is_empty());
            let name = parts.map_or(long, |parts| parts.0);
            return vec![flag(name, format!("--{name}"), parts.map(|parts| parts.1))];
        }
        let (mut flags, mut letters) = (Vec::new(), word[1..].chars());
        while let Some(letter) = letters.next() {
            let declared = self.declared.iter().find(|declared| declared.short == Some(letter));
            let name = declared.map_or(letter.into(), |declared| declared.name.clone());
            let takes_value = self.find(&name).is_some_and(|declared| declared.takes_value);
            let value = Some(letters.as_str()).filter(|rest| takes_value && !rest.is_empty());
            flags.push(flag(&name, format!("-{letter}"), value));
            if takes_value {
                break;
            }
        }
        flags
    }

    fn check(&self, flag: &Flag) -> Completion<()> {
        let (vm, Flag { name, raw_name, .. }) = (self.vm, flag);
        let Some(declared) = self.find(name).filter(|declared| !(flag.is_negated && declared.takes_value))
        else {
            let hint = format!(
                ". To specify a positional argument starting with a '-', place it at the end of the command \
                 after '--', as in '-- {raw_name:?}"
            );
            let hint = if self.allows_positionals { &hint } else { "" };
            return Err(refuse(vm, "UNKNOWN_OPTION", format!("Unknown option '{raw_name}'{hint}")));
        };
        let names =
            format!("{}--{name}", declared.short.map(|short| format!("-{short}, ")).unwrap_or_default());
        let message = match &flag.value {
            None if declared.takes_value => format!("Option '{names} <value>' argument missing"),
            Some(_) if !declared.takes_value => format!("Option '{names}' does not take an argument"),
            Some((value, false)) if value.len() > 1 && value.starts_with('-') => {
                let short =
                    if raw_name.starts_with("--") { "".into() } else { format!(" or '{raw_name}-XYZ'") };
                format!(
                    "Option '{raw_name}' argument is ambiguous.\n\
                     Did you forget to specify the option argument for '{raw_name}'?\n\
                     To specify an option argument starting with a dash use '--{name}=-XYZ'{short}."
                )
            }
            _ => return Ok(()),
        };
        Err(refuse(vm, "INVALID_OPTION_VALUE", message))
    }

    fn store(&self, flag: &Flag, values: &Object) -> Completion<()> {
        let (vm, key) = (self.vm, Key::from(flag.name.as_str()));
        let value =
            flag.value.as_ref().map_or((!flag.is_negated).into(), |(text, _)| Value::from(text.as_str()));
        match (self.find(&flag.name).is_some_and(|declared| declared.is_multiple), values.peek(&key)) {
            _ if flag.name == "__proto__" => Ok(()),
            (true, Some(list)) => vm.call_method(&list, key!("push"), &[value]).map(drop),
            (true, None) => vm.create_data_property(values, &key, vm.new_array([value]).as_value()),
            (false, _) => vm.create_data_property(values, &key, &value),
        }
    }
}

fn token_object(vm: &Vm, index: usize, token: &Token) -> Value {
    let index = ("index", Value::from(index));
    let fields = match token {
        Token::Terminator => vec![("kind", "option-terminator".into()), index],
        Token::Positional(word) => {
            vec![("kind", "positional".into()), index, ("value", word.as_str().into())]
        }
        Token::Flag(Flag { name, raw_name, value, .. }) => vec![
            ("kind", "option".into()),
            ("name", name.as_str().into()),
            ("rawName", raw_name.as_str().into()),
            index,
            ("value", value.as_ref().map(|value| value.0.as_str().into()).unwrap_or_default()),
            ("inlineValue", value.as_ref().map(|value| value.1.into()).unwrap_or_default()),
        ],
    };
    record(vm, fields).into()
}
