//! An error's `stack`. As in V8, its first line is written when it is first read, so that it shows
//! the `name` and `message` that a subclass's constructor went on to set.

use std::cell::Cell;
use std::fmt::Write;

use pancake_eval::{
    Attributes, Call, Completion, Field, Intrinsic, Key, Object, Payload, Property, Symbol, Value, Vm, key,
    trace_fields,
};

use super::proxy::Proxy;

static GET: Intrinsic = Intrinsic::function("", 0, get);
static SET: Intrinsic = Intrinsic::function("", 1, set);

struct Stack {
    value: Field,
    /// Whether the value is still the frames alone.
    lacks_heading: Cell<bool>,
}

trace_fields!(Stack { value });

impl Payload for Stack {}

/// The private name under which an error keeps its [`Stack`].
struct Slot(Field<Symbol>);

trace_fields!(Slot { 0 });

impl Default for Slot {
    fn default() -> Slot {
        Slot(Field::new(&Symbol::private("stack".into())))
    }
}

fn slot(vm: &Vm) -> Key {
    Key::from(&vm.realm().state::<Slot>().0.get())
}

/// Leaves out the newest call of `below` and all above it.
pub fn capture(vm: &Vm, object: &Object, below: Option<&Object>) -> Completion<()> {
    let Some(limit) = vm.stack_trace_limit().filter(|_| object.exotic().is_none()) else {
        return vm.capture_stack(object, below);
    };
    let mut frames = String::new();
    vm.stack_frames(below, limit).iter().for_each(|frame| _ = write!(frames, "\n    at {frame}"));
    let accessor =
        Property::accessor(vm.intrinsic(&GET).into(), vm.intrinsic(&SET).into(), Attributes::CONFIGURABLE);
    vm.define_or_throw(object, key!("stack"), &accessor.into())?;
    let stack = Stack { value: Field::new(&frames.into()), lacks_heading: Cell::new(true) };
    match object.ordinary_get_own(&slot(vm)).as_ref().and_then(|old| old.value()?.payload::<Stack>()) {
        Some(old) => {
            old.value.set(&stack.value.get());
            old.lacks_heading.set(true);
        }
        None => object.insert(&slot(vm), Object::with_payload(None, stack), Attributes::HIDDEN),
    }
    Ok(())
}

/// What has the [`Stack`] of `this` as its payload, or else `undefined`.
fn holder(vm: &Vm, this: &Value) -> Value {
    let targets =
        std::iter::successors(this.as_object().cloned(), |it| Some(it.payload::<Proxy>()?.parts()?.0));
    targets.last().and_then(|object| object.peek(&slot(vm))).unwrap_or_default()
}

fn get(vm: &Vm, call: Call) -> Completion<Value> {
    let holder = holder(vm, call.this());
    let Some(stack) = holder.payload::<Stack>() else { return Ok(Value::UNDEFINED) };
    // Cleared first, for a `message` getter may itself read the stack.
    if stack.lacks_heading.replace(false) {
        let heading = vm.attempt(super::error::to_string(vm, call))?.unwrap_or_else(|_| "<error>".into());
        let frames = vm.to_string(&stack.value.get())?;
        stack.value.set(vm.to_string(&heading)?.concat(vm, &frames)?.as_value());
    }
    Ok(stack.value.get())
}

fn set(vm: &Vm, call: Call) -> Completion<Value> {
    if let Some(stack) = holder(vm, call.this()).payload::<Stack>() {
        stack.value.set(call.arg(0));
        stack.lacks_heading.set(false);
    }
    Ok(Value::UNDEFINED)
}
