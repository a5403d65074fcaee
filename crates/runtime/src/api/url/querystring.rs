//! `node:querystring`.

use pancake_eval::{Attributes, Call, Completion, ErrorKind, Intrinsic, Key, Object, Type, Value, Vm, key};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::{decoded, text};
use crate::api::buffer::check_text_length;
use crate::api::class::export;
use crate::api::method;
use crate::errors::{lenient_option, throw_coded};

pub static MODULE: Intrinsic = Intrinsic::object(&[
    method("unescape", 2, unescape),
    method("escape", 1, escape),
    export("stringify", &STRINGIFY),
    export("encode", &STRINGIFY),
    export("parse", &PARSE),
    export("decode", &PARSE),
]);

pub(super) static STRINGIFY: Intrinsic = Intrinsic::function("stringify", 4, stringify);
pub(super) static PARSE: Intrinsic = Intrinsic::function("parse", 4, parse);

/// What `encodeURIComponent` escapes.
pub(super) const COMPONENT: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'!')
    .remove(b'~')
    .remove(b'*')
    .remove(b'\'')
    .remove(b'(')
    .remove(b')');

fn escape(vm: &Vm, call: Call) -> Completion<Value> {
    let text = String::from_utf16(&vm.to_string(call.arg(0))?.units().to_utf16());
    let text = text.map_err(|_| throw_coded(vm, ErrorKind::Uri, "ERR_INVALID_URI", "URI malformed"))?;
    let escaped = utf8_percent_encode(&text, COMPONENT).to_string();
    check_text_length(vm, escaped.len()).map(|()| escaped.into())
}

fn unescape(vm: &Vm, call: Call) -> Completion<Value> {
    Ok(decoded(&text(vm, call.arg(0))?).into())
}

/// What comes between pairs, and what comes inside one.
fn separators(vm: &Vm, call: Call) -> Completion<(String, String)> {
    let read =
        |value: &Value, default: &str| if value.to_boolean() { text(vm, value) } else { Ok(default.into()) };
    Ok((read(call.arg(1), "&")?, read(call.arg(2), "=")?))
}

/// The function in the options, or else the module's own, which programs may replace.
fn coder(vm: &Vm, call: Call, option: &Key, own: &Key) -> Completion<Value> {
    let given = lenient_option(vm, call.arg(3), option)?;
    if given.is_callable() { Ok(given) } else { vm.get(&vm.intrinsic(&MODULE), own) }
}

fn stringify(vm: &Vm, call: Call) -> Completion<Value> {
    let Some(object) = call.arg(0).as_object().filter(|object| !object.is_callable()) else {
        return Ok("".into());
    };
    let ((outer, inner), encoder) =
        (separators(vm, call)?, coder(vm, call, key!("encodeURIComponent"), key!("escape"))?);
    let encode = |value: &Value| {
        let plain = match value.classify() {
            Type::Number(number) if !number.is_finite() => "".into(),
            Type::Number(_) | Type::String(_) | Type::BigInt(_) | Type::Boolean(_) => {
                vm.to_string(value)?.into()
            }
            _ => "".into(),
        };
        text(vm, &vm.call(&encoder, &Value::UNDEFINED, &[plain])?)
    };
    let mut query = String::new();
    vm.for_each_enumerable(
        object,
        |key| !key.is_symbol(),
        |key, value| {
            let name = encode(&key.to_value())?;
            for value in if vm.is_array(&value)? { vm.iterable_to_list(&value)? } else { vec![value] } {
                let separator = if query.is_empty() { "" } else { &outer };
                query.extend([separator, &name, &inner, &encode(&value)?]);
                check_text_length(vm, query.len())?;
            }
            Ok(())
        },
    )?;
    Ok(query.into())
}

fn parse(vm: &Vm, call: Call) -> Completion<Value> {
    let result = Object::with_prototype(None);
    if call.arg(0).as_string().is_none() {
        return Ok(result.into());
    }
    let ((outer, inner), decoder) =
        (separators(vm, call)?, coder(vm, call, key!("decodeURIComponent"), key!("unescape"))?);
    let most = lenient_option(vm, call.arg(3), key!("maxKeys"))?
        .as_number()
        .map_or(1000, |most| if most > 0.0 { most as usize } else { usize::MAX });
    let is_custom = !decoder.as_object().is_some_and(|decoder| decoder.is_native(unescape));
    let decode = |part: &str| {
        let part = part.replace('+', "%20");
        let custom = (is_custom && !part.is_empty())
            .then(|| vm.attempt(vm.call(&decoder, &Value::UNDEFINED, &[part.as_str().into()])));
        Ok(custom.transpose()?.and_then(Result::ok).unwrap_or_else(|| decoded(&part).into()))
    };
    for pair in text(vm, call.arg(0))?.split(&outer).take(most).filter(|pair| !pair.is_empty()) {
        vm.poll()?;
        let (name, value) = pair.split_once(&inner).unwrap_or((pair, ""));
        let (key, value): (_, Value) = (vm.to_key(&decode(name)?)?, decode(value)?);
        match &result.peek(&key) {
            Some(list) if let Some(list) = list.as_object().and_then(|list| list.as_dense_array()) => {
                list.push(&value)
            }
            Some(first) => result.insert(&key, vm.new_array([first.clone(), value]), Attributes::ALL),
            None => vm.create_data_property(&result, &key, &value)?,
        }
    }
    Ok(result.into())
}
