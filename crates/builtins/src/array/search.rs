//! The methods that look for one element.

use pancake_eval::{Call, Completion, Value, Vm};

use super::elements::{Elements, Flavor, absolute_index};
use crate::index_or_minus_one;

pub(crate) fn at<F: Flavor>(vm: &Vm, call: Call) -> Completion<Value> {
    let this = F::elements(vm, call)?;
    let index = absolute_index(vm.to_integer(call.arg(0))?, this.length);
    index.map_or(Ok(Value::UNDEFINED), |index| vm.get_index(&this.object, index))
}

/// The start of a forward search. `fromIndex` is not converted if there is nothing to search.
fn search_start(vm: &Vm, call: Call, this: &Elements) -> Completion<u64> {
    if this.length == 0 { Ok(0) } else { vm.relative_index(call.arg(1), this.length, 0) }
}

/// Whether a whole array can be compared with it between two safe points.
fn is_quick_to_compare(wanted: &Value) -> bool {
    wanted.as_string().is_none_or(|text| text.len() <= 256) && wanted.as_big_int().is_none()
}

pub(crate) fn includes<F: Flavor>(vm: &Vm, call: Call) -> Completion<Value> {
    let (this, wanted) = (F::elements(vm, call)?, call.arg(0));
    let mut rest = search_start(vm, call, &this)?..this.length;
    // Only for `NaN`, and for the `undefined` that a hole reads as, does it differ from `indexOf`.
    let is_ordinary = !wanted.is_undefined() && wanted.strict_equals(wanted);
    if let Some(array) = this.dense().filter(|_| is_ordinary && is_quick_to_compare(wanted)) {
        return Ok(array.index_of(wanted, rest.start as u32).is_some().into());
    }
    while let Some(index) = rest.next() {
        let value = this.get(vm, index)?;
        if value.same_value_zero(wanted) {
            return Ok(Value::TRUE);
        } else if value.is_undefined() {
            rest.start = this.first_possible(rest.start);
        }
    }
    Ok(Value::FALSE)
}

pub(crate) fn index_of<F: Flavor>(vm: &Vm, call: Call) -> Completion<Value> {
    let (this, wanted) = (F::elements(vm, call)?, call.arg(0));
    let mut rest = search_start(vm, call, &this)?..this.length;
    if let Some(array) = this.dense().filter(|_| is_quick_to_compare(wanted)) {
        return Ok(index_or_minus_one(array.index_of(wanted, rest.start as u32)));
    }
    while let Some((index, value)) = this.next_present(vm, &mut rest)? {
        if value.strict_equals(wanted) {
            return Ok(index.into());
        }
    }
    Ok((-1).into())
}

pub(crate) fn last_index_of<F: Flavor>(vm: &Vm, call: Call) -> Completion<Value> {
    let this = F::elements(vm, call)?;
    let mut rest = 0..this.length;
    if let Some(from) = call.args().get(1).filter(|_| this.length != 0) {
        let from = vm.to_integer(from)?;
        let last = if from < 0.0 { this.length as f64 + from } else { from };
        rest.end = this.length.min((last + 1.0) as u64);
    }
    while let Some((index, value)) = this.previous_present(vm, &mut rest)? {
        if value.strict_equals(call.arg(0)) {
            return Ok(index.into());
        }
    }
    Ok((-1).into())
}

/// <https://tc39.es/ecma262/#sec-findviapredicate>
fn find_match<F: Flavor>(vm: &Vm, call: Call, forwards: bool) -> Completion<(Option<u64>, Value)> {
    let this = F::with_callback(vm, call)?;
    let mut rest = 0..this.length;
    while let Some(index) = if forwards { rest.next() } else { rest.next_back() } {
        let value = vm.get_index(&this.object, index)?;
        if this.call_back(vm, call, index, &value)?.to_boolean() {
            return Ok((Some(index), value));
        }
    }
    Ok((None, Value::UNDEFINED))
}

pub(crate) fn find<F: Flavor>(vm: &Vm, call: Call) -> Completion<Value> {
    find_match::<F>(vm, call, true).map(|(_, value)| value)
}

pub(crate) fn find_index<F: Flavor>(vm: &Vm, call: Call) -> Completion<Value> {
    find_match::<F>(vm, call, true).map(|(index, _)| index_or_minus_one(index))
}

pub(crate) fn find_last<F: Flavor>(vm: &Vm, call: Call) -> Completion<Value> {
    find_match::<F>(vm, call, false).map(|(_, value)| value)
}

pub(crate) fn find_last_index<F: Flavor>(vm: &Vm, call: Call) -> Completion<Value> {
    find_match::<F>(vm, call, false).map(|(index, _)| index_or_minus_one(index))
}
