//! <https://tc39.es/ecma262/#sec-regexp-regular-expression-objects>: making them.

mod compiled;
mod escape;
mod exec;
mod legacy;
mod match_all;
mod prototype;
mod symbols;

use std::cell::RefCell;
use std::rc::Rc;

use pancake_eval::{
    Attributes, Call, Completion, Field, Intrinsic, JsString, Member, Object, Payload, Value, Vm, WellKnown,
    key, trace_fields,
};
use pancake_regexp::Flags;

use compiled::Compiled;
use exec::State;
pub use prototype::PROTOTYPE;

pub(crate) const GLOBALS: &[Member] = &[Member::object("RegExp", &REGEXP)];

pub static REGEXP: Intrinsic = Intrinsic::constructor("RegExp", 2, construct, &PROTOTYPE).with_members(&[
    Member::group(legacy::PROPERTIES),
    Member::method("escape", 1, escape::escape),
    crate::SPECIES,
]);

/// The payload of a regular expression. `lastIndex` is its first property.
#[derive(Clone)]
pub struct RegExp {
    pattern: Field<JsString>,
    /// `compile` can replace it.
    regex: RefCell<Rc<Compiled>>,
}

trace_fields!(RegExp { pattern });

impl Payload for RegExp {}

impl RegExp {
    pub fn flags(&self) -> Flags {
        self.regex.borrow().flags()
    }

    /// As it was given. `source` has it escaped for a literal.
    pub fn pattern(&self) -> JsString {
        self.pattern.get()
    }

    fn regex(&self) -> Rc<Compiled> {
        self.regex.borrow().clone()
    }

    /// <https://tc39.es/ecma262/#sec-regexpinitialize>
    fn compile(vm: &Vm, pattern: &Value, flags: &Value) -> Completion<RegExp> {
        let text =
            |value: &Value| if value.is_undefined() { Ok(JsString::empty()) } else { vm.to_string(value) };
        let (pattern, flags) = (text(pattern)?, text(flags)?.to_string());
        let flags = Flags::parse(&flags).ok_or_else(|| {
            vm.syntax_error(format!("Invalid flags supplied to RegExp constructor '{flags}'"))
        })?;
        Ok(RegExp {
            regex: RefCell::new(State::of(vm).cache.compile(vm, pattern.units().to_utf16(), flags)?),
            pattern: Field::new(&pattern),
        })
    }

    fn into_object(self, prototype: &Object) -> Object {
        let object = Object::with_payload(Some(prototype), self);
        object.insert(key!("lastIndex"), 0, Attributes::WRITABLE);
        object
    }

    /// An object of the current realm's own class.
    fn into_plain_object(self, vm: &Vm) -> Object {
        let model = self.clone();
        State::of(vm).instances.new_object(
            || model.into_object(&vm.intrinsic(&PROTOTYPE)),
            self,
            &[&0.into()],
        )
    }
}

/// <https://tc39.es/ecma262/#sec-regexpcreate>
pub fn create(vm: &Vm, pattern: &Value, flags: &Value) -> Completion<Object> {
    Ok(RegExp::compile(vm, pattern, flags)?.into_plain_object(vm))
}

pub(crate) fn create_literal(vm: &Vm, pattern: &JsString, flags: &JsString) -> Completion<Object> {
    create(vm, pattern.as_value(), flags.as_value())
}

pub(crate) fn copy_literal(vm: &Vm, literal: &Object) -> Object {
    literal.payload::<RegExp>().expect("`create_literal` made it").clone().into_plain_object(vm)
}

/// <https://tc39.es/ecma262/#sec-isregexp>
pub(crate) fn is_regexp(vm: &Vm, value: &Value) -> Completion<bool> {
    let Some(object) = value.as_object() else { return Ok(false) };
    let matcher = vm.get(object, WellKnown::Match.key())?;
    Ok(if matcher.is_undefined() { object.payload::<RegExp>().is_some() } else { matcher.to_boolean() })
}

/// <https://tc39.es/ecma262/#sec-regexp-pattern-flags>
fn construct(vm: &Vm, call: Call) -> Completion<Value> {
    let (pattern, flags) = (call.arg(0), call.arg(1));
    let is_regexp = is_regexp(vm, pattern)?;
    if call.new_target().is_none()
        && is_regexp
        && flags.is_undefined()
        && vm.get_from_value(pattern, key!("constructor"))?.same_value(call.callee().as_value())
    {
        return Ok(pattern.clone());
    }
    let given = (!flags.is_undefined()).then(|| Ok(flags.clone()));
    let (pattern, flags) = match pattern.payload::<RegExp>() {
        Some(other) => {
            (other.pattern().into(), given.unwrap_or_else(|| Ok(other.flags().to_string().into()))?)
        }
        None if is_regexp => (
            vm.get_from_value(pattern, key!("source"))?,
            given.unwrap_or_else(|| vm.get_from_value(pattern, key!("flags")))?,
        ),
        None => (pattern.clone(), flags.clone()),
    };
    let Some(new_target) = call.new_target().filter(|&target| target != call.callee()) else {
        return create(vm, &pattern, &flags).map(Value::from);
    };
    let prototype = vm.prototype_from_constructor(new_target, &PROTOTYPE)?;
    Ok(RegExp::compile(vm, &pattern, &flags)?.into_object(&prototype).into())
}
