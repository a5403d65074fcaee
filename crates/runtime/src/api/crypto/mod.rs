//! `crypto` and `node:crypto`: hashes, derived keys and random values.

pub mod derive;
mod hash;
mod random;

use pancake_builtins::binary::Span;
use pancake_eval::{Call, Completion, ErrorKind, Intrinsic, Member, Value, Vm};
use subtle::ConstantTimeEq;

use super::class::{export, getter, lacking};
use super::{illegal_constructor, method};
use crate::errors::{invalid_type, throw_coded};
use crate::modules::layer::{self, lazy};

pub static GLOBALS: &[Member] = &[
    export("crypto", &WEB_CRYPTO),
    Member::object("Crypto", &CRYPTO),
    lazy!("CryptoKey" from "crypto/keys"),
    lazy!("SubtleCrypto" from "crypto/subtle"),
];

const SUBTLE: Member = getter("subtle", |vm, _| layer::export(vm, "crypto/subtle", "subtle"));

static WEB_CRYPTO: Intrinsic = Intrinsic::object(&[]).extending(&PROTOTYPE);

static CRYPTO: Intrinsic = Intrinsic::constructor("Crypto", 0, illegal_constructor, &PROTOTYPE);

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::object("constructor", &CRYPTO),
    Member::group(random::WEB),
    SUBTLE,
    Member::tag("Crypto"),
]);

pub static MODULE: Intrinsic = Intrinsic::object(&[
    Member::group(hash::FUNCTIONS),
    Member::group(random::WEB),
    Member::group(random::FUNCTIONS),
    method("timingSafeEqual", 2, timing_safe_equal),
    lazy!(pub "hkdf" from "crypto/derive"),
    lazy!(pub "hkdfSync" from "crypto/derive"),
    lazy!(pub "pbkdf2" from "crypto/derive"),
    lazy!(pub "pbkdf2Sync" from "crypto/derive"),
    lazy!(pub "scrypt" from "crypto/derive"),
    lazy!(pub "scryptSync" from "crypto/derive"),
    lazy!(pub "createSecretKey" from "crypto/keys"),
    lazy!(pub "KeyObject" from "crypto/keys"),
    SUBTLE,
    export("webcrypto", &WEB_CRYPTO),
    lacking("createCipheriv"),
    lacking("createDecipheriv"),
    lacking("createPrivateKey"),
    lacking("createPublicKey"),
    lacking("createSign"),
    lacking("createVerify"),
    lacking("generateKeyPair"),
    lacking("generateKeyPairSync"),
    lacking("sign"),
    lacking("verify"),
]);

fn require_memory<'a>(vm: &Vm, name: &str, value: &'a Value) -> Completion<Span<'a>> {
    Span::of(value).ok_or_else(|| {
        invalid_type(vm, name, "an instance of ArrayBuffer, Buffer, TypedArray, or DataView", value)
    })
}

fn timing_safe_equal(vm: &Vm, call: Call) -> Completion<Value> {
    let (left, right) = (require_memory(vm, "buf1", call.arg(0))?, require_memory(vm, "buf2", call.arg(1))?);
    if left.length != right.length {
        let message = "Input buffers must have the same byte length";
        return Err(throw_coded(vm, ErrorKind::Range, "ERR_CRYPTO_TIMING_SAFE_EQUAL_LENGTH", message));
    }
    Ok(bool::from(left.to_vec(vm)?.ct_eq(&right.to_vec(vm)?)).into())
}
