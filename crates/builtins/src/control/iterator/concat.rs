//! <https://tc39.es/ecma262/#sec-iterator.concat>

use std::cell::RefCell;
use std::collections::VecDeque;

use pancake_eval::{Call, Completion, Field, IteratorRecord, Value, Vm, WellKnown, trace_fields};

use super::helper::{self, Steps};
use super::{Source, require_iterable_object};

struct Concat {
    /// The iterables that have not been opened, each with its `Symbol.iterator` method.
    waiting: RefCell<VecDeque<(Field, Field)>>,
    current: RefCell<Option<Source>>,
}

trace_fields!(Concat { waiting, current });

pub(super) fn concat(vm: &Vm, call: Call) -> Completion<Value> {
    let method_of = |item: &Value| {
        require_iterable_object(vm, item)?;
        let method = vm.get_method(item, WellKnown::Iterator.key())?;
        method.ok_or_else(|| vm.type_error(format!("{} is not iterable", vm.describe(item))))
    };
    let methods = call.args().iter().map(method_of).collect::<Completion<Vec<_>>>()?;
    let waiting = call.args().iter().map(Field::new).zip(methods.iter().map(Field::new)).collect();
    Ok(helper::create(vm, Concat { waiting: RefCell::new(waiting), current: RefCell::default() }))
}

impl Concat {
    fn current(&self) -> Option<IteratorRecord> {
        self.current.borrow().as_ref().map(Source::record)
    }
}

impl Steps for Concat {
    fn step(&self, vm: &Vm) -> Completion<Option<Value>> {
        loop {
            if let Some(current) = self.current()
                && let Some(value) = current.step(vm)?
            {
                return Ok(Some(value));
            }
            let Some((iterable, method)) = self.waiting.borrow_mut().pop_front() else { return Ok(None) };
            let next = vm.get_iterator_from_method(&iterable.get(), &method.get())?;
            self.current.replace(Some(Source::new(&next)));
        }
    }

    fn close(&self, vm: &Vm) -> Completion<()> {
        self.current().map_or(Ok(()), |current| vm.close_iterator(&current.iterator))
    }
}
