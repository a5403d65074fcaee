//! The seam for watching a run. With no observer, no probe is built into any tree.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::Duration;

use crate::{HeapStats, LiveFrame, Location, Object, Value, Vm, heap};

/// How much an observer needs to see. Each level costs more, and adds to those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Probes {
    #[default]
    Off,
    /// Everything but frames.
    Queues,
    /// The frames of native functions.
    HostCalls,
    Calls,
    /// Statements and variables, in what is compiled from now on.
    Statements,
}

/// How a function left the stack.
pub enum Exit {
    Return(Value),
    Throw(Value),
    Await(Value),
    Yield(Value),
    /// A generator has been made, and has not yet begun.
    Start,
    /// The host stopped all JavaScript.
    Stop,
}

/// A function that waits at an `await`.
#[derive(Clone)]
pub struct Awaiter {
    /// No other function that is waiting now has the same.
    pub id: u64,
    pub location: Option<Location>,
}

/// What a job or a wait is for, as far as that is known.
#[derive(Default)]
pub struct Work {
    /// The function that will be called or resumed, or else `undefined`.
    pub callback: Value,
    pub awaiter: Option<Awaiter>,
    /// The promise whose outcome it takes.
    pub promise: Option<Object>,
    /// The [`Event::Wait`] that it comes from.
    pub wait: Option<u64>,
}

impl Work {
    pub fn calling(callback: Value) -> Work {
        Work { callback, ..Work::default() }
    }

    pub fn after(wait: u64) -> Work {
        Work { wait: Some(wait), ..Work::default() }
    }
}

pub enum Event<'a> {
    Push {
        frame: LiveFrame<'a>,
        is_resumed: bool,
    },
    Pop {
        frame: LiveFrame<'a>,
        exit: Exit,
    },
    /// A statement, whose source goes up to the byte `end`, is about to run.
    /// `point` is for [`LiveFrame::variables`].
    Statement {
        frame: LiveFrame<'a>,
        point: u32,
        end: u32,
    },
    /// The host begins to wait for a timer or for I/O. Unless it `repeats`, the wait ends when its
    /// job is queued. An id may be used again once its wait has ended.
    Wait {
        id: u64,
        cause: &'static str,
        callback: Value,
        delay: Option<u32>,
        repeats: bool,
    },
    /// A wait ends with no job. The host may also say this of one that had ended already.
    Cancel {
        wait: u64,
    },
    /// Work begins to wait for its promise, which is pending.
    React(Work),
    Settle(&'a Object),
    /// Work becomes ready to run. The ids of each queue count up from 0.
    Enqueue {
        queue: &'static str,
        id: u64,
        cause: &'static str,
        work: Work,
    },
    Dequeue {
        queue: &'static str,
        id: u64,
    },
    /// A callback is over, and so are its ticks and microtasks.
    Idle,
    /// The loop has nothing to do, for at most this long.
    Sleep(Option<Duration>),
    Print {
        is_error: bool,
        bytes: &'a [u8],
    },
    /// The answer to [`Interrupter::sample`](crate::Interrupter::sample), at a safe point.
    Sample,
    Collect(HeapStats),
}

/// Is told of events as they happen. It must not run JavaScript.
pub trait Observer {
    /// It also gets the events that other observers ask for.
    fn probes(&self) -> Probes {
        Probes::Queues
    }

    fn on_event(&self, vm: &Vm, event: &Event);
}

#[derive(Default)]
pub(crate) struct Observers {
    /// Replaced whole, so that an observer can leave during an event.
    list: RefCell<Rc<[Rc<dyn Observer>]>>,
    probes: Cell<Probes>,
}

impl Observers {
    pub fn clear(&self) {
        self.probes.set(Probes::Off);
        self.list.take();
    }
}

impl Vm {
    /// Functions that have already run get new trees for their next call.
    pub fn add_observer(&self, observer: Rc<dyn Observer>) {
        let list = self.observers.list.take();
        let before = self.set_observers(list.iter().cloned().chain([observer]).collect());
        if before < Probes::Calls && self.probes() >= Probes::Calls {
            // It visits all code, and code that was built for other probes forgets its tree.
            heap::collect();
        }
    }

    pub fn remove_observer(&self, observer: &dyn Observer) {
        let list = self.observers.list.take();
        let is_other = |other: &&Rc<dyn Observer>| !std::ptr::addr_eq(Rc::as_ptr(other), observer);
        self.set_observers(list.iter().filter(is_other).cloned().collect());
    }

    /// Gives the probes that there were.
    fn set_observers(&self, list: Rc<[Rc<dyn Observer>]>) -> Probes {
        let probes = list.iter().map(|observer| observer.probes()).max().unwrap_or_default();
        self.observers.list.replace(list);
        self.observers.probes.replace(probes)
    }

    #[inline(always)]
    pub(crate) fn probes(&self) -> Probes {
        self.observers.probes.get()
    }

    #[inline(always)]
    pub fn observe<'a>(&self, event: impl FnOnce() -> Event<'a>) {
        #[cold]
        #[inline(never)]
        fn tell<'a>(vm: &Vm, event: impl FnOnce() -> Event<'a>) {
            vm.tell_observers(&event());
        }
        if self.probes() != Probes::Off {
            tell(self, event);
        }
    }

    fn tell_observers(&self, event: &Event) {
        let list = self.observers.list.borrow().clone();
        list.iter().for_each(|observer| observer.on_event(self, event));
    }

    /// Collects, unless the program could tell that by a weak reference. An observer may call it
    /// for a frame's event or for [`Event::Idle`], which are safe points.
    pub fn collect_unnoticed(&self) {
        if !self.has_weak_references() {
            heap::collect();
        }
    }
}
