//! Array buffers and typed arrays, as far as the evaluator needs them to read and write elements.

use std::cell::Cell;
use std::sync::Arc;

use super::{Family, Shape};
use crate::heap::{CellKind, ObjectCell, Raw, charge};
use crate::{
    Attributes, Bytes, Completion, Descriptor, ElementType, Exotic, Field, Key, Object, Payload, Property,
    Trace, Tracer, Value, Vm, Word, number, trace_fields,
};

/// The payload of an `ArrayBuffer` or a `SharedArrayBuffer`.
pub struct ArrayBuffer {
    pub bytes: Arc<Bytes>,
    pub is_shared: bool,
    /// Its `maxByteLength` is the capacity of the bytes.
    pub is_resizable: bool,
    is_detached: Cell<bool>,
}

impl Trace for ArrayBuffer {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.count(self.bytes.len());
    }
}

impl Payload for ArrayBuffer {}

impl ArrayBuffer {
    pub fn new(bytes: Arc<Bytes>, is_shared: bool, is_resizable: bool) -> ArrayBuffer {
        charge(bytes.capacity());
        ArrayBuffer { bytes, is_shared, is_resizable, is_detached: Cell::new(false) }
    }

    pub fn is_detached(&self) -> bool {
        self.is_detached.get()
    }

    /// Leaves it, and so all its views, with no bytes.
    pub fn detach(&self) {
        self.is_detached.set(true);
        self.bytes.abandon();
    }
}

/// The payload of a typed array.
pub struct TypedArray {
    pub element_type: ElementType,
    /// Whether it follows the length of a resizable buffer. `fixed_length` is then 0.
    is_tracking: bool,
    fixed_length: usize,
    byte_offset: usize,
    byte_end: usize,
    bytes: Arc<Bytes>,
    buffer: Field<Object>,
}

trace_fields!(TypedArray { buffer });

impl Payload for TypedArray {
    fn exotic(&self) -> Option<&dyn Exotic> {
        Some(self)
    }
}

impl ElementType {
    /// The bits to store for a number, or for a BigInt in a BigInt type.
    #[inline]
    pub fn encode(self, value: &Value) -> u64 {
        match value.as_number() {
            Some(number) => self.encode_number(number),
            None => value.as_big_int().map_or(0, |value| number::big_int_to_bits(value)),
        }
    }

    #[inline(always)]
    fn encode_number(self, number: f64) -> u64 {
        match self {
            ElementType::Uint8Clamped => (number.round_ties_even() as u8).into(),
            ElementType::Float16 => number::to_float16_bits(number).into(),
            ElementType::Float32 => (number as f32).to_bits().into(),
            ElementType::Float64 => number.to_bits(),
            _ => number::to_int32(number) as u64,
        }
    }

    /// The value of an element's bits.
    #[inline]
    pub fn decode(self, bits: u64) -> Value {
        self.decode_word(bits).root()
    }

    #[inline(always)]
    fn decode_word(self, bits: u64) -> Raw {
        match self {
            ElementType::Int8 => Raw::int((bits as i8).into()),
            ElementType::Uint8 | ElementType::Uint8Clamped => Raw::int((bits as u8).into()),
            ElementType::Int16 => Raw::int((bits as i16).into()),
            ElementType::Uint16 => Raw::int((bits as u16).into()),
            ElementType::Int32 => Raw::int(bits as i32),
            ElementType::Uint32 => Raw::unsigned(bits as u32),
            ElementType::Float16 => Raw::number(number::from_float16_bits(bits as u16)),
            ElementType::Float32 => Raw::foreign_double(f32::from_bits(bits as u32).into()),
            ElementType::Float64 => Raw::foreign_double(f64::from_bits(bits)),
            ElementType::BigInt64 => Value::from(num_bigint::BigInt::from(bits as i64)).into_raw(),
            ElementType::BigUint64 => Value::from(num_bigint::BigInt::from(bits)).into_raw(),
        }
    }
}

impl TypedArray {
    /// A view of `buffer`, which has an [`ArrayBuffer`] payload, from an aligned offset. With no
    /// length, it tracks the buffer's.
    pub fn create(
        prototype: &Object,
        of: ElementType,
        buffer: &Object,
        offset: usize,
        length: Option<usize>,
    ) -> Object {
        assert!(offset.is_multiple_of(of.size()));
        let byte_end = length.unwrap_or(0).checked_mul(of.size()).and_then(|bytes| bytes.checked_add(offset));
        let array = TypedArray {
            element_type: of,
            is_tracking: length.is_none(),
            fixed_length: length.unwrap_or(0),
            byte_offset: offset,
            byte_end: byte_end.expect("the view was checked against its buffer"),
            bytes: buffer.payload::<ArrayBuffer>().expect("a view is of a buffer").bytes.clone(),
            buffer: Field::new(buffer),
        };
        let shape = Shape::root(prototype.word(), Family::Indexed, 0);
        ObjectCell::create_with_payload(CellKind::TypedArray, shape, array).handle()
    }

    pub fn buffer(&self) -> Object {
        self.buffer.get()
    }

    fn buffer_state(&self) -> Option<&ArrayBuffer> {
        self.buffer.raw().as_object()?.payload()
    }

    pub fn bytes(&self) -> &Bytes {
        &self.bytes
    }

    pub fn byte_offset(&self) -> usize {
        self.byte_offset
    }

    pub fn is_length_tracking(&self) -> bool {
        self.is_tracking
    }

    /// The number of elements, or `None` if it is detached or out of bounds.
    #[inline]
    pub fn length(&self) -> Option<usize> {
        let available = self.bytes.len();
        if self.byte_end > available || (available == 0 && self.buffer_state()?.is_detached()) {
            return None;
        }
        Some(if self.is_tracking {
            (available - self.byte_offset) / self.element_type.size()
        } else {
            self.fixed_length
        })
    }

    /// The length, if it is fixed, small and within the buffer.
    #[inline(always)]
    pub(crate) fn quick_length(&self) -> Option<Raw> {
        let is_plain = !self.is_tracking && self.byte_end <= self.bytes.len();
        i32::try_from(self.fixed_length).ok().filter(|_| is_plain).map(Raw::int)
    }

    /// An element of a fixed-length array of the everyday types, or else `None`.
    #[inline(always)]
    pub(crate) fn try_to_read(&self, index: usize) -> Option<Raw> {
        let element = self.bytes.view_element(self.byte_offset..self.byte_end, index, self.fixed_length)?;
        Some(match self.element_type {
            ElementType::Int8 => ElementType::Int8.decode_word(element.read::<u8>().into()),
            ElementType::Uint8 | ElementType::Uint8Clamped => {
                ElementType::Uint8.decode_word(element.read::<u8>().into())
            }
            ElementType::Int16 => ElementType::Int16.decode_word(element.read::<u16>().into()),
            ElementType::Uint16 => ElementType::Uint16.decode_word(element.read::<u16>().into()),
            ElementType::Int32 => ElementType::Int32.decode_word(element.read::<u32>().into()),
            ElementType::Uint32 => ElementType::Uint32.decode_word(element.read::<u32>().into()),
            ElementType::Float32 => ElementType::Float32.decode_word(element.read::<u32>().into()),
            ElementType::Float64 => ElementType::Float64.decode_word(element.read()),
            _ => return None,
        })
    }

    /// As `try_to_read`, for storing a number that needs no rounding to an integer.
    #[inline(always)]
    pub(crate) fn try_to_write(&self, index: usize, value: Raw) -> Option<()> {
        let element = self.bytes.view_element(self.byte_offset..self.byte_end, index, self.fixed_length)?;
        match self.element_type {
            ElementType::Int8 | ElementType::Uint8 => element.write(value.as_int()? as u8),
            ElementType::Uint8Clamped => element.write(value.as_int()?.clamp(0, 255) as u8),
            ElementType::Int16 | ElementType::Uint16 => element.write(value.as_int()? as u16),
            ElementType::Int32 | ElementType::Uint32 => element.write(value.as_int()?),
            ElementType::Float32 => element.write(value.as_number()? as f32),
            ElementType::Float64 => element.write(value.as_number()?),
            _ => return None,
        }
        Some(())
    }

    fn offset_of(&self, index: usize) -> Option<usize> {
        (index < self.length()?).then(|| self.byte_offset + index * self.element_type.size())
    }

    pub(crate) fn read(&self, index: usize) -> Raw {
        let load =
            |offset| self.bytes.load(offset, self.element_type.size(), std::sync::atomic::Ordering::Relaxed);
        let slowly = || self.offset_of(index).and_then(load).map(|bits| self.element_type.decode_word(bits));
        self.try_to_read(index).or_else(slowly).unwrap_or(Raw::UNDEFINED)
    }

    /// An element, or `undefined` if the index is not valid.
    #[inline]
    pub fn element(&self, index: usize) -> Value {
        self.read(index).root()
    }

    /// Stores what [`Vm::to_element`] gave, if the index is valid.
    #[inline]
    pub fn set_element(&self, index: usize, value: &Value) {
        if self.try_to_write(index, value.word()).is_none()
            && let Some(offset) = self.offset_of(index)
        {
            let bits = self.element_type.encode(value);
            self.bytes.store(offset, self.element_type.size(), bits, std::sync::atomic::Ordering::Relaxed);
        }
    }

    fn has_index(&self, index: usize) -> bool {
        self.offset_of(index).is_some()
    }
}

impl Vm {
    /// `ToBigInt` or `ToNumber`, whichever the type holds.
    #[inline]
    pub fn to_element(&self, of: ElementType, value: &Value) -> Completion<Value> {
        Ok(if of.is_big_int() { self.to_big_int(value)?.into() } else { self.to_number(value)?.into() })
    }
}

/// The index of a key that is the text of a number; `usize::MAX` if that can be no valid one.
///
/// <https://tc39.es/ecma262/#sec-canonicalnumericindexstring>
fn numeric_index(key: &Key) -> Option<usize> {
    if let Some(index) = key.as_index() {
        return Some(index as usize);
    }
    let name = key.as_name()?;
    let number = number::from_string(name.units());
    let is_canonical = *name == *"-0" || number::with_text(number, |text| *name == *text);
    is_canonical.then_some(if number > 0.0 && number.fract() == 0.0 { number as usize } else { usize::MAX })
}

/// <https://tc39.es/ecma262/#sec-typedarray-exotic-objects>
impl Exotic for TypedArray {
    fn is_numeric_only(&self) -> bool {
        true
    }

    fn prevent_extensions(&self, _: &Vm, object: &Object) -> Completion<bool> {
        let can_shrink = self.buffer_state().is_some_and(|buffer| buffer.is_resizable && !buffer.is_shared);
        let is_fixed = !self.is_tracking && !can_shrink;
        if is_fixed {
            object.ordinary_prevent_extensions();
        }
        Ok(is_fixed)
    }

    fn get_own_property(&self, _: &Vm, object: &Object, key: &Key) -> Completion<Option<Property>> {
        let Some(index) = numeric_index(key) else { return Ok(object.ordinary_get_own(key)) };
        Ok(self.has_index(index).then(|| Property::data(self.element(index), Attributes::ALL)))
    }

    fn define_own_property(&self, vm: &Vm, object: &Object, key: &Key, new: &Descriptor) -> Completion<bool> {
        let Some(index) = numeric_index(key) else { return Ok(object.ordinary_define_own(key, new)) };
        let restricts = [new.configurable, new.enumerable, new.writable].contains(&Some(false));
        if !self.has_index(index) || restricts || new.is_accessor() {
            return Ok(false);
        }
        if let Some(value) = &new.value {
            self.set_element(index, &vm.to_element(self.element_type, value)?);
        }
        Ok(true)
    }

    fn has_property(&self, vm: &Vm, object: &Object, key: &Key) -> Completion<bool> {
        numeric_index(key)
            .map_or_else(|| vm.ordinary_has_property(object, key), |index| Ok(self.has_index(index)))
    }

    fn get(&self, vm: &Vm, object: &Object, key: &Key, receiver: &Value) -> Completion<Value> {
        numeric_index(key)
            .map_or_else(|| vm.ordinary_get(object, key, receiver), |index| Ok(self.element(index)))
    }

    fn set(&self, vm: &Vm, object: &Object, key: &Key, value: &Value, receiver: &Value) -> Completion<bool> {
        match numeric_index(key) {
            Some(index) if receiver.word() == object.word() => {
                self.set_element(index, &vm.to_element(self.element_type, value)?);
                Ok(true)
            }
            Some(index) if !self.has_index(index) => Ok(true),
            _ => vm.ordinary_set(object, key, value, receiver),
        }
    }

    fn delete(&self, _: &Vm, object: &Object, key: &Key) -> Completion<bool> {
        Ok(numeric_index(key).map_or_else(|| object.ordinary_delete(key), |index| !self.has_index(index)))
    }

    fn own_keys(&self, vm: &Vm, object: &Object) -> Completion<Vec<Key>> {
        vm.keys_after_indices(self.length().unwrap_or(0), object)
    }
}
