//! From JavaScript to Rust. Getters and proxies run, so a value may change as it is read.

use std::cell::RefCell;

use pancake_builtins::binary::Span;
use pancake_builtins::collections::{Map, Set};
use pancake_eval::number::MAX_SAFE_INTEGER;
use pancake_eval::{ArrayBuffer, Completion, Held, Object, Promise, Type, Value as Word, key};
use serde::de::value::MapAccessDeserializer;
use serde::de::{self, DeserializeSeed, Deserializer, Error as _, IntoDeserializer, Unexpected, Visitor};

use super::descend;
use crate::gate::Core;
use crate::{Error, Result};

pub struct Reader<'a> {
    pub core: &'a Core,
    pub value: Word,
    pub depth: usize,
    /// A small value that repeats its parts makes a huge copy, so the copy counts towards the heap limit.
    pub copied: &'a RefCell<Held>,
}

/// A guess at what each part takes in Rust.
const PART_SIZE: usize = 32;

type Items<'a, T> = Box<dyn Iterator<Item = Completion<T>> + 'a>;

impl<'a> Reader<'a> {
    fn part(&self, value: Word) -> Result<Reader<'a>> {
        self.copied.borrow_mut().add(PART_SIZE + value.as_string().map_or(0, |text| text.len()));
        Ok(Reader { value, depth: descend(self.core, self.depth)?, ..*self })
    }

    fn elements(&self, object: &Object) -> Result<Option<Items<'a, Word>>> {
        let (vm, object) = (self.core.vm(), object.clone());
        if let Some(set) = object.payload::<Set>() {
            return Ok(Some(Box::new(set.iter().map(|(item, _)| Ok(item)).collect::<Vec<_>>().into_iter())));
        }
        if object.as_typed_array().is_none() && !self.core.check(vm.is_array(object.as_value()))? {
            return Ok(None);
        }
        let length = self.core.check(vm.length_of_array_like(&object))?;
        Ok(Some(Box::new((0..length).map(move |index| vm.get_index(&object, index)))))
    }

    fn entries(self, object: Object) -> Result<Entries<'a>> {
        let vm = self.core.vm();
        let entries: Items<(Word, Word)> = match object.payload::<Map>() {
            Some(map) => Box::new(map.iter().map(Ok).collect::<Vec<_>>().into_iter()),
            None => {
                let (keys, object) = (self.core.check(vm.enumerable_own_keys(&object))?, object.clone());
                Box::new(keys.into_iter().map(move |key| Ok((key.to_value(), vm.get(&object, &key)?))))
            }
        };
        Ok(Entries { reader: self, entries, current: Default::default() })
    }

    fn bytes(&self, span: Span) -> Result<Vec<u8>> {
        self.copied.borrow_mut().add(span.length);
        self.core.check(span.to_vec(self.core.vm()))
    }

    fn object<'de, V: Visitor<'de>>(self, object: Object, visitor: V) -> Result<V::Value> {
        let vm = self.core.vm();
        if object.is_callable() || object.payload::<Promise>().is_some() {
            let kind = if object.is_callable() { "a function" } else { "a promise" };
            return Err(Error::invalid_type(Unexpected::Other(kind), &visitor));
        }
        if let Some(span) = Span::of(object.as_value()).filter(|_| object.payload::<ArrayBuffer>().is_some())
        {
            return self.bytes(span)?.into_deserializer().deserialize_any(visitor);
        }
        if let Some(elements) = self.elements(&object)? {
            let mut elements = Elements { reader: self, elements, index: 0 };
            let result = visitor.visit_seq(&mut elements)?;
            return match elements
                .elements
                .next()
                .map(|extra| elements.reader.core.check(extra))
                .transpose()?
            {
                Some(_) => Err(Error::custom(format_args!("expected only {} elements", elements.index))),
                None => Ok(result),
            };
        }
        // A `Date` or a `URL`, say, has no properties to read.
        let to_json = self.core.check(vm.get(&object, key!("toJSON")))?;
        if to_json.is_callable() {
            let plain = self.core.check(vm.call(&to_json, object.as_value(), &[]))?;
            if !plain.strict_equals(object.as_value()) {
                return self.part(plain)?.deserialize_any(visitor);
            }
        }
        visitor.visit_map(self.entries(object)?)
    }
}

impl<'de> Deserializer<'de> for Reader<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.value.clone().classify() {
            Type::Undefined | Type::Null => visitor.visit_unit(),
            Type::Boolean(value) => visitor.visit_bool(value),
            Type::Number(number) if number.fract() == 0.0 && number.abs() <= MAX_SAFE_INTEGER as f64 => {
                if number < 0.0 {
                    visitor.visit_i64(number as i64)
                } else {
                    visitor.visit_u64(number as u64)
                }
            }
            Type::Number(number) => visitor.visit_f64(number),
            Type::String(text) => visitor.visit_string(text.to_string()),
            Type::BigInt(number) => match &**number {
                number if let Ok(number) = u64::try_from(number) => visitor.visit_u64(number),
                number if let Ok(number) = i64::try_from(number) => visitor.visit_i64(number),
                number if let Ok(number) = i128::try_from(number) => visitor.visit_i128(number),
                number if let Ok(number) = u128::try_from(number) => visitor.visit_u128(number),
                _ => Err(Error::invalid_value(Unexpected::Other("a BigInt of over 128 bits"), &visitor)),
            },
            Type::Symbol(_) => Err(Error::invalid_type(Unexpected::Other("a symbol"), &visitor)),
            Type::Object(object) => self.object(object.clone(), visitor),
        }
    }

    /// It keeps the sign of a zero.
    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.value.as_number() {
            Some(number) => visitor.visit_f64(number),
            None => self.deserialize_any(visitor),
        }
    }

    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.deserialize_f64(visitor)
    }

    fn deserialize_byte_buf<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match Span::of(&self.value) {
            Some(span) => visitor.visit_byte_buf(self.bytes(span)?),
            None => self.deserialize_any(visitor),
        }
    }

    fn deserialize_bytes<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.deserialize_byte_buf(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if self.value.is_nullish() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value> {
        visitor.visit_newtype_struct(self.part(self.value.clone())?)
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value> {
        match self.value.clone().classify() {
            Type::String(variant) => visitor.visit_enum(variant.to_string().into_deserializer()),
            Type::Object(object) => {
                visitor.visit_enum(MapAccessDeserializer::new(self.entries(object.clone())?))
            }
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_unit()
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 char str string unit unit_struct seq tuple tuple_struct
        map struct identifier
    }
}

struct Elements<'a> {
    reader: Reader<'a>,
    elements: Items<'a, Word>,
    index: usize,
}

impl<'de> de::SeqAccess<'de> for Elements<'_> {
    type Error = Error;

    fn next_element_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<Option<T::Value>> {
        let Some(element) = self.reader.core.check(self.elements.next().transpose())? else {
            return Ok(None);
        };
        self.index += 1;
        let read = seed.deserialize(self.reader.part(element)?);
        read.map(Some).map_err(|error| error.within(format_args!("element {}", self.index - 1)))
    }
}

struct Entries<'a> {
    reader: Reader<'a>,
    entries: Items<'a, (Word, Word)>,
    current: (Word, Word),
}

impl<'de> de::MapAccess<'de> for Entries<'_> {
    type Error = Error;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>> {
        let Some(entry) = self.reader.core.check(self.entries.next().transpose())? else { return Ok(None) };
        self.current = entry;
        seed.deserialize(KeyReader(self.reader.part(self.current.0.clone())?)).map(Some)
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value> {
        let (key, value) = &self.current;
        let read = seed.deserialize(self.reader.part(value.clone())?);
        read.map_err(|error| error.within(self.reader.core.vm().describe(key)))
    }
}

/// An object's keys are strings, whatever they were in Rust.
struct KeyReader<'a>(Reader<'a>);

macro_rules! parsed_keys {
    ($($method:ident $type:ty,)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            match self.0.value.as_string().and_then(|text| text.to_string().parse::<$type>().ok()) {
                Some(parsed) => parsed.into_deserializer().$method(visitor),
                None => self.0.$method(visitor),
            }
        }
    )*};
}

impl<'de> Deserializer<'de> for KeyReader<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.0.deserialize_any(visitor)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value> {
        self.0.deserialize_enum("", &[], visitor)
    }

    parsed_keys! {
        deserialize_bool bool, deserialize_i8 i8, deserialize_i16 i16, deserialize_i32 i32, deserialize_i64 i64,
        deserialize_i128 i128, deserialize_u8 u8, deserialize_u16 u16, deserialize_u32 u32, deserialize_u64 u64,
        deserialize_u128 u128,
    }

    serde::forward_to_deserialize_any! {
        f32 f64 char str string bytes byte_buf option unit unit_struct seq tuple tuple_struct map struct
        identifier ignored_any
    }
}
