//! A worker's thread, from its start to its exit code.
//!
//! It reports to its parent through a channel of its own, in messages of the form `[kind, value]`.
//! That channel closes last of all, when the worker's heap and all that it had open are gone.

use std::io;
use std::path::Path;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};

use pancake_eval::{
    Call, Completion, ErrorKind, Failure, Handle, Interrupter, Stop, Thrown, Value, Vm, key, set_heap_limit,
    trace_fields,
};

use super::Family;
use crate::api::checks::texts;
use crate::api::class::record;
use crate::api::clone::{Message, transfer_list};
use crate::api::event_target::channel::{Address, End};
use crate::api::event_target::port::Port;
use crate::api::process::environment;
use crate::errors::{coded_error, throw_coded};
use crate::modules::layer;
use crate::permissions::require_loadable;
use crate::sync::lock;
use crate::{Completer, Format, Options, Output, Runtime, STACK_SIZE, State, Stream};

/// The exit code of a worker that was terminated, or that failed.
const STOPPED: i32 = 1;

/// Stops a worker, from any thread.
#[derive(Default)]
pub struct Switch(Mutex<Status>);

#[derive(Default)]
enum Status {
    #[default]
    Starting,
    /// The interrupter stops JavaScript and `Atomics.wait`, and the completer wakes a sleeping loop.
    Running(Interrupter, Completer<()>),
    Stopped,
}

impl Switch {
    pub fn stop(&self) {
        if let Status::Running(interrupter, alarm) = std::mem::replace(&mut *lock(&self.0), Status::Stopped) {
            interrupter.interrupt();
            alarm.complete(());
        }
    }

    fn connect(&self, vm: &Vm) -> Completion<()> {
        let event_loop = &State::of(vm).event_loop;
        let alarm =
            event_loop.begin_operation(vm, "worker.terminate", |vm, ()| Err(vm.stop(Stop::Interrupted)))?;
        event_loop.unreference(&alarm);
        let mut status = lock(&self.0);
        if matches!(*status, Status::Stopped) {
            return Err(vm.stop(Stop::Interrupted));
        }
        *status = Status::Running(vm.interrupter().clone(), alarm);
        Ok(())
    }
}

/// Sends to the parent the streams that it asked to read, and lets the others through.
struct Diverted {
    rest: Arc<dyn Output>,
    is_taken: [bool; 2],
    parent: Address,
}

impl Output for Diverted {
    fn write(&self, stream: Stream, bytes: &[u8]) -> io::Result<()> {
        if !self.is_taken[stream as usize] {
            return self.rest.write(stream, bytes);
        }
        self.parent.send(Message::report(["stdout", "stderr"][stream as usize], bytes));
        Ok(())
    }

    fn flush(&self) -> io::Result<()> {
        self.rest.flush()
    }
}

/// The one place where a worker's options are made from its parent's, on the thread that needs them.
fn child_options(vm: &Vm, given: &Value, parent: Address) -> Completion<impl FnOnce() -> Options + use<>> {
    let (inherited, get) = (&State::of(vm).options, |key| vm.get_from_value(given, key));
    let is_taken = [get(key!("stdout"))?.to_boolean(), get(key!("stderr"))?.to_boolean()];
    let output = Arc::new(Diverted { rest: inherited.output.clone(), is_taken, parent });
    let (arguments, runtime_arguments) =
        (texts(vm, &get(key!("argv"))?)?, texts(vm, &get(key!("execArgv"))?)?);
    let environment = environment::pairs(vm, &get(key!("env"))?)?;
    let (expose_gc, max_heap, permissions) =
        (inherited.expose_gc, inherited.max_heap, inherited.permissions.clone());
    Ok(move || Options {
        permissions,
        max_heap,
        output,
        arguments,
        runtime_arguments,
        environment,
        expose_gc,
        ..Options::default()
    })
}

struct Remote(Arc<Switch>);

trace_fields!(Remote {});

/// `start(options, setup, transferList)`
pub fn start(vm: &Vm, call: Call) -> Completion<Value> {
    #[cfg(unix)]
    crate::net::begin_unscheduled(vm, "a worker");
    let ([reports, to_parent], threads) = (End::pair(), &State::of(vm).threads);
    let options = child_options(vm, call.arg(0), to_parent.peer().clone())?;
    let setup = Message::write(vm, call.arg(1), &transfer_list(vm, call.arg(2))?)?;
    let (family, switch) = (threads.family.borrow().clone(), Arc::<Switch>::default());
    let id = family.last_thread_id.fetch_add(1, Ordering::Relaxed) + 1;
    let stop = |_: &Vm, call: Call| {
        call.captures::<Remote>().0.stop();
        Ok(Value::UNDEFINED)
    };
    let stop = vm.new_closure(key!("stop"), 0, stop, &Handle::new(Remote(switch.clone())));
    threads.workers.borrow_mut().retain(|worker| worker.strong_count() > 0);
    threads.workers.borrow_mut().push(Arc::downgrade(&switch));
    let worker = Worker { id, family, switch, parent: to_parent };
    let thread = std::thread::Builder::new().name(format!("worker {id}")).stack_size(STACK_SIZE);
    thread.spawn(move || worker.run(options(), setup)).map_err(|error| {
        throw_coded(
            vm,
            ErrorKind::Error,
            "ERR_WORKER_INIT_FAILED",
            format!("Worker initialization failure: {error}"),
        )
    })?;
    Ok(record(vm, [("id", id.into()), ("reports", Port::create(vm, reports)), ("stop", stop.into())]).into())
}

struct Worker {
    id: u32,
    family: Arc<Family>,
    switch: Arc<Switch>,
    parent: End,
}

impl Worker {
    fn run(self, options: Options, setup: Message) {
        let runtime = Runtime::new(options);
        let outcome = self.run_program(&runtime, setup).map_err(Thrown::into_failure);
        let is_stopped = matches!(outcome, Err(Failure::Stop(Stop::Interrupted)));
        let ending = runtime.exit(outcome.map_err(Failure::raise));
        let (vm, limit) = (runtime.vm(), runtime.vm().interrupter().halted_by());
        // Only the report runs from here on, and it needs room.
        let error = limit.map(|limit| {
            set_heap_limit(usize::MAX);
            vm.resume();
            let message = format!("Worker terminated due to reaching {limit} (--max-heap)");
            coded_error(vm, ErrorKind::Error, "ERR_WORKER_OUT_OF_MEMORY", message).into()
        });
        if let Some(error) = error.or(ending.uncaught.map(|exception| exception.value)) {
            let _ = self.report_error(vm, error).map_err(Thrown::into_failure);
        }
        let code = if is_stopped || limit.is_some() { STOPPED } else { ending.code };
        self.parent.peer().send(Message::report("code", code.to_string().as_bytes()));
    }

    fn run_program(&self, runtime: &Runtime, setup: Message) -> Completion<()> {
        let (vm, threads) = (runtime.vm(), &State::of(runtime.vm()).threads);
        threads.family.replace(self.family.clone());
        threads.is_worker.set(true);
        self.switch.connect(vm)?;
        let (setup, enter) = (setup.read(vm)?, layer::export(vm, "worker/inside", "enter")?);
        vm.call_with(&enter, &Value::UNDEFINED, [&setup, &self.id.into()])?;
        self.parent.peer().send(Message::report("online", &[]));
        let text = |key| Ok(vm.to_string(&vm.get_from_value(&setup, key)?)?.to_string());
        let started = run_entry(runtime, &text(key!("kind"))?, text(key!("source"))?);
        runtime.run_jobs(started.map(drop))?;
        runtime.run_until_exit()
    }

    fn report_error(&self, vm: &Vm, error: Value) -> Completion<()> {
        let report = vm.call(&layer::export(vm, "worker/errors", "pack")?, &Value::UNDEFINED, &[error])?;
        self.parent.peer().send(Message::write(vm, vm.new_array(["error".into(), report]).as_value(), &[])?);
        Ok(())
    }
}

fn run_entry(runtime: &Runtime, kind: &str, source: String) -> Completion<Value> {
    const NAME: &str = "[worker eval]";
    let find = |path: &Path| {
        require_loadable(runtime.vm(), path)?;
        let found = Runtime::find_entry(path);
        found.iter().try_for_each(|path| require_loadable(runtime.vm(), path)).map(|()| found)
    };
    match kind {
        "script" => {
            runtime.define_require(NAME);
            runtime.run_text(NAME, source, None)
        }
        "module" => runtime.run_text(NAME, source, Some(Format::Module)),
        _ if let Some(path) = find(Path::new(&source))? => runtime.run_file(&path, None),
        _ => {
            let message = format!("Cannot find module '{source}'");
            Err(throw_coded(runtime.vm(), ErrorKind::Error, "MODULE_NOT_FOUND", message))
        }
    }
}
