//! `AssertionError`.

use pancake_builtins::fundamental::error;
use pancake_eval::{Attributes, Call, Completion, Intrinsic, Member, Object, Value, Vm, key};

use super::{message, text_of};
use crate::api::class::printed_form;
use crate::console::{InspectOptions, inspect, is_error};
use crate::errors::require_object;

pub static ASSERTION_ERROR: Intrinsic =
    Intrinsic::constructor("AssertionError", 1, construct, &PROTOTYPE).extending(&error::ERROR);

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::object("constructor", &ASSERTION_ERROR),
    Member::method("toString", 0, to_string),
    printed_form(print),
])
.extending(&error::PROTOTYPE);

/// An assertion that does not hold.
pub struct Failure {
    pub actual: Value,
    pub expected: Value,
    pub operator: Value,
    /// What to say if the caller gave no message. Without it, the two values are described.
    pub explanation: Option<String>,
}

impl Failure {
    pub fn new(actual: &Value, expected: &Value, operator: &str) -> Failure {
        Failure {
            actual: actual.clone(),
            expected: expected.clone(),
            operator: operator.into(),
            explanation: None,
        }
    }

    pub fn explained(self, explanation: impl Into<String>) -> Failure {
        Failure { explanation: Some(explanation.into()), ..self }
    }

    /// Throws. A message that is itself an error is thrown in its place.
    pub fn raise(self, vm: &Vm, call: Call, message: &Value) -> Completion<Value> {
        if is_error(vm, message)? {
            return Err(vm.throw(message.clone()));
        }
        Err(vm.throw(self.into_error(vm, &vm.intrinsic(&PROTOTYPE), message, call.callee())?))
    }

    fn into_error(self, vm: &Vm, prototype: &Object, given: &Value, below: &Object) -> Completion<Object> {
        let custom = (!given.is_nullish()).then(|| Ok(vm.to_string(given)?.to_string())).transpose()?;
        let text = match self.explanation {
            Some(explanation) => custom.unwrap_or(explanation),
            None => {
                let operator = vm.to_string(&self.operator)?.to_string();
                message::describe(vm, &self.actual, &self.expected, &operator, custom)?
            }
        };
        let error = vm.new_bare_error(prototype);
        let heading = format!("AssertionError [ERR_ASSERTION]: {text}");
        error.insert(key!("message"), text, Attributes::HIDDEN);
        error.insert(key!("generatedMessage"), !given.to_boolean(), Attributes::ALL);
        error.insert(key!("name"), "AssertionError", Attributes::HIDDEN);
        vm.capture_stack(&error, Some(below))?;
        error.set_stack_heading(&heading);
        error.insert(key!("code"), "ERR_ASSERTION", Attributes::ALL);
        error.insert(key!("actual"), self.actual, Attributes::ALL);
        error.insert(key!("expected"), self.expected, Attributes::ALL);
        error.insert(key!("operator"), self.operator, Attributes::ALL);
        error.insert(key!("diff"), "simple", Attributes::ALL);
        Ok(error)
    }
}

fn construct(vm: &Vm, call: Call) -> Completion<Value> {
    let (class, options) = (vm.require_new(call)?, call.arg(0));
    let options = require_object(vm, "options", options)?;
    let get = |key| vm.get(options, key);
    let (actual, expected, operator) = (get(key!("actual"))?, get(key!("expected"))?, get(key!("operator"))?);
    let (prototype, below) = (vm.prototype_from_constructor(class, &PROTOTYPE)?, get(key!("stackStartFn"))?);
    let failure = Failure { actual, expected, operator, explanation: None };
    Ok(failure.into_error(vm, &prototype, &get(key!("message"))?, below.as_object().unwrap_or(class))?.into())
}

fn to_string(vm: &Vm, call: Call) -> Completion<Value> {
    let part = |key| text_of(vm, call.this(), key);
    Ok(format!("{} [{}]: {}", part(key!("name"))?, part(key!("code"))?, part(key!("message"))?).into())
}

/// The message has the values in full, so the properties are kept short.
fn print(vm: &Vm, call: Call) -> Completion<Value> {
    let options = InspectOptions::default().with(vm, call.arg(1))?;
    let brief =
        InspectOptions { depth: Some(0.0), custom_inspect: false, max_string_length: 512.0, ..options };
    Ok(inspect(vm, call.this(), &brief)?.into())
}
