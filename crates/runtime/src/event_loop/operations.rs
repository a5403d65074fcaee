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
use std::io;
use std::marker::PhantomData;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};

use mio::Waker;
use pancake_eval::{Completion, ErrorKind, Event, Held, Thrown, Value, Vm, Work};
use rustc_hash::{FxHashMap, FxHashSet};

use super::poller::Poller;
use super::pool::{Job, Pool};
use super::{Callback, EventLoop, Lateness, Queue, Waiting};

/// Something whose operations keep their order, such as an open file or a connection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StreamId(u64);

type Step<T> = Box<dyn FnOnce() -> T + Send>;

pub enum Stage<T> {
    Done(T),
    Then(Step<T>),
}

impl<T> Stage<T> {
    pub fn finish(self) -> T {
        match self {
            Stage::Done(outcome) => outcome,
            Stage::Then(rest) => rest(),
        }
    }

    pub fn map<U>(self, change: fn(T) -> U) -> Stage<U>
    where
        T: 'static,
        U: 'static,
    {
        match self {
            Stage::Done(outcome) => Stage::Done(change(outcome)),
            Stage::Then(rest) => Stage::Then(Box::new(move || change(rest()))),
        }
    }
}

/// Sets an operation's work going.
type Launch = Box<dyn FnOnce(&EventLoop)>;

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

/// Of an operation with its closures, in bytes.
const TYPICAL_SIZE: usize = 400;

struct Operation {
    cause: &'static str,
    stream: Option<StreamId>,
    is_pooled: bool,
    _held: Held,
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

    fn completer<T>(&self, id: u64) -> Completer<T> {
        Completer {
            id,
            outcome: None,
            sender: self.sender.clone(),
            waker: self.poller.waker.clone(),
            of: PhantomData,
        }
    }
}

pub struct Operations {
    system: OnceCell<System>,
    in_flight: RefCell<FxHashMap<u64, Operation>>,
    unreferenced: RefCell<FxHashSet<u64>>,
    /// For each stream that has an operation running, the work that waits behind it.
    backlogs: RefCell<FxHashMap<StreamId, VecDeque<Launch>>>,
    last_id: Cell<u64>,
    /// How many of those in flight a simulation decides.
    simulated: Cell<usize>,
    /// See [`EventLoop::expect_from_within`].
    local: RefCell<FxHashSet<u64>>,
    /// The first id that was given after the last poll phase, and those of them that are over.
    first_fresh: Cell<u64>,
    early: RefCell<Vec<(u64, Option<Outcome>)>>,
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
            simulated: Cell::new(0),
            local: RefCell::default(),
            first_fresh: Cell::new(0),
            early: RefCell::default(),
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
        cause: &'static str,
        stream: Option<StreamId>,
        is_pooled: bool,
        done: impl FnOnce(&Vm, T) -> Completion<()> + 'static,
    ) -> u64 {
        let context = vm.context();
        let callback_for = Box::new(|outcome: Outcome| -> Callback {
            Box::new(move |vm| {
                vm.set_context(&context);
                done(vm, *outcome.downcast().expect("an operation's outcome has the type that it takes"))
            })
        });
        let id = self.next_id();
        vm.observe(|| Event::Wait { id, cause, callback: Value::UNDEFINED, delay: None, repeats: false });
        self.in_flight
            .borrow_mut()
            .insert(id, Operation { cause, stream, is_pooled, _held: Held::new(TYPICAL_SIZE), callback_for });
        id
    }

    /// Whether the loop waits for one that no simulation decides.
    pub fn is_busy_for_real(&self) -> bool {
        self.in_flight()
            > self.simulated.get() + self.local.borrow().difference(&self.unreferenced.borrow()).count()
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

    /// Queues the callbacks of the operations that have finished. Node's file calls take several turns,
    /// so however quick the pool is, none comes before an immediate that was set along with it.
    pub fn receive(&self, vm: &Vm, has_immediates: bool) {
        let Some(system) = self.system.get().filter(|_| !self.in_flight.borrow().is_empty()) else { return };
        for (id, outcome) in self.early.take().into_iter().chain(system.inbox.try_iter()) {
            if has_immediates && id >= self.first_fresh.get() && self.in_flight.borrow()[&id].is_pooled {
                self.early.borrow_mut().push((id, outcome));
            } else {
                self.finish(vm, id, outcome);
            }
        }
    }

    pub fn has_early(&self) -> bool {
        !self.early.borrow().is_empty()
    }

    pub fn end_poll(&self) {
        self.first_fresh.set(self.last_id.get());
    }

    fn finish(&self, vm: &Vm, id: u64, outcome: Option<Outcome>) {
        let operation = self.in_flight.borrow_mut().remove(&id).expect("an operation completes once");
        self.unreferenced.borrow_mut().remove(&id);
        self.local.borrow_mut().remove(&id);
        if let Some(stream) = operation.stream {
            let next = self.backlogs.borrow_mut().get_mut(&stream).and_then(VecDeque::pop_front);
            match next {
                Some(launch) => launch(&EventLoop::of(vm)),
                None => drop(self.backlogs.borrow_mut().remove(&stream)),
            }
        }
        match outcome.map(operation.callback_for) {
            Some(callback) => self.completed.push(vm, operation.cause, callback, |_| Work::after(id)),
            None => vm.observe(|| Event::Cancel { wait: id }),
        }
    }
}

impl EventLoop {
    pub fn new_stream(&self) -> StreamId {
        StreamId(self.operations.next_id())
    }

    /// Runs `work` on the thread pool, and then `done` in a poll phase. A simulation runs it on this
    /// thread, so it must not wait for the program or for a person.
    pub fn start_operation<T: Send + 'static>(
        &self,
        vm: &Vm,
        cause: &'static str,
        stream: Option<StreamId>,
        work: impl FnOnce() -> T + Send + 'static,
        done: impl FnOnce(&Vm, T) -> Completion<()> + 'static,
    ) -> Completion<()> {
        self.start_staged_operation(vm, cause, stream, Box::new(|| Stage::Done(work())), done)
    }

    /// As `start_operation`, for work in two steps, between which a simulation lets other work in.
    pub(crate) fn start_staged_operation<T: Send + 'static>(
        &self,
        vm: &Vm,
        cause: &'static str,
        stream: Option<StreamId>,
        work: Step<Stage<T>>,
        done: impl FnOnce(&Vm, T) -> Completion<()> + 'static,
    ) -> Completion<()> {
        let operations = &self.operations;
        let launch: Launch = if self.simulation().is_some() {
            self.simulated(operations.begin(vm, cause, stream, true, done), cause, work)
        } else {
            let system = operations.system(vm)?;
            system.pool.grow_towards(operations.in_flight() + 1).map_err(|error| system_error(vm, error))?;
            let completer = system.completer(operations.begin(vm, cause, stream, true, done));
            Box::new(|event_loop| {
                let job: Job = Box::new(|| completer.complete(work().finish()));
                event_loop.operations.system.get().expect("it made the completer").pool.submit(job);
            })
        };
        let mut backlogs = operations.backlogs.borrow_mut();
        match stream.and_then(|stream| backlogs.get_mut(&stream)) {
            Some(backlog) => backlog.push_back(launch),
            None => {
                backlogs.extend(stream.map(|stream| (stream, VecDeque::new())));
                launch(self);
            }
        }
        Ok(())
    }

    /// The work is done on this thread, when the scheduler says, and reported when it says.
    fn simulated<T: Send + 'static>(&self, id: u64, cause: &'static str, work: Step<Stage<T>>) -> Launch {
        let [to_effect, to_rest, to_report] =
            [Lateness::Effect, Lateness::Rest, Lateness::Report].map(|it| self.choose_latency(it, cause));
        self.operations.simulated.update(|count| count + 1);
        let report = move |event_loop: &EventLoop, outcome: T| {
            event_loop.plan_after(to_report, move |vm, event_loop| {
                event_loop.operations.simulated.update(|count| count - 1);
                event_loop.operations.finish(vm, id, Some(Box::new(outcome)));
            });
        };
        let take_effect = move |_: &Vm, event_loop: &EventLoop| match work() {
            Stage::Done(outcome) => report(event_loop, outcome),
            Stage::Then(rest) => event_loop.plan_after(to_rest, move |_, it| report(it, rest())),
        };
        Box::new(move |event_loop| event_loop.plan_after(to_effect, take_effect))
    }

    /// Only this thread can complete the operation, so a virtual clock need not wait for it.
    pub(crate) fn expect_from_within<T>(&self, completer: &Completer<T>) {
        self.operations.local.borrow_mut().insert(completer.id);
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
        let system = self.operations.system(vm)?;
        Ok(system.completer(self.operations.begin(vm, cause, None, false, done)))
    }
}
