//! The methods that give a new typed array.

use pancake_eval::{Call, Completion, Object, TypedArray, Value, Vm};

use super::constructor::{allocate, create_with, species, species_create, view};
use super::mutate::{copy_elements, fill_range, reverse_elements};
use super::{
    TypedArrays, class, offset_of, put, relative_index, require_same_content, state, this, valid_length,
    valid_this,
};
use crate::array::elements::Flavor;
use crate::array::visit::visit_until;

/// A plain array of the same type and this length, with as many of the elements as there are.
pub(super) fn duplicate(vm: &Vm, source: &TypedArray, length: usize) -> Completion<Object> {
    let result = allocate(vm, source.element_type, length)?;
    copy_elements(vm, state(&result), 0, source, 0..length.min(source.length().unwrap_or(0)))?;
    Ok(result)
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.slice>
pub(super) fn slice(vm: &Vm, call: Call) -> Completion<Value> {
    let (source, length) = valid_this(vm, call)?;
    let start = relative_index(vm, call.arg(0), length, 0)?;
    let end = relative_index(vm, call.arg(1), length, length)?;
    let result = species_create(vm, &vm.to_object(call.this())?, end.saturating_sub(start))?;
    if start < end {
        let (target, range) = (state(&result), start..end.min(valid_length(vm, call, source)?));
        if std::ptr::eq(source.bytes(), target.bytes()) {
            // A species may be a view of the same buffer, and then reads see earlier writes.
            range
                .enumerate()
                .try_for_each(|(to, from)| copy_elements(vm, target, to, source, from..from + 1))?;
        } else {
            copy_elements(vm, target, 0, source, range)?;
        }
    }
    Ok(result.into())
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.subarray>
pub(super) fn subarray(vm: &Vm, call: Call) -> Completion<Value> {
    let source = this(vm, call)?;
    let (of, length) = (source.element_type, source.length().unwrap_or(0));
    let start = relative_index(vm, call.arg(0), length, 0)?;
    let tracks = source.is_length_tracking() && call.arg(1).is_undefined();
    let end = relative_index(vm, call.arg(1), length, length)?;
    let count = if tracks { Value::UNDEFINED } else { end.saturating_sub(start).into() };
    let (buffer, offset) = (source.buffer(), offset_of(source, start).into());
    let Some(constructor) = species(vm, &vm.to_object(call.this())?)? else {
        return view(vm, &vm.intrinsic(class(of).prototype), of, &buffer, &offset, &count).map(Value::from);
    };
    let result =
        create_with(vm, &constructor, &[buffer.into(), offset, count][..if tracks { 2 } else { 3 }], 0)?;
    require_same_content(vm, of, state(&result).element_type)?;
    Ok(result.into())
}

pub(super) fn map(vm: &Vm, call: Call) -> Completion<Value> {
    let this = TypedArrays::with_callback(vm, call)?;
    let result = species_create(vm, &this.object, this.length as usize)?;
    let target = state(&result);
    visit_until::<TypedArrays>(vm, call, &this, |index, _, mapped| {
        put(vm, target, index as usize, &mapped).map(|()| false)
    })?;
    Ok(result.into())
}

pub(super) fn filter(vm: &Vm, call: Call) -> Completion<Value> {
    let (this, mut kept) = (TypedArrays::with_callback(vm, call)?, Vec::new());
    visit_until::<TypedArrays>(vm, call, &this, |_, value, verdict| {
        vm.check_list_length(kept.len())?;
        kept.extend(verdict.to_boolean().then_some(value));
        Ok(false)
    })?;
    let result = species_create(vm, &this.object, kept.len())?;
    kept.iter().enumerate().try_for_each(|(index, value)| put(vm, state(&result), index, value))?;
    Ok(result.into())
}

pub(super) fn to_reversed(vm: &Vm, call: Call) -> Completion<Value> {
    let (source, length) = valid_this(vm, call)?;
    let result = duplicate(vm, source, length)?;
    reverse_elements(state(&result), length);
    Ok(result.into())
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.with>
pub(super) fn with(vm: &Vm, call: Call) -> Completion<Value> {
    let (source, length) = valid_this(vm, call)?;
    let relative = vm.to_integer(call.arg(0))?;
    let index = if relative < 0.0 { length as f64 + relative } else { relative };
    let value = vm.to_element(source.element_type, call.arg(1))?;
    let remaining = source.length().unwrap_or(0);
    if !(0.0..remaining as f64).contains(&index) {
        return Err(vm.range_error("Invalid typed array index"));
    }
    let result = duplicate(vm, source, length)?;
    if remaining < length {
        fill_range(
            state(&result),
            remaining..length,
            &vm.to_element(source.element_type, &Value::UNDEFINED)?,
        );
    }
    state(&result).set_element(index as usize, &value);
    Ok(result.into())
}
