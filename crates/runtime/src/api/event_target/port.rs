//! `MessageChannel`, whose two ports are on one thread. Each message is a task of the poll phase.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;

use pancake_eval::{
    Attributes, Call, Completion, Field, Intrinsic, Member, Object, Value, Vm, key, trace_fields,
};

use super::{
    EVENT_TARGET, Event, EventTarget, Listener, add_listener, dispatch, remove_listener, target_and_kind,
};
use crate::EventLoop;
use crate::api::class::accessor;
use crate::api::clone::{Message, transfer_list};
use crate::api::{illegal_constructor, method};
use crate::errors::{invalid_this, option, require_arguments};
use crate::event_loop::{Completer, Phase};

pub static MESSAGE_CHANNEL: Intrinsic =
    Intrinsic::constructor("MessageChannel", 0, construct, &CHANNEL_PROTOTYPE);

static CHANNEL_PROTOTYPE: Intrinsic = Intrinsic::object(&[Member::object("constructor", &MESSAGE_CHANNEL)]);

pub static MESSAGE_PORT: Intrinsic =
    Intrinsic::constructor("MessagePort", 0, illegal_constructor, &PROTOTYPE).extending(&EVENT_TARGET);

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::object("constructor", &MESSAGE_PORT),
    method("postMessage", 0, post_message),
    method("close", 0, |vm, call| close(vm, call.this()).map(|()| Value::UNDEFINED)),
    method("start", 0, |vm, call| change(vm, call, |port| port.is_started.set(true))),
    method("ref", 0, |vm, call| change(vm, call, |port| port.is_unreferenced.set(false))),
    method("unref", 0, |vm, call| change(vm, call, |port| port.is_unreferenced.set(true))),
    method("hasRef", 0, |vm, call| Ok(parts(vm, call.this())?.1.waiting.borrow().is_some().into())),
    accessor("onmessage", |vm, call| Ok(parts(vm, call.this())?.1.handler.get()), set_handler),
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
])
.extending(&super::PROTOTYPE);

#[derive(Default)]
pub(super) struct Port {
    /// `undefined` once either end is closed.
    peer: Field,
    inbox: RefCell<VecDeque<Message>>,
    /// How many messages of the inbox have a task on its way.
    scheduled: Cell<usize>,
    handler: Field,
    /// The listener that calls the handler.
    forwarder: Field,
    is_started: Cell<bool>,
    is_unreferenced: Cell<bool>,
    is_closed: Cell<bool>,
    /// An operation that never completes: it keeps the loop alive while the port listens.
    waiting: RefCell<Option<Completer<()>>>,
}

trace_fields!(Port { peer, handler, forwarder });

fn parts<'a>(vm: &Vm, value: &'a Value) -> Completion<(&'a EventTarget, &'a Port)> {
    let parts = value.payload::<EventTarget>().and_then(|target| Some((target, target.port.as_deref()?)));
    parts.ok_or_else(|| invalid_this(vm, "MessagePort"))
}

fn construct(vm: &Vm, call: Call) -> Completion<Value> {
    let channel = Object::with_prototype(Some(
        &vm.prototype_from_constructor(vm.require_new(call)?, &CHANNEL_PROTOTYPE)?,
    ));
    let [first, second] = [key!("port1"), key!("port2")].map(|name| {
        let port = Some(Box::new(Port { handler: Field::new(&Value::NULL), ..Port::default() }));
        let object = Object::with_payload(
            Some(&vm.intrinsic(&PROTOTYPE)),
            EventTarget { port, ..EventTarget::default() },
        );
        channel.insert(name, &object, Attributes::ALL);
        Value::from(object)
    });
    parts(vm, &first)?.1.peer.set(&second);
    parts(vm, &second)?.1.peer.set(&first);
    Ok(channel.into())
}

/// Runs `task` in the next poll phase, after those that were scheduled before it.
fn schedule(vm: &Vm, port: &Value, task: fn(&Vm, &Value) -> Completion<()>) -> Completion<()> {
    let port = port.clone();
    EventLoop::of(vm).begin_operation(vm, "postMessage", move |vm, ()| task(vm, &port))?.complete(());
    Ok(())
}

fn is_heard(target: &EventTarget) -> bool {
    !target.listeners("message").is_empty()
}

/// Schedules the messages that can be delivered, and settles whether the port keeps the loop alive.
fn refresh(vm: &Vm, this: &Value) -> Completion<()> {
    let (target, port) = parts(vm, this)?;
    let is_listening = is_heard(target) && !port.is_closed.get();
    if is_listening || port.is_started.get() {
        let waiting = port.inbox.borrow().len();
        (port.scheduled.replace(waiting)..waiting).try_for_each(|_| schedule(vm, this, deliver))?;
    }
    if !is_listening || port.is_unreferenced.get() {
        port.waiting.take();
    } else if port.waiting.borrow().is_none() {
        port.waiting.replace(Some(EventLoop::of(vm).begin_operation(vm, "MessagePort", |_, ()| Ok(()))?));
    }
    Ok(())
}

fn change(vm: &Vm, call: Call, change: impl FnOnce(&Port)) -> Completion<Value> {
    change(parts(vm, call.this())?.1);
    refresh(vm, call.this()).map(|()| Value::UNDEFINED)
}

fn deliver(vm: &Vm, this: &Value) -> Completion<()> {
    let (target, port) = parts(vm, this)?;
    port.scheduled.update(|count| count.saturating_sub(1));
    let is_wanted = is_heard(target) || port.is_started.get();
    let Some(message) = is_wanted.then(|| port.inbox.borrow_mut().pop_front()).flatten() else {
        return Ok(());
    };
    let event = Event::trusted(vm, "message");
    event.insert(key!("data"), message.read(vm)?, Attributes::ENUMERABLE);
    dispatch(vm, this, event.as_value())?;
    refresh(vm, this)
}

fn post_message(vm: &Vm, call: Call) -> Completion<Value> {
    let peer = parts(vm, call.this())?.1.peer.get();
    require_arguments(vm, call, &["value"])?;
    let is_list = vm.is_array(call.arg(1))?;
    let list = if is_list { call.arg(1).clone() } else { option(vm, call.arg(1), key!("transfer"))? };
    let message = Message::write(vm, call.arg(0), &transfer_list(vm, &list)?)?;
    if peer.is_object() {
        parts(vm, &peer)?.1.inbox.borrow_mut().push_back(message);
        refresh(vm, &peer)?;
    }
    Ok(Value::UNDEFINED)
}

fn close(vm: &Vm, this: &Value) -> Completion<()> {
    let port = parts(vm, this)?.1;
    if port.is_closed.replace(true) {
        return Ok(());
    }
    port.inbox.take();
    let peer = port.peer.replace(&Value::UNDEFINED);
    if peer.is_object() {
        parts(vm, &peer)?.1.peer.set(&Value::UNDEFINED);
        schedule(vm, &peer, close)?;
    }
    let closed = this.clone();
    let report = move |vm: &Vm| dispatch(vm, &closed, Event::trusted(vm, "close").as_value()).map(drop);
    EventLoop::of(vm).defer(vm, Phase::Close, "a port was closed", report);
    refresh(vm, this)
}

/// In the manner of an `EventEmitter`: the listener gets the message itself.
fn listen(vm: &Vm, call: Call, is_once: bool) -> Completion<Value> {
    if let Some((target, kind)) = target_and_kind(vm, call)?
        && target.find(&kind, call.arg(1), false).is_none()
    {
        let takes_data = kind == "message";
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

fn set_handler(vm: &Vm, call: Call) -> Completion<Value> {
    let (target, port) = parts(vm, call.this())?;
    let listener = target.find("message", &port.forwarder.get(), false);
    port.handler.set(&if call.arg(0).is_callable() { call.arg(0).clone() } else { Value::NULL });
    match (listener, call.arg(0).is_callable()) {
        (Some(listener), false) => target.remove("message", &listener),
        (None, true) => {
            let forward = |vm: &Vm, call: Call| {
                vm.call(&parts(vm, call.this())?.1.handler.get(), call.this(), call.args())
            };
            port.forwarder.set(vm.new_function(key!("eventHandler"), 1, forward).as_value());
            target.add("message", Listener { callback: port.forwarder.clone(), ..Listener::default() });
        }
        _ => {}
    }
    change(vm, call, |_| ())
}
