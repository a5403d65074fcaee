//! Reading the frames, and naming them as V8 does.

use std::fmt;

use pancake_parser::ast::FunctionKind;

use crate::heap::{Frame, ObjectCell, Raw};
use crate::object::MAX_SHARED_NAMED_KEYS;
use crate::{JsString, Location, Object, Vm, Word, key};

/// What a frame was doing when it was looked at.
pub struct StackFrame {
    pub function: Object,
    /// Empty for an anonymous function or a top level.
    pub name: String,
    /// The class of `this`, in a method call.
    pub receiver_type: Option<String>,
    pub is_construct: bool,
    /// It is not on the stack, but awaits what is.
    pub is_awaiting: bool,
    /// `None` for a native function.
    pub location: Option<Location>,
}

impl ObjectCell {
    /// The `name` of a function, unless it is no string or finding it would run JavaScript.
    pub fn function_name(&self) -> Option<JsString> {
        self.unmade_function_name()
            .or_else(|| self.ordinary_get_own(key!("name"))?.value()?.as_string().cloned())
    }

    pub fn constructor_name(&self) -> Option<JsString> {
        self.peek(key!("constructor"))?.as_object()?.function_name().filter(|name| !name.is_empty())
    }

    pub(crate) fn location(&self, offset: u32) -> Option<Location> {
        Some(Location { file: self.as_closure()?.code.unit().file.clone(), offset })
    }

    /// The key under which this object, or a prototype close to it, holds a function.
    fn key_of_method(&self, method: Raw) -> Option<JsString> {
        let holders = std::iter::successors(Some(self), |object| object.shape().prototype()).take(8);
        let mut found = None;
        for holder in holders.filter(|holder| holder.shape().len() <= MAX_SHARED_NAMED_KEYS) {
            holder.shape().for_each(|key, slot, _| {
                found = found.or(key.as_string().filter(|_| holder.slot(slot).raw() == method));
            });
        }
        found.map(JsString::of)
    }
}

impl StackFrame {
    fn of(function: &ObjectCell, this: Raw, position: u32, is_construct: bool) -> StackFrame {
        let is_arrow =
            function.as_closure().is_some_and(|closure| closure.code.function().kind == FunctionKind::Arrow);
        let is_global = function.own_realm().is_some_and(|realm| realm.global_this().word() == this);
        let receiver_type = match this.as_object() {
            _ if is_construct || is_arrow || is_global => None,
            Some(this) if this.is_constructor() => this.function_name(),
            Some(this) => this.constructor_name().or_else(|| Some("Object".into())),
            None => this.as_string().map(|_| "String".into()),
        };
        let own_name = function.function_name().filter(|name| !name.is_empty());
        let name = own_name.or_else(|| this.as_object()?.key_of_method(function.raw()));
        StackFrame {
            function: function.handle(),
            name: name.map(|name| name.to_string()).unwrap_or_default(),
            receiver_type: receiver_type.map(|name| name.to_string()),
            is_construct,
            is_awaiting: false,
            location: function.location(position),
        }
    }
}

impl Frame {
    pub(crate) fn describe(self) -> StackFrame {
        StackFrame::of(self.function(), self.slot(0).raw(), self.position().get(), self.is_construct())
    }
}

impl fmt::Display for StackFrame {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(if self.is_awaiting { "async " } else { "" })?;
        let name = if self.name.is_empty() { "<anonymous>" } else { &self.name };
        match (&self.receiver_type, &self.location) {
            _ if self.is_construct => write!(formatter, "new {name}")?,
            (Some(class), _) if !name.starts_with("get ") && !name.starts_with("set ") => {
                write!(formatter, "{class}.{name}")?
            }
            (None, Some(location)) if self.name.is_empty() => return location.fmt(formatter),
            _ => formatter.write_str(name)?,
        }
        match &self.location {
            Some(location) => write!(formatter, " ({location})"),
            None => formatter.write_str(" (<anonymous>)"),
        }
    }
}

fn frames() -> impl Iterator<Item = Frame> {
    std::iter::successors(Frame::current(), |frame| frame.caller())
}

impl Vm {
    pub fn is_stack_empty(&self) -> bool {
        Frame::current().is_none()
    }

    /// Whether a call of the function is on the stack.
    pub fn is_running(&self, function: &Object) -> bool {
        frames().any(|frame| frame.callee() == function.word())
    }

    /// Where the innermost JavaScript function is.
    pub fn current_location(&self) -> Option<Location> {
        self.locations().next()
    }

    /// Where each JavaScript function on the stack is, innermost first.
    pub fn locations(&self) -> impl Iterator<Item = Location> {
        frames().filter_map(|frame| frame.function().location(frame.position().get()))
    }

    /// Up to `limit` frames, innermost first, leaving out the newest call of `below` and all above it.
    pub fn stack_frames(&self, below: Option<&Object>, limit: usize) -> Vec<StackFrame> {
        let mut frames = frames();
        if let Some(below) = below {
            frames.by_ref().find(|frame| frame.callee() == below.word());
        }
        let is_shown = |frame: &Frame| {
            let function = frame.function();
            let is_plumbing = |name: JsString| ["", "call", "apply"].iter().any(|hidden| name == **hidden);
            function.as_closure().is_some()
                || function
                    .as_native()
                    .is_some_and(|native| !native.is_bound() && !is_plumbing(native.name()))
        };
        let awaiting = self.awaiting_frames().filter_map(|frame| {
            let [callee, this] = frame.callee_and_this()?;
            Some(StackFrame {
                is_awaiting: true,
                ..StackFrame::of(callee.as_object()?, this, frame.position.get(), false)
            })
        });
        frames.filter(is_shown).map(Frame::describe).chain(awaiting).take(limit).collect()
    }
}
