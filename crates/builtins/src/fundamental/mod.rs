use pancake_eval::*;
pub mod boolean;
pub mod error;
pub mod function;
pub mod global;
pub mod object;
pub mod symbol;
pub(crate) const GLOBALS: &[Member] = &[Member::object("Boolean", &boolean::BOOLEAN)];
