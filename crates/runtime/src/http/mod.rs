//! `pancake:http`: the one HTTP/1.1 codec, under both the server and the client in `js/http/`.

mod decoder;
mod encoder;
mod fields;

use std::cell::{Cell, RefCell};

use pancake_builtins::binary::Span;
use pancake_eval::{
    Attributes, Call, Completion, ErrorKind, Field, Intrinsic, JsString, Key, MAX_STRING_LENGTH, Member,
    Object, Payload, Units, Value, Vm, key, trace_fields,
};

use self::decoder::{Decoder, Fault, Piece};
use crate::api::buffer::new_buffer;
use crate::api::method;
use crate::errors::{coded_error, invalid_type, require_this};

pub static BINDING: Intrinsic = Intrinsic::object(&[
    Member::string("METHODS", decoder::METHODS),
    method("createParser", 2, create_parser),
    method("rawFields", 1, fields::raw),
    method("mergedFields", 2, fields::merged),
    method("distinctFields", 1, fields::distinct),
    method("validateHeaderName", 2, encoder::validate_name),
    method("validateHeaderValue", 2, encoder::validate_value),
    method("validatePath", 1, encoder::validate_path),
    method("headerKey", 2, encoder::header_key),
    method("headerLines", 1, encoder::header_lines),
    method("requestHead", 6, encoder::request_head),
    method("responseHead", 7, encoder::response_head),
]);

static PARSER: Intrinsic = Intrinsic::object(&[
    method("feed", 1, feed),
    #[cfg(unix)]
    method("feedLent", 1, |vm, call| {
        let (parser, count) = (this(vm, call)?, vm.to_length(call.arg(0))? as usize);
        crate::net::with_lent_bytes(count, |bytes| {
            parser.decoder.borrow_mut().extend(bytes.len()).copy_from_slice(bytes)
        });
        Ok(Value::UNDEFINED)
    }),
    method("readHead", 1, read_head),
    Member::getter("kind", |vm, call| Ok(this(vm, call)?.kind.get())),
    Member::getter("text", |vm, call| Ok(this(vm, call)?.text.replace(&Value::UNDEFINED))),
    Member::getter("fields", |vm, call| Ok(this(vm, call)?.fields.replace(&Value::UNDEFINED))),
    method("readBody", 0, read_body),
    method("unread", 0, |vm, call| Ok(new_buffer(vm, this(vm, call)?.decoder.borrow().unread())?.into())),
    method("mayEnd", 0, |vm, call| Ok(this(vm, call)?.decoder.borrow().may_end().into())),
    method("error", 0, error),
]);

struct Parser {
    decoder: RefCell<Decoder>,
    fault: Cell<Option<Fault>>,
    /// The parts of the latest head. A record of them would be one more cell for each request.
    kind: Field,
    text: Field,
    fields: Field,
}

trace_fields!(Parser { kind, text, fields });

impl Payload for Parser {}

fn string(bytes: &[u8]) -> Value {
    JsString::from_units(Units::Latin1(bytes)).into()
}

/// The bytes of a string that is stored as such, or else none.
fn latin1(text: &Value) -> &[u8] {
    match text.as_string().map(JsString::units) {
        Some(Units::Latin1(bytes)) => bytes,
        _ => &[],
    }
}

fn this<'a>(vm: &Vm, call: Call<'a>) -> Completion<&'a Parser> {
    require_this(vm, call, "Parser")
}

fn create_parser(vm: &Vm, call: Call) -> Completion<Value> {
    let largest_head = (vm.to_length(call.arg(1))? as usize).min(MAX_STRING_LENGTH);
    let decoder = RefCell::new(Decoder::new(call.arg(0).to_boolean(), largest_head));
    let (kind, text, fields) = Default::default();
    let parser = Parser { decoder, fault: Cell::default(), kind, text, fields };
    Ok(Object::with_payload(Some(&vm.intrinsic(&PARSER)), parser).into())
}

fn feed(vm: &Vm, call: Call) -> Completion<Value> {
    let span = Span::of_view(call.arg(0))
        .ok_or_else(|| invalid_type(vm, "chunk", "an instance of Buffer or Uint8Array", call.arg(0)))?;
    span.bytes.read(span.offset, this(vm, call)?.decoder.borrow_mut().extend(span.length));
    Ok(Value::UNDEFINED)
}

impl Parser {
    fn fail(&self, fault: Fault) -> Completion<Value> {
        self.fault.set(Some(fault));
        Ok(Value::NULL)
    }
}

fn read_head(vm: &Vm, call: Call) -> Completion<Value> {
    let parser = this(vm, call)?;
    let mut decoder = parser.decoder.borrow_mut();
    let head = match decoder.head(latin1(call.arg(0))) {
        Ok(Some(head)) => head,
        Ok(None) => return Ok((!decoder.unread().is_empty()).into()),
        Err(fault) => return parser.fail(fault),
    };
    let facts = &head.facts;
    // The same bits are named in js/http/incoming.js.
    let bits = [
        head.minor_version == 1,
        head.has_body,
        facts.keeps_alive,
        facts.is_upgrade,
        facts.has_host,
        facts.has_expectation,
    ];
    let flags = bits.iter().rfold(0, |flags, &bit| flags << 1 | i32::from(bit));
    let kind = match head.method {
        "" => i32::from(head.status).into(),
        "GET" => key!("GET").to_value(),
        method => Key::from(method).to_value(),
    };
    parser.kind.set(&kind);
    parser.text.set(&string(head.text));
    parser.fields.set(&string(head.fields));
    decoder.relax();
    Ok(flags.into())
}

fn read_body(vm: &Vm, call: Call) -> Completion<Value> {
    let parser = this(vm, call)?;
    let mut decoder = parser.decoder.borrow_mut();
    match decoder.body() {
        Ok(None) => Ok(Value::UNDEFINED),
        Ok(Some(Piece::Bytes(bytes))) => new_buffer(vm, bytes).map(Value::from),
        Ok(Some(Piece::End(trailers))) => {
            let trailers = string(trailers);
            decoder.relax();
            Ok(trailers)
        }
        Err(fault) => parser.fail(fault),
    }
}

fn error(vm: &Vm, call: Call) -> Completion<Value> {
    let parser = this(vm, call)?;
    let fault = parser.fault.get();
    let Fault(code, reason) = fault.unwrap_or(Fault("INVALID_EOF_STATE", "Invalid EOF state"));
    let error = coded_error(vm, ErrorKind::Error, &format!("HPE_{code}"), format!("Parse Error: {reason}"));
    error.insert(key!("reason"), reason, Attributes::ALL);
    if fault.is_some() {
        error.insert(key!("rawPacket"), new_buffer(vm, parser.decoder.borrow().latest())?, Attributes::ALL);
    }
    Ok(error.into())
}
