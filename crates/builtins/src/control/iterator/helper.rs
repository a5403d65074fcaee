//! <https://tc39.es/ecma262/#sec-iterator-helper-objects>
//!
//! The spec writes each helper as a generator. Here the generator's states are kept once, and a
//! helper is just how to get the next value and how to stop early.

use std::cell::Cell;

use pancake_eval::{Call, Completion, Intrinsic, Member, Object, Payload, Trace, Value, Vm, trace_fields};

const CLASS: &str = "Iterator Helper";

static PROTOTYPE: Intrinsic =
    Intrinsic::object(&[Member::iterator_next(step), Member::method("return", 0, close), Member::tag(CLASS)])
        .extending(&super::PROTOTYPE);

/// Neither method is called while one is running, nor after an end, a throw or `close`.
pub(super) trait Steps: Trace + 'static {
    fn step(&self, vm: &Vm) -> Completion<Option<Value>>;

    /// Closes the iterators that are still open.
    fn close(&self, vm: &Vm) -> Completion<()>;
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    NotStarted,
    Suspended,
    Running,
    Finished,
}

struct Helper {
    steps: Box<dyn Steps>,
    state: Cell<State>,
}

trace_fields!(Helper { steps });

impl Payload for Helper {}

impl Helper {
    fn is_finished(&self, vm: &Vm) -> Completion<bool> {
        match self.state.get() {
            State::Running => Err(vm.type_error("Generator is already running")),
            state => Ok(state == State::Finished),
        }
    }
}

pub(super) fn create(vm: &Vm, steps: impl Steps) -> Value {
    let helper = Helper { steps: Box::new(steps), state: Cell::new(State::NotStarted) };
    Object::with_payload(Some(&vm.intrinsic(&PROTOTYPE)), helper).into()
}

fn step(vm: &Vm, this: &Value) -> Completion<Option<Value>> {
    let helper: &Helper = super::receiver(vm, this, CLASS)?;
    if helper.is_finished(vm)? {
        return Ok(None);
    }
    helper.state.set(State::Running);
    let next = helper.steps.step(vm);
    helper.state.set(if matches!(next, Ok(Some(_))) { State::Suspended } else { State::Finished });
    next
}

fn close(vm: &Vm, call: Call) -> Completion<Value> {
    let helper: &Helper = vm.this_payload(call, CLASS)?;
    if !helper.is_finished(vm)? {
        helper.state.set(if helper.state.get() == State::NotStarted {
            State::Finished
        } else {
            State::Running
        });
        let closed = helper.steps.close(vm);
        helper.state.set(State::Finished);
        closed?;
    }
    Ok(vm.iterator_result(&Value::UNDEFINED, true).into())
}
