//! `node:async_hooks`: `AsyncLocalStorage` and `AsyncResource`.
//!
//! All the stores in force are one immutable list, which is the VM's [context](Vm::context). Jobs
//! and the loop carry that word, and know nothing of what is in it.

use std::cell::Cell;

use pancake_eval::{
    Attributes, Call, Completion, Field, Handle, Intrinsic, Member, Object, Payload, Value, Vm, key,
    trace_fields,
};

use super::class::{export, instance, lacking};
use crate::errors::{option, require_function, require_string, require_this};

pub static MODULE: Intrinsic = Intrinsic::object(&[
    export("AsyncLocalStorage", &STORAGE),
    export("AsyncResource", &RESOURCE),
    lacking("createHook"),
    lacking("executionAsyncId"),
    lacking("executionAsyncResource"),
    lacking("triggerAsyncId"),
]);

static STORAGE: Intrinsic =
    Intrinsic::constructor("AsyncLocalStorage", 0, construct_storage, &STORAGE_PROTOTYPE).with_members(&[
        Member::method("bind", 1, |vm, call| bind(vm, &vm.context(), call.arg(0), &Value::UNDEFINED)),
        Member::method("snapshot", 0, snapshot),
    ]);

static STORAGE_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::object("constructor", &STORAGE),
    Member::getter("name", |vm, call| Ok(storage(vm, call)?.name.get())),
    Member::method("disable", 0, |vm, call| enter(vm, call, None).map(|()| Value::UNDEFINED)),
    Member::method("enterWith", 1, |vm, call| enter(vm, call, Some(call.arg(0))).map(|()| Value::UNDEFINED)),
    Member::method("run", 2, |vm, call| run(vm, call, call.arg(0), call.arg(1), call.args_from(2))),
    Member::method("exit", 1, |vm, call| run(vm, call, &Value::UNDEFINED, call.arg(0), call.args_from(1))),
    Member::method("getStore", 0, get_store),
]);

static RESOURCE: Intrinsic =
    Intrinsic::constructor("AsyncResource", 1, construct_resource, &RESOURCE_PROTOTYPE).with_members(&[
        Member::method("bind", 3, |vm, call| bind(vm, &vm.context(), call.arg(0), call.arg(2))),
    ]);

static RESOURCE_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::object("constructor", &RESOURCE),
    Member::method("runInAsyncScope", 2, |vm, call| {
        call_in(vm, &resource(vm, call)?.context.get(), call.arg(0), call.arg(1), call.args_from(2))
    }),
    // Only hooks would hear of it, and there can be none.
    Member::method("emitDestroy", 0, |_, call| Ok(call.this().clone())),
    Member::method("asyncId", 0, |vm, call| Ok(resource(vm, call)?.id.into())),
    Member::method("triggerAsyncId", 0, |vm, call| Ok(resource(vm, call)?.trigger.get())),
    Member::method("bind", 2, |vm, call| {
        bind(vm, &resource(vm, call)?.context.get(), call.arg(0), call.arg(1))
    }),
]);

/// Each storage with its store.
struct Stores(Vec<(Field, Field)>);

trace_fields!(Stores { 0 });

impl Payload for Stores {}

struct Storage {
    name: Field,
    default: Field,
}

trace_fields!(Storage { name, default });

impl Payload for Storage {}

fn storage<'a>(vm: &Vm, call: Call<'a>) -> Completion<&'a Storage> {
    require_this(vm, call, "AsyncLocalStorage")
}

fn construct_storage(vm: &Vm, call: Call) -> Completion<Value> {
    let (default, name) =
        (option(vm, call.arg(0), key!("defaultValue"))?, option(vm, call.arg(0), key!("name"))?);
    let name = Value::from(if name.is_undefined() { "".into() } else { vm.to_string(&name)? });
    instance(vm, call, &STORAGE_PROTOTYPE, Storage { name: Field::new(&name), default: Field::new(&default) })
}

fn get_store(vm: &Vm, call: Call) -> Completion<Value> {
    let (default, context) = (&storage(vm, call)?.default, vm.context());
    let entry = entries(&context).iter().find(|(storage, _)| storage.same_value_zero(call.this()));
    Ok(entry.map_or(default, |(_, store)| store).get())
}

fn entries(context: &Value) -> &[(Field, Field)] {
    context.payload::<Stores>().map_or(&[], |stores| &stores.0)
}

/// Makes current a context in which `this` has the store, or has none.
fn enter(vm: &Vm, call: Call, store: Option<&Value>) -> Completion<()> {
    storage(vm, call)?;
    let context = vm.context();
    let others = entries(&context).iter().filter(|(storage, _)| !storage.same_value_zero(call.this()));
    let ours = store.map(|store| (Field::new(call.this()), Field::new(store)));
    vm.set_context(Object::with_payload(None, Stores(others.cloned().chain(ours).collect())).as_value());
    Ok(())
}

/// Afterwards only this storage's store is put back: another's `enterWith` lasts.
fn run(vm: &Vm, call: Call, store: &Value, function: &Value, arguments: &[Value]) -> Completion<Value> {
    let (outer, outer_store) = (vm.context(), get_store(vm, call)?);
    if outer_store.same_value(store) {
        return vm.call(function, &Value::NULL, arguments);
    }
    enter(vm, call, Some(store))?;
    let inner = vm.context();
    let outcome = vm.call(function, &Value::NULL, arguments);
    if vm.context().same_value(&inner) {
        vm.set_context(&outer);
    } else {
        enter(vm, call, Some(&outer_store))?;
    }
    outcome
}

fn call_in(
    vm: &Vm,
    context: &Value,
    function: &Value,
    this: &Value,
    arguments: &[Value],
) -> Completion<Value> {
    let outer = vm.context();
    vm.set_context(context);
    let outcome = vm.call(function, this, arguments);
    vm.set_context(&outer);
    outcome
}

#[derive(Default)]
struct Bound {
    context: Field,
    function: Field,
    /// `undefined` passes on the caller's.
    this: Field,
}

trace_fields!(Bound { context, function, this });

fn bind(vm: &Vm, context: &Value, function: &Value, this: &Value) -> Completion<Value> {
    let length = vm.get_from_value(require_function(vm, "fn", function)?, key!("length"))?;
    let bound =
        Bound { context: Field::new(context), function: Field::new(function), this: Field::new(this) };
    let body = |vm: &Vm, call: Call| {
        let bound = call.captures::<Bound>();
        let this = Some(bound.this.get()).filter(|this| !this.is_undefined());
        call_in(
            vm,
            &bound.context.get(),
            &bound.function.get(),
            this.as_ref().unwrap_or(call.this()),
            call.args(),
        )
    };
    let closure = vm.new_closure(key!("bound"), 0, body, &Handle::new(bound));
    closure.insert(key!("length"), length, Attributes::CONFIGURABLE);
    Ok(closure.into())
}

fn snapshot(vm: &Vm, _: Call) -> Completion<Value> {
    let body = |vm: &Vm, call: Call| {
        call_in(
            vm,
            &call.captures::<Bound>().context.get(),
            call.arg(0),
            &Value::UNDEFINED,
            call.args_from(1),
        )
    };
    let bound = Handle::new(Bound { context: Field::new(&vm.context()), ..Bound::default() });
    Ok(vm.new_closure(key!("bound"), 1, body, &bound).into())
}

struct Resource {
    context: Field,
    id: u64,
    trigger: Field,
}

trace_fields!(Resource { context, trigger });

impl Payload for Resource {}

#[derive(Default)]
struct ResourceCount(Cell<u64>);

trace_fields!(ResourceCount {});

fn resource<'a>(vm: &Vm, call: Call<'a>) -> Completion<&'a Resource> {
    require_this(vm, call, "AsyncResource")
}

fn construct_resource(vm: &Vm, call: Call) -> Completion<Value> {
    require_string(vm, "type", call.arg(0))?;
    let trigger = match call.arg(1).as_number() {
        Some(trigger) => trigger,
        // The main script is resource 1.
        None => option(vm, call.arg(1), key!("triggerAsyncId"))?.as_number().unwrap_or(1.0),
    };
    let count = vm.realm().state::<ResourceCount>();
    let id = count.0.replace(count.0.get() + 1) + 2;
    let resource = Resource { context: Field::new(&vm.context()), id, trigger: Field::new(&trigger.into()) };
    instance(vm, call, &RESOURCE_PROTOTYPE, resource)
}
