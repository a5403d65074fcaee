//! <https://tc39.es/ecma262/#sec-array-iterator-objects>, for typed arrays too.

use std::cell::Cell;

use pancake_eval::{
    Call, Completion, Core, Field, Intrinsic, Member, Object, Payload, Value, Vm, trace_fields,
};

use super::elements::Flavor;
use crate::control::iterator::{self, IterationKind};

pub static PROTOTYPE: Intrinsic =
    Intrinsic::object(&[Member::object("next", &NEXT), Member::tag("Array Iterator")])
        .extending(&iterator::PROTOTYPE);

pub static NEXT: Intrinsic = Intrinsic::iterator_next(step);

pub struct ArrayIterator {
    /// `None` once it has ended.
    array: Field<Option<Object>>,
    index: Cell<u64>,
    kind: IterationKind,
}

trace_fields!(ArrayIterator { array });

impl Payload for ArrayIterator {}

/// <https://tc39.es/ecma262/#sec-createarrayiterator>
pub fn create(vm: &Vm, array: Object, kind: IterationKind) -> Value {
    let iterator = ArrayIterator { array: Field::new(&Some(array)), index: Cell::new(0), kind };
    Object::with_payload(Some(&vm.core(Core::ArrayIteratorPrototype)), iterator).into()
}

pub(crate) fn keys<F: Flavor>(vm: &Vm, call: Call) -> Completion<Value> {
    Ok(create(vm, F::object(vm, call)?, IterationKind::Keys))
}

pub(crate) fn values<F: Flavor>(vm: &Vm, call: Call) -> Completion<Value> {
    Ok(create(vm, F::object(vm, call)?, IterationKind::Values))
}

pub(crate) fn entries<F: Flavor>(vm: &Vm, call: Call) -> Completion<Value> {
    Ok(create(vm, F::object(vm, call)?, IterationKind::Entries))
}

fn step(vm: &Vm, this: &Value) -> Completion<Option<Value>> {
    let iterator: &ArrayIterator = iterator::receiver(vm, this, "Array Iterator")?;
    let Some(array) = iterator.array.get() else { return Ok(None) };
    let index = iterator.index.get();
    let length = match array.as_typed_array() {
        Some(typed) => typed.length().ok_or_else(|| {
            vm.type_error("Cannot perform Array Iterator.prototype.next on a detached ArrayBuffer")
        })? as u64,
        None => vm.length_of_array_like(&array)?,
    };
    if index >= length {
        iterator.array.set(&None);
        return Ok(None);
    }
    iterator.index.set(index + 1);
    Ok(Some(match iterator.kind {
        IterationKind::Keys => index.into(),
        IterationKind::Values => vm.get_index(&array, index)?,
        IterationKind::Entries => vm.new_array([index.into(), vm.get_index(&array, index)?]).into(),
    }))
}
