//! `indexOf` and `includes` by comparing bits, beside the plain path that arrays share.

use std::ops::Range;

use pancake_eval::{Call, Completion, TypedArray, Value, Vm};

use super::{TypedArrays, as_typed_array, is_float, offset_of, relative_index};
use crate::array::search;

fn find_word<T: bytemuck::Pod + Eq>(array: &TypedArray, range: Range<usize>, wanted: T) -> Option<usize> {
    const BLOCK: usize = 64;
    let mut block = [T::zeroed(); BLOCK];
    range.clone().step_by(BLOCK).find_map(|start| {
        let block = &mut block[..BLOCK.min(range.end - start)];
        array.bytes().read(offset_of(array, start), bytemuck::cast_slice_mut(block));
        // With no early exit, this becomes vector instructions.
        let is_here = block.iter().fold(false, |found, &word| found | (word == wanted));
        is_here.then(|| Some(start + block.iter().position(|&word| word == wanted)?))?
    })
}

/// The result of the search, if no JavaScript can run and only one pattern of bits can match.
fn search_bits(vm: &Vm, call: Call) -> Option<Option<usize>> {
    let (array, wanted, from) = (as_typed_array(call.this())?, call.arg(0), call.arg(1));
    let (of, length, number) = (array.element_type, array.length()?, wanted.as_number()?);
    let has_many_patterns = is_float(of) && (number == 0.0 || number.is_nan());
    if has_many_patterns || !(from.is_undefined() || from.as_number().is_some()) {
        return None;
    }
    let (range, bits) = (relative_index(vm, from, length, 0).ok()?..length, of.encode(wanted));
    Some(match of.size() {
        _ if !of.decode(bits).strict_equals(wanted) => None,
        1 => find_word(array, range, bits as u8),
        2 => find_word(array, range, bits as u16),
        4 => find_word(array, range, bits as u32),
        _ => find_word(array, range, bits),
    })
}

pub(super) fn includes(vm: &Vm, call: Call) -> Completion<Value> {
    match search_bits(vm, call) {
        Some(index) => Ok(index.is_some().into()),
        None => search::includes::<TypedArrays>(vm, call),
    }
}

pub(super) fn index_of(vm: &Vm, call: Call) -> Completion<Value> {
    match search_bits(vm, call) {
        Some(index) => Ok(index.map_or(Value::from(-1), Value::from)),
        None => search::index_of::<TypedArrays>(vm, call),
    }
}
