//! The poll phase: sleeping, or on a virtual clock jumping, until there is something to do.

use std::time::{Duration, Instant};

use pancake_eval::{Completion, Event, Vm};

use super::{EventLoop, operations};
use crate::State;

/// What a turn that does not sleep takes on a virtual clock, so that endless immediates reach a timer.
const TURN: Duration = Duration::from_micros(10);

/// What a scheduler is told when the loop has to wait for anything real.
pub const OTHER_IO: &str = "input from outside the program";

impl EventLoop {
    /// Fills the queue of completions.
    pub(super) fn gather_completions(&self, vm: &Vm) -> Completion<()> {
        if !self.has_ready_work(vm) && self.is_alive(vm) {
            self.wait(vm, self.timers.time_to_next())?;
        } else {
            self.clock.skip(TURN);
            self.poll_without_sleeping(vm)?;
        }
        if let Some(simulation) = self.simulation() {
            self.stall_for_timers(simulation);
            simulation.run_due(vm, self);
        }
        self.operations.receive(vm, self.immediates.keep_alive());
        self.operations.end_poll();
        Ok(())
    }

    pub(super) fn wait(&self, vm: &Vm, to_timer: Option<Duration>) -> Completion<()> {
        if !self.clock.skip(Duration::ZERO) {
            vm.observe(|| Event::Sleep(to_timer));
            self.sleep(vm, to_timer)?;
            return vm.poll();
        }
        self.poll_without_sleeping(vm)?;
        self.operations.receive(vm, false);
        if !self.operations.completed.is_empty() {
            self.clock.skip(TURN);
            return vm.poll();
        }
        let planned = self.simulation().and_then(|simulation| simulation.next_time());
        let to_planned = planned.map(|time| time.saturating_sub(self.clock.peek()));
        let longest = to_timer.into_iter().chain(to_planned).min();
        let is_busy = self.operations.is_busy_for_real() || self.watches.is_busy_for_real();
        self.simulation().filter(|_| is_busy).inspect(|it| it.scheduler.note_unscheduled(OTHER_IO));
        vm.observe(|| Event::Sleep(longest));
        // The clock must not jump over real work. Nor need it race ahead while a server waits for callers.
        let waits_for_callers = planned.is_none() && !self.timers.keep_alive() && self.watches.has_real();
        let must_sleep = is_busy || waits_for_callers;
        let idle = match longest {
            Some(longest) if !must_sleep => longest,
            _ => {
                let began = Instant::now();
                let was_cut_short = self.sleep(vm, longest)?;
                let slept = began.elapsed();
                longest.map_or(slept, |longest| if was_cut_short { slept.min(longest) } else { longest })
            }
        };
        self.clock.skip(idle);
        self.simulation().filter(|_| planned.is_some()).inspect(|it| it.lost_time.update(|lost| lost + idle));
        vm.poll()
    }

    fn sleep(&self, vm: &Vm, longest: Option<Duration>) -> Completion<bool> {
        State::of(vm).flush(vm)?;
        self.poll(vm, longest)
    }

    fn poll_without_sleeping(&self, vm: &Vm) -> Completion<()> {
        if self.watches.has_real() { self.poll(vm, Some(Duration::ZERO)).map(drop) } else { Ok(()) }
    }

    /// Whether something cut the sleep short.
    fn poll(&self, vm: &Vm, longest: Option<Duration>) -> Completion<bool> {
        let report = |id, readiness| self.report_readiness(vm, id, readiness);
        let polled = self.operations.poller().and_then(|poller| {
            let waker = poller.waker.clone();
            vm.interrupter().wake_host_by(move || drop(waker.wake()));
            poller.poll(if vm.interrupter().is_requested() { Some(Duration::ZERO) } else { longest }, report)
        });
        polled.map_err(|error| operations::system_error(vm, error))
    }
}
