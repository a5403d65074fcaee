//! What the host's classes share: making instances, their hidden state and their printed form.

use std::marker::PhantomData;

use pancake_eval::{
    Attributes, Call, Completion, Field, Intrinsic, Key, Member, NativeFn, Object, Payload, Symbol, Trace,
    Tracer, Value, Vm, key,
};

use super::method;
use crate::console::{InspectOptions, inspect};
use crate::errors::{lenient_option, unsupported};

/// The web's accessors are enumerable.
pub const fn getter(name: &'static str, get: NativeFn) -> Member {
    Member::getter(name, get).with(ACCESSOR)
}

pub const fn accessor(name: &'static str, get: NativeFn, set: NativeFn) -> Member {
    Member::accessor(name, get, set).with(ACCESSOR)
}

pub const ACCESSOR: Attributes = Attributes::CONFIGURABLE.with(Attributes::ENUMERABLE, true);

/// A class or another object that a module exports.
pub const fn export(name: &'static str, object: &'static Intrinsic) -> Member {
    Member::object(name, object).with(Attributes::ALL)
}

/// A function of Node's that throws an error naming it.
pub const fn lacking(name: &'static str) -> Member {
    method(name, 0, refuse)
}

pub fn refuse(vm: &Vm, call: Call) -> Completion<Value> {
    Err(unsupported(vm, &format!("{}()", call.callee().function_name().unwrap_or_else(|| "it".into()))))
}

/// The result of `new`, which may have been applied to a subclass.
pub fn instance(
    vm: &Vm,
    call: Call,
    prototype: &'static Intrinsic,
    state: impl Payload,
) -> Completion<Value> {
    let prototype = vm.prototype_from_constructor(vm.require_new(call)?, prototype)?;
    Ok(Object::with_payload(Some(&prototype), state).into())
}

/// The private name under which objects keep a `T`.
struct Slot<T>(Field<Symbol>, PhantomData<T>);

impl<T> Default for Slot<T> {
    fn default() -> Slot<T> {
        Slot(Field::new(&Symbol::private("state".into())), PhantomData)
    }
}

impl<T> Trace for Slot<T> {
    fn trace(&self, tracer: &mut Tracer) {
        self.0.trace(tracer);
    }
}

fn slot<T: 'static>(vm: &Vm) -> Key {
    Key::from(&vm.realm().state::<Slot<T>>().0.get())
}

/// Gives state to an object that was made elsewhere, and so cannot have it as its payload.
pub fn attach<T: Payload>(vm: &Vm, object: &Object, state: T) {
    object.insert(&slot::<T>(vm), Object::with_payload(None, state), Attributes::HIDDEN);
}

/// What holds the `T` that was attached to the value, as its payload; or else `undefined`.
pub fn attached<T: Payload>(vm: &Vm, value: &Value) -> Value {
    let property = value.as_object().and_then(|object| object.ordinary_get_own(&slot::<T>(vm)));
    property.and_then(|property| property.value().cloned()).unwrap_or_default()
}

pub fn record<'a>(vm: &Vm, entries: impl IntoIterator<Item = (&'a str, Value)>) -> Object {
    let object = vm.new_object();
    entries.into_iter().for_each(|(name, value)| object.insert(&name.into(), value, Attributes::ALL));
    object
}

/// The method that `util.inspect` calls with `(depth, options, inspect)`.
pub const fn printed_form(function: NativeFn) -> Member {
    Member::method("@for:nodejs.util.inspect.custom", 2, function)
}

/// A call of a [`printed_form`].
#[derive(Clone, Copy)]
pub struct Printer<'a>(pub &'a Vm, pub Call<'a>);

impl Printer<'_> {
    pub fn is_too_deep(self) -> bool {
        self.1.arg(0).as_number().is_some_and(|depth| depth < 0.0)
    }

    pub fn class_name(self) -> String {
        let name = self.1.this().as_object().and_then(|this| this.constructor_name());
        name.map_or_else(|| "Object".into(), |name| name.to_string())
    }

    pub fn option(self, key: &Key) -> Completion<Value> {
        lenient_option(self.0, self.1.arg(1), key)
    }

    /// The text in the colour that the caller has for a style, such as `special`.
    pub fn stylize(self, text: &str, style: &str) -> Completion<Value> {
        match self.option(key!("stylize"))? {
            stylize if stylize.is_callable() => {
                self.0.call(&stylize, self.1.arg(1), &[text.into(), style.into()])
            }
            _ => Ok(text.into()),
        }
    }

    /// Inspects a part with the caller's options, and so many levels less deeply.
    pub fn show(self, part: &Value, levels: f64) -> Completion<String> {
        let Printer(vm, call) = self;
        let Some(given) = call.arg(1).as_object().filter(|_| call.arg(2).is_callable()) else {
            return inspect(vm, part, &InspectOptions::default());
        };
        let options = vm.new_object();
        vm.for_each_enumerable(given, |_| true, |key, value| vm.create_data_property(&options, key, &value))?;
        if let Some(depth) = vm.get(&options, key!("depth"))?.as_number() {
            options.insert(key!("depth"), depth - levels, Attributes::ALL);
        }
        let text = vm.call(call.arg(2), &Value::UNDEFINED, &[part.clone(), options.into()])?;
        Ok(vm.to_string(&text)?.to_string())
    }

    /// The values of these properties of `this`, as a plain object.
    pub fn properties(self, names: &[&str]) -> Completion<Value> {
        let read = |&name| Ok((name, self.0.get_from_value(self.1.this(), &Key::from(name))?));
        Ok(record(self.0, names.iter().map(read).collect::<Completion<Vec<_>>>()?).into())
    }

    /// `Class { name: value }`. Too deep down, it leaves the object to be printed as any other.
    pub fn class_with(self, names: &[&str], levels: f64) -> Completion<Value> {
        if self.is_too_deep() {
            return Ok(self.1.this().clone());
        }
        Ok(format!("{} {}", self.class_name(), self.show(&self.properties(names)?, levels)?).into())
    }
}
