//! The embedder's handle on one JavaScript heap and its event loop.

use std::path::Path;
use std::rc::Rc;

use pancake_eval::{Completion, Failure, Stop, Thrown};
use pancake_runtime::console::{InspectOptions, inspect};

use crate::{Error, Format, Interrupter, Observer, Options, Value, report};

/// It stays on the thread that made it, whose stack bounds recursion: see [`crate::STACK_SIZE`].
pub struct Runtime {
    pub(crate) host: pancake_runtime::Runtime,
}

impl Default for Runtime {
    fn default() -> Runtime {
        Runtime::new(Options::default())
    }
}

impl Runtime {
    pub fn new(options: Options) -> Runtime {
        Runtime { host: pancake_runtime::Runtime::new(options) }
    }

    /// Runs a classic script and its microtasks, and gives the value of its last statement.
    pub fn eval(&self, source: &str) -> Result<Value, Error> {
        self.finish_task(self.host.run_text("[eval]", source.into(), Some(Format::Script)))
    }

    /// Runs a file and its microtasks, as CommonJS or an ES module by Node's rules, and gives its
    /// exports.
    pub fn run_file(&self, path: impl AsRef<Path>) -> Result<Value, Error> {
        self.finish_task(self.host.run_file(&crate::program::find_file(path.as_ref())?, None))
    }

    /// Calls a function, and runs its microtasks.
    pub fn call(&self, function: &Value, arguments: &[Value]) -> Result<Value, Error> {
        self.finish_task(self.host.vm().call(function, &Value::UNDEFINED, arguments))
    }

    /// Runs timers and other callbacks until there is nothing left to wait for.
    pub fn run_loop(&self) -> Result<(), Error> {
        self.check(self.host.run_loop())
    }

    pub fn get(&self, object: &Value, name: &str) -> Result<Value, Error> {
        self.check(self.host.vm().get_from_value(object, &name.into()))
    }

    pub fn global(&self, name: &str) -> Result<Value, Error> {
        self.get(self.host.vm().global_this().as_value(), name)
    }

    pub fn set_global(&self, name: &str, value: impl Into<Value>) -> Result<(), Error> {
        let vm = self.host.vm();
        self.check(vm.set(&vm.global_this(), &name.into(), &value.into()))
    }

    /// A value as the REPL shows it.
    pub fn inspect(&self, value: &Value) -> Result<String, Error> {
        self.check(inspect(self.host.vm(), value, &InspectOptions::default()))
    }

    /// Stops running JavaScript from any thread, with [`Error::Interrupted`].
    pub fn interrupter(&self) -> Interrupter {
        self.host.vm().interrupter().clone()
    }

    pub fn add_observer(&self, observer: Rc<dyn Observer>) {
        self.host.vm().add_observer(observer);
    }

    /// The layer beneath this one, for what this one does not offer.
    pub fn host(&self) -> &pancake_runtime::Runtime {
        &self.host
    }

    /// Turns the lower layers' throw into an [`Error`].
    pub fn check<T>(&self, completion: Completion<T>) -> Result<T, Error> {
        completion.map_err(|thrown: Thrown| match thrown.into_failure() {
            Failure::Exception(exception) => Error::Uncaught(report::describe(&self.host, exception)),
            Failure::Stop(Stop::Exit(code)) => Error::Exit(code),
            Failure::Stop(Stop::Interrupted) => Error::Interrupted,
        })
    }

    fn finish_task(&self, outcome: Completion<Value>) -> Result<Value, Error> {
        self.check(outcome.and_then(|value| self.host.run_jobs(Ok(())).map(|()| value)))
    }
}

impl Drop for Runtime {
    fn drop(&mut self) {
        let _ = self.host.flush().map_err(Thrown::into_failure);
    }
}
