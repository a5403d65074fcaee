//! The ways to make a typed array.

use pancake_eval::{ArrayBuffer, Call, Completion, ElementType, Object, TypedArray, Value, Vm, WellKnown};

use super::mutate::{copy_elements, put_all};
use super::{class, put, require_same_content, state};
use crate::array::elements::Elements;
use crate::binary::{MAX_BYTE_LENGTH, array_buffer};

pub(super) fn refuse(vm: &Vm, _: Call) -> Completion<Value> {
    Err(vm.type_error("Abstract class TypedArray not directly constructable"))
}

fn allocate_with(vm: &Vm, prototype: &Object, of: ElementType, length: u64) -> Completion<Object> {
    if length > MAX_BYTE_LENGTH / of.size() as u64 {
        return Err(vm.range_error(format!("Invalid typed array length: {length}")));
    }
    let buffer = array_buffer::allocate(vm, length * of.size() as u64, None)?;
    Ok(TypedArray::create(prototype, of, &buffer, 0, Some(length as usize)))
}

/// An array of zeroes, with the usual prototype.
pub(super) fn allocate(vm: &Vm, of: ElementType, length: usize) -> Completion<Object> {
    allocate_with(vm, &vm.intrinsic(class(of).prototype), of, length as u64)
}

/// <https://tc39.es/ecma262/#sec-typedarray>
pub(super) fn construct(vm: &Vm, call: Call, of: ElementType) -> Completion<Value> {
    let new_target = vm.require_new(call)?;
    let prototype = || vm.prototype_from_constructor(new_target, class(of).prototype);
    let Some(source) = call.arg(0).as_object() else {
        let length = vm.to_index(call.arg(0), "typed array length")?;
        return allocate_with(vm, &prototype()?, of, length).map(Value::from);
    };
    let prototype = prototype()?;
    if source.payload::<ArrayBuffer>().is_some() {
        return view(vm, &prototype, of, source, call.arg(1), call.arg(2)).map(Value::from);
    }
    if let Some(source) = source.as_typed_array() {
        let length = constructed_length(vm, source)?;
        let array = allocate_with(vm, &prototype, of, length as u64)?;
        require_same_content(vm, of, source.element_type)?;
        copy_elements(vm, state(&array), 0, source, 0..length)?;
        return Ok(array.into());
    }
    let source = elements_of(vm, source.as_value())?;
    let array = allocate_with(vm, &prototype, of, source.length)?;
    put_all(vm, state(&array), 0, &source)?;
    Ok(array.into())
}

fn constructed_length(vm: &Vm, array: &TypedArray) -> Completion<usize> {
    array
        .length()
        .ok_or_else(|| vm.type_error("Cannot perform Construct on a detached or out-of-bounds ArrayBuffer"))
}

/// All that an iterable gives, or else the value as an array-like object.
fn elements_of(vm: &Vm, source: &Value) -> Completion<Elements> {
    // Looking up a plain array's method again is not observable, and lets it be read with no iterator.
    let array = source.as_object().filter(|array| array.as_dense_array().is_some());
    let values = if array
        .and_then(|array| array.peek(WellKnown::Iterator.key()))
        .is_some_and(|method| method.is_callable())
    {
        vm.iterable_to_list(source)?
    } else if let Some(method) = vm.get_method(source, WellKnown::Iterator.key())? {
        let mut values = Vec::new();
        let keep = |value| vm.check_list_length(values.len()).map(|()| values.push(value));
        vm.get_iterator_from_method(source, &method)?.for_each(vm, keep)?;
        values
    } else {
        return Elements::of(vm, &vm.to_object(source)?);
    };
    Elements::of(vm, &vm.new_array(values))
}

/// <https://tc39.es/ecma262/#sec-initializetypedarrayfromarraybuffer>
pub(super) fn view(
    vm: &Vm,
    prototype: &Object,
    of: ElementType,
    buffer: &Object,
    offset: &Value,
    length: &Value,
) -> Completion<Object> {
    let (state, size) = (array_buffer::state(buffer), of.size() as u64);
    let misaligned =
        |what| vm.range_error(format!("{what} of {} should be a multiple of {size}", class(of).name));
    let offset = vm.to_index(offset, "typed array offset")?;
    if !offset.is_multiple_of(size) {
        return Err(misaligned("start offset"));
    }
    let length = (!length.is_undefined()).then(|| vm.to_index(length, "typed array length")).transpose()?;
    if state.is_detached() {
        return Err(vm.type_error("Cannot perform Construct on a detached ArrayBuffer"));
    }
    let available = state.bytes.len() as u64;
    let length = match length {
        Some(length) if offset + length * size <= available => Some(length),
        Some(length) => return Err(vm.range_error(format!("Invalid typed array length: {length}"))),
        None if !state.is_resizable && !available.is_multiple_of(size) => {
            return Err(misaligned("byte length"));
        }
        None if offset > available => {
            return Err(vm.range_error(format!("Start offset {offset} is outside the bounds of the buffer")));
        }
        None => (!state.is_resizable).then(|| (available - offset) / size),
    };
    Ok(TypedArray::create(prototype, of, buffer, offset as usize, length.map(|length| length as usize)))
}

/// <https://tc39.es/ecma262/#sec-typedarraycreatefromctor>
pub(super) fn create_with(
    vm: &Vm,
    constructor: &Object,
    arguments: &[Value],
    least: u64,
) -> Completion<Object> {
    let result = vm.construct(constructor.as_value(), arguments)?;
    let array =
        result.as_typed_array().ok_or_else(|| vm.type_error("The constructor did not make a typed array"))?;
    if (constructed_length(vm, array)? as u64) < least {
        return Err(vm.type_error("Derived TypedArray constructor created an array which was too small"));
    }
    Ok(result)
}

/// The constructor for arrays derived from this one, or `None` if that is the usual one.
pub(super) fn species(vm: &Vm, exemplar: &Object) -> Completion<Option<Object>> {
    let usual = class(state(exemplar).element_type).constructor;
    let constructor = vm.species_constructor(exemplar, usual)?;
    Ok((constructor != vm.intrinsic(usual)).then_some(constructor))
}

/// <https://tc39.es/ecma262/#typedarray-species-create>
pub(super) fn species_create(vm: &Vm, exemplar: &Object, length: usize) -> Completion<Object> {
    let of = state(exemplar).element_type;
    let Some(constructor) = species(vm, exemplar)? else { return allocate(vm, of, length) };
    let result = create_with(vm, &constructor, &[length.into()], length as u64)?;
    require_same_content(vm, of, state(&result).element_type)?;
    Ok(result)
}

pub(super) fn of(vm: &Vm, call: Call) -> Completion<Value> {
    let (constructor, items) = (vm.require_constructor(call.this())?, call.args());
    let array = create_with(vm, constructor, &[items.len().into()], items.len() as u64)?;
    items.iter().enumerate().try_for_each(|(index, item)| put(vm, state(&array), index, item))?;
    Ok(array.into())
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.from>
pub(super) fn from(vm: &Vm, call: Call) -> Completion<Value> {
    let (constructor, map) = (vm.require_constructor(call.this())?, call.arg(1));
    if !map.is_undefined() {
        vm.require_callable(map)?;
    }
    let source = elements_of(vm, call.arg(0))?;
    let array = create_with(vm, constructor, &[source.length.into()], source.length)?;
    for index in 0..source.length {
        let mut value = source.get(vm, index)?;
        if !map.is_undefined() {
            value = vm.call_with(map, call.arg(2), [&value, &index.into()])?;
        }
        put(vm, state(&array), index as usize, &value)?;
    }
    Ok(array.into())
}
