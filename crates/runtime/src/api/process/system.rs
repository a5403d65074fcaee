//! The members of `process` that ask the operating system.

use std::path::Path;

use nix::sys::resource::{Usage, UsageWho, getrusage};
use nix::sys::stat::Mode;
use nix::sys::time::TimeValLike;
use nix::unistd;
use pancake_eval::{
    Attributes, Call, Completion, Intrinsic, Member, Property, Value, Vm, heap_bytes_in_use, key,
};

use super::{signals, working_directory};
use crate::api::class::{export, record};
use crate::api::method;
use crate::errors::{require_mode, require_string};
use crate::permissions::Access;
use crate::system_error::During;

pub const MEMBERS: &[Member] = &[
    Member::computed("ppid", |_| Property::data(unistd::getppid().as_raw(), Attributes::ALL)),
    method("chdir", 1, change_directory),
    method("cpuUsage", 1, cpu_usage),
    export("memoryUsage", &MEMORY_USAGE),
    method("kill", 2, signals::kill),
    method("umask", 1, umask),
    method("getuid", 0, |vm, _| identity(vm, unistd::getuid().as_raw())),
    method("geteuid", 0, |vm, _| identity(vm, unistd::geteuid().as_raw())),
    method("getgid", 0, |vm, _| identity(vm, unistd::getgid().as_raw())),
    method("getegid", 0, |vm, _| identity(vm, unistd::getegid().as_raw())),
];

static MEMORY_USAGE: Intrinsic =
    Intrinsic::function("memoryUsage", 0, memory_usage)
        .with_members(&[method("rss", 0, |vm, _| resident_bytes(vm).map(Value::from))]);

/// The number on a `name: number` line, such as the files of `/proc` have.
pub fn system_file_field(text: &str, name: &str) -> Option<f64> {
    let (_, rest) = text.lines().find_map(|line| line.strip_prefix(name)?.split_once(':'))?;
    rest.split_whitespace().next()?.parse().ok()
}

fn identity(vm: &Vm, id: u32) -> Completion<Value> {
    Access::Environment.require(vm, "the user's id").map(|()| id.into())
}

fn change_directory(vm: &Vm, call: Call) -> Completion<Value> {
    Access::Processes.require(vm, "process.chdir")?;
    let folder = require_string(vm, "directory", call.arg(0))?;
    if let Err(error) = std::env::set_current_dir(&folder) {
        let failed = Err(error).between("chdir", Path::new(&working_directory(vm)?), Path::new(&folder));
        return failed.map_err(|error| error.throw(vm));
    }
    Ok(Value::UNDEFINED)
}

fn usage(vm: &Vm) -> Completion<Usage> {
    getrusage(UsageWho::RUSAGE_SELF).during("getrusage").map_err(|error| error.throw(vm))
}

fn cpu_usage(vm: &Vm, call: Call) -> Completion<Value> {
    let (usage, result) = (usage(vm)?, vm.new_object());
    for (key, time) in [(key!("user"), usage.user_time()), (key!("system"), usage.system_time())] {
        let before = call.arg(0).as_object().map_or(Ok(0.0), |before| vm.to_number(&vm.get(before, key)?))?;
        result.insert(key, time.num_microseconds() as f64 - before, Attributes::ALL);
    }
    Ok(result.into())
}

/// Where the system does not give the present figure, it is the highest so far.
fn resident_bytes(vm: &Vm) -> Completion<f64> {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let unit = if cfg!(target_vendor = "apple") { 1.0 } else { 1024.0 };
    Ok(system_file_field(&status, "VmRSS").unwrap_or(usage(vm)?.max_rss() as f64) * unit)
}

/// Buffers are counted with the heap, so nothing is external.
fn memory_usage(vm: &Vm, _: Call) -> Completion<Value> {
    let (resident, used) = (resident_bytes(vm)?, heap_bytes_in_use() as f64);
    let figures = [
        ("rss", resident),
        ("heapTotal", resident.max(used)),
        ("heapUsed", used),
        ("external", 0.0),
        ("arrayBuffers", 0.0),
    ];
    Ok(record(vm, figures.map(|(name, bytes)| (name, bytes.into()))).into())
}

fn umask(vm: &Vm, call: Call) -> Completion<Value> {
    Access::Processes.require(vm, "process.umask")?;
    let new = if call.arg(0).is_undefined() { None } else { Some(require_mode(vm, "mask", call.arg(0))?) };
    // The mask can be read only by setting it.
    let old = nix::sys::stat::umask(Mode::from_bits_truncate(new.unwrap_or(0o077) as _));
    if new.is_none() {
        nix::sys::stat::umask(old);
    }
    Ok(f64::from(old.bits()).into())
}
