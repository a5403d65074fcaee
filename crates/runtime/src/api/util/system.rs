//! What `node:util` tells of the call stack and of the system's error numbers.

use pancake_eval::{Call, Completion, Member, Value, Vm};

use crate::api::class::record;
use crate::api::method;
use crate::errors::require_integer;

pub const FUNCTIONS: &[Member] = &[
    method("getCallSites", 0, get_call_sites),
    #[cfg(unix)]
    method("getSystemErrorMessage", 1, |vm, call| describe(vm, call, crate::system_error::description)),
    #[cfg(unix)]
    method("getSystemErrorName", 1, |vm, call| describe(vm, call, |errno| format!("{errno:?}"))),
];

fn get_call_sites(vm: &Vm, call: Call) -> Completion<Value> {
    let is_left_out = call.arg(0).is_undefined() || call.arg(0).is_object();
    let count = if is_left_out { 10 } else { require_integer(vm, "frameCount", call.arg(0), 1..=200)? };
    // Native frames have no place, and are not counted.
    let frames = vm.stack_frames(None, 2 * count as usize + 8).into_iter();
    let sites = frames.filter_map(|frame| {
        let at = frame.location?;
        let fields = [
            ("functionName", frame.name.into()),
            ("scriptName", at.file.name.as_str().into()),
            ("lineNumber", at.line().into()),
            ("columnNumber", at.column().into()),
            ("column", at.column().into()),
        ];
        Some(record(vm, fields).into())
    });
    Ok(vm.new_array(sites.take(count as usize).collect::<Vec<Value>>()).into())
}

#[cfg(unix)]
fn describe(vm: &Vm, call: Call, word: fn(nix::errno::Errno) -> String) -> Completion<Value> {
    let number = require_integer(vm, "err", call.arg(0), -i64::from(i32::MAX)..=-1)?;
    Ok(match nix::errno::Errno::from_raw(-number as i32) {
        nix::errno::Errno::UnknownErrno => format!("Unknown system error {number}").into(),
        errno => word(errno).into(),
    })
}
