//! `node:util`.

mod arguments;
mod debug;
pub mod equality;
mod system;
mod text;
pub mod types;
mod wrappers;

use pancake_eval::{Attributes, Call, Completion, Intrinsic, Member, Property, Value, Vm, key};

use self::equality::{Strictness, is_deep_equal};
use super::class::{export, lacking};
use super::{method, text_encoding};
use crate::console::{self, INSPECT, InspectOptions, text_value};
use crate::errors::{invalid_type, require_function, require_object};
use crate::modules::layer::forward;

pub static MODULE: Intrinsic = Intrinsic::object(&[
    method("_extend", 2, extend),
    method("aborted", 2, |vm, call| forward(vm, call, "aborted", "aborted")),
    method("callbackify", 1, wrappers::callbackify),
    method("debug", 2, debug::debuglog),
    method("debuglog", 2, debug::debuglog),
    method("deprecate", 3, wrappers::deprecate),
    method("format", 0, |vm, call| text_value(vm, console::format(vm, call.args())?)),
    method("formatWithOptions", 1, format_with_options),
    method("inherits", 2, inherits),
    export("inspect", &INSPECT),
    method("isArray", 1, |vm, call| Ok(vm.is_array(call.arg(0))?.into())),
    method("isDeepStrictEqual", 2, is_deep_strict_equal),
    method("parseArgs", 0, arguments::parse),
    export("promisify", &wrappers::PROMISIFY),
    method("stripVTControlCharacters", 1, text::strip_controls),
    method("styleText", 2, text::style_text),
    method("toUSVString", 1, |vm, call| Ok(vm.to_string(call.arg(0))?.to_string().into())),
    export("types", &types::MODULE),
    export("TextDecoder", &text_encoding::TEXT_DECODER),
    export("TextEncoder", &text_encoding::TEXT_ENCODER),
    Member::group(system::FUNCTIONS),
    Member::group(LACKING),
]);

const LACKING: &[Member] = &[lacking("diff"), lacking("getSystemErrorMap"), lacking("parseEnv")];

fn extend(vm: &Vm, call: Call) -> Completion<Value> {
    if let (Some(target), Some(source)) = (call.arg(0).as_object(), call.arg(1).as_object()) {
        vm.for_each_enumerable(source, |key| !key.is_symbol(), |key, value| vm.set(target, key, &value))?;
    }
    Ok(call.arg(0).clone())
}

fn format_with_options(vm: &Vm, call: Call) -> Completion<Value> {
    require_object(vm, "inspectOptions", call.arg(0))?;
    let options = || InspectOptions::current(vm)?.with(vm, call.arg(0));
    text_value(vm, console::format_with(vm, call.args_from(1), options)?)
}

fn is_deep_strict_equal(vm: &Vm, call: Call) -> Completion<Value> {
    let strictness =
        if call.arg(2).to_boolean() { Strictness::IgnoringPrototypes } else { Strictness::Strict };
    Ok(is_deep_equal(vm, call.arg(0), call.arg(1), strictness)?.into())
}

fn inherits(vm: &Vm, call: Call) -> Completion<Value> {
    let class = vm.to_object(require_function(vm, "ctor", call.arg(0))?)?;
    if call.arg(1).is_nullish() {
        return Err(invalid_type(vm, "superCtor", "of type function", call.arg(1)));
    }
    let inherited = vm.get_from_value(call.arg(1), key!("prototype"))?;
    if !inherited.is_object() && !inherited.is_null() {
        return Err(invalid_type(vm, "superCtor.prototype", "of type object", &inherited));
    }
    vm.define_or_throw(
        &class,
        key!("super_"),
        &Property::data(call.arg(1).clone(), Attributes::HIDDEN).into(),
    )?;
    let prototype = vm.to_object(&vm.get(&class, key!("prototype"))?)?;
    match vm.set_prototype_of(&prototype, inherited.as_object())? {
        true => Ok(Value::UNDEFINED),
        false => Err(vm.type_error("Cannot change the prototype of the class")),
    }
}
