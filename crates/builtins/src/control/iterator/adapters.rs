//! The methods of `Iterator.prototype` that make another iterator.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;

use pancake_eval::number::MAX_SAFE_INTEGER;
use pancake_eval::{Call, Completion, Field, IteratorRecord, Member, Trace, Value, Vm, charge, trace_fields};

use super::helper::{self, Steps};
use super::{Source, closing_on_error, flattenable, open, open_with_callback};

pub(super) const METHODS: &[Member] = &[
    Member::method("map", 1, |vm, call| with_callback(vm, call, Map)),
    Member::method("filter", 1, |vm, call| with_callback(vm, call, Filter)),
    Member::method("take", 1, |vm, call| with_limit(vm, call, Take)),
    Member::method("drop", 1, |vm, call| with_limit(vm, call, Skip)),
    Member::method("flatMap", 1, |vm, call| {
        with_callback(vm, call, |callback| FlatMap { callback, inner: RefCell::default() })
    }),
    Member::method("chunks", 1, chunks),
    Member::method("windows", 1, windows),
];

/// [`Steps`] for a helper that reads one source.
trait Adapter: Trace + 'static {
    fn step(&self, vm: &Vm, source: &IteratorRecord) -> Completion<Option<Value>>;

    fn close(&self, vm: &Vm, source: &IteratorRecord) -> Completion<()> {
        vm.close_iterator(&source.iterator)
    }
}

impl<A: Adapter> Steps for (Source, A) {
    fn step(&self, vm: &Vm) -> Completion<Option<Value>> {
        self.1.step(vm, &self.0.record())
    }

    fn close(&self, vm: &Vm) -> Completion<()> {
        self.1.close(vm, &self.0.record())
    }
}

fn adapt(vm: &Vm, source: &IteratorRecord, adapter: impl Adapter) -> Completion<Value> {
    Ok(helper::create(vm, (Source::new(source), adapter)))
}

struct Callback {
    function: Field,
    count: Cell<u64>,
}

trace_fields!(Callback { function });

impl Callback {
    /// The source's next value, and what the function makes of it.
    fn next(&self, vm: &Vm, source: &IteratorRecord) -> Completion<Option<(Value, Value)>> {
        let Some(value) = source.step(vm)? else { return Ok(None) };
        let index = self.count.replace(self.count.get() + 1);
        let result = vm.call_with(&self.function.get(), &Value::UNDEFINED, [&value, &index.into()]);
        Ok(Some((value, closing_on_error(vm, &source.iterator, result)?)))
    }
}

fn with_callback<A: Adapter>(vm: &Vm, call: Call, create: fn(Callback) -> A) -> Completion<Value> {
    let source = open_with_callback(vm, call)?;
    adapt(vm, &source, create(Callback { function: Field::new(call.arg(0)), count: Cell::new(0) }))
}

struct Map(Callback);

trace_fields!(Map { 0 });

impl Adapter for Map {
    fn step(&self, vm: &Vm, source: &IteratorRecord) -> Completion<Option<Value>> {
        Ok(self.0.next(vm, source)?.map(|(_, mapped)| mapped))
    }
}

struct Filter(Callback);

trace_fields!(Filter { 0 });

impl Adapter for Filter {
    fn step(&self, vm: &Vm, source: &IteratorRecord) -> Completion<Option<Value>> {
        while let Some((value, verdict)) = self.0.next(vm, source)? {
            if verdict.to_boolean() {
                return Ok(Some(value));
            }
        }
        Ok(None)
    }
}

struct FlatMap {
    callback: Callback,
    inner: RefCell<Option<Source>>,
}

trace_fields!(FlatMap { callback, inner });

impl FlatMap {
    fn inner(&self) -> Option<IteratorRecord> {
        self.inner.borrow().as_ref().map(Source::record)
    }
}

impl Adapter for FlatMap {
    fn step(&self, vm: &Vm, source: &IteratorRecord) -> Completion<Option<Value>> {
        loop {
            if let Some(inner) = self.inner()
                && let Some(value) = closing_on_error(vm, &source.iterator, inner.step(vm))?
            {
                return Ok(Some(value));
            }
            let Some((_, mapped)) = self.callback.next(vm, source)? else { return Ok(None) };
            let inner = closing_on_error(vm, &source.iterator, flattenable(vm, &mapped))?;
            self.inner.replace(Some(Source::new(&inner)));
        }
    }

    fn close(&self, vm: &Vm, source: &IteratorRecord) -> Completion<()> {
        if let Some(inner) = self.inner() {
            closing_on_error(vm, &source.iterator, vm.close_iterator(&inner.iterator))?;
        }
        vm.close_iterator(&source.iterator)
    }
}

/// A count of values, from a whole number or an infinity. `Infinity` is more than can ever be read.
pub(super) fn to_count(vm: &Vm, number: f64) -> Completion<u64> {
    if number == f64::INFINITY || (0.0..=MAX_SAFE_INTEGER as f64).contains(&number) {
        return Ok(number as u64);
    }
    Err(vm.range_error(format!("{} must be positive and at most 2^53 - 1", vm.describe(&number.into()))))
}

fn with_limit<A: Adapter>(vm: &Vm, call: Call, create: fn(Cell<u64>) -> A) -> Completion<Value> {
    let (source, limit) = open(vm, call, || to_count(vm, vm.to_number(call.arg(0))?.trunc()))?;
    adapt(vm, &source, create(Cell::new(limit)))
}

struct Take(Cell<u64>);

trace_fields!(Take {});

impl Adapter for Take {
    fn step(&self, vm: &Vm, source: &IteratorRecord) -> Completion<Option<Value>> {
        let Some(remaining) = self.0.get().checked_sub(1) else {
            return self.close(vm, source).map(|()| None);
        };
        self.0.set(remaining);
        source.step(vm)
    }
}

/// `drop`
struct Skip(Cell<u64>);

trace_fields!(Skip {});

impl Adapter for Skip {
    fn step(&self, vm: &Vm, source: &IteratorRecord) -> Completion<Option<Value>> {
        for _ in 0..self.0.take() {
            if !source.skip(vm)? {
                return Ok(None);
            }
        }
        source.step(vm)
    }
}

/// `chunks` and `windows`: arrays of `size` values.
struct Batches {
    size: usize,
    /// How many values one batch shares with the next.
    overlap: usize,
    /// Whether a last batch may be short, if it has anything new.
    allows_partial: bool,
    buffer: RefCell<VecDeque<Field>>,
    is_exhausted: Cell<bool>,
}

trace_fields!(Batches { buffer });

impl Adapter for Batches {
    fn step(&self, vm: &Vm, source: &IteratorRecord) -> Completion<Option<Value>> {
        let filled = || self.buffer.borrow().len();
        let kept = filled();
        while filled() < self.size && !self.is_exhausted.get() {
            vm.check_list_length(filled())?;
            match source.step(vm)? {
                Some(value) => self.buffer.borrow_mut().push_back(Field::new(&value)),
                None => self.is_exhausted.set(true),
            }
        }
        charge((filled() - kept) * size_of::<Field>());
        if self.is_exhausted.get() && (!self.allows_partial || filled() == kept) {
            return Ok(None);
        }
        let (surplus, mut buffer) = (filled().saturating_sub(self.overlap), self.buffer.borrow_mut());
        let batch = vm.new_array(buffer.iter().map(Field::get));
        buffer.drain(..surplus);
        Ok(Some(batch.into()))
    }

    fn close(&self, vm: &Vm, source: &IteratorRecord) -> Completion<()> {
        if self.is_exhausted.get() { Ok(()) } else { vm.close_iterator(&source.iterator) }
    }
}

impl Batches {
    fn new(size: usize, overlap: usize, allows_partial: bool) -> Batches {
        Batches { size, overlap, allows_partial, buffer: RefCell::default(), is_exhausted: Cell::new(false) }
    }
}

fn batch_size(vm: &Vm, value: &Value) -> Completion<usize> {
    match value.as_number().filter(|size| size.fract() == 0.0) {
        Some(size) if (1.0..=u32::MAX.into()).contains(&size) => Ok(size as usize),
        Some(_) => Err(vm.range_error(format!("{} must be from 1 to 2^32 - 1", vm.describe(value)))),
        None => Err(vm.type_error(format!("{} is not an integer", vm.describe(value)))),
    }
}

/// <https://tc39.es/proposal-iterator-chunking/#sec-iterator.prototype.chunks>
fn chunks(vm: &Vm, call: Call) -> Completion<Value> {
    let (source, size) = open(vm, call, || batch_size(vm, call.arg(0)))?;
    adapt(vm, &source, Batches::new(size, 0, true))
}

/// <https://tc39.es/proposal-iterator-chunking/#sec-iterator.prototype.windows>
fn windows(vm: &Vm, call: Call) -> Completion<Value> {
    let allows_partial = |undersized: &Value| match undersized.as_string() {
        Some(choice) if *choice == *"allow-partial" => Ok(true),
        Some(choice) if *choice == *"only-full" => Ok(false),
        None if undersized.is_undefined() => Ok(false),
        _ => Err(vm.type_error("undersized must be \"only-full\" or \"allow-partial\"")),
    };
    let (source, (size, allows_partial)) =
        open(vm, call, || Ok((batch_size(vm, call.arg(0))?, allows_partial(call.arg(1))?)))?;
    adapt(vm, &source, Batches::new(size, size - 1, allows_partial))
}
