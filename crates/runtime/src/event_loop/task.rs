//! A callback and its arguments, as a `Timeout` or an `Immediate` holds them.

use pancake_eval::{Completion, Field, Object, Value, Vm, trace_fields};

pub struct Task {
    callback: Field,
    arguments: Box<[Field]>,
    context: Field,
}

trace_fields!(Task { callback, arguments, context });

impl Task {
    pub fn new(vm: &Vm, callback: &Value, arguments: &[Value]) -> Task {
        Task {
            callback: Field::new(callback),
            arguments: arguments.iter().map(Field::new).collect(),
            context: Field::new(&vm.context()),
        }
    }

    pub fn run(&self, vm: &Vm, this: &Object) -> Completion<()> {
        vm.set_context(&self.context.get());
        if self.arguments.is_empty() {
            return vm.call_with(&self.callback.get(), this.as_value(), []).map(drop);
        }
        let arguments: Vec<Value> = self.arguments.iter().map(Field::get).collect();
        vm.call(&self.callback.get(), this.as_value(), &arguments).map(drop)
    }

    /// Lets go of the values, since a handle may outlive its use.
    pub fn cancel(&self) {
        self.arguments
            .iter()
            .chain([&self.callback, &self.context])
            .for_each(|field| field.set(&Value::UNDEFINED));
    }

    pub fn callback(&self) -> Value {
        self.callback.get()
    }

    pub fn is_cancelled(&self) -> bool {
        self.callback.get().is_undefined()
    }
}
