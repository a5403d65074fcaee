//! `TextEncoder` and `TextDecoder`: <https://encoding.spec.whatwg.org/#api>

use std::cell::Cell;

use encoding_rs::{Decoder, DecoderResult};
use pancake_builtins::binary::{Span, new_uint8_array};
use pancake_eval::{
    Call, Completion, ElementType, ErrorKind, Intrinsic, JsString, Member, Payload, Value, Vm, key,
    trace_fields,
};

use super::buffer::{Encoding, check_text_length, utf8};
use super::class::{Printer, getter, instance, printed_form, record};
use super::method;
use crate::errors::{invalid_type, option, require_this, throw_coded};

pub static TEXT_ENCODER: Intrinsic = Intrinsic::constructor(
    "TextEncoder",
    0,
    |vm, call| instance(vm, call, &ENCODER_PROTOTYPE, TextEncoder),
    &ENCODER_PROTOTYPE,
);

static ENCODER_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::object("constructor", &TEXT_ENCODER),
    getter("encoding", |_, _| Ok("utf-8".into())),
    method("encode", 0, encode),
    method("encodeInto", 2, encode_into),
    printed_form(|vm, call| Printer(vm, call).properties(&["encoding"])),
    Member::tag("TextEncoder"),
]);

pub static TEXT_DECODER: Intrinsic =
    Intrinsic::constructor("TextDecoder", 0, construct_decoder, &DECODER_PROTOTYPE);

static DECODER_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::object("constructor", &TEXT_DECODER),
    method("decode", 0, decode),
    getter("encoding", |vm, call| Ok(this(vm, call)?.name().into())),
    getter("fatal", |vm, call| Ok(this(vm, call)?.is_fatal.into())),
    getter("ignoreBOM", |vm, call| Ok(this(vm, call)?.keeps_mark.into())),
    printed_form(|vm, call| Printer(vm, call).class_with(&["encoding", "fatal", "ignoreBOM"], 0.0)),
    Member::tag("TextDecoder"),
]);

struct TextEncoder;

trace_fields!(TextEncoder {});

impl Payload for TextEncoder {}

fn encode(vm: &Vm, call: Call) -> Completion<Value> {
    let text = if call.arg(0).is_undefined() { JsString::empty() } else { vm.to_string(call.arg(0))? };
    new_uint8_array(vm, None, utf8(&text).as_bytes()).map(Value::from)
}

fn encode_into(vm: &Vm, call: Call) -> Completion<Value> {
    let text =
        call.arg(0).as_string().ok_or_else(|| invalid_type(vm, "src", "of type string", call.arg(0)))?;
    let array = call.arg(1).as_object().and_then(|array| array.as_typed_array());
    let target = array.filter(|array| array.element_type == ElementType::Uint8).map(Span::of_array);
    let target = target.ok_or_else(|| invalid_type(vm, "dest", "an instance of Uint8Array", call.arg(1)))?;
    // No more units than this can fit, and a pair that is cut here would not have.
    let text = text.slice(0..text.len().min(target.length + 1));
    let bytes = Encoding::Utf8.encode(&text);
    let bytes = Encoding::Utf8.fit(&bytes, target.length);
    target.write(bytes);
    let read = String::from_utf8_lossy(bytes).encode_utf16().count();
    Ok(record(vm, [("read", read.into()), ("written", bytes.len().into())]).into())
}

struct TextDecoder {
    encoding: &'static encoding_rs::Encoding,
    is_fatal: bool,
    keeps_mark: bool,
    /// There is one in the middle of a stream.
    decoder: Cell<Option<Box<Decoder>>>,
}

trace_fields!(TextDecoder {});

impl Payload for TextDecoder {}

impl TextDecoder {
    fn name(&self) -> String {
        self.encoding.name().to_ascii_lowercase()
    }

    fn start(&self) -> Box<Decoder> {
        Box::new(if self.keeps_mark {
            self.encoding.new_decoder_without_bom_handling()
        } else {
            self.encoding.new_decoder_with_bom_removal()
        })
    }
}

fn this<'a>(vm: &Vm, call: Call<'a>) -> Completion<&'a TextDecoder> {
    require_this(vm, call, "TextDecoder")
}

fn construct_decoder(vm: &Vm, call: Call) -> Completion<Value> {
    let label = if call.arg(0).is_undefined() { "utf-8".into() } else { vm.to_string(call.arg(0))? };
    let encoding =
        encoding_rs::Encoding::for_label_no_replacement(utf8(&label).as_bytes()).ok_or_else(|| {
            let message = format!("The \"{label}\" encoding is not supported");
            throw_coded(vm, ErrorKind::Range, "ERR_ENCODING_NOT_SUPPORTED", message)
        })?;
    let is_fatal = option(vm, call.arg(1), key!("fatal"))?.to_boolean();
    let keeps_mark = option(vm, call.arg(1), key!("ignoreBOM"))?.to_boolean();
    instance(
        vm,
        call,
        &DECODER_PROTOTYPE,
        TextDecoder { encoding, is_fatal, keeps_mark, decoder: Cell::new(None) },
    )
}

fn decode(vm: &Vm, call: Call) -> Completion<Value> {
    let (state, is_last) = (this(vm, call)?, !option(vm, call.arg(1), key!("stream"))?.to_boolean());
    let bytes = match Span::of(call.arg(0)) {
        Some(span) => check_text_length(vm, span.length).and_then(|()| span.to_vec(vm))?,
        None if call.arg(0).is_undefined() => Vec::new(),
        None => {
            let expected = "an instance of SharedArrayBuffer, ArrayBuffer or ArrayBufferView";
            return Err(invalid_type(vm, "input", expected, call.arg(0)));
        }
    };
    let mut decoder = state.decoder.take().unwrap_or_else(|| state.start());
    let mut text =
        String::with_capacity(decoder.max_utf8_buffer_length(bytes.len()).expect("the length was checked"));
    if !state.is_fatal {
        // There is room for all of it, and errors are replaced.
        let _ = decoder.decode_to_string(&bytes, &mut text, is_last);
    } else if decoder.decode_to_string_without_replacement(&bytes, &mut text, is_last).0
        != DecoderResult::InputEmpty
    {
        let message = format!("The encoded data was not valid for encoding {}", state.name());
        return Err(throw_coded(vm, ErrorKind::Type, "ERR_ENCODING_INVALID_ENCODED_DATA", message));
    }
    state.decoder.set((!is_last).then_some(decoder));
    Ok(text.into())
}
