//! `node:tty`.

use std::io::IsTerminal;

use pancake_eval::{Call, Completion, Intrinsic, Value, Vm};

use super::class::lacking;
use super::method;
use crate::{State, Stream};

pub static MODULE: Intrinsic =
    Intrinsic::object(&[method("isatty", 1, is_terminal), lacking("ReadStream"), lacking("WriteStream")]);

fn is_terminal(vm: &Vm, call: Call) -> Completion<Value> {
    let output = &State::of(vm).output;
    Ok(Value::from(match call.arg(0).as_number() {
        Some(0.0) => std::io::stdin().is_terminal(),
        Some(1.0) => output.is_terminal(Stream::Stdout),
        Some(2.0) => output.is_terminal(Stream::Stderr),
        _ => false,
    }))
}
