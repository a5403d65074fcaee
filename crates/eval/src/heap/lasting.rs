//! Values that last as long as their thread, such as the keys of `key!`, and freeing them at its end.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::mem::ManuallyDrop;

use super::collector;

/// Frees the thread's heap, unless an engine has been left running.
struct Farewell;

thread_local! {
    static KEPT: ManuallyDrop<RefCell<Vec<Box<dyn Any>>>> = const { ManuallyDrop::new(RefCell::new(Vec::new())) };
    static ENGINES: Cell<usize> = const { Cell::new(0) };
    static FAREWELL: Farewell = const { Farewell };
}

pub(crate) fn keep_for_thread<T: 'static>(value: T) -> &'static T {
    KEPT.with(|kept| {
        let mut kept = kept.borrow_mut();
        let value = kept.push_mut(Box::new(value)).downcast_ref().expect("it was just boxed");
        // SAFETY: the box goes only as the thread ends, with no engine left to use it. None can start
        // after that, since the thread's stacks go too.
        unsafe { &*std::ptr::from_ref(value) }
    })
}

/// Call it once the engine has its realm. Thread-locals are dropped newest first, and by then all
/// those that a collection needs are older than `FAREWELL`.
pub(crate) fn note_engine_started() {
    ENGINES.set(ENGINES.get() + 1);
    FAREWELL.with(|_| {});
}

pub(crate) fn note_engine_dropped() {
    ENGINES.set(ENGINES.get() - 1);
}

impl Drop for Farewell {
    fn drop(&mut self) {
        if ENGINES.get() == 0 {
            drop(KEPT.with(|kept| kept.take()));
            collector::collect_for_the_last_time();
        }
    }
}
