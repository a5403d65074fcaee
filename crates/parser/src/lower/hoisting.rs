//! Finds what statements declare, without lowering them.

use rustc_hash::FxHashSet;
use swc_ecma_ast::{
    self as js, Decl, ForHead, Ident, ObjectPatProp, Pat, Stmt, VarDeclKind, VarDeclOrExpr, VarDeclarator,
};

use super::{Lowered, Lowerer};

/// Calls `visit` with each name that a pattern binds, in order.
pub(super) fn bound_names<'s>(pattern: &'s Pat, visit: &mut impl FnMut(&'s Ident)) {
    enum Part<'s> {
        Pattern(&'s Pat),
        Name(&'s Ident),
    }
    let mut waiting = Vec::new();
    let mut next = Some(Part::Pattern(pattern));
    while let Some(part) = next.take().or_else(|| waiting.pop()) {
        match part {
            Part::Name(name) => visit(name),
            Part::Pattern(Pat::Ident(name)) => visit(name),
            Part::Pattern(Pat::Assign(pattern)) => next = Some(Part::Pattern(&pattern.left)),
            Part::Pattern(Pat::Rest(rest)) => next = Some(Part::Pattern(&rest.arg)),
            Part::Pattern(Pat::Array(array)) => {
                waiting.extend(array.elems.iter().rev().flatten().map(Part::Pattern))
            }
            Part::Pattern(Pat::Object(object)) => {
                waiting.extend(object.props.iter().rev().map(|property| match property {
                    ObjectPatProp::KeyValue(property) => Part::Pattern(&property.value),
                    ObjectPatProp::Assign(property) => Part::Name(&property.key),
                    ObjectPatProp::Rest(rest) => Part::Pattern(&rest.arg),
                }));
            }
            Part::Pattern(Pat::Expr(_) | Pat::Invalid(_)) => {}
        }
    }
}

pub(super) fn declarator_names<'s>(declarators: &'s [VarDeclarator], visit: &mut impl FnMut(&'s Ident)) {
    declarators.iter().for_each(|declarator| bound_names(&declarator.name, visit));
}

pub(super) fn declared_names<'s>(declaration: &'s Decl, visit: &mut impl FnMut(&'s Ident)) {
    match declaration {
        Decl::Class(class) => visit(&class.ident),
        Decl::Fn(function) => visit(&function.ident),
        Decl::Var(variables) => declarator_names(&variables.decls, visit),
        Decl::Using(using) => declarator_names(&using.decls, visit),
        _ => {}
    }
}

pub(super) fn unlabeled(mut statement: &Stmt) -> &Stmt {
    while let Stmt::Labeled(labeled) = statement {
        statement = &labeled.body;
    }
    statement
}

/// The declarations, other than `var`s, that stand directly in a list of statements.
pub(super) fn declarations<'s>(
    statements: impl IntoIterator<Item = &'s Stmt>,
) -> impl Iterator<Item = &'s Decl> {
    statements.into_iter().filter_map(|statement| match unlabeled(statement) {
        Stmt::Decl(Decl::Var(variables)) if variables.kind == VarDeclKind::Var => None,
        statement => statement.as_decl(),
    })
}

pub(super) fn is_plain(function: &js::Function) -> bool {
    !function.is_async && !function.is_generator
}

/// What rises from a body's statements to its top.
#[derive(Default)]
pub(super) struct Hoisted<'s> {
    pub variables: Vec<&'s Ident>,
    /// Sloppy functions in blocks, which no lexical declaration on the way up stops.
    /// <https://tc39.es/ecma262/#sec-block-level-function-declarations-web-legacy-compatibility-semantics>
    pub block_functions: Vec<&'s Ident>,
}

impl<'s> Hoisted<'s> {
    /// Stops the block functions from `first` on that have one of the names that `names` lists.
    fn stop(&mut self, first: usize, names: impl FnOnce(&mut dyn FnMut(&'s Ident))) {
        if self.block_functions.len() > first {
            let mut taken = FxHashSet::default();
            names(&mut |name| _ = taken.insert(&name.sym));
            self.block_functions.extract_if(first.., |name| taken.contains(&name.sym)).for_each(drop);
        }
    }
}

impl Lowerer<'_> {
    pub(super) fn hoisted<'s>(&self, statements: &'s [Stmt]) -> Lowered<Hoisted<'s>> {
        let mut hoisted = Hoisted::default();
        statements.iter().try_for_each(|statement| self.scan(statement, &mut hoisted))?;
        hoisted.stop(0, |mut visit| {
            let lexical = declarations(statements).filter(|declaration| !declaration.is_fn_decl());
            lexical.for_each(|declaration| declared_names(declaration, &mut visit));
        });
        Ok(hoisted)
    }

    fn scan_block<'s>(
        &self,
        statements: impl IntoIterator<Item = &'s Stmt> + Clone,
        hoisted: &mut Hoisted<'s>,
    ) -> Lowered<()> {
        let first = hoisted.block_functions.len();
        statements.clone().into_iter().try_for_each(|statement| self.scan(statement, hoisted))?;
        if !self.strict() {
            hoisted.stop(first, |mut visit| {
                declarations(statements.clone())
                    .for_each(|declaration| declared_names(declaration, &mut visit));
            });
            let functions = declarations(statements).filter_map(Decl::as_fn_decl);
            hoisted.block_functions.extend(functions.filter(|f| is_plain(&f.function)).map(|f| &f.ident));
        }
        Ok(())
    }

    fn scan_loop<'s>(
        &self,
        head: Option<&'s js::VarDecl>,
        body: &'s Stmt,
        hoisted: &mut Hoisted<'s>,
    ) -> Lowered<()> {
        let first = hoisted.block_functions.len();
        if let Some(head) = head.filter(|head| head.kind == VarDeclKind::Var) {
            declarator_names(&head.decls, &mut |name| hoisted.variables.push(name));
        }
        self.scan(body, hoisted)?;
        if let Some(head) = head.filter(|head| head.kind != VarDeclKind::Var) {
            hoisted.stop(first, |mut visit| declarator_names(&head.decls, &mut visit));
        }
        Ok(())
    }

    fn scan<'s>(&self, statement: &'s Stmt, hoisted: &mut Hoisted<'s>) -> Lowered<()> {
        self.check_stack()?;
        let first = hoisted.block_functions.len();
        match statement {
            Stmt::Decl(Decl::Var(variables)) if variables.kind == VarDeclKind::Var => {
                declarator_names(&variables.decls, &mut |name| hoisted.variables.push(name));
            }
            Stmt::Block(block) => self.scan_block(&block.stmts, hoisted)?,
            Stmt::If(_) => {
                // A function that is a whole branch counts as being in a block.
                let mut rest = Some(statement);
                while let Some(Stmt::If(link)) = rest {
                    self.scan_block([&*link.cons], hoisted)?;
                    rest = link.alt.as_deref();
                }
                self.scan_block(rest, hoisted)?;
            }
            Stmt::Switch(switch) => {
                self.scan_block(switch.cases.iter().flat_map(|case| &case.cons), hoisted)?
            }
            Stmt::Try(statement) => {
                if let Some(handler) = &statement.handler {
                    self.scan_block(&handler.body.stmts, hoisted)?;
                    if let Some(pattern) = handler.param.as_ref().filter(|pattern| !pattern.is_ident()) {
                        hoisted.stop(first, |mut visit| bound_names(pattern, &mut visit));
                    }
                }
                for block in [&statement.block].into_iter().chain(&statement.finalizer) {
                    self.scan_block(&block.stmts, hoisted)?;
                }
            }
            Stmt::For(js::ForStmt { init: Some(VarDeclOrExpr::VarDecl(head)), body, .. }) => {
                self.scan_loop(Some(head), body, hoisted)?;
            }
            Stmt::ForIn(js::ForInStmt { left, body, .. }) | Stmt::ForOf(js::ForOfStmt { left, body, .. }) => {
                self.scan_loop(left.as_var_decl().map(|head| &**head), body, hoisted)?;
                if let ForHead::UsingDecl(using) = left {
                    hoisted.stop(first, |mut visit| declarator_names(&using.decls, &mut visit));
                }
            }
            Stmt::For(js::ForStmt { body, .. })
            | Stmt::While(js::WhileStmt { body, .. })
            | Stmt::DoWhile(js::DoWhileStmt { body, .. })
            | Stmt::With(js::WithStmt { body, .. })
            | Stmt::Labeled(js::LabeledStmt { body, .. }) => self.scan(body, hoisted)?,
            _ => {}
        }
        Ok(())
    }
}
