//! <https://tc39.es/ecma262/#sec-async-from-sync-iterator-objects>. No program can get hold of one.

use pancake_eval::{
    Call, Completion, Core, Field, Handle, Intrinsic, Member, NativeFn, Object, Payload, Value, Vm, key,
    trace_fields,
};

use super::generator::ASYNC_ITERATOR_PROTOTYPE;
use super::promise::settled;

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::method("next", 1, |vm, call| rejecting(vm, call, next)),
    Member::method("return", 1, |vm, call| rejecting(vm, call, close)),
    Member::method("throw", 1, |vm, call| rejecting(vm, call, throw)),
])
.extending(&ASYNC_ITERATOR_PROTOTYPE);

struct AsyncFromSync {
    iterator: Field<Object>,
    next: Field,
}

trace_fields!(AsyncFromSync { iterator, next });

impl Payload for AsyncFromSync {}

pub(crate) fn create(vm: &Vm, iterator: &Object, next: &Value) -> Object {
    let wrapper = AsyncFromSync { iterator: Field::new(iterator), next: Field::new(next) };
    Object::with_payload(Some(&vm.intrinsic(&PROTOTYPE)), wrapper)
}

/// Runs a method that gives a promise, and turns what it throws into a rejected one.
fn rejecting(
    vm: &Vm,
    call: Call,
    method: fn(&Vm, &AsyncFromSync, &[Value]) -> Completion<Value>,
) -> Completion<Value> {
    let outcome =
        vm.this_payload(call, "AsyncFromSyncIterator").and_then(|this| method(vm, this, call.args()));
    outcome.or_else(|thrown| settled(vm, Err(thrown)))
}

fn next(vm: &Vm, this: &AsyncFromSync, arguments: &[Value]) -> Completion<Value> {
    let iterator = this.iterator.get();
    unwrap(vm, &vm.call(&this.next.get(), iterator.as_value(), arguments)?, Some(&iterator))
}

fn close(vm: &Vm, this: &AsyncFromSync, arguments: &[Value]) -> Completion<Value> {
    let iterator = Value::from(this.iterator.get());
    match vm.get_method(&iterator, key!("return"))? {
        Some(method) => unwrap(vm, &vm.call(&method, &iterator, arguments)?, None),
        None => {
            settled(vm, Ok(vm.iterator_result(&arguments.first().cloned().unwrap_or_default(), true).into()))
        }
    }
}

fn throw(vm: &Vm, this: &AsyncFromSync, arguments: &[Value]) -> Completion<Value> {
    let iterator = this.iterator.get();
    let Some(method) = vm.get_method(iterator.as_value(), key!("throw"))? else {
        vm.close_iterator(&iterator)?;
        return Err(vm.type_error("The iterator does not provide a 'throw' method"));
    };
    unwrap(vm, &vm.call(&method, iterator.as_value(), arguments)?, Some(&iterator))
}

/// <https://tc39.es/ecma262/#sec-asyncfromsynciteratorcontinuation>. The iterator `to_close` is closed
/// if the value is a rejection.
fn unwrap(vm: &Vm, result: &Value, to_close: Option<&Object>) -> Completion<Value> {
    let result = vm.require_iterator_result(result)?;
    let is_done = vm.get(result, key!("done"))?.to_boolean();
    let (value, to_close) = (vm.get(result, key!("value"))?, to_close.filter(|_| !is_done));
    let value = match (vm.promise_resolve(vm.core(Core::Promise).as_value(), &value), to_close) {
        (Err(thrown), Some(iterator)) => return Err(vm.close_iterator_after(iterator, thrown)),
        (value, _) => value?,
    };
    let wrap: NativeFn = if is_done { wrap::<true> } else { wrap::<false> };
    let on_rejected = to_close.map(|iterator| {
        Value::from(vm.new_closure(key!(""), 1, close_and_rethrow, &Handle::new(Field::new(iterator))))
    });
    let (on_fulfilled, capability) = (vm.new_function(key!(""), 1, wrap), vm.new_own_capability());
    vm.perform_then(&value, on_fulfilled.as_value(), &on_rejected.unwrap_or_default(), Some(&capability));
    Ok(capability.promise().into())
}

fn wrap<const DONE: bool>(vm: &Vm, call: Call) -> Completion<Value> {
    Ok(vm.iterator_result(call.arg(0), DONE).into())
}

fn close_and_rethrow(vm: &Vm, call: Call) -> Completion<Value> {
    Err(vm.close_iterator_after(&call.captures::<Field<Object>>().get(), vm.throw(call.arg(0).clone())))
}
