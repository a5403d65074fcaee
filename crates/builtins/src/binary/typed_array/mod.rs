//! <https://tc39.es/ecma262/#sec-typedarray-objects>
//!
//! The methods that go element by element are those of [`crate::array`]. The rest work on bytes.

mod constructor;
mod copy;
mod mutate;
mod search;
mod sort;

use pancake_eval::{Call, Completion, ElementType, Intrinsic, Key, Member, Object, TypedArray, Value, Vm};

use super::{Span, detached, encoding};
use crate::SPECIES;
use crate::array::elements::Flavor;
use crate::array::{self, iterator, join, visit};

/// `%TypedArray%`
pub static TYPED_ARRAY: Intrinsic = Intrinsic::constructor("TypedArray", 0, constructor::refuse, &PROTOTYPE)
    .with_members(&[
        Member::method("of", 0, constructor::of),
        Member::method("from", 1, constructor::from),
        SPECIES,
    ]);

pub static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::object("constructor", &TYPED_ARRAY),
    Member::getter("buffer", |vm, call| Ok(this(vm, call)?.buffer().into())),
    Member::getter("byteLength", |vm, call| Ok(Span::of_array(this(vm, call)?).length.into())),
    Member::getter("byteOffset", |vm, call| Ok(Span::of_array(this(vm, call)?).offset.into())),
    Member::getter("length", length),
    Member::method("entries", 0, iterator::entries::<TypedArrays>),
    Member::method("keys", 0, iterator::keys::<TypedArrays>),
    Member::object("values", &VALUES),
    Member::method("at", 1, array::search::at::<TypedArrays>),
    Member::method("copyWithin", 2, mutate::copy_within),
    Member::method("every", 1, visit::every::<TypedArrays>),
    Member::method("fill", 1, mutate::fill),
    Member::method("find", 1, array::search::find::<TypedArrays>),
    Member::method("findIndex", 1, array::search::find_index::<TypedArrays>),
    Member::method("findLast", 1, array::search::find_last::<TypedArrays>),
    Member::method("findLastIndex", 1, array::search::find_last_index::<TypedArrays>),
    Member::method("includes", 1, search::includes),
    Member::method("indexOf", 1, search::index_of),
    Member::method("join", 1, join::join::<TypedArrays>),
    Member::method("lastIndexOf", 1, search::last_index_of),
    Member::method("reverse", 0, mutate::reverse),
    Member::method("set", 1, mutate::set),
    Member::method("slice", 2, copy::slice),
    Member::method("some", 1, visit::some::<TypedArrays>),
    Member::method("sort", 1, sort::sort),
    Member::method("subarray", 2, copy::subarray),
    Member::method("toReversed", 0, copy::to_reversed),
    Member::method("toSorted", 1, sort::to_sorted),
    Member::method("with", 2, copy::with),
    Member::method("filter", 1, copy::filter),
    Member::method("forEach", 1, visit::for_each::<TypedArrays>),
    Member::method("map", 1, copy::map),
    Member::method("reduce", 1, visit::reduce::<TypedArrays>),
    Member::method("reduceRight", 1, visit::reduce_right::<TypedArrays>),
    Member::method("toLocaleString", 0, join::to_locale_string::<TypedArrays>),
    Member::object("toString", &array::TO_STRING),
    Member::getter("@@toStringTag", tag),
    Member::object("@@iterator", &VALUES),
]);

static VALUES: Intrinsic = Intrinsic::function("values", 0, iterator::values::<TypedArrays>);

/// How many elements are copied out of a buffer at a time, to be worked on as a slice.
const BLOCK: usize = 128;

/// One of the twelve kinds of typed array.
pub struct Class {
    pub name: &'static str,
    pub constructor: &'static Intrinsic,
    pub prototype: &'static Intrinsic,
}

/// Declares a class for each element type, with any members that it alone has.
macro_rules! classes {
    ($($of:ident $(($statics:expr, $methods:expr))?),*) => {
        pub const fn class(of: ElementType) -> &'static Class {
            match of {$(
                ElementType::$of => {
                    const NAME: &str = concat!(stringify!($of), "Array");
                    const SIZE: Member = Member::constant("BYTES_PER_ELEMENT", ElementType::$of.size() as f64);
                    static CONSTRUCTOR: Intrinsic =
                        Intrinsic::constructor(NAME, 3, |vm, call| constructor::construct(vm, call, ElementType::$of), &OWN)
                            .with_members(&[SIZE $(, Member::group($statics))?])
                            .extending(&TYPED_ARRAY);
                    static OWN: Intrinsic =
                        Intrinsic::object(&[Member::object("constructor", &CONSTRUCTOR), SIZE $(, Member::group($methods))?])
                            .extending(&PROTOTYPE);
                    const { &Class { name: NAME, constructor: &CONSTRUCTOR, prototype: &OWN } }
                }
            )*}
        }

        pub(super) const GLOBALS: &[Member] =
            &[$(Member::object(class(ElementType::$of).name, class(ElementType::$of).constructor)),*];
    };
}

classes! {
    Int8, Uint8(encoding::STATICS, encoding::METHODS), Uint8Clamped, Int16, Uint16, Int32, Uint32,
    Float16, Float32, Float64, BigInt64, BigUint64
}

#[inline]
pub(super) fn as_typed_array(value: &Value) -> Option<&TypedArray> {
    value.as_object()?.as_typed_array()
}

/// The payload of what is known to be a typed array.
#[inline]
fn state(array: &Object) -> &TypedArray {
    array.as_typed_array().expect("the object was made as, or checked to be, a typed array")
}

#[inline]
fn this<'a>(vm: &Vm, call: Call<'a>) -> Completion<&'a TypedArray> {
    as_typed_array(call.this()).ok_or_else(|| vm.type_error("this is not a typed array."))
}

/// The length of an array that must be neither detached nor out of bounds.
#[inline]
pub(super) fn valid_length(vm: &Vm, call: Call, array: &TypedArray) -> Completion<usize> {
    array.length().ok_or_else(|| detached(vm, call, "%TypedArray%.prototype"))
}

/// <https://tc39.es/ecma262/#sec-validatetypedarray>, with the length.
#[inline]
fn valid_this<'a>(vm: &Vm, call: Call<'a>) -> Completion<(&'a TypedArray, usize)> {
    let array = this(vm, call)?;
    Ok((array, valid_length(vm, call, array)?))
}

/// Where in its buffer an element is.
#[inline]
pub(super) fn offset_of(array: &TypedArray, index: usize) -> usize {
    array.byte_offset() + index * array.element_type.size()
}

#[inline]
fn relative_index(vm: &Vm, value: &Value, length: usize, default: usize) -> Completion<usize> {
    Ok(vm.relative_index(value, length as u64, default as u64)? as usize)
}

/// <https://tc39.es/ecma262/#sec-typedarraysetelement>
#[inline]
fn put(vm: &Vm, array: &TypedArray, index: usize, value: &Value) -> Completion<()> {
    if value.as_number().is_some() && !array.element_type.is_big_int() {
        array.set_element(index, value);
    } else {
        array.set_element(index, &vm.to_element(array.element_type, value)?);
    }
    Ok(())
}

fn require_same_content(vm: &Vm, a: ElementType, b: ElementType) -> Completion<()> {
    if a.is_big_int() == b.is_big_int() {
        return Ok(());
    }
    Err(vm.type_error("Cannot mix BigInt and other types, use explicit conversions"))
}

pub(super) fn is_float(of: ElementType) -> bool {
    matches!(of, ElementType::Float16 | ElementType::Float32 | ElementType::Float64)
}

fn tag(_: &Vm, call: Call) -> Completion<Value> {
    let name = |array: &TypedArray| Key::from(class(array.element_type).name).to_value();
    Ok(as_typed_array(call.this()).map(name).unwrap_or_default())
}

struct TypedArrays;

impl Flavor for TypedArrays {
    const SKIPS_HOLES: bool = false;

    #[inline]
    fn object(vm: &Vm, call: Call) -> Completion<Object> {
        valid_this(vm, call)?;
        vm.to_object(call.this())
    }

    #[inline]
    fn length(_: &Vm, object: &Object) -> Completion<u64> {
        Ok(state(object).length().unwrap_or(0) as u64)
    }
}

pub(crate) fn length(vm: &Vm, call: Call) -> Completion<Value> {
    Ok(this(vm, call)?.length().unwrap_or(0).into())
}
