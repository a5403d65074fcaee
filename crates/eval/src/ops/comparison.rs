//! Ordering, loose equality and `instanceof`.

use std::cmp::Ordering;

use num_bigint::BigInt;
use num_traits::FromPrimitive;

use crate::heap::{ObjectCell, Raw};
use crate::object::Family;
use crate::{Completion, Core, Hint, Object, Type, Value, Vm, WellKnown, Word, key, number};

fn compare_big_int(big: &BigInt, number: f64) -> Option<Ordering> {
    match BigInt::from_f64(number.trunc()) {
        Some(whole) => Some(big.cmp(&whole).then(0.0.partial_cmp(&number.fract())?)),
        None => 0.0.partial_cmp(&number),
    }
}

impl ObjectCell {
    /// Whether `prototype` is on the chain, unless a proxy on the way has to be asked.
    #[inline]
    pub(crate) fn try_to_find_ancestor(&self, prototype: Raw) -> Option<bool> {
        let mut shape = self.shape();
        while shape.family != Family::Opaque {
            match shape.prototype() {
                Some(next) if next.raw() != prototype => shape = next.shape(),
                found => return Some(found.is_some()),
            }
        }
        None
    }
}

impl Vm {
    /// <https://tc39.es/ecma262/#sec-islessthan>, for all four operators. `None` is unordered.
    pub(crate) fn compare(&self, left: &Value, right: &Value) -> Completion<Option<Ordering>> {
        let (left, right) = (self.to_primitive(left, Hint::Number)?, self.to_primitive(right, Hint::Number)?);
        let parsed = |text: &crate::JsString| number::big_int_from_string(text.units());
        Ok(match (left.classify(), right.classify()) {
            (Type::String(a), Type::String(b)) => Some(a.units().cmp(&b.units())),
            (Type::BigInt(a), Type::BigInt(b)) => Some(BigInt::cmp(a, b)),
            (Type::BigInt(a), Type::String(b)) => parsed(b).map(|b| BigInt::cmp(a, &b)),
            (Type::String(a), Type::BigInt(b)) => parsed(a).map(|a| a.cmp(b)),
            (Type::BigInt(a), _) => compare_big_int(a, self.to_number(&right)?),
            (_, Type::BigInt(b)) => compare_big_int(b, self.to_number(&left)?).map(Ordering::reverse),
            _ => self.to_number(&left)?.partial_cmp(&self.to_number(&right)?),
        })
    }

    /// <https://tc39.es/ecma262/#sec-islooselyequal>
    pub fn loosely_equals(&self, left: &Value, right: &Value) -> Completion<bool> {
        match (left.classify(), right.classify()) {
            _ if left.is_nullish() || right.is_nullish() => Ok(left.is_nullish() && right.is_nullish()),
            (Type::Object(_), Type::Object(_)) | (Type::String(_), Type::String(_)) => {
                Ok(left.strict_equals(right))
            }
            (Type::Object(_), _) => self.loosely_equals(&self.to_primitive(left, Hint::Default)?, right),
            (_, Type::Object(_)) => self.loosely_equals(left, &self.to_primitive(right, Hint::Default)?),
            (Type::Symbol(_), _) | (_, Type::Symbol(_)) => Ok(left.strict_equals(right)),
            _ => Ok(self.compare(left, right)? == Some(Ordering::Equal)),
        }
    }

    /// <https://tc39.es/ecma262/#sec-instanceofoperator>
    pub fn instance_of(&self, value: &Value, class: &Value) -> Completion<bool> {
        if !class.is_object() {
            return Err(self.type_error("Right-hand side of 'instanceof' is not an object"));
        }
        match self.get_method(class, WellKnown::HasInstance.key())? {
            Some(test) if test.word() != self.current_realm().core(Core::HasInstance).raw() => {
                Ok(self.call_with(&test, class, [value])?.to_boolean())
            }
            None if !class.is_callable() => {
                Err(self.type_error("Right-hand side of 'instanceof' is not callable"))
            }
            _ => self.ordinary_has_instance(class, value),
        }
    }

    /// <https://tc39.es/ecma262/#sec-ordinaryhasinstance>
    pub fn ordinary_has_instance(&self, class: &Value, value: &Value) -> Completion<bool> {
        let Some(class) = class.as_object().filter(|class| class.is_callable()) else { return Ok(false) };
        if let Some(target) = class.as_native().and_then(|native| native.bound_target()) {
            self.check_stack()?;
            return self.instance_of(value, target.as_value());
        }
        let Some(object) = value.as_object() else { return Ok(false) };
        let prototype = self.get(class, key!("prototype"))?;
        let Some(prototype) = prototype.as_object() else {
            let shown = self.describe(&prototype);
            return Err(
                self.type_error(format!("Function has non-object prototype '{shown}' in instanceof check"))
            );
        };
        self.inherits_from(object, prototype)
    }

    /// Whether `prototype` is on the object's chain.
    pub fn inherits_from(&self, object: &Object, prototype: &Object) -> Completion<bool> {
        if let Some(known) = object.try_to_find_ancestor(prototype.word()) {
            return Ok(known);
        }
        let mut object = object.clone();
        for _ in 0..super::objects::LONGEST_CHAIN {
            match self.get_prototype_of(&object)? {
                Some(next) if next != *prototype => object = next,
                found => return Ok(found.is_some()),
            }
        }
        Err(self.stack_overflow())
    }
}
