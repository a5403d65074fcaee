//! The event loop, with Node's phases in Node's order.
//!
//! What must stay true:
//! - A callback starts only when the stack is empty, and runs to its end.
//! - After each one, ticks and microtasks drain in turn, and then lost rejections are reported.
//! - A callback runs in the [context](Vm::context) that it was scheduled in.
//! - Time is read only from the [`Clock`], and outside work arrives only through [`operations`]
//!   and [`watches`].
//! - Ready work passes through a [`Queue`], which tells the observer.

mod immediates;
mod operations;
mod poller;
mod polling;
mod pool;
mod queue;
mod rejections;
mod simulation;
mod task;
mod timer_lists;
mod timers;
mod waits;
mod watches;

use std::rc::Rc;
use std::time::Duration;

use pancake_eval::{Completion, Held, Value, Vm, Work};

pub(crate) use self::immediates::Immediate;
use self::immediates::Immediates;
use self::operations::Operations;
pub(crate) use self::operations::Stage;
pub use self::operations::{Completer, StreamId};
pub use self::polling::OTHER_IO;
use self::queue::Queue;
use self::rejections::Rejections;
use self::simulation::Simulation;
pub use self::simulation::{Choice, Lateness, Punctual, Scheduler};
pub(crate) use self::timers::Timer;
use self::timers::Timers;
use self::watches::Watches;
pub(crate) use self::watches::{Readiness, Watch, Watcher};
use crate::api::process::lifecycle::{self, Origin};
use crate::{Clock, State};

type Callback = Box<dyn FnOnce(&Vm) -> Completion<()>>;

/// The phases in which a host API can have a callback run.
#[derive(Clone, Copy)]
pub enum Phase {
    Pending,
    Close,
}

/// A timer, an operation or a connection that the loop holds.
pub struct Waiting {
    /// That of its [`Event::Wait`](pancake_eval::Event::Wait).
    pub id: u64,
    pub what: String,
    /// `undefined` unless it is a timer.
    pub callback: Value,
    pub due_in: Option<Duration>,
    pub keeps_alive: bool,
}

impl Waiting {
    fn for_io(id: u64, what: String, keeps_alive: bool) -> Waiting {
        Waiting { id, what, callback: Value::UNDEFINED, due_in: None, keeps_alive }
    }
}

pub struct EventLoop {
    clock: Rc<dyn Clock>,
    /// Each with its arguments and its context.
    ticks: Queue<(Value, Box<[Value]>, Value, Held)>,
    pending: Queue<Callback>,
    closing: Queue<Callback>,
    operations: Operations,
    watches: Watches,
    simulation: Option<Simulation>,
    pub(crate) immediates: Immediates,
    pub(crate) timers: Timers,
    pub(crate) rejections: Rejections,
}

impl EventLoop {
    pub(crate) fn new(clock: Rc<dyn Clock>, scheduler: Option<Rc<dyn Scheduler>>) -> EventLoop {
        EventLoop {
            ticks: Queue::new("tick"),
            pending: Queue::new("pending"),
            closing: Queue::new("close"),
            operations: Operations::default(),
            watches: Watches::default(),
            simulation: scheduler.map(Simulation::new),
            immediates: Immediates::default(),
            timers: Timers::new(clock.clone()),
            rejections: Rejections::default(),
            clock,
        }
    }

    #[inline]
    pub fn of(vm: &Vm) -> Rc<EventLoop> {
        State::of(vm).event_loop.clone()
    }

    /// Runs until nothing keeps the loop alive. It fails on an exit or an uncaught error.
    pub fn run(&self, vm: &Vm) -> Completion<()> {
        // Node is slow enough to start that `setTimeout(f, 0)` nearly always beats `setImmediate`.
        // Either order is legal; programs expect that one.
        let is_close = |wait: &Duration| !wait.is_zero() && *wait <= Duration::from_millis(1);
        if let Some(wait) = self.timers.time_to_next().filter(is_close)
            && (self.immediates.keep_alive() || self.simulation.is_some())
            && !self.starts_quickly()
            && !self.clock.skip(wait)
        {
            std::thread::sleep(wait);
        }
        if self.is_alive(vm) {
            self.run_timers(vm)?;
        }
        while self.is_alive(vm) {
            self.turn(vm)?;
        }
        Ok(())
    }

    pub fn is_alive(&self, vm: &Vm) -> bool {
        self.is_alive_besides(vm, 0)
    }

    /// Whether anything keeps it alive but this many of the caller's own operations.
    pub fn is_alive_besides(&self, vm: &Vm, operations: usize) -> bool {
        self.has_ready_work(vm)
            || self.timers.keep_alive()
            || self.operations.in_flight() + self.watches.awaited() > operations
    }

    /// I/O in the order that it began, and then timers in the order that they are due.
    pub fn waiting(&self) -> Vec<Waiting> {
        let mut list = Vec::new();
        self.operations.list(&mut list);
        self.watches.list(&mut list);
        self.timers.list(&mut list);
        list.sort_by_key(|waiting| (waiting.due_in, waiting.due_in.is_none().then_some(waiting.id)));
        list
    }

    pub fn clock(&self) -> &dyn Clock {
        &*self.clock
    }

    fn has_ready_work(&self, vm: &Vm) -> bool {
        if self.operations.has_unreferenced() {
            // The loop would not wait for these, but must run the ones that have finished.
            self.operations.receive(vm, self.immediates.keep_alive());
        }
        self.immediates.keep_alive()
            || !(self.pending.is_empty() && self.closing.is_empty() && self.operations.completed.is_empty())
            || self.operations.has_early()
            || vm.has_cleanup_work()
    }

    /// Goes once through the phases, sleeping in the second if nothing is ready.
    pub fn turn(&self, vm: &Vm) -> Completion<()> {
        vm.poll()?;

        // 1. Pending: what the last turn put off, and `FinalizationRegistry` callbacks.
        if vm.has_cleanup_work() {
            self.defer(vm, Phase::Pending, "a collection", Vm::run_cleanup_work);
        }
        self.run_batch(vm, &self.pending)?;

        // 2. Poll: sleep until the next timer or completion, then run the completions.
        self.gather_completions(vm)?;
        self.run_batch(vm, &self.operations.completed)?;

        // 3. Check: `setImmediate` callbacks.
        for _ in 0..self.immediates.len() {
            self.after_callback(vm, self.immediates.run_next(vm))?;
        }

        // 4. Close: the last events of what has been closed.
        self.run_batch(vm, &self.closing)?;

        // 5. Timers: those that are due.
        self.run_timers(vm)
    }

    /// Runs what is in the queue now. What those callbacks add waits for the next turn.
    fn run_batch(&self, vm: &Vm, queue: &Queue<Callback>) -> Completion<()> {
        let mut batch = (0..queue.len()).map_while(|_| queue.pop(vm));
        batch.try_for_each(|callback| self.after_callback(vm, callback(vm)))
    }

    fn run_timers(&self, vm: &Vm) -> Completion<()> {
        let Some(now) = self.timers.now_if_any() else { return Ok(()) };
        while let Some(outcome) = self.timers.run_next_due(vm, now) {
            self.after_callback(vm, outcome)?;
        }
        Ok(())
    }

    /// Deals with the error of a callback or a main script, and runs the jobs that it queued.
    pub fn after_callback(&self, vm: &Vm, outcome: Completion<()>) -> Completion<()> {
        debug_assert!(vm.is_stack_empty());
        recover(vm, outcome)?;
        loop {
            while let Some((callback, arguments, context, _)) = self.ticks.pop(vm) {
                // A flood of native callbacks has no other safe point.
                recover(vm, vm.poll())?;
                vm.set_context(&context);
                recover(vm, vm.call(&callback, &Value::UNDEFINED, &arguments).map(drop))?;
            }
            run_microtasks(vm)?;
            if self.ticks.is_empty() && !self.rejections.report(vm)? {
                vm.end_turn();
                return Ok(());
            }
        }
    }

    /// After an interrupt, drops the ticks and microtasks, since they may be what never ends.
    pub fn discard_jobs(&self, vm: &Vm) {
        while self.ticks.pop(vm).is_some() {}
        self.ticks.shrink();
        vm.discard_microtasks();
    }

    pub fn next_tick(&self, vm: &Vm, cause: &'static str, callback: &Value, arguments: &[Value]) {
        // A few arguments take less than their place in the queue, which is counted.
        let held = Held::new(if arguments.len() > 4 { size_of_val(arguments) } else { 0 });
        self.ticks.push(vm, cause, (callback.clone(), arguments.into(), vm.context(), held), |_| {
            Work::calling(callback.clone())
        });
    }

    pub fn defer(
        &self,
        vm: &Vm,
        phase: Phase,
        cause: &'static str,
        callback: impl FnOnce(&Vm) -> Completion<()> + 'static,
    ) {
        let queue = match phase {
            Phase::Pending => &self.pending,
            Phase::Close => &self.closing,
        };
        let context = vm.context();
        queue.push(
            vm,
            cause,
            Box::new(move |vm| {
                vm.set_context(&context);
                callback(vm)
            }),
            |_| Work::default(),
        );
    }
}

pub(crate) fn run_microtasks(vm: &Vm) -> Completion<()> {
    while vm.has_microtasks() {
        recover(vm, vm.run_microtasks())?;
    }
    Ok(())
}

/// Goes on after a throw if an `uncaughtException` listener takes it.
#[inline]
fn recover(vm: &Vm, outcome: Completion<()>) -> Completion<()> {
    outcome.or_else(|thrown| lifecycle::uncaught(vm, thrown.into_exception()?, Origin::Exception))
}
