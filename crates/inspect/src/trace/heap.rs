//! The objects that a trace shows: their ids, their changes and their deaths.
//!
//! It holds them weakly, so that watching an object never keeps it alive.

use std::cell::RefCell;

use pancake_eval::{
    Handle, Object, Promise, PromiseState, Value, Vm, WeakField, WeakTable, heap_stats, trace_fields,
};
use rustc_hash::FxHashMap;

use super::values::{brief, is_module, is_opaque, kind_of, members, preview};
use super::{Entry, HeapObject, Shown};
use crate::names::is_own_function;

/// More than this would not fit in a picture, and each is looked at after every step.
const MOST_DRAWN: usize = 200;
const MOST_ENTRIES: usize = 12;

/// Collections are forced so that an object is seen to die when it is dropped. They may visit this
/// many live bytes at first, and so many more for each look, so that a long run stays linear.
const FIRST_ALLOWANCE: usize = 200 << 20;
const ALLOWANCE_PER_LOOK: usize = 8 << 10;

#[derive(Default)]
struct Weakly {
    ids: WeakTable,
    /// Of promises that something waits for. Most are a library's, and must not use up ids.
    keys: WeakTable,
    /// Those that are drawn, oldest first.
    drawn: RefCell<Vec<Drawn>>,
}

struct Drawn {
    id: u64,
    object: WeakField,
}

trace_fields!(Weakly { ids, keys, drawn });
trace_fields!(Drawn { object });

pub struct Heap {
    weakly: Handle<Weakly>,
    last_id: u64,
    last_key: u64,
    /// Whether objects are drawn. If not, only promises get ids.
    draws: bool,
    /// For each drawn object, what was last recorded and its fingerprint then.
    recorded: FxHashMap<u64, Option<(HeapObject, Option<u64>)>>,
    /// Whether some reference to a drawn object has gone since the last collection.
    pub may_have_garbage: bool,
    allowance: usize,
}

pub fn refers_to_more(before: &[Entry], after: &[Entry]) -> bool {
    let mut objects = before.iter().filter_map(|entry| entry.value.object);
    objects.any(|id| after.iter().all(|entry| entry.value.object != Some(id)))
}

/// A number that changes when what is drawn of the object may have, if there is a quick one.
fn fingerprint(object: &Object, recorded: Option<&HeapObject>) -> Option<u64> {
    match object.payload::<Promise>().map(Promise::state) {
        Some(state) => Some(u64::from(matches!(state, PromiseState::Pending))),
        None => object
            .fingerprint()
            .or_else(|| recorded.filter(|it| it.entries.is_empty() && is_opaque(object)).and(Some(0))),
    }
}

impl Heap {
    pub fn new(draws: bool) -> Heap {
        Heap {
            weakly: Handle::new(Weakly::default()),
            last_id: 0,
            last_key: 0,
            draws,
            recorded: FxHashMap::default(),
            may_have_garbage: false,
            allowance: FIRST_ALLOWANCE,
        }
    }

    pub fn known_id(&self, value: &Value) -> Option<u64> {
        self.weakly.ids.get(value)?.as_number().map(|id| id as u64)
    }

    pub fn known_key(&self, promise: &Object) -> Option<u64> {
        self.weakly.keys.get(promise.as_value())?.as_number().map(|key| key as u64)
    }

    pub fn key(&mut self, promise: &Object) -> u64 {
        self.known_key(promise).unwrap_or_else(|| {
            self.last_key += 1;
            self.weakly.keys.insert(promise.as_value(), &(self.last_key as f64).into());
            self.last_key
        })
    }

    pub fn id(&mut self, object: &Object) -> u64 {
        let id = self.known_id(object.as_value()).unwrap_or_else(|| {
            self.last_id += 1;
            self.weakly.ids.insert(object.as_value(), &(self.last_id as f64).into());
            self.last_id
        });
        if self.draws && self.recorded.len() < MOST_DRAWN && !self.recorded.contains_key(&id) {
            self.recorded.insert(id, None);
            self.weakly.drawn.borrow_mut().push(Drawn { id, object: WeakField::new(object.as_value()) });
        }
        id
    }

    /// A value that passes by, as an argument or a result. That alone does not get it drawn.
    pub fn passing(&mut self, vm: &Vm, value: &Value) -> Shown {
        match value.as_object().filter(|object| object.payload::<Promise>().is_some()) {
            Some(promise) => {
                let id = self.id(promise);
                Shown { kind: "promise".into(), text: format!("promise #{id}"), object: Some(id) }
            }
            None => {
                Shown { kind: kind_of(value).into(), text: preview(vm, value), object: self.known_id(value) }
            }
        }
    }

    /// A value that a variable, a property or a job holds.
    pub fn held(&mut self, vm: &Vm, value: &Value) -> Shown {
        let is_drawn = self.draws && (!value.is_callable() || is_own_function(value));
        let object =
            value.as_object().filter(|object| is_drawn && !is_module(object)).map(|object| self.id(object));
        let object = object.filter(|id| self.recorded.contains_key(id));
        Shown { kind: kind_of(value).into(), text: brief(vm, value), object }
    }

    fn describe(&mut self, vm: &Vm, id: u64, object: &Object) -> HeapObject {
        let (members, more) = members(vm, object, MOST_ENTRIES);
        let entry = |(name, value): (String, Option<Value>)| {
            let accessor = || Shown { kind: "accessor".into(), text: "(getter)".into(), object: None };
            let value = value.map_or_else(accessor, |value| self.held(vm, &value));
            Entry { name, value, captured: object.is_callable() }
        };
        let entries = members.into_iter().map(entry).collect();
        HeapObject {
            id,
            kind: kind_of(object.as_value()).into(),
            label: brief(vm, object.as_value()),
            entries,
            more,
        }
    }

    fn drawn(&self, index: usize) -> Option<(u64, Option<Value>)> {
        self.weakly.drawn.borrow().get(index).map(|drawn| (drawn.id, drawn.object.get()))
    }

    /// The objects that are new, or have changed since the last call.
    pub fn changes(&mut self, vm: &Vm) -> Vec<HeapObject> {
        let mut changes = Vec::new();
        // Describing one may add others to the list.
        for index in 0.. {
            let Some((id, value)) = self.drawn(index) else { break };
            let Some(object) = value.as_ref().and_then(Value::as_object) else { continue };
            let fingerprint = fingerprint(object, self.recorded[&id].as_ref().map(|(recorded, _)| recorded));
            if matches!(self.recorded[&id], Some((_, known @ Some(_))) if known == fingerprint) {
                continue;
            }
            let now = self.describe(vm, id, object);
            let before = self.recorded.insert(id, Some((now.clone(), fingerprint))).flatten().map(|it| it.0);
            self.may_have_garbage |=
                before.as_ref().is_some_and(|it| refers_to_more(&it.entries, &now.entries));
            if before.as_ref() != Some(&now) {
                changes.push(now);
            }
        }
        changes
    }

    /// The drawn objects that have been freed. Call it only at a safe point.
    pub fn sweep(&mut self, vm: &Vm) -> Vec<HeapObject> {
        self.allowance += ALLOWANCE_PER_LOOK;
        let left = self.allowance.checked_sub(heap_stats().live_bytes);
        if let Some(left) = left.filter(|_| self.may_have_garbage && !self.recorded.is_empty()) {
            (self.allowance, self.may_have_garbage) = (left, false);
            vm.collect_unnoticed();
        }
        let mut drawn = self.weakly.drawn.borrow_mut();
        let dead = drawn.extract_if(.., |drawn| drawn.object.get().is_none());
        dead.filter_map(|drawn| Some(self.recorded.remove(&drawn.id)??.0)).collect()
    }
}
