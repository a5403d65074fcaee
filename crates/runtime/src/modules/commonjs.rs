//! `require` and `module`.

use std::path::{Path, PathBuf};

use pancake_eval::{
    Attributes, Call, Completion, ErrorKind, Field, Handle, Key, Object, Value, Vm, key, trace_fields,
};

use super::source::{self, Compiled};
use super::{built_in, esm, resolve};
use crate::State;
use crate::errors::{require_string, throw_coded};

pub const PARAMETERS: &[&str] = &["exports", "require", "module", "__filename", "__dirname"];

/// What one module's `require` knows.
struct Parent {
    path: PathBuf,
    module: Field<Object>,
}

trace_fields!(Parent { module });

fn text(path: &Path) -> Value {
    (*path.to_string_lossy()).into()
}

fn cache(vm: &Vm) -> Object {
    State::of(vm).modules.cache.get_or_init(|| Object::with_prototype(None)).clone()
}

/// A new `module` object, and the values of [`PARAMETERS`] for it.
fn new_module(vm: &Vm, path: &Path, is_main: bool) -> (Object, [Value; 5]) {
    let (state, module, exports) = (State::of(vm), vm.new_object_with_capacity(6), vm.new_object());
    let (file, folder) = (text(path), text(path.parent().unwrap_or(path)));
    module.insert(key!("id"), if is_main { ".".into() } else { file.clone() }, Attributes::ALL);
    module.insert(key!("path"), folder.clone(), Attributes::ALL);
    module.insert(key!("exports"), &exports, Attributes::ALL);
    module.insert(key!("filename"), file.clone(), Attributes::ALL);
    module.insert(key!("loaded"), false, Attributes::ALL);
    let main = if is_main {
        Some(state.modules.main.get_or_init(|| module.clone()))
    } else {
        state.modules.main.get()
    };

    let parent = Handle::new(Parent { path: path.into(), module: Field::new(&module) });
    let function = vm.new_closure(key!("require"), 1, require, &parent);
    function.insert(
        key!("resolve"),
        vm.new_closure(key!("resolve"), 1, require_resolve, &parent),
        Attributes::ALL,
    );
    function.insert(key!("main"), main.map(Value::from).unwrap_or_default(), Attributes::ALL);
    function.insert(key!("cache"), cache(vm), Attributes::ALL);
    module.insert(key!("require"), &function, Attributes::HIDDEN);
    (module.clone(), [exports.into(), function.into(), module.into(), file, folder])
}

/// Makes `require` and the rest global, for code that has no file, such as `-e` and the REPL.
pub fn define_globals(vm: &Vm, name: &str) {
    let (_, values) = new_module(vm, &std::path::absolute(name).unwrap_or_else(|_| name.into()), false);
    for (name, value) in PARAMETERS.iter().zip(values) {
        vm.global_this().insert(&(*name).into(), value, Attributes::HIDDEN);
    }
}

/// The exports of a file. `compile` is called, and the file run, only if it is not in the cache.
pub fn load(
    vm: &Vm,
    path: &Path,
    parent: Option<&Object>,
    is_main: bool,
    compile: impl FnOnce() -> Completion<Compiled>,
) -> Completion<Value> {
    let (cache, name) = (cache(vm), Key::from(&*path.to_string_lossy()));
    if let Some(module) = vm.get(&cache, &name)?.as_object() {
        return vm.get(module, key!("exports"));
    }
    let compiled = compile()?;
    let (module, arguments) = new_module(vm, path, is_main);
    module.insert(key!("parent"), parent.map_or(Value::NULL, Value::from), Attributes::HIDDEN);
    // It is there while it runs, so that a cycle gets what has been exported so far.
    vm.set(&cache, &name, module.as_value())?;
    let export = |value: Value| vm.set(&module, key!("exports"), &value);
    let outcome = match compiled {
        Compiled::CommonJs(body) => vm.call(body.as_value(), &arguments[0], &arguments).map(drop),
        Compiled::Script(script) => vm.run_script(&script).map(drop),
        Compiled::Json(value) => export(value),
        Compiled::Module(record) => esm::evaluate_now(vm, &esm::remember(vm, record)).and_then(export),
    };
    if let Err(thrown) = outcome {
        cache.ordinary_delete(&name);
        return Err(thrown);
    }
    vm.set(&module, key!("loaded"), &Value::TRUE)?;
    vm.get(&module, key!("exports"))
}

fn specifier(vm: &Vm, call: Call) -> Completion<String> {
    let specifier = require_string(vm, "id", call.arg(0))?;
    if specifier.is_empty() {
        let message = "The argument 'id' must be a non-empty string. Received ''";
        return Err(throw_coded(vm, ErrorKind::Type, "ERR_INVALID_ARG_VALUE", message));
    }
    Ok(specifier)
}

fn require(vm: &Vm, call: Call) -> Completion<Value> {
    let (specifier, parent) = (specifier(vm, call)?, call.captures::<Parent>());
    if let Some(name) = built_in::name_of(&specifier) {
        return built_in::exports(vm, name).map(Value::from);
    }
    let path = resolve::for_require(vm, &specifier, &parent.path)?;
    load(vm, &path, Some(&parent.module.get()), false, || source::compile_file(vm, &path, "", None))
}

fn require_resolve(vm: &Vm, call: Call) -> Completion<Value> {
    let specifier = specifier(vm, call)?;
    if built_in::name_of(&specifier).is_some() {
        return Ok(specifier.into());
    }
    Ok(text(&resolve::for_require(vm, &specifier, &call.captures::<Parent>().path)?))
}
