//! Rust futures as promises.
//!
//! Each poll is an operation of the loop, which the future's waker completes. Only the wakers hold
//! the completer, so a future that nothing can wake is dropped, and does not keep the loop alive.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};
use std::sync::{self, Arc, Mutex, PoisonError};
use std::task::{Context, Poll, Wake, Waker};

use pancake_eval::{Completion, Object, Value as Word, Vm};
use pancake_runtime::{Completer, EventLoop};

use crate::function::{BoxError, Pending};
use crate::gate::Core;
use crate::{AsyncFunction, Result};

#[derive(Default)]
struct Bell(Mutex<Option<Completer<()>>>);

impl Bell {
    fn replace(&self, completer: Option<Completer<()>>) -> Option<Completer<()>> {
        std::mem::replace(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner), completer)
    }
}

impl Wake for Bell {
    fn wake(self: Arc<Bell>) {
        self.replace(None).into_iter().for_each(|completer| completer.complete(()));
    }
}

struct Task {
    core: Weak<Core>,
    work: RefCell<Pending>,
    promise: Object,
    /// The same one serves each poll, so that an older waker still works.
    bell: Cell<sync::Weak<Bell>>,
}

/// As with JavaScript's async functions, it runs at once as far as it can, and a bad argument rejects.
pub fn start<A>(
    core: &Rc<Core>,
    function: &impl AsyncFunction<A>,
    arguments: &[Word],
) -> Result<Word, BoxError> {
    let work = function.begin(core, arguments).unwrap_or_else(|error| Box::pin(async { Err(error.into()) }));
    let promise = core.vm().new_promise();
    let task = Task {
        core: Rc::downgrade(core),
        work: work.into(),
        promise: promise.clone(),
        bell: Default::default(),
    };
    core.check(Rc::new(task).poll(core.vm()))?;
    Ok(promise.into())
}

impl Task {
    fn poll(self: Rc<Task>, vm: &Vm) -> Completion<()> {
        let Some(core) = self.core.upgrade() else { return Ok(()) };
        let (bell, task) = (self.bell.take().upgrade().unwrap_or_default(), self.clone());
        self.bell.set(Arc::downgrade(&bell));
        bell.replace(Some(EventLoop::of(vm).begin_operation(vm, "a Rust future", |vm, ()| task.poll(vm))?));
        let polled = core.call_out(|| {
            let mut work = self.work.borrow_mut();
            match work.as_mut().poll(&mut Context::from_waker(&Waker::from(bell.clone()))) {
                Poll::Pending => Ok(None),
                Poll::Ready(output) => {
                    let output = output?;
                    Ok(Some(core.enter(|| (*output).to_js(&core))?))
                }
            }
        });
        let Some(outcome) = polled.transpose() else { return Ok(()) };
        // It may have woken itself on its way to the end, and must not be polled again.
        *self.work.borrow_mut() = Box::pin(std::future::pending());
        self.bell.take();
        bell.replace(None);
        match vm.attempt(outcome)? {
            Ok(value) => vm.resolve_promise(&self.promise, &value),
            Err(reason) => {
                vm.reject_promise(&self.promise, &reason);
                Ok(())
            }
        }
    }
}
