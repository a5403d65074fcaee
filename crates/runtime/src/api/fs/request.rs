//! One call of a file operation: its arguments, and how its result gets back.

use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use nix::sys::time::TimeSpec;
use pancake_builtins::binary::Span;
use pancake_builtins::time::date::Date;
use pancake_eval::{Call, Completion, ErrorKind, Held, JsString, Key, Object, Value, Vm, key};

use crate::api::buffer::{Encoding, text_or_buffer, utf8};
use crate::api::class::record;
use crate::api::event_target::abort::check_signal;
use crate::api::url::Url;
use crate::api::url::file::file_url_to_path;
use crate::errors::{
    invalid_type, invalid_value, lenient_option, require_function, require_integer, require_mode,
};
use crate::event_loop::Stage;
use crate::permissions::Access;
use crate::system_error::SystemError;
use crate::{State, StreamId};

pub type Outcome<T> = Result<T, SystemError>;
pub type Operation = fn(Request) -> Completion<Value>;

enum Form {
    Sync,
    Callback(Value),
    Promise(Object),
}

/// What a callback is given.
enum Reply {
    Usual,
    /// A count and then the buffer. A promise gets both in one object, the count under this name.
    Transfer(&'static str, Value),
    /// The result, with no error before it.
    Alone,
}

pub struct Request<'a> {
    pub vm: &'a Vm,
    arguments: &'a [Value],
    form: Form,
    reply: Reply,
    /// The open file whose other operations it must follow.
    pub stream: Option<StreamId>,
    /// An `AbortSignal`, or `undefined`.
    pub signal: Value,
}

impl<'a> Request<'a> {
    fn new(vm: &'a Vm, arguments: &'a [Value], form: Form) -> Request<'a> {
        Request { vm, arguments, form, reply: Reply::Usual, stream: None, signal: Value::UNDEFINED }
    }

    /// Every operation starts here.
    fn attempt(self, operation: Operation) -> Completion<Value> {
        let vm = self.vm;
        if Access::Files.is_granted(vm) {
            return operation(self);
        }
        match &self.form {
            Form::Callback(callback) => Access::Files.deny_later(vm, "node:fs", callback),
            _ => Access::Files.require(vm, "node:fs")?,
        }
        Ok(Value::UNDEFINED)
    }

    pub fn sync(vm: &Vm, call: Call, operation: Operation) -> Completion<Value> {
        Request::new(vm, call.args(), Form::Sync).attempt(operation)
    }

    pub fn callback(vm: &Vm, call: Call, operation: Operation) -> Completion<Value> {
        let last = call.args().iter().rposition(|argument| !argument.is_undefined()).unwrap_or(0).max(1);
        let callback = require_function(vm, "cb", call.arg(last))?;
        Request::new(vm, &call.args()[..last], Form::Callback(callback.clone())).attempt(operation)
    }

    pub fn promise(vm: &Vm, arguments: &[Value], operation: Operation) -> Completion<Value> {
        let promise = vm.new_promise();
        if let Err(error) =
            vm.attempt(Request::new(vm, arguments, Form::Promise(promise.clone())).attempt(operation))?
        {
            vm.reject_promise(&promise, &error);
        }
        Ok(promise.into())
    }

    pub fn is_sync(&self) -> bool {
        matches!(self.form, Form::Sync)
    }

    pub fn is_promise(&self) -> bool {
        matches!(self.form, Form::Promise(_))
    }

    pub fn transferring(self, count_name: &'static str, buffer: &Value) -> Self {
        Request { reply: Reply::Transfer(count_name, buffer.clone()), ..self }
    }

    pub fn with_no_error(self) -> Self {
        Request { reply: Reply::Alone, ..self }
    }

    /// Does `work`, on the thread pool unless the call is synchronous, and gives what `finish` makes of it.
    pub fn run<T: Send + 'static>(
        self,
        work: impl FnOnce() -> Outcome<T> + Send + 'static,
        finish: impl FnOnce(&Vm, T) -> Completion<Value> + 'static,
    ) -> Completion<Value> {
        self.run_staged(|| Stage::Done(work()), finish)
    }

    /// As `run`, for work that others can see half done.
    pub fn run_staged<T: Send + 'static>(
        self,
        work: impl FnOnce() -> Stage<Outcome<T>> + Send + 'static,
        finish: impl FnOnce(&Vm, T) -> Completion<Value> + 'static,
    ) -> Completion<Value> {
        let Request { vm, form, reply, stream, signal, arguments } = self;
        let state = State::of(vm);
        // The file may be where output goes, or the call may wait for an answer to that output.
        state.flush(vm)?;
        if let Form::Sync = form {
            return finish(vm, work().finish().map_err(|error| error.throw(vm))?);
        }
        let is_wanted = vm.attempt(check_signal(vm, &signal))?.is_ok();
        // The work holds a copy of what it writes, or room for what it reads.
        let size =
            |value: &Value| value.as_string().map(JsString::len).or(Span::of(value).map(|it| it.length));
        let held = Held::new(arguments.iter().filter_map(size).sum());
        let done = move |vm: &Vm, outcome: Option<Outcome<T>>| {
            drop(held);
            let result = check_signal(vm, &signal).and_then(|()| match outcome {
                Some(outcome) => finish(vm, outcome.map_err(|error| error.throw(vm))?),
                None => Err(vm.throw_error(ErrorKind::Error, "The operation was aborted")),
            });
            deliver(vm, &form, reply, vm.attempt(result)?)
        };
        state.event_loop.start_staged_operation(
            vm,
            "a file operation",
            stream,
            Box::new(move || if is_wanted { work().map(Some) } else { Stage::Done(None) }),
            done,
        )?;
        Ok(Value::UNDEFINED)
    }

    /// As `run`, for work that has no result.
    pub fn perform(self, work: impl FnOnce() -> Outcome<()> + Send + 'static) -> Completion<Value> {
        self.run(work, |_, ()| Ok(Value::UNDEFINED))
    }

    pub fn arg(&self, index: usize) -> Value {
        self.arguments.get(index).cloned().unwrap_or_default()
    }

    /// A property of the argument, if that is an object.
    pub fn option(&self, index: usize, key: &Key) -> Completion<Value> {
        lenient_option(self.vm, &self.arg(index), key)
    }

    pub fn flag(&self, index: usize, key: &Key, default: bool) -> Completion<bool> {
        let value = self.option(index, key)?;
        let flag = value.as_boolean().or(value.is_undefined().then_some(default));
        flag.ok_or_else(|| invalid_type(self.vm, &format!("options.{key}"), "of type boolean", &value))
    }

    /// An encoding's name, or options that hold one. `None` asks for a `Buffer`.
    pub fn encoding(&self, index: usize, default: Option<Encoding>) -> Completion<Option<Encoding>> {
        let options = self.arg(index);
        let name = if options.is_object() { self.option(index, key!("encoding"))? } else { options.clone() };
        if !(options.is_object() || options.is_nullish() || options.as_string().is_some()) {
            return Err(invalid_type(self.vm, "options", "one of type string or object", &options));
        }
        match Encoding::named(&name) {
            None if !name.to_boolean() => Ok(default),
            None if name.as_string().is_some_and(|name| name == "buffer") => Ok(None),
            None => Err(invalid_value(self.vm, "encoding", "is invalid encoding", &name)),
            named => Ok(named),
        }
    }

    pub fn path(&self, index: usize, name: &str) -> Completion<PathBuf> {
        let (vm, value) = (self.vm, self.arg(index));
        let bytes = match (value.as_string(), Span::of_view(&value)) {
            (Some(text), _) => utf8(text).into_owned().into_bytes(),
            (_, Some(span)) => span.to_vec(vm)?,
            _ if let Some(url) = value.payload::<Url>() => {
                let parsed = url.parsed().clone();
                file_url_to_path(vm, &parsed)?.into_bytes()
            }
            _ => {
                return Err(invalid_type(vm, name, "of type string or an instance of Buffer or URL", &value));
            }
        };
        if bytes.contains(&0) {
            return Err(invalid_value(
                vm,
                name,
                "must be a string, Uint8Array, or URL without null bytes",
                &value,
            ));
        }
        Ok(OsString::from_vec(bytes).into())
    }

    pub fn mode_or(&self, value: &Value, default: u32) -> Completion<u32> {
        if value.is_nullish() { Ok(default) } else { require_mode(self.vm, "mode", value) }
    }

    pub fn integer_or(
        &self,
        name: &str,
        value: &Value,
        range: std::ops::RangeInclusive<i64>,
        default: i64,
    ) -> Completion<i64> {
        if value.is_nullish() { Ok(default) } else { require_integer(self.vm, name, value, range) }
    }

    /// A `Date`, or seconds since 1970.
    pub fn time(&self, index: usize) -> Completion<TimeSpec> {
        let value = self.arg(index);
        let seconds = match value.payload::<Date>() {
            Some(date) => date.time() / 1000.0,
            None if value.as_number().is_some_and(|seconds| seconds < 0.0) => {
                State::of(self.vm).clock.wall_time().as_secs_f64()
            }
            None if value.as_number().is_some() || value.as_string().is_some() => {
                self.vm.to_number(&value)?
            }
            None => f64::NAN,
        };
        if !(-1e13..1e13).contains(&seconds) {
            return Err(invalid_type(self.vm, "time", "an instance of Date or an Time in seconds", &value));
        }
        let micros = (seconds * 1e6).round() as i64;
        Ok(TimeSpec::new(micros.div_euclid(1_000_000) as _, (micros.rem_euclid(1_000_000) * 1000) as _))
    }
}

pub fn path_value(vm: &Vm, path: &Path, encoding: Option<Encoding>) -> Completion<Value> {
    text_or_buffer(vm, path.as_os_str().as_bytes(), encoding)
}

fn deliver(vm: &Vm, form: &Form, reply: Reply, result: Result<Value, Value>) -> Completion<()> {
    match (form, result) {
        (Form::Callback(callback), result) => {
            let arguments = match (result, reply) {
                (Err(error), _) => vec![error],
                (Ok(value), Reply::Alone) => vec![value],
                (Ok(count), Reply::Transfer(_, buffer)) => vec![Value::NULL, count, buffer],
                (Ok(value), Reply::Usual) if value.is_undefined() => vec![Value::NULL],
                (Ok(value), Reply::Usual) => vec![Value::NULL, value],
            };
            vm.call(callback, &Value::UNDEFINED, &arguments).map(drop)
        }
        (Form::Promise(promise), Ok(value)) => match reply {
            Reply::Transfer(name, buffer) => {
                let is_list = buffer.as_object().is_some_and(|buffer| buffer.is_array());
                let result =
                    record(vm, [(name, value), (if is_list { "buffers" } else { "buffer" }, buffer)]);
                result.ordinary_set_prototype(None);
                vm.resolve_promise(promise, result.as_value())
            }
            _ => vm.resolve_promise(promise, &value),
        },
        (Form::Promise(promise), Err(error)) => {
            vm.reject_promise(promise, &error);
            Ok(())
        }
        (Form::Sync, _) => unreachable!("a synchronous call starts no operation"),
    }
}
