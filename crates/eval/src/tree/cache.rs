//! Inline caches: what one key came to, at one place in the source, for the shapes seen there.
//!
//! The newest shape is checked inside the node. A few older ones are checked out of line, and past
//! those the thread's table of lookups takes over.

use std::cell::Cell;

use pancake_parser::ast::NodeId;

use super::builder::Builder;
use crate::call::Flow;
use crate::heap::{Frame, Link, Location, ObjectCell, Raw, flag};
use crate::object::lookup::{self, Dependent, Finding};
use crate::object::{Accessor, MAX_SHARED_NAMED_KEYS, Shape};
use crate::{Completion, Field, Key, Trace, Tracer, Value, Vm, Word};

const WAYS: usize = 4;

/// Each a shape, or the stand-in for one that a type of primitive has.
type Entries = [Cell<Option<(Raw, Finding)>>; WAYS];

const STRINGS: Raw = Raw::opaque(1);

pub(crate) struct Cache {
    /// The shape for which `mask` and `offset` give a slot: see [`ObjectCell::cached_slot`].
    shape: Cell<Option<Raw>>,
    offset: Cell<usize>,
    mask: Cell<usize>,
    /// Or else the shape for which `offset` is that of a spilled slot.
    spilled_shape: Cell<Option<Raw>>,
    /// For a write, the shape that adding the key gives.
    grown: Cell<Option<Link<Shape>>>,
    /// The shape of typed arrays whose `length` is the usual getter.
    typed_shape: Cell<Option<Raw>>,
    entries: Cell<Option<&'static Entries>>,
    pub(super) key: Cell<Raw>,
    pub(super) position: u32,
    is_traced: Cell<bool>,
    is_dependent: Cell<bool>,
    /// Whether it has seen more shapes than it has room for.
    is_full: Cell<bool>,
}

impl Trace for Cache {
    fn trace(&self, tracer: &mut Tracer) {
        self.shape.get().into_iter().chain(self.spilled_shape.get()).for_each(|shape| tracer.mark(shape));
        self.typed_shape.get().into_iter().for_each(|shape| tracer.mark(shape));
        self.grown.get().trace(tracer);
        for (shape, finding) in self.entries.get().into_iter().flatten().filter_map(Cell::get) {
            tracer.mark(shape);
            if let Finding::Add(grown) = finding {
                grown.trace(tracer);
            }
        }
    }
}

impl Dependent for Cache {
    fn forget(&self) {
        self.clear();
        self.is_dependent.set(false);
    }
}

impl Builder {
    pub fn cache(&self, key: Raw, id: NodeId) -> Cache {
        Cache {
            shape: Cell::new(None),
            offset: Cell::new(0),
            mask: Cell::new(0),
            spilled_shape: Cell::new(None),
            grown: Cell::new(None),
            typed_shape: Cell::new(None),
            entries: Cell::new(None),
            key: Cell::new(key),
            position: self.position(id),
            is_traced: Cell::new(false),
            is_dependent: Cell::new(false),
            is_full: Cell::new(false),
        }
    }
}

impl Cache {
    pub(super) fn clear(&self) {
        self.shape.set(None);
        self.spilled_shape.set(None);
        self.typed_shape.set(None);
        self.is_full.set(false);
        self.entries.get().into_iter().flatten().for_each(|entry| entry.set(None));
    }

    #[inline(always)]
    pub(super) fn quick_read(&self, target: Raw) -> Option<Raw> {
        let object = target.as_object()?;
        let shape = Some(object.shape().raw());
        if shape == self.shape.get() {
            Some(object.cached_slot(self.mask.get(), self.offset.get()).raw())
        } else if shape == self.spilled_shape.get() {
            Some(object.cached_spilled_slot(self.offset.get()).raw())
        } else {
            None
        }
    }

    #[inline(always)]
    pub(super) fn quick_typed_length(&self, object: &ObjectCell) -> Option<Raw> {
        object
            .as_typed_array()
            .filter(|_| Some(object.shape().raw()) == self.typed_shape.get())?
            .quick_length()
    }

    /// Notes that the accessor found for an object, on a prototype, is a typed array's `length`.
    fn recognize(&self, vm: &Vm, object: &ObjectCell, location: Location) {
        let is_length = |slot: &Field| {
            let getter = Accessor::of(slot.raw()).get.raw().as_object();
            getter.is_some_and(|getter| getter.is_native(vm.library.typed_array_length))
        };
        let will_be_flushed =
            self.is_traced.get() && self.is_dependent.get() && !object.shape().is_dictionary();
        if object.as_typed_array().is_some() && will_be_flushed && location.as_fixed().is_some_and(is_length)
        {
            self.typed_shape.set(Some(object.shape().raw()));
        }
    }

    #[inline(always)]
    pub(super) fn quick_write(&self, target: Raw, value: Raw) -> Option<()> {
        let object = target.as_object()?;
        let shape = Some(object.shape().raw());
        if shape == self.shape.get() {
            if let Some(grown) = self.grown.get() {
                (!object.has_any(flag::NOT_EXTENSIBLE | flag::WATCHED)).then(|| object.set_shape(grown))?;
            }
            object.cached_slot(usize::MAX, self.offset.get()).set_raw(value);
        } else if shape == self.spilled_shape.get() {
            object.cached_spilled_slot(self.offset.get()).set_raw(value);
        } else {
            return None;
        }
        Some(())
    }

    #[inline(always)]
    fn older(&self, shape: Raw) -> Option<Finding> {
        self.entries
            .get()?
            .iter()
            .find_map(|entry| entry.get().filter(|entry| entry.0 == shape))
            .map(|entry| entry.1)
    }

    /// What the key comes to for an object: as seen here before, or else as `find` says.
    #[inline(always)]
    pub(super) fn finding(
        &'static self,
        frame: Frame,
        object: &ObjectCell,
        find: impl FnOnce() -> Finding,
    ) -> Finding {
        if self.is_full.get() {
            return find();
        }
        self.older(object.shape().raw()).unwrap_or_else(|| {
            let finding = find();
            if lookup::holds_for_shape(&object.shape(), finding) {
                self.remember(frame, object.shape().raw(), finding);
            }
            finding
        })
    }

    #[inline(never)]
    fn remember(&'static self, frame: Frame, shape: Raw, finding: Finding) {
        let code = frame.closure().code;
        if !self.is_traced.replace(true) {
            code.caches.borrow_mut().push(self);
        }
        if finding.depends_on_prototypes() && !self.is_dependent.replace(true) {
            lookup::add_dependent(self, code.raw());
        }
        let newest = self.shape.get().or(self.spilled_shape.get());
        // A shape that is in the node, and came here anyway, was refused for its object's flags.
        if newest == Some(shape) || (newest.is_none() && self.make_newest(shape, finding)) {
            return;
        }
        let entries = self.entries.get().unwrap_or_else(|| code.arena.keep(Entries::default()));
        self.entries.set(Some(entries));
        match entries.iter().find(|entry| entry.get().is_none()) {
            Some(free) => {
                free.set(Some((shape, finding)));
                self.make_newest(shape, finding);
            }
            None => self.is_full.set(true),
        }
    }

    /// Puts a finding in the node, if it is of a kind that can be.
    fn make_newest(&self, shape: Raw, finding: Finding) -> bool {
        let (location, grown) = match finding {
            Finding::Data(location) | Finding::Absent(location) => (location, None),
            Finding::Add(grown) if grown.len() <= grown.inline_capacity.into() => {
                (Location::own(grown.inline_capacity, grown.len() - 1), Some(grown))
            }
            _ => return false,
        };
        let ((mask, offset), is_spilled) = (location.mask_and_offset(), location.is_spilled());
        self.shape.set((!is_spilled).then_some(shape));
        self.spilled_shape.set(is_spilled.then_some(shape));
        self.mask.set(mask);
        self.offset.set(offset);
        self.grown.set(grown);
        true
    }

    /// Reads, if that needs no call.
    #[inline(always)]
    pub(super) fn try_to_read(&'static self, frame: Frame, object: &ObjectCell) -> Option<Raw> {
        self.quick_read(object.raw()).or_else(|| {
            match self.finding(frame, object, || lookup::for_reading(object, self.key.get())) {
                Finding::Data(location) => Some(location.of(object).raw()),
                _ => None,
            }
        })
    }

    #[inline(always)]
    pub(super) fn read(&'static self, frame: Frame, target: Raw) -> Flow {
        self.quick_read(target).map_or_else(|| self.read_slowly(frame, target), Ok)
    }

    /// Checks the older shapes with no native frame, as that is all that most calls need.
    #[inline(never)]
    pub(super) fn read_slowly(&'static self, frame: Frame, target: Raw) -> Flow {
        if let Some(object) = target.as_object() {
            let known = match self.is_full.get() {
                true => lookup::known_for_reading(object, self.key.get()),
                false => self.older(object.shape().raw()),
            };
            if let Some(location) = known.and_then(Finding::value_location) {
                return Ok(location.of(object).raw());
            }
            if let Some(Finding::Accessor(location)) = known.filter(|_| object.as_typed_array().is_none()) {
                return frame.at(self.position).call_getter(location.of(object).raw(), target);
            }
        } else if target.is_string()
            && let Some(field) =
                self.older(STRINGS).and_then(Finding::value_location).and_then(Location::as_fixed)
        {
            return Ok(field.raw());
        }
        self.read_fully(frame, target)
    }

    #[inline(never)]
    fn read_fully(&'static self, frame: Frame, target: Raw) -> Flow {
        let (vm, key) = (frame.at(self.position), self.key.get());
        if let Some(object) = target.as_object() {
            match self.finding(frame, object, || lookup::for_reading(object, key)) {
                Finding::Data(location) | Finding::Absent(location) => return Ok(location.of(object).raw()),
                Finding::Accessor(location) => {
                    self.recognize(vm, object, location);
                    return vm.call_getter(location.of(object).raw(), target);
                }
                Finding::Add(_) | Finding::Unknown => {}
            }
        } else if target.is_string() && !self.is_full.get() && key != crate::key!("length").word() {
            let prototype = frame.closure().code.realm.prototype_of_primitive(target);
            if let finding @ (Finding::Data(_) | Finding::Absent(_)) =
                lookup::readable(lookup::find_inherited(prototype, key))
            {
                self.remember_for_strings(frame, finding);
            }
        }
        vm.get_from_value(&target.root(), &Key::from_word(key)).map(Value::into_raw)
    }

    /// Among the older entries only: the check in the node is for objects.
    fn remember_for_strings(&'static self, frame: Frame, finding: Finding) {
        let entries =
            self.entries.get().unwrap_or_else(|| frame.closure().code.arena.keep(Entries::default()));
        self.entries.set(Some(entries));
        entries[0].set(Some((STRINGS, finding)));
        if !self.is_dependent.replace(true) {
            lookup::add_dependent(self, frame.closure().code.raw());
        }
    }

    #[inline(always)]
    pub(super) fn write(&'static self, frame: Frame, target: Raw, value: Raw, strict: bool) -> Flow {
        self.quick_write(target, value)
            .map_or_else(|| self.write_slowly(frame, target, value, strict), |()| Ok(value))
    }

    #[inline(never)]
    fn write_slowly(&'static self, frame: Frame, target: Raw, value: Raw, strict: bool) -> Flow {
        if let Some(object) = target.as_object() {
            match self
                .finding(frame, object, || lookup::for_writing(object, self.key.get(), MAX_SHARED_NAMED_KEYS))
            {
                Finding::Data(location) => {
                    location.of(object).set_raw(value);
                    return Ok(value);
                }
                Finding::Add(shape) if object.try_to_add(shape, value) => return Ok(value),
                Finding::Accessor(location)
                    if let setter = Accessor::of(location.of(object).raw()).set.raw()
                        && setter.is_object() =>
                {
                    return value
                        .held_during(|| frame.at(self.position).call_raw(setter, target, [value]))
                        .map(|_| value);
                }
                _ => {}
            }
        }
        self.write_fully(frame, &target.root(), &value.root(), strict).map(|()| value)
    }

    #[inline(never)]
    fn write_fully(&self, frame: Frame, target: &Value, value: &Value, strict: bool) -> Completion<()> {
        let length = value.as_int().and_then(|length| u32::try_from(length).ok());
        if let (Some(array), Some(length)) = (target.as_object(), length)
            && array.is_array_length(self.key.get())
            && array.has_free_elements()
        {
            array.resize_array(length);
            return Ok(());
        }
        frame.at(self.position).set_on_value(target, &Key::from_word(self.key.get()), value, strict)
    }
}
