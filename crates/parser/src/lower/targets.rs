//! Places that can be read and written, and the assignments to them.

use swc_common::{Span, Spanned};
use swc_ecma_ast::{
    self as js, AssignTarget, AssignTargetPat, Expr, Ident, MemberProp, SimpleAssignTarget, SuperProp,
    UpdateOp,
};

use super::chains::is_optional_chain;
use super::expressions::{Naming, Operator};
use super::names::Name;
use super::patterns::Binds;
use super::{Lowered, Lowerer, unparenthesized};
use crate::ast::{ErrorClass, Kind, NodeId, StringId, UnaryOperator};
use crate::scope::{BindingId, BindingKind};
use crate::syntax::start;
use crate::text::is_array_index;

const INVALID_ASSIGNMENT: &str = "Invalid left-hand side in assignment";

/// A place, with the nodes for its operands.
#[derive(Clone, Copy)]
pub(super) enum Access {
    Name(Name),
    /// A declaration's own binding, which has no value yet.
    Fresh(BindingId),
    Property {
        object: NodeId,
        name: StringId,
        position: u32,
    },
    Element {
        object: NodeId,
        key: NodeId,
        position: u32,
    },
    Private {
        object: NodeId,
        name: BindingId,
        position: u32,
    },
    Super {
        this: NodeId,
        key: NodeId,
        base: NodeId,
        position: u32,
    },
    /// A call, in sloppy code. It has thrown before it is read or written.
    Invalid,
}

/// An access, and what must run before it.
pub(super) struct Target {
    pub before: Vec<NodeId>,
    pub access: Access,
}

impl Lowerer<'_> {
    pub(super) fn is_index(&self, name: StringId) -> bool {
        is_array_index(&self.strings.borrow().list[name.index()])
    }

    /// `object[key]`, which is a named property if the key is a suitable constant.
    pub(super) fn keyed_access(&self, object: NodeId, key: NodeId, position: u32) -> Access {
        match self.kind(key) {
            Kind::String(name) if !self.is_index(name) => Access::Property { object, name, position },
            _ => Access::Element { object, key, position },
        }
    }

    /// With `before`, the operands are evaluated there, so that the access can be used twice.
    pub(super) fn member_access(
        &mut self,
        mut object: NodeId,
        property: &MemberProp,
        mut before: Option<&mut Vec<NodeId>>,
    ) -> Lowered<Access> {
        if let Some(before) = &mut before {
            object = self.hold(object, before);
        }
        let position = start(property.span());
        Ok(match property {
            MemberProp::Ident(name) => Access::Property { object, name: self.intern(&name.sym), position },
            MemberProp::PrivateName(name) => {
                Access::Private { object, name: self.private_name(name)?, position }
            }
            MemberProp::Computed(key) => {
                let mut key = self.expression(&key.expr)?;
                if let Some(before) = before {
                    key = self.hold(key, before);
                    self.convert_key_once(object, key, before);
                }
                self.keyed_access(object, key, position)
            }
        })
    }

    /// Converts a held key in place, but only after the object has had its chance to throw.
    pub(super) fn convert_key_once(&self, object: NodeId, key: NodeId, before: &mut Vec<NodeId>) {
        if let Kind::Temporary(slot) = self.kind(key) {
            let convert = self.store(slot, self.unary(UnaryOperator::ToPropertyKey, key));
            before.push(self.unless(self.is_nullish(object), convert));
        }
    }

    fn super_access(
        &mut self,
        property: &js::SuperPropExpr,
        before: Option<&mut Vec<NodeId>>,
    ) -> Lowered<Access> {
        let home = self.home_object(property.obj.span)?;
        let mut base = self.unary(UnaryOperator::PrototypeOf, home);
        let mut this = self.this();
        let mut held = Vec::new();
        if before.is_some() {
            this = self.hold(this, &mut held);
        }
        let mut key = match &property.prop {
            SuperProp::Ident(name) => self.string(self.intern(&name.sym)),
            SuperProp::Computed(key) => self.expression(&key.expr)?,
        };
        if let Some(before) = before {
            (key, base) = (self.hold(key, &mut held), self.hold(base, &mut held));
            self.convert_key_once(base, key, &mut held);
            before.append(&mut held);
        }
        Ok(Access::Super { this, key, base, position: start(property.prop.span()) })
    }

    pub(super) fn super_value(&mut self, property: &js::SuperPropExpr) -> Lowered<NodeId> {
        let access = self.super_access(property, None)?;
        Ok(self.read_access(access))
    }

    pub(super) fn read_access(&mut self, access: Access) -> NodeId {
        match access {
            Access::Name(name) => self.read_name(name, false),
            Access::Property { object, name, position } => self.node_at(position, Kind::Get(name), &[object]),
            Access::Element { object, key, position } => {
                self.node_at(position, Kind::GetKeyed, &[object, key])
            }
            Access::Private { object, name, position } => self.read_private(object, name, position),
            Access::Super { this, key, base, position } => {
                self.node_at(position, Kind::GetSuper, &[this, key, base])
            }
            Access::Fresh(_) | Access::Invalid => self.undefined(),
        }
    }

    fn write_access(&mut self, access: Access, value: NodeId) -> NodeId {
        let strict = self.strict();
        match access {
            Access::Name(name) => self.write_name(name, value),
            Access::Fresh(binding) => self.initialize(binding, value),
            Access::Property { object, name, .. } => self.node(Kind::Set { name, strict }, &[object, value]),
            Access::Element { object, key, .. } => {
                self.node(Kind::SetKeyed { strict }, &[object, key, value])
            }
            Access::Private { object, name, .. } => self.write_private(object, name, value),
            Access::Super { this, key, base, .. } => {
                self.node(Kind::SetSuper { strict }, &[this, key, base, value])
            }
            Access::Invalid => self.undefined(),
        }
    }

    pub(super) fn assign(&mut self, mut target: Target, value: NodeId) -> NodeId {
        let write = self.write_access(target.access, value);
        self.after(&mut target.before, write)
    }

    pub(super) fn name_target(&mut self, name: &Ident, binds: Binds) -> Lowered<Target> {
        let mut before = Vec::new();
        if binds == Binds::Lexical {
            let binding = self.scopes.find(self.intern(&name.sym)).expect("declared with its scope");
            return Ok(Target { before, access: Access::Fresh(binding) });
        }
        if binds == Binds::Assignment { self.target_identifier(name) } else { self.check_var(name) }?;
        let name = self.resolve(name, &mut before)?;
        // Such a `var` has its value before any later closure is made, and so can be copied.
        let fresh = name.binding.filter(|&binding| {
            let binding = &self.scopes[binding];
            binds == Binds::Var { is_top: true }
                && binding.kind == BindingKind::Var
                && binding.function == Some(self.function.id)
        });
        Ok(Target { before, access: fresh.map_or(Access::Name(name), Access::Fresh) })
    }

    /// `twice` if it will be both read and written.
    fn member_target(&mut self, member: &js::MemberExpr, twice: bool, problem: &str) -> Lowered<Target> {
        if is_optional_chain(&member.obj) {
            return self.error(member.span, problem);
        }
        if let MemberProp::Ident(name) = &member.prop {
            // swc is told that `f() = 1` has a name of no width after the call.
            if name.sym.is_empty() {
                return self.expression_target(&member.obj, twice, problem);
            }
            if member.obj.is_this() {
                let name = self.intern(&name.sym);
                self.function.this_properties.insert(name);
            }
        }
        let mut before = Vec::new();
        let object = self.expression(&member.obj)?;
        let hold = twice || member.prop.as_private_name().is_some_and(|name| self.is_private_method(name));
        let access = self.member_access(object, &member.prop, hold.then_some(&mut before))?;
        Ok(Target { before, access })
    }

    fn super_target(&mut self, property: &js::SuperPropExpr, twice: bool) -> Lowered<Target> {
        let mut before = Vec::new();
        let access = self.super_access(property, twice.then_some(&mut before))?;
        Ok(Target { before, access })
    }

    /// `problem` is the message if it is no target.
    pub(super) fn expression_target(&mut self, target: &Expr, twice: bool, problem: &str) -> Lowered<Target> {
        match unparenthesized(target) {
            Expr::Ident(name) => self.name_target(name, Binds::Assignment),
            Expr::Member(member) => self.member_target(member, twice, problem),
            Expr::SuperProp(property) => self.super_target(property, twice),
            Expr::Call(call) if call.callee.is_expr() && !self.strict() && !is_optional_chain(target) => {
                let before = vec![self.expression(target)?, self.throw_error(ErrorClass::Reference, problem)];
                Ok(Target { before, access: Access::Invalid })
            }
            _ => self.error(target.span(), problem),
        }
    }

    fn simple_target(&mut self, target: &SimpleAssignTarget, twice: bool) -> Lowered<Target> {
        match target {
            SimpleAssignTarget::Ident(name) => self.name_target(name, Binds::Assignment),
            SimpleAssignTarget::Member(member) => self.member_target(member, twice, INVALID_ASSIGNMENT),
            SimpleAssignTarget::SuperProp(property) => self.super_target(property, twice),
            SimpleAssignTarget::Paren(inner) => {
                self.expression_target(&inner.expr, twice, INVALID_ASSIGNMENT)
            }
            _ => self.error(target.span(), INVALID_ASSIGNMENT),
        }
    }

    /// Rejects a call as a target, where even sloppy code may not have one.
    pub(super) fn require_place(&self, target: &Target, span: Span, problem: &str) -> Lowered<()> {
        if let Access::Invalid = target.access { self.error(span, problem) } else { Ok(()) }
    }

    pub(super) fn assignment(&mut self, assignment: &js::AssignExpr) -> Lowered<NodeId> {
        let js::AssignExpr { op, left, right, .. } = assignment;
        let operator = op.to_update().map(Operator::from);
        let left = match left {
            AssignTarget::Simple(left) => left,
            AssignTarget::Pat(pattern) if operator.is_none() => {
                return self.destructuring_assignment(pattern, right);
            }
            AssignTarget::Pat(pattern) => return self.error(pattern.span(), INVALID_ASSIGNMENT),
        };
        let is_compound =
            matches!(operator, Some(Operator::Binary(_))) && left.as_member().is_some_and(is_public);
        let mut target = self.simple_target(left, operator.is_some() && !is_compound)?;
        let naming = match (left, target.access, &operator) {
            (SimpleAssignTarget::Ident(_), Access::Name(name), None | Some(Operator::Logical(_))) => {
                Naming::Static(name.id)
            }
            _ => Naming::NONE,
        };
        let Some(operator) = operator else {
            let value = self.named(right, naming)?;
            self.position = self.operator_after(left);
            return Ok(self.assign(target, value));
        };
        let old = self.read_access(target.access);
        let value = self.named(right, naming)?;
        self.position = self.operator_after(left);
        Ok(match operator {
            Operator::Binary(operator) if is_compound => {
                self.node(Kind::Compound { operator, strict: self.strict() }, &[old, value])
            }
            Operator::Binary(operator) => {
                self.assign(target, self.node(Kind::Binary(operator), &[old, value]))
            }
            Operator::Logical(operator) => {
                self.require_place(&target, left.span(), INVALID_ASSIGNMENT)?;
                let write = self.write_access(target.access, value);
                self.after(&mut target.before, self.node(Kind::Logical(operator), &[old, write]))
            }
        })
    }

    fn destructuring_assignment(&mut self, pattern: &AssignTargetPat, value: &Expr) -> Lowered<NodeId> {
        let mut nodes = Vec::new();
        let value = self.expression(value)?;
        let value = self.hold(value, &mut nodes);
        nodes.push(match pattern {
            AssignTargetPat::Array(array) => self.bind_array(array, Binds::Assignment, value)?,
            AssignTargetPat::Object(object) => self.bind_object(object, Binds::Assignment, value)?,
            AssignTargetPat::Invalid(invalid) => return self.error(invalid.span, INVALID_ASSIGNMENT),
        });
        Ok(self.after(&mut nodes, value))
    }

    pub(super) fn update(&mut self, update: &js::UpdateExpr) -> Lowered<NodeId> {
        let &js::UpdateExpr { prefix, op, .. } = update;
        let problem = match prefix {
            true => "Invalid left-hand side expression in prefix operation",
            false => "Invalid left-hand side expression in postfix operation",
        };
        let increment = op == UpdateOp::PlusPlus;
        let is_property = unparenthesized(&update.arg).as_member().is_some_and(is_public);
        let mut target = self.expression_target(&update.arg, !is_property, problem)?;
        let old = self.read_access(target.access);
        let is_direct = match target.access {
            Access::Name(Name { object: None, binding: Some(binding), .. }) => {
                let binding = &mut self.scopes[binding];
                binding.assigned |= binding.kind.is_mutable();
                binding.kind.is_mutable()
            }
            Access::Name(name) => name.object.is_none(),
            _ => is_property,
        };
        if is_direct {
            return Ok(self.node(Kind::Update { increment, prefix, strict: self.strict() }, &[old]));
        }
        let old = self.hold(self.unary(UnaryOperator::ToNumeric, old), &mut target.before);
        let step = if increment { UnaryOperator::Increment } else { UnaryOperator::Decrement };
        let write = self.assign(target, self.unary(step, old));
        Ok(if prefix { write } else { self.sequence(&[write, old]) })
    }
}

/// Whether it becomes a `Get` or a `GetKeyed`.
fn is_public(member: &js::MemberExpr) -> bool {
    match &member.prop {
        MemberProp::Ident(name) => !name.sym.is_empty(),
        MemberProp::Computed(_) => true,
        MemberProp::PrivateName(_) => false,
    }
}
