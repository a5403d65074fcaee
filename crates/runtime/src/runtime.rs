//! One program's engine and host, from its start to its exit code.

use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use pancake_eval::{Completion, Engine, Module, SourceFile, Value, Vm};

use crate::{Clock, Format, Output, StandardOutput, State, SystemClock, api, modules};

/// A thread with this much stack has room for recursion as deep as Node allows.
pub const STACK_SIZE: usize = 64 << 20;

pub struct Options {
    pub clock: Rc<dyn Clock>,
    pub output: Arc<dyn Output>,
    /// `process.argv`
    pub arguments: Vec<String>,
    /// `process.env`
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
            clock: Rc::new(SystemClock::default()),
            output: Arc::new(StandardOutput),
            arguments: Vec::new(),
            environment: Vec::new(),
            expose_gc: false,
            test262_host: false,
            can_block: true,
        }
    }
}

pub struct Runtime {
    engine: Engine,
}

impl Runtime {
    pub fn new(options: Options) -> Runtime {
        let engine = Engine::new(&pancake_builtins::LIBRARY, Rc::new(State::new(options)));
        api::install(&engine);
        Runtime { engine }
    }

    pub fn vm(&self) -> &Vm {
        &self.engine
    }

    /// Runs a classic script, but nothing that it queues.
    pub fn run_script(&self, file: Rc<SourceFile>) -> Completion<Value> {
        let vm = self.vm();
        vm.run_script(&vm.realm().compile_script(file).map_err(|error| error.throw(vm))?)
    }

    /// Compiles a file as an ES module, which later imports of that file also get.
    pub fn compile_module_file(&self, path: &Path) -> Completion<Module> {
        modules::load_module(self.vm(), path, Some(Format::Module))
    }

    pub fn run_loop(&self) -> Completion<()> {
        self.vm().run_microtasks()?;
        self.vm().end_turn();
        Ok(())
    }
}
