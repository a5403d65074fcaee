//! <https://tc39.es/ecma262/#sec-bigint-objects>

use num_bigint::Sign;
use num_traits::FromPrimitive;
use pancake_eval::{BigInt, Call, Completion, Hint, Intrinsic, Member, Value, Vm, Wrapper};

pub static BIG_INT: Intrinsic = Intrinsic::constructor("BigInt", 1, construct, &PROTOTYPE).with_members(&[
    Member::method("asUintN", 2, |vm, call| wrap(vm, call, false)),
    Member::method("asIntN", 2, |vm, call| wrap(vm, call, true)),
]);

pub static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::object("constructor", &BIG_INT),
    Member::method("toLocaleString", 0, crate::locale::number::of_big_int),
    Member::method("toString", 0, to_string),
    Member::method("valueOf", 0, |vm, call| this_big_int(vm, call).map(Value::from)),
    Member::tag("BigInt"),
]);

fn construct(vm: &Vm, call: Call) -> Completion<Value> {
    if call.new_target().is_some() {
        return Err(vm.type_error("BigInt is not a constructor"));
    }
    let primitive = vm.to_primitive(call.arg(0), Hint::Number)?;
    let Some(number) = primitive.as_number() else { return vm.to_big_int(&primitive).map(Value::from) };
    num_bigint::BigInt::from_f64(number).filter(|_| number.fract() == 0.0).map(Value::from).ok_or_else(|| {
        let shown = vm.describe(&primitive);
        vm.range_error(format!(
            "The number {shown} cannot be converted to a BigInt because it is not an integer"
        ))
    })
}

/// `asIntN` and `asUintN`.
fn wrap(vm: &Vm, call: Call, is_signed: bool) -> Completion<Value> {
    let (bits, value) = (vm.to_index(call.arg(0), "number of bits")?, vm.to_big_int(call.arg(1))?);
    if value.bits() < bits && (is_signed || value.sign() != Sign::Minus) {
        return Ok(value.into());
    }
    vm.check_big_int_bits(bits)?;
    let modulus = num_bigint::BigInt::from(1) << bits;
    let low: num_bigint::BigInt = &*value & (&modulus - 1);
    Ok(if is_signed && bits > 0 && low.bit(bits - 1) { low - modulus } else { low }.into())
}

pub(crate) fn this_big_int(vm: &Vm, call: Call) -> Completion<BigInt> {
    Wrapper::unwrap(call.this()).as_big_int().cloned().ok_or_else(|| vm.incompatible_receiver(call, "BigInt"))
}

fn to_string(vm: &Vm, call: Call) -> Completion<Value> {
    let (value, radix) = (this_big_int(vm, call)?, super::radix(vm, call)?);
    vm.check_string_length(value.bits() / u64::from(radix.ilog2()) + 2)?;
    Ok(value.to_str_radix(radix).into())
}
