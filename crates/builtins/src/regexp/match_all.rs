//! <https://tc39.es/ecma262/#sec-regexp-string-iterator-objects>

use pancake_eval::{
    Call, Completion, Field, Intrinsic, JsString, Member, Object, Payload, Value, Vm, trace_fields,
};

use super::REGEXP;
use super::exec::State;
use super::symbols::Letters;
use crate::control::iterator;

static PROTOTYPE: Intrinsic =
    Intrinsic::object(&[Member::iterator_next(step), Member::tag("RegExp String Iterator")])
        .extending(&iterator::PROTOTYPE);

struct Matches {
    /// `None` once it has ended.
    matcher: Field<Option<Object>>,
    subject: Field<JsString>,
    is_global: bool,
    is_unicode: bool,
}

trace_fields!(Matches { matcher, subject });

impl Payload for Matches {}

/// <https://tc39.es/ecma262/#sec-regexp-prototype-%symbol.matchall%>
pub(super) fn create(vm: &Vm, call: Call) -> Completion<Value> {
    let (object, subject) = (super::prototype::this_object(vm, call)?, vm.to_string(call.arg(0))?);
    let (class, flags) = (vm.species_constructor(object, &REGEXP)?, Letters::of(vm, object)?);
    let (matcher, state) =
        (vm.construct(class.as_value(), &[object.into(), Value::from(&flags.0)])?, State::of(vm));
    state.set_last_index(vm, &matcher, state.last_index(vm, object)?)?;
    let (matcher, subject) = (Field::new(&Some(matcher)), Field::new(&subject));
    let matches = Matches { matcher, subject, is_global: flags.has(b'g'), is_unicode: flags.is_unicode() };
    Ok(Object::with_payload(Some(&vm.intrinsic(&PROTOTYPE)), matches).into())
}

fn step(vm: &Vm, this: &Value) -> Completion<Option<Value>> {
    let matches: &Matches = iterator::receiver(vm, this, "RegExp String Iterator")?;
    let Some(matcher) = matches.matcher.get() else { return Ok(None) };
    let (state, subject) = (State::of(vm), matches.subject.get());
    let result = state.exec(vm, &matcher, &subject)?;
    match result.as_ref().filter(|_| matches.is_global) {
        Some(result) => drop(state.step_past(vm, &matcher, result, &subject, matches.is_unicode)?),
        None => matches.matcher.set(&None),
    }
    Ok(result.map(Value::from))
}
