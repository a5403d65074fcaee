//! Open files.
//!
//! A program can name only the standard streams and what it has opened itself, so no number that it
//! makes up reaches the runtime's own descriptors. A file stays open while an operation is using it.

use std::cell::RefCell;
use std::fs::{File, Permissions};
use std::io;
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::rc::{self, Rc};
use std::sync::{Arc, Weak};

use nix::errno::Errno;
use nix::fcntl::OFlag;
use nix::sys::stat::Mode;
use pancake_eval::{Completion, Value, Vm};
use rustc_hash::FxHashMap;

use super::file_handle;
use super::request::{Outcome, Request};
use crate::errors::{MAX_SAFE_INTEGER, invalid_value, require_integer, require_mode};
use crate::system_error::During;
use crate::{State, StreamId};

#[derive(Default)]
pub struct Descriptors(RefCell<FxHashMap<i32, (Arc<File>, StreamId)>>);

impl Descriptors {
    pub fn find(&self, vm: &Vm, number: i32) -> Option<(Arc<File>, StreamId)> {
        let mut table = self.0.borrow_mut();
        if !table.contains_key(&number)
            && let Some(file) = standard_stream(number)
        {
            table.insert(number, (Arc::new(file), State::of(vm).event_loop.new_stream()));
        }
        table.get(&number).cloned()
    }
}

/// Closes a file when it is dropped, unless the program has, and its number may have gone to another.
pub struct Lease {
    state: rc::Weak<State>,
    file: Weak<File>,
}

impl Drop for Lease {
    fn drop(&mut self) {
        if let Some((state, file)) = self.state.upgrade().zip(self.file.upgrade()) {
            state.descriptors.0.borrow_mut().remove(&file.as_raw_fd());
        }
    }
}

/// A descriptor that a call names. It may not be open, which the call's work reports.
pub struct Descriptor {
    pub number: i32,
    file: Option<Arc<File>>,
}

impl Descriptor {
    /// The first argument: a number or a `FileHandle`.
    pub fn of(request: &mut Request) -> Completion<Descriptor> {
        let (vm, state) = (request.vm, State::of(request.vm));
        let number = match file_handle::number(&request.arg(0)) {
            Some(number) => number,
            None => require_integer(vm, "fd", &request.arg(0), 0..=i32::MAX.into())? as i32,
        };
        let (file, stream) = state.descriptors.find(vm, number).unzip();
        request.stream = stream;
        Ok(Descriptor { number, file })
    }

    pub fn with<T>(&self, syscall: &'static str, work: impl FnOnce(&File) -> io::Result<T>) -> Outcome<T> {
        let done = self.file.as_deref().ok_or_else(|| Errno::EBADF.into()).and_then(work).during(syscall);
        if self.number == file_handle::CLOSED {
            done.map_err(|error| error.worded("EBADF", "file closed".into()))
        } else {
            done
        }
    }
}

impl From<File> for Descriptor {
    fn from(file: File) -> Descriptor {
        Descriptor { number: file.as_raw_fd(), file: Some(Arc::new(file)) }
    }
}

/// The file that a program means by a number.
pub fn file_of(vm: &Vm, number: i32) -> Option<Arc<File>> {
    State::of(vm).descriptors.find(vm, number).map(|(file, _)| file)
}

fn standard_stream(number: i32) -> Option<File> {
    let copy = match number {
        0 => io::stdin().as_fd().try_clone_to_owned(),
        1 => io::stdout().as_fd().try_clone_to_owned(),
        2 => io::stderr().as_fd().try_clone_to_owned(),
        _ => return None,
    };
    copy.ok().map(File::from)
}

/// A number, or letters such as `wx+`.
pub fn flags_or(request: &Request, value: &Value, default: &str) -> Completion<OFlag> {
    if value.as_number().is_some() {
        let bits = require_integer(request.vm, "flags", value, i32::MIN.into()..=i32::MAX.into())?;
        return Ok(OFlag::from_bits_retain(bits as i32));
    }
    let text = if value.is_nullish() { default.into() } else { request.vm.to_string(value)?.to_string() };
    let (write, append) = (OFlag::O_CREAT | OFlag::O_TRUNC, OFlag::O_CREAT | OFlag::O_APPEND);
    let flags = match text.strip_suffix('+').unwrap_or(&text) {
        "r" => OFlag::empty(),
        "rs" | "sr" => OFlag::O_SYNC,
        "w" => write,
        "wx" | "xw" => write | OFlag::O_EXCL,
        "a" => append,
        "ax" | "xa" => append | OFlag::O_EXCL,
        "as" | "sa" => append | OFlag::O_SYNC,
        _ => return Err(invalid_value(request.vm, "flags", "is invalid", value)),
    };
    let one_way = if flags.contains(OFlag::O_CREAT) { OFlag::O_WRONLY } else { OFlag::O_RDONLY };
    Ok(flags | if text.ends_with('+') { OFlag::O_RDWR } else { one_way })
}

pub fn open_file(path: &Path, flags: OFlag, mode: u32) -> Outcome<File> {
    let opened = nix::fcntl::open(path, flags | OFlag::O_CLOEXEC, Mode::from_bits_truncate(mode as _));
    opened.map(File::from).on("open", path)
}

pub fn open(request: Request) -> Completion<Value> {
    let (path, flags) = (request.path(0, "path")?, flags_or(&request, &request.arg(1), "r")?);
    let (mode, wants_handle) = (request.mode_or(&request.arg(2), 0o666)?, request.is_promise());
    request.run(
        move || open_file(&path, flags, mode),
        move |vm, file| {
            let (state, number) = (State::of(vm), file.as_raw_fd());
            let file = Arc::new(file);
            let lease =
                wants_handle.then(|| Lease { state: Rc::downgrade(&state), file: Arc::downgrade(&file) });
            state.descriptors.0.borrow_mut().insert(number, (file, state.event_loop.new_stream()));
            Ok(lease.map_or(number.into(), |lease| file_handle::create(vm, number, lease)))
        },
    )
}

pub fn close(mut request: Request) -> Completion<Value> {
    let descriptor = Descriptor::of(&mut request)?;
    State::of(request.vm).descriptors.0.borrow_mut().remove(&descriptor.number);
    // Some file systems report a failed write only now.
    request.perform(move || {
        match descriptor.file.ok_or(Errno::EBADF).during("close").map(Arc::into_inner)? {
            Some(file) => nix::unistd::close(file).during("close"),
            None => Ok(()),
        }
    })
}

pub fn sync(mut request: Request) -> Completion<Value> {
    let descriptor = Descriptor::of(&mut request)?;
    request.perform(move || descriptor.with("fsync", File::sync_all))
}

pub fn new_length(request: &Request) -> Completion<u64> {
    Ok(request.integer_or("len", &request.arg(1), -MAX_SAFE_INTEGER..=MAX_SAFE_INTEGER, 0)?.max(0) as u64)
}

pub fn truncate(mut request: Request) -> Completion<Value> {
    let (descriptor, length) = (Descriptor::of(&mut request)?, new_length(&request)?);
    request.perform(move || descriptor.with("ftruncate", |file| file.set_len(length)))
}

pub fn chmod(mut request: Request) -> Completion<Value> {
    let (descriptor, mode) =
        (Descriptor::of(&mut request)?, require_mode(request.vm, "mode", &request.arg(1))?);
    request
        .perform(move || descriptor.with("fchmod", |file| file.set_permissions(Permissions::from_mode(mode))))
}

pub fn set_times(mut request: Request) -> Completion<Value> {
    let (descriptor, accessed, modified) =
        (Descriptor::of(&mut request)?, request.time(1)?, request.time(2)?);
    request.perform(move || {
        descriptor.with("futime", |file| Ok(nix::sys::stat::futimens(file, &accessed, &modified)?))
    })
}
