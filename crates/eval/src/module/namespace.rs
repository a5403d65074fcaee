//! <https://tc39.es/ecma262/#sec-module-namespace-exotic-objects>

use std::cell::RefCell;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::{Module, Resolution, Visited};
use crate::heap::{Link, Raw, RecordCell};
use crate::{
    Attributes, Completion, Descriptor, Exotic, JsString, Key, Object, Payload, Property, Trace, Tracer,
    Value, Vm, WellKnown, Word,
};

/// The payload of a module namespace object.
#[derive(Default)]
pub struct Namespace(RefCell<IndexMap<Raw, Resolution, FxBuildHasher>>);

impl Trace for Namespace {
    fn trace(&self, tracer: &mut Tracer) {
        for (&name, resolution) in self.0.borrow().iter() {
            tracer.mark(name);
            if let Resolution::Cell(module, _) | Resolution::Namespace(module) = resolution {
                module.trace(tracer);
            }
        }
    }
}

impl Payload for Namespace {
    fn exotic(&self) -> Option<&dyn Exotic> {
        Some(self)
    }
}

impl Module {
    /// The namespace object of a module whose dependencies are loaded.
    pub fn namespace(&self, vm: &Vm) -> Completion<Object> {
        if let Some(namespace) = self.namespace.get() {
            return Ok(namespace);
        }
        let mut names = Link::of(self).exported_names();
        names.sort_by_cached_key(|name| JsString::from_word(name.to_value().word()).units().to_utf16());
        let mut exports = IndexMap::default();
        for name in &names {
            let resolution = Link::of(self).resolve_export(vm, name.word(), &mut Visited::default())?;
            if matches!(resolution, Resolution::Cell(..) | Resolution::Namespace(_)) {
                exports.insert(name.word(), resolution);
            }
        }
        let namespace = Object::with_payload(None, Namespace(RefCell::new(exports)));
        namespace.insert(WellKnown::ToStringTag.key(), "Module", Attributes::NONE);
        namespace.ordinary_prevent_extensions();
        self.namespace.set(&Some(namespace.clone()));
        Ok(namespace)
    }
}

impl Namespace {
    fn has(&self, key: &Key) -> bool {
        self.0.borrow().contains_key(&key.word())
    }
}

impl Exotic for Namespace {
    fn get_own_property(&self, vm: &Vm, object: &Object, key: &Key) -> Completion<Option<Property>> {
        let resolution = self.0.borrow().get(&key.word()).copied();
        let value = match resolution {
            Some(Resolution::Cell(module, cell)) => {
                module.read_if_deferred(vm, cell)?;
                RecordCell::of(module.variables()).field(cell as usize).raw()
            }
            Some(Resolution::Namespace(module)) => module.root().namespace(vm)?.word(),
            _ => return Ok(object.ordinary_get_own(key)),
        };
        if value == Raw::EMPTY {
            return Err(vm.reference_error(format!("Cannot access '{key}' before initialization")));
        }
        Ok(Some(Property::data(value.root(), Attributes::WRITABLE | Attributes::ENUMERABLE)))
    }

    fn define_own_property(&self, vm: &Vm, object: &Object, key: &Key, new: &Descriptor) -> Completion<bool> {
        let Some(current) = self.get_own_property(vm, object, key)? else { return Ok(false) };
        let read_only =
            Property { attributes: current.attributes.with(Attributes::WRITABLE, false), ..current.clone() };
        let keeps_writable = new.writable.is_none_or(|writable| writable == current.attributes.is_writable());
        Ok(keeps_writable
            && Descriptor { writable: None, ..new.clone() }.is_compatible_with(&read_only)
            && !new.is_accessor())
    }

    fn has_property(&self, _: &Vm, object: &Object, key: &Key) -> Completion<bool> {
        Ok(self.has(key) || object.ordinary_get_own(key).is_some())
    }

    fn set(&self, _: &Vm, _: &Object, _: &Key, _: &Value, _: &Value) -> Completion<bool> {
        Ok(false)
    }

    fn delete(&self, _: &Vm, object: &Object, key: &Key) -> Completion<bool> {
        Ok(!self.has(key) && object.ordinary_delete(key))
    }

    fn own_keys(&self, _: &Vm, object: &Object) -> Completion<Vec<Key>> {
        Ok(self
            .0
            .borrow()
            .keys()
            .map(|&name| Key::from_word(name))
            .chain(object.ordinary_own_keys())
            .collect())
    }
}
