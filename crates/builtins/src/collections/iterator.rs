//! The iterators of `Map` and `Set`.

use std::cell::Cell;
use std::marker::PhantomData;

use pancake_eval::{Call, Completion, Field, Object, Payload, Trace, Tracer, Value, Vm};

use super::table::{Cursor, Stored, Table, this_table};
use crate::control::iterator::{IterationKind, receiver};

pub struct TableIterator<V> {
    /// `undefined` once it has ended, so that later entries are not seen.
    collection: Field,
    cursor: Cell<Cursor>,
    kind: IterationKind,
    stored: PhantomData<V>,
}

impl<V> Trace for TableIterator<V> {
    fn trace(&self, tracer: &mut Tracer) {
        self.collection.trace(tracer);
    }
}

impl<V: Stored> Payload for TableIterator<V> {}

impl<V: Stored> TableIterator<V> {
    pub fn kind(&self) -> IterationKind {
        self.kind
    }

    /// The keys and values that are still to come. It does not advance the iterator.
    pub fn remaining(&self) -> impl Iterator<Item = (Value, Value)> {
        let (collection, mut cursor) = (self.collection.get(), self.cursor.get());
        std::iter::from_fn(move || collection.payload::<Table<V>>()?.advance(&mut cursor))
    }
}

fn create<V: Stored>(vm: &Vm, call: Call, kind: IterationKind) -> Completion<Value> {
    this_table::<V>(vm, call)?;
    let iterator = TableIterator::<V> {
        collection: Field::new(call.this()),
        cursor: Cell::default(),
        kind,
        stored: PhantomData,
    };
    Ok(Object::with_payload(Some(&vm.intrinsic(V::iterator_prototype())), iterator).into())
}

pub(super) fn keys<V: Stored>(vm: &Vm, call: Call) -> Completion<Value> {
    create::<V>(vm, call, IterationKind::Keys)
}

pub(super) fn values<V: Stored>(vm: &Vm, call: Call) -> Completion<Value> {
    create::<V>(vm, call, IterationKind::Values)
}

pub(super) fn entries<V: Stored>(vm: &Vm, call: Call) -> Completion<Value> {
    create::<V>(vm, call, IterationKind::Entries)
}

pub(super) fn step<V: Stored>(vm: &Vm, this: &Value) -> Completion<Option<Value>> {
    let iterator: &TableIterator<V> = receiver(vm, this, V::ITERATOR_CLASS)?;
    let (collection, mut cursor) = (iterator.collection.get(), iterator.cursor.get());
    let Some((key, value)) = collection.payload::<Table<V>>().and_then(|table| table.advance(&mut cursor))
    else {
        iterator.collection.set(&Value::UNDEFINED);
        return Ok(None);
    };
    iterator.cursor.set(cursor);
    Ok(Some(match iterator.kind {
        IterationKind::Keys => key,
        IterationKind::Values => value,
        IterationKind::Entries => vm.new_array([key, value]).into(),
    }))
}
