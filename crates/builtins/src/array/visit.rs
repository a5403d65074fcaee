//! The methods that give each element to a callback.

use std::ops::Range;

use pancake_eval::{Call, Completion, Value, Vm};

use super::constructor::species_create;
use super::elements::{Arrays, Elements, Flavor};

/// Takes the next element to visit off one end of `rest`.
#[inline(always)]
fn next<F: Flavor>(
    vm: &Vm,
    this: &Elements,
    rest: &mut Range<u64>,
    forwards: bool,
) -> Completion<Option<(u64, Value)>> {
    if F::SKIPS_HOLES {
        return if forwards { this.next_present(vm, rest) } else { this.previous_present(vm, rest) };
    }
    let index = if forwards { rest.next() } else { rest.next_back() };
    index.map(|index| Ok((index, vm.get_index(&this.object, index)?))).transpose()
}

/// Calls back for each element, and passes the index, the element and the result to `accept`
/// until it says to stop. Gives whether it did.
#[inline(always)]
pub(crate) fn visit_until<F: Flavor>(
    vm: &Vm,
    call: Call,
    this: &Elements,
    mut accept: impl FnMut(u64, Value, Value) -> Completion<bool>,
) -> Completion<bool> {
    let mut rest = 0..this.length;
    while let Some((index, value)) = next::<F>(vm, this, &mut rest, true)? {
        let result = this.call_back(vm, call, index, &value)?;
        if accept(index, value, result)? {
            return Ok(true);
        }
    }
    Ok(false)
}

pub(crate) fn for_each<F: Flavor>(vm: &Vm, call: Call) -> Completion<Value> {
    visit_until::<F>(vm, call, &F::with_callback(vm, call)?, |_, _, _| Ok(false))?;
    Ok(Value::UNDEFINED)
}

pub(crate) fn every<F: Flavor>(vm: &Vm, call: Call) -> Completion<Value> {
    let this = F::with_callback(vm, call)?;
    visit_until::<F>(vm, call, &this, |_, _, result| Ok(!result.to_boolean())).map(|failed| (!failed).into())
}

pub(crate) fn some<F: Flavor>(vm: &Vm, call: Call) -> Completion<Value> {
    let this = F::with_callback(vm, call)?;
    visit_until::<F>(vm, call, &this, |_, _, result| Ok(result.to_boolean())).map(Value::from)
}

pub(super) fn map(vm: &Vm, call: Call) -> Completion<Value> {
    let this = Arrays::with_callback(vm, call)?;
    let array = species_create(vm, &this.object, this.length)?;
    visit_until::<Arrays>(vm, call, &this, |index, _, result| {
        vm.create_data_property(&array, &index.into(), &result).map(|()| false)
    })?;
    Ok(array.into())
}

pub(super) fn filter(vm: &Vm, call: Call) -> Completion<Value> {
    let this = Arrays::with_callback(vm, call)?;
    let (array, mut count) = (species_create(vm, &this.object, 0)?, 0u64);
    visit_until::<Arrays>(vm, call, &this, |_, value, result| {
        if result.to_boolean() {
            vm.create_data_property(&array, &count.into(), &value)?;
            count += 1;
        }
        Ok(false)
    })?;
    Ok(array.into())
}

#[inline(always)]
fn fold<F: Flavor>(vm: &Vm, call: Call, forwards: bool) -> Completion<Value> {
    let this = F::with_callback(vm, call)?;
    let mut rest = 0..this.length;
    let mut total = match call.args().get(1) {
        Some(initial) => initial.clone(),
        None => {
            let first = next::<F>(vm, &this, &mut rest, forwards)?;
            first.ok_or_else(|| vm.type_error("Reduce of empty array with no initial value"))?.1
        }
    };
    while let Some((index, value)) = next::<F>(vm, &this, &mut rest, forwards)? {
        total = vm.call_with(
            call.arg(0),
            &Value::UNDEFINED,
            [&total, &value, &index.into(), this.object.as_value()],
        )?;
    }
    Ok(total)
}

pub(crate) fn reduce<F: Flavor>(vm: &Vm, call: Call) -> Completion<Value> {
    fold::<F>(vm, call, true)
}

pub(crate) fn reduce_right<F: Flavor>(vm: &Vm, call: Call) -> Completion<Value> {
    fold::<F>(vm, call, false)
}
