//! `#names`. Each is a hidden variable of its class's scope.
//!
//! A field's variable holds its key. A method's or getter's holds the function itself, a setter has
//! a second variable, and one more key, the brand, marks the objects that may use them.

use swc_ecma_ast::{ClassMember, Expr, MethodKind, PrivateName};

use super::{Lowered, Lowerer};
use crate::ast::{ErrorClass, Kind, NodeId};
use crate::scope::{BindingId, BindingKind, Private};

fn brand_name(is_static: bool) -> &'static str {
    if is_static { "<static brand>" } else { "<brand>" }
}

impl Private {
    /// The accessor that a getter and a setter make together.
    fn paired_with(self, other: Private) -> Option<Private> {
        let Private::Accessor { is_static, has_getter, has_setter } = self else { return None };
        let partner = Private::Accessor { is_static, has_getter: !has_getter, has_setter: !has_setter };
        (other == partner).then_some(Private::Accessor { is_static, has_getter: true, has_setter: true })
    }
}

impl Lowerer<'_> {
    pub(super) fn declare_private_names(
        &mut self,
        members: &[ClassMember],
        out: &mut Vec<NodeId>,
    ) -> Lowered<()> {
        let depth = self.scopes.depth();
        for member in members {
            let (key, private) = match member {
                ClassMember::PrivateProp(field) => (&field.key, Private::Field),
                ClassMember::PrivateMethod(method) => {
                    let (has_getter, has_setter) =
                        (method.kind == MethodKind::Getter, method.kind == MethodKind::Setter);
                    let is_static = method.is_static;
                    let accessor = Private::Accessor { is_static, has_getter, has_setter };
                    (
                        &method.key,
                        if has_getter || has_setter { accessor } else { Private::Method { is_static } },
                    )
                }
                _ => continue,
            };
            if key.name == "constructor" {
                return self.error(key.span, "Classes may not have a field named '#constructor'");
            }
            let name = self.intern(&format!("#{}", key.name));
            if let Some(earlier) = self.scopes.find_at(name, depth) {
                let Some(pair) = private.paired_with(self.private(earlier)) else {
                    return self
                        .error(key.span, format!("Identifier '#{}' has already been declared", key.name));
                };
                self.scopes[earlier].kind = BindingKind::Private(pair);
                continue;
            }
            let mut holder = self.scopes.declare(name, BindingKind::Private(private));
            if let Private::Accessor { .. } = private {
                self.scopes.declare(self.prefixed("set ", name), BindingKind::Hidden);
            }
            if let Private::Method { is_static } | Private::Accessor { is_static, .. } = private {
                if self.brand(depth, is_static).is_some() {
                    continue;
                }
                holder = self.declare_hidden(brand_name(is_static));
            }
            out.push(self.initialize(holder, self.leaf(Kind::NewPrivateName(name))));
        }
        Ok(())
    }

    pub(super) fn brand(&self, class_depth: u32, is_static: bool) -> Option<BindingId> {
        self.scopes.find_at(self.intern(brand_name(is_static)), class_depth)
    }

    pub(super) fn private_name(&self, name: &PrivateName) -> Lowered<BindingId> {
        let spelling = format!("#{}", name.name);
        match self.scopes.find(self.intern(&spelling)) {
            Some(binding) => Ok(binding),
            None => self.error(
                name.span,
                format!("Private field '{spelling}' must be declared in an enclosing class"),
            ),
        }
    }

    fn private(&self, name: BindingId) -> Private {
        if let BindingKind::Private(private) = self.scopes[name].kind { private } else { Private::Field }
    }

    /// Whether it names a method or an accessor.
    pub(super) fn is_private_method(&self, name: &PrivateName) -> bool {
        self.private_name(name).is_ok_and(|name| self.private(name) != Private::Field)
    }

    pub(super) fn private_setter(&self, name: BindingId) -> BindingId {
        let name = &self.scopes[name];
        self.scopes.find_at(self.prefixed("set ", name.name), name.depth).expect("declared with the accessor")
    }

    /// The key that an object must have for the name to be used on it.
    fn private_key(&mut self, name: BindingId) -> NodeId {
        let key = match self.private(name) {
            Private::Field => name,
            Private::Method { is_static } | Private::Accessor { is_static, .. } => {
                self.brand(self.scopes[name].depth, is_static).expect("declared with the first method")
            }
        };
        self.read(key)
    }

    pub(super) fn private_in(&mut self, name: &PrivateName, object: &Expr) -> Lowered<NodeId> {
        if let Expr::Arrow(arrow) = object {
            return self.error(arrow.span, "Malformed arrow function parameter list");
        }
        let children = [self.expression(object)?, self.private_key(self.private_name(name)?)];
        Ok(self.node(Kind::HasPrivate, &children))
    }

    fn misused(&self, name: BindingId, before: &str, after: &str) -> NodeId {
        let name = self.spelling(self.scopes[name].name);
        self.throw_error(ErrorClass::Type, &format!("{before}'{name}' {after}"))
    }

    pub(super) fn read_private(&mut self, mut object: NodeId, name: BindingId, position: u32) -> NodeId {
        self.position = position;
        let mut steps = Vec::new();
        let value = match self.private(name) {
            Private::Field => None,
            Private::Method { .. } => Some(self.read(name)),
            Private::Accessor { has_getter: false, .. } => {
                Some(self.misused(name, "", "was defined without a getter"))
            }
            Private::Accessor { .. } => {
                object = self.hold(object, &mut steps);
                let getter = self.read(name);
                Some(self.node(Kind::CallWithThis, &[getter, object]))
            }
        };
        let key = self.private_key(name);
        steps.push(self.node(Kind::GetPrivate, &[object, key]));
        steps.extend(value);
        self.sequence(&steps)
    }

    /// Unless the name is a field's, the object must be held.
    pub(super) fn write_private(&mut self, object: NodeId, name: BindingId, value: NodeId) -> NodeId {
        let key = self.private_key(name);
        if self.private(name) == Private::Field {
            return self.node(Kind::SetPrivate, &[object, key, value]);
        }
        let mut steps = Vec::new();
        let value = self.hold(value, &mut steps);
        steps.push(self.node(Kind::GetPrivate, &[object, key]));
        steps.push(match self.private(name) {
            Private::Accessor { has_setter: true, .. } => {
                let setter = self.read(self.private_setter(name));
                self.node(Kind::CallWithThis, &[setter, object, value])
            }
            Private::Accessor { .. } => self.misused(name, "", "was defined without a setter"),
            _ => self.misused(name, "Private method ", "is not writable"),
        });
        self.after(&mut steps, value)
    }
}
