//! Times the same programs on Pancake and its peers, interleaved, and prints the ratios.

mod engine;
mod loading;
mod report;
mod server;
mod suites;
mod watching;

use std::error::Error;
use std::path::PathBuf;
use std::process::ExitCode;

use engine::{Engine, Measurement};
use lexopt::prelude::*;
use suites::Program;

type Outcome<T> = Result<T, Box<dyn Error>>;

const USAGE: &str = "\
Usage: pancake-bench [OPTIONS] [FILTER...]

Runs the programs in crates/bench/programs, and those of the options below, whose
`suite/name` contains a filter. Then come the suites server, which needs wrk, tracing
and exploring.

  --octane DIR      The folder with Octane's base.js
  --scripts DIR     A folder of classic scripts, such as bundled libraries
  --pancake PATH    Default: the pancake beside this program
  --node PATH       Default: node. A peer that cannot be started is left out
  --qjs PATH        Default: qjs
  --runs N          The best of N runs counts. Default: 3";

struct Options {
    programs: Vec<Program>,
    engines: Vec<Engine>,
    runs: u32,
    filters: Vec<String>,
    scratch: PathBuf,
}

fn is_wanted(filters: &[String], name: &str) -> bool {
    filters.is_empty() || filters.iter().any(|filter| name.contains(filter))
}

fn options() -> Outcome<Option<Options>> {
    let own_folder = std::env::current_exe()?.with_file_name("");
    let scratch = own_folder.join("bench-scripts");
    std::fs::create_dir_all(&scratch)?;
    let (mut pancake, mut node, mut qjs) =
        (own_folder.join("pancake"), PathBuf::from("node"), PathBuf::from("qjs"));
    let (mut programs, mut filters, mut runs) = (suites::own()?, Vec::new(), 3);
    programs.extend(loading::programs(&scratch)?);
    let mut parser = lexopt::Parser::from_env();
    while let Some(argument) = parser.next()? {
        match argument {
            Long("octane") => programs.extend(suites::octane(parser.value()?.as_ref(), &scratch)?),
            Long("scripts") => programs.extend(suites::folder("libraries", parser.value()?.as_ref())?),
            Long("pancake") => pancake = parser.value()?.into(),
            Long("node") => node = parser.value()?.into(),
            Long("qjs") => qjs = parser.value()?.into(),
            Long("runs") => runs = parser.value()?.parse::<std::num::NonZeroU32>()?.get(),
            Long("help") => return Ok(None),
            Value(filter) => filters.push(filter.string()?),
            other => return Err(other.unexpected().into()),
        }
    }
    programs.retain(|program| is_wanted(&filters, &format!("{}/{}", program.suite, program.name)));
    let engines = Engine::available(std::path::absolute(pancake)?, node, qjs, &scratch)?;
    Ok(Some(Options { programs, engines, runs, filters, scratch }))
}

/// The best run of each engine that the program is meant for.
fn measure(program: &Program, options: &Options) -> Outcome<Vec<Option<Measurement>>> {
    let mut best: Vec<Option<Measurement>> = vec![None; options.engines.len()];
    // What takes a few milliseconds needs many runs to show its best.
    for _ in 0..options.runs * if program.name == "hello" { 20 } else { 1 } {
        for (engine, best) in
            options.engines.iter().zip(&mut best).filter(|(engine, _)| engine.is_peer_for(program))
        {
            let run = engine.run(program)?;
            if best.as_ref().is_none_or(|best| run.time < best.time) {
                *best = Some(run);
            }
        }
    }
    let mut outputs = best.iter().flatten().map(|run| &run.output);
    let first = outputs.next();
    if outputs.any(|output| Some(output) != first) {
        return Err(format!("{}: the engines' outputs differ", program.name).into());
    }
    Ok(best)
}

fn run() -> Outcome<()> {
    let Some(options) = options()? else {
        println!("{USAGE}");
        return Ok(());
    };
    for suite in options.programs.chunk_by(|a, b| a.suite == b.suite) {
        let mut table = report::Table::start(&suite[0], &options.engines);
        for program in suite {
            table.add_row(&program.name, &measure(program, &options)?);
        }
        table.finish();
    }
    let Options { engines, runs, filters, scratch, .. } = &options;
    if is_wanted(filters, "server/") {
        server::run(engines, *runs)?;
    }
    if is_wanted(filters, "tracing/") {
        watching::tracing(&engines[0], scratch, *runs)?;
    }
    if is_wanted(filters, "exploring/") {
        watching::exploring(engines, *runs)?;
    }
    Ok(())
}

fn main() -> ExitCode {
    run()
        .inspect_err(|error| eprintln!("pancake-bench: {error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
