//! The state that one event loop's realms share, and what the engine asks of its host.

use std::any::Any;
use std::cell::RefCell;
use std::ops::Deref;
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread::{self, Thread};
use std::time::Duration;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::heap::{self, Frame, Link, NativeStack, Raw, Waker};
use crate::jobs::Jobs;
use crate::observer::Observers;
use crate::{
    Completion, Event, Field, Handle, JsString, Library, Limit, Module, ModuleRequest, Object, Realm,
    RealmData, Rejection, SourceFile, Stop, Symbol, Thrown, Trace, Tracer, Value, Word,
};

/// Ends a wait, from any thread: see [`Host::begin_wait`].
pub type Wake = Box<dyn FnOnce() + Send>;

pub type WaitCallback = Box<dyn FnOnce(&Vm) -> Completion<()>>;

/// Everything outside the language: time, chance, files and what becomes of a lost rejection.
pub trait Host: Any {
    /// Milliseconds since 1970. All of JavaScript's time comes from here.
    fn now(&self) -> f64;

    /// All of `Math.random` comes from here.
    fn random(&self) -> u64;

    /// Finds, reads and compiles a module. The same request must give the same module again.
    fn load_module(&self, vm: &Vm, referrer: &SourceFile, request: &ModuleRequest) -> Completion<Module>;

    /// Fills a module's `import.meta`, on its first use.
    fn describe_module(&self, _vm: &Vm, _module: &Module, _meta: &Object) -> Completion<()> {
        Ok(())
    }

    /// <https://tc39.es/ecma262/#sec-host-promise-rejection-tracker>
    fn track_rejection(&self, _vm: &Vm, _promise: &Object, _what: Rejection) {}

    /// Whether `Atomics.wait` may block this thread.
    fn can_block(&self) -> bool {
        true
    }

    /// Called before `Atomics.wait` blocks, so that buffered output can be written.
    fn before_blocking(&self, _vm: &Vm) -> Completion<()> {
        Ok(())
    }

    /// For `Atomics.waitAsync`. Calls `done` in a task of its own once the result has been called or
    /// the timeout has passed, whichever is first. Dropping the result gives up the wait.
    fn begin_wait(&self, vm: &Vm, _timeout: Option<Duration>, _done: WaitCallback) -> Completion<Wake> {
        Err(vm.type_error("Atomics.waitAsync is not supported by this host"))
    }

    /// Called at the first safe point after [`Interrupter::interrupt`].
    fn on_interrupt(&self, vm: &Vm) -> Completion<()> {
        Err(vm.stop(Stop::Interrupted))
    }
}

/// One JavaScript agent. It lives in a cell that its realms keep alive; an [`Engine`] owns it.
pub struct Vm {
    pub(crate) library: &'static Library,
    main_realm: Field<Option<Realm>>,
    host: RefCell<Rc<dyn Host>>,
    pub(crate) observers: Observers,
    pub(crate) jobs: Jobs,
    /// `Symbol.for`'s symbols, by their interned descriptions.
    symbols: RefCell<IndexMap<Raw, Field<Symbol>, FxBuildHasher>>,
    interrupter: Interrupter,
}

impl Trace for Vm {
    fn trace(&self, tracer: &mut Tracer) {
        self.main_realm.trace(tracer);
        self.jobs.trace(tracer);
        self.symbols.borrow().values().for_each(|symbol| symbol.trace(tracer));
    }
}

/// Owns a [`Vm`]. Dropping it drops the host and frees all that nothing else holds.
pub struct Engine(Option<Handle<Vm>>);

impl Engine {
    pub fn new(library: &'static Library, host: Rc<dyn Host>) -> Engine {
        let vm = Handle::new(Vm {
            library,
            main_realm: Field::default(),
            host: RefCell::new(host),
            observers: Observers::default(),
            jobs: Jobs::default(),
            symbols: RefCell::default(),
            interrupter: Interrupter {
                requests: Arc::default(),
                waker: NativeStack::prepare(),
                thread: thread::current(),
            },
        });
        vm.main_realm.set(&Some(RealmData::create(Link::of(&vm))));
        heap::note_engine_started();
        Engine(Some(vm))
    }
}

impl Deref for Engine {
    type Target = Vm;

    fn deref(&self) -> &Vm {
        self.0.as_ref().expect("only dropping takes the VM")
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        // A host holds rooted values, which lead back here.
        drop(self.host.replace(Rc::new(Abandoned)));
        self.observers.clear();
        self.0 = None;
        heap::note_engine_dropped();
        heap::collect();
    }
}

/// The host of a VM whose values have outlived its engine.
struct Abandoned;

impl Host for Abandoned {
    fn now(&self) -> f64 {
        f64::NAN
    }

    fn random(&self) -> u64 {
        0
    }

    fn load_module(&self, vm: &Vm, _: &SourceFile, _: &ModuleRequest) -> Completion<Module> {
        Err(vm.type_error("The runtime has been dropped"))
    }
}

/// Interrupts a VM from any thread: see [`Host::on_interrupt`].
#[derive(Clone)]
pub struct Interrupter {
    requests: Arc<Requests>,
    waker: Waker,
    /// It may be parked in `Atomics.wait`.
    thread: Thread,
}

#[derive(Default)]
struct Requests {
    interrupt: AtomicBool,
    sample: AtomicBool,
    halt: Mutex<Option<Limit>>,
    wake_host: OnceLock<Box<dyn Fn() + Send + Sync>>,
}

impl Interrupter {
    pub fn interrupt(&self) {
        self.requests.interrupt.store(true, Ordering::SeqCst);
        self.rouse();
    }

    /// Makes every safe point fail until [`Vm::resume`]. It gives the limit that was reached first.
    pub fn halt(&self, limit: Limit) -> Limit {
        let first = *self.halt_reason().get_or_insert(limit);
        self.rouse();
        first
    }

    pub fn halted_by(&self) -> Option<Limit> {
        *self.halt_reason()
    }

    fn halt_reason(&self) -> MutexGuard<'_, Option<Limit>> {
        self.requests.halt.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn rouse(&self) {
        self.waker.wake();
        self.thread.unpark();
        self.requests.wake_host.get().inspect(|wake| wake());
    }

    /// Has observers told where the program is, by an [`Event::Sample`]. The program goes on.
    pub fn sample(&self) {
        self.requests.sample.store(true, Ordering::SeqCst);
        self.waker.wake();
    }

    /// For a host that sleeps: how an interrupt wakes it. Only the first call counts.
    pub fn wake_host_by(&self, wake: impl Fn() + Send + Sync + 'static) {
        self.requests.wake_host.get_or_init(|| Box::new(wake));
    }

    /// Whether an interrupt is waiting for a safe point.
    pub fn is_requested(&self) -> bool {
        self.requests.interrupt.load(Ordering::SeqCst) || self.halted_by().is_some()
    }
}

impl Vm {
    pub fn host(&self) -> Rc<dyn Host> {
        self.host.borrow().clone()
    }

    /// The host, if it is a `T`.
    pub fn host_as<T: Host>(&self) -> Option<Rc<T>> {
        (self.host() as Rc<dyn Any>).downcast().ok()
    }

    pub fn interrupter(&self) -> &Interrupter {
        &self.interrupter
    }

    /// The realm of the running function, or else the first one.
    #[inline]
    pub(crate) fn current_realm(&self) -> Link<RealmData> {
        let running = Frame::current().and_then(|frame| frame.function().own_realm());
        let ours = running.filter(|realm| std::ptr::eq(realm.vm(), self));
        ours.or(self.main_realm.link()).expect("an engine starts with a realm")
    }

    /// The realm of the running function, or else the first one.
    pub fn realm(&self) -> Realm {
        self.current_realm().root()
    }

    /// Another realm, with its own global object and intrinsics.
    pub fn new_realm(&self) -> Realm {
        RealmData::create(self.current_realm().vm_link())
    }

    /// A safe point: collects if that is due, and serves an interrupt. A built-in calls it in any
    /// loop that can run long without calling JavaScript, and wherever it recurses.
    #[inline]
    pub fn poll(&self) -> Completion<()> {
        if NativeStack::needs_attention() { self.attend() } else { Ok(()) }
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn attend(&self) -> Completion<()> {
        NativeStack::acknowledge_poll();
        if heap::is_collection_due() {
            self.collect_garbage();
        }
        if let Some(limit) = self.interrupter.halted_by() {
            NativeStack::request_poll();
            return Err(self.stop(Stop::Limit(limit)));
        }
        let requests = &self.interrupter.requests;
        let is_interrupted = requests.interrupt.swap(false, Ordering::SeqCst);
        if requests.sample.swap(false, Ordering::SeqCst) || is_interrupted {
            self.observe(|| Event::Sample);
        }
        if is_interrupted {
            self.host().on_interrupt(self)?;
        }
        self.check_stack()
    }

    /// Lets a halted VM run again. A host with several VMs on a thread also calls it when it turns to
    /// this one, since another may have answered the poll that an interrupt asked for.
    pub fn resume(&self) {
        self.interrupter.halt_reason().take();
        NativeStack::request_poll();
    }

    /// Throws a RangeError if the stack is too full to go deeper. Unlike `poll`, it never collects.
    #[inline]
    pub fn check_stack(&self) -> Completion<()> {
        if NativeStack::is_exhausted() { Err(self.stack_overflow()) } else { Ok(()) }
    }

    /// As `check_stack`, before code that uses up to `bytes` of stack without checking.
    pub fn require_stack(&self, bytes: usize) -> Completion<()> {
        if NativeStack::room() < bytes { Err(self.stack_overflow()) } else { Ok(()) }
    }

    #[cold]
    pub fn stack_overflow(&self) -> Thrown {
        self.range_error("Maximum call stack size exceeded")
    }

    pub fn collect_garbage(&self) {
        heap::collect();
        self.judge_heap();
        self.observe(|| Event::Collect(heap::heap_stats()));
    }

    /// `Symbol.for`
    pub fn registered_symbol(&self, description: &JsString) -> Symbol {
        let atom = crate::value::intern(description.cell());
        let create = || Field::new(&Symbol::registered(JsString::of(atom)));
        self.symbols.borrow_mut().entry(atom.raw()).or_insert_with(create).get()
    }

    /// <https://tc39.es/ecma262/#sec-canbeheldweakly>
    pub fn can_be_held_weakly(&self, value: &Value) -> bool {
        value.word().is_object() || value.as_symbol().is_some_and(|symbol| !symbol.is_registered())
    }
}
