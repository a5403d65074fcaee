//! Rooted words, and cells that hold a Rust value.

use std::marker::PhantomData;
use std::ops::Deref;

use super::cell::{self, Boxed, TypeInfo, Typed};
use super::{CellKind, Field, Header, ObjectCell, Raw, StringCell, Trace, Tracer, Word};
use crate::{BigInt, JsString, Object, Symbol, Value};

impl Raw {
    #[inline(always)]
    pub(crate) fn root(self) -> Value {
        if let Some(header) = self.header() {
            header.root();
        }
        Value(self, PhantomData)
    }

    /// Keeps the word alive while `work` runs.
    #[inline(always)]
    pub(crate) fn held_during<T>(self, work: impl FnOnce() -> T) -> T {
        let _root = self.root();
        work()
    }

    /// The Rust value in this word's cell, if it is a `T`.
    #[inline]
    pub(crate) fn downcast<'a, T: 'static>(self) -> Option<&'a T> {
        let header = self.header()?;
        let is_boxed = (CellKind::Symbol..=CellKind::Internal).contains(&header.kind);
        // SAFETY: cells of those kinds are `Boxed`.
        is_boxed.then(|| unsafe { header.cast::<Boxed<()>>() })?.typed.downcast()
    }

    /// A new, unrooted cell that holds `value`.
    pub(crate) fn boxed<T: Trace + 'static>(kind: CellKind, value: T) -> Raw {
        let header = cell::allocate(size_of::<Boxed<T>>().div_ceil(8));
        let typed = Typed { info: &const { TypeInfo::of::<T>() }, value };
        // SAFETY: the cell is new and large enough.
        unsafe {
            header.cast::<Boxed<T>>().write(Boxed { header: Header::new(kind, 0, 0, 0), typed });
            Raw::from_cell(&*header)
        }
    }
}

impl Drop for Value {
    #[inline(always)]
    fn drop(&mut self) {
        if let Some(header) = self.0.header() {
            header.unroot();
        }
    }
}

macro_rules! narrowings {
    ($($method:ident, $test:ident -> $type:ty;)*) => {
        impl Value {$(
            #[inline]
            pub fn $method(&self) -> Option<&$type> {
                // SAFETY: the type is a transparent wrapper of a `Value` that passes this test.
                self.0.$test().then(|| unsafe { &*std::ptr::from_ref(self).cast::<$type>() })
            }
        )*}
    };
}

narrowings! {
    as_object, is_object -> Object;
    as_string, is_string -> JsString;
    as_symbol, is_symbol -> Symbol;
    as_big_int, is_big_int -> BigInt;
}

impl Deref for Object {
    type Target = ObjectCell;

    #[inline(always)]
    fn deref(&self) -> &ObjectCell {
        // SAFETY: an `Object` is a rooted object.
        unsafe { self.word().object_unchecked() }
    }
}

impl JsString {
    #[inline(always)]
    pub(crate) fn cell(&self) -> &StringCell {
        // SAFETY: a `JsString` is a rooted string.
        unsafe { self.word().string_unchecked() }
    }
}

/// A rooted cell that holds a `T`. Programs never see one.
#[repr(transparent)]
pub struct Handle<T>(Value, PhantomData<T>);

impl<T: Trace + 'static> Handle<T> {
    pub fn new(value: T) -> Handle<T> {
        Handle::from_word(Raw::boxed(CellKind::Internal, value))
    }
}

impl<T> Deref for Handle<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        Link::of(self).get()
    }
}

impl<T> Word for Handle<T> {
    #[inline(always)]
    fn word(&self) -> Raw {
        self.0.0
    }

    #[inline(always)]
    fn from_word(word: Raw) -> Self {
        Handle(word.root(), PhantomData)
    }
}

impl<T> Clone for Handle<T> {
    fn clone(&self) -> Self {
        Handle::from_word(self.word())
    }
}

impl<T> PartialEq for Handle<T> {
    fn eq(&self, other: &Self) -> bool {
        self.word() == other.word()
    }
}

impl<T> Field<Option<Handle<T>>> {
    #[inline(always)]
    pub(crate) fn link(&self) -> Option<Link<T>> {
        (self.raw() != Raw::EMPTY).then(|| Link(self.raw(), PhantomData))
    }
}

/// An unrooted [`Handle`], under the same rule as a [`Raw`].
#[repr(transparent)]
pub(crate) struct Link<T>(Raw, PhantomData<T>);

impl<T> Link<T> {
    pub fn new(value: T) -> Link<T>
    where
        T: Trace + 'static,
    {
        Link(Raw::boxed(CellKind::Internal, value), PhantomData)
    }

    #[inline(always)]
    pub fn of(handle: &Handle<T>) -> Link<T> {
        Link(handle.word(), PhantomData)
    }

    pub fn downcast(word: Raw) -> Option<Link<T>>
    where
        T: 'static,
    {
        word.downcast::<T>().map(|_| Link(word, PhantomData))
    }

    #[inline(always)]
    pub fn raw(self) -> Raw {
        self.0
    }

    pub fn root(self) -> Handle<T> {
        Handle::from_word(self.0)
    }

    #[inline(always)]
    pub fn get<'a>(self) -> &'a T {
        // SAFETY: a link is made only from the word of a `Boxed<T>`.
        &unsafe { self.0.internal_unchecked::<Boxed<T>>() }.typed.value
    }
}

impl<T> Deref for Link<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        self.get()
    }
}

impl<T> Clone for Link<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Link<T> {}

impl<T> PartialEq for Link<T> {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Trace for Link<T> {
    #[inline(always)]
    fn trace(&self, tracer: &mut Tracer) {
        tracer.mark_shared(self.0);
    }
}
