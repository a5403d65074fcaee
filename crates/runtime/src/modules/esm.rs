//! `import` and `import.meta`.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use data_url::DataUrl;
use pancake_eval::{
    Attributes, Call, Completion, ErrorKind, Field, Handle, Key, Module, ModuleRequest, ModuleStatus, Object,
    Promise, PromiseState, SourceFile, Value, Vm, key, trace_fields,
};
use rustc_hash::FxHashSet;
use url::{Position, Url};

use super::source::{self, Compiled};
use super::{Format, built_in, commonjs, export_names, resolve};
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
    let url = resolve::to_url(vm, &request.specifier, referrer)?;
    let path = match url.scheme() {
        "node" => return import_built_in(vm, url.path()),
        "data" => None,
        _ => Some(resolve::file_at(vm, &url, referrer)?),
    };
    let is_json = match &path {
        Some(path) => path.extension().is_some_and(|extension| extension == "json"),
        None => url.path().starts_with("application/json"),
    };
    if is_json == request.attributes.is_empty() {
        let (code, problem) = match is_json {
            true => ("ERR_IMPORT_ATTRIBUTE_MISSING", "needs an import attribute of \"type: json\""),
            false => ("ERR_IMPORT_ATTRIBUTE_TYPE_INCOMPATIBLE", "is not of type \"json\""),
        };
        return refuse(code, format!("Module \"{url}\" {problem}"));
    }
    let Some(path) = path else { return import_data(vm, &url) };
    let format = (State::of(vm).options.test262_host && !is_json).then_some(Format::Module);
    if let Some(extension) = path.extension().map(|extension| extension.to_string_lossy())
        && !["js", "mjs", "cjs", "ts", "mts", "cts", "json"].contains(&&*extension)
    {
        let message = format!("Unknown file extension \".{extension}\" for {}", path.display());
        return refuse("ERR_UNKNOWN_FILE_EXTENSION", message);
    }
    // Each query gives a module of its own.
    load(vm, &path, &url[Position::AfterPath..], format)
}

/// Any file as an ES module.
pub fn load(vm: &Vm, path: &Path, query: &str, format: Option<Format>) -> Completion<Module> {
    let url = resolve::url_of(&path.to_string_lossy()).map(String::from).unwrap_or_default() + query;
    if let Some(module) = known(vm, &url) {
        return Ok(module);
    }
    let (value, named) = match source::compile_file(vm, path, query, format)? {
        Compiled::Module(module) => return Ok(remember(vm, module)),
        Compiled::Json(value) => (value, None),
        Compiled::CommonJs(body) | Compiled::Script(body) => (body.into(), Some(names_in(vm, path)?)),
    };
    let whole = if named.is_some() { &WHOLE[..] } else { &WHOLE[..1] };
    let names = whole.iter().copied().chain(named.iter().flatten().map(String::as_str));
    let names: Vec<Key> = names.map(Key::from).collect();
    let wrapped =
        Handle::new(Wrapped { path: path.into(), url: url.clone(), value: Field::new(&value), named });
    let run = vm.new_closure(key!(""), 0, run_wrapped, &wrapped);
    Ok(remember(vm, Module::synthetic(&url, &names, run.as_value())))
}

/// The exports that are all of `module.exports`.
const WHOLE: [&str; 2] = ["default", "module.exports"];

/// The other exports of a CommonJS file that has been compiled, with those that it passes on.
fn names_in(vm: &Vm, path: &Path) -> Completion<Vec<String>> {
    let (mut names, mut seen) = (Vec::new(), FxHashSet::default());
    let mut waiting = vec![path.to_string_lossy().into_owned()];
    while let Some(name) = waiting.pop() {
        let compiled = State::of(vm).modules.sources.borrow().get(&name).cloned();
        let read = || Some(SourceFile::new("", std::fs::read_to_string(&name).ok()?));
        let Some(file) = seen.insert(name.clone()).then(|| compiled.or_else(read)).flatten() else {
            continue;
        };
        let exports = export_names::find(&file.source.text);
        names.extend(exports.names.into_iter().filter(|name| !WHOLE.contains(name)).map(String::from));
        for specifier in exports.passed_on {
            // If it is not there, running the file will say so.
            let found =
                vm.attempt(resolve::for_require(vm, specifier, resolve::folder_of(Path::new(&name)), &[]))?;
            waiting
                .extend(found.ok().flatten().filter(|name| name.ends_with(".js") || name.ends_with(".cjs")));
        }
    }
    names.sort_unstable();
    names.dedup();
    Ok(names)
}

/// A CommonJS or JSON file that has been imported. It shares its exports with `require`.
struct Wrapped {
    path: PathBuf,
    url: String,
    /// The JSON value, or the compiled body.
    value: Field,
    /// `None` for JSON.
    named: Option<Vec<String>>,
}

trace_fields!(Wrapped { value });

fn run_wrapped(vm: &Vm, call: Call) -> Completion<Value> {
    let wrapped = call.captures::<Wrapped>();
    let (value, module) = (wrapped.value.get(), known(vm, &wrapped.url).expect("`load` remembered it"));
    let Some(named) = &wrapped.named else {
        module.set_export(0, &commonjs::load(vm, &wrapped.path, Compiled::Json(value), false)?);
        return Ok(Value::UNDEFINED);
    };
    let exports = commonjs::load(vm, &wrapped.path, Compiled::CommonJs(vm.to_object(&value)?), false)?;
    (0..WHOLE.len()).for_each(|index| module.set_export(index, &exports));
    let Some(exports) = exports.as_object() else { return Ok(Value::UNDEFINED) };
    for (index, name) in named.iter().map(|name| Key::from(name.as_str())).enumerate() {
        if vm.has_own_property(exports, &name)? {
            module.set_export(WHOLE.len() + index, &vm.attempt(vm.get(exports, &name))?.unwrap_or_default());
        }
    }
    Ok(Value::UNDEFINED)
}

fn import_data(vm: &Vm, url: &Url) -> Completion<Module> {
    if let Some(module) = known(vm, url.as_str()) {
        return Ok(module);
    }
    let invalid = || throw_coded(vm, ErrorKind::Type, "ERR_INVALID_URL", "Invalid URL");
    let data = DataUrl::process(url.as_str()).map_err(|_| invalid())?;
    let text = source::decode(vm, "a data: URL", &data.decode_to_vec().map_err(|_| invalid())?.0)?;
    let module = match &*format!("{}/{}", data.mime_type().type_, data.mime_type().subtype) {
        "text/javascript" | "application/javascript" => {
            let file = source::register(vm, url.as_str(), &text);
            vm.realm().compile_module(file).map_err(|error| error.throw(vm))?
        }
        "application/json" => {
            let module =
                Module::synthetic(url.as_str(), std::slice::from_ref(key!("default")), &Value::UNDEFINED);
            module.set_export(0, &pancake_builtins::json::parse(vm, &text.as_str().into())?);
            module
        }
        other => {
            let message = format!("Unknown module format: {other} for URL {url}");
            return Err(throw_coded(vm, ErrorKind::Range, "ERR_UNKNOWN_MODULE_FORMAT", message));
        }
    };
    Ok(remember(vm, module))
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
        // An accessor may load a part of the layer, which most importers do not want.
        match exports.peek(name) {
            Some(value) => module.set_export(index, &value),
            None => module.defer_export(index, &exports),
        }
    }
    module.set_export(names.len(), exports.as_value());
    Ok(remember(vm, module))
}

/// Runs a module for `require`, and gives what that returns.
pub fn evaluate_now(vm: &Vm, module: &Module) -> Completion<Value> {
    if module.status() == ModuleStatus::Evaluating {
        let message = format!("Cannot require() ES Module {} in a cycle.", module.file.name);
        return Err(throw_coded(vm, ErrorKind::Error, "ERR_REQUIRE_CYCLE_MODULE", message));
    }
    module.link(vm)?;
    if module.is_graph_async() {
        let message = "require() cannot load an ES module that uses top-level await. Use import() instead.";
        return Err(throw_coded(vm, ErrorKind::Error, "ERR_REQUIRE_ASYNC_MODULE", message));
    }
    let promise = module.evaluate(vm)?;
    vm.perform_then(&promise, &Value::UNDEFINED, &Value::UNDEFINED, None);
    match promise.payload().map(Promise::state) {
        Some(PromiseState::Rejected(error)) => Err(vm.throw(error)),
        _ => required_form(vm, module),
    }
}

fn required_form(vm: &Vm, module: &Module) -> Completion<Value> {
    let namespace = module.namespace(vm)?;
    if vm.has_property(&namespace, key!("module.exports"))? {
        return vm.get(&namespace, key!("module.exports"));
    }
    if !vm.has_property(&namespace, key!("default"))? || vm.has_property(&namespace, key!("__esModule"))? {
        return Ok(namespace.into());
    }
    // Transpiled code finds a default export by this mark. Only re-exporting keeps the bindings live.
    let url = &module.file.name;
    let text =
        format!("export * from {url:?}; export {{ default }} from {url:?}; export const __esModule = true;");
    let marked = vm.realm().compile_module(SourceFile::new(url, text)).map_err(|error| error.throw(vm))?;
    marked.evaluate(vm)?;
    marked.namespace(vm).map(Value::from)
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
    Ok(resolve::to_url(vm, &specifier, &call.captures::<Referrer>().0)?.as_str().into())
}
