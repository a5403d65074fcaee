//! The dispatch on expressions, and the operators.

use swc_common::Spanned;
use swc_ecma_ast::{self as js, BinaryOp, Expr, MetaPropKind, UnaryOp};

use super::build::known;
use super::chains::MAX_CHAIN;
use super::{Lowered, Lowerer, unparenthesized};
use crate::Goal;
use crate::ast::{BinaryOperator, Kind, LogicalOperator, Member, NodeId, StringId, UnaryOperator};
use crate::syntax::{bytes, start};
use crate::text::skip_trivia;

/// The name that an anonymous function or class takes from where it stands.
#[derive(Clone, Copy)]
pub(super) enum Naming {
    Static(StringId),
    /// A computed key, which can be read again.
    Computed(NodeId),
}

impl Naming {
    pub const NONE: Naming = Naming::Static(known::EMPTY);

    pub fn known_name(self) -> StringId {
        if let Naming::Static(name) = self { name } else { known::EMPTY }
    }
}

pub(super) enum Operator {
    Binary(BinaryOperator),
    Logical(LogicalOperator),
}

impl From<BinaryOp> for Operator {
    fn from(operator: BinaryOp) -> Operator {
        use BinaryOperator::*;
        Operator::Binary(match operator {
            BinaryOp::LogicalOr => return Operator::Logical(LogicalOperator::Or),
            BinaryOp::LogicalAnd => return Operator::Logical(LogicalOperator::And),
            BinaryOp::NullishCoalescing => return Operator::Logical(LogicalOperator::Coalesce),
            BinaryOp::EqEq => Equal,
            BinaryOp::NotEq => NotEqual,
            BinaryOp::EqEqEq => StrictEqual,
            BinaryOp::NotEqEq => StrictNotEqual,
            BinaryOp::Lt => Less,
            BinaryOp::LtEq => LessOrEqual,
            BinaryOp::Gt => Greater,
            BinaryOp::GtEq => GreaterOrEqual,
            BinaryOp::LShift => ShiftLeft,
            BinaryOp::RShift => ShiftRight,
            BinaryOp::ZeroFillRShift => ShiftRightUnsigned,
            BinaryOp::Add => Add,
            BinaryOp::Sub => Subtract,
            BinaryOp::Mul => Multiply,
            BinaryOp::Div => Divide,
            BinaryOp::Mod => Remainder,
            BinaryOp::BitOr => BitOr,
            BinaryOp::BitXor => BitXor,
            BinaryOp::BitAnd => BitAnd,
            BinaryOp::In => In,
            BinaryOp::InstanceOf => InstanceOf,
            BinaryOp::Exp => Exponent,
        })
    }
}

/// <https://tc39.es/ecma262/#sec-isanonymousfunctiondefinition>
pub(super) fn is_anonymous_function(expression: &Expr) -> bool {
    matches!(
        unparenthesized(expression),
        Expr::Arrow(_)
            | Expr::Fn(js::FnExpr { ident: None, .. })
            | Expr::Class(js::ClassExpr { ident: None, .. })
    )
}

impl Lowerer<'_> {
    pub(super) fn expression(&mut self, expression: &Expr) -> Lowered<NodeId> {
        self.named(expression, Naming::NONE)
    }

    pub(super) fn expression_or_undefined(&mut self, expression: Option<&Expr>) -> Lowered<NodeId> {
        expression.map_or(Ok(self.undefined()), |expression| self.expression(expression))
    }

    /// An expression, which takes the name if it is an anonymous function or class.
    pub(super) fn named(&mut self, expression: &Expr, naming: Naming) -> Lowered<NodeId> {
        self.nested(|this| {
            let expression = unparenthesized(expression);
            this.position = start(expression.span());
            match expression {
                Expr::Ident(name) => this.name_value(name, false),
                Expr::Lit(literal) => this.literal(literal),
                Expr::This(_) => Ok(this.this()),
                Expr::Member(_) | Expr::Call(_) | Expr::OptChain(_) | Expr::TaggedTpl(_) => {
                    this.chain(expression)
                }
                Expr::SuperProp(property) => this.super_value(property),
                Expr::New(new) => this.new_expression(new),
                Expr::Bin(binary) => this.binary(binary),
                Expr::Unary(unary) => this.unary_expression(unary),
                Expr::Update(update) => this.update(update),
                Expr::Assign(assignment) => this.assignment(assignment),
                Expr::Cond(js::CondExpr { test, cons, alt, .. }) => {
                    let children = [this.expression(test)?, this.expression(cons)?, this.expression(alt)?];
                    Ok(this.node(Kind::If, &children))
                }
                Expr::Seq(list) => {
                    let nodes =
                        list.exprs.iter().map(|item| this.expression(item)).collect::<Lowered<Vec<_>>>()?;
                    Ok(this.sequence(&nodes))
                }
                Expr::Array(array) => this.array(array.elems.iter().map(Option::as_ref)),
                Expr::Object(object) => this.object(object),
                Expr::Tpl(template) => this.template(template),
                Expr::Fn(js::FnExpr { ident: Some(name), function }) => {
                    this.ordinary_function(function, this.intern(&name.sym), Some(name))
                }
                Expr::Fn(js::FnExpr { function, .. }) => {
                    let closure = this.ordinary_function(function, naming.known_name(), None)?;
                    Ok(this.name_late(closure, naming, Member::Value))
                }
                Expr::Arrow(arrow) => {
                    let closure = this.arrow(arrow, naming.known_name())?;
                    Ok(this.name_late(closure, naming, Member::Value))
                }
                Expr::Class(class) => this.class(&class.class, class.ident.as_ref(), naming),
                Expr::Await(expression) => this.await_expression(expression),
                Expr::Yield(expression) => this.yield_expression(expression),
                Expr::MetaProp(property) => this.meta_property(property),
                _ => this.unexpected(this.position),
            }
        })
    }

    pub(super) fn name_late(&self, closure: NodeId, naming: Naming, member: Member) -> NodeId {
        match naming {
            Naming::Static(_) => closure,
            Naming::Computed(key) => self.node(Kind::NameFunction(member), &[closure, key]),
        }
    }

    fn meta_property(&mut self, property: &js::MetaPropExpr) -> Lowered<NodeId> {
        match (property.kind, self.goal) {
            _ if self.text(property.span).contains("\\u") => {
                self.error(property.span, "Keyword must not contain escaped characters")
            }
            (MetaPropKind::NewTarget, _) => self.new_target(property.span),
            (MetaPropKind::ImportMeta, Goal::Module) => Ok(self.leaf(Kind::ImportMeta)),
            (MetaPropKind::ImportMeta, _) => {
                self.needs_module(property.span, "Cannot use 'import.meta' outside a module")
            }
        }
    }

    /// The offset of the operator that follows something.
    pub(super) fn operator_after(&self, operand: &impl Spanned) -> u32 {
        skip_trivia(&self.source.text, bytes(operand.span()).end)
    }

    fn binary(&mut self, outermost: &js::BinExpr) -> Lowered<NodeId> {
        let mut outer_links = Vec::new();
        let mut first = outermost;
        while let Expr::Bin(inner) = &*first.left {
            outer_links.push(std::mem::replace(&mut first, inner));
        }
        let cut = (outer_links.len() >= MAX_CHAIN).then(|| self.new_temporary());
        let mut links = std::iter::once(first).chain(outer_links.into_iter().rev()).peekable();
        let mut value = match &*first.left {
            Expr::PrivateName(name) if first.op == BinaryOp::In => {
                links.next();
                self.private_in(name, &first.right)?
            }
            Expr::Arrow(arrow) => return self.unexpected(bytes(arrow.span).end),
            left => self.expression(left)?,
        };
        let mut before = Vec::new();
        let mut depth = 0;
        while let Some(link) = links.next() {
            depth += 1;
            if let Some(slot) = cut.filter(|_| depth % MAX_CHAIN == 0) {
                before.push(self.store(slot, value));
                value = self.temporary(slot);
            }
            let position = self.operator_after(&link.left);
            value = match link.op.into() {
                Operator::Binary(operator) => {
                    let right = self.expression(&link.right)?;
                    self.node_at(position, Kind::Binary(operator), &[value, right])
                }
                Operator::Logical(operator) => {
                    let mut operands = vec![value, self.expression(&link.right)?];
                    while let Some(next) = links.next_if(|next| next.op == link.op) {
                        operands.push(self.expression(&next.right)?);
                    }
                    self.node_at(position, Kind::Logical(operator), &operands)
                }
            };
        }
        Ok(self.after(&mut before, value))
    }

    fn unary_expression(&mut self, unary: &js::UnaryExpr) -> Lowered<NodeId> {
        let position = self.position;
        let operand = match (unary.op, unparenthesized(&unary.arg)) {
            (UnaryOp::Delete, operand) => return self.delete(operand),
            (UnaryOp::TypeOf, Expr::Ident(name)) => self.name_value(name, true)?,
            (_, operand) => self.expression(operand)?,
        };
        self.position = position;
        Ok(match (unary.op, self.kind(operand)) {
            (UnaryOp::Minus, Kind::Number(number)) => self.number(-number),
            (UnaryOp::Bang, Kind::Number(number)) => self.boolean(number == 0.0 || number.is_nan()),
            (UnaryOp::Void, Kind::Number(_)) => self.undefined(),
            (UnaryOp::Void | UnaryOp::Delete, _) => self.sequence(&[operand, self.undefined()]),
            (UnaryOp::Minus, _) => self.unary(UnaryOperator::Negate, operand),
            (UnaryOp::Plus, _) => self.unary(UnaryOperator::ToNumber, operand),
            (UnaryOp::Bang, _) => self.unary(UnaryOperator::Not, operand),
            (UnaryOp::Tilde, _) => self.unary(UnaryOperator::BitNot, operand),
            (UnaryOp::TypeOf, _) => self.unary(UnaryOperator::TypeOf, operand),
        })
    }
}
