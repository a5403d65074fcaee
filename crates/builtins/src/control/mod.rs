use pancake_eval::*;
pub mod async_from_sync;
pub mod generator;
pub mod iterator;
pub mod promise;
pub(crate) mod task;
pub(crate) const GLOBALS: &[Member] = &[];
