//! Answers the loop's questions of lateness from a [`Schedule`].
//!
//! Each task and each choice is known by its ancestry: which task scheduled it, and how many others
//! before it. That stays the same when other work moves, so a delay can be taken out of a schedule,
//! or replayed alone, and the rest still fall on the same work.

use std::cell::RefCell;
use std::fmt;
use std::rc::Rc;
use std::str::FromStr;
use std::time::Duration;

use pancake_eval::{Event, Observer, Vm};
use pancake_runtime::{Choice, Clock, Lateness, OTHER_IO, Scheduler, VirtualClock};
use rustc_hash::FxHashMap;

use super::strategy::{Chain, Plan, mix};

/// Milliseconds, by the id of a choice. It is written as `3fa90c12=150,07bd41e6=3`, or `none`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Delays(pub Vec<(u32, u32)>);

impl fmt::Display for Delays {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let parts: Vec<String> = self.0.iter().map(|(id, delay)| format!("{id:08x}={delay}")).collect();
        formatter.write_str(&if parts.is_empty() { "none".into() } else { parts.join(",") })
    }
}

impl FromStr for Delays {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Delays, Self::Err> {
        let read = |part: &str| {
            let (id, delay) = part.split_once('=')?;
            Some((u32::from_str_radix(id, 16).ok()?, delay.parse().ok()?))
        };
        let delays = text.split(',').filter(|_| text != "none").map(read).collect::<Option<_>>();
        delays.map(Delays).ok_or("it should be as `pancake explore` prints it, such as 3fa90c12=150")
    }
}

#[derive(Clone, Debug)]
pub struct Schedule {
    pub seed: u64,
    /// If there are some, they are the only delays, and the seed decides just `Math.random`.
    pub delays: Option<Delays>,
}

impl Schedule {
    /// The first moment of 2030, so that dates too are the same on every run.
    const START: Duration = Duration::from_secs(1_893_456_000);

    pub fn clock(&self) -> Rc<dyn Clock> {
        Rc::new(VirtualClock::new(Schedule::START, self.seed))
    }
}

#[derive(Clone, Copy, Default)]
struct Lineage {
    id: u64,
    chain: Chain,
}

impl Lineage {
    /// The same work, as the start of a chain.
    fn apart(self) -> Lineage {
        Lineage { chain: Chain { id: self.id, ..self.chain }, ..self }
    }
}

#[derive(Default)]
struct State {
    task: Lineage,
    /// How many things the running task has scheduled.
    children: u64,
    /// Whether it has passed its chain on.
    has_heir: bool,
    /// Each wait, and how many tasks have come of it.
    waits: FxHashMap<u64, (Lineage, u64, bool)>,
    last_wait: Option<Lineage>,
    queued: FxHashMap<(&'static str, u64), Lineage>,
    timer_choices: u64,
    made: Vec<(u32, u32)>,
    unscheduled: Vec<&'static str>,
}

impl State {
    fn child(&mut self, inherits: bool) -> Lineage {
        self.children += 1;
        let id = mix(self.task.id, self.children);
        let is_heir = inherits && !std::mem::replace(&mut self.has_heir, true);
        Lineage {
            id,
            chain: if is_heir { self.task.chain } else { Chain { id, place: self.children as u32 - 1 } },
        }
    }
}

type Listener = Box<dyn Fn(u32, &Choice)>;

/// It must also observe the runtime that it schedules.
pub struct SeededScheduler {
    plan: Plan,
    only: Option<FxHashMap<u32, u32>>,
    serves_strangers: bool,
    state: RefCell<State>,
    /// Is told the id of each choice that gets a delay.
    pub(super) listener: RefCell<Option<Listener>>,
}

impl SeededScheduler {
    pub fn new(schedule: &Schedule) -> SeededScheduler {
        SeededScheduler {
            plan: Plan::new(schedule.seed),
            only: schedule.delays.as_ref().map(|delays| delays.0.iter().copied().collect()),
            serves_strangers: true,
            state: RefCell::default(),
            listener: RefCell::default(),
        }
    }

    /// For one of many runs at once, which must not take each other's ports.
    pub(super) fn in_private(self) -> SeededScheduler {
        SeededScheduler { serves_strangers: false, ..self }
    }

    pub(super) fn running_task(&self) -> u64 {
        self.state.borrow().task.id
    }

    pub(super) fn delays_so_far(&self) -> Delays {
        Delays(self.state.borrow().made.clone())
    }

    /// The kinds of thing that have run for real.
    pub fn unscheduled(&self) -> Vec<&'static str> {
        self.state.borrow().unscheduled.clone()
    }
}

impl Scheduler for SeededScheduler {
    fn delay(&self, choice: &Choice) -> Duration {
        /// An endless program must not fill memory with its delays.
        const MOST_REMEMBERED: usize = 100_000;
        let mut state = self.state.borrow_mut();
        let work = match choice.lateness {
            // These follow the wait of their operation.
            Lateness::Effect | Lateness::Rest | Lateness::Report => state.last_wait.unwrap_or_default(),
            Lateness::Arrival => Lineage { chain: state.task.chain, ..state.child(false) },
            Lateness::Timer => {
                state.timer_choices += 1;
                Lineage { id: mix(u64::MAX, state.timer_choices), chain: Chain::default() }
            }
        };
        let id = mix(work.id, choice.lateness as u64) as u32;
        let delay = match &self.only {
            Some(only) => only.get(&id).copied().unwrap_or(0),
            None => self.plan.delay(id.into(), work.chain, choice),
        };
        if delay > 0 && state.made.len() < MOST_REMEMBERED {
            state.made.push((id, delay));
            self.listener.borrow().as_ref().inspect(|listener| listener(id, choice));
        }
        Duration::from_millis(delay.into())
    }

    fn note_unscheduled(&self, what: &'static str) {
        let unscheduled = &mut self.state.borrow_mut().unscheduled;
        if !unscheduled.contains(&what) && (what != OTHER_IO || unscheduled.is_empty()) {
            unscheduled.push(what);
        }
    }

    fn serves_strangers(&self) -> bool {
        self.serves_strangers
    }
}

impl Observer for SeededScheduler {
    fn on_event(&self, _: &Vm, event: &Event) {
        // Ticks and microtasks are part of the task that they follow.
        let is_task = |queue| queue != "tick" && queue != "microtask";
        let state = &mut *self.state.borrow_mut();
        match *event {
            Event::Wait { id, repeats, delay, .. } => {
                let lineage = state.child(!repeats && delay.is_none());
                state.waits.insert(id, (lineage, 0, repeats));
                state.last_wait = Some(lineage);
            }
            Event::Cancel { wait } => drop(state.waits.remove(&wait)),
            Event::Enqueue { queue, id, ref work, .. } if is_task(queue) => {
                let lineage = match work.wait.and_then(|wait| Some((wait, state.waits.get_mut(&wait)?))) {
                    Some((_, (lineage, count, true))) => {
                        *count += 1;
                        let next = Lineage { id: mix(lineage.id, !*count), ..*lineage };
                        // Each tick of an interval is a start of its own.
                        if queue == "timer" { next.apart() } else { next }
                    }
                    Some((wait, _)) => state.waits.remove(&wait).unwrap_or_default().0,
                    None => state.child(queue == "immediate"),
                };
                state.queued.insert((queue, id), lineage);
            }
            Event::Dequeue { queue, id } if is_task(queue) => {
                let task = state.queued.remove(&(queue, id)).unwrap_or_default();
                state.task = if self.plan.starts_chain(task.id) { task.apart() } else { task };
                (state.children, state.has_heir) = (0, false);
            }
            _ => {}
        }
    }
}
