//! `node:os`.

use std::ffi::OsStr;
use std::net::IpAddr;

use indexmap::IndexMap;
use nix::errno::Errno;
use nix::ifaddrs::getifaddrs;
use nix::net::if_::InterfaceFlags;
use nix::sys::signal::Signal;
use nix::sys::socket::SockaddrStorage;
use nix::sys::utsname::{UtsName, uname};
use nix::unistd::{Uid, User};
use pancake_eval::{Attributes, Call, Completion, ErrorKind, Intrinsic, Member, Object, Property, Value, Vm};
use sysinfo::System;

use super::class::{export, lacking, record};
use super::method;
use super::process::{ARCH, PLATFORM, environment, system_file_field};
use crate::permissions::Access;
use crate::system_error::During;

pub static MODULE: Intrinsic = Intrinsic::object(&[
    method("arch", 0, |_, _| Ok(ARCH.into())),
    method("availableParallelism", 0, |_, _| Ok((parallelism() as f64).into())),
    method("cpus", 0, processors),
    method("endianness", 0, |_, _| Ok(if cfg!(target_endian = "big") { "BE" } else { "LE" }.into())),
    method("freemem", 0, |vm, _| memory(vm, System::available_memory)),
    method("homedir", 0, home),
    method("hostname", 0, |vm, _| system_name(vm, UtsName::nodename)),
    method("loadavg", 0, load_average),
    method("machine", 0, |vm, _| system_name(vm, UtsName::machine)),
    method("networkInterfaces", 0, network_interfaces),
    method("platform", 0, |_, _| Ok(PLATFORM.into())),
    method("release", 0, |vm, _| system_name(vm, UtsName::release)),
    method("tmpdir", 0, temporary_folder),
    method("totalmem", 0, |vm, _| memory(vm, System::total_memory)),
    method("type", 0, |vm, _| system_name(vm, UtsName::sysname)),
    method("uptime", 0, |vm, _| figure(vm, System::uptime).map(Value::from)),
    method("userInfo", 1, user_info),
    method("version", 0, |vm, _| system_name(vm, UtsName::version)),
    export("constants", &CONSTANTS),
    Member::string("EOL", "\n").with(Attributes::ALL),
    Member::string("devNull", "/dev/null").with(Attributes::ALL),
    lacking("getPriority"),
    lacking("setPriority"),
]);

static CONSTANTS: Intrinsic = Intrinsic::object(&[
    Member::computed("errno", |_| {
        let known = (1..256).map(Errno::from_raw).filter(|&errno| errno != Errno::UnknownErrno);
        numbered(known.map(|errno| (format!("{errno:?}"), errno as i32)))
    }),
    Member::computed("signals", |_| {
        numbered(Signal::iterator().map(|signal| (signal.to_string(), signal as i32)))
    }),
])
.with_null_prototype();

fn numbered(rows: impl Iterator<Item = (String, i32)>) -> Property {
    let table = Object::with_prototype(None);
    rows.for_each(|(name, number)| table.insert(&name.as_str().into(), number, Attributes::ENUMERABLE));
    Property::data(table, Attributes::ALL)
}

fn text(text: impl AsRef<OsStr>) -> Value {
    (*text.as_ref().to_string_lossy()).into()
}

fn system_name(vm: &Vm, part: fn(&UtsName) -> &OsStr) -> Completion<Value> {
    Access::Environment.require(vm, "node:os")?;
    Ok(text(part(&uname().during("uname").map_err(|error| error.throw(vm))?)))
}

fn parallelism() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// Something that the system may be unable to tell.
fn figure<T>(vm: &Vm, read: impl FnOnce() -> Result<T, sysinfo::Error>) -> Completion<T> {
    Access::Environment.require(vm, "node:os")?;
    read().map_err(|error| vm.throw_error(ErrorKind::Error, error))
}

fn memory(vm: &Vm, part: fn(&System) -> u64) -> Completion<Value> {
    let mut system = figure(vm, System::new)?;
    system.refresh_memory();
    Ok(part(&system).into())
}

fn load_average(vm: &Vm, _: Call) -> Completion<Value> {
    let load = figure(vm, System::load_average)?;
    Ok(vm.new_array([load.one, load.five, load.fifteen].map(Value::from)).into())
}

/// Where the system does not describe them, it is still right about how many there are.
fn processors(vm: &Vm, _: Call) -> Completion<Value> {
    Access::Environment.require(vm, "node:os")?;
    let [details, usage] =
        ["/proc/cpuinfo", "/proc/stat"].map(|path| std::fs::read_to_string(path).unwrap_or_default());
    let model = details.lines().find_map(|line| line.strip_prefix("model name")?.split_once(": "));
    let speed = system_file_field(&details, "cpu MHz").unwrap_or(0.0).floor();
    let mut lines: Vec<&str> = usage.lines().filter(|line| line.starts_with("cpu")).skip(1).collect();
    lines.resize(lines.len().max(parallelism()), "");
    let describe = |line: &str| {
        let millis =
            |column| line.split(' ').nth(column).and_then(|ticks| ticks.parse().ok()).unwrap_or(0.0) * 10.0;
        let columns = [("user", 1), ("nice", 2), ("sys", 3), ("idle", 4), ("irq", 6)];
        let times = record(vm, columns.map(|(name, column)| (name, Value::from(millis(column)))));
        let model = model.map_or("unknown", |(_, name)| name);
        record(vm, [("model", model.into()), ("speed", speed.into()), ("times", times.into())]).into()
    };
    Ok(vm.new_array(lines.into_iter().map(describe)).into())
}

fn temporary_folder(vm: &Vm, _: Call) -> Completion<Value> {
    let mut chosen = ["TMPDIR", "TMP", "TEMP"].into_iter().filter_map(|name| environment::variable(vm, name));
    let folder = chosen.find(|folder| !folder.is_empty()).unwrap_or_else(|| "/tmp".into());
    Ok(folder.strip_suffix('/').filter(|rest| !rest.is_empty()).unwrap_or(&folder).into())
}

fn user(vm: &Vm) -> Completion<User> {
    Access::Environment.require(vm, "node:os")?;
    let user = User::from_uid(Uid::effective()).and_then(|user| user.ok_or(Errno::ENOENT));
    user.during("getpwuid").map_err(|error| error.throw(vm))
}

fn home(vm: &Vm, _: Call) -> Completion<Value> {
    environment::variable(vm, "HOME").map_or_else(|| Ok(text(user(vm)?.dir)), |folder| Ok(folder.into()))
}

fn user_info(vm: &Vm, _: Call) -> Completion<Value> {
    let User { uid, gid, name, dir, shell, .. } = user(vm)?;
    let (uid, gid) = (uid.as_raw().into(), gid.as_raw().into());
    let fields = [
        ("uid", uid),
        ("gid", gid),
        ("username", name.into()),
        ("homedir", text(dir)),
        ("shell", text(shell)),
    ];
    let info = record(vm, fields);
    info.ordinary_set_prototype(None);
    Ok(info.into())
}

fn network_interfaces(vm: &Vm, _: Call) -> Completion<Value> {
    Access::Environment.require(vm, "node:os")?;
    let all: Vec<_> = getifaddrs().during("getifaddrs").map_err(|error| error.throw(vm))?.collect();
    let ip = |address: Option<SockaddrStorage>| {
        let v4 = address?.as_sockaddr_in().map(|v4| IpAddr::from(v4.ip()));
        v4.or(address?.as_sockaddr_in6().map(|v6| v6.ip().into()))
    };
    let mut by_name = IndexMap::<&str, Vec<Value>>::new();
    for entry in
        all.iter().filter(|it| it.flags.contains(InterfaceFlags::IFF_UP | InterfaceFlags::IFF_RUNNING))
    {
        let (Some(address), Some(mask)) = (ip(entry.address), ip(entry.netmask)) else { continue };
        let mut namesakes = all.iter().filter(|other| other.interface_name == entry.interface_name);
        let mac = namesakes.find_map(|other| other.address?.as_link_addr()?.addr()).unwrap_or_default();
        let (family, prefix) = match mask {
            IpAddr::V4(mask) => ("IPv4", mask.to_bits().count_ones()),
            IpAddr::V6(mask) => ("IPv6", mask.to_bits().count_ones()),
        };
        let fields = [
            ("address", address.to_string().into()),
            ("netmask", mask.to_string().into()),
            ("family", family.into()),
            ("mac", mac.map(|byte| format!("{byte:02x}")).join(":").into()),
            ("internal", entry.flags.contains(InterfaceFlags::IFF_LOOPBACK).into()),
            ("cidr", format!("{address}/{prefix}").into()),
        ];
        let scope = entry.address.and_then(|it| Some(("scopeid", it.as_sockaddr_in6()?.scope_id().into())));
        let described = record(vm, fields.into_iter().chain(scope));
        by_name.entry(&entry.interface_name).or_default().push(described.into());
    }
    Ok(record(vm, by_name.into_iter().map(|(name, list)| (name, vm.new_array(list).into()))).into())
}
