//! Functions: their parameters, their hidden variables and their frames.

use std::ops::Range;

use rustc_hash::FxHashSet;
use swc_common::{Span, Spanned};
use swc_ecma_ast::{self as js, Expr, Ident, Lit, ObjectPatProp, Pat, PropName, Stmt};

use super::build::known;
use super::classes::{CALLEE, Fields, THIS_IS_BOUND};
use super::hoisting::bound_names;
use super::modules::DEFAULT_BINDING;
use super::patterns::Binds;
use super::statements::Jumps;
use super::{Lowered, Lowerer};
use crate::ast::{
    Arguments, Function, FunctionId, FunctionKind, Kind, Label, NodeId, Slot, StringId, Suspension,
};
use crate::scope::{BindingId, BindingKind, Context, Home, Passed, VarScope};
use crate::syntax::{bytes, start};

#[derive(Clone, Copy)]
pub(super) enum Body<'s> {
    Statements(&'s [Stmt]),
    Expression(&'s Expr),
    StaticBlock(&'s [Stmt]),
    Fields(Fields<'s>),
    /// That of a derived class with no constructor.
    ForwardToSuper,
}

/// Any sort of function, as written.
pub(super) struct FunctionSyntax<'s> {
    pub kind: FunctionKind,
    pub is_async: bool,
    pub is_generator: bool,
    pub name: StringId,
    /// A function expression's name, which its body can use.
    pub own_name: Option<&'s Ident>,
    pub parameters: Vec<&'s Pat>,
    pub body: Body<'s>,
    pub source: Range<u32>,
    pub home: Home,
}

impl<'s> FunctionSyntax<'s> {
    /// A function with no name and no parameters.
    pub fn hidden(kind: FunctionKind, body: Body<'s>, source: Range<u32>) -> Self {
        FunctionSyntax {
            kind,
            is_async: false,
            is_generator: false,
            name: known::EMPTY,
            own_name: None,
            parameters: Vec::new(),
            body,
            source,
            home: Home::None,
        }
    }

    pub fn of(function: &'s js::Function, kind: FunctionKind, name: StringId) -> Self {
        let body = Body::Statements(function.body.as_ref().map_or(&[], |body| &body.stmts));
        FunctionSyntax {
            is_async: function.is_async,
            is_generator: function.is_generator,
            name,
            parameters: function.params.iter().map(|parameter| &parameter.pat).collect(),
            ..FunctionSyntax::hidden(kind, body, bytes(function.span))
        }
    }
}

/// The function being lowered.
pub(super) struct FunctionState {
    pub id: FunctionId,
    pub kind: FunctionKind,
    pub is_async: bool,
    pub is_generator: bool,
    pub reserves_await: bool,
    pub allows_return: bool,
    pub in_parameters: bool,
    pub context: Context,
    pub var_scope: VarScope,
    pub next_temporary: u32,
    pub temporaries_end: u32,
    pub jumps: Jumps,
    /// The value of a script or `eval` so far.
    pub completion: Option<Slot>,
    /// The list that `using` adds to here.
    pub resources: Option<Slot>,
    /// In a derived constructor that has a `return`: where it jumps.
    pub exit: Option<Label>,
    /// In a derived constructor: where a `return` leaves its value.
    pub returned: Option<Slot>,
    /// The offsets of the names of the functions in blocks that are also `var`s.
    pub block_functions: FxHashSet<u32>,
    pub this_properties: FxHashSet<StringId>,
}

impl Default for FunctionState {
    fn default() -> Self {
        FunctionState {
            id: FunctionId(0),
            kind: FunctionKind::TopLevel,
            is_async: false,
            is_generator: false,
            reserves_await: false,
            allows_return: false,
            in_parameters: false,
            context: Context::default(),
            var_scope: VarScope::Global,
            next_temporary: 1,
            temporaries_end: 1,
            jumps: Jumps::default(),
            completion: None,
            resources: None,
            exit: None,
            returned: None,
            block_functions: FxHashSet::default(),
            this_properties: FxHashSet::default(),
        }
    }
}

/// The bindings that a function has without declaring them.
#[derive(Default)]
struct Implicit {
    this: Option<BindingId>,
    new_target: Option<BindingId>,
    arguments: Option<BindingId>,
    /// Holds the function itself.
    callee: Option<BindingId>,
    rest: Option<BindingId>,
}

impl Lowerer<'_> {
    pub(super) fn use_strict(&self, statements: &[Stmt]) -> Option<Span> {
        let mut directives = statements.iter().map_while(|statement| match &*statement.as_expr()?.expr {
            Expr::Lit(Lit::Str(directive)) => Some(directive.span),
            _ => None,
        });
        directives.find(|&span| matches!(self.text(span), "'use strict'" | "\"use strict\""))
    }

    /// The `name` of a function that is bound to this identifier.
    pub(super) fn function_name(&self, name: &Ident) -> StringId {
        self.intern(if name.sym == DEFAULT_BINDING { "default" } else { &name.sym })
    }

    /// A function's own directive applies to its name too.
    pub(super) fn check_function_name(&mut self, name: &Ident, function: &js::Function) -> Lowered<()> {
        let was_strict = self.strict();
        self.function.context.strict |=
            function.body.as_ref().and_then(|b| self.use_strict(&b.stmts)).is_some();
        let result = self.target_identifier(name);
        self.function.context.strict = was_strict;
        result.map(drop)
    }

    pub(super) fn ordinary_function(
        &mut self,
        function: &js::Function,
        name: StringId,
        own_name: Option<&Ident>,
    ) -> Lowered<NodeId> {
        self.closure(FunctionSyntax {
            own_name,
            ..FunctionSyntax::of(function, FunctionKind::Ordinary, name)
        })
    }

    pub(super) fn arrow(&mut self, arrow: &js::ArrowExpr, name: StringId) -> Lowered<NodeId> {
        let body = match &*arrow.body {
            js::ArrowFunctionBody::FunctionBody(body) => Body::Statements(&body.stmts),
            js::ArrowFunctionBody::Expr(body) => Body::Expression(body),
        };
        self.closure(FunctionSyntax {
            is_async: arrow.is_async,
            name,
            parameters: arrow.params.iter().collect(),
            ..FunctionSyntax::hidden(FunctionKind::Arrow, body, bytes(arrow.span))
        })
    }

    pub(super) fn closure(&mut self, syntax: FunctionSyntax<'_>) -> Lowered<NodeId> {
        let position = syntax.source.start;
        let function = self.nested(|this| this.function(syntax))?;
        Ok(self.node_at(position, Kind::Closure(function), &[]))
    }

    /// Starts a function and opens its first scope. Gives back the function that it is in.
    pub(super) fn enter_function(
        &mut self,
        syntax: &FunctionSyntax<'_>,
        context: Context,
    ) -> Box<FunctionState> {
        let &FunctionSyntax { kind, is_async, is_generator, name, .. } = syntax;
        let id = self.scopes.add_function((kind != FunctionKind::TopLevel).then_some(self.function.id));
        let parameter_count = syntax.parameters.iter().filter(|pattern| !pattern.is_rest()).count() as u32;
        let required =
            syntax.parameters.iter().take_while(|pattern| !pattern.is_rest() && !pattern.is_assign());
        self.position = syntax.source.start;
        self.script.functions.push(Function {
            kind,
            is_async,
            is_generator,
            strict: context.strict,
            name,
            length: required.count() as u32,
            source: syntax.source.clone(),
            parameter_count,
            slot_count: 0,
            rest: None,
            arguments: None,
            new_target: None,
            captures: Vec::new(),
            variables: Vec::new(),
            scopes: Vec::new(),
            expected_properties: 0,
            body: self.undefined(),
        });
        self.scopes.open(id, true);
        let state = FunctionState {
            id,
            kind,
            is_async,
            is_generator,
            reserves_await: is_async || matches!(syntax.body, Body::StaticBlock(_)),
            context,
            var_scope: VarScope::Local { depth: self.scopes.depth() },
            next_temporary: 1 + parameter_count,
            temporaries_end: 1 + parameter_count,
            ..FunctionState::default()
        };
        std::mem::replace(&mut self.function, Box::new(state))
    }

    /// Finishes the current function, whose scopes are all closed.
    pub(super) fn leave_function(&mut self, body: NodeId, outer: Box<FunctionState>) -> Lowered<FunctionId> {
        let body = self.isolate_suspensions(body)?;
        let state = std::mem::replace(&mut self.function, outer);
        let function = &mut self.script.functions[state.id.index()];
        (function.scopes, function.slot_count) = self.scopes.lay_out(state.id, state.temporaries_end);
        function.body = body;
        function.expected_properties = state.this_properties.len() as u32;
        Ok(state.id)
    }

    /// <https://tc39.es/ecma262/#sec-functiondeclarationinstantiation>
    pub(super) fn function(&mut self, syntax: FunctionSyntax<'_>) -> Lowered<FunctionId> {
        let is_simple = syntax.parameters.iter().all(|pattern| pattern.is_ident());
        let context = self.context_for(&syntax, is_simple)?;
        let outer = self.enter_function(&syntax, context);
        self.function.allows_return = !matches!(syntax.body, Body::StaticBlock(_));
        let depth = self.scopes.depth();
        let mut implicit = self.declare_implicit(&syntax)?;
        let mut body = Vec::new();
        match syntax.kind {
            FunctionKind::BaseConstructor => {
                let this = self.this();
                body.push(self.initialize_fields(this));
            }
            FunctionKind::DerivedConstructor => self.function.returned = Some(self.new_temporary()),
            _ => {}
        }

        let has_expressions = !is_simple && syntax.parameters.iter().any(|pattern| has_expressions(pattern));
        if has_expressions {
            self.function.var_scope = VarScope::Parameters { depth };
        }
        self.provide_for_eval(&mut body);
        let parameters = self.parameters(&syntax, is_simple, &mut implicit, &mut body)?;
        if has_expressions {
            self.scopes.open(self.function.id, true);
            self.function.var_scope = VarScope::Local { depth: depth + 1 };
            let mut inner = Vec::new();
            self.provide_for_eval(&mut inner);
            self.function_body(&syntax, depth, &mut inner)?;
            body.push(self.close_scope(self.block(&inner)));
        } else {
            self.function_body(&syntax, depth, &mut body)?;
        }
        if let Some(this) = implicit.this.filter(|_| syntax.kind == FunctionKind::DerivedConstructor) {
            self.position = syntax.source.end.saturating_sub(1);
            body = self.end_derived_constructor(body, this);
        }

        let is_mapped = is_simple && !context.strict;
        let aliased = if is_mapped { self.alias_parameters(&implicit, parameters) } else { Vec::new() };
        let body = self.close_function_scope(&syntax, &implicit, body);
        let id = self.leave_function(body, outer)?;
        let slot = |binding: Option<BindingId>| self.scopes[binding?].slot;
        let mapped =
            is_mapped.then(|| aliased.into_iter().map(|binding| self.scopes[binding?].cell).collect());
        let function = &mut self.script.functions[id.index()];
        function.arguments = slot(implicit.arguments).map(|slot| Arguments { slot, mapped });
        function.new_target = slot(implicit.new_target);
        function.rest = slot(implicit.rest);
        Ok(id)
    }

    fn context_for(&self, syntax: &FunctionSyntax<'_>, is_simple: bool) -> Lowered<Context> {
        let directive = if let Body::Statements(body) = syntax.body { self.use_strict(body) } else { None };
        if let Some(span) = directive.filter(|_| !is_simple) {
            return self
                .error(span, "Illegal 'use strict' directive in function with non-simple parameter list");
        }
        let strict = self.strict() || directive.is_some();
        Ok(match syntax.kind {
            FunctionKind::Arrow => Context { strict, ..self.function.context },
            kind => Context {
                strict,
                home: syntax.home,
                allows_super_call: kind == FunctionKind::DerivedConstructor,
                in_initializer: matches!(syntax.body, Body::StaticBlock(_) | Body::Fields(_)),
            },
        })
    }

    fn declare_passed(&mut self, name: StringId, kind: BindingKind, passed: Passed) -> BindingId {
        let binding = self.scopes.declare(name, kind);
        self.scopes[binding].passed = passed;
        self.scopes[binding].initialized = true;
        binding
    }

    fn declare_implicit(&mut self, syntax: &FunctionSyntax<'_>) -> Lowered<Implicit> {
        let mut implicit = Implicit::default();
        if syntax.kind == FunctionKind::Arrow {
            return Ok(implicit);
        }
        if let Some(name) = syntax.own_name {
            let name = self.target_identifier(name)?;
            implicit.callee = Some(self.declare_passed(name, BindingKind::OwnName, Passed::No));
        }
        implicit.this = Some(if syntax.kind == FunctionKind::DerivedConstructor {
            implicit.callee = Some(self.declare_passed(self.intern(CALLEE), BindingKind::Hidden, Passed::No));
            self.scopes.declare(self.intern(THIS_IS_BOUND), BindingKind::Var);
            self.scopes.declare(known::THIS, BindingKind::Receiver)
        } else {
            self.declare_passed(known::THIS, BindingKind::Receiver, Passed::In(Slot(0)))
        });
        implicit.new_target =
            Some(self.declare_passed(known::NEW_TARGET, BindingKind::Receiver, Passed::OnRequest));
        implicit.arguments =
            Some(self.declare_passed(known::ARGUMENTS, BindingKind::Arguments, Passed::OnRequest));
        Ok(implicit)
    }

    /// Gives the scope just opened an object for the `var`s of sloppy `eval`s, if it has any.
    fn provide_for_eval(&mut self, out: &mut Vec<NodeId>) {
        let in_parameters = matches!(self.function.var_scope, VarScope::Parameters { .. });
        if self.foresight.eval_objects.contains(&(self.function.id, in_parameters)) {
            let binding = self.scopes.declare_object(known::EVAL_VARS, false);
            out.push(self.initialize(binding, self.leaf(Kind::NewBindings)));
        }
    }

    /// Declares and binds the parameters, and gives the bindings of all their names.
    fn parameters(
        &mut self,
        syntax: &FunctionSyntax<'_>,
        is_simple: bool,
        implicit: &mut Implicit,
        out: &mut Vec<NodeId>,
    ) -> Lowered<Vec<BindingId>> {
        let is_plain = matches!(syntax.kind, FunctionKind::Ordinary | FunctionKind::TopLevel);
        let may_repeat = is_plain && is_simple && !self.strict();
        let mut names = Vec::with_capacity(syntax.parameters.len());
        syntax.parameters.iter().for_each(|pattern| bound_names(pattern, &mut |name| names.push(name)));
        let mut bindings = Vec::with_capacity(names.len());
        for name in names {
            let id = self.target_identifier(name)?;
            let earlier = self.scopes.find_at(id, self.scopes.depth());
            if !may_repeat
                && earlier.is_some_and(|earlier| self.scopes[earlier].kind == BindingKind::Parameter)
            {
                return self.error(name.span, "Duplicate parameter name not allowed in this context");
            }
            bindings.push(self.declare_visible(id, BindingKind::Parameter));
        }
        if matches!(syntax.body, Body::ForwardToSuper) {
            implicit.rest =
                Some(self.declare_passed(self.intern("<rest>"), BindingKind::Hidden, Passed::OnRequest));
        }

        // No code runs before the leading plain names are bound, so they stay where they arrive.
        let is_name = |pattern: &Pat| pattern.as_rest().map_or(pattern, |rest| &rest.arg).is_ident();
        let leading = syntax.parameters.iter().take_while(|pattern| is_name(pattern)).count();
        self.function.in_parameters = true;
        for (index, &pattern) in syntax.parameters.iter().enumerate() {
            let slot = Slot(1 + index as u32);
            self.position = start(pattern.span());
            if index < leading {
                let binding = &mut self.scopes[bindings[index]];
                binding.initialized = true;
                binding.passed = if pattern.is_rest() { Passed::OnRequest } else { Passed::In(slot) };
                implicit.rest = pattern.is_rest().then_some(bindings[index]);
            } else if let Pat::Rest(rest) = pattern {
                let array =
                    self.declare_passed(self.intern("<rest>"), BindingKind::Hidden, Passed::OnRequest);
                implicit.rest = Some(array);
                let array = self.read(array);
                out.push(self.bind(&rest.arg, Binds::Lexical, array)?);
            } else {
                out.push(self.bind(pattern, Binds::Lexical, self.temporary(slot))?);
            }
        }
        self.function.in_parameters = false;
        Ok(bindings)
    }

    fn function_body(
        &mut self,
        syntax: &FunctionSyntax<'_>,
        first_depth: u32,
        out: &mut Vec<NodeId>,
    ) -> Lowered<()> {
        let node = match syntax.body {
            Body::Statements(statements) | Body::StaticBlock(statements) => {
                self.instantiate_body(statements, first_depth, out)?;
                if syntax.is_generator {
                    out.push(
                        self.nested(|this| Ok(this.suspend(Suspension::Start, this.undefined(), None).0))?,
                    );
                }
                self.statement_list(statements, true)?
            }
            Body::Expression(expression) => self.marked(expression.span(), |this| {
                let value = this.expression(expression)?;
                Ok(this.node_at(start(expression.span()), Kind::Return, &[value]))
            })?,
            Body::Fields(fields) => self.define_fields(fields)?,
            Body::ForwardToSuper => {
                let rest =
                    self.read(self.scopes.find(self.intern("<rest>")).expect("declared as a parameter"));
                self.construct_super(Kind::ConstructWithArray, &[rest], true)
            }
        };
        out.push(node);
        Ok(())
    }

    /// Makes cells of the parameters, if their tie to `arguments` could be seen. A parameter whose
    /// name comes again later is left out.
    fn alias_parameters(
        &mut self,
        implicit: &Implicit,
        parameters: Vec<BindingId>,
    ) -> Vec<Option<BindingId>> {
        let Some(arguments) = implicit.arguments.map(|id| &self.scopes[id]).filter(|b| b.is_used()) else {
            return Vec::new();
        };
        let is_changed = |&parameter: &BindingId| self.scopes[parameter].assigned;
        if arguments.escapes == 0 && !parameters.iter().any(is_changed) {
            return Vec::new();
        }
        let aliased = parameters.into_iter().map(|id| {
            self.scopes.find(self.scopes[id].name).filter(|&last| last == id)?;
            self.scopes[id].shared = true;
            self.scopes[id].assigned = true;
            Some(id)
        });
        aliased.collect()
    }

    /// Closes the first scope, and adds what the hidden variables that were used need.
    fn close_function_scope(
        &mut self,
        syntax: &FunctionSyntax<'_>,
        implicit: &Implicit,
        mut body: Vec<NodeId>,
    ) -> NodeId {
        let scope = self.scopes.close();
        self.position = syntax.source.start;
        if let Some(callee) = implicit.callee.filter(|&callee| self.scopes[callee].is_used()) {
            let id = self.scopes.variable(self.function.id, callee);
            body.insert(0, self.node(Kind::SetVariable { id, checked: false }, &[self.leaf(Kind::Callee)]));
        }
        let body = self.in_scope(scope, self.block(&body));
        let uses_this = implicit.this.is_some_and(|this| self.scopes[this].is_used());
        match syntax.kind {
            FunctionKind::BaseConstructor | FunctionKind::DerivedConstructor => {
                self.block(&[self.leaf(Kind::RequireNew), body])
            }
            _ if uses_this && !self.strict() => self.block(&[self.leaf(Kind::CoerceThis), body]),
            _ => body,
        }
    }
}

/// <https://tc39.es/ecma262/#sec-static-semantics-containsexpression>
fn has_expressions(pattern: &Pat) -> bool {
    let mut waiting = vec![pattern];
    while let Some(pattern) = waiting.pop() {
        match pattern {
            Pat::Assign(_) => return true,
            Pat::Rest(rest) => waiting.push(&rest.arg),
            Pat::Array(array) => waiting.extend(array.elems.iter().flatten()),
            Pat::Object(object) => {
                for property in &object.props {
                    match property {
                        ObjectPatProp::KeyValue(js::KeyValuePatProp {
                            key: PropName::Computed(_), ..
                        })
                        | ObjectPatProp::Assign(js::AssignPatProp { value: Some(_), .. }) => return true,
                        ObjectPatProp::KeyValue(property) => waiting.push(&property.value),
                        _ => {}
                    }
                }
            }
            _ => {}
        }
    }
    false
}
