//! Marks on objects that are not to be cloned or transferred as their kind usually is.

use pancake_eval::{Call, Completion, Field, Payload, Value, Vm, trace_fields};

use crate::api::class::{attach, attached};

struct Untransferable {}

trace_fields!(Untransferable {});

impl Payload for Untransferable {}

/// What is cloned in the object's place: the parts of a `Blob`, or `undefined` if nothing may be.
struct Substitute {
    parts: Field,
}

trace_fields!(Substitute { parts });

impl Payload for Substitute {}

fn mark<T: Payload>(vm: &Vm, call: Call, mark: T) -> Completion<Value> {
    if let Some(object) = call.arg(0).as_object() {
        attach(vm, object, mark);
    }
    Ok(Value::UNDEFINED)
}

pub fn mark_untransferable(vm: &Vm, call: Call) -> Completion<Value> {
    mark(vm, call, Untransferable {})
}

pub fn mark_uncloneable(vm: &Vm, call: Call) -> Completion<Value> {
    mark(vm, call, Substitute { parts: Field::default() })
}

pub fn mark_blob(vm: &Vm, call: Call) -> Completion<Value> {
    mark(vm, call, Substitute { parts: Field::new(call.arg(1)) })
}

pub fn is_untransferable(vm: &Vm, value: &Value) -> bool {
    attached::<Untransferable>(vm, value).is_object()
}

pub(super) fn substitute(vm: &Vm, value: &Value) -> Option<Value> {
    attached::<Substitute>(vm, value).payload::<Substitute>().map(|substitute| substitute.parts.get())
}
