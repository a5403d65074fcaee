//! The callbacks of the check phase.

use std::cell::Cell;

use pancake_eval::{Completion, Object, Payload, Value, Vm, Work, trace_fields};

use super::queue::Queue;
use super::task::Task;

/// The payload of what `setImmediate` returns.
pub struct Immediate {
    task: Task,
    is_waiting: Cell<bool>,
    is_referenced: Cell<bool>,
}

trace_fields!(Immediate { task });

impl Payload for Immediate {}

impl Immediate {
    pub fn has_ref(&self) -> bool {
        self.is_referenced.get()
    }
}

pub struct Immediates {
    /// A cleared one stays here until its turn.
    queue: Queue<Object>,
    referenced: Cell<usize>,
}

impl Default for Immediates {
    fn default() -> Immediates {
        Immediates { queue: Queue::new("immediate"), referenced: Cell::new(0) }
    }
}

impl Immediates {
    pub fn add(&self, vm: &Vm, prototype: &Object, callback: &Value, arguments: &[Value]) -> Object {
        let task = Task::new(vm, callback, arguments);
        let immediate = Immediate { task, is_waiting: Cell::new(true), is_referenced: Cell::new(true) };
        let object = Object::with_payload(Some(prototype), immediate);
        self.referenced.set(self.referenced.get() + 1);
        self.queue.push(vm, "setImmediate", object.clone(), |_| Work::calling(callback.clone()));
        object
    }

    pub fn set_referenced(&self, immediate: &Immediate, on: bool) {
        if immediate.is_waiting.get() {
            let was = immediate.is_referenced.replace(on);
            self.referenced.set(self.referenced.get() + usize::from(on) - usize::from(was));
        }
    }

    pub fn clear(&self, immediate: &Immediate) {
        self.stop_waiting(immediate);
        immediate.task.cancel();
    }

    /// Whether it was waiting.
    fn stop_waiting(&self, immediate: &Immediate) -> bool {
        self.set_referenced(immediate, false);
        immediate.is_waiting.replace(false)
    }

    pub(super) fn len(&self) -> usize {
        self.queue.len()
    }

    pub(super) fn keep_alive(&self) -> bool {
        self.referenced.get() > 0
    }

    pub(super) fn run_next(&self, vm: &Vm) -> Completion<()> {
        let Some(object) = self.queue.pop(vm) else { return Ok(()) };
        let immediate: &Immediate = object.payload().expect("`add` made it");
        let outcome = if self.stop_waiting(immediate) { immediate.task.run(vm, &object) } else { Ok(()) };
        immediate.task.cancel();
        outcome
    }
}
