//! The arithmetic and bitwise operators, for operands of any type.

use num_bigint::{BigInt, Sign};
use num_traits::{ToPrimitive, Zero};
use pancake_parser::ast::{BinaryOperator, UnaryOperator};

use crate::{Completion, Hint, MAX_BIG_INT_BITS, Value, Vm, number};

/// An arithmetic or bitwise operator on numbers. The evaluator's nodes inline it for a constant operator.
#[inline(always)]
pub(crate) fn on_numbers(operator: BinaryOperator, a: f64, b: f64) -> f64 {
    let int = number::to_int32;
    match operator {
        BinaryOperator::Add => a + b,
        BinaryOperator::Subtract => a - b,
        BinaryOperator::Multiply => a * b,
        BinaryOperator::Divide => a / b,
        BinaryOperator::Remainder => number::remainder(a, b),
        BinaryOperator::Exponent => number::exponentiate(a, b),
        _ => on_bits(operator, int(a), int(b)) as f64,
    }
}

/// A bitwise operator. Only `>>>` can give more than an int32.
#[inline(always)]
pub(crate) fn on_bits(operator: BinaryOperator, a: i32, b: i32) -> i64 {
    match operator {
        BinaryOperator::BitAnd => (a & b).into(),
        BinaryOperator::BitOr => (a | b).into(),
        BinaryOperator::BitXor => (a ^ b).into(),
        BinaryOperator::ShiftLeft => a.wrapping_shl(b as u32).into(),
        BinaryOperator::ShiftRight => a.wrapping_shr(b as u32).into(),
        BinaryOperator::ShiftRightUnsigned => (a as u32).wrapping_shr(b as u32).into(),
        _ => unreachable!("not a bitwise operator"),
    }
}

/// Most BigInts are hashes and ids, for which the machine's own arithmetic will do.
#[inline]
fn on_small_big_ints(operator: BinaryOperator, a: i128, b: i128) -> Option<i128> {
    match operator {
        BinaryOperator::Add => a.checked_add(b),
        BinaryOperator::Subtract => a.checked_sub(b),
        BinaryOperator::Multiply => a.checked_mul(b),
        BinaryOperator::Divide => a.checked_div(b),
        BinaryOperator::Remainder => a.checked_rem(b),
        BinaryOperator::BitAnd => Some(a & b),
        BinaryOperator::BitOr => Some(a | b),
        BinaryOperator::BitXor => Some(a ^ b),
        BinaryOperator::ShiftRight => a.checked_shr(b.try_into().ok()?),
        _ => None,
    }
}

impl Vm {
    /// Any binary operator.
    pub(crate) fn binary(&self, operator: BinaryOperator, left: &Value, right: &Value) -> Completion<Value> {
        use std::cmp::Ordering::{Equal, Greater, Less};
        Ok(Value::from(match operator {
            BinaryOperator::Less => self.compare(left, right)? == Some(Less),
            BinaryOperator::LessOrEqual => matches!(self.compare(left, right)?, Some(Less | Equal)),
            BinaryOperator::Greater => self.compare(left, right)? == Some(Greater),
            BinaryOperator::GreaterOrEqual => matches!(self.compare(left, right)?, Some(Greater | Equal)),
            BinaryOperator::Equal => self.loosely_equals(left, right)?,
            BinaryOperator::NotEqual => !self.loosely_equals(left, right)?,
            BinaryOperator::StrictEqual => left.strict_equals(right),
            BinaryOperator::StrictNotEqual => !left.strict_equals(right),
            BinaryOperator::InstanceOf => self.instance_of(left, right)?,
            BinaryOperator::In => match right.as_object() {
                Some(object) => self.has_property(object, &self.to_key(left)?)?,
                None => return Err(self.cannot_search(left, right)),
            },
            BinaryOperator::Add => return self.add(left, right),
            _ => return self.arithmetic(operator, left, right),
        }))
    }

    #[cold]
    pub(crate) fn cannot_search(&self, key: &Value, target: &Value) -> crate::Thrown {
        let (key, target) = (self.describe(key), self.describe(target));
        let (key, target) = (key.trim_matches('"'), target.trim_matches('"'));
        self.type_error(format!("Cannot use 'in' operator to search for '{key}' in {target}"))
    }

    fn add(&self, left: &Value, right: &Value) -> Completion<Value> {
        if left.as_big_int().is_some() && right.as_big_int().is_some() {
            return self.arithmetic(BinaryOperator::Add, left, right);
        }
        let (left, right) =
            (self.to_primitive(left, Hint::Default)?, self.to_primitive(right, Hint::Default)?);
        if left.as_string().is_some() || right.as_string().is_some() {
            return Ok(self.to_string(&left)?.concat(self, &self.to_string(&right)?)?.into());
        }
        self.arithmetic(BinaryOperator::Add, &left, &right)
    }

    fn arithmetic(&self, operator: BinaryOperator, left: &Value, right: &Value) -> Completion<Value> {
        if let Some((a, b)) = left.as_big_int().zip(right.as_big_int())
            && let Some(result) =
                a.to_i128().zip(b.to_i128()).and_then(|(a, b)| on_small_big_ints(operator, a, b))
        {
            return Ok(BigInt::from(result).into());
        }
        let (left, right) = (self.to_numeric(left)?, self.to_numeric(right)?);
        if let (Some(a), Some(b)) = (left.as_number(), right.as_number()) {
            return Ok(on_numbers(operator, a, b).into());
        }
        match (left.as_big_int(), right.as_big_int()) {
            (Some(a), Some(b)) => self.on_big_ints(operator, a, b).map(Value::from),
            _ => Err(self.type_error("Cannot mix BigInt and other types, use explicit conversions")),
        }
    }

    /// Throws if a BigInt of this many bits is past the limit.
    pub fn check_big_int_bits(&self, bits: u64) -> Completion<()> {
        if bits > MAX_BIG_INT_BITS {
            return Err(self.range_error("Maximum BigInt size exceeded"));
        }
        self.check_size(bits as usize / 8)
    }

    fn on_big_ints(&self, operator: BinaryOperator, a: &BigInt, b: &BigInt) -> Completion<BigInt> {
        let magnitude = || b.magnitude().to_u64().unwrap_or(u64::MAX);
        let result = match operator {
            BinaryOperator::Add => a + b,
            BinaryOperator::Subtract => a - b,
            BinaryOperator::Multiply => self.check_big_int_bits(a.bits() + b.bits()).map(|()| a * b)?,
            BinaryOperator::Divide | BinaryOperator::Remainder if b.is_zero() => {
                return Err(self.range_error("Division by zero"));
            }
            BinaryOperator::Divide => a / b,
            BinaryOperator::Remainder => a % b,
            BinaryOperator::Exponent if b.sign() == Sign::Minus => {
                return Err(self.range_error("Exponent must be non-negative"));
            }
            // The powers of 0, 1 and -1 repeat.
            BinaryOperator::Exponent if a.bits() <= 1 => {
                a.pow(if b.is_zero() { 0 } else { 2 + u32::from(b.bit(0)) })
            }
            BinaryOperator::Exponent => {
                self.check_big_int_bits((a.bits() - 1).saturating_mul(magnitude()).saturating_add(1))?;
                a.pow(magnitude() as u32)
            }
            BinaryOperator::BitAnd => a & b,
            BinaryOperator::BitOr => a | b,
            BinaryOperator::BitXor => a ^ b,
            BinaryOperator::ShiftLeft | BinaryOperator::ShiftRight => {
                if a.is_zero() || (operator == BinaryOperator::ShiftRight) != (b.sign() == Sign::Minus) {
                    a >> magnitude().min(a.bits() + 1)
                } else {
                    self.check_big_int_bits(a.bits().saturating_add(magnitude()))
                        .map(|()| a << magnitude())?
                }
            }
            _ => return Err(self.type_error("BigInts have no unsigned right shift, use >> instead")),
        };
        self.check_big_int_bits(result.bits()).map(|()| result)
    }

    /// Any unary operator.
    pub(crate) fn unary(&self, operator: UnaryOperator, value: &Value) -> Completion<Value> {
        let numeric = |on_number: fn(f64) -> f64, on_big_int: fn(&BigInt) -> BigInt| {
            let value = self.to_numeric(value)?;
            Ok(match value.as_big_int() {
                Some(value) => on_big_int(value).into(),
                None => on_number(self.to_number(&value)?).into(),
            })
        };
        match operator {
            UnaryOperator::Negate => numeric(|value| -value, |value| -value),
            UnaryOperator::BitNot => numeric(|value| (!number::to_int32(value)).into(), |value| !value),
            UnaryOperator::Increment => numeric(|value| value + 1.0, |value| value + 1),
            UnaryOperator::Decrement => numeric(|value| value - 1.0, |value| value - 1),
            UnaryOperator::ToNumber => self.to_number(value).map(Value::from),
            UnaryOperator::ToNumeric => self.to_numeric(value),
            UnaryOperator::ToString => self.to_string(value).map(Value::from),
            UnaryOperator::ToPropertyKey => self.to_key(value).map(|key| crate::Word::word(&key).root()),
            UnaryOperator::ToObject => self.to_object(value).map(Value::from),
            UnaryOperator::Not => Ok((!value.to_boolean()).into()),
            UnaryOperator::IsNullish => Ok(value.is_nullish().into()),
            UnaryOperator::TypeOf => Ok(crate::Key::from(value.type_of()).to_value()),
            UnaryOperator::RequireCoercible if value.is_nullish() => {
                let shown = self.describe(value);
                Err(self.type_error(format!("Cannot destructure '{shown}' as it is {shown}.")))
            }
            UnaryOperator::RequireCoercible => Ok(value.clone()),
            UnaryOperator::RequireIteratorResult => self.require_iterator_result(value).map(Value::from),
            UnaryOperator::PrototypeOf => {
                Ok(self.get_prototype_of(&self.to_object(value)?)?.map_or(Value::NULL, Value::from))
            }
        }
    }
}
