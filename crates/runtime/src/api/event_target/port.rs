//! `MessageChannel` and `MessagePort`: the ends of a [`channel`](super::channel), as event targets.
//!
//! A port that has listeners has one operation in flight, which a message completes. As in Node, its
//! task delivers all that is waiting, with the jobs of each message run before the next.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use pancake_eval::{
    Attributes, Call, Completion, Field, Intrinsic, Member, Object, Value, Vm, WellKnown, key, trace_fields,
};
use rustc_hash::FxHashMap;

use super::channel::{End, Link};
use super::{
    EVENT_TARGET, Event, EventTarget, Listener, add_listener, dispatch, remove_listener, target_and_kind,
};
use crate::api::checks::text;
use crate::api::class::accessor;
use crate::api::clone::{Message, transfer_list};
use crate::api::process::lifecycle;
use crate::api::{illegal_constructor, method};
use crate::errors::{invalid_this, option, require_arguments};
use crate::event_loop::Phase;
use crate::{EventLoop, State};

pub static MESSAGE_CHANNEL: Intrinsic =
    Intrinsic::constructor("MessageChannel", 0, construct, &CHANNEL_PROTOTYPE);

static CHANNEL_PROTOTYPE: Intrinsic = Intrinsic::object(&[Member::object("constructor", &MESSAGE_CHANNEL)]);

pub static MESSAGE_PORT: Intrinsic =
    Intrinsic::constructor("MessagePort", 0, illegal_constructor, &PROTOTYPE).extending(&EVENT_TARGET);

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::object("constructor", &MESSAGE_PORT),
    method("postMessage", 0, post_message),
    method("close", 0, |vm, call| {
        if call.arg(0).is_callable() {
            vm.call_method(call.this(), key!("once"), &["close".into(), call.arg(0).clone()])?;
        }
        take_end(vm, call.this()).map(|_| Value::UNDEFINED)
    }),
    method("start", 0, |vm, call| change(vm, call, |port| port.is_started.set(true))),
    method("ref", 0, |vm, call| change(vm, call, |port| port.is_referenced.set(true))),
    method("unref", 0, |vm, call| change(vm, call, |port| port.is_referenced.set(false))),
    method("hasRef", 0, |vm, call| Ok(parts(vm, call.this())?.1.is_referenced.get().into())),
    accessor("onmessage", handler::<0>, set_handler::<0>),
    accessor("onmessageerror", handler::<1>, set_handler::<1>),
    // Listening for messages starts the port, so these wrap `EventTarget`'s.
    method("addEventListener", 2, |vm, call| add_listener(vm, call).and_then(|_| change(vm, call, |_| ()))),
    method("removeEventListener", 2, |vm, call| {
        remove_listener(vm, call).and_then(|_| change(vm, call, |_| ()))
    }),
    method("on", 2, |vm, call| listen(vm, call, false)),
    method("addListener", 2, |vm, call| listen(vm, call, false)),
    method("once", 2, |vm, call| listen(vm, call, true)),
    method("off", 2, stop_listening),
    method("removeListener", 2, stop_listening),
    method("removeAllListeners", 1, remove_all_listeners),
    method("listenerCount", 1, |vm, call| {
        Ok(parts(vm, call.this())?.0.listeners(&text(vm, call, 0)?).len().into())
    }),
])
.extending(&super::PROTOTYPE);

/// The events that have an `on…` property.
const HANDLED: [&str; 2] = ["message", "messageerror"];

/// One task delivers at most this many messages beyond those that it found, so that timers get a turn.
const BATCH: usize = 1000;

#[derive(Clone, Copy, PartialEq)]
struct Wait {
    wants_messages: bool,
    keeps_alive: bool,
}

#[derive(Default)]
pub struct Port {
    /// `None` once it is closed or transferred.
    pub end: RefCell<Option<End>>,
    handlers: Vec<Handler>,
    is_started: Cell<bool>,
    is_referenced: Cell<bool>,
    was_heard: Cell<bool>,
    /// What the operation in flight was started for.
    wait: Cell<Option<Wait>>,
}

trace_fields!(Port { handlers });

struct Handler {
    function: Field,
    /// The listener that calls the function.
    forwarder: Field,
}

trace_fields!(Handler { function, forwarder });

/// The links of the open ports, by address, so that a peer cannot tell when a port is collected.
#[derive(Default)]
struct Links(RefCell<FxHashMap<*const Link, Arc<Link>>>);

trace_fields!(Links {});

impl Port {
    pub fn of(value: &Value) -> Option<&Port> {
        value.payload::<EventTarget>()?.port.as_deref()
    }

    pub fn create(vm: &Vm, end: End) -> Value {
        let links = vm.realm().state::<Links>();
        let mut links = links.0.borrow_mut();
        if links.len() == links.capacity() {
            links.retain(|_, link| link.0.exists());
            let kept = links.len();
            links.reserve(kept);
        }
        links.insert(Arc::as_ptr(&end.link), end.link.clone());
        let handler = |_| Handler { function: Field::new(&Value::NULL), forwarder: Field::default() };
        let port = Port { end: Some(end).into(), handlers: HANDLED.map(handler).into(), ..Port::default() };
        let target = EventTarget { port: Some(Box::new(port)), ..EventTarget::default() };
        Object::with_payload(Some(&vm.intrinsic(&PROTOTYPE)), target).into()
    }

    /// `None` if it is closed.
    pub fn with_end<T>(&self, work: impl FnOnce(&End) -> T) -> Option<T> {
        self.end.borrow().as_ref().map(work)
    }
}

fn parts<'a>(vm: &Vm, value: &'a Value) -> Completion<(&'a EventTarget, &'a Port)> {
    value.payload().zip(Port::of(value)).ok_or_else(|| invalid_this(vm, "MessagePort"))
}

fn construct(vm: &Vm, call: Call) -> Completion<Value> {
    let prototype = vm.prototype_from_constructor(vm.require_new(call)?, &CHANNEL_PROTOTYPE)?;
    let channel = Object::with_prototype(Some(&prototype));
    for (name, end) in [key!("port1"), key!("port2")].into_iter().zip(End::pair()) {
        channel.insert(name, Port::create(vm, end), Attributes::ALL);
    }
    Ok(channel.into())
}

/// Settles what the port waits for, and whether that keeps the loop alive.
fn refresh(vm: &Vm, this: &Value) -> Completion<()> {
    let (target, port) = parts(vm, this)?;
    let Some(end) = &*port.end.borrow() else { return Ok(()) };
    let is_heard = !target.listeners("message").is_empty();
    // As in Node, the first listener references the port and the last to go undoes that.
    if port.was_heard.replace(is_heard) != is_heard {
        port.is_referenced.set(is_heard);
        port.is_started.set(is_heard);
    }
    let wait = Wait { wants_messages: port.is_started.get(), keeps_alive: port.is_referenced.get() };
    let is_needed = wait.wants_messages || wait.keeps_alive || !target.listeners("close").is_empty();
    let wanted = is_needed.then_some(wait);
    if port.wait.replace(wanted) != wanted {
        let (event_loop, this) = (EventLoop::of(vm), this.clone());
        let begin = || event_loop.begin_operation(vm, "postMessage", move |vm, ()| deliver(vm, &this));
        let bell = is_needed.then(begin).transpose()?;
        bell.iter().filter(|_| !wait.keeps_alive).for_each(|bell| event_loop.unreference(bell));
        let is_alone = !State::of(vm).threads.has_workers();
        bell.iter().filter(|_| is_alone).for_each(|bell| event_loop.expect_from_within(bell));
        end.set_bell(bell, wait.wants_messages);
    }
    Ok(())
}

fn change(vm: &Vm, call: Call, change: impl FnOnce(&Port)) -> Completion<Value> {
    change(parts(vm, call.this())?.1);
    refresh(vm, call.this()).map(|()| Value::UNDEFINED)
}

fn deliver(vm: &Vm, this: &Value) -> Completion<()> {
    let (target, port) = parts(vm, this)?;
    let context = vm.context();
    let mut messages = (0..port.with_end(End::unread).unwrap_or(0).max(BATCH)).map_while(|_| {
        // A `once` listener goes without the port being told.
        let is_heard = !port.was_heard.get() || !target.listeners("message").is_empty();
        (is_heard && port.is_started.get()).then(|| port.with_end(End::receive)).flatten().flatten()
    });
    let outcome = messages.try_for_each(|message| {
        vm.set_context(&context);
        let event = match vm.attempt(message.read_with_ports(vm))? {
            Ok((data, ports)) => Event::message(vm, "message", &data, ports),
            Err(error) => Event::message(vm, "messageerror", &error, Vec::new()),
        };
        dispatch(vm, this, event.as_value())?;
        refresh(vm, this)?;
        lifecycle::run_jobs_within_task(vm)
    });
    vm.set_context(&context);
    if port.with_end(End::is_finished) == Some(true) {
        take_end(vm, this)?;
    }
    port.wait.set(None);
    outcome.and_then(|()| refresh(vm, this))
}

fn post_message(vm: &Vm, call: Call) -> Completion<Value> {
    let port = parts(vm, call.this())?.1;
    require_arguments(vm, call, &["value"])?;
    let is_list = call.arg(1).is_object() && vm.get_method(call.arg(1), WellKnown::Iterator.key())?.is_some();
    let list = if is_list { call.arg(1).clone() } else { option(vm, call.arg(1), key!("transfer"))? };
    let transfer = transfer_list(vm, &list)?;
    if transfer.iter().any(|item| item.as_object() == call.this().as_object()) {
        return Err(Message::refuse(vm, "Transfer list contains source port"));
    }
    let message = Message::write(vm, call.arg(0), &transfer)?;
    // A port that is sent to itself could never be read, so the channel is lost.
    let peer = port.with_end(|end| end.peer().clone()).unwrap_or_default();
    if !message.ports().iter().any(|end| peer.leads_to(end)) {
        peer.send(message);
    }
    Ok(Value::UNDEFINED)
}

/// Closes the port. The channel closes too, unless the caller keeps the end.
pub fn take_end(vm: &Vm, this: &Value) -> Completion<Option<End>> {
    let port = parts(vm, this)?.1;
    let Some(end) = port.end.take() else { return Ok(None) };
    end.set_bell(None, false);
    port.is_referenced.set(false);
    vm.realm().state::<Links>().0.borrow_mut().remove(&Arc::as_ptr(&end.link));
    let closed = this.clone();
    let report = move |vm: &Vm| dispatch(vm, &closed, Event::trusted(vm, "close").as_value()).map(drop);
    EventLoop::of(vm).defer(vm, Phase::Close, "a port was closed", report);
    Ok(Some(end))
}

/// In the manner of an `EventEmitter`: the listener gets the message itself.
fn listen(vm: &Vm, call: Call, is_once: bool) -> Completion<Value> {
    if let Some((target, kind)) = target_and_kind(vm, call)?
        && target.find(&kind, call.arg(1), false).is_none()
    {
        let takes_data = HANDLED.contains(&&*kind);
        target.add(
            &kind,
            Listener { callback: Field::new(call.arg(1)), is_once, takes_data, ..Listener::default() },
        );
    }
    refresh(vm, call.this()).map(|()| call.this().clone())
}

fn stop_listening(vm: &Vm, call: Call) -> Completion<Value> {
    remove_listener(vm, call)?;
    refresh(vm, call.this()).map(|()| call.this().clone())
}

fn remove_all_listeners(vm: &Vm, call: Call) -> Completion<Value> {
    let target = parts(vm, call.this())?.0;
    let kinds = match call.arg(0).is_undefined() {
        true => target.listeners.borrow().keys().cloned().collect(),
        false => vec![text(vm, call, 0)?],
    };
    for kind in kinds {
        target.listeners(&kind).iter().for_each(|listener| listener.is_removed.set(true));
        target.update(&kind, None);
    }
    refresh(vm, call.this()).map(|()| call.this().clone())
}

fn handler<const EVENT: usize>(vm: &Vm, call: Call) -> Completion<Value> {
    Ok(parts(vm, call.this())?.1.handlers[EVENT].function.get())
}

fn set_handler<const EVENT: usize>(vm: &Vm, call: Call) -> Completion<Value> {
    let (target, port) = parts(vm, call.this())?;
    let (kind, Handler { function, forwarder }) = (HANDLED[EVENT], &port.handlers[EVENT]);
    function.set(&if call.arg(0).is_callable() { call.arg(0).clone() } else { Value::NULL });
    match (target.find(kind, &forwarder.get(), false), call.arg(0).is_callable()) {
        (Some(listener), false) => target.remove(kind, &listener),
        (None, true) => {
            let forward =
                |vm: &Vm, call: Call| vm.call(&handler::<EVENT>(vm, call)?, call.this(), call.args());
            forwarder.set(vm.new_function(key!("eventHandler"), 1, forward).as_value());
            target.add(kind, Listener { callback: forwarder.clone(), ..Listener::default() });
        }
        _ => {}
    }
    change(vm, call, |_| ())
}
