//! A fixed number of words in one cell: the shared variables of a scope.

use super::{CellKind, Field, Header, Raw, Trace, Tracer, cell};

/// Words that a record or a closure holds itself. One more points to a record with the rest.
pub(crate) const INLINE_WORDS: usize = 240;

#[repr(C)]
pub(crate) struct RecordCell {
    header: Header,
}

/// How many words a cell needs for `count` values.
#[inline(always)]
pub(super) fn words_for(count: usize) -> usize {
    count.min(INLINE_WORDS + 1)
}

/// Fills the words of a new cell with `count` values.
///
/// # Safety
/// `words` must have room for `words_for(count)`.
#[inline(always)]
pub(super) unsafe fn fill(words: *mut Raw, count: usize, mut value: impl FnMut(usize) -> Raw) {
    // SAFETY: the caller's promise.
    unsafe {
        for index in 0..count.min(INLINE_WORDS) {
            words.add(index).write(value(index));
        }
        if count > INLINE_WORDS {
            words.add(INLINE_WORDS).write(overflow(count, &mut value));
        }
    }
}

/// The chain of records for the values past the first `INLINE_WORDS`, made last first.
#[cold]
fn overflow(count: usize, value: &mut dyn FnMut(usize) -> Raw) -> Raw {
    let mut next = Raw::UNDEFINED;
    for start in (INLINE_WORDS..count).step_by(INLINE_WORDS).rev() {
        let record = RecordCell::allocate(words_for(count - start));
        for (index, field) in record.fields().iter().enumerate() {
            field.set_raw(if index == INLINE_WORDS { next } else { value(start + index) });
        }
        next = record.raw();
    }
    next
}

/// Follows the chain from a cell's own words to value number `index`.
pub(super) fn find(mut fields: &[Field], mut index: usize) -> &Field {
    while index >= INLINE_WORDS {
        fields = RecordCell::of(fields[INLINE_WORDS].raw()).fields();
        index -= INLINE_WORDS;
    }
    &fields[index]
}

impl RecordCell {
    #[inline(always)]
    fn allocate<'a>(words: usize) -> &'a RecordCell {
        let header = cell::allocate(1 + words);
        // SAFETY: the cell is new; callers fill its words.
        unsafe {
            header.write(Header::new(CellKind::Record, 0, 0, words as u32));
            (*header).cast()
        }
    }

    #[inline]
    pub fn create<'a>(count: usize, value: impl FnMut(usize) -> Raw) -> &'a RecordCell {
        let record = RecordCell::allocate(words_for(count));
        // SAFETY: the room was just made.
        unsafe { fill(record.words(), count, value) };
        record
    }

    /// The record in a word that the resolved AST says holds one.
    #[inline(always)]
    pub fn of<'a>(word: Raw) -> &'a RecordCell {
        debug_assert!(word.header().is_some_and(|header| header.kind == CellKind::Record));
        // SAFETY: a scope's slot is filled on entry, before anything reads or captures it.
        unsafe { word.internal_unchecked() }
    }

    #[inline(always)]
    pub fn raw(&self) -> Raw {
        Raw::from_internal(&self.header)
    }

    #[inline(always)]
    fn words(&self) -> *mut Raw {
        (self.header.address() + size_of::<Header>()) as *mut Raw
    }

    fn fields(&self) -> &[Field] {
        // SAFETY: the header counts the words that follow it.
        unsafe { std::slice::from_raw_parts(self.words().cast(), self.header.length.get() as usize) }
    }

    pub fn field(&self, index: usize) -> &Field {
        find(self.fields(), index)
    }

    /// As `field`, of a word that may hold another scope's record, or none.
    pub fn checked_field<'a>(word: Raw, index: usize) -> Option<&'a Field> {
        word.header().filter(|header| header.kind == CellKind::Record)?;
        let fields = RecordCell::of(word).fields();
        match index.checked_sub(INLINE_WORDS) {
            Some(rest) => RecordCell::checked_field(fields.get(INLINE_WORDS)?.raw(), rest),
            None => fields.get(index),
        }
    }

    /// As `field`, for an index from the resolved AST that is below [`INLINE_WORDS`].
    #[inline(always)]
    pub fn inline_field(&self, index: u32) -> &Field {
        debug_assert!(index < self.header.length.get());
        // SAFETY: the parser numbers the cells of the scope that sized this record.
        unsafe { &*self.words().add(index as usize).cast() }
    }

    pub(super) fn trace(&self, tracer: &mut Tracer) {
        tracer.count(size_of_val(self.fields()));
        self.fields().trace(tracer);
    }
}
