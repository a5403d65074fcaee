//! `node:events`.
//!
//! Packages read and write an emitter's `_events` and `_eventsCount`, so its state is those
//! properties, as in Node. An event's entry is one function, or an array of several.

use std::cell::Cell;

use pancake_eval::{
    Attributes, Call, Completion, ErrorKind, Field, Handle, Intrinsic, Key, Member, Object, Property, Value,
    Vm, key, trace_fields,
};

use super::method;
use super::process::lifecycle::warn;
use crate::console::{InspectOptions, inspect};
use crate::errors::{coded_error, invalid_type, out_of_range, require_function, unsupported};

pub static EVENT_EMITTER: Intrinsic = Intrinsic::constructor("EventEmitter", 1, construct, &PROTOTYPE)
    .with_members(&[
        Member::object("EventEmitter", &EVENT_EMITTER).with(Attributes::ALL),
        Member::constant("defaultMaxListeners", 10.0).with(Attributes::ALL),
        method("once", 2, once_as_promise),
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
    vm.set(emitter, key!("_events"), table.as_value())?;
    vm.set(emitter, key!("_eventsCount"), &0.into())?;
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
    vm.set(emitter, key!("_eventsCount"), &(count + change).into())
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
    if let Some(options) = call.arg(0).as_object()
        && vm.get(options, key!("captureRejections"))?.to_boolean()
    {
        return Err(unsupported(vm, "EventEmitter's captureRejections"));
    }
    if !vm.has_own_property(&emitter, key!("_events"))? || table(vm, &emitter)?.is_none() {
        reset(vm, &emitter)?;
    }
    vm.set(&emitter, key!("_maxListeners"), &vm.get(&emitter, key!("_maxListeners"))?)?;
    Ok(if call.new_target().is_some() { emitter.into() } else { Value::UNDEFINED })
}

fn set_max_listeners(vm: &Vm, call: Call) -> Completion<Value> {
    match call.arg(0).as_number() {
        Some(0.0..) => vm.set(&this(vm, call)?, key!("_maxListeners"), call.arg(0))?,
        Some(_) => return Err(out_of_range(vm, "setMaxListeners", ">= 0", call.arg(0))),
        None => return Err(invalid_type(vm, "setMaxListeners", "of type number", call.arg(0))),
    }
    Ok(call.this().clone())
}

fn max_listeners(vm: &Vm, emitter: &Object) -> Completion<Value> {
    let own = vm.get(emitter, key!("_maxListeners"))?;
    if own.is_undefined() {
        vm.get(&vm.intrinsic(&EVENT_EMITTER), key!("defaultMaxListeners"))
    } else {
        Ok(own)
    }
}

fn emit(vm: &Vm, call: Call) -> Completion<Value> {
    let event = vm.to_key(call.arg(0))?;
    let entry = entry(vm, &this(vm, call)?, &event)?;
    if entry.is_callable() {
        return vm.call(&entry, call.this(), call.args_from(1)).map(|_| Value::TRUE);
    }
    let listeners = list_of(vm, entry)?;
    if listeners.is_empty() && event == *key!("error") {
        return Err(vm.throw(unheard_error(vm, call.arg(1))?));
    }
    listeners.iter().try_for_each(|listener| vm.call(listener, call.this(), call.args_from(1)).map(drop))?;
    Ok((!listeners.is_empty()).into())
}

fn unheard_error(vm: &Vm, value: &Value) -> Completion<Value> {
    if vm.ordinary_has_instance(vm.core(pancake_eval::Core::Error).as_value(), value)? {
        return Ok(value.clone());
    }
    let message = format!("Unhandled error. ({})", inspect(vm, value, &InspectOptions::default())?);
    let error = coded_error(vm, ErrorKind::Error, "ERR_UNHANDLED_ERROR", message);
    error.insert(key!("context"), value.clone(), Attributes::ALL);
    Ok(error.into())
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

/// What `events.once` waits for: its event, or else `error`.
struct Awaited {
    emitter: Field,
    promise: Field<Object>,
    /// Each event, with our listener for it.
    listeners: std::cell::RefCell<Vec<(Field, Field)>>,
}

trace_fields!(Awaited { emitter, promise, listeners });

fn once_as_promise(vm: &Vm, call: Call) -> Completion<Value> {
    if let Some(options) = call.arg(2).as_object()
        && !vm.get(options, key!("signal"))?.is_undefined()
    {
        return Err(unsupported(vm, "the signal option of events.once"));
    }
    let promise = vm.new_promise();
    let awaited = Awaited {
        emitter: Field::new(call.arg(0)),
        promise: Field::new(&promise),
        listeners: Vec::new().into(),
    };
    let awaited = Handle::new(awaited);
    let listen = |event: Value, settle| {
        let listener = Value::from(vm.new_closure(key!(""), 0, settle, &awaited));
        awaited.listeners.borrow_mut().push((Field::new(&event), Field::new(&listener)));
        vm.call_method(call.arg(0), key!("on"), &[event, listener])
    };
    listen(call.arg(1).clone(), settle_awaited::<false>)?;
    if !call.arg(1).strict_equals(&"error".into()) {
        listen("error".into(), settle_awaited::<true>)?;
    }
    Ok(promise.into())
}

fn settle_awaited<const FAILS: bool>(vm: &Vm, call: Call) -> Completion<Value> {
    let awaited = call.captures::<Awaited>();
    let added: Vec<_> =
        awaited.listeners.take().iter().map(|(event, ours)| [event.get(), ours.get()]).collect();
    for arguments in added {
        vm.call_method(&awaited.emitter.get(), key!("removeListener"), &arguments)?;
    }
    if FAILS {
        vm.reject_promise(&awaited.promise.get(), call.arg(0));
    } else {
        vm.resolve_promise(&awaited.promise.get(), vm.new_array(call.args().iter().cloned()).as_value())?;
    }
    Ok(Value::UNDEFINED)
}
