//! <https://tc39.es/ecma262/#sec-control-abstraction-objects>

pub(crate) mod async_from_sync;
mod combinators;
mod disposable_stack;
pub mod generator;
pub mod iterator;
pub(crate) mod promise;
pub(crate) mod task;

use pancake_eval::Member;

pub(crate) const GLOBALS: &[Member] = &[
    Member::object("Promise", &promise::PROMISE),
    Member::object("Iterator", &iterator::ITERATOR),
    Member::object("DisposableStack", &disposable_stack::DISPOSABLE_STACK),
    Member::object("AsyncDisposableStack", &disposable_stack::ASYNC_DISPOSABLE_STACK),
];
