//! A prototype that stands in for a class of the [`layer`] until something is asked of it.
//!
//! With it `process.stdout` and a hash are streams, yet `write` and `update` load no JavaScript.

use std::cell::Cell;

use pancake_eval::{Completion, Exotic, Field, Key, Object, Payload, Value, Vm, trace_fields};

use super::layer;

struct StandIn {
    heir: Field<Object>,
    path: &'static str,
    adopter: &'static str,
    is_adopting: Cell<bool>,
}

trace_fields!(StandIn { heir });

/// On first need, the file's export `adopter` is called with `heir`, and must give it its real prototype.
pub fn inherit_later(heir: &Object, path: &'static str, adopter: &'static str) {
    let stand_in = StandIn { heir: Field::new(heir), path, adopter, is_adopting: Cell::new(false) };
    let parent = heir.ordinary_prototype();
    heir.ordinary_set_prototype(Some(&Object::with_payload(parent.as_ref(), stand_in)));
}

impl StandIn {
    fn real(&self, vm: &Vm, own: &Object) -> Completion<Object> {
        let parent = || {
            self.heir
                .get()
                .ordinary_prototype()
                .filter(|parent| !parent.as_value().same_value(own.as_value()))
        };
        if parent().is_none() && !self.is_adopting.replace(true) {
            let adopted = layer::export(vm, self.path, self.adopter)
                .and_then(|adopt| vm.call(&adopt, &Value::UNDEFINED, &[self.heir.get().into()]));
            self.is_adopting.set(false);
            adopted?;
        }
        Ok(parent().or_else(|| own.ordinary_prototype()).unwrap_or_else(|| vm.new_object()))
    }
}

impl Payload for StandIn {
    fn exotic(&self) -> Option<&dyn Exotic> {
        Some(self)
    }
}

impl Exotic for StandIn {
    fn get_prototype_of(&self, vm: &Vm, object: &Object) -> Completion<Option<Object>> {
        self.real(vm, object).map(Some)
    }

    fn has_property(&self, vm: &Vm, object: &Object, key: &Key) -> Completion<bool> {
        vm.has_property(&self.real(vm, object)?, key)
    }

    fn get(&self, vm: &Vm, object: &Object, key: &Key, receiver: &Value) -> Completion<Value> {
        vm.get_with_receiver(&self.real(vm, object)?, key, receiver)
    }

    fn set(&self, vm: &Vm, object: &Object, key: &Key, value: &Value, receiver: &Value) -> Completion<bool> {
        vm.set_with_receiver(&self.real(vm, object)?, key, value, receiver)
    }
}
