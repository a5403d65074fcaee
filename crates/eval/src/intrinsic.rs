//! Built-in objects as static tables. A realm makes an empty shell for one when something refers
//! to it, and fills the shell when something looks inside, so start-up does not grow with them.

use crate::function::{Captures, next_by_stepping};
use crate::heap::{CellKind, Link, ObjectCell, Raw, flag};
use crate::object::{Family, Shape};
use crate::{
    Attributes, Core, Field, JsString, Key, NativeFn, NativeFunction, Object, Property, Realm, RealmData,
    StepFn, Value, WellKnown, Word, Wrapper, key,
};

/// Describes one built-in object. Declare it as a `static`: its address is its identity.
pub struct Intrinsic {
    body: Body,
    parent: Parent,
    members: &'static [Member],
    /// A constructor's `prototype`.
    prototype: Option<&'static Intrinsic>,
    is_frozen: bool,
}

#[derive(Clone, Copy)]
enum Body {
    Plain,
    Array,
    Wrapper(fn() -> Value),
    Function { name: &'static str, length: u32, function: NativeFn, step: Option<StepFn> },
}

#[derive(Clone, Copy)]
enum Parent {
    /// `Function.prototype` for a function, and otherwise `Object.prototype`.
    Usual,
    Null,
    Other(&'static Intrinsic),
}

impl Intrinsic {
    pub const fn object(members: &'static [Member]) -> Intrinsic {
        Intrinsic { body: Body::Plain, parent: Parent::Usual, members, prototype: None, is_frozen: false }
    }

    /// An object that is itself an array, as `Array.prototype` is.
    pub const fn array(members: &'static [Member]) -> Intrinsic {
        Intrinsic { body: Body::Array, ..Intrinsic::object(members) }
    }

    /// An object that wraps a primitive, as `Number.prototype` does.
    pub const fn wrapper(primitive: fn() -> Value, members: &'static [Member]) -> Intrinsic {
        Intrinsic { body: Body::Wrapper(primitive), ..Intrinsic::object(members) }
    }

    /// A function that has an identity of its own, to be shared or compared.
    pub const fn function(name: &'static str, length: u32, function: NativeFn) -> Intrinsic {
        Intrinsic { body: Body::Function { name, length, function, step: None }, ..Intrinsic::object(&[]) }
    }

    /// As [`Member::iterator_next`], with an identity of its own.
    pub const fn iterator_next(step: StepFn) -> Intrinsic {
        let body = Body::Function { name: "next", length: 0, function: next_by_stepping, step: Some(step) };
        Intrinsic { body, ..Intrinsic::object(&[]) }
    }

    /// The prototype lists its own `constructor`.
    pub const fn constructor(
        name: &'static str,
        length: u32,
        function: NativeFn,
        prototype: &'static Intrinsic,
    ) -> Self {
        Intrinsic { prototype: Some(prototype), ..Intrinsic::function(name, length, function) }
    }

    /// A constructor with no `prototype` property, as `Proxy` is.
    pub const fn bare_constructor(name: &'static str, length: u32, function: NativeFn) -> Intrinsic {
        Intrinsic::constructor(name, length, function, &NO_PROTOTYPE)
    }

    pub const fn with_members(self, members: &'static [Member]) -> Intrinsic {
        Intrinsic { members, ..self }
    }

    pub const fn extending(self, parent: &'static Intrinsic) -> Intrinsic {
        Intrinsic { parent: Parent::Other(parent), ..self }
    }

    pub const fn with_null_prototype(self) -> Intrinsic {
        Intrinsic { parent: Parent::Null, ..self }
    }

    pub const fn frozen(self) -> Intrinsic {
        Intrinsic { is_frozen: true, ..self }
    }
}

static NO_PROTOTYPE: Intrinsic = Intrinsic::object(&[]);

/// One property of an [`Intrinsic`]. A name such as `@@iterator` means that well-known symbol,
/// and `@for:name` means `Symbol.for("name")`.
#[derive(Clone, Copy)]
pub struct Member {
    name: &'static str,
    content: MemberContent,
    attributes: Attributes,
}

#[derive(Clone, Copy)]
enum MemberContent {
    Method { length: u32, function: NativeFn, step: Option<StepFn> },
    Accessor { get: NativeFn, set: Option<NativeFn> },
    Object(&'static Intrinsic),
    Number(f64),
    String(&'static str),
    Computed(fn(&Realm) -> Property),
    Group(&'static [Member]),
}

impl Member {
    const fn new(name: &'static str, content: MemberContent, attributes: Attributes) -> Member {
        Member { name, content, attributes }
    }

    pub const fn method(name: &'static str, length: u32, function: NativeFn) -> Member {
        Member::new(name, MemberContent::Method { length, function, step: None }, Attributes::HIDDEN)
    }

    /// An iterator's `next`. Loops call `step` instead of it, and so make no result objects.
    pub const fn iterator_next(step: StepFn) -> Member {
        Member::next_with_step(0, next_by_stepping, step)
    }

    /// A `next` that takes an argument or has a final value, and the `step` for loops, which do neither.
    pub const fn next_with_step(length: u32, function: NativeFn, step: StepFn) -> Member {
        Member::new("next", MemberContent::Method { length, function, step: Some(step) }, Attributes::HIDDEN)
    }

    pub const fn getter(name: &'static str, get: NativeFn) -> Member {
        Member::new(name, MemberContent::Accessor { get, set: None }, Attributes::CONFIGURABLE)
    }

    pub const fn accessor(name: &'static str, get: NativeFn, set: NativeFn) -> Member {
        Member::new(name, MemberContent::Accessor { get, set: Some(set) }, Attributes::CONFIGURABLE)
    }

    pub const fn object(name: &'static str, object: &'static Intrinsic) -> Member {
        Member::new(name, MemberContent::Object(object), Attributes::HIDDEN)
    }

    /// Neither writable nor configurable.
    pub const fn constant(name: &'static str, number: f64) -> Member {
        Member::new(name, MemberContent::Number(number), Attributes::NONE)
    }

    pub const fn string(name: &'static str, text: &'static str) -> Member {
        Member::new(name, MemberContent::String(text), Attributes::HIDDEN)
    }

    /// `Symbol.toStringTag`
    pub const fn tag(text: &'static str) -> Member {
        Member::string("@@toStringTag", text).with(Attributes::CONFIGURABLE)
    }

    /// Any other property. `create` must not run JavaScript or look into the object being filled.
    pub const fn computed(name: &'static str, create: fn(&Realm) -> Property) -> Member {
        Member::new(name, MemberContent::Computed(create), Attributes::NONE)
    }

    /// Several members, so that a long table can be spread over files.
    pub const fn group(members: &'static [Member]) -> Member {
        Member::new("", MemberContent::Group(members), Attributes::NONE)
    }

    pub const fn with(self, attributes: Attributes) -> Member {
        Member { attributes, ..self }
    }
}

impl Link<RealmData> {
    #[inline]
    pub fn intrinsic<'a>(self, which: &'static Intrinsic) -> &'a ObjectCell {
        let known = self.intrinsics.borrow().get(&(std::ptr::from_ref(which) as usize)).map(Field::raw);
        known.and_then(Raw::as_object).unwrap_or_else(|| self.create_shell(which))
    }

    #[cold]
    fn create_shell<'a>(self, which: &'static Intrinsic) -> &'a ObjectCell {
        let parent = match (which.parent, which.body) {
            (Parent::Null, _) => Raw::EMPTY,
            (Parent::Other(parent), _) => self.intrinsic(parent).raw(),
            (Parent::Usual, Body::Function { .. }) => self.core(Core::FunctionPrototype).raw(),
            (Parent::Usual, _) => self.core(Core::ObjectPrototype).raw(),
        };
        let shape = |inline_capacity| Shape::pending(parent, inline_capacity, which, &self.root());
        let object = match which.body {
            Body::Plain => ObjectCell::create(CellKind::Ordinary, shape(1)),
            Body::Array => ObjectCell::create_array(shape(0), 0),
            Body::Wrapper(primitive) => {
                ObjectCell::create_with_payload(CellKind::Payload, shape(0), Wrapper::new(&primitive()))
            }
            Body::Function { name, length, function, step } => {
                let name = JsString::from_word(Key::from(name).word());
                NativeFunction::create(
                    self,
                    shape(0),
                    &name,
                    length,
                    function,
                    step.map_or(Captures::None, Captures::Step),
                )
            }
        };
        let is_object_prototype = std::ptr::eq(which, (self.vm().library.core)(Core::ObjectPrototype));
        object.set_flags(if is_object_prototype { flag::FIXED_PROTOTYPE } else { 0 });
        object.set_flags(if which.prototype.is_some() { flag::CONSTRUCTOR } else { 0 });
        self.intrinsics
            .borrow_mut()
            .insert(std::ptr::from_ref(which) as usize, Field::from_raw(object.raw()));
        if which.is_frozen {
            object.lock(true);
        }
        object
    }
}

impl ObjectCell {
    #[cold]
    pub(crate) fn materialize_intrinsic(&self) {
        let shape = self.shape();
        let Some((intrinsic, realm)) = shape.pending_intrinsic() else { return };
        let family = match intrinsic.body {
            Body::Array => Family::Array,
            _ if self.exotic().is_some() => Family::Indexed,
            _ => Family::Plain,
        };
        self.set_shape(Shape::dictionary(shape.prototype_word(), family, shape.inline_capacity));
        self.reserve_slots(intrinsic.members.len() as u32);
        if let Some(native) = self.as_native() {
            native.add_length_and_name(self);
        } else if family == Family::Indexed {
            self.insert(key!("length"), 0, Attributes::NONE);
        }
        if let Some(prototype) =
            intrinsic.prototype.filter(|&prototype| !std::ptr::eq(prototype, &NO_PROTOTYPE))
        {
            self.insert(key!("prototype"), realm.intrinsic(prototype), Attributes::NONE);
        }
        realm.define_members(&self.handle(), intrinsic.members);
    }
}

impl Realm {
    /// This realm's copy of an intrinsic.
    pub fn intrinsic(&self, which: &'static Intrinsic) -> Object {
        Link::of(self).intrinsic(which).handle()
    }

    /// Adds members to an object, as a host does to the global one.
    pub fn define_members(&self, object: &Object, members: &[Member]) {
        for member in members {
            let symbol = member.name.strip_prefix("@@").map(|name| {
                WellKnown::ALL
                    .iter()
                    .find(|symbol| symbol.name() == name)
                    .expect("`@@` names a well-known symbol")
            });
            let registered = member.name.strip_prefix("@for:");
            let key = match (symbol, registered) {
                (Some(symbol), _) => symbol.key().clone(),
                (_, Some(name)) => Key::from(&self.vm().registered_symbol(&name.into())),
                _ => Key::from(member.name),
            };
            let function = |prefix: &str, length, function, captures| {
                let name = match (symbol, key.as_name()) {
                    (Some(symbol), _) => format!("{prefix}[Symbol.{}]", symbol.name()).as_str().into(),
                    (_, Some(name)) if prefix.is_empty() => name.clone(),
                    _ if let Some(name) = registered => format!("{prefix}[{name}]").as_str().into(),
                    _ => format!("{prefix}{}", member.name).as_str().into(),
                };
                let realm = Link::of(self);
                NativeFunction::create(realm, realm.function_shape(), &name, length, function, captures)
                    .raw()
                    .root()
            };
            let property = match member.content {
                MemberContent::Method { length, function: body, step } => Property::data(
                    function("", length, body, step.map_or(Captures::None, Captures::Step)),
                    member.attributes,
                ),
                MemberContent::Accessor { get, set } => Property::accessor(
                    function("get ", 0, get, Captures::None),
                    set.map(|set| function("set ", 1, set, Captures::None)).unwrap_or_default(),
                    member.attributes,
                ),
                MemberContent::Object(which) => Property::data(self.intrinsic(which), member.attributes),
                MemberContent::Number(number) => Property::data(number, member.attributes),
                MemberContent::String(text) => Property::data(text, member.attributes),
                MemberContent::Computed(create) => create(self),
                MemberContent::Group(members) => {
                    self.define_members(object, members);
                    continue;
                }
            };
            object.insert_property(&key, &property);
        }
    }
}
