//! Things that are ready again and again, such as connections and listeners.
//!
//! What must stay true:
//! - A watcher learns of readiness in [`Watcher::notice`], which runs no JavaScript. It acts on it
//!   in [`Watcher::run`], a task of a poll phase, and is queued for that at most once at a time.
//! - Readiness is reported when it begins, so a watcher remembers it until it meets `WouldBlock`.
//! - The loop owns each watcher until its [`Watch`] is closed.

use std::cell::{Cell, RefCell};
use std::io;
use std::rc::{Rc, Weak};

use mio::event::Source;
use mio::{Interest, Token};
use pancake_eval::{Completion, Event, Value, Vm, Work};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{EventLoop, Waiting};

#[derive(Clone, Copy, Default)]
pub struct Readiness {
    pub readable: bool,
    pub writable: bool,
    /// The other side has ended or failed, so the last bytes are not the last thing to read.
    pub hung_up: bool,
}

pub trait Watcher {
    fn watch(&self) -> &Watch;

    /// What it is, for people.
    fn describe(&self) -> String;

    /// Whether something may be on its way to it. Nothing is to a server that nobody has called.
    fn expects_news(&self) -> bool {
        true
    }

    fn notice(&self, readiness: Readiness);

    /// What `run` would deal with, if anything.
    fn next_step(&self) -> Option<&'static str>;

    fn run(&self, vm: &Vm) -> Completion<()>;
}

#[derive(Default)]
pub struct Watches {
    watchers: RefCell<FxHashMap<u64, Rc<dyn Watcher>>>,
    /// How many keep the loop alive.
    awaited: Cell<usize>,
    /// Those that the system reports on, and not a simulation.
    real: RefCell<FxHashSet<u64>>,
}

impl Watches {
    pub fn has_real(&self) -> bool {
        !self.real.borrow().is_empty()
    }

    /// Whether the program waits for real I/O that is under way.
    pub fn is_busy_for_real(&self) -> bool {
        self.real
            .borrow()
            .iter()
            .filter_map(|&id| self.get(id))
            .any(|it| it.watch().keeps_alive.get() && it.expects_news())
    }

    pub fn awaited(&self) -> usize {
        self.awaited.get()
    }

    pub fn list(&self, list: &mut Vec<Waiting>) {
        list.extend(self.watchers.borrow().iter().map(|(&id, watcher)| {
            Waiting::for_io(id, watcher.describe(), watcher.watch().keeps_alive.get())
        }));
    }

    fn get(&self, id: u64) -> Option<Rc<dyn Watcher>> {
        self.watchers.borrow().get(&id).cloned()
    }
}

/// A watcher's place in the loop.
pub struct Watch {
    id: u64,
    event_loop: Weak<EventLoop>,
    is_queued: Cell<bool>,
    keeps_alive: Cell<bool>,
    is_open: Cell<bool>,
}

impl Watch {
    fn event_loop(&self) -> Rc<EventLoop> {
        self.event_loop.upgrade().expect("the loop owns its watchers")
    }

    /// Has the system report when the source is ready, until the source is dropped.
    pub fn register(&self, source: &mut dyn Source) -> io::Result<()> {
        let interest = Interest::READABLE | Interest::WRITABLE;
        let event_loop = self.event_loop();
        event_loop.watches.real.borrow_mut().insert(self.id);
        event_loop.operations.poller()?.register(source, Token(self.id as usize), interest)
    }

    /// For [`EventLoop::report_readiness`].
    pub fn id(&self) -> u64 {
        self.id
    }

    pub fn is_open(&self) -> bool {
        self.is_open.get()
    }

    pub fn keep_alive(&self, on: bool) {
        let on = on && self.is_open();
        if self.keeps_alive.replace(on) != on {
            let event_loop = self.event_loop();
            let awaited = &event_loop.watches.awaited;
            awaited.set(if on { awaited.get() + 1 } else { awaited.get() - 1 });
        }
    }

    /// Queues the watcher, if it has something to do.
    pub fn wake(&self, vm: &Vm) {
        let event_loop = self.event_loop();
        if let Some(watcher) = event_loop.watches.get(self.id) {
            event_loop.queue_watcher(vm, watcher);
        }
    }

    pub fn close(&self, vm: &Vm) {
        vm.observe(|| Event::Cancel { wait: self.id });
        self.keep_alive(false);
        self.is_open.set(false);
        let event_loop = self.event_loop();
        event_loop.watches.real.borrow_mut().remove(&self.id);
        let watcher = event_loop.watches.watchers.borrow_mut().remove(&self.id);
        drop(watcher);
    }
}

impl EventLoop {
    pub fn add_watcher<W: Watcher + 'static>(
        self: &Rc<Self>,
        vm: &Vm,
        cause: &'static str,
        create: impl FnOnce(Watch) -> W,
    ) -> Rc<W> {
        let id = self.operations.next_id();
        vm.observe(|| Event::Wait { id, cause, callback: Value::UNDEFINED, delay: None, repeats: true });
        let watcher = Rc::new(create(Watch {
            id,
            event_loop: Rc::downgrade(self),
            is_queued: Cell::new(false),
            keeps_alive: Cell::new(false),
            is_open: Cell::new(true),
        }));
        self.watches.watchers.borrow_mut().insert(id, watcher.clone());
        watcher
    }

    pub(crate) fn watcher(&self, id: u64) -> Option<Rc<dyn Watcher>> {
        self.watches.get(id)
    }

    pub(crate) fn report_readiness(&self, vm: &Vm, id: u64, readiness: Readiness) {
        if let Some(watcher) = self.watches.get(id) {
            watcher.notice(readiness);
            self.queue_watcher(vm, watcher);
        }
    }

    fn queue_watcher(&self, vm: &Vm, watcher: Rc<dyn Watcher>) {
        let Some(cause) = watcher.next_step().filter(|_| !watcher.watch().is_queued.replace(true)) else {
            return;
        };
        let id = watcher.watch().id;
        let task = move |vm: &Vm| {
            watcher.watch().is_queued.set(false);
            if watcher.watch().is_open() { watcher.run(vm) } else { Ok(()) }
        };
        self.operations.completed.push(vm, cause, Box::new(task), |_| Work::after(id));
    }
}
