//! What classes need beyond functions and objects: heritage, `super` and private names.

use pancake_parser::ast::{Kind, NodeId};

use super::builder::{Builder, after, both, specialize};
use super::cache::Cache;
use super::calls::Callee;
use super::elements::key_for;
use super::node::{Argument, Node, Operation};
use super::sink::{Sink, emit};
use super::variables::{Constant, Local};
use crate::call::Flow;
use crate::function::function_name;
use crate::heap::{Frame, Location, ObjectCell, Raw};
use crate::object::MAX_SHARED_KEYS;
use crate::object::lookup::{self, Finding};
use crate::{Attributes, Completion, Core, JsString, Key, Object, Symbol, Thrown, Value, Vm, Word, key};

/// <https://tc39.es/ecma262/#sec-runtime-semantics-classdefinitionevaluation>, as far as the prototype.
fn link_class(vm: &Vm, constructor: &Value, heritage: Option<&Value>) -> Completion<Value> {
    let constructor = vm.to_object(constructor)?;
    let parent = match heritage {
        None => vm.core(Core::ObjectPrototype).into(),
        Some(null) if null.is_null() => Value::NULL,
        Some(heritage) => {
            let Some(heritage) = heritage.as_object().filter(|heritage| heritage.is_constructor()) else {
                return Err(vm.type_error(format!(
                    "Class extends value {} is not a constructor or null",
                    vm.describe(heritage)
                )));
            };
            constructor.replace_prototype(heritage.word());
            vm.get(heritage, key!("prototype"))?
        }
    };
    if !parent.is_object() && !parent.is_null() {
        let shown = vm.describe(&parent);
        return Err(
            vm.type_error(format!("Class extends value does not have valid prototype property {shown}"))
        );
    }
    let prototype = Object::with_prototype(parent.as_object());
    prototype.insert(key!("constructor"), &constructor, Attributes::HIDDEN);
    constructor.insert(key!("prototype"), &prototype, Attributes::NONE);
    Ok(prototype.into())
}

impl Cache {
    /// Whether it is for this private name. Each evaluation of a class makes new ones.
    #[inline(always)]
    fn is_for(&self, name: Raw) -> Option<()> {
        (self.key.get() == name).then_some(())
    }

    /// Where an object has a private name, or with `adding`, what adding it comes to.
    fn find_private(&'static self, frame: Frame, object: &ObjectCell, name: Raw, adding: bool) -> Finding {
        if self.key.replace(name) != name {
            self.clear();
        }
        object.materialize();
        let shape = object.shape();
        self.finding(frame, object, || match shape.find(name) {
            Some((slot, _)) => {
                if adding {
                    Finding::Unknown
                } else {
                    Finding::Data(Location::own(shape.inline_capacity, slot))
                }
            }
            None if adding && !shape.is_dictionary() && shape.len() < MAX_SHARED_KEYS => {
                Finding::Add(shape.with_key(name, Attributes::WRITABLE))
            }
            None => Finding::Unknown,
        })
    }

    #[inline(never)]
    fn private_field(
        &'static self,
        frame: Frame,
        target: Raw,
        name: Raw,
        verb: &str,
    ) -> Completion<&'static crate::Field> {
        match target.as_object().map(|object| (object, self.find_private(frame, object, name, false))) {
            Some((object, Finding::Data(location))) => Ok(location.of(object)),
            _ => Err(missing_private(frame.at(self.position), name, verb)),
        }
    }

    #[inline(never)]
    fn define_private(&'static self, frame: Frame, target: Raw, name: Raw, value: Raw) -> Completion<()> {
        let object = Object::from_word(target);
        if matches!(self.find_private(frame, &object, name, true), Finding::Add(grown) if object.try_to_add(grown, value))
        {
            return Ok(());
        }
        let (vm, shown) = (frame.at(self.position), Key::from_word(name));
        if object.find_slot(name).is_some() {
            return Err(vm.type_error(format!("Cannot initialize {shown} twice on the same object")));
        }
        if !object.ordinary_is_extensible() {
            return Err(vm.type_error(format!("Cannot define property {shown}, object is not extensible")));
        }
        object.add_slot(name, value, Attributes::WRITABLE, MAX_SHARED_KEYS);
        Ok(())
    }
}

#[cold]
fn missing_private(vm: &Vm, name: Raw, verb: &str) -> Thrown {
    let (name, way) = (Key::from_word(name), if verb == "read" { "from" } else { "to" });
    vm.type_error(format!(
        "Cannot {verb} private member {name} {way} an object whose class did not declare it"
    ))
}

struct GetPrivate<T, N> {
    object: T,
    name: N,
    cache: Cache,
}

impl<T: Operation, N: Operation> Operation for GetPrivate<T, N> {
    const IS_LEAF: bool = T::IS_LEAF && N::IS_LEAF;

    #[inline(always)]
    fn quick(&'static self, frame: Frame) -> Option<Raw> {
        self.cache.is_for(self.name.quick(frame)?)?;
        self.cache.quick_read(self.object.quick(frame)?)
    }

    #[inline(always)]
    fn run(&'static self, frame: Frame) -> Flow {
        let (object, name) = both(&self.object, &self.name, frame)?;
        match self.cache.is_for(name).and_then(|()| self.cache.quick_read(object)) {
            Some(value) => Ok(value),
            None => self.cache.private_field(frame, object, name, "read").map(crate::Field::raw),
        }
    }
}

struct SetPrivate<T, N> {
    place: GetPrivate<T, N>,
    value: Argument,
    is_definition: bool,
}

impl<T: Operation, N: Operation> Operation for SetPrivate<T, N> {
    #[inline(always)]
    fn run(&'static self, frame: Frame) -> Flow {
        let GetPrivate { object, name, cache } = &self.place;
        // The name is in a variable that never changes, which keeps it alive.
        let (object, name) = both(object, name, frame)?;
        let value = if T::IS_STABLE { self.value.get(frame)? } else { after(object, &self.value, frame)? };
        match cache.is_for(name).and_then(|()| cache.quick_write(object, value)) {
            Some(()) => {}
            None if self.is_definition => cache.define_private(frame, object, name, value)?,
            None => cache.private_field(frame, object, name, "write")?.set_raw(value),
        }
        Ok(value)
    }
}

/// `local.#method`, where the class was evaluated only once.
pub(super) struct PrivateMethod {
    check: GetPrivate<Local, Constant>,
    method: Raw,
}

impl Callee for PrivateMethod {
    #[inline(always)]
    fn find(&'static self, frame: Frame) -> Completion<(Raw, Raw)> {
        self.check.value(frame)?;
        Ok((self.method, self.check.object.value(frame)?))
    }
}

/// `super.name`, whose cache is for the shape of the base.
struct GetSuper {
    this: Argument,
    base: Argument,
    cache: Cache,
}

impl Operation for GetSuper {
    fn run(&'static self, frame: Frame) -> Flow {
        let (this, base) = both(&self.this, &self.base, frame)?;
        let key = self.cache.key.get();
        let found = |base| (base, self.cache.finding(frame, base, || lookup::for_reading(base, key)));
        match self.cache.quick_read(base).ok_or_else(|| base.as_object().map(found)) {
            Ok(value) => Ok(value),
            Err(Some((base, Finding::Data(location)))) => Ok(location.of(base).raw()),
            Err(Some((base, Finding::Accessor(location)))) => {
                frame.at(self.cache.position).call_getter(location.of(base).raw(), this)
            }
            Err(_) => get_super(frame.at(self.cache.position), &[this.root(), key.root(), base.root()])
                .map(Value::into_raw),
        }
    }
}

fn get_super(vm: &Vm, [this, key, base]: &[Value; 3]) -> Completion<Value> {
    let key = key_for(vm, base, key, ["read", "reading"])?;
    let base = base.as_object().ok_or_else(|| vm.no_properties(base, "read", "reading", Some(&key)))?;
    vm.get_with_receiver(base, &key, this)
}

/// `[[GetPrototypeOf]]`, of a home object or a class.
pub(super) struct PrototypeOf(pub Argument);

impl Operation for PrototypeOf {
    fn run(&'static self, frame: Frame) -> Flow {
        let object = self.0.get(frame)?.as_object().expect("the parser passes an ordinary object");
        Ok(object.shape().prototype().map_or(Raw::NULL, ObjectCell::raw))
    }
}

struct DerivedResult([Argument; 2], u32);

impl Operation for DerivedResult {
    fn run(&'static self, frame: Frame) -> Flow {
        let (returned, this) = both(&self.0[0], &self.0[1], frame)?;
        let result = if returned == Raw::UNDEFINED { this } else { returned };
        if result.is_object() {
            return Ok(result);
        }
        // The spec has the constructor's frame gone by now, so the error is of its caller's realm.
        let vm = frame.at(self.1);
        if let Some(caller) =
            frame.caller().filter(|caller| caller.function().own_realm() != frame.function().own_realm())
        {
            caller.make_current();
        }
        Err(match result {
            Raw::EMPTY => super::variables::before_super(vm),
            _ => vm.type_error("Derived constructors may only return object or undefined"),
        })
    }
}

impl Builder {
    /// The callee and `this` of a call, if they are a [`PrivateMethod`].
    pub fn private_method(&mut self, callee: NodeId, this: NodeId) -> Option<PrivateMethod> {
        let (Kind::Sequence, &[check, method]) = (self.kind(callee), self.children(callee)) else {
            return None;
        };
        let (Kind::GetPrivate, &[object, brand]) = (self.kind(check), self.children(check)) else {
            return None;
        };
        let slot = self.slot_read_by(object).filter(|&slot| self.slot_read_by(this) == Some(slot))?;
        let (name, method) = (Constant(self.constant(brand)?), self.constant(method)?);
        Some(PrivateMethod {
            check: GetPrivate { object: Local(slot), name, cache: self.cache(Raw::UNDEFINED, check) },
            method,
        })
    }

    fn private_access(&mut self, id: NodeId, sink: Sink) -> Node {
        let (kind, children, cache) = (self.kind(id), self.children(id), self.cache(Raw::UNDEFINED, id));
        let (object, name) = (self.operand_before(children[0], &children[1..]), self.operand(children[1]));
        let value = children.get(2).map(|&value| self.argument(value));
        specialize!(self, object, [Local], |object| specialize!(self, name, [Constant], |name| {
            let place = GetPrivate { object, name, cache };
            match value {
                Some(value) => emit!(
                    self,
                    sink,
                    SetPrivate { place, value, is_definition: kind == Kind::DefinePrivate },
                    Then
                ),
                None => emit!(self, sink, place, Store, Then, Branch),
            }
        }))
    }

    pub fn class_operation(&mut self, id: NodeId, sink: Sink) -> Option<Node> {
        let children = self.children(id);
        Some(match self.kind(id) {
            Kind::Class if children.len() == 1 => {
                self.general(id, sink, |vm, _, [class]| link_class(vm, class, None))
            }
            Kind::Class => {
                self.general(id, sink, |vm, _, [class, heritage]| link_class(vm, class, Some(heritage)))
            }
            Kind::NameFunction(member) => self.general(id, sink, move |vm, _, [function, key]| {
                let name = function_name(&vm.to_key(key)?, member);
                vm.to_object(function)?.insert(key!("name"), name, Attributes::CONFIGURABLE);
                Ok(function.clone())
            }),
            Kind::DerivedResult => {
                let operands = self.fixed_children(id).map(|child| self.argument(child));
                emit!(self, sink, DerivedResult(operands, self.position(id)))
            }
            Kind::GetSuper
                if let Kind::String(name) = self.kind(children[1])
                    && self.key(name).is_string() =>
            {
                let (this, base) = (self.argument(children[0]), self.argument(children[2]));
                emit!(self, sink, GetSuper { this, base, cache: self.cache(self.key(name), id) })
            }
            Kind::GetSuper => self.general(id, sink, |vm, _, operands| get_super(vm, operands)),
            Kind::SetSuper { strict } => self.general(id, sink, move |vm, _, [this, key, base, value]| {
                let key = key_for(vm, base, key, ["set", "setting"])?;
                let object =
                    base.as_object().ok_or_else(|| vm.no_properties(base, "set", "setting", Some(&key)))?;
                let is_set = vm.set_with_receiver(object, &key, value, this)?;
                if is_set || !strict { Ok(value.clone()) } else { Err(vm.cannot_assign(this, &key)) }
            }),
            Kind::NewPrivateName(name) => {
                let description = self.unit.string(name);
                self.general(id, sink, move |_, _, []| Ok(Symbol::private(JsString::of(description)).into()))
            }
            Kind::GetPrivate | Kind::SetPrivate | Kind::DefinePrivate => self.private_access(id, sink),
            Kind::HasPrivate => self.general(id, sink, |vm, _, [target, name]| {
                let object = target.as_object().ok_or_else(|| vm.cannot_search(name, target))?;
                Ok(object.find_slot(name.word()).is_some().into())
            }),
            _ => return None,
        })
    }
}
