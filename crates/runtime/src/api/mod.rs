//! What the host adds to the language: the globals here, and the modules in [`crate::modules`].

pub mod absent;
pub mod assert;
pub mod async_hooks;
pub mod buffer;
pub mod checks;
#[cfg(unix)]
pub mod child_process;
pub mod class;
pub mod clone;
pub mod crypto;
pub mod dom_exception;
pub mod event_target;
pub mod events;
#[cfg(unix)]
pub mod fs;
pub mod headers;
#[cfg(unix)]
pub mod os;
mod pairs;
pub mod path;
pub mod performance;
pub mod process;
pub mod string_decoder;
#[cfg(unix)]
pub mod terminal;
pub mod test;
pub mod test262;
pub mod text_encoding;
pub mod timers;
pub mod timers_promises;
pub mod tty;
pub mod url;
pub mod util;
pub mod vm;
pub mod web;
pub mod worker;
pub mod zlib;

use pancake_eval::{Attributes, Call, Completion, ErrorKind, Member, NativeFn, Value, Vm, key};

use crate::errors::throw_coded;
use crate::{State, console};

/// Every run makes these, so anything large is an `Intrinsic`, which costs nothing until it is used.
static GLOBALS: &[Member] = &[
    Member::object("console", &console::CONSOLE),
    Member::group(performance::GLOBALS),
    Member::object("process", &process::PROCESS),
    Member::group(timers::FUNCTIONS),
    Member::group(buffer::GLOBALS),
    Member::group(crypto::GLOBALS),
    Member::group(event_target::GLOBALS),
    Member::group(url::GLOBALS),
    Member::group(web::GLOBALS),
    Member::object("DOMException", &dom_exception::DOM_EXCEPTION),
    Member::object("Headers", &headers::HEADERS),
    Member::object("TextDecoder", &text_encoding::TEXT_DECODER),
    Member::object("TextEncoder", &text_encoding::TEXT_ENCODER),
    method("queueMicrotask", 1, timers::queue_microtask),
    method("structuredClone", 1, clone::structured_clone),
];

pub fn install(vm: &Vm) {
    let (state, realm, global) = (State::of(vm), vm.realm(), vm.global_this());
    global.insert(key!("global"), &global, Attributes::ALL);
    realm.define_members(&global, GLOBALS);
    if state.options.expose_gc {
        realm.define_members(&global, &[Member::method("gc", 0, collect_garbage)]);
    }
    if state.options.test262_host {
        realm.define_members(&global, test262::GLOBALS);
    }
    // If this fails, the program finds no `process.send`, as if it had not been forked.
    #[cfg(unix)]
    let _ = child_process::connect_to_parent(vm).map_err(|thrown| thrown.into_failure());
}

/// Unlike the language's own methods, most of Node's are enumerable.
pub const fn method(name: &'static str, length: u32, function: NativeFn) -> Member {
    Member::method(name, length, function).with(Attributes::ALL)
}

/// For a class whose instances only the host makes.
pub fn illegal_constructor(vm: &Vm, _: Call) -> Completion<Value> {
    Err(throw_coded(vm, ErrorKind::Type, "ERR_ILLEGAL_CONSTRUCTOR", "Illegal constructor"))
}

fn collect_garbage(vm: &Vm, _: Call) -> Completion<Value> {
    vm.collect_garbage();
    Ok(Value::UNDEFINED)
}
