//! What `using` and the disposable stacks have to dispose of.
//!
//! <https://tc39.es/proposal-explicit-resource-management/#sec-disposeresources>

use std::cell::{Cell, RefCell};

use crate::{Attributes, Completion, ErrorKind, Field, Value, Vm, WellKnown, key, trace_fields};

#[derive(Clone, Copy, PartialEq)]
enum Disposal {
    Sync,
    Async,
    /// `await using` of something with only `Symbol.dispose`, whose result is not awaited.
    SyncThenWait,
}

struct Resource {
    value: Field,
    /// `undefined` for an `await using` of nothing, which still waits a tick.
    method: Field,
    disposal: Disposal,
}

trace_fields!(Resource { value, method });

#[derive(Default)]
pub struct Resources {
    list: RefCell<Vec<Resource>>,
    error: Field<Option<Value>>,
    needs_await: Cell<bool>,
    has_awaited: Cell<bool>,
}

trace_fields!(Resources { list, error });

impl Resources {
    /// `AddDisposableResource`, looking the method up.
    pub fn add(&self, vm: &Vm, value: &Value, is_async: bool) -> Completion<()> {
        if value.is_nullish() {
            if is_async {
                self.add_method(&Value::UNDEFINED, &Value::UNDEFINED, true);
            }
            return Ok(());
        }
        if !value.is_object() {
            return Err(vm.type_error("An object is expected with `using` declarations"));
        }
        if is_async && let Some(method) = vm.get_method(value, WellKnown::AsyncDispose.key())? {
            self.add_method(value, &method, true);
            return Ok(());
        }
        let method = vm.get_method(value, WellKnown::Dispose.key())?;
        let method = method.ok_or_else(|| vm.type_error("Symbol(Symbol.dispose) is not a function"))?;
        self.push(value, &method, if is_async { Disposal::SyncThenWait } else { Disposal::Sync });
        Ok(())
    }

    /// Has `method` called on `this`.
    pub fn add_method(&self, this: &Value, method: &Value, is_async: bool) {
        self.push(this, method, if is_async { Disposal::Async } else { Disposal::Sync });
    }

    fn push(&self, value: &Value, method: &Value, disposal: Disposal) {
        self.list.borrow_mut().push(Resource {
            value: Field::new(value),
            method: Field::new(method),
            disposal,
        });
    }

    /// Takes over all that `other` has.
    pub fn take_from(&self, other: &Resources) {
        self.list.borrow_mut().append(&mut other.list.borrow_mut());
    }

    /// Notes an error, which suppresses any noted before.
    pub fn fail(&self, vm: &Vm, error: &Value) {
        let combined = self.error.get().map(|suppressed| {
            let combined = vm.new_error(ErrorKind::Suppressed, "An error was suppressed during disposal");
            combined.insert(key!("error"), error.clone(), Attributes::HIDDEN);
            combined.insert(key!("suppressed"), suppressed, Attributes::HIDDEN);
            combined.into()
        });
        self.error.set(&combined.or_else(|| Some(error.clone())));
    }

    /// Disposes, last first, until there is a value to await. The caller then awaits it, passes any
    /// rejection to `fail`, and calls again. At the end it throws the noted error, or gives `None`.
    pub fn dispose(&self, vm: &Vm) -> Completion<Option<Value>> {
        loop {
            let next =
                self.list.borrow().last().map(|last| (last.value.get(), last.method.get(), last.disposal));
            let is_sync_next = next.as_ref().is_none_or(|&(_, _, disposal)| disposal == Disposal::Sync);
            if is_sync_next && !self.has_awaited.get() && self.needs_await.replace(false) {
                return Ok(Some(Value::UNDEFINED));
            }
            let Some((value, method, disposal)) = next else {
                return self.error.replace(&None).map_or(Ok(None), |error| Err(vm.throw(error)));
            };
            self.list.borrow_mut().pop();
            if method.is_undefined() {
                self.needs_await.set(true);
                continue;
            }
            let awaited = match (vm.attempt(vm.call_with(&method, &value, []))?, disposal) {
                (Ok(_), Disposal::Sync) => continue,
                (Ok(result), Disposal::Async) => result,
                (Ok(_), Disposal::SyncThenWait) => Value::UNDEFINED,
                (Err(error), Disposal::SyncThenWait) => {
                    self.fail(vm, &error);
                    Value::UNDEFINED
                }
                (Err(error), _) => {
                    self.fail(vm, &error);
                    continue;
                }
            };
            self.has_awaited.set(true);
            return Ok(Some(awaited));
        }
    }
}
