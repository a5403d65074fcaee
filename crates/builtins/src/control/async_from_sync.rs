use pancake_eval::*;
pub(crate) fn create(vm: &Vm, _iterator: &Object, _next: &Value) -> Object {
    vm.new_object()
}
