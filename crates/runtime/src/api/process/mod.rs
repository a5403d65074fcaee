//! `process`.

pub mod environment;
pub mod lifecycle;
#[cfg(unix)]
pub mod signals;
mod stdio;
#[cfg(unix)]
mod system;

use std::time::Duration;

use num_bigint::BigInt;
use pancake_eval::{
    Attributes, Call, Completion, ErrorKind, Intrinsic, Member, Object, Property, Realm, Value, Vm,
};

#[cfg(unix)]
pub use self::system::system_file_field;
use super::class::export;
use super::{events, method};
use crate::State;
use crate::errors::{invalid_type, require_function};
use crate::modules::built_in;

pub static PROCESS: Intrinsic = Intrinsic::object(&[
    text("title", "pancake"),
    // Packages choose their code by these, so they name the Node whose behaviour Pancake has.
    text("version", "v24.0.0"),
    Member::object("versions", &VERSIONS).with(Attributes::ALL),
    text("arch", ARCH),
    text("platform", PLATFORM),
    Member::computed("_events", event_table),
    #[cfg(unix)]
    Member::constant("_eventsCount", 2.0).with(Attributes::ALL),
    export("release", &RELEASE),
    export("features", &FEATURES),
    Member::computed("env", environment::create),
    Member::computed("argv0", executable),
    Member::computed("argv", |realm| strings(realm, &State::of(realm.vm()).options.arguments)),
    Member::computed("execArgv", |realm| strings(realm, &State::of(realm.vm()).options.runtime_arguments)),
    Member::computed("execPath", executable),
    Member::computed("pid", |_| Property::data(std::process::id(), Attributes::ALL)),
    Member::group(stdio::MEMBERS),
    Member::accessor("exitCode", lifecycle::exit_code, lifecycle::set_exit_code).with(Attributes::ENUMERABLE),
    method("exit", 1, lifecycle::exit),
    method("emitWarning", 4, lifecycle::emit_warning),
    method("nextTick", 1, next_tick),
    method("cwd", 0, |vm, _| working_directory(vm).map(Value::from)),
    method("getBuiltinModule", 1, built_in::get),
    method("uptime", 0, |vm, _| Ok(State::of(vm).clock.elapsed().as_secs_f64().into())),
    Member::object("hrtime", &HRTIME).with(Attributes::ALL),
    #[cfg(unix)]
    Member::group(system::MEMBERS),
    Member::tag("process"),
])
.extending(&events::PROTOTYPE);

static VERSIONS: Intrinsic =
    Intrinsic::object(&[text("node", "24.0.0"), text("pancake", env!("CARGO_PKG_VERSION"))]);

static FEATURES: Intrinsic = Intrinsic::object(&[
    Member::computed("inspector", feature::<false>),
    Member::computed("debug", feature::<false>),
    Member::computed("ipv6", feature::<{ cfg!(feature = "network") }>),
    Member::computed("tls_alpn", feature::<{ cfg!(feature = "network") }>),
    Member::computed("tls", feature::<{ cfg!(feature = "network") }>),
    Member::computed("require_module", feature::<true>),
    #[cfg(feature = "typescript")]
    text("typescript", "strip"),
]);

fn feature<const IS_PRESENT: bool>(_: &Realm) -> Property {
    Property::data(IS_PRESENT, Attributes::ALL)
}

static RELEASE: Intrinsic = Intrinsic::object(&[text("name", "node")]);

static HRTIME: Intrinsic =
    Intrinsic::function("hrtime", 1, hrtime).with_members(&[method("bigint", 0, hrtime_bigint)]);

pub const PLATFORM: &str = match std::env::consts::OS.as_bytes() {
    b"macos" => "darwin",
    b"windows" => "win32",
    _ => std::env::consts::OS,
};

pub const ARCH: &str = match std::env::consts::ARCH.as_bytes() {
    b"x86_64" => "x64",
    b"aarch64" => "arm64",
    b"x86" => "ia32",
    _ => std::env::consts::ARCH,
};

const fn text(name: &'static str, text: &'static str) -> Member {
    Member::string(name, text).with(Attributes::ALL)
}

fn event_table(realm: &Realm) -> Property {
    State::of(realm.vm()).lifecycle.is_process_built.set(true);
    let events = Object::with_prototype(None);
    #[cfg(unix)]
    signals::watch_listeners(realm.vm(), &events);
    Property::data(events, Attributes::ALL)
}

fn strings(realm: &Realm, strings: &[String]) -> Property {
    Property::data(realm.vm().new_array(strings.iter().map(|text| text.as_str().into())), Attributes::ALL)
}

fn executable(realm: &Realm) -> Property {
    Property::data(
        State::of(realm.vm()).options.arguments.first().map_or("", String::as_str),
        Attributes::ALL,
    )
}

fn next_tick(vm: &Vm, call: Call) -> Completion<Value> {
    let callback = require_function(vm, "callback", call.arg(0))?;
    State::of(vm).event_loop.next_tick(vm, "process.nextTick", callback, call.args_from(1));
    Ok(Value::UNDEFINED)
}

pub fn working_directory(vm: &Vm) -> Completion<String> {
    let folder = std::env::current_dir().map_err(|error| vm.throw_error(ErrorKind::Error, error))?;
    Ok((*folder.to_string_lossy()).into())
}

fn hrtime(vm: &Vm, call: Call) -> Completion<Value> {
    let since = match call.arg(0).as_object().filter(|time| time.is_array()) {
        Some(time) => [vm.to_number(&vm.get_index(time, 0)?)?, vm.to_number(&vm.get_index(time, 1)?)?],
        None if call.arg(0).is_undefined() => [0.0; 2],
        None => return Err(invalid_type(vm, "time", "an instance of Array", call.arg(0))),
    };
    let now: Duration = State::of(vm).clock.elapsed();
    let (seconds, nanos) = (now.as_secs() as f64 - since[0], f64::from(now.subsec_nanos()) - since[1]);
    let parts = if nanos < 0.0 { [seconds - 1.0, nanos + 1e9] } else { [seconds, nanos] };
    Ok(vm.new_array(parts.map(Value::from)).into())
}

fn hrtime_bigint(vm: &Vm, _: Call) -> Completion<Value> {
    Ok(BigInt::from(State::of(vm).clock.elapsed().as_nanos()).into())
}
