//! A growable run of words behind one thin pointer: an object's elements, or its spilled slots.
//!
//! The word before the first holds the capacity. Removing from the front moves the pointer and
//! that word along, so an array makes a good queue. The owner knows how many words are in use.

use std::alloc::{self, Layout};
use std::ptr::NonNull;

use super::{Field, Raw, charge};

#[derive(Clone, Copy)]
#[repr(C, align(8))]
struct Prefix {
    capacity: u32,
    /// Unused words before this one, or `BORROWED`.
    front: u32,
}

/// The words are part of a cell, or static.
const BORROWED: u32 = u32::MAX;

static NO_WORDS: Prefix = Prefix { capacity: 0, front: BORROWED };

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Row(pub NonNull<Field>);

fn layout(words: usize) -> Layout {
    Layout::array::<Raw>(words).expect("a row has fewer than 2^33 words")
}

impl Row {
    #[inline(always)]
    pub fn empty() -> Row {
        // SAFETY: one past the end of the static, where there are no words to read.
        Row(unsafe { NonNull::from(&NO_WORDS).add(1) }.cast())
    }

    /// # Safety
    /// `words` must have room for `capacity + 1` for as long as the row is used.
    #[inline(always)]
    pub unsafe fn within(words: *mut Raw, capacity: u32) -> Row {
        // SAFETY: the caller's promise.
        unsafe { Row::at(words, Prefix { capacity, front: BORROWED }) }
    }

    /// # Safety
    /// As for `within`.
    #[inline(always)]
    unsafe fn at(words: *mut Raw, prefix: Prefix) -> Row {
        // SAFETY: the caller's promise.
        unsafe {
            words.cast::<Prefix>().write(prefix);
            Row(NonNull::new_unchecked(words.add(1).cast()))
        }
    }

    /// A row of its own, with `front` spare words before it.
    pub fn allocate(front: u32, capacity: u32) -> Row {
        let layout = layout(front as usize + 1 + capacity as usize);
        charge(layout.size());
        // SAFETY: the size is not zero, and covers the spare words, the prefix and the capacity.
        unsafe {
            let words = alloc::alloc(layout).cast::<Raw>();
            if words.is_null() {
                alloc::handle_alloc_error(layout);
            }
            Row::at(words.add(front as usize), Prefix { capacity, front })
        }
    }

    #[inline(always)]
    fn prefix(self) -> Prefix {
        // SAFETY: every row has a prefix.
        unsafe { self.0.cast::<Prefix>().sub(1).read() }
    }

    #[inline(always)]
    pub fn words(self) -> *mut Raw {
        self.0.as_ptr().cast()
    }

    #[inline(always)]
    pub fn capacity(self) -> u32 {
        self.prefix().capacity
    }

    /// Spare words before the first.
    pub fn front(self) -> u32 {
        if self.prefix().front == BORROWED { 0 } else { self.prefix().front }
    }

    /// Bytes held outside the cell.
    #[inline(always)]
    pub fn size(self) -> usize {
        (self.front() as usize + self.capacity() as usize) * 8
    }

    /// The row that starts `count` words later, or earlier if that is negative.
    ///
    /// # Safety
    /// `count` must be within the capacity or the front, and not zero. `self` is not used again.
    pub unsafe fn advance(self, count: i64) -> Row {
        let Prefix { capacity, front } = self.prefix();
        let front = if front == BORROWED { front } else { (i64::from(front) + count) as u32 };
        let capacity = (i64::from(capacity) - count) as u32;
        // SAFETY: the caller's promise.
        unsafe { Row::at(self.words().offset(count as isize - 1), Prefix { capacity, front }) }
    }

    /// Moves the first `used` words to a new row.
    ///
    /// # Safety
    /// Both rows must have room for `used`. `self` is not used again.
    pub unsafe fn moved(self, used: u32, front: u32, capacity: u32) -> Row {
        let row = Row::allocate(front, capacity);
        // SAFETY: the caller's promise.
        unsafe {
            if used != 0 {
                row.words().copy_from_nonoverlapping(self.words(), used as usize);
            }
            self.free();
        }
        row
    }

    /// # Safety
    /// `self` is not used again.
    #[inline(always)]
    pub unsafe fn free(self) {
        let Prefix { capacity, front } = self.prefix();
        if front != BORROWED {
            let before = front as usize + 1;
            // SAFETY: this is the start and the layout that `allocate` used.
            unsafe { alloc::dealloc(self.words().sub(before).cast(), layout(before + capacity as usize)) };
        }
    }
}
