//! The methods of `Iterator.prototype` that read an iterator to a result.

use pancake_eval::{Call, Completion, IteratorRecord, Member, Value, Vm};

use super::adapters::to_count;
use super::{closing_on_error, open, open_with_callback};
use crate::array;

pub(super) const METHODS: &[Member] = &[
    Member::method("reduce", 1, reduce),
    Member::method("toArray", 0, to_array),
    Member::method("forEach", 1, |vm, call| find_by_callback(vm, call, |_| false).map(|_| Value::UNDEFINED)),
    Member::method("some", 1, |vm, call| Ok(find_by_callback(vm, call, Value::to_boolean)?.is_some().into())),
    Member::method("every", 1, every),
    Member::method("find", 1, |vm, call| {
        Ok(find_by_callback(vm, call, Value::to_boolean)?.unwrap_or_default())
    }),
    Member::method("includes", 1, includes),
];

/// The first value that passes a test, which is also given its index. The source is then closed.
fn find(
    vm: &Vm,
    source: &IteratorRecord,
    test: impl Fn(&Value, u64) -> Completion<bool>,
) -> Completion<Option<Value>> {
    let mut index = 0;
    while let Some(value) = source.step(vm)? {
        if closing_on_error(vm, &source.iterator, test(&value, index))? {
            return vm.close_iterator(&source.iterator).map(|()| Some(value));
        }
        index += 1;
    }
    Ok(None)
}

fn find_by_callback(vm: &Vm, call: Call, is_match: fn(&Value) -> bool) -> Completion<Option<Value>> {
    find(vm, &open_with_callback(vm, call)?, |value, index| {
        Ok(is_match(&vm.call_with(call.arg(0), &Value::UNDEFINED, [value, &index.into()])?))
    })
}

fn every(vm: &Vm, call: Call) -> Completion<Value> {
    Ok(find_by_callback(vm, call, |verdict| !verdict.to_boolean())?.is_none().into())
}

/// <https://tc39.es/proposal-iterator-includes/>
fn includes(vm: &Vm, call: Call) -> Completion<Value> {
    let (source, skipped) = open(vm, call, || match call.arg(1).as_number() {
        Some(count) if count.trunc() == count => to_count(vm, count),
        None if call.arg(1).is_undefined() => Ok(0),
        _ => Err(vm.type_error(format!("{} is not an integer", vm.describe(call.arg(1))))),
    })?;
    let found = find(vm, &source, |value, index| Ok(index >= skipped && value.same_value_zero(call.arg(0))))?;
    Ok(found.is_some().into())
}

fn reduce(vm: &Vm, call: Call) -> Completion<Value> {
    let source = open_with_callback(vm, call)?;
    let (mut total, mut index) = match call.args().get(1) {
        Some(initial) => (initial.clone(), 0u64),
        None => (
            source
                .step(vm)?
                .ok_or_else(|| vm.type_error("Reduce of a done iterator with no initial value"))?,
            1,
        ),
    };
    source.for_each(vm, |value| {
        total = vm.call_with(call.arg(0), &Value::UNDEFINED, [&total, &value, &index.into()])?;
        index += 1;
        Ok(())
    })?;
    Ok(total)
}

fn to_array(vm: &Vm, call: Call) -> Completion<Value> {
    let ((source, ()), array) = (open(vm, call, || Ok(()))?, vm.new_array([]));
    source.for_each(vm, |value| array::append(vm, &array, &value))?;
    Ok(array.into())
}
