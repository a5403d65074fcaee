//! <https://tc39.es/ecma262/#sec-array.fromasync>

use std::cell::Cell;

use pancake_eval::{Call, Completion, Exception, Field, Object, Value, Vm, WellKnown, key, trace_fields};

use super::constructor::create_from;
use super::elements::set_length;
use crate::control::async_from_sync;
use crate::control::iterator::call_return;
use crate::control::task::{self, Progress, Task};

/// What the task is waiting for.
#[derive(Clone, Copy)]
enum Awaiting {
    Start,
    /// The result of `next`, or an element of an array-like object.
    Item,
    Mapped,
    /// The result of `return`, after an error.
    Closing,
}

struct FromAsync {
    /// An async iterator, or an array-like object.
    source: Field<Object>,
    next: Field,
    /// `None` if the source is an iterator.
    length: Option<u64>,
    mapper: Field,
    mapper_this: Field,
    array: Field<Object>,
    count: Cell<u64>,
    error: Field,
    awaiting: Cell<Awaiting>,
}

trace_fields!(FromAsync { source, next, mapper, mapper_this, array, error });

pub(super) fn from_async(vm: &Vm, call: Call) -> Completion<Value> {
    task::start(vm, prepare(vm, call))
}

fn prepare(vm: &Vm, call: Call) -> Completion<FromAsync> {
    let (items, mapper) = (call.arg(0), call.arg(1));
    if !mapper.is_undefined() {
        vm.require_callable(mapper)?;
    }
    let method = match vm.get_method(items, WellKnown::AsyncIterator.key())? {
        Some(method) => Some((method, true)),
        None => vm.get_method(items, WellKnown::Iterator.key())?.map(|method| (method, false)),
    };
    let (array, source, next, length);
    if let Some((method, is_async)) = method {
        array = create_from(vm, call.this(), None)?;
        let mut record = vm.get_iterator_from_method(items, &method)?;
        if !is_async {
            record = vm.iterator_record(&async_from_sync::create(vm, &record.iterator, &record.next))?;
        }
        (source, next, length) = (record.iterator, record.next, None);
    } else {
        (source, next) = (vm.to_object(items)?, Value::UNDEFINED);
        length = Some(vm.length_of_array_like(&source)?);
        array = create_from(vm, call.this(), length)?;
    }
    Ok(FromAsync {
        source: Field::new(&source),
        next: Field::new(&next),
        length,
        mapper: Field::new(mapper),
        mapper_this: Field::new(call.arg(2)),
        array: Field::new(&array),
        count: Cell::new(0),
        error: Field::default(),
        awaiting: Cell::new(Awaiting::Start),
    })
}

impl Task for FromAsync {
    fn resume(&self, vm: &Vm, awaited: Completion<Value>) -> Completion<Progress> {
        let item = match self.awaiting.get() {
            Awaiting::Start => return self.request_item(vm),
            Awaiting::Item if self.length.is_some() => awaited?,
            Awaiting::Item => {
                let result = awaited?;
                let result = vm.require_iterator_result(&result)?;
                if vm.get(result, key!("done"))?.to_boolean() {
                    return self.finish(vm);
                }
                vm.get(result, key!("value"))?
            }
            Awaiting::Mapped => return self.store(vm, awaited),
            Awaiting::Closing => return vm.attempt(awaited).and_then(|_| Err(vm.throw(self.error.get()))),
        };
        let mapper = self.mapper.get();
        if mapper.is_undefined() {
            return self.store(vm, Ok(item));
        }
        match vm.call_with(&mapper, &self.mapper_this.get(), [&item, &self.count.get().into()]) {
            Ok(mapped) => Ok(self.wait(Awaiting::Mapped, mapped)),
            Err(thrown) => self.close(vm, thrown.into_exception()?),
        }
    }
}

impl FromAsync {
    fn wait(&self, awaiting: Awaiting, value: Value) -> Progress {
        self.awaiting.set(awaiting);
        Progress::Await(value)
    }

    fn request_item(&self, vm: &Vm) -> Completion<Progress> {
        let item = match self.length {
            Some(length) if self.count.get() == length => return self.finish(vm),
            Some(_) => vm.get_index(&self.source.get(), self.count.get())?,
            None => vm.call_with(&self.next.get(), self.source.get().as_value(), [])?,
        };
        Ok(self.wait(Awaiting::Item, item))
    }

    fn store(&self, vm: &Vm, value: Completion<Value>) -> Completion<Progress> {
        let index = self.count.replace(self.count.get() + 1);
        let stored = value.and_then(|value| {
            vm.check_list_length(index as usize)?;
            vm.create_data_property(&self.array.get(), &index.into(), &value)
        });
        match stored {
            Ok(()) => self.request_item(vm),
            Err(thrown) => self.close(vm, thrown.into_exception()?),
        }
    }

    fn finish(&self, vm: &Vm) -> Completion<Progress> {
        set_length(vm, &self.array.get(), self.count.get())?;
        Ok(Progress::Return(self.array.get().into()))
    }

    /// <https://tc39.es/ecma262/#sec-asynciteratorclose>, after which the error goes on.
    fn close(&self, vm: &Vm, error: Exception) -> Completion<Progress> {
        if self.length.is_none()
            && let Ok(Some(result)) = vm.attempt(call_return(vm, self.source.get().as_value()))?
        {
            self.error.set(&error.value);
            return Ok(self.wait(Awaiting::Closing, result));
        }
        Err(error.rethrow())
    }
}
