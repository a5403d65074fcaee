//! Shapes: an object's prototype, and which key is in which slot.
//!
//! Objects that gained the same keys in the same order share a shape, found by following
//! transitions from a root. An object with many keys, or with one deleted from the middle, gets a
//! dictionary shape of its own, which changes in place.
//!
//! What must stay true, for the inline caches:
//! - What a shape says of a key that it has never changes once a cache holds the shape.
//! - Only a dictionary gains keys, so no cache records that a dictionary lacks one.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Attributes;
use crate::heap::{Link, ObjectCell, Prune, Raw, charge};
use crate::{Field, Handle, Intrinsic, Key, Object, Realm, Trace, Tracer, Word};

/// How lookups treat the objects of a shape.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Family {
    Plain,
    /// Has a `length` that is in no slot.
    Array,
    /// Exotic for numeric keys only.
    Indexed,
    /// Exotic for any key.
    Opaque,
    /// A function whose `length`, `name` and `prototype` are not made yet.
    LazyFunction,
    /// An intrinsic whose members are not made yet.
    LazyIntrinsic,
}

/// A key's slot is its index. A deleted key leaves a tombstone until the table is compacted.
type Table = IndexMap<Raw, Attributes, FxBuildHasher>;

const TABLE_ENTRY_BYTES: usize = 40;

pub(crate) struct Shape {
    prototype: Field<Option<Object>>,
    pub family: Family,
    pub inline_capacity: u8,
    length: Cell<u32>,
    /// A chain of shapes shares one table, of which each owns the first `length` entries.
    table: Rc<RefCell<Table>>,
    role: Role,
    /// Whether any string key is or was enumerable.
    has_enumerable_keys: Cell<bool>,
    /// Whether any key is or was other than an ordinary property with a string key.
    has_unusual_keys: Cell<bool>,
    /// The enumerable string keys, which `for`-`in` and `Object.keys` ask for again and again.
    enumerable_keys: OnceCell<Box<[Field<Key>]>>,
}

enum Role {
    Shared { parent: Option<Link<Shape>>, key: Field, transitions: RefCell<Transitions> },
    Dictionary { tombstones: Cell<u32>, is_cached: Cell<bool> },
    Pending { intrinsic: &'static Intrinsic, realm: Field<Realm> },
}

type Addition = (Raw, Attributes);

/// Held weakly.
#[derive(Default)]
struct Transitions {
    first: Option<(Addition, Link<Shape>)>,
    others: Option<Box<FxHashMap<Addition, Link<Shape>>>>,
}

type RootKey = (Raw, Family, u8);

thread_local! {
    /// Held weakly. A root keeps its prototype alive, so no key outlives its entry.
    static ROOTS: RefCell<FxHashMap<RootKey, Link<Shape>>> = RefCell::default();
}

pub(super) fn prune_roots(tracer: &Tracer) {
    ROOTS.with_borrow_mut(|roots| roots.retain(|_, shape| tracer.is_live(shape.raw())));
}

impl Shape {
    fn create(
        (prototype, family, inline_capacity): RootKey,
        table: Rc<RefCell<Table>>,
        role: Role,
    ) -> Link<Shape> {
        let length = Cell::new(table.borrow().len() as u32);
        let prototype = Field::from_raw(prototype);
        Link::new(Shape {
            prototype,
            family,
            inline_capacity,
            length,
            table,
            role,
            has_enumerable_keys: Cell::new(false),
            has_unusual_keys: Cell::new(false),
            enumerable_keys: OnceCell::new(),
        })
    }

    fn note_key(&self, key: Raw, attributes: Attributes) {
        self.has_enumerable_keys.update(|has| has || (key.is_string() && attributes.is_enumerable()));
        self.has_unusual_keys.update(|has| has || !key.is_string() || attributes != Attributes::ALL);
    }

    fn note_keys_of(&self, other: &Shape) {
        self.has_enumerable_keys.set(other.has_enumerable_keys.get());
        self.has_unusual_keys.set(other.has_unusual_keys.get());
    }

    pub fn may_have_enumerable_keys(&self) -> bool {
        self.has_enumerable_keys.get()
    }

    /// Whether it is shared, and every key is a string with the attributes that assignment gives.
    pub fn is_plain_data(&self) -> bool {
        self.family == Family::Plain && !self.is_dictionary() && !self.has_unusual_keys.get()
    }

    /// The shape with no keys. The prototype is an object, or `EMPTY` for none.
    pub fn root(prototype: Raw, family: Family, inline_capacity: u8) -> Link<Shape> {
        let key = (prototype, family, inline_capacity);
        let role = || Role::Shared { parent: None, key: Field::default(), transitions: RefCell::default() };
        ROOTS.with_borrow_mut(|roots| {
            *roots.entry(key).or_insert_with(|| Shape::create(key, Rc::default(), role()))
        })
    }

    pub fn dictionary(prototype: Raw, family: Family, inline_capacity: u8) -> Link<Shape> {
        Shape::dictionary_of((prototype, family, inline_capacity), Table::default(), 0)
    }

    fn dictionary_of(key: RootKey, table: Table, tombstones: u32) -> Link<Shape> {
        let role = Role::Dictionary { tombstones: Cell::new(tombstones), is_cached: Cell::new(false) };
        Shape::create(key, Rc::new(RefCell::new(table)), role)
    }

    pub fn pending(
        prototype: Raw,
        inline_capacity: u8,
        intrinsic: &'static Intrinsic,
        realm: &Realm,
    ) -> Link<Shape> {
        let role = Role::Pending { intrinsic, realm: Field::new(realm) };
        Shape::create((prototype, Family::LazyIntrinsic, inline_capacity), Rc::default(), role)
    }

    pub fn pending_intrinsic(&self) -> Option<(&'static Intrinsic, Realm)> {
        let Role::Pending { intrinsic, realm } = &self.role else { return None };
        Some((intrinsic, realm.get()))
    }

    #[inline(always)]
    pub fn prototype<'a>(&self) -> Option<&'a ObjectCell> {
        self.prototype.raw().as_object()
    }

    /// The prototype, or `EMPTY`.
    #[inline(always)]
    pub fn prototype_word(&self) -> Raw {
        self.prototype.raw()
    }

    /// The slots in use, tombstones included.
    #[inline(always)]
    pub fn len(&self) -> u32 {
        self.length.get()
    }

    #[inline]
    pub fn is_dictionary(&self) -> bool {
        matches!(self.role, Role::Dictionary { .. })
    }

    pub fn note_cached(&self) {
        if let Role::Dictionary { is_cached, .. } = &self.role {
            is_cached.set(true);
        }
    }

    #[inline]
    pub fn find(&self, key: Raw) -> Option<(u32, Attributes)> {
        let table = self.table.borrow();
        let (slot, _, &attributes) = table.get_full(&key)?;
        (slot < self.len() as usize).then_some((slot as u32, attributes))
    }

    /// Visits each key, with its slot, in order. The visitor must not change any object.
    pub fn for_each(&self, mut visit: impl FnMut(Raw, u32, Attributes)) {
        for (slot, (&key, &attributes)) in (0..self.len()).zip(self.table.borrow().iter()) {
            if key.is_cell() {
                visit(key, slot, attributes);
            }
        }
    }

    /// The enumerable string keys of a shared shape.
    pub fn enumerable_keys(&self) -> Option<&[Field<Key>]> {
        let collect = || {
            let mut keys = Vec::new();
            self.for_each(|key, _, attributes| {
                if key.is_string() && attributes.is_enumerable() {
                    keys.push(Field::from_raw(key));
                }
            });
            keys.into()
        };
        matches!(self.role, Role::Shared { .. }).then(|| &**self.enumerable_keys.get_or_init(collect))
    }

    fn root_key(&self) -> RootKey {
        (self.prototype.raw(), self.family, self.inline_capacity)
    }

    fn own_table(&self) -> Table {
        charge(self.len() as usize * TABLE_ENTRY_BYTES);
        self.table
            .borrow()
            .iter()
            .take(self.len() as usize)
            .map(|(&key, &attributes)| (key, attributes))
            .collect()
    }

    #[inline]
    pub fn transition(&self, key: Raw, attributes: Attributes) -> Option<Link<Shape>> {
        let Role::Shared { transitions, .. } = &self.role else { return None };
        let transitions = transitions.borrow();
        match transitions.first {
            Some((first, shape)) if first == (key, attributes) => Some(shape),
            _ => transitions.others.as_ref()?.get(&(key, attributes)).copied(),
        }
    }
}

impl Link<Shape> {
    /// The shape with one more key, in the next slot. A dictionary gains it in place.
    pub fn with_key(self, key: Raw, attributes: Attributes) -> Link<Shape> {
        if let Some(known) = self.transition(key, attributes) {
            return known;
        }
        charge(TABLE_ENTRY_BYTES);
        let Role::Shared { transitions, .. } = &self.role else {
            self.table.borrow_mut().insert(key, attributes);
            self.length.set(self.len() + 1);
            self.note_key(key, attributes);
            return self;
        };
        let is_last = self.table.borrow().len() == self.len() as usize;
        let table = if is_last { self.table.clone() } else { Rc::new(RefCell::new(self.own_table())) };
        table.borrow_mut().insert(key, attributes);
        let role =
            Role::Shared { parent: Some(self), key: Field::from_raw(key), transitions: RefCell::default() };
        let child = Shape::create(self.root_key(), table, role);
        child.note_keys_of(&self);
        child.note_key(key, attributes);
        let mut transitions = transitions.borrow_mut();
        if transitions.first.is_none() {
            transitions.first = Some(((key, attributes), child));
        } else {
            transitions.others.get_or_insert_default().insert((key, attributes), child);
        }
        child
    }

    /// The shape before the last key was added.
    pub fn parent(self) -> Option<Link<Shape>> {
        if let Role::Shared { parent, .. } = self.role { parent } else { None }
    }

    /// A dictionary with the same keys that no cache holds, and so may be changed in any way.
    pub fn unshared(self) -> Link<Shape> {
        match &self.role {
            Role::Dictionary { is_cached, .. } if !is_cached.get() => self,
            _ => self.dictionary_with(self.prototype.raw()),
        }
    }

    /// Takes a dictionary's table rather than copying it: its one object is about to leave it.
    fn dictionary_with(self, prototype: Raw) -> Link<Shape> {
        let key = (prototype, self.family, self.inline_capacity);
        let shape = match &self.role {
            Role::Dictionary { tombstones, .. } => {
                self.length.set(0);
                Shape::dictionary_of(key, self.table.take(), tombstones.get())
            }
            _ => Shape::dictionary_of(key, self.own_table(), 0),
        };
        shape.note_keys_of(&self);
        shape
    }

    /// A shape with the same keys in the same slots, but this prototype and changed attributes.
    pub fn rebuilt(self, prototype: Raw, change: impl Fn(Raw, Attributes) -> Attributes) -> Link<Shape> {
        if self.is_dictionary() {
            let shape = self.dictionary_with(prototype);
            for (&key, attributes) in shape.table.borrow_mut().iter_mut().filter(|(key, _)| key.is_cell()) {
                *attributes = change(key, *attributes);
                shape.note_key(key, *attributes);
            }
            return shape;
        }
        self.replayed(prototype, self.inline_capacity, change)
    }

    /// The shared shape that adding this one's keys to another root gives.
    pub fn replayed(
        self,
        prototype: Raw,
        inline_capacity: u8,
        change: impl Fn(Raw, Attributes) -> Attributes,
    ) -> Link<Shape> {
        let root = Shape::root(prototype, self.family, inline_capacity);
        self.own_table()
            .into_iter()
            .fold(root, |shape, (key, attributes)| shape.with_key(key, change(key, attributes)))
    }

    /// Changes an `unshared` shape.
    pub fn set_attributes(self, key: Raw, attributes: Attributes) {
        self.table.borrow_mut().insert(key, attributes);
        self.note_key(key, attributes);
    }

    /// Removes a key from an `unshared` shape. When tombstones are half of it, the rest close up,
    /// and `relocate` is told of each slot that moves and where to.
    pub fn remove(self, slot: u32, mut relocate: impl FnMut(u32, u32)) {
        let Role::Dictionary { tombstones, .. } = &self.role else { unreachable!("the shape is unshared") };
        let mut table = self.table.borrow_mut();
        table
            .replace_index(slot as usize, Raw::opaque(slot.into()))
            .expect("each slot has its own tombstone");
        tombstones.set(tombstones.get() + 1);
        if tombstones.get() * 2 > self.len() + 8 {
            let kept = (0..).zip(table.keys()).filter(|(_, key)| key.is_cell());
            kept.zip(0..)
                .filter(|&((from, _), to)| from != to)
                .for_each(|((from, _), to)| relocate(from, to));
            table.retain(|key, _| key.is_cell());
            let room = table.len() * 2;
            table.shrink_to(room);
            tombstones.set(0);
            self.length.set(table.len() as u32);
        }
    }
}

impl Trace for Shape {
    fn trace(&self, tracer: &mut Tracer) {
        self.prototype.trace(tracer);
        match &self.role {
            Role::Shared { parent, key, transitions } => {
                tracer.count(TABLE_ENTRY_BYTES);
                parent.trace(tracer);
                key.trace(tracer);
                let transitions = transitions.borrow();
                if transitions.first.is_some() || transitions.others.is_some() {
                    tracer.prune_later(self);
                }
            }
            Role::Dictionary { .. } => {
                tracer.count(self.len() as usize * TABLE_ENTRY_BYTES);
                self.table.borrow().keys().for_each(|&key| tracer.mark(key));
            }
            Role::Pending { realm, .. } => realm.trace(tracer),
        }
    }
}

impl Prune for Shape {
    fn prune(&self, tracer: &Tracer) {
        let Role::Shared { transitions, .. } = &self.role else { return };
        let mut transitions = transitions.borrow_mut();
        transitions.first.take_if(|(_, shape)| !tracer.is_live(shape.raw()));
        if let Some(others) = &mut transitions.others {
            others.retain(|_, shape| tracer.is_live(shape.raw()));
        }
    }
}

/// A shape that is worked out once and then kept.
#[derive(Default)]
pub(crate) struct KnownShape(Field<Option<Handle<Shape>>>);

crate::trace_fields!(KnownShape { 0 });

impl KnownShape {
    /// No shape has this word until it has been made.
    #[inline(always)]
    pub fn raw(&self) -> Raw {
        self.0.raw()
    }

    #[inline(always)]
    pub fn get_or(&self, create: impl FnOnce() -> Link<Shape>) -> Link<Shape> {
        self.0.link().unwrap_or_else(|| self.fill(create))
    }

    #[cold]
    fn fill(&self, create: impl FnOnce() -> Link<Shape>) -> Link<Shape> {
        let shape = create();
        self.0.set_raw(shape.raw());
        shape
    }
}

/// The word for a prototype that may be absent.
pub(crate) fn prototype_word(prototype: Option<&Object>) -> Raw {
    prototype.map_or(Raw::EMPTY, Word::word)
}
