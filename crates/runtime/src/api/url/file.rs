//! Between `file:` URLs and POSIX paths.

use pancake_eval::{Call, Completion, ErrorKind, Value, Vm, key};
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};

use super::{Url, new_url, require_valid, text};
use crate::api::process::{PLATFORM, working_directory};
use crate::errors::{invalid_type, lenient_option, require_string, throw_coded, unsupported};

/// What Node escapes in a path, beyond what the URL parser would.
const ESCAPED: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'#')
    .add(b'%')
    .add(b'?')
    .add(b'[')
    .add(b'\\')
    .add(b']')
    .add(b'^')
    .add(b'|')
    .add(b'~');

/// The path is absolute. Its `.` and `..` are resolved as text.
fn path_to_file_url(path: &str) -> url::Url {
    let mut segments = Vec::new();
    for segment in path.split('/') {
        match segment {
            "" | "." => {}
            ".." => _ = segments.pop(),
            _ => segments.push(segment),
        }
    }
    segments.extend(path.ends_with('/').then_some(""));
    let text = format!("file:///{}", utf8_percent_encode(&segments.join("/"), ESCAPED));
    url::Url::parse(&text).expect("a file URL with no host is valid")
}

pub fn file_url_to_path(vm: &Vm, url: &url::Url) -> Completion<String> {
    let (code, message) = if url.scheme() != "file" {
        ("ERR_INVALID_URL_SCHEME", "The URL must be of scheme file".into())
    } else if url.host().is_some() {
        ("ERR_INVALID_FILE_URL_HOST", format!("File URL host must be \"localhost\" or empty on {PLATFORM}"))
    } else if url.path().contains("%2F") || url.path().contains("%2f") {
        ("ERR_INVALID_FILE_URL_PATH", "File URL path must not include encoded / characters".into())
    } else {
        let path = percent_decode_str(url.path()).decode_utf8();
        return path.map(String::from).map_err(|_| vm.throw_error(ErrorKind::Uri, "URI malformed"));
    };
    Err(throw_coded(vm, ErrorKind::Type, code, message))
}

fn refuse_windows(vm: &Vm, options: &Value) -> Completion<()> {
    if lenient_option(vm, options, key!("windows"))?.to_boolean() {
        return Err(unsupported(vm, "file URLs of Windows paths"));
    }
    Ok(())
}

pub(super) fn from_path(vm: &Vm, call: Call) -> Completion<Value> {
    refuse_windows(vm, call.arg(1))?;
    let mut path = require_string(vm, "path", call.arg(0))?;
    if !path.starts_with('/') {
        path = format!("{}/{}", working_directory(vm)?, if path.is_empty() { "." } else { &path });
    }
    Ok(new_url(vm, path_to_file_url(&path)).into())
}

pub(super) fn to_path(vm: &Vm, call: Call) -> Completion<Value> {
    refuse_windows(vm, call.arg(1))?;
    let url = match call.arg(0) {
        given if let Some(url) = given.payload::<Url>() => url.parsed().clone(),
        given if given.as_string().is_some() => require_valid(vm, &text(vm, given)?, None)?,
        given => return Err(invalid_type(vm, "path", "of type string or an instance of URL", given)),
    };
    file_url_to_path(vm, &url).map(Value::from)
}
