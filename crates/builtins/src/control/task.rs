//! Built-in functions that the spec writes with `Await`.

use pancake_eval::{Call, Capability, Completion, Core, Field, Handle, Trace, Tracer, Value, Vm, key};

pub(crate) enum Progress {
    Await(Value),
    Return(Value),
}

/// The state of such a function between one `Await` and the next.
pub(crate) trait Task: Trace + 'static {
    /// Goes on with the outcome of the last `Await`, which is `undefined` the first time.
    fn resume(&self, vm: &Vm, awaited: Completion<Value>) -> Completion<Progress>;
}

struct Running<T> {
    task: T,
    result: Field<Capability>,
}

impl<T: Trace> Trace for Running<T> {
    fn trace(&self, tracer: &mut Tracer) {
        self.task.trace(tracer);
        self.result.trace(tracer);
    }
}

/// Runs a task up to its first `Await`, and gives its promise. Failing to make the task rejects that.
pub(crate) fn start<T: Task>(vm: &Vm, task: Completion<T>) -> Completion<Value> {
    let task = match task {
        Ok(task) => task,
        Err(thrown) => return super::promise::settled(vm, Err(thrown)),
    };
    let result = vm.new_own_capability();
    drive(vm, &Handle::new(Running { task, result: Field::new(&result) }), Ok(Value::UNDEFINED))?;
    Ok(result.promise().into())
}

fn drive<T: Task>(vm: &Vm, running: &Handle<Running<T>>, mut awaited: Completion<Value>) -> Completion<()> {
    let promise = loop {
        let value = match running.task.resume(vm, awaited) {
            Ok(Progress::Await(value)) => value,
            Ok(Progress::Return(value)) => return running.result.get().resolve(vm, &value),
            Err(thrown) => return running.result.get().settle(vm, Err(thrown)),
        };
        match vm.promise_resolve(vm.core(Core::Promise).as_value(), &value) {
            Ok(promise) => break promise,
            Err(thrown) => awaited = Err(thrown),
        }
    };
    let handler = |body| Value::from(vm.new_closure(key!(""), 1, body, running));
    vm.perform_then(&promise, &handler(on_fulfilled::<T>), &handler(on_rejected::<T>), None);
    Ok(())
}

fn on_fulfilled<T: Task>(vm: &Vm, call: Call) -> Completion<Value> {
    drive::<T>(vm, &call.captures_handle(), Ok(call.arg(0).clone())).map(|()| Value::UNDEFINED)
}

fn on_rejected<T: Task>(vm: &Vm, call: Call) -> Completion<Value> {
    drive::<T>(vm, &call.captures_handle(), Err(vm.throw(call.arg(0).clone()))).map(|()| Value::UNDEFINED)
}
