//! Runs a program under a range of seeds, on several threads, until one fails.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};
use std::{io, thread};

use pancake_runtime::STACK_SIZE;

use super::run::Runner;
use super::{Delays, Run, Schedule, Subject, Verdict};

/// A run with no delays may have this many tasks, and any other a hundred times what that one had,
/// but at least the second figure.
const MOST_TASKS: u64 = 5_000_000;
const ENOUGH_TASKS: u64 = 100_000;

pub struct Search<'a> {
    pub subject: &'a dyn Subject,
    pub seeds: Range<u64>,
    pub jobs: usize,
    /// Whether a run fails if it prints something other than the run with no delays.
    pub wants_same_output: bool,
    /// Is told how many runs are over.
    pub progress: &'a (dyn Fn(u64) + Sync),
}

pub struct Findings {
    /// The run with no delays.
    pub usual: Run,
    /// The failure with the lowest seed, whatever the number of threads.
    pub failure: Option<(Schedule, Run)>,
    /// How many runs passed with other output than the usual, and the first of them.
    pub other_output: Option<(u64, u64, String)>,
    pub runs: u64,
    pub unscheduled: Vec<&'static str>,
}

impl Findings {
    pub(super) fn runner<'a>(&self, subject: &'a dyn Subject) -> Runner<'a> {
        Runner { subject, most_tasks: (self.usual.tasks * 100).max(ENOUGH_TASKS) }
    }

    fn note_unscheduled(&mut self, kinds: &[&'static str]) {
        self.unscheduled.extend(kinds);
        self.unscheduled.sort_unstable();
        self.unscheduled.dedup();
    }
}

impl Search<'_> {
    pub(super) fn is_failure(&self, run: &Run, usual: &Run) -> bool {
        run.verdict != Verdict::Passed || (self.wants_same_output && run.stdout != usual.stdout)
    }

    pub fn run(&self) -> io::Result<Findings> {
        let (home, undelayed) =
            (std::env::current_dir(), Schedule { seed: self.seeds.start, delays: Some(Delays::default()) });
        let usual = Runner { subject: self.subject, most_tasks: MOST_TASKS }.run(&undelayed)?;
        let unscheduled = usual.unscheduled.clone();
        let mut findings = Findings { usual, failure: None, other_output: None, runs: 0, unscheduled };
        if findings.usual.verdict != Verdict::Passed {
            return Ok(findings);
        }
        // Runs at once would share the working directory, and real ports.
        let has_moved = home.as_ref().ok() != std::env::current_dir().as_ref().ok();
        let jobs = if has_moved || !findings.unscheduled.is_empty() { 1 } else { self.jobs.max(1) };
        let (next, end) = (AtomicU64::new(self.seeds.start), AtomicU64::new(self.seeds.end));
        let shared = Mutex::new(&mut findings);
        let work = || self.work(&shared, &next, &end);
        thread::scope(|scope| {
            let spawn = |_| thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, work);
            let threads = (1..jobs).map(spawn).collect::<io::Result<Vec<_>>>()?;
            let own = work();
            threads.into_iter().try_for_each(|thread| thread.join().unwrap_or(Ok(()))).and(own)
        })?;
        findings.runs = findings
            .failure
            .as_ref()
            .map_or(findings.runs, |(schedule, _)| schedule.seed - self.seeds.start + 1);
        Ok(findings)
    }

    fn work(&self, shared: &Mutex<&mut Findings>, next: &AtomicU64, end: &AtomicU64) -> io::Result<()> {
        let lock = || shared.lock().unwrap_or_else(PoisonError::into_inner);
        let runner = lock().runner(self.subject);
        let take = |seed| (seed < end.load(Ordering::SeqCst)).then(|| seed + 1);
        while let Ok(seed) = next.fetch_update(Ordering::SeqCst, Ordering::SeqCst, take) {
            let schedule = Schedule { seed, delays: None };
            let run = runner.run(&schedule).inspect_err(|_| end.store(0, Ordering::SeqCst))?;
            let mut findings = lock();
            findings.runs += 1;
            findings.note_unscheduled(&run.unscheduled);
            (self.progress)(findings.runs);
            if self.is_failure(&run, &findings.usual) {
                if end.fetch_min(seed, Ordering::SeqCst) > seed {
                    findings.failure = Some((schedule, run));
                }
            } else if run.stdout != findings.usual.stdout {
                let (count, first, output) =
                    findings.other_output.take().unwrap_or((0, seed, run.stdout.clone()));
                findings.other_output = Some(if seed < first {
                    (count + 1, seed, run.stdout)
                } else {
                    (count + 1, first, output)
                });
            }
        }
        Ok(())
    }
}
