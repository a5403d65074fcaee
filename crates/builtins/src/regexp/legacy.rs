//! `RegExp.$1`, `RegExp.lastMatch` and the like: views of the realm's last match.
//!
//! <https://github.com/tc39/proposal-regexp-legacy-features>

use std::ops::Range;

use pancake_eval::{Call, Completion, Handle, JsString, Member, Value, Vm};

use super::exec::{Captures, State};

pub(super) const PROPERTIES: &[Member] = &[
    Member::accessor("input", input, set_input),
    Member::accessor("$_", input, set_input),
    Member::getter("lastMatch", group::<0>),
    Member::getter("$&", group::<0>),
    Member::getter("lastParen", last_group),
    Member::getter("$+", last_group),
    Member::getter("leftContext", left_context),
    Member::getter("$`", left_context),
    Member::getter("rightContext", right_context),
    Member::getter("$'", right_context),
    Member::getter("$1", group::<1>),
    Member::getter("$2", group::<2>),
    Member::getter("$3", group::<3>),
    Member::getter("$4", group::<4>),
    Member::getter("$5", group::<5>),
    Member::getter("$6", group::<6>),
    Member::getter("$7", group::<7>),
    Member::getter("$8", group::<8>),
    Member::getter("$9", group::<9>),
];

fn state(vm: &Vm, call: Call) -> Completion<Handle<State>> {
    if call.this().as_object() != Some(&vm.intrinsic(&super::REGEXP)) {
        return Err(vm.type_error("The legacy properties of RegExp belong to RegExp itself"));
    }
    Ok(State::of(vm))
}

fn input(vm: &Vm, call: Call) -> Completion<Value> {
    Ok(state(vm, call)?.input.get().unwrap_or_else(JsString::empty).into())
}

fn set_input(vm: &Vm, call: Call) -> Completion<Value> {
    state(vm, call)?.input.set(&Some(vm.to_string(call.arg(0))?));
    Ok(Value::UNDEFINED)
}

/// The part of the last subject that `pick` chooses, given the captures and the subject's length.
fn part(vm: &Vm, call: Call, pick: impl Fn(&Captures, usize) -> Option<Range<usize>>) -> Completion<Value> {
    let state = state(vm, call)?;
    let part = state
        .subject
        .get()
        .and_then(|subject| Some(subject.slice(pick(&state.captures.borrow(), subject.len())?)));
    Ok(part.unwrap_or_else(JsString::empty).into())
}

fn group<const N: usize>(vm: &Vm, call: Call) -> Completion<Value> {
    part(vm, call, |captures, _| captures.get(N)?.clone())
}

fn last_group(vm: &Vm, call: Call) -> Completion<Value> {
    part(vm, call, |captures, _| captures[1..].last()?.clone())
}

fn left_context(vm: &Vm, call: Call) -> Completion<Value> {
    part(vm, call, |captures, _| Some(0..captures[0].as_ref()?.start))
}

fn right_context(vm: &Vm, call: Call) -> Completion<Value> {
    part(vm, call, |captures, length| Some(captures[0].as_ref()?.end..length))
}
