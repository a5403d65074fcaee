//! The agents that wait on shared memory, on every thread of the process.
//!
//! What must stay true:
//! - Comparing the element and joining its queue happen under one lock, so no `notify` is missed.
//! - Whoever takes a waiter out of its queue decides the outcome: `notify` for "ok", and the
//!   waiter itself for "timed-out".

use std::cell::Cell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use pancake_eval::{Bytes, Completion, Value, Vm, Wake, key};

/// An element of shared memory.
pub(super) struct Location {
    pub bytes: Arc<Bytes>,
    pub offset: usize,
    pub size: usize,
}

impl Location {
    fn holds(&self, bits: u64) -> bool {
        self.bytes.load(self.offset, self.size, SeqCst) == Some(bits)
    }

    fn place(&self, turn: u64) -> Place {
        (Arc::as_ptr(&self.bytes).addr(), self.offset, turn)
    }
}

#[derive(Clone, Copy)]
pub(super) enum Outcome {
    Notified,
    NotEqual,
    TimedOut,
}

impl Outcome {
    pub fn to_value(self) -> Value {
        match self {
            Outcome::Notified => key!("ok"),
            Outcome::NotEqual => key!("not-equal"),
            Outcome::TimedOut => key!("timed-out"),
        }
        .to_value()
    }
}

/// The memory, the offset in it, and the order of arrival.
type Place = (usize, usize, u64);

struct Queues {
    waiters: BTreeMap<Place, Wake>,
    turns: u64,
}

fn queues() -> MutexGuard<'static, Queues> {
    static QUEUES: Mutex<Queues> = Mutex::new(Queues { waiters: BTreeMap::new(), turns: 0 });
    QUEUES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A place in a queue, given up when dropped. It keeps the memory, and so its address, in use.
struct Ticket {
    location: Location,
    turn: u64,
}

impl Ticket {
    /// Joins the queue, if the element has the expected bits.
    fn take(location: Location, expected: u64, wake: Wake) -> Option<Ticket> {
        let mut queues = queues();
        location.holds(expected).then(|| {
            queues.turns += 1;
            let turn = queues.turns;
            queues.waiters.insert(location.place(turn), wake);
            Ticket { location, turn }
        })
    }

    fn is_waiting(&self) -> bool {
        queues().waiters.contains_key(&self.location.place(self.turn))
    }

    fn leave(&self) -> Outcome {
        let wake = queues().waiters.remove(&self.location.place(self.turn));
        wake.map_or(Outcome::Notified, |_| Outcome::TimedOut)
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        self.leave();
    }
}

/// Wakes the first `count` waiters, and says how many there were.
pub(super) fn notify(location: &Location, count: usize) -> usize {
    let queue = location.place(0)..=location.place(u64::MAX);
    queues().waiters.extract_if(queue, |_, _| true).take(count).map(|(_, wake)| wake()).count()
}

/// Blocks this thread, in real time. An interrupt also unparks it, and is served.
pub(super) fn block(
    vm: &Vm,
    location: Location,
    expected: u64,
    timeout: Option<Duration>,
) -> Completion<Outcome> {
    let (thread, start) = (thread::current(), Instant::now());
    let Some(ticket) = Ticket::take(location, expected, Box::new(move || thread.unpark())) else {
        return Ok(Outcome::NotEqual);
    };
    while ticket.is_waiting() {
        vm.poll()?;
        match timeout.map(|timeout| timeout.saturating_sub(start.elapsed())) {
            Some(Duration::ZERO) => break,
            Some(remaining) => thread::park_timeout(remaining),
            None => thread::park(),
        }
    }
    Ok(ticket.leave())
}

/// The outcome if it is known at once, or else a promise of it.
pub(super) fn wait_async(
    vm: &Vm,
    location: Location,
    expected: u64,
    timeout: Option<Duration>,
) -> Completion<Value> {
    if !location.holds(expected) {
        return Ok(Outcome::NotEqual.to_value());
    } else if timeout == Some(Duration::ZERO) {
        return Ok(Outcome::TimedOut.to_value());
    }
    let (promise, ticket) = (vm.new_promise(), Rc::new(Cell::new(None::<Ticket>)));
    let settle = {
        let (promise, ticket) = (promise.clone(), ticket.clone());
        move |vm: &Vm| {
            ticket.take().map_or(Ok(()), |ticket| vm.resolve_promise(&promise, &ticket.leave().to_value()))
        }
    };
    let wake = vm.host().begin_wait(vm, timeout, Box::new(settle))?;
    // Another thread may have changed the element meanwhile.
    let Some(taken) = Ticket::take(location, expected, wake) else { return Ok(Outcome::NotEqual.to_value()) };
    ticket.set(Some(taken));
    Ok(promise.into())
}
