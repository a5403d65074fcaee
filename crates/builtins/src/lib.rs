//! ECMAScript's standard library. A built-in is a plain function and one row of a static table.

#![forbid(unsafe_code)]

mod array;
pub mod binary;
pub mod collections;
pub mod control;
pub mod fundamental;
pub mod json;
mod locale;
pub mod numeric;
pub mod regexp;
mod string;
#[cfg(feature = "temporal")]
mod temporal;
pub mod time;

use pancake_eval::{Call, Completion, Core, Intrinsic, Library, Member, Object, Value, Vm, WellKnown};

use crate::control::{generator, promise};
use crate::fundamental::{boolean, error, eval, function, object, symbol};

pub static LIBRARY: Library = Library {
    promise_then: control::promise::then,
    species_getter: return_this,
    core,
    globals: &[
        fundamental::GLOBALS,
        array::GLOBALS,
        numeric::GLOBALS,
        string::GLOBALS,
        regexp::GLOBALS,
        json::GLOBALS,
        collections::GLOBALS,
        control::GLOBALS,
        binary::GLOBALS,
        time::GLOBALS,
        locale::GLOBALS,
        #[cfg(feature = "temporal")]
        temporal::GLOBALS,
    ],
    typed_array_length: binary::typed_array::length,
    create_regexp: regexp::create_literal,
    copy_regexp: regexp::copy_literal,
    async_from_sync_iterator: control::async_from_sync::create,
};

fn core(which: Core) -> &'static Intrinsic {
    match which {
        Core::ObjectPrototype => &object::PROTOTYPE,
        Core::FunctionPrototype => &function::PROTOTYPE,
        Core::HasInstance => &function::HAS_INSTANCE,
        Core::ThrowTypeError => &function::THROW_TYPE_ERROR,
        Core::Eval => &eval::EVAL,
        Core::ArrayPrototype => &array::PROTOTYPE,
        Core::ArrayValues => &array::VALUES,
        Core::ArrayIteratorPrototype => &array::iterator::PROTOTYPE,
        Core::ArrayIteratorNext => &array::iterator::NEXT,
        Core::BooleanPrototype => &boolean::PROTOTYPE,
        Core::NumberPrototype => &numeric::number::PROTOTYPE,
        Core::StringPrototype => &string::PROTOTYPE,
        Core::SymbolPrototype => &symbol::PROTOTYPE,
        Core::BigIntPrototype => &numeric::big_int::PROTOTYPE,
        Core::Error => &error::ERROR,
        Core::ErrorPrototype => &error::PROTOTYPE,
        Core::RangeErrorPrototype => &error::RANGE_ERROR_PROTOTYPE,
        Core::ReferenceErrorPrototype => &error::REFERENCE_ERROR_PROTOTYPE,
        Core::SuppressedErrorPrototype => &error::SUPPRESSED_ERROR_PROTOTYPE,
        Core::SyntaxErrorPrototype => &error::SYNTAX_ERROR_PROTOTYPE,
        Core::TypeErrorPrototype => &error::TYPE_ERROR_PROTOTYPE,
        Core::UriErrorPrototype => &error::URI_ERROR_PROTOTYPE,
        Core::Promise => &promise::PROMISE,
        Core::PromisePrototype => &promise::PROTOTYPE,
        Core::AsyncFunctionPrototype => &generator::ASYNC_FUNCTION_PROTOTYPE,
        Core::GeneratorFunctionPrototype => &generator::GENERATOR_FUNCTION_PROTOTYPE,
        Core::GeneratorPrototype => &generator::GENERATOR_PROTOTYPE,
        Core::AsyncGeneratorFunctionPrototype => &generator::ASYNC_GENERATOR_FUNCTION_PROTOTYPE,
        Core::AsyncGeneratorPrototype => &generator::ASYNC_GENERATOR_PROTOTYPE,
    }
}

/// The `Symbol.species` getter, which is the same for every constructor that has one.
const SPECIES: Member = Member::getter("@@species", return_this);

fn return_this(_: &Vm, call: Call) -> Completion<Value> {
    Ok(call.this().clone())
}

/// Whether reading the constructor's `Symbol.species` is known to give the constructor itself.
fn has_default_species(constructor: &Object) -> bool {
    constructor.has_native_getter(WellKnown::Species.key(), return_this)
}

/// The result of `indexOf` and its kin.
#[inline]
fn index_or_minus_one(index: Option<impl Into<Value>>) -> Value {
    index.map_or(Value::from(-1), Into::into)
}
