//! Promises that were rejected with no handler. One is lost if it still has none once the ticks
//! and microtasks have drained.

use std::cell::{Cell, RefCell};

use pancake_eval::{
    Attributes, Completion, ErrorKind, Exception, Object, Promise, PromiseState, Rejection, Value, Vm, key,
};
use rustc_hash::FxHashMap;

use super::recover;
use crate::api::process::lifecycle::{self, Origin};
use crate::errors::coded_error;

#[derive(Default)]
pub struct Rejections {
    /// Each with its place in the order of rejection, and its context. Most are handled a moment later.
    unreported: RefCell<FxHashMap<Object, (u64, Value)>>,
    count: Cell<u64>,
    handled_late: RefCell<Vec<Object>>,
}

impl Rejections {
    pub fn track(&self, vm: &Vm, promise: &Object, what: Rejection) {
        let mut unreported = self.unreported.borrow_mut();
        if what == Rejection::Unhandled {
            unreported.insert(promise.clone(), (self.count.replace(self.count.get() + 1), vm.context()));
        } else if unreported.remove(promise).is_none() {
            self.handled_late.borrow_mut().push(promise.clone());
        }
    }

    /// Whether there was anything to report. Listeners may then have queued more jobs.
    #[inline]
    pub(super) fn report(&self, vm: &Vm) -> Completion<bool> {
        if self.unreported.borrow().is_empty() && self.handled_late.borrow().is_empty() {
            return Ok(false);
        }
        self.report_all(vm).map(|()| true)
    }

    #[cold]
    fn report_all(&self, vm: &Vm) -> Completion<()> {
        for promise in self.handled_late.take() {
            recover(vm, report_handled(vm, promise))?;
        }
        let mut lost: Vec<_> =
            self.unreported.borrow().iter().map(|(lost, &(at, _))| (at, lost.clone())).collect();
        lost.sort_unstable_by_key(|&(at, _)| at);
        for (_, promise) in lost {
            // An earlier listener may have handled it.
            let Some((_, context)) = self.unreported.borrow_mut().remove(&promise) else { continue };
            if let Some(PromiseState::Rejected(reason)) = promise.payload().map(Promise::state) {
                vm.set_context(&context);
                match lifecycle::emit(vm, "unhandledRejection", &[reason.clone(), promise.into()]) {
                    Ok(false) => lifecycle::uncaught(vm, as_exception(vm, reason), Origin::Rejection)?,
                    heard => recover(vm, heard.map(drop))?,
                }
            }
        }
        Ok(())
    }
}

fn report_handled(vm: &Vm, promise: Object) -> Completion<()> {
    if !lifecycle::emit(vm, "rejectionHandled", &[promise.into()])? {
        lifecycle::warn(vm, "PromiseRejectionHandledWarning", "Promise rejection was handled asynchronously");
    }
    Ok(())
}

fn as_exception(vm: &Vm, reason: Value) -> Exception {
    if reason.as_object().is_some_and(|error| error.ordinary_get_own(key!("stack")).is_some()) {
        return Exception { value: reason, location: None };
    }
    let text = reason.as_string().map_or_else(|| vm.describe(&reason), ToString::to_string);
    let message = format!("A promise was rejected with the reason \"{text}\", and nothing handled it.");
    let error = coded_error(vm, ErrorKind::Error, "ERR_UNHANDLED_REJECTION", &message);
    error.insert(key!("name"), "UnhandledPromiseRejection", Attributes::HIDDEN);
    error.insert(key!("stack"), format!("UnhandledPromiseRejection: {message}"), Attributes::HIDDEN);
    Exception { value: error.into(), location: None }
}
