use pancake_eval::*;
pub static ASYNC_FUNCTION_PROTOTYPE: Intrinsic = Intrinsic::object(&[]);
pub static GENERATOR_FUNCTION_PROTOTYPE: Intrinsic = Intrinsic::object(&[]);
pub static GENERATOR_PROTOTYPE: Intrinsic = Intrinsic::object(&[]);
pub static ASYNC_GENERATOR_FUNCTION_PROTOTYPE: Intrinsic = Intrinsic::object(&[]);
pub static ASYNC_GENERATOR_PROTOTYPE: Intrinsic = Intrinsic::object(&[]);
