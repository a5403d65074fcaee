//! <https://tc39.es/ecma262/#sec-array.prototype.sort>

use pancake_eval::{Call, Completion, Value, Vm};

use super::elements::{Arrays, Flavor};
use super::merge_sort::merge_sort;

/// The argument of `sort` or `toSorted`: a function, or `None` for the default order.
pub(crate) fn comparator<'a>(vm: &Vm, call: Call<'a>) -> Completion<Option<&'a Value>> {
    match call.arg(0) {
        function if function.is_callable() => Ok(Some(function)),
        absent if absent.is_undefined() => Ok(None),
        _ => Err(vm.type_error("The comparison function must be either a function or undefined")),
    }
}

/// Sorts by a program's comparison function.
pub(crate) fn sort_by_function(vm: &Vm, values: &mut [Value], function: &Value) -> Completion<()> {
    merge_sort(values, |a, b| Ok(vm.to_number(&vm.call_with(function, &Value::UNDEFINED, [a, b])?)? < 0.0))
}

/// Converts each value once, and not for every comparison.
fn sort_as_text(vm: &Vm, values: &mut Vec<Value>) -> Completion<()> {
    if values.len() > 1 {
        let texts = values.iter().map(|value| vm.to_string(value)).collect::<Completion<Vec<_>>>()?;
        let mut keyed: Vec<_> = texts.iter().map(|text| Some(text.units())).zip(values.drain(..)).collect();
        merge_sort(&mut keyed, |a, b| vm.poll().map(|()| a.0 < b.0))?;
        values.extend(keyed.into_iter().map(|(_, value)| value));
    }
    Ok(())
}

/// <https://tc39.es/ecma262/#sec-comparearrayelements>: `undefined` goes last, and is never compared.
fn sort_values(vm: &Vm, values: &mut Vec<Value>, comparator: Option<&Value>) -> Completion<()> {
    let count = values.len();
    values.retain(|value| !value.is_undefined());
    match comparator {
        Some(function) => sort_by_function(vm, values, function)?,
        None => sort_as_text(vm, values)?,
    }
    values.resize(count, Value::UNDEFINED);
    Ok(())
}

pub(super) fn sort(vm: &Vm, call: Call) -> Completion<Value> {
    let (comparator, this) = (comparator(vm, call)?, Arrays::elements(vm, call)?);
    let (mut values, mut rest) =
        (Vec::with_capacity(this.dense().map_or(0, |array| array.len() as usize)), 0..this.length);
    while let Some((_, value)) = this.next_present(vm, &mut rest)? {
        vm.check_list_length(values.len())?;
        values.push(value);
    }
    sort_values(vm, &mut values, comparator)?;
    match this.dense() {
        Some(array) => (0..).zip(&values).for_each(|(index, value)| array.set(index, value)),
        None => (0..).zip(&values).try_for_each(|(index, value)| this.put(vm, index, Some(value)))?,
    }
    let mut vacated = values.len() as u64..this.length;
    while let Some(index) = vacated.next() {
        this.put(vm, index, None)?;
        vacated.start = this.first_possible(vacated.start);
    }
    Ok(this.object.into())
}

pub(super) fn to_sorted(vm: &Vm, call: Call) -> Completion<Value> {
    let (comparator, this) = (comparator(vm, call)?, Arrays::elements(vm, call)?);
    vm.check_list_length(this.length as usize)?;
    let mut values = (0..this.length).map(|index| this.get(vm, index)).collect::<Completion<_>>()?;
    sort_values(vm, &mut values, comparator)?;
    Ok(vm.new_array(values).into())
}
