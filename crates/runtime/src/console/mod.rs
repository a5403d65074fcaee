//! `console`, and the text that it makes of values.

mod inspect;

pub use inspect::{InspectOptions, inspect};
use pancake_eval::{Attributes, Call, Completion, Intrinsic, Member, Value, Vm};

use crate::{State, Stream};

pub(crate) static CONSOLE: Intrinsic = Intrinsic::object(&[
    Member::method("log", 0, log).with(Attributes::ALL),
    Member::method("info", 0, log).with(Attributes::ALL),
    Member::method("debug", 0, log).with(Attributes::ALL),
    Member::method("warn", 0, warn).with(Attributes::ALL),
    Member::method("error", 0, warn).with(Attributes::ALL),
    Member::tag("console"),
]);

fn print(vm: &Vm, stream: Stream, arguments: &[Value]) -> Completion<Value> {
    let mut line = format(vm, arguments)?;
    line.push('\n');
    State::of(vm).write(vm, stream, line.as_bytes())?;
    Ok(Value::UNDEFINED)
}

fn log(vm: &Vm, call: Call) -> Completion<Value> {
    print(vm, Stream::Stdout, call.args())
}

fn warn(vm: &Vm, call: Call) -> Completion<Value> {
    print(vm, Stream::Stderr, call.args())
}

/// `util.format`
pub fn format(vm: &Vm, arguments: &[Value]) -> Completion<String> {
    let word = |value: &Value| match value.as_string() {
        Some(text) => Ok(text.to_string()),
        None => inspect(vm, value, &InspectOptions::default()),
    };
    Ok(arguments.iter().map(word).collect::<Completion<Vec<_>>>()?.join(" "))
}
