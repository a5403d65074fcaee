//! The search for async races.
//!
//! A [`Schedule`] says how late each piece of outside work is. A [`Search`] runs a program under one
//! for each seed, [`shrink`] cuts a failing one down to the delays that matter, and [`explain`]
//! finds the two callbacks that those delays swap.

mod explain;
mod run;
mod scheduler;
mod search;
mod shrink;
mod strategy;

pub use self::explain::{Explanation, Mention, explain};
pub use self::run::{Run, Setup, Subject, Verdict};
pub use self::scheduler::{Delays, Schedule, SeededScheduler};
pub use self::search::{Findings, Search};
pub use self::shrink::shrink;
