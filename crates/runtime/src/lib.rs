//! The event loop, the module loader, and the Node and web APIs that are built on them.

#![forbid(unsafe_code)]

mod api;
mod clock;
pub mod console;
pub mod errors;
mod modules;
mod output;
mod runtime;
mod state;

pub use clock::{Clock, SystemClock, VirtualClock};
pub use modules::{Format, decode_source};
pub use output::{CapturedOutput, Output, StandardOutput, Stream};
pub use runtime::{Options, Runtime, STACK_SIZE};
use state::State;
