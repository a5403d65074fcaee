//! Realms: a global object, its lexical declarations, and a set of intrinsics.

use std::any::TypeId;
use std::cell::{Cell, RefCell};

use rustc_hash::FxHashMap;

use crate::heap::{CellKind, Link, ObjectCell, Raw, RecordCell};
use crate::object::{DEFAULT_INLINE_SLOTS, Family, KnownShape, Shape, lookup};
use crate::ops::ArrayIteration;
use crate::{
    Attributes, Completion, ErrorKind, Field, Handle, Intrinsic, JsString, Member, Object, Trace, Tracer, Vm,
    Word, key,
};

/// The standard library, as far as the evaluator needs to know it.
pub struct Library {
    /// `Promise.prototype.then`, and the getter of every `Symbol.species`.
    pub promise_then: crate::NativeFn,
    pub species_getter: crate::NativeFn,
    pub core: fn(Core) -> &'static Intrinsic,
    /// The properties of every global object.
    pub globals: &'static [&'static [Member]],
    /// The getter, which `array.length` need not call.
    pub typed_array_length: crate::NativeFn,
    /// Compiles a literal. Each evaluation of it calls `copy_regexp` with the result.
    pub create_regexp: fn(&Vm, pattern: &JsString, flags: &JsString) -> Completion<Object>,
    pub copy_regexp: fn(&Vm, literal: &Object) -> Object,
    /// <https://tc39.es/ecma262/#sec-createasyncfromsynciterator>
    pub async_from_sync_iterator: fn(&Vm, iterator: &Object, next: &crate::Value) -> Object,
}

/// The intrinsics that the language itself uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Core {
    ObjectPrototype,
    FunctionPrototype,
    /// `Function.prototype[Symbol.hasInstance]`
    HasInstance,
    ThrowTypeError,
    Eval,
    ArrayPrototype,
    /// `Array.prototype.values`
    ArrayValues,
    ArrayIteratorPrototype,
    /// Its `next`: see [`Intrinsic::iterator_next`].
    ArrayIteratorNext,
    BooleanPrototype,
    NumberPrototype,
    StringPrototype,
    SymbolPrototype,
    BigIntPrototype,
    Error,
    ErrorPrototype,
    RangeErrorPrototype,
    ReferenceErrorPrototype,
    SuppressedErrorPrototype,
    SyntaxErrorPrototype,
    TypeErrorPrototype,
    UriErrorPrototype,
    Promise,
    PromisePrototype,
    AsyncFunctionPrototype,
    GeneratorFunctionPrototype,
    GeneratorPrototype,
    AsyncGeneratorFunctionPrototype,
    AsyncGeneratorPrototype,
}

const CORE_COUNT: usize = Core::AsyncGeneratorPrototype as usize + 1;

impl Core {
    pub(crate) fn error_prototype(kind: ErrorKind) -> Core {
        match kind {
            ErrorKind::Error => Core::ErrorPrototype,
            ErrorKind::Range => Core::RangeErrorPrototype,
            ErrorKind::Reference => Core::ReferenceErrorPrototype,
            ErrorKind::Suppressed => Core::SuppressedErrorPrototype,
            ErrorKind::Syntax => Core::SyntaxErrorPrototype,
            ErrorKind::Type => Core::TypeErrorPrototype,
            ErrorKind::Uri => Core::UriErrorPrototype,
        }
    }
}

pub type Realm = Handle<RealmData>;

/// A top-level `let`, `const` or `class` of a script.
#[derive(Clone, Copy)]
pub(crate) struct GlobalLexical {
    pub record: Raw,
    pub is_const: bool,
}

impl GlobalLexical {
    pub fn field<'a>(self) -> &'a Field {
        RecordCell::of(self.record).field(0)
    }
}

pub struct RealmData {
    vm: Link<Vm>,
    global: Field<Option<Object>>,
    lexicals: RefCell<FxHashMap<Raw, GlobalLexical>>,
    /// Those made so far, by the address of their description.
    pub(crate) intrinsics: RefCell<FxHashMap<usize, Field<Object>>>,
    core: [Field<Option<Object>>; CORE_COUNT],
    states: RefCell<Vec<(TypeId, Field)>>,
    object_shape: KnownShape,
    array_shape: KnownShape,
    function_shape: KnownShape,
    pub(crate) promise_shape: KnownShape,
    pub(crate) iterator_result_shape: KnownShape,
    pub(crate) strict_arguments_shape: KnownShape,
    pub(crate) sloppy_arguments_shape: KnownShape,
    pub(crate) array_iteration: Cell<ArrayIteration>,
    pub(crate) plain_promises: crate::Assumptions,
}

impl Trace for RealmData {
    fn trace(&self, tracer: &mut Tracer) {
        self.vm.trace(tracer);
        self.global.trace(tracer);
        for (&name, lexical) in self.lexicals.borrow().iter() {
            tracer.mark(name);
            tracer.mark(lexical.record);
        }
        self.intrinsics.borrow().values().for_each(|intrinsic| intrinsic.trace(tracer));
        self.states.borrow().iter().for_each(|(_, state)| state.trace(tracer));
        for shape in [
            &self.object_shape,
            &self.array_shape,
            &self.function_shape,
            &self.promise_shape,
            &self.iterator_result_shape,
            &self.strict_arguments_shape,
            &self.sloppy_arguments_shape,
        ] {
            shape.trace(tracer);
        }
    }
}

impl RealmData {
    pub(crate) fn create(vm: Link<Vm>) -> Realm {
        let realm = Handle::new(RealmData {
            vm,
            global: Field::default(),
            lexicals: RefCell::default(),
            intrinsics: RefCell::default(),
            core: Default::default(),
            states: RefCell::default(),
            object_shape: KnownShape::default(),
            array_shape: KnownShape::default(),
            function_shape: KnownShape::default(),
            promise_shape: KnownShape::default(),
            iterator_result_shape: KnownShape::default(),
            strict_arguments_shape: KnownShape::default(),
            sloppy_arguments_shape: KnownShape::default(),
            array_iteration: Cell::default(),
            plain_promises: Default::default(),
        });
        let shape = Shape::dictionary(Link::of(&realm).core(Core::ObjectPrototype).raw(), Family::Plain, 1);
        let global = ObjectCell::create(CellKind::Ordinary, shape).handle();
        global.insert(key!("globalThis"), &global, Attributes::HIDDEN);
        vm.library.globals.iter().for_each(|members| realm.define_members(&global, members));
        realm.global.set(&Some(global));
        realm
    }

    #[inline(always)]
    pub fn vm(&self) -> &Vm {
        &self.vm
    }

    pub(crate) fn vm_link(&self) -> Link<Vm> {
        self.vm
    }

    pub fn global_this(&self) -> Object {
        self.global.get().expect("a realm is made with its global object")
    }

    /// What another crate keeps per realm, made on first use.
    pub fn state<T: Default + Trace + 'static>(&self) -> Handle<T> {
        let known = self
            .states
            .borrow()
            .iter()
            .find(|(id, _)| *id == TypeId::of::<T>())
            .map(|(_, state)| state.raw());
        Handle::from_word(known.unwrap_or_else(|| {
            let state = Link::new(T::default()).raw();
            self.states.borrow_mut().push((TypeId::of::<T>(), Field::from_raw(state)));
            state
        }))
    }

    pub(crate) fn lexical(&self, name: Raw) -> Option<GlobalLexical> {
        self.lexicals.borrow().get(&name).copied()
    }

    /// The names of the top-level `let`, `const` and `class` declarations.
    pub fn lexical_names(&self) -> Vec<JsString> {
        self.lexicals.borrow().keys().map(|&name| JsString::from_word(name)).collect()
    }

    pub(crate) fn declare_lexical(&self, name: Raw, is_const: bool) {
        let record = RecordCell::create(1, |_| Raw::EMPTY).raw();
        self.lexicals.borrow_mut().insert(name, GlobalLexical { record, is_const });
        // It may hide a property of the global object.
        lookup::flush();
    }
}

impl Link<RealmData> {
    #[inline]
    pub fn core<'a>(self, which: Core) -> &'a ObjectCell {
        self.core[which as usize].raw().as_object().unwrap_or_else(|| self.create_core(which))
    }

    #[cold]
    fn create_core<'a>(self, which: Core) -> &'a ObjectCell {
        let object = self.intrinsic((self.vm.library.core)(which));
        self.core[which as usize].set_raw(object.raw());
        object
    }

    #[inline]
    pub fn object_shape(self) -> Link<Shape> {
        let create =
            || Shape::root(self.core(Core::ObjectPrototype).raw(), Family::Plain, DEFAULT_INLINE_SLOTS);
        self.object_shape.get_or(create)
    }

    #[inline]
    pub fn array_shape(self) -> Link<Shape> {
        self.array_shape.get_or(|| Shape::root(self.core(Core::ArrayPrototype).raw(), Family::Array, 0))
    }

    #[inline]
    pub fn function_shape(self) -> Link<Shape> {
        self.function_shape
            .get_or(|| Shape::root(self.core(Core::FunctionPrototype).raw(), Family::LazyFunction, 0))
    }
}

impl Vm {
    /// One of the current realm's intrinsics that the language itself uses.
    #[inline]
    pub fn core(&self, which: Core) -> Object {
        self.current_realm().core(which).handle()
    }

    /// The current realm's copy of an intrinsic.
    #[inline]
    pub fn intrinsic(&self, which: &'static Intrinsic) -> Object {
        self.current_realm().intrinsic(which).handle()
    }

    pub fn global_this(&self) -> Object {
        self.current_realm().global_this()
    }
}
