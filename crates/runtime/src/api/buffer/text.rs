//! The methods of a `Buffer` that read and write text.

use pancake_builtins::binary::Span;
use pancake_eval::{Attributes, Call, Completion, ErrorKind, Intrinsic, JsString, Member, Value, Vm, key};

use super::{ANY, Encoding, MODULE, index_or, new_buffer, part, require_bytes, this};
use crate::api::class::{Printer, export, printed_form};
use crate::api::method;
use crate::errors::{invalid_type, throw_coded};

/// Undocumented, but packages use them for speed.
macro_rules! shortcuts {
    ($($name:literal => $encoding:ident),*) => {
        Member::group(&[$(
            method(concat!($name, "Slice"), 0, |vm, call| decode(vm, call, Encoding::$encoding, 0)),
            method(concat!($name, "Write"), 1, |vm, call| encode(vm, call, Encoding::$encoding, 3)),
        )*])
    };
}

pub const METHODS: &[Member] = &[
    shortcuts!("ascii" => Ascii, "base64" => Base64, "base64url" => Base64Url, "latin1" => Latin1),
    shortcuts!("hex" => Hex, "ucs2" => Utf16, "utf8" => Utf8),
    export("toString", &TO_STRING),
    export("toLocaleString", &TO_STRING),
    method("write", 4, write),
    method("inspect", 2, inspect),
    printed_form(inspect),
];

static TO_STRING: Intrinsic =
    Intrinsic::function("toString", 3, |vm, call| decode(vm, call, Encoding::of(vm, call.arg(0))?, 1));

/// The start and the end are the arguments from `first` on.
fn decode(vm: &Vm, call: Call, encoding: Encoding, first: usize) -> Completion<Value> {
    let (start, end) = (vm.to_integer(call.arg(first))? as usize, call.arg(first + 1));
    let end = if end.is_undefined() { ANY } else { vm.to_integer(end)? as usize };
    Ok(encoding.decode(vm, &part(this(vm, call)?, start, end).to_vec(vm)?)?.into())
}

/// `write(string, offset, length, encoding)`, where the encoding may come early.
fn write(vm: &Vm, call: Call) -> Completion<Value> {
    let encoding_at = (1..3).find(|&at| call.arg(at).as_string().is_some()).unwrap_or(3);
    encode(vm, call, Encoding::of(vm, call.arg(encoding_at))?, encoding_at)
}

/// Only the first `count` arguments are read.
fn encode(vm: &Vm, call: Call, encoding: Encoding, count: usize) -> Completion<Value> {
    let (target, absent) = (this(vm, call)?, Value::UNDEFINED);
    let bound = |at| if at < count { call.arg(at) } else { &absent };
    let start = index_or(vm, "offset", bound(1), target.length, 0)?;
    let target = part(target, start, start + index_or(vm, "length", bound(2), target.length, ANY)?);
    let refuse = || throw_coded(vm, ErrorKind::Type, "ERR_INVALID_ARG_TYPE", "argument must be a string");
    let bytes = encoding.encode(call.arg(0).as_string().ok_or_else(refuse)?);
    let bytes = encoding.fit(&bytes, target.length);
    target.write(bytes);
    Ok(bytes.len().into())
}

pub fn byte_length(vm: &Vm, call: Call) -> Completion<Value> {
    let Some(text) = call.arg(0).as_string() else {
        let refuse = || {
            invalid_type(vm, "string", "of type string or an instance of Buffer or ArrayBuffer", call.arg(0))
        };
        return Ok(Span::of(call.arg(0)).ok_or_else(refuse)?.length.into());
    };
    let length = match Encoding::named(call.arg(1)).unwrap_or(Encoding::Utf8) {
        // Node assumes that these are well formed.
        Encoding::Hex => text.len() / 2,
        Encoding::Base64 | Encoding::Base64Url => {
            let padding =
                text.units().iter().rev().take(2).take_while(|&unit| unit == u16::from(b'=')).count();
            (text.len() - padding) * 3 / 4
        }
        encoding => encoding.encode(text).len(),
    };
    Ok(length.into())
}

pub fn transcode(vm: &Vm, call: Call) -> Completion<Value> {
    let is_text = |encoding: &Encoding| {
        matches!(encoding, Encoding::Utf8 | Encoding::Utf16 | Encoding::Latin1 | Encoding::Ascii)
    };
    let source = require_bytes(vm, "source", call.arg(0))?.to_vec(vm)?;
    let [Some(from), Some(to)] = [1, 2].map(|at| Encoding::named(call.arg(at)).filter(is_text)) else {
        let message = "Unable to transcode Buffer [U_ILLEGAL_ARGUMENT_ERROR]";
        return Err(throw_coded(vm, ErrorKind::Error, "U_ILLEGAL_ARGUMENT_ERROR", message));
    };
    let mut text = from.decode(vm, &source)?;
    if matches!(to, Encoding::Ascii | Encoding::Latin1) {
        let last = if to == Encoding::Ascii { '\x7f' } else { '\u{ff}' };
        text = JsString::from(text.to_string().replace(|letter| letter > last, "?").as_str());
    }
    new_buffer(vm, &to.encode(&text)).map(Value::from)
}

fn inspect(vm: &Vm, call: Call) -> Completion<Value> {
    let most = vm.to_number(&vm.get(&vm.intrinsic(&MODULE), key!("INSPECT_MAX_BYTES"))?)? as usize;
    let (span, printer) = (this(vm, call)?, Printer(vm, call));
    let bytes: Vec<_> = part(span, 0, most).to_vec(vm)?.iter().map(|byte| format!("{byte:02x}")).collect();
    let mut text = bytes.join(" ");
    if let rest @ 1.. = span.length - bytes.len() {
        text += &format!(" ... {rest} more byte{}", if rest > 1 { "s" } else { "" });
    }
    let buffer = vm.to_object(call.this())?;
    for key in buffer.named_keys() {
        if let Some(property) = buffer.ordinary_get_own(&key).filter(|it| it.attributes.is_enumerable()) {
            let single = vm.new_object();
            single.insert(&key, property.value().cloned().unwrap_or_default(), Attributes::ALL);
            let shown = printer.show(single.as_value(), 1.0)?;
            text += if text.is_empty() { "" } else { ", " };
            text += shown.strip_prefix('{').and_then(|inner| inner.strip_suffix('}')).unwrap_or("...").trim();
        }
    }
    Ok(format!("<{} {text}>", printer.class_name()).into())
}
