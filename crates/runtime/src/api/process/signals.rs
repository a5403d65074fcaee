//! Signals: `process.kill`, and listeners such as `process.on('SIGINT')`.
//!
//! One thread, started on first need, receives them for all runtimes. Each signal that a runtime listens
//! for is an operation that does not keep its loop alive. One that nobody listens for has its usual
//! effect, after held output has been written.

use std::cell::RefCell;
use std::io;
use std::sync::mpsc;
use std::sync::{Arc, Mutex, Weak};
use std::thread;
use std::time::Duration;

use nix::sys::signal::Signal;
use nix::unistd::Pid;
use pancake_eval::{Attributes, Call, Completion, ErrorKind, Object, Value, Vm, key};
use rustc_hash::FxHashMap;
use signal_hook::iterator::{Handle, Signals};

use super::lifecycle;
use crate::errors::{require_integer, throw_coded};
use crate::permissions::Access;
use crate::sync::lock;
use crate::system_error::{During, failed_call};
use crate::{Completer, Output, StandardOutput, State};

/// A full pipe must not make the program immortal.
const LONGEST_FLUSH: Duration = Duration::from_millis(500);

#[derive(Default)]
struct Mailbox {
    waiting: Option<Completer<()>>,
    /// Those that came while the last one was being handled.
    missed: u32,
}

/// One runtime's. Dropping a mailbox ends its operation.
#[derive(Default)]
pub struct Subscriptions(RefCell<FxHashMap<Signal, Arc<Mutex<Mailbox>>>>);

static MAILBOXES: Mutex<Vec<(i32, Weak<Mutex<Mailbox>>)>> = Mutex::new(Vec::new());
static RECEIVER: Mutex<Option<Handle>> = Mutex::new(None);

fn catch(signal: Signal) -> io::Result<()> {
    if signal_hook::consts::FORBIDDEN.contains(&(signal as i32)) {
        return Err(io::ErrorKind::InvalidInput.into());
    }
    let mut receiver = lock(&RECEIVER);
    if receiver.is_none() {
        let mut signals = Signals::new([0; 0])?;
        let handle = signals.handle();
        thread::Builder::new().spawn(move || signals.forever().for_each(dispatch))?;
        *receiver = Some(handle);
    }
    receiver.iter().try_for_each(|handle| handle.add_signal(signal as i32))
}

/// From now on, the signals that usually end a program let its held output out first.
pub fn protect_output() {
    for signal in [Signal::SIGINT, Signal::SIGTERM, Signal::SIGHUP] {
        // If this fails, the signal still has its effect.
        let _ = catch(signal);
    }
}

type CtrlCHandler = Box<dyn FnMut(bool) -> bool + Send>;

static ON_CTRL_C: Mutex<Option<CtrlCHandler>> = Mutex::new(None);

/// `handler` is told of each Ctrl-C, and whether a program listens for it. If it gives `true`, the
/// process does not end.
pub fn on_ctrl_c(handler: impl FnMut(bool) -> bool + Send + 'static) -> io::Result<()> {
    *lock(&ON_CTRL_C) = Some(Box::new(handler));
    catch(Signal::SIGINT)
}

/// Whether any runtime listens for it.
fn deliver(signal: i32) -> bool {
    let mut is_heard = false;
    for mailbox in lock(&MAILBOXES).iter().filter(|row| row.0 == signal).filter_map(|row| row.1.upgrade()) {
        let mut mailbox = lock(&mailbox);
        match mailbox.waiting.take() {
            Some(completer) => completer.complete(()),
            None => mailbox.missed = mailbox.missed.saturating_add(1),
        }
        is_heard = true;
    }
    is_heard
}

fn dispatch(signal: i32) {
    let is_heard = deliver(signal);
    let is_handled =
        signal == Signal::SIGINT as i32 && lock(&ON_CTRL_C).as_mut().is_some_and(|handler| handler(is_heard));
    // As in Node, a closed pipe is an error of the write and no more.
    if is_heard || is_handled || signal == Signal::SIGPIPE as i32 {
        return;
    }
    let (flushed, waiting) = mpsc::channel();
    drop(thread::Builder::new().spawn(move || flushed.send(StandardOutput.flush())));
    drop(waiting.recv_timeout(LONGEST_FLUSH));
    if signal != Signal::SIGWINCH as i32 {
        crate::api::terminal::restore();
    }
    let _ = signal_hook::low_level::emulate_default_handler(signal);
}

/// Waits for the signal's next coming, if the program still listens.
fn await_next(vm: &Vm, signal: Signal) -> Completion<()> {
    let state = State::of(vm);
    let Some(mailbox) = state.signals.0.borrow().get(&signal).cloned() else { return Ok(()) };
    let subscription = Arc::downgrade(&mailbox);
    let completer = state.event_loop.begin_operation(vm, "a signal", move |vm, ()| {
        if subscription.strong_count() > 0 {
            await_next(vm, signal)?;
        }
        lifecycle::emit(vm, signal.as_str(), &[signal.as_str().into(), (signal as i32).into()]).map(drop)
    })?;
    state.event_loop.unreference(&completer);
    let mut mailbox = lock(&mailbox);
    if mailbox.missed > 0 {
        mailbox.missed -= 1;
        completer.complete(());
    } else {
        mailbox.waiting = Some(completer);
    }
    Ok(())
}

fn named(name: &Value) -> Option<Signal> {
    name.as_string()?.to_string().parse().ok()
}

/// As in Node, `process` listens to itself to learn which signals are wanted.
pub(super) fn watch_listeners(vm: &Vm, events: &Object) {
    events.insert(key!("newListener"), vm.new_function(key!("listen"), 1, listen), Attributes::ALL);
    events.insert(key!("removeListener"), vm.new_function(key!("ignore"), 1, ignore), Attributes::ALL);
}

fn listen(vm: &Vm, call: Call) -> Completion<Value> {
    let subscriptions = &State::of(vm).signals.0;
    if let Some(signal) = named(call.arg(0)).filter(|signal| !subscriptions.borrow().contains_key(signal))
        && !State::of(vm).threads.is_worker()
    {
        Access::Processes.require(vm, "listening for a signal")?;
        catch(signal).during("uv_signal_start").map_err(|error| error.throw(vm))?;
        let mailbox = Arc::default();
        lock(&MAILBOXES).retain(|(_, mailbox)| mailbox.strong_count() > 0);
        lock(&MAILBOXES).push((signal as i32, Arc::downgrade(&mailbox)));
        subscriptions.borrow_mut().insert(signal, mailbox);
        await_next(vm, signal)?;
    }
    Ok(Value::UNDEFINED)
}

fn ignore(vm: &Vm, call: Call) -> Completion<Value> {
    if let Some(signal) = named(call.arg(0))
        && !vm.call_method(call.this(), key!("listenerCount"), &call.args()[..1])?.to_boolean()
    {
        State::of(vm).signals.0.borrow_mut().remove(&signal);
    }
    Ok(Value::UNDEFINED)
}

/// A name or a number. `None` is signal 0, which only asks whether the process is there.
pub fn signal_or_probe(vm: &Vm, given: &Value) -> Completion<Option<Signal>> {
    Ok(match given.as_int() {
        Some(0) => None,
        Some(number) if let Ok(signal) = Signal::try_from(number) => Some(signal),
        None if given.is_nullish() => Some(Signal::SIGTERM),
        _ => Some(named(given).ok_or_else(|| {
            let name = given.as_string().map_or_else(|| vm.describe(given), ToString::to_string);
            throw_coded(vm, ErrorKind::Type, "ERR_UNKNOWN_SIGNAL", format!("Unknown signal: {name}"))
        })?),
    })
}

pub(super) fn kill(vm: &Vm, call: Call) -> Completion<Value> {
    Access::Processes.require(vm, "process.kill")?;
    let id = match call.arg(0).as_string() {
        Some(text) if !text.is_empty() => vm.to_number(call.arg(0))?.into(),
        _ => call.arg(0).clone(),
    };
    let id = Pid::from_raw(require_integer(vm, "pid", &id, i32::MIN.into()..=i32::MAX.into())? as i32);
    let signal = signal_or_probe(vm, call.arg(1))?;
    State::of(vm).flush(vm)?;
    // Through the receiving thread, the program would run on for a while first.
    if let Some(signal) = signal.filter(|_| id == Pid::this() && lock(&RECEIVER).is_some()) {
        dispatch(signal as i32);
        return Ok(Value::TRUE);
    }
    nix::sys::signal::kill(id, signal).map(|()| Value::TRUE).map_err(|errno| {
        vm.throw(failed_call(vm, &format!("kill {errno:?}"), -(errno as i32), &format!("{errno:?}"), "kill"))
    })
}
