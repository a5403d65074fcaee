//! One program's engine and host, from its start to its exit code.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use pancake_eval::{
    Completion, Engine, Exception, Failure, Limit, Module, ModuleStatus, SourceFile, Stop, Value, Vm, key,
    set_heap_limit,
};

use crate::api::process::lifecycle;
use crate::modules::source::{self, Compiled};
use crate::modules::{commonjs, esm, resolve};
use crate::{
    Clock, EventLoop, Format, Output, Permissions, Scheduler, StandardOutput, State, Stream, SystemClock,
    api, default_heap_limit, event_loop,
};

/// A thread with this much stack has room for recursion as deep as Node allows.
pub const STACK_SIZE: usize = 64 << 20;

pub struct Options {
    pub permissions: Permissions,
    /// How long each call into the runtime may take, in real time.
    pub timeout: Option<Duration>,
    /// In bytes, for this thread's heap and for each worker's. The default suits the machine.
    pub max_heap: usize,
    pub clock: Rc<dyn Clock>,
    /// Takes the system's place in deciding when I/O happens. It needs a virtual clock.
    pub scheduler: Option<Rc<dyn Scheduler>>,
    pub output: Arc<dyn Output>,
    /// Whether `process.stdin` reads standard input. If not, it is empty.
    pub has_input: bool,
    /// `process.argv`
    pub arguments: Vec<String>,
    /// `process.execArgv`
    pub runtime_arguments: Vec<String>,
    /// `process.env`. If this is empty, the `environment` permission fills it from the process.
    pub environment: Vec<(String, String)>,
    /// Adds `gc`.
    pub expose_gc: bool,
    /// Adds `$262` and `print`, ignores lost rejections, and imports every `.js` file as an ES module.
    pub test262_host: bool,
    /// Whether `Atomics.wait` may block the thread.
    pub can_block: bool,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            permissions: Permissions::default(),
            timeout: None,
            max_heap: default_heap_limit(),
            clock: Rc::new(SystemClock::default()),
            scheduler: None,
            output: Arc::new(StandardOutput),
            has_input: false,
            arguments: Vec::new(),
            runtime_arguments: Vec::new(),
            environment: Vec::new(),
            expose_gc: false,
            test262_host: false,
            can_block: true,
        }
    }
}

/// As the `timeout` command's.
const OUT_OF_TIME: i32 = 124;
/// Node's code for a fatal error in the engine.
const OUT_OF_MEMORY: i32 = 5;

pub struct Ending {
    pub code: i32,
    /// What ended the program, if it was an error.
    pub uncaught: Option<Exception>,
}

impl Ending {
    pub fn code_for(limit: Limit) -> i32 {
        match limit {
            Limit::Time(_) => OUT_OF_TIME,
            Limit::Heap(_) => OUT_OF_MEMORY,
        }
    }
}

/// The `run_` methods start some code, and leave what it queues for the loop.
pub struct Runtime {
    engine: Engine,
}

impl Runtime {
    pub fn new(options: Options) -> Runtime {
        set_heap_limit(options.max_heap);
        let engine = Engine::new(&pancake_builtins::LIBRARY, Rc::new(State::new(options)));
        api::install(&engine);
        Runtime { engine }
    }

    pub fn vm(&self) -> &Vm {
        &self.engine
    }

    pub fn permissions(&self) -> Permissions {
        State::of(self.vm()).options.permissions.clone()
    }

    pub fn event_loop(&self) -> Rc<EventLoop> {
        EventLoop::of(self.vm())
    }

    /// The file that a command line means by a path, which may lack its extension.
    pub fn find_entry(path: &Path) -> Option<PathBuf> {
        resolve::complete_path(path)
    }

    /// Bytes to source text. It warns on standard error if some are lost.
    pub fn decode(&self, name: &str, bytes: &[u8]) -> Completion<String> {
        source::decode(self.vm(), name, bytes)
    }

    pub fn write(&self, stream: Stream, text: &str) -> Completion<()> {
        State::of(self.vm()).write(self.vm(), stream, text.as_bytes())
    }

    pub fn output(&self) -> Arc<dyn Output> {
        State::of(self.vm()).output.clone()
    }

    pub fn flush(&self) -> Completion<()> {
        State::of(self.vm()).flush(self.vm())
    }

    /// The source that stack traces call `name`.
    pub fn source(&self, name: &str) -> Option<Rc<SourceFile>> {
        State::of(self.vm()).modules.sources.borrow().get(name).cloned()
    }

    /// Makes `require` and `module` global, as if the running code were a file of this name.
    pub fn define_require(&self, name: &str) {
        commonjs::define_globals(self.vm(), name);
    }

    pub fn run_script(&self, file: Rc<SourceFile>) -> Completion<Value> {
        let vm = self.vm();
        vm.run_script(&vm.realm().compile_script(file).map_err(|error| error.throw(vm))?)
    }

    /// Compiles a file as an ES module, which later imports of that file also get.
    pub fn compile_module_file(&self, path: &Path) -> Completion<Module> {
        esm::load(self.vm(), path, "", Some(Format::Module))
    }

    /// Runs a file as the entry point. With no format, Node's rules choose one. The caller vouches
    /// for the path, so it needs no permission.
    pub fn run_file(&self, path: &Path, format: Option<Format>) -> Completion<Value> {
        State::of(self.vm()).modules.entries.borrow_mut().insert(path.into());
        self.run_compiled(path, source::compile_file(self.vm(), path, "", format)?)
    }

    /// With no format, it is a classic script unless it is valid only as an ES module.
    pub fn run_text(&self, name: &str, text: String, format: Option<Format>) -> Completion<Value> {
        self.run_compiled(
            Path::new(name),
            source::compile(self.vm(), name, "", text, format, Format::Script)?,
        )
    }

    fn run_compiled(&self, path: &Path, compiled: Compiled) -> Completion<Value> {
        let vm = self.vm();
        let module = match compiled {
            Compiled::Script(script) => return vm.run_script(&script),
            Compiled::Module(module) => esm::remember(vm, module),
            _ => return commonjs::load(vm, path, compiled, true),
        };
        State::of(vm).lifecycle.main_module.replace(Some(module.clone()));
        let rethrow = vm.new_function(key!(""), 1, |vm, call| Err(vm.throw(call.arg(0).clone())));
        vm.perform_then(&module.evaluate(vm)?, &Value::UNDEFINED, rethrow.as_value(), None);
        module.namespace(vm).map(Value::from)
    }

    /// Whether the entry point is an ES module that is still at a top-level `await`.
    pub fn is_entry_waiting(&self) -> bool {
        let main = State::of(self.vm()).lifecycle.main_module.borrow().clone();
        main.is_some_and(|main| main.status() == ModuleStatus::EvaluatingAsync)
    }

    /// After a stop, gives up what may be running away: the ticks, the microtasks and the workers.
    pub fn abandon_work(&self) {
        self.event_loop().discard_jobs(self.vm());
        self.abandon_workers();
    }

    pub fn abandon_workers(&self) {
        State::of(self.vm()).threads.stop_workers();
    }

    /// Runs the ticks and microtasks of code that has just been run, or deals with its error.
    pub fn run_jobs(&self, outcome: Completion<()>) -> Completion<()> {
        let (vm, state) = (self.vm(), State::of(self.vm()));
        // Node runs an ES module inside a microtask, so there the other microtasks precede the ticks.
        if outcome.is_ok() && state.lifecycle.main_module.borrow().is_some() {
            event_loop::run_microtasks(vm)?;
        }
        state.event_loop.after_callback(vm, outcome)
    }

    /// Runs until there is nothing left to wait for.
    pub fn run_loop(&self) -> Completion<()> {
        self.run_jobs(Ok(()))?;
        self.event_loop().run(self.vm())
    }

    /// As `run_loop`, and again for as long as `beforeExit` listeners give it more to do.
    pub fn run_until_exit(&self) -> Completion<()> {
        let (vm, state) = (self.vm(), State::of(self.vm()));
        loop {
            self.run_loop()?;
            let code = state.lifecycle.exit_code.get().unwrap_or(0);
            state
                .event_loop
                .after_callback(vm, lifecycle::emit(vm, "beforeExit", &[code.into()]).map(drop))?;
            // A collection during the event is no reason to emit it again.
            while vm.has_cleanup_work() {
                state.event_loop.after_callback(vm, vm.run_cleanup_work())?;
            }
            if !state.event_loop.is_alive(vm) {
                return Ok(());
            }
        }
    }

    /// Ends the program as Node does: emits `exit`, flushes the output and chooses the exit code.
    pub fn exit(&self, outcome: Completion<()>) -> Ending {
        let (vm, state) = (self.vm(), State::of(self.vm()));
        let code_or = |usual| state.lifecycle.exit_code.get().unwrap_or(usual);
        let mut ending =
            match outcome.and_then(|()| self.exit_normally()).map_err(|thrown| thrown.into_failure()) {
                Ok(code) | Err(Failure::Stop(Stop::Exit(code))) => Ending { code, uncaught: None },
                Err(Failure::Stop(Stop::Interrupted)) => Ending { code: 130, uncaught: None },
                Err(Failure::Stop(Stop::Limit(limit))) => {
                    Ending { code: Ending::code_for(limit), uncaught: None }
                }
                Err(Failure::Exception(exception)) => {
                    // The first error is the one to report, whatever the listeners throw.
                    let _ = lifecycle::emit_exit(vm, Some(1)).map_err(|thrown| thrown.into_failure());
                    Ending { code: code_or(1), uncaught: Some(exception) }
                }
            };
        state.threads.stop_workers();
        if let Err(Failure::Stop(Stop::Exit(code))) = self.flush().map_err(|thrown| thrown.into_failure())
            && ending.code == 0
        {
            ending.code = code;
        }
        #[cfg(unix)]
        if state.options.has_input {
            api::terminal::restore();
        }
        ending
    }

    fn exit_normally(&self) -> Completion<i32> {
        let (vm, state) = (self.vm(), State::of(self.vm()));
        let main = state.lifecycle.main_module.take();
        if let Some(main) = main.filter(|main| main.status() == ModuleStatus::EvaluatingAsync)
            && state.lifecycle.exit_code.get().is_none()
        {
            state.lifecycle.exit_code.set(Some(13));
            let warning = format!("Warning: Detected unsettled top-level await in {}\n", main.file.name);
            state.write(vm, Stream::Stderr, warning.as_bytes())?;
        }
        lifecycle::emit_exit(vm, None)?;
        vm.run_microtasks()?;
        Ok(state.lifecycle.exit_code.get().unwrap_or(0))
    }
}
