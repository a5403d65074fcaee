//! Connections between a program's own clients and servers in a simulation. They are in memory, so
//! that the scheduler decides when each thing arrives.
//!
//! What must stay true:
//! - In each direction, things arrive in the order they were sent, and the end comes last.
//! - What was written arrives even if its writer has closed, and then waits to be read.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::io::{self, Read, Write};
use std::net::{IpAddr, SocketAddr};
use std::rc::{Rc, Weak};
use std::time::Duration;

use nix::errno::Errno;

use super::Transport;
use crate::EventLoop;
use crate::event_loop::{Lateness, Readiness, Watch};

/// About what Linux holds for a connection on loopback.
const CAPACITY: usize = 2 << 20;

/// What one end knows.
#[derive(Default)]
pub struct End {
    watch: Cell<Option<u64>>,
    pub is_established: Cell<bool>,
    unread: RefCell<VecDeque<u8>>,
    /// Those bytes, and the ones on their way.
    held: Cell<usize>,
    last_arrival: Cell<Duration>,
    has_ended: Cell<bool>,
    pub error: Cell<Option<Errno>>,
    is_closed: Cell<bool>,
    /// Its bytes have met a closed end.
    is_unheard: Cell<bool>,
}

/// Has `arrive` called after all that is on its way. With a cause, the scheduler may delay it.
pub fn send(
    event_loop: &EventLoop,
    to: &Rc<End>,
    cause: Option<&'static str>,
    arrive: impl FnOnce(&End) + 'static,
) {
    let latency = cause.map(|cause| event_loop.choose_latency(Lateness::Arrival, cause));
    let time = event_loop.clock().peek() + latency.unwrap_or_default();
    to.last_arrival.set(time.max(to.last_arrival.get()));
    notify(event_loop, to.clone(), to.last_arrival.get(), arrive);
}

fn notify(event_loop: &EventLoop, end: Rc<End>, time: Duration, first: impl FnOnce(&End) + 'static) {
    let Some(simulation) = event_loop.simulation() else { return };
    simulation.plan(time, move |vm, event_loop| {
        first(&end);
        let readable = !end.unread.borrow().is_empty() || end.has_ended.get() || end.error.get().is_some();
        let readiness =
            Readiness { readable, writable: true, hung_up: end.has_ended.get() || end.error.get().is_some() };
        end.watch.get().inspect(|&watch| event_loop.report_readiness(vm, watch, readiness));
    });
}

pub struct MemorySocket {
    event_loop: Weak<EventLoop>,
    pub own: Rc<End>,
    other: Rc<End>,
    local: SocketAddr,
    remote: SocketAddr,
    has_sent_end: bool,
    resets: bool,
}

impl MemorySocket {
    /// The client's end, and the server's, which resets the connection unless it is accepted.
    pub fn pair(event_loop: &Rc<EventLoop>, client: SocketAddr, server: SocketAddr) -> [MemorySocket; 2] {
        let ends: [Rc<End>; 2] = Default::default();
        [(0, client, server), (1, server, client)].map(|(side, local, remote)| MemorySocket {
            event_loop: Rc::downgrade(event_loop),
            own: ends[side].clone(),
            other: ends[1 - side].clone(),
            local,
            remote,
            has_sent_end: false,
            resets: side == 1,
        })
    }

    pub fn use_ip(&mut self, ip: IpAddr) {
        self.local.set_ip(ip);
        self.remote.set_ip(ip);
    }

    fn send(&self, cause: &'static str, arrive: impl FnOnce(&End) + 'static) {
        self.event_loop.upgrade().inspect(|event_loop| send(event_loop, &self.other, Some(cause), arrive));
    }

    /// Tells the client that nothing listens.
    pub fn refuse(mut self) {
        (self.has_sent_end, self.resets) = (true, false);
        self.event_loop
            .upgrade()
            .inspect(|it| send(it, &self.other, None, |end| end.error.set(Some(Errno::ECONNREFUSED))));
    }
}

impl Read for MemorySocket {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut unread = self.own.unread.borrow_mut();
        let count = unread.len().min(buffer.len());
        if count == 0 && !self.own.has_ended.get() {
            return Err(self.own.error.get().map_or(io::ErrorKind::WouldBlock.into(), Into::into));
        }
        unread.read_exact(&mut buffer[..count])?;
        let was_full = self.own.held.replace(self.own.held.get() - count) >= CAPACITY;
        if let Some(event_loop) = self.event_loop.upgrade().filter(|_| was_full) {
            notify(&event_loop, self.other.clone(), event_loop.clock().peek(), |_| {});
        }
        Ok(count)
    }
}

impl Write for MemorySocket {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if let Some(errno) = self.own.error.get().or(self.own.is_unheard.get().then_some(Errno::EPIPE)) {
            return Err(errno.into());
        }
        let bytes = bytes[..bytes.len().min(CAPACITY - self.other.held.get())].to_vec();
        let (count, writer) = (bytes.len(), self.own.clone());
        if count == 0 {
            return Err(if self.other.is_closed.get() {
                Errno::EPIPE.into()
            } else {
                io::ErrorKind::WouldBlock.into()
            });
        }
        self.other.held.update(|held| held + count);
        self.send("the bytes of a write", move |end| match end.is_closed.get() {
            true => writer.is_unheard.set(true),
            false => end.unread.borrow_mut().extend(bytes),
        });
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Transport for MemorySocket {
    fn attach(&mut self, watch: &Watch) -> io::Result<()> {
        self.own.watch.set(Some(watch.id()));
        self.resets = false;
        // Something may have arrived before the server took the connection.
        self.event_loop.upgrade().inspect(|it| notify(it, self.own.clone(), it.clock().peek(), |_| {}));
        Ok(())
    }

    fn establish(&mut self) -> io::Result<()> {
        match self.own.error.get() {
            _ if self.own.is_established.get() => Ok(()),
            Some(errno) => Err(errno.into()),
            None => Err(io::ErrorKind::WouldBlock.into()),
        }
    }

    fn shut_down(&mut self) -> io::Result<()> {
        if !std::mem::replace(&mut self.has_sent_end, true) {
            self.send("the end of a connection", |end| end.has_ended.set(true));
        }
        Ok(())
    }

    fn empties_on_short_read(&self) -> bool {
        true
    }

    fn reset_on_drop(&mut self) {
        self.resets = true;
    }

    fn socket(&self) -> Option<&socket2::Socket> {
        None
    }

    fn local_address(&self) -> Option<SocketAddr> {
        Some(self.local)
    }

    fn remote_address(&self) -> Option<SocketAddr> {
        Some(self.remote)
    }
}

impl Drop for MemorySocket {
    fn drop(&mut self) {
        self.own.is_closed.set(true);
        if self.resets {
            self.send("a reset", |end| end.error.set(Some(Errno::ECONNRESET)));
        } else if self.has_sent_end {
            // A writer that waits for room must learn that none will come.
            self.event_loop
                .upgrade()
                .inspect(|it| notify(it, self.other.clone(), self.other.last_arrival.get(), |_| {}));
        } else {
            let _ = self.shut_down();
        }
    }
}
