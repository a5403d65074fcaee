use pancake_eval::*;
pub static PROMISE: Intrinsic = Intrinsic::object(&[]);
pub static PROTOTYPE: Intrinsic = Intrinsic::object(&[]);
