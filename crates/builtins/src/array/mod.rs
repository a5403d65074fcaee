use pancake_eval::*;
pub mod iterator;
pub(crate) const GLOBALS: &[Member] = &[];
pub static PROTOTYPE: Intrinsic = Intrinsic::object(&[]);
pub static VALUES: Intrinsic = Intrinsic::object(&[]);
