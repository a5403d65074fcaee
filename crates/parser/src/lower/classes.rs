//! Classes: their members, their fields and `super(...)`.
//!
//! A class has a scope of its own for its name and for hidden variables: the home objects, the
//! computed keys of fields, the function that initialises an instance, and what
//! [`super::private_names`] needs.

use std::ops::Range;

use swc_common::{Span, Spanned};
use swc_ecma_ast::{self as js, ClassMember, Expr, Ident, MethodKind, Stmt};

use super::build::known;
use super::expressions::Naming;
use super::functions::{Body, FunctionSyntax};
use super::literals::Key;
use super::modules::DEFAULT_BINDING;
use super::names::home_name;
use super::{Lowered, Lowerer};
use crate::ast::{ErrorClass, FunctionKind, Kind, Member, NodeId, UnaryOperator};
use crate::scope::{BindingId, BindingKind, Home};
use crate::syntax::{bytes, start};
use crate::text::skip_trivia;

/// A derived constructor's name for itself.
pub(super) const CALLEE: &str = "<constructor>";
/// True once a derived constructor's `super(...)` has returned.
pub(super) const THIS_IS_BOUND: &str = "<this is bound>";
const INITIALIZER: &str = "<fields>";

pub(super) struct Field<'s> {
    key: FieldKey,
    value: Option<&'s Expr>,
    position: u32,
}

enum FieldKey {
    Known(Key),
    Computed(BindingId),
    Private(BindingId),
}

/// What a hidden method adds to its `this`.
#[derive(Clone, Copy)]
pub(super) struct Fields<'s> {
    brand: Option<BindingId>,
    fields: &'s [Field<'s>],
}

enum StaticPart<'s> {
    Fields(Vec<Field<'s>>),
    Block(&'s [Stmt]),
}

/// A class being lowered.
struct Class<'s> {
    constructor: NodeId,
    prototype: NodeId,
    steps: Vec<NodeId>,
    fields: Vec<Field<'s>>,
    static_parts: Vec<StaticPart<'s>>,
}

pub(super) fn member_of(kind: MethodKind) -> Member {
    match kind {
        MethodKind::Method => Member::Value,
        MethodKind::Getter => Member::Getter,
        MethodKind::Setter => Member::Setter,
    }
}

fn is_for_instances(member: &ClassMember) -> bool {
    matches!(
        member,
        ClassMember::ClassProp(js::ClassProp { is_static: false, .. })
            | ClassMember::PrivateProp(js::PrivateProp { is_static: false, .. })
            | ClassMember::PrivateMethod(js::PrivateMethod { is_static: false, .. })
    )
}

impl Lowerer<'_> {
    /// <https://tc39.es/ecma262/#sec-runtime-semantics-classdefinitionevaluation>
    pub(super) fn class(
        &mut self,
        syntax: &js::Class,
        name: Option<&Ident>,
        mut naming: Naming,
    ) -> Lowered<NodeId> {
        let was_strict = std::mem::replace(&mut self.function.context.strict, true);
        let (constructor, prototype) = (self.new_temporary(), self.new_temporary());
        self.open_scope();
        let mut own_name = None;
        if let Some(name) = name {
            naming = Naming::Static(self.function_name(name));
            if name.sym != DEFAULT_BINDING {
                own_name = Some(self.declare_lexical(name, BindingKind::Const, self.scopes.depth())?);
            }
        }
        // The heritage cannot see the class's private names.
        let heritage = syntax.super_class.as_deref().map(|heritage| self.heritage(heritage)).transpose()?;
        let mut steps = Vec::new();
        self.declare_private_names(&syntax.body, &mut steps)?;
        let homes = [false, true].map(|is_static| self.declare_hidden(home_name(is_static)));
        let initializer = syntax.body.iter().any(is_for_instances).then(|| self.declare_hidden(INITIALIZER));

        let closure = self.constructor(syntax, naming)?;
        let mut children = vec![self.store(constructor, closure)];
        children.extend(heritage);
        let position = syntax.super_class.as_ref().map_or(self.position, |heritage| start(heritage.span()));
        steps.push(self.store(prototype, self.node_at(position, Kind::Class, &children)));
        let homes_go_at = steps.len();
        homes.iter().for_each(|&home| self.scopes[home].initialized = true);

        let (constructor, prototype) = (self.temporary(constructor), self.temporary(prototype));
        let mut class = Class { constructor, prototype, steps, fields: Vec::new(), static_parts: Vec::new() };
        for member in &syntax.body {
            self.nested(|this| this.class_member(member, &mut class))?;
        }
        self.finish_class(&mut class, bytes(syntax.span), initializer, own_name)?;

        let scope = self.scopes.close();
        for (home, value) in homes.into_iter().zip([prototype, constructor]) {
            if self.scopes[home].is_used() {
                let id = self.scopes.variable(self.function.id, home);
                class
                    .steps
                    .insert(homes_go_at, self.node(Kind::SetVariable { id, checked: false }, &[value]));
            }
        }
        self.function.context.strict = was_strict;
        Ok(self.in_scope(scope, self.after(&mut class.steps, constructor)))
    }

    fn heritage(&mut self, heritage: &Expr) -> Lowered<NodeId> {
        if let Expr::Arrow(arrow) = heritage {
            return self.error(arrow.span, "Malformed arrow function parameter list");
        }
        self.expression(heritage)
    }

    fn home(&self, is_static: bool) -> Home {
        Home::Scope { depth: self.scopes.depth(), is_static }
    }

    fn constructor(&mut self, class: &js::Class, naming: Naming) -> Lowered<NodeId> {
        let (kind, body) = match class.super_class {
            None => (FunctionKind::BaseConstructor, Body::Statements(&[])),
            Some(_) => (FunctionKind::DerivedConstructor, Body::ForwardToSuper),
        };
        let mut syntax = FunctionSyntax::hidden(kind, body, bytes(class.span));
        (syntax.name, syntax.home) = (naming.known_name(), self.home(false));
        if let Some(written) = class.body.iter().find_map(ClassMember::as_constructor) {
            syntax.parameters =
                written.params.iter().filter_map(|parameter| Some(&parameter.as_param()?.pat)).collect();
            syntax.body = Body::Statements(written.body.as_ref().map_or(&[], |body| &body.stmts));
        }
        let index = self.script.functions.len();
        let closure = self.closure(syntax)?;
        let fields =
            class.body.iter().filter(|member| is_for_instances(member) && !member.is_private_method());
        let expected = &mut self.script.functions[index].expected_properties;
        *expected += fields.count() as u32;
        Ok(self.name_late(closure, naming, Member::Value))
    }

    /// What `toString` gives for a method, which leaves `static` out.
    fn method_source(&self, span: Span, is_static: bool) -> Range<u32> {
        let Range { start, end } = bytes(span);
        if is_static {
            skip_trivia(&self.source.text, start + "static".len() as u32)..end
        } else {
            start..end
        }
    }

    fn member_key(&mut self, key: &js::PropName, is_static: bool) -> Lowered<Key> {
        let lowered = self.property_key(key)?;
        if is_static && lowered.name.is_some_and(|name| self.is_spelled(name, "prototype")) {
            return self.error(key.span(), "Classes may not have a static property named 'prototype'");
        }
        Ok(lowered)
    }

    fn class_member<'s>(&mut self, member: &'s ClassMember, class: &mut Class<'s>) -> Lowered<()> {
        self.position = start(member.span());
        let (key, value, is_static) = match member {
            ClassMember::Constructor(_) | ClassMember::Empty(_) => return Ok(()),
            ClassMember::StaticBlock(block) => {
                class.static_parts.push(StaticPart::Block(&block.body.stmts));
                return Ok(());
            }
            ClassMember::Method(js::ClassMethod { span, key, function, kind, is_static, .. }) => {
                let key = self.member_key(key, *is_static)?;
                let (key, naming) = self.key_for_naming(key);
                let (source, member) = (self.method_source(*span, *is_static), member_of(*kind));
                let method = self.method(function, source, member, naming, self.home(*is_static))?;
                let owner = if *is_static { class.constructor } else { class.prototype };
                class
                    .steps
                    .push(self.node(Kind::Define { member, enumerable: false }, &[owner, key, method]));
                return Ok(());
            }
            ClassMember::PrivateMethod(js::PrivateMethod {
                span, key, function, kind, is_static, ..
            }) => {
                let name = self.private_name(key)?;
                let naming = Naming::Static(self.scopes[name].name);
                let (source, member) = (self.method_source(*span, *is_static), member_of(*kind));
                let method = self.method(function, source, member, naming, self.home(*is_static))?;
                let binding = if member == Member::Setter { self.private_setter(name) } else { name };
                class.steps.push(self.initialize(binding, method));
                return Ok(());
            }
            ClassMember::PrivateProp(field) => {
                (FieldKey::Private(self.private_name(&field.key)?), &field.value, field.is_static)
            }
            ClassMember::ClassProp(field) => {
                (self.field_key(field, &mut class.steps)?, &field.value, field.is_static)
            }
            ClassMember::TsIndexSignature(_) | ClassMember::AutoAccessor(_) => {
                return self.unexpected(self.position);
            }
        };
        let field = Field { key, value: value.as_deref(), position: self.position };
        match class.static_parts.last_mut() {
            _ if !is_static => class.fields.push(field),
            Some(StaticPart::Fields(fields)) => fields.push(field),
            _ => class.static_parts.push(StaticPart::Fields(vec![field])),
        }
        Ok(())
    }

    fn field_key(&mut self, field: &js::ClassProp, steps: &mut Vec<NodeId>) -> Lowered<FieldKey> {
        let key = self.member_key(&field.key, field.is_static)?;
        match key.name {
            Some(name) if self.is_spelled(name, "constructor") => {
                self.error(field.key.span(), "Classes may not have a field named 'constructor'")
            }
            Some(_) => Ok(FieldKey::Known(key)),
            None => {
                let binding = self.declare_hidden("<key>");
                steps.push(self.initialize(binding, key.node));
                Ok(FieldKey::Computed(binding))
            }
        }
    }

    fn hidden_method(&mut self, body: Body<'_>, source: Range<u32>, is_static: bool) -> Lowered<NodeId> {
        let name =
            self.intern(if is_static { "<static_initializer>" } else { "<instance_members_initializer>" });
        let home = self.home(is_static);
        self.closure(FunctionSyntax {
            name,
            home,
            ..FunctionSyntax::hidden(FunctionKind::Method, body, source)
        })
    }

    /// What follows the members: the instance initialiser, the class's own name, and the statics.
    fn finish_class(
        &mut self,
        class: &mut Class<'_>,
        source: Range<u32>,
        initializer: Option<BindingId>,
        own_name: Option<BindingId>,
    ) -> Lowered<()> {
        let depth = self.scopes.depth();
        if let Some(binding) = own_name {
            class.steps.push(self.initialize(binding, class.constructor));
        }
        if let Some(binding) = initializer {
            let fields = Fields { brand: self.brand(depth, false), fields: &class.fields };
            let method = self.hidden_method(Body::Fields(fields), source.clone(), false)?;
            class.steps.push(self.initialize(binding, method));
        }
        if let Some(brand) = self.brand(depth, true) {
            let children = [class.constructor, self.read(brand), self.undefined()];
            class.steps.push(self.node(Kind::DefinePrivate, &children));
        }
        for part in &class.static_parts {
            let body = match part {
                StaticPart::Fields(fields) => Body::Fields(Fields { brand: None, fields }),
                StaticPart::Block(statements) => Body::StaticBlock(statements),
            };
            let method = self.hidden_method(body, source.clone(), true)?;
            class.steps.push(self.node(Kind::CallWithThis, &[method, class.constructor]));
        }
        Ok(())
    }

    /// The body of a hidden method that adds fields to its `this`.
    pub(super) fn define_fields(&mut self, Fields { brand, fields }: Fields<'_>) -> Lowered<NodeId> {
        let this = self.this();
        let mut steps = Vec::with_capacity(fields.len() + 1);
        if let Some(brand) = brand {
            let children = [this, self.read(brand), self.undefined()];
            steps.push(self.node(Kind::DefinePrivate, &children));
        }
        for field in fields {
            self.position = field.position;
            let (key, naming) = match field.key {
                FieldKey::Known(key) => (key.node, key.naming()),
                FieldKey::Computed(binding) => (self.read(binding), Naming::Computed(self.read(binding))),
                FieldKey::Private(binding) => (self.read(binding), Naming::Static(self.scopes[binding].name)),
            };
            let value = field.value.map_or(Ok(self.undefined()), |value| self.named(value, naming))?;
            steps.push(match field.key {
                FieldKey::Private(_) => self.node(Kind::DefinePrivate, &[this, key, value]),
                _ => self.define(this, key, value),
            });
        }
        Ok(self.block(&steps))
    }

    /// In a constructor: gives the new object its class's fields and private methods.
    pub(super) fn initialize_fields(&mut self, object: NodeId) -> NodeId {
        let Home::Scope { depth, .. } = self.function.context.home else { return self.undefined() };
        let Some(initializer) = self.scopes.find_at(self.intern(INITIALIZER), depth) else {
            return self.undefined();
        };
        let method = self.read(initializer);
        self.node(Kind::CallWithThis, &[method, object])
    }

    /// `is_top` if it is a whole statement of the constructor's own body.
    pub(super) fn super_call(&mut self, call: &js::CallExpr, is_top: bool) -> Lowered<NodeId> {
        if !self.function.context.allows_super_call {
            return self.error(call.callee.span(), "'super' keyword unexpected here");
        }
        let mut arguments = Vec::new();
        let kind = if self.arguments(&call.args, &mut arguments)? {
            Kind::ConstructWithArray
        } else {
            Kind::Construct
        };
        Ok(self.construct_super(kind, &arguments, is_top))
    }

    /// <https://tc39.es/ecma262/#sec-super-keyword-runtime-semantics-evaluation>
    pub(super) fn construct_super(&mut self, kind: Kind, arguments: &[NodeId], is_top: bool) -> NodeId {
        let [callee, is_bound, this, new_target] =
            [self.intern(CALLEE), self.intern(THIS_IS_BOUND), known::THIS, known::NEW_TARGET]
                .map(|name| self.scopes.find(name).expect("a derived constructor has these"));
        let in_constructor = self.function.kind == FunctionKind::DerivedConstructor;
        let callee = if in_constructor { self.leaf(Kind::Callee) } else { self.read(callee) };
        let children =
            [&[self.unary(UnaryOperator::PrototypeOf, callee), self.read(new_target)], arguments].concat();
        let mut steps = Vec::new();
        let object = self.hold(self.node(kind, &children), &mut steps);

        let is_first = is_top && in_constructor && !self.scopes[is_bound].is_used();
        if !is_first {
            let error = self.throw_error(ErrorClass::Reference, "Super constructor may only be called once");
            let is_bound = self.read(is_bound);
            steps.push(self.when(is_bound, error));
        }
        steps.push(self.write(is_bound, self.boolean(true)));
        let id = self.scopes.variable(self.function.id, this);
        // An arrow's write must reach the constructor, so it cannot go to a copy.
        self.scopes[this].shared |= !in_constructor;
        self.scopes[this].initialized |= is_top && in_constructor;
        steps.push(self.node(Kind::SetVariable { id, checked: false }, &[object]));
        steps.push(self.initialize_fields(object));
        self.after(&mut steps, object)
    }

    /// Sends every way out of a derived constructor's body through a `DerivedResult`.
    pub(super) fn end_derived_constructor(&mut self, mut body: Vec<NodeId>, this: BindingId) -> Vec<NodeId> {
        let mut returned = self.undefined();
        if let (Some(exit), Some(slot)) = (self.function.exit, self.function.returned) {
            // A `finally` can cancel a `return`, and leave its value behind.
            body.push(self.store(slot, self.undefined()));
            body = vec![self.with_label(Some(exit), self.block(&body))];
            returned = self.temporary(slot);
        }
        self.scopes[this].checked |= self.function.exit.is_some() || !self.scopes[this].initialized;
        let id = self.scopes.variable(self.function.id, this);
        let result =
            self.node(Kind::DerivedResult, &[returned, self.leaf(Kind::Variable { id, checked: false })]);
        body.push(self.node(Kind::Return, &[result]));
        body
    }
}
