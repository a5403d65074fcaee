//! Declaring names on entry to a scope, and running the declarations when they are reached.

use rustc_hash::FxHashSet;
use swc_common::{Span, Spanned};
use swc_ecma_ast::{self as js, Decl, Ident, Pat, Stmt, VarDeclKind, VarDeclarator};

use super::build::known;
use super::expressions::Naming;
use super::hoisting::{declarations, declarator_names, declared_names, is_plain};
use super::patterns::Binds;
use super::{Lowered, Lowerer};
use crate::Goal;
use crate::ast::{Kind, NodeId, StringId};
use crate::scope::{BindingId, BindingKind, VarScope};
use crate::syntax::start;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Keyword {
    Var,
    Let,
    Const,
    Using { is_async: bool },
}

/// A declaration of variables, with any keyword.
#[derive(Clone, Copy)]
pub(super) struct Variables<'s> {
    pub keyword: Keyword,
    pub declarators: &'s [VarDeclarator],
    pub span: Span,
}

impl<'s> From<&'s js::UsingDecl> for Variables<'s> {
    fn from(using: &'s js::UsingDecl) -> Self {
        Variables {
            keyword: Keyword::Using { is_async: using.is_await },
            declarators: &using.decls,
            span: using.span,
        }
    }
}

impl Variables<'_> {
    /// For a `using` declaration, whether it has `await`.
    pub fn using(self) -> Option<bool> {
        if let Keyword::Using { is_async } = self.keyword { Some(is_async) } else { None }
    }
}

impl Lowerer<'_> {
    pub(super) fn variables<'s>(&self, declaration: &'s js::VarDecl) -> Variables<'s> {
        let keyword = match declaration.kind {
            VarDeclKind::Var => Keyword::Var,
            VarDeclKind::Let => Keyword::Let,
            // swc is told that `using` and `await using` are `const`.
            VarDeclKind::Const => match self.text(declaration.span).as_bytes().first() {
                Some(b'u') => Keyword::Using { is_async: false },
                Some(b'a') => Keyword::Using { is_async: true },
                _ => Keyword::Const,
            },
        };
        Variables { keyword, declarators: &declaration.decls, span: declaration.span }
    }

    pub(super) fn as_variables<'s>(&self, declaration: &'s Decl) -> Option<Variables<'s>> {
        match declaration {
            Decl::Var(variables) => Some(self.variables(variables)),
            Decl::Using(using) => Some(Variables::from(&**using)),
            _ => None,
        }
    }

    pub(super) fn using_declarations<'s>(
        &self,
        statements: &'s [Stmt],
    ) -> impl Iterator<Item = Variables<'s>> {
        let variables = statements.iter().filter_map(|statement| self.as_variables(statement.as_decl()?));
        variables.filter(|variables| variables.using().is_some())
    }

    pub(super) fn reject_using(&self, statements: &[Stmt], message: &str) -> Lowered<()> {
        self.using_declarations(statements).next().map_or(Ok(()), |using| self.error(using.span, message))
    }

    pub(super) fn redeclared<T>(&self, name: &Ident) -> Lowered<T> {
        self.error(name.span, format!("Identifier '{}' has already been declared", name.sym))
    }

    /// Declares a name that no scope from `exclusive_from` inward may have already.
    pub(super) fn declare_lexical(
        &mut self,
        name: &Ident,
        kind: BindingKind,
        exclusive_from: u32,
    ) -> Lowered<BindingId> {
        let id = self.target_identifier(name)?;
        if name.sym == "let" && matches!(kind, BindingKind::Let | BindingKind::Const | BindingKind::Global) {
            return self.error(name.span, "let is disallowed as a lexically bound name");
        }
        if let Some(other) = self.scopes.find(id).filter(|&other| self.scopes[other].depth >= exclusive_from)
        {
            match self.scopes[other].kind {
                BindingKind::OwnName | BindingKind::Arguments => {}
                same @ BindingKind::BlockFunction { may_repeat: true } if same == kind => return Ok(other),
                _ => return self.redeclared(name),
            }
        }
        Ok(self.declare_visible(id, kind))
    }

    /// Declares a name of the program's, which an observer can see even if it is never used.
    pub(super) fn declare_visible(&mut self, name: StringId, kind: BindingKind) -> BindingId {
        let binding = self.scopes.declare(name, kind);
        if kind != BindingKind::Global {
            self.scopes.variable(self.function.id, binding);
        }
        binding
    }

    /// Opens a scope for the lexical declaration at the head of a loop.
    pub(super) fn open_head_scope(&mut self, head: Variables<'_>) -> Lowered<()> {
        self.open_scope();
        let kind = if head.keyword == Keyword::Let { BindingKind::Let } else { BindingKind::Const };
        let mut names = Vec::new();
        declarator_names(head.declarators, &mut |name| names.push(name));
        names.into_iter().try_for_each(|name| self.declare_lexical(name, kind, self.scopes.depth()).map(drop))
    }

    fn declare_lexicals(&mut self, declaration: &Decl, exclusive_from: u32) -> Lowered<()> {
        let is_global = matches!(self.goal, Goal::Script | Goal::Interactive) && self.scopes.depth() == 0;
        let is_const =
            self.as_variables(declaration).is_some_and(|variables| variables.keyword != Keyword::Let);
        let kind = match declaration {
            Decl::Fn(declaration) => {
                BindingKind::BlockFunction { may_repeat: !self.strict() && is_plain(&declaration.function) }
            }
            _ if is_global => BindingKind::Global,
            _ if is_const => BindingKind::Const,
            _ => BindingKind::Let,
        };
        let mut result = Ok(());
        declared_names(declaration, &mut |name| {
            if result.is_ok() {
                result = self.declare_lexical(name, kind, exclusive_from).map(|binding| {
                    let global = is_global.then_some((self.scopes[binding].name, is_const));
                    self.script.globals.lexicals.extend(global);
                });
            }
        });
        result
    }

    /// <https://tc39.es/ecma262/#sec-blockdeclarationinstantiation>
    pub(super) fn instantiate_block<'s>(
        &mut self,
        statements: impl IntoIterator<Item = &'s Stmt> + Clone,
        exclusive_from: u32,
        out: &mut Vec<NodeId>,
    ) -> Lowered<()> {
        for declaration in declarations(statements.clone()) {
            self.declare_lexicals(declaration, exclusive_from)?;
        }
        for declaration in declarations(statements).filter_map(Decl::as_fn_decl) {
            let closure = self.declared_function(declaration)?;
            let binding = self.scopes.find(self.intern(&declaration.ident.sym)).expect("just declared");
            out.push(self.initialize(binding, closure));
        }
        Ok(())
    }

    fn declared_function(&mut self, declaration: &js::FnDecl) -> Lowered<NodeId> {
        self.position = start(declaration.function.span);
        self.check_function_name(&declaration.ident, &declaration.function)?;
        self.ordinary_function(&declaration.function, self.function_name(&declaration.ident), None)
    }

    /// Declares all that the top of a function, script, module or `eval` does, and makes its
    /// functions. Its lexical names must be new to the scopes from `exclusive_from` inward.
    pub(super) fn instantiate_body(
        &mut self,
        statements: &[Stmt],
        exclusive_from: u32,
        out: &mut Vec<NodeId>,
    ) -> Lowered<()> {
        let hoisted = self.hoisted(statements)?;
        if matches!(self.goal, Goal::Module) && self.scopes.depth() == 0 {
            for name in hoisted.variables {
                self.declare_var(self.identifier(name)?, BindingKind::Var, out);
            }
            return self.instantiate_block(statements, exclusive_from, out);
        }
        let functions = || declarations(statements).filter_map(Decl::as_fn_decl);
        let mut seen = FxHashSet::default();
        let is_global = self.function.var_scope == VarScope::Global;
        for function in functions() {
            let name = self.target_identifier(&function.ident)?;
            self.declare_var(name, BindingKind::Function, out);
            self.script.globals.functions.extend((is_global && seen.insert(name)).then_some(name));
        }
        for name in hoisted.variables {
            let name = self.identifier(name)?;
            self.declare_var(name, BindingKind::Var, out);
            self.script.globals.variables.extend((is_global && seen.insert(name)).then_some(name));
        }
        seen.clear();
        for function in hoisted.block_functions {
            let name = self.identifier(function)?;
            let is_parameter = |binding: BindingId| {
                let binding = &self.scopes[binding];
                matches!(binding.kind, BindingKind::Parameter | BindingKind::Arguments)
                    && binding.function == Some(self.function.id)
            };
            if !self.scopes.all_named(name).any(is_parameter) && !self.stops_var(name) {
                self.function.block_functions.insert(start(function.span));
                self.declare_var(name, BindingKind::Var, out);
                self.script.globals.block_functions.extend((is_global && seen.insert(name)).then_some(name));
            }
        }
        for declaration in declarations(statements).filter(|declaration| !declaration.is_fn_decl()) {
            self.declare_lexicals(declaration, exclusive_from)?;
        }
        for function in functions() {
            let name = self.check_var(&function.ident)?;
            let closure = self.declared_function(function)?;
            out.push(match self.scopes.find_at(name, self.scopes.depth()) {
                Some(binding) => self.initialize(binding, closure),
                None => self.write_var(name, closure, Kind::InitializeGlobalFunction(name)),
            });
        }
        Ok(())
    }

    fn declare_var(&mut self, name: StringId, kind: BindingKind, out: &mut Vec<NodeId>) {
        let depth = self.function.var_scope.depth();
        if self.function.var_scope == VarScope::Global || self.scopes.find_at(name, depth).is_some() {
            return;
        }
        if depth < self.scopes.depth() {
            let variables = self.eval_variables();
            let has = self.node(Kind::HasBinding { name, is_with: false }, &[variables]);
            out.push(self.unless(has, self.define(variables, self.string(name), self.undefined())));
            return;
        }
        // When parameters have a scope of their own, a `var` starts with its namesake's value.
        let parameter = self.scopes.find(name).filter(|&outer| {
            let outer = &self.scopes[outer];
            outer.function == Some(self.function.id) && outer.kind != BindingKind::OwnName
        });
        let binding = self.declare_visible(name, kind);
        if let Some(parameter) = parameter.filter(|_| kind == BindingKind::Var) {
            let value = self.read(parameter);
            out.push(self.write(binding, value));
        }
    }

    /// The object that holds the `var`s of the sloppy `eval` being lowered.
    fn eval_variables(&mut self) -> NodeId {
        let object = self.scopes.object_at(self.function.var_scope.depth());
        self.read(object.expect("a function with a sloppy eval has one"))
    }

    /// Assigns to a name where `var`s are, past whatever hides it. `global` does so for a global.
    fn write_var(&mut self, name: StringId, value: NodeId, global: Kind) -> NodeId {
        if self.function.var_scope == VarScope::Global {
            return self.node(global, &[value]);
        }
        if let Some(binding) = self.scopes.find_at(name, self.function.var_scope.depth()) {
            return self.write(binding, value);
        }
        let variables = self.eval_variables();
        self.node(Kind::SetBinding { name, strict: false }, &[variables, value])
    }

    /// Whether a `var` here would clash with a declaration between here and where it goes.
    fn stops_var(&self, name: StringId) -> bool {
        let var_scope = self.function.var_scope;
        let bindings = self.scopes.all_named(name).map(|binding| &self.scopes[binding]);
        bindings.take_while(|binding| binding.depth >= var_scope.depth()).any(|binding| match binding.kind {
            BindingKind::Parameter | BindingKind::Arguments => {
                matches!(var_scope, VarScope::Parameters { .. })
            }
            kind => kind.is_lexical(),
        })
    }

    pub(super) fn check_var(&self, name: &Ident) -> Lowered<StringId> {
        let id = self.target_identifier(name)?;
        if self.stops_var(id) { self.redeclared(name) } else { Ok(id) }
    }

    /// `is_top` if it stands directly in a function's body, and so runs once, before all after it.
    pub(super) fn declaration(&mut self, declaration: &Decl, is_top: bool) -> Lowered<NodeId> {
        match declaration {
            Decl::Fn(function) if self.function.block_functions.contains(&start(function.ident.span)) => {
                let name = self.intern(&function.ident.sym);
                let value = self.read(self.scopes.find(name).expect("declared with its block"));
                Ok(self.write_var(name, value, Kind::HoistGlobalFunction(name)))
            }
            Decl::Fn(_) => Ok(self.undefined()),
            Decl::Class(class) => {
                let value = self.class(&class.class, Some(&class.ident), Naming::Static(known::EMPTY))?;
                let binding =
                    self.scopes.find(self.intern(&class.ident.sym)).expect("declared with its block");
                Ok(self.initialize(binding, value))
            }
            _ => match self.as_variables(declaration) {
                Some(variables) => self.declare_variables(variables, is_top),
                None => self.unexpected(start(declaration.span())),
            },
        }
    }

    pub(super) fn declare_variables(&mut self, variables: Variables<'_>, is_top: bool) -> Lowered<NodeId> {
        let binds = match variables.keyword {
            Keyword::Var => Binds::Var { is_top },
            _ => Binds::Lexical,
        };
        let mut out = Vec::with_capacity(variables.declarators.len());
        for declarator in variables.declarators {
            self.position = start(declarator.span);
            out.push(self.nested(|this| match (&declarator.name, &declarator.init, variables.keyword) {
                (Pat::Ident(name), Some(value), Keyword::Using { is_async }) => {
                    let value = this.named(value, Naming::Static(this.intern(&name.sym)))?;
                    let resource = this.add_resource(value, is_async, variables.span)?;
                    this.bind(&declarator.name, binds, resource)
                }
                (pattern, Some(_), Keyword::Using { .. }) => this.unexpected(start(pattern.span())),
                (pattern, Some(value), _) => this.bind_expression(pattern, binds, value),
                (Pat::Ident(name), None, Keyword::Var) => this.check_var(name).map(|_| this.undefined()),
                (Pat::Ident(_), None, Keyword::Let) => this.bind(&declarator.name, binds, this.undefined()),
                (Pat::Ident(_), None, _) => {
                    this.error(declarator.span, "Missing initializer in const declaration")
                }
                (_, None, _) => {
                    this.error(declarator.span, "Missing initializer in destructuring declaration")
                }
            })?);
        }
        Ok(self.block(&out))
    }
}
