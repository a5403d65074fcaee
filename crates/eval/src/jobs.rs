//! The microtask queue, and the little that weak references need between jobs. When to run these
//! is up to the host's loop.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;

use crate::heap::Frame;
use crate::promise::Reaction;
use crate::{
    Completion, Event, Field, Object, Probes, Trace, Tracer, Value, Vm, WeakField, Work, heap_stats,
    trace_fields,
};

const QUEUE: &str = "microtask";

pub(crate) enum Job {
    /// A promise has settled.
    React {
        reaction: Reaction,
        value: Field,
        is_rejected: bool,
    },
    /// A promise was resolved with a thenable.
    Adopt {
        promise: Field<Object>,
        thenable: Field,
        then: Field,
        context: Field,
    },
    Call {
        callback: Field,
        context: Field,
    },
}

impl Job {
    fn work(&self) -> Work {
        match self {
            Job::React { reaction, is_rejected, .. } => reaction.work(Some(*is_rejected)),
            Job::Adopt { then: callback, .. } | Job::Call { callback, .. } => Work::calling(callback.get()),
        }
    }
}

impl Trace for Job {
    fn trace(&self, tracer: &mut Tracer) {
        match self {
            Job::React { reaction, value, .. } => {
                reaction.trace(tracer);
                value.trace(tracer);
            }
            Job::Adopt { promise, thenable, then, context } => {
                promise.trace(tracer);
                thenable.trace(tracer);
                then.trace(tracer);
                context.trace(tracer);
            }
            Job::Call { callback, context } => {
                callback.trace(tracer);
                context.trace(tracer);
            }
        }
    }
}

/// Given a `FinalizationRegistry`, calls back for its targets that have died.
pub type CleanupFn = fn(&Vm, &Object) -> Completion<()>;

struct Registry {
    object: WeakField,
    clean_up: CleanupFn,
}

trace_fields!(Registry { object });

#[derive(Default)]
pub(crate) struct Jobs {
    queue: RefCell<VecDeque<Job>>,
    dequeued: Cell<u64>,
    /// See [`Vm::context`].
    pub context: Field,
    /// What the running reaction will settle or resume, for stack traces.
    pub running: Field,
    /// Whether that job is running a function on from its `await`.
    pub is_resuming: Cell<bool>,
    /// The targets of the `WeakRef`s that this turn has made or read.
    kept_alive: RefCell<Vec<Field>>,
    has_made_weak_ref: Cell<bool>,
    registries: RefCell<Vec<Registry>>,
    /// How many collections there had been when the registries were last cleaned up.
    cleaned_after: Cell<u64>,
}

trace_fields!(Jobs { queue, context, running, kept_alive, registries });

impl Vm {
    /// Whether the next thing to run, once this frame has left the stack, would be a job queued now.
    #[inline]
    pub(crate) fn would_resume_at_once(&self, frame: Frame) -> bool {
        self.jobs.is_resuming.get()
            && frame.caller().is_none()
            && self.jobs.queue.borrow().is_empty()
            && self.probes() == Probes::Off
    }

    #[inline(always)]
    pub(crate) fn enqueue(&self, job: Job, cause: &'static str, promise: Option<&Object>) {
        let mut queue = self.jobs.queue.borrow_mut();
        if queue.len() == queue.capacity() {
            crate::charge(queue.len() * size_of::<Job>());
        }
        queue.push_back(job);
        drop(queue);
        if self.probes() != Probes::Off {
            self.report_newest_job(cause, promise);
        }
    }

    #[cold]
    fn report_newest_job(&self, cause: &'static str, promise: Option<&Object>) {
        let queue = self.jobs.queue.borrow();
        let work = Work { promise: promise.cloned(), ..queue.back().map(Job::work).unwrap_or_default() };
        let id = self.jobs.dequeued.get() + queue.len() as u64 - 1;
        drop(queue);
        self.observe(|| Event::Enqueue { queue: QUEUE, id, cause, work });
    }

    pub fn queue_microtask(&self, callback: &Value) {
        let job = Job::Call { callback: Field::new(callback), context: self.jobs.context.clone() };
        self.enqueue(job, "queueMicrotask", None);
    }

    /// A value of the host's that follows asynchronous work: a job runs with the one that was
    /// current at its `then`, `await` or `queueMicrotask`. It starts as `undefined`.
    #[inline]
    pub fn context(&self) -> Value {
        self.jobs.context.get()
    }

    #[inline]
    pub fn set_context(&self, context: &Value) {
        self.jobs.context.set(context);
    }

    pub fn has_microtasks(&self) -> bool {
        !self.jobs.queue.borrow().is_empty()
    }

    /// Runs microtasks until there are none, or one throws; the rest then stay queued. The last
    /// one's context stays current.
    pub fn run_microtasks(&self) -> Completion<()> {
        loop {
            self.poll()?;
            let Some(job) = self.jobs.queue.borrow_mut().pop_front() else { return Ok(()) };
            let id = self.jobs.dequeued.replace(self.jobs.dequeued.get() + 1);
            self.observe(|| Event::Dequeue { queue: QUEUE, id });
            match job {
                Job::React { reaction, value, is_rejected } => {
                    self.jobs.context.set_raw(reaction.context.raw());
                    self.jobs.running.set_raw(reaction.target.raw());
                    let outcome = self.react(&reaction, value.get(), is_rejected);
                    self.jobs.running.set(&Value::UNDEFINED);
                    outcome?
                }
                Job::Adopt { promise, thenable, then, context } => {
                    self.jobs.context.set_raw(context.raw());
                    self.adopt(&promise.get(), &thenable.get(), &then.get())?
                }
                Job::Call { callback, context } => {
                    self.jobs.context.set_raw(context.raw());
                    self.call_with(&callback.get(), &Value::UNDEFINED, [])?;
                }
            }
        }
    }

    /// Drops the queued microtasks unrun, for a host that goes on after an interrupt.
    pub fn discard_microtasks(&self) {
        for _ in self.jobs.queue.take() {
            let id = self.jobs.dequeued.replace(self.jobs.dequeued.get() + 1);
            self.observe(|| Event::Dequeue { queue: QUEUE, id });
        }
    }

    /// <https://tc39.es/ecma262/#sec-addtokeptobjects>
    pub fn keep_during_turn(&self, value: &Value) {
        self.jobs.has_made_weak_ref.set(true);
        let mut kept = self.jobs.kept_alive.borrow_mut();
        kept.push(Field::new(value));
        // A loop may read the same few references for ever.
        if kept.len() == kept.capacity() && kept.len() >= 1024 {
            kept.sort_unstable_by_key(|field| field.raw().bits());
            kept.dedup_by_key(|field| field.raw());
            let room = kept.len();
            kept.reserve(room);
        }
    }

    /// Whether the program has any way to tell when a collection happens.
    pub(crate) fn has_weak_references(&self) -> bool {
        self.jobs.has_made_weak_ref.get() || !self.jobs.registries.borrow().is_empty()
    }

    /// The host calls this whenever a callback and its microtasks are over.
    #[inline]
    pub fn end_turn(&self) {
        self.jobs.kept_alive.borrow_mut().clear();
        self.set_context(&Value::UNDEFINED);
        self.observe(|| Event::Idle);
    }

    /// Has `clean_up` called after collections, for as long as the registry lives.
    pub fn add_finalization_registry(&self, registry: &Object, clean_up: CleanupFn) {
        self.jobs
            .registries
            .borrow_mut()
            .push(Registry { object: WeakField::new(registry.as_value()), clean_up });
    }

    /// Whether there has been a collection that some registry has not yet been told of.
    pub fn has_cleanup_work(&self) -> bool {
        !self.jobs.registries.borrow().is_empty() && self.jobs.cleaned_after.get() != heap_stats().collections
    }

    /// The host calls this, as a task of its own, when there `has_cleanup_work`.
    pub fn run_cleanup_work(&self) -> Completion<()> {
        let collections = heap_stats().collections;
        self.jobs.registries.borrow_mut().retain(|registry| registry.object.get().is_some());
        let count = self.jobs.registries.borrow().len();
        for index in 0..count {
            let next = self
                .jobs
                .registries
                .borrow()
                .get(index)
                .map(|registry| (registry.object.get(), registry.clean_up));
            if let Some((Some(registry), clean_up)) = next {
                clean_up(self, &self.to_object(&registry)?)?;
            }
        }
        self.jobs.cleaned_after.set(collections);
        Ok(())
    }
}
