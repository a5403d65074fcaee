//! The life of a timer: set, refreshed, run, repeated and cleared.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::Duration;

use pancake_eval::{Completion, Event, Failure, Object, Payload, Thrown, Value, Vm, Work, trace_fields};
use rustc_hash::FxHashMap;

use super::Waiting;
use super::queue::Queue;
use super::task::Task;
use super::timer_lists::{Millis, Slot, TimerLists};
use crate::Clock;

/// The payload of what `setTimeout` and `setInterval` return.
pub struct Timer {
    task: Task,
    delay: u32,
    repeats: bool,
    is_referenced: Cell<bool>,
    /// `None` unless it is waiting.
    slot: Cell<Option<Slot>>,
    /// How far into its millisecond it was started, in microseconds, on a virtual clock.
    fraction: Cell<u16>,
    /// 0 until the handle is first converted to a number.
    id: Cell<u32>,
}

trace_fields!(Timer { task });

impl Payload for Timer {}

impl Timer {
    pub fn new(vm: &Vm, callback: &Value, arguments: &[Value], delay: u32, repeats: bool) -> Timer {
        let task = Task::new(vm, callback, arguments);
        Timer {
            task,
            delay,
            repeats,
            is_referenced: Cell::new(true),
            slot: Cell::new(None),
            fraction: Cell::new(0),
            id: Cell::new(0),
        }
    }

    pub fn has_ref(&self) -> bool {
        self.is_referenced.get()
    }

    /// No operation's id is as large as an address.
    fn wait_id(&self) -> u64 {
        std::ptr::from_ref(self).addr() as u64 | 1 << 63
    }

    fn cause(&self) -> &'static str {
        if self.repeats { "setInterval" } else { "setTimeout" }
    }

    fn of(handle: &Object) -> &Timer {
        handle.payload().expect("the caller checked that this is a timer")
    }
}

pub struct Timers {
    clock: Rc<dyn Clock>,
    waiting: RefCell<TimerLists<Object>>,
    /// One at a time, since a callback may clear the next that is due.
    ready: Queue<Object>,
    referenced: Cell<usize>,
    /// Those that can be cleared by number.
    numbered: RefCell<FxHashMap<u32, Object>>,
    last_id: Cell<u32>,
    last_imminent: Cell<Millis>,
    is_virtual: bool,
}

impl Timers {
    pub(super) fn new(clock: Rc<dyn Clock>) -> Timers {
        Timers {
            is_virtual: clock.skip(Duration::ZERO),
            last_imminent: Cell::new(0),
            clock,
            waiting: RefCell::new(TimerLists::new()),
            ready: Queue::new("timer"),
            referenced: Cell::new(0),
            numbered: RefCell::default(),
            last_id: Cell::new(0),
        }
    }

    fn now(&self) -> Millis {
        let elapsed = self.clock.peek();
        elapsed.as_secs() * 1000 + Millis::from(elapsed.subsec_millis())
    }

    /// Starts the countdown, or starts it again. A cleared timer stays cleared.
    pub fn start(&self, vm: &Vm, handle: &Object) {
        let timer = Timer::of(handle);
        if !timer.task.is_cancelled() {
            let (delay, repeats) = (Some(timer.delay), timer.repeats);
            vm.observe(|| Event::Wait {
                id: timer.wait_id(),
                cause: timer.cause(),
                callback: timer.task.callback(),
                delay,
                repeats,
            });
        }
        if self.is_virtual {
            timer.fraction.set((self.clock.peek().subsec_micros() % 1000) as u16);
        }
        self.start_from(handle, self.now());
    }

    fn start_from(&self, handle: &Object, start: Millis) {
        let timer = Timer::of(handle);
        self.stop_waiting(timer);
        if !timer.task.is_cancelled() {
            timer.slot.set(Some(self.waiting.borrow_mut().insert(handle.clone(), start, timer.delay)));
            self.referenced.set(self.referenced.get() + usize::from(timer.has_ref()));
        }
    }

    fn stop_waiting(&self, timer: &Timer) {
        if let Some(slot) = timer.slot.take() {
            self.waiting.borrow_mut().remove(slot);
            self.referenced.set(self.referenced.get() - usize::from(timer.has_ref()));
        }
    }

    pub fn clear(&self, vm: &Vm, timer: &Timer) {
        vm.observe(|| Event::Cancel { wait: timer.wait_id() });
        self.stop_waiting(timer);
        self.forget_number(timer);
        timer.task.cancel();
    }

    pub fn set_referenced(&self, timer: &Timer, on: bool) {
        let was = timer.is_referenced.replace(on);
        if timer.slot.get().is_some() {
            self.referenced.set(self.referenced.get() + usize::from(on) - usize::from(was));
        }
    }

    pub fn number(&self, handle: &Object) -> u32 {
        let timer = Timer::of(handle);
        if timer.id.get() == 0 {
            self.last_id.set(self.last_id.get() % u32::MAX + 1);
            timer.id.set(self.last_id.get());
        }
        if !timer.task.is_cancelled() && (timer.repeats || timer.slot.get().is_some()) {
            self.numbered.borrow_mut().insert(timer.id.get(), handle.clone());
        }
        timer.id.get()
    }

    pub fn by_number(&self, id: u32) -> Option<Object> {
        self.numbered.borrow().get(&id).cloned()
    }

    fn forget_number(&self, timer: &Timer) {
        if timer.id.get() != 0 {
            self.numbered.borrow_mut().remove(&timer.id.get());
        }
    }

    pub(super) fn list(&self, list: &mut Vec<Waiting>) {
        let now = self.now();
        list.extend(self.waiting.borrow().iter().map(|(handle, due)| {
            let timer = Timer::of(handle);
            Waiting {
                id: timer.wait_id(),
                what: timer.cause().into(),
                callback: timer.task.callback(),
                due_in: Some(Duration::from_millis(due.saturating_sub(now))),
                keeps_alive: timer.has_ref(),
            }
        }));
    }

    pub(super) fn keep_alive(&self) -> bool {
        self.referenced.get() > 0
    }

    /// With no timers, a turn of the loop need not read the clock.
    pub(super) fn now_if_any(&self) -> Option<Millis> {
        self.waiting.borrow().next_due().map(|_| self.now())
    }

    pub(super) fn time_to_next(&self) -> Option<Duration> {
        let due = self.waiting.borrow().next_due()?;
        Some(match self.is_virtual {
            true => Duration::from_millis(due).saturating_sub(self.clock.peek()),
            false => Duration::from_millis(due.saturating_sub(self.now())),
        })
    }

    /// The first few, soonest first.
    pub(super) fn times_to_referenced(&self) -> Vec<Duration> {
        let (waiting, now) = (self.waiting.borrow(), self.now());
        let referenced = waiting.iter().take(64).filter(|(handle, _)| Timer::of(handle).has_ref());
        let mut times: Vec<_> =
            referenced.map(|(_, due)| Duration::from_millis(due.saturating_sub(now))).collect();
        times.sort_unstable();
        times
    }

    /// Whether a timer is due within a millisecond. It says so once for each time.
    pub(super) fn take_imminent(&self) -> bool {
        let due = self.waiting.borrow().next_due().filter(|&due| due <= self.now() + 1);
        due.is_some_and(|due| self.last_imminent.replace(due) != due)
    }

    /// `None` if no timer was due at `now`.
    pub(super) fn run_next_due(&self, vm: &Vm, now: Millis) -> Option<Completion<()>> {
        let (due, time) = self.waiting.borrow_mut().pop_due(now)?;
        if self.is_virtual {
            // Lists count whole milliseconds, but no reading of the clock may find a timer early.
            let exact = Duration::from_micros(time * 1000 + u64::from(Timer::of(&due).fraction.get()));
            self.clock.skip(exact.saturating_sub(self.clock.peek()));
        }
        self.ready.push(vm, Timer::of(&due).cause(), due, |due| {
            let timer = Timer::of(due);
            Work { callback: timer.task.callback(), ..Work::after(timer.wait_id()) }
        });
        let handle = self.ready.pop(vm)?;
        let timer = Timer::of(&handle);
        self.stop_waiting(timer);
        // An interval counts from the start of its callback, and goes on even if that throws.
        let next_start = timer.repeats.then(|| self.now());
        let outcome = timer.task.run(vm, &handle).map_err(Thrown::into_failure);
        if let Err(Failure::Stop(_)) = outcome {
            self.clear(vm, timer);
        }
        match next_start {
            Some(start) => self.start_from(&handle, start),
            None if timer.slot.get().is_none() => self.forget_number(timer),
            None => {}
        }
        Some(outcome.map_err(Failure::raise))
    }
}
