//! Loading modules.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use pancake_eval::{Completion, ErrorKind, Module, ModuleRequest, Object, SourceFile, Value, Vm, key};
use rustc_hash::FxHashMap;

use crate::State;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Script,
    Module,
    Json,
}

#[derive(Default)]
pub struct Modules {
    records: RefCell<FxHashMap<PathBuf, Module>>,
}

pub fn decode_source(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

pub fn import(vm: &Vm, referrer: &SourceFile, request: &ModuleRequest) -> Completion<Module> {
    let name = &referrer.origin.as_deref().unwrap_or(referrer).name;
    if let Some((name, _)) = request.attributes.iter().find(|(name, _)| name != "type") {
        return Err(vm.syntax_error(format!("Import attribute \"{name}\" is not supported")));
    }
    let is_json = request.attributes.iter().any(|(_, value)| value == "json");
    load_module(vm, &Path::new(name).with_file_name(&request.specifier), is_json.then_some(Format::Json))
}

pub fn load_module(vm: &Vm, path: &Path, format: Option<Format>) -> Completion<Module> {
    let missing =
        |error| vm.throw_error(ErrorKind::Error, format!("Cannot find module '{}': {error}", path.display()));
    let (state, path) = (State::of(vm), path.canonicalize().map_err(missing)?);
    if let Some(module) = state.modules.records.borrow().get(&path) {
        return Ok(module.clone());
    }
    let (name, text) = (path.to_string_lossy(), decode_source(&std::fs::read(&path).map_err(missing)?));
    let module = if format == Some(Format::Json) {
        let value =
            vm.call_method(&vm.get(&vm.global_this(), key!("JSON"))?, key!("parse"), &[text.into()])?;
        let module = Module::synthetic(&name, &[key!("default").clone()], &Value::UNDEFINED);
        module.set_export(0, &value);
        module
    } else {
        vm.realm().compile_module(SourceFile::new(name, text)).map_err(|error| error.throw(vm))?
    };
    state.modules.records.borrow_mut().insert(path, module.clone());
    Ok(module)
}

pub fn fill_meta(vm: &Vm, module: &Module, meta: &Object) -> Completion<()> {
    vm.create_data_property(meta, key!("filename"), &module.file.name.as_str().into())
}
