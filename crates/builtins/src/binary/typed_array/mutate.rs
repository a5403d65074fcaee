//! The methods that change a typed array in place, but for `sort`.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use pancake_eval::{Call, Completion, ElementType, TypedArray, Value, Vm};

use super::copy::duplicate;
use super::{
    BLOCK, as_typed_array, is_float, offset_of, put, relative_index, require_same_content, state, this,
    valid_length, valid_this,
};
use crate::array::elements::Elements;

/// Whether converting an element leaves its bits as they are.
fn keeps_bits(from: ElementType, to: ElementType) -> bool {
    let clamps = (from, to) == (ElementType::Int8, ElementType::Uint8Clamped);
    from == to || (from.size() == to.size() && !is_float(from) && !is_float(to) && !clamps)
}

/// Copies elements that both arrays have room for. They may overlap only if their bits are kept.
pub(super) fn copy_elements(
    vm: &Vm,
    target: &TypedArray,
    at: usize,
    source: &TypedArray,
    range: Range<usize>,
) -> Completion<()> {
    if !keeps_bits(source.element_type, target.element_type) {
        for (to, from) in (at..).zip(range) {
            vm.poll()?;
            target.set_element(to, &source.element(from));
        }
    } else if !range.is_empty() {
        let count = range.len() * source.element_type.size();
        target.bytes().copy_from(
            offset_of(target, at),
            source.bytes(),
            offset_of(source, range.start),
            count,
        );
    }
    Ok(())
}

/// Converts and stores each element of an array-like object.
pub(super) fn put_all(vm: &Vm, target: &TypedArray, at: usize, source: &Elements) -> Completion<()> {
    (0..source.length).try_for_each(|index| put(vm, target, at + index as usize, &source.get(vm, index)?))
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.set>
pub(super) fn set(vm: &Vm, call: Call) -> Completion<Value> {
    let (target, offset) = (this(vm, call)?, vm.to_integer(call.arg(1))?);
    let out_of_bounds = || vm.range_error("offset is out of bounds");
    if offset < 0.0 {
        return Err(out_of_bounds());
    }
    let room = valid_length(vm, call, target)? as f64 - offset;
    let check = |length: u64| if length as f64 <= room { Ok(offset as usize) } else { Err(out_of_bounds()) };
    let Some(source) = as_typed_array(call.arg(0)) else {
        let source = Elements::of(vm, &vm.to_object(call.arg(0))?)?;
        return put_all(vm, target, check(source.length)?, &source).map(|()| Value::UNDEFINED);
    };
    let length = valid_length(vm, call, source)?;
    let at = check(length as u64)?;
    require_same_content(vm, source.element_type, target.element_type)?;
    if std::ptr::eq(source.bytes(), target.bytes()) && !keeps_bits(source.element_type, target.element_type) {
        copy_elements(vm, target, at, state(&duplicate(vm, source, length)?), 0..length)?;
    } else {
        copy_elements(vm, target, at, source, 0..length)?;
    }
    Ok(Value::UNDEFINED)
}

pub(super) fn copy_within(vm: &Vm, call: Call) -> Completion<Value> {
    let (array, length) = valid_this(vm, call)?;
    let to = relative_index(vm, call.arg(0), length, 0)?;
    let from = relative_index(vm, call.arg(1), length, 0)?;
    let count = relative_index(vm, call.arg(2), length, length)?.saturating_sub(from).min(length - to);
    if count > 0 {
        let count = count.min(valid_length(vm, call, array)?.saturating_sub(from.max(to)));
        copy_elements(vm, array, to, array, from..from + count)?;
    }
    Ok(call.this().clone())
}

/// Gives a converted value to elements that the array has.
pub(super) fn fill_range(array: &TypedArray, range: Range<usize>, value: &Value) {
    /// The pattern doubles up to this length, and is then copied from the cache.
    const LONGEST_PATTERN: usize = 16 << 10;
    if range.is_empty() {
        return;
    }
    let (bytes, size, start) = (array.bytes(), array.element_type.size(), offset_of(array, range.start));
    let (bits, total) = (array.element_type.encode(value), range.len() * size);
    if size == 1 || bits == 0 {
        return bytes.fill(start, total, bits as u8);
    }
    let mut filled = total.min(16 * size);
    for offset in (start..start + filled).step_by(size) {
        bytes.store(offset, size, bits, Relaxed);
    }
    while filled < total {
        let count = filled.min(total - filled).min(LONGEST_PATTERN);
        bytes.copy_from(start + filled, bytes, start, count);
        filled += count;
    }
}

pub(super) fn fill(vm: &Vm, call: Call) -> Completion<Value> {
    let (array, length) = valid_this(vm, call)?;
    let value = vm.to_element(array.element_type, call.arg(0))?;
    let start = relative_index(vm, call.arg(1), length, 0)?;
    let end = relative_index(vm, call.arg(2), length, length)?;
    fill_range(array, start..end.min(valid_length(vm, call, array)?), &value);
    Ok(call.this().clone())
}

fn reverse_words<T: bytemuck::Pod>(array: &TypedArray, length: usize) {
    let mut blocks = [[T::zeroed(); BLOCK]; 2];
    for done in (0..length / 2).step_by(BLOCK) {
        let count = BLOCK.min(length / 2 - done);
        let ends = [done, length - done - count].map(|index| offset_of(array, index));
        for (block, from) in blocks.iter_mut().zip(ends) {
            array.bytes().read(from, bytemuck::cast_slice_mut(&mut block[..count]));
            block[..count].reverse();
        }
        for (block, to) in blocks.iter().rev().zip(ends) {
            array.bytes().write(to, bytemuck::cast_slice(&block[..count]));
        }
    }
}

pub(super) fn reverse_elements(array: &TypedArray, length: usize) {
    match array.element_type.size() {
        1 => reverse_words::<u8>(array, length),
        2 => reverse_words::<u16>(array, length),
        4 => reverse_words::<u32>(array, length),
        _ => reverse_words::<u64>(array, length),
    }
}

pub(super) fn reverse(vm: &Vm, call: Call) -> Completion<Value> {
    let (array, length) = valid_this(vm, call)?;
    reverse_elements(array, length);
    Ok(call.this().clone())
}
