//! `node:string_decoder`: text from bytes that arrive in pieces.

use std::cell::Cell;

use pancake_eval::{
    Call, Completion, Intrinsic, JsString, Member, Object, Payload, Value, Vm, key, trace_fields,
};

use super::buffer::{Encoding, require_data};
use super::class::{attach, attached, export};
use super::method;
use crate::errors::invalid_this;

pub static MODULE: Intrinsic = Intrinsic::object(&[export("StringDecoder", &STRING_DECODER)]);

static STRING_DECODER: Intrinsic = Intrinsic::constructor("StringDecoder", 1, construct, &PROTOTYPE);

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::object("constructor", &STRING_DECODER),
    method("write", 1, |vm, call| write(vm, call, false)),
    method("end", 1, |vm, call| write(vm, call, true)),
]);

pub struct StringDecoder {
    encoding: Encoding,
    /// The start of a character whose end has not come.
    held: Cell<Vec<u8>>,
}

trace_fields!(StringDecoder {});

impl Payload for StringDecoder {}

impl StringDecoder {
    pub fn new(encoding: Encoding) -> StringDecoder {
        StringDecoder { encoding, held: Cell::default() }
    }

    pub fn decode(&self, vm: &Vm, piece: &[u8], is_last: bool) -> Completion<JsString> {
        let mut bytes = self.held.take();
        bytes.extend_from_slice(piece);
        if !is_last {
            self.held.set(bytes.split_off(bytes.len() - self.unfinished(&bytes)));
        }
        self.encoding.decode(vm, &bytes)
    }

    /// How many bytes at the end wait for more.
    fn unfinished(&self, bytes: &[u8]) -> usize {
        match self.encoding {
            Encoding::Utf8 => {
                let lead = bytes.iter().rev().take(3).zip(1..).find(|&(byte, _)| byte & 0xc0 != 0x80);
                lead.filter(|&(byte, count)| (count + 1..=4).contains(&(byte.leading_ones() as usize)))
                    .map_or(0, |(_, count)| count)
            }
            Encoding::Utf16 => {
                let (units, odd) = bytes.as_chunks::<2>();
                odd.len() + if units.last().is_some_and(|[_, high]| high & 0xfc == 0xd8) { 2 } else { 0 }
            }
            Encoding::Base64 | Encoding::Base64Url => bytes.len() % 3,
            Encoding::Latin1 | Encoding::Ascii | Encoding::Hex => 0,
        }
    }
}

/// Old code inherits by calling it without `new`.
fn construct(vm: &Vm, call: Call) -> Completion<Value> {
    let decoder = match call.new_target() {
        Some(target) => Object::with_prototype(Some(&vm.prototype_from_constructor(target, &PROTOTYPE)?)),
        None => vm.to_object(call.this())?,
    };
    let encoding = Encoding::of(vm, call.arg(0))?;
    vm.set(&decoder, key!("encoding"), &encoding.name().into())?;
    attach(vm, &decoder, StringDecoder::new(encoding));
    Ok(decoder.into())
}

fn write(vm: &Vm, call: Call, is_last: bool) -> Completion<Value> {
    let state = attached::<StringDecoder>(vm, call.this());
    let decoder: &StringDecoder = state.payload().ok_or_else(|| invalid_this(vm, "StringDecoder"))?;
    let bytes = match call.arg(0).as_string() {
        Some(text) if is_last => return Ok(text.concat(vm, &decoder.decode(vm, &[], true)?)?.into()),
        Some(text) => return Ok(text.into()),
        None if is_last && call.arg(0).is_undefined() => Vec::new(),
        None => require_data(vm, "buf", call.arg(0), Encoding::Utf8)?,
    };
    Ok(decoder.decode(vm, &bytes, is_last)?.into())
}
