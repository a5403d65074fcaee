//! Runs the program once, with the clock and the watchers that the command line asks for.

use std::ffi::OsStr;
use std::hash::{BuildHasher, RandomState};
use std::mem::ManuallyDrop;
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use pancake::{Entry, Options, Permissions, Program, Punctual, Runtime, StandardOutput, VirtualClock};
use pancake_inspect::explore::SeededScheduler;
use pancake_inspect::{BlockingWatch, WhyAlive};

use crate::arguments::{Action, Arguments, Command};
use crate::trace::Trace;
use crate::{Outcome, backstop, say};

/// The exit code of a run that Ctrl-C ended.
const INTERRUPTED: i32 = 130;

fn permissions(arguments: &Arguments) -> Permissions {
    let entry = match &arguments.action {
        _ if !arguments.is_sandboxed => return Permissions::all(),
        Action::File(path) => pancake_runtime::Runtime::find_entry(path),
        _ => None,
    };
    Permissions { modules: entry.and_then(|entry| Some(entry.parent()?.into())), ..Permissions::default() }
}

/// All but the clock, the scheduler and the time-out.
pub fn options(arguments: &Arguments) -> Options {
    let text = |text: &OsStr| text.to_string_lossy().into_owned();
    let executable = text(std::env::current_exe().unwrap_or_else(|_| "pancake".into()).as_os_str());
    Options {
        arguments: std::iter::once(executable).chain(arguments.program.iter().cloned()).collect(),
        runtime_arguments: arguments.own.clone(),
        environment: if arguments.is_sandboxed { Vec::new() } else { pancake::process_environment() },
        permissions: permissions(arguments),
        max_heap: arguments.max_heap.unwrap_or_else(pancake_runtime::default_heap_limit),
        has_input: true,
        expose_gc: arguments.expose_gc,
        test262_host: arguments.test262_host,
        ..Options::default()
    }
}

/// A runtime on the clock that was asked for, and its scheduler if it has a seed.
pub fn start(arguments: &Arguments, mut options: Options) -> (Runtime, Option<Rc<SeededScheduler>>) {
    let seeded = arguments.schedule().map(|schedule| {
        let scheduler = Rc::new(SeededScheduler::new(&schedule));
        options.clock = schedule.clock();
        options.scheduler = Some(scheduler.clone());
        scheduler
    });
    if arguments.has_virtual_time && seeded.is_none() {
        // From a whole millisecond, so that `Date` and `performance` tick together.
        let now =
            Duration::from_millis(SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64);
        options.clock = Rc::new(VirtualClock::new(now, RandomState::new().hash_one(0)));
        options.scheduler = Some(Rc::new(Punctual));
    }
    let runtime = Runtime::new(options);
    arguments.tests.clone().apply(runtime.host().vm());
    seeded.clone().into_iter().for_each(|scheduler| runtime.add_observer(scheduler));
    (runtime, seeded)
}

pub fn warn_of_unscheduled(seeded: Option<Rc<SeededScheduler>>) {
    if let Some(kinds) = seeded.map(|scheduler| scheduler.unscheduled()).filter(|kinds| !kinds.is_empty()) {
        say(&format!("pancake: {}\n", crate::explore::unscheduled_note(&kinds)));
    }
}

pub fn program(arguments: &Arguments, entry: Entry) -> Program {
    Program {
        entry,
        format: arguments.format,
        includes: arguments.includes.clone(),
        prints_value: arguments.prints_value,
    }
}

pub fn run(arguments: &Arguments, entry: Entry) -> Outcome {
    StandardOutput.protect_from_signals();
    let program = program(arguments, entry).located()?;
    let (runtime, seeded) = start(arguments, Options { timeout: arguments.timeout, ..options(arguments) });
    // The process is about to end, so freeing the heap would only cost time.
    let runtime = ManuallyDrop::new(runtime);
    let vm = runtime.host().vm();
    let trace = (arguments.command != Command::Run)
        .then(|| Trace::start(vm, arguments, &program.entry))
        .transpose()?;
    let why_alive = arguments.tells_why_alive.then(|| WhyAlive::start(vm));
    if let Some(limit) = arguments.blocking_limit {
        BlockingWatch::start(vm, limit, Arc::new(StandardOutput))?;
    }
    #[cfg(unix)]
    if trace.is_some() || why_alive.is_some() {
        // A second Ctrl-C has its usual effect.
        let mut first = Some(runtime.interrupter());
        pancake_runtime::on_ctrl_c(move |is_heard| {
            first.take_if(|_| !is_heard).inspect(|interrupter| interrupter.interrupt()).is_some()
        })?;
    }

    let backstop = arguments.timeout.map(backstop::start).transpose()?;
    let code = runtime.run_program(program)?;
    drop(backstop);
    why_alive.inspect(|why_alive| say(&why_alive.report(vm, code == INTERRUPTED)));
    warn_of_unscheduled(seeded);
    trace.map_or(Ok(()), |trace| trace.finish(vm, code))?;
    Ok(code)
}
