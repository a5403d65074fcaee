//! JavaScript values, in their rooted form.

mod atoms;
mod builder;
mod key;
pub mod number;
mod string;
mod symbol;

use std::marker::PhantomData;
use std::ops::Deref;

pub(crate) use atoms::{intern, prune_atoms, single_unit};
pub use builder::StringBuilder;
pub use key::Key;
pub use string::{JsString, MAX_STRING_LENGTH, is_whitespace};
pub use symbol::{Symbol, WellKnown};

use crate::heap::{CellKind, Raw, charge};
use crate::{Handle, Object, Trace, Tracer, Word};

/// Any JavaScript value. Holding one keeps it alive; inside a cell, use a [`Field`](crate::Field).
#[repr(transparent)]
pub struct Value(pub(crate) Raw, pub(crate) PhantomData<*const ()>);

/// A value by type, for matching.
#[derive(Clone, Copy)]
pub enum Type<'a> {
    Undefined,
    Null,
    Boolean(bool),
    Number(f64),
    String(&'a JsString),
    Symbol(&'a Symbol),
    BigInt(&'a BigInt),
    Object(&'a Object),
}

impl Value {
    pub const UNDEFINED: Value = Value::immediate(Raw::UNDEFINED);
    pub const NULL: Value = Value::immediate(Raw::NULL);
    pub const TRUE: Value = Value::immediate(Raw::TRUE);
    pub const FALSE: Value = Value::immediate(Raw::FALSE);

    /// A word that is no cell, and so needs no root.
    #[inline(always)]
    pub(crate) const fn immediate(word: Raw) -> Value {
        Value(word, PhantomData)
    }

    /// Gives up the root.
    #[inline(always)]
    pub(crate) fn into_raw(self) -> Raw {
        self.0
    }

    pub fn classify(&self) -> Type<'_> {
        None.or_else(|| self.as_number().map(Type::Number))
            .or_else(|| self.as_object().map(Type::Object))
            .or_else(|| self.as_string().map(Type::String))
            .or_else(|| self.as_boolean().map(Type::Boolean))
            .or_else(|| self.as_symbol().map(Type::Symbol))
            .or_else(|| self.as_big_int().map(Type::BigInt))
            .unwrap_or(if self.is_null() { Type::Null } else { Type::Undefined })
    }

    #[inline]
    pub fn is_undefined(&self) -> bool {
        self.0 == Raw::UNDEFINED
    }

    #[inline]
    pub fn is_null(&self) -> bool {
        self.0 == Raw::NULL
    }

    #[inline]
    pub fn is_nullish(&self) -> bool {
        self.0.is_nullish()
    }

    #[inline]
    pub fn is_object(&self) -> bool {
        self.0.is_object()
    }

    #[inline]
    pub fn is_callable(&self) -> bool {
        self.as_object().is_some_and(|object| object.is_callable())
    }

    pub fn is_constructor(&self) -> bool {
        self.as_object().is_some_and(|object| object.is_constructor())
    }

    #[inline]
    pub fn as_boolean(&self) -> Option<bool> {
        self.0.is_boolean().then(|| self.0 == Raw::TRUE)
    }

    #[inline]
    pub fn as_number(&self) -> Option<f64> {
        self.0.as_number()
    }

    /// For fast paths only: arithmetic can leave a whole number stored as a double.
    #[inline]
    pub fn as_int(&self) -> Option<i32> {
        self.0.as_int()
    }

    /// The payload of an object, if it is one and has a `T`.
    #[inline]
    pub fn payload<T: crate::Payload>(&self) -> Option<&T> {
        self.as_object()?.payload()
    }

    /// <https://tc39.es/ecma262/#sec-toboolean>
    #[inline]
    pub fn to_boolean(&self) -> bool {
        self.0.is_truthy()
    }

    /// `===`
    #[inline]
    pub fn strict_equals(&self, other: &Value) -> bool {
        self.0.strict_equals(other.0)
    }

    /// <https://tc39.es/ecma262/#sec-samevalue>
    pub fn same_value(&self, other: &Value) -> bool {
        match (self.as_number(), other.as_number()) {
            (Some(a), Some(b)) => a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan()),
            _ => self.strict_equals(other),
        }
    }

    /// <https://tc39.es/ecma262/#sec-samevaluezero>
    #[inline]
    pub fn same_value_zero(&self, other: &Value) -> bool {
        self.0.same_value_zero(other.0)
    }

    /// The result of `typeof`.
    pub fn type_of(&self) -> &'static str {
        TYPE_NAMES[self.0.type_index()]
    }

    /// A hash that agrees with `same_value_zero`, for `Map` and `Set`. It still needs mixing.
    #[inline]
    pub fn identity_hash(&self) -> u64 {
        self.0.identity_hash()
    }
}

impl crate::Field {
    /// As [`Value::same_value_zero`], without rooting.
    #[inline]
    pub fn same_value_zero(&self, other: &Value) -> bool {
        self.raw().same_value_zero(other.0)
    }
}

pub(crate) const TYPE_NAMES: [&str; 8] =
    ["object", "function", "string", "number", "undefined", "boolean", "bigint", "symbol"];

impl Raw {
    /// Into [`TYPE_NAMES`].
    #[inline(always)]
    pub(crate) fn type_index(self) -> usize {
        match self.as_object() {
            Some(object) => object.is_callable().into(),
            None if self.is_string() => 2,
            None if self.is_number() => 3,
            None if self == Raw::UNDEFINED => 4,
            None if self.is_boolean() => 5,
            None if self == Raw::NULL => 0,
            None if self.is_big_int() => 6,
            None => 7,
        }
    }

    /// Whether it is truthy, for the types that conditions mostly test.
    #[inline(always)]
    pub(crate) fn quick_truth(self) -> Option<bool> {
        if self == Raw::TRUE || self.is_object() {
            Some(true)
        } else if self.bits() <= Raw::NULL.bits() {
            Some(false)
        } else {
            self.as_int().map(|int| int != 0)
        }
    }

    #[inline(always)]
    pub(crate) fn is_truthy(self) -> bool {
        self.quick_truth().unwrap_or_else(|| self.is_truthy_primitive())
    }

    #[inline(never)]
    fn is_truthy_primitive(self) -> bool {
        if let Some(string) = self.as_string() {
            string.len() != 0
        } else if let Some(number) = self.as_number() {
            number.abs() > 0.0
        } else {
            self.downcast::<Digits>().is_none_or(|digits| digits.0.bits() != 0)
        }
    }

    /// `===`, unless the contents of two cells have to be compared.
    #[inline(always)]
    pub(crate) fn quick_equals(self, other: Raw) -> Option<bool> {
        if self.as_ints(other).is_some() || self.is_object() {
            Some(self == other)
        } else if let (Some(a), Some(b)) = (self.as_string(), other.as_string()) {
            (self == other || a.len() != b.len() || (a.is_atom() && b.is_atom())).then_some(self == other)
        } else if let (Some(a), Some(b)) = (self.as_number(), other.as_number()) {
            Some(a == b)
        } else {
            (!self.is_big_int()).then_some(self == other)
        }
    }

    #[inline(always)]
    pub(crate) fn strict_equals(self, other: Raw) -> bool {
        self.quick_equals(other).unwrap_or_else(|| self.contents_equal(other))
    }

    #[inline(never)]
    fn contents_equal(self, other: Raw) -> bool {
        match (self.as_string(), other.as_string()) {
            (Some(a), Some(b)) => a.units() == b.units(),
            _ => self.downcast::<Digits>() == other.downcast::<Digits>(),
        }
    }

    #[inline]
    fn same_value_zero(self, other: Raw) -> bool {
        let is_nan = |word: Raw| word.as_number().is_some_and(f64::is_nan);
        self == other || self.strict_equals(other) || (is_nan(self) && is_nan(other))
    }

    #[inline]
    fn identity_hash(self) -> u64 {
        if let Some(string) = self.as_string() {
            atoms::hash_of(string).into()
        } else if let Some(number) = self.as_number().filter(|_| !self.is_int()) {
            // Adding zero turns -0 into 0.
            Raw::number(number + 0.0).bits()
        } else if self.is_big_int() {
            let digits = self.downcast::<Digits>().into_iter().flat_map(|digits| digits.0.iter_u64_digits());
            digits.fold(0, |hash, digit| hash.rotate_left(23) ^ digit)
        } else {
            self.bits()
        }
    }
}

impl Clone for Value {
    #[inline(always)]
    fn clone(&self) -> Value {
        self.0.root()
    }
}

impl Default for Value {
    fn default() -> Value {
        Value::UNDEFINED
    }
}

impl Word for Value {
    #[inline(always)]
    fn word(&self) -> Raw {
        self.0
    }

    #[inline(always)]
    fn from_word(word: Raw) -> Value {
        word.root()
    }
}

/// Declares a type that wraps a `Value` of one JavaScript type.
macro_rules! narrowing {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone)]
        #[repr(transparent)]
        pub struct $name($crate::Value);

        impl $name {
            #[inline(always)]
            pub fn as_value(&self) -> &$crate::Value {
                &self.0
            }
        }

        impl From<$name> for $crate::Value {
            #[inline(always)]
            fn from(narrow: $name) -> Self {
                narrow.0
            }
        }

        impl From<&$name> for $crate::Value {
            #[inline(always)]
            fn from(narrow: &$name) -> Self {
                narrow.0.clone()
            }
        }

        impl $crate::Word for $name {
            #[inline(always)]
            fn word(&self) -> $crate::heap::Raw {
                self.0.0
            }

            #[inline(always)]
            fn from_word(word: $crate::heap::Raw) -> Self {
                $name(word.root())
            }
        }
    };
}
pub(crate) use narrowing;

macro_rules! conversions {
    ($($type:ty => $convert:expr;)*) => {$(
        impl From<$type> for Value {
            #[inline(always)]
            fn from(value: $type) -> Value {
                Value::immediate($convert(value))
            }
        }
    )*};
}

conversions! {
    bool => Raw::boolean;
    i32 => Raw::int;
    u32 => Raw::unsigned;
    f64 => Raw::number;
    i64 => |value| i32::try_from(value).map_or_else(|_| Raw::double(value as f64), Raw::int);
    u64 => |value| i32::try_from(value).map_or_else(|_| Raw::double(value as f64), Raw::int);
    usize => |value| i32::try_from(value).map_or_else(|_| Raw::double(value as f64), Raw::int);
}

impl From<&str> for Value {
    fn from(text: &str) -> Value {
        JsString::from(text).into()
    }
}

impl From<String> for Value {
    fn from(text: String) -> Value {
        text.as_str().into()
    }
}

impl<T> Handle<T> {
    /// For storing beside real values, as a native function's captures are.
    pub(crate) fn to_opaque(&self) -> Value {
        self.word().root()
    }
}

narrowing! {
    /// A JavaScript BigInt.
    BigInt
}

/// The most bits that a BigInt may have.
pub const MAX_BIG_INT_BITS: u64 = 1 << 30;

#[derive(PartialEq)]
struct Digits(num_bigint::BigInt);

impl Trace for Digits {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.count((self.0.bits() / 8) as usize);
    }
}

impl From<num_bigint::BigInt> for BigInt {
    fn from(digits: num_bigint::BigInt) -> BigInt {
        charge((digits.bits() / 8) as usize);
        BigInt::from_word(Raw::boxed(CellKind::BigInt, Digits(digits)))
    }
}

impl From<num_bigint::BigInt> for Value {
    fn from(digits: num_bigint::BigInt) -> Value {
        BigInt::from(digits).into()
    }
}

impl Deref for BigInt {
    type Target = num_bigint::BigInt;

    fn deref(&self) -> &num_bigint::BigInt {
        &self.word().downcast::<Digits>().expect("a BigInt holds digits").0
    }
}
