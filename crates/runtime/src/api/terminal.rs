//! `pancake:terminal`: reading standard input, and raw mode.
//!
//! Other processes share these descriptors, so what must stay true is:
//! - None is made non-blocking. A thread waits for input instead, and reads only once some is there.
//! - A terminal gets its settings back however the program ends.

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, PipeReader, PipeWriter, Read};
use std::os::fd::AsFd;
use std::sync::{Arc, Mutex};
use std::thread;

use nix::errno::Errno;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::termios::{self, OutputFlags, SetArg, Termios};
use pancake_eval::{Call, Completion, Handle, Intrinsic, Value, Vm, key, trace_fields};

use super::buffer::new_buffer;
use super::checks::text;
use super::process::signals;
use super::{fs, method, tty};
use crate::State;
use crate::console::style::width;
use crate::permissions::Access;
use crate::sync::lock;
use crate::system_error::During;

pub static BINDING: Intrinsic = Intrinsic::object(&[
    method("hasInput", 0, |vm, _| Ok(State::of(vm).options.has_input.into())),
    method("read", 3, read),
    method("setRawMode", 2, set_raw_mode),
    method("size", 1, |vm, call| {
        let size = call.arg(0).as_int().and_then(|descriptor| tty::size(vm, descriptor));
        Ok(size.map(|size| vm.new_array(size).into()).unwrap_or_default())
    }),
    method("width", 1, |vm, call| Ok(width(&text(vm, call, 0)?).into())),
]);

const LARGEST_CHUNK: usize = 64 << 10;

fn file(vm: &Vm, call: Call) -> io::Result<Arc<File>> {
    call.arg(0).as_int().and_then(|descriptor| fs::file_of(vm, descriptor)).ok_or_else(|| Errno::EBADF.into())
}

/// `None` if the other end of `cancelled` was closed first.
fn wait_and_read(mut file: &File, cancelled: &PipeReader) -> io::Result<Option<Vec<u8>>> {
    let mut bytes = vec![0; LARGEST_CHUNK];
    loop {
        let mut both = [cancelled.as_fd(), file.as_fd()].map(|it| PollFd::new(it, PollFlags::POLLIN));
        let outcome = match poll(&mut both, PollTimeout::NONE) {
            Ok(_) if both[0].any() != Some(false) => return Ok(None),
            Ok(_) => file.read(&mut bytes),
            Err(errno) => Err(errno.into()),
        };
        match outcome {
            Err(error) if matches!(error.kind(), io::ErrorKind::Interrupted | io::ErrorKind::WouldBlock) => {}
            outcome => {
                bytes.truncate(outcome?);
                return Ok(Some(bytes));
            }
        }
    }
}

/// macOS cannot poll some terminals, and reports those as invalid.
fn has_input(file: &File) -> bool {
    let mut asked = [PollFd::new(file.as_fd(), PollFlags::POLLIN)];
    poll(&mut asked, PollTimeout::ZERO) == Ok(1) && asked[0].revents() != Some(PollFlags::POLLNVAL)
}

/// Closing the pipe cancels a read.
struct Canceller(RefCell<Option<PipeWriter>>);

trace_fields!(Canceller {});

fn read(vm: &Vm, call: Call) -> Completion<Value> {
    let (state, file, callback) = (State::of(vm), file(vm, call), call.arg(2).clone());
    if !(state.options.has_input && call.arg(0).as_int() == Some(0)) {
        Access::Files.require(vm, "reading a descriptor")?;
    }
    let (cancelled, canceller) = io::pipe().during("read").map_err(|error| error.throw(vm))?;
    let canceller = Handle::new(Canceller(Some(canceller).into()));
    let cancel = vm.new_closure(
        key!("cancel"),
        0,
        |_, call| Ok(call.captures::<Canceller>().0.take().is_some().into()),
        &canceller,
    );
    let done = move |vm: &Vm, outcome: io::Result<Option<Vec<u8>>>| {
        canceller.0.take();
        let arguments = match outcome.during("read") {
            Ok(Some(bytes)) => vec![Value::NULL, new_buffer(vm, &bytes)?.into()],
            Ok(None) => vec![Value::NULL],
            Err(error) => vec![error.into_object(vm).into()],
        };
        vm.call(&callback, &Value::UNDEFINED, &arguments).map(drop)
    };
    let completer = state.event_loop.begin_operation(vm, "process.stdin", done)?;
    if !call.arg(1).to_boolean() {
        state.event_loop.unreference(&completer);
    }
    if let Ok(file) = &file
        && has_input(file)
    {
        // Bulk input is usually there already, and a thread would cost more than the read.
        completer.complete(wait_and_read(file, &cancelled));
        return Ok(cancel.into());
    }
    // Not on the pool, which a wait that may never end would starve.
    let wait = move || completer.complete(file.and_then(|file| wait_and_read(&file, &cancelled)));
    thread::Builder::new().spawn(wait).during("read").map_err(|error| error.throw(vm))?;
    Ok(cancel.into())
}

/// The terminal that is in raw mode, and its settings from before.
static RAW: Mutex<Option<(File, Termios)>> = Mutex::new(None);

/// Ends raw mode, if a program began it.
pub fn restore() {
    if let Some((terminal, settings)) = lock(&RAW).take() {
        // The terminal may be gone.
        let _ = termios::tcsetattr(terminal, SetArg::TCSANOW, &settings);
    }
}

fn make_raw(terminal: &File) -> io::Result<()> {
    let mut saved = lock(&RAW);
    let mut settings = termios::tcgetattr(terminal)?;
    if saved.is_none() {
        *saved = Some((terminal.try_clone()?, settings.clone()));
    }
    let output_flags = settings.output_flags;
    termios::cfmakeraw(&mut settings);
    // As in Node, a line feed still returns the carriage.
    settings.output_flags = output_flags | OutputFlags::ONLCR;
    Ok(termios::tcsetattr(terminal, SetArg::TCSADRAIN, &settings)?)
}

fn set_raw_mode(vm: &Vm, call: Call) -> Completion<Value> {
    Access::Processes.require(vm, "setRawMode")?;
    State::of(vm).flush(vm)?;
    if call.arg(1).to_boolean() {
        signals::protect_output();
        file(vm, call)
            .and_then(|file| make_raw(&file))
            .during("setRawMode")
            .map_err(|error| error.throw(vm))?;
    } else {
        restore();
    }
    Ok(Value::UNDEFINED)
}
