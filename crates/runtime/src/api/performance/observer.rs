//! `PerformanceObserver`, which is told of new entries in a batch, from an immediate.

use std::cell::RefCell;

use pancake_eval::{
    Attributes, Call, Completion, ErrorKind, Field, Intrinsic, Member, Object, Payload, Property, Value, Vm,
    key, trace_fields,
};

use super::entry::Entry;
use super::{by_name, by_type, recorded, select};
use crate::api::class::instance;
use crate::api::timers::start_immediate;
use crate::api::{illegal_constructor, method};
use crate::errors::{option, require_function, require_this, throw_coded, unsupported};

const KINDS: [&str; 2] = ["mark", "measure"];

pub static OBSERVER: Intrinsic = Intrinsic::constructor("PerformanceObserver", 1, construct, &PROTOTYPE)
    .with_members(&[Member::computed("supportedEntryTypes", |realm| {
        Property::data(realm.vm().new_array(KINDS.map(Value::from)), Attributes::CONFIGURABLE)
    })]);

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::object("constructor", &OBSERVER),
    method("observe", 0, observe),
    method("disconnect", 0, disconnect),
    method("takeRecords", 0, |vm, call| Ok(vm.new_array(this(vm, call)?.take()).into())),
    Member::tag("PerformanceObserver"),
]);

static LIST: Intrinsic =
    Intrinsic::constructor("PerformanceObserverEntryList", 0, illegal_constructor, &LIST_PROTOTYPE);

static LIST_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::object("constructor", &LIST),
    method("getEntries", 0, |vm, call| select(vm, listed(vm, call)?, &Value::UNDEFINED, &Value::UNDEFINED)),
    method("getEntriesByName", 1, |vm, call| by_name(vm, call, listed(vm, call)?)),
    method("getEntriesByType", 1, |vm, call| by_type(vm, call, listed(vm, call)?)),
]);

#[derive(Default)]
struct Observer {
    callback: Field,
    kinds: RefCell<Vec<&'static str>>,
    pending: RefCell<Vec<Field>>,
}

struct Batch(Vec<Field>);

#[derive(Default)]
struct Connected(RefCell<Vec<Field>>);

trace_fields!(Observer { callback, pending });
trace_fields!(Batch { 0 });
trace_fields!(Connected { 0 });

impl Payload for Observer {}
impl Payload for Batch {}

impl Observer {
    fn take(&self) -> Vec<Value> {
        self.pending.take().iter().map(Field::get).collect()
    }
}

fn this<'a>(vm: &Vm, call: Call<'a>) -> Completion<&'a Observer> {
    require_this(vm, call, "PerformanceObserver")
}

fn listed(vm: &Vm, call: Call) -> Completion<Vec<Value>> {
    Ok(require_this::<Batch>(vm, call, "PerformanceObserverEntryList")?.0.iter().map(Field::get).collect())
}

fn construct(vm: &Vm, call: Call) -> Completion<Value> {
    let callback = require_function(vm, "callback", call.arg(0))?;
    let observer = instance(vm, call, &PROTOTYPE, Observer::default())?;
    observer.payload::<Observer>().inspect(|observer| observer.callback.set(callback));
    Ok(observer)
}

fn observe(vm: &Vm, call: Call) -> Completion<Value> {
    let (observer, options) = (this(vm, call)?, call.arg(0));
    let names = match (option(vm, options, key!("entryTypes"))?, option(vm, options, key!("type"))?) {
        (list, _) if !list.is_undefined() => {
            observer.kinds.borrow_mut().clear();
            vm.list_from_array_like(&list)?
        }
        (_, name) if !name.is_undefined() => vec![name],
        _ => {
            let message = "The \"options.entryTypes\" and \"options.type\" arguments must be specified";
            return Err(throw_coded(vm, ErrorKind::Type, "ERR_MISSING_ARGS", message));
        }
    };
    for name in names {
        let kind = KINDS.into_iter().find(|&kind| name.same_value(&kind.into()));
        let kind = kind
            .ok_or_else(|| unsupported(vm, &format!("performance entries of type {}", vm.describe(&name))))?;
        observer.kinds.borrow_mut().push(kind);
    }
    let connected = vm.realm().state::<Connected>();
    if !connected.0.borrow().iter().any(|other| other.get().same_value(call.this())) {
        connected.0.borrow_mut().push(Field::new(call.this()));
    }
    if option(vm, options, key!("buffered"))?.to_boolean() {
        recorded(vm).iter().for_each(|entry| offer(vm, call.this(), entry));
    }
    Ok(Value::UNDEFINED)
}

fn disconnect(vm: &Vm, call: Call) -> Completion<Value> {
    let observer = this(vm, call)?;
    observer.kinds.take();
    observer.pending.take();
    vm.realm().state::<Connected>().0.borrow_mut().retain(|other| !other.get().same_value(call.this()));
    Ok(Value::UNDEFINED)
}

pub fn announce(vm: &Vm, entry: &Value) {
    let observers: Vec<_> = vm.realm().state::<Connected>().0.borrow().iter().map(Field::get).collect();
    observers.iter().for_each(|observer| offer(vm, observer, entry));
}

fn offer(vm: &Vm, object: &Value, entry: &Value) {
    let (Some(observer), Some(details)) = (object.payload::<Observer>(), entry.payload::<Entry>()) else {
        return;
    };
    if observer.kinds.borrow().contains(&details.kind.name()) {
        if observer.pending.borrow().is_empty() {
            start_immediate(
                vm,
                vm.new_function(key!(""), 1, deliver).as_value(),
                std::slice::from_ref(object),
            );
        }
        observer.pending.borrow_mut().push(Field::new(entry));
    }
}

fn deliver(vm: &Vm, call: Call) -> Completion<Value> {
    let observer = call.arg(0).payload().filter(|it: &&Observer| !it.pending.borrow().is_empty());
    let Some(observer) = observer else { return Ok(Value::UNDEFINED) };
    let entries = observer.take();
    let batch = Batch(entries.iter().map(Field::new).collect());
    let list = Object::with_payload(Some(&vm.intrinsic(&LIST_PROTOTYPE)), batch);
    vm.call_with(&observer.callback.get(), call.arg(0), [list.as_value(), call.arg(0)])
}
