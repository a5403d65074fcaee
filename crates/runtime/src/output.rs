//! Where a program's standard output and standard error go.

use std::io::{self, IsTerminal, Write};
use std::sync::{Arc, Condvar, Mutex};
use std::thread;
use std::time::Duration;

use pancake_eval::Held;

use crate::sync::lock;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Stdout,
    Stderr,
}

pub trait Output: Send + Sync {
    /// An error ends the program, and quietly if it is a broken pipe.
    fn write(&self, stream: Stream, bytes: &[u8]) -> io::Result<()>;

    /// Called before the loop sleeps, and when the program ends.
    fn flush(&self) -> io::Result<()> {
        Ok(())
    }

    fn is_terminal(&self, _stream: Stream) -> bool {
        false
    }
}

/// One stream of an [`Output`], for code that wants a [`Write`].
pub struct OutputWriter(pub Arc<dyn Output>, pub Stream);

impl Write for OutputWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(self.1, bytes).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// Keeps the output in memory, where it counts towards the heap limit until it is taken.
#[derive(Default)]
pub struct CapturedOutput(Mutex<[(Vec<u8>, Held); 2]>);

impl CapturedOutput {
    /// What has been written since the last call.
    pub fn take(&self, stream: Stream) -> String {
        String::from_utf8_lossy(&std::mem::take(&mut lock(&self.0)[stream as usize]).0).into_owned()
    }
}

impl Output for CapturedOutput {
    fn write(&self, stream: Stream, bytes: &[u8]) -> io::Result<()> {
        let (kept, held) = &mut lock(&self.0)[stream as usize];
        kept.extend_from_slice(bytes);
        held.set(kept.len());
        Ok(())
    }
}

/// The process's own streams, behind one buffer that all runtimes share.
///
/// What must stay true:
/// - Only standard output is held back, and it is written before any standard error.
/// - Nothing is held for longer than `LONGEST_DELAY`, whatever JavaScript is doing: a thread sees
///   to that. The first writes go straight out, so a program that prints little starts no thread.
pub struct StandardOutput;

impl StandardOutput {
    /// For a process that is ours alone: once output is being held, a fatal signal first lets it out.
    pub fn protect_from_signals(&self) {
        lock(&BUFFER).catches_signals = true;
    }
}

const DIRECT_WRITES: u32 = 32;
const LONGEST_DELAY: Duration = Duration::from_millis(5);
const CAPACITY: usize = 32 << 10;

struct Buffer {
    bytes: Vec<u8>,
    direct_writes: u32,
    has_flusher: bool,
    catches_signals: bool,
    /// What the flusher met, for the next write to report.
    error: Option<io::Error>,
}

static BUFFER: Mutex<Buffer> = Mutex::new(Buffer {
    bytes: Vec::new(),
    direct_writes: 0,
    has_flusher: false,
    catches_signals: false,
    error: None,
});
static HAS_BYTES: Condvar = Condvar::new();

impl Buffer {
    fn flush(&mut self) -> io::Result<()> {
        let written =
            if self.bytes.is_empty() { Ok(()) } else { write_all(io::stdout().lock(), &self.bytes) };
        self.bytes.clear();
        self.error.take().map_or(written, Err)
    }
}

/// Another process may have made a shared pipe non-blocking, and then a full pipe is no error.
fn write_all(mut target: impl Write, mut bytes: &[u8]) -> io::Result<()> {
    loop {
        match if bytes.is_empty() { target.flush().map(|()| 0) } else { target.write(bytes) } {
            Ok(0) if bytes.is_empty() => return Ok(()),
            Ok(0) => return Err(io::ErrorKind::WriteZero.into()),
            Ok(count) => bytes = &bytes[count..],
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => {
                thread::sleep(Duration::from_millis(1))
            }
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
}

fn flush_for_ever() {
    loop {
        drop(HAS_BYTES.wait_while(lock(&BUFFER), |buffer| buffer.bytes.is_empty()));
        thread::sleep(LONGEST_DELAY);
        let mut buffer = lock(&BUFFER);
        buffer.error = buffer.flush().err();
    }
}

impl Output for StandardOutput {
    fn write(&self, stream: Stream, bytes: &[u8]) -> io::Result<()> {
        let mut buffer = lock(&BUFFER);
        if stream == Stream::Stderr {
            let flushed = buffer.flush();
            return write_all(io::stderr().lock(), bytes).and(flushed);
        }
        if !buffer.has_flusher {
            buffer.direct_writes = buffer.direct_writes.saturating_add(1);
            buffer.has_flusher =
                buffer.direct_writes == DIRECT_WRITES && thread::Builder::new().spawn(flush_for_ever).is_ok();
            #[cfg(unix)]
            if buffer.has_flusher && buffer.catches_signals {
                crate::api::process::signals::protect_output();
            }
        }
        if !buffer.has_flusher || bytes.len() >= CAPACITY {
            buffer.flush()?;
            return write_all(io::stdout().lock(), bytes);
        }
        if buffer.bytes.is_empty() {
            HAS_BYTES.notify_one();
        }
        buffer.bytes.extend_from_slice(bytes);
        if buffer.bytes.len() >= CAPACITY || buffer.error.is_some() { buffer.flush() } else { Ok(()) }
    }

    fn flush(&self) -> io::Result<()> {
        lock(&BUFFER).flush()
    }

    fn is_terminal(&self, stream: Stream) -> bool {
        match stream {
            Stream::Stdout => io::stdout().is_terminal(),
            Stream::Stderr => io::stderr().is_terminal(),
        }
    }
}
