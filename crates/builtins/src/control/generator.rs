//! The constructors and prototypes of the functions that suspend, and of the objects that they make.

use pancake_eval::{
    AsyncGenerator, Attributes, Call, Completion, Core, Generator, GeneratorStep, Intrinsic, Member,
    Resumption, Value, Vm, key,
};

use super::iterator;
use crate::fundamental::function::{self, FUNCTION, create_dynamic};

/// Declares a subclass of `Function`, and its prototype with any further members.
macro_rules! function_class {
    ($name:literal, $keyword:literal: $class:ident, $prototype:ident $(, $member:expr)?) => {
        static $class: Intrinsic =
            Intrinsic::constructor($name, 1, |vm, call| create_dynamic(vm, call, $keyword, &$prototype), &$prototype)
                .extending(&FUNCTION);

        pub static $prototype: Intrinsic =
            Intrinsic::object(&[$($member,)? read_only("constructor", &$class), Member::tag($name)])
                .extending(&function::PROTOTYPE);
    };
}

const fn read_only(name: &'static str, object: &'static Intrinsic) -> Member {
    Member::object(name, object).with(Attributes::CONFIGURABLE)
}

function_class! { "AsyncFunction", "async function": ASYNC_FUNCTION, ASYNC_FUNCTION_PROTOTYPE }

function_class! {
    "GeneratorFunction", "function*": GENERATOR_FUNCTION, GENERATOR_FUNCTION_PROTOTYPE,
    read_only("prototype", &GENERATOR_PROTOTYPE)
}

function_class! {
    "AsyncGeneratorFunction", "async function*": ASYNC_GENERATOR_FUNCTION, ASYNC_GENERATOR_FUNCTION_PROTOTYPE,
    read_only("prototype", &ASYNC_GENERATOR_PROTOTYPE)
}

pub static GENERATOR_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    read_only("constructor", &GENERATOR_FUNCTION_PROTOTYPE),
    Member::next_with_step(1, |vm, call| resume(vm, call, Resumption::Next), step),
    Member::method("return", 1, |vm, call| resume(vm, call, Resumption::Return)),
    Member::method("throw", 1, |vm, call| resume(vm, call, Resumption::Throw)),
    Member::tag("Generator"),
])
.extending(&iterator::PROTOTYPE);

pub static ASYNC_GENERATOR_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    read_only("constructor", &ASYNC_GENERATOR_FUNCTION_PROTOTYPE),
    Member::method("next", 1, |vm, call| request(vm, call, Resumption::Next)),
    Member::method("return", 1, |vm, call| request(vm, call, Resumption::Return)),
    Member::method("throw", 1, |vm, call| request(vm, call, Resumption::Throw)),
    Member::tag("AsyncGenerator"),
])
.extending(&ASYNC_ITERATOR_PROTOTYPE);

pub static ASYNC_ITERATOR_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::method("@@asyncIterator", 0, crate::return_this),
    Member::method("@@asyncDispose", 0, async_dispose),
]);

fn resume(vm: &Vm, call: Call, how: Resumption) -> Completion<Value> {
    Ok(match vm.this_payload::<Generator>(call, "Generator")?.resume(vm, how, call.arg(0))? {
        GeneratorStep::Yielded(value) => vm.iterator_result(&value, false).into(),
        GeneratorStep::Delegated(result) => result,
        GeneratorStep::Returned(value) => vm.iterator_result(&value, true).into(),
    })
}

fn step(vm: &Vm, this: &Value) -> Completion<Option<Value>> {
    match iterator::receiver::<Generator>(vm, this, "Generator")?.resume(
        vm,
        Resumption::Next,
        &Value::UNDEFINED,
    )? {
        GeneratorStep::Yielded(value) => Ok(Some(value)),
        GeneratorStep::Delegated(result) if !vm.get_from_value(&result, key!("done"))?.to_boolean() => {
            vm.get_from_value(&result, key!("value")).map(Some)
        }
        GeneratorStep::Delegated(_) | GeneratorStep::Returned(_) => Ok(None),
    }
}

fn request(vm: &Vm, call: Call, how: Resumption) -> Completion<Value> {
    match vm.this_payload::<AsyncGenerator>(call, "AsyncGenerator") {
        Ok(generator) => generator.request(vm, call.this(), how, call.arg(0)).map(Value::from),
        Err(thrown) => super::promise::settled(vm, Err(thrown)),
    }
}

/// <https://tc39.es/ecma262/#sec-%asynciteratorprototype%-%symbol.asyncdispose%>
fn async_dispose(vm: &Vm, call: Call) -> Completion<Value> {
    let close = || {
        let Some(result) = iterator::call_return(vm, call.this())? else { return Ok(None) };
        vm.promise_resolve(vm.core(Core::Promise).as_value(), &result).map(Some)
    };
    match close() {
        Ok(Some(closing)) => {
            let (result, forget) =
                (vm.new_own_capability(), vm.new_function(key!(""), 1, |_, _| Ok(Value::UNDEFINED)));
            vm.perform_then(&closing, forget.as_value(), &Value::UNDEFINED, Some(&result));
            Ok(result.promise().into())
        }
        outcome => super::promise::settled(vm, outcome.map(|_| Value::UNDEFINED)),
    }
}
