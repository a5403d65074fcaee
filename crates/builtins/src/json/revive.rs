//! <https://tc39.es/ecma262/#sec-internalizejsonproperty>

use pancake_eval::{Attributes, Completion, JsString, Key, Object, Property, Value, Vm, key};
use rustc_hash::FxHashMap;

use super::parse::{Reading, read};

struct Reviver<'a> {
    vm: &'a Vm,
    text: &'a JsString,
    function: &'a Value,
}

pub(super) fn parse(vm: &Vm, text: &JsString, function: &Value) -> Completion<Value> {
    let mut reading = Reading::default();
    let holder = super::holder_of(vm, &read(vm, text, Some(&mut reading))?);
    Reviver { vm, text, function }.revive(&holder, key!(""), Some(&reading))
}

impl Reviver<'_> {
    fn revive(&self, holder: &Object, key: &Key, reading: Option<&Reading>) -> Completion<Value> {
        let vm = self.vm;
        vm.poll()?;
        let (value, context) = (vm.get(holder, key)?, vm.new_object());
        let reading = reading.filter(|reading| reading.value.same_value(&value));
        if let Some(object) = value.as_object() {
            let members: FxHashMap<_, _> =
                reading.iter().flat_map(|read| &read.members).map(|(key, read)| (key, read)).collect();
            let visit = |key: Key| {
                let revived = self.revive(object, &key, members.get(&key).copied())?;
                if revived.is_undefined() {
                    return vm.delete(object, &key).map(drop);
                }
                vm.define_own_property(object, &key, &Property::data(revived, Attributes::ALL).into())
                    .map(drop)
            };
            if vm.is_array(&value)? {
                (0..vm.length_of_array_like(object)?).map(Key::from).try_for_each(visit)?;
            } else {
                vm.enumerable_own_keys(object)?.into_iter().try_for_each(visit)?;
            }
        } else if let Some(reading) = reading {
            context.insert(key!("source"), self.text.slice(reading.source.clone()), Attributes::ALL);
        }
        vm.call_with(self.function, holder.as_value(), [&key.to_value(), &value, context.as_value()])
    }
}
