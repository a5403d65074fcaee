//! `console.table`.

use std::cell::Cell;

use pancake_builtins::collections::{Map, MapIterator, Set, SetIterator};
use pancake_builtins::control::iterator::IterationKind;
use pancake_eval::{Call, Completion, Key, Object, Value, Vm};
use rustc_hash::FxHashMap;

use super::sink::Console;
use super::style::width;
use super::{InspectOptions, inspect};
use crate::Stream::Stdout;
use crate::errors::invalid_type;

/// A heading, and then its cells. It may stop short of the last row.
type Column = Vec<String>;

pub fn print(console: &Console, vm: &Vm, call: Call) -> Completion<Value> {
    let (data, wanted) = (call.arg(0), call.arg(1));
    if !wanted.is_undefined() && !vm.is_array(wanted)? {
        return Err(invalid_type(vm, "properties", "an instance of Array", wanted));
    }
    let Some(object) = data.as_object().filter(|object| !object.is_callable()) else {
        return console.print(vm, Stdout, std::slice::from_ref(data));
    };
    let options = console.options(vm, Stdout)?;
    let cells = Cells {
        vm,
        options: InspectOptions { max_array_length: 3.0, break_length: f64::INFINITY, ..options },
        written: Cell::new(0),
    };
    let columns = match cells.of_collection(object)? {
        Some(columns) => columns,
        None => cells.of_rows(object, wanted)?,
    };
    console.write_line(vm, Stdout, draw(vm, &columns)?)
}

struct Cells<'a> {
    vm: &'a Vm,
    options: InspectOptions,
    /// The bytes of all cells so far.
    written: Cell<u64>,
}

impl Cells<'_> {
    fn cell(&self, value: &Value) -> Completion<String> {
        let record = value
            .as_object()
            .filter(|it| !it.is_callable() && !it.is_array() && it.as_typed_array().is_none());
        let is_large = record.map_or(Ok(false), |it| Ok(self.vm.enumerable_own_keys(it)?.len() > 2))?;
        let depth = Some(if is_large { -1.0 } else { 0.0 });
        let text = inspect(self.vm, value, &InspectOptions { depth, ..self.options.clone() })?;
        self.written.update(|written| written + text.len() as u64);
        self.vm.check_string_length(self.written.get()).map(|()| text)
    }

    fn column(&self, heading: &str, values: impl Iterator<Item = Value>) -> Completion<Column> {
        [Ok(heading.into())].into_iter().chain(values.map(|value| self.cell(&value))).collect()
    }

    fn of_collection(&self, data: &Object) -> Completion<Option<Vec<Column>>> {
        let (items, kind): (Vec<_>, _) = if let Some(map) = data.payload::<Map>() {
            (map.iter().collect(), IterationKind::Entries)
        } else if let Some(set) = data.payload::<Set>() {
            (set.iter().collect(), IterationKind::Keys)
        } else if let Some(iterator) = data.payload::<MapIterator>() {
            (iterator.remaining().collect(), iterator.kind())
        } else if let Some(iterator) = data.payload::<SetIterator>() {
            (iterator.remaining().collect(), IterationKind::Keys)
        } else {
            return Ok(None);
        };
        let (keys, values) =
            (items.iter().map(|item| item.0.clone()), items.iter().map(|item| item.1.clone()));
        let mut columns = vec![self.column("(iteration index)", (0..items.len()).map(Value::from))?];
        match kind {
            IterationKind::Keys => columns.push(self.column("Values", keys)?),
            IterationKind::Values => columns.push(self.column("Values", values)?),
            IterationKind::Entries => {
                columns.extend([self.column("Key", keys)?, self.column("Values", values)?])
            }
        }
        Ok(Some(columns))
    }

    fn of_rows(&self, data: &Object, wanted: &Value) -> Completion<Vec<Column>> {
        let vm = self.vm;
        let wanted: Option<Vec<Key>> = match wanted.is_undefined() {
            true => None,
            false => Some(
                vm.list_from_array_like(wanted)?.iter().map(|it| vm.to_key(it)).collect::<Completion<_>>()?,
            ),
        };
        let (mut index, mut values) = (vec!["(index)".to_string()], vec!["Values".to_string()]);
        let (mut named, mut order) = (FxHashMap::<Key, Column>::default(), Vec::new());
        let put = |column: &mut Column, row: usize, cell| {
            column.resize(row, String::new());
            column.push(cell);
        };
        for (row, name) in (1..).zip(vm.enumerable_own_keys(data)?) {
            index.push(name.to_string());
            let item = vm.get(data, &name)?;
            let keys = match (&wanted, item.as_object()) {
                (Some(keys), _) => keys.clone(),
                (None, Some(record)) => vm.enumerable_own_keys(record)?,
                (None, None) => {
                    put(&mut values, row, self.cell(&item)?);
                    continue;
                }
            };
            for key in keys {
                let column = named.entry(key.clone()).or_insert_with(|| {
                    order.push(key.clone());
                    vec![key.to_string()]
                });
                if let Some(record) = item.as_object()
                    && vm.has_own_property(record, &key)?
                {
                    put(column, row, self.cell(&vm.get(record, &key)?)?);
                }
            }
            vm.check_string_length((row * order.len() * 4) as u64)?;
        }
        order.sort_by_key(|key| key.as_index().unwrap_or(u32::MAX));
        let named = order.iter().filter_map(|key| named.remove(key));
        Ok([index].into_iter().chain(named).chain((values.len() > 1).then_some(values)).collect())
    }
}

fn draw(vm: &Vm, columns: &[Column]) -> Completion<String> {
    let widths: Vec<_> =
        columns.iter().map(|it| it.iter().map(|cell| width(cell)).max().unwrap_or(0)).collect();
    vm.check_string_length(widths.iter().sum::<usize>() as u64 * columns[0].len() as u64)?;
    let rule = |joint| widths.iter().map(|width| "─".repeat(width + 2)).collect::<Vec<_>>().join(joint);
    let row = |row: usize| {
        let cell = |(column, room): (&Column, &usize)| {
            let cell = column.get(row).map_or("", String::as_str);
            format!("│ {cell}{} ", " ".repeat(room - width(cell)))
        };
        columns.iter().zip(&widths).map(cell).collect::<String>() + "│\n"
    };
    let body: String = (1..columns[0].len()).map(row).collect();
    Ok(format!("┌{}┐\n{}├{}┤\n{body}└{}┘", rule("┬"), row(0), rule("┼"), rule("┴")))
}
