//! Compiling and starting source text: scripts, `eval` and `new Function`.

use std::cell::OnceCell;
use std::rc::Rc;

use pancake_parser::ast::{EvalSite, FunctionId, Holder, StringId};
use pancake_parser::{Goal, Options, ParseError, ParseErrorKind, Source};

use crate::code::Unit;
use crate::heap::{Frame, Link, NativeStack, Raw};
use crate::{
    Attributes, Completion, ErrorKind, Exception, JsString, Key, Location, Object, Probes, Property, Realm,
    RealmData, SourceFile, StringBuilder, Thrown, Value, Vm, Word,
};

/// Source that did not parse. It is nothing thrown yet, so a REPL can read on.
pub struct CompileError {
    pub error: ParseError,
    pub file: Rc<SourceFile>,
}

impl CompileError {
    /// Throws the SyntaxError, as from its place in the source.
    pub fn throw(self, vm: &Vm) -> Thrown {
        let kind =
            if self.error.kind == ParseErrorKind::TooDeep { ErrorKind::Range } else { ErrorKind::Syntax };
        let location = Some(Location { file: self.file, offset: self.error.span.start });
        Exception { value: vm.new_error(kind, self.error.message).into(), location }.rethrow()
    }
}

pub(crate) fn compile(
    realm: Link<RealmData>,
    file: Rc<SourceFile>,
    goal: Goal,
) -> Result<Link<Unit>, CompileError> {
    let marks_statements = realm.vm().probes() == Probes::Statements;
    let reused = file.reused.as_ref().filter(|_| !marks_statements);
    if let Some(script) = reused.and_then(OnceCell::get).cloned() {
        return Ok(Unit::create(script, file, realm));
    }
    let options = Options { stack_limit: NativeStack::limit(), marks_statements };
    match pancake_parser::parse(&file.source, goal, options).map(Rc::new) {
        Ok(script) => {
            reused.map(|reused| reused.set(script.clone()));
            Ok(Unit::create(script, file, realm))
        }
        Err(error) => Err(CompileError { error, file }),
    }
}

impl Link<Unit> {
    pub fn top_level(self, mut capture: impl FnMut(Holder) -> Raw) -> Object {
        let code = self.code_for(FunctionId(0));
        code.close(|index| capture(code.function().captures[index])).object.handle()
    }

    pub fn top_level_alone(self) -> Object {
        self.top_level(|_| unreachable!("only a direct `eval` has captures"))
    }

    /// `GlobalDeclarationInstantiation`, and `EvalDeclarationInstantiation` for the global scope.
    ///
    /// <https://tc39.es/ecma262/#sec-globaldeclarationinstantiation>
    pub fn declare_globals(self, vm: &Vm) -> Completion<()> {
        let (globals, realm, global) = (&self.script.globals, self.realm, self.realm.global_this());
        let key = |name: &StringId| Key::from_word(self.key(*name));
        let redeclared = |key| Err(vm.syntax_error(format!("Identifier '{key}' has already been declared")));
        for key in globals.lexicals.iter().map(|(name, _)| key(name)) {
            let is_restricted =
                global.ordinary_get_own(&key).is_some_and(|found| !found.attributes.is_configurable());
            if is_restricted || realm.lexical(key.word()).is_some() {
                return redeclared(key);
            }
        }
        let mut variables = globals.functions.iter().chain(&globals.variables).map(key);
        if let Some(key) = variables.find(|key| realm.lexical(key.word()).is_some()) {
            return redeclared(key);
        }
        let can_declare =
            |key: &Key| global.ordinary_is_extensible() || global.find_own(key.word()).is_some();
        let can_replace = |key: &Key| {
            let found = global.ordinary_get_own(key).map(|found| found.attributes);
            found
                .is_none_or(|found| found.is_configurable() || (found.is_writable() && found.is_enumerable()))
        };
        let refused_function =
            globals.functions.iter().map(key).find(|key| !can_declare(key) || !can_replace(key));
        if let Some(key) =
            refused_function.or_else(|| globals.variables.iter().map(key).find(|key| !can_declare(key)))
        {
            return Err(vm.type_error(format!("Cannot declare global '{key}'")));
        }

        let attributes = Attributes::ALL.with(Attributes::CONFIGURABLE, globals.configurable);
        for key in globals.functions.iter().map(key) {
            if global.ordinary_get_own(&key).is_none_or(|found| found.attributes.is_configurable()) {
                global.insert_property(&key, &Property::data(Value::UNDEFINED, attributes));
            }
        }
        for key in globals.block_functions.iter().chain(&globals.variables).map(key) {
            if global.find_own(key.word()).is_none()
                && can_declare(&key)
                && realm.lexical(key.word()).is_none()
            {
                global.insert(&key, Value::UNDEFINED, attributes);
            }
        }
        globals.lexicals.iter().for_each(|&(name, is_const)| realm.declare_lexical(self.key(name), is_const));
        Ok(())
    }
}

impl Realm {
    /// Compiles a classic script, for [`Vm::run_script`].
    pub fn compile_script(&self, file: Rc<SourceFile>) -> Result<Object, CompileError> {
        Ok(compile(Link::of(self), file, Goal::Script)?.top_level_alone())
    }

    /// As `compile_script`, but it may `await`. Then it is async, and running it gives a promise.
    pub fn compile_interactive(&self, file: Rc<SourceFile>) -> Result<Object, CompileError> {
        Ok(compile(Link::of(self), file, Goal::Interactive)?.top_level_alone())
    }

    /// Compiles a file as the body of a function, as CommonJS does. Call it once.
    pub fn compile_function(
        &self,
        file: Rc<SourceFile>,
        parameters: &[&str],
    ) -> Result<Object, CompileError> {
        Ok(compile(Link::of(self), file, Goal::FunctionBody(parameters))?.top_level_alone())
    }
}

fn source_of(text: &JsString) -> Source {
    match text.units() {
        crate::Units::Latin1(_) => text.to_string().into(),
        crate::Units::Utf16(units) => Source::from_utf16(units),
    }
}

impl Vm {
    /// Runs what [`Realm::compile_script`] gave, once, and returns its completion value.
    pub fn run_script(&self, script: &Object) -> Completion<Value> {
        self.declare_script(script)?;
        self.call(script.as_value(), &Value::UNDEFINED, &[])
    }

    /// The first half of `run_script`: makes the script's globals. Calling the script is the second.
    pub fn declare_script(&self, script: &Object) -> Completion<()> {
        let closure = script.as_closure().ok_or_else(|| self.type_error("Not a compiled script"))?;
        closure.code.unit().declare_globals(self)
    }

    fn compile_evaluated(&self, source: Source, goal: Goal) -> Completion<Link<Unit>> {
        let file = SourceFile::evaluated(source, self.current_location().map(|location| location.file));
        compile(self.current_realm(), file, goal).map_err(|error| error.throw(self))
    }

    /// An indirect `eval`, in the current realm.
    pub fn eval(&self, text: &Value) -> Completion<Value> {
        let Some(text) = text.as_string() else { return Ok(text.clone()) };
        self.run_script(&self.compile_evaluated(source_of(text), Goal::IndirectEval)?.top_level_alone())
    }

    pub(crate) fn eval_directly(&self, text: &JsString, site: &EvalSite, frame: Frame) -> Completion<Value> {
        // Each sees the scopes of all those around it, so the cost grows with the square of this.
        const MAX_NESTING: u32 = 500;
        let outer = frame.closure().code.unit();
        if outer.eval_nesting.get() == MAX_NESTING {
            return Err(self.stack_overflow());
        }
        let unit = self.compile_evaluated(source_of(text), Goal::DirectEval(site))?;
        unit.eval_nesting.set(outer.eval_nesting.get() + 1);
        unit.module.set_raw(outer.module.raw());
        self.run_script(&unit.top_level(|holder| frame.held(holder)))
    }

    /// <https://tc39.es/ecma262/#sec-createdynamicfunction>, short of setting the prototype.
    /// `keyword` is `function`, `function*`, `async function` or `async function*`.
    pub fn compile_dynamic_function(&self, keyword: &str, arguments: &[Value]) -> Completion<Object> {
        let (body, parameters) =
            arguments.split_last().map_or((None, &[][..]), |(body, rest)| (Some(body), rest));
        let mut text = StringBuilder::new();
        text.push_str(keyword);
        text.push_str(" anonymous(");
        for (index, parameter) in parameters.iter().enumerate() {
            text.push_str(if index == 0 { "" } else { "," });
            text.push(&self.to_string(parameter)?);
        }
        text.push_str("\n) ");
        let body_start = text.units().to_string().len() as u32;
        text.push_str("{\n");
        if let Some(body) = body {
            text.push(&self.to_string(body)?);
        }
        text.push_str("\n}");
        let unit =
            self.compile_evaluated(source_of(&text.finish(self)?), Goal::DynamicFunction { body_start })?;
        self.to_object(&self.call(unit.top_level_alone().as_value(), &Value::UNDEFINED, &[])?)
    }
}

impl Frame {
    /// A slot or a capture of a frame that a node is running in.
    #[inline]
    pub(crate) fn held(self, holder: Holder) -> Raw {
        match holder {
            Holder::Slot(slot) => self.slot(slot.0).raw(),
            Holder::Capture(index) if (index as usize) < crate::heap::INLINE_WORDS => {
                self.closure().inline_capture(index)
            }
            Holder::Capture(index) => self.closure().capture(index),
        }
    }
}
