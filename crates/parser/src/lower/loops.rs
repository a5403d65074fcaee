//! Loops.

use swc_common::{Span, Spanned};
use swc_ecma_ast::{self as js, BinaryOp, Expr, ForHead, Pat, Stmt, VarDeclOrExpr};

use super::declarations::{Keyword, Variables};
use super::patterns::Binds;
use super::{Lowered, Lowerer};
use crate::ast::{Kind, NodeId, Slot};
use crate::syntax::{bytes, start};

/// What stands before `in` or `of`.
#[derive(Clone, Copy)]
pub(super) enum Head<'s> {
    Declaration(Variables<'s>),
    Target(&'s Pat),
}

impl<'s> Head<'s> {
    fn variables(self) -> Option<Variables<'s>> {
        if let Head::Declaration(variables) = self { Some(variables) } else { None }
    }

    fn with_initializer(self) -> Option<Variables<'s>> {
        self.variables().filter(|head| head.declarators.iter().any(|declarator| declarator.init.is_some()))
    }

    fn span(self) -> Span {
        match self {
            Head::Declaration(variables) => variables.span,
            Head::Target(pattern) => pattern.span(),
        }
    }
}

impl Lowerer<'_> {
    fn loop_body(&mut self, body: &Stmt) -> Lowered<NodeId> {
        self.function.jumps.loops.push(None);
        let body = self.substatement(body)?;
        let end = self.function.jumps.loops.pop().flatten();
        Ok(self.with_label(end, body))
    }

    pub(super) fn while_loop(&mut self, test: &Expr, body: &Stmt, test_first: bool) -> Lowered<NodeId> {
        let children = [self.expression(test)?, self.loop_body(body)?, self.undefined()];
        Ok(self.node(Kind::Loop { test_first }, &children))
    }

    /// <https://tc39.es/ecma262/#sec-forbodyevaluation>
    pub(super) fn for_loop(&mut self, statement: &js::ForStmt) -> Lowered<NodeId> {
        let variables =
            statement.init.as_ref().and_then(VarDeclOrExpr::as_var_decl).map(|head| self.variables(head));
        // swc is told that `for (var a = 1 in b)` is `for (var a = 1; b;)`.
        if let (Some(head), Some(subject), None) = (variables, &statement.test, &statement.update)
            && self.text_after(bytes(head.span).end).starts_with("in")
        {
            return self.for_in(Head::Declaration(head), subject, &statement.body);
        }
        self.check_for_head(statement, variables)?;
        let lexical = variables.filter(|variables| variables.keyword != Keyword::Var);
        lexical.map_or(Ok(()), |head| self.open_head_scope(head))?;
        let mut scope = None;
        let node = self.disposing(variables.and_then(Variables::using), |this| {
            let mut first = match (&statement.init, variables) {
                (_, Some(variables)) => this.declare_variables(variables, false)?,
                (Some(VarDeclOrExpr::Expr(first)), _) => this.expression(first)?,
                _ => this.undefined(),
            };
            let test = match &statement.test {
                Some(test) => this.expression(test)?,
                None => this.boolean(true),
            };
            let body = this.loop_body(&statement.body)?;
            let mut update = this.expression_or_undefined(statement.update.as_deref())?;
            scope = lexical.map(|_| this.scopes.close());
            if let Some(scope) = scope.filter(|scope| scope.has_record)
                && lexical.is_some_and(|head| head.keyword == Keyword::Let)
            {
                let renew = this.leaf(Kind::RenewScope(scope.id));
                (first, update) = (this.block(&[first, renew]), this.block(&[renew, update]));
            }
            Ok(this.block(&[first, this.node(Kind::Loop { test_first: true }, &[test, body, update])]))
        })?;
        Ok(scope.map_or(node, |scope| self.in_scope(scope, node)))
    }

    /// swc lets the second semicolon be left out, and allows `in` before the first.
    fn check_for_head(&self, statement: &js::ForStmt, variables: Option<Variables<'_>>) -> Lowered<()> {
        if let Some(end) = statement.test.as_ref().map(|test| bytes(test.span()).end)
            && !self.text_after(end).starts_with([';', '<', '-'])
        {
            return self.unexpected(end);
        }
        for declarator in variables.map_or(&[][..], |variables| variables.declarators) {
            if let Some(Expr::Bin(js::BinExpr { op: BinaryOp::In, .. })) = declarator.init.as_deref() {
                return self
                    .error(declarator.span, "for-in loop variable declaration may not have an initializer.");
            }
        }
        Ok(())
    }

    pub(super) fn head<'s>(&self, head: &'s ForHead) -> Head<'s> {
        match head {
            ForHead::VarDecl(variables) => Head::Declaration(self.variables(variables)),
            ForHead::UsingDecl(using) => Head::Declaration(Variables::from(&**using)),
            ForHead::Pat(pattern) => Head::Target(pattern),
        }
    }

    /// What a loop goes over, evaluated with the loop's own names in their dead zone.
    fn loop_subject(&mut self, head: Head<'_>, subject: &Expr) -> Lowered<NodeId> {
        let Some(head) = head.variables().filter(|head| head.keyword != Keyword::Var) else {
            return self.expression(subject);
        };
        self.open_head_scope(head)?;
        let value = self.expression(subject)?;
        Ok(self.close_scope(value))
    }

    /// One turn of a `for`-`in` or `for`-`of`, whose value is in a temporary.
    fn loop_turn(&mut self, head: Head<'_>, value: Slot, body: &Stmt) -> Lowered<NodeId> {
        let variables = head.variables();
        let (pattern, binds) = match (head, variables) {
            (Head::Target(pattern), _) => (pattern, Binds::Assignment),
            (_, Some(Variables { declarators: [only], keyword: Keyword::Var, .. })) => {
                (&only.name, Binds::Var { is_top: false })
            }
            (_, Some(variables @ Variables { declarators: [only], .. })) => {
                self.open_head_scope(variables)?;
                (&only.name, Binds::Lexical)
            }
            _ => {
                return self
                    .error(head.span(), "Invalid left-hand side in for loop: Must have a single binding.");
            }
        };
        let using = variables.and_then(Variables::using);
        let turn = self.disposing(using, |this| {
            let mut value = this.temporary(value);
            if let Some(is_async) = using {
                value = this.add_resource(value, is_async, head.span())?;
            }
            let nodes = [this.bind_head(pattern, binds, value)?, this.loop_body(body)?];
            Ok(this.block(&nodes))
        })?;
        Ok(if binds == Binds::Lexical { self.close_scope(turn) } else { turn })
    }

    pub(super) fn for_in(&mut self, head: Head<'_>, subject: &Expr, body: &Stmt) -> Lowered<NodeId> {
        let first = match head.with_initializer() {
            None => self.undefined(),
            Some(head)
                if head.keyword == Keyword::Var && head.declarators[0].name.is_ident() && !self.strict() =>
            {
                self.declare_variables(head, false)?
            }
            Some(head) => {
                return self
                    .error(head.span, "for-in loop variable declaration may not have an initializer.");
            }
        };
        let subject = self.loop_subject(head, subject)?;
        let (iterator, into) = (self.new_iterator(), self.new_temporary());
        let turn = self.loop_turn(head, into, body)?;
        let turns = self.repeat_while(self.leaf(Kind::StepKeys { iterator, into }), turn);
        Ok(self.block(&[first, self.node(Kind::OpenKeys(iterator), &[subject]), turns]))
    }

    pub(super) fn for_of(&mut self, statement: &js::ForOfStmt) -> Lowered<NodeId> {
        let js::ForOfStmt { span, is_await, left, right: subject, body } = statement;
        let head = self.head(left);
        if head.with_initializer().is_some() {
            return self.error(head.span(), "for-of loop variable declaration may not have an initializer.");
        }
        if left.is_pat()
            && let Some(rest) = self.text(head.span()).strip_prefix("let")
            && !rest.starts_with(|next| js::Ident::is_valid_continue(next) || next == '\\')
        {
            return self.error(head.span(), "The left-hand side of a for-of loop may not be 'let'.");
        }
        let iterable = self.loop_subject(head, subject)?;
        self.position = start(subject.span());
        if *is_await {
            self.allow_await(*span)?;
            return self.for_await(iterable, |this, value| this.loop_turn(head, value, body));
        }
        let (iterator, into) = (self.new_iterator(), self.new_temporary());
        let turn = self.loop_turn(head, into, body)?;
        let turns = self.repeat_while(self.leaf(Kind::StepIterator { iterator, into }), turn);
        let open = self.node(Kind::OpenIterator(iterator), &[iterable]);
        Ok(self.block(&[open, self.node(Kind::Closing(iterator), &[turns])]))
    }
}
