//! The methods of a `Buffer` that copy, compare, search and fill.

use std::cmp::Ordering;

use memchr::memmem;
use pancake_builtins::binary::Span;
use pancake_eval::{Call, Completion, ErrorKind, Member, Value, Vm, key};

use super::{ANY, Encoding, as_bytes, create, index_or, part, require_bytes, this};
use crate::api::class::{getter, record};
use crate::api::method;
use crate::errors::{invalid_type, invalid_value, out_of_range, throw_coded};

pub const METHODS: &[Member] = &[
    getter("parent", |vm, call| alias(vm, call, key!("buffer"))),
    getter("offset", |vm, call| alias(vm, call, key!("byteOffset"))),
    method("copy", 4, copy),
    method("equals", 1, equals),
    method("compare", 5, compare),
    method("indexOf", 3, |vm, call| Ok(search(vm, call, true)?.map_or((-1).into(), Value::from))),
    method("lastIndexOf", 3, |vm, call| Ok(search(vm, call, false)?.map_or((-1).into(), Value::from))),
    method("includes", 3, |vm, call| Ok(search(vm, call, true)?.is_some().into())),
    method("fill", 4, fill),
    method("toJSON", 0, to_json),
    method("subarray", 2, subarray),
    method("slice", 2, subarray),
    method("swap16", 0, swap::<2>),
    method("swap32", 0, swap::<4>),
    method("swap64", 0, swap::<8>),
];

/// Bytes can only be read by copying, so what may end early reads this many at a time.
const WINDOW: usize = 512;

/// Code that copies the prototype reads these from it.
fn alias(vm: &Vm, call: Call, key: &pancake_eval::Key) -> Completion<Value> {
    as_bytes(call.this()).map_or(Ok(Value::UNDEFINED), |_| vm.get_from_value(call.this(), key))
}

fn subarray(vm: &Vm, call: Call) -> Completion<Value> {
    let length = this(vm, call)?.length as u64;
    let (start, end) =
        (vm.relative_index(call.arg(0), length, 0)?, vm.relative_index(call.arg(1), length, length)?);
    let array = call.this().as_object().and_then(|array| array.as_typed_array());
    let array = array.ok_or_else(|| vm.incompatible_receiver(call, "Buffer"))?;
    let span = part(Span::of_array(array), start as usize, end as usize);
    Ok(create::view(vm, &array.buffer(), span.offset, Some(span.length)).into())
}

fn copy(vm: &Vm, call: Call) -> Completion<Value> {
    let index = |position, name, default| match vm.to_number(call.arg(position))?.floor() {
        _ if call.arg(position).is_undefined() => Ok(default),
        ..0.0 => Err(out_of_range(vm, name, ">= 0", call.arg(position))),
        index => Ok(index as usize),
    };
    let (at, start, end) =
        (index(1, "targetStart", 0)?, index(2, "sourceStart", 0)?, index(3, "sourceEnd", ANY)?);
    let target = Span::of_view(call.arg(0)).map_or_else(|| require_bytes(vm, "target", call.arg(0)), Ok)?;
    let source = this(vm, call)?;
    if start > source.length {
        return Err(out_of_range(vm, "sourceStart", &format!(">= 0 && <= {}", source.length), call.arg(2)));
    }
    let (source, target) = (part(source, start, end), part(target, at, ANY));
    let count = source.length.min(target.length);
    target.bytes.copy_from(target.offset, source.bytes, source.offset, count);
    Ok(count.into())
}

fn order(left: Span, right: Span) -> Ordering {
    let (shared, mut ours, mut theirs) = (left.length.min(right.length), [0; WINDOW], [0; WINDOW]);
    let mut windows = (0..shared).step_by(WINDOW).map(|start| {
        let count = WINDOW.min(shared - start);
        left.bytes.read(left.offset + start, &mut ours[..count]);
        right.bytes.read(right.offset + start, &mut theirs[..count]);
        ours[..count].cmp(&theirs[..count])
    });
    windows.find(|order| order.is_ne()).unwrap_or(left.length.cmp(&right.length))
}

pub fn compare_two(vm: &Vm, call: Call) -> Completion<Value> {
    Ok((order(require_bytes(vm, "buf1", call.arg(0))?, require_bytes(vm, "buf2", call.arg(1))?) as i32)
        .into())
}

fn equals(vm: &Vm, call: Call) -> Completion<Value> {
    let (ours, theirs) = (this(vm, call)?, require_bytes(vm, "otherBuffer", call.arg(0))?);
    Ok((ours.length == theirs.length && order(ours, theirs).is_eq()).into())
}

fn compare(vm: &Vm, call: Call) -> Completion<Value> {
    let range = |span: Span, position, start, end| {
        let start = index_or(vm, start, call.arg(position), ANY, 0)?;
        Ok((start, index_or(vm, end, call.arg(position + 1), span.length, span.length)?))
    };
    let (source, target) = (this(vm, call)?, require_bytes(vm, "target", call.arg(0))?);
    let (theirs, ours) =
        (range(target, 1, "targetStart", "targetEnd")?, range(source, 3, "sourceStart", "sourceEnd")?);
    Ok((order(part(source, ours.0, ours.1), part(target, theirs.0, theirs.1)) as i32).into())
}

fn search(vm: &Vm, call: Call, is_forward: bool) -> Completion<Option<usize>> {
    let (value, has_start) = (call.arg(0), call.arg(1).as_string().is_none());
    let start = if has_start { vm.to_number(call.arg(1))?.trunc() } else { f64::NAN };
    let encoding = call.arg(1 + usize::from(has_start));
    let needle = match (value.as_number(), value.as_string(), as_bytes(value)) {
        (Some(_), _, _) => vec![vm.to_int32(value)? as u8],
        (_, Some(text), _) => Encoding::of(vm, encoding)?.encode(text).into_owned(),
        (_, _, Some(span)) => span.to_vec(vm)?,
        _ => {
            let expected = "one of type number or string or an instance of Buffer or Uint8Array";
            return Err(invalid_type(vm, "value", expected, value));
        }
    };
    let haystack = this(vm, call)?;
    let start = match start {
        _ if start.is_nan() => {
            if is_forward {
                0.0
            } else {
                f64::INFINITY
            }
        }
        ..0.0 => start + haystack.length as f64,
        _ => start,
    };
    let from = (start as usize).min(haystack.length);
    if needle.is_empty() || (start < 0.0 && !is_forward) {
        return Ok(needle.is_empty().then_some(from));
    }
    let is_wide = value.as_number().is_none() && Encoding::named(encoding) == Some(Encoding::Utf16);
    let mut starts = if is_forward { from..haystack.length } else { 0..from + 1 };
    let mut size = WINDOW.max(needle.len());
    while !starts.is_empty() {
        let count = size.min(starts.len());
        let first = if is_forward { starts.start } else { starts.end - count };
        let window = part(haystack, first, first + count + needle.len() - 1).to_vec(vm)?;
        let found = if is_forward { memmem::find(&window, &needle) } else { memmem::rfind(&window, &needle) };
        let passed = match found.map(|at| first + at) {
            Some(at) if !is_wide || at.is_multiple_of(2) => return Ok(Some(at)),
            // It starts in the middle of a code unit.
            Some(at) => at..at + 1,
            None => {
                size = (size * 2).min(1 << 16).max(size);
                first..first + count
            }
        };
        starts = if is_forward { passed.end..starts.end } else { starts.start..passed.start };
    }
    Ok(None)
}

/// The bytes that `fill` repeats. There is at least one.
pub fn pattern(vm: &Vm, value: &Value, encoding: &Value) -> Completion<Vec<u8>> {
    let bytes = match (value.as_string(), Span::of_view(value)) {
        (Some(text), _) if text.is_empty() => vec![0],
        (Some(text), _) => Encoding::of(vm, encoding)?.encode(text).into_owned(),
        (_, Some(span)) => span.to_vec(vm)?,
        _ => vec![vm.to_int32(value)? as u8],
    };
    if bytes.is_empty() { Err(invalid_value(vm, "value", "is invalid", value)) } else { Ok(bytes) }
}

pub fn repeat(target: Span, pattern: &[u8]) {
    let mut filled = pattern.len().min(target.length);
    target.write(&pattern[..filled]);
    while filled < target.length {
        let count = filled.min(target.length - filled);
        target.bytes.copy_from(target.offset + filled, target.bytes, target.offset, count);
        filled += count;
    }
}

/// `fill(value, offset, end, encoding)`, where the encoding may come early.
fn fill(vm: &Vm, call: Call) -> Completion<Value> {
    let is_encoding = |&at: &usize| call.arg(0).as_string().is_some() && call.arg(at).as_string().is_some();
    let encoding_at = (1..3).find(is_encoding).unwrap_or(3);
    let pattern = pattern(vm, call.arg(0), call.arg(encoding_at))?;
    let (target, absent) = (this(vm, call)?, Value::UNDEFINED);
    let bound = |at| if at < encoding_at { call.arg(at) } else { &absent };
    let start = index_or(vm, "offset", bound(1), ANY, 0)?;
    repeat(part(target, start, index_or(vm, "end", bound(2), target.length, ANY)?), &pattern);
    Ok(call.this().clone())
}

fn to_json(vm: &Vm, call: Call) -> Completion<Value> {
    vm.check_list_length(this(vm, call)?.length)?;
    let data = vm.new_array(this(vm, call)?.to_vec(vm)?.into_iter().map(|byte| i32::from(byte).into()));
    Ok(record(vm, [("type", "Buffer".into()), ("data", data.into())]).into())
}

fn swap<const SIZE: usize>(vm: &Vm, call: Call) -> Completion<Value> {
    let span = this(vm, call)?;
    if !span.length.is_multiple_of(SIZE) {
        let message = format!("Buffer size must be a multiple of {}-bits", SIZE * 8);
        return Err(throw_coded(vm, ErrorKind::Range, "ERR_INVALID_BUFFER_SIZE", message));
    }
    let mut bytes = span.to_vec(vm)?;
    bytes.chunks_exact_mut(SIZE).for_each(<[u8]>::reverse);
    span.write(&bytes);
    Ok(call.this().clone())
}
