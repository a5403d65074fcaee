//! The methods that copy elements into a new array.

use std::ops::Range;

use pancake_eval::{Call, Completion, Object, Value, Vm, WellKnown};

use super::constructor::{instantiate, species, species_create};
use super::elements::{Arrays, Elements, Flavor, absolute_index, check_length, has_room, set_length};
use super::mutate::spliced_range;

/// Defines the elements of `range` that are present on `target`, from index `at` on.
fn copy_range(vm: &Vm, source: &Elements, mut range: Range<u64>, target: &Object, at: u64) -> Completion<()> {
    if let (Some(from), Some(to)) = (source.dense(), target.as_dense_array())
        && u64::from(to.len()) == at
        && has_room(to, range.end - range.start)
    {
        to.extend_from(from, range.start as u32..range.end as u32);
        return Ok(());
    }
    let start = range.start;
    while let Some((index, value)) = source.next_present(vm, &mut range)? {
        vm.create_data_property(target, &(at + index - start).into(), &value)?;
    }
    Ok(())
}

/// A new array of the source's species, with the elements of `range`.
pub(super) fn extract(vm: &Vm, source: &Elements, range: Range<u64>) -> Completion<Value> {
    let count = range.end - range.start;
    let array = match species(vm, &source.object)? {
        None if source.dense().is_some() => vm.new_array_with_capacity(count as u32),
        species => instantiate(vm, species, count)?,
    };
    copy_range(vm, source, range, &array, 0)?;
    set_length(vm, &array, count)?;
    Ok(array.into())
}

pub(super) fn slice(vm: &Vm, call: Call) -> Completion<Value> {
    let this = Arrays::elements(vm, call)?;
    let start = vm.relative_index(call.arg(0), this.length, 0)?;
    let end = vm.relative_index(call.arg(1), this.length, this.length)?;
    extract(vm, &this, start..end.max(start))
}

/// <https://tc39.es/ecma262/#sec-isconcatspreadable>
fn spreadable(vm: &Vm, item: &Value) -> Completion<Option<Elements>> {
    let Some(object) = item.as_object() else { return Ok(None) };
    let choice = vm.get(object, WellKnown::IsConcatSpreadable.key())?;
    let spreads = if choice.is_undefined() { vm.is_array(item)? } else { choice.to_boolean() };
    spreads.then(|| Elements::of(vm, object)).transpose()
}

pub(super) fn concat(vm: &Vm, call: Call) -> Completion<Value> {
    let this = vm.to_object(call.this())?;
    let (array, mut length) = (species_create(vm, &this, 0)?, 0);
    for item in std::iter::once(this.as_value()).chain(call.args()) {
        vm.poll()?;
        let source = spreadable(vm, item)?;
        let end = check_length(vm, length + source.as_ref().map_or(1, |source| source.length))?;
        match source {
            Some(source) => {
                if let Some(dense) = source.dense() {
                    // Doubling an array again and again must end in an error, not in gigabytes.
                    vm.check_list_length(
                        array.as_dense_array().map_or(0, |to| to.len() + dense.len()) as usize
                    )?;
                }
                copy_range(vm, &source, 0..source.length, &array, length)?;
            }
            None => vm.create_data_property(&array, &length.into(), item)?,
        }
        length = end;
    }
    set_length(vm, &array, length)?;
    Ok(array.into())
}

/// <https://tc39.es/ecma262/#sec-flattenintoarray>
struct Flattener {
    target: Object,
    length: u64,
}

impl Flattener {
    fn add(&mut self, vm: &Vm, value: &Value, depth: f64) -> Completion<()> {
        if let Some(nested) = value.as_object().filter(|_| depth > 0.0)
            && vm.is_array(value)?
        {
            let nested = Elements::of(vm, nested)?;
            let mut rest = 0..nested.length;
            while let Some((_, value)) = nested.next_present(vm, &mut rest)? {
                self.add(vm, &value, depth - 1.0)?;
            }
            return Ok(());
        }
        vm.check_list_length(self.length as usize)?;
        self.length += 1;
        vm.create_data_property(&self.target, &(self.length - 1).into(), value)
    }
}

fn flatten(
    vm: &Vm,
    this: &Elements,
    depth: f64,
    map: impl Fn(u64, Value) -> Completion<Value>,
) -> Completion<Value> {
    let mut flattener = Flattener { target: species_create(vm, &this.object, 0)?, length: 0 };
    let mut rest = 0..this.length;
    while let Some((index, value)) = this.next_present(vm, &mut rest)? {
        flattener.add(vm, &map(index, value)?, depth)?;
    }
    Ok(flattener.target.into())
}

pub(super) fn flat(vm: &Vm, call: Call) -> Completion<Value> {
    let this = Arrays::elements(vm, call)?;
    let depth = if call.arg(0).is_undefined() { 1.0 } else { vm.to_integer(call.arg(0))? };
    flatten(vm, &this, depth, |_, value| Ok(value))
}

pub(super) fn flat_map(vm: &Vm, call: Call) -> Completion<Value> {
    let this = Arrays::with_callback(vm, call)?;
    flatten(vm, &this, 1.0, |index, value| this.call_back(vm, call, index, &value))
}

/// A plain array with no holes.
fn build(vm: &Vm, length: u64, element: impl Fn(u64) -> Completion<Value>) -> Completion<Value> {
    vm.check_list_length(length as usize)?;
    let array = vm.new_array_with_capacity(length as u32);
    (0..length).try_for_each(|index| vm.create_data_property(&array, &index.into(), &element(index)?))?;
    Ok(array.into())
}

pub(super) fn to_reversed(vm: &Vm, call: Call) -> Completion<Value> {
    let this = Arrays::elements(vm, call)?;
    build(vm, this.length, |index| this.get(vm, this.length - 1 - index))
}

pub(super) fn to_spliced(vm: &Vm, call: Call) -> Completion<Value> {
    let this = Arrays::elements(vm, call)?;
    let (skipped, items) = (spliced_range(vm, call, this.length)?, call.args_from(2));
    let after_items = skipped.start + items.len() as u64;
    build(vm, check_length(vm, after_items + this.length - skipped.end)?, |index| match index {
        _ if index < skipped.start => this.get(vm, index),
        _ if index < after_items => Ok(items[(index - skipped.start) as usize].clone()),
        _ => this.get(vm, index - after_items + skipped.end),
    })
}

pub(super) fn with(vm: &Vm, call: Call) -> Completion<Value> {
    let this = Arrays::elements(vm, call)?;
    let relative = vm.to_integer(call.arg(0))?;
    let replaced = absolute_index(relative, this.length)
        .ok_or_else(|| vm.range_error(format!("Invalid index : {}", vm.describe(&relative.into()))))?;
    build(
        vm,
        this.length,
        |index| if index == replaced { Ok(call.arg(1).clone()) } else { this.get(vm, index) },
    )
}
