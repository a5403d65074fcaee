//! The embedder's handle on one JavaScript realm and its event loop.

use std::path::Path;
use std::rc::Rc;

use pancake_eval::{Completion, SourceFile, Vm};
use pancake_runtime::Phase;

use crate::gate::Core;
use crate::{
    AsyncFunction, Error, Event, Format, Function, Interrupter, Observer, Options, Result, ToJs, Value,
};

/// It stays on the thread that made it, whose stack bounds recursion: see [`crate::STACK_SIZE`].
///
/// Dropping it closes its sockets and files, stops its workers, and frees its heap, functions and futures.
pub struct Runtime {
    pub(crate) core: Rc<Core>,
}

impl Default for Runtime {
    fn default() -> Runtime {
        Runtime::new(Options::default())
    }
}

/// Thread-locals are dropped newest first, so this one goes just before the engine's.
struct Canary;

impl Drop for Canary {
    fn drop(&mut self) {}
}

thread_local!(static CANARY: Canary = const { Canary });

impl Drop for Runtime {
    fn drop(&mut self) {
        // Its heap is already gone if it was kept in an older thread-local.
        if CANARY.try_with(|_| {}).is_err() {
            self.core.host.abandon_workers();
            std::mem::forget(self.core.clone());
        }
    }
}

impl Runtime {
    pub fn new(mut options: Options) -> Runtime {
        if options.permissions.environment && options.environment.is_empty() {
            options.environment = process_environment();
        }
        let core = Core::new(options);
        CANARY.with(|_| {});
        Runtime { core }
    }

    /// Runs a classic script and its microtasks, and gives the value of its last statement.
    pub fn eval(&self, source: &str) -> Result<Value> {
        let core = &self.core;
        core.run_task(|| core.wrap(core.host.run_text("[eval]", source.into(), Some(Format::Script))))
    }

    /// Runs an ES module, and the loop until its top-level `await`s are over, and gives its exports.
    /// Its imports start from [`Permissions::modules`](crate::Permissions::modules), or else from the
    /// working directory.
    ///
    /// ```
    /// let runtime = pancake::Runtime::default();
    /// let exports = runtime.eval_module("export const answer = await Promise.resolve(42)")?;
    /// assert_eq!(exports.get("answer")?.to::<u32>()?, 42);
    /// # Ok::<(), pancake::Error>(())
    /// ```
    pub fn eval_module(&self, source: &str) -> Result<Value> {
        let (core, vm) = (&self.core, self.core.vm());
        let name = core.host.permissions().modules.unwrap_or_default().join("[module]");
        core.enter_alone(|| {
            let compiled =
                vm.realm().compile_module(SourceFile::new(name.to_string_lossy(), source.to_owned()));
            let module = core.check(compiled.map_err(|error| error.throw(vm)))?;
            core.settle(&core.check(module.evaluate(vm))?.into())?;
            core.wrap(module.namespace(vm).map(Into::into))
        })
    }

    /// Runs a file, as CommonJS or an ES module by Node's rules, and the loop until any top-level
    /// `await`s are over, and gives its exports. Reading this one file needs no permission.
    pub fn run_file(&self, path: impl AsRef<Path>) -> Result<Value> {
        let (core, path) = (&self.core, crate::program::find_file(path.as_ref())?);
        core.enter_alone(|| {
            let exports = core.wrap(core.host.run_file(&path, None))?;
            core.run_while(|| core.host.is_entry_waiting()).map(|()| exports)
        })
    }

    /// Runs timers and other callbacks until there is nothing left to wait for.
    pub fn run_loop(&self) -> Result<()> {
        self.core.enter_alone(|| self.core.check(self.core.host.run_loop()))
    }

    /// Runs one turn of the loop, sleeping first if nothing is ready. It says whether more is to come.
    pub fn step(&self) -> Result<bool> {
        self.turn(|_| {})
    }

    /// As [`step`](Self::step), but it never sleeps: for a host with a loop of its own.
    pub fn poll(&self) -> Result<bool> {
        self.turn(|vm| self.core.host.event_loop().defer(vm, Phase::Close, "Runtime::poll", |_| Ok(())))
    }

    fn turn(&self, prepare: impl FnOnce(&Vm)) -> Result<bool> {
        let (core, vm, event_loop) = (&self.core, self.core.vm(), self.core.host.event_loop());
        core.enter_alone(|| {
            prepare(vm);
            core.check(core.host.run_jobs(Ok(())).and_then(|()| event_loop.turn(vm)))?;
            Ok(event_loop.is_alive(vm))
        })
    }

    /// `globalThis`
    pub fn globals(&self) -> Value {
        self.core.value(self.core.vm().global_this().into())
    }

    pub fn global(&self, name: &str) -> Result<Value> {
        self.globals().get(name)
    }

    pub fn set_global(&self, name: &str, value: impl ToJs) -> Result<()> {
        self.globals().set(name, value)
    }

    /// A JavaScript copy of anything that serde can serialize.
    pub fn value(&self, value: impl ToJs) -> Result<Value> {
        self.core.enter(|| Ok(self.core.value(value.to_js(&self.core)?)))
    }

    /// A JavaScript function that calls a closure of up to six arguments. An argument that does not
    /// convert throws a `TypeError`, and the closure's error is thrown as an `Error`.
    ///
    /// ```
    /// let runtime = pancake::Runtime::default();
    /// let parse = runtime.function("parse", |text: String| Ok(text.parse::<u8>()?))?;
    /// runtime.set_global("parse", parse)?;
    /// let message = runtime.eval("try { parse('300') } catch (error) { error.message }")?;
    /// assert_eq!(message.to::<String>()?, "number too large to fit in target type");
    /// # Ok::<(), pancake::Error>(())
    /// ```
    pub fn function<A>(&self, name: &str, function: impl Function<A>) -> Result<Value> {
        self.core.add_function(name, move |core, arguments| function.invoke(core, arguments))
    }

    /// As [`function`](Self::function), for a closure that gives a future. JavaScript gets a promise.
    /// The loop polls the future, on this thread, and stays alive while anything can still wake it.
    pub fn async_function<A>(&self, name: &str, function: impl AsyncFunction<A>) -> Result<Value> {
        self.core.add_function(name, move |core, arguments| crate::future::start(core, &function, arguments))
    }

    /// Stops running JavaScript from any thread, with [`Error::Interrupted`].
    pub fn interrupter(&self) -> Interrupter {
        self.core.vm().interrupter().clone()
    }

    /// Tells `listener` of each wait, job, print and collection. It cannot use the runtime.
    pub fn observe(&self, listener: impl Fn(&Event) + 'static) {
        struct Listener<F>(F);

        impl<F: Fn(&Event)> Observer for Listener<F> {
            fn on_event(&self, _: &Vm, event: &Event) {
                self.0(event);
            }
        }
        self.add_observer(Rc::new(Listener(listener)));
    }

    /// As [`observe`](Self::observe), for one that may also ask for calls and statements.
    pub fn add_observer(&self, observer: Rc<dyn Observer>) {
        self.core.vm().add_observer(observer);
    }

    /// The layer beneath this one, for the command line. It has none of this one's guards.
    #[cfg(feature = "cli")]
    #[doc(hidden)]
    pub fn host(&self) -> &pancake_runtime::Runtime {
        &self.core.host
    }

    #[cfg(feature = "cli")]
    #[doc(hidden)]
    pub fn check<T>(&self, completion: Completion<T>) -> Result<T> {
        self.core.check(completion)
    }
}

impl Core {
    /// Runs the loop for as long as something is awaited.
    pub(crate) fn run_while(&self, is_waiting: impl Fn() -> bool) -> Result<()> {
        let event_loop = self.host.event_loop();
        let run = || -> Completion<bool> {
            self.host.run_jobs(Ok(()))?;
            while is_waiting() && event_loop.is_alive(self.vm()) {
                event_loop.turn(self.vm())?;
            }
            Ok(is_waiting())
        };
        if self.check(run())? { Err(Error::Unsettled) } else { Ok(()) }
    }
}

/// This process's variables, as [`Options::environment`] takes them.
pub fn process_environment() -> Vec<(String, String)> {
    let text = |text: std::ffi::OsString| text.to_string_lossy().into_owned();
    std::env::vars_os().map(|(name, value)| (text(name), text(value))).collect()
}
