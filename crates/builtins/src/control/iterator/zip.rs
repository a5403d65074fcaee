//! <https://tc39.es/proposal-joint-iteration/>

use std::cell::Cell;

use pancake_eval::{Call, Completion, Field, IteratorRecord, Key, Object, Value, Vm, key, trace_fields};

use super::helper::{self, Steps};
use super::{Source, closing_on_error, flattenable};
use crate::fundamental::require_object;

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Shortest,
    Longest,
    Strict,
}

struct Column {
    source: Source,
    padding: Field,
    /// Whether it has neither ended nor thrown.
    is_open: Cell<bool>,
}

trace_fields!(Column { source, padding });

struct Zip {
    columns: Vec<Column>,
    mode: Mode,
    /// For `zipKeyed`, the key of each column.
    keys: Option<Vec<Field<Key>>>,
}

trace_fields!(Zip { columns, keys });

/// <https://tc39.es/proposal-joint-iteration/#sec-closeall>
fn close_all<T>(
    vm: &Vm,
    iterators: impl DoubleEndedIterator<Item = Object>,
    outcome: Completion<T>,
) -> Completion<T> {
    iterators.rfold(outcome, |outcome, iterator| {
        let value = closing_on_error(vm, &iterator, outcome)?;
        vm.close_iterator(&iterator).map(|()| value)
    })
}

/// The mode, and the source of padding if there is one to use.
fn read_options(vm: &Vm, options: &Value) -> Completion<(Mode, Option<Object>)> {
    if options.is_undefined() {
        return Ok((Mode::Shortest, None));
    }
    let options = options.as_object().ok_or_else(|| vm.type_error("options must be an object"))?;
    let mode = vm.get(options, key!("mode"))?;
    match mode.as_string() {
        None if mode.is_undefined() => Ok((Mode::Shortest, None)),
        Some(name) if *name == *"shortest" => Ok((Mode::Shortest, None)),
        Some(name) if *name == *"strict" => Ok((Mode::Strict, None)),
        Some(name) if *name == *"longest" => match vm.get(options, key!("padding"))? {
            padding if padding.is_object() || padding.is_undefined() => {
                Ok((Mode::Longest, padding.as_object().cloned()))
            }
            _ => Err(vm.type_error("padding must be an object")),
        },
        _ => Err(vm.type_error("mode must be \"shortest\", \"longest\" or \"strict\"")),
    }
}

/// Makes the columns from the iterators that `read` opens and the padding that it gives, or closes
/// those iterators if it throws.
fn open_columns(
    vm: &Vm,
    read: impl FnOnce(&mut Vec<IteratorRecord>) -> Completion<Vec<Value>>,
) -> Completion<Vec<Column>> {
    let mut sources = Vec::new();
    let padding = match read(&mut sources) {
        Ok(padding) => padding,
        Err(thrown) => return close_all(vm, sources.into_iter().map(|source| source.iterator), Err(thrown)),
    };
    let column = |(index, source)| Column {
        source: Source::new(source),
        padding: padding.get(index).map(Field::new).unwrap_or_default(),
        is_open: Cell::new(true),
    };
    Ok(sources.iter().enumerate().map(column).collect())
}

pub(super) fn zip(vm: &Vm, call: Call) -> Completion<Value> {
    require_object(vm, call.arg(0), "Iterator.zip")?;
    let (mode, padding) = read_options(vm, call.arg(1))?;
    let iterables = vm.get_iterator(call.arg(0))?;
    let mut is_interrupted = false;
    let columns = open_columns(vm, |sources| {
        while let Some(iterable) = iterables.step(vm)? {
            let source = vm.check_list_length(sources.len()).and_then(|()| flattenable(vm, &iterable));
            is_interrupted = source.is_err();
            sources.push(source?);
        }
        padding.map_or(Ok(Vec::new()), |padding| first_values(vm, padding.as_value(), sources.len()))
    });
    // The list of iterables is closed after the iterators that came from it.
    let columns = if is_interrupted { closing_on_error(vm, &iterables.iterator, columns) } else { columns }?;
    Ok(helper::create(vm, Zip { columns, mode, keys: None }))
}

/// Up to `count` values of an iterable.
fn first_values(vm: &Vm, iterable: &Value, count: usize) -> Completion<Vec<Value>> {
    let (source, mut values) = (vm.get_iterator(iterable)?, Vec::new());
    while values.len() < count {
        let Some(value) = source.step(vm)? else { return Ok(values) };
        values.push(value);
    }
    vm.close_iterator(&source.iterator)?;
    Ok(values)
}

pub(super) fn zip_keyed(vm: &Vm, call: Call) -> Completion<Value> {
    let iterables = require_object(vm, call.arg(0), "Iterator.zipKeyed")?;
    let ((mode, padding), mut keys) = (read_options(vm, call.arg(1))?, Vec::new());
    let columns = open_columns(vm, |sources| {
        let open = |key: &Key, iterable: Value| {
            if !iterable.is_undefined() {
                keys.push(key.clone());
                sources.push(flattenable(vm, &iterable)?);
            }
            Ok(())
        };
        vm.for_each_enumerable(iterables, |_| true, open)?;
        padding.map_or(Ok(Vec::new()), |padding| keys.iter().map(|key| vm.get(&padding, key)).collect())
    })?;
    Ok(helper::create(vm, Zip { columns, mode, keys: Some(keys.iter().map(Field::new).collect()) }))
}

impl Zip {
    fn open_iterators(&self) -> impl DoubleEndedIterator<Item = Object> {
        self.columns.iter().filter(|column| column.is_open.get()).map(|column| column.source.iterator.get())
    }

    /// One value from each column, or `None` at the end.
    fn next_row(&self, vm: &Vm) -> Completion<Option<Vec<Value>>> {
        let mut row = Vec::with_capacity(self.columns.len());
        for column in &self.columns {
            let was_open = column.is_open.replace(false);
            let value = if was_open { column.source.record().step(vm)? } else { None };
            column.is_open.set(value.is_some());
            row.push(match (value, self.mode) {
                (Some(value), _) => value,
                (None, Mode::Longest) => column.padding.get(),
                (None, Mode::Shortest) => return Ok(None),
                (None, Mode::Strict) if row.is_empty() => return self.expect_end(vm).map(|()| None),
                (None, Mode::Strict) => return Err(vm.type_error(UNEVEN)),
            });
        }
        Ok(self.open_iterators().next().map(|_| row))
    }

    /// Checks that the other columns end with the first.
    fn expect_end(&self, vm: &Vm) -> Completion<()> {
        for column in &self.columns[1..] {
            column.is_open.set(false);
            if column.source.record().skip(vm)? {
                column.is_open.set(true);
                return Err(vm.type_error(UNEVEN));
            }
        }
        Ok(())
    }
}

const UNEVEN: &str = "In strict mode, the zipped iterators must have the same length";

impl Steps for Zip {
    fn step(&self, vm: &Vm) -> Completion<Option<Value>> {
        let row = match self.next_row(vm) {
            Ok(Some(row)) => row,
            end => return close_all(vm, self.open_iterators(), end.map(|_| None)),
        };
        let Some(keys) = &self.keys else { return Ok(Some(vm.new_array(row).into())) };
        let result = Object::with_prototype(None);
        keys.iter()
            .zip(&row)
            .try_for_each(|(key, value)| vm.create_data_property(&result, &key.get(), value))?;
        Ok(Some(result.into()))
    }

    fn close(&self, vm: &Vm) -> Completion<()> {
        close_all(vm, self.open_iterators(), Ok(()))
    }
}
