//! The methods that combine or compare a `Set` with anything that is like one.

use pancake_eval::{Call, Completion, IteratorRecord, Key, Member, Value, Vm, key};

use super::Set;
use super::table::this_table;

pub(super) const METHODS: &[Member] = &[
    Member::method("union", 1, union),
    Member::method("intersection", 1, intersection),
    Member::method("difference", 1, difference),
    Member::method("symmetricDifference", 1, symmetric_difference),
    Member::method("isSubsetOf", 1, is_subset_of),
    Member::method("isSupersetOf", 1, is_superset_of),
    Member::method("isDisjointFrom", 1, is_disjoint_from),
];

/// <https://tc39.es/ecma262/#sec-set-records>
struct SetLike<'a> {
    object: &'a Value,
    size: usize,
    has: Value,
    keys: Value,
}

impl SetLike<'_> {
    fn has(&self, vm: &Vm, value: &Value) -> Completion<bool> {
        Ok(vm.call_with(&self.has, self.object, [value])?.to_boolean())
    }

    fn keys(&self, vm: &Vm) -> Completion<IteratorRecord> {
        vm.get_iterator_from_method(self.object, &self.keys)
    }

    /// Whether its `has` gives `answer` for every value of a set.
    fn always_answers(&self, vm: &Vm, set: &Set, answer: bool) -> Completion<bool> {
        for (value, _) in set.iter() {
            if self.has(vm, &value)? != answer {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn all_keys(&self, vm: &Vm, test: impl Fn(&Value) -> bool) -> Completion<bool> {
        let keys = self.keys(vm)?;
        while let Some(value) = keys.step(vm)? {
            if !test(&value) {
                return vm.close_iterator(&keys.iterator).map(|()| false);
            }
        }
        Ok(true)
    }
}

fn operands<'a>(vm: &Vm, call: Call<'a>) -> Completion<(&'a Set, SetLike<'a>)> {
    let (this, other) = (this_table(vm, call)?, call.arg(0));
    let object =
        other.as_object().ok_or_else(|| vm.type_error(format!("{} is not a set", vm.describe(other))))?;
    let size = vm.to_number(&vm.get(object, key!("size"))?)?;
    if size.is_nan() {
        return Err(vm.type_error("The .size property is NaN"));
    } else if size <= -1.0 {
        return Err(vm.range_error(format!("'{}' is an invalid size", vm.describe(&size.into()))));
    }
    let method = |key: &Key| match vm.get(object, key)? {
        method if method.is_callable() => Ok(method),
        _ => Err(vm.type_error(format!("The .{key} method is not a function"))),
    };
    Ok((
        this,
        SetLike {
            object: other,
            size: size as usize,
            has: method(key!("has"))?,
            keys: method(key!("keys"))?,
        },
    ))
}

/// A new `Set` that starts as `initial`, and that `edit` finishes.
fn build(vm: &Vm, initial: Set, edit: impl FnOnce(&Set) -> Completion<()>) -> Completion<Value> {
    let result = initial.into_object(vm);
    edit(Set::of(&result))?;
    Ok(result.into())
}

fn add(vm: &Vm, set: &Set, value: &Value) -> Completion<()> {
    set.insert(vm, value, value)
}

fn union(vm: &Vm, call: Call) -> Completion<Value> {
    let (this, other) = operands(vm, call)?;
    let keys = other.keys(vm)?;
    build(vm, this.clone(), |result| keys.for_each(vm, |value| add(vm, result, &value)))
}

fn intersection(vm: &Vm, call: Call) -> Completion<Value> {
    let (this, other) = operands(vm, call)?;
    build(vm, Set::default(), |result| {
        let keep_if = |is_shared, value| if is_shared { add(vm, result, &value) } else { Ok(()) };
        if this.len() <= other.size {
            this.iter().try_for_each(|(value, _)| keep_if(other.has(vm, &value)?, value))
        } else {
            other.keys(vm)?.for_each(vm, |value| keep_if(this.has(&value), value))
        }
    })
}

fn difference(vm: &Vm, call: Call) -> Completion<Value> {
    let (this, other) = operands(vm, call)?;
    build(vm, this.clone(), |result| {
        let remove_if = |is_shared, value| {
            if is_shared {
                result.remove(&value);
            }
            Ok(())
        };
        if this.len() <= other.size {
            result.iter().try_for_each(|(value, _)| remove_if(other.has(vm, &value)?, value))
        } else {
            other.keys(vm)?.for_each(vm, |value| remove_if(true, value))
        }
    })
}

fn symmetric_difference(vm: &Vm, call: Call) -> Completion<Value> {
    let (this, other) = operands(vm, call)?;
    let keys = other.keys(vm)?;
    build(vm, this.clone(), |result| {
        keys.for_each(vm, |value| {
            if !this.has(&value) {
                return add(vm, result, &value);
            }
            result.remove(&value);
            Ok(())
        })
    })
}

fn is_subset_of(vm: &Vm, call: Call) -> Completion<Value> {
    let (this, other) = operands(vm, call)?;
    Ok((this.len() <= other.size && other.always_answers(vm, this, true)?).into())
}

fn is_superset_of(vm: &Vm, call: Call) -> Completion<Value> {
    let (this, other) = operands(vm, call)?;
    Ok((this.len() >= other.size && other.all_keys(vm, |value| this.has(value))?).into())
}

fn is_disjoint_from(vm: &Vm, call: Call) -> Completion<Value> {
    let (this, other) = operands(vm, call)?;
    if this.len() <= other.size {
        other.always_answers(vm, this, false).map(Value::from)
    } else {
        other.all_keys(vm, |value| !this.has(value)).map(Value::from)
    }
}
