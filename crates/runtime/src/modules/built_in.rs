//! The `node:` modules. To add one, describe its exports as an [`Intrinsic`] and give it a row.

use pancake_eval::{Completion, Intrinsic, Object, Vm};

use crate::api::{
    async_hooks, buffer, crypto, events, process, string_decoder, timers, timers_promises, url,
};
use crate::console;
use crate::errors::unsupported;

static MODULES: &[(&str, &Intrinsic)] = &[
    ("async_hooks", &async_hooks::MODULE),
    ("buffer", &buffer::MODULE),
    ("console", &console::CONSOLE),
    ("crypto", &crypto::MODULE),
    ("events", &events::EVENT_EMITTER),
    ("process", &process::PROCESS),
    ("querystring", &url::querystring::MODULE),
    ("string_decoder", &string_decoder::MODULE),
    ("timers", &timers::MODULE),
    ("timers/promises", &timers_promises::MODULE),
    ("url", &url::MODULE),
];

/// All that Node finds without the `node:` prefix, whether or not Pancake has it.
const UNPREFIXED: &str = "assert assert/strict async_hooks buffer child_process cluster console constants crypto \
    dgram diagnostics_channel dns dns/promises domain events fs fs/promises http http2 https inspector module net \
    os path path/posix path/win32 perf_hooks process punycode querystring readline readline/promises repl stream \
    stream/consumers stream/promises stream/web string_decoder sys timers timers/promises tls trace_events tty \
    url util util/types v8 vm wasi worker_threads zlib";

/// The name of the built-in module that a specifier means, if it means one.
pub fn name_of(specifier: &str) -> Option<&str> {
    specifier.strip_prefix("node:").or_else(|| UNPREFIXED.split(' ').find(|&name| name == specifier))
}

pub fn exports(vm: &Vm, name: &str) -> Completion<Object> {
    let row = MODULES.iter().find(|&&(other, _)| other == name);
    row.map(|(_, exports)| vm.intrinsic(exports)).ok_or_else(|| unsupported(vm, &format!("node:{name}")))
}
