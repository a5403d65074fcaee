//! Pancake, a small JavaScript interpreter with a real event loop.
//!
//! ```
//! use std::sync::Arc;
//! use std::time::Duration;
//!
//! use pancake::{CapturedOutput, Error, Options, Runtime, Stream};
//!
//! let output = Arc::new(CapturedOutput::default());
//! let timeout = Some(Duration::from_secs(1));
//! let runtime = Runtime::new(Options { output: output.clone(), timeout, ..Options::default() });
//!
//! runtime.set_global("add", runtime.function("add", |a: i32, b: i32| Ok(a + b))?)?;
//! assert_eq!(runtime.eval("add(40, 2)")?.to::<i32>()?, 42);
//!
//! runtime.eval("setTimeout(() => console.log('later'), 1)")?;
//! runtime.run_loop()?;
//! assert_eq!(output.take(Stream::Stdout), "later\n");
//!
//! assert!(matches!(runtime.eval("for (;;) {}"), Err(Error::Timeout(_))));
//! # Ok::<(), pancake::Error>(())
//! ```
//!
//! Start from [`Runtime`] and [`Value`]. A runtime has no files, network, processes or environment
//! until [`Permissions`] grant them.

#![forbid(unsafe_code)]

mod convert;
mod error;
mod function;
mod future;
mod gate;
mod program;
mod report;
mod runtime;
mod value;
mod watchdog;

pub use convert::{FromJs, ToJs};
pub use error::{Error, Result, Uncaught};
pub use function::{Arguments, AsyncFunction, BoxError, Function};
pub use pancake_eval::{Event, Interrupter, Observer, Probes, Vm, set_stress_interval};
pub use pancake_runtime::{
    CapturedOutput, Clock, Format, Options, Output, Permissions, Punctual, STACK_SIZE, Scheduler,
    StandardOutput, Stream, SystemClock, VirtualClock,
};
pub use program::{Entry, Program, limit_report};
pub use runtime::{Runtime, process_environment};
pub use value::Value;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/embedding.md")]
struct Guide;

#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
struct Readme;
