//! Threads for blocking work, started as they are needed. They end when the pool is dropped.

use std::cell::Cell;
use std::io;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::thread;

use crate::sync::lock;

/// As many as Node has.
const MOST_THREADS: usize = 4;

pub type Job = Box<dyn FnOnce() + Send>;

pub struct Pool {
    sender: Sender<Job>,
    jobs: Arc<Mutex<Receiver<Job>>>,
    threads: Cell<usize>,
}

impl Pool {
    pub fn new() -> Pool {
        let (sender, jobs) = mpsc::channel();
        Pool { sender, jobs: Arc::new(Mutex::new(jobs)), threads: Cell::new(0) }
    }

    /// Adds a thread if there are fewer than `wanted`. It fails only if there is none at all.
    pub fn grow_towards(&self, wanted: usize) -> io::Result<()> {
        if self.threads.get() >= wanted.min(MOST_THREADS) {
            return Ok(());
        }
        let jobs = self.jobs.clone();
        let next = move || lock(&jobs).recv().ok();
        match thread::Builder::new().spawn(|| std::iter::from_fn(next).for_each(|job| job())) {
            Ok(_) => self.threads.set(self.threads.get() + 1),
            Err(error) if self.threads.get() == 0 => return Err(error),
            Err(_) => {}
        }
        Ok(())
    }

    pub fn submit(&self, job: Job) {
        self.sender.send(job).expect("the pool holds the receiver");
    }
}
