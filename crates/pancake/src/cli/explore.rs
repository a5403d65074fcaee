//! `pancake explore`: runs the search, and words what it finds.

use std::fmt::Write;
use std::io::IsTerminal;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use pancake::{Entry, Options, Output, Program, Runtime, StandardOutput, Stream};
use pancake_inspect::explore::{
    Explanation, Findings, Mention, Run, Schedule, Search, Setup, Subject, Verdict, explain, shrink,
};
use pancake_inspect::printable;

use crate::arguments::{Action, Arguments};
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

    fn time_limit(&self) -> Duration {
        self.arguments.timeout.unwrap_or(USUAL_TIME_LIMIT)
    }
}

pub fn unscheduled_note(kinds: &[&str]) -> String {
    format!("a seed cannot schedule {}. That ran for real, so a replay may differ.", kinds.join(" or "))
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

fn indented(text: &str) -> String {
    const MOST_LINES: usize = 30;
    let lines: Vec<&str> = text.trim_end().lines().collect();
    lines[lines.len().saturating_sub(MOST_LINES)..]
        .iter()
        .map(|line| format!("    {}", printable(line)).trim_end().to_owned() + "\n")
        .collect()
}

fn first_difference(usual: &str, other: &str) -> String {
    let same = usual.lines().zip(other.lines()).take_while(|(usual, other)| usual == other).count();
    let line = |text: &str| text.lines().nth(same).map_or("(nothing)".into(), printable);
    format!("    line {} is usually: {}\n    in this run it is: {}\n", same + 1, line(usual), line(other))
}

fn describe_failure(run: &Run, usual: &Run) -> String {
    match run.verdict {
        Verdict::Passed => {
            format!("It prints something different:\n{}", first_difference(&usual.stdout, &run.stdout))
        }
        Verdict::Exited(code) => {
            let output = if run.stderr.is_empty() { &run.stdout } else { &run.stderr };
            format!(
                "It exits with code {code}{}\n{}",
                if output.is_empty() { "." } else { ":" },
                indented(output)
            )
        }
        Verdict::NeverEnded => format!("It never ends.\n{}{}", indented(&run.waiting), indented(&run.stderr)),
        Verdict::TimedOut => {
            format!("It does not end within its time limit, which --timeout sets.\n{}", indented(&run.stderr))
        }
    }
}

fn describe_mention(lead: &str, mention: &Mention) -> String {
    let at = mention.at.as_ref().map(|(place, source)| format!("{:1$}{place}  {source}\n", "", lead.len()));
    format!("{lead}{}\n{}", mention.what, at.unwrap_or_default())
}

fn describe_cause(explanation: &Explanation) -> String {
    let mut text = String::from(match explanation.delays.len() {
        0 => "It needs no delay: the seed's Math.random is enough.\n",
        1 => "One delay is enough:\n",
        _ => "These delays are enough:\n",
    });
    text.extend(explanation.delays.iter().map(|delay| describe_mention("  - ", delay)));
    if let Some([first, second]) = &explanation.swapped {
        text += "\nThen two callbacks run in the other order than in a passing run:\n";
        text +=
            &(describe_mention("  now first:     ", first) + &describe_mention("  usually first: ", second));
    }
    text
}

/// The words of a command that name the program, quoted for a shell.
fn program_words(arguments: &Arguments) -> String {
    let mut words: Vec<String> =
        arguments.includes.iter().flat_map(|path| ["--include".into(), path.display().to_string()]).collect();
    words.extend(
        arguments
            .format
            .map(|format| if format == pancake::Format::Module { "--module" } else { "--script" }.into()),
    );
    words.extend(arguments.expose_gc.then(|| "--expose-gc".into()));
    words.extend(arguments.tests.runs_only_marked.then(|| "--test-only".into()));
    words.extend(
        arguments.tests.name_patterns.iter().flat_map(|it| ["--test-name-pattern".into(), it.clone()]),
    );
    match &arguments.action {
        Action::File(path) => words.push(path.display().to_string()),
        Action::Eval(code) => words.extend(["-e".into(), code.clone()]),
        _ => words.push("-".into()),
    }
    words.extend(
        arguments.program.iter().skip(usize::from(!matches!(arguments.action, Action::Eval(_)))).cloned(),
    );
    printable(&shell_words::join(words))
}

fn describe_race(
    search: &Search,
    findings: &Findings,
    schedule: &Schedule,
    failed: &Run,
    (runner, program): (&str, &str),
) -> std::io::Result<String> {
    let (seed, runs) = (schedule.seed, findings.runs);
    let mut text = format!("Found a failure on run {runs}, with --seed {seed}\n\n");
    let shrunk = shrink(search, findings)?;
    let explained = shrunk
        .map(|shrunk| Ok::<_, std::io::Error>((explain(search, findings, &shrunk)?, shrunk)))
        .transpose()?;
    let Some((explanation, shrunk)) = explained.filter(|(explanation, _)| explanation.is_confirmed) else {
        let _ = write!(
            text,
            "{}\nIt did not fail again on a replay, so it depends on something besides the schedule.\n",
            describe_failure(failed, &findings.usual)
        );
        return Ok(text + &format!("\nTry it:  {runner} --seed {seed} {program}\n"));
    };
    let options = format!("--seed {seed} --delays {}", shrunk.delays.unwrap_or_default());
    let _ = write!(
        text,
        "{}\n{}\n",
        describe_failure(&explanation.replay, &findings.usual),
        describe_cause(&explanation)
    );
    let _ = write!(
        text,
        "It failed again on a replay.\n  Replay it:  {runner} {options} {program}\n  Watch it:   pancake view {options} {program}\n"
    );
    Ok(text)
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
    let (program, fails_anyway) = (program_words(arguments), findings.usual.verdict != Verdict::Passed);
    let runner = if arguments.explores_tests { "pancake test" } else { "pancake" };
    let mut report = match &findings.failure {
        Some((schedule, run)) => describe_race(&search, &findings, schedule, run, (runner, &program))?,
        None if fails_anyway => format!(
            "The program fails with no delay at all.\n\n{}\n  Replay it:  {runner} --seed {} --delays none {program}\n",
            describe_failure(&findings.usual, &findings.usual),
            seeds.start
        ),
        None => format!(
            "No failure in {} schedules (seeds {}..{}, {seconds:.1} s).\n",
            findings.runs, seeds.start, seeds.end
        ),
    };
    if let Some((count, seed, output)) = findings.other_output.as_ref().filter(|_| findings.failure.is_none())
    {
        let difference = first_difference(&findings.usual.stdout, output);
        let _ = write!(
            report,
            "\n{count} of them printed something different, first seed {seed}. --same-output makes that a failure.\n{difference}"
        );
    }
    if !findings.unscheduled.is_empty() {
        let _ = write!(report, "\nNote: {}\n", unscheduled_note(&findings.unscheduled));
    }
    StandardOutput.write(Stream::Stdout, report.as_bytes())?;
    StandardOutput.flush()?;
    Ok(i32::from(fails_anyway || findings.failure.is_some()))
}
