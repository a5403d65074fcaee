//! The head of a message to send: its headers checked, and those added that frame its body.
//!
//! No text of a program's reaches a head unchecked, so none can add a line to it.

use std::cell::RefCell;
use std::time::{Duration, SystemTime};

use pancake_eval::{Call, Completion, ErrorKind, JsString, Thrown, Units, Value, Vm, key};

use super::decoder::items;
use super::fields::lowercase_key;
use super::{latin1, string};
use crate::State;
use crate::api::headers::is_token;
use crate::errors::{invalid_value, throw_coded};

// What a message asks of its head. The same bits are named in js/http/outgoing.js.
const SENDS_DATE: i32 = 1;
const KEEPS_ALIVE: i32 = 2;
const MAY_CHUNK: i32 = 4;
const HAS_BODY: i32 = 8;
/// Each value of the headers is a pair of the name as given and the value.
const HAS_PAIRS: i32 = 16;
// The headers that are not to be added, since the program gave them or removed them.
const NO_CONNECTION: i32 = 32;
const NO_LENGTH: i32 = 64;
const NO_CODING: i32 = 128;
// What is found out.
const IS_CHUNKED: i32 = 256;
const EXPECTS: i32 = 512;

fn require_token<'a>(vm: &Vm, label: &str, text: &'a Value) -> Completion<&'a [u8]> {
    match latin1(text) {
        bytes if is_token(bytes) => Ok(bytes),
        _ => {
            let message = format!("{label} must be a valid HTTP token [\"{}\"]", vm.to_string(text)?);
            Err(throw_coded(vm, ErrorKind::Type, "ERR_INVALID_HTTP_TOKEN", message))
        }
    }
}

/// The text in storage of one byte a character, if it fits. A slice of a wide string may.
fn narrowed(text: JsString) -> Value {
    match text.units() {
        Units::Latin1(_) => text.into(),
        wide => JsString::from_units(wide).into(),
    }
}

fn name_of(name: &Value) -> Value {
    name.as_string().map_or_else(|| name.clone(), |text| narrowed(text.clone()))
}

/// The text, unless it has a control character or one past U+00FF.
fn printable(vm: &Vm, value: &Value) -> Completion<Option<Value>> {
    let text = narrowed(vm.to_string(value)?);
    let is_printable = matches!(text.as_string().map(JsString::units), Some(Units::Latin1(bytes))
        if bytes.iter().all(|&byte| byte == b'\t' || !byte.is_ascii_control()));
    Ok(is_printable.then_some(text))
}

#[cold]
fn invalid_character(vm: &Vm, place: &str) -> Thrown {
    throw_coded(vm, ErrorKind::Type, "ERR_INVALID_CHAR", format!("Invalid character in {place}"))
}

fn require_value(vm: &Vm, name: &Value, value: &Value) -> Completion<Value> {
    if value.is_undefined() {
        let message = format!("Invalid value \"undefined\" for header \"{}\"", vm.to_string(name)?);
        return Err(throw_coded(vm, ErrorKind::Type, "ERR_HTTP_INVALID_HEADER_VALUE", message));
    }
    match printable(vm, value)? {
        Some(text) => Ok(text),
        None => Err(invalid_character(vm, &format!("header content [\"{}\"]", vm.to_string(name)?))),
    }
}

pub fn validate_name(vm: &Vm, call: Call) -> Completion<Value> {
    let label = call.arg(1).as_string().map_or_else(|| "Header name".into(), ToString::to_string);
    require_token(vm, &label, &name_of(call.arg(0))).map(|_| Value::UNDEFINED)
}

pub fn validate_value(vm: &Vm, call: Call) -> Completion<Value> {
    require_value(vm, call.arg(0), call.arg(1)).map(|_| Value::UNDEFINED)
}

/// Checks both, and gives the name in lower case.
pub fn header_key(vm: &Vm, call: Call) -> Completion<Value> {
    let key = lowercase_key(require_token(vm, "Header name", &name_of(call.arg(0)))?);
    require_value(vm, call.arg(0), call.arg(1)).map(|_| key.to_value())
}

fn require_path(vm: &Vm, path: &Value) -> Completion<Value> {
    let is_escaped = |path: &Value| !latin1(path).iter().any(|byte| matches!(byte, b' ' | b'\t'));
    printable(vm, path)?.filter(is_escaped).ok_or_else(|| {
        let message = "Request path contains unescaped characters";
        throw_coded(vm, ErrorKind::Type, "ERR_UNESCAPED_CHARACTERS", message)
    })
}

pub fn validate_path(vm: &Vm, call: Call) -> Completion<Value> {
    require_path(vm, call.arg(0))
}

struct Encoder<'a> {
    vm: &'a Vm,
    text: Vec<u8>,
    flags: i32,
    has_length: bool,
    has_coding: bool,
    has_trailer: bool,
    has_hint: bool,
}

impl Encoder<'_> {
    fn new(vm: &Vm, flags: i32) -> Encoder<'_> {
        let text = Vec::with_capacity(256);
        Encoder { vm, text, flags, has_length: false, has_coding: false, has_trailer: false, has_hint: false }
    }

    #[inline]
    fn push<const N: usize>(&mut self, parts: [&[u8]; N]) {
        parts.iter().for_each(|part| self.text.extend_from_slice(part));
    }

    fn has(&self, flag: i32) -> bool {
        self.flags & flag != 0
    }

    fn set(&mut self, flag: i32, on: bool) {
        self.flags = if on { self.flags | flag } else { self.flags & !flag };
    }

    /// Takes an object, a list of pairs, or a list of names and values in turn.
    fn headers(&mut self, headers: &Value) -> Completion<()> {
        let (vm, Some(object)) = (self.vm, headers.as_object()) else { return Ok(()) };
        if object.is_array() {
            let list = vm.list_from_array_like(headers)?;
            return match list.as_chunks() {
                _ if list.first().is_some_and(Value::is_object) => {
                    list.iter().try_for_each(|it| self.pair(it))
                }
                (pairs, []) => pairs.iter().try_for_each(|[name, value]| self.header(name, value)),
                _ => Err(invalid_value(vm, "headers", "is invalid", headers)),
            };
        }
        for key in vm.enumerable_own_keys(object)? {
            let value = vm.get(object, &key)?;
            if self.has(HAS_PAIRS) { self.pair(&value)? } else { self.header(&key.to_value(), &value)? }
        }
        Ok(())
    }

    fn pair(&mut self, pair: &Value) -> Completion<()> {
        let vm = self.vm;
        self.header(&vm.get_from_value(pair, &0u32.into())?, &vm.get_from_value(pair, &1u32.into())?)
    }

    fn header(&mut self, name: &Value, value: &Value) -> Completion<()> {
        let (vm, name) = (self.vm, name_of(name));
        let is_cookie = require_token(vm, "Header name", &name)?.eq_ignore_ascii_case(b"cookie");
        match value.as_object().filter(|list| list.is_array()) {
            None => self.line(&name, value),
            Some(_) if is_cookie => self.line(&name, &vm.call_method(value, key!("join"), &["; ".into()])?),
            Some(_) => vm.list_from_array_like(value)?.iter().try_for_each(|item| self.line(&name, item)),
        }
    }

    fn line(&mut self, name: &Value, value: &Value) -> Completion<()> {
        let value = require_value(self.vm, name, value)?;
        let (name, value) = (latin1(name), latin1(&value));
        self.vm.check_string_length((self.text.len() + name.len() + value.len() + 1024) as u64)?;
        self.push([name, b": ", value, b"\r\n"]);
        let is = |known: &str| name.eq_ignore_ascii_case(known.as_bytes());
        let says = |word: &str| items(value).any(|item| item.eq_ignore_ascii_case(word.as_bytes()));
        if is("connection") {
            self.set(KEEPS_ALIVE, !says("close"));
            self.flags |= NO_CONNECTION;
        } else if is("transfer-encoding") {
            self.has_coding = true;
            self.set(IS_CHUNKED, says("chunked"));
        } else if is("date") {
            self.set(SENDS_DATE, false);
        } else if is("expect") {
            self.flags |= EXPECTS;
        }
        self.has_length |= is("content-length");
        self.has_trailer |= is("trailer");
        self.has_hint |= is("keep-alive");
        Ok(())
    }

    fn date(&mut self) {
        thread_local!(static LATEST: RefCell<(u64, String)> = const { RefCell::new((u64::MAX, String::new())) });
        let second = State::of(self.vm).clock.wall_time().as_secs();
        LATEST.with_borrow_mut(|latest| {
            if latest.0 != second {
                // The format ends with the year 9999.
                let time = SystemTime::UNIX_EPOCH + Duration::from_secs(second.min(253_402_300_799));
                *latest = (second, httpdate::fmt_http_date(time));
            }
            self.push([b"Date: ", latest.1.as_bytes(), b"\r\n"]);
        });
    }

    /// Adds what the program left out, and stores the outcome in `message._framing`.
    fn finish(
        mut self,
        message: &Value,
        length: &Value,
        hint: &[u8],
        is_response: bool,
    ) -> Completion<Value> {
        if self.has(SENDS_DATE) {
            self.date();
        }
        let is_framed = self.has_length || self.has_coding;
        let must_frame = !is_framed && self.has(HAS_BODY) && self.has(MAY_CHUNK);
        let length = length.as_number().filter(|_| must_frame && !self.has_trailer && !self.has(NO_LENGTH));
        let adds_coding = must_frame && length.is_none() && !self.has(NO_CODING);
        let has_end = self.has_length || self.has(IS_CHUNKED) || length.is_some() || adds_coding;
        if is_response && self.has(HAS_BODY) && !has_end {
            self.set(KEEPS_ALIVE, false);
        }
        match (self.has(NO_CONNECTION), self.has(KEEPS_ALIVE)) {
            (true, _) => {}
            (_, true) => self.push([b"Connection: keep-alive\r\n", if self.has_hint { b"" } else { hint }]),
            (_, false) => self.push([b"Connection: close\r\n"]),
        }
        if let Some(length) = length {
            self.push([b"Content-Length: ", itoa::Buffer::new().format(length as u64).as_bytes(), b"\r\n"]);
        } else if adds_coding {
            self.push([b"Transfer-Encoding: chunked\r\n"]);
            self.flags |= IS_CHUNKED;
        }
        if self.has_trailer && !self.has(IS_CHUNKED) {
            let message = "Trailers are invalid with this transfer encoding";
            return Err(throw_coded(self.vm, ErrorKind::Error, "ERR_HTTP_TRAILER_INVALID", message));
        }
        self.push([b"\r\n"]);
        self.vm.set(&self.vm.to_object(message)?, key!("_framing"), &self.flags.into())?;
        Ok(string(&self.text))
    }
}

/// `(message, flags, headers, length, status, reason, hint)`
pub fn response_head(vm: &Vm, call: Call) -> Completion<Value> {
    let mut encoder = Encoder::new(vm, vm.to_int32(call.arg(1))?);
    let status = vm.to_int32(call.arg(4))?;
    let reason = printable(vm, call.arg(5))?.ok_or_else(|| invalid_character(vm, "statusMessage"))?;
    encoder.push([
        b"HTTP/1.1 ",
        itoa::Buffer::new().format(status).as_bytes(),
        b" ",
        latin1(&reason),
        b"\r\n",
    ]);
    encoder.headers(call.arg(2))?;
    if matches!(status, 204 | 304) && encoder.has(IS_CHUNKED) {
        // Peers disagree on whether a last chunk follows.
        encoder.set(KEEPS_ALIVE, false);
    }
    encoder.finish(call.arg(0), call.arg(3), latin1(call.arg(6)), true)
}

/// `(message, flags, headers, length, method, path)`
pub fn request_head(vm: &Vm, call: Call) -> Completion<Value> {
    let mut encoder = Encoder::new(vm, vm.to_int32(call.arg(1))?);
    let (method, path) = (name_of(call.arg(4)), require_path(vm, call.arg(5))?);
    encoder.push([require_token(vm, "Method", &method)?, b" ", latin1(&path), b" HTTP/1.1\r\n"]);
    encoder.headers(call.arg(2))?;
    encoder.finish(call.arg(0), call.arg(3), b"", false)
}

/// Lines for trailers, or for an interim response.
pub fn header_lines(vm: &Vm, call: Call) -> Completion<Value> {
    let mut encoder = Encoder::new(vm, 0);
    encoder.headers(call.arg(0)).map(|()| string(&encoder.text))
}
