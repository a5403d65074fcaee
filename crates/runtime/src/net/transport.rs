//! What every connection is made of.

use std::fmt;
use std::io::{self, Read, Write};
use std::net::SocketAddr;
use std::path::PathBuf;

use crate::event_loop::Watch;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Address {
    Inet(SocketAddr),
    Path(PathBuf),
}

impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            // Node puts no brackets round an IPv6 address here.
            Address::Inet(address) => write!(formatter, "{}:{}", address.ip(), address.port()),
            Address::Path(path) => path.display().fmt(formatter),
        }
    }
}

/// A stream of bytes in each direction. No call blocks: one that would gives `WouldBlock`, and the
/// watch is told when to try again. `flush` sends what the transport itself holds back.
pub trait Transport: Read + Write {
    /// Has readiness reported to this watch.
    fn attach(&mut self, watch: &Watch) -> io::Result<()>;

    /// Goes on with connecting, and succeeds once bytes can flow.
    fn establish(&mut self) -> io::Result<()>;

    /// Sends the end of the stream.
    fn shut_down(&mut self) -> io::Result<()>;

    /// Whether a read that does not fill its buffer has taken all there was. It saves a call.
    fn empties_on_short_read(&self) -> bool {
        false
    }

    /// Makes dropping it send a reset.
    fn reset_on_drop(&mut self);

    /// The system's socket underneath, for its options.
    fn socket(&self) -> Option<&socket2::Socket>;

    fn local_address(&self) -> Option<SocketAddr> {
        self.socket()?.local_addr().ok()?.as_socket()
    }

    fn remote_address(&self) -> Option<SocketAddr> {
        self.socket()?.peer_addr().ok()?.as_socket()
    }
}

/// Where connections arrive.
pub trait Acceptor {
    fn attach(&mut self, watch: &Watch) -> io::Result<()>;

    fn accept(&mut self) -> io::Result<Box<dyn Transport>>;

    fn local_address(&self) -> Option<SocketAddr>;
}
