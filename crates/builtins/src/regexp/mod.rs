use pancake_eval::*;
pub(crate) const GLOBALS: &[Member] = &[];
pub(crate) fn create_literal(vm: &Vm, _pattern: &JsString, _flags: &JsString) -> Completion<Object> {
    Ok(vm.new_object())
}
pub(crate) fn copy_literal(_vm: &Vm, literal: &Object) -> Object {
    literal.clone()
}
