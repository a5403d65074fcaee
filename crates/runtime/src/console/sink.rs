//! The state of one console, and where its lines go.

use std::cell::{Cell, RefCell};
use std::time::Duration;

use pancake_eval::{
    Call, Completion, ErrorKind, Field, NativeFunction, Object, Payload, Trace, Tracer, Value, Vm, key,
};
use rustc_hash::FxHashMap;

use super::style::{allows_colors, has_colors};
use super::{InspectOptions, format_with, text_value};
use crate::api::process::PROCESS;
use crate::errors::{invalid_value, option, require_integer, throw_coded};
use crate::{State, Stream};

#[derive(Default)]
pub struct Console {
    /// Objects with a `write`. The global console has none, and uses the process's streams.
    stdout: Field,
    stderr: Field,
    inspect_options: Field,
    /// For each stream, once it is known.
    colors: [Cell<Option<bool>>; 2],
    group_step: Option<usize>,
    pub groups: Cell<usize>,
    pub counts: RefCell<FxHashMap<String, u64>>,
    pub timers: RefCell<FxHashMap<String, Duration>>,
}

impl Trace for Console {
    fn trace(&self, tracer: &mut Tracer) {
        [&self.stdout, &self.stderr, &self.inspect_options].into_iter().for_each(|field| field.trace(tracer));
        tracer.count(self.counts.borrow().keys().chain(self.timers.borrow().keys()).map(label_size).sum());
    }
}

impl Payload for Console {}

/// What a count or a timer takes.
pub fn label_size(label: impl AsRef<str>) -> usize {
    size_of::<(String, Duration)>() + label.as_ref().len()
}

impl Console {
    /// From `(stdout, stderr)` or `({ stdout, stderr, colorMode, inspectOptions, groupIndentation })`.
    pub fn from_arguments(vm: &Vm, call: Call) -> Completion<Console> {
        let can_write =
            |it: &Value| Ok(it.is_object() && vm.get_from_value(it, key!("write"))?.is_callable());
        let is_short = !call.arg(0).is_object() || can_write(call.arg(0))?;
        let options = if is_short { &Value::UNDEFINED } else { call.arg(0) };
        let stream = |position: usize, key| match is_short {
            true => Ok(call.arg(position).clone()),
            false => option(vm, options, key),
        };
        let (stdout, stderr) = (stream(0, key!("stdout"))?, stream(1, key!("stderr"))?);
        let stderr = if stderr.is_undefined() { stdout.clone() } else { stderr };
        for (name, stream) in [("stdout", &stdout), ("stderr", &stderr)] {
            if !can_write(stream)? {
                let message = format!("Console expects a writable stream instance for {name}");
                return Err(throw_coded(vm, ErrorKind::Type, "ERR_CONSOLE_WRITABLE_STREAM", message));
            }
        }
        let mode = option(vm, options, key!("colorMode"))?;
        if !mode.is_undefined() && mode.as_boolean().is_none() && !mode.same_value(&"auto".into()) {
            return Err(invalid_value(vm, "colorMode", "must be one of: 'auto', true, false", &mode));
        }
        let step = option(vm, options, key!("groupIndentation"))?;
        let step = (!step.is_undefined()).then(|| require_integer(vm, "groupIndentation", &step, 0..=1000));
        Ok(Console {
            stdout: Field::new(&stdout),
            stderr: Field::new(&stderr),
            inspect_options: Field::new(&option(vm, options, key!("inspectOptions"))?),
            colors: [mode.as_boolean(); 2].map(Cell::new),
            group_step: step.transpose()?.map(|step| step as usize),
            ..Console::default()
        })
    }

    fn target(&self, stream: Stream) -> Value {
        if stream == Stream::Stdout { self.stdout.get() } else { self.stderr.get() }
    }

    pub fn is_terminal(&self, vm: &Vm, stream: Stream) -> Completion<bool> {
        match self.target(stream).as_object() {
            Some(target) => Ok(vm.get(target, key!("isTTY"))?.to_boolean()),
            None => Ok(State::of(vm).output.is_terminal(stream)),
        }
    }

    pub fn options(&self, vm: &Vm, stream: Stream) -> Completion<InspectOptions> {
        let known = &self.colors[stream as usize];
        let colors = match known.get() {
            Some(colors) => colors,
            None if self.target(stream).is_object() => allows_colors(vm, self.is_terminal(vm, stream)?)?,
            None => has_colors(vm, stream)?,
        };
        known.set(Some(colors));
        let mut options = InspectOptions::current(vm)?;
        options.colors |= colors;
        options.with(vm, &self.inspect_options.get())
    }

    pub fn format(&self, vm: &Vm, stream: Stream, arguments: &[Value]) -> Completion<String> {
        format_with(vm, arguments, || self.options(vm, stream))
    }

    pub fn print(&self, vm: &Vm, stream: Stream, arguments: &[Value]) -> Completion<Value> {
        self.write_line(vm, stream, self.format(vm, stream, arguments)?)
    }

    pub fn write_line(&self, vm: &Vm, stream: Stream, mut line: String) -> Completion<Value> {
        if self.groups.get() > 0 {
            let columns = self.groups.get() * self.group_step.unwrap_or(2);
            vm.check_string_length(columns as u64 * line.split('\n').count() as u64)?;
            let margin = " ".repeat(columns);
            line = margin.clone() + &line.replace('\n', &format!("\n{margin}"));
        }
        line.push('\n');
        self.write(vm, stream, line)
    }

    pub fn write(&self, vm: &Vm, stream: Stream, text: String) -> Completion<Value> {
        let state = State::of(vm);
        let target = self.target(stream).as_object().cloned();
        match target.or_else(|| state.lifecycle.is_process_built.get().then(|| intercepted(vm, stream))?) {
            Some(target) => _ = vm.call_method(target.as_value(), key!("write"), &[text_value(vm, text)?])?,
            None => state.write(vm, stream, text.as_bytes())?,
        }
        Ok(Value::UNDEFINED)
    }
}

/// The process's stream, if the program has replaced its `write` to see what is printed.
fn intercepted(vm: &Vm, stream: Stream) -> Option<Object> {
    let name = if stream == Stream::Stdout { key!("stdout") } else { key!("stderr") };
    let target = vm.intrinsic(&PROCESS).peek(name)?.as_object()?.clone();
    let is_ours = target.peek(key!("write"))?.payload().is_some_and(|it: &NativeFunction| !it.is_bound());
    (!is_ours).then_some(target)
}
