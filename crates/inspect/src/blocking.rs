//! Warns when a callback, with its ticks and microtasks, holds the loop up for too long.
//!
//! A second thread watches the time, and asks where the program is once the limit has passed. So
//! the program runs with no probes in its trees, at nearly its usual speed.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};
use std::{io, thread};

use pancake_eval::{Event, Interrupter, Observer, Probes, Value, Vm};
use pancake_runtime::{Output, Stream};
use rustc_hash::FxHashMap;

use crate::names::{function_and_place, is_own_function, own_stack};

#[derive(Default)]
struct Shared {
    /// When the turn began, in microseconds from the watch's start and one more. 0 between turns.
    began: AtomicU64,
    is_late: AtomicBool,
}

/// What a job runs, and what scheduled it.
#[derive(Clone)]
struct Job(Value, &'static str);

#[derive(Default)]
struct Turn {
    queued: FxHashMap<(&'static str, u64), Job>,
    /// With when it began. `None` is the main script.
    running: Option<(Duration, Job)>,
    longest: Option<(Duration, Job)>,
    jobs: u64,
    stack: Vec<String>,
    outermost: Option<String>,
    has_warned_of_hang: bool,
}

pub struct BlockingWatch {
    limit: Duration,
    start: Instant,
    shared: Arc<Shared>,
    output: Arc<dyn Output>,
    turn: RefCell<Turn>,
}

/// A turn this long may never end, so the warning does not wait for that.
const HANG: Duration = Duration::from_secs(5);

fn keep_watch(shared: &Weak<Shared>, start: Instant, limit: Duration, interrupter: &Interrupter) {
    let mut sampled = (0, Duration::ZERO);
    while let Some(shared) = shared.upgrade() {
        let began = shared.began.load(Ordering::Relaxed);
        let length = start.elapsed().saturating_sub(Duration::from_micros(began));
        let wanted = [HANG.max(limit), limit].into_iter().find(|&mark| began != 0 && length >= mark);
        if let Some(mark) = wanted.filter(|&mark| sampled != (began, mark)) {
            sampled = (began, mark);
            shared.is_late.store(true, Ordering::Relaxed);
            interrupter.sample();
        }
        thread::sleep((limit / 8).clamp(Duration::from_micros(500), Duration::from_millis(50)));
    }
}

impl BlockingWatch {
    /// Warnings go to standard error.
    pub fn start(vm: &Vm, limit: Duration, output: Arc<dyn Output>) -> io::Result<()> {
        let (shared, start) = (Arc::<Shared>::default(), Instant::now());
        let (watched, interrupter) = (Arc::downgrade(&shared), vm.interrupter().clone());
        thread::Builder::new().spawn(move || keep_watch(&watched, start, limit, &interrupter))?;
        let watch = BlockingWatch { limit, start, shared, output, turn: RefCell::default() };
        watch.begin_job(&mut watch.turn.borrow_mut(), Job(Value::UNDEFINED, MAIN));
        vm.add_observer(Rc::new(watch));
        Ok(())
    }

    fn begin_job(&self, turn: &mut Turn, job: Job) {
        let now = self.end_job(turn);
        if turn.running.replace((now, job)).is_none() {
            self.shared.began.store(now.as_micros() as u64 + 1, Ordering::Relaxed);
        }
        turn.jobs += 1;
    }

    fn end_job(&self, turn: &mut Turn) -> Duration {
        let now = self.start.elapsed();
        if let Some((began, job)) = &turn.running
            && turn.longest.as_ref().is_none_or(|(longest, _)| now - *began > *longest)
        {
            turn.longest = Some((now - *began, job.clone()));
        }
        now
    }

    /// How long the turn has lasted, if it has begun.
    fn length(&self, turn: &mut Turn) -> Option<Duration> {
        let began = self.shared.began.load(Ordering::Relaxed).checked_sub(1)?;
        Some(self.end_job(turn).saturating_sub(Duration::from_micros(began)))
    }

    fn warn(&self, vm: &Vm, turn: &Turn, length: Duration, verb: &str) {
        let Some((longest, Job(callback, cause))) = &turn.longest else { return };
        let own =
            callback.as_object().filter(|_| is_own_function(callback)).map(|it| function_and_place(vm, it));
        let culprit = match own.or_else(|| turn.outermost.clone()) {
            _ if *longest < length / 2 => format!("{} ticks and microtasks in a row", turn.jobs),
            _ if *cause == MAIN => MAIN.into(),
            Some(function) => format!("{function}, a callback for {cause},"),
            None => format!("a callback for {cause}"),
        };
        let frames: String = turn.stack.iter().map(|frame| format!("    at {frame}\n")).collect();
        let warning = format!("pancake: {culprit} {verb} the loop for {} ms\n{frames}", length.as_millis());
        let _ = self.output.write(Stream::Stderr, warning.as_bytes());
    }

    fn sample(&self, vm: &Vm, turn: &mut Turn) {
        let stack = own_stack(vm, 100);
        // A sample can come between two jobs, and then the next frame serves.
        self.shared.is_late.store(stack.is_empty(), Ordering::Relaxed);
        if turn.stack.is_empty() {
            turn.outermost = stack.last().cloned();
            turn.stack = stack.into_iter().take(6).collect();
        }
        if let Some(length) = self.length(turn).filter(|&length| length >= HANG.max(self.limit))
            && !std::mem::replace(&mut turn.has_warned_of_hang, true)
        {
            self.warn(vm, turn, length, "has so far blocked");
        }
    }

    fn end_turn(&self, vm: &Vm, turn: &mut Turn) {
        if let Some(length) = self.length(turn).filter(|&length| length >= self.limit) {
            self.warn(vm, turn, length, "blocked");
        }
        self.shared.began.store(0, Ordering::Relaxed);
        self.shared.is_late.store(false, Ordering::Relaxed);
        *turn = Turn { queued: std::mem::take(&mut turn.queued), ..Turn::default() };
    }
}

const MAIN: &str = "the main script";

impl Observer for BlockingWatch {
    /// A synchronous call of the host passes no safe point, so its return is where it is seen.
    fn probes(&self) -> Probes {
        Probes::HostCalls
    }

    fn on_event(&self, vm: &Vm, event: &Event) {
        let turn = &mut *self.turn.borrow_mut();
        match event {
            Event::Enqueue { queue, id, cause, work } => {
                turn.queued.insert((queue, *id), Job(work.callback.clone(), cause));
            }
            Event::Dequeue { queue, id } => {
                let job = turn.queued.remove(&(queue, *id));
                self.begin_job(turn, job.unwrap_or(Job(Value::UNDEFINED, queue)));
            }
            Event::Pop { exit: pancake_eval::Exit::Stop, .. } | Event::Idle => self.end_turn(vm, turn),
            Event::Pop { .. } | Event::Sample if self.shared.is_late.load(Ordering::Relaxed) => {
                self.sample(vm, turn)
            }
            _ => {}
        }
    }
}
