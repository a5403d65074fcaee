//! An array-like object as the array methods see it: an object, and the length it had at the start.

use std::ops::Range;

use pancake_eval::number::MAX_SAFE_INTEGER;
use pancake_eval::{Call, Completion, DenseArray, MAX_DENSE_LENGTH, Object, Value, Vm, key};

/// What differs between a method of `Array.prototype` and its twin for typed arrays.
pub(crate) trait Flavor {
    /// Whether the methods with a callback pass over absent elements, or visit them as `undefined`.
    const SKIPS_HOLES: bool;

    /// Converts or validates `this`.
    fn object(vm: &Vm, call: Call) -> Completion<Object>;

    /// The length of what `object` gave.
    fn length(vm: &Vm, object: &Object) -> Completion<u64>;

    #[inline]
    fn elements(vm: &Vm, call: Call) -> Completion<Elements> {
        let object = Self::object(vm, call)?;
        Ok(Elements { length: Self::length(vm, &object)?, object })
    }

    /// As `elements`, for a method whose first argument is a callback.
    #[inline]
    fn with_callback(vm: &Vm, call: Call) -> Completion<Elements> {
        let elements = Self::elements(vm, call)?;
        vm.require_callable(call.arg(0))?;
        Ok(elements)
    }
}

/// Arrays, and any other object with a `length`.
pub(crate) struct Arrays;

impl Flavor for Arrays {
    const SKIPS_HOLES: bool = true;

    #[inline]
    fn object(vm: &Vm, call: Call) -> Completion<Object> {
        vm.to_object(call.this())
    }

    #[inline]
    fn length(vm: &Vm, object: &Object) -> Completion<u64> {
        vm.length_of_array_like(object)
    }
}

pub(crate) struct Elements {
    pub object: Object,
    pub length: u64,
}

/// Indices from here on are stored as names.
const INDEX_LIMIT: u64 = u32::MAX as u64;

impl Elements {
    pub fn of(vm: &Vm, object: &Object) -> Completion<Elements> {
        Ok(Elements { length: vm.length_of_array_like(object)?, object: object.clone() })
    }

    /// The object as a dense array, if it is one and still has its length.
    #[inline]
    pub fn dense(&self) -> Option<DenseArray<'_>> {
        self.object.as_dense_array().filter(|array| u64::from(array.len()) == self.length)
    }

    /// Reads an element. It is a safe point, so that loops need no other.
    #[inline]
    pub fn get(&self, vm: &Vm, index: u64) -> Completion<Value> {
        vm.poll()?;
        vm.get_index(&self.object, index)
    }

    /// Calls the callback of a method whose arguments are `(callback, thisArg)`.
    #[inline]
    pub fn call_back(&self, vm: &Vm, call: Call, index: u64, value: &Value) -> Completion<Value> {
        vm.call_with(call.arg(0), call.arg(1), [value, &index.into(), self.object.as_value()])
    }

    /// Takes the first element that is present off the front of `rest`.
    #[inline]
    pub fn next_present(&self, vm: &Vm, rest: &mut Range<u64>) -> Completion<Option<(u64, Value)>> {
        while let Some(index) = rest.next() {
            vm.poll()?;
            match vm.get_index_if_present(&self.object, index)? {
                Some(value) => return Ok(Some((index, value))),
                None => rest.start = self.first_possible(rest.start),
            }
        }
        Ok(None)
    }

    /// Takes the last element that is present off the back of `rest`.
    #[inline]
    pub fn previous_present(&self, vm: &Vm, rest: &mut Range<u64>) -> Completion<Option<(u64, Value)>> {
        while let Some(index) = rest.next_back() {
            vm.poll()?;
            match vm.get_index_if_present(&self.object, index)? {
                Some(value) => return Ok(Some((index, value))),
                None => rest.end = self.end_of_possible(rest.end),
            }
        }
        Ok(None)
    }

    /// The first index from `start` that is not known to be a hole.
    pub fn first_possible(&self, start: u64) -> u64 {
        if start >= INDEX_LIMIT || !self.object.has_stored_elements_only() {
            return start;
        }
        self.object.next_index(start as u32).map_or(INDEX_LIMIT, u64::from)
    }

    /// One past the last index before `end` that is not known to be a hole.
    pub fn end_of_possible(&self, end: u64) -> u64 {
        if end == 0 || end > INDEX_LIMIT || !self.object.has_stored_elements_only() {
            return end;
        }
        self.object.previous_index(end as u32 - 1).map_or(0, |index| u64::from(index) + 1)
    }

    /// Assigns an element, or deletes it if there is no value.
    pub fn put(&self, vm: &Vm, index: u64, value: Option<&Value>) -> Completion<()> {
        vm.poll()?;
        match value {
            Some(value) => vm.set(&self.object, &index.into(), value),
            None => vm.delete_or_throw(&self.object, &index.into()),
        }
    }

    /// Copies `count` elements, holes included, starting with the first or else with the last.
    pub fn copy_within(&self, vm: &Vm, from: u64, to: u64, count: u64, forwards: bool) -> Completion<()> {
        let mut rest = 0..count;
        while let Some(offset) = if forwards { rest.next() } else { rest.next_back() } {
            let value = vm.get_index_if_present(&self.object, from + offset)?;
            self.put(vm, to + offset, value.as_ref())?;
            // Copying a hole over a hole does nothing.
            if value.is_none() && forwards {
                let next = |base| self.first_possible(base + rest.start) - base;
                rest.start = next(from).min(next(to));
            } else if value.is_none() {
                let end = |base| self.end_of_possible(base + rest.end).saturating_sub(base);
                rest.end = end(from).max(end(to));
            }
        }
        Ok(())
    }
}

pub(super) fn set_length(vm: &Vm, object: &Object, length: u64) -> Completion<()> {
    match object.as_dense_array() {
        Some(array) if u64::from(array.len()) == length => Ok(()),
        _ => vm.set(object, key!("length"), &length.into()),
    }
}

/// Throws unless an array-like object can be this long.
pub(super) fn check_length(vm: &Vm, length: u64) -> Completion<u64> {
    if length <= MAX_SAFE_INTEGER { Ok(length) } else { Err(vm.type_error("Invalid array length")) }
}

/// Whether `count` more elements leave the array dense.
#[inline]
pub(super) fn has_room(array: DenseArray, count: u64) -> bool {
    u64::from(array.len()) + count < MAX_DENSE_LENGTH.into()
}

/// Where the argument of `at` or `with` points, if that is within `length`.
pub(crate) fn absolute_index(relative: f64, length: u64) -> Option<u64> {
    let index = if relative < 0.0 { length as f64 + relative } else { relative };
    (0.0..length as f64).contains(&index).then_some(index as u64)
}
