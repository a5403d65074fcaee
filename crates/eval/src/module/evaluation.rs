//! Running a graph of modules, with cycles and top-level `await`, and `import()`.
//!
//! <https://tc39.es/ecma262/#sec-moduleevaluation>

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use pancake_parser::ast::Resumption;

use super::{Body, Module, ModuleRecord, ModuleRequest, ModuleStatus};
use crate::coroutine::AsyncCall;
use crate::heap::Link;
use crate::{
    Call, Capability, Completion, Field, Handle, Object, SourceFile, Value, Vm, Word, key, trace_fields,
};

#[derive(Default)]
pub(super) struct Evaluation {
    /// Its top level, suspended after making its functions.
    top_level: Field<Option<Handle<AsyncCall>>>,
    error: Field<Option<Value>>,
    /// What `evaluate` returned for the cycle that this is the root of.
    promise: Field<Option<Object>>,
    cycle_root: Field<Option<Module>>,
    /// The lowest place on the search's stack that it can reach.
    ancestor_index: Cell<usize>,
    /// While it is waiting, its place in the order in which modules began to.
    async_order: Cell<Option<u64>>,
    pending_dependencies: Cell<u32>,
    async_parents: RefCell<Vec<Link<ModuleRecord>>>,
}

trace_fields!(Evaluation { top_level, error, promise, cycle_root, async_parents });

thread_local!(static NEXT_ASYNC_ORDER: Cell<u64> = const { Cell::new(0) });

struct Waiting(Field<Module>);

trace_fields!(Waiting { 0 });

impl ModuleRecord {
    pub fn has_top_level_await(&self) -> bool {
        self.source().is_some_and(|(unit, _)| unit.script.functions[0].is_async)
    }
}

impl Module {
    /// Runs its top level as far as making its functions, which a cycle may call early.
    pub(super) fn instantiate(&self, vm: &Vm) -> Completion<()> {
        if let Some((unit, _)) = self.source()
            && self.evaluation.top_level.link().is_none()
        {
            let suspended = vm.call(unit.top_level_alone().as_value(), &Value::UNDEFINED, &[])?;
            self.evaluation.top_level.set_raw(suspended.word());
        }
        Ok(())
    }

    fn cycle_root(&self) -> Module {
        self.evaluation.cycle_root.get().unwrap_or_else(|| self.clone())
    }

    /// Whether it, or anything that it imports, has a top-level `await`.
    pub fn is_graph_async(&self) -> bool {
        let (mut seen, mut waiting) = (rustc_hash::FxHashSet::default(), vec![Link::of(self)]);
        while let Some(module) = waiting.pop() {
            if module.has_top_level_await() {
                return true;
            } else if seen.insert(module.raw()) {
                waiting.extend(module.dependencies.borrow().iter());
            }
        }
        false
    }

    /// Links and runs it, and gives a promise for the end of that. Without a top-level `await`, the
    /// promise is settled by now. Linking errors are thrown, not put in the promise.
    pub fn evaluate(&self, vm: &Vm) -> Completion<Object> {
        self.link(vm)?;
        let module = self.cycle_root();
        if let Some(promise) = module.evaluation.promise.get() {
            return Ok(promise);
        }
        let promise = vm.new_promise();
        module.evaluation.promise.set(&Some(promise.clone()));
        let mut stack = Vec::new();
        match vm.attempt(module.evaluate_inner(vm, &mut stack))? {
            Ok(()) if module.status() == ModuleStatus::EvaluatingAsync => {}
            Ok(()) => vm.resolve_promise(&promise, &Value::UNDEFINED)?,
            Err(error) => {
                for failed in stack {
                    failed.status.set(ModuleStatus::Evaluated);
                    failed.evaluation.error.set(&Some(error.clone()));
                }
                vm.reject_promise(&promise, &error);
            }
        }
        Ok(promise)
    }

    /// <https://tc39.es/ecma262/#sec-innermoduleevaluation>
    fn evaluate_inner(&self, vm: &Vm, stack: &mut Vec<Module>) -> Completion<()> {
        let evaluation = &self.evaluation;
        let rethrow =
            |module: &Module| module.evaluation.error.get().map_or(Ok(()), |error| Err(vm.throw(error)));
        if self.status() >= ModuleStatus::Evaluating {
            return rethrow(self);
        }
        vm.check_stack()?;
        let index = stack.len();
        self.status.set(ModuleStatus::Evaluating);
        evaluation.ancestor_index.set(index);
        stack.push(self.clone());
        let dependencies: Vec<Module> =
            self.dependencies.borrow().iter().map(|module| module.root()).collect();
        for mut dependency in dependencies {
            dependency.evaluate_inner(vm, stack)?;
            if dependency.status() != ModuleStatus::Evaluating {
                dependency = dependency.cycle_root();
                rethrow(&dependency)?;
            } else {
                evaluation.ancestor_index.update(|own| own.min(dependency.evaluation.ancestor_index.get()));
            }
            if dependency.evaluation.async_order.get().is_some() {
                evaluation.pending_dependencies.update(|count| count + 1);
                dependency.evaluation.async_parents.borrow_mut().push(Link::of(self));
            }
        }
        if evaluation.pending_dependencies.get() > 0 || self.has_top_level_await() {
            evaluation.async_order.set(Some(NEXT_ASYNC_ORDER.replace(NEXT_ASYNC_ORDER.get() + 1)));
        }
        if evaluation.pending_dependencies.get() == 0 {
            self.execute(vm)?;
        }
        if evaluation.ancestor_index.get() == index {
            for member in stack.drain(index..) {
                let is_waiting = member.evaluation.async_order.get().is_some();
                member.status.set(if is_waiting {
                    ModuleStatus::EvaluatingAsync
                } else {
                    ModuleStatus::Evaluated
                });
                member.evaluation.cycle_root.set(&Some(self.clone()));
            }
        }
        Ok(())
    }

    fn execute(&self, vm: &Vm) -> Completion<()> {
        if let Body::Synthetic { run, .. } = &self.body {
            return if run.get().is_callable() {
                vm.call(&run.get(), &Value::UNDEFINED, &[]).map(drop)
            } else {
                Ok(())
            };
        }
        let Some(top_level) = self.evaluation.top_level.replace(&None) else { return Ok(()) };
        let resume = || top_level.frame.resume(vm, Resumption::Next, &Value::UNDEFINED);
        if !self.has_top_level_await() {
            return resume().map(drop);
        }
        let waiting = Handle::new(Waiting(Field::new(self)));
        let handler = |function| vm.new_closure(key!(""), 1, function, &waiting).into();
        let on_fulfilled =
            handler(|vm, call| call.captures::<Waiting>().0.get().fulfilled(vm).map(|()| Value::UNDEFINED));
        let on_rejected = handler(|vm, call| {
            call.captures::<Waiting>().0.get().rejected(vm, call.arg(0));
            Ok(Value::UNDEFINED)
        });
        vm.perform_then(&top_level.promise(), &on_fulfilled, &on_rejected, None);
        top_level.proceed(vm, resume())
    }

    fn finish(&self, vm: &Vm) -> Completion<()> {
        self.evaluation.async_order.set(None);
        self.status.set(ModuleStatus::Evaluated);
        self.evaluation
            .promise
            .get()
            .map_or(Ok(()), |promise| vm.resolve_promise(&promise, &Value::UNDEFINED))
    }

    /// <https://tc39.es/ecma262/#sec-async-module-execution-fulfilled>
    fn fulfilled(&self, vm: &Vm) -> Completion<()> {
        if self.status() == ModuleStatus::Evaluated {
            return Ok(());
        }
        self.finish(vm)?;
        let (mut ready, mut finished) = (Vec::new(), vec![self.clone()]);
        while let Some(module) = finished.pop() {
            for parent in module.evaluation.async_parents.borrow().iter().map(|parent| parent.root()) {
                let pending = &parent.evaluation.pending_dependencies;
                if pending.get() == 0 || parent.cycle_root().evaluation.error.get().is_some() {
                    continue;
                }
                pending.set(pending.get() - 1);
                if pending.get() == 0 {
                    finished.extend((!parent.has_top_level_await()).then(|| parent.clone()));
                    ready.push(parent);
                }
            }
        }
        ready.sort_by_key(|module| module.evaluation.async_order.get());
        for module in ready.iter().filter(|module| module.status() != ModuleStatus::Evaluated) {
            match vm.attempt(module.execute(vm))? {
                Ok(()) if module.has_top_level_await() => {}
                Ok(()) => module.finish(vm)?,
                Err(error) => module.rejected(vm, &error),
            }
        }
        Ok(())
    }

    /// <https://tc39.es/ecma262/#sec-async-module-execution-rejected>
    fn rejected(&self, vm: &Vm, error: &Value) {
        let mut failing = vec![Link::of(self)];
        while let Some(module) = failing.pop() {
            if module.status.replace(ModuleStatus::Evaluated) != ModuleStatus::Evaluated {
                module.evaluation.error.set(&Some(error.clone()));
                module.evaluation.async_order.set(None);
                module.evaluation.promise.get().inspect(|promise| vm.reject_promise(promise, error));
                failing.extend(module.evaluation.async_parents.borrow().iter().rev());
            }
        }
    }
}

/// An `import()` that has not settled.
struct DynamicImport {
    referrer: Rc<SourceFile>,
    request: ModuleRequest,
    module: Field<Option<Module>>,
    result: Field<Capability>,
}

trace_fields!(DynamicImport { module, result });

fn load_import(vm: &Vm, call: Call) -> Completion<Value> {
    let import = call.captures::<DynamicImport>();
    let start = || {
        let module = vm.host().load_module(vm, &import.referrer, &import.request)?;
        import.module.set(&Some(module.clone()));
        module.evaluate(vm)
    };
    match vm.attempt(start())? {
        Ok(evaluated) => {
            let handler = |function| {
                vm.new_closure(key!(""), 1, function, &call.captures_handle::<DynamicImport>()).into()
            };
            vm.perform_then(&evaluated, &handler(resolve_import), &handler(reject_import), None);
        }
        Err(error) => import.result.get().reject(vm, &error)?,
    }
    Ok(Value::UNDEFINED)
}

fn resolve_import(vm: &Vm, call: Call) -> Completion<Value> {
    let import = call.captures::<DynamicImport>();
    let namespace = import.module.get().expect("it has been evaluated").namespace(vm);
    import.result.get().settle(vm, namespace.map(Value::from)).map(|()| Value::UNDEFINED)
}

fn reject_import(vm: &Vm, call: Call) -> Completion<Value> {
    call.captures::<DynamicImport>().result.get().reject(vm, call.arg(0)).map(|()| Value::UNDEFINED)
}

impl Vm {
    /// <https://tc39.es/ecma262/#sec-evaluate-import-call>
    pub(crate) fn import(
        &self,
        referrer: &Rc<SourceFile>,
        specifier: &Value,
        options: &Value,
    ) -> Completion<Object> {
        let result = self.new_own_capability();
        match self.attempt(self.import_request(specifier, options))? {
            Ok(request) => {
                let referrer = referrer.origin.as_ref().unwrap_or(referrer).clone();
                let import = DynamicImport {
                    referrer,
                    request,
                    module: Field::default(),
                    result: Field::new(&result),
                };
                self.queue_microtask(
                    self.new_closure(key!(""), 0, load_import, &Handle::new(import)).as_value(),
                );
            }
            Err(error) => result.reject(self, &error)?,
        }
        Ok(result.promise())
    }

    fn import_request(&self, specifier: &Value, options: &Value) -> Completion<ModuleRequest> {
        let mut request =
            ModuleRequest { specifier: self.to_string(specifier)?.to_string(), attributes: Vec::new() };
        let object = |value: &Value, what: &str| match value.as_object() {
            None if !value.is_undefined() => Err(self.type_error(format!("The {what} must be an object"))),
            object => Ok(object.cloned()),
        };
        let Some(options) = object(options, "second argument of import()")? else { return Ok(request) };
        let Some(attributes) = object(&self.get(&options, key!("with"))?, "'with' option")? else {
            return Ok(request);
        };
        self.for_each_enumerable(
            &attributes,
            |key| !key.is_symbol(),
            |key, value| {
                let value = value
                    .as_string()
                    .ok_or_else(|| self.type_error("Import attribute values must be strings"))?;
                request.attributes.push((key.to_string(), value.to_string()));
                Ok(())
            },
        )?;
        // A static import of the same gets a SyntaxError, from the host.
        match request.attributes.iter().find(|(name, _)| name != "type") {
            Some((name, _)) => Err(self.type_error(format!("Import attribute \"{name}\" is not supported"))),
            None => Ok(request),
        }
    }
}
