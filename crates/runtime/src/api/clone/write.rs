//! From a value to a [`Message`].

use std::sync::Arc;

use pancake_builtins::binary::data_view::DataView;
use pancake_builtins::collections::{Map, Set};
use pancake_builtins::regexp::RegExp;
use pancake_builtins::time::date::Date;
use pancake_eval::{ArrayBuffer, Bytes, Completion, Held, Object, Thrown, Type, Value, Vm, Wrapper, key};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{ERRORS, Message, Token, marks};
use crate::api::dom_exception::name_and_message;
use crate::api::event_target::port::{Port, take_end};
use crate::api::process::environment::is_environment;

impl Message {
    /// The buffers and ports in `transfer` are detached, but only if all went well.
    pub fn write(vm: &Vm, value: &Value, transfer: &[Value]) -> Completion<Message> {
        check_transfer(vm, transfer)?;
        let ports = || transfer.iter().filter(|item| Port::of(item).is_some());
        let seen = ports().filter_map(Value::as_object).cloned().zip(0..).collect();
        let mut writer = Writer { vm, tokens: Vec::new(), copied: Held::default(), seen };
        writer.value(value)?;
        // A getter may have closed or detached one of them.
        check_transfer(vm, transfer)?;
        transfer.iter().filter_map(Value::payload).for_each(ArrayBuffer::detach);
        let ports = ports().filter_map(|port| take_end(vm, port).transpose()).collect::<Completion<_>>()?;
        Ok(Message::new(writer.tokens, ports))
    }
}

fn check_transfer(vm: &Vm, transfer: &[Value]) -> Completion<()> {
    let mut listed = FxHashSet::default();
    for item in transfer {
        let is_usable = |buffer: &ArrayBuffer| !buffer.is_shared && !buffer.is_detached();
        let class = match Port::of(item) {
            _ if marks::is_untransferable(vm, item) => {
                return Err(Message::refuse(vm, "Cannot transfer object of unsupported type."));
            }
            Some(port) if port.end.borrow().is_some() => "MessagePort",
            Some(_) => return Err(Message::refuse(vm, "MessagePort in transfer list is already detached")),
            None if item.payload().is_some_and(is_usable) => "ArrayBuffer",
            None => return Err(Message::refuse(vm, "Found invalid value in transferList.")),
        };
        if !listed.insert(item.as_object()) {
            return Err(Message::refuse(vm, &format!("Transfer list contains duplicate {class}")));
        }
    }
    Ok(())
}

struct Writer<'a> {
    vm: &'a Vm,
    tokens: Vec<Token>,
    /// One string may be copied any number of times.
    copied: Held,
    seen: FxHashMap<Object, usize>,
}

impl Writer<'_> {
    fn refuse(&self, value: &Value) -> Thrown {
        let source = value.as_object().and_then(|function| function.source_text());
        let shown = source.map_or_else(|| self.vm.describe(value), |source| source.to_string());
        Message::refuse(self.vm, &format!("{shown} could not be cloned."))
    }

    fn value(&mut self, value: &Value) -> Completion<()> {
        let token = match value.classify() {
            Type::Undefined => Token::Undefined,
            Type::Null => Token::Null,
            Type::Boolean(boolean) => Token::Boolean(boolean),
            Type::Number(number) => Token::Number(number),
            Type::BigInt(number) => Token::BigInt(Box::new((**number).clone())),
            Type::String(text) => text.into(),
            Type::Symbol(_) => return Err(self.refuse(value)),
            Type::Object(object) if let Some(&place) = self.seen.get(object) => Token::Again(place),
            Type::Object(object) => return self.object(object),
        };
        self.copied.add(token.size());
        self.tokens.push(token);
        self.vm.poll()
    }

    fn object(&mut self, object: &Object) -> Completion<()> {
        let (vm, value) = (self.vm, object.as_value());
        vm.poll()?;
        self.seen.insert(object.clone(), self.seen.len());
        if let Some(map) = object.payload::<Map>() {
            self.list(Token::Map, &map.iter().flat_map(<[Value; 2]>::from).collect::<Vec<_>>())
        } else if let Some(set) = object.payload::<Set>() {
            self.list(Token::Set, &set.iter().map(|(item, _)| item).collect::<Vec<_>>())
        } else if let Some(wrapper) = object.payload::<Wrapper>() {
            self.parts(Token::Wrapper, &[wrapper.primitive()])
        } else if let Some(date) = object.payload::<Date>() {
            self.parts(Token::Date(date.time()), &[])
        } else if let Some(regexp) = object.payload::<RegExp>() {
            self.parts(Token::RegExp, &[regexp.pattern().into(), regexp.flags().to_string().into()])
        } else if let Some(memory) = object.payload() {
            self.parts(memory_token(vm, memory)?, &[])
        } else if let Some(array) = object.as_typed_array() {
            let length = array.length().ok_or_else(|| Message::refuse(vm, DETACHED))?;
            let length = (!array.is_length_tracking()).then_some(length);
            let view = Token::View { of: Some(array.element_type), offset: array.byte_offset(), length };
            self.parts(view, &[array.buffer().into()])
        } else if let Some(view) = object.payload::<DataView>() {
            let token =
                Token::View { of: None, offset: view.span().offset, length: Some(view.span().length) };
            self.parts(token, &[view.buffer().into()])
        } else if object.is_error() {
            self.error(object)
        } else if Port::of(value).is_some() {
            Err(Message::refuse(
                vm,
                "Object that needs transfer was found in message but not listed in transferList",
            ))
        } else if let Some(parts) = marks::substitute(vm, value) {
            match parts.is_object() {
                true => self.parts(Token::Blob, &[parts]),
                false => Err(Message::refuse(vm, "Cannot clone object of unsupported type.")),
            }
        } else if object.is_callable() || (object.any_payload().is_some() && !is_environment(object)) {
            Err(self.refuse(value))
        } else {
            let length = object.is_array().then(|| vm.length_of_array_like(object)).transpose()?;
            self.tokens.push(length.map_or(Token::Object, |length| Token::Array { length }));
            vm.for_each_enumerable(
                object,
                |key| !key.is_symbol(),
                |key, value| {
                    self.value(&key.as_index().map_or_else(|| key.to_value(), Value::from))?;
                    self.value(&value)
                },
            )?;
            self.parts(Token::End, &[])
        }
    }

    fn parts(&mut self, token: Token, parts: &[Value]) -> Completion<()> {
        self.tokens.push(token);
        parts.iter().try_for_each(|part| self.value(part))
    }

    fn list(&mut self, token: Token, items: &[Value]) -> Completion<()> {
        self.parts(token, items)?;
        self.parts(Token::End, &[])
    }

    fn error(&mut self, error: &Object) -> Completion<()> {
        let vm = self.vm;
        let stack = Some(vm.get(error, key!("stack"))?)
            .filter(|stack| stack.as_string().is_some())
            .unwrap_or_default();
        if let Some((name, message)) = name_and_message(vm, error.as_value()) {
            return self.parts(Token::DomException, &[name.into(), message.into(), stack]);
        }
        let name = vm.to_string(&vm.get(error, key!("name"))?)?;
        let own = |key| error.ordinary_get_own(key).and_then(|property| property.value().cloned());
        let mut entries = vec!["stack".into(), stack];
        if let Some(message) = own(key!("message")) {
            entries.extend(["message".into(), vm.to_string(&message)?.into()]);
        }
        entries.extend(own(key!("cause")).into_iter().flat_map(|cause| ["cause".into(), cause]));
        let class = ERRORS.iter().position(|&(other, _)| name == *other).unwrap_or(0);
        self.list(Token::Error { class }, &entries)
    }
}

const DETACHED: &str = "An ArrayBuffer is detached and could not be cloned.";

/// Detaching empties a buffer's bytes for its views, so even one that is transferred is copied.
fn memory_token(vm: &Vm, memory: &ArrayBuffer) -> Completion<Token> {
    if memory.is_detached() {
        return Err(Message::refuse(vm, DETACHED));
    }
    let (mut bytes, length) = (memory.bytes.clone(), memory.bytes.len());
    if !memory.is_shared {
        let copy = Bytes::new(length, bytes.capacity())
            .ok_or_else(|| Message::refuse(vm, "Data cannot be cloned, out of memory."))?;
        copy.copy_from(0, &bytes, 0, length);
        bytes = Arc::new(copy);
    }
    Ok(Token::Memory { bytes, is_shared: memory.is_shared, is_resizable: memory.is_resizable })
}
