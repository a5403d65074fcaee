//! One run of a program under one schedule, in a runtime and a temporary folder of its own.

use std::cell::{Cell, RefCell};
use std::io;
use std::path::Path;
use std::rc::Rc;
use std::sync::{Arc, Mutex, PoisonError};

use pancake_eval::{Event, Limit, Observer, Vm};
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
    /// Runs it to its end or to a time limit, and gives its exit code.
    fn run(&self, setup: Setup) -> i32;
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

/// Runs a subject again and again on this thread.
pub struct Runner<'a> {
    pub subject: &'a dyn Subject,
    pub most_tasks: u64,
}

impl Runner<'_> {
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
        let (is_timed_out, waiting) = (Cell::new(false), RefCell::default());
        let attach = |vm: &Vm| {
            vm.add_observer(scheduler.clone());
            vm.add_observer(referee.clone());
            watch(vm, &scheduler);
        };
        let detach = |vm: &Vm| {
            is_timed_out.set(matches!(vm.interrupter().halted_by(), Some(Limit::Time(_))));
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

        let verdict = match code {
            _ if referee.is_endless.get() => Verdict::NeverEnded,
            _ if is_timed_out.get() => Verdict::TimedOut,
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
