//! The command line. Options come before the file; what follows it belongs to the program.

use std::ffi::OsString;
use std::ops::Range;
use std::path::PathBuf;
use std::time::Duration;

use lexopt::prelude::*;
use pancake::Format;
use pancake_inspect::explore::{Delays, Schedule};
use pancake_inspect::trace::Detail;
use pancake_runtime::TestSettings;

pub const HELP: &str = include_str!("help.txt");

#[derive(Clone, Default)]
pub enum Action {
    /// The REPL on a terminal, and otherwise standard input.
    #[default]
    Unstated,
    File(PathBuf),
    Eval(String),
    Stdin,
    Help,
    Version,
    /// The script for a shell.
    Completions(String),
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Command {
    #[default]
    Run,
    Trace,
    View,
    Explore,
    Test,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum TraceFormat {
    #[default]
    Text,
    Json,
    Chrome,
}

#[derive(Clone, Default)]
pub struct Tracing {
    pub format: TraceFormat,
    pub output: Option<PathBuf>,
    pub detail: Option<Detail>,
    pub heap: bool,
    pub unfolds: bool,
    pub most_steps: Option<u64>,
    pub stays_closed: bool,
}

#[derive(Clone, Default, PartialEq)]
pub struct Exploring {
    pub runs: Option<u64>,
    pub seeds: Option<Range<u64>>,
    pub jobs: Option<usize>,
    pub wants_same_output: bool,
}

#[derive(Clone, Default)]
pub struct Arguments {
    pub command: Command,
    pub action: Action,
    pub format: Option<Format>,
    pub includes: Vec<PathBuf>,
    pub prints_value: bool,
    pub is_interactive: bool,
    pub expose_gc: bool,
    pub test262_host: bool,
    pub gc_stress: u32,
    pub tells_gc_stats: bool,
    pub has_virtual_time: bool,
    pub seed: Option<u64>,
    pub delays: Option<Delays>,
    pub timeout: Option<Duration>,
    /// In bytes.
    pub max_heap: Option<usize>,
    pub is_sandboxed: bool,
    pub blocking_limit: Option<Duration>,
    pub tells_why_alive: bool,
    pub tracing: Tracing,
    pub exploring: Exploring,
    pub tests: TestSettings,
    pub test_paths: Vec<PathBuf>,
    pub explores_tests: bool,
    /// The words that were Pancake's own options.
    pub own: Vec<String>,
    /// The file and all after it.
    pub program: Vec<String>,
}

impl Arguments {
    pub fn schedule(&self) -> Option<Schedule> {
        self.seed.map(|seed| Schedule { seed, delays: self.delays.clone() })
    }
}

fn command_named(word: &OsString) -> Option<Command> {
    match word.to_str()? {
        "trace" => Some(Command::Trace),
        "view" => Some(Command::View),
        "explore" => Some(Command::Explore),
        "test" => Some(Command::Test),
        _ => None,
    }
}

fn detail(text: &str) -> Result<Detail, &'static str> {
    match text {
        "tasks" => Ok(Detail::Tasks),
        "calls" => Ok(Detail::Calls),
        "statements" => Ok(Detail::Statements),
        _ => Err("it should be tasks, calls or statements"),
    }
}

fn seed_range(text: &str) -> Result<Range<u64>, &'static str> {
    let range = text.split_once("..").and_then(|(start, end)| Some(start.parse().ok()?..end.parse().ok()?));
    range.filter(|range| !range.is_empty()).ok_or("it should be a range such as 0..500")
}

fn positive(parser: &mut lexopt::Parser) -> Result<u64, lexopt::Error> {
    parser.value()?.parse_with(|text| {
        text.parse().ok().filter(|&number| number > 0).ok_or("it should be a whole number above 0")
    })
}

/// Takes an option that only some commands have. It says whether this one does.
fn parse_for_command(
    name: &str,
    parser: &mut lexopt::Parser,
    parsed: &mut Arguments,
) -> Result<bool, lexopt::Error> {
    use Command::{Explore, Test, Trace, View};
    let (tracing, exploring) = (&mut parsed.tracing, &mut parsed.exploring);
    match (parsed.command, name) {
        (Trace | View, "-o" | "--output") => tracing.output = Some(parser.value()?.into()),
        (Trace | View, "--detail") => tracing.detail = Some(parser.value()?.parse_with(detail)?),
        (Trace | View, "--all") => tracing.unfolds = true,
        (Trace | View, "--max-steps") => tracing.most_steps = Some(positive(parser)?),
        (Trace, "--json") => tracing.format = TraceFormat::Json,
        (Trace, "--chrome") => tracing.format = TraceFormat::Chrome,
        (Trace, "--heap") => tracing.heap = true,
        (View, "--no-open") => tracing.stays_closed = true,
        (Explore | Test, "--runs") => exploring.runs = Some(positive(parser)?),
        (Explore | Test, "--seeds") => exploring.seeds = Some(parser.value()?.parse_with(seed_range)?),
        (Explore | Test, "--jobs") => exploring.jobs = Some(positive(parser)?.min(1024) as usize),
        (Explore | Test, "--same-output") => exploring.wants_same_output = true,
        (Test, "--explore") => parsed.explores_tests = true,
        (_, "--test-only") => parsed.tests.runs_only_marked = true,
        (_, "--test-name-pattern") => parsed.tests.name_patterns.push(parser.value()?.string()?),
        _ => return Ok(false),
    }
    Ok(true)
}

pub fn parse(words: &[OsString]) -> Result<Arguments, lexopt::Error> {
    let text = |word: &OsString| word.to_string_lossy().into_owned();
    let (mut parser, mut parsed) = (lexopt::Parser::from_args(words), Arguments::default());
    while let Some(argument) = parser.next()? {
        match argument {
            Short('e') | Long("eval") => parsed.action = Action::Eval(parser.value()?.string()?),
            Short('p') | Long("print") => {
                parsed.prints_value = true;
                // Its code may come from `-e`, as in `-pe` and `-p -e`, or from standard input.
                let attached = parser.optional_value();
                let takes_next = attached.as_ref().is_none_or(|rest| rest == "e");
                let mut next = || parser.try_raw_args()?.next_if(|word| word != "-e" && word != "--eval");
                if let Some(code) = if takes_next { next() } else { attached } {
                    parsed.action = Action::Eval(code.string()?);
                }
            }
            Short('i') | Long("interactive") => parsed.is_interactive = true,
            Long("script") => parsed.format = Some(Format::Script),
            Long("module") => parsed.format = Some(Format::Module),
            Long("include") => parsed.includes.push(parser.value()?.into()),
            Long("timeout") => parsed.timeout = Some(Duration::from_millis(positive(&mut parser)?)),
            Long("max-heap") => {
                parsed.max_heap = Some(positive(&mut parser)?.saturating_mul(1 << 20) as usize)
            }
            Long("sandbox") => parsed.is_sandboxed = true,
            Long("virtual-time") => parsed.has_virtual_time = true,
            Long("seed") => parsed.seed = Some(parser.value()?.parse()?),
            Long("delays") => parsed.delays = Some(parser.value()?.parse()?),
            Long("warn-blocking") => {
                parsed.blocking_limit = Some(Duration::from_millis(positive(&mut parser)?))
            }
            Long("why-alive") => parsed.tells_why_alive = true,
            Long("expose-gc") => parsed.expose_gc = true,
            Long("gc-stats") => parsed.tells_gc_stats = true,
            Long("gc-stress") => parsed.gc_stress = parser.value()?.parse()?,
            Long("test262-host") => parsed.test262_host = true,
            Short('h') | Long("help") => return Ok(Arguments { action: Action::Help, ..parsed }),
            Short('v') | Long("version") => return Ok(Arguments { action: Action::Version, ..parsed }),
            Value(word)
                if matches!((parsed.command, &parsed.action), (Command::Run, Action::Unstated))
                    && let Some(command) = command_named(&word) =>
            {
                parsed.command = command;
            }
            Value(word) if word == "completions" && words[0] == word => {
                let script = parser.value()?.parse_with(crate::completions::script)?;
                return Ok(Arguments { action: Action::Completions(script), ..parsed });
            }
            Value(path) if parsed.command == Command::Test => parsed.test_paths.push(path.into()),
            Value(mut first) => {
                match parsed.action {
                    Action::Unstated if first == "-" => parsed.action = Action::Stdin,
                    Action::Unstated => {
                        parsed.action = Action::File(first.clone().into());
                        first = std::path::absolute(&first).map_or(first, OsString::from);
                    }
                    _ => {}
                }
                parsed.program =
                    std::iter::once(first).chain(parser.raw_args()?).map(|word| text(&word)).collect();
            }
            Short(letter) => take_other(format!("-{letter}"), &mut parser, &mut parsed)?,
            Long(name) => take_other(format!("--{name}"), &mut parser, &mut parsed)?,
        }
    }
    parsed.tests.is_supervised = parsed.command == Command::Test;
    let is_search = parsed.command == Command::Explore || parsed.explores_tests;
    parsed.tests.hides_durations = is_search;
    if !is_search && parsed.exploring != Exploring::default() {
        return Err("--runs, --seeds, --jobs and --same-output need --explore".into());
    }
    if parsed.delays.is_some() && (parsed.seed.is_none() || is_search) {
        return Err("--delays replays one run, and needs its --seed".into());
    }
    if !matches!(parsed.command, Command::Run | Command::Test) && matches!(parsed.action, Action::Unstated) {
        return Err("this command needs a file".into());
    }
    // Programs pass these on to the Pancakes that they start, which must not be traced or searched.
    let own = if parsed.command == Command::Run { words.len() - parsed.program.len() } else { 0 };
    parsed.own = words[..own].iter().map(text).collect();
    Ok(parsed)
}

fn take_other(
    name: String,
    parser: &mut lexopt::Parser,
    parsed: &mut Arguments,
) -> Result<(), lexopt::Error> {
    if parse_for_command(&name, parser, parsed)? {
        Ok(())
    } else {
        Err(lexopt::Error::UnexpectedOption(name))
    }
}
