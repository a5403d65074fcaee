//! <https://tc39.es/ecma262/#sec-error-objects>, with V8's additions for stack traces.

use pancake_eval::{Attributes, Call, Completion, Intrinsic, Member, Object, Property, Value, Vm, key};

use super::call_site::capture_stack;

pub static ERROR: Intrinsic =
    Intrinsic::constructor("Error", 1, |vm, call| construct(vm, call, &PROTOTYPE), &PROTOTYPE).with_members(
        &[
            Member::method("captureStackTrace", 2, capture_stack_trace),
            Member::method("isError", 1, is_error),
            Member::computed("stackTraceLimit", |_| Property::data(10, Attributes::ALL)),
        ],
    );

pub static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::object("constructor", &ERROR),
    Member::string("name", "Error"),
    Member::string("message", ""),
    Member::method("toString", 0, to_string),
]);

/// Declares the classes that extend `Error`, and lists them all as globals.
macro_rules! subclasses {
    ($($name:literal, $length:literal, $construct:ident: $class:ident, $prototype:ident;)*) => {
        $(
            pub static $class: Intrinsic =
                Intrinsic::constructor($name, $length, |vm, call| $construct(vm, call, &$prototype), &$prototype)
                    .extending(&ERROR);

            pub static $prototype: Intrinsic = Intrinsic::object(&[
                Member::object("constructor", &$class),
                Member::string("name", $name),
                Member::string("message", ""),
            ])
            .extending(&PROTOTYPE);
        )*

        pub(super) const GLOBALS: &[Member] = &[Member::object("Error", &ERROR), $(Member::object($name, &$class)),*];
    };
}

subclasses! {
    "AggregateError", 2, construct_aggregate: AGGREGATE_ERROR, AGGREGATE_ERROR_PROTOTYPE;
    "EvalError", 1, construct: EVAL_ERROR, EVAL_ERROR_PROTOTYPE;
    "RangeError", 1, construct: RANGE_ERROR, RANGE_ERROR_PROTOTYPE;
    "ReferenceError", 1, construct: REFERENCE_ERROR, REFERENCE_ERROR_PROTOTYPE;
    "SuppressedError", 3, construct_suppressed: SUPPRESSED_ERROR, SUPPRESSED_ERROR_PROTOTYPE;
    "SyntaxError", 1, construct: SYNTAX_ERROR, SYNTAX_ERROR_PROTOTYPE;
    "TypeError", 1, construct: TYPE_ERROR, TYPE_ERROR_PROTOTYPE;
    "URIError", 1, construct: URI_ERROR, URI_ERROR_PROTOTYPE;
}

/// The steps that all the constructors share.
fn create(
    vm: &Vm,
    call: Call,
    prototype: &'static Intrinsic,
    message: &Value,
    options: &Value,
) -> Completion<Object> {
    let new_target = call.new_target().unwrap_or(call.callee());
    let error = vm.new_bare_error(&vm.prototype_from_constructor(new_target, prototype)?);
    if !message.is_undefined() {
        error.insert(key!("message"), vm.to_string(message)?, Attributes::HIDDEN);
    }
    if let Some(options) = options.as_object()
        && vm.has_property(options, key!("cause"))?
    {
        error.insert(key!("cause"), vm.get(options, key!("cause"))?, Attributes::HIDDEN);
    }
    // A subclass's constructors are left out of the trace, unless `Reflect.construct` bypassed them.
    let is_running = new_target == call.callee() || vm.is_running(new_target);
    capture_stack(vm, &error, if is_running { new_target } else { call.callee() })?;
    Ok(error)
}

fn construct(vm: &Vm, call: Call, prototype: &'static Intrinsic) -> Completion<Value> {
    create(vm, call, prototype, call.arg(0), call.arg(1)).map(Value::from)
}

fn construct_aggregate(vm: &Vm, call: Call, prototype: &'static Intrinsic) -> Completion<Value> {
    let error = create(vm, call, prototype, call.arg(1), call.arg(2))?;
    error.insert(key!("errors"), vm.new_array(vm.iterable_to_list(call.arg(0))?), Attributes::HIDDEN);
    Ok(error.into())
}

fn construct_suppressed(vm: &Vm, call: Call, prototype: &'static Intrinsic) -> Completion<Value> {
    let error = create(vm, call, prototype, call.arg(2), &Value::UNDEFINED)?;
    error.insert(key!("error"), call.arg(0).clone(), Attributes::HIDDEN);
    error.insert(key!("suppressed"), call.arg(1).clone(), Attributes::HIDDEN);
    Ok(error.into())
}

/// An `AggregateError` of the current realm. `errors` is an array.
pub fn new_aggregate_error(vm: &Vm, errors: Object, message: &str) -> Completion<Object> {
    let error = vm.new_bare_error(&vm.intrinsic(&AGGREGATE_ERROR_PROTOTYPE));
    error.insert(key!("message"), message, Attributes::HIDDEN);
    error.insert(key!("errors"), errors, Attributes::HIDDEN);
    vm.capture_stack(&error, None)?;
    Ok(error)
}

fn is_error(_: &Vm, call: Call) -> Completion<Value> {
    Ok(call.arg(0).as_object().is_some_and(|object| object.is_error()).into())
}

/// <https://v8.dev/docs/stack-trace-api#stack-trace-collection-for-custom-exceptions>
fn capture_stack_trace(vm: &Vm, call: Call) -> Completion<Value> {
    let object = call.arg(0).as_object();
    let object =
        object.ok_or_else(|| vm.type_error(format!("Invalid argument {}", vm.describe(call.arg(0)))))?;
    let below = call.arg(1).as_object().filter(|below| below.is_callable()).unwrap_or(call.callee());
    capture_stack(vm, object, below)?;
    Ok(Value::UNDEFINED)
}

/// <https://tc39.es/ecma262/#sec-error.prototype.tostring>
fn to_string(vm: &Vm, call: Call) -> Completion<Value> {
    let error = call.this().as_object().ok_or_else(|| vm.incompatible_receiver(call, "Error"))?;
    vm.error_to_string(error).map(Value::from)
}
