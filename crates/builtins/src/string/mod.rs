use pancake_eval::*;
pub(crate) const GLOBALS: &[Member] = &[];
pub static PROTOTYPE: Intrinsic = Intrinsic::object(&[]);
