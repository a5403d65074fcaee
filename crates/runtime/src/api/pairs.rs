//! Iteration for the classes that are lists of names and values.
//!
//! <https://webidl.spec.whatwg.org/#js-iterable>

use std::cell::Cell;

use pancake_eval::{
    Call, Completion, Field, Intrinsic, Object, Payload, Thrown, Value, Vm, WellKnown, trace_fields,
};

use crate::errors::{invalid_this, require_function, require_this};

pub trait Pairs: Payload + Sized {
    const CLASS: &'static str;

    fn iterator_prototype() -> &'static Intrinsic;

    fn pair(&self, index: usize) -> Option<[Value; 2]>;

    fn of<'a>(vm: &Vm, call: Call<'a>) -> Completion<&'a Self> {
        require_this(vm, call, Self::CLASS)
    }
}

/// What an iterator gives: one side of each pair, or both.
pub const KEYS: usize = 0;
pub const VALUES: usize = 1;
pub const ENTRIES: usize = 2;

/// It sees changes that are made to the list while it runs.
pub struct PairIterator {
    list: Field,
    side: usize,
    pub position: Cell<usize>,
}

trace_fields!(PairIterator { list });

impl Payload for PairIterator {}

impl PairIterator {
    pub fn item<T: Pairs>(&self, vm: &Vm, index: usize) -> Option<Value> {
        let pair = self.list.get().payload::<T>()?.pair(index)?;
        Some(pair.get(self.side).cloned().unwrap_or_else(|| vm.new_array(pair).into()))
    }
}

pub fn iterate<T: Pairs, const SIDE: usize>(vm: &Vm, call: Call) -> Completion<Value> {
    T::of(vm, call)?;
    let iterator = PairIterator { list: Field::new(call.this()), side: SIDE, position: Cell::new(0) };
    Ok(Object::with_payload(Some(&vm.intrinsic(T::iterator_prototype())), iterator).into())
}

pub fn step<T: Pairs>(vm: &Vm, this: &Value) -> Completion<Option<Value>> {
    let iterator: &PairIterator =
        this.payload().ok_or_else(|| invalid_this(vm, &format!("{}Iterator", T::CLASS)))?;
    Ok(iterator
        .item::<T>(vm, iterator.position.get())
        .inspect(|_| iterator.position.update(|index| index + 1)))
}

pub fn for_each<T: Pairs>(vm: &Vm, call: Call) -> Completion<Value> {
    let (list, callback) = (T::of(vm, call)?, require_function(vm, "callback", call.arg(0))?);
    for [name, value] in (0..).map_while(|index| list.pair(index)) {
        vm.call_with(callback, call.arg(1), [&value, &name, call.this()])?;
    }
    Ok(Value::UNDEFINED)
}

/// Reads a constructor's argument: an iterable of pairs, or else a record. `refuse` is given the
/// length of an item that is no pair.
pub fn read_pairs(
    vm: &Vm,
    source: &Object,
    refuse: impl Fn(usize) -> Thrown,
    mut add: impl FnMut(&Value, &Value) -> Completion<()>,
) -> Completion<()> {
    if vm.get_method(source.as_value(), WellKnown::Iterator.key())?.is_none() {
        return vm.for_each_enumerable(
            source,
            |_| true,
            |name, value| vm.poll().and_then(|()| add(&name.to_value(), &value)),
        );
    }
    vm.iterate(source.as_value(), |item| {
        match &(if item.is_object() { vm.iterable_to_list(&item)? } else { Vec::new() })[..] {
            [name, value] => add(name, value),
            other => Err(refuse(other.len())),
        }
    })
}
