//! The seam for watching a run. With no observer, no probe is built into any tree.

use std::rc::Rc;

use crate::{HeapStats, StackFrame, Vm};

/// Something that happened. The ids of each queue count up from 0.
pub enum Event {
    /// A function starts or resumes.
    Push(StackFrame),
    /// The newest function returns, throws or suspends.
    Pop,
    /// Work becomes ready to run.
    Enqueue {
        queue: &'static str,
        id: u64,
        cause: &'static str,
    },
    Dequeue {
        queue: &'static str,
        id: u64,
    },
    Collect(HeapStats),
}

/// Is told of events as they happen. It must not run JavaScript.
pub trait Observer {
    fn on_event(&self, event: Event);
}

impl Vm {
    /// Functions that have already run keep their trees, so set this before running any.
    pub fn set_observer(&self, observer: Rc<dyn Observer>) {
        self.observer.replace(Some(observer));
    }

    #[inline(always)]
    pub(crate) fn is_observed(&self) -> bool {
        self.observer.borrow().is_some()
    }

    #[inline]
    pub fn observe(&self, event: impl FnOnce() -> Event) {
        if let Some(observer) = &*self.observer.borrow() {
            observer.on_event(event());
        }
    }
}
