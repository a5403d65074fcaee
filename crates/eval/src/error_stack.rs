//! An error's `stack`. As in V8, it is an accessor whose first line is written when it is first
//! read, so that it shows the `name` and `message` that a subclass's constructor went on to set.

use std::cell::RefCell;
use std::fmt::Write;

use crate::heap::{Link, ObjectCell, keep_for_thread};
use crate::{
    Attributes, Call, Completion, Field, Intrinsic, JsString, Key, Object, Property, StringBuilder, Symbol,
    Trace, Tracer, Value, Vm, Word, charge, key,
};

static GET: Intrinsic = Intrinsic::function("", 0, get);
static SET: Intrinsic = Intrinsic::function("", 1, set);

struct Stack {
    /// The lines after the first, until they are part of the value.
    frames: RefCell<Option<String>>,
    value: Field,
}

impl Trace for Stack {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.count(self.frames.borrow().as_ref().map_or(0, String::capacity));
        self.value.trace(tracer);
    }
}

/// The private name under which an object keeps its [`Stack`].
fn private_name() -> &'static Key {
    thread_local!(static NAME: &'static Key = keep_for_thread(Key::from(&Symbol::private("stack".into()))));
    NAME.with(|name| *name)
}

/// The stack that an object has or inherits, or that the target of a proxy does.
fn stack_of(vm: &Vm, this: &Value) -> Completion<Option<crate::Handle<Stack>>> {
    let Some(object) = this.as_object() else { return Ok(None) };
    let stack = vm.behind_proxies(object)?.peek(private_name());
    Ok(stack.and_then(|stack| Link::downcast(stack.word())).map(Link::root))
}

fn get(vm: &Vm, call: Call) -> Completion<Value> {
    let Some(stack) = stack_of(vm, call.this())? else { return Ok(Value::UNDEFINED) };
    // Taken first, for a `message` getter may itself read the stack.
    if let Some(frames) = stack.frames.take() {
        let heading = vm.attempt(vm.error_to_string(&vm.to_object(call.this())?))?;
        let heading = heading.unwrap_or_else(|_| "<error>".into());
        stack.value.set(heading.concat(vm, &frames.as_str().into())?.as_value());
    }
    Ok(stack.value.get())
}

fn set(vm: &Vm, call: Call) -> Completion<Value> {
    if let Some(stack) = stack_of(vm, call.this())? {
        stack.frames.take();
        stack.value.set(call.arg(0));
    }
    Ok(Value::UNDEFINED)
}

impl ObjectCell {
    /// Writes the first line of a stack that has just been captured, as Node does for its own errors.
    pub fn set_stack_heading(&self, heading: &str) {
        let stack = self.find_own(private_name().word()).and_then(|(stack, _)| stack.downcast::<Stack>());
        if let Some((stack, frames)) = stack.and_then(|stack| Some((stack, stack.frames.take()?))) {
            stack.value.set(&format!("{heading}{frames}").into());
        }
    }
}

impl Vm {
    /// <https://tc39.es/ecma262/#sec-error.prototype.tostring>
    pub fn error_to_string(&self, error: &Object) -> Completion<JsString> {
        let part = |key, default: &str| match self.get(error, key)? {
            value if value.is_undefined() => Ok(JsString::from(default)),
            value => self.to_string(&value),
        };
        let (name, message) = (part(key!("name"), "Error")?, part(key!("message"), "")?);
        let mut text = StringBuilder::new();
        text.push(&name);
        text.push_str(if name.is_empty() || message.is_empty() { "" } else { ": " });
        text.push(&message);
        text.finish(self)
    }

    /// `Error.stackTraceLimit`, if that is a number.
    pub fn stack_trace_limit(&self) -> Option<usize> {
        self.core(crate::Core::Error).peek(key!("stackTraceLimit"))?.as_number().map(|limit| limit as usize)
    }

    pub(crate) fn stack_accessor(&self) -> Property {
        Property::accessor(self.intrinsic(&GET).into(), self.intrinsic(&SET).into(), Attributes::CONFIGURABLE)
    }

    /// Notes the frames for an object that has the accessor. Runs no JavaScript.
    pub(crate) fn note_frames(&self, object: &Object, below: Option<&Object>) {
        let frames = self.stack_trace_limit().map(|limit| {
            let mut lines = String::new();
            self.stack_frames(below, limit).iter().for_each(|frame| _ = write!(lines, "\n    at {frame}"));
            charge(lines.capacity());
            lines
        });
        let stack = Link::new(Stack { frames: RefCell::new(frames), value: Field::default() });
        object.store(private_name().word(), stack.raw(), Attributes::WRITABLE);
    }

    /// Sets `stack` as `Error.captureStackTrace` does, leaving out the newest call of `below` and all
    /// above it.
    pub fn capture_stack(&self, object: &Object, below: Option<&Object>) -> Completion<()> {
        if object.exotic().is_some_and(|exotic| !exotic.is_numeric_only()) {
            return Err(self.type_error(format!("Invalid argument {}", self.describe(object.as_value()))));
        }
        self.define_or_throw(object, key!("stack"), &self.stack_accessor().into())?;
        self.note_frames(object, below);
        Ok(())
    }
}
