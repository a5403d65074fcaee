//! References that do not keep their target alive.

use std::cell::{Cell, RefCell};

use rustc_hash::FxHashMap;

use super::{Prune, Raw, Trace, Tracer, Word, charge};
use crate::Value;

/// A [`Field`](super::Field) that is emptied when nothing else holds its value.
pub struct WeakField(Cell<Raw>);

impl WeakField {
    pub fn new(value: &Value) -> WeakField {
        WeakField(Cell::new(value.word()))
    }

    pub fn get(&self) -> Option<Value> {
        Word::from_word(self.0.get())
    }
}

impl Trace for WeakField {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.prune_later(self);
    }
}

impl Prune for WeakField {
    fn prune(&self, tracer: &Tracer) {
        if !tracer.is_live(self.0.get()) {
            self.0.set(Raw::EMPTY);
        }
    }
}

/// A table whose entries live as long as their keys, which are objects or symbols.
#[derive(Default)]
pub struct WeakTable(RefCell<FxHashMap<Raw, Raw>>);

const ENTRY_BYTES: usize = 24;

impl WeakTable {
    pub fn get(&self, key: &Value) -> Option<Value> {
        self.0.borrow().get(&key.word()).map(|value| value.root())
    }

    pub fn insert(&self, key: &Value, value: &Value) {
        if self.0.borrow_mut().insert(key.word(), value.word()).is_none() {
            charge(ENTRY_BYTES);
        }
    }

    pub fn entries(&self) -> Vec<(Value, Value)> {
        self.0.borrow().iter().map(|(key, value)| (key.root(), value.root())).collect()
    }

    pub fn remove(&self, key: &Value) -> bool {
        self.0.borrow_mut().remove(&key.word()).is_some()
    }
}

impl Trace for WeakTable {
    fn trace(&self, tracer: &mut Tracer) {
        for (&key, &value) in self.0.borrow().iter() {
            tracer.mark_with_key(key, value);
        }
        tracer.count(self.0.borrow().len() * ENTRY_BYTES);
        tracer.prune_later(self);
    }
}

impl Prune for WeakTable {
    fn prune(&self, tracer: &Tracer) {
        let mut entries = self.0.borrow_mut();
        entries.retain(|&key, _| tracer.is_live(key));
        let room = entries.len() * 4;
        entries.shrink_to(room);
    }
}
