use pancake_eval::*;
pub static PROTOTYPE: Intrinsic = Intrinsic::object(&[]);

/// What an iterator over a collection yields.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum IterationKind {
    Keys,
    Values,
    Entries,
}

/// The payload of the `this` of a built-in iterator's `next`.
#[inline]
pub(crate) fn receiver<'a, T: Payload>(vm: &Vm, this: &'a Value, class: &str) -> Completion<&'a T> {
    this.payload().ok_or_else(|| {
        vm.type_error(format!(
            "Method {class}.prototype.next called on incompatible receiver {}",
            vm.describe(this)
        ))
    })
}
