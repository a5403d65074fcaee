//! Operations that work on any value's properties, or on all of an object's.

use rustc_hash::FxHashSet;

use crate::heap::{CellKind, ObjectCell, Raw};
use crate::{Completion, JsString, Key, Object, Thrown, Value, Vm, WellKnown, Word, key};

/// The most arguments that a call may have.
pub const MAX_ARGUMENTS: u64 = 400_000;

/// Where a walk up a prototype chain gives up, as proxies can make one endless.
pub const LONGEST_CHAIN: u32 = 1_000_000;

impl ObjectCell {
    /// Whether it is an array or `arguments` whose `length` counts its elements, with no holes.
    pub(crate) fn is_whole_list(&self) -> bool {
        let has_true_length = match self.kind() {
            CellKind::Array => self.sparse().is_none(),
            CellKind::Arguments => {
                self.try_to_get(key!("length").word()) == Some(Raw::unsigned(self.dense_length()))
            }
            _ => false,
        };
        has_true_length && self.dense().iter().all(|element| element.raw() != Raw::EMPTY)
    }
}

impl Vm {
    /// `GetV`: reads a property of any value.
    pub fn get_from_value(&self, value: &Value, key: &Key) -> Completion<Value> {
        if let Some(object) = value.as_object() {
            return self.get(object, key);
        }
        if let Some(string) = value.as_string() {
            if let Some(unit) = key.as_index().and_then(|index| string.units().get(index as usize)) {
                return Ok(JsString::from_unit(unit).into());
            } else if key == key!("length") {
                return Ok(string.len().into());
            }
        }
        match self.current_realm().prototype_of_primitive(value.word()) {
            Some(prototype) => self.get_with_receiver(&prototype.handle(), key, value),
            None => Err(self.no_properties(value, "read", "reading", Some(key))),
        }
    }

    #[cold]
    pub(crate) fn no_properties(
        &self,
        nullish: &Value,
        verb: &str,
        doing: &str,
        key: Option<&Key>,
    ) -> Thrown {
        let which = key.map(|key| format!(" ({doing} '{key}')")).unwrap_or_default();
        self.type_error(format!("Cannot {verb} properties of {}{which}", self.describe(nullish)))
    }

    /// `PutValue` for a property of any value.
    pub(crate) fn set_on_value(
        &self,
        target: &Value,
        key: &Key,
        value: &Value,
        strict: bool,
    ) -> Completion<()> {
        if target.is_nullish() {
            return Err(self.no_properties(target, "set", "setting", Some(key)));
        }
        let is_set = self.set_with_receiver(&self.to_object(target)?, key, value, target)?;
        if is_set || !strict { Ok(()) } else { Err(self.cannot_assign(target, key)) }
    }

    /// <https://tc39.es/ecma262/#sec-getmethod>
    pub fn get_method(&self, value: &Value, key: &Key) -> Completion<Option<Value>> {
        let method = self.get_from_value(value, key)?;
        if method.is_nullish() { Ok(None) } else { self.require_callable(&method).map(|()| Some(method)) }
    }

    /// <https://tc39.es/ecma262/#sec-invoke>
    pub fn call_method(&self, value: &Value, key: &Key, arguments: &[Value]) -> Completion<Value> {
        self.call(&self.get_from_value(value, key)?, value, arguments)
    }

    #[inline]
    pub fn length_of_array_like(&self, object: &Object) -> Completion<u64> {
        if object.is_array() {
            Ok(object.array_length().into())
        } else {
            self.to_length(&self.get(object, key!("length"))?)
        }
    }

    /// <https://tc39.es/ecma262/#sec-createlistfromarraylike>
    pub fn list_from_array_like(&self, list: &Value) -> Completion<Vec<Value>> {
        let list = list
            .as_object()
            .ok_or_else(|| self.type_error("CreateListFromArrayLike called on non-object"))?;
        let length = self.length_of_array_like(list)?;
        if length > MAX_ARGUMENTS {
            return Err(self.range_error("Too many arguments in function call"));
        }
        (0..length).map(|index| self.get_index(list, index)).collect()
    }

    /// <https://tc39.es/ecma262/#sec-isarray>
    pub fn is_array(&self, value: &Value) -> Completion<bool> {
        value.as_object().map_or(Ok(false), |object| Ok(self.behind_proxies(object)?.is_array()))
    }

    /// The object itself, or the final target of a proxy. It throws if one is revoked.
    #[inline]
    pub(crate) fn behind_proxies(&self, object: &Object) -> Completion<Object> {
        let mut object = object.clone();
        while let Some(target) = object.exotic().map_or(Ok(None), |exotic| exotic.proxy_target(self))? {
            object = target;
        }
        Ok(object)
    }

    /// <https://tc39.es/ecma262/#sec-speciesconstructor>
    pub fn species_constructor(
        &self,
        object: &Object,
        default: &'static crate::Intrinsic,
    ) -> Completion<Object> {
        let constructor = self.get(object, key!("constructor"))?;
        let species = match constructor.as_object() {
            Some(constructor) => self.get(constructor, WellKnown::Species.key())?,
            None if constructor.is_undefined() => constructor,
            None => return Err(self.type_error("The .constructor property is not an object")),
        };
        if species.is_nullish() {
            Ok(self.intrinsic(default))
        } else {
            self.require_constructor(&species).cloned()
        }
    }

    /// Visits each enumerable own property in order, reading it just before, as `Object.assign`,
    /// `Object.entries` and spreading do. `wants` picks the keys to look at.
    pub fn for_each_enumerable(
        &self,
        object: &Object,
        wants: impl Fn(&Key) -> bool,
        mut visit: impl FnMut(&Key, Value) -> Completion<()>,
    ) -> Completion<()> {
        let shape = object.shape().root();
        let is_record = shape.is_plain_data() && object.dense().is_empty() && object.sparse().is_none();
        if let Some(keys) =
            shape.enumerable_keys().filter(|_| is_record && object.kind() == CellKind::Ordinary)
        {
            for (slot, key) in
                (0..).zip(keys).map(|(slot, key)| (slot, key.get())).filter(|(_, key)| wants(key))
            {
                // A visit can run JavaScript, which can change the object.
                if object.shape().raw() == shape.word() {
                    visit(&key, object.slot(slot).get())?;
                } else if self.get_own_property(object, &key)?.is_some_and(|it| it.attributes.is_enumerable())
                {
                    visit(&key, self.get(object, &key)?)?;
                }
            }
            return Ok(());
        }
        for key in self.own_keys(object)?.iter().filter(|key| wants(key)) {
            let stored = object.find_own(key.word()).filter(|_| object.exotic().is_none());
            match stored {
                Some((_, attributes)) if !attributes.is_enumerable() => {}
                Some((value, attributes)) if !attributes.is_accessor() => visit(key, value.root())?,
                _ if self
                    .get_own_property(object, key)?
                    .is_some_and(|found| found.attributes.is_enumerable()) =>
                {
                    visit(key, self.get(object, key)?)?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// The enumerable own string keys: `Object.keys`.
    pub fn enumerable_own_keys(&self, object: &Object) -> Completion<Vec<Key>> {
        if let Some(keys) = object.enumerable_keys() {
            return Ok(keys);
        }
        let mut keys = Vec::new();
        for key in self.own_keys(object)?.into_iter().filter(|key| !key.is_symbol()) {
            if self.get_own_property(object, &key)?.is_some_and(|found| found.attributes.is_enumerable()) {
                keys.push(key);
            }
        }
        Ok(keys)
    }

    /// <https://tc39.es/ecma262/#sec-copydataproperties>
    pub(crate) fn copy_data_properties(
        &self,
        target: &Object,
        source: &Value,
        excluded: &[Key],
    ) -> Completion<()> {
        if source.is_nullish() {
            return Ok(());
        }
        let source = self.to_object(source)?;
        self.for_each_enumerable(
            &source,
            |key| !excluded.contains(key),
            |key, value| self.create_data_property(target, key, &value),
        )
    }

    /// The keys that `for`-`in` visits, inherited ones included.
    pub(crate) fn keys_for_in(&self, object: &Object) -> Completion<Vec<Key>> {
        if object.inherits_no_enumerable_keys()
            && let Some(keys) = object.enumerable_keys()
        {
            return Ok(keys);
        }
        let (mut keys, mut seen, mut next) = (Vec::new(), FxHashSet::default(), Some(object.clone()));
        for _ in 0..LONGEST_CHAIN {
            let Some(holder) = next else { return Ok(keys) };
            for key in self.own_keys(&holder)?.into_iter().filter(|key| !key.is_symbol()) {
                if !seen.contains(&key)
                    && let Some(found) = self.get_own_property(&holder, &key)?
                {
                    keys.extend(found.attributes.is_enumerable().then(|| key.clone()));
                    seen.insert(key);
                }
            }
            next = self.get_prototype_of(&holder)?;
        }
        Err(self.stack_overflow())
    }
}
