//! Constants, templates, arrays and objects.

use std::ops::Range;

use rustc_hash::FxHashSet;
use swc_common::{Span, Spanned};
use swc_ecma_ast::{self as js, Expr, ExprOrSpread, Lit, Prop, PropName, PropOrSpread};

use super::expressions::{Naming, is_anonymous_function};
use super::functions::FunctionSyntax;
use super::names::home_name;
use super::{Lowered, Lowerer};
use crate::ast::{FunctionKind, Kind, Member, NodeId, StringId, Template, UnaryOperator};
use crate::scope::Home;
use crate::syntax::{bytes, start};
use crate::text::{Quoting, cook, is_line_break, normalize_line_breaks, skip_trivia};

/// The key of a property or class member.
#[derive(Clone, Copy)]
pub(super) struct Key {
    /// A `String` that is no array index, or else a `ToPropertyKey`.
    pub node: NodeId,
    /// If it is known from the source. The node can then be used any number of times, anywhere.
    pub name: Option<StringId>,
}

impl Key {
    pub fn naming(self) -> Naming {
        self.name.map_or(Naming::Computed(self.node), Naming::Static)
    }
}

/// An object literal being lowered: first the members that one `Object` node can make, then the rest.
struct ObjectLiteral {
    /// The temporary for the object, once it needs one.
    object: Option<NodeId>,
    first_members: Vec<NodeId>,
    first_names: FxHashSet<StringId>,
    steps: Vec<NodeId>,
    home: Home,
    has_prototype: bool,
}

impl Lowerer<'_> {
    pub(super) fn literal(&mut self, literal: &Lit) -> Lowered<NodeId> {
        let kind = match literal {
            Lit::Str(string) => Kind::String(self.string_value(string)?),
            Lit::Num(number) => Kind::Number(self.number_value(number)?),
            Lit::Bool(boolean) => Kind::Boolean(boolean.value),
            Lit::Null(_) => Kind::Null,
            Lit::BigInt(number) => {
                self.script.big_ints.push((*number.value).clone());
                Kind::BigInt(self.script.big_ints.len() as u32 - 1)
            }
            Lit::Regex(regexp) if regexp.exp.contains(is_line_break) => {
                return self.error(regexp.span, "Invalid regular expression: missing /");
            }
            Lit::Regex(regexp) => {
                let first = start(regexp.span) + 1;
                let pattern = self.source.utf16(first..first + regexp.exp.len() as u32);
                pancake_regexp::validate(&pattern, &regexp.flags)
                    .or_else(|message| self.error(regexp.span, message))?;
                Kind::RegExp { pattern: self.intern_units(&pattern), flags: self.intern(&regexp.flags) }
            }
            Lit::JSXText(text) => return self.unexpected(start(text.span)),
        };
        Ok(self.leaf(kind))
    }

    fn number_value(&self, number: &js::Number) -> Lowered<f64> {
        match self.text(number.span).as_bytes() {
            [b'0', b'0'..=b'7', ..] if self.strict() => {
                self.error(number.span, "Octal literals are not allowed in strict mode.")
            }
            [b'0', b'8' | b'9', ..] if self.strict() => {
                self.error(number.span, "Decimals with leading zeros are not allowed in strict mode.")
            }
            _ => Ok(number.value),
        }
    }

    pub(super) fn string_value(&self, string: &js::Str) -> Lowered<StringId> {
        let Range { start, end } = bytes(string.span);
        let quoting = if self.strict() { Quoting::Strict } else { Quoting::Sloppy };
        self.cooked(start + 1..end - 1, quoting).or_else(|message| self.error(string.span, message))
    }

    /// Reads the source, as swc accepts bad escapes and never sees lone surrogates.
    fn cooked(&self, range: Range<u32>, quoting: Quoting) -> Result<StringId, &'static str> {
        let text = &self.source.text[range.start as usize..range.end as usize];
        if self.source.lone_surrogates.is_empty() && !text.bytes().any(|byte| matches!(byte, b'\\' | b'\r')) {
            return Ok(self.intern(text));
        }
        cook(&self.raw(range), quoting).map(|units| self.intern_units(&units))
    }

    fn raw(&self, range: Range<u32>) -> Vec<u16> {
        let mut units = self.source.utf16(range);
        normalize_line_breaks(&mut units);
        units
    }

    pub(super) fn template(&mut self, template: &js::Tpl) -> Lowered<NodeId> {
        let mut parts = Vec::new();
        for (index, piece) in template.quasis.iter().enumerate() {
            let text = self
                .cooked(bytes(piece.span), Quoting::Template)
                .or_else(|message| self.error(piece.span, message))?;
            if template.exprs.is_empty() {
                return Ok(self.string(text));
            }
            parts.extend((!piece.raw.is_empty()).then(|| self.string(text)));
            if let Some(expression) = template.exprs.get(index) {
                parts.push(self.expression(expression)?);
            }
        }
        Ok(self.node(Kind::Concatenate, &parts))
    }

    pub(super) fn template_object(&mut self, template: &js::Tpl) -> NodeId {
        let pieces = || template.quasis.iter().map(|piece| bytes(piece.span));
        let cooked = pieces().map(|piece| self.cooked(piece, Quoting::Template).ok()).collect();
        let raw = pieces().map(|piece| self.intern_units(&self.raw(piece))).collect();
        self.script.templates.push(Template { cooked, raw });
        self.leaf(Kind::TemplateObject(self.script.templates.len() as u32 - 1))
    }

    pub(super) fn array<'s>(
        &mut self,
        elements: impl Iterator<Item = Option<&'s ExprOrSpread>>,
    ) -> Lowered<NodeId> {
        let mut children = Vec::with_capacity(elements.size_hint().0);
        for element in elements {
            children.push(match element {
                None => self.leaf(Kind::Hole),
                Some(ExprOrSpread { spread: None, expr }) => self.expression(expr)?,
                Some(ExprOrSpread { expr, .. }) => {
                    let iterable = self.expression(expr)?;
                    self.node_at(start(expr.span()), Kind::Spread, &[iterable])
                }
            });
        }
        Ok(self.node(Kind::Array, &children))
    }

    fn known_key(&self, name: StringId) -> Key {
        let node = self.string(name);
        let node = if self.is_index(name) { self.unary(UnaryOperator::ToPropertyKey, node) } else { node };
        Key { node, name: Some(name) }
    }

    pub(super) fn property_key(&mut self, key: &PropName) -> Lowered<Key> {
        let (value, name) = match key {
            PropName::Ident(name) => return Ok(self.known_key(self.intern(&name.sym))),
            PropName::Str(name) => return Ok(self.known_key(self.string_value(name)?)),
            PropName::BigInt(number) => return Ok(self.known_key(self.intern(&number.value.to_string()))),
            PropName::Num(number) => {
                let value = self.number_value(number)?;
                let is_small_integer = value == f64::from(value as u32);
                (self.number(value), is_small_integer.then(|| self.intern(&value.to_string())))
            }
            PropName::Computed(key) => (self.expression(&key.expr)?, None),
        };
        Ok(Key { node: self.unary(UnaryOperator::ToPropertyKey, value), name })
    }

    /// A key that an anonymous function can be named after, with the node to evaluate in its place.
    pub(super) fn key_for_naming(&mut self, key: Key) -> (NodeId, Naming) {
        if key.name.is_some() {
            return (key.node, key.naming());
        }
        let slot = self.new_temporary();
        (self.store(slot, key.node), Naming::Computed(self.temporary(slot)))
    }

    /// A method or an accessor.
    pub(super) fn method(
        &mut self,
        function: &js::Function,
        source: Range<u32>,
        member: Member,
        naming: Naming,
        home: Home,
    ) -> Lowered<NodeId> {
        let name = match (member, naming) {
            (Member::Getter, Naming::Static(name)) => self.prefixed("get ", name),
            (Member::Setter, Naming::Static(name)) => self.prefixed("set ", name),
            _ => naming.known_name(),
        };
        let closure = self.closure(FunctionSyntax {
            source,
            home,
            ..FunctionSyntax::of(function, FunctionKind::Method, name)
        })?;
        Ok(self.name_late(closure, naming, member))
    }

    pub(super) fn prefixed(&self, prefix: &str, name: StringId) -> StringId {
        let mut units: Vec<u16> = prefix.encode_utf16().collect();
        units.extend_from_slice(&self.strings.borrow().list[name.index()]);
        self.intern_units(&units)
    }

    pub(super) fn object(&mut self, object: &js::ObjectLit) -> Lowered<NodeId> {
        let position = start(object.span);
        let mut literal = ObjectLiteral {
            object: None,
            first_members: Vec::with_capacity(object.props.len() * 2),
            first_names: FxHashSet::with_capacity_and_hasher(object.props.len(), Default::default()),
            steps: Vec::new(),
            home: Home::Unforeseen(position),
            has_prototype: false,
        };
        let is_home = self.foresight.home_objects.contains(&position);
        if is_home {
            self.open_scope();
            let (object, home) = (self.object_so_far(&mut literal), self.declare_hidden(home_name(false)));
            literal.steps.push(self.initialize(home, object));
            literal.home = Home::Scope { depth: self.scopes.depth(), is_static: false };
        }
        for property in &object.props {
            match property {
                PropOrSpread::Prop(property) => self.object_member(property, &mut literal)?,
                PropOrSpread::Spread(spread) => {
                    let children = [self.object_so_far(&mut literal), self.expression(&spread.expr)?];
                    literal.steps.push(self.node_at(
                        start(spread.dot3_token),
                        Kind::CopyProperties,
                        &children,
                    ));
                }
            }
        }
        let node = match literal.object {
            Some(object) => self.after(&mut literal.steps, object),
            None => self.node(Kind::Object, &literal.first_members),
        };
        Ok(if is_home { self.close_scope(node) } else { node })
    }

    fn object_so_far(&mut self, literal: &mut ObjectLiteral) -> NodeId {
        *literal.object.get_or_insert_with(|| {
            self.hold(self.node(Kind::Object, &literal.first_members), &mut literal.steps)
        })
    }

    fn object_member(&mut self, property: &Prop, literal: &mut ObjectLiteral) -> Lowered<()> {
        let (key, member) = match property {
            Prop::Assign(property) => {
                return self.error(property.span, "Invalid shorthand property initializer");
            }
            Prop::Shorthand(_) => (None, Member::Value),
            Prop::KeyValue(js::KeyValueProp { key, .. }) | Prop::Method(js::MethodProp { key, .. }) => {
                (Some(key), Member::Value)
            }
            Prop::Getter(getter) => (Some(&getter.key), Member::Getter),
            Prop::Setter(setter) => (Some(&setter.key), Member::Setter),
        };
        if key.is_some_and(|key| key.is_computed() || key.is_num()) || member != Member::Value {
            self.object_so_far(literal);
        }
        let key = match (key, property) {
            (Some(key), _) => self.property_key(key)?,
            (None, property) => {
                self.known_key(self.intern(property.as_shorthand().map_or("", |name| &name.sym)))
            }
        };
        if let Prop::KeyValue(property) = property
            && key.name.is_some_and(|name| self.is_spelled(name, "__proto__"))
        {
            return self.literal_prototype(&property.value, property.key.span(), literal);
        }
        let is_first = literal.object.is_none()
            && key.name.is_some_and(|name| {
                self.kind(key.node) == Kind::String(name) && literal.first_names.insert(name)
            });
        let object = (!is_first).then(|| self.object_so_far(literal));
        let (key, value) = self.nested(|this| this.member_value(property, key, member, literal.home))?;
        match object {
            None => literal.first_members.extend([key, value]),
            Some(object) => literal
                .steps
                .push(self.node(Kind::Define { member, enumerable: true }, &[object, key, value])),
        }
        Ok(())
    }

    pub(super) fn is_spelled(&self, name: StringId, text: &str) -> bool {
        self.strings.borrow().list[name.index()].iter().copied().eq(text.bytes().map(u16::from))
    }

    fn literal_prototype(&mut self, value: &Expr, key: Span, literal: &mut ObjectLiteral) -> Lowered<()> {
        if std::mem::replace(&mut literal.has_prototype, true) {
            return self.error(key, "Duplicate __proto__ fields are not allowed in object literals");
        }
        let children = [self.object_so_far(literal), self.expression(value)?];
        literal.steps.push(self.node(Kind::SetLiteralPrototype, &children));
        Ok(())
    }

    /// The nodes for a member's key and value.
    fn member_value(
        &mut self,
        property: &Prop,
        key: Key,
        member: Member,
        home: Home,
    ) -> Lowered<(NodeId, NodeId)> {
        let (function, source) = match property {
            Prop::Shorthand(name) => return Ok((key.node, self.name_value(name, false)?)),
            Prop::KeyValue(js::KeyValueProp { value, .. }) if is_anonymous_function(value) => {
                let (key, naming) = self.key_for_naming(key);
                return Ok((key, self.named(value, naming)?));
            }
            Prop::KeyValue(js::KeyValueProp { value, .. }) | Prop::Assign(js::AssignProp { value, .. }) => {
                return Ok((key.node, self.expression(value)?));
            }
            Prop::Getter(getter) => (&getter.function, bytes(getter.span)),
            Prop::Setter(setter) => (&setter.function, bytes(setter.span)),
            Prop::Method(method) => (&method.function, bytes(method.function.span)),
        };
        if function.is_async {
            let after_async = source.start as usize + "async".len();
            let gap =
                &self.source.text[after_async..skip_trivia(&self.source.text, after_async as u32) as usize];
            if gap.contains(is_line_break) {
                return self.unexpected(after_async as u32);
            }
        }
        let (key, naming) = self.key_for_naming(key);
        Ok((key, self.method(function, source, member, naming, home)?))
    }
}
