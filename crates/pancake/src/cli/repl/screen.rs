//! The REPL's output. While a line is being edited, it goes through the editor, which prints it
//! above that line.

use std::io::{self, IsTerminal};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::mpsc::{self, SyncSender, TrySendError};
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::Duration;

use pancake::{Output, StandardOutput, Stream};
use rustyline::ExternalPrinter;

const PAUSE: Duration = Duration::from_millis(1);

pub struct Screen {
    pub is_editing: AtomicBool,
    /// To a thread of its own: the editor's printer can block until the next prompt.
    printer: OnceLock<SyncSender<String>>,
    unprinted: Arc<AtomicUsize>,
    #[cfg(unix)]
    settings: std::sync::Mutex<Option<nix::sys::termios::Termios>>,
}

impl Screen {
    pub fn new() -> Screen {
        Screen {
            is_editing: AtomicBool::new(false),
            printer: OnceLock::new(),
            unprinted: Arc::default(),
            #[cfg(unix)]
            settings: nix::sys::termios::tcgetattr(io::stdin()).ok().into(),
        }
    }

    pub fn can_edit() -> bool {
        io::stdin().is_terminal() && io::stdout().is_terminal()
    }

    pub fn print_through(&self, mut printer: impl ExternalPrinter + Send + 'static) {
        let ((sender, texts), unprinted) = (mpsc::sync_channel(64), self.unprinted.clone());
        thread::spawn(move || {
            for text in texts {
                let _ = printer.print(text);
                unprinted.fetch_sub(1, SeqCst);
            }
        });
        let _ = self.printer.set(sender);
    }

    /// A callback may end the program while the editor has the terminal in raw mode.
    pub fn restore(&self) {
        if !self.is_editing.load(SeqCst) || self.printer.get().is_none() {
            return;
        }
        while self.unprinted.load(SeqCst) > 0 && self.is_editing.load(SeqCst) {
            thread::sleep(PAUSE);
        }
        // The editor does not say when it has drawn the last of them.
        thread::sleep(PAUSE * 50);
        self.is_editing.store(false, SeqCst);
        #[cfg(unix)]
        if let Ok(Some(settings)) = self.settings.lock().as_deref() {
            let _ = nix::sys::termios::tcsetattr(io::stdin(), nix::sys::termios::SetArg::TCSANOW, settings);
        }
        let end_bracketed_paste = "\x1b[?2004l\n";
        let _ = StandardOutput.write(Stream::Stdout, end_bracketed_paste.as_bytes());
    }
}

impl Output for Screen {
    fn write(&self, stream: Stream, bytes: &[u8]) -> io::Result<()> {
        while let Some(printer) = self.printer.get()
            && self.is_editing.load(SeqCst)
            && self.is_terminal(stream)
        {
            self.unprinted.fetch_add(1, SeqCst);
            let Err(refused) = printer.try_send(String::from_utf8_lossy(bytes).into_owned()) else {
                return Ok(());
            };
            self.unprinted.fetch_sub(1, SeqCst);
            match refused {
                TrySendError::Full(_) => thread::sleep(PAUSE),
                TrySendError::Disconnected(_) => break,
            }
        }
        StandardOutput.write(stream, bytes)?;
        StandardOutput.flush()
    }

    fn is_terminal(&self, stream: Stream) -> bool {
        StandardOutput.is_terminal(stream)
    }
}
