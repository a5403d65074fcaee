//! Binary data: buffers, typed arrays, `DataView` and `Atomics`.
//!
//! Any JavaScript can detach or shrink a buffer, and [`Bytes`] panics on a range that it does not
//! have. So a length is read again after the last conversion or callback, before bytes are touched.

pub mod array_buffer;
mod atomics;
pub mod data_view;
mod encoding;
pub mod typed_array;
mod waiting;

use pancake_eval::{
    ArrayBuffer, Bytes, Call, Completion, ElementType, Member, Object, Thrown, TypedArray, Value, Vm,
};

use self::data_view::DataView;

/// The most bytes that a buffer may have or grow to.
pub const MAX_BYTE_LENGTH: u64 = 1 << 33;

pub(crate) const GLOBALS: &[Member] = &[
    Member::object("ArrayBuffer", &array_buffer::ARRAY_BUFFER),
    Member::object("SharedArrayBuffer", &array_buffer::SHARED_ARRAY_BUFFER),
    Member::group(typed_array::GLOBALS),
    Member::object("DataView", &data_view::DATA_VIEW),
    Member::object("Atomics", &atomics::ATOMICS),
];

/// An `ArrayBuffer` with a copy of the bytes.
pub fn new_array_buffer(vm: &Vm, bytes: &[u8]) -> Completion<Object> {
    let buffer = array_buffer::allocate(vm, bytes.len() as u64, None)?;
    array_buffer::state(&buffer).bytes.write(0, bytes);
    Ok(buffer)
}

/// A `Uint8Array` with a copy of the bytes, and with the usual prototype unless one is given.
pub fn new_uint8_array(vm: &Vm, prototype: Option<&Object>, bytes: &[u8]) -> Completion<Object> {
    let (of, buffer) = (ElementType::Uint8, new_array_buffer(vm, bytes)?);
    let prototype = prototype.cloned().unwrap_or_else(|| vm.intrinsic(typed_array::class(of).prototype));
    Ok(TypedArray::create(&prototype, of, &buffer, 0, Some(bytes.len())))
}

/// The bytes that a buffer or a view covers. It is good until JavaScript next runs.
#[derive(Clone, Copy)]
pub struct Span<'a> {
    pub bytes: &'a Bytes,
    pub offset: usize,
    pub length: usize,
}

impl<'a> Span<'a> {
    /// `None` unless the value is a buffer, a typed array or a `DataView`. One that is detached or
    /// out of bounds covers nothing.
    pub fn of(value: &'a Value) -> Option<Span<'a>> {
        let whole = |buffer: &'a ArrayBuffer| Span::new(&buffer.bytes, 0, Some(buffer.bytes.len()));
        Span::of_view(value).or_else(|| value.payload().map(whole))
    }

    /// As `of`, for a typed array or a `DataView` alone.
    pub fn of_view(value: &'a Value) -> Option<Span<'a>> {
        let object = value.as_object()?;
        object.as_typed_array().map(Span::of_array).or_else(|| object.payload().map(DataView::span))
    }

    pub fn of_array(array: &'a TypedArray) -> Span<'a> {
        let length = array.length().map(|length| length * array.element_type.size());
        Span::new(array.bytes(), array.byte_offset(), length)
    }

    fn new(bytes: &'a Bytes, offset: usize, length: Option<usize>) -> Span<'a> {
        Span { bytes, offset: length.map_or(0, |_| offset), length: length.unwrap_or(0) }
    }

    /// A copy, or a RangeError if there is no memory for one.
    pub fn to_vec(self, vm: &Vm) -> Completion<Vec<u8>> {
        self.to_words(vm)
    }

    fn to_words<T: bytemuck::Pod>(self, vm: &Vm) -> Completion<Vec<T>> {
        let words = bytemuck::try_zeroed_vec(self.length / size_of::<T>());
        let mut words = words.map_err(|()| array_buffer::allocation_failed(vm))?;
        self.bytes.read(self.offset, bytemuck::cast_slice_mut(&mut words));
        Ok(words)
    }

    /// Overwrites the first bytes. Panics if there are more than it covers.
    pub fn write(self, source: &[u8]) {
        assert!(source.len() <= self.length);
        self.bytes.write(self.offset, source);
    }
}

/// The error for a method whose buffer is detached, or too short for its view.
#[cold]
fn detached(vm: &Vm, call: Call, owner: &str) -> Thrown {
    let name = call.callee().as_native().map(|method| method.name().to_string()).unwrap_or_default();
    let name = name.trim_start_matches("get ");
    vm.type_error(format!("Cannot perform {owner}.{name} on a detached or out-of-bounds ArrayBuffer"))
}
