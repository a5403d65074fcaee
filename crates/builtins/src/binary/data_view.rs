//! <https://tc39.es/ecma262/#sec-dataview-objects>

use std::sync::Arc;

use pancake_eval::ElementType::{self, *};
use pancake_eval::{
    ArrayBuffer, Bytes, Call, Completion, Field, Intrinsic, Member, Object, Payload, Value, Vm, trace_fields,
};

use super::array_buffer::state;
use super::{Span, detached};

pub static DATA_VIEW: Intrinsic = Intrinsic::constructor("DataView", 1, construct, &PROTOTYPE);

/// The `get` and `set` methods of each type.
macro_rules! accessors {
    ($($of:ident),*) => {
        &[$(
            Member::method(concat!("get", stringify!($of)), 1, |vm, call| get(vm, call, $of)),
            Member::method(concat!("set", stringify!($of)), 2, |vm, call| set(vm, call, $of)),
        )*]
    };
}

pub static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::object("constructor", &DATA_VIEW),
    Member::getter("buffer", |vm, call| Ok(this(vm, call)?.buffer().into())),
    Member::getter("byteLength", |vm, call| Ok(this(vm, call)?.valid_span(vm, call)?.length.into())),
    Member::getter("byteOffset", |vm, call| Ok(this(vm, call)?.valid_span(vm, call)?.offset.into())),
    Member::group(accessors![Int8, Uint8, Int16, Uint16, Int32, Uint32, BigInt64, BigUint64]),
    Member::group(accessors![Float16, Float32, Float64]),
    Member::tag("DataView"),
]);

pub struct DataView {
    buffer: Field<Object>,
    bytes: Arc<Bytes>,
    offset: usize,
    /// `None` if it follows the length of a resizable buffer.
    fixed_length: Option<usize>,
}

trace_fields!(DataView { buffer });

impl Payload for DataView {}

impl DataView {
    pub fn buffer(&self) -> Object {
        self.buffer.get()
    }

    /// `None` if it is detached or out of bounds.
    #[inline]
    fn length(&self) -> Option<usize> {
        let available = self.bytes.len().checked_sub(self.offset)?;
        let length = self.fixed_length.unwrap_or(available);
        (length <= available && (available > 0 || !state(&self.buffer()).is_detached())).then_some(length)
    }

    pub fn span(&self) -> Span<'_> {
        Span::new(&self.bytes, self.offset, self.length())
    }

    #[inline]
    fn valid_span(&self, vm: &Vm, call: Call) -> Completion<Span<'_>> {
        let length = self.length().ok_or_else(|| detached(vm, call, "DataView.prototype"))?;
        Ok(Span { bytes: &self.bytes, offset: self.offset, length })
    }

    /// Where in the buffer the `size` bytes at `index` are.
    #[inline]
    fn locate(&self, vm: &Vm, call: Call, index: u64, size: usize) -> Completion<usize> {
        if index + size as u64 > self.valid_span(vm, call)?.length as u64 {
            return Err(vm.range_error("Offset is outside the bounds of the DataView"));
        }
        Ok(self.offset + index as usize)
    }
}

fn construct(vm: &Vm, call: Call) -> Completion<Value> {
    let new_target = vm.require_new(call)?;
    let Some(object) = call.arg(0).as_object().filter(|object| object.payload::<ArrayBuffer>().is_some())
    else {
        return Err(vm.type_error("First argument to DataView constructor must be an ArrayBuffer"));
    };
    let (buffer, offset) = (state(object), vm.to_index(call.arg(1), "DataView offset")?);
    let room = || {
        if buffer.is_detached() {
            return Err(vm.type_error("Cannot perform DataView on a detached ArrayBuffer"));
        }
        let outside = || vm.range_error(format!("Start offset {offset} is outside the bounds of the buffer"));
        (buffer.bytes.len() as u64).checked_sub(offset).ok_or_else(outside)
    };
    let check = |length: Option<u64>, room| match length {
        Some(length) if length > room => Err(vm.range_error(format!("Invalid DataView length {length}"))),
        _ => Ok(()),
    };
    let room_at_first = room()?;
    let length = match call.arg(2) {
        absent if absent.is_undefined() => (!buffer.is_resizable).then_some(room_at_first),
        length => Some(vm.to_index(length, "DataView length")?),
    };
    check(length, room_at_first)?;
    let prototype = vm.prototype_from_constructor(new_target, &PROTOTYPE)?;
    check(length, room()?)?;
    let view = DataView {
        buffer: Field::new(object),
        bytes: buffer.bytes.clone(),
        offset: offset as usize,
        fixed_length: length.map(|length| length as usize),
    };
    Ok(Object::with_payload(Some(&prototype), view).into())
}

#[inline]
fn this<'a>(vm: &Vm, call: Call<'a>) -> Completion<&'a DataView> {
    vm.this_payload(call, "DataView")
}

#[inline(always)]
fn index_argument(vm: &Vm, call: Call) -> Completion<u64> {
    match call.arg(0).as_int() {
        Some(index @ 0..) => Ok(index as u64),
        _ => vm.to_index(call.arg(0), "DataView offset"),
    }
}

/// Converts between the bits of a value and the little-endian reading of its bytes.
#[inline(always)]
fn reorder(bits: u64, of: ElementType, is_little_endian: &Value) -> u64 {
    if is_little_endian.to_boolean() { bits } else { bits.swap_bytes() >> (64 - 8 * of.size()) }
}

/// <https://tc39.es/ecma262/#sec-getviewvalue>
#[inline(always)]
fn get(vm: &Vm, call: Call, of: ElementType) -> Completion<Value> {
    let (view, index, mut bytes) = (this(vm, call)?, index_argument(vm, call)?, [0; 8]);
    view.bytes.read(view.locate(vm, call, index, of.size())?, &mut bytes[..of.size()]);
    Ok(of.decode(reorder(u64::from_le_bytes(bytes), of, call.arg(1))))
}

/// <https://tc39.es/ecma262/#sec-setviewvalue>
#[inline(always)]
fn set(vm: &Vm, call: Call, of: ElementType) -> Completion<Value> {
    let (view, index) = (this(vm, call)?, index_argument(vm, call)?);
    let bytes = reorder(of.encode(&vm.to_element(of, call.arg(1))?), of, call.arg(2)).to_le_bytes();
    view.bytes.write(view.locate(vm, call, index, of.size())?, &bytes[..of.size()]);
    Ok(Value::UNDEFINED)
}
