//! Drives one transport, and tells its JavaScript owner what happens.
//!
//! What must stay true:
//! - The owner is called only from the loop, once a task, and never after `close`.
//! - Nothing is read while reading is off, so a slow owner slows its peer.
//! - As in Node, it keeps the loop alive only while it is connecting, reading or sending.

use std::cell::{RefCell, RefMut};
use std::io;
use std::rc::Rc;

use pancake_eval::{Completion, Held, Key, Value, Vm, key};

use super::errors::{network_error, unless_blocked};
use super::{Address, Transport};
use crate::EventLoop;
use crate::api::buffer::new_buffer;
use crate::event_loop::{Readiness, Watch, Watcher};

const LARGEST_READ: usize = 64 << 10;

thread_local! {
    static READ_BUFFER: RefCell<Box<[u8]>> = RefCell::new(vec![0; LARGEST_READ].into());
}

/// The bytes that a borrower is being told of. They last until the next read of any connection.
pub fn with_lent_bytes<T>(count: usize, use_them: impl FnOnce(&[u8]) -> T) -> T {
    READ_BUFFER.with_borrow(|buffer| use_them(&buffer[..count.min(LARGEST_READ)]))
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Step {
    Fail,
    Establish,
    Send,
    Receive,
}

pub struct Connection {
    watch: Watch,
    state: RefCell<State>,
}

#[derive(Default)]
pub struct State {
    /// `None` once it is closed.
    pub transport: Option<Box<dyn Transport>>,
    owner: Value,
    /// Told of bytes in the owner's place, by their count alone, which saves making a buffer of them.
    pub borrower: Value,
    context: Value,
    /// Where it is connecting to, until it has.
    destination: Option<Address>,
    /// A transport that was put over the first is still to be established.
    is_negotiating: bool,
    /// With the call that met it.
    error: Option<(io::Error, &'static str)>,
    has_failed: bool,
    ready: Readiness,
    pub is_referenced: bool,
    pub is_reading: bool,
    has_read_end: bool,
    unsent: Vec<u8>,
    held: Held,
    /// How much of `unsent` has gone after all.
    sent: usize,
    must_send_end: bool,
    /// Whether the owner waits for `_onSent`.
    is_sending: bool,
    pub bytes_read: u64,
    pub bytes_written: u64,
}

impl State {
    fn wants_bytes(&self) -> bool {
        self.is_reading && !self.has_read_end
    }

    fn is_opening(&self) -> bool {
        self.destination.is_some() || self.is_negotiating
    }

    fn next_step(&self) -> Option<Step> {
        match self {
            _ if self.has_failed => None,
            _ if self.error.is_some() => Some(Step::Fail),
            _ if self.is_opening() => (self.ready.readable || self.ready.writable).then_some(Step::Establish),
            _ if self.is_sending && self.ready.writable => Some(Step::Send),
            _ => (self.wants_bytes() && self.ready.readable).then_some(Step::Receive),
        }
    }

    fn transport(&mut self) -> &mut dyn Transport {
        self.transport.as_deref_mut().expect("a closed connection takes no step")
    }

    /// Writes what the transport will take, and gives the rest.
    fn write_some<'a>(&mut self, mut bytes: &'a [u8]) -> io::Result<&'a [u8]> {
        while !bytes.is_empty() {
            let Some(count) = unless_blocked(self.transport().write(bytes))? else { break };
            bytes = &bytes[count..];
        }
        Ok(bytes)
    }

    /// Whether all has gone.
    fn send_kept(&mut self) -> io::Result<bool> {
        let unsent = std::mem::take(&mut self.unsent);
        let left = self.write_some(&unsent[self.sent..])?.len();
        if left > 0 {
            (self.sent, self.unsent) = (unsent.len() - left, unsent);
            return Ok(false);
        }
        self.sent = 0;
        if unless_blocked(self.transport().flush())?.is_none() {
            return Ok(false);
        }
        if self.must_send_end {
            self.must_send_end = unless_blocked(self.transport().shut_down())?.is_none();
        }
        Ok(!self.must_send_end)
    }

    fn establish(&mut self) -> io::Result<Option<Notice>> {
        let is_done = unless_blocked(self.transport().establish())?.is_some();
        self.ready = Readiness { readable: is_done, writable: is_done, ..self.ready };
        if is_done {
            (self.destination, self.is_negotiating) = (None, false);
        }
        Ok(is_done.then_some(Notice::Connect))
    }

    fn send(&mut self) -> io::Result<Option<Notice>> {
        let is_done = self.send_kept()?;
        (self.ready.writable, self.is_sending) = (is_done, !is_done);
        Ok(is_done.then_some(Notice::Sent))
    }

    fn receive(&mut self, buffer: &mut [u8]) -> io::Result<Option<Notice>> {
        let count = unless_blocked(self.transport().read(buffer))?;
        let may_hold_more = self.ready.hung_up || !self.transport().empties_on_short_read();
        self.ready.readable = count.is_some_and(|count| count == buffer.len() || may_hold_more);
        self.has_read_end = count == Some(0);
        self.bytes_read += count.unwrap_or(0) as u64;
        Ok(count.map(|count| if count == 0 { Notice::End } else { Notice::Data(count) }))
    }

    fn take_step(&mut self, buffer: &mut [u8]) -> Option<Notice> {
        let (outcome, syscall) = match self.next_step()? {
            Step::Fail => self.error.take().map(|(error, syscall)| (Err(error), syscall))?,
            Step::Establish => (self.establish(), "connect"),
            Step::Send => (self.send(), "write"),
            Step::Receive => (self.receive(buffer), "read"),
        };
        self.has_failed = outcome.is_err();
        outcome.unwrap_or_else(|error| Some(Notice::Error(error, syscall)))
    }
}

/// What a step has to tell the owner.
enum Notice {
    Connect,
    /// So many bytes of the read buffer.
    Data(usize),
    End,
    Sent,
    Error(io::Error, &'static str),
}

impl Connection {
    /// With a destination, it is still to be established. An error goes to the owner.
    pub fn open(
        vm: &Vm,
        transport: io::Result<Box<dyn Transport>>,
        destination: Option<Address>,
    ) -> Rc<Self> {
        let connection = EventLoop::of(vm).add_watcher(vm, "a connection", |watch| {
            let ready = Readiness { writable: destination.is_none(), ..Readiness::default() };
            let mut state = State { destination, ready, is_referenced: true, ..State::default() };
            match transport.and_then(|mut transport| transport.attach(&watch).map(|()| transport)) {
                Ok(transport) => state.transport = Some(transport),
                Err(error) => state.error = Some((error, "connect")),
            }
            Connection { watch, state: RefCell::new(state) }
        });
        connection.change(vm, |_| {});
        connection
    }

    pub fn state(&self) -> RefMut<'_, State> {
        self.state.borrow_mut()
    }

    /// Changes the state, and tells the loop what follows from that.
    pub fn change<T>(&self, vm: &Vm, change: impl FnOnce(&mut State) -> T) -> T {
        let mut state = self.state();
        let result = change(&mut state);
        let kept = state.unsent.len();
        state.held.set(kept);
        let is_busy = state.is_opening() || state.is_sending;
        self.watch.keep_alive(!state.has_failed && (is_busy || (state.is_referenced && state.wants_bytes())));
        let has_step = state.next_step().is_some();
        drop(state);
        if has_step {
            self.watch.wake(vm);
        }
        result
    }

    pub fn set_owner(&self, vm: &Vm, owner: &Value) {
        let mut state = self.state();
        (state.owner, state.borrower, state.context) = (owner.clone(), Value::UNDEFINED, vm.context());
    }

    /// Whether it all went at once. If not, the rest is kept, and the owner is told when it has gone.
    pub fn write(&self, vm: &Vm, bytes: &[u8]) -> bool {
        self.change(vm, |state| {
            state.bytes_written += bytes.len() as u64;
            if state.has_failed || state.error.is_some() {
                return false;
            }
            if state.is_sending || state.is_opening() {
                state.unsent.extend_from_slice(bytes);
                state.is_sending = true;
                return false;
            }
            let outcome = state.write_some(bytes).and_then(|rest| {
                state.unsent.extend_from_slice(rest);
                Ok(rest.is_empty() && unless_blocked(state.transport().flush())?.is_some())
            });
            let is_done = outcome.map_err(|error| state.error = Some((error, "write"))).unwrap_or(false);
            (state.ready.writable, state.is_sending) = (is_done, !is_done);
            is_done
        })
    }

    /// Puts another transport over the present one. The owner is told when that is established.
    #[cfg(feature = "network")]
    pub fn wrap(&self, vm: &Vm, wrap: impl FnOnce(Box<dyn Transport>) -> Box<dyn Transport>) {
        self.change(vm, |state| {
            state.transport = state.transport.take().map(wrap);
            (state.is_negotiating, state.ready.readable) = (true, true);
        });
    }

    pub fn shut_down(&self, vm: &Vm) {
        self.change(vm, |state| (state.must_send_end, state.is_sending) = (true, true));
    }

    pub fn close(&self, vm: &Vm) {
        self.watch.close(vm);
        self.state.replace(State { has_failed: true, ..State::default() });
    }

    fn message_for(&self, vm: &Vm, notice: Notice, buffer: &[u8]) -> Completion<(&'static Key, Value)> {
        Ok(match notice {
            Notice::Connect => (key!("_onConnect"), Value::UNDEFINED),
            Notice::Data(count) if self.state().borrower.is_object() => (key!("_onLent"), count.into()),
            Notice::Data(count) => (key!("_onData"), new_buffer(vm, &buffer[..count])?.into()),
            Notice::End => (key!("_onEnd"), Value::UNDEFINED),
            Notice::Sent => (key!("_onSent"), Value::UNDEFINED),
            Notice::Error(error, syscall) => {
                let destination = self.state().destination.take();
                (key!("_onError"), network_error(vm, &error, syscall, destination.as_ref()).into())
            }
        })
    }
}

impl Watcher for Connection {
    fn watch(&self) -> &Watch {
        &self.watch
    }

    fn describe(&self) -> String {
        let state = self.state();
        let peer =
            state.transport.as_ref().and_then(|transport| transport.remote_address()).map(Address::Inet);
        peer.as_ref()
            .or(state.destination.as_ref())
            .map_or("a pipe".into(), |peer| format!("a connection to {peer}"))
    }

    fn notice(&self, readiness: Readiness) {
        let ready = &mut self.state().ready;
        ready.readable |= readiness.readable;
        ready.writable |= readiness.writable;
        ready.hung_up |= readiness.hung_up;
    }

    fn next_step(&self) -> Option<&'static str> {
        Some(match self.state().next_step()? {
            Step::Fail => "a connection's error",
            Step::Establish => "connecting",
            Step::Send => "sending",
            Step::Receive => "receiving",
        })
    }

    fn run(&self, vm: &Vm) -> Completion<()> {
        let (owner, context) = {
            let state = self.state();
            (state.owner.clone(), state.context.clone())
        };
        let message = READ_BUFFER.with_borrow_mut(|buffer| {
            let notice = self.state().take_step(buffer);
            notice.map(|notice| self.message_for(vm, notice, buffer)).transpose()
        });
        vm.set_context(&context);
        let outcome = message.and_then(|message| match message {
            Some((method, argument)) if method == key!("_onLent") => {
                let borrower = self.state().borrower.clone();
                vm.call_method(&borrower, method, &[argument]).map(drop)
            }
            Some((method, argument)) if owner.is_object() => {
                vm.call_method(&owner, method, &[argument]).map(drop)
            }
            _ => Ok(()),
        });
        self.change(vm, |_| {});
        outcome
    }
}
