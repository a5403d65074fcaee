//! `pancake:child_process`: starting programs. `js/child_process/` checks the options and builds the API.
//!
//! Each child has a thread that waits for it, so it is reaped whatever becomes of its runtime.

mod blocking;
mod launch;

use std::os::fd::OwnedFd;
use std::os::unix::fs::FileTypeExt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use filedescriptor::FileDescriptor;
use nix::sys::signal::Signal;
use pancake_eval::{Call, Completion, Intrinsic, Object, Payload, Value, Vm, key, trace_fields};

use self::launch::{Child, failure};
use super::class::record;
use super::method;
use super::process::signals;
use crate::errors::require_this;
use crate::modules::layer;
use crate::net::{Connection, Socket, Transport};
use crate::permissions::Access;
use crate::sync::lock;
use crate::{Completer, EventLoop, State};

pub static BINDING: Intrinsic = Intrinsic::object(&[
    method("spawn", 1, spawn),
    method("spawnSync", 2, blocking::spawn),
    method("checkSignal", 1, |vm, call| signals::signal_or_probe(vm, call.arg(0)).map(|_| Value::UNDEFINED)),
]);

static PROCESS: Intrinsic = Intrinsic::object(&[method("watch", 2, watch), method("kill", 1, kill)]);

#[derive(Default)]
struct Exit {
    has_happened: bool,
    watcher: Option<Completer<()>>,
}

struct Process {
    child: Child,
    exit: Arc<Mutex<Exit>>,
}

trace_fields!(Process {});

impl Payload for Process {}

fn connect(vm: &Vm, socket: impl Into<OwnedFd>) -> Value {
    let transport = Socket::adopt(socket).map(|socket| Box::new(socket) as Box<dyn Transport>);
    Connection::open(vm, transport, None).into_value(vm)
}

fn spawn(vm: &Vm, call: Call) -> Completion<Value> {
    let exit = Arc::<Mutex<Exit>>::default();
    let shared = exit.clone();
    let on_exit = move || {
        let mut exit = lock(&shared);
        exit.has_happened = true;
        exit.watcher.take().into_iter().for_each(|watcher| watcher.complete(()));
    };
    let (pipes, child) = launch::launch(vm, call.arg(0), on_exit)?;
    let pipes: Vec<Value> =
        pipes.into_iter().map(|pipe| pipe.map_or(Value::NULL, |it| connect(vm, it))).collect();
    let result = record(vm, [("pipes", vm.new_array(pipes).into())]);
    match child {
        Ok(child) => {
            vm.create_data_property(&result, key!("pid"), &child.id().into())?;
            let process = Object::with_payload(Some(&vm.intrinsic(&PROCESS)), Process { child, exit });
            vm.create_data_property(&result, key!("process"), process.as_value())?;
        }
        Err(error) => vm.create_data_property(&result, key!("failure"), &failure(vm, &error))?,
    }
    Ok(result.into())
}

/// `watch(keepsAlive, exited)` replaces the last watch.
fn watch(vm: &Vm, call: Call) -> Completion<Value> {
    let (process, event_loop) = (require_this::<Process>(vm, call, "Process")?, EventLoop::of(vm));
    let (child, exited) = (process.child.clone(), call.arg(1).clone());
    let watcher = event_loop.begin_operation(vm, "child_process.spawn", move |vm, ()| {
        vm.call(&exited, &Value::UNDEFINED, &child.code_and_signal()).map(drop)
    })?;
    if !call.arg(0).to_boolean() {
        event_loop.unreference(&watcher);
    }
    let mut exit = lock(&process.exit);
    if exit.has_happened {
        watcher.complete(());
    } else {
        exit.watcher = Some(watcher);
    }
    Ok(Value::UNDEFINED)
}

fn kill(vm: &Vm, call: Call) -> Completion<Value> {
    let process = require_this::<Process>(vm, call, "Process")?;
    let signal: Option<Signal> = signals::signal_or_probe(vm, call.arg(0))?;
    Ok(process.child.signal(signal).map_or_else(|error| failure(vm, &error), |()| Value::UNDEFINED))
}

/// Names the descriptor of the channel to the parent. Node uses it too, so either can fork the other.
const CHANNEL_VARIABLE: &str = "NODE_CHANNEL_FD";

/// In a process that was forked, adds `process.send` and its kin. Only the first runtime gets them.
pub fn connect_to_parent(vm: &Vm) -> Completion<()> {
    static IS_TAKEN: AtomicBool = AtomicBool::new(false);
    let is_given = State::of(vm).options.environment.iter().any(|(name, _)| name == CHANNEL_VARIABLE);
    if !is_given || !Access::Processes.is_granted(vm) || IS_TAKEN.swap(true, Ordering::Relaxed) {
        return Ok(());
    }
    let number = std::env::var(CHANNEL_VARIABLE).ok().and_then(|number| number.parse::<i32>().ok());
    let copy = number.and_then(|number| FileDescriptor::dup(&number).ok()?.as_file().ok());
    let is_socket = |file: &std::fs::File| file.metadata().is_ok_and(|it| it.file_type().is_socket());
    let Some((number, socket)) = number.zip(copy.filter(is_socket)) else { return Ok(()) };
    // The original would keep the channel open after `disconnect`, and pass to our own children.
    if number > 2 {
        let _ = nix::unistd::close(number);
    }
    let adopt = layer::export(vm, "child_process/channel", "connectToParent")?;
    vm.call(&adopt, &Value::UNDEFINED, &[connect(vm, socket)]).map(drop)
}
