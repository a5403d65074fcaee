//! Reading a file, choosing its format by Node's rules, and compiling it.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use pancake_eval::{
    Attributes, CompileError, Completion, ErrorKind, Held, Module, Object, ParseErrorKind, SourceFile, Value,
    Vm, key,
};

use super::{Format, commonjs, resolve};
use crate::errors::throw_coded;
use crate::permissions::require_loadable;
use crate::{State, Stream};

pub enum Compiled {
    Script(Object),
    /// A function of [`commonjs::PARAMETERS`].
    CommonJs(Object),
    Module(Module),
    Json(Value),
}

/// UTF-8, or what a byte order mark says. As in Node, bytes that are neither become U+FFFD.
pub fn decode(vm: &Vm, name: &str, bytes: &[u8]) -> Completion<String> {
    let (text, encoding, is_damaged) = encoding_rs::UTF_8.decode(bytes);
    if is_damaged {
        let encoding = encoding.name();
        let line = format!(
            "pancake: {name} is not valid {encoding}, so some characters are lost. Save it as UTF-8.\n"
        );
        State::of(vm).write(vm, Stream::Stderr, line.as_bytes())?;
    }
    Ok(text.into_owned())
}

pub fn read(vm: &Vm, path: &Path) -> Completion<String> {
    require_loadable(vm, path)?;
    let name = path.to_string_lossy();
    let bytes = std::fs::read(path);
    decode(
        vm,
        &name,
        &bytes.map_err(|error| vm.throw_error(ErrorKind::Error, format!("Cannot read {name}: {error}")))?,
    )
}

/// A source that an uncaught error's stack can lead back to.
pub fn register(vm: &Vm, name: &str, text: &str) -> Rc<SourceFile> {
    let file = SourceFile::new(name, text.to_owned());
    let modules = &State::of(vm).modules;
    modules.sources.borrow_mut().insert(name.into(), file.clone());
    modules.held_sources.borrow_mut().insert(name.into(), Held::new(name.len() + text.len()));
    file
}

fn parse_json(vm: &Vm, path: &Path, text: String) -> Completion<Value> {
    let parsed = pancake_builtins::json::parse(vm, &text.as_str().into());
    vm.attempt(parsed)?.or_else(|error| {
        let message = vm.to_string(&vm.get_from_value(&error, key!("message"))?)?;
        let error = vm.new_error(ErrorKind::Syntax, format!("{}: {message}", path.display()));
        error.insert(key!("path"), &*path.to_string_lossy(), Attributes::HIDDEN);
        Err(vm.throw(error))
    })
}

/// What the extension or the nearest `package.json` says. `None` leaves it to the syntax.
pub fn declared_format(vm: &Vm, path: &Path) -> Completion<Option<Format>> {
    match path.extension().and_then(|extension| extension.to_str()) {
        Some("mjs" | "mts") => Ok(Some(Format::Module)),
        Some("cjs" | "cts") => Ok(Some(Format::CommonJs)),
        Some("json") => Ok(Some(Format::Json)),
        _ => package_type(vm, resolve::folder_of(path)),
    }
}

fn package_type(vm: &Vm, folder: &Path) -> Completion<Option<Format>> {
    let state = State::of(vm);
    let known = &state.modules.package_types;
    if let Some(&format) = known.borrow().get(folder) {
        return Ok(format);
    }
    let folders = folder.ancestors().take_while(|folder| !folder.ends_with("node_modules"));
    let is_there = |package: &PathBuf| package.is_file() && state.options.permissions.may_load(package);
    let Some(package) = folders.map(|folder| folder.join("package.json")).find(is_there) else {
        return Ok(None);
    };
    let manifest = vm.attempt(pancake_builtins::json::parse(vm, &read(vm, &package)?.as_str().into()))?;
    let manifest = manifest.map_err(|_| {
        let message = format!("Invalid package config {}: it is not valid JSON.", package.display());
        throw_coded(vm, ErrorKind::Error, "ERR_INVALID_PACKAGE_CONFIG", message)
    })?;
    let declared =
        manifest.as_object().and_then(|manifest| Some(manifest.peek(key!("type"))?.as_string()?.to_string()));
    let format = match declared.as_deref() {
        Some("module") => Some(Format::Module),
        Some("commonjs") => Some(Format::CommonJs),
        _ => None,
    };
    known.borrow_mut().insert(folder.into(), format);
    Ok(format)
}

#[cfg(feature = "typescript")]
fn strip_types(vm: &Vm, name: &str, text: &str) -> Completion<String> {
    if Path::new(name).iter().any(|part| part == "node_modules") {
        let message =
            format!("Stripping types is currently unsupported for files under node_modules, for \"{name}\"");
        return Err(throw_coded(
            vm,
            ErrorKind::Error,
            "ERR_UNSUPPORTED_NODE_MODULES_TYPE_STRIPPING",
            message,
        ));
    }
    pancake_parser::strip_types(text).map_err(|problem| {
        let code = match problem.is_unsupported {
            true => "ERR_UNSUPPORTED_TYPESCRIPT_SYNTAX",
            false => "ERR_INVALID_TYPESCRIPT_SYNTAX",
        };
        let value = crate::errors::coded_error(vm, ErrorKind::Syntax, code, problem.message).into();
        let location = pancake_eval::Location { file: register(vm, name, text), offset: problem.position };
        pancake_eval::Exception { value, location: Some(location) }.rethrow()
    })
}

#[cfg(not(feature = "typescript"))]
fn strip_types(vm: &Vm, _: &str, _: &str) -> Completion<String> {
    Err(crate::errors::unsupported(vm, "TypeScript in this build"))
}

/// `query` follows the file's name in a module's URL.
pub fn compile_file(vm: &Vm, path: &Path, query: &str, format: Option<Format>) -> Completion<Compiled> {
    let format = if format.is_some() { format } else { declared_format(vm, path)? };
    compile(vm, &path.to_string_lossy(), query, read(vm, path)?, format, Format::CommonJs)
}

/// With no format, it is `usual` unless it is valid only as an ES module.
pub fn compile(
    vm: &Vm,
    name: &str,
    query: &str,
    text: String,
    format: Option<Format>,
    usual: Format,
) -> Completion<Compiled> {
    let is_typescript = [".ts", ".mts", ".cts"].iter().any(|extension| name.ends_with(extension));
    let text = if is_typescript { strip_types(vm, name, &text)? } else { text };
    let realm = vm.realm();
    let as_module = || {
        let url = resolve::url_of(name).map_or_else(|| name.into(), String::from) + query;
        realm.compile_module(register(vm, &url, &text)).map(Compiled::Module)
    };
    let compiled = match format.unwrap_or(usual) {
        Format::Script => realm.compile_script(register(vm, name, &text)).map(Compiled::Script),
        Format::CommonJs => {
            realm.compile_function(register(vm, name, &text), commonjs::PARAMETERS).map(Compiled::CommonJs)
        }
        Format::Module => as_module(),
        Format::Json => return parse_json(vm, Path::new(name), text).map(Compiled::Json),
    };
    let retry = |first: CompileError| match format {
        Some(_) => Err(first),
        None => as_module()
            .map_err(|second| if first.error.kind == ParseErrorKind::ModuleSyntax { second } else { first }),
    };
    compiled.or_else(retry).map_err(|error| error.throw(vm))
}
