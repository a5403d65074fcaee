//! `node:vm`.
//!
//! A context is a realm whose globals live in an object of the program's, the sandbox. Each name in
//! the sandbox is an accessor on the realm's global object, and that object's prototype is a
//! [`Forwarder`], which serves the names that appear while code is running.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use pancake_eval::{
    Attributes, Call, Completion, ErrorKind, Exotic, Failure, Field, Handle, Intrinsic, Key, Member, Object,
    Payload, Property, Realm, SourceFile, Stop, Trace, Tracer, Value, Vm, charge, key, trace_fields,
};

use super::class::{attach, attached, export, instance, lacking};
use super::method;
use crate::errors::{
    check_total_length, invalid_type, invalid_value, lenient_option, option, require_integer, require_object,
    require_string, require_this, throw_coded, unsupported,
};

pub static MODULE: Intrinsic = Intrinsic::object(&[
    export("Script", &SCRIPT),
    method("createContext", 0, |vm, call| contextify(vm, call.arg(0), call.arg(1))),
    method("isContext", 1, |vm, call| {
        Ok(attached::<Context>(vm, require_object(vm, "object", call.arg(0))?.as_value()).is_object().into())
    }),
    method("runInContext", 3, |vm, call| Script::of(vm, call, 2)?.run(vm, Some(call.arg(1)), call.arg(2))),
    method("runInNewContext", 3, |vm, call| {
        Script::of(vm, call, 2)?.run(vm, Some(&contextify(vm, call.arg(1), call.arg(2))?), call.arg(2))
    }),
    method("runInThisContext", 2, |vm, call| Script::of(vm, call, 1)?.run(vm, None, call.arg(1))),
    method("compileFunction", 2, compile_function),
    lacking("measureMemory"),
]);

static SCRIPT: Intrinsic = Intrinsic::constructor("Script", 1, construct, &PROTOTYPE);

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::object("constructor", &SCRIPT),
    Member::method("runInContext", 2, |vm, call| this(vm, call)?.run(vm, Some(call.arg(0)), call.arg(1))),
    Member::method("runInNewContext", 2, |vm, call| {
        this(vm, call)?.run(vm, Some(&contextify(vm, call.arg(0), call.arg(1))?), call.arg(1))
    }),
    Member::method("runInThisContext", 1, |vm, call| this(vm, call)?.run(vm, None, call.arg(0))),
    lacking("createCachedData"),
]);

/// Code belongs to one realm and one run, so a script is kept as text.
struct Script {
    name: String,
    text: String,
}

impl Trace for Script {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.count(self.name.len() + self.text.len());
    }
}

impl Payload for Script {}

fn this<'a>(vm: &Vm, call: Call<'a>) -> Completion<&'a Script> {
    require_this(vm, call, "Script")
}

fn construct(vm: &Vm, call: Call) -> Completion<Value> {
    let script = Script::of(vm, call, 1)?;
    script.compile(vm, &vm.realm())?;
    charge(script.name.len() + script.text.len());
    instance(vm, call, &PROTOTYPE, script)
}

/// A string in the place of the options is the file's name.
fn setting(vm: &Vm, options: &Value, key: &Key) -> Completion<Value> {
    match options.as_string() {
        Some(_) if key == key!("filename") => Ok(options.clone()),
        Some(_) => Ok(Value::UNDEFINED),
        None => option(vm, options, key),
    }
}

impl Script {
    fn of(vm: &Vm, call: Call, options: usize) -> Completion<Script> {
        let name = setting(vm, call.arg(options), key!("filename"))?;
        let name = match name.is_undefined() {
            true => "evalmachine.<anonymous>".into(),
            false => require_string(vm, "options.filename", &name)?,
        };
        let lines =
            setting(vm, call.arg(options), key!("lineOffset"))?.as_int().unwrap_or(0).clamp(0, 1 << 24);
        Ok(Script { name, text: "\n".repeat(lines as usize) + &vm.to_string(call.arg(0))?.to_string() })
    }

    fn compile(&self, vm: &Vm, realm: &Realm) -> Completion<Object> {
        realm.compile_script(SourceFile::new(&self.name, self.text.clone())).map_err(|error| error.throw(vm))
    }

    fn run(&self, vm: &Vm, sandbox: Option<&Value>, options: &Value) -> Completion<Value> {
        let timeout = setting(vm, options, key!("timeout"))?;
        let holder = sandbox.map(|sandbox| context_of(vm, sandbox)).transpose()?.unwrap_or_default();
        let context = holder.payload::<Context>();
        let script = self.compile(vm, &context.map_or_else(|| vm.realm(), |context| context.realm.get()))?;
        vm.declare_script(&script)?;
        context.map_or(Ok(()), |context| context.share(vm))?;
        let run = || vm.call(script.as_value(), &Value::UNDEFINED, &[]);
        if timeout.is_undefined() {
            return run();
        }
        within(vm, require_integer(vm, "options.timeout", &timeout, 1..=u32::MAX.into())? as u64, run)
    }
}

/// The limit is on computing, which no clock of ours advances, so it is in real time.
fn within(vm: &Vm, millis: u64, run: impl FnOnce() -> Completion<Value>) -> Completion<Value> {
    let (interrupter, (finished, waiting)) = (vm.interrupter().clone(), mpsc::channel::<()>());
    let watch = move || {
        let is_late = waiting.recv_timeout(Duration::from_millis(millis)) == Err(RecvTimeoutError::Timeout);
        is_late.then(|| interrupter.interrupt()).is_some()
    };
    let watcher =
        std::thread::Builder::new().spawn(watch).map_err(|error| vm.throw_error(ErrorKind::Error, error))?;
    let outcome = run().map_err(|thrown| thrown.into_failure());
    drop(finished);
    let is_late = watcher.join().unwrap_or(false);
    // The script may have ended just before the interrupt could reach it.
    let unserved = if is_late { vm.poll().map_err(|thrown| thrown.into_failure()) } else { Ok(()) };
    match unserved.and(outcome) {
        Err(Failure::Stop(Stop::Interrupted)) if is_late => {
            let message = format!("Script execution timed out after {millis}ms");
            Err(throw_coded(vm, ErrorKind::Error, "ERR_SCRIPT_EXECUTION_TIMEOUT", message))
        }
        outcome => outcome.map_err(Failure::raise),
    }
}

/// `compileFunction(body, parameters, { filename, parsingContext })`
fn compile_function(vm: &Vm, call: Call) -> Completion<Value> {
    require_string(vm, "code", call.arg(0))?;
    let Script { name, text } = Script::of(vm, call, 2)?;
    let given = if call.arg(1).is_undefined() { Vec::new() } else { vm.list_from_array_like(call.arg(1))? };
    check_total_length(vm, &given)?;
    let mut parameters = Vec::new();
    for value in given {
        let parameter = require_string(vm, "params", &value)?;
        if !parameter.chars().all(|letter| letter.is_alphanumeric() || matches!(letter, '_' | '$')) {
            return Err(invalid_value(vm, "params", "must hold only names", &value));
        }
        parameters.push(parameter);
    }
    if !option(vm, call.arg(2), key!("contextExtensions"))?.is_undefined() {
        return Err(unsupported(vm, "the contextExtensions option"));
    }
    // Alone first, so that a body cannot close the function around it.
    vm.realm()
        .compile_function(SourceFile::new(&name, text.clone()), &[])
        .map_err(|error| error.throw(vm))?;
    let script = Script { name, text: format!("(function ({}) {{ {text}\n}})", parameters.join(", ")) };
    let sandbox = option(vm, call.arg(2), key!("parsingContext"))?;
    script.run(vm, Some(&sandbox).filter(|sandbox| !sandbox.is_undefined()), &Value::UNDEFINED)
}

struct Context {
    realm: Field<Realm>,
    sandbox: Field<Object>,
}

trace_fields!(Context { realm, sandbox });

impl Payload for Context {}

/// What has the sandbox's [`Context`] as its payload.
fn context_of(vm: &Vm, sandbox: &Value) -> Completion<Value> {
    let holder = Some(attached::<Context>(vm, sandbox)).filter(Value::is_object);
    holder.ok_or_else(|| invalid_type(vm, "contextifiedObject", "an vm.Context", sandbox))
}

/// Programs rely on these options to confine code, so ignoring one would mislead them.
fn refuse_confinement(vm: &Vm, options: &Value) -> Completion<()> {
    for key in [key!("codeGeneration"), key!("contextCodeGeneration")] {
        let allows_eval = lenient_option(vm, &lenient_option(vm, options, key)?, key!("strings"))?;
        if allows_eval.as_boolean() == Some(false) {
            return Err(unsupported(vm, &format!("the {key}.strings option")));
        }
    }
    if !lenient_option(vm, options, key!("microtaskMode"))?.is_undefined() {
        return Err(unsupported(vm, "the microtaskMode option"));
    }
    Ok(())
}

fn contextify(vm: &Vm, value: &Value, options: &Value) -> Completion<Value> {
    refuse_confinement(vm, options)?;
    let sandbox =
        if value.is_undefined() { vm.new_object() } else { require_object(vm, "object", value)?.clone() };
    if attached::<Context>(vm, sandbox.as_value()).is_undefined() {
        let realm = vm.new_realm();
        let global = realm.global_this();
        let forwarder = Forwarder { sandbox: Field::new(&sandbox), global: Field::new(&global) };
        global.ordinary_set_prototype(Some(&Object::with_payload(
            global.ordinary_prototype().as_ref(),
            forwarder,
        )));
        attach(vm, &sandbox, Context { realm: Field::new(&realm), sandbox: Field::new(&sandbox) });
    }
    Ok(sandbox.into())
}

impl Context {
    /// Gives accessors to the sandbox's names, and to those that a script has just declared.
    fn share(&self, vm: &Vm) -> Completion<()> {
        let (global, sandbox) = (self.realm.get().global_this(), self.sandbox.get());
        let is_shared = |key: &Key| global.has_native_getter(key, read_shared);
        for key in vm.enumerable_own_keys(&global)? {
            let Some(value) = global.ordinary_get_own(&key).and_then(|found| found.value().cloned()) else {
                continue;
            };
            if !value.is_undefined() {
                vm.set_with_receiver(&sandbox, &key, &value, sandbox.as_value())?;
            }
            forward(vm, &global, &sandbox, &key);
        }
        vm.own_keys(&sandbox)?
            .iter()
            .filter(|key| !is_shared(key))
            .for_each(|key| forward(vm, &global, &sandbox, key));
        Ok(())
    }
}

struct Shared {
    sandbox: Field<Object>,
    key: Field<Key>,
}

trace_fields!(Shared { sandbox, key });

fn forward(vm: &Vm, global: &Object, sandbox: &Object, key: &Key) {
    let shared = Handle::new(Shared { sandbox: Field::new(sandbox), key: Field::new(key) });
    let (get, set) = (
        vm.new_closure(key!(""), 0, read_shared, &shared),
        vm.new_closure(key!(""), 1, write_shared, &shared),
    );
    let attributes = Attributes::CONFIGURABLE | Attributes::ENUMERABLE;
    global.insert_property(key, &Property::accessor(get.into(), set.into(), attributes));
}

fn read_shared(vm: &Vm, call: Call) -> Completion<Value> {
    let shared = call.captures::<Shared>();
    vm.get(&shared.sandbox.get(), &shared.key.get())
}

fn write_shared(vm: &Vm, call: Call) -> Completion<Value> {
    let (shared, value) = (call.captures::<Shared>(), call.arg(0));
    let sandbox = shared.sandbox.get();
    vm.set_with_receiver(&sandbox, &shared.key.get(), value, sandbox.as_value()).map(|_| Value::UNDEFINED)
}

struct Forwarder {
    sandbox: Field<Object>,
    global: Field<Object>,
}

trace_fields!(Forwarder { sandbox, global });

impl Payload for Forwarder {
    fn exotic(&self) -> Option<&dyn Exotic> {
        Some(self)
    }
}

impl Exotic for Forwarder {
    fn has_property(&self, vm: &Vm, object: &Object, key: &Key) -> Completion<bool> {
        Ok(vm.ordinary_has_property(object, key)? || vm.has_property(&self.sandbox.get(), key)?)
    }

    fn get(&self, vm: &Vm, object: &Object, key: &Key, receiver: &Value) -> Completion<Value> {
        match vm.ordinary_has_property(object, key)? {
            true => vm.ordinary_get(object, key, receiver),
            false => vm.get(&self.sandbox.get(), key),
        }
    }

    fn set(&self, vm: &Vm, object: &Object, key: &Key, value: &Value, receiver: &Value) -> Completion<bool> {
        let (global, sandbox) = (self.global.get(), self.sandbox.get());
        if receiver.as_object() != Some(&global) {
            return vm.ordinary_set(object, key, value, receiver);
        }
        forward(vm, &global, &sandbox, key);
        vm.set_with_receiver(&sandbox, key, value, sandbox.as_value())
    }
}
