//! One run of a program under one schedule, in a runtime and a temporary folder of its own.

use std::cell::{Cell, RefCell};
use std::path::Path;
use std::rc::Rc;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;
use std::{io, thread};

use pancake_eval::{Event, Interrupter, Observer, Vm};
use pancake_runtime::{Clock, Output, Scheduler, Stream};

use super::{Delays, Schedule, SeededScheduler};
use crate::describe_loop;

/// What a run must be given.
pub struct Setup<'a> {
    pub clock: Rc<dyn Clock>,
    pub scheduler: Rc<dyn Scheduler>,
    pub output: Arc<dyn Output>,
    /// For `TMPDIR`.
    pub folder: &'a Path,
    /// To be called with the new runtime, before the program starts.
    pub attach: &'a dyn Fn(&Vm),
    /// To be called with it when the program has ended.
    pub detach: &'a dyn Fn(&Vm),
}

/// The program that is searched.
pub trait Subject: Sync {
    /// Runs it to its end, and gives its exit code.
    fn run(&self, setup: Setup) -> i32;

    /// A run that takes longer in real time counts as one that never ends.
    fn time_limit(&self) -> Duration;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Passed,
    Exited(i32),
    /// Nothing was left to happen, or the loop turned more often than any run should.
    NeverEnded,
    TimedOut,
}

pub struct Run {
    pub verdict: Verdict,
    pub stdout: String,
    pub stderr: String,
    pub delays: Delays,
    pub tasks: u64,
    /// What ran for real.
    pub unscheduled: Vec<&'static str>,
    /// What the loop waited for, if it never ended.
    pub waiting: String,
}

/// Keeps the end of each stream, where the error is.
#[derive(Default)]
struct Tails(Mutex<[Vec<u8>; 2]>);

impl Output for Tails {
    fn write(&self, stream: Stream, bytes: &[u8]) -> io::Result<()> {
        const MOST_KEPT: usize = 4 << 20;
        let tail = &mut self.0.lock().unwrap_or_else(PoisonError::into_inner)[stream as usize];
        tail.extend_from_slice(bytes);
        if tail.len() > 2 * MOST_KEPT {
            tail.drain(..tail.len() - MOST_KEPT);
        }
        Ok(())
    }
}

/// Stops a run that will not end.
struct Referee {
    scheduler: Rc<SeededScheduler>,
    most_tasks: u64,
    tasks: Cell<u64>,
    is_endless: Cell<bool>,
}

impl Observer for Referee {
    fn on_event(&self, vm: &Vm, event: &Event) {
        let is_endless = match event {
            Event::Idle => self.tasks.replace(self.tasks.get() + 1) == self.most_tasks,
            Event::Sleep(None) => self.scheduler.unscheduled().is_empty() && vm.is_stack_empty(),
            _ => false,
        };
        if is_endless && !self.is_endless.replace(true) {
            vm.interrupter().interrupt();
        }
    }
}

/// Interrupts each run that it is told of, unless it is told in time that the run is over.
struct Watchdog(Sender<Option<(Interrupter, Duration, Sender<()>)>>);

impl Watchdog {
    fn start() -> io::Result<Watchdog> {
        let (sender, orders) = mpsc::channel::<Option<(Interrupter, Duration, Sender<()>)>>();
        thread::Builder::new().spawn(move || {
            while let Ok(order) = orders.recv() {
                let Some((interrupter, limit, bark)) = order else { continue };
                // The program's `exit` listeners may hang as well.
                while let Err(RecvTimeoutError::Timeout) = orders.recv_timeout(limit) {
                    let _ = bark.send(());
                    interrupter.interrupt();
                }
            }
        })?;
        Ok(Watchdog(sender))
    }
}

/// Runs a subject again and again on this thread.
pub struct Runner<'a> {
    subject: &'a dyn Subject,
    watchdog: Watchdog,
    pub most_tasks: u64,
}

impl<'a> Runner<'a> {
    pub fn new(subject: &'a dyn Subject, most_tasks: u64) -> io::Result<Runner<'a>> {
        Ok(Runner { subject, watchdog: Watchdog::start()?, most_tasks })
    }

    pub fn run(&self, schedule: &Schedule) -> io::Result<Run> {
        self.run_watched(schedule, |_, _| {})
    }

    pub(super) fn run_watched(
        &self,
        schedule: &Schedule,
        watch: impl Fn(&Vm, &Rc<SeededScheduler>),
    ) -> io::Result<Run> {
        let folder = tempfile::Builder::new().prefix("pancake-").tempdir()?;
        let (scheduler, output) =
            (Rc::new(SeededScheduler::new(schedule).in_private()), Arc::<Tails>::default());
        let referee = Rc::new(Referee {
            scheduler: scheduler.clone(),
            most_tasks: self.most_tasks,
            tasks: Cell::new(0),
            is_endless: Cell::new(false),
        });
        let ((bark, barks), waiting) = (mpsc::channel(), RefCell::default());
        let attach = |vm: &Vm| {
            vm.add_observer(scheduler.clone());
            vm.add_observer(referee.clone());
            watch(vm, &scheduler);
            let _ = self.watchdog.0.send(Some((
                vm.interrupter().clone(),
                self.subject.time_limit(),
                bark.clone(),
            )));
        };
        let detach = |vm: &Vm| {
            if referee.is_endless.get() {
                waiting.replace(describe_loop(vm, |waiting| waiting.keeps_alive));
            }
        };
        let (clock, folder_path) = (schedule.clock(), folder.path());
        let setup = Setup {
            clock,
            scheduler: scheduler.clone(),
            output: output.clone(),
            folder: folder_path,
            attach: &attach,
            detach: &detach,
        };
        let code = self.subject.run(setup);
        let _ = self.watchdog.0.send(None);

        let verdict = match code {
            _ if referee.is_endless.get() => Verdict::NeverEnded,
            _ if barks.try_recv().is_ok() => Verdict::TimedOut,
            0 => Verdict::Passed,
            code => Verdict::Exited(code),
        };
        let tails = std::mem::take(&mut *output.0.lock().unwrap_or_else(PoisonError::into_inner));
        let [stdout, stderr] = tails
            .map(|bytes| String::from_utf8_lossy(&bytes).replace(&*folder_path.to_string_lossy(), "$TMPDIR"));
        let (delays, unscheduled) = (scheduler.delays_so_far(), scheduler.unscheduled());
        Ok(Run {
            verdict,
            stdout,
            stderr,
            delays,
            tasks: referee.tasks.get(),
            unscheduled,
            waiting: waiting.take(),
        })
    }
}
