use pancake_eval::*;
pub static PROTOTYPE: Intrinsic = Intrinsic::object(&[]).with_null_prototype();
