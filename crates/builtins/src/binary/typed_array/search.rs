//! Searching by comparing bits, beside the plain path that arrays share.

use std::ops::Range;

use pancake_eval::{Call, Completion, TypedArray, Value, Vm};

use super::{BLOCK, TypedArrays, as_typed_array, is_float, offset_of, relative_index};
use crate::array::search;
use crate::index_or_minus_one;

fn find_word<T: bytemuck::Pod + Eq>(
    array: &TypedArray,
    range: Range<usize>,
    wanted: T,
    forwards: bool,
) -> Option<usize> {
    let (mut block, mut starts) = ([T::zeroed(); BLOCK], range.clone().step_by(BLOCK));
    loop {
        let start = if forwards { starts.next() } else { starts.next_back() }?;
        let block = &mut block[..BLOCK.min(range.end - start)];
        array.bytes().read(offset_of(array, start), bytemuck::cast_slice_mut(block));
        if block.contains(&wanted) {
            let mut matches = (0..block.len()).filter(|&index| block[index] == wanted);
            return if forwards { matches.next() } else { matches.next_back() }.map(|index| start + index);
        }
    }
}

/// The result of the search, if no JavaScript can run and only one pattern of bits can match.
fn search_bits(vm: &Vm, call: Call, forwards: bool) -> Option<Option<usize>> {
    let (array, wanted) = (as_typed_array(call.this())?, call.arg(0));
    let (of, length, number) = (array.element_type, array.length()?, wanted.as_number()?);
    if is_float(of) && (number == 0.0 || number.is_nan()) {
        return None;
    }
    let range = match call.args().get(1) {
        None => 0..length,
        Some(from) if forwards && from.as_number().is_some() => {
            relative_index(vm, from, length, 0).ok()?..length
        }
        Some(from) => 0..length.min(usize::try_from(from.as_int()?).ok()? + 1),
    };
    let bits = of.encode(wanted);
    Some(match of.size() {
        _ if !of.decode(bits).strict_equals(wanted) => None,
        1 => find_word(array, range, bits as u8, forwards),
        2 => find_word(array, range, bits as u16, forwards),
        4 => find_word(array, range, bits as u32, forwards),
        _ => find_word(array, range, bits, forwards),
    })
}

pub(super) fn includes(vm: &Vm, call: Call) -> Completion<Value> {
    match search_bits(vm, call, true) {
        Some(index) => Ok(index.is_some().into()),
        None => search::includes::<TypedArrays>(vm, call),
    }
}

pub(super) fn index_of(vm: &Vm, call: Call) -> Completion<Value> {
    match search_bits(vm, call, true) {
        Some(index) => Ok(index_or_minus_one(index)),
        None => search::index_of::<TypedArrays>(vm, call),
    }
}

pub(super) fn last_index_of(vm: &Vm, call: Call) -> Completion<Value> {
    match search_bits(vm, call, false) {
        Some(index) => Ok(index_or_minus_one(index)),
        None => search::last_index_of::<TypedArrays>(vm, call),
    }
}
