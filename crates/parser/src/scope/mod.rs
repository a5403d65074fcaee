//! Which declaration a name means, and what is known about how each is used.
//!
//! Lowering goes in evaluation order, so [`Binding::initialized`] says whether the binding is
//! certain to be initialised when the code now being lowered runs. Nothing outside a scope can name
//! its bindings, so closing it settles which of them need cells. [`layout`] then gives them places.

mod eval_site;
mod layout;

use std::ops::{Index, IndexMut, Range};
use std::rc::Rc;

pub use eval_site::EvalSite;
use eval_site::OuterScope;

use crate::ast::{FunctionId, Holder, ScopeId, Slot, StringId, VariableId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct BindingId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BindingKind {
    Var,
    /// Declared at the top of a function.
    Function,
    Parameter,
    Arguments,
    /// A function expression's name for itself.
    OwnName,
    /// `this` or `new.target`.
    Receiver,
    Let,
    Const,
    /// Declared in a block or a module. Sloppy plain functions may share a name.
    BlockFunction {
        may_repeat: bool,
    },
    /// A catch parameter that is no pattern, which a `var` may redeclare.
    Caught,
    Import(u32),
    /// A script's own `let`, `const` or `class`, which the realm holds.
    Global,
    Private(Private),
    /// One of ours, which is set once, before anything can read it.
    Hidden,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Private {
    Field,
    Method {
        is_static: bool,
    },
    /// The binding holds the getter.
    Accessor {
        is_static: bool,
        has_getter: bool,
        has_setter: bool,
    },
}

impl BindingKind {
    pub fn has_dead_zone(self) -> bool {
        matches!(self, Self::Parameter | Self::Receiver | Self::Let | Self::Const | Self::Import(_))
    }

    /// Whether a `var` of the same name may not be hoisted past it.
    pub fn is_lexical(self) -> bool {
        matches!(self, Self::Let | Self::Const | Self::BlockFunction { .. } | Self::Import(_) | Self::Global)
    }

    /// Whether the program named it.
    fn is_declared(self) -> bool {
        !matches!(self, Self::Arguments | Self::OwnName | Self::Private(_) | Self::Hidden)
    }

    pub fn is_mutable(self) -> bool {
        use BindingKind::*;
        matches!(self, Var | Function | Parameter | Arguments | Let | BlockFunction { .. } | Caught)
    }
}

/// How the call fills a binding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Passed {
    No,
    In(Slot),
    /// In any slot that the function names: `rest`, `arguments` or `new_target`.
    OnRequest,
}

#[derive(Debug)]
pub(crate) struct Binding {
    pub name: StringId,
    pub kind: BindingKind,
    /// Of its scope; the outermost is 0.
    pub depth: u32,
    /// `None` if it belongs to the code around a direct `eval`.
    pub function: Option<FunctionId>,
    pub passed: Passed,
    pub initialized: bool,
    /// Written other than by its one initialisation.
    pub assigned: bool,
    /// Some access to it may hit its dead zone.
    pub checked: bool,
    pub captured: bool,
    /// Needs a cell even if it is never assigned.
    pub shared: bool,
    /// Its id in its own function, once that function has used it.
    pub variable: Option<VariableId>,
    /// Uses that might change or keep the value. Counted for `arguments`.
    pub escapes: u32,
    pub slot: Option<Slot>,
    pub cell: Option<u32>,
    points: Range<u32>,
    scope: usize,
    shadowed: Option<BindingId>,
}

impl Binding {
    pub fn is_used(&self) -> bool {
        self.variable.is_some() || self.captured || self.shared
    }
}

/// An object whose properties are variables: that of a `with`, or the home of an `eval`'s `var`s.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BindingObject {
    pub binding: BindingId,
    pub is_with: bool,
}

#[derive(Debug, Default)]
struct ScopeDraft {
    function: Option<FunctionId>,
    parent: Option<usize>,
    bindings: Vec<BindingId>,
    /// Its `var`s rely on slots that nothing has used before.
    holds_vars: bool,
    seen_by_eval: bool,
    cell_count: u32,
    /// Where its function keeps the record; for the code around an `eval`, the calling function.
    record: Option<Holder>,
    /// The first slot that its children may use.
    end_slot: u32,
    description: Option<Rc<OuterScope>>,
}

/// What a function has declared and used so far.
#[derive(Debug, Default)]
struct FunctionDraft {
    parent: Option<FunctionId>,
    /// By [`ScopeId`].
    scopes: Vec<usize>,
    /// By [`VariableId`].
    variables: Vec<BindingId>,
}

/// The code around a point, as far as it decides what may be written there. An arrow function and
/// a direct `eval` inherit it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Context {
    pub strict: bool,
    pub home: Home,
    pub allows_super_call: bool,
    /// In a field's initialiser or a static block, where `arguments` is an error.
    pub in_initializer: bool,
}

/// Where a method finds its home object.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Home {
    #[default]
    None,
    /// The object literal at this offset, which was not expected to need a variable.
    Unforeseen(u32),
    /// A hidden variable of the scope at this depth.
    Scope { depth: u32, is_static: bool },
}

/// Where a `var` goes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum VarScope {
    #[default]
    Global,
    Local {
        depth: u32,
    },
    /// Only an `eval` in a parameter's initialiser declares here, and it may not reuse a name.
    Parameters {
        depth: u32,
    },
}

impl VarScope {
    pub fn depth(self) -> u32 {
        match self {
            VarScope::Global => 0,
            VarScope::Local { depth } | VarScope::Parameters { depth } => depth,
        }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Scopes {
    bindings: Vec<Binding>,
    scopes: Vec<ScopeDraft>,
    functions: Vec<FunctionDraft>,
    /// Outermost first, as are `objects`.
    open: Vec<usize>,
    objects: Vec<BindingObject>,
    /// By [`StringId`].
    innermost: Vec<Option<BindingId>>,
    outer_variables: rustc_hash::FxHashMap<(FunctionId, BindingId), VariableId>,
    eval_sites: Vec<eval_site::SiteDraft>,
}

impl Index<BindingId> for Scopes {
    type Output = Binding;

    fn index(&self, id: BindingId) -> &Binding {
        &self.bindings[id.0 as usize]
    }
}

impl IndexMut<BindingId> for Scopes {
    fn index_mut(&mut self, id: BindingId) -> &mut Binding {
        &mut self.bindings[id.0 as usize]
    }
}

impl Scopes {
    pub fn add_function(&mut self, parent: Option<FunctionId>) -> FunctionId {
        self.functions.push(FunctionDraft { parent, ..FunctionDraft::default() });
        FunctionId(self.functions.len() as u32 - 1)
    }

    /// The depth of the innermost open scope.
    pub fn depth(&self) -> u32 {
        self.open.len() as u32 - 1
    }

    pub fn open(&mut self, function: FunctionId, holds_vars: bool) {
        self.functions[function.index()].scopes.push(self.scopes.len());
        self.push(ScopeDraft { function: Some(function), holds_vars, ..ScopeDraft::default() });
    }

    fn push(&mut self, scope: ScopeDraft) {
        self.scopes.push(ScopeDraft { parent: self.open.last().copied(), ..scope });
        self.open.push(self.scopes.len() - 1);
    }

    /// Closes the innermost scope and settles which of its bindings are cells.
    pub fn close(&mut self) -> ClosedScope {
        let depth = self.depth();
        let index = self.open.pop().expect("a scope is open");
        if self.objects.last().is_some_and(|object| self[object.binding].depth == depth) {
            self.objects.pop();
        }
        let scope = &mut self.scopes[index];
        let mut has_dead_zone = false;
        for id in scope.bindings.iter().rev() {
            let binding = &self.bindings[id.0 as usize];
            self.innermost[binding.name.index()] = binding.shadowed;
        }
        for id in &scope.bindings {
            let binding = &mut self.bindings[id.0 as usize];
            if matches!(binding.kind, BindingKind::Import(_) | BindingKind::Global) {
                continue;
            }
            // Every function has these, so an `eval` marks just the ones that it can reach.
            let is_implicit = matches!(binding.kind, BindingKind::Arguments | BindingKind::Receiver);
            if scope.seen_by_eval && !is_implicit {
                binding.shared = true;
                binding.assigned |= binding.kind.is_mutable();
            }
            if binding.shared || (binding.captured && binding.assigned) {
                binding.cell = Some(scope.cell_count);
                scope.cell_count += 1;
            }
            has_dead_zone |= binding.checked;
        }
        let has_record = scope.cell_count > 0;
        let siblings = &self.functions[scope.function.expect("outer scopes stay open").index()].scopes;
        let id = ScopeId(siblings.partition_point(|&sibling| sibling < index) as u32);
        ClosedScope { id, has_record, needs_setup: has_record || has_dead_zone }
    }

    /// Adds a binding to the innermost scope, hiding any other of the name.
    pub fn declare(&mut self, name: StringId, kind: BindingKind) -> BindingId {
        let id = BindingId(self.bindings.len() as u32);
        let depth = self.depth();
        let scope = self.open[depth as usize];
        if self.innermost.len() <= name.index() {
            self.innermost.resize(name.index() + 1, None);
        }
        self.scopes[scope].bindings.push(id);
        self.bindings.push(Binding {
            name,
            kind,
            depth,
            function: self.scopes[scope].function,
            passed: Passed::No,
            initialized: false,
            assigned: false,
            checked: false,
            captured: false,
            shared: false,
            variable: None,
            escapes: 0,
            slot: None,
            cell: None,
            points: 0..0,
            scope,
            shadowed: self.innermost[name.index()].replace(id),
        });
        id
    }

    /// Gives the innermost scope an object, which is asked for the names that the scope lacks.
    pub fn declare_object(&mut self, name: StringId, is_with: bool) -> BindingId {
        let binding = self.declare(name, BindingKind::Hidden);
        self.objects.push(BindingObject { binding, is_with });
        binding
    }

    /// Every open binding of the name, innermost first.
    pub fn all_named(&self, name: StringId) -> impl Iterator<Item = BindingId> {
        std::iter::successors(self.find(name), |&id| self[id].shadowed)
    }

    pub fn find(&self, name: StringId) -> Option<BindingId> {
        *self.innermost.get(name.index())?
    }

    /// The binding in one open scope. A function's own name is outside all of its scopes.
    pub fn find_at(&self, name: StringId, depth: u32) -> Option<BindingId> {
        let id = self.all_named(name).find(|&id| self[id].depth <= depth)?;
        (self[id].depth == depth && self[id].kind != BindingKind::OwnName).then_some(id)
    }

    pub fn object_at(&self, depth: u32) -> Option<BindingId> {
        self.objects.iter().map(|object| object.binding).find(|&id| self[id].depth == depth)
    }

    /// The objects that may hide a binding, or a global, outermost first.
    pub fn objects_over(&self, binding: Option<BindingId>) -> &[BindingObject] {
        let from = binding.map_or(0, |id| self[id].depth + u32::from(self[id].kind != BindingKind::OwnName));
        &self.objects[self.objects.partition_point(|object| self[object.binding].depth < from)..]
    }

    /// The bindings of the innermost scope, in the order of their declaration.
    pub fn current(&self) -> &[BindingId] {
        &self.scopes[self.open[self.depth() as usize]].bindings
    }

    /// Notes that the function's initialised bindings exist at one of [`crate::ast::Variable::points`].
    pub fn note_existing(&mut self, function: FunctionId, point: u32) {
        let own =
            self.open.iter().rev().map(|&it| &self.scopes[it]).take_while(|it| it.function == Some(function));
        for id in own.flat_map(|scope| &scope.bindings) {
            let Binding { kind, initialized, points, .. } = &mut self.bindings[id.0 as usize];
            if kind.is_declared() && (*initialized || *kind == BindingKind::Var) {
                *points = if points.end == 0 { point } else { points.start }..points.end.max(point + 1);
            }
        }
    }

    /// Notes that the function uses the binding here, and gives its name for it.
    pub fn variable(&mut self, function: FunctionId, id: BindingId) -> VariableId {
        let binding = &mut self.bindings[id.0 as usize];
        let variables = &mut self.functions[function.index()].variables;
        let add = || {
            variables.push(id);
            VariableId(variables.len() as u32 - 1)
        };
        if binding.function == Some(function) {
            return *binding.variable.get_or_insert_with(add);
        }
        binding.captured = true;
        binding.shared |= !binding.initialized;
        *self.outer_variables.entry((function, id)).or_insert_with(add)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct ClosedScope {
    pub id: ScopeId,
    pub has_record: bool,
    pub needs_setup: bool,
}
