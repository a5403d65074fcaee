//! TLS over any other transport.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read, Write};
use std::net::SocketAddr;
use std::rc::Rc;

use crate::event_loop::Watch;
use crate::net::Transport;

/// What the transport shares with the program's view of it.
pub struct Session {
    pub tls: rustls::Connection,
    /// Why the transport failed, if TLS was the cause.
    pub error: Option<rustls::Error>,
}

pub struct Secured {
    pub inner: Box<dyn Transport>,
    pub session: Rc<RefCell<Session>>,
    /// Received, and not yet given to rustls, which takes 4 KB at a time.
    pub incoming: VecDeque<u8>,
}

impl Secured {
    /// Gives rustls more to decrypt. False at the end of the stream.
    fn pull(&mut self, scratch: &mut [u8]) -> io::Result<bool> {
        if self.incoming.is_empty() {
            self.incoming = VecDeque::new();
            let count = self.inner.read(scratch)?;
            self.incoming.extend(&scratch[..count]);
        }
        let mut session = self.session.borrow_mut();
        let count = session.tls.read_tls(&mut self.incoming)?;
        session.error = session.tls.process_new_packets().err();
        let has_failed = session.error.is_some();
        drop(session);
        // An alert or an answer may be due. If it cannot go now, it goes with the next write.
        let _ = self.flush();
        if has_failed { Err(ErrorKind::InvalidData.into()) } else { Ok(count > 0) }
    }
}

impl Read for Secured {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut filled = 0;
        loop {
            let outcome = self.session.borrow_mut().tls.reader().read(&mut buffer[filled..]);
            match outcome {
                Ok(0) => return Ok(filled),
                Ok(count) => filled += count,
                // As in Node, a peer may close without notice: many do.
                Err(error) if error.kind() == ErrorKind::UnexpectedEof => return Ok(filled),
                Err(error) if error.kind() != ErrorKind::WouldBlock => return Err(error),
                Err(_) if filled > 0 => return Ok(filled),
                Err(_) => drop(self.pull(buffer)?),
            }
        }
    }
}

impl Write for Secured {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.flush()?;
        self.session.borrow_mut().tls.writer().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        let tls = &mut self.session.borrow_mut().tls;
        while tls.wants_write() {
            tls.write_tls(&mut self.inner)?;
        }
        self.inner.flush()
    }
}

impl Transport for Secured {
    fn attach(&mut self, watch: &Watch) -> io::Result<()> {
        self.inner.attach(watch)
    }

    fn establish(&mut self) -> io::Result<()> {
        loop {
            self.flush()?;
            if !self.session.borrow().tls.is_handshaking() {
                return Ok(());
            }
            if !self.pull(&mut [0; 8192])? {
                return Err(nix::errno::Errno::ECONNRESET.into());
            }
        }
    }

    fn shut_down(&mut self) -> io::Result<()> {
        self.session.borrow_mut().tls.send_close_notify();
        match self.flush() {
            // A peer that has closed needs no notice.
            Err(error) if matches!(error.kind(), ErrorKind::BrokenPipe | ErrorKind::ConnectionReset) => {
                Ok(())
            }
            outcome => outcome.and_then(|()| self.inner.shut_down()),
        }
    }

    fn reset_on_drop(&mut self) {
        self.inner.reset_on_drop();
    }

    fn socket(&self) -> Option<&socket2::Socket> {
        self.inner.socket()
    }

    fn local_address(&self) -> Option<SocketAddr> {
        self.inner.local_address()
    }

    fn remote_address(&self) -> Option<SocketAddr> {
        self.inner.remote_address()
    }
}
