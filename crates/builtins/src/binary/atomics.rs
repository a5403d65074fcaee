//! <https://tc39.es/ecma262/#sec-atomics-object>

use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use pancake_eval::{
    Attributes, Call, Completion, ElementType, Intrinsic, Member, TypedArray, Value, Vm, key,
};

use super::array_buffer::state;
use super::detached;
use super::typed_array::{as_typed_array, is_float, offset_of};
use super::waiting::{self, Location, Outcome};

pub(super) static ATOMICS: Intrinsic = Intrinsic::object(&[
    Member::method("load", 2, load),
    Member::method("store", 3, store),
    Member::method("add", 3, |vm, call| modify(vm, call, u64::wrapping_add)),
    Member::method("sub", 3, |vm, call| modify(vm, call, u64::wrapping_sub)),
    Member::method("and", 3, |vm, call| modify(vm, call, |old, operand| old & operand)),
    Member::method("or", 3, |vm, call| modify(vm, call, |old, operand| old | operand)),
    Member::method("xor", 3, |vm, call| modify(vm, call, |old, operand| old ^ operand)),
    Member::method("exchange", 3, |vm, call| modify(vm, call, |_, operand| operand)),
    Member::method("compareExchange", 4, compare_exchange),
    Member::method("isLockFree", 1, is_lock_free),
    Member::method("wait", 4, wait),
    Member::method("waitAsync", 4, wait_async),
    Member::method("notify", 3, notify),
    Member::method("pause", 0, pause),
    Member::tag("Atomics"),
]);

/// The element that the first two arguments name.
struct Element<'a> {
    array: &'a TypedArray,
    offset: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    Access,
    Notify,
    Wait,
}

impl<'a> Element<'a> {
    /// <https://tc39.es/ecma262/#sec-validateatomicaccessonintegertypedarray>
    fn of(vm: &Vm, call: Call<'a>, purpose: Purpose) -> Completion<Element<'a>> {
        let refuse = |what| vm.type_error(format!("{} is not {what} typed array.", vm.describe(call.arg(0))));
        let array = as_typed_array(call.arg(0)).ok_or_else(|| refuse("an integer"))?;
        let (of, length) = (array.element_type, array.length().ok_or_else(|| detached(vm, call, "Atomics"))?);
        if is_float(of) || of == ElementType::Uint8Clamped {
            return Err(refuse("an integer"));
        } else if purpose != Purpose::Access && !matches!(of, ElementType::Int32 | ElementType::BigInt64) {
            return Err(refuse("an int32 or BigInt64"));
        } else if purpose == Purpose::Wait && !state(&array.buffer()).is_shared {
            return Err(refuse("a shared"));
        }
        let index = vm.to_index(call.arg(1), "atomic access index")?;
        if index >= length as u64 {
            return Err(vm.range_error("Invalid atomic access index"));
        }
        Ok(Element { array, offset: offset_of(array, index as usize) })
    }

    fn size(&self) -> usize {
        self.array.element_type.size()
    }

    /// An integer or a BigInt.
    fn convert(&self, vm: &Vm, value: &Value) -> Completion<Value> {
        Ok(if self.array.element_type.is_big_int() {
            vm.to_big_int(value)?.into()
        } else {
            vm.to_integer(value)?.into()
        })
    }

    /// The bits that the element would have with this value.
    fn bits(&self, vm: &Vm, value: &Value) -> Completion<u64> {
        Ok(self.array.element_type.encode(&self.convert(vm, value)?) & (u64::MAX >> (64 - 8 * self.size())))
    }

    /// Gives the result of an access, or throws if converting the arguments took the element away.
    fn access<T>(&self, vm: &Vm, call: Call, access: impl FnOnce() -> Option<T>) -> Completion<T> {
        self.array.length().ok_or_else(|| detached(vm, call, "Atomics"))?;
        access().ok_or_else(|| vm.range_error("Invalid atomic access index"))
    }

    /// Changes the element, and gives the value it had.
    fn update(&self, vm: &Vm, call: Call, change: impl Fn(u64) -> u64) -> Completion<Value> {
        let old = self.access(vm, call, || self.array.bytes().update(self.offset, self.size(), change))?;
        Ok(self.array.element_type.decode(old))
    }

    fn location(&self) -> Location {
        Location { bytes: state(&self.array.buffer()).bytes.clone(), offset: self.offset, size: self.size() }
    }
}

fn load(vm: &Vm, call: Call) -> Completion<Value> {
    let element = Element::of(vm, call, Purpose::Access)?;
    let bits =
        element.access(vm, call, || element.array.bytes().load(element.offset, element.size(), SeqCst))?;
    Ok(element.array.element_type.decode(bits))
}

fn store(vm: &Vm, call: Call) -> Completion<Value> {
    let element = Element::of(vm, call, Purpose::Access)?;
    let value = element.convert(vm, call.arg(2))?;
    let bits = element.bits(vm, &value)?;
    element.access(vm, call, || element.array.bytes().store(element.offset, element.size(), bits, SeqCst))?;
    Ok(value)
}

/// <https://tc39.es/ecma262/#sec-atomicreadmodifywrite>
fn modify(vm: &Vm, call: Call, operation: fn(u64, u64) -> u64) -> Completion<Value> {
    let element = Element::of(vm, call, Purpose::Access)?;
    let operand = element.bits(vm, call.arg(2))?;
    element.update(vm, call, |old| operation(old, operand))
}

fn compare_exchange(vm: &Vm, call: Call) -> Completion<Value> {
    let element = Element::of(vm, call, Purpose::Access)?;
    let (expected, replacement) = (element.bits(vm, call.arg(2))?, element.bits(vm, call.arg(3))?);
    element.update(vm, call, |old| if old == expected { replacement } else { old })
}

fn is_lock_free(vm: &Vm, call: Call) -> Completion<Value> {
    Ok([1.0, 2.0, 4.0, 8.0].contains(&vm.to_integer(call.arg(0))?).into())
}

fn pause(vm: &Vm, call: Call) -> Completion<Value> {
    if !call.arg(0).is_undefined() && !call.arg(0).as_number().is_some_and(|count| count.fract() == 0.0) {
        return Err(vm.type_error("Atomics.pause argument must be undefined or an integer"));
    }
    std::hint::spin_loop();
    Ok(Value::UNDEFINED)
}

/// Where to wait, for which bits, and for how long if not for ever.
fn wait_arguments(vm: &Vm, call: Call) -> Completion<(Location, u64, Option<Duration>)> {
    let element = Element::of(vm, call, Purpose::Wait)?;
    let (expected, millis) = (element.bits(vm, call.arg(2))?, vm.to_number(call.arg(3))?);
    let timeout =
        if millis < 0.0 { Some(Duration::ZERO) } else { Duration::try_from_secs_f64(millis / 1000.0).ok() };
    Ok((element.location(), expected, timeout))
}

fn wait(vm: &Vm, call: Call) -> Completion<Value> {
    let (location, expected, timeout) = wait_arguments(vm, call)?;
    if !vm.host().can_block() {
        return Err(vm.type_error("Atomics.wait cannot be called in this context"));
    }
    vm.host().before_blocking(vm)?;
    waiting::block(vm, location, expected, timeout).map(Outcome::to_value)
}

fn wait_async(vm: &Vm, call: Call) -> Completion<Value> {
    let (location, expected, timeout) = wait_arguments(vm, call)?;
    let (value, result) = (waiting::wait_async(vm, location, expected, timeout)?, vm.new_object());
    result.insert(key!("async"), value.is_object(), Attributes::ALL);
    result.insert(key!("value"), value, Attributes::ALL);
    Ok(result.into())
}

fn notify(vm: &Vm, call: Call) -> Completion<Value> {
    let element = Element::of(vm, call, Purpose::Notify)?;
    let count = if call.arg(2).is_undefined() { usize::MAX } else { vm.to_integer(call.arg(2))? as usize };
    Ok(waiting::notify(&element.location(), count).into())
}
