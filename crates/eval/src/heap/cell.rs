//! Allocating, rooting and dropping cells.
//!
//! To the `gc` crate every cell is a [`Block`] of some number of words. The [`Header`] in the first
//! says what the rest are.

use std::any::TypeId;
use std::cell::Cell;
use std::mem::{ManuallyDrop, MaybeUninit};

use gc::{Finalize, Gc};

use super::{ObjectCell, RecordCell, StringCell, Trace, Tracer, collector};
use crate::Payload;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
#[repr(u8)]
pub(crate) enum CellKind {
    String,
    Record,
    // A `Boxed` Rust value.
    Symbol,
    BigInt,
    Internal,
    // Objects with inline property slots.
    Ordinary,
    Arguments,
    Error,
    Array,
    Closure,
    // Objects with a payload.
    Native,
    CallablePayload,
    Payload,
    TypedArray,
}

#[repr(C, align(8))]
pub(crate) struct Header {
    pub kind: CellKind,
    /// The collection that last reached this cell. The crate's own mark is private.
    pub(super) mark: Cell<u8>,
    pub(super) flags: Cell<u8>,
    /// An object's inline slots, or a rope's depth.
    pub(super) small: Cell<u8>,
    /// The length of a string or record, or an object's dense elements.
    pub(super) length: Cell<u32>,
}

/// What the collector needs to know of a Rust value in a cell.
pub(super) struct TypeInfo {
    pub id: TypeId,
    pub size: usize,
    pub trace: unsafe fn(*const (), &mut Tracer),
    pub drop: unsafe fn(*mut ()),
    pub as_payload: Option<fn(*const ()) -> *const dyn Payload>,
}

impl TypeInfo {
    pub const fn of<T: Trace + 'static>() -> TypeInfo {
        assert!(align_of::<T>() <= 8 || size_of::<T>() == 0, "box a value that needs more alignment");
        TypeInfo {
            id: TypeId::of::<T>(),
            size: size_of::<T>(),
            // SAFETY: the info is stored only beside a `T`.
            trace: |value, tracer| unsafe { (*value.cast::<T>()).trace(tracer) },
            // SAFETY: as above, and a cell is dropped once.
            drop: |value| unsafe { value.cast::<T>().drop_in_place() },
            as_payload: None,
        }
    }
}

/// A Rust value that follows a cell's fixed part.
#[repr(C)]
pub(super) struct Typed<T> {
    pub info: &'static TypeInfo,
    pub value: T,
}

#[repr(C)]
pub(super) struct Boxed<T> {
    pub header: Header,
    pub typed: Typed<T>,
}

impl Typed<()> {
    pub fn pointer(&self) -> *mut () {
        (std::ptr::from_ref(self) as usize + size_of::<Self>()) as *mut ()
    }

    #[inline]
    pub fn downcast<T: 'static>(&self) -> Option<&T> {
        // SAFETY: the info describes the value that follows it.
        (self.info.id == TypeId::of::<T>()).then(|| unsafe { &*self.pointer().cast::<T>() })
    }

    pub fn trace(&self, tracer: &mut Tracer) {
        tracer.count(self.info.size + size_of::<Self>());
        // SAFETY: the info describes the value that follows it.
        unsafe { (self.info.trace)(self.pointer(), tracer) }
    }

    /// # Safety
    /// The cell must be dead.
    pub unsafe fn drop_value(&self) {
        // SAFETY: the info describes the value that follows it, which nothing will use again.
        unsafe { (self.info.drop)(self.pointer()) }
    }
}

/// What the crate adds to each cell.
pub(super) const OVERHEAD: usize = 24;

#[repr(C)]
struct Block<const WORDS: usize>(MaybeUninit<[u64; WORDS]>);

impl<const WORDS: usize> Block<WORDS> {
    #[inline]
    fn allocate() -> *mut Header {
        collector::charge(WORDS * 8 + OVERHEAD);
        let cell = Gc::new(Block::<WORDS>(MaybeUninit::uninit()));
        Gc::as_ptr(&cell).cast_mut().cast()
    }

    #[inline(always)]
    fn header(&self) -> &Header {
        // SAFETY: `allocate`'s callers write the header before the next safe point.
        unsafe { &*(std::ptr::from_ref(self) as usize as *const Header) }
    }
}

impl<const WORDS: usize> Finalize for Block<WORDS> {}

// SAFETY: the sentinel marks all that a rooted cell reaches, before the sweep; fields are never rooted.
unsafe impl<const WORDS: usize> gc::Trace for Block<WORDS> {
    unsafe fn trace(&self) {
        collector::note_root(self.header());
    }
    unsafe fn root(&self) {}
    unsafe fn unroot(&self) {}
    fn finalize_glue(&self) {}
}

impl<const WORDS: usize> Drop for Block<WORDS> {
    #[inline]
    fn drop(&mut self) {
        let header = self.header();
        // SAFETY: the kind gives the layout, and the sweep drops only dead cells.
        unsafe {
            match header.kind {
                CellKind::Record => {}
                CellKind::String => header.cast::<StringCell>().release(),
                CellKind::Symbol | CellKind::BigInt | CellKind::Internal => {
                    header.cast::<Boxed<()>>().typed.drop_value();
                }
                _ => header.cast::<ObjectCell>().release(),
            }
        }
    }
}

/// An unrooted cell of at least `words` words, which the caller must fill before the next safe
/// point. With the crate's three words, the sizes are those that allocators favour.
#[inline(always)]
pub(super) fn allocate(words: usize) -> *mut Header {
    macro_rules! smallest_of {
        ($($size:literal)*) => {
            match words {
                $(_ if words <= $size => Block::<$size>::allocate(),)*
                _ => unreachable!("no cell is this large"),
            }
        };
    }
    smallest_of!(3 5 7 9 11 13 17 21 29 37 61 125 253)
}

/// Stands for any cell where only the crate's root count or mark is wanted.
#[repr(align(8))]
struct AnyCell;

impl Finalize for AnyCell {}

// SAFETY: `Header::trace` visits the children.
unsafe impl gc::Trace for AnyCell {
    gc::unsafe_empty_trace!();
}

impl Header {
    #[inline(always)]
    pub(super) const fn new(kind: CellKind, flags: u8, small: u8, length: u32) -> Header {
        Header {
            kind,
            mark: Cell::new(0),
            flags: Cell::new(flags),
            small: Cell::new(small),
            length: Cell::new(length),
        }
    }

    #[inline(always)]
    pub fn address(&self) -> usize {
        std::ptr::from_ref(self) as usize
    }

    /// # Safety
    /// The cell must be laid out as a `T`.
    #[inline(always)]
    pub(super) unsafe fn cast<T>(&self) -> &T {
        // SAFETY: the caller's promise.
        unsafe { &*(self.address() as *const T) }
    }

    #[inline(always)]
    fn as_gc(&self) -> ManuallyDrop<Gc<AnyCell>> {
        // SAFETY: the crate's box is `repr(C)` and every block is 8-aligned, so the crate's header
        // is at the same offset for `AnyCell`. The pointer is dropped only to undo a `root`.
        ManuallyDrop::new(unsafe { Gc::from_raw(self.address() as *const AnyCell) })
    }

    #[inline(always)]
    pub(super) fn root(&self) {
        std::mem::forget(Gc::clone(&self.as_gc()));
    }

    #[inline(always)]
    pub(super) fn unroot(&self) {
        drop(ManuallyDrop::into_inner(self.as_gc()));
    }

    /// Sets the crate's mark, which saves the cell from the sweep.
    #[inline(always)]
    pub(super) fn keep(&self) {
        // SAFETY: called only while the crate is marking.
        unsafe { gc::Trace::trace(&*self.as_gc()) }
    }

    #[inline]
    pub(super) fn trace(&self, tracer: &mut Tracer) {
        tracer.count(OVERHEAD + size_of::<Header>());
        // SAFETY: the kind gives the layout.
        unsafe {
            match self.kind {
                CellKind::String => self.cast::<StringCell>().trace(tracer),
                CellKind::Record => self.cast::<RecordCell>().trace(tracer),
                CellKind::Symbol | CellKind::BigInt | CellKind::Internal => {
                    self.cast::<Boxed<()>>().typed.trace(tracer);
                }
                _ => self.cast::<ObjectCell>().trace(tracer),
            }
        }
    }
}
