//! `node:tty`, and what can be asked of a terminal.

use std::io::{self, IsTerminal};

use pancake_eval::{Intrinsic, Value, Vm};
use terminal_size::terminal_size_of;

use super::method;
use crate::modules::layer::lazy;
use crate::{State, Stream};

pub static MODULE: Intrinsic = Intrinsic::object(&[
    method("isatty", 1, |vm, call| Ok(call.arg(0).as_int().is_some_and(|fd| is_terminal(vm, fd)).into())),
    lazy!(pub "ReadStream" from "tty"),
    lazy!(pub "WriteStream" from "tty"),
]);

pub fn is_terminal(vm: &Vm, descriptor: i32) -> bool {
    let state = State::of(vm);
    match descriptor {
        0 => state.options.has_input && io::stdin().is_terminal(),
        1 => state.output.is_terminal(Stream::Stdout),
        2 => state.output.is_terminal(Stream::Stderr),
        #[cfg(unix)]
        _ => super::fs::file_of(vm, descriptor).is_some_and(|file| file.is_terminal()),
        #[cfg(not(unix))]
        _ => false,
    }
}

/// The columns and rows.
pub fn size(vm: &Vm, descriptor: i32) -> Option<[Value; 2]> {
    let (width, height) = match descriptor {
        _ if !is_terminal(vm, descriptor) => None,
        1 => terminal_size_of(io::stdout()),
        2 => terminal_size_of(io::stderr()),
        #[cfg(unix)]
        _ => terminal_size_of(super::fs::file_of(vm, descriptor)?),
        #[cfg(not(unix))]
        _ => None,
    }?;
    Some([width.0, height.0].map(|cells| u32::from(cells).into()))
}
