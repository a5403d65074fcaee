//! The way from Rust into JavaScript and back. Every public call passes through here.
//!
//! What must stay true:
//! - A thread's runtimes share one heap and one stack, so only one runs at a time.
//! - A running runtime can be entered again only from one of its own Rust functions, and then the
//!   loop and the microtasks stay where they are.
//! - A stop or a panic that meets a Rust function goes on to the outermost call, whatever the
//!   function does with it.

use std::any::Any;
use std::cell::{Cell, OnceCell, RefCell};
use std::panic::{self, AssertUnwindSafe};
use std::rc::Rc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use pancake_eval::{Completion, ErrorKind, Exception, Failure, Stop, Thrown, Vm, set_heap_limit};

use crate::function::{BoxError, Functions};
use crate::watchdog::Watchdog;
use crate::{Error, Options, Result, report};

#[derive(Clone, Copy, PartialEq)]
enum Activity {
    Idle,
    Running,
    InFunctionOf(*const Core),
}

thread_local!(static ACTIVITY: Cell<Activity> = const { Cell::new(Activity::Idle) });

/// What a [`Runtime`](crate::Runtime) owns, and its values point to.
pub struct Core {
    /// These hold rooted values, so they go before the host, which then collects.
    pub(crate) functions: Functions,
    last_exception: RefCell<Option<(u64, Exception)>>,
    stop: Cell<Option<Stop>>,
    panic: Cell<Option<Box<dyn Any + Send>>>,
    watchdog: OnceCell<Watchdog>,
    timeout: Option<Duration>,
    max_heap: usize,
    is_entered: Cell<bool>,
    pub(crate) host: pancake_runtime::Runtime,
}

impl Core {
    pub(crate) fn new(options: Options) -> Rc<Core> {
        let (timeout, max_heap, others_limit) =
            (options.timeout, options.max_heap, set_heap_limit(usize::MAX));
        let host = pancake_runtime::Runtime::new(options);
        if ACTIVITY.get() != Activity::Idle {
            set_heap_limit(others_limit);
        }
        Rc::new(Core {
            functions: Functions::default(),
            last_exception: RefCell::default(),
            stop: Cell::default(),
            panic: Cell::default(),
            watchdog: OnceCell::new(),
            timeout,
            max_heap,
            is_entered: Cell::new(false),
            host,
        })
    }

    pub(crate) fn vm(&self) -> &Vm {
        self.host.vm()
    }

    /// For what only looks at values or makes them.
    pub(crate) fn enter<T>(&self, body: impl FnOnce() -> Result<T>) -> Result<T> {
        match ACTIVITY.get() {
            Activity::InFunctionOf(core) if std::ptr::eq(core, self) => {
                self.stop.get().map_or(Ok(()), |stop| Err(Error::from(stop)))?;
                during(Activity::Running, body).unwrap_or_else(|panic| panic::resume_unwind(panic))
            }
            _ => self.enter_alone(body),
        }
    }

    /// For what runs a script or a function, whose ticks and microtasks follow it.
    pub(crate) fn run_task<T>(&self, body: impl FnOnce() -> Result<T>) -> Result<T> {
        let is_outermost = ACTIVITY.get() == Activity::Idle;
        self.enter(|| {
            let result = body()?;
            self.check(if is_outermost { self.host.run_jobs(Ok(())) } else { Ok(()) }).map(|()| result)
        })
    }

    /// For what runs the loop, which needs an empty stack.
    pub(crate) fn enter_alone<T>(&self, body: impl FnOnce() -> Result<T>) -> Result<T> {
        if ACTIVITY.get() != Activity::Idle || !self.vm().is_stack_empty() {
            return Err(Error::Misuse(if self.is_entered.get() {
                "the runtime is in the middle of a call, where it cannot do this"
            } else {
                "another runtime on this thread is in the middle of a call"
            }));
        }
        self.open()?;
        let result = during(Activity::Running, || {
            self.functions.sweep();
            let result = body();
            // What the last steps allocated has not been judged yet.
            let judged = if result.is_ok() { self.check(self.vm().poll()) } else { Ok(()) };
            judged.and(result)
        });
        let stop = self.close();
        match (result, self.panic.take()) {
            (Err(panic), _) | (_, Some(panic)) => panic::resume_unwind(panic),
            (Ok(result), None) => stop.map_or(result, |stop| Err(stop.into())),
        }
    }

    fn open(&self) -> Result<()> {
        if let Some(limit) = self.timeout.filter(|_| self.watchdog.get().is_none()) {
            let started = Watchdog::start(self.vm().interrupter().clone(), limit);
            let started =
                started.map_err(|_| Error::Misuse("the system has no thread left for the time-out"))?;
            self.watchdog.get_or_init(|| started);
        }
        set_heap_limit(self.max_heap);
        self.vm().resume();
        self.is_entered.set(true);
        self.watchdog.get().inspect(|watchdog| watchdog.arm());
        Ok(())
    }

    /// Gives what stopped the call, even if the call swallowed it.
    fn close(&self) -> Option<Stop> {
        let flushed = self.host.output().flush();
        self.watchdog.get().inspect(|watchdog| watchdog.disarm());
        self.last_exception.take();
        let stop = self.vm().interrupter().halted_by().map(Stop::Limit).or(self.stop.take());
        self.stop.set(None);
        if stop.is_some() {
            // An observer hears of this, and must not come back in.
            let _ = during(Activity::Running, || self.host.abandon_work());
        }
        self.is_entered.set(false);
        stop.or(flushed.is_err().then_some(Stop::Exit(1)))
    }

    /// Turns the lower layers' throw into an [`Error`].
    pub(crate) fn check<T>(&self, completion: Completion<T>) -> Result<T> {
        static SERIAL: AtomicU64 = AtomicU64::new(1);
        completion.map_err(|thrown| match thrown.into_failure() {
            Failure::Exception(exception) => {
                let mut uncaught = report::describe(&self.host, &exception);
                uncaught.serial = SERIAL.fetch_add(1, Ordering::Relaxed);
                self.last_exception.replace(Some((uncaught.serial, exception)));
                Error::Uncaught(Box::new(uncaught))
            }
            Failure::Stop(stop) => {
                self.stop.set(Some(stop));
                stop.into()
            }
        })
    }

    /// Runs the embedder's code on JavaScript's behalf.
    pub(crate) fn call_out<T>(&self, body: impl FnOnce() -> Result<T, BoxError>) -> Completion<T> {
        let outcome = during(Activity::InFunctionOf(self), body).unwrap_or_else(|panic| {
            self.panic.set(Some(panic));
            self.stop.set(Some(Stop::Interrupted));
            Err(Error::Interrupted.into())
        });
        match self.stop.take() {
            Some(stop) => Err(self.vm().stop(stop)),
            None => outcome.map_err(|error| self.throw(&*error)),
        }
    }

    fn throw(&self, error: &(dyn std::error::Error + 'static)) -> Thrown {
        let vm = self.vm();
        match (error.downcast_ref(), self.last_exception.take()) {
            (Some(Error::Uncaught(uncaught)), Some((serial, exception))) if serial == uncaught.serial => {
                exception.rethrow()
            }
            (Some(Error::Uncaught(uncaught)), _) => vm.throw_error(ErrorKind::Error, &uncaught.message),
            (Some(Error::Conversion(problem)), _) => vm.type_error(problem),
            _ => vm.throw_error(ErrorKind::Error, error),
        }
    }
}

fn during<T>(activity: Activity, body: impl FnOnce() -> T) -> std::thread::Result<T> {
    let before = ACTIVITY.replace(activity);
    let outcome = panic::catch_unwind(AssertUnwindSafe(body));
    ACTIVITY.set(before);
    outcome
}
