//! <https://tc39.es/ecma262/#sec-operations-on-iterator-objects>

use crate::heap::{CellKind, Link, ObjectCell, Raw};
use crate::object::lookup::{self, Finding};
use crate::object::{Family, Shape};
use crate::{
    Attributes, Completion, Core, Field, Object, RealmData, Thrown, Value, Vm, WellKnown, Word, key,
};

/// An iterator and its `next` method.
#[derive(Clone)]
pub struct IteratorRecord {
    pub iterator: Object,
    pub next: Value,
}

/// Where a realm's two methods for iterating arrays are, as of some epoch of lookups.
#[derive(Clone, Copy, Default)]
pub(crate) struct ArrayIteration {
    epoch: u64,
    /// `None` if either has moved, or if the iterators have gained a `return`.
    methods: Option<(&'static Field, &'static Field)>,
}

impl Link<RealmData> {
    /// Whether iterating the value is just reading its `length` and elements in turn.
    #[inline]
    pub fn iterates_plainly(self, value: Raw) -> bool {
        if !value.as_object().is_some_and(|array| array.is_array()) {
            return false;
        }
        let mut known = self.array_iteration.get();
        if known.epoch != lookup::epoch() {
            known = self.find_array_iteration();
        }
        let values = Some(self.core(Core::ArrayValues).raw());
        let own_method = |array: &ObjectCell| array.try_to_get(WellKnown::Iterator.key().word());
        known.methods.is_some_and(|(method, next)| {
            let array = value.as_object().filter(|array| array.shape() != self.array_shape());
            next.raw() == self.core(Core::ArrayIteratorNext).raw()
                && array.map_or(Some(method.raw()), own_method) == values
        })
    }

    #[cold]
    fn find_array_iteration(self) -> ArrayIteration {
        let find = |holder, key: &crate::Key| {
            lookup::readable(lookup::find_inherited(Some(self.core(holder)), key.word()))
        };
        let methods = match (
            find(Core::ArrayPrototype, WellKnown::Iterator.key()),
            find(Core::ArrayIteratorPrototype, key!("next")),
            find(Core::ArrayIteratorPrototype, key!("return")),
        ) {
            (Finding::Data(method), Finding::Data(next), Finding::Absent(_)) => {
                method.as_fixed().zip(next.as_fixed())
            }
            _ => None,
        };
        self.array_iteration.set(ArrayIteration { epoch: lookup::epoch(), methods });
        self.array_iteration.get()
    }
}

impl Vm {
    /// `{ value, done }`
    pub fn iterator_result(&self, value: &Value, done: bool) -> Object {
        let realm = self.current_realm();
        let shape = realm.iterator_result_shape.get_or(|| {
            Shape::root(realm.object_shape().prototype_word(), Family::Plain, 3)
                .with_key(key!("value").word(), Attributes::ALL)
                .with_key(key!("done").word(), Attributes::ALL)
        });
        let result = ObjectCell::create(CellKind::Ordinary, shape);
        result.slot(0).set(value);
        result.slot(1).set_raw(Raw::boolean(done));
        result.handle()
    }

    pub fn require_iterator_result<'a>(&self, result: &'a Value) -> Completion<&'a Object> {
        result.as_object().ok_or_else(|| {
            self.type_error(format!("Iterator result {} is not an object", self.describe(result)))
        })
    }

    /// `GetIteratorDirect`
    pub fn iterator_record(&self, iterator: &Object) -> Completion<IteratorRecord> {
        Ok(IteratorRecord { next: self.get(iterator, key!("next"))?, iterator: iterator.clone() })
    }

    pub(crate) fn call_iterator_method(&self, iterable: &Value, method: &Value) -> Completion<Object> {
        let iterator = self.call_with(method, iterable, [])?;
        iterator
            .as_object()
            .cloned()
            .ok_or_else(|| self.type_error("Result of the Symbol.iterator method is not an object"))
    }

    /// `GetIteratorFromMethod`
    pub fn get_iterator_from_method(&self, iterable: &Value, method: &Value) -> Completion<IteratorRecord> {
        self.iterator_record(&self.call_iterator_method(iterable, method)?)
    }

    /// The method that iterates a value, if it has one that can be called.
    pub(crate) fn iterator_method(&self, iterable: &Value) -> Completion<Option<Value>> {
        if iterable.is_nullish() {
            return Ok(None);
        }
        Ok(Some(self.get_from_value(iterable, WellKnown::Iterator.key())?).filter(Value::is_callable))
    }

    #[cold]
    pub(crate) fn not_iterable(&self, value: &Value) -> Thrown {
        let shown = if value.is_object() || value.is_undefined() {
            String::new()
        } else {
            format!(" {}", self.describe(value))
        };
        self.type_error(format!(
            "{}{shown} is not iterable (cannot read property Symbol(Symbol.iterator))",
            value.type_of()
        ))
    }

    pub fn get_iterator(&self, iterable: &Value) -> Completion<IteratorRecord> {
        let method = self.iterator_method(iterable)?.ok_or_else(|| self.not_iterable(iterable))?;
        self.get_iterator_from_method(iterable, &method)
    }

    /// The object for `for await`, which wraps a sync iterator if need be.
    pub fn get_async_iterator(&self, iterable: &Value) -> Completion<Object> {
        if !iterable.is_nullish()
            && let Some(method) = self.get_method(iterable, WellKnown::AsyncIterator.key())?
        {
            return self.call_iterator_method(iterable, &method);
        }
        let IteratorRecord { iterator, next } = self.get_iterator(iterable)?;
        Ok((self.library.async_from_sync_iterator)(self, &iterator, &next))
    }

    /// Visits each value of an iterable, and closes its iterator if the visitor fails.
    pub fn iterate(
        &self,
        iterable: &Value,
        mut visit: impl FnMut(Value) -> Completion<()>,
    ) -> Completion<()> {
        if let Some(array) =
            iterable.as_object().filter(|array| self.current_realm().iterates_plainly(array.word()))
        {
            let mut index = 0;
            while index < array.array_length() {
                self.poll()?;
                visit(self.get_index(array, index.into())?)?;
                index += 1;
            }
            return Ok(());
        }
        self.get_iterator(iterable)?.for_each(self, visit)
    }

    /// `IterableToList`
    pub fn iterable_to_list(&self, iterable: &Value) -> Completion<Vec<Value>> {
        let mut list = Vec::new();
        self.iterate(iterable, |value| self.check_list_length(list.len()).map(|()| list.push(value)))?;
        Ok(list)
    }

    /// Throws rather than let a list that is this long grow.
    #[inline]
    pub fn check_list_length(&self, length: usize) -> Completion<()> {
        if length < crate::MAX_DENSE_LENGTH as usize {
            self.check_size(length * size_of::<Value>())
        } else {
            Err(self.range_error("Invalid array length"))
        }
    }

    /// `IteratorStepValue`, with no result object if `next` is a built-in iterator's.
    #[inline]
    pub(crate) fn step_iterator(
        &self,
        iterator: &Value,
        next: &Value,
        wants_value: bool,
    ) -> Completion<Option<Value>> {
        let native = next.as_object().and_then(|next| next.as_native());
        if let Some(step) = native.and_then(|native| native.step()) {
            self.poll()?;
            return step(self, iterator);
        }
        let result = self.call_with(next, iterator, [])?;
        let result = self.require_iterator_result(&result)?;
        if self.get(result, key!("done"))?.to_boolean() {
            return Ok(None);
        }
        if wants_value { self.get(result, key!("value")).map(Some) } else { Ok(Some(Value::UNDEFINED)) }
    }

    /// `IteratorClose` after a normal completion.
    pub fn close_iterator(&self, iterator: &Object) -> Completion<()> {
        let Some(method) = self.get_method(iterator.as_value(), key!("return"))? else { return Ok(()) };
        self.require_iterator_result(&self.call_with(&method, iterator.as_value(), [])?).map(drop)
    }

    /// `IteratorClose` after a throw, which goes on whatever closing does.
    #[cold]
    pub fn close_iterator_after(&self, iterator: &Object, thrown: Thrown) -> Thrown {
        let close = |exception: crate::Exception| {
            self.attempt(self.close_iterator(iterator)).map(|_| exception.rethrow())
        };
        thrown.into_exception().and_then(close).unwrap_or_else(|stop| stop)
    }
}

impl IteratorRecord {
    /// `IteratorStepValue`. `None` is the end.
    #[inline]
    pub fn step(&self, vm: &Vm) -> Completion<Option<Value>> {
        vm.step_iterator(self.iterator.as_value(), &self.next, true)
    }

    /// `IteratorStep`: whether there was a value, which is not read.
    pub fn skip(&self, vm: &Vm) -> Completion<bool> {
        Ok(vm.step_iterator(self.iterator.as_value(), &self.next, false)?.is_some())
    }

    /// Visits what is left, and closes the iterator if the visitor fails.
    pub fn for_each(&self, vm: &Vm, mut visit: impl FnMut(Value) -> Completion<()>) -> Completion<()> {
        while let Some(value) = self.step(vm)? {
            visit(value).map_err(|thrown| vm.close_iterator_after(&self.iterator, thrown))?;
        }
        Ok(())
    }
}
