//! Function objects: native ones, bound ones, and the properties that all of them get on first touch.

use pancake_parser::ast::{FunctionKind, Member};

use crate::heap::{CellKind, Link, ObjectCell, Raw, flag};
use crate::object::lookup::{self, Finding};
use crate::object::{Accessor, Family, Shape, prototype_word};
use crate::{
    Attributes, Call, Completion, Core, Field, Handle, Intrinsic, JsString, Key, Object, Payload, Realm,
    RealmData, Trace, Tracer, Value, Vm, Word, key, trace_fields,
};

/// The body of a native function. It serves `new` too: see [`Call::new_target`].
pub type NativeFn = fn(&Vm, Call) -> Completion<Value>;

/// Advances a built-in iterator, which is `this` and may be of the wrong type. `None` is the end.
pub type StepFn = fn(&Vm, this: &Value) -> Completion<Option<Value>>;

pub(crate) enum Captures {
    None,
    /// The word of a `Handle`, or what [`NativeFunction::holding`] was given.
    Cell(Field),
    Step(StepFn),
}

pub struct NativeFunction {
    pub(crate) function: NativeFn,
    pub(crate) realm: Link<RealmData>,
    name: Field<JsString>,
    length: u32,
    captures: Captures,
}

impl Trace for NativeFunction {
    fn trace(&self, tracer: &mut Tracer) {
        self.realm.trace(tracer);
        self.name.trace(tracer);
        if let Captures::Cell(captures) = &self.captures {
            captures.trace(tracer);
        }
    }
}

impl Payload for NativeFunction {}

impl NativeFunction {
    pub(crate) fn create<'a>(
        realm: Link<RealmData>,
        shape: Link<Shape>,
        name: &JsString,
        length: u32,
        function: NativeFn,
        captures: Captures,
    ) -> &'a ObjectCell {
        let native = NativeFunction { function, realm, name: Field::new(name), length, captures };
        ObjectCell::create_with_payload(CellKind::Native, shape, native)
    }

    /// An anonymous function of one argument that keeps a word, with no cell of its own for that.
    #[inline]
    pub(crate) fn holding(realm: Link<RealmData>, function: NativeFn, word: Raw) -> Raw {
        let captures = Captures::Cell(Field::from_raw(word));
        NativeFunction::create(realm, realm.function_shape(), &JsString::empty(), 1, function, captures).raw()
    }

    pub(crate) fn held(&self) -> Option<&Field> {
        if let Captures::Cell(held) = &self.captures { Some(held) } else { None }
    }

    /// The name that it was made with.
    pub fn name(&self) -> JsString {
        self.name.get()
    }

    #[inline]
    pub(crate) fn step(&self) -> Option<StepFn> {
        if let Captures::Step(step) = self.captures { Some(step) } else { None }
    }

    pub(crate) fn captures<T: 'static>(&self) -> Option<&T> {
        self.held()?.raw().downcast()
    }

    pub fn is_bound(&self) -> bool {
        self.captures::<Bound>().is_some()
    }

    pub fn bound_target(&self) -> Option<Object> {
        self.captures::<Bound>().map(|bound| bound.target.get())
    }

    pub(crate) fn add_length_and_name(&self, function: &ObjectCell) {
        function.insert(key!("length"), self.length, Attributes::CONFIGURABLE);
        function.insert(key!("name"), self.name(), Attributes::CONFIGURABLE);
    }
}

impl<'a> Call<'a> {
    /// What [`Vm::new_closure`] gave this function. Panics if that was no `T`.
    pub fn captures<T: 'static>(self) -> &'a T {
        self.callee()
            .as_native()
            .and_then(NativeFunction::captures)
            .expect("the function was made with a `T`")
    }

    /// The same as a handle, to give to another function.
    pub fn captures_handle<T: 'static>(self) -> Handle<T> {
        let Some(Captures::Cell(captures)) = self.callee().as_native().map(|native| &native.captures) else {
            panic!("the function was made with no captures")
        };
        Link::<T>::downcast(captures.raw()).expect("the function was made with a `T`").root()
    }
}

pub(crate) fn next_by_stepping(vm: &Vm, call: Call) -> Completion<Value> {
    let step =
        call.callee().as_native().and_then(NativeFunction::step).expect("`iterator_next` gave it a step");
    let value = step(vm, call.this())?;
    let is_done = value.is_none();
    Ok(vm.iterator_result(&value.unwrap_or_default(), is_done).into())
}

struct Bound {
    target: Field<Object>,
    this: Field,
    arguments: Box<[Field]>,
}

trace_fields!(Bound { target, this, arguments });

fn call_bound(vm: &Vm, call: Call) -> Completion<Value> {
    let bound = call.captures::<Bound>();
    let target = bound.target.get();
    let joined: Vec<Value>;
    let mut arguments = call.args();
    if !bound.arguments.is_empty() {
        joined = bound.arguments.iter().map(Field::get).chain(arguments.iter().cloned()).collect();
        arguments = &joined;
    }
    match call.new_target() {
        None => vm.call(target.as_value(), &bound.this.get(), arguments),
        Some(new_target) => {
            let new_target = if new_target == call.callee() { &target } else { new_target };
            vm.construct_with_target(&target, arguments, new_target).map(Value::from)
        }
    }
}

/// What sort of function a closure is.
#[derive(Clone, Copy)]
pub struct FunctionInfo {
    pub is_class: bool,
    pub is_async: bool,
    pub is_generator: bool,
    pub is_strict: bool,
}

impl ObjectCell {
    #[inline]
    pub(crate) fn own_realm(&self) -> Option<Link<RealmData>> {
        self.as_native()
            .map(|native| native.realm)
            .or_else(|| self.as_closure().map(|closure| closure.code.realm))
    }

    /// Whether it is a native function with this body. For fast paths: it may wrongly say no.
    #[inline]
    pub fn is_native(&self, body: NativeFn) -> bool {
        self.as_native().is_some_and(|native| std::ptr::fn_addr_eq(native.function, body))
    }

    /// Whether reading a name or a symbol would call a getter that [`is_native`](Self::is_native).
    #[inline]
    pub fn has_native_getter(&self, key: &Key, body: NativeFn) -> bool {
        let Finding::Accessor(location) = lookup::for_reading(self, key.word()) else { return false };
        let getter = Accessor::of(location.of(self).raw()).get.raw();
        getter.as_object().is_some_and(|getter| getter.is_native(body))
    }

    /// `None` unless it is a function written in JavaScript.
    pub fn function_info(&self) -> Option<FunctionInfo> {
        let function = self.as_closure()?.code.get().function();
        Some(FunctionInfo {
            is_class: matches!(
                function.kind,
                FunctionKind::BaseConstructor | FunctionKind::DerivedConstructor
            ),
            is_async: function.is_async,
            is_generator: function.is_generator,
            is_strict: function.strict,
        })
    }

    /// `None` unless it is a function written in JavaScript.
    pub fn source_text(&self) -> Option<JsString> {
        let code = self.as_closure()?.code;
        Some(code.unit().file.source.utf16(code.function().source.clone()).as_slice().into())
    }

    /// The `name` of a function that has not been given its properties yet.
    pub(crate) fn unmade_function_name(&self) -> Option<JsString> {
        match (self.shape().family, self.as_closure()) {
            (Family::LazyFunction, Some(closure)) => {
                Some(JsString::of(closure.code.unit().string(closure.code.function().name)))
            }
            (Family::LazyFunction | Family::LazyIntrinsic, _) => self.as_native().map(NativeFunction::name),
            _ => None,
        }
    }

    #[cold]
    pub(crate) fn materialize_function(&self) {
        let name = self.unmade_function_name().unwrap_or_else(JsString::empty);
        self.set_shape(Shape::root(self.shape().prototype_word(), Family::Plain, 0));
        let Some(closure) = self.as_closure() else {
            return self.as_native().into_iter().for_each(|native| native.add_length_and_name(self));
        };
        let (function, realm) = (closure.code.function(), closure.code.realm);
        self.insert(key!("length"), function.length, Attributes::CONFIGURABLE);
        self.insert(key!("name"), name, Attributes::CONFIGURABLE);
        let prototype = if function.is_generator {
            let parent =
                if function.is_async { Core::AsyncGeneratorPrototype } else { Core::GeneratorPrototype };
            Object::with_prototype(Some(&realm.core(parent).handle()))
        } else if function.kind == FunctionKind::Ordinary && !function.is_async {
            let prototype = ObjectCell::create(CellKind::Ordinary, realm.object_shape());
            prototype.insert(key!("constructor"), self.handle(), Attributes::HIDDEN);
            prototype.handle()
        } else {
            return;
        };
        self.insert(key!("prototype"), prototype, Attributes::WRITABLE);
    }
}

impl Vm {
    /// A native function of the current realm.
    pub fn new_function(&self, name: &Key, length: u32, function: NativeFn) -> Object {
        self.new_native(name, length, function, Captures::None)
    }

    /// A native function that finds `captures` by [`Call::captures`]. Several can share one cell.
    pub fn new_closure<T>(
        &self,
        name: &Key,
        length: u32,
        function: NativeFn,
        captures: &Handle<T>,
    ) -> Object {
        self.new_native(name, length, function, Captures::Cell(Field::from_raw(captures.word())))
    }

    /// As [`Self::new_closure`], but `new` may be applied to it. It has no `prototype` yet.
    pub fn new_constructor_closure<T>(
        &self,
        name: &Key,
        length: u32,
        function: NativeFn,
        captures: &Handle<T>,
    ) -> Object {
        let closure = self.new_closure(name, length, function, captures);
        closure.set_flags(flag::CONSTRUCTOR);
        closure
    }

    fn new_native(&self, name: &Key, length: u32, function: NativeFn, captures: Captures) -> Object {
        let realm = self.current_realm();
        let name = function_name(name, Member::Value);
        NativeFunction::create(realm, realm.function_shape(), &name, length, function, captures).handle()
    }

    /// <https://tc39.es/ecma262/#sec-boundfunctioncreate>. It has this `name` and `length`.
    pub fn new_bound_function(
        &self,
        target: &Object,
        prototype: Option<&Object>,
        (this, arguments): (&Value, &[Value]),
        (name, length): (&JsString, f64),
    ) -> Object {
        let arguments = arguments.iter().map(Field::new).collect();
        let bound = Link::new(Bound { target: Field::new(target), this: Field::new(this), arguments });
        let shape = Shape::root(prototype_word(prototype), Family::LazyFunction, 0);
        let captures = Captures::Cell(Field::from_raw(bound.raw()));
        let function =
            NativeFunction::create(self.current_realm(), shape, name, length as u32, call_bound, captures);
        function.set_flags(if target.is_constructor() { flag::CONSTRUCTOR } else { 0 });
        if length > u32::MAX.into() {
            function.insert(key!("length"), length, Attributes::CONFIGURABLE);
        }
        function.handle()
    }

    /// <https://tc39.es/ecma262/#sec-getfunctionrealm>
    pub fn function_realm(&self, function: &Object) -> Completion<Realm> {
        let mut function = self.behind_proxies(function)?;
        while let Some(target) = function.as_native().and_then(NativeFunction::bound_target) {
            function = self.behind_proxies(&target)?;
        }
        Ok(function.own_realm().unwrap_or_else(|| self.current_realm()).root())
    }

    /// <https://tc39.es/ecma262/#sec-getprototypefromconstructor>
    pub fn prototype_from_constructor(
        &self,
        constructor: &Object,
        fallback: &'static Intrinsic,
    ) -> Completion<Object> {
        match self.get(constructor, key!("prototype"))?.as_object() {
            Some(prototype) => Ok(prototype.clone()),
            None => Ok(self.function_realm(constructor)?.intrinsic(fallback)),
        }
    }

    /// The new target of a constructor that cannot be called without `new`.
    pub fn require_new<'a>(&self, call: Call<'a>) -> Completion<&'a Object> {
        call.new_target().ok_or_else(|| {
            let name = call.callee().as_native().map_or_else(JsString::empty, NativeFunction::name);
            self.type_error(format!("Constructor {name} requires 'new'"))
        })
    }

    /// The payload of `this`, or a TypeError that names the method, such as `Map.prototype.get`.
    #[inline]
    pub fn this_payload<'a, T: Payload>(&self, call: Call<'a>, class: &str) -> Completion<&'a T> {
        call.this().payload().ok_or_else(|| self.incompatible_receiver(call, class))
    }

    #[cold]
    pub fn incompatible_receiver(&self, call: Call, class: &str) -> crate::Thrown {
        let name = call.callee().as_native().map_or_else(JsString::empty, NativeFunction::name).to_string();
        let (prefix, name) = name.strip_prefix("get ").map_or(("", &*name), |name| ("get ", name));
        let this = self.describe(call.this());
        self.type_error(format!(
            "Method {prefix}{class}.prototype.{name} called on incompatible receiver {this}"
        ))
    }
}

/// <https://tc39.es/ecma262/#sec-setfunctionname>
pub(crate) fn function_name(key: &Key, member: Member) -> JsString {
    let mut name = crate::StringBuilder::new();
    match (member, key.as_name()) {
        (Member::Value, Some(name)) => return name.clone(),
        (Member::Value, None) => {}
        (Member::Getter, _) => name.push_str("get "),
        (Member::Setter, _) => name.push_str("set "),
    }
    match key.as_symbol().map(|symbol| (symbol.is_private(), symbol.description())) {
        Some((_, None)) => {}
        Some((true, Some(description))) => name.push(&description),
        Some((false, Some(description))) => {
            name.push_str("[");
            name.push(&description);
            name.push_str("]");
        }
        None => name.push(&JsString::from_word(key.to_value().word())),
    }
    JsString::from_units(name.units())
}
