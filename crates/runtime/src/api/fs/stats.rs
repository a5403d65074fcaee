//! `Stats` and `Dirent`: what the system knows of a file.

use std::fs::{FileType, Metadata};
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::time::UNIX_EPOCH;

use nix::errno::Errno;
use nix::libc::{S_IFBLK, S_IFCHR, S_IFDIR, S_IFIFO, S_IFLNK, S_IFMT, S_IFREG, S_IFSOCK, mode_t};
use num_bigint::BigInt;
use pancake_builtins::time::date::Date;
use pancake_eval::{Attributes, Call, Completion, Intrinsic, Key, Member, Object, Symbol, Value, Vm, key};

use super::descriptors::Descriptor;
use super::request::{Outcome, Request};
use crate::api::{illegal_constructor, method};
use crate::system_error::During;

pub static STATS: Intrinsic = Intrinsic::constructor("Stats", 0, illegal_constructor, &STATS_PROTOTYPE);

static STATS_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::object("constructor", &STATS),
    Member::group(KINDS),
    Member::accessor("atime", date, replace_date),
    Member::accessor("mtime", date, replace_date),
    Member::accessor("ctime", date, replace_date),
    Member::accessor("birthtime", date, replace_date),
]);

pub static DIRENT: Intrinsic = Intrinsic::constructor("Dirent", 3, illegal_constructor, &DIRENT_PROTOTYPE);

static DIRENT_PROTOTYPE: Intrinsic =
    Intrinsic::object(&[Member::object("constructor", &DIRENT), Member::group(KINDS)]);

const KINDS: &[Member] = &[
    method("isDirectory", 0, is::<S_IFDIR>),
    method("isFile", 0, is::<S_IFREG>),
    method("isBlockDevice", 0, is::<S_IFBLK>),
    method("isCharacterDevice", 0, is::<S_IFCHR>),
    method("isSymbolicLink", 0, is::<S_IFLNK>),
    method("isFIFO", 0, is::<S_IFIFO>),
    method("isSocket", 0, is::<S_IFSOCK>),
];

/// The numbers by which a `Dirent` gives its type, from 1.
const ENTRY_TYPES: [mode_t; 7] = [S_IFREG, S_IFDIR, S_IFLNK, S_IFIFO, S_IFSOCK, S_IFCHR, S_IFBLK];

fn type_key(vm: &Vm) -> Key {
    let symbol: Symbol = vm.registered_symbol(&"type".into());
    Key::from(&symbol)
}

/// A number or a `BigInt`.
fn number_at(vm: &Vm, object: &Value, key: &Key) -> Completion<f64> {
    let value = vm.get_from_value(object, key)?;
    value.as_number().map_or_else(|| vm.to_number(&vm.to_string(&value)?.into()), Ok)
}

fn is<const KIND: mode_t>(vm: &Vm, call: Call) -> Completion<Value> {
    let kind = match vm.get_from_value(call.this(), &type_key(vm))?.as_number() {
        Some(number) => ENTRY_TYPES.get((number as usize).wrapping_sub(1)).copied(),
        None => Some(number_at(vm, call.this(), key!("mode"))? as mode_t & S_IFMT),
    };
    Ok((kind == Some(KIND)).into())
}

pub fn new_dirent(vm: &Vm, name: Value, parent: &Value, kind: FileType) -> Value {
    let tests = [
        FileType::is_file,
        FileType::is_dir,
        FileType::is_symlink,
        FileType::is_fifo,
        FileType::is_socket,
        FileType::is_char_device,
        FileType::is_block_device,
    ];
    let entry = Object::with_prototype(Some(&vm.intrinsic(&DIRENT_PROTOTYPE)));
    entry.insert(key!("name"), name, Attributes::ALL);
    entry.insert(key!("parentPath"), parent.clone(), Attributes::ALL);
    entry.insert(
        &type_key(vm),
        tests.iter().position(|test| test(&kind)).map_or(0, |at| at as u32 + 1),
        Attributes::ALL,
    );
    entry.into()
}

/// The property that the running accessor is for.
fn accessed_name(call: Call) -> String {
    let name = call.callee().function_name().map(|name| name.to_string()).unwrap_or_default();
    name.rsplit(' ').next().unwrap_or_default().into()
}

fn keep_date(vm: &Vm, call: Call, date: &Value) -> Completion<Value> {
    vm.create_data_property(&vm.to_object(call.this())?, &accessed_name(call).as_str().into(), date)?;
    Ok(date.clone())
}

/// The dates are made when they are first read.
fn date(vm: &Vm, call: Call) -> Completion<Value> {
    let time = number_at(vm, call.this(), &format!("{}Ms", accessed_name(call)).as_str().into())?;
    keep_date(vm, call, Date::create(vm, time.round()).as_value())
}

fn replace_date(vm: &Vm, call: Call) -> Completion<Value> {
    keep_date(vm, call, call.arg(0))
}

fn new_stats(vm: &Vm, file: &Metadata, is_big: bool) -> Value {
    let stats = Object::with_prototype(Some(&vm.intrinsic(&STATS_PROTOTYPE)));
    let counts = [
        (key!("dev"), file.dev()),
        (key!("mode"), file.mode().into()),
        (key!("nlink"), file.nlink()),
        (key!("uid"), file.uid().into()),
        (key!("gid"), file.gid().into()),
        (key!("rdev"), file.rdev()),
        (key!("blksize"), file.blksize()),
        (key!("ino"), file.ino()),
        (key!("size"), file.size()),
        (key!("blocks"), file.blocks()),
    ];
    for (key, count) in counts {
        let value: Value = if is_big { BigInt::from(count).into() } else { (count as f64).into() };
        stats.insert(key, value, Attributes::ALL);
    }
    let birth = file.created().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok()).unwrap_or_default();
    let times = [
        (key!("atimeMs"), key!("atimeNs"), file.atime(), file.atime_nsec()),
        (key!("mtimeMs"), key!("mtimeNs"), file.mtime(), file.mtime_nsec()),
        (key!("ctimeMs"), key!("ctimeNs"), file.ctime(), file.ctime_nsec()),
        (key!("birthtimeMs"), key!("birthtimeNs"), birth.as_secs() as i64, birth.subsec_nanos().into()),
    ];
    for (millis_key, nanos_key, seconds, nanos) in times {
        if is_big {
            let nanos = i128::from(seconds) * 1_000_000_000 + i128::from(nanos);
            stats.insert(millis_key, BigInt::from(nanos / 1_000_000), Attributes::ALL);
            stats.insert(nanos_key, BigInt::from(nanos), Attributes::ALL);
        } else {
            stats.insert(millis_key, seconds as f64 * 1e3 + nanos as f64 / 1e6, Attributes::ALL);
        }
    }
    stats.into()
}

fn examine(request: Request, work: impl FnOnce() -> Outcome<Metadata> + Send + 'static) -> Completion<Value> {
    let is_big = request.option(1, key!("bigint"))?.to_boolean();
    let may_be_absent =
        request.is_sync() && request.option(1, key!("throwIfNoEntry"))?.as_boolean() == Some(false);
    let work = move || match work() {
        Err(error) if may_be_absent && matches!(error.errno, Errno::ENOENT | Errno::ENOTDIR) => Ok(None),
        found => found.map(Some),
    };
    request.run(work, move |vm, file| Ok(file.map(|file| new_stats(vm, &file, is_big)).unwrap_or_default()))
}

pub fn of_path(request: Request) -> Completion<Value> {
    let path = request.path(0, "path")?;
    examine(request, move || path.metadata().on("stat", &path))
}

pub fn of_link(request: Request) -> Completion<Value> {
    let path = request.path(0, "path")?;
    examine(request, move || path.symlink_metadata().on("lstat", &path))
}

pub fn of_descriptor(mut request: Request) -> Completion<Value> {
    let descriptor = Descriptor::of(&mut request)?;
    examine(request, move || descriptor.with("fstat", std::fs::File::metadata))
}
