//! <https://tc39.es/ecma262/#sec-proxy-object-internal-methods-and-internal-slots>
//!
//! Each internal method calls its trap, and then checks that the answer could be true of the target.

use std::fmt::Display;

use pancake_eval::{
    Call, Completion, Content, Descriptor, Exotic, Field, Handle, Intrinsic, Key, Member, Object, Payload,
    Property, Value, Vm, key, trace_fields,
};
use rustc_hash::FxHashSet;

use super::{descriptor, object_or_null};

pub(super) static PROXY: Intrinsic = Intrinsic::bare_constructor("Proxy", 2, construct)
    .with_members(&[Member::method("revocable", 2, revocable)]);

pub struct Proxy {
    /// Both are `None` once it is revoked.
    target: Field<Option<Object>>,
    handler: Field<Option<Object>>,
    is_callable: bool,
    is_constructor: bool,
}

trace_fields!(Proxy { target, handler });

impl Payload for Proxy {
    fn exotic(&self) -> Option<&dyn Exotic> {
        Some(self)
    }

    fn is_callable(&self) -> bool {
        self.is_callable
    }

    fn is_constructor(&self) -> bool {
        self.is_constructor
    }
}

fn construct(vm: &Vm, call: Call) -> Completion<Value> {
    vm.require_new(call)?;
    create(vm, call)
}

fn create(vm: &Vm, call: Call) -> Completion<Value> {
    let (Some(target), Some(handler)) = (call.arg(0).as_object(), call.arg(1).as_object()) else {
        return Err(vm.type_error("Cannot create proxy with a non-object as target or handler"));
    };
    let proxy = Proxy {
        target: Field::new(&Some(target.clone())),
        handler: Field::new(&Some(handler.clone())),
        is_callable: target.is_callable(),
        is_constructor: target.is_constructor(),
    };
    Ok(Object::with_payload(None, proxy).into())
}

fn revocable(vm: &Vm, call: Call) -> Completion<Value> {
    let (proxy, result) = (create(vm, call)?, vm.new_object());
    let revoke = vm.new_closure(key!(""), 0, revoke, &Handle::new(Field::new(&proxy)));
    vm.create_data_property(&result, key!("proxy"), &proxy)?;
    vm.create_data_property(&result, key!("revoke"), revoke.as_value())?;
    Ok(result.into())
}

fn revoke(_: &Vm, call: Call) -> Completion<Value> {
    if let Some(proxy) = call.captures::<Field>().replace(&Value::UNDEFINED).payload::<Proxy>() {
        proxy.target.set(&None);
        proxy.handler.set(&None);
    }
    Ok(Value::UNDEFINED)
}

/// One of a handler's methods.
struct Trap {
    name: &'static Key,
    handler: Object,
    function: Value,
}

impl Trap {
    fn call<const N: usize>(&self, vm: &Vm, arguments: [&Value; N]) -> Completion<Value> {
        vm.call_with(&self.function, self.handler.as_value(), arguments)
    }

    /// Throws unless an invariant holds.
    fn ensure(&self, vm: &Vm, holds: bool, complaint: impl Display) -> Completion<()> {
        if holds { Ok(()) } else { Err(vm.type_error(format!("'{}' on proxy: {complaint}", self.name))) }
    }

    /// Checks that the target's property, if it has one, may be reported as missing.
    fn ensure_hideable(
        &self,
        vm: &Vm,
        target: &Object,
        key: &Key,
        actual: Option<Property>,
    ) -> Completion<()> {
        let Some(actual) = actual else { return Ok(()) };
        self.ensure(
            vm,
            actual.attributes.is_configurable(),
            format_args!("trap hid property '{key}' which exists in the proxy target as non-configurable"),
        )?;
        self.ensure(
            vm,
            vm.is_extensible(target)?,
            format_args!("trap hid property '{key}' but the proxy target is not extensible"),
        )
    }

    /// Checks that a descriptor which was reported or accepted fits the target's property.
    fn ensure_compatible(
        &self,
        vm: &Vm,
        key: &Key,
        claimed: &Descriptor,
        actual: Option<Property>,
        is_extensible: bool,
    ) -> Completion<()> {
        self.ensure(
            vm,
            actual.as_ref().map_or(is_extensible, |actual| claimed.is_compatible_with(actual)),
            format_args!("the descriptor for property '{key}' is incompatible with the proxy target"),
        )?;
        let fixed = actual.map(|actual| actual.attributes).filter(|actual| !actual.is_configurable());
        self.ensure(
            vm,
            claimed.configurable != Some(false) || fixed.is_some(),
            format_args!(
                "trap reported non-configurability for property '{key}' which is either non-existent or \
                 configurable in the proxy target"
            ),
        )?;
        self.ensure(
            vm,
            claimed.writable != Some(false) || !fixed.is_some_and(|actual| actual.is_writable()),
            format_args!(
                "trap reported non-writability for property '{key}' which is non-configurable and writable \
                 in the proxy target"
            ),
        )
    }
}

/// What a property holds, if that can never change.
fn fixed_content(vm: &Vm, target: &Object, key: &Key) -> Completion<Option<Content>> {
    let is_fixed = |found: &Property| !found.attributes.is_configurable() && !found.attributes.is_writable();
    Ok(vm.get_own_property(target, key)?.filter(is_fixed).map(|found| found.content))
}

impl Proxy {
    /// The target and the handler, unless it is revoked.
    pub fn parts(&self) -> Option<(Object, Object)> {
        self.target.get().zip(self.handler.get())
    }

    fn live_parts(&self, vm: &Vm, operation: impl Display) -> Completion<(Object, Object)> {
        self.parts().ok_or_else(|| {
            vm.type_error(format!("Cannot perform '{operation}' on a proxy that has been revoked"))
        })
    }

    /// The target, and the trap if the handler has it.
    fn trap(&self, vm: &Vm, name: &'static Key) -> Completion<(Object, Option<Trap>)> {
        // A chain of proxies recurses through here, with or without traps.
        vm.poll()?;
        let (target, handler) = self.live_parts(vm, name)?;
        let function = vm.get_method(handler.as_value(), name)?;
        Ok((target, function.map(|function| Trap { name, handler, function })))
    }

    /// As `trap`, passing through proxies that lack it. A call then needs no frame for each of them.
    fn nearest_trap(&self, vm: &Vm, name: &'static Key) -> Completion<(Object, Option<Trap>)> {
        let mut found = self.trap(vm, name)?;
        while let (Some(proxy), None) = (found.0.payload::<Proxy>(), &found.1) {
            found = proxy.trap(vm, name)?;
        }
        Ok(found)
    }
}

impl Exotic for Proxy {
    fn proxy_target(&self, vm: &Vm) -> Completion<Option<Object>> {
        self.live_parts(vm, "IsArray").map(|(target, _)| Some(target))
    }

    fn call(&self, vm: &Vm, call: Call) -> Completion<Value> {
        let arguments = || Value::from(vm.new_array(call.args().iter().cloned()));
        let Some(new_target) = call.new_target() else {
            return match self.nearest_trap(vm, key!("apply"))? {
                (target, None) => vm.call(target.as_value(), call.this(), call.args()),
                (target, Some(trap)) => trap.call(vm, [target.as_value(), call.this(), &arguments()]),
            };
        };
        let (target, trap) = self.nearest_trap(vm, key!("construct"))?;
        let Some(trap) = trap else {
            return vm.construct_with_target(&target, call.args(), new_target).map(Value::from);
        };
        let result = trap.call(vm, [target.as_value(), &arguments(), new_target.as_value()])?;
        trap.ensure(vm, result.is_object(), "trap returned a non-object")?;
        Ok(result)
    }

    fn get_prototype_of(&self, vm: &Vm, _: &Object) -> Completion<Option<Object>> {
        let (target, trap) = self.trap(vm, key!("getPrototypeOf"))?;
        let Some(trap) = trap else { return vm.get_prototype_of(&target) };
        let result = trap.call(vm, [target.as_value()])?;
        trap.ensure(vm, result.is_object() || result.is_null(), "trap returned neither object nor null")?;
        trap.ensure(
            vm,
            vm.is_extensible(&target)? || vm.get_prototype_of(&target)?.as_ref() == result.as_object(),
            "proxy target is non-extensible but the trap did not return its actual prototype",
        )?;
        Ok(result.as_object().cloned())
    }

    fn set_prototype_of(&self, vm: &Vm, _: &Object, prototype: Option<&Object>) -> Completion<bool> {
        let (target, trap) = self.trap(vm, key!("setPrototypeOf"))?;
        let Some(trap) = trap else { return vm.set_prototype_of(&target, prototype) };
        let is_set = trap.call(vm, [target.as_value(), &object_or_null(prototype.cloned())])?.to_boolean();
        trap.ensure(
            vm,
            !is_set || vm.is_extensible(&target)? || vm.get_prototype_of(&target)?.as_ref() == prototype,
            "trap returned truish for setting a new prototype on the non-extensible proxy target",
        )?;
        Ok(is_set)
    }

    fn is_extensible(&self, vm: &Vm, _: &Object) -> Completion<bool> {
        let (target, trap) = self.trap(vm, key!("isExtensible"))?;
        let Some(trap) = trap else { return vm.is_extensible(&target) };
        let result = trap.call(vm, [target.as_value()])?.to_boolean();
        let is_true = result == vm.is_extensible(&target)?;
        trap.ensure(vm, is_true, "trap result does not reflect extensibility of proxy target")?;
        Ok(result)
    }

    fn prevent_extensions(&self, vm: &Vm, _: &Object) -> Completion<bool> {
        let (target, trap) = self.trap(vm, key!("preventExtensions"))?;
        let Some(trap) = trap else { return vm.prevent_extensions(&target) };
        let result = trap.call(vm, [target.as_value()])?.to_boolean();
        let is_true = !result || !vm.is_extensible(&target)?;
        trap.ensure(vm, is_true, "trap returned truish but the proxy target is extensible")?;
        Ok(result)
    }

    fn get_own_property(&self, vm: &Vm, _: &Object, key: &Key) -> Completion<Option<Property>> {
        let (target, trap) = self.trap(vm, key!("getOwnPropertyDescriptor"))?;
        let Some(trap) = trap else { return vm.get_own_property(&target, key) };
        let result = trap.call(vm, [target.as_value(), &key.to_value()])?;
        trap.ensure(
            vm,
            result.is_object() || result.is_undefined(),
            format_args!("trap returned neither object nor undefined for property '{key}'"),
        )?;
        let actual = vm.get_own_property(&target, key)?;
        if result.is_undefined() {
            return trap.ensure_hideable(vm, &target, key, actual).map(|()| None);
        }
        let is_extensible = vm.is_extensible(&target)?;
        let claimed = descriptor::from_value(vm, &result)?.applied_to(None);
        trap.ensure_compatible(vm, key, &claimed.clone().into(), actual, is_extensible)?;
        Ok(Some(claimed))
    }

    fn define_own_property(&self, vm: &Vm, _: &Object, key: &Key, new: &Descriptor) -> Completion<bool> {
        let (target, trap) = self.trap(vm, key!("defineProperty"))?;
        let Some(trap) = trap else { return vm.define_own_property(&target, key, new) };
        let described = descriptor::to_value(vm, new.clone())?;
        let is_defined = trap.call(vm, [target.as_value(), &key.to_value(), &described])?.to_boolean();
        if is_defined {
            trap.ensure_compatible(
                vm,
                key,
                new,
                vm.get_own_property(&target, key)?,
                vm.is_extensible(&target)?,
            )?;
        }
        Ok(is_defined)
    }

    fn has_property(&self, vm: &Vm, _: &Object, key: &Key) -> Completion<bool> {
        let (target, trap) = self.trap(vm, key!("has"))?;
        let Some(trap) = trap else { return vm.has_property(&target, key) };
        let is_present = trap.call(vm, [target.as_value(), &key.to_value()])?.to_boolean();
        if !is_present {
            trap.ensure_hideable(vm, &target, key, vm.get_own_property(&target, key)?)?;
        }
        Ok(is_present)
    }

    fn get(&self, vm: &Vm, _: &Object, key: &Key, receiver: &Value) -> Completion<Value> {
        let (target, trap) = self.trap(vm, key!("get"))?;
        let Some(trap) = trap else { return vm.get_with_receiver(&target, key, receiver) };
        let value = trap.call(vm, [target.as_value(), &key.to_value(), receiver])?;
        let is_possible = fixed_content(vm, &target, key)?.is_none_or(|content| match content {
            Content::Data(actual) => actual.same_value(&value),
            Content::Accessor { get, .. } => !get.is_undefined() || value.is_undefined(),
        });
        trap.ensure(
            vm,
            is_possible,
            format_args!(
                "property '{key}' is a read-only and non-configurable property on the proxy target but the \
                 proxy did not return its actual value"
            ),
        )?;
        Ok(value)
    }

    fn set(&self, vm: &Vm, _: &Object, key: &Key, value: &Value, receiver: &Value) -> Completion<bool> {
        let (target, trap) = self.trap(vm, key!("set"))?;
        let Some(trap) = trap else { return vm.set_with_receiver(&target, key, value, receiver) };
        if !trap.call(vm, [target.as_value(), &key.to_value(), value, receiver])?.to_boolean() {
            return Ok(false);
        }
        let is_possible = fixed_content(vm, &target, key)?.is_none_or(|content| match content {
            Content::Data(actual) => actual.same_value(value),
            Content::Accessor { set, .. } => !set.is_undefined(),
        });
        trap.ensure(
            vm,
            is_possible,
            format_args!(
                "trap returned truish for property '{key}' which exists in the proxy target as a \
                 non-configurable and non-writable property"
            ),
        )?;
        Ok(true)
    }

    fn delete(&self, vm: &Vm, _: &Object, key: &Key) -> Completion<bool> {
        let (target, trap) = self.trap(vm, key!("deleteProperty"))?;
        let Some(trap) = trap else { return vm.delete(&target, key) };
        let is_deleted = trap.call(vm, [target.as_value(), &key.to_value()])?.to_boolean();
        if is_deleted {
            trap.ensure_hideable(vm, &target, key, vm.get_own_property(&target, key)?)?;
        }
        Ok(is_deleted)
    }

    fn own_keys(&self, vm: &Vm, _: &Object) -> Completion<Vec<Key>> {
        let (target, trap) = self.trap(vm, key!("ownKeys"))?;
        let Some(trap) = trap else { return vm.own_keys(&target) };
        let keys = key_list(vm, &trap.call(vm, [target.as_value()])?)?;
        let mut unchecked = FxHashSet::default();
        for key in &keys {
            trap.ensure(vm, unchecked.insert(key), format_args!("trap returned duplicate entries: '{key}'"))?;
        }
        let is_extensible = vm.is_extensible(&target)?;
        let mut required = Vec::new();
        for key in vm.own_keys(&target)? {
            let found = vm.get_own_property(&target, &key)?;
            if !is_extensible || found.is_some_and(|found| !found.attributes.is_configurable()) {
                required.push(key);
            }
        }
        for key in &required {
            trap.ensure(vm, unchecked.remove(key), format_args!("trap result did not include '{key}'"))?;
        }
        let is_true = is_extensible || unchecked.is_empty();
        trap.ensure(vm, is_true, "trap returned extra keys but proxy target is non-extensible")?;
        Ok(keys)
    }
}

/// <https://tc39.es/ecma262/#sec-createlistfromarraylike>, of strings and symbols.
fn key_list(vm: &Vm, list: &Value) -> Completion<Vec<Key>> {
    let list = super::require_object(vm, list, "CreateListFromArrayLike")?;
    let length = vm.length_of_array_like(list)?;
    vm.check_list_length(length as usize)?;
    let key_at = |index| match vm.get_index(list, index)? {
        key if key.as_string().is_some() || key.as_symbol().is_some() => vm.to_key(&key),
        other => Err(vm.type_error(format!("{} is not a valid property name", vm.describe(&other)))),
    };
    (0..length).map(key_at).collect()
}
