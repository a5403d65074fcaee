//! Destructuring, in declarations, parameters and assignments.

use swc_common::Spanned;
use swc_ecma_ast::{self as js, Expr, Ident, ObjectPatProp, Pat};

use super::expressions::Naming;
use super::targets::Target;
use super::{Lowered, Lowerer};
use crate::ast::{Kind, NodeId, UnaryOperator};
use crate::syntax::{bytes, start};

const INVALID_TARGET: &str = "Invalid destructuring assignment target";

/// What a pattern does to the names in it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Binds {
    Assignment,
    /// `is_top` if the declaration stands directly in a function's body.
    Var {
        is_top: bool,
    },
    /// Initialises bindings of the innermost scope.
    Lexical,
}

impl Lowerer<'_> {
    /// Binds a pattern to `source`, which is evaluated after the operands of a target such as
    /// `a[b]`, and so may use only temporaries that are still taken.
    pub(super) fn bind(&mut self, pattern: &Pat, binds: Binds, source: NodeId) -> Lowered<NodeId> {
        self.nested(|this| match pattern {
            Pat::Assign(pattern) => this.bind_with(&pattern.left, binds, |this, naming| {
                this.or_default(source, &pattern.right, naming)
            }),
            _ => this.bind_with(pattern, binds, |_, _| Ok(source)),
        })
    }

    pub(super) fn bind_expression(&mut self, pattern: &Pat, binds: Binds, value: &Expr) -> Lowered<NodeId> {
        self.bind_with(pattern, binds, |this, naming| this.named(value, naming))
    }

    /// The left side of a `for`-`in` or `for`-`of`.
    pub(super) fn bind_head(&mut self, pattern: &Pat, binds: Binds, source: NodeId) -> Lowered<NodeId> {
        const PROBLEM: &str = "Invalid left-hand side in for-loop";
        match pattern {
            Pat::Expr(target) => self.nested(|this| {
                let target = this.expression_target(target, false, PROBLEM)?;
                Ok(this.assign(target, source))
            }),
            Pat::Assign(pattern) => self.error(pattern.span, PROBLEM),
            _ => self.bind(pattern, binds, source),
        }
    }

    fn bind_with(
        &mut self,
        pattern: &Pat,
        binds: Binds,
        value: impl FnOnce(&mut Self, Naming) -> Lowered<NodeId>,
    ) -> Lowered<NodeId> {
        let (target, naming) = match pattern {
            Pat::Ident(name) => self.named_target(name, binds)?,
            Pat::Expr(expression) if binds == Binds::Assignment => {
                let target = self.expression_target(expression, false, INVALID_TARGET)?;
                self.require_place(&target, expression.span(), INVALID_TARGET)?;
                (target, Naming::NONE)
            }
            Pat::Array(array) => {
                return value(self, Naming::NONE).and_then(|value| self.bind_array(array, binds, value));
            }
            Pat::Object(object) => {
                return value(self, Naming::NONE).and_then(|value| self.bind_object(object, binds, value));
            }
            _ => return self.error(pattern.span(), INVALID_TARGET),
        };
        let value = value(self, naming)?;
        Ok(self.assign(target, value))
    }

    fn named_target(&mut self, name: &Ident, binds: Binds) -> Lowered<(Target, Naming)> {
        Ok((self.name_target(name, binds)?, Naming::Static(self.function_name(name))))
    }

    fn or_default(&mut self, source: NodeId, default: &Expr, naming: Naming) -> Lowered<NodeId> {
        let default = self.named(default, naming)?;
        let (first, again) = match self.kind(source) {
            Kind::Temporary(_) => (source, source),
            _ => {
                let slot = self.new_temporary();
                (self.store(slot, source), self.temporary(slot))
            }
        };
        Ok(self.branch(self.equals(first, self.undefined()), default, again))
    }

    /// Nothing, not even a comma, may follow a rest element.
    fn check_rest(&self, rest: &js::RestPat) -> Lowered<()> {
        if rest.arg.is_assign() {
            return self.error(rest.span, "Rest parameter may not have a default initializer");
        }
        if self.text_after(bytes(rest.arg.span()).end).starts_with(',') {
            return self.error(rest.span, "Rest element must be last element");
        }
        Ok(())
    }

    pub(super) fn bind_array(
        &mut self,
        array: &js::ArrayPat,
        binds: Binds,
        value: NodeId,
    ) -> Lowered<NodeId> {
        self.position = start(array.span);
        let (iterator, into) = (self.new_iterator(), self.new_temporary());
        let next = self.sequence(&[self.leaf(Kind::StepIterator { iterator, into }), self.temporary(into)]);
        let mut steps = Vec::with_capacity(array.elems.len());
        for element in &array.elems {
            steps.push(match element {
                None => self.leaf(Kind::SkipIterator(iterator)),
                Some(Pat::Rest(rest)) => {
                    self.check_rest(rest)?;
                    self.bind(&rest.arg, binds, self.leaf(Kind::DrainIterator(iterator)))?
                }
                Some(pattern) => self.bind(pattern, binds, next)?,
            });
        }
        let open = self.node(Kind::OpenIterator(iterator), &[value]);
        Ok(self.block(&[open, self.node(Kind::Closing(iterator), &[self.block(&steps)])]))
    }

    pub(super) fn bind_object(
        &mut self,
        pattern: &js::ObjectPat,
        binds: Binds,
        value: NodeId,
    ) -> Lowered<NodeId> {
        self.position = start(pattern.span);
        let mut steps = Vec::with_capacity(pattern.props.len() + 1);
        let object = self.hold(self.unary(UnaryOperator::RequireCoercible, value), &mut steps);
        let mut keys = Vec::new();
        for property in &pattern.props {
            let position = start(property.span());
            let step = match property {
                ObjectPatProp::KeyValue(property) => {
                    let key = self.property_key(&property.key)?;
                    let key = if key.name.is_some() { key.node } else { self.hold(key.node, &mut steps) };
                    keys.push(key);
                    let source = self.read_access(self.keyed_access(object, key, position));
                    self.bind(&property.value, binds, source)?
                }
                ObjectPatProp::Assign(property) => self.nested(|this| {
                    let (target, naming) = this.named_target(&property.key, binds)?;
                    let name = this.intern(&property.key.sym);
                    keys.push(this.string(name));
                    let mut value = this.node_at(position, Kind::Get(name), &[object]);
                    if let Some(default) = &property.value {
                        value = this.or_default(value, default, naming)?;
                    }
                    Ok(this.assign(target, value))
                })?,
                ObjectPatProp::Rest(rest) if rest.arg.is_array() || rest.arg.is_object() => {
                    return self.error(rest.span, "`...` must be followed by an assignable reference");
                }
                ObjectPatProp::Rest(rest) => {
                    self.check_rest(rest)?;
                    let children = [&[self.leaf(Kind::Object), object], &keys[..]].concat();
                    self.bind(&rest.arg, binds, self.node(Kind::CopyProperties, &children))?
                }
            };
            steps.push(step);
        }
        Ok(self.block(&steps))
    }
}
