//! The `node:` modules. To add one, give it a row: in Rust as an [`Intrinsic`], or in the [`layer`].

use pancake_eval::{Attributes, Call, Completion, ErrorKind, Intrinsic, Object, Property, Realm, Value, Vm};

use super::{commonjs, layer};
use crate::api::{assert, path, performance, tty, util, vm};
use crate::api::{
    async_hooks, buffer, crypto, events, process, string_decoder, timers, timers_promises, url,
};
#[cfg(unix)]
use crate::api::{fs, os};
use crate::console;
use crate::errors::{require_string, throw_coded, unsupported};

static MODULES: &[(&str, &Intrinsic)] = &[
    ("assert", &assert::ASSERT),
    ("assert/strict", &assert::STRICT),
    ("async_hooks", &async_hooks::MODULE),
    ("buffer", &buffer::MODULE),
    ("console", &console::CONSOLE),
    ("crypto", &crypto::MODULE),
    ("events", &events::EVENT_EMITTER),
    #[cfg(unix)]
    ("fs", &fs::MODULE),
    #[cfg(unix)]
    ("fs/promises", &fs::PROMISES),
    ("http2", &crate::api::absent::HTTP2),
    ("module", &commonjs::MODULE),
    #[cfg(unix)]
    ("os", &os::MODULE),
    ("path", path::NATIVE),
    ("path/posix", &path::POSIX),
    ("path/win32", &path::WIN32),
    ("perf_hooks", &performance::MODULE),
    ("process", &process::PROCESS),
    ("querystring", &url::querystring::MODULE),
    ("string_decoder", &string_decoder::MODULE),
    ("timers", &timers::MODULE),
    ("timers/promises", &timers_promises::MODULE),
    ("url", &url::MODULE),
    ("tty", &tty::MODULE),
    ("v8", &crate::api::absent::V8),
    ("vm", &vm::MODULE),
    ("util", &util::MODULE),
    ("util/types", &util::types::MODULE),
];

/// Each name, and the file of the layer that it is. After a `#` comes the one export that it is.
static LAYERED: &[(&str, &str)] = &[
    ("diagnostics_channel", "diagnostics_channel"),
    #[cfg(unix)]
    ("constants", "constants"),
    #[cfg(feature = "network")]
    ("dns", "dns"),
    #[cfg(feature = "network")]
    ("dns/promises", "dns#promises"),
    #[cfg(feature = "network")]
    ("net", "net/index"),
    ("readline", "readline/index"),
    ("readline/promises", "readline/promises"),
    ("stream", "stream/index"),
    ("stream/consumers", "stream/consumers"),
    ("stream/promises", "stream/promises"),
    #[cfg(feature = "network")]
    ("http", "http/index"),
    #[cfg(feature = "network")]
    ("https", "https"),
    #[cfg(feature = "network")]
    ("tls", "tls/index"),
    ("stream/web", "web/index"),
    #[cfg(unix)]
    ("child_process", "child_process/index"),
    ("test", "test/index"),
    ("worker_threads", "worker/index"),
    ("zlib", "zlib/index"),
];

/// All that Node finds without the `node:` prefix, whether or not Pancake has it.
const UNPREFIXED: &str = "assert assert/strict async_hooks buffer child_process cluster console constants crypto \
    dgram diagnostics_channel dns dns/promises domain events fs fs/promises http http2 https inspector module net \
    os path path/posix path/win32 perf_hooks process punycode querystring readline readline/promises repl stream \
    stream/consumers stream/promises stream/web string_decoder sys timers timers/promises tls trace_events tty \
    url util util/types v8 vm wasi worker_threads zlib";

const PREFIXED: [&str; 4] = ["node:sea", "node:sqlite", "node:test", "node:test/reporters"];

/// The name of the built-in module that a specifier means, if it means one.
pub fn name_of(specifier: &str) -> Option<&str> {
    specifier.strip_prefix("node:").or_else(|| UNPREFIXED.split(' ').find(|&name| name == specifier))
}

fn is_in_node(specifier: &str) -> bool {
    let name = specifier.strip_prefix("node:").unwrap_or(specifier);
    PREFIXED.contains(&specifier) || UNPREFIXED.split(' ').any(|other| other == name)
}

pub fn exports(vm: &Vm, name: &str) -> Completion<Object> {
    if let Some((_, exports)) = MODULES.iter().find(|&&(other, _)| other == name) {
        return Ok(vm.intrinsic(exports));
    }
    if let Some((_, place)) = LAYERED.iter().find(|&&(other, _)| other == name) {
        return vm.to_object(&match place.split_once('#') {
            Some((path, name)) => layer::export(vm, path, name)?,
            None => layer::exports(vm, place)?,
        });
    }
    let specifier = format!("node:{name}");
    if is_in_node(&specifier) {
        return Err(unsupported(vm, &specifier));
    }
    let message = format!("No such built-in module: {specifier}");
    Err(throw_coded(vm, ErrorKind::Error, "ERR_UNKNOWN_BUILTIN_MODULE", message))
}

/// `builtinModules`. Tools use it to tell packages from built-ins, so it lists all of Node's.
pub fn names(realm: &Realm) -> Property {
    Property::data(
        realm.vm().new_array(UNPREFIXED.split(' ').chain(PREFIXED).map(Value::from)),
        Attributes::ALL,
    )
}

pub fn is_built_in(_: &Vm, call: Call) -> Completion<Value> {
    Ok(call.arg(0).as_string().is_some_and(|name| is_in_node(&name.to_string())).into())
}

/// `process.getBuiltinModule`
pub fn get(vm: &Vm, call: Call) -> Completion<Value> {
    let specifier = require_string(vm, "id", call.arg(0))?;
    let name = name_of(&specifier).filter(|_| is_in_node(&specifier));
    name.map_or(Ok(Value::UNDEFINED), |name| exports(vm, name).map(Value::from))
}
