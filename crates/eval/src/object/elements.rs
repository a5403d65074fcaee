//! An object's indexed properties, as stored: dense until they are far apart or have attributes of
//! their own. A dense array's `length` is the number of its elements, holes included.

use std::ops::Range;

use super::{Attributes, Family};
use crate::heap::{CellKind, ObjectCell, Raw, Sparse, charge, flag};
use crate::{Field, Object, Value, Vm, Word};

/// The longest that setting `length` leaves an array dense.
const MAX_PRESIZED: u32 = 1 << 25;
/// The most dense elements.
pub const MAX_DENSE_LENGTH: u32 = 1 << 27;
/// The most holes that one store may add, beyond doubling.
const MAX_GAP: u32 = 256;

impl ObjectCell {
    fn dense_attributes(&self) -> Attributes {
        Attributes::ENUMERABLE
            .with(Attributes::WRITABLE, !self.has_any(flag::FROZEN))
            .with(Attributes::CONFIGURABLE, !self.has_any(flag::SEALED))
    }

    /// A dense element that is no hole.
    #[inline(always)]
    pub(crate) fn dense_element(&self, index: usize) -> Option<&Field> {
        self.dense().get(index).filter(|element| element.raw() != Raw::EMPTY)
    }

    #[inline]
    pub(crate) fn find_element(&self, index: u32) -> Option<(Raw, Attributes)> {
        match self.sparse() {
            Some(sparse) => {
                sparse.borrow().entries.get(&index).map(|(value, attributes)| (value.raw(), *attributes))
            }
            None => {
                self.dense_element(index as usize).map(|element| (element.raw(), self.dense_attributes()))
            }
        }
    }

    #[inline]
    pub(crate) fn array_length(&self) -> u32 {
        self.sparse().map_or(self.dense_length(), |sparse| sparse.borrow().length)
    }

    /// Whether the dense elements should grow to take in an index past their end.
    fn may_stretch_to(&self, index: u32) -> bool {
        let length = self.dense_length();
        // Counted only on passing a power of two, so that looking costs a constant per element.
        let is_mostly_holes = || {
            let present = self.dense().iter().filter(|element| element.raw() != Raw::EMPTY);
            (index + 1).ilog2() > length.ilog2() && present.count() < length as usize / 16
        };
        let gap = index - length;
        index < MAX_DENSE_LENGTH && (gap <= MAX_GAP || (gap <= length && !is_mostly_holes()))
    }

    /// Adds or replaces an element, with no checks.
    pub(crate) fn store_element(&self, index: u32, value: Raw, attributes: Attributes) {
        let length = self.dense_length();
        let stays_dense = index < length || self.may_stretch_to(index);
        if !self.has_any(flag::SPARSE) && stays_dense && attributes == self.dense_attributes() {
            if index == length {
                return self.push_dense(value);
            } else if index > length {
                self.splice_dense(length..length, index + 1 - length);
            }
            return self.dense()[index as usize].set_raw(value);
        }
        self.make_sparse();
        let Some(sparse) = self.sparse() else { return };
        let mut entries = sparse.borrow_mut();
        entries.length = entries.length.max(index + 1);
        if entries.entries.insert(index, (Field::from_raw(value), attributes)).is_none() {
            charge(32);
            // Only at each doubling, so that looking costs a constant per store.
            let count = entries.entries.len();
            let is_filling_up = count.is_power_of_two() && count * 8 >= entries.length as usize;
            if is_filling_up && entries.length <= MAX_DENSE_LENGTH {
                drop(entries);
                self.try_to_make_dense();
            }
        }
    }

    fn make_sparse(&self) {
        if !self.has_any(flag::SPARSE) {
            let attributes = self.dense_attributes();
            let present = (0..).zip(self.dense()).filter(|(_, element)| element.raw() != Raw::EMPTY);
            let entries = present.map(|(index, element)| (index, (element.clone(), attributes))).collect();
            self.set_sparse(Some(Sparse { length: self.dense_length(), entries }));
        }
    }

    fn try_to_make_dense(&self) {
        let Some(sparse) = self.sparse() else { return };
        if sparse.borrow().entries.values().all(|(_, attributes)| *attributes == self.dense_attributes()) {
            let Sparse { length, entries } = sparse.take();
            self.set_sparse(None);
            self.splice_dense(0..0, length);
            entries
                .into_iter()
                .for_each(|(index, (value, _))| self.dense()[index as usize].set_raw(value.raw()));
        }
    }

    pub(crate) fn remove_element(&self, index: u32) {
        match self.sparse() {
            Some(sparse) => drop(sparse.borrow_mut().entries.remove(&index)),
            None => self.dense()[index as usize].set_raw(Raw::EMPTY),
        }
    }

    /// Sets an array's length, or gets as near as the elements that cannot be deleted allow.
    pub(crate) fn resize_array(&self, wanted: u32) -> bool {
        let length = self.dense_length();
        if wanted > length.max(MAX_PRESIZED) || (wanted < length && self.has_any(flag::SEALED)) {
            self.make_sparse();
        }
        let Some(sparse) = self.sparse() else {
            self.splice_dense(wanted.min(length)..length, wanted.saturating_sub(length));
            return true;
        };
        let mut sparse = sparse.borrow_mut();
        let pinned =
            sparse.entries.range(wanted..).rfind(|(_, (_, attributes))| !attributes.is_configurable());
        let length = pinned.map_or(wanted, |(index, _)| index + 1);
        sparse.entries.split_off(&length);
        sparse.length = length;
        drop(sparse);
        if length == 0 {
            self.set_sparse(None);
        }
        length == wanted
    }

    /// Appends a range of the dense elements of `source`, which may be this object.
    pub(crate) fn extend_dense(&self, source: &ObjectCell, range: Range<u32>) {
        let start = self.dense_length();
        self.splice_dense(start..start, range.len() as u32);
        let from = &source.dense()[range.start as usize..range.end as usize];
        self.dense()[start as usize..]
            .iter()
            .zip(from)
            .for_each(|(element, item)| element.set_raw(item.raw()));
    }

    /// The indices in use, in order.
    pub(crate) fn indices(&self) -> Vec<u32> {
        match self.sparse() {
            Some(sparse) => sparse.borrow().entries.keys().copied().collect(),
            None => (0..self.dense_length())
                .filter(|&index| self.dense_element(index as usize).is_some())
                .collect(),
        }
    }

    #[inline]
    pub(crate) fn has_elements(&self) -> bool {
        self.dense_length() != 0 || self.has_any(flag::SPARSE)
    }

    /// Whether no prototype could have an element, so that a hole is simply absent.
    #[inline]
    pub(crate) fn inherits_no_elements(&self) -> bool {
        let mut prototype = self.shape().prototype();
        while let Some(object) = prototype {
            if object.has_elements() || matches!(object.shape().family, Family::Indexed | Family::Opaque) {
                return false;
            }
            prototype = object.shape().prototype();
        }
        true
    }

    /// Whether dense elements can be added, changed and removed with nothing to observe or forbid it.
    #[inline]
    pub(crate) fn has_free_elements(&self) -> bool {
        !self.has_any(flag::NOT_EXTENSIBLE | flag::SPARSE | flag::READ_ONLY_LENGTH)
            && self.kind() <= CellKind::Array
            && self.dense_length() < MAX_DENSE_LENGTH
            && self.inherits_no_elements()
    }

    /// Adds elements to a dense array that no program has seen yet.
    #[inline]
    pub fn append_to_new(&self, values: impl Iterator<Item = Value>) {
        values.for_each(|value| self.push_dense(value.word()));
    }

    /// This object as an array whose elements can be worked on directly.
    #[inline]
    pub fn as_dense_array(&self) -> Option<DenseArray<'_>> {
        (self.kind() == CellKind::Array && self.has_free_elements()).then_some(DenseArray(self))
    }

    /// For an object with stored elements only, the lowest own index at or after `from`. With
    /// [`Self::previous_index`], it lets a search of a sparse array skip its holes.
    pub fn next_index(&self, from: u32) -> Option<u32> {
        match self.sparse() {
            Some(sparse) => sparse.borrow().entries.range(from..).next().map(|(&index, _)| index),
            None => (from..self.dense_length()).find(|&index| self.dense_element(index as usize).is_some()),
        }
    }

    pub fn previous_index(&self, from: u32) -> Option<u32> {
        match self.sparse() {
            Some(sparse) => sparse.borrow().entries.range(..=from).next_back().map(|(&index, _)| index),
            None => (0..self.dense_length().min(from.saturating_add(1)))
                .rfind(|&index| self.dense_element(index as usize).is_some()),
        }
    }

    /// Whether every element that it has or inherits is stored in it.
    pub fn has_stored_elements_only(&self) -> bool {
        self.exotic().is_none() && self.inherits_no_elements()
    }
}

/// An extensible array with dense elements and a writable length, that inherits no elements: so
/// working on its elements directly is what the spec's steps would do. Any JavaScript can end
/// that, so ask for the view again after running some. Growth stops at [`MAX_DENSE_LENGTH`]:
/// callers that add many elements check first.
#[derive(Clone, Copy)]
pub struct DenseArray<'a>(&'a ObjectCell);

fn present(word: Raw) -> Option<Value> {
    Word::from_word(word)
}

impl DenseArray<'_> {
    #[inline]
    pub fn len(self) -> u32 {
        self.0.dense_length()
    }

    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// `None` for a hole or past the end.
    #[inline]
    pub fn get(self, index: u32) -> Option<Value> {
        self.0.dense_element(index as usize).map(Field::get)
    }

    /// Panics past the end.
    #[inline]
    pub fn set(self, index: u32, value: &Value) {
        self.0.dense()[index as usize].set(value);
    }

    #[inline]
    pub fn push(self, value: &Value) {
        self.0.push_dense(value.word());
    }

    #[inline]
    pub fn pop(self) -> Option<Value> {
        self.0.pop_dense().and_then(present)
    }

    /// Replaces a range with `items`. At either end this takes constant time per item.
    pub fn splice(self, range: Range<u32>, items: &[Value]) {
        self.0.splice_dense(range.clone(), items.len() as u32);
        self.0.dense()[range.start as usize..]
            .iter()
            .zip(items)
            .for_each(|(element, item)| element.set(item));
    }

    /// Appends a range of an array, which may be this one, keeping its holes.
    pub fn extend_from(self, source: DenseArray, range: Range<u32>) {
        self.0.extend_dense(source.0, range);
    }

    pub fn reverse(self) {
        let elements = self.0.dense();
        for (front, back) in elements.iter().zip(elements.iter().rev()).take(elements.len() / 2) {
            let moved = front.raw();
            front.set_raw(back.raw());
            back.set_raw(moved);
        }
    }

    /// The first index from `start` of an element that is `=== value`.
    pub fn index_of(self, value: &Value, start: u32) -> Option<u32> {
        let mut rest = self.0.dense().get(start as usize..)?.iter();
        rest.position(|element| value.word().strict_equals(element.raw())).map(|offset| start + offset as u32)
    }
}

impl Vm {
    /// An empty array of the current realm, with room for `capacity` elements.
    #[inline]
    pub fn new_array_with_capacity(&self, capacity: u32) -> Object {
        ObjectCell::create_array(self.current_realm().array_shape(), capacity.min(MAX_PRESIZED)).handle()
    }

    /// <https://tc39.es/ecma262/#sec-createarrayfromlist>
    #[inline]
    pub fn new_array(&self, values: impl IntoIterator<Item = Value>) -> Object {
        let values = values.into_iter();
        let array = self.new_array_with_capacity(values.size_hint().0.try_into().unwrap_or(u32::MAX));
        array.append_to_new(values);
        array
    }

    /// <https://tc39.es/ecma262/#sec-arraycreate>, with the current realm's prototype by default.
    pub fn new_array_of_length(&self, length: u64, prototype: Option<&Object>) -> crate::Completion<Object> {
        let length = u32::try_from(length).map_err(|_| self.range_error("Invalid array length"))?;
        let capacity = if length <= MAX_PRESIZED { length } else { 0 };
        self.check_size(capacity as usize * size_of::<Value>())?;
        let shape = match prototype {
            Some(prototype) => super::Shape::root(prototype.word(), Family::Array, 0),
            None => self.current_realm().array_shape(),
        };
        let array = ObjectCell::create_array(shape, capacity);
        array.resize_array(length);
        Ok(array.handle())
    }
}
