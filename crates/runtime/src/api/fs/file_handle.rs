//! `FileHandle`: a descriptor whose methods are the promise forms of the operations.

use std::cell::Cell;

use pancake_eval::{Call, Completion, Intrinsic, Member, Object, Payload, Value, Vm, key, trace_fields};

use super::descriptors::Lease;
use super::request::{Operation, Request};
use super::{contents, descriptors, stats};
use crate::api::class::getter;
use crate::api::{events, illegal_constructor};
use crate::errors::require_this;
use crate::modules::layer::forward;

pub const CLOSED: i32 = -1;

struct FileHandle {
    number: Cell<i32>,
    /// As in Node, a handle that is lost closes its file.
    _lease: Lease,
}

trace_fields!(FileHandle {});

impl Payload for FileHandle {}

static CLASS: Intrinsic = Intrinsic::constructor("FileHandle", 1, illegal_constructor, &PROTOTYPE);

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::object("constructor", &CLASS),
    getter("fd", |vm, call| Ok(require_this::<FileHandle>(vm, call, "FileHandle")?.number.get().into())),
    Member::method("appendFile", 2, |vm, call| {
        contents::write_any(vm, &with_this(call), "a", contents::append_file)
    }),
    Member::method("chmod", 1, |vm, call| apply(vm, call, descriptors::chmod)),
    Member::method("datasync", 0, |vm, call| apply(vm, call, descriptors::sync)),
    Member::method("read", 4, |vm, call| apply(vm, call, contents::read)),
    Member::method("readFile", 1, |vm, call| apply(vm, call, contents::read_file)),
    Member::method("readv", 2, |vm, call| apply(vm, call, contents::read_several)),
    Member::method("writev", 2, |vm, call| apply(vm, call, contents::write_several)),
    Member::method("stat", 1, |vm, call| apply(vm, call, stats::of_descriptor)),
    Member::method("sync", 0, |vm, call| apply(vm, call, descriptors::sync)),
    Member::method("truncate", 0, |vm, call| apply(vm, call, descriptors::truncate)),
    Member::method("utimes", 2, |vm, call| apply(vm, call, descriptors::set_times)),
    Member::method("write", 4, |vm, call| apply(vm, call, contents::write)),
    Member::method("writeFile", 2, |vm, call| {
        contents::write_any(vm, &with_this(call), "w", contents::write_file)
    }),
    Member::method("close", 0, close),
    Member::method("@@asyncDispose", 0, close),
    Member::method("createReadStream", 0, |vm, call| forward(vm, call, "fs/handle", "createReadStream")),
    Member::method("createWriteStream", 0, |vm, call| forward(vm, call, "fs/handle", "createWriteStream")),
    Member::method("readLines", 0, |vm, call| forward(vm, call, "fs/handle", "readLines")),
    Member::method("readableWebStream", 0, |vm, call| forward(vm, call, "fs/handle", "readableWebStream")),
])
.extending(&events::PROTOTYPE);

pub fn create(vm: &Vm, number: i32, lease: Lease) -> Value {
    Object::with_payload(
        Some(&vm.intrinsic(&PROTOTYPE)),
        FileHandle { number: Cell::new(number), _lease: lease },
    )
    .into()
}

pub fn number(value: &Value) -> Option<i32> {
    value.payload::<FileHandle>().map(|handle| handle.number.get())
}

fn with_this(call: Call) -> Vec<Value> {
    [std::slice::from_ref(call.this()), call.args()].concat()
}

fn apply(vm: &Vm, call: Call, operation: Operation) -> Completion<Value> {
    Request::promise(vm, &with_this(call), operation)
}

fn close(vm: &Vm, call: Call) -> Completion<Value> {
    match require_this::<FileHandle>(vm, call, "FileHandle")?.number.replace(CLOSED) {
        CLOSED => Request::promise(vm, &[], |request| request.perform(|| Ok(()))),
        number => {
            let closing = Request::promise(vm, &[number.into()], descriptors::close)?;
            vm.call_method(call.this(), key!("emit"), &["close".into()]).map(|_| closing)
        }
    }
}
