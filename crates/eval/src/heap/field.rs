//! Words inside cells, and how the collector finds them.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::marker::PhantomData;

use indexmap::IndexMap;

use super::{Raw, Tracer};
use crate::Value;

/// A rooted form of the word: [`Value`], or a type that narrows it.
pub trait Word {
    #[doc(hidden)]
    fn word(&self) -> Raw;

    /// Roots a word that came from `word` of the same type. Only this crate can name a `Raw`.
    #[doc(hidden)]
    fn from_word(word: Raw) -> Self;
}

/// `None` is stored as the word that no value has.
impl<T: Word> Word for Option<T> {
    #[inline]
    fn word(&self) -> Raw {
        self.as_ref().map_or(Raw::EMPTY, T::word)
    }

    #[inline]
    fn from_word(word: Raw) -> Self {
        (word != Raw::EMPTY).then(|| T::from_word(word))
    }
}

/// A value held by a cell. Unlike a [`Value`] there, it lets cycles be collected.
///
/// It keeps nothing alive by itself. So make one only on its way into a cell whose [`Trace`]
/// visits it, and on taking one out, `get` it before running any JavaScript or polling.
#[repr(transparent)]
pub struct Field<T = Value>(Cell<Raw>, PhantomData<T>);

impl<T: Word> Field<T> {
    #[inline]
    pub fn new(value: &T) -> Self {
        Field::from_raw(value.word())
    }

    #[inline]
    pub fn get(&self) -> T {
        T::from_word(self.raw())
    }

    #[inline]
    pub fn set(&self, value: &T) {
        self.set_raw(value.word());
    }

    #[inline]
    pub fn replace(&self, value: &T) -> T {
        T::from_word(self.0.replace(value.word()))
    }
}

impl<T> Field<T> {
    #[inline(always)]
    pub(crate) const fn from_raw(word: Raw) -> Self {
        Field(Cell::new(word), PhantomData)
    }

    #[inline(always)]
    pub(crate) fn raw(&self) -> Raw {
        self.0.get()
    }

    #[inline(always)]
    pub(crate) fn set_raw(&self, word: Raw) {
        self.0.set(word);
    }
}

impl<T> Clone for Field<T> {
    #[inline]
    fn clone(&self) -> Self {
        Field::from_raw(self.raw())
    }
}

impl Default for Field {
    fn default() -> Self {
        Field::from_raw(Raw::UNDEFINED)
    }
}

impl<T> Default for Field<Option<T>> {
    fn default() -> Self {
        Field::from_raw(Raw::EMPTY)
    }
}

/// Visits every [`Field`] of a value that lives in a cell. [`trace_fields!`] writes it for a struct.
pub trait Trace {
    fn trace(&self, tracer: &mut Tracer);
}

/// Implements [`Trace`] for a struct, given the members that hold fields.
#[macro_export]
macro_rules! trace_fields {
    ($type:ty { $($member:tt),* $(,)? }) => {
        impl $crate::Trace for $type {
            fn trace(&self, _tracer: &mut $crate::Tracer) {
                $($crate::Trace::trace(&self.$member, _tracer);)*
            }
        }
    };
}

impl<T> Trace for Field<T> {
    #[inline(always)]
    fn trace(&self, tracer: &mut Tracer) {
        tracer.mark(self.raw());
    }
}

impl<T: Trace> Trace for [T] {
    #[inline]
    fn trace(&self, tracer: &mut Tracer) {
        self.iter().for_each(|item| item.trace(tracer));
    }
}

impl<T: Trace> Trace for Option<T> {
    fn trace(&self, tracer: &mut Tracer) {
        self.as_slice().trace(tracer);
    }
}

impl<T: Trace> Trace for Vec<T> {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.count(self.capacity() * size_of::<T>());
        self.as_slice().trace(tracer);
    }
}

impl<T: Trace> Trace for VecDeque<T> {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.count(self.capacity() * size_of::<T>());
        self.iter().for_each(|item| item.trace(tracer));
    }
}

impl<K: Trace, V: Trace, S> Trace for IndexMap<K, V, S> {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.count(self.capacity() * (size_of::<(K, V)>() + 16));
        for (key, value) in self {
            key.trace(tracer);
            value.trace(tracer);
        }
    }
}

impl<T: Trace + ?Sized> Trace for Box<T> {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.count(size_of_val::<T>(self));
        T::trace(self, tracer);
    }
}

impl<A: Trace, B: Trace> Trace for (A, B) {
    fn trace(&self, tracer: &mut Tracer) {
        self.0.trace(tracer);
        self.1.trace(tracer);
    }
}

/// No mutable borrow may be held while JavaScript runs or the VM is polled.
impl<T: Trace + ?Sized> Trace for RefCell<T> {
    fn trace(&self, tracer: &mut Tracer) {
        self.borrow().trace(tracer);
    }
}

impl Trace for () {
    fn trace(&self, _: &mut Tracer) {}
}
