//! `require`, `module` and `node:module`.
//!
//! Packages replace the steps of loading, so each is a property, as in Node, and calls the next by
//! name: `module.require`, `Module._load`, `Module._resolveFilename`, `module.load`,
//! `require.extensions[...]`, `module._compile`.

use std::path::{Path, PathBuf};

use pancake_eval::{
    Attributes, Call, Completion, ErrorKind, Field, Handle, Intrinsic, Key, Member, Object, Thrown, Value,
    Vm, key, trace_fields,
};

use super::resolve::{self, folder_of};
use super::source::{self, Compiled};
use super::{Format, built_in, esm, file_url};
use crate::State;
use crate::api::class::{export, lacking};
use crate::api::method;
use crate::errors::{coded_error, invalid_value, option, require_string, unsupported};

pub const PARAMETERS: &[&str] = &["exports", "require", "module", "__filename", "__dirname"];

pub static MODULE: Intrinsic = Intrinsic::constructor("Module", 0, construct, &PROTOTYPE).with_members(&[
    export("_cache", &CACHE),
    export("_extensions", &EXTENSIONS),
    method("_nodeModulePaths", 1, |vm, call| {
        Ok(package_folders(vm, &absolute(&require_string(vm, "from", call.arg(0))?)))
    }),
    method("_load", 3, load_request),
    method("_resolveFilename", 4, resolve_filename),
    method("createRequire", 1, create_require),
    method("isBuiltin", 1, built_in::is_built_in),
    Member::computed("builtinModules", built_in::names),
    export("Module", &MODULE),
    lacking("register"),
    lacking("registerHooks"),
    lacking("syncBuiltinESMExports"),
    lacking("stripTypeScriptTypes"),
]);

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::object("constructor", &MODULE),
    method("load", 1, load_file),
    method("require", 1, |vm, call| {
        let arguments = [specifier(vm, call.arg(0))?.into(), call.this().clone(), Value::FALSE];
        vm.call_method(vm.intrinsic(&MODULE).as_value(), key!("_load"), &arguments)
    }),
    method("_compile", 2, |vm, call| {
        compile(vm, call.this(), require_string(vm, "content", call.arg(0))?, call.arg(1))
    }),
]);

static CACHE: Intrinsic = Intrinsic::object(&[]).with_null_prototype();

static EXTENSIONS: Intrinsic = Intrinsic::object(&[
    method(".js", 2, load_code),
    method(".json", 2, |vm, call| {
        let path = PathBuf::from(require_string(vm, "filename", call.arg(1))?);
        run(vm, &vm.to_object(call.arg(0))?, &path, source::compile_file(vm, &path, "", Some(Format::Json))?)
    }),
    method(".node", 2, |vm, _| Err(unsupported(vm, "native addons"))),
])
.with_null_prototype();

/// The module that a `require` function belongs to.
struct Owner {
    module: Field<Object>,
}

trace_fields!(Owner { module });

fn text(path: &Path) -> Value {
    (*path.to_string_lossy()).into()
}

fn absolute(path: &str) -> PathBuf {
    std::path::absolute(path).unwrap_or_else(|_| path.into())
}

fn package_folders(vm: &Vm, folder: &Path) -> Value {
    vm.new_array(resolve::package_folders(folder).map(|folder| text(&folder))).into()
}

fn construct(vm: &Vm, call: Call) -> Completion<Value> {
    let prototype = vm.prototype_from_constructor(vm.require_new(call)?, &PROTOTYPE)?;
    let id = call.arg(0).as_string().map(ToString::to_string).unwrap_or_default();
    let module = new_module(vm, &prototype, Path::new(&id), call.arg(1));
    adopt(vm, call.arg(1), module.as_value()).map(|()| module.into())
}

fn new_module(vm: &Vm, prototype: &Object, id: &Path, parent: &Value) -> Object {
    let module = Object::with_prototype(Some(prototype));
    module.insert(key!("id"), text(id), Attributes::ALL);
    module.insert(key!("path"), text(folder_of(id)), Attributes::ALL);
    module.insert(key!("exports"), vm.new_object(), Attributes::ALL);
    module.insert(key!("filename"), Value::NULL, Attributes::ALL);
    module.insert(key!("loaded"), false, Attributes::ALL);
    module.insert(key!("children"), vm.new_array([]), Attributes::ALL);
    module.insert(key!("parent"), parent.clone(), Attributes::HIDDEN);
    module
}

fn module_at(vm: &Vm, path: &Path, parent: &Value) -> Object {
    let module = new_module(vm, &vm.intrinsic(&PROTOTYPE), path, parent);
    place(vm, &module, path);
    module
}

fn place(vm: &Vm, module: &Object, path: &Path) {
    module.insert(key!("filename"), text(path), Attributes::ALL);
    module.insert(key!("paths"), package_folders(vm, folder_of(path)), Attributes::ALL);
}

/// Lists a module among its parent's `children`, or takes it off the list.
fn set_child(vm: &Vm, parent: &Value, child: &Value, is_child: bool) -> Completion<()> {
    let children = option(vm, parent, key!("children"))?;
    if let Some(children) = children.as_object().and_then(|children| children.as_dense_array()) {
        match children.index_of(child, 0) {
            None if is_child => children.push(child),
            Some(index) if !is_child => children.splice(index..index + 1, &[]),
            _ => {}
        }
    }
    Ok(())
}

fn adopt(vm: &Vm, parent: &Value, child: &Value) -> Completion<()> {
    set_child(vm, parent, child, true)
}

fn new_require(vm: &Vm, module: &Object) -> Object {
    let owner = Handle::new(Owner { module: Field::new(module) });
    let require = vm.new_closure(key!("require"), 1, require, &owner);
    let resolve = vm.new_closure(key!("resolve"), 2, require_resolve, &owner);
    resolve.insert(key!("paths"), vm.new_closure(key!("paths"), 1, search_paths, &owner), Attributes::ALL);
    require.insert(key!("resolve"), resolve, Attributes::ALL);
    let main = State::of(vm).modules.main.get().map(Value::from);
    require.insert(key!("main"), main.unwrap_or_default(), Attributes::ALL);
    require.insert(key!("extensions"), vm.intrinsic(&EXTENSIONS), Attributes::ALL);
    require.insert(key!("cache"), vm.intrinsic(&CACHE), Attributes::ALL);
    require
}

/// The values of [`PARAMETERS`].
fn arguments(vm: &Vm, module: &Object, path: &Path) -> [Value; 5] {
    let exports = module.peek(key!("exports")).unwrap_or_default();
    [exports, new_require(vm, module).into(), module.into(), text(path), text(folder_of(path))]
}

/// Makes `require` and the rest global, for code that has no file, such as `-e` and the REPL.
pub fn define_globals(vm: &Vm, name: &str) {
    let path = absolute(name);
    let values = arguments(vm, &module_at(vm, &path, &Value::UNDEFINED), &path);
    for (name, value) in PARAMETERS.iter().zip(values) {
        vm.global_this().insert(&(*name).into(), value, Attributes::HIDDEN);
    }
}

fn create_require(vm: &Vm, call: Call) -> Completion<Value> {
    let name = vm.to_string(call.arg(0))?.to_string();
    let path = match Path::new(&name).is_absolute() {
        true => Some(PathBuf::from(&name)),
        false => file_url(&name).and_then(|url| url.to_file_path().ok()),
    };
    let reason = "must be a file URL object, file URL string, or absolute path string";
    let path = path.ok_or_else(|| invalid_value(vm, "filename", reason, call.arg(0)))?;
    let path = if name.ends_with('/') { path.join("noop.js") } else { path };
    Ok(new_require(vm, &module_at(vm, &path, &Value::UNDEFINED)).into())
}

/// The exports of a file, which `fill` makes if it is not in the cache.
fn cached_or(
    vm: &Vm,
    path: &Path,
    parent: &Value,
    fill: impl FnOnce(&Object) -> Completion<Value>,
) -> Completion<Value> {
    let (cache, name) = (vm.intrinsic(&CACHE), Key::from(&*path.to_string_lossy()));
    if let Some(module) = vm.get(&cache, &name)?.as_object() {
        adopt(vm, parent, module.as_value())?;
        return vm.get(module, key!("exports"));
    }
    let module = module_at(vm, path, parent);
    adopt(vm, parent, module.as_value())?;
    // It is there while it runs, so that a cycle gets what has been exported so far.
    vm.set(&cache, &name, module.as_value())?;
    if let Err(thrown) = fill(&module) {
        let exception = thrown.into_exception()?;
        cache.ordinary_delete(&name);
        set_child(vm, parent, module.as_value(), false)?;
        return Err(exception.rethrow());
    }
    vm.set(&module, key!("loaded"), &Value::TRUE)?;
    vm.get(&module, key!("exports"))
}

/// The exports of the entry point, or of a file that `import` has compiled.
pub fn load(vm: &Vm, path: &Path, compiled: Compiled, is_main: bool) -> Completion<Value> {
    cached_or(vm, path, &if is_main { Value::NULL } else { Value::UNDEFINED }, |module| {
        if is_main {
            module.insert(key!("id"), ".", Attributes::ALL);
            State::of(vm).modules.main.get_or_init(|| module.clone());
        }
        run(vm, module, path, compiled)
    })
}

fn run(vm: &Vm, module: &Object, path: &Path, compiled: Compiled) -> Completion<Value> {
    let exports = match compiled {
        Compiled::CommonJs(body) => {
            let arguments = arguments(vm, module, path);
            return vm.call(body.as_value(), &arguments[0], &arguments);
        }
        Compiled::Script(script) => return vm.run_script(&script),
        Compiled::Json(value) => value,
        Compiled::Module(record) => esm::evaluate_now(vm, &esm::remember(vm, record))?,
    };
    vm.set(module, key!("exports"), &exports).map(|()| Value::UNDEFINED)
}

fn specifier(vm: &Vm, value: &Value) -> Completion<String> {
    let specifier = require_string(vm, "id", value)?;
    if specifier.is_empty() {
        return Err(invalid_value(vm, "id", "must be a non-empty string", value));
    }
    Ok(specifier)
}

fn require(vm: &Vm, call: Call) -> Completion<Value> {
    vm.call_method(call.captures::<Owner>().module.get().as_value(), key!("require"), call.args())
}

fn filename_for(vm: &Vm, request: &Value, parent: &Value, options: &Value) -> Completion<Value> {
    let arguments = [request.clone(), parent.clone(), Value::FALSE, options.clone()];
    vm.call_method(vm.intrinsic(&MODULE).as_value(), key!("_resolveFilename"), &arguments)
}

fn require_resolve(vm: &Vm, call: Call) -> Completion<Value> {
    filename_for(vm, call.arg(0), call.captures::<Owner>().module.get().as_value(), call.arg(1))
}

fn search_paths(vm: &Vm, call: Call) -> Completion<Value> {
    let request = require_string(vm, "request", call.arg(0))?;
    let module = call.captures::<Owner>().module.get();
    match built_in::name_of(&request) {
        Some(_) => Ok(Value::NULL),
        None if resolve::is_path(&request) => Ok(vm.new_array([vm.get(&module, key!("path"))?]).into()),
        None => vm.get(&module, key!("paths")),
    }
}

/// `Module._load(request, parent)`
fn load_request(vm: &Vm, call: Call) -> Completion<Value> {
    let filename = filename_for(vm, call.arg(0), call.arg(1), &Value::UNDEFINED)?;
    let path = require_string(vm, "filename", &filename)?;
    if let Some(name) = built_in::name_of(&path) {
        return built_in::exports(vm, name).map(Value::from);
    }
    cached_or(vm, Path::new(&path), call.arg(1), |module| {
        vm.call_method(module.as_value(), key!("load"), &[filename])
    })
}

/// `Module._resolveFilename(request, parent, isMain, { paths })`
fn resolve_filename(vm: &Vm, call: Call) -> Completion<Value> {
    let (request, parent) = (require_string(vm, "request", call.arg(0))?, call.arg(1));
    if built_in::name_of(&request).is_some() {
        return Ok(call.arg(0).clone());
    }
    let paths = option(vm, call.arg(3), key!("paths"))?;
    let mut folders = Vec::new();
    if paths.is_undefined() {
        let file = option(vm, parent, key!("filename"))?.as_string().map(|name| absolute(&name.to_string()));
        folders.push(file.map_or_else(|| absolute("."), |file| folder_of(&file).into()));
    } else if !vm.is_array(&paths)? {
        return Err(invalid_value(vm, "options.paths", "is invalid", &paths));
    } else {
        for folder in vm.list_from_array_like(&paths)? {
            folders.push(absolute(&require_string(vm, "paths", &folder)?));
        }
    }
    let extensions: Vec<String> = vm.intrinsic(&EXTENSIONS).named_keys().iter().map(Key::to_string).collect();
    for folder in folders {
        if let Some(found) = resolve::for_require(vm, &request, &folder, &extensions)? {
            return Ok(found.into());
        }
    }
    Err(not_found(vm, &request, parent))
}

fn not_found(vm: &Vm, request: &str, parent: &Value) -> Thrown {
    let mut modules: Vec<Object> = Vec::new();
    let mut next = parent.as_object().cloned();
    while let Some(module) = next.filter(|module| !modules.contains(module)) {
        next = module.peek(key!("parent")).and_then(|parent| parent.as_object().cloned());
        modules.push(module);
    }
    let stack: Vec<Value> = modules.iter().filter_map(|module| module.peek(key!("filename"))).collect();
    let lines: String = stack.iter().filter_map(Value::as_string).map(|name| format!("\n- {name}")).collect();
    let heading = if lines.is_empty() { "" } else { "\nRequire stack:" };
    let message = format!("Cannot find module '{request}'{heading}{lines}");
    let error = coded_error(vm, ErrorKind::Error, "MODULE_NOT_FOUND", message);
    error.insert(key!("requireStack"), vm.new_array(stack), Attributes::ALL);
    vm.throw(error)
}

/// `module.load(filename)`, by the handler of its longest extension that has one.
fn load_file(vm: &Vm, call: Call) -> Completion<Value> {
    let (module, path) =
        (vm.to_object(call.this())?, absolute(&require_string(vm, "filename", call.arg(0))?));
    place(vm, &module, &path);
    let (handlers, name) =
        (vm.intrinsic(&EXTENSIONS), path.file_name().unwrap_or_default().to_string_lossy());
    let mut extensions =
        name.match_indices('.').filter(|&(at, _)| at > 0).map(|(at, _)| Key::from(&name[at..]));
    let extension = extensions.find(|extension| handlers.peek(extension).is_some());
    let arguments = [call.this().clone(), call.arg(0).clone()];
    vm.call_method(handlers.as_value(), extension.as_ref().unwrap_or(key!(".js")), &arguments)?;
    vm.set(&module, key!("loaded"), &Value::TRUE).map(|()| Value::UNDEFINED)
}

/// `require.extensions['.js']`
fn load_code(vm: &Vm, call: Call) -> Completion<Value> {
    let content = source::read(vm, Path::new(&require_string(vm, "filename", call.arg(1))?))?;
    vm.call_method(call.arg(0), key!("_compile"), &[content.into(), call.arg(1).clone()])
}

/// `module._compile(content, filename)`
fn compile(vm: &Vm, module: &Value, content: String, filename: &Value) -> Completion<Value> {
    let path = PathBuf::from(require_string(vm, "filename", filename)?);
    let format = source::declared_format(vm, &path)?.filter(|&format| format != Format::Json);
    let compiled = source::compile(vm, &path.to_string_lossy(), "", content, format, Format::CommonJs)?;
    run(vm, &vm.to_object(module)?, &path, compiled)
}
