//! How an object is laid out, and bounds-checked access to its slots and elements.
//!
//! Every object starts with an [`ObjectCell`]. What follows depends on its kind: inline property
//! slots, an array's first elements, a closure's code and captures, or a payload.
//! What the slots mean is left to [`crate::object`].

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::ops::Range;
use std::ptr::NonNull;

use super::cell::{self, TypeInfo, Typed};
use super::row::Row;
use super::{CellKind, Field, Header, Link, Raw, Trace, Tracer, record};
use crate::code::Code;
use crate::object::Shape;
use crate::{Attributes, Handle, NativeFunction, Payload, TypedArray};

pub(crate) mod flag {
    pub const NOT_EXTENSIBLE: u8 = 1;
    /// Dense elements are not configurable.
    pub const SEALED: u8 = 2;
    /// Dense elements are not writable.
    pub const FROZEN: u8 = 4;
    /// Elements are in a `Sparse`, and the dense length is 0.
    pub const SPARSE: u8 = 8;
    /// Some cache depends on this object's keys and on where its slots are.
    pub const WATCHED: u8 = 16;
    pub const READ_ONLY_LENGTH: u8 = 32;
    pub const CONSTRUCTOR: u8 = 64;
    /// As `Object.prototype` has.
    pub const FIXED_PROTOTYPE: u8 = 128;
}

pub(crate) const MAX_INLINE_SLOTS: u32 = 57;
const MAX_INLINE_ELEMENTS: u32 = 16;
const HEAD_WORDS: usize = size_of::<ObjectCell>() / 8;

/// The inline slots of the smallest cell that has room for `count`.
pub(crate) fn inline_capacity_for(count: u32) -> u8 {
    match count {
        0..=9 => count as u8 | 1,
        10..=13 => 13,
        14..=17 => 17,
        18..=25 => 25,
        26..=33 => 33,
        _ => MAX_INLINE_SLOTS as u8,
    }
}

/// The part of an object that all kinds share. [`Object`](crate::Object) dereferences to it.
#[repr(C)]
pub struct ObjectCell {
    pub(crate) header: Header,
    shape: Cell<Link<Shape>>,
    /// Property slots past the inline ones, all initialised.
    spill: Cell<Row>,
    /// The dense elements, or with `SPARSE` a boxed `RefCell<Sparse>`.
    elements: Cell<Row>,
}

/// Elements that are far apart or have unusual attributes.
#[derive(Default)]
pub(crate) struct Sparse {
    /// An array's `length`.
    pub length: u32,
    pub entries: BTreeMap<u32, (Field, Attributes)>,
}

#[repr(C)]
pub(crate) struct ClosureCell {
    pub object: ObjectCell,
    pub code: Link<Code>,
    /// The empty shape that `new` last gave an instance.
    pub instance_shape: Field<Option<Handle<Shape>>>,
}

#[repr(C)]
struct PayloadCell<T> {
    object: ObjectCell,
    typed: Typed<T>,
}

impl ObjectCell {
    /// A new cell with `extra` words after this part, which the caller fills.
    #[inline(always)]
    fn allocate<'a>(kind: CellKind, shape: Link<Shape>, inline: u8, extra: usize) -> &'a ObjectCell {
        let object = cell::allocate(HEAD_WORDS + extra).cast::<ObjectCell>();
        // SAFETY: the cell is new and large enough.
        unsafe {
            object.write(ObjectCell {
                header: Header::new(kind, 0, inline, 0),
                shape: Cell::new(shape),
                spill: Cell::new(Row::empty()),
                elements: Cell::new(Row::empty()),
            });
            &*object
        }
    }

    /// An object with the shape's inline slots, all `undefined`, and none spilled yet.
    #[inline]
    pub(crate) fn create<'a>(kind: CellKind, shape: Link<Shape>) -> &'a ObjectCell {
        #[inline(always)]
        fn sized<'a>(kind: CellKind, shape: Link<Shape>, slots: u8) -> &'a ObjectCell {
            let object = ObjectCell::allocate(kind, shape, slots, slots.into());
            object.inline_slots().iter().for_each(|slot| slot.set_raw(Raw::UNDEFINED));
            object
        }
        // Constant sizes let the choice of cell and the filling be unrolled.
        match shape.inline_capacity {
            1 => sized(kind, shape, 1),
            3 => sized(kind, shape, 3),
            5 => sized(kind, shape, 5),
            7 => sized(kind, shape, 7),
            slots => sized(kind, shape, slots),
        }
    }

    /// An empty array with room for `capacity` elements.
    #[inline]
    pub(crate) fn create_array<'a>(shape: Link<Shape>, capacity: u32) -> &'a ObjectCell {
        ObjectCell::create_list(CellKind::Array, shape, capacity)
    }

    /// As `create`, with room for `capacity` elements, in the same cell if they are few.
    #[inline]
    pub(crate) fn create_list<'a>(kind: CellKind, shape: Link<Shape>, capacity: u32) -> &'a ObjectCell {
        // An empty array is usually about to be pushed to.
        let capacity = if capacity == 0 { 4 } else { capacity.next_multiple_of(2) };
        let (slots, is_inline) = (shape.inline_capacity, capacity <= MAX_INLINE_ELEMENTS);
        let row_words = if is_inline { 1 + capacity as usize } else { 0 };
        let list = ObjectCell::allocate(kind, shape, slots, usize::from(slots) + row_words);
        list.inline_slots().iter().for_each(|slot| slot.set_raw(Raw::UNDEFINED));
        list.elements.set(match is_inline {
            // SAFETY: the room was just made, after the slots of the cell that owns the row.
            true => unsafe { Row::within(list.tail().add(slots.into()), capacity) },
            false => Row::allocate(0, capacity),
        });
        list
    }

    pub(crate) fn create_with_payload<'a, T: Payload>(
        kind: CellKind,
        shape: Link<Shape>,
        value: T,
    ) -> &'a Self {
        debug_assert!(kind >= CellKind::Native && shape.inline_capacity == 0);
        let info = &const { TypeInfo { as_payload: Some(|value| value.cast::<T>()), ..TypeInfo::of::<T>() } };
        let object = ObjectCell::allocate(kind, shape, 0, size_of::<Typed<T>>().div_ceil(8));
        // SAFETY: the room was just made.
        unsafe { object.tail().cast::<Typed<T>>().write(Typed { info, value }) };
        object
    }

    #[inline(always)]
    fn tail(&self) -> *mut Raw {
        (self.header.address() + size_of::<ObjectCell>()) as *mut Raw
    }

    #[inline(always)]
    pub(crate) fn raw(&self) -> Raw {
        Raw::from_object(self)
    }

    #[inline(always)]
    pub(crate) fn kind(&self) -> CellKind {
        self.header.kind
    }

    #[inline(always)]
    pub(crate) fn has_any(&self, flags: u8) -> bool {
        self.header.flags.get() & flags != 0
    }

    #[inline(always)]
    pub(crate) fn set_flags(&self, flags: u8) {
        debug_assert!(flags & flag::SPARSE == 0);
        self.header.flags.set(self.header.flags.get() | flags);
    }

    pub(crate) fn unwatch(&self) {
        self.header.flags.set(self.header.flags.get() & !flag::WATCHED);
    }

    #[inline(always)]
    pub(crate) fn shape(&self) -> Link<Shape> {
        self.shape.get()
    }

    /// The caller has reserved the shape's slots.
    #[inline(always)]
    pub(crate) fn set_shape(&self, shape: Link<Shape>) {
        debug_assert!(shape.inline_capacity == self.header.small.get());
        self.shape.set(shape);
    }

    #[inline(always)]
    fn typed(&self) -> Option<&Typed<()>> {
        // SAFETY: objects of these kinds have a payload.
        (self.kind() >= CellKind::Native).then(|| &unsafe { self.header.cast::<PayloadCell<()>>() }.typed)
    }

    /// The object's internal state, if it is a `T`.
    #[inline]
    pub fn payload<T: Payload>(&self) -> Option<&T> {
        self.typed()?.downcast()
    }

    pub fn any_payload(&self) -> Option<&dyn Payload> {
        let typed = self.typed()?;
        // SAFETY: the info describes the value that follows it.
        Some(unsafe { &*(typed.info.as_payload?)(typed.pointer()) })
    }

    #[inline(always)]
    pub fn as_native(&self) -> Option<&NativeFunction> {
        // SAFETY: this kind is given only to objects with this payload.
        (self.kind() == CellKind::Native)
            .then(|| &unsafe { self.header.cast::<PayloadCell<_>>() }.typed.value)
    }

    #[inline(always)]
    pub fn as_typed_array(&self) -> Option<&TypedArray> {
        let is_typed_array = self.kind() == CellKind::TypedArray;
        // SAFETY: this kind is given only to objects with this payload.
        is_typed_array.then(|| &unsafe { self.header.cast::<PayloadCell<_>>() }.typed.value)
    }

    #[inline(always)]
    pub(crate) fn as_closure(&self) -> Option<&ClosureCell> {
        // SAFETY: the kind gives the layout.
        (self.kind() == CellKind::Closure).then(|| unsafe { self.header.cast() })
    }

    #[inline(always)]
    fn inline_slots(&self) -> &[Field] {
        // SAFETY: the header counts the inline slots.
        unsafe { std::slice::from_raw_parts(self.tail().cast(), self.header.small.get().into()) }
    }

    #[inline(always)]
    fn spilled_slots(&self) -> &[Field] {
        let spill = self.spill.get();
        // SAFETY: the whole capacity is initialised. No caller holds the slice while adding a slot.
        unsafe { std::slice::from_raw_parts(spill.0.as_ptr(), spill.capacity() as usize) }
    }

    /// A property's slot, valid until a property is added.
    #[inline]
    pub(crate) fn slot(&self, index: u32) -> &Field {
        let inline = self.inline_slots();
        inline.get(index as usize).unwrap_or_else(|| &self.spilled_slots()[index as usize - inline.len()])
    }

    #[inline(always)]
    pub(super) fn spill_address(&self) -> usize {
        self.spill.get().words() as usize
    }

    #[inline(always)]
    pub(crate) fn has_spilled(&self) -> bool {
        self.spill.get() != Row::empty()
    }

    #[inline]
    pub(crate) fn reserve_slots(&self, count: u32) {
        let wanted = count.saturating_sub(self.header.small.get().into());
        let (old, used) = (self.spill.get(), self.spill.get().capacity());
        if wanted > used {
            let capacity = wanted.max(used * 2 + 1).max(3);
            // SAFETY: the new row is the larger, replaces the old, and is initialised to its end.
            unsafe {
                self.spill.set(old.moved(used, 0, capacity));
                fill(self.spill.get(), used..capacity, Raw::UNDEFINED);
            }
        }
    }

    #[inline(always)]
    pub(crate) fn dense_length(&self) -> u32 {
        self.header.length.get()
    }

    /// The dense elements, where a hole is `EMPTY`. Valid until their number changes.
    #[inline(always)]
    pub(crate) fn dense(&self) -> &[Field] {
        // SAFETY: the header counts the initialised elements.
        unsafe { std::slice::from_raw_parts(self.elements.get().0.as_ptr(), self.dense_length() as usize) }
    }

    /// Appends to elements that are not sparse.
    #[inline(always)]
    pub(crate) fn push_dense(&self, value: Raw) {
        assert!(!self.has_any(flag::SPARSE));
        let length = self.dense_length();
        if length == self.elements.get().capacity() {
            self.grow_dense(length + 1);
        }
        // SAFETY: there is room for one more.
        unsafe { self.elements.get().words().add(length as usize).write(value) };
        self.header.length.set(length + 1);
    }

    #[inline(never)]
    fn grow_dense(&self, wanted: u32) {
        let length = self.dense_length();
        let capacity = wanted.max(length.saturating_add(length / 2 + 8));
        // SAFETY: the new row is the larger, and replaces the old.
        self.elements.set(unsafe { self.elements.get().moved(length, 0, capacity) });
    }

    /// Replaces a range of elements that are not sparse with `count` holes, moving whichever side
    /// is shorter.
    pub(crate) fn splice_dense(&self, range: Range<u32>, count: u32) {
        let length = self.dense_length();
        assert!(!self.has_any(flag::SPARSE) && range.start <= range.end && range.end <= length);
        let growth = i64::from(count) - range.len() as i64;
        let new_length = u32::try_from(i64::from(length) + growth).expect("callers bound the length");
        let (before, after) = (range.start as usize, (length - range.end) as usize);
        let mut row = self.elements.get();
        // SAFETY: each branch first makes the room that it then moves the kept elements within, and
        // the row that results replaces the old.
        unsafe {
            if growth > 0 && before < after {
                if i64::from(row.front()) < growth {
                    row = row.moved(length, growth as u32 + length / 2, length + 4);
                }
                let old = row.words();
                row = row.advance(-growth);
                shift(old, row.words(), before);
            } else if growth < 0 && before < after {
                shift(row.words(), row.words().offset(-growth as isize), before);
                row = row.advance(-growth);
            } else if growth != 0 {
                if new_length > row.capacity() {
                    self.grow_dense(new_length);
                    row = self.elements.get();
                }
                shift(row.words().add(range.end as usize), row.words().add(before + count as usize), after);
            }
            fill(row, range.start..range.start + count, Raw::EMPTY);
            if growth < 0 && row.size() / 8 > new_length as usize * 4 + 256 {
                row = row.moved(new_length, 0, new_length * 2);
            }
        }
        self.elements.set(row);
        self.header.length.set(new_length);
    }

    /// Removes the last dense element.
    #[inline(always)]
    pub(crate) fn pop_dense(&self) -> Option<Raw> {
        let last = self.dense().last()?.raw();
        self.header.length.set(self.dense_length() - 1);
        Some(last)
    }

    #[inline]
    pub(crate) fn sparse(&self) -> Option<&RefCell<Sparse>> {
        // SAFETY: with this flag the pointer is the box's. No caller holds it across `set_sparse`.
        self.has_any(flag::SPARSE).then(|| unsafe { self.elements.get().0.cast().as_ref() })
    }

    /// Drops all elements, and starts again with sparse ones or with no dense ones.
    pub(crate) fn set_sparse(&self, sparse: Option<Sparse>) {
        // SAFETY: the pointer is replaced just below.
        unsafe { self.free_elements() };
        self.header.length.set(0);
        let flags = self.header.flags.get() & !flag::SPARSE;
        self.header.flags.set(if sparse.is_some() { flags | flag::SPARSE } else { flags });
        let boxed = |sparse| Row(NonNull::from(Box::leak(Box::new(RefCell::new(sparse)))).cast());
        self.elements.set(sparse.map_or_else(Row::empty, boxed));
    }

    /// # Safety
    /// The elements are not used again.
    #[inline(always)]
    unsafe fn free_elements(&self) {
        // SAFETY: the flag says which of the two the pointer is.
        unsafe {
            if self.has_any(flag::SPARSE) {
                drop(Box::from_raw(self.elements.get().words().cast::<RefCell<Sparse>>()));
            } else {
                self.elements.get().free();
            }
        }
    }

    #[inline]
    pub(super) fn trace(&self, tracer: &mut Tracer) {
        tracer.count(size_of::<ObjectCell>() + size_of_val(self.inline_slots()) + self.spill.get().size());
        self.shape().trace(tracer);
        self.inline_slots().trace(tracer);
        self.spilled_slots().trace(tracer);
        if let Some(sparse) = self.sparse() {
            tracer.count(sparse.borrow().entries.len() * 32);
            sparse.borrow().entries.values().for_each(|(value, _)| value.trace(tracer));
        } else {
            tracer.count(self.elements.get().size());
            self.dense().trace(tracer);
        }
        if let Some(closure) = self.as_closure() {
            tracer.count(size_of_val(closure.captures()) + 16);
            closure.code.trace(tracer);
            closure.instance_shape.trace(tracer);
            closure.captures().trace(tracer);
        } else if let Some(typed) = self.typed() {
            typed.trace(tracer);
        }
    }

    /// # Safety
    /// The cell must be dead.
    #[inline]
    pub(super) unsafe fn release(&self) {
        // SAFETY: nothing will use these again.
        unsafe {
            self.spill.get().free();
            self.free_elements();
            if let Some(typed) = self.typed() {
                typed.drop_value();
            }
        }
    }
}

/// # Safety
/// Both must have room for `count` words, and may overlap.
#[inline(always)]
unsafe fn shift(from: *const Raw, to: *mut Raw, count: usize) {
    // Work at either end moves nothing, and `memmove` is slow to find that out.
    if count != 0 {
        // SAFETY: the caller's promise.
        unsafe { to.copy_from(from, count) }
    }
}

/// # Safety
/// The range must be within the row's capacity.
#[inline(always)]
unsafe fn fill(row: Row, range: Range<u32>, value: Raw) {
    // SAFETY: the caller's promise.
    range.for_each(|index| unsafe { row.words().add(index as usize).write(value) });
}

impl ClosureCell {
    #[inline]
    pub fn create<'a>(shape: Link<Shape>, code: Link<Code>, capture: impl FnMut(usize) -> Raw) -> &'a Self {
        let count = code.capture_count as usize;
        let object = ObjectCell::allocate(CellKind::Closure, shape, 0, 2 + record::words_for(count));
        // SAFETY: the room was just made, and these are the words that follow the object's.
        unsafe {
            object.tail().write(code.raw());
            object.tail().add(1).write(Raw::EMPTY);
            record::fill(object.tail().add(2), count, capture);
            object.header.cast()
        }
    }

    fn captures(&self) -> &[Field] {
        let words = record::words_for(self.code.capture_count as usize);
        // SAFETY: the same count sized the cell.
        unsafe { std::slice::from_raw_parts(self.object.tail().add(2).cast(), words) }
    }

    pub fn capture(&self, index: u32) -> Raw {
        record::find(self.captures(), index as usize).raw()
    }

    /// As `capture`, for an index from the resolved AST that is below `INLINE_WORDS`.
    #[inline(always)]
    pub fn inline_capture(&self, index: u32) -> Raw {
        debug_assert!((index as usize) < self.captures().len());
        // SAFETY: the parser numbers the captures that sized this cell.
        unsafe { self.object.tail().add(2 + index as usize).read() }
    }
}
