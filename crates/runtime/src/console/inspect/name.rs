//! What an object is called: its class and its `Symbol.toStringTag`.

use pancake_eval::{Completion, Key, Object, Property, Value, Vm, WellKnown, key};

use super::{InspectOptions, Inspector, inspect};

pub(super) struct Name {
    /// `None` if it has no prototype.
    pub class: Option<String>,
    /// Empty if it has none, or if it will be listed as a property.
    pub tag: String,
}

const STANDARD_CLASSES: &str = "Object Function Array Number Boolean String Symbol Date Promise RegExp Error \
    AggregateError EvalError RangeError ReferenceError SyntaxError TypeError URIError ArrayBuffer Uint8Array \
    Int8Array Uint16Array Int16Array Uint32Array Int32Array BigUint64Array BigInt64Array Uint8ClampedArray \
    Float16Array Float32Array Float64Array SharedArrayBuffer \
    DataView Map BigInt Set WeakMap WeakSet Proxy FinalizationRegistry WeakRef Iterator";

/// Whether this is the prototype of one of the language's own classes.
pub(crate) fn is_standard_class(vm: &Vm, prototype: &Object) -> Completion<bool> {
    let name = own_constructor(vm, prototype)?.and_then(|class| class.function_name());
    Ok(name.is_some_and(|name| STANDARD_CLASSES.split(' ').any(|standard| name == *standard)))
}

pub(super) fn own_constructor(vm: &Vm, object: &Object) -> Completion<Option<Object>> {
    let property = vm.get_own_property(object, key!("constructor"))?;
    Ok(property.and_then(|it| it.value()?.as_object().filter(|class| class.is_callable()).cloned()))
}

impl Name {
    pub fn is(&self, class: &str) -> bool {
        self.class.as_deref() == Some(class)
    }

    /// `Class(size) [tag] `. `kind` stands in for a missing class.
    pub fn prefix(&self, kind: &str, size: Option<usize>) -> String {
        let size = size.map(|size| format!("({size})")).unwrap_or_default();
        let (title, says_tag) = match &self.class {
            None => (format!("[{kind}{size}: null prototype] "), kind == self.tag),
            Some(class) => {
                let after = class.split_once(self.tag.as_str()).map(|parts| parts.1.chars().next());
                (format!("{class}{size} "), after.is_some_and(|next| next.is_none_or(char::is_uppercase)))
            }
        };
        if says_tag || self.tag.is_empty() { title } else { format!("{title}[{}] ", self.tag) }
    }

    /// ` [tag]`, unless that would repeat the class.
    pub fn tag_suffix(&self) -> String {
        if self.tag.is_empty() || self.is(&self.tag) { String::new() } else { format!(" [{}]", self.tag) }
    }

    pub fn of_object(&self, object: &Object) -> String {
        let kind = super::outline::kind_name(object);
        self.prefix(if kind == self.tag { "Object" } else { kind }, None)
    }

    /// What stands for an object that is too deep to be opened.
    pub fn abbreviation(&self, object: &Object) -> String {
        let prefix = self.of_object(object);
        let title = &prefix[..prefix.len() - 1];
        if self.class.is_some() { format!("[{title}]") } else { title.into() }
    }
}

impl Inspector<'_> {
    pub(super) fn name(&self, object: &Object) -> Completion<Name> {
        let (vm, key) = (self.vm, WellKnown::ToStringTag.key());
        let class = self.class(object, self.level)?;
        let mut tag = String::new();
        if let Ok(value) = vm.attempt(vm.get(object, key))?
            && let Some(text) = value.as_string()
            && !vm.get_own_property(object, key)?.is_some_and(|own| self.is_listed(&own))
        {
            tag = text.to_string();
        }
        Ok(Name { class, tag })
    }

    pub(super) fn is_listed(&self, property: &Property) -> bool {
        self.options.show_hidden || property.attributes.is_enumerable()
    }

    /// The name of the nearest constructor that the object is an instance of.
    fn class(&self, object: &Object, level: usize) -> Completion<Option<String>> {
        let vm = self.vm;
        let mut next = Some(object.clone());
        while let Some(holder) = next {
            vm.poll()?;
            if let Some(class) = own_constructor(vm, &holder)? {
                let name = self.text(&vm.get(&class, key!("name"))?)?;
                let is_instance = vm.attempt(vm.instance_of(object.as_value(), class.as_value()))?;
                if !name.is_empty() && is_instance.unwrap_or(false) {
                    return Ok(Some(name));
                }
            }
            next = vm.get_prototype_of(&holder)?;
        }
        let Some(prototype) = vm.get_prototype_of(object)? else { return Ok(None) };
        let parent = if self.options.depth.is_some_and(|depth| level as f64 > depth) {
            "Complex prototype".into()
        } else if let Some(class) = self.class(&prototype, level + 1)? {
            class
        } else {
            let options = InspectOptions { depth: Some(-1.0), custom_inspect: false, ..self.options.clone() };
            inspect(vm, prototype.as_value(), &options)?
        };
        Ok(Some(format!("{} <{parent}>", super::outline::kind_name(object))))
    }

    /// `String(value)`
    pub(super) fn text(&self, value: &Value) -> Completion<String> {
        value.as_symbol().map_or_else(|| Ok(self.vm.to_string(value)?.to_string()), |it| Ok(it.to_string()))
    }

    /// What `showHidden` adds from the nearest prototypes of the program's own: all but methods.
    pub(super) fn inherited(&self, object: &Object) -> Completion<Vec<(Key, Property)>> {
        let (vm, mut found) = (self.vm, Vec::new());
        if !self.options.show_hidden || self.is_too_deep() {
            return Ok(found);
        }
        let mut nearer = vec![object.clone()];
        while nearer.len() <= 3
            && let Some(prototype) = vm.get_prototype_of(&nearer[nearer.len() - 1])?
            && !is_standard_class(vm, &prototype)?
        {
            for key in vm.own_keys(&prototype)?.into_iter().filter(|key| key != key!("constructor")) {
                if !nearer.iter().any(|holder| holder.ordinary_get_own(&key).is_some())
                    && let Some(property) = vm.get_own_property(&prototype, &key)?
                    && !property.value().is_some_and(Value::is_callable)
                {
                    found.push((key, property));
                }
            }
            nearer.push(prototype);
        }
        Ok(found)
    }
}
