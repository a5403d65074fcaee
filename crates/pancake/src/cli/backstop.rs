//! Ends the process if `--timeout` cannot stop the program: it may be blocked in a system call, or
//! inside one huge BigInt operation.

use std::io::{self, Write};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

use pancake_eval::Limit;
use pancake_runtime::Ending;

/// How long the program has to stop in good order.
const GRACE: Duration = Duration::from_millis(500);

/// Dropping the result calls it off.
pub fn start(timeout: Duration) -> io::Result<Sender<()>> {
    let ((sender, receiver), limit) = (mpsc::channel(), Limit::Time(timeout));
    thread::Builder::new().spawn(move || {
        if receiver.recv_timeout(timeout.saturating_add(GRACE)) == Err(RecvTimeoutError::Timeout) {
            // Standard error may be the very thing that is blocked.
            let (done, written) = mpsc::channel();
            let say = move || done.send(io::stderr().write_all(pancake::limit_report(limit).as_bytes()));
            let _ = thread::Builder::new().spawn(say).map(|_| written.recv_timeout(GRACE));
            std::process::exit(Ending::code_for(limit));
        }
    })?;
    Ok(sender)
}
