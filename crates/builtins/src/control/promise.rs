//! <https://tc39.es/ecma262/#sec-promise-objects>. The evaluator has the states and the jobs.

use pancake_eval::{
    Call, Completion, Field, Handle, Intrinsic, Member, NativeFn, Object, Promise, Value, Vm, key,
    trace_fields,
};

use super::combinators;

pub static PROMISE: Intrinsic = Intrinsic::constructor("Promise", 1, construct, &PROTOTYPE).with_members(&[
    Member::group(combinators::METHODS),
    Member::method("resolve", 1, resolve),
    Member::method("withResolvers", 0, with_resolvers),
    Member::method("reject", 1, reject),
    Member::method("try", 1, attempt),
    crate::SPECIES,
]);

pub static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::object("constructor", &PROMISE),
    Member::method("then", 2, then),
    Member::method("catch", 1, catch),
    Member::method("finally", 1, finally),
    Member::tag("Promise"),
]);

fn construct(vm: &Vm, call: Call) -> Completion<Value> {
    let new_target = call.new_target();
    let new_target =
        new_target.ok_or_else(|| vm.type_error("Promise constructor cannot be invoked without 'new'"))?;
    let executor = call.arg(0);
    if !executor.is_callable() {
        return Err(vm.type_error(format!("Promise resolver {} is not a function", vm.describe(executor))));
    }
    let promise = if new_target == call.callee() {
        vm.new_promise()
    } else {
        Object::with_payload(
            Some(&vm.prototype_from_constructor(new_target, &PROTOTYPE)?),
            Promise::default(),
        )
    };
    let (resolve, reject) = vm.resolving_functions(&promise);
    if let Err(reason) = vm.attempt(vm.call_with(executor, &Value::UNDEFINED, [&resolve, &reject]))? {
        vm.call_with(&reject, &Value::UNDEFINED, [&reason])?;
    }
    Ok(promise.into())
}

pub(super) fn resolve(vm: &Vm, call: Call) -> Completion<Value> {
    crate::fundamental::require_object(vm, call.this(), "PromiseResolve")?;
    vm.promise_resolve(call.this(), call.arg(0)).map(Value::from)
}

fn reject(vm: &Vm, call: Call) -> Completion<Value> {
    let capability = vm.new_capability(call.this())?;
    capability.reject(vm, call.arg(0))?;
    Ok(capability.promise().into())
}

/// `Promise.try`
fn attempt(vm: &Vm, call: Call) -> Completion<Value> {
    let capability = vm.new_capability(call.this())?;
    capability.settle(vm, vm.call(call.arg(0), &Value::UNDEFINED, call.args_from(1)))?;
    Ok(capability.promise().into())
}

fn with_resolvers(vm: &Vm, call: Call) -> Completion<Value> {
    let (mut capability, result) = (vm.new_capability(call.this())?, vm.new_object());
    let (resolve, reject) = capability.functions(vm);
    vm.create_data_property(&result, key!("promise"), capability.promise().as_value())?;
    vm.create_data_property(&result, key!("resolve"), &resolve)?;
    vm.create_data_property(&result, key!("reject"), &reject)?;
    Ok(result.into())
}

/// A promise of the current realm, resolved with a value or rejected with what was thrown.
pub(super) fn settled(vm: &Vm, outcome: Completion<Value>) -> Completion<Value> {
    let capability = vm.new_own_capability();
    capability.settle(vm, outcome)?;
    Ok(capability.promise().into())
}

fn as_promise(value: &Value) -> Option<&Object> {
    value.as_object().filter(|object| object.payload::<Promise>().is_some())
}

pub(crate) fn then(vm: &Vm, call: Call) -> Completion<Value> {
    let promise = as_promise(call.this()).ok_or_else(|| vm.incompatible_receiver(call, "Promise"))?;
    let result = if vm.is_plain_promise(call.this()) {
        vm.new_own_capability()
    } else {
        vm.new_capability(vm.species_constructor(promise, &PROMISE)?.as_value())?
    };
    vm.perform_then(promise, call.arg(0), call.arg(1), Some(&result));
    Ok(result.promise().into())
}

fn catch(vm: &Vm, call: Call) -> Completion<Value> {
    vm.call_method(call.this(), key!("then"), &[Value::UNDEFINED, call.arg(0).clone()])
}

struct Finally {
    callback: Field,
    class: Field<Object>,
}

trace_fields!(Finally { callback, class });

/// <https://tc39.es/ecma262/#sec-promise.prototype.finally>
fn finally(vm: &Vm, call: Call) -> Completion<Value> {
    let promise = call.this().as_object().ok_or_else(|| vm.incompatible_receiver(call, "Promise"))?;
    let (class, callback) = (vm.species_constructor(promise, &PROMISE)?, call.arg(0));
    if !callback.is_callable() {
        return vm.call_method(call.this(), key!("then"), &[callback.clone(), callback.clone()]);
    }
    let captures = Handle::new(Finally { callback: Field::new(callback), class: Field::new(&class) });
    let handlers: [NativeFn; 2] = [
        |vm, call| run_finally(vm, call, |_, call| Ok(call.captures::<Field>().get())),
        |vm, call| run_finally(vm, call, |vm, call| Err(vm.throw(call.captures::<Field>().get()))),
    ];
    let handlers = handlers.map(|body| vm.new_closure(key!(""), 1, body, &captures).into());
    vm.call_method(call.this(), key!("then"), &handlers)
}

/// Runs the callback, waits for its result, and then has `pass_on` repeat the original outcome.
fn run_finally(vm: &Vm, call: Call, pass_on: NativeFn) -> Completion<Value> {
    let Finally { callback, class } = call.captures();
    let result = vm.call_with(&callback.get(), &Value::UNDEFINED, [])?;
    let promise = vm.promise_resolve(class.get().as_value(), &result)?;
    let pass_on = vm.new_closure(key!(""), 0, pass_on, &Handle::new(Field::new(call.arg(0))));
    vm.call_method(promise.as_value(), key!("then"), &[pass_on.into()])
}
