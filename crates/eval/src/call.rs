//! Calling and constructing. The caller pushes a frame with the arguments, one of the functions
//! here runs it, and the caller pops it.

use crate::heap::{
    CellKind, ClosureCell, Frame, Link, MAX_INLINE_SLOTS, NativeStack, ObjectCell, Raw, inline_capacity_for,
};
use crate::object::{Family, Shape};
use crate::{Call, Completion, Core, NativeFunction, Object, Probes, Thrown, Value, Vm, Word, key};

/// The result of a node or a call, in one register.
pub(crate) type Flow = Completion<Raw>;

impl Frame {
    /// The VM of a frame that a node is running in.
    #[inline]
    pub(crate) fn vm<'a>(self) -> &'a Vm {
        self.closure().code.realm.get().vm()
    }

    /// Runs a closure's body in this frame.
    #[inline(always)]
    pub(crate) fn enter(self, closure: &ClosureCell, argument_count: u32) -> Flow {
        let code = closure.code.get();
        if NativeStack::needs_attention() || !self.fits(code.entry.slots.get()) {
            self.attend()?;
        }
        self.make_current();
        self.open(1 + argument_count.min(code.entry.parameters.get()), code.entry.slots.get());
        let node =
            if self.slot(0).raw().is_object() { &code.entry.node_for_objects } else { &code.entry.node };
        Ok(self.returned(node.get().run(self)?))
    }

    /// The value of a body that ended with `word`.
    #[inline(always)]
    pub(crate) fn returned(self, word: Raw) -> Raw {
        if word == Raw::RETURN { self.result().raw() } else { word }
    }

    #[cold]
    #[inline(never)]
    fn attend(self) -> Completion<()> {
        self.vm().attend()?;
        if self.fits(self.closure().code.entry.slots.get()) {
            Ok(())
        } else {
            Err(self.vm().stack_overflow())
        }
    }

    #[inline(always)]
    pub(crate) fn enter_native(self, native: &NativeFunction) -> Flow {
        let vm = native.realm.get().vm();
        self.make_current();
        if vm.probes() >= Probes::HostCalls {
            return self
                .run_observed(vm, false, || (native.function)(vm, Call::new(self)).map(Value::into_raw));
        }
        (native.function)(vm, Call::new(self)).map(Value::into_raw)
    }

    /// Calls or constructs what is not a closure. `None` if it is not callable.
    #[inline(always)]
    pub(crate) fn enter_other(self, vm: impl FnOnce() -> &'static Vm) -> Option<Flow> {
        let callee = self.callee().as_object()?;
        if let Some(native) = callee.as_native() {
            return Some(self.enter_native(native));
        }
        let exotic = callee.exotic().filter(|_| callee.is_callable())?;
        let vm = vm();
        // A proxy has no realm and no place in a stack trace, so its frame only holds the arguments.
        Some(vm.check_stack().and_then(|()| exotic.call(vm, Call::new(self)).map(Value::into_raw)))
    }

    /// Runs a closure that is a constructor. `prototype` is that of the new target, if it is known.
    #[inline(always)]
    pub(crate) fn construct(
        self,
        closure: &ClosureCell,
        argument_count: u32,
        prototype: Option<Raw>,
    ) -> Flow {
        if closure.code.is_derived {
            return self.enter(closure, argument_count);
        }
        let known = self.result().raw().as_object().and_then(ObjectCell::as_closure);
        let shape = match known.and_then(|target| target.instance_shape.link()) {
            Some(shape) if Some(shape.prototype_word()) == prototype => shape,
            _ => self.find_instance_shape()?,
        };
        let this = ObjectCell::create(CellKind::Ordinary, shape);
        self.slot(0).set_raw(this.raw());
        let result = self.enter(closure, argument_count)?;
        Ok(if result.is_object() { result } else { self.slot(0).raw() })
    }

    #[inline(never)]
    fn find_instance_shape(self) -> Completion<Link<Shape>> {
        let (vm, target) = (self.vm(), Object::from_word(self.result().raw()));
        let mut prototype = vm.get(&target, key!("prototype"))?.into_raw();
        if !prototype.is_object() {
            prototype = Link::of(&vm.function_realm(&target)?).core(Core::ObjectPrototype).raw();
        }
        let known = target.as_closure().and_then(|target| target.instance_shape.link());
        if let Some(shape) = known.filter(|shape| shape.prototype_word() == prototype) {
            return Ok(shape);
        }
        // A class's instances also get the properties of the classes that it extends.
        let classes = std::iter::successors(target.as_closure(), |class| {
            class.object.shape().prototype()?.as_closure()
        });
        let expected = classes.take(8).map(|class| class.code.function().expected_properties).sum();
        let shape = Shape::root(prototype, Family::Plain, inline_capacity_for(u32::max(expected, 2)));
        target.as_closure().inspect(|target| target.instance_shape.set_raw(shape.raw()));
        Ok(shape)
    }
}

impl ClosureCell {
    /// Gives later instances more room, if the constructor did not leave this one enough.
    #[inline(always)]
    pub(crate) fn learn_from(&self, instance: Raw) {
        #[cold]
        #[inline(never)]
        fn learn(constructor: &ClosureCell, shape: Link<Shape>) {
            let Some(known) = constructor.instance_shape.link() else { return };
            let wanted = inline_capacity_for(shape.len());
            if known.prototype_word() == shape.prototype_word() && known.inline_capacity < wanted {
                constructor
                    .instance_shape
                    .set_raw(Shape::root(shape.prototype_word(), Family::Plain, wanted).raw());
            }
        }
        if let Some(instance) = instance.as_object().filter(|instance| instance.has_spilled())
            && instance.shape().len() <= MAX_INLINE_SLOTS
        {
            learn(self, instance.shape());
        }
    }
}

impl Vm {
    #[inline(always)]
    fn invoke(
        &self,
        callee: Raw,
        this: Raw,
        new_target: Raw,
        arguments: impl ExactSizeIterator<Item = Raw>,
    ) -> Flow {
        let (caller, count) = (Frame::current(), arguments.len());
        if !Frame::has_room(count) {
            return Err(self.stack_overflow());
        }
        let frame = Frame::push(caller, callee, this, new_target, count);
        frame.arguments().iter().zip(arguments).for_each(|(slot, argument)| slot.set_raw(argument));
        let result = match callee.as_object().and_then(ObjectCell::as_closure) {
            Some(closure) if new_target == Raw::UNDEFINED => frame.enter(closure, count as u32),
            Some(closure) => frame.construct(closure, count as u32, None),
            None => self.invoke_other(frame),
        };
        frame.pop(caller);
        result
    }

    #[inline(never)]
    fn invoke_other(&self, frame: Frame) -> Flow {
        // Natives that call natives pass no other safe point.
        self.poll()?;
        let result = frame.enter_other(|| self.current_realm().get().vm());
        result.unwrap_or_else(|| Err(self.not_a_function(&frame.callee().root())))
    }

    #[cold]
    pub fn not_a_function(&self, value: &Value) -> Thrown {
        self.type_error(format!("{} is not a function", self.describe(value)))
    }

    #[inline]
    pub fn require_callable(&self, value: &Value) -> Completion<()> {
        if value.is_callable() { Ok(()) } else { Err(self.not_a_function(value)) }
    }

    pub fn require_constructor<'a>(&self, value: &'a Value) -> Completion<&'a Object> {
        let constructor = value.as_object().filter(|object| object.is_constructor());
        constructor.ok_or_else(|| self.type_error(format!("{} is not a constructor", self.describe(value))))
    }

    /// Calls a value, or throws a TypeError if it is no function.
    pub fn call(&self, callee: &Value, this: &Value, arguments: &[Value]) -> Completion<Value> {
        self.invoke(callee.word(), this.word(), Raw::UNDEFINED, arguments.iter().map(Word::word))
            .map(Raw::root)
    }

    /// As [`Self::call`], with no need to clone the arguments. For a built-in's inner loop.
    #[inline]
    pub fn call_with<const N: usize>(
        &self,
        callee: &Value,
        this: &Value,
        arguments: [&Value; N],
    ) -> Completion<Value> {
        self.call_raw(callee.word(), this.word(), arguments.map(Word::word)).map(Raw::root)
    }

    #[inline(never)]
    pub(crate) fn call_raw<const N: usize>(&self, callee: Raw, this: Raw, arguments: [Raw; N]) -> Flow {
        self.invoke(callee, this, Raw::UNDEFINED, arguments.into_iter())
    }

    /// Calls or constructs with the elements of an array that has no holes.
    pub(crate) fn invoke_with_elements(
        &self,
        callee: Raw,
        this: Raw,
        new_target: Raw,
        array: &ObjectCell,
    ) -> Flow {
        self.invoke(callee, this, new_target, array.dense().iter().map(crate::Field::raw))
    }

    /// Calls with the elements of an array-like object, as `Function.prototype.apply` does.
    pub fn apply(&self, callee: &Value, this: &Value, list: &Value) -> Completion<Value> {
        match list.as_object().filter(|list| list.is_whole_list()) {
            Some(list) => {
                self.invoke_with_elements(callee.word(), this.word(), Raw::UNDEFINED, list).map(Raw::root)
            }
            None => self.call(callee, this, &self.list_from_array_like(list)?),
        }
    }

    /// `new constructor(...arguments)`, or a TypeError if it is no constructor.
    pub fn construct(&self, constructor: &Value, arguments: &[Value]) -> Completion<Object> {
        let constructor = self.require_constructor(constructor)?;
        self.construct_with_target(constructor, arguments, constructor)
    }

    pub fn construct_with_target(
        &self,
        constructor: &Object,
        arguments: &[Value],
        target: &Object,
    ) -> Completion<Object> {
        self.require_constructor(constructor.as_value())?;
        let arguments = arguments.iter().map(Word::word);
        let result = self.invoke(constructor.word(), Raw::UNDEFINED, target.word(), arguments)?;
        result
            .as_object()
            .map(ObjectCell::handle)
            .ok_or_else(|| self.type_error("The constructor returned no object"))
    }
}
