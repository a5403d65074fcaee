//! <https://tc39.es/ecma262/#sec-arraybuffer-objects> and
//! <https://tc39.es/ecma262/#sec-sharedarraybuffer-objects>, which differ in little but their names.

use std::sync::Arc;

use pancake_eval::{ArrayBuffer, Bytes, Call, Completion, Intrinsic, Member, Object, Thrown, Value, Vm, key};

use super::{MAX_BYTE_LENGTH, Span, detached};
use crate::SPECIES;

const SHARED: bool = true;
const UNSHARED: bool = false;

pub static ARRAY_BUFFER: Intrinsic =
    Intrinsic::constructor("ArrayBuffer", 1, construct::<UNSHARED>, &PROTOTYPE)
        .with_members(&[Member::method("isView", 1, is_view), SPECIES]);

pub static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::object("constructor", &ARRAY_BUFFER),
    Member::getter("byteLength", byte_length::<UNSHARED>),
    Member::method("slice", 2, slice::<UNSHARED>),
    Member::getter("maxByteLength", max_byte_length::<UNSHARED>),
    Member::getter("resizable", is_resizable::<UNSHARED>),
    Member::method("resize", 1, resize::<UNSHARED>),
    Member::method("transfer", 0, |vm, call| transfer(vm, call, true)),
    Member::method("transferToFixedLength", 0, |vm, call| transfer(vm, call, false)),
    Member::getter("detached", |vm, call| Ok(this::<UNSHARED>(vm, call)?.is_detached().into())),
    Member::tag("ArrayBuffer"),
]);

pub static SHARED_ARRAY_BUFFER: Intrinsic =
    Intrinsic::constructor("SharedArrayBuffer", 1, construct::<SHARED>, &SHARED_PROTOTYPE)
        .with_members(&[SPECIES]);

pub static SHARED_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::object("constructor", &SHARED_ARRAY_BUFFER),
    Member::getter("byteLength", byte_length::<SHARED>),
    Member::method("slice", 2, slice::<SHARED>),
    Member::getter("maxByteLength", max_byte_length::<SHARED>),
    Member::getter("growable", is_resizable::<SHARED>),
    Member::method("grow", 1, resize::<SHARED>),
    Member::tag("SharedArrayBuffer"),
]);

fn class_name(is_shared: bool) -> &'static str {
    if is_shared { "SharedArrayBuffer" } else { "ArrayBuffer" }
}

/// The payload of what is known to be a buffer.
pub(super) fn state(buffer: &Object) -> &ArrayBuffer {
    buffer.payload().expect("the object was made as, or checked to be, a buffer")
}

#[cold]
pub(super) fn allocation_failed(vm: &Vm) -> Thrown {
    vm.range_error("Array buffer allocation failed")
}

fn create(vm: &Vm, prototype: &Object, length: u64, max: Option<u64>, is_shared: bool) -> Completion<Object> {
    let capacity = usize::try_from(max.unwrap_or(length)).ok().filter(|&size| size as u64 <= MAX_BYTE_LENGTH);
    let capacity = capacity.ok_or_else(|| allocation_failed(vm))?;
    vm.make_room(length as usize)?;
    let reserve = || Bytes::new(length as usize, capacity);
    let after_collecting = || {
        vm.collect_garbage();
        reserve()
    };
    let bytes = reserve().or_else(after_collecting).ok_or_else(|| allocation_failed(vm))?;
    Ok(Object::with_payload(Some(prototype), ArrayBuffer::new(Arc::new(bytes), is_shared, max.is_some())))
}

fn check_max(vm: &Vm, length: u64, max: Option<u64>) -> Completion<()> {
    if max.is_some_and(|max| length > max) {
        Err(vm.range_error("Invalid array buffer max length"))
    } else {
        Ok(())
    }
}

/// An `ArrayBuffer` of zeroes, which is resizable if it has a `max`.
pub fn allocate(vm: &Vm, length: u64, max: Option<u64>) -> Completion<Object> {
    check_max(vm, length, max)?;
    create(vm, &vm.intrinsic(&PROTOTYPE), length, max, UNSHARED)
}

fn construct<const IS_SHARED: bool>(vm: &Vm, call: Call) -> Completion<Value> {
    let new_target = vm.require_new(call)?;
    let length = vm.to_index(call.arg(0), "array buffer length")?;
    let max = call.arg(1).as_object().map(|options| vm.get(options, key!("maxByteLength"))).transpose()?;
    let max = max.filter(|max| !max.is_undefined());
    let max = max.map(|max| vm.to_index(&max, "array buffer max length")).transpose()?;
    check_max(vm, length, max)?;
    let prototype =
        vm.prototype_from_constructor(new_target, if IS_SHARED { &SHARED_PROTOTYPE } else { &PROTOTYPE })?;
    create(vm, &prototype, length, max, IS_SHARED).map(Value::from)
}

fn is_view(_: &Vm, call: Call) -> Completion<Value> {
    Ok(Span::of_view(call.arg(0)).is_some().into())
}

fn this<'a, const IS_SHARED: bool>(vm: &Vm, call: Call<'a>) -> Completion<&'a ArrayBuffer> {
    let buffer = call.this().payload::<ArrayBuffer>().filter(|buffer| buffer.is_shared == IS_SHARED);
    buffer.ok_or_else(|| vm.incompatible_receiver(call, class_name(IS_SHARED)))
}

/// The length of a buffer that must not be detached.
fn attached_length(vm: &Vm, call: Call, buffer: &ArrayBuffer) -> Completion<u64> {
    if buffer.is_detached() {
        Err(detached(vm, call, "ArrayBuffer.prototype"))
    } else {
        Ok(buffer.bytes.len() as u64)
    }
}

fn byte_length<const IS_SHARED: bool>(vm: &Vm, call: Call) -> Completion<Value> {
    Ok(this::<IS_SHARED>(vm, call)?.bytes.len().into())
}

fn max_byte_length<const IS_SHARED: bool>(vm: &Vm, call: Call) -> Completion<Value> {
    let buffer = this::<IS_SHARED>(vm, call)?;
    Ok(if buffer.is_detached() { 0 } else { buffer.bytes.capacity() }.into())
}

fn is_resizable<const IS_SHARED: bool>(vm: &Vm, call: Call) -> Completion<Value> {
    Ok(this::<IS_SHARED>(vm, call)?.is_resizable.into())
}

fn resize<const IS_SHARED: bool>(vm: &Vm, call: Call) -> Completion<Value> {
    let buffer = this::<IS_SHARED>(vm, call)?;
    if !buffer.is_resizable {
        return Err(vm.incompatible_receiver(call, class_name(IS_SHARED)));
    }
    let length = vm.to_index(call.arg(0), "array buffer length")?;
    let present = attached_length(vm, call, buffer)?;
    if length > present && length <= buffer.bytes.capacity() as u64 {
        vm.make_room((length - present) as usize)?;
        pancake_eval::charge((length - present) as usize);
    }
    if length > buffer.bytes.capacity() as u64 || (IS_SHARED && !buffer.bytes.grow(length as usize)) {
        return Err(vm.range_error(format!("Invalid array buffer length: {length}")));
    }
    if !IS_SHARED {
        buffer.bytes.resize(length as usize);
    }
    Ok(Value::UNDEFINED)
}

/// <https://tc39.es/ecma262/#sec-arraybuffer.prototype.slice>
fn slice<const IS_SHARED: bool>(vm: &Vm, call: Call) -> Completion<Value> {
    let source = this::<IS_SHARED>(vm, call)?;
    let length = attached_length(vm, call, source)?;
    let start = vm.relative_index(call.arg(0), length, 0)?;
    let count = vm.relative_index(call.arg(1), length, length)?.saturating_sub(start);
    let usual = if IS_SHARED { &SHARED_ARRAY_BUFFER } else { &ARRAY_BUFFER };
    let species = vm.species_constructor(&vm.to_object(call.this())?, usual)?;
    let result = vm.construct(species.as_value(), &[count.into()])?;

    let refuse = |what| Err(vm.type_error(format!("{} subclass returned {what}", class_name(IS_SHARED))));
    let Some(target) = result.payload::<ArrayBuffer>().filter(|target| target.is_shared == IS_SHARED) else {
        return refuse("an incompatible object");
    };
    if Arc::ptr_eq(&source.bytes, &target.bytes) {
        return refuse("this from species constructor");
    } else if attached_length(vm, call, target)? < count {
        return refuse("a buffer that is too short");
    }
    let count = count.min(attached_length(vm, call, source)?.saturating_sub(start));
    if count > 0 {
        target.bytes.copy_from(0, &source.bytes, start as usize, count as usize);
    }
    Ok(result.into())
}

/// <https://tc39.es/ecma262/#sec-arraybuffercopyanddetach>
fn transfer(vm: &Vm, call: Call, stays_resizable: bool) -> Completion<Value> {
    let source = this::<UNSHARED>(vm, call)?;
    let length = match call.arg(0) {
        absent if absent.is_undefined() => source.bytes.len() as u64,
        length => vm.to_index(length, "array buffer length")?,
    };
    let count = length.min(attached_length(vm, call, source)?);
    let max = (stays_resizable && source.is_resizable).then(|| source.bytes.capacity() as u64);
    let result = allocate(vm, length, max)?;
    state(&result).bytes.copy_from(0, &source.bytes, 0, count as usize);
    source.detach();
    Ok(result.into())
}
