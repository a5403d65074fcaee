//! `console`, and the text that it makes of values.

mod format;
mod inspect;
mod methods;
mod sink;
pub(crate) mod style;
mod table;

use pancake_eval::{Completion, Core, Value, Vm};

pub use self::format::{format, format_with};
pub use self::inspect::{Compact, InspectOptions, Sorting, inspect};
pub(crate) use self::inspect::{INSPECT, grouped, kind_name, text_value};
pub(crate) use self::methods::CONSOLE;
pub use self::style::has_colors;

/// Whether it is an error, or inherits from one.
pub(crate) fn is_error(vm: &Vm, value: &Value) -> Completion<bool> {
    let Some(object) = value.as_object() else { return Ok(false) };
    Ok(object.is_error() || vm.inherits_from(object, &vm.core(Core::ErrorPrototype))?)
}
