//! The event loop, the module loader, and the Node and web APIs that are built on them.

#![forbid(unsafe_code)]

mod api;
mod clock;
pub mod console;
mod errors;
mod event_loop;
#[cfg(feature = "network")]
mod http;
mod memory;
mod modules;
#[cfg(unix)]
mod net;
mod output;
mod permissions;
mod runtime;
mod state;
mod sync;
#[cfg(unix)]
mod system_error;
#[cfg(all(unix, feature = "network"))]
mod tls;

#[cfg(unix)]
pub use api::process::signals::on_ctrl_c;
pub use api::test::{TestSettings, TestTally};
pub use clock::{Clock, SystemClock, VirtualClock};
pub use event_loop::{
    Choice, Completer, EventLoop, Lateness, OTHER_IO, Phase, Punctual, Scheduler, StreamId, Waiting,
};
pub use memory::default_heap_limit;
pub use modules::layer::is_library;
pub use modules::{Format, path_of};
pub use output::{CapturedOutput, Output, OutputWriter, StandardOutput, Stream};
pub use permissions::Permissions;
pub use runtime::{Ending, Options, Runtime, STACK_SIZE};
use state::State;
