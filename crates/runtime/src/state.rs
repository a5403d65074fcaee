//! All that the host keeps for one runtime, and its answers to the engine.

use std::io;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use pancake_eval::{
    Completion, Event, Host, Module, ModuleRequest, Object, Rejection, SourceFile, Stop, Vm, WaitCallback,
    Wake,
};

use crate::api::process::lifecycle::Lifecycle;
use crate::api::test262::Agents;
use crate::modules::{Modules, esm};
use crate::{Clock, EventLoop, Options, Output, Stream};

/// It lives outside the heap, so it holds rooted values. The engine drops it first.
pub struct State {
    pub clock: Rc<dyn Clock>,
    /// The wall time at which the clock's `elapsed` was zero.
    pub time_origin: Duration,
    pub output: Arc<dyn Output>,
    pub event_loop: Rc<EventLoop>,
    pub lifecycle: Lifecycle,
    pub modules: Modules,
    #[cfg(unix)]
    pub descriptors: crate::api::fs::Descriptors,
    #[cfg(unix)]
    pub signals: crate::api::process::signals::Subscriptions,
    #[cfg(unix)]
    pub loopback: crate::net::Loopback,
    pub agents: Agents,
    pub threads: crate::api::worker::Threads,
    pub options: Options,
}

impl State {
    pub fn new(options: Options) -> State {
        State {
            clock: options.clock.clone(),
            time_origin: options.clock.wall_time().saturating_sub(options.clock.peek()),
            output: options.output.clone(),
            event_loop: Rc::new(EventLoop::new(options.clock.clone(), options.scheduler.clone())),
            lifecycle: Lifecycle::default(),
            modules: Modules::default(),
            #[cfg(unix)]
            descriptors: Default::default(),
            #[cfg(unix)]
            signals: Default::default(),
            #[cfg(unix)]
            loopback: Default::default(),
            agents: Agents::default(),
            threads: Default::default(),
            options,
        }
    }

    #[inline]
    pub fn of(vm: &Vm) -> Rc<State> {
        vm.host_as().expect("a host function runs only while its runtime lives")
    }

    pub fn write(&self, vm: &Vm, stream: Stream, bytes: &[u8]) -> Completion<()> {
        vm.observe(|| Event::Print { is_error: stream == Stream::Stderr, bytes });
        self.output.write(stream, bytes).map_err(|error| vm.stop(Stop::Exit(self.lose_output(&error))))
    }

    pub fn flush(&self, vm: &Vm) -> Completion<()> {
        self.output.flush().map_err(|error| vm.stop(Stop::Exit(self.lose_output(&error))))
    }

    /// The exit code of a program whose output cannot be written.
    fn lose_output(&self, error: &io::Error) -> i32 {
        if error.kind() == io::ErrorKind::BrokenPipe {
            return self.lifecycle.exit_code.get().unwrap_or(0);
        }
        let _ =
            self.output.write(Stream::Stderr, format!("pancake: cannot write output: {error}\n").as_bytes());
        1
    }
}

impl Host for State {
    fn now(&self) -> f64 {
        self.clock.wall_time().as_millis() as f64
    }

    fn random(&self) -> u64 {
        self.clock.random()
    }

    fn load_module(&self, vm: &Vm, referrer: &SourceFile, request: &ModuleRequest) -> Completion<Module> {
        esm::import(vm, referrer, request)
    }

    fn describe_module(&self, vm: &Vm, module: &Module, meta: &Object) -> Completion<()> {
        esm::fill_meta(vm, module, meta);
        Ok(())
    }

    fn track_rejection(&self, vm: &Vm, promise: &Object, what: Rejection) {
        if !self.options.test262_host {
            self.event_loop.rejections.track(vm, promise, what);
        }
    }

    fn can_block(&self) -> bool {
        self.options.can_block
    }

    fn before_blocking(&self, vm: &Vm) -> Completion<()> {
        self.flush(vm)
    }

    fn begin_wait(&self, vm: &Vm, timeout: Option<Duration>, done: WaitCallback) -> Completion<Wake> {
        // In Node a wait does not keep the program alive. test262's agents rely on one that does.
        self.event_loop.begin_wait(vm, timeout, self.options.test262_host, done)
    }
}
