//! Takes connections as they arrive, and hands each to JavaScript.

use std::cell::{Cell, RefCell};
use std::io;
use std::net::SocketAddr;
use std::rc::Rc;

use pancake_eval::{Completion, Value, Vm};

use super::Connection;
use super::errors::{network_error, unless_blocked};
use super::transport::Acceptor;
use crate::EventLoop;
use crate::event_loop::{Readiness, Watch, Watcher};

/// A busy server has long turns, so taking one caller a turn would leave the rest to time out.
const MOST_IN_A_TURN: usize = 1024;

pub struct Listener {
    watch: Watch,
    /// `None` once it is closed.
    acceptor: RefCell<Option<Box<dyn Acceptor>>>,
    is_ready: Cell<bool>,
    callback: Value,
    context: Value,
}

impl Listener {
    pub fn open(vm: &Vm, mut acceptor: Box<dyn Acceptor>, callback: &Value) -> io::Result<Rc<Listener>> {
        let listener = EventLoop::of(vm).add_watcher(vm, "a server", |watch| Listener {
            watch,
            acceptor: RefCell::new(None),
            is_ready: Cell::new(false),
            callback: callback.clone(),
            context: vm.context(),
        });
        acceptor.attach(&listener.watch).inspect_err(|_| listener.close(vm))?;
        listener.acceptor.replace(Some(acceptor));
        listener.watch.keep_alive(true);
        Ok(listener)
    }

    pub fn local_address(&self) -> Option<SocketAddr> {
        self.acceptor.borrow().as_ref()?.local_address()
    }

    pub fn close(&self, vm: &Vm) {
        self.watch.close(vm);
        self.acceptor.take();
    }

    /// The arguments for the callback, if there is a caller or an error.
    fn accept(&self, vm: &Vm) -> Option<[Value; 2]> {
        let accepted = unless_blocked(self.acceptor.borrow_mut().as_mut()?.accept()).transpose();
        let is_lost_caller = |error: &io::Error| error.kind() == io::ErrorKind::ConnectionAborted;
        self.is_ready.set(accepted.as_ref().is_some_and(|it| it.as_ref().err().is_none_or(is_lost_caller)));
        match accepted? {
            Err(error) if is_lost_caller(&error) => None,
            Err(error) => Some([network_error(vm, &error, "accept", None).into(), Value::UNDEFINED]),
            transport => Some([Value::NULL, Connection::open(vm, transport, None).into_value(vm)]),
        }
    }
}

impl Watcher for Listener {
    fn watch(&self) -> &Watch {
        &self.watch
    }

    fn describe(&self) -> String {
        self.local_address().map_or("a server".into(), |address| format!("a server on {address}"))
    }

    fn expects_news(&self) -> bool {
        false
    }

    fn notice(&self, readiness: Readiness) {
        self.is_ready.set(self.is_ready.get() || readiness.readable);
    }

    fn next_step(&self) -> Option<&'static str> {
        self.is_ready.get().then_some("a new connection")
    }

    fn run(&self, vm: &Vm) -> Completion<()> {
        let event_loop = EventLoop::of(vm);
        for arguments in (0..MOST_IN_A_TURN).map_while(|_| self.accept(vm)) {
            vm.set_context(&self.context);
            event_loop
                .after_callback(vm, vm.call(&self.callback, &Value::UNDEFINED, &arguments).map(drop))?;
        }
        self.watch.wake(vm);
        Ok(())
    }
}
