//! The `pancake` command.

use std::error::Error;
use std::path::PathBuf;

use lexopt::prelude::*;
use pancake_eval::{Completion, Failure, Promise, PromiseState, SourceFile, set_stress_interval};
use pancake_runtime::console::{InspectOptions, inspect};
use pancake_runtime::{Options, Output, Runtime, STACK_SIZE, StandardOutput, decode_source};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn run() -> Result<i32, Box<dyn Error>> {
    let (mut options, mut scripts, mut module, mut is_module) = (Options::default(), Vec::new(), None, false);
    let read = |path: PathBuf| {
        std::fs::read(&path).map(|bytes| SourceFile::new(path.to_string_lossy(), decode_source(&bytes)))
    };
    let mut parser = lexopt::Parser::from_env();
    while let Some(argument) = parser.next()? {
        match argument {
            Long("script") => is_module = false,
            Long("module") => is_module = true,
            Long("include") => scripts.push(read(parser.value()?.into())?),
            Long("expose-gc") => options.expose_gc = true,
            Long("test262-host") => options.test262_host = true,
            Long("gc-stress") => set_stress_interval(parser.value()?.parse()?),
            Short('e') => scripts.push(SourceFile::new("[eval]", parser.value()?.string()?)),
            Value(path) if is_module => module = Some(PathBuf::from(path)),
            Value(path) => scripts.push(read(path.into())?),
            _ => return Err(argument.unexpected().into()),
        }
    }
    let runtime = Runtime::new(options);
    let vm = runtime.vm();
    let execute = || -> Completion<()> {
        scripts.into_iter().try_for_each(|file| runtime.run_script(file).map(drop))?;
        let promise = module.map(|path| runtime.compile_module_file(&path)?.evaluate(vm)).transpose()?;
        runtime.run_loop()?;
        match promise.and_then(|promise| promise.payload().map(Promise::state)) {
            Some(PromiseState::Rejected(reason)) => Err(vm.throw(reason)),
            _ => Ok(()),
        }
    };
    let failure = execute().err().map(|thrown| thrown.into_failure());
    StandardOutput.flush()?;
    if let Some(Failure::Exception(exception)) = failure {
        exception.location.inspect(|location| eprintln!("{location}"));
        eprintln!(
            "Uncaught {}",
            inspect(vm, &exception.value, &InspectOptions::default()).unwrap_or_default()
        );
        return Ok(1);
    }
    Ok(0)
}

fn main() {
    let exit = || std::process::exit(run().inspect_err(|error| eprintln!("pancake: {error}")).unwrap_or(9));
    let _ = std::thread::Builder::new().stack_size(STACK_SIZE).spawn(exit).map(|thread| thread.join());
    std::process::exit(101);
}
