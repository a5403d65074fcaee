//! Pancake, a small JavaScript interpreter with a real event loop.
//!
//! ```
//! use std::sync::Arc;
//!
//! use pancake::{CapturedOutput, Options, Runtime, Stream};
//!
//! let output = Arc::new(CapturedOutput::default());
//! let runtime = Runtime::new(Options { output: output.clone(), ..Options::default() });
//! runtime.set_global("name", "world")?;
//! assert_eq!(runtime.eval("6 * 7")?.as_number(), Some(42.0));
//!
//! runtime.eval("setTimeout(() => console.log('hello', name), 1)")?;
//! runtime.run_loop()?;
//! assert_eq!(output.take(Stream::Stdout), "hello world\n");
//! # Ok::<(), pancake::Error>(())
//! ```

#![forbid(unsafe_code)]

mod error;
mod program;
mod report;
mod runtime;

pub use error::{Error, Uncaught};
pub use pancake_eval::{Event, Interrupter, Observer, Probes, Value, set_stress_interval};
pub use pancake_runtime::{
    CapturedOutput, Clock, Format, Options, Output, Punctual, STACK_SIZE, Scheduler, StandardOutput, Stream,
    SystemClock, VirtualClock,
};
pub use program::{Entry, Program};
pub use runtime::Runtime;
