//! <https://tc39.es/ecma262/#sec-type-conversion>

use crate::heap::{Link, ObjectCell, Raw};
use crate::number::{self, MAX_SAFE_INTEGER};
use crate::{
    BigInt, Completion, Core, JsString, Key, Object, RealmData, Type, Value, Vm, WellKnown, Word, Wrapper,
    key,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Hint {
    Default,
    Number,
    String,
}

impl Link<RealmData> {
    /// Where a primitive's properties come from. `None` for an object, `null` and `undefined`.
    pub fn prototype_of_primitive<'a>(self, word: Raw) -> Option<&'a ObjectCell> {
        Some(self.core(match word {
            _ if word.is_string() => Core::StringPrototype,
            _ if word.is_number() => Core::NumberPrototype,
            _ if word.is_boolean() => Core::BooleanPrototype,
            _ if word.is_symbol() => Core::SymbolPrototype,
            _ if word.is_big_int() => Core::BigIntPrototype,
            _ => return None,
        }))
    }
}

impl Vm {
    pub fn to_primitive(&self, value: &Value, hint: Hint) -> Completion<Value> {
        let Some(object) = value.as_object() else { return Ok(value.clone()) };
        let Some(convert) = self.get_method(value, WellKnown::ToPrimitive.key())? else {
            return self.ordinary_to_primitive(object, hint);
        };
        let hint = match hint {
            Hint::Default => key!("default"),
            Hint::Number => key!("number"),
            Hint::String => key!("string"),
        };
        let result = self.call_with(&convert, value, [&hint.to_value()])?;
        if result.is_object() {
            Err(self.type_error("Cannot convert object to primitive value"))
        } else {
            Ok(result)
        }
    }

    pub fn ordinary_to_primitive(&self, object: &Object, hint: Hint) -> Completion<Value> {
        let (value_of, to_string) = (key!("valueOf"), key!("toString"));
        for name in if hint == Hint::String { [to_string, value_of] } else { [value_of, to_string] } {
            let method = self.get(object, name)?;
            if method.is_callable() {
                let result = self.call_with(&method, object.as_value(), [])?;
                if !result.is_object() {
                    return Ok(result);
                }
            }
        }
        Err(self.type_error("Cannot convert object to primitive value"))
    }

    #[inline]
    pub fn to_number(&self, value: &Value) -> Completion<f64> {
        value.as_number().map_or_else(|| self.convert_to_number(value), Ok)
    }

    fn convert_to_number(&self, value: &Value) -> Completion<f64> {
        match value.classify() {
            Type::Undefined => Ok(f64::NAN),
            Type::Null => Ok(0.0),
            Type::Boolean(value) => Ok(u8::from(value).into()),
            Type::Number(value) => Ok(value),
            Type::String(text) => Ok(number::from_string(text.units())),
            Type::Symbol(_) => Err(self.type_error("Cannot convert a Symbol value to a number")),
            Type::BigInt(_) => Err(self.type_error("Cannot convert a BigInt value to a number")),
            Type::Object(_) => self.to_number(&self.to_primitive(value, Hint::Number)?),
        }
    }

    /// A number or a BigInt.
    pub fn to_numeric(&self, value: &Value) -> Completion<Value> {
        let primitive = self.to_primitive(value, Hint::Number)?;
        if primitive.word().is_big_int() {
            Ok(primitive)
        } else {
            self.to_number(&primitive).map(Value::from)
        }
    }

    /// `ToIntegerOrInfinity`
    #[inline]
    pub fn to_integer(&self, value: &Value) -> Completion<f64> {
        if let Some(int) = value.as_int() {
            return Ok(int.into());
        }
        let number = self.to_number(value)?;
        // Adding zero turns -0 into 0.
        Ok(if number.is_nan() { 0.0 } else { number.trunc() + 0.0 })
    }

    #[inline]
    pub fn to_int32(&self, value: &Value) -> Completion<i32> {
        value.as_int().map_or_else(|| self.to_number(value).map(number::to_int32), Ok)
    }

    #[inline]
    pub fn to_uint32(&self, value: &Value) -> Completion<u32> {
        self.to_int32(value).map(|int| int as u32)
    }

    #[inline]
    pub fn to_length(&self, value: &Value) -> Completion<u64> {
        Ok((self.to_integer(value)? as u64).min(MAX_SAFE_INTEGER))
    }

    /// `ToIndex`. `what` completes the message "Invalid ...".
    pub fn to_index(&self, value: &Value, what: &str) -> Completion<u64> {
        let index = self.to_integer(value)?;
        if (0.0..=MAX_SAFE_INTEGER as f64).contains(&index) {
            return Ok(index as u64);
        }
        Err(self.range_error(number::with_text(index, |index| format!("Invalid {what}: {index}"))))
    }

    /// An index that counts from the end if negative, clamped to `0..=length`. `undefined` gives `default`.
    #[inline]
    pub fn relative_index(&self, value: &Value, length: u64, default: u64) -> Completion<u64> {
        let index = match value.as_int() {
            Some(index) => index.into(),
            None if value.is_undefined() => return Ok(default),
            None => self.to_integer(value)? as i64,
        };
        Ok(if index < 0 { length.saturating_sub(index.unsigned_abs()) } else { length.min(index as u64) })
    }

    pub fn to_big_int(&self, value: &Value) -> Completion<BigInt> {
        let primitive = self.to_primitive(value, Hint::Number)?;
        match primitive.classify() {
            Type::BigInt(value) => Ok(value.clone()),
            Type::Boolean(value) => Ok(num_bigint::BigInt::from(value).into()),
            Type::String(text) => {
                number::big_int_from_string(text.units()).map(BigInt::from).ok_or_else(|| {
                    self.syntax_error(format!(
                        "Cannot convert {} to a BigInt",
                        text.slice(0..text.len().min(1000))
                    ))
                })
            }
            _ => Err(self.type_error(format!("Cannot convert {} to a BigInt", self.describe(&primitive)))),
        }
    }

    #[inline]
    pub fn to_string(&self, value: &Value) -> Completion<JsString> {
        value.as_string().cloned().map_or_else(|| self.convert_to_string(value), Ok)
    }

    fn convert_to_string(&self, value: &Value) -> Completion<JsString> {
        let name = |key: &Key| Ok(JsString::from_word(key.word()));
        match value.classify() {
            Type::Undefined => name(key!("undefined")),
            Type::Null => name(key!("null")),
            Type::Boolean(true) => name(key!("true")),
            Type::Boolean(false) => name(key!("false")),
            Type::Number(value) => Ok(number::to_js_string(value)),
            Type::String(text) => Ok(text.clone()),
            Type::Symbol(_) => Err(self.type_error("Cannot convert a Symbol value to a string")),
            Type::BigInt(value) => Ok(value.to_string().as_str().into()),
            Type::Object(_) => self.to_string(&self.to_primitive(value, Hint::String)?),
        }
    }

    /// `ToPropertyKey`
    #[inline]
    pub fn to_key(&self, value: &Value) -> Completion<Key> {
        match value.classify() {
            Type::String(text) => Ok(text.into()),
            Type::Number(number) => Ok(Key::from_number(number)),
            Type::Symbol(symbol) => Ok(symbol.into()),
            Type::Object(_) => self.object_to_key(value),
            _ => Ok(Key::from(&self.to_string(value)?)),
        }
    }

    #[cold]
    fn object_to_key(&self, value: &Value) -> Completion<Key> {
        self.to_key(&self.to_primitive(value, Hint::String)?)
    }

    #[inline]
    pub fn to_object(&self, value: &Value) -> Completion<Object> {
        value.as_object().cloned().map_or_else(|| self.wrap(value), Ok)
    }

    fn wrap(&self, value: &Value) -> Completion<Object> {
        match self.current_realm().prototype_of_primitive(value.word()) {
            Some(prototype) => Ok(Wrapper::create(&prototype.handle(), value)),
            None => Err(self.type_error("Cannot convert undefined or null to object")),
        }
    }
}
