//! Objects, functions, symbols, errors and reflection.

pub(crate) mod boolean;
mod call_site;
mod descriptor;
pub mod error;
pub(crate) mod eval;
pub(crate) mod function;
pub(crate) mod object;
pub(crate) mod object_prototype;
pub mod proxy;
mod reflect;
pub(crate) mod symbol;

use pancake_eval::{Attributes, Completion, Member, Object, Property, Value, Vm};

pub(crate) const GLOBALS: &[Member] = &[
    Member::object("Object", &object::OBJECT),
    Member::object("Function", &function::FUNCTION),
    Member::object("Boolean", &boolean::BOOLEAN),
    Member::object("Symbol", &symbol::SYMBOL),
    Member::group(error::GLOBALS),
    Member::object("Proxy", &proxy::PROXY),
    Member::object("Reflect", &reflect::REFLECT),
    Member::object("eval", &eval::EVAL),
    Member::computed("undefined", |_| Property::data(Value::UNDEFINED, Attributes::NONE)),
];

/// The argument or receiver of `method`, which has to be an object.
pub(crate) fn require_object<'a>(vm: &Vm, value: &'a Value, method: &str) -> Completion<&'a Object> {
    value.as_object().ok_or_else(|| vm.type_error(format!("{method} called on non-object")))
}

/// A value that is to become a prototype.
fn require_prototype<'a>(vm: &Vm, value: &'a Value) -> Completion<Option<&'a Object>> {
    if value.is_object() || value.is_null() {
        return Ok(value.as_object());
    }
    Err(vm.type_error(format!("Object prototype may only be an Object or null: {}", vm.describe(value))))
}

fn object_or_null(object: Option<Object>) -> Value {
    object.map_or(Value::NULL, Value::from)
}
