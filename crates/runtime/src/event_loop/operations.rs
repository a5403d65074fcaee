//! The one place where work outside JavaScript's thread starts and completes.
//!
//! What must stay true:
//! - An operation keeps the loop alive until its callback has run, once, in a poll phase.
//!   An unreferenced one does so only from when it finishes.
//! - The operations of one stream take effect and complete in the order they were started.
//! - A program that neither sleeps nor starts an operation makes no poller and no thread.

use std::any::Any;
use std::cell::{Cell, OnceCell, RefCell};
use std::collections::VecDeque;
use std::collections::hash_map::Entry;
use std::io;
use std::marker::PhantomData;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};

use mio::Waker;
use pancake_eval::{Completion, ErrorKind, Event, Thrown, Value, Vm, Work};
use rustc_hash::{FxHashMap, FxHashSet};

use super::poller::Poller;
use super::pool::{Job, Pool};
use super::{Callback, EventLoop, Queue, Waiting};

/// Something whose operations keep their order, such as an open file or a connection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StreamId(u64);

type Outcome = Box<dyn Any + Send>;

/// Ends an operation, from any thread. Dropping it ends the operation with no callback.
pub struct Completer<T> {
    id: u64,
    outcome: Option<Outcome>,
    sender: Sender<(u64, Option<Outcome>)>,
    waker: Arc<Waker>,
    of: PhantomData<fn(T)>,
}

impl<T: Send + 'static> Completer<T> {
    pub fn complete(mut self, outcome: T) {
        self.outcome = Some(Box::new(outcome));
    }
}

impl<T> Drop for Completer<T> {
    fn drop(&mut self) {
        // These fail only if the runtime is gone, and then nobody is waiting.
        let _ = self.sender.send((self.id, self.outcome.take()));
        let _ = self.waker.wake();
    }
}

struct Operation {
    cause: &'static str,
    stream: Option<StreamId>,
    callback_for: Box<dyn FnOnce(Outcome) -> Callback>,
}

struct System {
    poller: Poller,
    sender: Sender<(u64, Option<Outcome>)>,
    inbox: Receiver<(u64, Option<Outcome>)>,
    pool: Pool,
}

impl System {
    fn new() -> io::Result<System> {
        let (sender, inbox) = mpsc::channel();
        Ok(System { poller: Poller::new()?, sender, inbox, pool: Pool::new() })
    }
}

pub struct Operations {
    system: OnceCell<System>,
    in_flight: RefCell<FxHashMap<u64, Operation>>,
    unreferenced: RefCell<FxHashSet<u64>>,
    /// For each stream that has an operation running, the work that waits behind it.
    backlogs: RefCell<FxHashMap<StreamId, VecDeque<Job>>>,
    last_id: Cell<u64>,
    pub completed: Queue<Callback>,
}

impl Default for Operations {
    fn default() -> Operations {
        Operations {
            system: OnceCell::new(),
            in_flight: RefCell::default(),
            unreferenced: RefCell::default(),
            backlogs: RefCell::default(),
            last_id: Cell::new(0),
            completed: Queue::new("completion"),
        }
    }
}

pub fn system_error(vm: &Vm, error: io::Error) -> Thrown {
    vm.throw_error(ErrorKind::Error, format!("The event loop cannot go on: {error}"))
}

impl Operations {
    fn try_system(&self) -> io::Result<&System> {
        if let Some(system) = self.system.get() {
            return Ok(system);
        }
        let system = System::new()?;
        Ok(self.system.get_or_init(|| system))
    }

    fn system(&self, vm: &Vm) -> Completion<&System> {
        self.try_system().map_err(|error| system_error(vm, error))
    }

    pub fn poller(&self) -> io::Result<&Poller> {
        Ok(&self.try_system()?.poller)
    }

    pub fn next_id(&self) -> u64 {
        self.last_id.replace(self.last_id.get() + 1)
    }

    fn begin<T: 'static>(
        &self,
        vm: &Vm,
        system: &System,
        cause: &'static str,
        stream: Option<StreamId>,
        done: impl FnOnce(&Vm, T) -> Completion<()> + 'static,
    ) -> Completer<T> {
        let context = vm.context();
        let callback_for = Box::new(|outcome: Outcome| -> Callback {
            Box::new(move |vm| {
                vm.set_context(&context);
                done(vm, *outcome.downcast().expect("a `Completer<T>` sends a `T`"))
            })
        });
        let id = self.next_id();
        vm.observe(|| Event::Wait { id, cause, callback: Value::UNDEFINED, delay: None, repeats: false });
        self.in_flight.borrow_mut().insert(id, Operation { cause, stream, callback_for });
        Completer {
            id,
            outcome: None,
            sender: system.sender.clone(),
            waker: system.poller.waker.clone(),
            of: PhantomData,
        }
    }

    /// How many the loop waits for.
    pub fn in_flight(&self) -> usize {
        self.in_flight.borrow().len() - self.unreferenced.borrow().len()
    }

    pub fn unreference<T>(&self, completer: &Completer<T>) {
        self.unreferenced.borrow_mut().insert(completer.id);
    }

    pub fn has_unreferenced(&self) -> bool {
        !self.unreferenced.borrow().is_empty()
    }

    pub fn list(&self, list: &mut Vec<Waiting>) {
        list.extend(self.in_flight.borrow().iter().map(|(&id, operation)| {
            Waiting::for_io(id, operation.cause.into(), !self.unreferenced.borrow().contains(&id))
        }));
    }

    /// Queues the callbacks of the operations that have finished.
    pub fn receive(&self, vm: &Vm) {
        let Some(system) = self.system.get().filter(|_| !self.in_flight.borrow().is_empty()) else { return };
        for (id, outcome) in system.inbox.try_iter() {
            let operation = self.in_flight.borrow_mut().remove(&id).expect("an operation completes once");
            self.unreferenced.borrow_mut().remove(&id);
            if let Some(stream) = operation.stream {
                let mut backlogs = self.backlogs.borrow_mut();
                match backlogs.get_mut(&stream).and_then(VecDeque::pop_front) {
                    Some(job) => system.pool.submit(job),
                    None => drop(backlogs.remove(&stream)),
                }
            }
            match outcome.map(operation.callback_for) {
                Some(callback) => self.completed.push(vm, operation.cause, callback, |_| Work::after(id)),
                None => vm.observe(|| Event::Cancel { wait: id }),
            }
        }
    }
}

impl EventLoop {
    pub fn new_stream(&self) -> StreamId {
        StreamId(self.operations.next_id())
    }

    /// Runs `work` on the thread pool, and then `done` in a poll phase.
    pub fn start_operation<T: Send + 'static>(
        &self,
        vm: &Vm,
        cause: &'static str,
        stream: Option<StreamId>,
        work: impl FnOnce() -> T + Send + 'static,
        done: impl FnOnce(&Vm, T) -> Completion<()> + 'static,
    ) -> Completion<()> {
        let (operations, system) = (&self.operations, self.operations.system(vm)?);
        let wanted = operations.in_flight() + 1;
        system.pool.grow_towards(wanted).map_err(|error| system_error(vm, error))?;
        let completer = operations.begin(vm, system, cause, stream, done);
        let job: Job = Box::new(|| completer.complete(work()));
        let mut backlogs = operations.backlogs.borrow_mut();
        match stream.map(|stream| backlogs.entry(stream)) {
            Some(Entry::Occupied(backlog)) => backlog.into_mut().push_back(job),
            Some(Entry::Vacant(backlog)) => {
                backlog.insert(VecDeque::new());
                system.pool.submit(job);
            }
            None => system.pool.submit(job),
        }
        Ok(())
    }

    /// The loop will not stay alive to wait for this operation.
    pub fn unreference<T>(&self, completer: &Completer<T>) {
        self.operations.unreference(completer);
    }

    /// Starts an operation that some other thread will complete.
    pub fn begin_operation<T: Send + 'static>(
        &self,
        vm: &Vm,
        cause: &'static str,
        done: impl FnOnce(&Vm, T) -> Completion<()> + 'static,
    ) -> Completion<Completer<T>> {
        Ok(self.operations.begin(vm, self.operations.system(vm)?, cause, None, done))
    }
}
