use pancake_eval::*;
pub static EVAL: Intrinsic = Intrinsic::object(&[]);
