//! Chains of property reads and calls, optional or not, and `new` and `delete`.

use swc_common::Spanned;
use swc_ecma_ast::{self as js, Expr, ExprOrSpread, ImportPhase, MemberProp, OptChainBase};

use super::build::known;
use super::{Lowered, Lowerer, unparenthesized};
use crate::ast::{ErrorClass, Kind, LogicalOperator, NodeId, Slot};
use crate::syntax::{bytes, start};

/// How many links of a chain may nest before a temporary takes the value so far.
pub(super) const MAX_CHAIN: usize = 32;

#[derive(Clone, Copy)]
enum Step<'s> {
    Member(&'s MemberProp),
    Call(&'s [ExprOrSpread]),
    Tag(&'s js::Tpl),
}

#[derive(Clone, Copy)]
struct Link<'s> {
    step: Step<'s>,
    /// Follows a `?.`.
    is_optional: bool,
    /// What it applies to.
    subject: &'s Expr,
}

impl<'s> Link<'s> {
    fn last_of(expression: &'s Expr) -> Option<Link<'s>> {
        let (step, subject, is_optional) = match expression {
            Expr::Member(member) => (Step::Member(&member.prop), &member.obj, false),
            Expr::Call(call) => (Step::Call(&call.args), call.callee.as_expr()?, false),
            Expr::TaggedTpl(tagged) => (Step::Tag(&tagged.tpl), &tagged.tag, false),
            Expr::OptChain(chain) => match &*chain.base {
                OptChainBase::Member(member) => (Step::Member(&member.prop), &member.obj, chain.optional),
                OptChainBase::Call(call) => (Step::Call(&call.args), &call.callee, chain.optional),
            },
            _ => return None,
        };
        Some(Link { step, is_optional, subject })
    }

    fn calls(&self) -> bool {
        !matches!(self.step, Step::Member(_))
    }

    /// Whether it is a call that a `CallMethod` can make.
    fn is_plain_call(&self) -> bool {
        match self.step {
            Step::Member(_) => false,
            Step::Call(arguments) => !self.is_optional && !has_spread(arguments),
            Step::Tag(_) => true,
        }
    }

    fn is_member(&self, name: &str) -> bool {
        matches!(self.step, Step::Member(MemberProp::Ident(property)) if property.sym == name)
    }
}

/// What a call of the value would get as `this`.
#[derive(Clone, Copy)]
enum Receiver {
    None,
    /// The value is a `Get` or `GetKeyed`, and this is its object.
    Object,
    /// To be read after the value.
    Node(NodeId),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    Value,
    Callee,
    Delete,
}

fn has_spread(arguments: &[ExprOrSpread]) -> bool {
    arguments.iter().any(|argument| argument.spread.is_some())
}

/// Whether a `?.` could skip the end of this expression.
pub(super) fn is_optional_chain(expression: &Expr) -> bool {
    std::iter::successors(Link::last_of(expression), |link| Link::last_of(link.subject))
        .any(|link| link.is_optional)
}

impl Lowerer<'_> {
    pub(super) fn chain(&mut self, expression: &Expr) -> Lowered<NodeId> {
        match expression {
            Expr::Call(call @ js::CallExpr { callee: js::Callee::Super(_), .. }) => {
                self.super_call(call, false)
            }
            Expr::Call(call @ js::CallExpr { callee: js::Callee::Import(import), .. }) => {
                self.import_call(call, import)
            }
            _ => Ok(self.follow(expression, Purpose::Value)?.0),
        }
    }

    /// Lowers a chain. It becomes `guard || guard || ... ? undefined : rest`, with one guard for
    /// each `?.`.
    fn follow(&mut self, expression: &Expr, purpose: Purpose) -> Lowered<(NodeId, Receiver)> {
        self.check_stack()?;
        let mut links = Vec::new();
        let mut base = expression;
        while let Some(link) = Link::last_of(base) {
            links.push(link);
            base = link.subject;
        }
        links.reverse();
        let (mut value, mut receiver) = match links.first() {
            Some(first) if first.calls() => self.callee(base)?,
            _ => (self.expression(base)?, Receiver::None),
        };
        let (mut guards, mut before) = (Vec::new(), Vec::new());
        let (mut value_slot, mut this_slot): (Option<Slot>, Option<Slot>) = (None, None);
        let mut depth = 0;
        for (index, link) in links.iter().enumerate() {
            depth += 1;
            if link.is_optional || (depth > MAX_CHAIN && matches!(receiver, Receiver::None)) {
                let slot = *value_slot.get_or_insert_with(|| self.new_temporary());
                let store = self.store(slot, value);
                match link.is_optional {
                    true => guards.push(self.after(&mut before, self.is_nullish(store))),
                    false => before.push(store),
                }
                (value, depth) = (self.temporary(slot), 0);
            }
            let next = links.get(index + 1);
            let Step::Member(property) = link.step else {
                if matches!(link.step, Step::Tag(_)) && !guards.is_empty() {
                    return self.error(expression.span(), "Invalid tagged template on optional chain");
                }
                (value, receiver) = (self.call(link, value, receiver)?, Receiver::None);
                continue;
            };
            if next.is_none() && purpose == Purpose::Delete {
                value = self.delete_member(value, property)?;
                continue;
            }
            let is_called = next.map_or(purpose == Purpose::Callee, Link::calls);
            receiver = Receiver::None;
            if next.is_some_and(Link::is_plain_call) && !property.is_private_name() {
                receiver = Receiver::Object;
            } else if is_called {
                let slot = *this_slot.get_or_insert_with(|| self.new_temporary());
                (value, receiver) = (self.store(slot, value), Receiver::Node(self.temporary(slot)));
            } else if index == 0 && (property.is_computed() || link.is_member("length")) {
                self.note_harmless_use(base);
            }
            let access = self.member_access(value, property, None)?;
            value = self.read_access(access);
        }
        if purpose == Purpose::Delete && links.last().is_none_or(Link::calls) {
            value = self.sequence(&[value, self.boolean(true)]);
        }
        value = self.after(&mut before, value);
        let skipped = match guards[..] {
            [] => return Ok((value, receiver)),
            [only] => only,
            _ => self.node(Kind::Logical(LogicalOperator::Or), &guards),
        };
        let default = if purpose == Purpose::Delete { self.boolean(true) } else { self.undefined() };
        Ok((self.branch(skipped, default, value), receiver))
    }

    /// Takes back the escape that reading `arguments` counted, if that is the expression.
    fn note_harmless_use(&mut self, expression: &Expr) {
        if expression.is_ident_ref_to("arguments")
            && let Some(binding) = self.scopes.find(known::ARGUMENTS)
        {
            self.scopes[binding].escapes = self.scopes[binding].escapes.saturating_sub(1);
        }
    }

    /// The start of a chain whose first link is a call. Its temporaries stay taken.
    fn callee(&mut self, expression: &Expr) -> Lowered<(NodeId, Receiver)> {
        let mut before = Vec::new();
        let (value, this) = match unparenthesized(expression) {
            Expr::Ident(name) => {
                let name = self.resolve(name, &mut before)?;
                (self.read_name(name, false), self.this_for_name(name))
            }
            Expr::SuperProp(property) => (self.super_value(property)?, Some(self.this())),
            inner @ (Expr::Member(_) | Expr::OptChain(_)) => return self.follow(inner, Purpose::Callee),
            inner => (self.expression(inner)?, None),
        };
        Ok((self.after(&mut before, value), this.map_or(Receiver::None, Receiver::Node)))
    }

    fn call(&mut self, link: &Link<'_>, callee: NodeId, receiver: Receiver) -> Lowered<NodeId> {
        let previous = Link::last_of(link.subject);
        let position = match (previous.map(|previous| previous.step), link.subject) {
            (Some(Step::Member(name @ (MemberProp::Ident(_) | MemberProp::PrivateName(_)))), _) => {
                start(name.span())
            }
            (_, Expr::SuperProp(property)) => start(property.prop.span()),
            (_, Expr::Ident(name)) => start(name.span),
            (_, subject) => self.operator_after(subject),
        };
        let (kind, this) = match receiver {
            Receiver::None => (Kind::Call, None),
            Receiver::Object => (Kind::CallMethod, None),
            Receiver::Node(this) => (Kind::CallWithThis, Some(this)),
        };
        let mut children = Vec::with_capacity(6);
        children.push(callee);
        children.extend(this);
        match link.step {
            Step::Member(_) => {}
            Step::Tag(template) => {
                children.push(self.template_object(template));
                for expression in &template.exprs {
                    children.push(self.expression(expression)?);
                }
            }
            Step::Call(arguments) => {
                let is_eval = !link.is_optional && unparenthesized(link.subject).is_ident_ref_to("eval");
                if is_eval || has_spread(arguments) {
                    let array = self.array(arguments.iter().map(Some))?;
                    let kind = if is_eval { Kind::Eval(self.eval_site()) } else { Kind::Apply };
                    return Ok(self.node_at(
                        position,
                        kind,
                        &[callee, this.unwrap_or(self.undefined()), array],
                    ));
                }
                self.arguments(arguments, &mut children)?;
                if let [_, list] = arguments
                    && previous.is_some_and(|previous| previous.is_member("apply"))
                {
                    self.note_harmless_use(&list.expr);
                }
            }
        }
        Ok(self.node_at(position, kind, &children))
    }

    /// Adds the arguments to `children`: each one, or one array if there is a spread. Says which.
    pub(super) fn arguments(
        &mut self,
        arguments: &[ExprOrSpread],
        children: &mut Vec<NodeId>,
    ) -> Lowered<bool> {
        if has_spread(arguments) {
            children.push(self.array(arguments.iter().map(Some))?);
            return Ok(true);
        }
        for argument in arguments {
            children.push(self.expression(&argument.expr)?);
        }
        Ok(false)
    }

    pub(super) fn new_expression(&mut self, new: &js::NewExpr) -> Lowered<NodeId> {
        let mut base = &*new.callee;
        while let Some(link) = Link::last_of(base) {
            base = link.subject;
        }
        if let Expr::Call(call) = base {
            let keyword = if call.callee.is_import() { "import" } else { "super" };
            return self.error(call.span, format!("Cannot use new with {keyword}"));
        }
        let arguments = new.args.as_deref().unwrap_or_default();
        let mut children = vec![self.expression(&new.callee)?];
        if has_spread(arguments) {
            let slot = self.new_temporary();
            children = vec![self.store(slot, children[0]), self.temporary(slot)];
        }
        let kind =
            if self.arguments(arguments, &mut children)? { Kind::ConstructWithArray } else { Kind::New };
        Ok(self.node(kind, &children))
    }

    fn import_call(&mut self, call: &js::CallExpr, import: &js::Import) -> Lowered<NodeId> {
        if import.phase != ImportPhase::Evaluation {
            return self.error(import.span, "import.defer and import.source are not supported");
        }
        if let Some(spread) = call.args.iter().find_map(|argument| argument.spread) {
            return self.unexpected(start(spread));
        }
        if !(1..=2).contains(&call.args.len()) {
            return self.error(call.span, "import() requires a specifier");
        }
        let specifier = self.expression(&call.args[0].expr)?;
        let options = self.expression_or_undefined(call.args.get(1).map(|options| &*options.expr))?;
        Ok(self.node(Kind::Import, &[specifier, options]))
    }

    pub(super) fn delete(&mut self, operand: &Expr) -> Lowered<NodeId> {
        match operand {
            Expr::Ident(name) => self.delete_name(name),
            Expr::SuperProp(property) => {
                self.home_object(property.span)?;
                let this = self.this();
                let key = self.expression_or_undefined(property.prop.as_computed().map(|key| &*key.expr))?;
                Ok(self.sequence(&[
                    this,
                    key,
                    self.throw_error(ErrorClass::Reference, "Unsupported reference to 'super'"),
                ]))
            }
            _ => Ok(self.follow(operand, Purpose::Delete)?.0),
        }
    }

    fn delete_member(&mut self, object: NodeId, property: &MemberProp) -> Lowered<NodeId> {
        let key = match property {
            MemberProp::Ident(name) => self.string(self.intern(&name.sym)),
            MemberProp::Computed(key) => self.expression(&key.expr)?,
            MemberProp::PrivateName(name) => {
                return self.error(name.span, "Private fields can not be deleted");
            }
        };
        Ok(self.node_at(bytes(property.span()).start, Kind::Delete { strict: self.strict() }, &[object, key]))
    }
}
