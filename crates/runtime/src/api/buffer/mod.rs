//! `Buffer` and `node:buffer`.
//!
//! A buffer is a `Uint8Array` with another prototype, and has its `ArrayBuffer` to itself. Converting
//! an argument can shrink or detach that, so a [`Span`] is taken after the last conversion.

mod bytes;
mod create;
mod encoding;
mod numbers;
mod text;

use pancake_builtins::binary::{MAX_BYTE_LENGTH, Span, new_uint8_array, typed_array};
use pancake_eval::{
    Attributes, Call, Completion, ElementType, ErrorKind, Intrinsic, MAX_STRING_LENGTH, Member, Object,
    Thrown, Value, Vm,
};

pub use self::create::zeroes;
pub use self::encoding::{Encoding, check_text_length, utf8};
use super::class::{export, lacking};
use super::method;
use crate::errors::{invalid_type, throw_coded};
use crate::modules::layer::lazy;

const UINT8_ARRAY: &typed_array::Class = typed_array::class(ElementType::Uint8);

pub static GLOBALS: &[Member] =
    &[Member::object("Buffer", &BUFFER), export("atob", &ATOB), export("btoa", &BTOA)];

static ATOB: Intrinsic = Intrinsic::function("atob", 1, encoding::atob);
static BTOA: Intrinsic = Intrinsic::function("btoa", 1, encoding::btoa);

pub static MODULE: Intrinsic = Intrinsic::object(&[
    export("Buffer", &BUFFER),
    method("SlowBuffer", 1, create::allocate_unfilled),
    method("transcode", 3, text::transcode),
    method("isUtf8", 1, |vm, call| Ok(str::from_utf8(&input(vm, call)?).is_ok().into())),
    method("isAscii", 1, |vm, call| Ok(input(vm, call)?.is_ascii().into())),
    Member::constant("kMaxLength", MAX_BYTE_LENGTH as f64).with(Attributes::ALL),
    Member::constant("kStringMaxLength", MAX_STRING_LENGTH as f64).with(Attributes::ALL),
    export("btoa", &BTOA),
    export("atob", &ATOB),
    export("constants", &CONSTANTS),
    Member::constant("INSPECT_MAX_BYTES", 50.0).with(Attributes::ALL),
    lacking("resolveObjectURL"),
    lazy!(pub "Blob" from "web/blob"),
    lazy!(pub "File" from "web/blob"),
]);

static CONSTANTS: Intrinsic = Intrinsic::object(&[
    Member::constant("MAX_LENGTH", MAX_BYTE_LENGTH as f64).with(Attributes::ENUMERABLE),
    Member::constant("MAX_STRING_LENGTH", MAX_STRING_LENGTH as f64).with(Attributes::ENUMERABLE),
]);

pub static BUFFER: Intrinsic = Intrinsic::constructor("Buffer", 3, create::construct, &PROTOTYPE)
    .with_members(&[
        Member::constant("poolSize", 8192.0).with(Attributes::ALL),
        Member::group(create::STATICS),
        method("isBuffer", 1, |vm, call| Ok(is_buffer(vm, call.arg(0))?.into())),
        method("compare", 2, bytes::compare_two),
        method("isEncoding", 1, |_, call| Ok(Encoding::named(call.arg(0)).is_some().into())),
        method("byteLength", 2, text::byte_length),
    ])
    .extending(UINT8_ARRAY.constructor);

pub static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::object("constructor", &BUFFER),
    Member::group(numbers::METHODS),
    Member::group(text::METHODS),
    Member::group(bytes::METHODS),
])
.extending(UINT8_ARRAY.prototype);

/// A `Buffer` with a copy of the bytes.
pub fn new_buffer(vm: &Vm, bytes: &[u8]) -> Completion<Object> {
    new_uint8_array(vm, Some(&vm.intrinsic(&PROTOTYPE)), bytes)
}

/// Text in the encoding, or with none, a `Buffer`.
pub fn text_or_buffer(vm: &Vm, bytes: &[u8], encoding: Option<Encoding>) -> Completion<Value> {
    match encoding {
        Some(encoding) => encoding.decode(vm, bytes).map(Value::from),
        None => new_buffer(vm, bytes).map(Value::from),
    }
}

/// The bytes of an argument that is a string, a typed array or a `DataView`.
pub fn require_data(vm: &Vm, name: &str, value: &Value, encoding: Encoding) -> Completion<Vec<u8>> {
    match (value.as_string(), Span::of_view(value)) {
        (Some(text), _) => Ok(encoding.encode(text).into_owned()),
        (_, Some(span)) => span.to_vec(vm),
        _ => Err(invalid_type(
            vm,
            name,
            "of type string or an instance of Buffer, TypedArray, or DataView",
            value,
        )),
    }
}

pub fn is_buffer(vm: &Vm, value: &Value) -> Completion<bool> {
    value.as_object().map_or(Ok(false), |object| vm.inherits_from(object, &vm.intrinsic(&PROTOTYPE)))
}

/// The bytes from `start` to `end`, as far as there are any.
pub fn part(span: Span, start: usize, end: usize) -> Span {
    let end = end.min(span.length);
    let start = start.min(end);
    Span { offset: span.offset + start, length: end - start, ..span }
}

/// Writes as much as the target has room for, since it may have shrunk while the bytes were fetched.
pub fn write_into(target: &Value, start: usize, bytes: &[u8]) {
    if let Some(span) = Span::of(target).map(|span| part(span, start, start + bytes.len())) {
        span.write(&bytes[..span.length]);
    }
}

fn as_bytes(value: &Value) -> Option<Span<'_>> {
    let array = value.as_object()?.as_typed_array()?;
    (array.element_type == ElementType::Uint8).then(|| Span::of_array(array))
}

fn require_bytes<'a>(vm: &Vm, name: &str, value: &'a Value) -> Completion<Span<'a>> {
    as_bytes(value).ok_or_else(|| invalid_type(vm, name, "an instance of Buffer or Uint8Array", value))
}

#[inline]
fn this<'a>(vm: &Vm, call: Call<'a>) -> Completion<Span<'a>> {
    Span::of_view(call.this())
        .ok_or_else(|| throw_coded(vm, ErrorKind::Type, "ERR_INVALID_ARG_TYPE", "argument must be a buffer"))
}

fn input(vm: &Vm, call: Call) -> Completion<Vec<u8>> {
    let refuse =
        || invalid_type(vm, "input", "an instance of ArrayBuffer, Buffer, or TypedArray", call.arg(0));
    Span::of(call.arg(0)).ok_or_else(refuse)?.to_vec(vm)
}

#[cold]
fn out_of_bounds(vm: &Vm, name: Option<&str>) -> Thrown {
    let message = match name {
        Some(name) => format!("\"{name}\" is outside of buffer bounds"),
        None => "Attempt to access memory outside buffer bounds".into(),
    };
    throw_coded(vm, ErrorKind::Range, "ERR_BUFFER_OUT_OF_BOUNDS", message)
}

/// An argument that must be a whole number from 0 to `most`, or be left out.
pub fn index_or(vm: &Vm, name: &str, value: &Value, most: usize, default: usize) -> Completion<usize> {
    if value.is_undefined() {
        return Ok(default);
    }
    Ok(crate::errors::require_integer(vm, name, value, 0..=most as i64)? as usize)
}

/// The `most` of an index that is clamped afterwards.
const ANY: usize = crate::errors::MAX_SAFE_INTEGER as usize;
