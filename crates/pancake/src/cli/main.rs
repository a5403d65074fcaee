//! The `pancake` command.

#![forbid(unsafe_code)]

mod arguments;
mod backstop;
mod completions;
mod explore;
mod repl;
mod run;
mod test;
mod trace;

use std::error::Error;
use std::ffi::OsString;
use std::fmt::Display;
use std::io::{IsTerminal, Read};

use pancake::{Entry, Output, STACK_SIZE, StandardOutput, Stream};

use crate::arguments::{Action, Arguments, Command, HELP};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Node's exit code for a bad option.
const BAD_USAGE: i32 = 9;

/// An exit code, or what went wrong.
type Outcome = Result<i32, Box<dyn Error>>;

fn main() {
    let report_panic = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        let _ = StandardOutput.flush();
        report_panic(panic);
    }));
    // The main thread's stack is too small, and another thread would take longer to start.
    stacker::grow(STACK_SIZE, || std::process::exit(run()));
}

/// Writes to standard error, which is all that is left to complain to.
fn say(text: &str) {
    let _ = StandardOutput.write(Stream::Stderr, text.as_bytes());
}

fn fail(problem: impl Display, code: i32) -> i32 {
    say(&format!("pancake: {problem}\n"));
    code
}

fn print(text: &str) -> i32 {
    i32::from(StandardOutput.write(Stream::Stdout, text.as_bytes()).is_err())
}

fn run() -> i32 {
    let words: Vec<OsString> = std::env::args_os().skip(1).collect();
    match arguments::parse(&words) {
        Ok(arguments) => {
            let code = obey(&arguments).unwrap_or_else(|error| fail(error, 1));
            if arguments.tells_gc_stats {
                say(&format!("pancake: {}\n", pancake_eval::heap_stats()));
            }
            code
        }
        Err(error) => fail(format!("{error}. See pancake --help"), BAD_USAGE),
    }
}

fn is_repl(arguments: &Arguments) -> bool {
    match arguments.action {
        Action::Eval(_) => arguments.is_interactive,
        Action::Unstated => arguments.is_interactive || std::io::stdin().is_terminal(),
        _ => false,
    }
}

fn obey(arguments: &Arguments) -> Outcome {
    pancake::set_stress_interval(arguments.gc_stress);
    let entry = match arguments.action.clone() {
        Action::Help => return Ok(print(HELP)),
        Action::Completions(script) => return Ok(print(&script)),
        Action::Version => return Ok(print(concat!("pancake ", env!("CARGO_PKG_VERSION"), "\n"))),
        _ if arguments.command == Command::Test => return test::run(arguments),
        _ if arguments.timeout.is_some() && is_repl(arguments) => {
            return Ok(fail("the REPL has no --timeout. Ctrl-C stops what is running", BAD_USAGE));
        }
        Action::Eval(code) if is_repl(arguments) => return Ok(repl::run(arguments, Some(code))),
        Action::Unstated if is_repl(arguments) => {
            return Ok(repl::run(arguments, None));
        }
        Action::File(path) if arguments.command == Command::View && trace::is_saved(&path) => {
            return trace::view_saved(arguments, &path);
        }
        Action::File(path) => Entry::File(path),
        Action::Eval(code) => Entry::Text { name: "[eval]", bytes: code.into_bytes() },
        Action::Unstated | Action::Stdin => {
            let mut bytes = Vec::new();
            std::io::stdin()
                .read_to_end(&mut bytes)
                .map_err(|error| format!("cannot read standard input: {error}"))?;
            Entry::Text { name: "[stdin]", bytes }
        }
    };
    match arguments.command {
        Command::Explore => explore::run(arguments, entry),
        _ => run::run(arguments, entry),
    }
}
