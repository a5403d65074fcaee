//! `node:util/types`: what a value really is, whatever its prototype says.

use pancake_builtins::binary::data_view::DataView;
use pancake_builtins::collections::{Map, MapIterator, Set, SetIterator, WeakMap, WeakSet};
use pancake_builtins::fundamental::proxy::Proxy;
use pancake_builtins::regexp::RegExp;
use pancake_builtins::time::date::Date;
use pancake_eval::{
    ArrayBuffer, AsyncGenerator, ElementType, Generator, Intrinsic, Member, Namespace, Object, Payload,
    Promise, Value, Wrapper,
};

use crate::api::method;
use crate::modules::layer::is_instance;

macro_rules! tests {
    ($($name:ident: $test:expr,)*) => {
        &[$(method(stringify!($name), 1, |_, call| Ok(call.arg(0).as_object().is_some_and($test).into()))),*]
    };
}

pub static MODULE: Intrinsic = Intrinsic::object(&[
    Member::group(OF_ENGINE),
    method("isKeyObject", 1, |vm, call| {
        is_instance(vm, call.arg(0), "crypto/keys", "KeyObject").map(Value::from)
    }),
    method("isCryptoKey", 1, |vm, call| {
        is_instance(vm, call.arg(0), "crypto/keys", "CryptoKey").map(Value::from)
    }),
]);

const OF_ENGINE: &[Member] = tests! {
    isArgumentsObject: |it| it.is_arguments(),
    isArrayBuffer: |it| it.payload::<ArrayBuffer>().is_some_and(|buffer| !buffer.is_shared),
    isAsyncFunction: |it| it.function_info().is_some_and(|info| info.is_async),
    isBigIntObject: boxes("bigint"),
    isBooleanObject: boxes("boolean"),
    isDate: is::<Date>,
    isGeneratorFunction: |it| it.function_info().is_some_and(|info| info.is_generator),
    isGeneratorObject: |it| is::<Generator>(it) || is::<AsyncGenerator>(it),
    isMap: is::<Map>,
    isMapIterator: is::<MapIterator>,
    isModuleNamespaceObject: is::<Namespace>,
    isNativeError: |it| it.is_error(),
    isNumberObject: boxes("number"),
    isPromise: is::<Promise>,
    isProxy: is::<Proxy>,
    isRegExp: is::<RegExp>,
    isSet: is::<Set>,
    isSetIterator: is::<SetIterator>,
    isSharedArrayBuffer: |it| it.payload::<ArrayBuffer>().is_some_and(|buffer| buffer.is_shared),
    isStringObject: boxes("string"),
    isSymbolObject: boxes("symbol"),
    isWeakMap: is::<WeakMap>,
    isWeakSet: is::<WeakSet>,
    isAnyArrayBuffer: is::<ArrayBuffer>,
    isBoxedPrimitive: is::<Wrapper>,
    isArrayBufferView: |it| it.as_typed_array().is_some() || is::<DataView>(it),
    isDataView: is::<DataView>,
    isTypedArray: |it| it.as_typed_array().is_some(),
    isUint8Array: holds(ElementType::Uint8),
    isUint8ClampedArray: holds(ElementType::Uint8Clamped),
    isUint16Array: holds(ElementType::Uint16),
    isUint32Array: holds(ElementType::Uint32),
    isInt8Array: holds(ElementType::Int8),
    isInt16Array: holds(ElementType::Int16),
    isInt32Array: holds(ElementType::Int32),
    isFloat16Array: holds(ElementType::Float16),
    isFloat32Array: holds(ElementType::Float32),
    isFloat64Array: holds(ElementType::Float64),
    isBigInt64Array: holds(ElementType::BigInt64),
    isBigUint64Array: holds(ElementType::BigUint64),
    // Only a native addon can make one.
    isExternal: |_| false,
};

fn is<T: Payload>(object: &Object) -> bool {
    object.payload::<T>().is_some()
}

fn boxes(kind: &str) -> impl Fn(&Object) -> bool {
    move |object| object.payload::<Wrapper>().is_some_and(|wrapper| wrapper.primitive().type_of() == kind)
}

fn holds(kind: ElementType) -> impl Fn(&Object) -> bool {
    move |object| object.as_typed_array().is_some_and(|array| array.element_type == kind)
}
