//! The methods that change an array in place, but for `sort`.

use std::ops::Range;

use pancake_eval::{Call, Completion, DenseArray, Value, Vm};

use super::copy::extract;
use super::elements::{Arrays, Elements, Flavor, check_length, has_room, set_length};

#[inline]
fn dense_this(call: Call<'_>) -> Option<DenseArray<'_>> {
    call.this().as_object()?.as_dense_array()
}

/// Puts `items` in the place of `range`, moves what follows, and gives the new length.
fn replace(vm: &Vm, this: &Elements, range: Range<u64>, items: &[Value]) -> Completion<Value> {
    let (tail, after_items) = (this.length - range.end, range.start + items.len() as u64);
    let length = check_length(vm, after_items + tail)?;
    if let Some(array) = this.dense() {
        vm.check_list_length(length as usize)?;
        array.splice(range.start as u32..range.end as u32, items);
        return Ok(length.into());
    }
    if after_items != range.end {
        this.copy_within(vm, range.end, after_items, tail, after_items < range.end)?;
    }
    let mut vacated = length..this.length;
    while let Some(index) = vacated.next_back() {
        this.put(vm, index, None)?;
        vacated.end = this.end_of_possible(vacated.end);
    }
    (range.start..).zip(items).try_for_each(|(index, item)| this.put(vm, index, Some(item)))?;
    set_length(vm, &this.object, length)?;
    Ok(length.into())
}

pub(super) fn push(vm: &Vm, call: Call) -> Completion<Value> {
    let items = call.args();
    if let Some(array) = dense_this(call).filter(|&array| has_room(array, items.len() as u64)) {
        items.iter().for_each(|item| array.push(item));
        return Ok(array.len().into());
    }
    let this = Arrays::elements(vm, call)?;
    replace(vm, &this, this.length..this.length, items)
}

pub(super) fn unshift(vm: &Vm, call: Call) -> Completion<Value> {
    replace(vm, &Arrays::elements(vm, call)?, 0..0, call.args())
}

pub(super) fn pop(vm: &Vm, call: Call) -> Completion<Value> {
    if let Some(array) = dense_this(call) {
        return Ok(array.pop().unwrap_or_default());
    }
    let this = Arrays::elements(vm, call)?;
    take_first(vm, &this, this.length.saturating_sub(1)..this.length)
}

pub(super) fn shift(vm: &Vm, call: Call) -> Completion<Value> {
    let this = Arrays::elements(vm, call)?;
    take_first(vm, &this, 0..this.length.min(1))
}

/// Removes a range of at most one element, and gives that element.
fn take_first(vm: &Vm, this: &Elements, range: Range<u64>) -> Completion<Value> {
    let value = if range.is_empty() { Value::UNDEFINED } else { this.get(vm, range.start)? };
    replace(vm, this, range, &[])?;
    Ok(value)
}

/// The elements that the arguments of `splice` or `toSpliced` remove.
pub(super) fn spliced_range(vm: &Vm, call: Call, length: u64) -> Completion<Range<u64>> {
    let start = vm.relative_index(call.arg(0), length, 0)?;
    let count = match call.args() {
        [] => 0,
        [_] => length,
        [_, count, ..] => vm.to_length(count)?,
    };
    Ok(start..length.min(start + count))
}

pub(super) fn splice(vm: &Vm, call: Call) -> Completion<Value> {
    let this = Arrays::elements(vm, call)?;
    let (range, items) = (spliced_range(vm, call, this.length)?, call.args_from(2));
    check_length(vm, this.length - (range.end - range.start) + items.len() as u64)?;
    let removed = extract(vm, &this, range.clone())?;
    replace(vm, &this, range, items)?;
    Ok(removed)
}

pub(super) fn reverse(vm: &Vm, call: Call) -> Completion<Value> {
    let this = Arrays::elements(vm, call)?;
    if let Some(array) = this.dense() {
        array.reverse();
        return Ok(this.object.into());
    }
    let mut rest = 0..this.length / 2;
    while let Some(lower) = rest.next() {
        let upper = this.length - 1 - lower;
        let first = vm.get_index_if_present(&this.object, lower)?;
        let last = vm.get_index_if_present(&this.object, upper)?;
        if first.is_some() || last.is_some() {
            this.put(vm, lower, last.as_ref())?;
            this.put(vm, upper, first.as_ref())?;
        } else {
            vm.poll()?;
            rest.start = this.first_possible(rest.start).min(this.length - this.end_of_possible(upper));
        }
    }
    Ok(this.object.into())
}

pub(super) fn fill(vm: &Vm, call: Call) -> Completion<Value> {
    let (this, value) = (Arrays::elements(vm, call)?, call.arg(0));
    let start = vm.relative_index(call.arg(1), this.length, 0)?;
    let end = vm.relative_index(call.arg(2), this.length, this.length)?;
    if let Some(array) = this.dense() {
        (start as u32..end as u32).for_each(|index| array.set(index, value));
    } else {
        if this.object.is_array() {
            vm.check_list_length(end.saturating_sub(start) as usize)?;
        }
        (start..end).try_for_each(|index| this.put(vm, index, Some(value)))?;
    }
    Ok(this.object.into())
}

pub(super) fn copy_within(vm: &Vm, call: Call) -> Completion<Value> {
    let this = Arrays::elements(vm, call)?;
    let to = vm.relative_index(call.arg(0), this.length, 0)?;
    let from = vm.relative_index(call.arg(1), this.length, 0)?;
    let end = vm.relative_index(call.arg(2), this.length, this.length)?;
    let count = end.saturating_sub(from).min(this.length - to);
    this.copy_within(vm, from, to, count, !(from < to && to < from + count))?;
    Ok(this.object.into())
}
