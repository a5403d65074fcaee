//! `RegExp.prototype`: its table, and the properties that describe an expression.

use pancake_eval::{
    Call, Completion, Intrinsic, JsString, Key, Member, NativeFn, Object, StringBuilder, Value, Vm, key,
};
use pancake_regexp::Flags;

use super::{REGEXP, RegExp, exec, match_all, symbols};

pub(super) struct Flag {
    letter: char,
    pub name: &'static str,
    pub getter: NativeFn,
}

/// In the order of `flags`. It is a static so that each getter has one address.
pub(super) static FLAGS: [Flag; 8] = [
    Flag { letter: 'd', name: "hasIndices", getter: |vm, call| flag(vm, call, Flags::has_indices) },
    Flag { letter: 'g', name: "global", getter: |vm, call| flag(vm, call, Flags::global) },
    Flag { letter: 'i', name: "ignoreCase", getter: |vm, call| flag(vm, call, Flags::ignore_case) },
    Flag { letter: 'm', name: "multiline", getter: |vm, call| flag(vm, call, Flags::multiline) },
    Flag { letter: 's', name: "dotAll", getter: |vm, call| flag(vm, call, Flags::dot_all) },
    Flag { letter: 'u', name: "unicode", getter: |vm, call| flag(vm, call, Flags::unicode) },
    Flag { letter: 'v', name: "unicodeSets", getter: |vm, call| flag(vm, call, Flags::unicode_sets) },
    Flag { letter: 'y', name: "sticky", getter: |vm, call| flag(vm, call, Flags::sticky) },
];

static FLAG_GETTERS: [Member; 8] = {
    const fn getter(index: usize) -> Member {
        Member::getter(FLAGS[index].name, FLAGS[index].getter)
    }
    [getter(0), getter(1), getter(2), getter(3), getter(4), getter(5), getter(6), getter(7)]
};

pub static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::object("constructor", &REGEXP),
    Member::method("exec", 1, exec::exec),
    Member::getter("flags", flags),
    Member::group(&FLAG_GETTERS),
    Member::getter("source", source),
    Member::method("compile", 2, compile),
    Member::method("toString", 0, to_string),
    Member::method("test", 1, exec::test),
    Member::method("@@match", 1, symbols::match_),
    Member::method("@@matchAll", 1, match_all::create),
    Member::method("@@replace", 2, symbols::replace),
    Member::method("@@search", 1, symbols::search),
    Member::method("@@split", 2, symbols::split),
]);

pub(super) fn this_object<'a>(vm: &Vm, call: Call<'a>) -> Completion<&'a Object> {
    call.this().as_object().ok_or_else(|| vm.incompatible_receiver(call, "RegExp"))
}

/// `None` for the prototype itself, whose getters do not throw.
fn this_regexp<'a>(vm: &Vm, call: Call<'a>) -> Completion<Option<&'a RegExp>> {
    match call.this().payload() {
        None if call.this().as_object() != Some(&vm.intrinsic(&PROTOTYPE)) => {
            Err(vm.incompatible_receiver(call, "RegExp"))
        }
        regexp => Ok(regexp),
    }
}

fn flag(vm: &Vm, call: Call, is_set: fn(Flags) -> bool) -> Completion<Value> {
    Ok(this_regexp(vm, call)?.map(|regexp| is_set(regexp.flags()).into()).unwrap_or_default())
}

pub(super) fn flags(vm: &Vm, call: Call) -> Completion<Value> {
    let (object, mut letters) = (this_object(vm, call)?, String::new());
    if let Some(regex) = exec::State::of(vm).plain(vm, object) {
        return Ok(regex.flags().to_string().into());
    }
    for flag in &FLAGS {
        letters.extend(vm.get(object, &Key::from(flag.name))?.to_boolean().then_some(flag.letter));
    }
    Ok(letters.into())
}

impl RegExp {
    /// <https://tc39.es/ecma262/#sec-escaperegexppattern>
    pub fn source(&self, vm: &Vm) -> Completion<JsString> {
        let (pattern, mut text) = (self.pattern(), StringBuilder::new());
        let (mut is_escaped, mut is_in_class) = (false, false);
        for unit in pattern.units().iter() {
            let spelling = match char::from_u32(unit.into()) {
                Some('\n') => Some("n"),
                Some('\r') => Some("r"),
                Some('\u{2028}') => Some("u2028"),
                Some('\u{2029}') => Some("u2029"),
                Some('/') if !is_in_class => Some("/"),
                Some(bracket @ ('[' | ']')) if !is_escaped => {
                    is_in_class = bracket == '[';
                    None
                }
                _ => None,
            };
            match spelling {
                Some(spelling) => {
                    [if is_escaped { "" } else { "\\" }, spelling].iter().for_each(|part| text.push_str(part))
                }
                None => text.push_unit(unit),
            }
            is_escaped = !is_escaped && unit == u16::from(b'\\');
        }
        if text.is_empty() { Ok("(?:)".into()) } else { text.finish(vm) }
    }
}

fn source(vm: &Vm, call: Call) -> Completion<Value> {
    this_regexp(vm, call)?.map_or(Ok("(?:)".into()), |regexp| regexp.source(vm).map(Value::from))
}

fn to_string(vm: &Vm, call: Call) -> Completion<Value> {
    let (object, mut text) = (this_object(vm, call)?, StringBuilder::new());
    for part in [key!("source"), key!("flags")] {
        text.push_str("/");
        text.push(&vm.to_string(&vm.get(object, part)?)?);
    }
    text.finish(vm).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-regexp.prototype.compile>
fn compile(vm: &Vm, call: Call) -> Completion<Value> {
    let (regexp, object) = (vm.this_payload::<RegExp>(call, "RegExp")?, this_object(vm, call)?);
    let new = match call.arg(0).payload::<RegExp>() {
        Some(other) if call.arg(1).is_undefined() => other.clone(),
        Some(_) => return Err(vm.type_error("Cannot supply flags when constructing one RegExp from another")),
        None => RegExp::compile(vm, call.arg(0), call.arg(1))?,
    };
    regexp.pattern.set(&new.pattern());
    regexp.regex.replace(new.regex());
    vm.set(object, key!("lastIndex"), &0.into()).map(|()| object.into())
}
