//! From Rust to JavaScript.

use num_bigint::BigInt;
use pancake_builtins::binary::new_uint8_array;
use pancake_eval::number::MAX_SAFE_INTEGER;
use pancake_eval::{Key, Object, Value as Word};
use serde::ser::{self, Serialize, Serializer};

use super::descend;
use crate::gate::Core;
use crate::{Error, Result};

#[derive(Clone, Copy)]
pub struct Writer<'a> {
    pub core: &'a Core,
    pub depth: usize,
}

/// An array or an object that is being filled.
pub struct Parts<'a> {
    writer: Writer<'a>,
    object: Object,
    /// That of the next element, or of the entry whose value comes next.
    key: Key,
    variant: Option<&'static str>,
}

impl<'a> Writer<'a> {
    fn part<T: Serialize + ?Sized>(self, value: &T) -> Result<Word> {
        value.serialize(Writer { depth: descend(self.core, self.depth)?, ..self })
    }

    fn array(self, variant: Option<&'static str>) -> Result<Parts<'a>> {
        Ok(Parts { writer: self, object: self.core.vm().new_array([]), key: 0u32.into(), variant })
    }

    fn object(self, variant: Option<&'static str>) -> Result<Parts<'a>> {
        Ok(Parts { writer: self, object: self.core.vm().new_object(), key: 0u32.into(), variant })
    }

    /// `{ Variant: value }`
    fn tagged(self, variant: &str, value: Word) -> Result<Word> {
        let object = self.core.vm().new_object();
        self.core.check(self.core.vm().create_data_property(&object, &variant.into(), &value))?;
        Ok(object.into())
    }
}

impl Parts<'_> {
    fn put<T: Serialize + ?Sized>(&self, key: &Key, value: &T) -> Result<()> {
        let (core, value) = (self.writer.core, self.writer.part(value)?);
        core.check(core.vm().create_data_property(&self.object, key, &value))
    }

    fn push<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        self.put(&self.key, value)?;
        self.key = (u64::from(self.key.as_index().unwrap_or(u32::MAX)) + 1).into();
        Ok(())
    }

    fn finish(self) -> Result<Word> {
        match self.variant {
            Some(variant) => self.writer.tagged(variant, self.object.into()),
            None => Ok(self.object.into()),
        }
    }
}

macro_rules! as_numbers {
    ($($method:ident $type:ty,)*) => {$(
        fn $method(self, number: $type) -> Result<Word> {
            Ok(f64::from(number).into())
        }
    )*};
}

/// A number could not hold the large ones exactly.
macro_rules! as_numbers_or_big_ints {
    ($($method:ident $type:ty,)*) => {$(
        fn $method(self, number: $type) -> Result<Word> {
            let is_safe = (number as f64).abs() <= MAX_SAFE_INTEGER as f64;
            Ok(if is_safe { (number as f64).into() } else { BigInt::from(number).into() })
        }
    )*};
}

impl<'a> Serializer for Writer<'a> {
    type Ok = Word;
    type Error = Error;
    type SerializeSeq = Parts<'a>;
    type SerializeTuple = Parts<'a>;
    type SerializeTupleStruct = Parts<'a>;
    type SerializeTupleVariant = Parts<'a>;
    type SerializeMap = Parts<'a>;
    type SerializeStruct = Parts<'a>;
    type SerializeStructVariant = Parts<'a>;

    as_numbers! {
        serialize_i8 i8, serialize_i16 i16, serialize_i32 i32,
        serialize_u8 u8, serialize_u16 u16, serialize_u32 u32, serialize_f32 f32,
    }

    as_numbers_or_big_ints! { serialize_i64 i64, serialize_i128 i128, serialize_u64 u64, serialize_u128 u128, }

    fn serialize_f64(self, number: f64) -> Result<Word> {
        // The other bit patterns of NaN are how a value holds a pointer.
        Ok(if number.is_nan() { f64::NAN } else { number }.into())
    }

    fn serialize_bool(self, value: bool) -> Result<Word> {
        Ok(value.into())
    }

    fn serialize_char(self, value: char) -> Result<Word> {
        Ok(value.to_string().into())
    }

    fn serialize_str(self, text: &str) -> Result<Word> {
        self.core.check(self.core.vm().check_string_length(text.len() as u64)).map(|()| text.into())
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Result<Word> {
        self.core.check(new_uint8_array(self.core.vm(), None, bytes)).map(Word::from)
    }

    fn serialize_none(self) -> Result<Word> {
        Ok(Word::NULL)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<Word> {
        self.part(value)
    }

    fn serialize_unit(self) -> Result<Word> {
        Ok(Word::UNDEFINED)
    }

    fn serialize_unit_struct(self, _: &str) -> Result<Word> {
        Ok(Word::NULL)
    }

    fn serialize_unit_variant(self, _: &str, _: u32, variant: &str) -> Result<Word> {
        Ok(variant.into())
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, value: &T) -> Result<Word> {
        self.part(value)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        _: u32,
        variant: &str,
        value: &T,
    ) -> Result<Word> {
        self.tagged(variant, self.part(value)?)
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Parts<'a>> {
        self.array(None)
    }

    fn serialize_tuple(self, _: usize) -> Result<Parts<'a>> {
        self.array(None)
    }

    fn serialize_tuple_struct(self, _: &str, _: usize) -> Result<Parts<'a>> {
        self.array(None)
    }

    fn serialize_tuple_variant(self, _: &str, _: u32, variant: &'static str, _: usize) -> Result<Parts<'a>> {
        self.array(Some(variant))
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Parts<'a>> {
        self.object(None)
    }

    fn serialize_struct(self, _: &str, _: usize) -> Result<Parts<'a>> {
        self.object(None)
    }

    fn serialize_struct_variant(self, _: &str, _: u32, variant: &'static str, _: usize) -> Result<Parts<'a>> {
        self.object(Some(variant))
    }
}

/// serde has a trait for each kind of compound, and they differ only in their names.
macro_rules! compounds {
    ($($kind:ident::$method:ident($($name:ident)?);)*) => {$(
        impl ser::$kind for Parts<'_> {
            type Ok = Word;
            type Error = Error;

            fn $method<T: Serialize + ?Sized>(&mut self, $($name: &'static str,)? value: &T) -> Result<()> {
                compounds!(@add self, value $(, $name)?)
            }

            fn end(self) -> Result<Word> {
                self.finish()
            }
        }
    )*};
    (@add $parts:ident, $value:ident) => { $parts.push($value) };
    (@add $parts:ident, $value:ident, $name:ident) => { $parts.put(&$name.into(), $value) };
}

compounds! {
    SerializeSeq::serialize_element();
    SerializeTuple::serialize_element();
    SerializeTupleStruct::serialize_field();
    SerializeTupleVariant::serialize_field();
    SerializeStruct::serialize_field(name);
    SerializeStructVariant::serialize_field(name);
}

impl ser::SerializeMap for Parts<'_> {
    type Ok = Word;
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<()> {
        let (core, key) = (self.writer.core, self.writer.part(key)?);
        if key.is_object() || key.is_nullish() {
            return Err(Error::Conversion("a map's key must be a string, a number or a boolean".into()));
        }
        self.key = core.check(core.vm().to_key(&key))?;
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        self.put(&self.key, value)
    }

    fn end(self) -> Result<Word> {
        self.finish()
    }
}
