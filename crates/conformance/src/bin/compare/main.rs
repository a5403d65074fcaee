//! Runs generated programs on Node and on Pancake, and compares what they print.
//!
//! A generator is a function of a seeded [`Rng`] and a row in [`GENERATORS`].

mod event_loop;
mod harness;
mod values;

use std::error::Error;
use std::path::PathBuf;
use std::process::ExitCode;

use fastrand::Rng;
use lexopt::prelude::*;

type Fallible<T> = Result<T, Box<dyn Error + Send + Sync>>;

struct Program {
    source: String,
    /// `cjs` or `mjs`.
    extension: &'static str,
}

type Generator = fn(&mut Rng) -> Program;

const GENERATORS: &[(&str, Generator)] = &[("loop", event_loop::generate), ("values", values::generate)];

const HELP: &str = "\
Usage: compare [OPTIONS] GENERATOR

Generators:
  loop                 Timers, immediates, ticks, promises and await, in orders that Node guarantees
  values               console.log and util.inspect of random nested values

Options:
      --node PATH      [default: node]
      --pancake PATH   [default: the one beside this program]
      --count N        How many programs [default: 2000]
      --seed N         The first program's seed; the others follow it [default: 0]
      --jobs N         Programs at a time [default: one for each core]
      --print          Print the program of that seed, and run nothing

Exits with 1 if any program's standard output or exit code differs.";

struct Options {
    generate: Generator,
    node: PathBuf,
    pancake: PathBuf,
    count: u64,
    seed: u64,
    jobs: usize,
}

impl Options {
    fn program(&self, seed: u64) -> Program {
        (self.generate)(&mut Rng::with_seed(seed))
    }
}

fn run() -> Fallible<bool> {
    let (mut node, mut pancake) = (PathBuf::from("node"), std::env::current_exe()?.with_file_name("pancake"));
    let (mut count, mut seed, mut jobs) = (2000, 0, std::thread::available_parallelism()?.get());
    let (mut parser, mut generator, mut prints) = (lexopt::Parser::from_env(), None, false);
    while let Some(argument) = parser.next()? {
        match argument {
            Long("node") => node = parser.value()?.into(),
            Long("pancake") => pancake = parser.value()?.into(),
            Long("count") => count = parser.value()?.parse()?,
            Long("seed") => seed = parser.value()?.parse()?,
            Long("jobs") => jobs = parser.value()?.parse::<std::num::NonZero<usize>>()?.get(),
            Long("print") => prints = true,
            Short('h') | Long("help") => {
                println!("{HELP}");
                return Ok(true);
            }
            Value(wanted) => generator = GENERATORS.iter().find(|&&(name, _)| wanted == name),
            _ => return Err(argument.unexpected().into()),
        }
    }
    let &(_, generate) = generator.ok_or(format!("name one of the generators\n\n{HELP}"))?;
    let options = Options { generate, node, pancake, count, seed, jobs };
    if prints {
        print!("{}", options.program(seed).source);
        return Ok(true);
    }
    harness::compare(&options)
}

fn main() -> ExitCode {
    match run() {
        Ok(agrees) => ExitCode::from(u8::from(!agrees)),
        Err(error) => {
            eprintln!("compare: {error}");
            ExitCode::from(2)
        }
    }
}
