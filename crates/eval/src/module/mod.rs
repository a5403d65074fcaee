//! Module records: loading and linking here, then [`evaluation`] and [`namespace`].
//!
//! <https://tc39.es/ecma262/#sec-modules>. The host finds and reads modules, synchronously.

mod evaluation;
mod namespace;

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use pancake_parser::Goal;
use pancake_parser::ast;
use rustc_hash::{FxHashMap, FxHashSet};

pub use namespace::Namespace;

use crate::code::Unit;
use crate::heap::{Link, Raw, RecordCell};
use crate::script::compile;
use crate::{
    CompileError, Completion, ErrorKind, Exception, Field, Handle, JsString, Key, Location, Object, Realm,
    SourceFile, Trace, Tracer, Value, Vm, Word,
};

pub type Module = Handle<ModuleRecord>;

/// What an `import` asks for.
pub struct ModuleRequest {
    pub specifier: String,
    pub attributes: Vec<(String, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ModuleStatus {
    Unlinked,
    Linked,
    Evaluating,
    /// Waiting at a top-level `await`, its own or a dependency's.
    EvaluatingAsync,
    Evaluated,
}

enum Body {
    Source(Link<Unit>),
    /// Exports that the host sets. `run` is called, with no arguments, to evaluate it.
    Synthetic {
        names: Box<[Field<Key>]>,
        run: Field,
        /// What the exports that are still empty are read from.
        holder: Field<Option<Object>>,
    },
}

#[derive(Clone, Copy)]
enum Export {
    Cell(u32),
    Indirect(ast::Import),
}

pub struct ModuleRecord {
    pub file: Rc<SourceFile>,
    body: Body,
    /// By keys that the body keeps alive. Those of `export *` are not here.
    exports: OnceCell<FxHashMap<Raw, Export>>,
    /// The record of its top-level variables.
    variables: Field,
    status: Cell<ModuleStatus>,
    /// One for each request, once they are loaded.
    dependencies: RefCell<Vec<Link<ModuleRecord>>>,
    /// For each import, the record and the cell that it is.
    imports: RefCell<Vec<(Field, u32)>>,
    namespace: Field<Option<Object>>,
    meta: Field<Option<Object>>,
    evaluation: evaluation::Evaluation,
}

impl Trace for ModuleRecord {
    fn trace(&self, tracer: &mut Tracer) {
        match &self.body {
            Body::Source(unit) => unit.trace(tracer),
            Body::Synthetic { names, run, holder } => {
                holder.trace(tracer);
                names.trace(tracer);
                run.trace(tracer);
            }
        }
        self.variables.trace(tracer);
        self.dependencies.trace(tracer);
        self.imports.borrow().iter().for_each(|(record, _)| record.trace(tracer));
        self.namespace.trace(tracer);
        self.meta.trace(tracer);
        self.evaluation.trace(tracer);
    }
}

/// What an exported name comes to.
#[derive(Clone, Copy, PartialEq)]
enum Resolution {
    Cell(Link<ModuleRecord>, u32),
    Namespace(Link<ModuleRecord>),
    Missing,
    Ambiguous,
}

impl Realm {
    pub fn compile_module(&self, file: Rc<SourceFile>) -> Result<Module, CompileError> {
        let unit = compile(Link::of(self), file.clone(), Goal::Module)?;
        let module = ModuleRecord::create(file, Body::Source(unit), unit.new_top_level_record());
        unit.module.set_raw(module.word());
        Ok(module)
    }
}

impl ModuleRecord {
    fn create(file: Rc<SourceFile>, body: Body, variables: &RecordCell) -> Module {
        Handle::new(ModuleRecord {
            file,
            body,
            exports: OnceCell::new(),
            variables: Field::from_raw(variables.raw()),
            status: Cell::new(ModuleStatus::Unlinked),
            dependencies: RefCell::default(),
            imports: RefCell::default(),
            namespace: Field::default(),
            meta: Field::default(),
            evaluation: evaluation::Evaluation::default(),
        })
    }

    pub fn status(&self) -> ModuleStatus {
        self.status.get()
    }

    /// Sets export number `index` of a synthetic module.
    pub fn set_export(&self, index: usize, value: &Value) {
        RecordCell::of(self.variables.raw()).field(index).set(value);
    }

    /// Leaves an export of a synthetic module to be read from `object` when it is first imported or used.
    pub fn defer_export(&self, index: usize, object: &Object) {
        if let Body::Synthetic { holder, .. } = &self.body {
            holder.set(&Some(object.clone()));
            RecordCell::of(self.variables.raw()).field(index).set_raw(Raw::EMPTY);
        }
    }

    fn read_if_deferred(&self, vm: &Vm, cell: u32) -> Completion<()> {
        if let Body::Synthetic { names, holder, .. } = &self.body
            && RecordCell::of(self.variables.raw()).field(cell as usize).raw() == Raw::EMPTY
            && let Some(holder) = holder.get()
        {
            self.set_export(cell as usize, &vm.get(&holder, &names[cell as usize].get())?);
        }
        Ok(())
    }

    pub(crate) fn variables(&self) -> Raw {
        self.variables.raw()
    }

    /// The variable that an import of a linked module is.
    pub(crate) fn import<'a>(&self, index: u32) -> &'a Field {
        let (record, cell) = &self.imports.borrow()[index as usize];
        RecordCell::of(record.raw()).field(*cell as usize)
    }

    fn source(&self) -> Option<(Link<Unit>, &ast::Module)> {
        let Body::Source(unit) = &self.body else { return None };
        Some((*unit, unit.script.module.as_ref()?))
    }

    fn exports(&self) -> &FxHashMap<Raw, Export> {
        self.exports.get_or_init(|| match (&self.body, self.source()) {
            (_, Some((unit, module))) => {
                let local = module.local_exports.iter().map(|&(name, cell)| (name, Export::Cell(cell)));
                let indirect = module.indirect_exports.iter().map(|&(name, it)| (name, Export::Indirect(it)));
                local.chain(indirect).map(|(name, export)| (unit.key(name), export)).collect()
            }
            // Of two with one name, the first counts.
            (Body::Synthetic { names, .. }, _) => names
                .iter()
                .enumerate()
                .rev()
                .map(|(cell, name)| (name.raw(), Export::Cell(cell as u32)))
                .collect(),
            _ => FxHashMap::default(),
        })
    }

    fn star_exporters(&self) -> impl Iterator<Item = Link<ModuleRecord>> {
        let requests = self.source().into_iter().flat_map(|(_, module)| &module.star_exports);
        requests.map(|&request| self.dependency(request))
    }

    fn dependency(&self, request: u32) -> Link<ModuleRecord> {
        self.dependencies.borrow()[request as usize]
    }
}

impl Module {
    /// A module whose exports the host sets, as for JSON. If `run` is a function, evaluating the
    /// module calls it.
    pub fn synthetic(name: &str, exports: &[Key], run: &Value) -> Module {
        let body = Body::Synthetic {
            names: exports.iter().map(Field::new).collect(),
            run: Field::new(run),
            holder: Field::default(),
        };
        ModuleRecord::create(
            SourceFile::new(name, String::new()),
            body,
            RecordCell::create(exports.len(), |_| Raw::UNDEFINED),
        )
    }

    /// Loads all that it imports, and binds the imports. If that fails, it can be tried again.
    pub fn link(&self, vm: &Vm) -> Completion<()> {
        let (mut unlinked, mut seen, mut waiting) = (Vec::new(), FxHashSet::default(), vec![self.clone()]);
        while let Some(module) = waiting.pop() {
            if module.status() == ModuleStatus::Unlinked && seen.insert(module.word()) {
                module.load_dependencies(vm)?;
                waiting.extend(module.dependencies.borrow().iter().rev().map(|dependency| dependency.root()));
                unlinked.push(module);
            }
        }
        // Loading runs the host, which may have linked some of them.
        unlinked.retain(|module| module.status() == ModuleStatus::Unlinked);
        unlinked.iter().rev().try_for_each(|module| module.bind_imports(vm))?;
        for module in &unlinked {
            module.instantiate(vm)?;
        }
        unlinked.iter().for_each(|module| module.status.set(ModuleStatus::Linked));
        Ok(())
    }

    fn load_dependencies(&self, vm: &Vm) -> Completion<()> {
        let Some((unit, module)) = self.source() else { return Ok(()) };
        let text = |id| unit.string(id).units().to_string();
        for (index, request) in module.requests.iter().enumerate() {
            let attributes =
                request.attributes.iter().map(|&(name, value)| (text(name), text(value))).collect();
            let request = ModuleRequest { specifier: text(request.specifier), attributes };
            let dependency = vm.host().load_module(vm, &self.file, &request)?;
            if self.dependencies.borrow().len() == index {
                self.dependencies.borrow_mut().push(Link::of(&dependency));
            }
        }
        Ok(())
    }

    fn bind_imports(&self, vm: &Vm) -> Completion<()> {
        let Some((unit, module)) = self.source() else { return Ok(()) };
        let bind = |import: &ast::Import| {
            let problem = match Link::of(self).resolve_import(vm, import, &mut Visited::default())? {
                Resolution::Missing => "does not provide an export named",
                Resolution::Ambiguous => "contains conflicting star exports for name",
                found => return Ok(found),
            };
            let specifier = JsString::of(unit.string(module.requests[import.request as usize].specifier));
            let name = import.name.map_or_else(JsString::empty, |name| JsString::of(unit.string(name)));
            let error = vm.new_error(
                ErrorKind::Syntax,
                format!("The requested module '{specifier}' {problem} '{name}'"),
            );
            let location = Some(Location { file: self.file.clone(), offset: import.position });
            Err(Exception { value: error.into(), location }.rethrow())
        };
        module.indirect_exports.iter().try_for_each(|(_, import)| bind(import).map(drop))?;
        self.imports.borrow_mut().clear();
        for import in &module.imports {
            let binding = match bind(import)? {
                Resolution::Cell(module, cell) => {
                    module.read_if_deferred(vm, cell)?;
                    (module.variables.clone(), cell)
                }
                Resolution::Namespace(module) => {
                    let namespace = module.root().namespace(vm)?;
                    (Field::from_raw(RecordCell::create(1, |_| namespace.word()).raw()), 0)
                }
                Resolution::Missing | Resolution::Ambiguous => unreachable!("`bind` threw"),
            };
            self.imports.borrow_mut().push(binding);
        }
        Ok(())
    }

    /// `import.meta`
    pub(crate) fn meta(&self, vm: &Vm) -> Completion<Object> {
        if let Some(meta) = self.meta.get() {
            return Ok(meta);
        }
        let meta = Object::with_prototype(None);
        self.meta.set(&Some(meta.clone()));
        vm.host().describe_module(vm, self, &meta)?;
        Ok(meta)
    }
}

/// Modules, each with a name that is being looked for in it.
type Visited = FxHashSet<(Raw, Raw)>;

impl Link<ModuleRecord> {
    fn resolve_import(self, vm: &Vm, import: &ast::Import, visited: &mut Visited) -> Completion<Resolution> {
        let exporter = self.dependency(import.request);
        match (import.name, self.source()) {
            (Some(name), Some((unit, _))) => exporter.resolve_export(vm, unit.key(name), visited),
            _ => Ok(Resolution::Namespace(exporter)),
        }
    }

    /// <https://tc39.es/ecma262/#sec-resolveexport>
    fn resolve_export(self, vm: &Vm, name: Raw, visited: &mut Visited) -> Completion<Resolution> {
        vm.check_stack()?;
        match self.exports().get(&name) {
            Some(&Export::Cell(cell)) => return Ok(Resolution::Cell(self, cell)),
            None if name == crate::key!("default").word() || self.star_exporters().next().is_none() => {
                return Ok(Resolution::Missing);
            }
            _ if !visited.insert((self.raw(), name)) => return Ok(Resolution::Missing),
            Some(Export::Indirect(import)) => return self.resolve_import(vm, import, visited),
            None => {}
        }
        let mut resolution = Resolution::Missing;
        for exporter in self.star_exporters() {
            match exporter.resolve_export(vm, name, visited)? {
                Resolution::Missing => {}
                found if resolution == Resolution::Missing || resolution == found => resolution = found,
                _ => return Ok(Resolution::Ambiguous),
            }
        }
        Ok(resolution)
    }

    /// <https://tc39.es/ecma262/#sec-getexportednames>
    fn exported_names(self) -> Vec<Key> {
        let (mut names, mut seen, mut waiting) = (Vec::new(), FxHashSet::default(), vec![self]);
        while let Some(module) = waiting.pop() {
            if seen.insert(module.raw()) {
                names.extend(module.exports().keys().map(|&name| Key::from_word(name)));
                waiting.extend(module.star_exporters());
            }
        }
        names
    }
}
