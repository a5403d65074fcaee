//! A failed network call, as Node reports it.

use std::{fmt, io};

use pancake_eval::{Attributes, Object, Vm, key};

use super::Address;
use crate::permissions::Access;
use crate::system_error::{description, errno_of, failed_call};

/// It travels as any other failure to connect or listen, so that it reaches the same listeners.
#[derive(Debug)]
struct Denied(Access);

impl fmt::Display for Denied {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("access denied")
    }
}

impl std::error::Error for Denied {}

pub fn check_access(vm: &Vm, address: &Address) -> io::Result<()> {
    let needed = [Some(Access::Network), matches!(address, Address::Path(_)).then_some(Access::Files)];
    let lacking = needed.into_iter().flatten().find(|access| !access.is_granted(vm));
    lacking.map_or(Ok(()), |access| Err(io::Error::other(Denied(access))))
}

/// `read ECONNRESET`, `connect ECONNREFUSED 127.0.0.1:80`, and so on.
pub fn network_error(vm: &Vm, error: &io::Error, syscall: &str, address: Option<&Address>) -> Object {
    if let Some(Denied(access)) = error.get_ref().and_then(|inner| inner.downcast_ref()) {
        return access.denial(vm, syscall);
    }
    let errno = errno_of(error);
    let reason = if syscall == "listen" { format!(": {}", description(errno)) } else { String::new() };
    let place = address.map(|address| format!(" {address}")).unwrap_or_default();
    let code = format!("{errno:?}");
    let object =
        failed_call(vm, &format!("{syscall} {code}{reason}{place}"), -(errno as i32), &code, syscall);
    match address {
        Some(Address::Inet(address)) => {
            object.insert(key!("address"), address.ip().to_string(), Attributes::ALL);
            object.insert(key!("port"), u32::from(address.port()), Attributes::ALL);
        }
        Some(path) => object.insert(key!("address"), path.to_string(), Attributes::ALL),
        None => {}
    }
    object
}

/// `None` if the call would have blocked.
pub fn unless_blocked<T>(outcome: io::Result<T>) -> io::Result<Option<T>> {
    match outcome {
        Err(error) if error.kind() == io::ErrorKind::WouldBlock => Ok(None),
        outcome => outcome.map(Some),
    }
}
