//! The ways to make a `Buffer`.

use pancake_builtins::binary::{MAX_BYTE_LENGTH, Span, array_buffer};
use pancake_eval::{
    ArrayBuffer, Call, Completion, ElementType, Member, Object, TypedArray, Value, Vm, WellKnown, key,
};

use super::{ANY, Encoding, PROTOTYPE, bytes, index_or, new_buffer, out_of_bounds, part, require_bytes};
use crate::api::method;
use crate::errors::{invalid_type, out_of_range};

pub const STATICS: &[Member] = &[
    method("from", 3, |vm, call| from(vm, call.arg(0), call.arg(1), call.arg(2)).map(Value::from)),
    method("copyBytesFrom", 3, copy_bytes_from),
    method("of", 0, |vm, call| from_list(vm, &vm.new_array(call.args().iter().cloned())).map(Value::from)),
    method("alloc", 3, allocate_filled),
    method("allocUnsafe", 1, allocate_unfilled),
    method("allocUnsafeSlow", 1, allocate_unfilled),
    method("concat", 2, concat),
];

pub fn view(vm: &Vm, memory: &Object, offset: usize, length: Option<usize>) -> Object {
    TypedArray::create(&vm.intrinsic(&PROTOTYPE), ElementType::Uint8, memory, offset, length)
}

pub fn zeroes(vm: &Vm, length: u64) -> Completion<Object> {
    Ok(view(vm, &array_buffer::allocate(vm, length, None)?, 0, Some(length as usize)))
}

fn state(buffer: &Object) -> &TypedArray {
    buffer.as_typed_array().expect("this module made it")
}

/// The old `Buffer(size)` and `Buffer(value)`, with or without `new`.
pub fn construct(vm: &Vm, call: Call) -> Completion<Value> {
    let buffer = match call.arg(0).as_number() {
        Some(_) => sized(vm, call.arg(0))?,
        None => from(vm, call.arg(0), call.arg(1), call.arg(2))?,
    };
    Ok(buffer.into())
}

fn sized(vm: &Vm, size: &Value) -> Completion<Object> {
    match size.as_number() {
        Some(length) if (0.0..=MAX_BYTE_LENGTH as f64).contains(&length) => zeroes(vm, length as u64),
        Some(_) => Err(out_of_range(vm, "size", &format!(">= 0 && <= {MAX_BYTE_LENGTH}"), size)),
        None => Err(invalid_type(vm, "size", "of type number", size)),
    }
}

/// It is zeroed all the same.
pub fn allocate_unfilled(vm: &Vm, call: Call) -> Completion<Value> {
    sized(vm, call.arg(0)).map(Value::from)
}

fn allocate_filled(vm: &Vm, call: Call) -> Completion<Value> {
    let buffer = sized(vm, call.arg(0))?;
    if !call.arg(1).is_undefined() && state(&buffer).length() != Some(0) {
        let pattern = bytes::pattern(vm, call.arg(1), call.arg(2))?;
        bytes::repeat(Span::of_array(state(&buffer)), &pattern);
    }
    Ok(buffer.into())
}

fn from(vm: &Vm, value: &Value, second: &Value, third: &Value) -> Completion<Object> {
    if let Some(text) = value.as_string() {
        let encoding = if second.as_string().is_some() { Encoding::of(vm, second)? } else { Encoding::Utf8 };
        return new_buffer(vm, &encoding.encode(text));
    }
    if let Some(object) = value.as_object().filter(|object| !object.is_callable()) {
        if let Some(memory) = object.payload() {
            return over_memory(vm, object, memory, second, third);
        }
        if let Some(source) = super::as_bytes(value) {
            return joined(vm, &[source], source.length);
        }
        if let Some(method) = vm.get_method(value, key!("valueOf"))? {
            let inner = vm.call(&method, value, &[])?;
            if !inner.strict_equals(value) && (inner.is_object() || inner.as_string().is_some()) {
                vm.check_stack()?;
                return from(vm, &inner, second, third);
            }
        }
        if !vm.get(object, key!("length"))?.is_undefined() || super::Span::of_view(value).is_some() {
            return from_list(vm, object);
        }
        if vm.get(object, key!("type"))?.strict_equals(&"Buffer".into())
            && let Some(data) = vm.get(object, key!("data"))?.as_object().filter(|data| data.is_array())
        {
            return from_list(vm, data);
        }
        if let Some(method) = vm.get_method(value, WellKnown::ToPrimitive.key())? {
            let text = vm.call(&method, value, &["string".into()])?;
            if text.as_string().is_some() {
                return from(vm, &text, second, third);
            }
        }
    }
    let expected = "of type string or an instance of Buffer, ArrayBuffer, or Array or an Array-like Object";
    Err(invalid_type(vm, "first argument", expected, value))
}

fn from_list(vm: &Vm, list: &Object) -> Completion<Object> {
    let length = vm.get(list, key!("length"))?.as_number().unwrap_or(0.0) as u64;
    let buffer = zeroes(vm, length)?;
    for index in 0..length {
        vm.poll()?;
        state(&buffer)
            .set_element(index as usize, &vm.to_element(ElementType::Uint8, &vm.get_index(list, index)?)?);
    }
    Ok(buffer)
}

fn over_memory(
    vm: &Vm,
    object: &Object,
    memory: &ArrayBuffer,
    offset: &Value,
    length: &Value,
) -> Completion<Object> {
    let offset = vm.to_integer(offset)?;
    let length =
        (!length.is_undefined()).then(|| vm.to_integer(length)).transpose()?.map(|length| length as usize);
    if memory.is_detached() {
        return Err(vm.type_error("Cannot perform Construct on a detached ArrayBuffer"));
    }
    let room = memory.bytes.len().checked_sub(offset as usize).filter(|_| offset >= 0.0);
    let room = room.ok_or_else(|| out_of_bounds(vm, Some("offset")))?;
    if length.is_some_and(|length| length > room) {
        return Err(out_of_bounds(vm, Some("length")));
    }
    Ok(view(vm, object, offset as usize, length.or((!memory.is_resizable).then_some(room))))
}

/// The parts end to end, cut or padded to the length.
fn joined(vm: &Vm, parts: &[Span], length: usize) -> Completion<Object> {
    let (buffer, mut filled) = (zeroes(vm, length as u64)?, 0);
    for source in parts {
        let count = source.length.min(length - filled);
        state(&buffer).bytes().copy_from(filled, source.bytes, source.offset, count);
        filled += count;
    }
    Ok(buffer)
}

fn concat(vm: &Vm, call: Call) -> Completion<Value> {
    if !vm.is_array(call.arg(0))? {
        return Err(invalid_type(vm, "list", "an instance of Array", call.arg(0)));
    }
    let list = vm.iterable_to_list(call.arg(0))?;
    let span = |(index, item)| {
        super::as_bytes(item).map_or_else(|| require_bytes(vm, &format!("list[{index}]"), item), Ok)
    };
    let parts = list.iter().enumerate().map(span).collect::<Completion<Vec<_>>>()?;
    let length = index_or(vm, "length", call.arg(1), ANY, parts.iter().map(|part| part.length).sum())?;
    joined(vm, &parts, if parts.is_empty() { 0 } else { length }).map(Value::from)
}

fn copy_bytes_from(vm: &Vm, call: Call) -> Completion<Value> {
    let array = call.arg(0).as_object().and_then(|array| array.as_typed_array());
    let array = array.ok_or_else(|| invalid_type(vm, "view", "an instance of TypedArray", call.arg(0)))?;
    let start = index_or(vm, "offset", call.arg(1), ANY, 0)?;
    let end = start + index_or(vm, "length", call.arg(2), ANY, ANY)?;
    let source =
        part(Span::of_array(array), start * array.element_type.size(), end * array.element_type.size());
    joined(vm, &[source], source.length).map(Value::from)
}
