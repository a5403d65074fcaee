//! The limits that end a program, as opposed to those that throw.
//!
//! What must stay true:
//! - Once a VM is halted every safe point fails, so nothing can run on by swallowing one stop.
//! - The heap is judged after a collection, never as it allocates. Only a request that is large by
//!   itself is judged before.

use std::cell::Cell;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use crate::{Completion, MAX_STRING_LENGTH, Stop, Thrown, Vm, charge, heap_bytes_in_use, heap_stats};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    Time(Duration),
    /// In bytes.
    Heap(usize),
}

impl fmt::Display for Limit {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Limit::Time(time) => write!(formatter, "the time limit of {} ms", time.as_millis()),
            Limit::Heap(bytes @ ..0x10_0000) => write!(formatter, "the heap limit of {bytes} bytes"),
            Limit::Heap(bytes) => write!(formatter, "the heap limit of {} MB", bytes >> 20),
        }
    }
}

thread_local! {
    static HEAP_LIMIT: Cell<usize> = const { Cell::new(usize::MAX) };
    static HELD: Arc<AtomicUsize> = Arc::default();
}

/// Limits this thread's heap, which all its VMs share. It gives the limit that there was.
pub fn set_heap_limit(bytes: usize) -> usize {
    HEAP_LIMIT.replace(bytes)
}

/// What may be allocated between two collections however full the heap is, so that a program near
/// the limit does not collect endlessly.
fn leeway() -> usize {
    HEAP_LIMIT.get() / 8
}

/// The most that may be allocated before the heap is judged again.
pub(crate) fn headroom(live_bytes: usize) -> usize {
    HEAP_LIMIT.get().saturating_sub(live_bytes).max(leeway())
}

/// Joining strings allocates nothing until the result is read, when it is too late to refuse.
#[inline(always)]
pub(crate) fn longest_string() -> usize {
    HEAP_LIMIT.get().min(MAX_STRING_LENGTH)
}

pub(crate) fn held_bytes() -> usize {
    HELD.try_with(|held| held.load(Ordering::Relaxed)).unwrap_or(0)
}

/// Memory that the host holds for a program outside any cell. It counts as part of the heap of the
/// thread that first gave it a size, until it is dropped on any thread.
#[derive(Default)]
pub struct Held {
    total: Option<Arc<AtomicUsize>>,
    bytes: usize,
}

impl Held {
    #[inline]
    pub fn new(bytes: usize) -> Held {
        let mut held = Held::default();
        held.set(bytes);
        held
    }

    #[inline]
    pub fn set(&mut self, bytes: usize) {
        if bytes != self.bytes {
            self.change_to(bytes);
        }
    }

    pub fn add(&mut self, bytes: usize) {
        self.set(self.bytes + bytes);
    }

    fn change_to(&mut self, bytes: usize) {
        let total = self.total.get_or_insert_with(|| HELD.try_with(Arc::clone).unwrap_or_default());
        total.fetch_add(bytes.wrapping_sub(self.bytes), Ordering::Relaxed);
        if bytes > self.bytes {
            charge(bytes - self.bytes);
        }
        self.bytes = bytes;
    }
}

impl Drop for Held {
    #[inline]
    fn drop(&mut self) {
        self.set(0);
    }
}

impl Vm {
    /// Halts if this much could not fit even an empty heap. It never collects.
    #[inline]
    pub fn check_size(&self, bytes: usize) -> Completion<()> {
        if bytes > HEAP_LIMIT.get() { Err(self.out_of_memory()) } else { Ok(()) }
    }

    /// Halts unless this much more fits the heap. It is a safe point.
    #[inline]
    pub fn make_room(&self, bytes: usize) -> Completion<()> {
        if bytes > leeway() && heap_bytes_in_use().saturating_add(bytes) > HEAP_LIMIT.get() {
            self.collect_garbage();
            self.check_size(heap_stats().live_bytes.saturating_add(bytes))?;
        }
        Ok(())
    }

    pub(crate) fn judge_heap(&self) {
        if heap_stats().live_bytes > HEAP_LIMIT.get() {
            self.interrupter().halt(Limit::Heap(HEAP_LIMIT.get()));
        }
    }

    #[cold]
    pub(crate) fn out_of_memory(&self) -> Thrown {
        self.stop(Stop::Limit(self.interrupter().halt(Limit::Heap(HEAP_LIMIT.get()))))
    }
}
