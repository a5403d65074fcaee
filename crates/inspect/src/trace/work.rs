//! Records the life of each piece of work: waiting, ready, taken.

use std::collections::VecDeque;

use pancake_eval::{Event, Object, Promise, PromiseState, Value, Vm, Work};
use rustc_hash::FxHashMap;

use super::recorder::Recording;
use super::{Happening, Job, Position, WaitKind, sentences};

#[derive(Clone)]
struct Waiting {
    number: u64,
    kind: WaitKind,
    job: Job,
    repeats: bool,
    /// The step that started it, and where that was.
    step: Option<u64>,
    at: Option<Position>,
}

struct Ready {
    queue: &'static str,
    id: u64,
    job: Job,
    step: Option<u64>,
    at: Option<Position>,
}

#[derive(Default)]
pub(super) struct Schedule {
    last_wait: u64,
    /// By the host's ids.
    waits: FxHashMap<u64, Waiting>,
    /// What waits for each promise, in order, by the promise's key. A folded one is `None`.
    reactions: FxHashMap<u64, VecDeque<Option<Waiting>>>,
    ready: FxHashMap<(&'static str, u64), Ready>,
    running: Option<Ready>,
    /// Whether the running job has been recorded as taken. A folded one is held back, since it
    /// becomes a step if it does anything that is shown.
    is_recorded: bool,
    held: Vec<(Happening, Option<Position>)>,
    pub has_shown_frame: bool,
    pub has_said_sleep: bool,
}

impl Schedule {
    pub fn is_running_shown(&self) -> bool {
        self.running.as_ref().is_some_and(|running| !running.job.folded)
    }

    /// Where the records of a folded job wait, until its own is written.
    pub fn held_back(&mut self) -> Option<&mut Vec<(Happening, Option<Position>)>> {
        (self.running.is_some() && !self.is_recorded).then_some(&mut self.held)
    }

    pub fn is_running_callback(&self) -> bool {
        self.running.as_ref().is_some_and(|running| running.job.callback.is_some())
    }

    pub fn take_resumed_frame(&mut self) -> Option<u64> {
        self.running.as_mut()?.job.frame.take()
    }
}

impl Recording {
    pub fn record_work(&mut self, vm: &Vm, event: &Event) {
        match *event {
            Event::Wait { id, cause, ref callback, delay, repeats } => {
                self.wait(vm, id, cause, callback, delay, repeats)
            }
            Event::Cancel { wait } => self.cancel(vm, wait),
            Event::React(ref work) => self.react(vm, work),
            Event::Settle(promise) => self.settle(vm, promise),
            Event::Enqueue { queue, id, cause, ref work } => self.enqueue(vm, queue, id, cause, work),
            Event::Dequeue { queue, id } => self.dequeue(queue, id),
            Event::Idle => {
                self.end_job();
                self.heap.may_have_garbage |= !self.schedule.has_said_sleep;
                self.look_at_heap(vm);
                self.sweep(vm);
            }
            _ => {}
        }
    }

    /// The function of the host or of a library that the reader's code is calling now.
    fn called_api(&self) -> Option<&super::recorder::ShownFrame> {
        self.top().filter(|(open, _)| !open.is_own).map(|(_, shown)| shown)
    }

    fn job_for(&mut self, vm: &Vm, cause: &str, work: &Work) -> Job {
        let definition = work.callback.as_object().and_then(|callback| callback.definition());
        let folded = definition.map_or_else(|| self.is_in_library(), |at| self.is_folded(&at.file));
        let is_direct = !self.is_in_library() && work.awaiter.is_none();
        let cause = match self.called_api() {
            _ if work.awaiter.is_some() => "await",
            Some(api)
                if is_direct
                    && (work.promise.is_some() || work.callback.is_callable())
                    && !cause.ends_with("thenable") =>
            {
                &api.name
            }
            _ => cause,
        };
        let mut job = Job { cause: cause.into(), folded, ..Job::default() };
        if !folded {
            let is_named = work.callback.as_object().is_some_and(|it| {
                it.definition().is_some() || it.function_name().is_some_and(|name| !name.is_empty())
            });
            job.callback = is_named.then(|| self.heap.held(vm, &work.callback));
            job.frame = work.awaiter.as_ref().and(self.just_suspended);
            job.promise = work.promise.as_ref().map(|promise| self.heap.id(promise));
        }
        job
    }

    fn position_of(&mut self, vm: &Vm, work: &Work) -> Option<Position> {
        let at =
            work.awaiter.as_ref().and_then(|it| it.location.as_ref()).filter(|at| !self.is_folded(&at.file));
        at.map(|at| self.position(at)).or_else(|| self.here(vm))
    }

    fn begin_wait(&mut self, vm: &Vm, mut waiting: Waiting, delay: Option<u32>) -> Waiting {
        self.schedule.last_wait += 1;
        waiting.number = self.schedule.last_wait;
        let Waiting { number: wait, kind, repeats, ref job, at, .. } = waiting;
        let event = Happening::Wait { wait, kind, job: job.clone(), delay, repeats };
        if job.folded {
            self.note(event);
        } else {
            self.reveal_job();
            self.look_at_heap(vm);
            self.step(event, at, sentences::wait(kind, job, delay, repeats));
            waiting.step = Some(self.steps);
        }
        waiting
    }

    fn wait(&mut self, vm: &Vm, id: u64, cause: &str, callback: &Value, delay: Option<u32>, repeats: bool) {
        // A timer that is refreshed starts again.
        if let Some(earlier) = self.schedule.waits.remove(&id) {
            self.note(Happening::Cancel { wait: earlier.number });
        }
        let mut job = self.job_for(vm, cause, &Work::calling(callback.clone()));
        if delay.is_none() {
            // I/O is shown whoever starts it, since it is what the program waits for.
            job.folded = false;
            if let Some(api) = self.called_api().filter(|_| !repeats) {
                (job.cause, job.callback) = (api.name.clone(), api.callback.clone());
            }
        }
        let kind = if delay.is_some() { WaitKind::Timer } else { WaitKind::Io };
        let at = if job.folded { None } else { self.here(vm) };
        let waiting = self.begin_wait(vm, Waiting { number: 0, kind, job, repeats, step: None, at }, delay);
        self.schedule.waits.insert(id, waiting);
    }

    fn cancel(&mut self, vm: &Vm, id: u64) {
        let Some(waiting) = self.schedule.waits.remove(&id) else { return };
        let event = Happening::Cancel { wait: waiting.number };
        if waiting.job.folded {
            return self.note(event);
        }
        self.reveal_job();
        let at = self.here(vm);
        self.step(event, at, sentences::cancel(waiting.kind, &waiting.job));
    }

    fn react(&mut self, vm: &Vm, work: &Work) {
        let Some(promise) = &work.promise else { return };
        let job = self.job_for(vm, "then", work);
        let waiting = (!job.folded).then(|| {
            let at = self.position_of(vm, work);
            let waiting = Waiting { number: 0, kind: WaitKind::Promise, job, repeats: false, step: None, at };
            self.begin_wait(vm, waiting, None)
        });
        let key = self.heap.key(promise);
        self.schedule.reactions.entry(key).or_default().push_back(waiting);
    }

    fn settle(&mut self, vm: &Vm, object: &Object) {
        if self.is_in_library() && self.heap.known_id(object.as_value()).is_none() {
            return;
        }
        let (state, value) = match object.payload().map(Promise::state) {
            Some(PromiseState::Fulfilled(value)) => ("fulfilled", value),
            Some(PromiseState::Rejected(reason)) => ("rejected", reason),
            _ => return,
        };
        self.reveal_job();
        let owner = self.just_finished.take();
        let (promise, value, at) = (self.heap.id(object), self.heap.passing(vm, &value), self.here(vm));
        self.look_at_heap(vm);
        let text = sentences::settle(promise, owner.as_deref(), state, &value);
        self.step(Happening::Settle { promise, state: state.into(), value }, at, text);
    }

    /// The wait that a job comes from. It is `Some(None)` for a folded reaction.
    fn take_wait(&mut self, work: &Work) -> Option<Option<Waiting>> {
        if let Some(id) = work.wait {
            let waits = &mut self.schedule.waits;
            return if waits.get(&id)?.repeats { waits.get(&id).cloned() } else { waits.remove(&id) }
                .map(Some);
        }
        let key = self.heap.known_key(work.promise.as_ref()?)?;
        let reactions = self.schedule.reactions.get_mut(&key)?;
        let first = reactions.pop_front();
        if reactions.is_empty() {
            self.schedule.reactions.remove(&key);
        }
        first
    }

    fn enqueue(&mut self, vm: &Vm, queue: &'static str, id: u64, reason: &str, work: &Work) {
        let waited = self.take_wait(work);
        let job = match &waited {
            None => self.job_for(vm, reason, work),
            Some(None) => Job { cause: reason.into(), folded: true, ..Job::default() },
            // Which of its two handlers a reaction runs is known only now.
            Some(Some(Waiting { kind: WaitKind::Promise, job, .. })) if job.frame.is_none() => {
                let is_shown = work.callback.as_object().is_some_and(|it| {
                    it.definition().is_some() || (job.callback.is_some() && it.is_callable())
                });
                Job { callback: is_shown.then(|| self.heap.held(vm, &work.callback)), ..job.clone() }
            }
            Some(Some(waiting)) => waiting.job.clone(),
        };
        let waited = waited.flatten();
        let event = Happening::Enqueue {
            queue: queue.into(),
            id,
            job: job.clone(),
            wait: waited.as_ref().map(|it| it.number),
        };
        let mut ready = Ready { queue, id, job, step: None, at: None };
        if self.stack.is_empty()
            && work.wait.is_some()
            && !matches!(self.schedule.running, Some(Ready { queue: "completion", .. }))
        {
            self.end_job();
        }
        if ready.job.folded {
            // The program's own call may be what led to it.
            (ready.at, ready.step) = (self.here(vm), self.top().map(|_| self.steps));
            self.note_at(event, ready.at);
        } else {
            self.reveal_job();
            ready.at = waited.as_ref().map_or_else(|| self.position_of(vm, work), |waiting| waiting.at);
            self.look_at_heap(vm);
            self.step(
                event,
                ready.at,
                sentences::enqueue(queue, &ready.job, reason, waited.as_ref().map(|it| it.kind)),
            );
            ready.step = waited.map_or(Some(self.steps), |waiting| waiting.step);
        }
        self.schedule.ready.insert((queue, id), ready);
    }

    fn dequeue(&mut self, queue: &'static str, id: u64) {
        self.end_job();
        // What was queued before the recording began has no record to match.
        self.schedule.running = self.schedule.ready.remove(&(queue, id));
        self.schedule.is_recorded = false;
        if self.schedule.is_running_shown() {
            self.reveal_job();
        }
    }

    /// Makes a step of the loop's taking the running job, if that has not been done.
    pub fn reveal_job(&mut self) {
        let Some(Ready { queue, id, job, step, at }) = &self.schedule.running else { return };
        if !std::mem::replace(&mut self.schedule.is_recorded, true) {
            let (event, at) = (Happening::Dequeue { queue: (*queue).into(), id: *id }, *at);
            self.step(event, at, sentences::dequeue(queue, job, *step));
            self.release_held();
        }
    }

    fn release_held(&mut self) {
        std::mem::take(&mut self.schedule.held).into_iter().for_each(|(event, at)| self.note_at(event, at));
    }

    fn end_job(&mut self) {
        let ended = self.schedule.running.take();
        if let Some(Ready { queue, id, .. }) = ended.as_ref().filter(|_| !self.schedule.is_recorded) {
            self.note(Happening::Dequeue { queue: (*queue).into(), id: *id });
            self.release_held();
        }
        // Saying it after every microtask would double a trace.
        let was_task = !matches!(ended, Some(Ready { queue: "tick" | "microtask", .. }));
        if std::mem::take(&mut self.schedule.has_shown_frame) && was_task {
            self.step(Happening::Empty, None, sentences::EMPTY.into());
        }
    }

    pub fn sleep(&mut self) {
        if !self.schedule.has_said_sleep {
            self.step(Happening::Sleep, None, sentences::SLEEP.into());
            self.schedule.has_said_sleep = true;
        }
    }

    pub fn list_unfinished(&mut self) {
        self.schedule.has_shown_frame = false;
        self.end_job();
        let waiting = std::mem::take(&mut self.schedule.reactions).into_values().flatten().flatten();
        let mut awaits: Vec<Waiting> = waiting.filter(|waiting| waiting.job.frame.is_some()).collect();
        awaits.sort_by_key(|waiting| waiting.number);
        for Waiting { number, job, at, .. } in awaits.into_iter().take(100) {
            self.step(Happening::Unfinished { wait: number }, at, sentences::unfinished(&job));
        }
    }
}
