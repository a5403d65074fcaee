//! Statements other than loops and declarations.

use swc_common::{Span, Spanned};
use swc_ecma_ast::{self as js, Decl, Ident, Pat, Stmt, VarDeclKind};

use super::build::known;
use super::hoisting::{bound_names, declarations, is_plain, unlabeled};
use super::patterns::Binds;
use super::{Lowered, Lowerer};
use crate::ast::{Kind, Label, NodeId, Slot, StringId, UnaryOperator};
use crate::scope::BindingKind;
use crate::syntax::start;

/// An `else if` chain longer than this becomes a flat list.
const MAX_NESTED_BRANCHES: usize = 64;

/// Where `break` and `continue` can go from here.
#[derive(Default)]
pub(super) struct Jumps {
    labels: Vec<NamedLabel>,
    /// For each open loop, the label around its body, if a `continue` has needed one.
    pub loops: Vec<Option<Label>>,
    switches: u32,
    label_count: u32,
}

struct NamedLabel {
    name: StringId,
    /// `None` until a `break` needs it.
    end: Option<Label>,
    /// Into [`Jumps::loops`], if it labels a loop.
    of_loop: Option<usize>,
}

impl Jumps {
    fn label_or_new(&mut self, label: Option<Label>) -> Label {
        label.unwrap_or_else(|| {
            self.label_count += 1;
            Label(self.label_count - 1)
        })
    }
}

impl Lowerer<'_> {
    /// The statements of a scope that has been instantiated. `is_top` for a function's own.
    pub(super) fn statement_list(&mut self, statements: &[Stmt], is_top: bool) -> Lowered<NodeId> {
        let using = self.using_declarations(statements).filter_map(|using| using.using()).max();
        self.disposing(using, |this| {
            let mut nodes = Vec::with_capacity(statements.len());
            for statement in statements {
                nodes.push(this.statement(statement, is_top)?);
            }
            Ok(this.block(&nodes))
        })
    }

    fn block_statement(&mut self, statements: &[Stmt]) -> Lowered<NodeId> {
        self.block_within(statements, self.scopes.depth() + 1)
    }

    /// A block whose names must be new to the scopes from `exclusive_from` inward.
    fn block_within(&mut self, statements: &[Stmt], exclusive_from: u32) -> Lowered<NodeId> {
        if declarations(statements).next().is_none() {
            return self.statement_list(statements, false);
        }
        self.open_scope();
        let mut nodes = Vec::new();
        self.instantiate_block(statements, exclusive_from, &mut nodes)?;
        nodes.push(self.statement_list(statements, false)?);
        Ok(self.close_scope(self.block(&nodes)))
    }

    /// The body of a loop, `if` or `with`, where no declaration may stand.
    pub(super) fn substatement(&mut self, statement: &Stmt) -> Lowered<NodeId> {
        if let Stmt::Decl(Decl::Fn(function)) = unlabeled(statement) {
            return self.misplaced_function(&function.function);
        }
        self.reject_lexical(statement)?;
        self.statement(statement, false)
    }

    fn misplaced_function<T>(&self, function: &js::Function) -> Lowered<T> {
        let message = if function.is_async {
            "Async functions can only be declared at the top level or inside a block."
        } else if function.is_generator {
            "Generators can only be declared at the top level or inside a block."
        } else if self.strict() {
            "In strict mode code, functions can only be declared at top level or inside a block."
        } else {
            "In non-strict mode code, functions can only be declared at top level, inside a block, or as the \
             body of an if statement."
        };
        self.error(function.span, message)
    }

    fn reject_lexical(&self, statement: &Stmt) -> Lowered<()> {
        let is_lexical = match statement {
            Stmt::Decl(Decl::Fn(function)) if self.strict() || !is_plain(&function.function) => {
                return self.misplaced_function(&function.function);
            }
            Stmt::Decl(Decl::Var(variables)) => variables.kind != VarDeclKind::Var,
            Stmt::Decl(declaration) => !declaration.is_fn_decl(),
            Stmt::Expr(js::ExprStmt { span, .. }) => {
                self.text(*span).starts_with("let") && self.text_after(start(*span) + 3).starts_with('[')
            }
            _ => false,
        };
        if is_lexical {
            return self
                .error(statement.span(), "Lexical declaration cannot appear in a single-statement context");
        }
        Ok(())
    }

    fn statement(&mut self, statement: &Stmt, is_top: bool) -> Lowered<NodeId> {
        match statement {
            // These do nothing where they stand.
            Stmt::Block(_) | Stmt::Empty(_) | Stmt::Decl(Decl::Fn(_)) => {
                self.bare_statement(statement, is_top)
            }
            _ => self.marked(statement.span(), |this| this.bare_statement(statement, is_top)),
        }
    }

    /// Marks what `lower` gives as a statement, if statements are marked.
    pub(super) fn marked(
        &mut self,
        span: Span,
        lower: impl FnOnce(&mut Self) -> Lowered<NodeId>,
    ) -> Lowered<NodeId> {
        let Some(point) = self.next_point else { return lower(self) };
        self.next_point = Some(point + 2);
        self.scopes.note_existing(self.function.id, point);
        let node = lower(self)?;
        self.scopes.note_existing(self.function.id, point + 1);
        Ok(self.block(&[
            self.node_at(start(span), Kind::Statement { point, end: crate::syntax::bytes(span).end }, &[]),
            node,
        ]))
    }

    fn bare_statement(&mut self, statement: &Stmt, is_top: bool) -> Lowered<NodeId> {
        self.nested(|this| {
            this.position = start(statement.span());
            let node = match statement {
                Stmt::Expr(statement) => return this.expression_statement(&statement.expr, is_top),
                Stmt::Decl(declaration) => return this.declaration(declaration, is_top),
                Stmt::Block(block) => return this.block_statement(&block.stmts),
                Stmt::Empty(_) | Stmt::Debugger(_) => return Ok(this.undefined()),
                Stmt::Return(statement) => return this.return_statement(statement),
                Stmt::Break(statement) => {
                    return this.break_statement(statement.label.as_ref(), statement.span);
                }
                Stmt::Continue(statement) => {
                    return this.continue_statement(statement.label.as_ref(), statement.span);
                }
                Stmt::Labeled(statement) => return this.labeled(statement),
                Stmt::Throw(statement) => {
                    let value = this.expression(&statement.arg)?;
                    return Ok(this.node(Kind::Throw, &[value]));
                }
                Stmt::If(statement) => this.if_statement(statement),
                Stmt::Switch(statement) => this.switch(statement),
                Stmt::Try(statement) => this.try_statement(statement),
                Stmt::With(statement) => this.with(statement),
                Stmt::While(statement) => this.while_loop(&statement.test, &statement.body, true),
                Stmt::DoWhile(statement) => this.while_loop(&statement.test, &statement.body, false),
                Stmt::For(statement) => this.for_loop(statement),
                Stmt::ForIn(statement) => {
                    this.for_in(this.head(&statement.left), &statement.right, &statement.body)
                }
                Stmt::ForOf(statement) => this.for_of(statement),
            };
            Ok(this.with_fresh_completion(node?))
        })
    }

    /// A compound statement's value is `undefined` unless something in it gives another.
    fn with_fresh_completion(&self, statement: NodeId) -> NodeId {
        match self.function.completion {
            Some(slot) => self.block(&[self.store(slot, self.undefined()), statement]),
            None => statement,
        }
    }

    fn expression_statement(&mut self, expression: &js::Expr, is_top: bool) -> Lowered<NodeId> {
        let value = match expression {
            js::Expr::Call(call) if is_top && call.callee.is_super_() => self.super_call(call, true)?,
            _ => self.expression(expression)?,
        };
        Ok(self.function.completion.map_or(value, |slot| self.store(slot, value)))
    }

    fn return_statement(&mut self, statement: &js::ReturnStmt) -> Lowered<NodeId> {
        if !self.function.allows_return {
            return self.error(statement.span, "Illegal return statement");
        }
        let mut value = self.undefined();
        if let Some(argument) = &statement.arg {
            value = self.expression(argument)?;
            if self.function.is_async && self.function.is_generator {
                value = self.awaited(value);
            }
        }
        let Some(returned) = self.function.returned else { return Ok(self.node(Kind::Return, &[value])) };
        let exit = self.function.jumps.label_or_new(self.function.exit);
        self.function.exit = Some(exit);
        Ok(self.block(&[self.store(returned, value), self.leaf(Kind::Jump(exit))]))
    }

    fn find_label(&self, label: &Ident) -> Lowered<usize> {
        let name = self.identifier(label)?;
        match self.function.jumps.labels.iter().rposition(|label| label.name == name) {
            Some(index) => Ok(index),
            None => self.error(label.span, format!("Undefined label '{}'", label.sym)),
        }
    }

    fn break_statement(&mut self, label: Option<&Ident>, span: Span) -> Lowered<NodeId> {
        let Some(label) = label else {
            if self.function.jumps.loops.is_empty() && self.function.jumps.switches == 0 {
                return self.error(span, "Illegal break statement");
            }
            return Ok(self.leaf(Kind::Break));
        };
        let index = self.find_label(label)?;
        let jumps = &mut self.function.jumps;
        let end = jumps.label_or_new(jumps.labels[index].end);
        jumps.labels[index].end = Some(end);
        Ok(self.leaf(Kind::Jump(end)))
    }

    fn continue_statement(&mut self, label: Option<&Ident>, span: Span) -> Lowered<NodeId> {
        let Some(innermost) = self.function.jumps.loops.len().checked_sub(1) else {
            return self.error(span, "Illegal continue statement: no surrounding iteration statement");
        };
        let Some(label) = label else { return Ok(self.leaf(Kind::Continue)) };
        let Some(index) = self.function.jumps.labels[self.find_label(label)?].of_loop else {
            let message =
                format!("Illegal continue statement: '{}' does not denote an iteration statement", label.sym);
            return self.error(label.span, message);
        };
        if index == innermost {
            return Ok(self.leaf(Kind::Continue));
        }
        let jumps = &mut self.function.jumps;
        let end = jumps.label_or_new(jumps.loops[index]);
        jumps.loops[index] = Some(end);
        Ok(self.leaf(Kind::Jump(end)))
    }

    pub(super) fn with_label(&self, label: Option<Label>, body: NodeId) -> NodeId {
        label.map_or(body, |label| self.node(Kind::Labeled(label), &[body]))
    }

    fn labeled(&mut self, statement: &js::LabeledStmt) -> Lowered<NodeId> {
        let name = self.identifier(&statement.label)?;
        if self.function.jumps.labels.iter().any(|label| label.name == name) {
            let message = format!("Label '{}' has already been declared", statement.label.sym);
            return self.error(statement.label.span, message);
        }
        self.reject_lexical(&statement.body)?;
        let is_loop = matches!(
            unlabeled(&statement.body),
            Stmt::While(_) | Stmt::DoWhile(_) | Stmt::For(_) | Stmt::ForIn(_) | Stmt::ForOf(_)
        );
        let jumps = &mut self.function.jumps;
        jumps.labels.push(NamedLabel { name, end: None, of_loop: is_loop.then_some(jumps.loops.len()) });
        let body = self.statement(&statement.body, false)?;
        let end = self.function.jumps.labels.pop().and_then(|label| label.end);
        Ok(self.with_label(end, body))
    }

    fn if_branch(&mut self, branch: &Stmt) -> Lowered<NodeId> {
        if let Stmt::Decl(Decl::Fn(_)) = branch {
            self.reject_lexical(branch)?;
            return self.block_statement(std::slice::from_ref(branch));
        }
        self.substatement(branch)
    }

    fn if_statement(&mut self, mut link: &js::IfStmt) -> Lowered<NodeId> {
        let mut branches = Vec::new();
        let otherwise = loop {
            branches.push((start(link.span), self.expression(&link.test)?, self.if_branch(&link.cons)?));
            match link.alt.as_deref() {
                Some(Stmt::If(next)) => link = next,
                Some(last) => break self.if_branch(last)?,
                None => break self.undefined(),
            }
        };
        if branches.len() <= MAX_NESTED_BRANCHES {
            let nest = |otherwise, (position, test, then)| {
                self.node_at(position, Kind::If, &[test, then, otherwise])
            };
            return Ok(branches.into_iter().rev().fold(otherwise, nest));
        }
        let end = self.function.jumps.label_or_new(None);
        let jump = self.leaf(Kind::Jump(end));
        let branches = branches.into_iter().map(|(position, test, then)| {
            self.node_at(position, Kind::If, &[test, self.block(&[then, jump]), self.undefined()])
        });
        Ok(self.with_label(Some(end), self.block(&branches.chain([otherwise]).collect::<Vec<_>>())))
    }

    fn switch(&mut self, switch: &js::SwitchStmt) -> Lowered<NodeId> {
        let mut value = self.expression(&switch.discriminant)?;
        let statements = switch.cases.iter().flat_map(|case| &case.cons);
        let has_scope = declarations(statements.clone()).next().is_some();
        let (mut before, mut inside) = (Vec::new(), Vec::new());
        if has_scope {
            value = self.hold(value, &mut before);
            self.open_scope();
            self.instantiate_block(statements, self.scopes.depth(), &mut inside)?;
        }
        self.function.jumps.switches += 1;
        let mut children = vec![value];
        let mut passed = 0;
        for case in &switch.cases {
            children.push(match &case.test {
                Some(test) => self.expression(test)?,
                None => self.leaf(Kind::Hole),
            });
            self.reject_using(&case.cons, "Using declarations are not allowed directly in a case clause")?;
            children.push(self.statement_list(&case.cons, false)?);
            // A later case can be entered without this one's declarations having run.
            while let Some(&binding) = self.scopes.current().get(passed)
                && has_scope
                && self.scopes[binding].initialized
            {
                self.scopes[binding].initialized = !self.scopes[binding].kind.has_dead_zone();
                passed += 1;
            }
        }
        self.function.jumps.switches -= 1;
        let node = self.node(Kind::Switch, &children);
        if !has_scope {
            return Ok(node);
        }
        let node = self.after(&mut inside, node);
        before.push(self.close_scope(node));
        Ok(self.block(&before))
    }

    fn try_statement(&mut self, statement: &js::TryStmt) -> Lowered<NodeId> {
        let mut node = self.block_statement(&statement.block.stmts)?;
        if let Some(handler) = &statement.handler {
            let thrown = self.new_temporary();
            let handler = self.catch_clause(handler, thrown)?;
            node = self.node(Kind::TryCatch(thrown), &[node, self.with_fresh_completion(handler)]);
        }
        let Some(finalizer) = &statement.finalizer else { return Ok(node) };
        // A finalizer's value counts only if it is left by a jump.
        let kept = self.function.completion.map(|completion| (completion, self.new_temporary()));
        let mut finalizer = self.block_statement(&finalizer.stmts)?;
        if let Some((completion, kept)) = kept {
            let keep = self.store(kept, self.temporary(completion));
            let restore = self.store(completion, self.temporary(kept));
            finalizer = self.block(&[keep, self.with_fresh_completion(finalizer), restore]);
        }
        Ok(self.node(Kind::TryFinally, &[node, finalizer]))
    }

    fn catch_clause(&mut self, clause: &js::CatchClause, thrown: Slot) -> Lowered<NodeId> {
        let Some(pattern) = &clause.param else { return self.block_statement(&clause.body.stmts) };
        self.open_scope();
        let depth = self.scopes.depth();
        let kind = if let Pat::Ident(_) = pattern { BindingKind::Caught } else { BindingKind::Let };
        let mut names = Vec::new();
        bound_names(pattern, &mut |name| names.push(name));
        names.into_iter().try_for_each(|name| self.declare_lexical(name, kind, depth).map(drop))?;
        let bind = self.bind(pattern, Binds::Lexical, self.temporary(thrown))?;
        let body = self.block_within(&clause.body.stmts, depth)?;
        Ok(self.close_scope(self.block(&[bind, body])))
    }

    fn with(&mut self, statement: &js::WithStmt) -> Lowered<NodeId> {
        if self.strict() {
            return self.error(statement.span, "Strict mode code may not include a with statement");
        }
        let mut before = Vec::new();
        let object = self.expression(&statement.obj)?;
        let object = self.hold(self.unary(UnaryOperator::ToObject, object), &mut before);
        self.open_scope();
        let binding = self.scopes.declare_object(known::WITH, true);
        let enter = self.initialize(binding, object);
        let body = self.substatement(&statement.body)?;
        before.push(self.close_scope(self.block(&[enter, body])));
        Ok(self.block(&before))
    }
}
