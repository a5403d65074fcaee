//! The heap: cells on the `gc` crate, and the words that point to them.
//!
//! This is the only module that names `gc`, and it holds nearly all of the engine's `unsafe`.
//! One 64-bit word has three forms:
//!
//! - [`Value`](crate::Value) and the typed handles are rooted. They are what Rust variables hold.
//! - [`Field`] is traced and unrooted. It lives only inside cells, and reads out as a rooted form.
//! - [`Raw`] is `Copy` and unrooted, and never leaves this crate.
//!
//! What must stay true:
//! - A collection happens only at a safe point: [`Vm::poll`](crate::Vm::poll), a function's entry
//!   or a loop's back edge. Allocating never collects.
//! - A `Raw`, or a reference got from one, is not used after a safe point unless a frame, a root
//!   or a reachable field also holds the word. Every dereference here rests on that.
//! - Dropping a cell reads no other cell.

#![allow(unsafe_code)]

mod bytes;
mod cell;
mod collector;
mod field;
mod handle;
mod lasting;
mod location;
mod object;
mod record;
mod row;
mod stack;
mod string;
mod weak;
mod word;

pub use bytes::{Bytes, ElementType};
pub use collector::{
    HeapStats, Tracer, charge, collect, heap_bytes_in_use, heap_stats, relax_stress_every,
    set_stress_interval,
};
pub use field::{Field, Trace, Word};
pub use handle::Handle;
pub use object::ObjectCell;
pub use stack::Call;
pub use string::Units;
pub use weak::{WeakField, WeakTable};

pub(crate) use cell::{CellKind, Header};
pub(crate) use collector::{Prune, is_collection_due};
pub(crate) use handle::Link;
pub(crate) use lasting::{keep_for_thread, note_engine_dropped, note_engine_started};
pub(crate) use location::Location;
pub(crate) use object::{ClosureCell, MAX_INLINE_SLOTS, Sparse, flag, inline_capacity_for};
pub(crate) use record::{INLINE_WORDS, RecordCell};
pub(crate) use stack::{Frame, NativeStack, SavedFrame, Waker};
pub(crate) use string::StringCell;
pub(crate) use word::Raw;
