//! Reading and writing names, including those that a `with` or an `eval` may hide.

use swc_common::Span;
use swc_ecma_ast::Ident;

use super::build::known;
use super::{Lowered, Lowerer};
use crate::Goal;
use crate::ast::{ErrorClass, FunctionKind, Kind, NodeId, Slot, StringId};
use crate::scope::{BindingId, BindingKind, ClosedScope, Home, VarScope};
use crate::syntax::start;

/// A name, resolved as far as the source allows.
#[derive(Clone, Copy)]
pub(super) struct Name {
    pub id: StringId,
    /// `None` for a global.
    pub binding: Option<BindingId>,
    /// If objects may hide the binding: the temporary with the one that does, or `undefined`.
    pub object: Option<Slot>,
    pub position: u32,
}

impl Lowerer<'_> {
    /// Checks a name that is used as a variable or a label.
    pub(super) fn identifier(&self, identifier: &Ident) -> Lowered<StringId> {
        let function = &self.function;
        let problem = match &*identifier.sym {
            "break" | "case" | "catch" | "class" | "const" | "continue" | "debugger" | "default"
            | "delete" | "do" | "else" | "export" | "extends" | "false" | "finally" | "for" | "function"
            | "if" | "import" | "in" | "instanceof" | "new" | "null" | "return" | "super" | "switch"
            | "this" | "throw" | "true" | "try" | "typeof" | "var" | "void" | "while" | "with" => {
                if !self.text(identifier.span).contains('\\') {
                    return self.unexpected(start(identifier.span));
                }
                "Keyword must not contain escaped characters"
            }
            "enum" => "Unexpected reserved word",
            "await" if function.reserves_await || matches!(self.goal, Goal::Module) => {
                "Unexpected reserved word"
            }
            "yield" if function.is_generator => "Unexpected identifier 'yield'",
            "implements" | "interface" | "let" | "package" | "private" | "protected" | "public"
            | "static" | "yield"
                if self.strict() =>
            {
                "Unexpected strict mode reserved word"
            }
            name => return Ok(self.intern(name)),
        };
        self.error(identifier.span, problem)
    }

    /// Checks a name that is declared or assigned.
    pub(super) fn target_identifier(&self, identifier: &Ident) -> Lowered<StringId> {
        if self.strict() && matches!(&*identifier.sym, "eval" | "arguments") {
            return self.error(identifier.span, "Unexpected eval or arguments in strict mode");
        }
        self.identifier(identifier)
    }

    pub(super) fn open_scope(&mut self) {
        self.scopes.open(self.function.id, false);
    }

    pub(super) fn close_scope(&mut self, body: NodeId) -> NodeId {
        let scope = self.scopes.close();
        self.in_scope(scope, body)
    }

    pub(super) fn in_scope(&self, scope: ClosedScope, body: NodeId) -> NodeId {
        if scope.needs_setup { self.node(Kind::Scope(scope.id), &[body]) } else { body }
    }

    /// Notes whether an access here could hit the dead zone.
    fn needs_check(&mut self, id: BindingId) -> bool {
        let binding = &mut self.scopes[id];
        let checked = binding.kind.has_dead_zone() && !binding.initialized;
        binding.checked |= checked;
        checked
    }

    pub(super) fn read(&mut self, binding: BindingId) -> NodeId {
        let checked = self.needs_check(binding);
        self.scopes[binding].escapes += 1;
        let id = self.scopes.variable(self.function.id, binding);
        self.leaf(Kind::Variable { id, checked })
    }

    /// Assigns, whether or not the binding is mutable.
    pub(super) fn write(&mut self, binding: BindingId, value: NodeId) -> NodeId {
        let checked = self.needs_check(binding);
        self.scopes[binding].assigned = true;
        let id = self.scopes.variable(self.function.id, binding);
        self.node(Kind::SetVariable { id, checked }, &[value])
    }

    /// Initialises a binding, at a point that all code lowered later in its scope must pass.
    pub(super) fn initialize(&mut self, binding: BindingId, value: NodeId) -> NodeId {
        if self.scopes[binding].kind == BindingKind::Global {
            return self.node(Kind::InitializeGlobal(self.scopes[binding].name), &[value]);
        }
        let id = self.scopes.variable(self.function.id, binding);
        let binding = &mut self.scopes[binding];
        binding.assigned |= binding.initialized;
        binding.initialized = true;
        self.node(Kind::SetVariable { id, checked: false }, &[value])
    }

    pub(super) fn declare_hidden(&mut self, name: &str) -> BindingId {
        self.scopes.declare(self.intern(name), BindingKind::Hidden)
    }

    /// Resolves a name. Asking the objects that may hide it is added to `before`.
    pub(super) fn resolve(&mut self, identifier: &Ident, before: &mut Vec<NodeId>) -> Lowered<Name> {
        let id = self.identifier(identifier)?;
        if id == known::ARGUMENTS && self.function.context.in_initializer {
            let message =
                "'arguments' is not allowed in class field initializer or static initialization block";
            return self.error(identifier.span, message);
        }
        let found = self.scopes.find(id);
        let binding = found.filter(|&binding| self.scopes[binding].kind != BindingKind::Global);
        let mut name = Name { id, binding, object: None, position: start(identifier.span) };
        let objects = self.scopes.objects_over(found);
        if !objects.is_empty() {
            let mut owner = self.undefined();
            for object in Vec::from(objects) {
                let value = self.read(object.binding);
                let has = self.node(Kind::HasBinding { name: id, is_with: object.is_with }, &[value]);
                owner = self.branch(has, value, owner);
            }
            let slot = self.new_temporary();
            before.push(self.store(slot, owner));
            name.object = Some(slot);
        }
        Ok(name)
    }

    /// `plain`, unless an object has the name.
    fn unless_hidden(&self, name: Name, plain: NodeId, hidden: impl FnOnce(NodeId) -> NodeId) -> NodeId {
        let Some(slot) = name.object else { return plain };
        let object = self.temporary(slot);
        self.branch(self.is_nullish(object), plain, hidden(object))
    }

    pub(super) fn read_name(&mut self, name: Name, for_typeof: bool) -> NodeId {
        self.position = name.position;
        let plain = match name.binding {
            Some(binding) => self.read(binding),
            None if for_typeof => self.leaf(Kind::GlobalOrUndefined(name.id)),
            None => self.leaf(Kind::Global(name.id)),
        };
        let strict = self.strict();
        self.unless_hidden(name, plain, |object| {
            self.node(Kind::GetBinding { name: name.id, strict }, &[object])
        })
    }

    pub(super) fn name_value(&mut self, identifier: &Ident, for_typeof: bool) -> Lowered<NodeId> {
        let mut before = Vec::new();
        let name = self.resolve(identifier, &mut before)?;
        if name.binding.is_none() && name.object.is_none() {
            // These globals can be neither changed nor redeclared.
            match &*identifier.sym {
                "undefined" => return Ok(self.undefined()),
                "NaN" => return Ok(self.number(f64::NAN)),
                "Infinity" => return Ok(self.number(f64::INFINITY)),
                _ => {}
            }
        }
        let value = self.read_name(name, for_typeof);
        Ok(self.after(&mut before, value))
    }

    pub(super) fn write_name(&mut self, name: Name, mut value: NodeId) -> NodeId {
        let strict = self.strict();
        let mut before = Vec::new();
        if name.object.is_some() {
            value = self.hold(value, &mut before);
        }
        let plain = match name.binding.map(|binding| (binding, self.scopes[binding].kind)) {
            None => self.node(Kind::SetGlobal { name: name.id, strict }, &[value]),
            Some((binding, kind)) if kind.is_mutable() => self.write(binding, value),
            Some((_, BindingKind::OwnName)) if !strict => value,
            Some((binding, kind)) => {
                let dead_zone_check =
                    if kind == BindingKind::Const { self.read(binding) } else { self.undefined() };
                let error = self.throw_error(ErrorClass::Type, "Assignment to constant variable.");
                self.sequence(&[value, dead_zone_check, error])
            }
        };
        let set = Kind::SetBinding { name: name.id, strict };
        let result = self.unless_hidden(name, plain, |object| self.node(set, &[object, value]));
        self.after(&mut before, result)
    }

    pub(super) fn delete_name(&mut self, identifier: &Ident) -> Lowered<NodeId> {
        if self.strict() {
            return self.error(identifier.span, "Delete of an unqualified identifier in strict mode.");
        }
        let mut before = Vec::new();
        let name = self.resolve(identifier, &mut before)?;
        let plain = self.leaf(name.binding.map_or(Kind::DeleteGlobal(name.id), |_| Kind::Boolean(false)));
        let delete = |object| self.node(Kind::Delete { strict: false }, &[object, self.string(name.id)]);
        let result = self.unless_hidden(name, plain, delete);
        Ok(self.after(&mut before, result))
    }

    /// The `this` for calling a name, if a `with` could supply one.
    pub(super) fn this_for_name(&mut self, name: Name) -> Option<NodeId> {
        let owner = self.temporary(name.object?);
        let objects = self.scopes.objects_over(self.scopes.find(name.id)).to_vec();
        objects.iter().find(|object| object.is_with)?;
        let mut this = owner;
        for object in objects.iter().filter(|object| !object.is_with) {
            let variables = self.read(object.binding);
            this = self.branch(self.equals(owner, variables), self.undefined(), this);
        }
        Some(this)
    }

    pub(super) fn this(&mut self) -> NodeId {
        match self.scopes.find(known::THIS) {
            None => self.leaf(Kind::GlobalThis),
            // A module's, which is never assigned.
            Some(binding) if self.scopes[binding].kind == BindingKind::Var => self.undefined(),
            Some(binding) => self.read(binding),
        }
    }

    pub(super) fn new_target(&mut self, span: Span) -> Lowered<NodeId> {
        match self.scopes.find(known::NEW_TARGET) {
            Some(binding) => Ok(self.read(binding)),
            None => self.error(span, "new.target expression is not allowed here"),
        }
    }

    pub(super) fn home_object(&mut self, span: Span) -> Lowered<NodeId> {
        match self.function.context.home {
            Home::None => self.error(span, "'super' keyword unexpected here"),
            Home::Unforeseen(literal) => {
                self.foresight.home_objects.insert(literal);
                Ok(self.undefined())
            }
            Home::Scope { depth, is_static } => {
                let home = self.scopes.find_at(self.intern(home_name(is_static)), depth);
                Ok(self.read(home.expect("declared before the methods")))
            }
        }
    }

    /// Notes a direct `eval`, and gives its index among the script's sites.
    pub(super) fn eval_site(&mut self) -> u32 {
        let (context, var_scope) = (self.function.context, self.function.var_scope);
        if let Home::Unforeseen(literal) = context.home {
            self.foresight.home_objects.insert(literal);
        }
        let is_function =
            self.function.kind != FunctionKind::TopLevel || matches!(self.goal, Goal::FunctionBody(_));
        if is_function && !context.strict {
            let in_parameters = matches!(var_scope, VarScope::Parameters { .. });
            self.foresight.eval_objects.insert((self.function.id, in_parameters));
        }
        let implicit = [known::THIS, known::NEW_TARGET, known::ARGUMENTS];
        let implicit: Vec<_> = implicit.into_iter().filter_map(|name| self.scopes.find(name)).collect();
        self.scopes.add_eval_site(self.function.id, context, var_scope, &implicit)
    }
}

pub(super) fn home_name(is_static: bool) -> &'static str {
    if is_static { "<static home>" } else { "<home>" }
}
