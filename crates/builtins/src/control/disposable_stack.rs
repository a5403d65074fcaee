//! <https://tc39.es/ecma262/#sec-disposablestack-objects>, and their async twins.

use std::cell::Cell;

use pancake_eval::{
    Call, Completion, Field, Intrinsic, JsString, Member, Object, Payload, Resources, Trace, Tracer, Value,
    Vm, trace_fields,
};

use super::promise::settled;
use super::task::{self, Progress, Task};

pub(super) static DISPOSABLE_STACK: Intrinsic =
    Intrinsic::constructor(Stack::<false>::CLASS, 0, Stack::<false>::construct, &PROTOTYPE);

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::object("constructor", &DISPOSABLE_STACK),
    Member::group(Stack::<false>::MEMBERS),
    Member::object("dispose", &DISPOSE),
    Member::object("@@dispose", &DISPOSE),
]);

static DISPOSE: Intrinsic = Intrinsic::function("dispose", 0, dispose);

pub(super) static ASYNC_DISPOSABLE_STACK: Intrinsic =
    Intrinsic::constructor(Stack::<true>::CLASS, 0, Stack::<true>::construct, &ASYNC_PROTOTYPE);

static ASYNC_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::object("constructor", &ASYNC_DISPOSABLE_STACK),
    Member::group(Stack::<true>::MEMBERS),
    Member::object("disposeAsync", &DISPOSE_ASYNC),
    Member::object("@@asyncDispose", &DISPOSE_ASYNC),
]);

static DISPOSE_ASYNC: Intrinsic = Intrinsic::function("disposeAsync", 0, dispose_async);

#[derive(Default)]
struct Stack<const ASYNC: bool> {
    resources: Resources,
    is_disposed: Cell<bool>,
}

impl<const ASYNC: bool> Trace for Stack<ASYNC> {
    fn trace(&self, tracer: &mut Tracer) {
        self.resources.trace(tracer);
    }
}

impl<const ASYNC: bool> Payload for Stack<ASYNC> {}

impl<const ASYNC: bool> Stack<ASYNC> {
    const CLASS: &str = if ASYNC { "AsyncDisposableStack" } else { "DisposableStack" };

    const MEMBERS: &[Member] = &[
        Member::method("use", 1, Self::use_resource),
        Member::method("adopt", 2, Self::adopt),
        Member::method("defer", 1, Self::defer),
        Member::method("move", 0, Self::move_resources),
        Member::getter("disposed", |vm, call| Ok(Self::this(vm, call)?.is_disposed.get().into())),
        Member::tag(Self::CLASS),
    ];

    fn prototype() -> &'static Intrinsic {
        if ASYNC { &ASYNC_PROTOTYPE } else { &PROTOTYPE }
    }

    fn construct(vm: &Vm, call: Call) -> Completion<Value> {
        let prototype = vm.prototype_from_constructor(vm.require_new(call)?, Self::prototype())?;
        Ok(Object::with_payload(Some(&prototype), Self::default()).into())
    }

    fn this<'a>(vm: &Vm, call: Call<'a>) -> Completion<&'a Self> {
        vm.this_payload(call, Self::CLASS)
    }

    /// `this`, which must not have been disposed of.
    fn pending<'a>(vm: &Vm, call: Call<'a>) -> Completion<&'a Self> {
        let this = Self::this(vm, call)?;
        if this.is_disposed.get() {
            return Err(vm.reference_error(format!("Cannot use an already-disposed {}", Self::CLASS)));
        }
        Ok(this)
    }

    fn use_resource(vm: &Vm, call: Call) -> Completion<Value> {
        Self::pending(vm, call)?.resources.add(vm, call.arg(0), ASYNC)?;
        Ok(call.arg(0).clone())
    }

    fn adopt(vm: &Vm, call: Call) -> Completion<Value> {
        let this = Self::pending(vm, call)?;
        vm.require_callable(call.arg(1))?;
        let bound = (&Value::UNDEFINED, &call.args()[..1]);
        let method =
            vm.new_bound_function(&vm.to_object(call.arg(1))?, None, bound, (&JsString::empty(), 0.0));
        this.resources.add_method(&Value::UNDEFINED, method.as_value(), ASYNC);
        Ok(call.arg(0).clone())
    }

    fn defer(vm: &Vm, call: Call) -> Completion<Value> {
        let this = Self::pending(vm, call)?;
        vm.require_callable(call.arg(0))?;
        this.resources.add_method(&Value::UNDEFINED, call.arg(0), ASYNC);
        Ok(Value::UNDEFINED)
    }

    fn move_resources(vm: &Vm, call: Call) -> Completion<Value> {
        let (this, heir) = (Self::pending(vm, call)?, Self::default());
        heir.resources.take_from(&this.resources);
        this.is_disposed.set(true);
        Ok(Object::with_payload(Some(&vm.intrinsic(Self::prototype())), heir).into())
    }
}

fn dispose(vm: &Vm, call: Call) -> Completion<Value> {
    let this = Stack::<false>::this(vm, call)?;
    if !this.is_disposed.replace(true) {
        this.resources.dispose(vm)?;
    }
    Ok(Value::UNDEFINED)
}

/// Holds an async stack.
struct Disposal(Field);

trace_fields!(Disposal { 0 });

impl Task for Disposal {
    fn resume(&self, vm: &Vm, awaited: Completion<Value>) -> Completion<Progress> {
        let stack = self.0.get();
        let resources = &stack.payload::<Stack<true>>().expect("`disposeAsync` checked it").resources;
        if let Err(error) = vm.attempt(awaited)? {
            resources.fail(vm, &error);
        }
        Ok(resources.dispose(vm)?.map_or(Progress::Return(Value::UNDEFINED), Progress::Await))
    }
}

fn dispose_async(vm: &Vm, call: Call) -> Completion<Value> {
    match Stack::<true>::this(vm, call) {
        Ok(this) if this.is_disposed.replace(true) => settled(vm, Ok(Value::UNDEFINED)),
        this => task::start(vm, this.map(|_| Disposal(Field::new(call.this())))),
    }
}
