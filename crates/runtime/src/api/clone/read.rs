//! From a [`Message`] to a value.

use pancake_builtins::binary::{array_buffer, data_view, typed_array};
use pancake_builtins::collections::{Map, Set};
use pancake_builtins::regexp;
use pancake_builtins::time::date::Date;
use pancake_eval::{
    ArrayBuffer, Attributes, Completion, JsString, Object, TypedArray, Units, Value, Vm, key,
};

use super::{ERRORS, Message, Token};
use crate::api::dom_exception::DOM_EXCEPTION;
use crate::api::event_target::port::Port;
use crate::modules::layer;

impl Message {
    pub fn read(self, vm: &Vm) -> Completion<Value> {
        self.read_with_ports(vm).map(|(value, _)| value)
    }

    pub fn read_with_ports(self, vm: &Vm) -> Completion<(Value, Vec<Value>)> {
        let ports: Vec<Value> = self.ports.into_iter().map(|end| Port::create(vm, end)).collect();
        Ok((Reader { vm, tokens: self.tokens.into_iter(), objects: ports.clone() }.value()?, ports))
    }
}

struct Reader<'a> {
    vm: &'a Vm,
    tokens: std::vec::IntoIter<Token>,
    objects: Vec<Value>,
}

impl Reader<'_> {
    fn value(&mut self) -> Completion<Value> {
        Ok(self.next()?.expect("the writer put a value here"))
    }

    /// `None` at the end of a list.
    fn next(&mut self) -> Completion<Option<Value>> {
        let vm = self.vm;
        Ok(Some(match self.tokens.next().unwrap_or(Token::End) {
            Token::End => return Ok(None),
            Token::Undefined => Value::UNDEFINED,
            Token::Null => Value::NULL,
            Token::Boolean(boolean) => boolean.into(),
            Token::Number(number) => number.into(),
            Token::BigInt(number) => (*number).into(),
            Token::Latin1(bytes) => JsString::from_units(Units::Latin1(&bytes)).into(),
            Token::Utf16(units) => JsString::from_units(Units::Utf16(&units)).into(),
            Token::Again(place) => self.objects[place].clone(),
            Token::Object => self.fill(vm.new_object())?,
            Token::Array { length } => self.fill(vm.new_array_of_length(length, None)?)?,
            Token::Map => self.fill(Map::default().into_object(vm))?,
            Token::Set => self.fill(Set::default().into_object(vm))?,
            Token::Error { class } => self.fill(vm.new_bare_error(&vm.intrinsic(ERRORS[class].1)))?,
            Token::Wrapper => self.build(|reader| vm.to_object(&reader.value()?))?,
            Token::Blob => self.build(|reader| {
                let revive = layer::export(vm, "web/blob", "revive")?;
                vm.to_object(&vm.call(&revive, &Value::UNDEFINED, &[reader.value()?])?)
            })?,
            Token::Date(time) => self.build(|_| Ok(Date::create(vm, time)))?,
            Token::RegExp => self.build(|reader| regexp::create(vm, &reader.value()?, &reader.value()?))?,
            Token::DomException => self.build(|reader| {
                let (name, message) = (reader.value()?, reader.value()?);
                let exception = vm.construct(vm.intrinsic(&DOM_EXCEPTION).as_value(), &[message, name])?;
                vm.set(&exception, key!("stack"), &reader.value()?).map(|()| exception)
            })?,
            Token::Memory { bytes, is_shared, is_resizable } => self.build(|_| {
                let prototype = vm.intrinsic(if is_shared {
                    &array_buffer::SHARED_PROTOTYPE
                } else {
                    &array_buffer::PROTOTYPE
                });
                Ok(Object::with_payload(Some(&prototype), ArrayBuffer::new(bytes, is_shared, is_resizable)))
            })?,
            Token::View { of: Some(of), offset, length } => self.build(|reader| {
                let (prototype, memory) =
                    (vm.intrinsic(typed_array::class(of).prototype), vm.to_object(&reader.value()?)?);
                Ok(TypedArray::create(&prototype, of, &memory, offset, length))
            })?,
            Token::View { of: None, offset, length } => self.build(|reader| {
                let arguments = [reader.value()?, offset.into(), length.map(Value::from).unwrap_or_default()];
                vm.construct(vm.intrinsic(&data_view::DATA_VIEW).as_value(), &arguments)
            })?,
        }))
    }

    /// For an object that is made from its parts, none of which can lead back to it.
    fn build(&mut self, make: impl FnOnce(&mut Self) -> Completion<Object>) -> Completion<Value> {
        let place = self.objects.len();
        self.objects.push(Value::UNDEFINED);
        self.objects[place] = make(self)?.into();
        Ok(self.objects[place].clone())
    }

    fn fill(&mut self, object: Object) -> Completion<Value> {
        let vm = self.vm;
        vm.poll()?;
        self.objects.push(object.clone().into());
        while let Some(key) = self.next()? {
            if let Some(set) = object.payload::<Set>() {
                set.insert(vm, &key, &key)?;
            } else if let Some(map) = object.payload::<Map>() {
                map.insert(vm, &key, &self.value()?)?;
            } else if object.is_error() {
                object.insert(&vm.to_key(&key)?, self.value()?, Attributes::HIDDEN);
            } else {
                vm.create_data_property(&object, &vm.to_key(&key)?, &self.value()?)?;
            }
        }
        Ok(object.into())
    }
}
