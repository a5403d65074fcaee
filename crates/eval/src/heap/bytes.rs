//! The memory of an `ArrayBuffer` or `SharedArrayBuffer`.
//!
//! All the room that a buffer may ever need is reserved, zeroed, at the start; the system supplies
//! pages only as they are touched. So the bytes never move, and the length alone says what may be
//! read. Threads may share them: every access is atomic or a plain copy, and no reference to the
//! bytes is ever lent out.

use std::alloc::{self, Layout};
use std::ops::Range;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64, AtomicUsize, Ordering};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum ElementType {
    Int8,
    Uint8,
    Uint8Clamped,
    Int16,
    Uint16,
    Int32,
    Uint32,
    Float16,
    Float32,
    Float64,
    BigInt64,
    BigUint64,
}

impl ElementType {
    #[inline(always)]
    pub const fn size(self) -> usize {
        match self {
            Self::Int8 | Self::Uint8 | Self::Uint8Clamped => 1,
            Self::Int16 | Self::Uint16 | Self::Float16 => 2,
            Self::Int32 | Self::Uint32 | Self::Float32 => 4,
            Self::Float64 | Self::BigInt64 | Self::BigUint64 => 8,
        }
    }

    pub const fn is_big_int(self) -> bool {
        matches!(self, Self::BigInt64 | Self::BigUint64)
    }
}

pub struct Bytes {
    start: NonNull<u8>,
    length: AtomicUsize,
    capacity: usize,
}

// SAFETY: the allocation is owned, and is only accessed as the module's header says.
unsafe impl Send for Bytes {}
// SAFETY: as above.
unsafe impl Sync for Bytes {}

/// Runs `$body` with `$cell` as the atomic integer of `$size` bytes at `$address`.
macro_rules! with_atomic {
    ($size:expr, $address:expr, |$cell:ident| $body:expr) => {
        match $size {
            1 => with_atomic!(@as AtomicU8, $address, $cell, $body),
            2 => with_atomic!(@as AtomicU16, $address, $cell, $body),
            4 => with_atomic!(@as AtomicU32, $address, $cell, $body),
            _ => with_atomic!(@as AtomicU64, $address, $cell, $body),
        }
    };
    (@as $type:ty, $address:expr, $cell:ident, $body:expr) => {{
        // SAFETY: `element` checked the bounds and the alignment.
        let $cell = unsafe { $address.cast::<$type>().as_ref() };
        $body
    }};
}

impl Bytes {
    fn layout(capacity: usize) -> Option<Layout> {
        Layout::from_size_align(capacity.max(1), 8).ok()
    }

    /// `length` zeroes that can grow to `capacity`, or `None` if there is no memory for them.
    pub fn new(length: usize, capacity: usize) -> Option<Bytes> {
        assert!(length <= capacity);
        // SAFETY: the size is not zero.
        let start = NonNull::new(unsafe { alloc::alloc_zeroed(Bytes::layout(capacity)?) })?;
        Some(Bytes { start, length: AtomicUsize::new(length), capacity })
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.length.load(Ordering::Relaxed)
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// Grows with zeroes, or shrinks.
    pub fn resize(&self, length: usize) {
        assert!(length <= self.capacity);
        if length < self.len() {
            self.fill(length, self.len() - length, 0);
        }
        self.length.store(length, Ordering::SeqCst);
    }

    /// Leaves no bytes, for good.
    pub(crate) fn abandon(&self) {
        self.length.store(0, Ordering::SeqCst);
    }

    /// Grows, unless another thread has made it longer than that.
    pub fn grow(&self, length: usize) -> bool {
        assert!(length <= self.capacity);
        self.length.fetch_max(length, Ordering::SeqCst) <= length
    }

    /// Panics unless the range is within the length.
    #[inline]
    fn range(&self, offset: usize, count: usize) -> *mut u8 {
        assert!(offset.checked_add(count).is_some_and(|end| end <= self.len()));
        self.start.as_ptr().wrapping_add(offset)
    }

    #[inline]
    pub fn read(&self, offset: usize, target: &mut [u8]) {
        // SAFETY: the range is checked, and `target` cannot be part of it.
        unsafe { self.range(offset, target.len()).copy_to_nonoverlapping(target.as_mut_ptr(), target.len()) }
    }

    #[inline]
    pub fn write(&self, offset: usize, source: &[u8]) {
        // SAFETY: the range is checked, and `source` cannot be part of it.
        unsafe { self.range(offset, source.len()).copy_from_nonoverlapping(source.as_ptr(), source.len()) }
    }

    pub fn to_vec(&self, offset: usize, count: usize) -> Vec<u8> {
        let mut bytes = vec![0; count];
        self.read(offset, &mut bytes);
        bytes
    }

    pub fn fill(&self, offset: usize, count: usize, byte: u8) {
        // SAFETY: the range is checked.
        unsafe { self.range(offset, count).write_bytes(byte, count) }
    }

    /// The two ranges may overlap.
    pub fn copy_from(&self, offset: usize, source: &Bytes, source_offset: usize, count: usize) {
        // SAFETY: both ranges are checked.
        unsafe { self.range(offset, count).copy_from(source.range(source_offset, count), count) }
    }

    #[inline(always)]
    fn element(&self, offset: usize, size: usize) -> Option<NonNull<u8>> {
        let is_valid = matches!(size, 1 | 2 | 4 | 8) && offset & (size - 1) == 0;
        // SAFETY: just checked to be within the allocation.
        (is_valid && offset < self.len() && size <= self.len() - offset)
            .then(|| unsafe { self.start.add(offset) })
    }

    /// The bits of an aligned element of 1, 2, 4 or 8 bytes, if it is within the length.
    #[inline(always)]
    #[allow(clippy::useless_conversion, reason = "one body serves all four widths")]
    pub fn load(&self, offset: usize, size: usize, order: Ordering) -> Option<u64> {
        let address = self.element(offset, size)?;
        Some(with_atomic!(size, address, |cell| cell.load(order).into()))
    }

    /// Stores the low bits in an element, if it is within the length.
    #[inline(always)]
    pub fn store(&self, offset: usize, size: usize, bits: u64, order: Ordering) -> Option<()> {
        let address = self.element(offset, size)?;
        with_atomic!(size, address, |cell| cell.store(bits as _, order));
        Some(())
    }

    /// Atomically replaces an element by `change` of it, and returns the bits it had.
    #[allow(clippy::useless_conversion, reason = "one body serves all four widths")]
    pub fn update(&self, offset: usize, size: usize, change: impl Fn(u64) -> u64) -> Option<u64> {
        let address = self.element(offset, size)?;
        Some(with_atomic!(size, address, |cell| {
            cell.update(Ordering::SeqCst, Ordering::SeqCst, |bits| change(bits.into()) as _).into()
        }))
    }

    /// Element `index` of the view of `count` elements that covers the aligned range `view`, if
    /// the buffer still has all of that.
    #[inline(always)]
    pub(crate) fn view_element(&self, view: Range<usize>, index: usize, count: usize) -> Option<ViewElement> {
        let first = self.start.as_ptr().wrapping_add(view.start);
        (index < count && view.end <= self.len()).then_some(ViewElement { first, index })
    }
}

/// An element of a typed array, checked for all but its size, which the array's type gives.
#[derive(Clone, Copy)]
pub(crate) struct ViewElement {
    first: *mut u8,
    index: usize,
}

impl ViewElement {
    #[inline(always)]
    pub fn read<T: Copy>(self) -> T {
        // SAFETY: see `view_element`. Any bits are a valid number.
        unsafe { self.first.cast::<T>().add(self.index).read_volatile() }
    }

    #[inline(always)]
    pub fn write<T: Copy>(self, value: T) {
        // SAFETY: see `view_element`.
        unsafe { self.first.cast::<T>().add(self.index).write_volatile(value) }
    }
}

impl Drop for Bytes {
    fn drop(&mut self) {
        if let Some(layout) = Bytes::layout(self.capacity) {
            // SAFETY: this is the allocation that `new` made.
            unsafe { alloc::dealloc(self.start.as_ptr(), layout) };
        }
    }
}
