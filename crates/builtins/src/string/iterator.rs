//! <https://tc39.es/ecma262/#sec-string-iterator-objects>

use std::cell::Cell;

use pancake_eval::{
    Call, Completion, Field, Intrinsic, JsString, Member, Object, Payload, Value, Vm, trace_fields,
};

use crate::control::iterator;

static PROTOTYPE: Intrinsic =
    Intrinsic::object(&[Member::iterator_next(step), Member::tag("String Iterator")])
        .extending(&iterator::PROTOTYPE);

struct StringIterator {
    string: Field<JsString>,
    index: Cell<usize>,
}

trace_fields!(StringIterator { string });

impl Payload for StringIterator {}

pub(super) fn create(vm: &Vm, call: Call) -> Completion<Value> {
    let iterator = StringIterator { string: Field::new(&super::this_string(vm, call)?), index: Cell::new(0) };
    Ok(Object::with_payload(Some(&vm.intrinsic(&PROTOTYPE)), iterator).into())
}

fn step(vm: &Vm, this: &Value) -> Completion<Option<Value>> {
    let iterator: &StringIterator = iterator::receiver(vm, this, "String Iterator")?;
    let (string, start) = (iterator.string.get(), iterator.index.get());
    Ok(string.units().code_point_at(start).map(|code_point| {
        iterator.index.set(start + 1 + usize::from(code_point > 0xFFFF));
        string.slice(start..iterator.index.get()).into()
    }))
}
