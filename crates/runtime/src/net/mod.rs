//! Byte streams on the event loop: sockets, and the pipes of child processes.
//!
//! A [`Transport`] moves bytes. A [`Connection`] drives one and calls its JavaScript owner, and a
//! [`listener`] makes connections. `js/net/` builds Node's classes on the [`BINDING`].

mod binding;
mod connection;
mod errors;
mod listener;
mod lookup;
mod loopback;
mod memory;
mod socket;
mod transport;

pub use self::binding::BINDING;
pub use self::connection::{Connection, with_lent_bytes};
pub use self::loopback::{Loopback, begin_unscheduled};
pub use self::socket::Socket;
pub use self::transport::{Address, Transport};
