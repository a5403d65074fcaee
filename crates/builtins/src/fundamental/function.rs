use pancake_eval::*;
pub static PROTOTYPE: Intrinsic = Intrinsic::object(&[]);
pub static HAS_INSTANCE: Intrinsic = Intrinsic::object(&[]);
pub static THROW_TYPE_ERROR: Intrinsic = Intrinsic::object(&[]);
