//! Compiled source, and the executable form of each of its functions.
//!
//! The first closure of a function gets code of its own, whose tree treats that closure's captures
//! as constants: most functions have only the one. Later closures share a general tree.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use pancake_parser::ast::{CellStart, Function, FunctionId, FunctionKind, Script, StringId};

use crate::heap::{ClosureCell, Link, Raw, RecordCell, StringCell, charge, flag};
use crate::module::ModuleRecord;
use crate::object::{Family, Shape};
use crate::tree::{Arena, Cache, Node};
use crate::{Core, Field, Handle, JsString, Probes, RealmData, SourceFile, Trace, Tracer};

/// One parsed source text in one realm.
pub(crate) struct Unit {
    pub script: Rc<Script>,
    pub file: Rc<SourceFile>,
    pub realm: Link<RealmData>,
    /// The module that this is, or that the `eval` which made it ran in.
    pub module: Field<Option<Handle<ModuleRecord>>>,
    /// How many direct `eval`s it is within.
    pub eval_nesting: Cell<u32>,
    /// Interned on first use.
    strings: Box<[Field]>,
    /// For each function: `undefined` before its first closure, `null` after, and then its shared code.
    codes: Box<[Field]>,
    pub templates: Box<[Field]>,
}

impl Trace for Unit {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.count(self.size());
        self.realm.trace(tracer);
        self.module.trace(tracer);
        self.strings.trace(tracer);
        self.codes.trace(tracer);
        self.templates.trace(tracer);
    }
}

impl Unit {
    pub fn create(script: Rc<Script>, file: Rc<SourceFile>, realm: Link<RealmData>) -> Link<Unit> {
        let fields = |count| vec![Field::default(); count].into();
        let (strings, codes) = (fields(script.strings.len()), fields(script.functions.len()));
        let templates = fields(script.templates.len());
        let unit = Link::new(Unit {
            script,
            file,
            realm,
            module: Field::default(),
            eval_nesting: Cell::new(0),
            strings,
            codes,
            templates,
        });
        charge(unit.size());
        unit
    }

    fn size(&self) -> usize {
        size_of_val(&*self.script.nodes) + size_of_val(&*self.script.functions) + self.file.source.text.len()
    }

    pub fn string<'a>(&self, id: StringId) -> &'a StringCell {
        let field = &self.strings[id.index()];
        if field.raw() == Raw::UNDEFINED {
            field.set_raw(crate::value::intern(JsString::from(self.script.string(id)).cell()).raw());
        }
        field.raw().as_string().expect("it was just interned")
    }

    /// A record for the top level's first scope, before any call has passed it anything.
    pub fn new_top_level_record<'a>(&self) -> &'a RecordCell {
        let record = self.script.functions[0].scopes.first().and_then(|scope| scope.record.as_ref());
        let cells = record.map_or(&[][..], |record| &record.cells);
        let start =
            |index: usize| if cells[index] == CellStart::DeadZone { Raw::EMPTY } else { Raw::UNDEFINED };
        RecordCell::create(cells.len(), start)
    }

    pub fn key(&self, id: StringId) -> Raw {
        Raw::key_of(self.string(id))
    }
}

impl Link<Unit> {
    /// The code for a new closure.
    #[inline]
    pub fn code_for(self, id: FunctionId) -> Link<Code> {
        let known = &self.codes[id.index()];
        Link::downcast(known.raw()).unwrap_or_else(|| {
            let code = Code::create(self, id, known.raw() == Raw::UNDEFINED);
            known.set_raw(if code.is_private { Raw::NULL } else { code.raw() });
            code
        })
    }
}

/// What a call needs to know.
pub(crate) struct Entry {
    pub node: Cell<Node>,
    /// The same, or past a sloppy function's coercion of `this`, for when that is an object.
    pub node_for_objects: Cell<Node>,
    /// The arguments to keep, and the slots to make. A node that sets its frame up itself has
    /// `u32::MAX` and 0.
    pub parameters: Cell<u32>,
    pub slots: Cell<u32>,
}

impl Entry {
    /// The next call builds another tree, with the same slots. The old one stays for running calls.
    fn forget_tree(&self) {
        self.node.set(Node::unbuilt());
        self.node_for_objects.set(Node::unbuilt());
        self.parameters.set(u32::MAX);
        self.slots.set(0);
    }
}

#[repr(C)]
pub(crate) struct Code {
    pub entry: Entry,
    pub realm: Link<RealmData>,
    pub capture_count: u32,
    /// The slots of a frame, with those that resumable nodes keep their places in.
    pub frame_size: Cell<u32>,
    pub is_derived: bool,
    /// Whether only one closure has it.
    pub is_private: bool,
    /// Whether its tree tells observers of calls.
    pub is_probed: Cell<bool>,
    is_constructor: bool,
    id: FunctionId,
    unit: Link<Unit>,
    /// The shape of a new closure.
    shape: Link<Shape>,
    /// Where a suspended call goes on.
    pub body: Cell<Node>,
    pub arena: Arena,
    /// The cells that nodes point to.
    pub constants: RefCell<Vec<Field>>,
    /// The caches that have been filled.
    pub caches: RefCell<Vec<&'static Cache>>,
}

impl Trace for Code {
    fn trace(&self, tracer: &mut Tracer) {
        if self.is_probed.get() != (self.realm.vm().probes() >= Probes::Calls) {
            self.entry.forget_tree();
        }
        tracer.count(self.arena.size());
        self.unit.trace(tracer);
        self.shape.trace(tracer);
        self.constants.trace(tracer);
        self.caches.borrow().iter().for_each(|cache| cache.trace(tracer));
    }
}

impl Code {
    #[inline(never)]
    fn create(unit: Link<Unit>, id: FunctionId, is_private: bool) -> Link<Code> {
        let (function, realm) = (&unit.script.functions[id.index()], unit.realm);
        let shape_of = |prototype| Shape::root(realm.core(prototype).raw(), Family::LazyFunction, 0);
        let shape = match (function.is_async, function.is_generator) {
            (false, false) => realm.function_shape(),
            (true, false) => shape_of(Core::AsyncFunctionPrototype),
            (false, true) => shape_of(Core::GeneratorFunctionPrototype),
            (true, true) => shape_of(Core::AsyncGeneratorFunctionPrototype),
        };
        Link::new(Code {
            entry: Entry {
                node: Cell::new(Node::unbuilt()),
                node_for_objects: Cell::new(Node::unbuilt()),
                parameters: Cell::new(u32::MAX),
                slots: Cell::new(0),
            },
            realm,
            capture_count: function.captures.len() as u32,
            frame_size: Cell::new(function.slot_count),
            is_derived: function.kind == FunctionKind::DerivedConstructor,
            is_private,
            is_probed: Cell::new(false),
            is_constructor: match function.kind {
                FunctionKind::BaseConstructor | FunctionKind::DerivedConstructor => true,
                kind => kind == FunctionKind::Ordinary && !function.is_async && !function.is_generator,
            },
            id,
            unit,
            shape,
            body: Cell::new(Node::unbuilt()),
            arena: Arena::default(),
            constants: RefCell::default(),
            caches: RefCell::default(),
        })
    }

    #[inline]
    pub fn unit(&self) -> Link<Unit> {
        self.unit
    }

    #[inline]
    pub fn function(&self) -> &Function {
        &self.unit.script.functions[self.id.index()]
    }

    /// Keeps a word alive for as long as this code is.
    pub fn keep(&self, word: Raw) -> Raw {
        if word.is_cell() {
            self.constants.borrow_mut().push(Field::from_raw(word));
        }
        word
    }
}

impl Link<Code> {
    #[inline]
    pub fn close<'a>(self, capture: impl FnMut(usize) -> Raw) -> &'a ClosureCell {
        let closure = ClosureCell::create(self.shape, self, capture);
        closure.object.set_flags(u8::from(self.is_constructor) * flag::CONSTRUCTOR);
        closure
    }
}
