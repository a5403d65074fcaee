//! Arrays as text.

use std::cell::RefCell;

use pancake_eval::{Call, Completion, JsString, Object, StringBuilder, Value, Vm, key, number};

use super::elements::{Elements, Flavor};
use crate::fundamental::object_prototype;

thread_local! {
    /// The arrays being joined. As in every engine, one that contains itself is empty the second time.
    static JOINING: RefCell<Vec<Object>> = const { RefCell::new(Vec::new()) };
}

/// Joins the elements, each of which `convert` first makes ready for `ToString`.
fn join_with(
    vm: &Vm,
    this: &Elements,
    separator: &JsString,
    convert: impl Fn(Value) -> Completion<Value>,
) -> Completion<Value> {
    if this.length == 0 || JOINING.with_borrow(|joining| joining.contains(&this.object)) {
        return Ok(JsString::empty().into());
    }
    vm.check_string_length((this.length - 1).saturating_mul(separator.len() as u64))?;
    JOINING.with_borrow_mut(|joining| joining.push(this.object.clone()));
    let text = write_elements(vm, this, separator, convert);
    JOINING.with_borrow_mut(Vec::pop);
    text?.finish(vm).map(Value::from)
}

fn write_elements(
    vm: &Vm,
    this: &Elements,
    separator: &JsString,
    convert: impl Fn(Value) -> Completion<Value>,
) -> Completion<StringBuilder> {
    let (mut text, mut index) = (StringBuilder::new(), 0);
    while index < this.length {
        let (value, mut next) = (this.get(vm, index)?, index + 1);
        if value.is_nullish() {
            next = this.first_possible(next);
        } else {
            let value = convert(value)?;
            match value.as_number() {
                Some(value) => number::with_text(value, |digits| text.push_str(digits)),
                None => text.push(&vm.to_string(&value)?),
            }
        }
        if !separator.is_empty() {
            (index..next.min(this.length - 1)).for_each(|_| text.push(separator));
        }
        text.check(vm)?;
        index = next;
    }
    Ok(text)
}

fn comma() -> JsString {
    JsString::from_unit(b','.into())
}

pub(crate) fn join<F: Flavor>(vm: &Vm, call: Call) -> Completion<Value> {
    let this = F::elements(vm, call)?;
    let separator = if call.arg(0).is_undefined() { comma() } else { vm.to_string(call.arg(0))? };
    join_with(vm, &this, &separator, Ok)
}

pub(crate) fn to_locale_string<F: Flavor>(vm: &Vm, call: Call) -> Completion<Value> {
    let locales_and_options = [call.arg(0).clone(), call.arg(1).clone()];
    let localize = |value| vm.call_method(&value, key!("toLocaleString"), &locales_and_options);
    join_with(vm, &F::elements(vm, call)?, &comma(), localize)
}

pub(super) fn to_string(vm: &Vm, call: Call) -> Completion<Value> {
    let array = vm.to_object(call.this())?;
    let join = vm.get(&array, key!("join"))?;
    if join.is_callable() {
        vm.call_with(&join, array.as_value(), [])
    } else {
        object_prototype::to_string(vm, call)
    }
}
