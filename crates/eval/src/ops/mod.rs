//! The spec's abstract operations on values, for the evaluator's slow paths and for built-ins.

mod arithmetic;
mod comparison;
mod conversion;
mod iteration;
mod objects;
mod resources;

pub(crate) use arithmetic::{on_bits, on_numbers};
pub use conversion::Hint;
pub(crate) use iteration::ArrayIteration;
pub use iteration::IteratorRecord;
pub use objects::{LONGEST_CHAIN, MAX_ARGUMENTS};
pub use resources::Resources;
