//! Halts a VM whose call has taken too long. One thread serves all the calls of a runtime.

use std::io;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use pancake_eval::{Interrupter, Limit};

#[derive(Default)]
struct Orders {
    deadline: Option<Instant>,
    /// It has no deadline to wake at. Otherwise it finds the next, later one by itself.
    is_dozing: bool,
    is_dismissed: bool,
}

#[derive(Default)]
struct Shared {
    orders: Mutex<Orders>,
    change: Condvar,
}

impl Shared {
    fn orders(&self) -> MutexGuard<'_, Orders> {
        self.orders.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// It halts under the lock, so never after `disarm` has returned.
    fn watch(&self, interrupter: &Interrupter, limit: Duration) {
        let mut orders = self.orders();
        while !orders.is_dismissed {
            let now = Instant::now();
            if orders.deadline.take_if(|deadline| *deadline <= now).is_some() {
                interrupter.halt(Limit::Time(limit));
            }
            orders.is_dozing = orders.deadline.is_none();
            orders = match orders.deadline {
                Some(at) => {
                    self.change.wait_timeout(orders, at - now).unwrap_or_else(PoisonError::into_inner).0
                }
                None => self.change.wait(orders).unwrap_or_else(PoisonError::into_inner),
            };
        }
    }
}

pub struct Watchdog {
    shared: Arc<Shared>,
    limit: Duration,
}

impl Watchdog {
    pub fn start(interrupter: Interrupter, limit: Duration) -> io::Result<Watchdog> {
        let shared = Arc::<Shared>::default();
        let theirs = shared.clone();
        thread::Builder::new().name("time-out".into()).spawn(move || theirs.watch(&interrupter, limit))?;
        Ok(Watchdog { shared, limit })
    }

    pub fn arm(&self) {
        let mut orders = self.shared.orders();
        orders.deadline = Instant::now().checked_add(self.limit);
        if orders.is_dozing {
            self.shared.change.notify_one();
        }
    }

    pub fn disarm(&self) {
        self.shared.orders().deadline = None;
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        self.shared.orders().is_dismissed = true;
        self.shared.change.notify_one();
    }
}
