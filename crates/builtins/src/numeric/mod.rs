use pancake_eval::*;
pub mod big_int;
pub mod number;
pub(crate) const GLOBALS: &[Member] = &[];
