use pancake_eval::*;
pub static PROTOTYPE: Intrinsic = Intrinsic::object(&[]);
