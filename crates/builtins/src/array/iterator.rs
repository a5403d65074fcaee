use pancake_eval::*;
pub static PROTOTYPE: Intrinsic = Intrinsic::object(&[]);
pub static NEXT: Intrinsic = Intrinsic::object(&[]);
