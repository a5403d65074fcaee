//! `pancake:worker`: what `node:worker_threads` and `BroadcastChannel` are built on.

mod thread;

use std::cell::{Cell, RefCell};
use std::sync::atomic::AtomicU32;
use std::sync::{Arc, Mutex, Weak};

use pancake_eval::{Call, Completion, ErrorKind, Intrinsic, Value, Vm};
use rustc_hash::FxHashMap;

use self::thread::Switch;
use super::checks::text;
use super::class::record;
use super::clone::{Message, marks};
use super::event_target::channel::{Address, End};
use super::event_target::port::Port;
use super::method;
use crate::State;
use crate::errors::throw_coded;
use crate::sync::lock;

pub static BINDING: Intrinsic = Intrinsic::object(&[
    method("start", 3, thread::start),
    method("receiveMessageOnPort", 1, receive),
    method("subscribe", 1, subscribe),
    method("broadcast", 3, broadcast),
    method("markAsUntransferable", 1, marks::mark_untransferable),
    method("isMarkedAsUntransferable", 1, |vm, call| Ok(marks::is_untransferable(vm, call.arg(0)).into())),
    method("markAsUncloneable", 1, marks::mark_uncloneable),
    method("markAsBlob", 2, marks::mark_blob),
]);

/// What a runtime shares with its workers, and theirs.
#[derive(Default)]
struct Family {
    last_thread_id: AtomicU32,
    /// The `BroadcastChannel`s of each name, oldest first.
    subscribers: Mutex<FxHashMap<String, Vec<Address>>>,
}

/// One runtime's place among the threads.
#[derive(Default)]
pub struct Threads {
    family: RefCell<Arc<Family>>,
    is_worker: Cell<bool>,
    workers: RefCell<Vec<Weak<Switch>>>,
}

impl Threads {
    pub fn has_workers(&self) -> bool {
        self.workers.borrow().iter().any(|worker| worker.strong_count() > 0)
    }

    pub fn is_worker(&self) -> bool {
        self.is_worker.get()
    }

    /// No worker outlives the program that started it.
    pub fn stop_workers(&self) {
        self.workers.take().iter().filter_map(Weak::upgrade).for_each(|worker| worker.stop());
    }
}

impl Drop for Threads {
    fn drop(&mut self) {
        self.stop_workers();
    }
}

fn receive(vm: &Vm, call: Call) -> Completion<Value> {
    let Some(port) = Port::of(call.arg(0)) else {
        let message = "The \"port\" argument must be a MessagePort instance";
        return Err(throw_coded(vm, ErrorKind::Type, "ERR_INVALID_ARG_TYPE", message));
    };
    let Some(message) = port.with_end(End::receive).flatten() else { return Ok(Value::UNDEFINED) };
    Ok(record(vm, [("message", message.read(vm)?)]).into())
}

fn subscribe(vm: &Vm, call: Call) -> Completion<Value> {
    let (name, end) = (text(vm, call, 0)?, End::default());
    let family = State::of(vm).threads.family.borrow().clone();
    let mut subscribers = lock(&family.subscribers);
    if subscribers.len() == subscribers.capacity() {
        subscribers.retain(|_, addresses| addresses.iter().any(Address::exists));
        let kept = subscribers.len();
        subscribers.reserve(kept);
    }
    let addresses = subscribers.entry(name).or_default();
    addresses.retain(Address::exists);
    addresses.push(end.address());
    Ok(Port::create(vm, end))
}

/// `broadcast(name, ownPort, value)`
fn broadcast(vm: &Vm, call: Call) -> Completion<Value> {
    // Getters run once, here, and the copy is what each subscriber's message is made from.
    let (name, copy) = (text(vm, call, 0)?, Message::write(vm, call.arg(2), &[])?.read(vm)?);
    let family = State::of(vm).threads.family.borrow().clone();
    let addresses = lock(&family.subscribers).get(&name).cloned().unwrap_or_default();
    for address in addresses {
        if Port::of(call.arg(1)).and_then(|own| own.with_end(|end| address.leads_to(end))) != Some(true) {
            address.send(Message::write(vm, &copy, &[])?);
        }
    }
    Ok(Value::UNDEFINED)
}
