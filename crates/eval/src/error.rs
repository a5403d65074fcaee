//! Throwing. A throw travels by `?` as the empty [`Thrown`], while what was thrown waits here.

use std::cell::RefCell;
use std::fmt::Display;

use crate::heap::{CellKind, Link, ObjectCell};
use crate::object::{Family, Shape};
use crate::{Attributes, Core, JsString, Limit, Location, Object, Type, Value, Vm, Word, key, number};

pub type Completion<T> = Result<T, Thrown>;

/// Proof that something was thrown. Pass it on, or give it to [`Vm::catch`].
#[derive(Debug)]
#[must_use]
pub struct Thrown(());

pub struct Exception {
    pub value: Value,
    /// The innermost JavaScript that was running when it was thrown.
    pub location: Option<Location>,
}

/// The host's reason to end all running JavaScript. No `catch` or `finally` sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    Exit(i32),
    Interrupted,
    Limit(Limit),
}

pub enum Failure {
    Exception(Exception),
    Stop(Stop),
}

thread_local!(static PENDING: RefCell<Option<Failure>> = const { RefCell::new(None) });

impl Failure {
    pub fn raise(self) -> Thrown {
        PENDING.set(Some(self));
        Thrown(())
    }
}

impl Thrown {
    pub fn into_failure(self) -> Failure {
        PENDING.take().expect("a `Thrown` is made only by raising a failure")
    }

    /// Takes the exception, or goes on with a stop.
    pub fn into_exception(self) -> Completion<Exception> {
        match self.into_failure() {
            Failure::Exception(exception) => Ok(exception),
            stop => Err(stop.raise()),
        }
    }
}

impl Exception {
    /// Throws it again, as from where it first was.
    pub fn rethrow(self) -> Thrown {
        Failure::Exception(self).raise()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    Error,
    Range,
    Reference,
    Suppressed,
    Syntax,
    Type,
    Uri,
}

impl Vm {
    pub fn throw(&self, value: impl Into<Value>) -> Thrown {
        Exception { value: value.into(), location: self.current_location() }.rethrow()
    }

    pub fn stop(&self, reason: Stop) -> Thrown {
        Failure::Stop(reason).raise()
    }

    /// What a `catch` clause would get. A stop stays an `Err`.
    pub fn catch(&self, thrown: Thrown) -> Completion<Value> {
        thrown.into_exception().map(|exception| exception.value)
    }

    /// Turns a throw, but not a stop, into an inner `Err`.
    pub fn attempt<T>(&self, completion: Completion<T>) -> Completion<Result<T, Value>> {
        completion.map_or_else(|thrown| self.catch(thrown).map(Err), |value| Ok(Ok(value)))
    }

    /// An error object with only an empty `stack` so far: see [`Vm::capture_stack`].
    pub fn new_bare_error(&self, prototype: &Object) -> Object {
        let shape: Link<Shape> = Shape::root(prototype.word(), Family::Plain, 3);
        let error = ObjectCell::create(CellKind::Error, shape).handle();
        // V8 lists it first.
        error.insert_property(key!("stack"), &self.stack_accessor());
        error
    }

    pub fn new_error(&self, kind: ErrorKind, message: impl Display) -> Object {
        let error = self.new_bare_error(&self.core(Core::error_prototype(kind)));
        // A message may quote a string of the program's, of any length.
        let message = message.to_string();
        error.insert(key!("message"), &message[..message.floor_char_boundary(1 << 20)], Attributes::HIDDEN);
        self.note_frames(&error, None);
        error
    }

    #[cold]
    pub fn throw_error(&self, kind: ErrorKind, message: impl Display) -> Thrown {
        self.throw(self.new_error(kind, &message as &dyn Display))
    }

    #[cold]
    pub fn type_error(&self, message: impl Display) -> Thrown {
        self.throw_error(ErrorKind::Type, message)
    }

    #[cold]
    pub fn range_error(&self, message: impl Display) -> Thrown {
        self.throw_error(ErrorKind::Range, message)
    }

    #[cold]
    pub fn syntax_error(&self, message: impl Display) -> Thrown {
        self.throw_error(ErrorKind::Syntax, message)
    }

    #[cold]
    pub fn reference_error(&self, message: impl Display) -> Thrown {
        self.throw_error(ErrorKind::Reference, message)
    }

    /// A short form of a value for a message, as V8 gives it. Runs no JavaScript.
    pub fn describe(&self, value: &Value) -> String {
        const LONGEST: usize = 200;
        let shortened = |string: &JsString| match string.len() {
            0..=LONGEST => string.to_string(),
            _ => format!("{}...", string.slice(0..LONGEST)),
        };
        match value.classify() {
            Type::Undefined => "undefined".into(),
            Type::Null => "null".into(),
            Type::Boolean(value) => value.to_string(),
            Type::Number(value) => number::with_text(value, str::to_owned),
            Type::String(string) => format!("\"{}\"", shortened(string)),
            Type::Symbol(symbol) => symbol.to_string(),
            Type::BigInt(value) if value.bits() > 1000 => "<a very large BigInt>".into(),
            Type::BigInt(value) => value.to_string(),
            Type::Object(object) if object.is_array() => "[object Array]".into(),
            Type::Object(object) => match (object.source_text(), object.constructor_name()) {
                (Some(source), _) => shortened(&source),
                (_, Some(name)) => format!("#<{}>", shortened(&name)),
                _ => "[object Object]".into(),
            },
        }
    }
}
