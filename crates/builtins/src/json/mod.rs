use pancake_eval::*;
pub(crate) const GLOBALS: &[Member] = &[];
