//! The system's means of sleeping until a source is ready or another thread calls.

use std::cell::RefCell;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use mio::event::Source;
use mio::{Events, Interest, Poll, Token, Waker};

use super::Readiness;

const WAKER: Token = Token(usize::MAX);

pub struct Poller {
    poll: RefCell<Poll>,
    events: RefCell<Events>,
    pub waker: Arc<Waker>,
}

impl Poller {
    pub fn new() -> io::Result<Poller> {
        let poll = Poll::new()?;
        let waker = Arc::new(Waker::new(poll.registry(), WAKER)?);
        Ok(Poller { poll: RefCell::new(poll), events: RefCell::new(Events::with_capacity(1024)), waker })
    }

    pub fn register(&self, source: &mut dyn Source, token: Token, interest: Interest) -> io::Result<()> {
        self.poll.borrow().registry().register(source, token, interest)
    }

    /// Sleeps, and reports what is ready. It says whether something cut the sleep short.
    pub fn poll(
        &self,
        longest: Option<Duration>,
        mut report: impl FnMut(u64, Readiness),
    ) -> io::Result<bool> {
        let events = &mut *self.events.borrow_mut();
        match self.poll.borrow_mut().poll(events, longest) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => return Ok(true),
            polled => polled?,
        }
        for event in events.iter().filter(|event| event.token() != WAKER) {
            let hung_up = event.is_read_closed() || event.is_error();
            let readable = event.is_readable() || hung_up;
            let writable = event.is_writable() || event.is_write_closed() || event.is_error();
            report(event.token().0 as u64, Readiness { readable, writable, hung_up });
        }
        Ok(!events.is_empty())
    }
}
