//! Reading and writing the bytes of files.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::unix::fs::FileExt;
use std::path::PathBuf;

use nix::fcntl::OFlag;
use pancake_builtins::binary::Span;
use pancake_eval::{Completion, ErrorKind, Value, Vm, WellKnown, key};

use super::descriptors::{Descriptor, flags_or, open_file};
use super::file_handle;
use super::request::{Operation, Outcome, Request};
use crate::api::buffer::{Encoding, new_buffer, part, require_data, text_or_buffer, write_into};
use crate::errors::{MAX_SAFE_INTEGER, invalid_type, out_of_range, throw_coded};
use crate::event_loop::Stage;
use crate::modules::layer;
use crate::{State, Stream};

const LARGEST_READ: u64 = i32::MAX as u64;

/// What `readFile` and `writeFile` work on.
enum Target {
    Open(Descriptor),
    Named(PathBuf, OFlag, u32),
}

impl Target {
    fn of(request: &mut Request, options: usize, flags: &str) -> Completion<Target> {
        request.signal = request.option(options, key!("signal"))?;
        if request.arg(0).as_number().is_some() || file_handle::number(&request.arg(0)).is_some() {
            return Descriptor::of(request).map(Target::Open);
        }
        let flags = flags_or(request, &request.option(options, key!("flag"))?, flags)?;
        let mode = request.mode_or(&request.option(options, key!("mode"))?, 0o666)?;
        Ok(Target::Named(request.path(0, "path")?, flags, mode))
    }

    fn open(self) -> Outcome<Descriptor> {
        match self {
            Target::Open(descriptor) => Ok(descriptor),
            Target::Named(path, flags, mode) => open_file(&path, flags, mode).map(Descriptor::from),
        }
    }
}

/// The bytes, or else the size of a file that is too large.
fn read_to_end(file: &File) -> io::Result<Result<Vec<u8>, u64>> {
    let (size, mut bytes) = (file.metadata()?.len(), Vec::new());
    if size > LARGEST_READ {
        return Ok(Err(size));
    }
    bytes.try_reserve_exact(size as usize)?;
    // A pipe or a device has no size, and may have no end.
    let size = file.take(LARGEST_READ + 1).read_to_end(&mut bytes)? as u64;
    Ok(if size > LARGEST_READ { Err(size) } else { Ok(bytes) })
}

pub fn read_file(mut request: Request) -> Completion<Value> {
    let (encoding, target) = (request.encoding(1, None)?, Target::of(&mut request, 1, "r")?);
    request.run(
        || target.open()?.with("read", read_to_end),
        move |vm, bytes| match bytes {
            Ok(bytes) => text_or_buffer(vm, &bytes, encoding),
            Err(size) => {
                let message = format!("File size ({size}) is greater than 2 GiB");
                Err(throw_coded(vm, ErrorKind::Range, "ERR_FS_FILE_TOO_LARGE", message))
            }
        },
    )
}

/// Writes at once to standard output or error, to keep its order with `console`. It says whether it did.
fn write_if_standard(request: &Request, descriptor: &Descriptor, bytes: &[u8]) -> Completion<bool> {
    let stream = match descriptor.number {
        1 => Stream::Stdout,
        2 => Stream::Stderr,
        _ => return Ok(false),
    };
    State::of(request.vm).write(request.vm, stream, bytes).map(|()| true)
}

pub fn write_file(request: Request) -> Completion<Value> {
    write_whole(request, "w")
}

pub fn append_file(request: Request) -> Completion<Value> {
    write_whole(request, "a")
}

/// The promise form of `writeFile` or `appendFile`, which also takes a stream.
pub fn write_any(vm: &Vm, arguments: &[Value], flags: &str, operation: Operation) -> Completion<Value> {
    if let [target, data, rest @ ..] = arguments
        && data.is_object()
        && vm.get_from_value(data, WellKnown::AsyncIterator.key())?.is_callable()
    {
        let arguments =
            [target.clone(), data.clone(), rest.first().cloned().unwrap_or_default(), flags.into()];
        return vm.call(&layer::export(vm, "fs/handle", "writeChunks")?, &Value::UNDEFINED, &arguments);
    }
    Request::promise(vm, arguments, operation)
}

fn write_whole(mut request: Request, flags: &str) -> Completion<Value> {
    let (vm, data, encoding) =
        (request.vm, request.arg(1), request.encoding(2, None)?.unwrap_or(Encoding::Utf8));
    let iterator = request.option(1, WellKnown::Iterator.key())?;
    let mut bytes = Vec::new();
    if request.is_promise() && iterator.is_callable() && Span::of_view(&data).is_none() {
        vm.iterate(&data, |chunk| {
            bytes.extend(require_data(vm, "data", &chunk, encoding)?);
            vm.check_size(bytes.len())
        })?;
    } else {
        bytes = require_data(vm, "data", &data, encoding)?;
    }
    let (target, flushes) = (Target::of(&mut request, 2, flags)?, request.flag(2, key!("flush"), false)?);
    if matches!(&target, Target::Open(descriptor) if write_if_standard(&request, descriptor, &bytes)?) {
        return request.perform(|| Ok(()));
    }
    let write = move |descriptor: Descriptor| {
        descriptor.with("write", |mut file| file.write_all(&bytes))?;
        if flushes { descriptor.with("fsync", File::sync_all) } else { Ok(()) }
    };
    // Between the two, the file is there and empty.
    let open = move || match target.open() {
        Ok(descriptor) => Stage::Then(Box::new(move || write(descriptor))),
        Err(error) => Stage::Done(Err(error)),
    };
    request.run_staged(open, |_, ()| Ok(Value::UNDEFINED))
}

/// The part of a buffer that a `read` or `write` uses, and its place in the file.
struct Window {
    start: usize,
    length: usize,
    position: Option<u64>,
}

impl Window {
    /// From three arguments, or from one object in the place of the first.
    fn of(request: &Request, first: usize, size: usize) -> Completion<Window> {
        let field = |index, key| match request.arg(first).is_object() {
            true => request.option(first, key),
            false => Ok(request.arg(first + index)),
        };
        let (offset, length) = (field(0, key!("offset"))?, field(1, key!("length"))?);
        let start = request.integer_or("offset", &offset, 0..=size as i64, 0)?;
        let room = size as i64 - start;
        let wanted = request.integer_or("length", &length, 0..=MAX_SAFE_INTEGER, room)?;
        if wanted > room {
            return Err(out_of_range(request.vm, "length", &format!("<= {room}"), &length));
        }
        let position = position(request, &field(2, key!("position"))?)?;
        Ok(Window { start: start as usize, length: wanted as usize, position })
    }
}

/// `None` is wherever the file is now.
fn position(request: &Request, value: &Value) -> Completion<Option<u64>> {
    let number = match value.type_of() {
        "bigint" => request.vm.to_number(&request.vm.to_string(value)?.into())?.into(),
        _ => value.clone(),
    };
    Ok(u64::try_from(request.integer_or("position", &number, -1..=MAX_SAFE_INTEGER, -1)?).ok())
}

/// The bytes, of which only so many were filled.
fn read_some(descriptor: &Descriptor, length: usize, position: Option<u64>) -> Outcome<(Vec<u8>, usize)> {
    let mut bytes = vec![0; length];
    let count = descriptor.with("read", |mut file| match position {
        Some(position) => file.read_at(&mut bytes, position),
        None => file.read(&mut bytes),
    })?;
    Ok((bytes, count))
}

/// The buffers of `readv` or `writev`, and their total size.
fn several(request: &Request) -> Completion<(Vec<Value>, usize)> {
    let list = request.arg(1);
    let refuse = || invalid_type(request.vm, "buffers", "an ArrayBufferView[]", &list);
    list.as_object().filter(|list| list.is_array()).ok_or_else(refuse)?;
    let buffers = request.vm.list_from_array_like(&list)?;
    let size: Option<usize> = buffers.iter().map(|buffer| Some(Span::of_view(buffer)?.length)).sum();
    match size.ok_or_else(refuse)? {
        size if size as u64 <= LARGEST_READ => request.vm.check_size(size).map(|()| (buffers, size)),
        size => Err(out_of_range(request.vm, "length", &format!("<= {LARGEST_READ}"), &size.into())),
    }
}

pub fn read_several(mut request: Request) -> Completion<Value> {
    let (descriptor, position) = (Descriptor::of(&mut request)?, position(&request, &request.arg(2))?);
    let ((buffers, size), list) = (several(&request)?, request.arg(1));
    let work = move || read_some(&descriptor, size, position);
    request.transferring("bytesRead", &list).run(work, move |_, (bytes, count)| {
        let mut rest = &bytes[..count];
        for span in buffers.iter().filter_map(Span::of_view) {
            let (own, after) = rest.split_at(span.length.min(rest.len()));
            part(span, 0, own.len()).write(own);
            rest = after;
        }
        Ok(count.into())
    })
}

pub fn write_several(mut request: Request) -> Completion<Value> {
    let (descriptor, position) = (Descriptor::of(&mut request)?, position(&request, &request.arg(2))?);
    let mut bytes = Vec::new();
    for span in several(&request)?.0.iter().filter_map(Span::of_view) {
        bytes.extend(span.to_vec(request.vm)?);
    }
    write_bytes(request, descriptor, bytes, position)
}

pub fn read(mut request: Request) -> Completion<Value> {
    let (vm, descriptor) = (request.vm, Descriptor::of(&mut request)?);
    let has_options_only = Span::of_view(&request.arg(1)).is_none()
        && (request.arg(1).is_object() || request.arg(1).is_nullish());
    let mut buffer = if has_options_only { request.option(1, key!("buffer"))? } else { request.arg(1) };
    if buffer.is_undefined() && !request.is_sync() {
        buffer = new_buffer(vm, &[0; 16384])?.into();
    }
    let Some(size) = Span::of_view(&buffer).map(|span| span.length) else {
        return Err(invalid_type(vm, "buffer", "an instance of Buffer, TypedArray, or DataView", &buffer));
    };
    let Window { start, length, position } =
        Window::of(&request, if has_options_only { 1 } else { 2 }, size)?;
    let work = move || read_some(&descriptor, length, position);
    request.transferring("bytesRead", &buffer).run(work, move |_, (bytes, count)| {
        write_into(&buffer, start, &bytes[..count]);
        Ok((count as f64).into())
    })
}

pub fn write(mut request: Request) -> Completion<Value> {
    let (vm, descriptor, data) = (request.vm, Descriptor::of(&mut request)?, request.arg(1));
    let (bytes, position) = match Span::of_view(&data) {
        Some(span) => {
            let Window { start, length, position } = Window::of(&request, 2, span.length)?;
            let span = Span::of_view(&data).map(|span| part(span, start, start + length));
            (span.map_or(Ok(Vec::new()), |span| span.to_vec(vm))?, position)
        }
        None => {
            let encoding = Encoding::named(&request.arg(3)).unwrap_or(Encoding::Utf8);
            let position = request.arg(2).as_number().filter(|&position| position >= 0.0);
            (require_data(vm, "buffer", &data, encoding)?, position.map(|position| position as u64))
        }
    };
    write_bytes(request, descriptor, bytes, position)
}

fn write_bytes(
    request: Request,
    descriptor: Descriptor,
    bytes: Vec<u8>,
    position: Option<u64>,
) -> Completion<Value> {
    let data = request.arg(1);
    let (is_done, count) = (write_if_standard(&request, &descriptor, &bytes)?, bytes.len() as f64);
    let work = move || match position {
        _ if is_done => Ok(()),
        Some(position) => descriptor.with("write", |file| file.write_all_at(&bytes, position)),
        None => descriptor.with("write", |mut file| file.write_all(&bytes)),
    };
    request.transferring("bytesWritten", &data).run(work, move |_, ()| Ok(count.into()))
}
