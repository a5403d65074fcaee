//! Runs test262, and compares the outcome with the list of known failures.

mod checkout;
mod known;
mod metadata;
mod pool;
mod summary;
mod worker;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use lexopt::prelude::*;

use crate::known::KnownFailures;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

type Fallible<T> = Result<T, Box<dyn Error>>;

const HELP: &str = "\
Usage: test262 [OPTIONS] SUITE [FILTER...]

SUITE is a test262 checkout, or a .tar.xz of one, which is unpacked under target/.
A test runs if its path contains any FILTER, such as built-ins/Array/prototype/map/.

Options:
  -v, --verbose        Print every failure with its message, known ones too
      --feature NAME   Only tests with this feature; may repeat
      --sample N       Only one test in N
      --gc-stress N    Collect at every Nth safe point; in a long test, N doubles every 500 collections
      --timeout SECS   For each test [default: 10]
      --jobs N         Worker processes [default: one for each core]
      --depth N        Folder levels in the table [default: 2]
      --features       Also print a table by feature
      --known FILE     The list of known failures [default: crates/conformance/test262-failures.txt]
      --update         Rewrite that list for the tests that ran

Exits with 1 if a test fails that is not listed, or passes although it is.";

struct Options {
    suite: PathBuf,
    filters: Vec<String>,
    features: Vec<String>,
    sample: usize,
    gc_stress: u32,
    timeout: Duration,
    jobs: usize,
    depth: usize,
    known: PathBuf,
    is_verbose: bool,
    shows_features: bool,
    updates: bool,
    /// This process was started by another `test262`, to run tests for it.
    is_worker: bool,
}

fn parse_options() -> Fallible<Options> {
    let mut options = Options {
        suite: PathBuf::new(),
        filters: Vec::new(),
        features: Vec::new(),
        sample: 1,
        gc_stress: 0,
        timeout: Duration::from_secs(10),
        jobs: std::thread::available_parallelism().map_or(1, usize::from),
        depth: 2,
        known: Path::new(env!("CARGO_MANIFEST_DIR")).join("test262-failures.txt"),
        is_verbose: false,
        shows_features: false,
        updates: false,
        is_worker: false,
    };
    let mut parser = lexopt::Parser::from_env();
    while let Some(argument) = parser.next()? {
        match argument {
            Short('v') | Long("verbose") => options.is_verbose = true,
            Long("feature") => options.features.push(parser.value()?.string()?),
            Long("sample") => options.sample = parser.value()?.parse::<usize>()?.max(1),
            Long("gc-stress") => options.gc_stress = parser.value()?.parse()?,
            Long("timeout") => options.timeout = Duration::try_from_secs_f64(parser.value()?.parse()?)?,
            Long("jobs") => options.jobs = parser.value()?.parse::<usize>()?.max(1),
            Long("depth") => options.depth = parser.value()?.parse()?,
            Long("features") => options.shows_features = true,
            Long("known") => options.known = parser.value()?.into(),
            Long("update") => options.updates = true,
            Long("worker") => options.is_worker = true,
            Short('h') | Long("help") => {
                println!("{HELP}");
                std::process::exit(0);
            }
            Value(path) if options.suite.as_os_str().is_empty() => options.suite = path.into(),
            Value(filter) => options.filters.push(filter.string()?),
            _ => return Err(argument.unexpected().into()),
        }
    }
    if options.suite.as_os_str().is_empty() { Err(HELP.into()) } else { Ok(options) }
}

/// Whether the outcome was the expected one.
fn run() -> Fallible<bool> {
    let options = parse_options()?;
    if options.is_worker {
        return worker::serve(options.suite, options.gc_stress).map(|()| true);
    }
    let root = checkout::open(&options.suite)?;
    let mut known = KnownFailures::read(&options.known)?;
    let paths = checkout::list_tests(&root, &options.filters)?;
    let paths: Vec<String> = paths.into_iter().step_by(options.sample).collect();
    let outcomes = pool::run_all(&root, &paths, &options)?;
    if outcomes.is_empty() {
        return Err("no test matches".into());
    }
    let is_as_expected = summary::print(&outcomes, &known, &options)?;
    if options.updates {
        known.update(&outcomes);
        known.write(&options.known)?;
    }
    Ok(is_as_expected || options.updates)
}

fn main() -> ExitCode {
    match run() {
        Ok(is_as_expected) => ExitCode::from(u8::from(!is_as_expected)),
        Err(error) => {
            eprintln!("test262: {error}");
            ExitCode::from(2)
        }
    }
}
