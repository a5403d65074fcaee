//! The ports of a simulation: which of the program's servers listens where, and connecting to them.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::io;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::rc::{Rc, Weak};

use nix::errno::Errno;
use pancake_eval::Vm;

use super::memory::{MemorySocket, send};
use super::socket::{ListenOptions, ListeningSocket};
use super::transport::Acceptor;
use super::{Address, Socket, Transport};
use crate::event_loop::{Lateness, Readiness, Watch};
use crate::{EventLoop, State};

/// Ports are handed out from here, the same on every run.
const FIRST_PORT: u16 = 50_000;

struct Port {
    address: SocketAddr,
    options: ListenOptions,
    watch: Cell<Option<u64>>,
    callers: RefCell<VecDeque<MemorySocket>>,
    /// For callers from outside the simulation.
    real: RefCell<Option<ListeningSocket>>,
}

impl Port {
    fn answers(&self, address: SocketAddr) -> bool {
        let own = self.address.ip();
        let takes_family = own.is_ipv4() == address.is_ipv4() || (own.is_ipv6() && !self.options.ipv6_only);
        self.address.port() == address.port()
            && (own == address.ip() || (own.is_unspecified() && takes_family))
    }
}

#[derive(Default)]
pub struct Loopback {
    /// Every port that has been listened on, closed or not.
    ports: RefCell<Vec<(u16, Weak<Port>)>>,
    ports_given: Cell<u16>,
    is_exposed: Cell<bool>,
}

impl Loopback {
    fn open_ports(&self) -> Vec<Rc<Port>> {
        self.ports.borrow().iter().filter_map(|(_, port)| port.upgrade()).collect()
    }

    fn next_port(&self) -> u16 {
        FIRST_PORT + self.ports_given.replace((self.ports_given.get() + 1) % 15_000)
    }

    fn listen(&self, mut address: SocketAddr, options: ListenOptions, is_real: bool) -> io::Result<Rc<Port>> {
        let is_any = address.port() == 0;
        if is_any {
            address.set_port(self.next_port());
        }
        if self.open_ports().iter().any(|port| {
            port.answers(address) || (port.address.port() == address.port() && address.ip().is_unspecified())
        }) {
            return Err(Errno::EADDRINUSE.into());
        }
        let real = match (is_real || self.is_exposed.get())
            .then(|| ListeningSocket::bind(&Address::Inet(address), options))
        {
            // The program did not choose this port, so another process must not change its course.
            Some(Err(error)) if !is_any => return Err(error),
            real => real.and_then(Result::ok),
        };
        let port = Rc::new(Port {
            address,
            options,
            watch: Cell::new(None),
            callers: RefCell::default(),
            real: RefCell::new(real),
        });
        self.ports
            .borrow_mut()
            .retain(|&(number, ref port)| number != address.port() || port.strong_count() > 0);
        self.ports.borrow_mut().push((address.port(), Rc::downgrade(&port)));
        Ok(port)
    }

    /// From now on, servers take real connections too.
    fn expose(&self, event_loop: &EventLoop) {
        self.is_exposed.set(true);
        for port in self.open_ports().iter().filter(|port| port.real.borrow().is_none()) {
            let Ok(mut real) = ListeningSocket::bind(&Address::Inet(port.address), port.options) else {
                continue;
            };
            let watcher = port.watch.get().and_then(|id| event_loop.watcher(id));
            if watcher.is_some_and(|watcher| real.attach(watcher.watch()).is_ok()) {
                port.real.replace(Some(real));
            }
        }
    }
}

impl Acceptor for Rc<Port> {
    fn attach(&mut self, watch: &Watch) -> io::Result<()> {
        self.watch.set(Some(watch.id()));
        self.real.borrow_mut().as_mut().map_or(Ok(()), |real| real.attach(watch))
    }

    fn accept(&mut self) -> io::Result<Box<dyn Transport>> {
        match (self.callers.borrow_mut().pop_front(), &mut *self.real.borrow_mut()) {
            (Some(caller), _) => Ok(Box::new(caller)),
            (None, Some(real)) => real.accept(),
            (None, None) => Err(io::ErrorKind::WouldBlock.into()),
        }
    }

    fn local_address(&self) -> Option<SocketAddr> {
        Some(self.address)
    }
}

/// Tells a scheduler that something runs for real, and lets that thing reach the program's servers.
pub fn begin_unscheduled(vm: &Vm, what: &'static str) {
    let state = State::of(vm);
    if let Some(simulation) = state.event_loop.simulation() {
        simulation.scheduler.note_unscheduled(what);
        state.loopback.expose(&state.event_loop);
    }
}

pub fn listen(vm: &Vm, at: &Address, options: ListenOptions) -> io::Result<Box<dyn Acceptor>> {
    let state = State::of(vm);
    match (at, state.event_loop.simulation()) {
        (Address::Inet(address), Some(simulation)) => {
            Ok(Box::new(state.loopback.listen(*address, options, simulation.scheduler.serves_strangers())?))
        }
        _ => Ok(Box::new(ListeningSocket::bind(at, options)?)),
    }
}

pub fn connect(vm: &Vm, to: &Address, from: Option<SocketAddr>) -> io::Result<Box<dyn Transport>> {
    let state = State::of(vm);
    let is_own = |address: &SocketAddr| {
        (address.ip().is_loopback() || address.ip().is_unspecified())
            && state.loopback.ports.borrow().iter().any(|&(port, _)| port == address.port())
    };
    match to {
        Address::Inet(address) if is_own(address) => Ok(Box::new(connect_in_memory(&state, *address, from))),
        _ => {
            let what = if matches!(to, Address::Path(_)) {
                "a Unix socket"
            } else {
                "a connection to another process"
            };
            state.event_loop.simulation().inspect(|simulation| simulation.scheduler.note_unscheduled(what));
            Ok(Box::new(Socket::connect(to, from)?))
        }
    }
}

fn connect_in_memory(state: &Rc<State>, mut to: SocketAddr, from: Option<SocketAddr>) -> MemorySocket {
    if to.ip().is_unspecified() {
        to.set_ip(if to.is_ipv4() {
            Ipv4Addr::LOCALHOST.into()
        } else {
            std::net::Ipv6Addr::LOCALHOST.into()
        });
    }
    let port =
        from.map(|from| from.port()).filter(|&port| port != 0).unwrap_or_else(|| state.loopback.next_port());
    let (event_loop, from) = (&state.event_loop, SocketAddr::new(to.ip(), port));
    let [client, mut server] = MemorySocket::pair(event_loop, from, to);
    let latency = event_loop.choose_latency(Lateness::Arrival, "a new connection");
    let client_end = client.own.clone();
    let arrive = move |vm: &Vm, event_loop: &EventLoop| {
        let Some(port) = State::of(vm).loopback.open_ports().into_iter().find(|port| port.answers(to)) else {
            return server.refuse();
        };
        if let (IpAddr::V4(ip), true) = (to.ip(), port.address.is_ipv6()) {
            server.use_ip(ip.to_ipv6_mapped().into());
        }
        server.own.is_established.set(true);
        send(event_loop, &client_end, None, |end| end.is_established.set(true));
        port.callers.borrow_mut().push_back(server);
        let readiness = Readiness { readable: true, ..Readiness::default() };
        port.watch.get().inspect(|&watch| event_loop.report_readiness(vm, watch, readiness));
    };
    event_loop.plan_after(latency, arrive);
    client
}
