//! <https://tc39.es/ecma262/#sec-json-object>

mod parse;
mod revive;
mod stringify;

use pancake_eval::{
    Attributes, Call, Completion, Intrinsic, Member, Object, Payload, Value, Vm, key, trace_fields,
};

pub use parse::parse;
pub use stringify::stringify;

pub(crate) const GLOBALS: &[Member] = &[Member::object("JSON", &JSON)];

static JSON: Intrinsic = Intrinsic::object(&[
    Member::method("parse", 2, parse_and_revive),
    Member::method("stringify", 3, |vm, call| {
        Ok(stringify(vm, call.arg(0), call.arg(1), call.arg(2))?.map(Value::from).unwrap_or_default())
    }),
    Member::method("rawJSON", 1, raw_json),
    Member::method("isRawJSON", 1, |_, call| Ok(call.arg(0).payload::<RawJson>().is_some().into())),
    Member::tag("JSON"),
]);

/// Marks an object from `JSON.rawJSON`.
struct RawJson;

trace_fields!(RawJson {});

impl Payload for RawJson {}

fn parse_and_revive(vm: &Vm, call: Call) -> Completion<Value> {
    let text = vm.to_string(call.arg(0))?;
    if call.arg(1).is_callable() { revive::parse(vm, &text, call.arg(1)) } else { parse(vm, &text) }
}

fn raw_json(vm: &Vm, call: Call) -> Completion<Value> {
    let text = vm.to_string(call.arg(0))?;
    if text.units().trimmed().len() != text.len() || parse(vm, &text)?.is_object() {
        return Err(vm.syntax_error("Invalid value for JSON.rawJSON"));
    }
    let object = Object::with_payload(None, RawJson);
    object.insert(key!("rawJSON"), text, Attributes::ALL);
    vm.set_integrity_level(&object, true).map(|_| object.into())
}

/// `{ "": value }`, which holds the top value for a reviver or a replacer.
fn holder_of(vm: &Vm, value: &Value) -> Object {
    let holder = vm.new_object();
    holder.insert(key!(""), value.clone(), Attributes::ALL);
    holder
}
