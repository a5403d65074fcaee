//! `Atomics.waitAsync`: an operation that a `notify` on any thread, or else a timer, completes.

use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::Duration;

use pancake_eval::{Call, Completion, Handle, Object, Value, Vm, WaitCallback, Wake, key, trace_fields};

use super::{Completer, EventLoop, Timer};

/// Whoever comes first takes the completer.
type Contested = Mutex<Option<Completer<()>>>;

fn complete(contested: &Contested) {
    if let Some(completer) = contested.lock().unwrap_or_else(PoisonError::into_inner).take() {
        completer.complete(());
    }
}

/// Weak, so that dropping the [`Wake`] ends the operation.
struct Alarm(Weak<Contested>);

trace_fields!(Alarm {});

fn ring(_: &Vm, call: Call) -> Completion<Value> {
    call.captures::<Alarm>().0.upgrade().inspect(|contested| complete(contested));
    Ok(Value::UNDEFINED)
}

impl EventLoop {
    /// See [`Host::begin_wait`](pancake_eval::Host::begin_wait).
    pub(crate) fn begin_wait(
        &self,
        vm: &Vm,
        timeout: Option<Duration>,
        keeps_alive: bool,
        done: WaitCallback,
    ) -> Completion<Wake> {
        let contested = Arc::new(Mutex::new(None));
        // Timers count from the last whole millisecond, and a wait must not end early.
        let delay = timeout.and_then(|timeout| u32::try_from(timeout.as_micros().div_ceil(1000) + 1).ok());
        let timer = delay.map(|delay| {
            let alarm =
                vm.new_closure(key!("timeout"), 0, ring, &Handle::new(Alarm(Arc::downgrade(&contested))));
            let timer = Timer::new(vm, alarm.as_value(), &[], delay, false);
            self.timers.set_referenced(&timer, false);
            let handle = Object::with_payload(None, timer);
            self.timers.start(vm, &handle);
            handle
        });
        let completer = self.begin_operation(vm, "Atomics.waitAsync", move |vm, ()| {
            if let Some(timer) = timer.as_ref().and_then(|handle| handle.payload()) {
                EventLoop::of(vm).timers.clear(vm, timer);
            }
            done(vm)
        })?;
        if !keeps_alive {
            self.operations.unreference(&completer);
        }
        *contested.lock().unwrap_or_else(PoisonError::into_inner) = Some(completer);
        Ok(Box::new(move || complete(&contested)))
    }
}
