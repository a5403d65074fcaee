//! `pancake explore`: runs the search.

mod report;

use std::io::IsTerminal;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use pancake::{Entry, Options, Output, Program, Runtime, StandardOutput, Stream};
use pancake_inspect::explore::{Search, Setup, Subject, Verdict};

pub use self::report::unscheduled_note;
use crate::arguments::Arguments;
use crate::run::{options, program};
use crate::{Outcome, say};

const USUAL_RUNS: u64 = 1000;
const USUAL_TIME_LIMIT: Duration = Duration::from_secs(10);

struct Searched<'a> {
    arguments: &'a Arguments,
    program: Program,
    home: PathBuf,
}

impl Subject for Searched<'_> {
    fn run(&self, setup: Setup) -> i32 {
        let mut options = Options {
            clock: setup.clock,
            scheduler: Some(setup.scheduler),
            output: setup.output.clone(),
            timeout: Some(self.arguments.timeout.unwrap_or(USUAL_TIME_LIMIT)),
            has_input: false,
            ..options(self.arguments)
        };
        options.environment.retain(|(name, _)| name != "TMPDIR");
        options.environment.push(("TMPDIR".into(), setup.folder.to_string_lossy().into()));
        // The last run may have left it elsewhere.
        let _ = std::env::set_current_dir(&self.home);
        let runtime = Runtime::new(options);
        self.arguments.tests.clone().apply(runtime.host().vm());
        (setup.attach)(runtime.host().vm());
        let code = runtime.run_program(self.program.clone()).unwrap_or(1);
        if code != 0 && self.arguments.explores_tests {
            crate::test::blame(&runtime, &*setup.output);
        }
        (setup.detach)(runtime.host().vm());
        code
    }
}

fn show_progress(last_shown: &Mutex<Instant>, done: u64, all: u64) {
    const WIDTH: u128 = 30;
    let Some(mut last) = last_shown.try_lock().ok().filter(|last| last.elapsed().as_millis() >= 80) else {
        return;
    };
    *last = Instant::now();
    let bar = "#".repeat((u128::from(done) * WIDTH / u128::from(all)) as usize);
    say(&format!("\r[{bar:<width$}] {done} of {all} schedules", width = WIDTH as usize));
}

pub fn run(arguments: &Arguments, entry: Entry) -> Outcome {
    let subject =
        Searched { arguments, program: program(arguments, entry).located()?, home: std::env::current_dir()? };
    let (exploring, first) = (&arguments.exploring, arguments.seed.unwrap_or(1));
    let seeds =
        exploring.seeds.clone().unwrap_or(first..first.saturating_add(exploring.runs.unwrap_or(USUAL_RUNS)));
    let (began, last_shown, is_watched) =
        (Instant::now(), Mutex::new(Instant::now()), std::io::stderr().is_terminal());
    let progress = |done| {
        if is_watched {
            show_progress(&last_shown, done, seeds.end - seeds.start);
        }
    };
    let jobs = exploring.jobs.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from));
    let search = Search {
        subject: &subject,
        seeds: seeds.clone(),
        jobs,
        wants_same_output: exploring.wants_same_output,
        progress: &progress,
    };
    let findings = search.run()?;
    let seconds = began.elapsed().as_secs_f64();
    if is_watched {
        say("\r\x1b[K");
    }

    // The commands that are printed must work where the search began.
    std::env::set_current_dir(&subject.home)?;
    let report = report::describe(arguments, &search, &findings, seconds)?;
    StandardOutput.write(Stream::Stdout, report.as_bytes())?;
    StandardOutput.flush()?;
    Ok(i32::from(findings.usual.verdict != Verdict::Passed || findings.failure.is_some()))
}
