//! <https://tc39.es/ecma262/#sec-function-objects>

use pancake_eval::{
    Attributes, Call, Completion, Intrinsic, JsString, Member, NativeFunction, Property, Realm, Value, Vm,
    key,
};

use super::object;

pub static FUNCTION: Intrinsic = Intrinsic::constructor(
    "Function",
    1,
    |vm, call| create_dynamic(vm, call, "function", &PROTOTYPE),
    &PROTOTYPE,
);

pub static PROTOTYPE: Intrinsic =
    Intrinsic::function("", 0, |_, _| Ok(Value::UNDEFINED)).extending(&object::PROTOTYPE).with_members(&[
        Member::computed("arguments", restricted_property),
        Member::computed("caller", restricted_property),
        Member::object("constructor", &FUNCTION),
        Member::method("apply", 2, apply),
        Member::method("bind", 1, bind),
        Member::method("call", 1, |vm, call| vm.call(call.this(), call.arg(0), call.args_from(1))),
        Member::method("toString", 0, to_string),
        Member::object("@@hasInstance", &HAS_INSTANCE).with(Attributes::NONE),
    ]);

pub static HAS_INSTANCE: Intrinsic = Intrinsic::function("[Symbol.hasInstance]", 1, |vm, call| {
    vm.ordinary_has_instance(call.this(), call.arg(0)).map(Value::from)
});

pub static THROW_TYPE_ERROR: Intrinsic = Intrinsic::function("", 0, throw_type_error).frozen();

/// <https://tc39.es/ecma262/#sec-createdynamicfunction>
pub(crate) fn create_dynamic(
    vm: &Vm,
    call: Call,
    keyword: &str,
    default_prototype: &'static Intrinsic,
) -> Completion<Value> {
    let function = vm.compile_dynamic_function(keyword, call.args())?;
    if let Some(new_target) = call.new_target().filter(|&target| target != call.callee()) {
        function.ordinary_set_prototype(Some(&vm.prototype_from_constructor(new_target, default_prototype)?));
    }
    Ok(function.into())
}

fn restricted_property(realm: &Realm) -> Property {
    let thrower = Value::from(realm.intrinsic(&THROW_TYPE_ERROR));
    Property::accessor(thrower.clone(), thrower, Attributes::CONFIGURABLE)
}

/// Old code reads `caller` and `arguments` of sloppy functions, so for those it gives `undefined`.
fn throw_type_error(vm: &Vm, call: Call) -> Completion<Value> {
    let constructor = call.this().as_object().filter(|function| function.is_constructor());
    if constructor.and_then(|function| function.function_info()).is_some_and(|info| !info.is_strict) {
        return Ok(Value::UNDEFINED);
    }
    Err(vm.type_error(
        "'caller', 'callee', and 'arguments' properties may not be accessed on strict mode functions or the \
         arguments objects for calls to them",
    ))
}

fn apply(vm: &Vm, call: Call) -> Completion<Value> {
    vm.require_callable(call.this())?;
    if call.arg(1).is_nullish() {
        vm.call_with(call.this(), call.arg(0), [])
    } else {
        vm.apply(call.this(), call.arg(0), call.arg(1))
    }
}

/// <https://tc39.es/ecma262/#sec-function.prototype.bind>
fn bind(vm: &Vm, call: Call) -> Completion<Value> {
    let target = call.this().as_object().filter(|target| target.is_callable());
    let target = target.ok_or_else(|| vm.type_error("Bind must be called on a function"))?;
    let (prototype, arguments) = (vm.get_prototype_of(target)?, call.args_from(1));
    let mut length = 0.0;
    if vm.has_own_property(target, key!("length"))? {
        length = vm.get(target, key!("length"))?.as_number().unwrap_or(0.0).trunc() - arguments.len() as f64;
    }
    let length = if length > 0.0 { length } else { 0.0 };
    let name = vm.get(target, key!("name"))?.as_string().cloned().unwrap_or_else(JsString::empty);
    let name = JsString::from("bound ").concat(vm, &name)?;
    Ok(vm.new_bound_function(target, prototype.as_ref(), (call.arg(0), arguments), (&name, length)).into())
}

fn to_string(vm: &Vm, call: Call) -> Completion<Value> {
    let function = call.this().as_object().filter(|function| function.is_callable());
    let function = function
        .ok_or_else(|| vm.type_error("Function.prototype.toString requires that 'this' be a Function"))?;
    Ok(function.source_text().map_or_else(
        || {
            let name = function.as_native().filter(|native| !native.is_bound()).map(NativeFunction::name);
            // The text has to parse, which it would not with a name such as `get $&`.
            let is_plain = |name: &String| name.chars().all(|c| c.is_alphanumeric() || "$_ .[]".contains(c));
            let name = name.map(|name| name.to_string()).filter(is_plain).unwrap_or_default();
            format!("function {name}() {{ [native code] }}").into()
        },
        Value::from,
    ))
}
