//! <https://tc39.es/ecma262/#sec-iterator-objects>

mod adapters;
mod concat;
mod consumers;
mod helper;
mod zip;

use pancake_eval::{
    Call, Completion, Field, Intrinsic, IteratorRecord, Key, Member, Object, Payload, Value, Vm, WellKnown,
    key, trace_fields,
};

use crate::fundamental::require_object;

pub(super) static ITERATOR: Intrinsic = Intrinsic::constructor("Iterator", 0, construct, &PROTOTYPE)
    .with_members(&[
        Member::method("from", 1, from),
        Member::method("concat", 0, concat::concat),
        Member::method("zip", 1, zip::zip),
        Member::method("zipKeyed", 1, zip::zip_keyed),
    ]);

/// `%Iterator.prototype%`, which all built-in iterators inherit from.
pub static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::accessor(
        "constructor",
        |vm, _| Ok(vm.intrinsic(&ITERATOR).into()),
        |vm, call| set_on_heir(vm, call, key!("constructor")),
    ),
    Member::group(consumers::METHODS),
    Member::group(adapters::METHODS),
    Member::method("@@iterator", 0, crate::return_this),
    Member::method("@@dispose", 0, dispose),
    Member::accessor(
        "@@toStringTag",
        |_, _| Ok(key!("Iterator").to_value()),
        |vm, call| set_on_heir(vm, call, WellKnown::ToStringTag.key()),
    ),
]);

/// `%WrapForValidIteratorPrototype%`, for objects whose payload is a [`Source`].
static WRAPPER_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::method("next", 0, wrapper_next),
    Member::method("return", 0, wrapper_return),
])
.extending(&PROTOTYPE);

/// What an iterator over a collection yields.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum IterationKind {
    Keys,
    Values,
    Entries,
}

/// The payload of the `this` of a built-in iterator's `next`.
#[inline]
pub(crate) fn receiver<'a, T: Payload>(vm: &Vm, this: &'a Value, class: &str) -> Completion<&'a T> {
    this.payload().ok_or_else(|| {
        vm.type_error(format!(
            "Method {class}.prototype.next called on incompatible receiver {}",
            vm.describe(this)
        ))
    })
}

/// An [`IteratorRecord`] inside a cell.
struct Source {
    iterator: Field<Object>,
    next: Field,
}

trace_fields!(Source { iterator, next });

impl Payload for Source {}

impl Source {
    fn new(record: &IteratorRecord) -> Source {
        Source { iterator: Field::new(&record.iterator), next: Field::new(&record.next) }
    }

    #[inline]
    fn record(&self) -> IteratorRecord {
        IteratorRecord { iterator: self.iterator.get(), next: self.next.get() }
    }
}

/// Closes the iterator if the outcome is a throw.
fn closing_on_error<T>(vm: &Vm, iterator: &Object, outcome: Completion<T>) -> Completion<T> {
    outcome.map_err(|thrown| vm.close_iterator_after(iterator, thrown))
}

/// How the methods of the prototype start: they close `this` if `validate` refuses their arguments.
fn open<T>(vm: &Vm, call: Call, validate: impl FnOnce() -> Completion<T>) -> Completion<(IteratorRecord, T)> {
    let this = call.this().as_object().ok_or_else(|| vm.incompatible_receiver(call, "Iterator"))?;
    let arguments = closing_on_error(vm, this, validate())?;
    Ok((vm.iterator_record(this)?, arguments))
}

fn open_with_callback(vm: &Vm, call: Call) -> Completion<IteratorRecord> {
    open(vm, call, || vm.require_callable(call.arg(0))).map(|(record, ())| record)
}

/// <https://tc39.es/ecma262/#sec-getiteratorflattenable>, for a value that is allowed.
fn iterator_or_iterable(vm: &Vm, value: &Value) -> Completion<IteratorRecord> {
    match vm.get_method(value, WellKnown::Iterator.key())? {
        Some(method) => vm.get_iterator_from_method(value, &method),
        None => vm.iterator_record(require_iterable_object(vm, value)?),
    }
}

/// As `iterator_or_iterable`, refusing strings too.
fn flattenable(vm: &Vm, value: &Value) -> Completion<IteratorRecord> {
    iterator_or_iterable(vm, require_iterable_object(vm, value)?.as_value())
}

fn require_iterable_object<'a>(vm: &Vm, value: &'a Value) -> Completion<&'a Object> {
    value
        .as_object()
        .ok_or_else(|| vm.type_error(format!("{} is not an iterable object", vm.describe(value))))
}

fn construct(vm: &Vm, call: Call) -> Completion<Value> {
    let new_target = vm.require_new(call)?;
    if new_target == call.callee() {
        return Err(vm.type_error("Abstract class Iterator not directly constructable"));
    }
    Ok(Object::with_prototype(Some(&vm.prototype_from_constructor(new_target, &PROTOTYPE)?)).into())
}

fn from(vm: &Vm, call: Call) -> Completion<Value> {
    let read = if call.arg(0).as_string().is_some() { iterator_or_iterable } else { flattenable };
    let record = read(vm, call.arg(0))?;
    if vm.inherits_from(&record.iterator, &vm.intrinsic(&PROTOTYPE))? {
        return Ok(record.iterator.into());
    }
    Ok(Object::with_payload(Some(&vm.intrinsic(&WRAPPER_PROTOTYPE)), Source::new(&record)).into())
}

fn wrapper_next(vm: &Vm, call: Call) -> Completion<Value> {
    let IteratorRecord { iterator, next } = vm.this_payload::<Source>(call, "Iterator")?.record();
    vm.call_with(&next, iterator.as_value(), [])
}

fn wrapper_return(vm: &Vm, call: Call) -> Completion<Value> {
    let iterator = vm.this_payload::<Source>(call, "Iterator")?.iterator.get();
    Ok(call_return(vm, iterator.as_value())?
        .unwrap_or_else(|| vm.iterator_result(&Value::UNDEFINED, true).into()))
}

fn dispose(vm: &Vm, call: Call) -> Completion<Value> {
    call_return(vm, call.this()).map(|_| Value::UNDEFINED)
}

/// What the iterator's `return` gives, if it has one.
pub(crate) fn call_return(vm: &Vm, iterator: &Value) -> Completion<Option<Value>> {
    vm.get_method(iterator, key!("return"))?.map(|method| vm.call_with(&method, iterator, [])).transpose()
}

/// <https://tc39.es/ecma262/#sec-SetterThatIgnoresPrototypeProperties>
fn set_on_heir(vm: &Vm, call: Call, key: &Key) -> Completion<Value> {
    let this = require_object(vm, call.this(), "A setter of Iterator.prototype")?;
    if *this == vm.intrinsic(&PROTOTYPE) {
        return Err(
            vm.type_error(format!("Cannot assign to read only property '{key}' of Iterator.prototype"))
        );
    } else if vm.has_own_property(this, key)? {
        vm.set(this, key, call.arg(0))?;
    } else {
        vm.create_data_property(this, key, call.arg(0))?;
    }
    Ok(Value::UNDEFINED)
}
