//! The standard streams of `process`. Writes never wait, so these are no `Writable`s.

use std::io::{self, IsTerminal};

use pancake_eval::{Attributes, Call, Completion, Intrinsic, Member, Property, Value, Vm};
use terminal_size::terminal_size_of;

use crate::api::buffer::{Encoding, require_data};
use crate::api::class::lacking;
use crate::api::{events, method};
use crate::errors::unsupported;
use crate::{State, Stream};

pub static STDOUT: Intrinsic = Intrinsic::object(&output::<1>()).extending(&events::PROTOTYPE);
pub static STDERR: Intrinsic = Intrinsic::object(&output::<2>()).extending(&events::PROTOTYPE);

pub static STDIN: Intrinsic = Intrinsic::object(&[
    Member::constant("fd", 0.0).with(Attributes::ALL),
    Member::computed("isTTY", |_| true_or_undefined(io::stdin().is_terminal())),
    method("on", 2, no_input_stream),
    method("once", 2, no_input_stream),
    method("pipe", 1, no_input_stream),
    method("read", 1, no_input_stream),
    method("resume", 0, no_input_stream),
    method("setEncoding", 1, no_input_stream),
    Member::method("@@asyncIterator", 0, no_input_stream),
]);

const fn output<const FD: u8>() -> [Member; 7] {
    [
        method("write", 3, |vm, call| write(vm, call, stream(FD))),
        lacking("end"),
        Member::constant("fd", FD as f64).with(Attributes::ALL),
        Member::computed("writable", |_| true_or_undefined(true)),
        Member::computed("isTTY", |realm| {
            true_or_undefined(State::of(realm.vm()).output.is_terminal(stream(FD)))
        }),
        Member::computed("columns", |realm| size(realm.vm(), stream(FD), |(columns, _)| columns)),
        Member::computed("rows", |realm| size(realm.vm(), stream(FD), |(_, rows)| rows)),
    ]
}

fn stream(descriptor: u8) -> Stream {
    if descriptor == 1 { Stream::Stdout } else { Stream::Stderr }
}

fn no_input_stream(vm: &Vm, _: Call) -> Completion<Value> {
    Err(unsupported(vm, "process.stdin as a stream; fs.readFileSync(0) reads it"))
}

fn true_or_undefined(is_true: bool) -> Property {
    Property::data(if is_true { Value::TRUE } else { Value::UNDEFINED }, Attributes::ALL)
}

fn size(vm: &Vm, stream: Stream, choose: fn((u16, u16)) -> u16) -> Property {
    let size = match stream {
        _ if !State::of(vm).output.is_terminal(stream) => None,
        Stream::Stdout => terminal_size_of(io::stdout()),
        Stream::Stderr => terminal_size_of(io::stderr()),
    };
    let size = size.map(|(width, height)| Value::from(u32::from(choose((width.0, height.0)))));
    Property::data(size.unwrap_or_default(), Attributes::ALL)
}

fn write(vm: &Vm, call: Call, stream: Stream) -> Completion<Value> {
    let encoding =
        if call.arg(1).as_string().is_some() { Encoding::of(vm, call.arg(1))? } else { Encoding::Utf8 };
    let (state, bytes) = (State::of(vm), require_data(vm, "chunk", call.arg(0), encoding)?);
    state.write(vm, stream, &bytes)?;
    if let Some(callback) = call.args_from(1).iter().find(|argument| argument.is_callable()) {
        state.event_loop.next_tick(vm, "a write", callback, &[Value::NULL]);
    }
    Ok(Value::TRUE)
}
