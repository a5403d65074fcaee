//! The system's sockets, TCP and Unix.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::net::{Shutdown, SocketAddr};
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::PathBuf;
use std::sync::Once;
use std::time::Duration;

use mio::unix::SourceFd;
use nix::errno::Errno;
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use socket2::{SockAddr, Type};

use super::transport::{Acceptor, Address, Transport};
use crate::event_loop::Watch;

pub struct Socket(socket2::Socket);

fn open(address: &Address) -> io::Result<(socket2::Socket, SockAddr)> {
    // As Node does, since the usual 1,024 descriptors are too few for a server.
    static RAISE_LIMIT: Once = Once::new();
    RAISE_LIMIT.call_once(|| {
        let Ok((current, most)) = getrlimit(Resource::RLIMIT_NOFILE) else { return };
        // macOS reports no hard limit, and yet refuses a high one.
        let halves = std::iter::successors(Some(most.min(1 << 20)), |limit| Some(limit / 2));
        halves
            .take_while(|&limit| limit > current)
            .any(|limit| setrlimit(Resource::RLIMIT_NOFILE, limit, most).is_ok());
    });
    let address = match address {
        Address::Inet(address) => (*address).into(),
        Address::Path(path) => SockAddr::unix(path)?,
    };
    let socket = socket2::Socket::new(address.domain(), Type::STREAM, None)?;
    socket.set_nonblocking(true)?;
    Ok((socket, address))
}

impl Socket {
    /// Takes over a connected socket, such as one end of a pair.
    pub fn adopt(socket: impl Into<OwnedFd>) -> io::Result<Socket> {
        let socket = socket2::Socket::from(socket.into());
        socket.set_nonblocking(true).map(|()| Socket(socket))
    }

    pub fn connect(to: &Address, from: Option<SocketAddr>) -> io::Result<Socket> {
        let (socket, address) = open(to)?;
        from.map_or(Ok(()), |from| socket.bind(&from.into()))?;
        match socket.connect(&address) {
            Err(error) if error.raw_os_error() != Some(Errno::EINPROGRESS as i32) => Err(error),
            _ => Ok(Socket(socket)),
        }
    }
}

impl Read for Socket {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl Write for Socket {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Transport for Socket {
    fn attach(&mut self, watch: &Watch) -> io::Result<()> {
        watch.register(&mut SourceFd(&self.0.as_raw_fd()))
    }

    fn establish(&mut self) -> io::Result<()> {
        self.0.take_error()?.map_or(Ok(()), Err)?;
        self.0.peer_addr().map(drop).map_err(|error| match error.kind() {
            io::ErrorKind::NotConnected => io::ErrorKind::WouldBlock.into(),
            _ => error,
        })
    }

    fn shut_down(&mut self) -> io::Result<()> {
        match self.0.shutdown(Shutdown::Write) {
            Err(error) if error.kind() == io::ErrorKind::NotConnected => Ok(()),
            outcome => outcome,
        }
    }

    fn empties_on_short_read(&self) -> bool {
        true
    }

    fn reset_on_drop(&mut self) {
        let _ = self.0.set_linger(Some(Duration::ZERO));
    }

    fn socket(&self) -> Option<&socket2::Socket> {
        Some(&self.0)
    }
}

#[derive(Clone, Copy)]
pub struct ListenOptions {
    pub backlog: i32,
    pub ipv6_only: bool,
    pub reuse_port: bool,
}

pub struct ListeningSocket {
    socket: socket2::Socket,
    /// Given up when descriptors run out, so that callers can be turned away and not left waiting.
    spare: Option<File>,
    file: Option<PathBuf>,
}

fn spare_descriptor() -> Option<File> {
    File::open("/").ok()
}

impl ListeningSocket {
    pub fn bind(at: &Address, options: ListenOptions) -> io::Result<ListeningSocket> {
        let (socket, address) = open(at)?;
        socket.set_reuse_address(true)?;
        if address.is_ipv6() {
            socket.set_only_v6(options.ipv6_only)?;
        }
        if options.reuse_port {
            socket.set_reuse_port(true)?;
        }
        socket.bind(&address)?;
        socket.listen(options.backlog)?;
        Ok(ListeningSocket { socket, spare: spare_descriptor(), file: address.as_pathname().map(Into::into) })
    }

    fn turn_away_callers(&mut self) {
        self.spare = None;
        while self.socket.accept().is_ok() {}
        self.spare = spare_descriptor();
    }
}

impl Acceptor for ListeningSocket {
    fn attach(&mut self, watch: &Watch) -> io::Result<()> {
        watch.register(&mut SourceFd(&self.socket.as_raw_fd()))
    }

    fn accept(&mut self) -> io::Result<Box<dyn Transport>> {
        let (socket, _) = self.socket.accept().inspect_err(|error| {
            if matches!(error.raw_os_error().map(Errno::from_raw), Some(Errno::EMFILE | Errno::ENFILE)) {
                self.turn_away_callers();
            }
        })?;
        Ok(Box::new(Socket::adopt(socket)?))
    }

    fn local_address(&self) -> Option<SocketAddr> {
        self.socket.local_addr().ok()?.as_socket()
    }
}

impl Drop for ListeningSocket {
    fn drop(&mut self) {
        let _ = self.file.as_ref().map(fs::remove_file);
    }
}
