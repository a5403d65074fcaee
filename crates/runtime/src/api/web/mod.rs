//! The web's globals that live in the JavaScript layer, and `pancake:web`, the parsing that they need.

mod multipart;

use data_url::DataUrl;
use data_url::mime::Mime;
use pancake_eval::{Call, Completion, Intrinsic, Member, Value, Vm};

use super::buffer::{Encoding, new_buffer, require_data};
use super::checks::text;
use super::class::record;
use super::{headers, method};
use crate::modules::layer::lazy;

pub static GLOBALS: &[Member] = &[
    lazy!("Blob" from "web/blob"),
    lazy!("File" from "web/blob"),
    lazy!(pub "navigator" from "navigator"),
    lazy!("Navigator" from "navigator"),
    lazy!("FormData" from "web/form_data"),
    lazy!("ReadableStream" from "web/readable"),
    lazy!("ReadableStreamDefaultReader" from "web/readable"),
    lazy!("ReadableStreamBYOBReader" from "web/readable"),
    lazy!("ReadableStreamDefaultController" from "web/source"),
    lazy!("ReadableByteStreamController" from "web/byte_source"),
    lazy!("ReadableStreamBYOBRequest" from "web/byte_source"),
    lazy!("WritableStream" from "web/writable"),
    lazy!("WritableStreamDefaultController" from "web/writable"),
    lazy!("WritableStreamDefaultWriter" from "web/writable"),
    lazy!("TransformStream" from "web/transform"),
    lazy!("TransformStreamDefaultController" from "web/transform"),
    lazy!("ByteLengthQueuingStrategy" from "web/queuing"),
    lazy!("CountQueuingStrategy" from "web/queuing"),
    lazy!("TextEncoderStream" from "web/codecs"),
    lazy!("TextDecoderStream" from "web/codecs"),
    lazy!("CompressionStream" from "web/codecs"),
    lazy!("DecompressionStream" from "web/codecs"),
    #[cfg(feature = "network")]
    lazy!(pub "fetch" from "fetch/index"),
    #[cfg(feature = "network")]
    lazy!("Request" from "fetch/request"),
    #[cfg(feature = "network")]
    lazy!("Response" from "fetch/response"),
];

pub static BINDING: Intrinsic = Intrinsic::object(&[
    Member::group(headers::INTERNALS),
    method("parseMediaType", 1, parse_media_type),
    method("readDataUrl", 1, read_data_url),
    method("splitMultipart", 2, split_multipart),
]);

fn optional(text: Option<&str>) -> Value {
    text.map(Value::from).unwrap_or_default()
}

fn parse_media_type(vm: &Vm, call: Call) -> Completion<Value> {
    let Ok(mime) = text(vm, call, 0)?.parse::<Mime>() else { return Ok(Value::UNDEFINED) };
    let (essence, boundary) =
        (format!("{}/{}", mime.type_, mime.subtype), optional(mime.get_parameter("boundary")));
    Ok(record(vm, [("text", mime.to_string().into()), ("essence", essence.into()), ("boundary", boundary)])
        .into())
}

fn read_data_url(vm: &Vm, call: Call) -> Completion<Value> {
    let read = |url: DataUrl| Some((url.mime_type().to_string(), url.decode_to_vec().ok()?.0));
    let Some((kind, bytes)) = DataUrl::process(&text(vm, call, 0)?).ok().and_then(read) else {
        return Ok(Value::UNDEFINED);
    };
    Ok(record(vm, [("type", kind.into()), ("bytes", new_buffer(vm, &bytes)?.into())]).into())
}

fn split_multipart(vm: &Vm, call: Call) -> Completion<Value> {
    let bytes = require_data(vm, "body", call.arg(0), Encoding::Utf8)?;
    let Some(parts) = multipart::split(&bytes, &text(vm, call, 1)?) else { return Ok(Value::UNDEFINED) };
    let parts = parts.into_iter().map(|part| {
        let (filename, kind) = (optional(part.filename.as_deref()), optional(part.media_type.as_deref()));
        let body = new_buffer(vm, part.body)?.into();
        Ok(record(vm, [("name", part.name.into()), ("filename", filename), ("type", kind), ("body", body)])
            .into())
    });
    Ok(vm.new_array(parts.collect::<Completion<Vec<Value>>>()?).into())
}
