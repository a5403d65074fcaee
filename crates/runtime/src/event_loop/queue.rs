//! Work that is ready to run, first in, first out.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;

use pancake_eval::{Event, Vm, Work};

/// Every change is reported to the observer; a trace has no other source.
pub struct Queue<T> {
    name: &'static str,
    items: RefCell<VecDeque<T>>,
    dequeued: Cell<u64>,
}

impl<T> Queue<T> {
    pub fn new(name: &'static str) -> Queue<T> {
        Queue { name, items: RefCell::default(), dequeued: Cell::new(0) }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.items.borrow().len()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn push(&self, vm: &Vm, cause: &'static str, item: T, work: impl FnOnce(&T) -> Work) {
        vm.observe(|| Event::Enqueue {
            queue: self.name,
            id: self.dequeued.get() + self.len() as u64,
            cause,
            work: work(&item),
        });
        self.items.borrow_mut().push_back(item);
    }

    #[inline]
    pub fn pop(&self, vm: &Vm) -> Option<T> {
        let item = self.items.borrow_mut().pop_front()?;
        let id = self.dequeued.replace(self.dequeued.get() + 1);
        vm.observe(|| Event::Dequeue { queue: self.name, id });
        Some(item)
    }
}
