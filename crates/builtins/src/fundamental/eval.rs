//! <https://tc39.es/ecma262/#sec-eval-x>. The evaluator recognises a direct call by its identity.

use pancake_eval::Intrinsic;

pub static EVAL: Intrinsic = Intrinsic::function("eval", 1, |vm, call| vm.eval(call.arg(0)));
