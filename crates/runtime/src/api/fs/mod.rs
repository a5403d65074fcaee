//! `node:fs` and `node:fs/promises`.
//!
//! An operation is one function of a [`Request`], which hides whether the program wants the result at
//! once, in a callback or as a promise. One row of the table here gives it all three forms.

mod contents;
mod copy;
mod descriptors;
mod entries;
mod file_handle;
mod request;
mod stats;
#[cfg(target_os = "linux")]
pub mod watch;

use nix::libc;
use pancake_eval::{Attributes, Call, Completion, Intrinsic, Member, Value, Vm};

pub use self::descriptors::{Descriptors, file_of};
use self::request::Request;
use super::class::{export, lacking};
use super::method;
use crate::modules::layer::{forward, lazy};
use crate::permissions::Access;

macro_rules! operations {
    ($table:ident: $($name:literal, $length:literal => $operation:expr;)*) => {
        const $table: Forms = Forms {
            sync_and_callback: &[$(
                method($name, $length + 1, |vm, call| Request::callback(vm, call, $operation)),
                method(concat!($name, "Sync"), $length, |vm, call| Request::sync(vm, call, $operation))
            ),*],
            promise: &[$(method($name, $length, |vm, call| Request::promise(vm, call.args(), $operation))),*],
        };
    };
}

struct Forms {
    sync_and_callback: &'static [Member],
    promise: &'static [Member],
}

operations! { ON_PATHS:
    "access", 1 => entries::access;
    "appendFile", 3 => contents::append_file;
    "chmod", 2 => entries::chmod;
    "chown", 3 => entries::chown;
    "copyFile", 3 => copy::copy_file;
    "cp", 3 => copy::copy_tree;
    "link", 2 => entries::link;
    "lstat", 1 => stats::of_link;
    "mkdir", 2 => entries::make_folder;
    "mkdtemp", 2 => entries::make_temporary_folder;
    "open", 3 => descriptors::open;
    "readFile", 2 => contents::read_file;
    "readdir", 2 => entries::list;
    "readlink", 2 => entries::read_link;
    "realpath", 2 => entries::native_real_path;
    "rename", 2 => entries::rename;
    "rm", 2 => entries::remove;
    "rmdir", 2 => entries::remove_folder;
    "stat", 1 => stats::of_path;
    "symlink", 3 => entries::symlink;
    "truncate", 2 => entries::truncate;
    "unlink", 1 => entries::unlink;
    "utimes", 3 => entries::set_times;
    "writeFile", 3 => contents::write_file;
}

// Their promise forms are the methods of a `FileHandle`.
operations! { ON_DESCRIPTORS:
    "close", 1 => descriptors::close;
    "fchmod", 2 => descriptors::chmod;
    "fdatasync", 1 => descriptors::sync;
    "fstat", 1 => stats::of_descriptor;
    "fsync", 1 => descriptors::sync;
    "ftruncate", 1 => descriptors::truncate;
    "futimes", 3 => descriptors::set_times;
    "read", 5 => contents::read;
    "readv", 3 => contents::read_several;
    "write", 5 => contents::write;
    "writev", 3 => contents::write_several;
}

pub static MODULE: Intrinsic = Intrinsic::object(&[
    Member::group(ON_PATHS.sync_and_callback),
    Member::group(ON_DESCRIPTORS.sync_and_callback),
    // These have members of their own, and take the place of the table's.
    export("read", &READ),
    export("write", &WRITE),
    export("realpath", &REAL_PATH),
    export("realpathSync", &REAL_PATH_SYNC),
    method("close", 2, close),
    export("exists", &EXISTS),
    method("existsSync", 1, |vm, call| Request::sync(vm, call, entries::exists)),
    export("Dirent", &stats::DIRENT),
    export("Stats", &stats::STATS),
    export("constants", &CONSTANTS),
    export("promises", &PROMISES),
    method("createReadStream", 2, |vm, call| forward(vm, call, "fs/streams", "createReadStream")),
    method("createWriteStream", 2, |vm, call| forward(vm, call, "fs/streams", "createWriteStream")),
    lazy!(pub "ReadStream" from "fs/streams"),
    lazy!(pub "WriteStream" from "fs/streams"),
    method("opendir", 3, |vm, call| forward(vm, call, "fs/dir", "opendir")),
    method("opendirSync", 2, |vm, call| forward(vm, call, "fs/dir", "opendirSync")),
    lazy!(pub "Dir" from "fs/dir"),
    method("watch", 3, |vm, call| forward(vm, call, "fs/watch", "watch")),
    method("watchFile", 3, |vm, call| {
        // Its polling would be denied too, but in a timer, where the caller cannot catch that.
        Access::Files.require(vm, "fs.watchFile")?;
        forward(vm, call, "fs/watch", "watchFile")
    }),
    method("unwatchFile", 2, |vm, call| forward(vm, call, "fs/watch", "unwatchFile")),
    Member::group(LACKING),
    lacking("globSync"),
    lacking("statfsSync"),
]);

pub static PROMISES: Intrinsic = Intrinsic::object(&[
    Member::group(ON_PATHS.promise),
    method("appendFile", 3, |vm, call| contents::write_any(vm, call.args(), "a", contents::append_file)),
    method("writeFile", 3, |vm, call| contents::write_any(vm, call.args(), "w", contents::write_file)),
    method("opendir", 2, |vm, call| forward(vm, call, "fs/dir", "whenOpened")),
    method("watch", 1, |vm, call| forward(vm, call, "fs/watch", "changesOf")),
    export("constants", &CONSTANTS),
    Member::group(LACKING),
]);

const LACKING: &[Member] = &[lacking("glob"), lacking("statfs")];

const PROMISIFIED: &str = "@for:nodejs.util.promisify.custom";

static READ: Intrinsic =
    Intrinsic::function("read", 6, |vm, call| Request::callback(vm, call, contents::read)).with_members(&[
        Member::method(PROMISIFIED, 5, |vm, call| Request::promise(vm, call.args(), contents::read)),
    ]);

static WRITE: Intrinsic =
    Intrinsic::function("write", 6, |vm, call| Request::callback(vm, call, contents::write)).with_members(&[
        Member::method(PROMISIFIED, 5, |vm, call| Request::promise(vm, call.args(), contents::write)),
    ]);

static EXISTS: Intrinsic =
    Intrinsic::function("exists", 2, exists).with_members(&[Member::method(PROMISIFIED, 1, |vm, call| {
        Request::promise(vm, call.args(), entries::exists)
    })]);

static REAL_PATH: Intrinsic =
    Intrinsic::function("realpath", 3, |vm, call| Request::callback(vm, call, entries::real_path))
        .with_members(&[method("native", 3, |vm, call| {
            Request::callback(vm, call, entries::native_real_path)
        })]);

static REAL_PATH_SYNC: Intrinsic =
    Intrinsic::function("realpathSync", 2, |vm, call| Request::sync(vm, call, entries::real_path))
        .with_members(&[method("native", 2, |vm, call| Request::sync(vm, call, entries::native_real_path))]);

/// Its callback has no place for an error.
fn exists(vm: &Vm, call: Call) -> Completion<Value> {
    Access::Files.require(vm, "node:fs")?;
    Request::callback(vm, call, entries::exists)
}

/// The one call whose callback may be left out.
fn close(vm: &Vm, call: Call) -> Completion<Value> {
    if call.args().len() > 1 {
        return Request::callback(vm, call, descriptors::close);
    }
    Request::promise(vm, call.args(), descriptors::close).map(|_| Value::UNDEFINED)
}

const fn constant(name: &'static str, number: i64) -> Member {
    Member::constant(name, number as f64).with(Attributes::ENUMERABLE)
}

macro_rules! system_constants {
    ($($name:ident)*) => { &[$(constant(stringify!($name), libc::$name as i64)),*] };
}

static CONSTANTS: Intrinsic = Intrinsic::object(&[
    Member::group(system_constants!(
        O_RDONLY O_WRONLY O_RDWR O_CREAT O_EXCL O_NOCTTY O_TRUNC O_APPEND O_DIRECTORY O_NOFOLLOW O_SYNC O_DSYNC
        O_NONBLOCK S_IFMT S_IFREG S_IFDIR S_IFCHR S_IFBLK S_IFIFO S_IFLNK S_IFSOCK S_IRWXU S_IRUSR S_IWUSR S_IXUSR
        S_IRWXG S_IRGRP S_IWGRP S_IXGRP S_IRWXO S_IROTH S_IWOTH S_IXOTH F_OK R_OK W_OK X_OK
    )),
    constant("COPYFILE_EXCL", copy::EXCLUSIVE),
    constant("COPYFILE_FICLONE", 2),
])
.with_null_prototype();
