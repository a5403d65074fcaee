//! How a string is laid out.
//!
//! A short string holds its units in its cell. A long one is a range of a shared [`Buffer`], so a
//! slice copies nothing. A concatenation is a rope until its units are first needed.
//!
//! Units never move or change once a string has them. A buffer may have room after its last used
//! byte, and the string that ends there appends in place: `s += x` in a loop makes no rope.

use std::alloc::{self, Layout};
use std::cell::Cell;
use std::ptr::NonNull;

use super::{CellKind, Field, Header, Raw, Trace, Tracer, cell, charge};

const WIDE: u8 = 1;
const ATOM: u8 = 2;
const SHARED: u8 = 4;

/// The most bytes that a cell holds itself.
const INLINE_BYTES: usize = 80;
/// Up to this many bytes, copying is cheaper than a rope or a shared range.
const SHORT_BYTES: usize = 32;
/// A rope this deep is being appended to in a loop.
const APPENDING_DEPTH: u8 = 24;
/// Such a rope is flattened if it has no more units than this, as its cells take more room.
const APPENDING_UNITS: usize = 4096;

/// The code units of a string.
#[derive(Clone, Copy, Debug)]
pub enum Units<'a> {
    Latin1(&'a [u8]),
    /// These may all be below 256, too.
    Utf16(&'a [u16]),
}

#[repr(C)]
struct Buffer {
    references: Cell<usize>,
    used: Cell<usize>,
    /// Bytes that follow this header.
    capacity: usize,
    /// The collection that last counted it.
    epoch: Cell<u8>,
}

impl Buffer {
    fn layout(capacity: usize) -> Layout {
        Layout::from_size_align(size_of::<Buffer>() + capacity, 8).expect("a string's length is limited")
    }

    fn allocate<'a>(used: usize, capacity: usize) -> &'a Buffer {
        let layout = Buffer::layout(capacity);
        charge(layout.size());
        // SAFETY: the size is not zero, and covers the header.
        unsafe {
            let buffer =
                NonNull::new(alloc::alloc(layout)).unwrap_or_else(|| alloc::handle_alloc_error(layout));
            let header =
                Buffer { references: Cell::new(0), used: Cell::new(used), capacity, epoch: Cell::new(0) };
            buffer.cast().write(header);
            buffer.cast().as_ref()
        }
    }

    fn bytes(&self) -> *mut u8 {
        (std::ptr::from_ref(self) as usize + size_of::<Buffer>()) as *mut u8
    }
}

#[repr(C)]
pub(crate) struct StringCell {
    pub(super) header: Header,
    /// Null in a rope.
    units: Cell<*const u8>,
    /// A rope's left half. Otherwise the equal atom, or the hash as an int32, or `undefined`.
    pub memo: Field,
    /// A rope's right half, or the buffer, or the start of the units themselves.
    tail: Cell<Tail>,
}

#[derive(Clone, Copy)]
union Tail {
    right: Raw,
    buffer: *const Buffer,
}

/// Copies units to `target`, which is wide if they are, and returns the end of the copy.
///
/// # Safety
/// `target` must have room, and not overlap them.
#[inline(always)]
unsafe fn copy(units: Units, target: *mut u8, wide: bool) -> *mut u8 {
    // SAFETY: the caller's promise.
    unsafe {
        match units {
            Units::Latin1(bytes) if wide => {
                let target = target.cast::<u16>();
                bytes.iter().enumerate().for_each(|(index, &byte)| target.add(index).write(byte.into()));
            }
            // Most pieces are short, and two overlapping moves beat a call of `memcpy`.
            Units::Latin1(bytes) if bytes.len() <= 16 => match bytes.len() {
                8.. => copy_ends::<8>(bytes, target),
                4.. => copy_ends::<4>(bytes, target),
                2.. => copy_ends::<2>(bytes, target),
                _ => copy_ends::<1>(bytes, target),
            },
            Units::Latin1(bytes) => target.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()),
            Units::Utf16(units) => target.cast::<u16>().copy_from_nonoverlapping(units.as_ptr(), units.len()),
        }
        target.add(units.len() << u8::from(wide))
    }
}

/// Copies the first `N` bytes and the last `N`, if there are that many.
///
/// # Safety
/// As for `copy`.
#[inline(always)]
unsafe fn copy_ends<const N: usize>(bytes: &[u8], target: *mut u8) {
    if let (Some(first), Some(last)) = (bytes.first_chunk::<N>(), bytes.last_chunk::<N>()) {
        // SAFETY: the caller's promise.
        unsafe {
            target.cast::<[u8; N]>().write(*first);
            target.add(bytes.len() - N).cast::<[u8; N]>().write(*last);
        }
    }
}

impl StringCell {
    #[inline(always)]
    fn allocate<'a>(length: usize, wide: bool, tail_words: usize) -> &'a StringCell {
        let string = cell::allocate(3 + tail_words.max(1)).cast::<StringCell>();
        // SAFETY: the cell is new and large enough.
        unsafe {
            string.write(StringCell {
                header: Header::new(CellKind::String, u8::from(wide) * WIDE, 0, length as u32),
                units: Cell::new(std::ptr::null()),
                memo: Field::default(),
                tail: Cell::new(Tail { right: Raw::UNDEFINED }),
            });
            &*string
        }
    }

    /// A flat string of the parts, which have `length` units in all and are wide only if `wide`.
    #[inline(always)]
    pub fn join<'a, 'b>(
        parts: impl IntoIterator<Item = Units<'b>>,
        length: usize,
        wide: bool,
    ) -> &'a StringCell {
        let bytes = length << u8::from(wide);
        let string;
        if bytes <= INLINE_BYTES {
            string = StringCell::allocate(length, wide, bytes.div_ceil(8));
            string.units.set((string.header.address() + std::mem::offset_of!(StringCell, tail)) as *const u8);
        } else {
            string = StringCell::allocate(length, wide, 1);
            let buffer = Buffer::allocate(bytes, bytes);
            string.share(buffer, buffer.bytes());
        }
        let (mut target, mut room) = (string.units.get().cast_mut(), length);
        for part in parts {
            assert!(part.len() <= room && (wide || matches!(part, Units::Latin1(_))));
            room -= part.len();
            // SAFETY: just checked.
            target = unsafe { copy(part, target, wide) };
        }
        assert!(room == 0);
        string
    }

    #[inline]
    pub fn from_units<'a>(units: Units) -> &'a StringCell {
        StringCell::join([units], units.len(), matches!(units, Units::Utf16(_)))
    }

    fn share(&self, buffer: &Buffer, start: *const u8) {
        buffer.references.set(buffer.references.get() + 1);
        self.header.flags.set(self.header.flags.get() | SHARED);
        self.tail.set(Tail { buffer });
        self.units.set(start);
    }

    fn buffer<'a>(&self) -> Option<&'a Buffer> {
        // SAFETY: with this flag the tail is a buffer, on which the string holds a reference.
        (self.header.flags.get() & SHARED != 0).then(|| unsafe { &*self.tail.get().buffer })
    }

    /// The buffer, if nothing in it follows this string.
    fn buffer_ending_here<'a>(&self) -> Option<&'a Buffer> {
        let end = self.units.get() as usize + self.byte_length();
        self.buffer().filter(|buffer| buffer.bytes() as usize + buffer.used.get() == end)
    }

    fn halves<'a>(&self) -> Option<(&'a StringCell, &'a StringCell)> {
        // SAFETY: a rope's memo and tail are strings that it keeps alive.
        self.is_rope().then(|| unsafe {
            (self.memo.raw().string_unchecked(), self.tail.get().right.string_unchecked())
        })
    }

    #[inline(always)]
    pub fn raw(&self) -> Raw {
        Raw::from_string(self)
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.header.length.get() as usize
    }

    fn byte_length(&self) -> usize {
        self.len() << u8::from(self.is_wide())
    }

    #[inline(always)]
    pub fn is_wide(&self) -> bool {
        self.header.flags.get() & WIDE != 0
    }

    #[inline(always)]
    pub fn is_rope(&self) -> bool {
        self.units.get().is_null()
    }

    /// Whether this is the one interned string with these units.
    #[inline(always)]
    pub fn is_atom(&self) -> bool {
        self.header.flags.get() & ATOM != 0
    }

    pub fn make_atom(&self) {
        self.header.flags.set(self.header.flags.get() | ATOM);
    }

    /// Whether it keeps much more memory alive than its own units.
    pub fn is_small_slice(&self) -> bool {
        self.buffer().is_some_and(|buffer| buffer.capacity > self.byte_length() * 2)
    }

    #[inline(always)]
    pub fn units(&self) -> Units<'_> {
        if self.is_rope() {
            self.flatten();
        }
        // SAFETY: a flat string has this many units of this width, which never change.
        unsafe {
            if self.is_wide() {
                Units::Utf16(std::slice::from_raw_parts(self.units.get().cast(), self.len()))
            } else {
                Units::Latin1(std::slice::from_raw_parts(self.units.get(), self.len()))
            }
        }
    }

    pub fn slice<'a>(&self, range: std::ops::Range<usize>) -> &'a StringCell {
        let units = self.units().slice(range.clone());
        let width = u8::from(self.is_wide());
        match self.buffer() {
            Some(buffer) if units.len() << width > SHORT_BYTES => {
                let slice = StringCell::allocate(units.len(), self.is_wide(), 1);
                slice.share(buffer, self.units.get().wrapping_add(range.start << width));
                slice
            }
            _ => StringCell::from_units(units),
        }
    }

    /// The caller has checked the length against the limit.
    pub fn concat<'a>(&'a self, right: &'a StringCell) -> &'a StringCell {
        match (self.len(), right.len()) {
            (0, _) => return right,
            (_, 0) => return self,
            _ => {}
        }
        let (length, wide) = (self.len() + right.len(), self.is_wide() || right.is_wide());
        if length << u8::from(wide) <= SHORT_BYTES {
            return StringCell::join([self.units(), right.units()], length, wide);
        }
        let rope = StringCell::allocate(length, wide, 1);
        rope.memo.set_raw(self.raw());
        rope.tail.set(Tail { right: right.raw() });
        let depth = self.header.small.get().saturating_add(1);
        rope.header.small.set(depth);
        let is_appending = match self.buffer_ending_here() {
            Some(_) => self.header.small.get() == APPENDING_DEPTH,
            None => depth >= APPENDING_DEPTH && length <= APPENDING_UNITS,
        };
        if is_appending && right.len() <= APPENDING_UNITS {
            rope.flatten();
            rope.header.small.set(APPENDING_DEPTH);
            // Only the newest string goes on appending: else each of many suffixes would copy it.
            self.header.small.set(0);
        }
        rope
    }

    #[inline(never)]
    fn flatten(&self) {
        let (bytes, wide) = (self.byte_length(), self.is_wide());
        let mut first = self;
        while let Some((left, _)) = first.halves() {
            first = left;
        }
        // A string that was flattened before and has grown since will probably grow again.
        let previous = first.buffer_ending_here().filter(|_| first.is_wide() == wide);
        let added = bytes - first.byte_length();
        let (buffer, start, kept) = match previous {
            Some(buffer) if buffer.capacity - buffer.used.get() >= added => {
                buffer.used.set(buffer.used.get() + added);
                (buffer, first.units.get().cast_mut(), first.byte_length())
            }
            _ => {
                let is_growing = previous.is_some() && first.header.small.get() > 0;
                let buffer = Buffer::allocate(bytes, if is_growing { bytes * 2 } else { bytes });
                (buffer, buffer.bytes(), 0)
            }
        };
        // Last unit first: ropes lean left, so few halves wait.
        let (mut end, mut next, mut waiting) = (bytes, self, Vec::new());
        while end > kept {
            if let Some((left, right)) = next.halves() {
                if right.is_rope() {
                    waiting.push(left);
                    next = right;
                    continue;
                }
                end -= right.len() << u8::from(wide);
                // SAFETY: the leaves fill exactly the `bytes` that no other string uses yet.
                unsafe { copy(right.units(), start.add(end), wide) };
                next = left;
            } else {
                end -= next.len() << u8::from(wide);
                // SAFETY: as above.
                unsafe { copy(next.units(), start.add(end), wide) };
                next = waiting.pop().unwrap_or(next);
            }
        }
        self.memo.set_raw(Raw::UNDEFINED);
        self.header.small.set(1);
        self.share(buffer, start);
    }

    #[inline]
    pub(super) fn trace(&self, tracer: &mut Tracer) {
        tracer.count(size_of::<StringCell>());
        self.memo.trace(tracer);
        if let Some((_, right)) = self.halves() {
            tracer.mark_cell(&right.header);
        } else if let Some(buffer) = self.buffer()
            && buffer.epoch.replace(tracer.epoch()) != tracer.epoch()
        {
            tracer.count(buffer.capacity);
        }
    }

    /// # Safety
    /// The cell must be dead.
    #[inline]
    pub(super) unsafe fn release(&self) {
        let Some(buffer) = self.buffer() else { return };
        buffer.references.set(buffer.references.get() - 1);
        if buffer.references.get() == 0 {
            // SAFETY: this was the last string in it, and the layout is the one it was made with.
            unsafe {
                alloc::dealloc(self.tail.get().buffer.cast_mut().cast(), Buffer::layout(buffer.capacity))
            };
        }
    }
}
