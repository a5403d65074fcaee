//! swc's tree to the resolved AST, in one walk that also finds the early errors.
//!
//! What must stay true:
//! - Code is lowered in the order that it runs, since [`crate::scope`] infers from that order what
//!   is initialised.
//! - Temporaries form a stack, and an expression or statement frees its own once it is lowered. So
//!   a temporary that must outlive a subexpression is taken before that subexpression is lowered.
//! - Every recursion passes through [`Lowerer::check_stack`]; chains are followed in loops.

mod build;
mod chains;
mod classes;
mod declarations;
mod expressions;
mod functions;
mod generators;
mod hoisting;
mod literals;
mod loops;
mod modules;
mod names;
mod patterns;
mod private_names;
mod statements;
mod suspension;
mod targets;

use std::cell::RefCell;

use rustc_hash::FxHashSet;
use swc_common::{Span, Spanned};
use swc_ecma_ast::{self as js, Decl, Expr, ModuleItem, Stmt};

use build::{Strings, Tree, known};
use functions::{Body, FunctionState, FunctionSyntax};

use crate::ast::{FunctionId, FunctionKind, Kind, Script, Suspension};
use crate::scope::{BindingKind, Context, Scopes, VarScope};
use crate::syntax::{bytes, start, unexpected};
use crate::{Goal, Options, ParseError, ParseErrorKind, Source, stack_address};

type Lowered<T> = Result<T, Box<ParseError>>;

/// Rare needs that show only after the code that must provide for them has been lowered. A walk
/// that adds to these is thrown away, and the next one knows.
#[derive(Default)]
struct Foresight {
    /// The functions in which a sloppy `eval` may declare variables, and whether it does so from
    /// among the parameters.
    eval_objects: FxHashSet<(FunctionId, bool)>,
    /// The offsets of the object literals whose methods may use `super`.
    home_objects: FxHashSet<u32>,
}

impl Foresight {
    fn len(&self) -> usize {
        self.eval_objects.len() + self.home_objects.len()
    }
}

struct Lowerer<'a> {
    source: &'a Source,
    goal: Goal<'a>,
    stack_limit: usize,
    /// The next of [`Variable::points`](crate::ast::Variable::points), if statements are marked.
    next_point: Option<u32>,
    foresight: &'a mut Foresight,
    /// All but the nodes and strings, which are apart so that they can be added through `&self`.
    script: Script,
    tree: RefCell<Tree>,
    strings: RefCell<Strings>,
    scopes: Scopes,
    function: Box<FunctionState>,
    /// The position that new nodes get.
    position: u32,
}

pub(crate) fn lower(
    items: &mut Vec<ModuleItem>,
    source: &Source,
    goal: Goal<'_>,
    options: Options,
) -> Lowered<Script> {
    let (statements, links) = modules::separate(std::mem::take(items));
    let mut foresight = Foresight::default();
    let result = loop {
        let known = foresight.len();
        let mut lowerer = Lowerer {
            source,
            goal,
            stack_limit: options.stack_limit,
            next_point: options.marks_statements.then_some(0),
            foresight: &mut foresight,
            script: Script::default(),
            tree: RefCell::new(Tree::new(source.text.len())),
            strings: RefCell::new(Strings::new()),
            scopes: Scopes::default(),
            function: Box::default(),
            position: 0,
        };
        match lowerer.top_level(&statements, &links) {
            Ok(()) if lowerer.foresight.len() > known => {}
            result => break result.map(|()| lowerer.finish()),
        }
    };
    // Only the caller knows how much stack these take to drop.
    items.extend(statements.into_iter().map(ModuleItem::Stmt));
    items.extend(links.clauses.into_iter().map(ModuleItem::ModuleDecl));
    result
}

impl Lowerer<'_> {
    fn finish(self) -> Script {
        let Tree { nodes, children } = self.tree.into_inner();
        let mut script = Script { nodes, children, strings: self.strings.into_inner().list, ..self.script };
        self.scopes.link(&mut script);
        script
    }

    fn top_level(&mut self, statements: &[Stmt], links: &modules::Links) -> Lowered<()> {
        let whole = 0..self.source.text.len() as u32;
        let mut syntax = FunctionSyntax::hidden(FunctionKind::TopLevel, Body::Statements(statements), whole);
        if let Goal::FunctionBody(names) = self.goal {
            let parameters: Vec<_> = names.iter().map(|&name| js::Pat::Ident(name.into())).collect();
            syntax.parameters = parameters.iter().collect();
            return self.function(syntax).map(drop);
        }
        let (mut context, mut var_scope) = (Context::default(), VarScope::Global);
        if let Goal::DirectEval(site) = self.goal {
            let as_object =
                |name| matches!(name, known::WITH | known::EVAL_VARS).then_some(name == known::WITH);
            self.scopes.reopen(site, |name| self.strings.borrow_mut().intern_units(name), as_object);
            (context, var_scope) = (site.context, site.var_scope);
        }
        let is_module = matches!(self.goal, Goal::Module);
        let is_eval = matches!(self.goal, Goal::DirectEval(_) | Goal::IndirectEval);
        context.strict |= is_module || self.use_strict(statements).is_some();
        let outer = self.enter_function(&syntax, context);
        let depth = self.scopes.depth();
        let has_own_vars = is_module || (is_eval && context.strict);
        self.function.var_scope = if has_own_vars { VarScope::Local { depth } } else { var_scope };
        self.script.globals.configurable = is_eval;

        let mut body = Vec::new();
        if let Goal::DynamicFunction { body_start } = self.goal {
            let function = self.dynamic_function(statements, body_start)?;
            let closure = self.ordinary_function(function, self.intern("anonymous"), None)?;
            body.push(self.node(Kind::Return, &[closure]));
        } else if is_module {
            self.scopes.declare(known::THIS, BindingKind::Var);
            self.link_imports(links)?;
            self.instantiate_body(statements, depth, &mut body)?;
            body.push(self.suspend(Suspension::Start, self.undefined(), None).0);
            body.push(self.statement_list(statements, true)?);
        } else {
            let completion = self.new_temporary();
            self.function.completion = Some(completion);
            self.instantiate_body(statements, depth, &mut body)?;
            self.reject_using(statements, "Using declarations are not allowed at the top level of a script")?;
            body.push(self.statement_list(statements, true)?);
            body.push(self.node(Kind::Return, &[self.temporary(completion)]));
        }
        let exports = if is_module { self.link_exports(links)? } else { Vec::new() };
        let scope = self.scopes.close();
        if let Some(module) = &mut self.script.module {
            let cell = |binding| self.scopes[binding].cell.expect("exports are shared");
            module.local_exports = exports.into_iter().map(|(name, binding)| (name, cell(binding))).collect();
        }
        let body = self.node(Kind::Scope(scope.id), &[self.block(&body)]);
        self.leave_function(body, outer).map(drop)
    }

    fn dynamic_function<'s>(&self, statements: &'s [Stmt], body_start: u32) -> Lowered<&'s js::Function> {
        let function = match statements {
            [Stmt::Decl(Decl::Fn(declaration))] => Some(&*declaration.function),
            [Stmt::Expr(statement)] => unparenthesized(&statement.expr).as_fn_expr().map(|e| &*e.function),
            _ => None,
        };
        match function {
            Some(function) if function.body.as_ref().map(|body| start(body.span)) == Some(body_start) => {
                Ok(function)
            }
            Some(function) => self.error(function.span, "Arg string terminates parameters early"),
            None => self.error(statements.last().span(), "Function body ends early"),
        }
    }

    fn strict(&self) -> bool {
        self.function.context.strict
    }

    fn text(&self, span: Span) -> &str {
        let range = bytes(span);
        &self.source.text[range.start as usize..range.end as usize]
    }

    /// The source from the first token at or after an offset.
    fn text_after(&self, offset: u32) -> &str {
        &self.source.text[crate::text::skip_trivia(&self.source.text, offset) as usize..]
    }

    fn check_stack(&self) -> Lowered<()> {
        if stack_address() < self.stack_limit {
            Err(ParseError::too_deep(self.position).into())
        } else {
            Ok(())
        }
    }

    #[cold]
    fn error<T>(&self, span: Span, message: impl Into<String>) -> Lowered<T> {
        Err(ParseError { kind: ParseErrorKind::Invalid, message: message.into(), span: bytes(span) }.into())
    }

    #[cold]
    fn needs_module<T>(&self, span: Span, message: &str) -> Lowered<T> {
        Err(ParseError { kind: ParseErrorKind::ModuleSyntax, message: message.into(), span: bytes(span) }
            .into())
    }

    /// Rejects the first token at or after an offset.
    #[cold]
    fn unexpected<T>(&self, offset: u32) -> Lowered<T> {
        Err(unexpected(&self.source.text, offset).into())
    }
}

fn unparenthesized(mut expression: &Expr) -> &Expr {
    while let Expr::Paren(inner) = expression {
        expression = &inner.expr;
    }
    expression
}
