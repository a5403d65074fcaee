//! A failed system call, as Node reports it. It can be made on any thread.

use std::io;
use std::path::Path;

use nix::errno::Errno;
use pancake_eval::{Attributes, ErrorKind, Object, Thrown, Vm, key};

use crate::errors::coded_error;

pub struct SystemError {
    pub errno: Errno,
    syscall: &'static str,
    path: Option<String>,
    destination: Option<String>,
    /// Node's own code and message, if it is Node that refuses and not the system.
    refusal: Option<Box<(&'static str, String)>>,
}

pub trait During<T>: Sized {
    fn during(self, syscall: &'static str) -> Result<T, SystemError>;

    fn on(self, syscall: &'static str, path: &Path) -> Result<T, SystemError> {
        self.during(syscall).map_err(|error| SystemError { path: text(path), ..error })
    }

    fn between(self, syscall: &'static str, path: &Path, destination: &Path) -> Result<T, SystemError> {
        self.on(syscall, path).map_err(|error| SystemError { destination: text(destination), ..error })
    }
}

impl<T, E: Into<io::Error>> During<T> for Result<T, E> {
    fn during(self, syscall: &'static str) -> Result<T, SystemError> {
        self.map_err(|error| {
            let errno = errno_of(&error.into());
            SystemError { errno, syscall, path: None, destination: None, refusal: None }
        })
    }
}

pub fn errno_of(error: &io::Error) -> Errno {
    let fallback = if error.kind() == io::ErrorKind::OutOfMemory { Errno::ENOMEM } else { Errno::EINVAL };
    error.raw_os_error().map_or(fallback, Errno::from_raw)
}

/// `errno` is negative, as in Node.
pub fn failed_call(vm: &Vm, message: &str, errno: i32, code: &str, syscall: &str) -> Object {
    let error = match code.starts_with("ERR_") {
        true => coded_error(vm, ErrorKind::Error, code, message),
        false => vm.new_error(ErrorKind::Error, message),
    };
    error.insert(key!("errno"), errno, Attributes::ALL);
    error.insert(key!("code"), code, Attributes::ALL);
    error.insert(key!("syscall"), syscall, Attributes::ALL);
    error
}

fn text(path: &Path) -> Option<String> {
    Some(path.to_string_lossy().into_owned())
}

/// Programs match on these, so they are worded as in Node.
pub fn description(errno: Errno) -> String {
    match errno {
        Errno::EADDRNOTAVAIL => "address not available",
        Errno::EBADF => "bad file descriptor",
        Errno::EEXIST => "file already exists",
        Errno::EISDIR => "illegal operation on a directory",
        Errno::ELOOP => "too many symbolic links encountered",
        Errno::ENAMETOOLONG => "name too long",
        Errno::EBUSY => "resource busy or locked",
        Errno::EXDEV => "cross-device link not permitted",
        Errno::EAGAIN => "resource temporarily unavailable",
        Errno::ESPIPE => "invalid seek",
        other => other.desc(),
    }
    .to_lowercase()
}

impl SystemError {
    pub fn refusal(
        code: &'static str,
        errno: Errno,
        syscall: &'static str,
        path: &Path,
        reason: &str,
    ) -> Self {
        let error = SystemError { errno, syscall, path: text(path), destination: None, refusal: None };
        error.worded(code, format!("{reason} {}", path.display()))
    }

    pub fn worded(self, code: &'static str, message: String) -> Self {
        SystemError { refusal: Some(Box::new((code, message))), ..self }
    }

    pub fn into_object(self, vm: &Vm) -> Object {
        let (code, message) = match self.refusal {
            Some(refusal) => (refusal.0.into(), refusal.1),
            None => {
                let path = self.path.as_ref().map(|path| format!(" '{path}'")).unwrap_or_default();
                let other = self.destination.as_ref().map(|path| format!(" -> '{path}'")).unwrap_or_default();
                let code = format!("{:?}", self.errno);
                let message = format!("{code}: {}, {}{path}{other}", description(self.errno), self.syscall);
                (code, message)
            }
        };
        let error = failed_call(vm, &message, -(self.errno as i32), &code, self.syscall);
        for (key, path) in [(key!("path"), self.path), (key!("dest"), self.destination)] {
            path.into_iter().for_each(|path| error.insert(key, path, Attributes::ALL));
        }
        error
    }

    pub fn throw(self, vm: &Vm) -> Thrown {
        vm.throw(self.into_object(vm))
    }
}
