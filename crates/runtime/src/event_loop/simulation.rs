//! The loop's outside world, when a [`Scheduler`] and a virtual clock stand in for the system.
//!
//! Operations and the program's own connections become entries of one agenda, which the poll phase
//! works through. `docs/finding-races.md` gives the rules that keep every order one that Node could
//! produce. What must stay true here:
//! - An entry runs in a later poll phase than the one that made it, and never before its time.
//! - Entries of one time run in the order they were made.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Duration;

use pancake_eval::Vm;

use super::EventLoop;

/// What can be late.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Lateness {
    /// An operation's work, such as a write to a file.
    Effect,
    /// The second step of work that has two, such as filling a file that has been emptied.
    Rest,
    /// The news that an operation has finished.
    Report,
    /// A connection, its bytes or its end.
    Arrival,
    /// The whole loop, when a timer is due. As in Node, timers are late only together.
    Timer,
}

pub struct Choice<'a> {
    pub lateness: Lateness,
    /// The API or the event that would be late.
    pub cause: &'static str,
    /// How long it is until each of the program's next timers.
    pub timers: &'a dyn Fn() -> Vec<Duration>,
}

/// Decides when outside work happens. It needs a [`VirtualClock`](crate::VirtualClock).
pub trait Scheduler {
    /// How much later than usual it is.
    fn delay(&self, choice: &Choice) -> Duration;

    /// The program has begun something that runs for real, and so may differ on a replay.
    fn note_unscheduled(&self, _what: &'static str) {}

    /// Whether servers also take real connections from the start. If not, they do once the program
    /// starts something that runs for real.
    fn serves_strangers(&self) -> bool {
        true
    }
}

/// Makes nothing late.
pub struct Punctual;

impl Scheduler for Punctual {
    fn delay(&self, _: &Choice) -> Duration {
        Duration::ZERO
    }
}

/// What each step of I/O takes at least.
const LATENCY: Duration = Duration::from_micros(20);

type Action = Box<dyn FnOnce(&Vm, &EventLoop)>;

pub struct Simulation {
    pub scheduler: Rc<dyn Scheduler>,
    agenda: RefCell<BTreeMap<(Duration, u64), Action>>,
    entries: Cell<u64>,
    /// The time that has passed only because something was late.
    pub(super) lost_time: Cell<Duration>,
}

impl Simulation {
    pub fn new(scheduler: Rc<dyn Scheduler>) -> Simulation {
        Simulation {
            scheduler,
            agenda: RefCell::default(),
            entries: Cell::new(0),
            lost_time: Cell::default(),
        }
    }

    pub(super) fn next_time(&self) -> Option<Duration> {
        self.agenda.borrow().first_key_value().map(|(&(time, _), _)| time)
    }

    pub fn plan(&self, time: Duration, action: impl FnOnce(&Vm, &EventLoop) + 'static) {
        let number = self.entries.replace(self.entries.get() + 1);
        self.agenda.borrow_mut().insert((time, number), Box::new(action));
    }

    pub(super) fn run_due(&self, vm: &Vm, event_loop: &EventLoop) {
        let now = event_loop.clock.peek();
        let next =
            || self.agenda.borrow_mut().first_entry().filter(|it| it.key().0 <= now).map(|it| it.remove());
        let due: Vec<Action> = std::iter::from_fn(next).collect();
        due.into_iter().for_each(|action| action(vm, event_loop));
    }
}

impl EventLoop {
    pub(crate) fn simulation(&self) -> Option<&Simulation> {
        self.simulation.as_ref()
    }

    pub(crate) fn plan_after(&self, delay: Duration, action: impl FnOnce(&Vm, &EventLoop) + 'static) {
        self.simulation().expect("only a simulation plans").plan(self.clock.peek() + delay, action);
    }

    fn choose(&self, lateness: Lateness, cause: &'static str) -> Duration {
        let timers = || self.timers.times_to_referenced();
        self.simulation()
            .map_or(Duration::ZERO, |it| it.scheduler.delay(&Choice { lateness, cause, timers: &timers }))
    }

    /// How long a step of I/O takes in a simulation.
    pub(crate) fn choose_latency(&self, lateness: Lateness, cause: &'static str) -> Duration {
        LATENCY + self.choose(lateness, cause)
    }

    /// Lets the scheduler hold the loop up, if that would make a timer late or move it past other work.
    pub(super) fn stall_for_timers(&self, simulation: &Simulation) {
        if self.timers.take_imminent() {
            let stall = self.choose(Lateness::Timer, "a timer");
            self.clock.skip(stall);
            simulation.lost_time.update(|lost| lost + stall);
        }
    }

    /// Whether the first immediates come before a timer of 1 ms, which is rare in Node.
    pub(super) fn starts_quickly(&self) -> bool {
        !self.choose(Lateness::Timer, "the first timer").is_zero()
    }

    /// The time that has passed only because a scheduler made things late. The host's own time-outs
    /// leave it out, so that no schedule trips them.
    pub fn lost_time(&self) -> Duration {
        self.simulation().map_or(Duration::ZERO, |simulation| simulation.lost_time.get())
    }
}
