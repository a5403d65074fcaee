//! <https://tc39.es/ecma262/#sec-boolean-objects>

use pancake_eval::{Call, Completion, Intrinsic, Member, Value, Vm, Wrapper, key};

pub static BOOLEAN: Intrinsic = Intrinsic::constructor("Boolean", 1, construct, &PROTOTYPE);

pub static PROTOTYPE: Intrinsic = Intrinsic::wrapper(
    || Value::FALSE,
    &[
        Member::object("constructor", &BOOLEAN),
        Member::method("toString", 0, to_string),
        Member::method("valueOf", 0, value_of),
    ],
);

fn construct(vm: &Vm, call: Call) -> Completion<Value> {
    let value = call.arg(0).to_boolean().into();
    let Some(new_target) = call.new_target() else { return Ok(value) };
    Ok(Wrapper::create(&vm.prototype_from_constructor(new_target, &PROTOTYPE)?, &value).into())
}

/// <https://tc39.es/ecma262/#sec-thisbooleanvalue>
fn this_boolean(vm: &Vm, call: Call) -> Completion<bool> {
    Wrapper::unwrap(call.this()).as_boolean().ok_or_else(|| vm.incompatible_receiver(call, "Boolean"))
}

fn to_string(vm: &Vm, call: Call) -> Completion<Value> {
    Ok(if this_boolean(vm, call)? { key!("true") } else { key!("false") }.to_value())
}

fn value_of(vm: &Vm, call: Call) -> Completion<Value> {
    this_boolean(vm, call).map(Value::from)
}
