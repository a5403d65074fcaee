//! What is built on the loop's events: the [`trace`] and its viewer, the search for races
//! in [`explore`], and answers about a run.

#![forbid(unsafe_code)]

mod alive;
mod blocking;
pub mod explore;
mod names;
pub mod trace;

pub use alive::{WhyAlive, describe_loop};
pub use blocking::BlockingWatch;
pub use names::printable;
