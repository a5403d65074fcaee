//! The host's own JavaScript, in `js/`: the classes that programs extend and patch, such as streams.
//!
//! Each file is a CommonJS module that is compiled on first use. It can require a `node:` module,
//! another file by its relative path, or a `pancake:` binding, which programs cannot reach.

use std::cell::RefCell;
use std::collections::hash_map::Entry;
use std::rc::Rc;

use pancake_eval::{
    Attributes, Call, Completion, Handle, Intrinsic, Key, Object, SourceFile, Value, Vm, key, trace_fields,
};
use rustc_hash::FxHashMap;

use super::built_in;
use crate::errors::{require_string, unsupported};
use crate::{State, api};

/// What the name of each file starts with, in stack traces.
const PREFIX: &str = "node:internal/";

/// Each path, without `.js`, and its text.
static FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/layer.rs"));

/// The Rust that the layer is built on. Each is declared in `js/types/`.
static BINDINGS: &[(&str, &Intrinsic)] = &[
    ("pancake:checks", &api::checks::BINDING),
    #[cfg(unix)]
    ("pancake:net", &crate::net::BINDING),
    #[cfg(feature = "network")]
    ("pancake:http", &crate::http::BINDING),
    #[cfg(all(unix, feature = "network"))]
    ("pancake:tls", &crate::tls::BINDING),
    ("pancake:web", &api::web::BINDING),
    #[cfg(unix)]
    ("pancake:child_process", &api::child_process::BINDING),
    ("pancake:worker", &api::worker::BINDING),
    #[cfg(unix)]
    ("pancake:terminal", &api::terminal::BINDING),
    ("pancake:zlib", &api::zlib::BINDING),
    ("pancake:crypto", &api::crypto::derive::BINDING),
    ("pancake:test", &api::test::BINDING),
    #[cfg(target_os = "linux")]
    ("pancake:watch", &api::fs::watch::BINDING),
];

/// The `module` of each file that has begun to load.
#[derive(Default)]
pub struct Loaded(RefCell<FxHashMap<String, Object>>);

/// The file that a `require` belongs to.
struct Owner(String);

trace_fields!(Owner {});

/// The exports of a file, such as `stream/readable`.
pub fn exports(vm: &Vm, path: &str) -> Completion<Value> {
    let state = State::of(vm);
    let loaded = &state.modules.layer.0;
    let known = loaded.borrow().get(path).cloned();
    if let Some(module) = known {
        return vm.get(&module, key!("exports"));
    }
    let file = source_of(vm, path)?;
    let body = vm.realm().compile_function(file, &["exports", "require", "module"]);
    let body = body.map_err(|error| error.throw(vm))?;
    let (module, exports) = (vm.new_object(), vm.new_object());
    module.insert(key!("exports"), &exports, Attributes::ALL);
    loaded.borrow_mut().insert(path.into(), module.clone());
    let require = vm.new_closure(key!("require"), 1, require, &Handle::new(Owner(path.into())));
    let ran =
        vm.call(body.as_value(), &Value::UNDEFINED, &[exports.into(), require.into(), (&module).into()]);
    // A full stack can stop any file, and the next try may have more room.
    ran.inspect_err(|_| drop(loaded.borrow_mut().remove(path)))?;
    vm.get(&module, key!("exports"))
}

fn source_of(vm: &Vm, path: &str) -> Completion<Rc<SourceFile>> {
    thread_local! {
        /// A search for races makes hundreds of runtimes a second, which must not each parse these.
        static PARSED: RefCell<FxHashMap<String, Rc<SourceFile>>> = RefCell::default();
    }
    // Proxy agents tell that they are called for HTTPS by this name in the stack.
    let name = if path == "https" { "node:https".into() } else { format!("{PREFIX}{path}") };
    PARSED.with_borrow_mut(|parsed| match parsed.entry(path.into()) {
        Entry::Occupied(known) => Ok(known.get().clone()),
        Entry::Vacant(place) => Ok(place.insert(SourceFile::reusable(name, text_of(vm, path)?)).clone()),
    })
}

/// Whether a file is the host's or a package's, and so not what its reader wrote.
pub fn is_library(file: &SourceFile) -> bool {
    let name = &file.origin.as_deref().unwrap_or(file).name;
    name.starts_with("node:") || name.contains("/node_modules/")
}

fn text_of(vm: &Vm, path: &str) -> Completion<String> {
    let row = FILES.iter().find(|&&(other, _)| other == path);
    row.map(|&(_, text)| text.into()).ok_or_else(|| vm.type_error(format!("No such internal file: {path}")))
}

fn require(vm: &Vm, call: Call) -> Completion<Value> {
    let specifier = require_string(vm, "id", call.arg(0))?;
    if let Some(name) = specifier.strip_prefix("node:") {
        return built_in::exports(vm, name).map(Value::from);
    }
    if let Some((_, binding)) = BINDINGS.iter().find(|&&(name, _)| name == specifier) {
        return Ok(vm.intrinsic(binding).into());
    }
    let owner = &call.captures::<Owner>().0;
    if specifier.starts_with("pancake:") {
        return Err(unsupported(vm, &format!("{owner} on this system or in this build")));
    }
    let mut path: Vec<&str> = owner.split('/').collect();
    path.pop();
    for part in specifier.trim_end_matches(".js").split('/') {
        match part {
            "." => {}
            ".." => drop(path.pop()),
            name => path.push(name),
        }
    }
    exports(vm, &path.join("/"))
}

/// One export of a file.
pub fn export(vm: &Vm, path: &str, name: &str) -> Completion<Value> {
    vm.get_from_value(&exports(vm, path)?, &Key::from(name))
}

/// Whether the value is of a class that a file exports. It loads nothing.
pub fn is_instance(vm: &Vm, value: &Value, path: &str, class: &str) -> Completion<bool> {
    let is_loaded = State::of(vm).modules.layer.0.borrow().contains_key(path);
    Ok(is_loaded && vm.ordinary_has_instance(&export(vm, path, class)?, value)?)
}

/// Passes a call on to one export of a file.
pub fn forward(vm: &Vm, call: Call, path: &str, name: &str) -> Completion<Value> {
    vm.call(&export(vm, path, name)?, call.this(), call.args())
}

/// Replaces the accessor that [`lazy!`] made with a plain property.
pub fn settle(vm: &Vm, receiver: &Value, name: &str, value: Value) -> Completion<Value> {
    let (key, global) = (Key::from(name), vm.global_this());
    let holder = receiver.as_object().unwrap_or(&global);
    let found = holder.ordinary_get_own(&key).map(|property| property.attributes);
    if found.map_or(holder.ordinary_is_extensible(), Attributes::is_configurable) {
        let is_enumerable = found.is_none_or(Attributes::is_enumerable);
        holder.insert(&key, value.clone(), Attributes::ALL.with(Attributes::ENUMERABLE, is_enumerable));
    }
    Ok(value)
}

/// A member of a native object that is the export of the same name from a file of the layer.
/// The file loads when the member is first read. `pub` makes the member enumerable.
macro_rules! lazy {
    (pub $name:literal from $path:literal) => {
        $crate::modules::layer::lazy!($name from $path).with($crate::api::class::ACCESSOR)
    };
    ($name:literal from $path:literal) => {
        pancake_eval::Member::accessor(
            $name,
            |vm, call| {
                let value = $crate::modules::layer::export(vm, $path, $name)?;
                $crate::modules::layer::settle(vm, call.this(), $name, value)
            },
            |vm, call| $crate::modules::layer::settle(vm, call.this(), $name, call.arg(0).clone()),
        )
    };
}

pub(crate) use lazy;
