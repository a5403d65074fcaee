//! `pancake:zlib`: codecs that work a step at a time, here or on the thread pool.
//!
//! A step makes no more than the room it is given, so the caller decides how much memory is used.

mod brotli;
mod deflate;

use std::sync::{Arc, Mutex};

use pancake_builtins::binary::Span;
use pancake_eval::{
    Attributes, Call, Completion, ErrorKind, Held, Intrinsic, Object, Payload, Value, Vm, key, trace_fields,
};

use super::buffer::{Encoding, new_buffer, require_data};
use super::checks::text;
use super::class::record;
use super::method;
use crate::EventLoop;
use crate::errors::{require_integer, require_this, throw_coded, unsupported};
use crate::sync::lock;

pub static BINDING: Intrinsic = Intrinsic::object(&[method("create", 3, create), method("crc32", 1, crc32)]);

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    method("give", 1, |vm, call| {
        let input = require_data(vm, "buffer", call.arg(0), Encoding::Utf8)?;
        with_job(vm, call, |job| {
            job.held.set(TYPICAL_SIZE + input.len());
            (job.input, job.position) = (input, 0);
        })
    }),
    method("step", 2, |vm, call| {
        let (flush, room) = step_arguments(call);
        let step = run(&this(vm, call)?.job, flush, room);
        step.into_value(vm)
    }),
    method("start", 3, start),
    method("setLevel", 1, |vm, call| {
        with_job(vm, call, |job| job.engine.set_level(call.arg(0).as_int().unwrap_or(-1)))
    }),
    method("close", 0, |vm, call| {
        // If the pool is using it, the collector frees it later.
        drop(this(vm, call)?.job.try_lock().map(|mut job| job.take()));
        Ok(Value::UNDEFINED)
    }),
]);

struct Fault {
    code: String,
    errno: i32,
    message: String,
}

impl Fault {
    fn new(code: &str, errno: i32, message: &str) -> Fault {
        Fault { code: code.into(), errno, message: message.into() }
    }

    fn truncated() -> Fault {
        Fault::new("Z_BUF_ERROR", -5, "unexpected end of file")
    }
}

/// The input that is left, and the output so far.
struct Buffers<'a> {
    input: &'a [u8],
    output: &'a mut [u8],
    written: usize,
}

trait Engine: Send {
    /// Works until the input is used or the output is full. It says whether the compressed data is over.
    fn work(&mut self, buffers: &mut Buffers, flush: i32) -> Result<bool, Fault>;

    fn set_level(&mut self, _level: i32) {}
}

struct Job {
    engine: Box<dyn Engine>,
    input: Vec<u8>,
    position: usize,
    held: Held,
}

#[derive(Default)]
struct Step {
    output: Vec<u8>,
    used: usize,
    has_more: bool,
    has_leftover: bool,
    fault: Option<Fault>,
}

/// Most results are small, so the output starts at this size and doubles.
const FIRST_ROOM: usize = 4096;

fn run(job: &Mutex<Option<Job>>, flush: i32, room: usize) -> Step {
    let (mut job, mut step) = (lock(job), Step::default());
    let Some(job) = job.as_mut() else { return step };
    loop {
        let (input, written) = (&job.input[job.position..], step.output.len());
        step.output.resize((written * 2).max(FIRST_ROOM).min(room), 0);
        let mut buffers = Buffers { input, output: &mut step.output, written };
        let outcome = job.engine.work(&mut buffers, flush);
        let (left, written) = (buffers.input.len(), buffers.written);
        step.used += input.len() - left;
        job.position += input.len() - left;
        step.has_more = written == step.output.len() && matches!(outcome, Ok(false));
        step.has_leftover = left > 0 && matches!(outcome, Ok(true));
        step.output.truncate(written);
        if !step.has_more || written == room {
            return Step { fault: outcome.err(), ..step };
        }
    }
}

impl Step {
    fn into_value(self, vm: &Vm) -> Completion<Value> {
        let error = self.fault.map(|Fault { code, errno, message }| {
            let error = vm.new_error(ErrorKind::Error, message);
            error.insert(key!("errno"), errno, Attributes::ALL);
            error.insert(key!("code"), code, Attributes::ALL);
            error.into()
        });
        let fields = [
            ("output", new_buffer(vm, &self.output)?.into()),
            ("used", self.used.into()),
            ("hasMore", self.has_more.into()),
            ("hasLeftover", self.has_leftover.into()),
            ("error", error.unwrap_or_default()),
        ];
        Ok(record(vm, fields).into())
    }
}

struct Codec {
    /// `None` once it is closed.
    job: Arc<Mutex<Option<Job>>>,
    cause: &'static str,
}

trace_fields!(Codec {});

impl Payload for Codec {}

fn this<'a>(vm: &Vm, call: Call<'a>) -> Completion<&'a Codec> {
    require_this(vm, call, "Zlib")
}

fn with_job(vm: &Vm, call: Call, change: impl FnOnce(&mut Job)) -> Completion<Value> {
    if let Some(job) = lock(&this(vm, call)?.job).as_mut() {
        change(job);
    }
    Ok(Value::UNDEFINED)
}

fn step_arguments(call: Call) -> (i32, usize) {
    (call.arg(0).as_int().unwrap_or(0), call.arg(1).as_number().map_or(1, |room| (room as usize).max(1)))
}

fn start(vm: &Vm, call: Call) -> Completion<Value> {
    let (codec, (flush, room), callback) = (this(vm, call)?, step_arguments(call), call.arg(2).clone());
    let job = codec.job.clone();
    let done =
        move |vm: &Vm, step: Step| vm.call(&callback, &Value::UNDEFINED, &[step.into_value(vm)?]).map(drop);
    EventLoop::of(vm).start_operation(vm, codec.cause, None, move || run(&job, flush, room), done)?;
    Ok(Value::UNDEFINED)
}

/// About what an open codec holds.
const TYPICAL_SIZE: usize = 128 << 10;

fn create(vm: &Vm, call: Call) -> Completion<Value> {
    use deflate::{Wrapping, compressor, decompressor};
    let settings: Vec<_> = vm.list_from_array_like(call.arg(1))?.iter().map(Value::as_number).collect();
    let dictionary = Span::of_view(call.arg(2)).map_or(Ok(Vec::new()), |span| span.to_vec(vm))?;
    let (cause, engine) = match text(vm, call, 0)?.as_str() {
        "Deflate" => ("zlib.deflate", compressor(Wrapping::Zlib, &settings, &dictionary)),
        "DeflateRaw" => ("zlib.deflateRaw", compressor(Wrapping::Raw, &settings, &dictionary)),
        "Gzip" => ("zlib.gzip", compressor(Wrapping::Gzip, &settings, &dictionary)),
        "Inflate" => ("zlib.inflate", decompressor(Wrapping::Zlib, &settings, dictionary)),
        "InflateRaw" => ("zlib.inflateRaw", decompressor(Wrapping::Raw, &settings, dictionary)),
        "Gunzip" => ("zlib.gunzip", decompressor(Wrapping::Gzip, &settings, dictionary)),
        "Unzip" => ("zlib.unzip", decompressor(Wrapping::Either, &settings, dictionary)),
        _ if !dictionary.is_empty() => return Err(unsupported(vm, "dictionaries for Brotli")),
        "BrotliCompress" => {
            vm.check_size(brotli::window_size(&settings))?;
            ("zlib.brotliCompress", brotli::compressor(&settings))
        }
        _ => ("zlib.brotliDecompress", brotli::decompressor(&settings)),
    };
    let engine = engine.ok_or_else(|| {
        throw_coded(vm, ErrorKind::Error, "ERR_ZLIB_INITIALIZATION_FAILED", "Initialization failed")
    })?;

    let job = Arc::new(Mutex::new(Some(Job {
        engine,
        input: Vec::new(),
        position: 0,
        held: Held::new(TYPICAL_SIZE),
    })));
    Ok(Object::with_payload(Some(&vm.intrinsic(&PROTOTYPE)), Codec { job, cause }).into())
}

fn crc32(vm: &Vm, call: Call) -> Completion<Value> {
    let bytes = require_data(vm, "data", call.arg(0), Encoding::Utf8)?;
    let start = match call.arg(1) {
        start if start.is_undefined() => 0,
        start => require_integer(vm, "value", start, 0..=u32::MAX.into())? as u32,
    };
    Ok(zlib_rs::crc32::crc32(start, &bytes).into())
}
