//! `Error.prepareStackTrace`, by which packages read frames as objects. It is called when a program
//! constructs an error or captures a trace, and not for the errors that the engine itself throws.
//!
//! <https://v8.dev/docs/stack-trace-api#customizing-stack-traces>

use std::cell::Cell;

use pancake_eval::{
    Call, Completion, Core, Intrinsic, Location, Member, Object, Payload, StackFrame, Value, Vm, key,
    trace_fields,
};

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::method("getColumnNumber", 0, |vm, call| place(vm, call, |at| at.column().into())),
    Member::method("getFileName", 0, |vm, call| place(vm, call, |at| at.file.name.as_str().into())),
    Member::method("getFunctionName", 0, |vm, call| text(vm, call, |site| &site.name)),
    Member::method("getLineNumber", 0, |vm, call| place(vm, call, |at| at.line().into())),
    Member::method("getMethodName", 0, |vm, call| {
        text(vm, call, |site| if site.class.is_empty() { "" } else { &site.name })
    }),
    Member::method("getScriptNameOrSourceURL", 0, |vm, call| {
        place(vm, call, |at| at.file.name.as_str().into())
    }),
    Member::method("getTypeName", 0, |vm, call| text(vm, call, |site| &site.class)),
    // V8 gives these only for sloppy functions. A frame's `this` is not kept here at all.
    Member::method("getFunction", 0, |vm, call| site(vm, call).map(|_| Value::UNDEFINED)),
    Member::method("getThis", 0, |vm, call| site(vm, call).map(|_| Value::UNDEFINED)),
    Member::method("getEvalOrigin", 0, |vm, call| {
        Ok(site(vm, call)?.eval_origin().map(Value::from).unwrap_or_default())
    }),
    Member::method("isAsync", 0, |vm, call| Ok(site(vm, call)?.is_awaiting.into())),
    Member::method("isConstructor", 0, |vm, call| Ok(site(vm, call)?.is_construct.into())),
    Member::method("isEval", 0, |vm, call| Ok(site(vm, call)?.eval_origin().is_some().into())),
    Member::method("isNative", 0, |vm, call| site(vm, call).map(|_| Value::FALSE)),
    Member::method("isToplevel", 0, |vm, call| {
        site(vm, call).map(|site| (site.class.is_empty() && !site.is_construct).into())
    }),
    Member::method("toString", 0, |vm, call| text(vm, call, |site| &site.line)),
]);

struct CallSite {
    line: String,
    name: String,
    class: String,
    is_construct: bool,
    is_awaiting: bool,
    location: Option<Location>,
}

trace_fields!(CallSite {});

impl Payload for CallSite {}

impl CallSite {
    fn new(frame: StackFrame) -> CallSite {
        let line = frame.to_string();
        let StackFrame { name, receiver_type, is_construct, is_awaiting, location, .. } = frame;
        CallSite { line, name, class: receiver_type.unwrap_or_default(), is_construct, is_awaiting, location }
    }

    fn eval_origin(&self) -> Option<&str> {
        Some(&self.location.as_ref()?.file.origin.as_ref()?.name)
    }
}

fn site<'a>(vm: &Vm, call: Call<'a>) -> Completion<&'a CallSite> {
    vm.this_payload(call, "CallSite")
}

fn place(vm: &Vm, call: Call, show: fn(&Location) -> Value) -> Completion<Value> {
    Ok(site(vm, call)?.location.as_ref().map_or(Value::NULL, show))
}

fn text(vm: &Vm, call: Call, pick: fn(&CallSite) -> &str) -> Completion<Value> {
    Ok(Some(pick(site(vm, call)?)).filter(|text| !text.is_empty()).map_or(Value::NULL, Value::from))
}

/// Whether the hook is running. Errors made in there get the usual text.
#[derive(Default)]
struct IsPreparing(Cell<bool>);

trace_fields!(IsPreparing {});

/// Sets an object's `stack`, leaving out the newest call of `below` and all above it.
pub(super) fn capture_stack(vm: &Vm, object: &Object, below: &Object) -> Completion<()> {
    vm.capture_stack(object, Some(below))?;
    let class = vm.core(Core::Error);
    let Some(hook) = class.peek(key!("prepareStackTrace")).filter(Value::is_callable) else { return Ok(()) };
    let is_preparing = vm.realm().state::<IsPreparing>();
    let Some(limit) = vm.stack_trace_limit().filter(|_| !is_preparing.0.replace(true)) else { return Ok(()) };
    let (prototype, frames) = (vm.intrinsic(&PROTOTYPE), vm.stack_frames(Some(below), limit).into_iter());
    let sites =
        vm.new_array(frames.map(|frame| Object::with_payload(Some(&prototype), CallSite::new(frame)).into()));
    let stack = vm.call_with(&hook, class.as_value(), [object.as_value(), sites.as_value()]);
    is_preparing.0.set(false);
    vm.set(object, key!("stack"), &stack?)
}
