//! The `pancake` command.

#![forbid(unsafe_code)]

mod arguments;
mod repl;

use std::ffi::{OsStr, OsString};
use std::fmt::Display;
use std::io::{IsTerminal, Read};

use pancake::{Entry, Options, Output, Program, Runtime, STACK_SIZE, StandardOutput, Stream};

use crate::arguments::{Action, Arguments, HELP};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Node's exit code for a bad option.
const BAD_USAGE: i32 = 9;

fn main() {
    let report_panic = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        let _ = StandardOutput.flush();
        report_panic(panic);
    }));
    // The main thread's stack is too small, and a program cannot choose its size.
    let thread = std::thread::Builder::new().stack_size(STACK_SIZE).spawn(|| std::process::exit(run()));
    std::process::exit(thread.map_or_else(|error| fail(error, 1), |thread| thread.join().unwrap_or(101)));
}

fn fail(problem: impl Display, code: i32) -> i32 {
    let _ = StandardOutput.write(Stream::Stderr, format!("pancake: {problem}\n").as_bytes());
    code
}

fn print(text: &str) -> i32 {
    i32::from(StandardOutput.write(Stream::Stdout, text.as_bytes()).is_err())
}

fn options(arguments: &Arguments) -> Options {
    let text = |text: &OsStr| text.to_string_lossy().into_owned();
    let executable = text(std::env::current_exe().unwrap_or_else(|_| "pancake".into()).as_os_str());
    Options {
        arguments: std::iter::once(executable).chain(arguments.program.iter().cloned()).collect(),
        runtime_arguments: arguments.own.clone(),
        environment: std::env::vars_os().map(|(name, value)| (text(&name), text(&value))).collect(),
        expose_gc: arguments.expose_gc,
        test262_host: arguments.test262_host,
        ..Options::default()
    }
}

fn run() -> i32 {
    let words: Vec<OsString> = std::env::args_os().skip(1).collect();
    let arguments = match arguments::parse(&words) {
        Ok(arguments) => arguments,
        Err(error) => return fail(format!("{error}. See pancake --help"), BAD_USAGE),
    };
    let options = options(&arguments);
    let Arguments { action, format, includes, prints_value, is_interactive, gc_stress, .. } = arguments;
    pancake::set_stress_interval(gc_stress);
    let entry = match action {
        Action::Help => return print(HELP),
        Action::Version => return print(concat!("pancake ", env!("CARGO_PKG_VERSION"), "\n")),
        Action::Eval(code) if is_interactive => return repl::run(options, &includes, Some(code)),
        Action::Unstated if is_interactive || std::io::stdin().is_terminal() => {
            return repl::run(options, &includes, None);
        }
        Action::File(path) => Entry::File(path),
        Action::Eval(code) => Entry::Text { name: "[eval]", bytes: code.into_bytes() },
        Action::Unstated | Action::Stdin => {
            let mut bytes = Vec::new();
            if let Err(error) = std::io::stdin().read_to_end(&mut bytes) {
                return fail(format!("cannot read standard input: {error}"), 1);
            }
            Entry::Text { name: "[stdin]", bytes }
        }
    };
    StandardOutput.protect_from_signals();
    // The process is about to end, so freeing the heap would only cost time.
    let runtime = std::mem::ManuallyDrop::new(Runtime::new(options));
    runtime
        .run_program(Program { entry, format, includes, prints_value })
        .unwrap_or_else(|error| fail(error, 1))
}
