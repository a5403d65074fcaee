use pancake_eval::*;
pub static ERROR: Intrinsic = Intrinsic::object(&[]);
pub static PROTOTYPE: Intrinsic = Intrinsic::object(&[]);
pub static RANGE_ERROR_PROTOTYPE: Intrinsic = Intrinsic::object(&[]);
pub static REFERENCE_ERROR_PROTOTYPE: Intrinsic = Intrinsic::object(&[]);
pub static SUPPRESSED_ERROR_PROTOTYPE: Intrinsic = Intrinsic::object(&[]);
pub static SYNTAX_ERROR_PROTOTYPE: Intrinsic = Intrinsic::object(&[]);
pub static TYPE_ERROR_PROTOTYPE: Intrinsic = Intrinsic::object(&[]);
pub static URI_ERROR_PROTOTYPE: Intrinsic = Intrinsic::object(&[]);
