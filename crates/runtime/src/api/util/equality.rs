//! Equality by structure, for `assert.deepEqual` and its relatives.

use pancake_builtins::binary::Span;
use pancake_builtins::collections::{Map, Set, Stored, Table};
use pancake_builtins::regexp::RegExp;
use pancake_builtins::time::date::Date;
use pancake_eval::{Completion, Key, Object, Value, Vm, WellKnown, Wrapper, key};
use rustc_hash::FxHashSet;

use crate::console::{is_error, kind_name};
use crate::modules::layer;

#[derive(Clone, Copy, PartialEq)]
pub enum Strictness {
    /// `==` for primitives. Prototypes and symbols do not count.
    Loose,
    Strict,
    IgnoringPrototypes,
    /// As the last, but the actual value may have more in it than the expected one.
    Partial,
}

pub fn is_deep_equal(vm: &Vm, actual: &Value, expected: &Value, strictness: Strictness) -> Completion<bool> {
    Comparison { vm, strictness, open: FxHashSet::default() }.values(actual, expected)
}

struct Comparison<'a> {
    vm: &'a Vm,
    strictness: Strictness,
    /// The pairs being compared. One that is met again inside itself is taken to be equal.
    open: FxHashSet<(Object, Object)>,
}

fn as_data(value: &Value) -> Option<&Object> {
    value.as_object().filter(|object| !object.is_callable())
}

/// The bytes of a `KeyObject` or a `CryptoKey`, which no property shows.
fn secret_of(vm: &Vm, object: &Object) -> Completion<Option<Value>> {
    let is = |class| layer::is_instance(vm, object.as_value(), "crypto/keys", class);
    let unwrap =
        || vm.call(&layer::export(vm, "crypto/keys", "unwrap")?, &Value::UNDEFINED, &[object.into()]);
    (is("KeyObject")? || is("CryptoKey")?).then(unwrap).transpose()
}

impl Comparison<'_> {
    fn values(&mut self, actual: &Value, expected: &Value) -> Completion<bool> {
        self.vm.poll()?;
        match (as_data(actual), as_data(expected)) {
            _ if actual.same_value(expected) => Ok(true),
            (None, None) if self.strictness == Strictness::Loose => self.vm.loosely_equals(actual, expected),
            (Some(actual), Some(expected)) => {
                let pair = (actual.clone(), expected.clone());
                if !self.open.insert(pair.clone()) {
                    return Ok(true);
                }
                let is_equal = self.kinds(actual, expected)?
                    && self.contents(actual, expected)?
                    && self.properties(actual, expected)?;
                self.open.remove(&pair);
                Ok(is_equal)
            }
            _ => Ok(false),
        }
    }

    fn at(&mut self, actual: &Object, expected: &Object, key: &Key) -> Completion<bool> {
        self.values(&self.vm.get(actual, key)?, &self.vm.get(expected, key)?)
    }

    fn is_enough(&self, actual: usize, expected: usize) -> bool {
        if self.strictness == Strictness::Partial { actual >= expected } else { actual == expected }
    }

    fn kinds(&self, actual: &Object, expected: &Object) -> Completion<bool> {
        let vm = self.vm;
        let kind = |it: &Object| {
            let name = if vm.is_array(it.as_value())? { "Array" } else { kind_name(it) };
            let elements = it.as_typed_array().map(|array| array.element_type);
            let tag = vm.get(it, WellKnown::ToStringTag.key())?.as_string().cloned();
            Ok((name, elements, tag, it.is_arguments(), it.payload::<Wrapper>().is_some()))
        };
        Ok((self.strictness != Strictness::Strict
            || vm.get_prototype_of(actual)? == vm.get_prototype_of(expected)?)
            && kind(actual)? == kind(expected)?)
    }

    /// All but the enumerable properties, of two objects of one kind.
    fn contents(&mut self, actual: &Object, expected: &Object) -> Completion<bool> {
        let vm = self.vm;
        if vm.is_array(actual.as_value())? {
            let lengths = (vm.length_of_array_like(actual)?, vm.length_of_array_like(expected)?);
            Ok(self.is_enough(lengths.0 as usize, lengths.1 as usize)
                && (self.strictness != Strictness::Partial || self.has_subsequence(actual, expected)?))
        } else if let (Some(left), Some(right)) = (actual.payload::<Map>(), expected.payload()) {
            self.tables(left, right, true)
        } else if let (Some(left), Some(right)) = (actual.payload::<Set>(), expected.payload()) {
            self.tables(left, right, false)
        } else if let (Some(left), Some(right)) = (actual.payload::<Date>(), expected.payload::<Date>()) {
            Ok(left.valid_time() == right.valid_time())
        } else if let (Some(left), Some(right)) = (actual.payload::<RegExp>(), expected.payload::<RegExp>()) {
            Ok(left.pattern() == right.pattern()
                && left.flags() == right.flags()
                && self.at(actual, expected, key!("lastIndex"))?)
        } else if let (Some(left), Some(right)) = (actual.payload::<Wrapper>(), expected.payload::<Wrapper>())
        {
            Ok(left.primitive().same_value(&right.primitive()))
        } else if let (Some(left), Some(right)) = (actual.as_typed_array(), expected.as_typed_array())
            && matches!(self.strictness, Strictness::Partial | Strictness::Loose)
        {
            let (mut found, wanted) = (0..left.length().unwrap_or(0), right.length().unwrap_or(0));
            let is_same = |at, index| left.element(at).same_value_zero(&right.element(index));
            Ok(self.is_enough(found.len(), wanted)
                && (0..wanted).all(|index| found.any(|at| is_same(at, index))))
        } else if let (Some(left), Some(right)) = (Span::of(actual.as_value()), Span::of(expected.as_value()))
        {
            Ok(left.length == right.length && left.to_vec(vm)? == right.to_vec(vm)?)
        } else if is_error(vm, actual.as_value())? {
            self.errors(actual, expected)
        } else if actual.peek(WellKnown::ToStringTag.key()).is_some_and(|tag| tag.same_value(&"URL".into())) {
            self.at(actual, expected, key!("href"))
        } else if let Some(secret) = secret_of(vm, actual)? {
            self.values(&secret, &secret_of(vm, expected)?.unwrap_or_default())
        } else {
            Ok(!matches!(kind_name(actual), "WeakMap" | "WeakSet" | "Promise"))
        }
    }

    fn errors(&mut self, actual: &Object, expected: &Object) -> Completion<bool> {
        for key in [key!("message"), key!("name"), key!("cause"), key!("errors")] {
            let is_asked = self.strictness != Strictness::Partial || self.vm.get(expected, key)?.to_boolean();
            if is_asked && !self.at(actual, expected, key)? {
                return Ok(false);
            }
        }
        let has_cause = |error| self.vm.has_own_property(error, key!("cause")).map(usize::from);
        Ok(self.is_enough(has_cause(actual)?, has_cause(expected)?))
    }

    fn has_subsequence(&mut self, actual: &Object, expected: &Object) -> Completion<bool> {
        let vm = self.vm;
        let indices =
            |list| Ok(vm.enumerable_own_keys(list)?.into_iter().filter(|key| key.as_index().is_some()));
        let mut candidates = indices(actual)?;
        'wanted: for index in indices(expected)? {
            for candidate in candidates.by_ref() {
                if self.values(&vm.get(actual, &candidate)?, &vm.get(expected, &index)?)? {
                    continue 'wanted;
                }
            }
            return Ok(false);
        }
        Ok(true)
    }

    /// Pairs each expected entry with an actual one: by its key if it can, and else by searching.
    fn tables<V: Stored>(
        &mut self,
        actual: &Table<V>,
        expected: &Table<V>,
        has_values: bool,
    ) -> Completion<bool> {
        if !self.is_enough(actual.len(), expected.len()) {
            return Ok(false);
        }
        let (mut spare, mut unpaired) = (Vec::new(), Vec::new());
        for (key, value) in expected.iter() {
            match actual.get(&key) {
                Some(other) if !has_values || self.values(&other, &value)? => {}
                _ if !key.is_object() && self.strictness != Strictness::Loose => return Ok(false),
                other => {
                    spare.extend(other.map(|other| (key.clone(), other)));
                    unpaired.push((key, value));
                }
            }
        }
        spare.extend(actual.iter().filter(|(key, _)| !expected.has(key)));
        // From the end, so that collections in the same order cost one comparison an entry.
        'unpaired: for (key, value) in unpaired.iter().rev() {
            for (index, other) in spare.iter().enumerate().rev() {
                if self.values(&other.0, key)? && (!has_values || self.values(&other.1, value)?) {
                    spare.remove(index);
                    continue 'unpaired;
                }
            }
            return Ok(false);
        }
        Ok(true)
    }

    fn is_enumerable(&self, object: &Object, key: &Key) -> Completion<bool> {
        Ok(self.vm.get_own_property(object, key)?.is_some_and(|found| found.attributes.is_enumerable()))
    }

    fn keys(&self, object: &Object) -> Completion<Vec<Key>> {
        let are_elements_done = object.as_typed_array().is_some()
            || (self.strictness == Strictness::Partial && object.is_array());
        let mut keys = Vec::new();
        for key in if are_elements_done { object.named_keys() } else { self.vm.own_keys(object)? } {
            if !(key.is_symbol() && self.strictness == Strictness::Loose)
                && self.is_enumerable(object, &key)?
            {
                keys.push(key);
            }
        }
        Ok(keys)
    }

    fn properties(&mut self, actual: &Object, expected: &Object) -> Completion<bool> {
        let keys = self.keys(expected)?;
        if !self.is_enough(self.keys(actual)?.len(), keys.len()) {
            return Ok(false);
        }
        for key in &keys {
            if !self.is_enumerable(actual, key)? || !self.at(actual, expected, key)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
