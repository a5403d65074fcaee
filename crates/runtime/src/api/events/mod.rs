//! `node:events`.
//!
//! Packages read and write an emitter's `_events` and `_eventsCount`, so its state is those
//! properties, as in Node. An event's entry is one function, or an array of several.

mod failures;
mod helpers;
mod waiting;

use std::cell::Cell;

use pancake_eval::{
    Attributes, Call, Completion, Field, Handle, Intrinsic, Key, Member, Object, Property, Value, Vm, key,
    trace_fields,
};

pub use self::failures::on_rejection;
use self::failures::{capture_rejection, error_monitor, rejection_symbol, set_up_capture, unheard_error};
pub use self::helpers::default_max_listeners;
use super::method;
use super::process::lifecycle::warn;
use crate::errors::require_function;

pub static EVENT_EMITTER: Intrinsic = Intrinsic::constructor("EventEmitter", 1, construct, &PROTOTYPE)
    .with_members(&[
        Member::object("EventEmitter", &EVENT_EMITTER).with(Attributes::ALL),
        Member::constant("defaultMaxListeners", 10.0).with(Attributes::ALL),
        method("addAbortListener", 2, waiting::add_abort_listener),
        method("once", 2, waiting::once),
        method("on", 2, waiting::on),
        method("getEventListeners", 2, helpers::get_listeners),
        method("getMaxListeners", 1, helpers::get_max_listeners),
        method("setMaxListeners", 0, helpers::set_max_listeners),
        method("listenerCount", 2, helpers::count_listeners),
        method("init", 1, construct),
        Member::computed("captureRejections", |_| Property::data(false, Attributes::ALL)),
        Member::computed("captureRejectionSymbol", |realm| {
            Property::data(rejection_symbol(realm.vm()), Attributes::ENUMERABLE)
        }),
        Member::computed("errorMonitor", |realm| Property::data(error_monitor(realm), Attributes::ALL)),
    ]);

pub static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::object("constructor", &EVENT_EMITTER),
    Member::computed("_events", |_| Property::data(Value::UNDEFINED, Attributes::ALL)),
    Member::constant("_eventsCount", 0.0).with(Attributes::ALL),
    Member::computed("_maxListeners", |_| Property::data(Value::UNDEFINED, Attributes::ALL)),
    method("setMaxListeners", 1, set_max_listeners),
    method("getMaxListeners", 0, |vm, call| max_listeners(vm, &this(vm, call)?)),
    method("emit", 1, emit),
    Member::object("addListener", &ADD_LISTENER).with(Attributes::ALL),
    Member::object("on", &ADD_LISTENER).with(Attributes::ALL),
    method("prependListener", 2, add::<true>),
    method("once", 2, |vm, call| add_once(vm, call, key!("on"))),
    method("prependOnceListener", 2, |vm, call| add_once(vm, call, key!("prependListener"))),
    Member::object("removeListener", &REMOVE_LISTENER).with(Attributes::ALL),
    Member::object("off", &REMOVE_LISTENER).with(Attributes::ALL),
    method("removeAllListeners", 1, remove_all),
    method("listeners", 1, listeners),
    method("rawListeners", 1, |vm, call| Ok(vm.new_array(listeners_for(vm, call)?).into())),
    method("listenerCount", 2, listener_count),
    method("eventNames", 0, event_names),
]);

static ADD_LISTENER: Intrinsic = Intrinsic::function("addListener", 2, add::<false>);
static REMOVE_LISTENER: Intrinsic = Intrinsic::function("removeListener", 2, remove);

fn this(vm: &Vm, call: Call) -> Completion<Object> {
    vm.to_object(call.this())
}

fn table(vm: &Vm, emitter: &Object) -> Completion<Option<Object>> {
    Ok(vm.get(emitter, key!("_events"))?.as_object().cloned())
}

fn reset(vm: &Vm, emitter: &Object) -> Completion<Object> {
    let table = Object::with_prototype(None);
    vm.set_named(emitter, key!("_events"), table.as_value())?;
    vm.set_named(emitter, key!("_eventsCount"), &0.into())?;
    Ok(table)
}

fn entry(vm: &Vm, emitter: &Object, event: &Key) -> Completion<Value> {
    table(vm, emitter)?.map_or(Ok(Value::UNDEFINED), |table| vm.get(&table, event))
}

/// A copy, so that a listener may add or remove others.
fn list_of(vm: &Vm, entry: Value) -> Completion<Vec<Value>> {
    match entry {
        _ if entry.is_undefined() => Ok(Vec::new()),
        _ if entry.is_callable() => Ok(vec![entry]),
        _ => vm.list_from_array_like(&entry),
    }
}

fn listeners_for(vm: &Vm, call: Call) -> Completion<Vec<Value>> {
    list_of(vm, entry(vm, &this(vm, call)?, &vm.to_key(call.arg(0))?)?)
}

/// What the program gave to `once`, or else the listener itself.
fn unwrapped(listener: &Value) -> Value {
    let inner =
        listener.as_object().filter(|it| it.as_native().is_some()).and_then(|it| it.peek(key!("listener")));
    inner.unwrap_or_else(|| listener.clone())
}

fn is_listener(stored: &Value, wanted: &Value) -> bool {
    stored.strict_equals(wanted) || unwrapped(stored).strict_equals(wanted)
}

fn change_count(vm: &Vm, emitter: &Object, change: f64) -> Completion<()> {
    let count = vm.to_number(&vm.get(emitter, key!("_eventsCount"))?)?;
    vm.set_named(emitter, key!("_eventsCount"), &(count + change).into())
}

/// Emits `newListener` or `removeListener`.
fn announce(vm: &Vm, emitter: &Object, what: &Key, event: &Value, listener: &Value) -> Completion<()> {
    if !entry(vm, emitter, what)?.is_undefined() {
        vm.call_method(
            emitter.as_value(),
            key!("emit"),
            &[what.to_value(), event.clone(), listener.clone()],
        )?;
    }
    Ok(())
}

/// Old code inherits by calling it without `new`.
fn construct(vm: &Vm, call: Call) -> Completion<Value> {
    let emitter = match call.new_target() {
        Some(new_target) => {
            Object::with_prototype(Some(&vm.prototype_from_constructor(new_target, &PROTOTYPE)?))
        }
        None => this(vm, call)?,
    };
    set_up_capture(vm, &emitter, call.arg(0))?;
    if !vm.has_own_property(&emitter, key!("_events"))? || table(vm, &emitter)?.is_none() {
        reset(vm, &emitter)?;
    }
    vm.set_named(&emitter, key!("_maxListeners"), &vm.get(&emitter, key!("_maxListeners"))?)?;
    Ok(if call.new_target().is_some() { emitter.into() } else { Value::UNDEFINED })
}

fn set_max_listeners(vm: &Vm, call: Call) -> Completion<Value> {
    vm.set_named(&this(vm, call)?, key!("_maxListeners"), &helpers::require_limit(vm, call.arg(0))?.into())?;
    Ok(call.this().clone())
}

fn max_listeners(vm: &Vm, emitter: &Object) -> Completion<Value> {
    let own = vm.get(emitter, key!("_maxListeners"))?;
    if own.is_undefined() { default_max_listeners(vm).map(Value::from) } else { Ok(own) }
}

fn emit(vm: &Vm, call: Call) -> Completion<Value> {
    let (emitter, event) = (this(vm, call)?, vm.to_key(call.arg(0))?);
    let is_error = event == *key!("error");
    if is_error {
        let monitor = Key::from(&error_monitor(&vm.realm()));
        if !entry(vm, &emitter, &monitor)?.is_undefined() {
            vm.call_method(call.this(), key!("emit"), &[&[monitor.to_value()], call.args_from(1)].concat())?;
        }
    }
    let notify = |listener: &Value| {
        let result = vm.call(listener, call.this(), call.args_from(1))?;
        if result.is_object() { capture_rejection(vm, call, &result) } else { Ok(()) }
    };
    let entry = entry(vm, &emitter, &event)?;
    if entry.is_callable() {
        return notify(&entry).map(|()| Value::TRUE);
    }
    let listeners = list_of(vm, entry)?;
    if listeners.is_empty() && is_error {
        return Err(vm.throw(unheard_error(vm, call.arg(1))?));
    }
    listeners.iter().try_for_each(notify)?;
    Ok((!listeners.is_empty()).into())
}

fn add<const PREPENDS: bool>(vm: &Vm, call: Call) -> Completion<Value> {
    let (emitter, listener) = (this(vm, call)?, require_function(vm, "listener", call.arg(1))?);
    announce(vm, &emitter, key!("newListener"), call.arg(0), &unwrapped(listener))?;
    let (event, table) =
        (vm.to_key(call.arg(0))?, table(vm, &emitter)?.map_or_else(|| reset(vm, &emitter), Ok)?);
    let mut entry = vm.get(&table, &event)?;
    if entry.is_undefined() {
        vm.set(&table, &event, listener)?;
        return change_count(vm, &emitter, 1.0).map(|()| call.this().clone());
    }
    if entry.is_callable() {
        entry = vm.new_array([entry]).into();
        vm.set(&table, &event, &entry)?;
    }
    let insert = if PREPENDS { key!("unshift") } else { key!("push") };
    let count = vm.to_number(&vm.call_method(&entry, insert, std::slice::from_ref(listener))?)?;
    let (most, list) = (vm.to_number(&max_listeners(vm, &emitter)?)?, vm.to_object(&entry)?);
    if most > 0.0 && count > most && !vm.get(&list, key!("warned"))?.to_boolean() {
        vm.set(&list, key!("warned"), &Value::TRUE)?;
        let class = emitter.constructor_name().unwrap_or_else(|| "Object".into());
        let message = format!(
            "Possible EventEmitter memory leak detected. {count} {event} listeners added to [{class}]. \
             MaxListeners is {most}. Use emitter.setMaxListeners() to increase limit"
        );
        warn(vm, "MaxListenersExceededWarning", &message);
    }
    Ok(call.this().clone())
}

struct Once {
    emitter: Field,
    event: Field,
    listener: Field,
    has_fired: Cell<bool>,
}

trace_fields!(Once { emitter, event, listener });

fn add_once(vm: &Vm, call: Call, adder: &Key) -> Completion<Value> {
    let listener = require_function(vm, "listener", call.arg(1))?;
    let (emitter, event) = (Field::new(call.this()), Field::new(call.arg(0)));
    let once =
        Handle::new(Once { emitter, event, listener: Field::new(listener), has_fired: Cell::new(false) });
    let wrapper = vm.new_closure(key!("onceWrapper"), 0, fire_once, &once);
    vm.create_data_property(&wrapper, key!("listener"), listener)?;
    vm.call_method(call.this(), adder, &[call.arg(0).clone(), wrapper.into()])?;
    Ok(call.this().clone())
}

fn fire_once(vm: &Vm, call: Call) -> Completion<Value> {
    let once = call.captures::<Once>();
    if once.has_fired.replace(true) {
        return Ok(Value::UNDEFINED);
    }
    vm.call_method(&once.emitter.get(), key!("removeListener"), &[once.event.get(), call.callee().into()])?;
    vm.call(&once.listener.get(), &once.emitter.get(), call.args())
}

fn remove(vm: &Vm, call: Call) -> Completion<Value> {
    let (emitter, listener) = (this(vm, call)?, require_function(vm, "listener", call.arg(1))?);
    let (event, mut listeners) = (vm.to_key(call.arg(0))?, listeners_for(vm, call)?);
    let position = listeners.iter().rposition(|stored| is_listener(stored, listener));
    if let Some((position, table)) = position.zip(table(vm, &emitter)?) {
        let removed = listeners.remove(position);
        // Node unwraps a `once` listener only if it was the event's last.
        let reported = if listeners.is_empty() { unwrapped(&removed) } else { listener.clone() };
        match &listeners[..] {
            [] => vm.delete(&table, &event).and_then(|_| change_count(vm, &emitter, -1.0))?,
            [last] => vm.set(&table, &event, last)?,
            _ => drop(vm.call_method(
                &vm.get(&table, &event)?,
                key!("splice"),
                &[position.into(), 1.into()],
            )?),
        }
        announce(vm, &emitter, key!("removeListener"), call.arg(0), &reported)?;
    }
    Ok(call.this().clone())
}

fn remove_all(vm: &Vm, call: Call) -> Completion<Value> {
    let emitter = this(vm, call)?;
    let Some(table) = table(vm, &emitter)? else { return Ok(call.this().clone()) };
    let mut events =
        if call.args().is_empty() { vm.own_keys(&table)? } else { vec![vm.to_key(call.arg(0))?] };
    // Its listeners go last, so that they hear of all the others.
    events.sort_by_key(|event| event == key!("removeListener"));
    let is_heard = !entry(vm, &emitter, key!("removeListener"))?.is_undefined();
    for event in events {
        let listeners = list_of(vm, vm.get(&table, &event)?)?;
        if is_heard {
            for listener in listeners.into_iter().rev() {
                vm.call_method(call.this(), key!("removeListener"), &[event.to_value(), listener])?;
            }
        } else if !listeners.is_empty() {
            vm.delete(&table, &event)?;
            change_count(vm, &emitter, -1.0)?;
        }
    }
    Ok(call.this().clone())
}

fn listeners(vm: &Vm, call: Call) -> Completion<Value> {
    Ok(vm.new_array(listeners_for(vm, call)?.iter().map(unwrapped)).into())
}

fn listener_count(vm: &Vm, call: Call) -> Completion<Value> {
    let is_counted = |stored: &&Value| call.arg(1).is_nullish() || is_listener(stored, call.arg(1));
    Ok(listeners_for(vm, call)?.iter().filter(is_counted).count().into())
}

fn event_names(vm: &Vm, call: Call) -> Completion<Value> {
    let names = table(vm, &this(vm, call)?)?.map_or(Ok(Vec::new()), |table| vm.own_keys(&table))?;
    Ok(vm.new_array(names.iter().map(Key::to_value)).into())
}
