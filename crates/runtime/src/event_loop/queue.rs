//! Work that is ready to run, first in, first out.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;

use pancake_eval::{Event, Held, Vm, Work};

/// Every change is reported to the observer; a trace has no other source.
pub struct Queue<T> {
    name: &'static str,
    items: RefCell<VecDeque<T>>,
    dequeued: Cell<u64>,
    held: RefCell<Held>,
}

impl<T> Queue<T> {
    pub fn new(name: &'static str) -> Queue<T> {
        Queue { name, items: RefCell::default(), dequeued: Cell::new(0), held: RefCell::default() }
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
        let mut items = self.items.borrow_mut();
        items.push_back(item);
        self.held.borrow_mut().set(items.capacity() * size_of::<T>());
    }

    /// Gives back the room that a flood took.
    pub fn shrink(&self) {
        self.items.borrow_mut().shrink_to_fit();
        self.held.borrow_mut().set(self.len() * size_of::<T>());
    }

    #[inline]
    pub fn pop(&self, vm: &Vm) -> Option<T> {
        let item = self.items.borrow_mut().pop_front()?;
        let id = self.dequeued.replace(self.dequeued.get() + 1);
        vm.observe(|| Event::Dequeue { queue: self.name, id });
        Some(item)
    }
}
