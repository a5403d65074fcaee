//! `Promise.all`, `allSettled`, `any` and `race`.

use std::cell::{Cell, RefCell};

use pancake_eval::{
    Call, Completion, Core, Field, Handle, Key, Member, NativeFn, Value, Vm, charge, key, trace_fields,
};

use crate::fundamental::error::new_aggregate_error;

pub(super) const METHODS: &[Member] = &[
    Member::method("all", 1, |vm, call| combine(vm, call, Combinator::All)),
    Member::method("allSettled", 1, |vm, call| combine(vm, call, Combinator::AllSettled)),
    Member::method("any", 1, |vm, call| combine(vm, call, Combinator::Any)),
    Member::method("race", 1, |vm, call| combine(vm, call, Combinator::Race)),
];

#[derive(Clone, Copy, PartialEq)]
enum Combinator {
    All,
    AllSettled,
    Any,
    Race,
}

/// One call of a combinator.
struct Gathering {
    combinator: Combinator,
    resolve: Field,
    reject: Field,
    outcomes: RefCell<Vec<Field>>,
    /// The inputs that are still awaited, and one more until the iterable has ended.
    remaining: Cell<usize>,
}

trace_fields!(Gathering { resolve, reject, outcomes });

impl Gathering {
    /// Gives its index.
    fn add_outcome(&self, vm: &Vm) -> Completion<usize> {
        let index = self.outcomes.borrow().len();
        vm.check_list_length(index)?;
        self.outcomes.borrow_mut().push(Field::default());
        charge(size_of::<Field>());
        self.remaining.set(self.remaining.get() + 1);
        Ok(index)
    }

    /// Counts one off, and after the last gives what the combined promise is to settle with.
    fn count_down(&self, vm: &Vm) -> Completion<Option<Value>> {
        self.remaining.set(self.remaining.get() - 1);
        if self.remaining.get() != 0 || self.combinator == Combinator::Race {
            return Ok(None);
        }
        let mut result = vm.new_array(self.outcomes.take().iter().map(Field::get));
        if self.combinator == Combinator::Any {
            result = new_aggregate_error(vm, result, "All promises were rejected")?;
        }
        Ok(Some(result.into()))
    }
}

/// What the handlers for one input share.
struct Input {
    gathering: Field<Handle<Gathering>>,
    /// Whether they serve many inputs, whose indices come as a second argument.
    is_shared: bool,
    /// `None` once a handler has been called.
    index: Cell<Option<usize>>,
}

trace_fields!(Input { gathering });

fn combine(vm: &Vm, call: Call, combinator: Combinator) -> Completion<Value> {
    let mut capability = vm.new_capability(call.this())?;
    let (resolve, reject) = capability.functions(vm);
    let gathering = Handle::new(Gathering {
        combinator,
        resolve: Field::new(&resolve),
        reject: Field::new(&reject),
        outcomes: RefCell::default(),
        remaining: Cell::new(1),
    });
    if let Err(reason) = vm.attempt(gather(vm, call.this(), call.arg(0), &gathering))? {
        capability.reject(vm, &reason)?;
    }
    Ok(capability.promise().into())
}

fn gather(vm: &Vm, class: &Value, inputs: &Value, gathering: &Handle<Gathering>) -> Completion<()> {
    let to_promise = vm.get_from_value(class, key!("resolve"))?;
    vm.require_callable(&to_promise)?;
    // The resolving functions of another class may throw, and `then` has to report that.
    let is_own_class = class.as_object() == Some(&vm.core(Core::Promise));
    let is_usual =
        is_own_class && to_promise.as_object().is_some_and(|it| it.is_native(super::promise::resolve));
    let shared = handlers(vm, gathering, None);
    vm.iterate(inputs, |input| {
        let is_plain = is_usual && vm.is_plain_promise(&input);
        let promise = if is_plain { input } else { vm.call_with(&to_promise, class, [&input])? };
        let index = gathering.add_outcome(vm)?;
        match promise.as_object().filter(|_| is_plain || (is_own_class && vm.is_plain_promise(&promise))) {
            // No program sees these handlers, so all inputs can share them.
            Some(promise) => vm.perform_numbered_then(promise, &shared, index as u32),
            None => drop(vm.call_method(&promise, key!("then"), &handlers(vm, gathering, Some(index)))?),
        }
        Ok(())
    })?;
    match gathering.count_down(vm)? {
        Some(error) if gathering.combinator == Combinator::Any => Err(vm.throw(error)),
        Some(values) => vm.call_with(&gathering.resolve.get(), &Value::UNDEFINED, [&values]).map(drop),
        None => Ok(()),
    }
}

/// The arguments for the `then` of one input, or with no index, of any input that has a number.
fn handlers(vm: &Vm, gathering: &Handle<Gathering>, index: Option<usize>) -> [Value; 2] {
    let input = Handle::new(Input {
        gathering: Field::new(gathering),
        is_shared: index.is_none(),
        index: Cell::new(index),
    });
    let handler = |body: NativeFn| Value::from(vm.new_closure(key!(""), 1, body, &input));
    let as_it_is: NativeFn = |vm, call| record(vm, call, call.arg(0));
    match gathering.combinator {
        Combinator::All => [handler(as_it_is), gathering.reject.get()],
        Combinator::AllSettled => [
            handler(|vm, call| record_with_status(vm, call, key!("fulfilled"), key!("value"))),
            handler(|vm, call| record_with_status(vm, call, key!("rejected"), key!("reason"))),
        ],
        Combinator::Any => [gathering.resolve.get(), handler(as_it_is)],
        Combinator::Race => [gathering.resolve.get(), gathering.reject.get()],
    }
}

fn record(vm: &Vm, call: Call, outcome: &Value) -> Completion<Value> {
    let input = call.captures::<Input>();
    let index = if input.is_shared {
        call.arg(1).as_number().map(|index| index as usize)
    } else {
        input.index.take()
    };
    let Some(index) = index else { return Ok(Value::UNDEFINED) };
    let gathering = input.gathering.get();
    gathering.outcomes.borrow()[index].set(outcome);
    let Some(result) = gathering.count_down(vm)? else { return Ok(Value::UNDEFINED) };
    let settle = if gathering.combinator == Combinator::Any { &gathering.reject } else { &gathering.resolve };
    vm.call_with(&settle.get(), &Value::UNDEFINED, [&result])
}

fn record_with_status(vm: &Vm, call: Call, status: &Key, key: &Key) -> Completion<Value> {
    let outcome = vm.new_object();
    vm.create_data_property(&outcome, key!("status"), &status.to_value())?;
    vm.create_data_property(&outcome, key, call.arg(0))?;
    record(vm, call, outcome.as_value())
}
