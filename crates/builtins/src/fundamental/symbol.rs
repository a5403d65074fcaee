//! <https://tc39.es/ecma262/#sec-symbol-objects>

use pancake_eval::{
    Attributes, Call, Completion, Intrinsic, JsString, Member, Property, StringBuilder, Symbol, Value, Vm,
    WellKnown, Wrapper,
};

macro_rules! well_known {
    ($($symbol:ident)*) => {
        &[$(Member::computed(WellKnown::$symbol.name(), |_| {
            Property::data(WellKnown::$symbol.key().to_value(), Attributes::NONE)
        })),*]
    };
}

pub static SYMBOL: Intrinsic = Intrinsic::constructor("Symbol", 0, construct, &PROTOTYPE).with_members(&[
    Member::method("for", 1, |vm, call| Ok(vm.registered_symbol(&vm.to_string(call.arg(0))?).into())),
    Member::method("keyFor", 1, key_for),
    Member::group(well_known! {
        AsyncDispose AsyncIterator Dispose HasInstance IsConcatSpreadable Iterator Match MatchAll Replace
        Search Species Split ToPrimitive ToStringTag Unscopables
    }),
]);

pub static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::object("constructor", &SYMBOL),
    Member::method("toString", 0, |vm, call| {
        descriptive_string(vm, &this_symbol(vm, call)?).map(Value::from)
    }),
    Member::method("valueOf", 0, value_of),
    Member::getter("description", description),
    Member::tag("Symbol"),
    Member::method("@@toPrimitive", 1, value_of).with(Attributes::CONFIGURABLE),
]);

fn construct(vm: &Vm, call: Call) -> Completion<Value> {
    if call.new_target().is_some() {
        return Err(vm.type_error("Symbol is not a constructor"));
    }
    let description = (!call.arg(0).is_undefined()).then(|| vm.to_string(call.arg(0))).transpose()?;
    Ok(Symbol::new(description).into())
}

fn key_for(vm: &Vm, call: Call) -> Completion<Value> {
    let symbol = call.arg(0).as_symbol();
    let symbol =
        symbol.ok_or_else(|| vm.type_error(format!("{} is not a symbol", vm.describe(call.arg(0)))))?;
    Ok(symbol.description().filter(|_| symbol.is_registered()).map(Value::from).unwrap_or_default())
}

/// <https://tc39.es/ecma262/#sec-thissymbolvalue>
fn this_symbol(vm: &Vm, call: Call) -> Completion<Symbol> {
    Wrapper::unwrap(call.this()).as_symbol().cloned().ok_or_else(|| vm.incompatible_receiver(call, "Symbol"))
}

/// <https://tc39.es/ecma262/#sec-symboldescriptivestring>
pub(crate) fn descriptive_string(vm: &Vm, symbol: &Symbol) -> Completion<JsString> {
    let mut text = StringBuilder::new();
    text.push_str("Symbol(");
    text.push(&symbol.description().unwrap_or_else(JsString::empty));
    text.push_str(")");
    text.finish(vm)
}

fn value_of(vm: &Vm, call: Call) -> Completion<Value> {
    this_symbol(vm, call).map(Value::from)
}

fn description(vm: &Vm, call: Call) -> Completion<Value> {
    Ok(this_symbol(vm, call)?.description().map(Value::from).unwrap_or_default())
}
