//! `import` and `import.meta`.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use pancake_eval::{
    Attributes, Call, Completion, ErrorKind, Field, Handle, Module, ModuleRequest, Object, Promise,
    PromiseState, SourceFile, Value, Vm, key, trace_fields,
};

use super::source::{self, Compiled};
use super::{Format, built_in, commonjs, resolve};
use crate::State;
use crate::errors::throw_coded;

fn known(vm: &Vm, url: &str) -> Option<Module> {
    State::of(vm).modules.records.borrow().get(url).cloned()
}

/// The one module for this one's URL: itself, unless there already is one.
pub fn remember(vm: &Vm, module: Module) -> Module {
    State::of(vm).modules.records.borrow_mut().entry(module.file.name.clone()).or_insert(module).clone()
}

pub fn import(vm: &Vm, referrer: &SourceFile, request: &ModuleRequest) -> Completion<Module> {
    let refuse = |code, message: String| Err(throw_coded(vm, ErrorKind::Type, code, message));
    if let Some((name, value)) =
        request.attributes.iter().find(|(name, value)| name != "type" || value != "json")
    {
        let message = format!("Import attribute \"{name}\" with value \"{value}\" is not supported");
        let kind = if name == "type" { ErrorKind::Type } else { ErrorKind::Syntax };
        return Err(throw_coded(vm, kind, "ERR_IMPORT_ATTRIBUTE_UNSUPPORTED", message));
    }
    if let Some(name) = built_in::name_of(&request.specifier) {
        return import_built_in(vm, name);
    }
    let (path, query) = resolve::for_import(vm, &request.specifier, referrer)?;
    let is_json = path.extension().is_some_and(|extension| extension == "json");
    if is_json == request.attributes.is_empty() {
        let (code, problem) = match is_json {
            true => ("ERR_IMPORT_ATTRIBUTE_MISSING", "needs an import attribute of \"type: json\""),
            false => ("ERR_IMPORT_ATTRIBUTE_TYPE_INCOMPATIBLE", "is not of type \"json\""),
        };
        return refuse(code, format!("Module \"{}\" {problem}", path.display()));
    }
    load(vm, &path, &query, (State::of(vm).options.test262_host && !is_json).then_some(Format::Module))
}

/// Any file as an ES module. One that is not has only a default export.
pub fn load(vm: &Vm, path: &Path, query: &str, format: Option<Format>) -> Completion<Module> {
    let url = resolve::url_of(&path.to_string_lossy()).map(String::from).unwrap_or_default() + query;
    if let Some(module) = known(vm, &url) {
        return Ok(module);
    }
    let (value, is_json) = match source::compile_file(vm, path, query, format)? {
        Compiled::Module(module) => return Ok(remember(vm, module)),
        Compiled::Json(value) => (value, true),
        Compiled::CommonJs(body) | Compiled::Script(body) => (body.into(), false),
    };
    let wrapped =
        Handle::new(Wrapped { path: path.into(), url: url.clone(), value: Field::new(&value), is_json });
    let run = vm.new_closure(key!(""), 0, run_wrapped, &wrapped);
    Ok(remember(vm, Module::synthetic(&url, std::slice::from_ref(key!("default")), run.as_value())))
}

/// A CommonJS or JSON file that has been imported. It shares its exports with `require`.
struct Wrapped {
    path: PathBuf,
    url: String,
    /// The JSON value, or the compiled body.
    value: Field,
    is_json: bool,
}

trace_fields!(Wrapped { value });

fn run_wrapped(vm: &Vm, call: Call) -> Completion<Value> {
    let wrapped = call.captures::<Wrapped>();
    let value = wrapped.value.get();
    let compiled =
        if wrapped.is_json { Compiled::Json(value) } else { Compiled::CommonJs(vm.to_object(&value)?) };
    let exports = commonjs::load(vm, &wrapped.path, None, false, || Ok(compiled))?;
    known(vm, &wrapped.url).expect("`load` remembered it").set_export(0, &exports);
    Ok(Value::UNDEFINED)
}

fn import_built_in(vm: &Vm, name: &str) -> Completion<Module> {
    let url = format!("node:{name}");
    if let Some(module) = known(vm, &url) {
        return Ok(module);
    }
    let exports = built_in::exports(vm, name)?;
    let names = vm.enumerable_own_keys(&exports)?;
    let module =
        Module::synthetic(&url, &[&names[..], &[key!("default").clone()]].concat(), &Value::UNDEFINED);
    for (index, name) in names.iter().enumerate() {
        module.set_export(index, &vm.get(&exports, name)?);
    }
    module.set_export(names.len(), exports.as_value());
    Ok(remember(vm, module))
}

/// Runs a module for `require`, and gives its namespace.
pub fn evaluate_now(vm: &Vm, module: &Module) -> Completion<Value> {
    module.link(vm)?;
    if module.is_graph_async() {
        let message = "require() cannot load an ES module that uses top-level await. Use import() instead.";
        return Err(throw_coded(vm, ErrorKind::Error, "ERR_REQUIRE_ASYNC_MODULE", message));
    }
    let promise = module.evaluate(vm)?;
    vm.perform_then(&promise, &Value::UNDEFINED, &Value::UNDEFINED, None);
    match promise.payload().map(Promise::state) {
        Some(PromiseState::Rejected(error)) => Err(vm.throw(error)),
        _ => module.namespace(vm).map(Value::from),
    }
}

struct Referrer(Rc<SourceFile>);

trace_fields!(Referrer {});

pub fn fill_meta(vm: &Vm, module: &Module, meta: &Object) {
    let path = resolve::url_of(&module.file.name).and_then(|url| url.to_file_path().ok()).unwrap_or_default();
    let is_main = State::of(vm).lifecycle.main_module.borrow().as_ref() == Some(module);
    let resolve =
        vm.new_closure(key!("resolve"), 1, resolve_specifier, &Handle::new(Referrer(module.file.clone())));
    meta.insert(key!("dirname"), &*path.parent().unwrap_or(&path).to_string_lossy(), Attributes::ALL);
    meta.insert(key!("filename"), &*path.to_string_lossy(), Attributes::ALL);
    meta.insert(key!("main"), is_main, Attributes::ALL);
    meta.insert(key!("resolve"), resolve, Attributes::ALL);
    meta.insert(key!("url"), module.file.name.as_str(), Attributes::ALL);
}

fn resolve_specifier(vm: &Vm, call: Call) -> Completion<Value> {
    let specifier = vm.to_string(call.arg(0))?.to_string();
    Ok(match built_in::name_of(&specifier) {
        Some(name) => format!("node:{name}").into(),
        None => resolve::to_url(vm, &specifier, &call.captures::<Referrer>().0)?.as_str().into(),
    })
}
