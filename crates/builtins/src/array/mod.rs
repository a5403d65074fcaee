//! <https://tc39.es/ecma262/#sec-array-objects>
//!
//! The methods that only read are generic over a [`Flavor`](elements::Flavor), so that typed arrays
//! share them. The rest each have a path for a [`DenseArray`](pancake_eval::DenseArray) beside the
//! spec's steps.

mod constructor;
mod copy;
pub(crate) mod elements;
mod from_async;
pub mod iterator;
pub(crate) mod join;
pub(crate) mod merge_sort;
mod mutate;
pub(crate) mod search;
pub(crate) mod sort;
pub(crate) mod visit;

use pancake_eval::{Attributes, Completion, Intrinsic, Key, Member, Object, Property, Realm, Value, Vm};

pub use self::constructor::ARRAY;
use self::elements::Arrays;

pub(crate) const GLOBALS: &[Member] = &[Member::object("Array", &ARRAY)];

pub static PROTOTYPE: Intrinsic = Intrinsic::array(&[
    Member::object("constructor", &ARRAY),
    Member::method("at", 1, search::at::<Arrays>),
    Member::method("concat", 1, copy::concat),
    Member::method("copyWithin", 2, mutate::copy_within),
    Member::method("fill", 1, mutate::fill),
    Member::method("find", 1, search::find::<Arrays>),
    Member::method("findIndex", 1, search::find_index::<Arrays>),
    Member::method("findLast", 1, search::find_last::<Arrays>),
    Member::method("findLastIndex", 1, search::find_last_index::<Arrays>),
    Member::method("lastIndexOf", 1, search::last_index_of::<Arrays>),
    Member::method("pop", 0, mutate::pop),
    Member::method("push", 1, mutate::push),
    Member::method("reverse", 0, mutate::reverse),
    Member::method("shift", 0, mutate::shift),
    Member::method("unshift", 1, mutate::unshift),
    Member::method("slice", 2, copy::slice),
    Member::method("sort", 1, sort::sort),
    Member::method("splice", 2, mutate::splice),
    Member::method("includes", 1, search::includes::<Arrays>),
    Member::method("indexOf", 1, search::index_of::<Arrays>),
    Member::method("join", 1, join::join::<Arrays>),
    Member::method("keys", 0, iterator::keys::<Arrays>),
    Member::method("entries", 0, iterator::entries::<Arrays>),
    Member::object("values", &VALUES),
    Member::method("forEach", 1, visit::for_each::<Arrays>),
    Member::method("filter", 1, visit::filter),
    Member::method("flat", 0, copy::flat),
    Member::method("flatMap", 1, copy::flat_map),
    Member::method("map", 1, visit::map),
    Member::method("every", 1, visit::every::<Arrays>),
    Member::method("some", 1, visit::some::<Arrays>),
    Member::method("reduce", 1, visit::reduce::<Arrays>),
    Member::method("reduceRight", 1, visit::reduce_right::<Arrays>),
    Member::method("toReversed", 0, copy::to_reversed),
    Member::method("toSorted", 1, sort::to_sorted),
    Member::method("toSpliced", 2, copy::to_spliced),
    Member::method("with", 2, copy::with),
    Member::method("toLocaleString", 0, join::to_locale_string::<Arrays>),
    Member::object("toString", &TO_STRING),
    Member::object("@@iterator", &VALUES),
    Member::computed("@@unscopables", unscopables),
]);

pub static VALUES: Intrinsic = Intrinsic::function("values", 0, iterator::values::<Arrays>);

/// Typed arrays have this very function.
pub static TO_STRING: Intrinsic = Intrinsic::function("toString", 0, join::to_string);

fn unscopables(_: &Realm) -> Property {
    const NAMES: &str = "at copyWithin entries fill find findIndex findLast findLastIndex flat flatMap \
                         includes keys toReversed toSorted toSpliced values";
    let names = Object::with_prototype(None);
    NAMES.split(' ').for_each(|name| names.insert(&Key::from(name), true, Attributes::ALL));
    Property::data(names, Attributes::CONFIGURABLE)
}

/// Adds an element to an array that the caller made, and that no JavaScript has seen.
#[inline]
pub(crate) fn append(vm: &Vm, array: &Object, value: &Value) -> Completion<()> {
    let length = vm.length_of_array_like(array)?;
    vm.check_list_length(length as usize)?;
    vm.create_data_property(array, &length.into(), value)
}
