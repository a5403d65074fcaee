//! `createHash`, `createHmac` and `hash`.

use std::cell::RefCell;

use hmac::SimpleHmac;
use hmac::digest::common::BlockSizeUser;
use hmac::digest::{Digest, FixedOutput, KeyInit, Update};
use pancake_builtins::binary::Span;
use pancake_eval::{
    Attributes, Call, Completion, ErrorKind, Intrinsic, Member, Object, Payload, Property, Realm, Thrown,
    Value, Vm, key, trace_fields,
};

use crate::api::buffer::{Encoding, require_data, text_or_buffer};
use crate::api::method;
use crate::errors::{invalid_value, option, require_string, require_this, throw_coded};
use crate::modules::{layer, stand_in};

pub const FUNCTIONS: &[Member] = &[
    method("createHash", 2, create_hash),
    method("createHmac", 3, create_hmac),
    method("hash", 2, hash),
    method("getHashes", 0, |vm, _| Ok(vm.new_array(ALGORITHMS.iter().map(|&(name, _)| name.into())).into())),
    Member::computed("Hash", |realm| as_stream(realm, &HASH, &HASH_PROTOTYPE)),
    Member::computed("Hmac", |realm| as_stream(realm, &HMAC, &HMAC_PROTOTYPE)),
];

fn as_stream(realm: &Realm, class: &'static Intrinsic, prototype: &'static Intrinsic) -> Property {
    stand_in::inherit_later(&realm.intrinsic(prototype), "stream/hash", "adopt");
    Property::data(realm.intrinsic(class), Attributes::ALL)
}

static HASH: Intrinsic = Intrinsic::constructor("Hash", 2, create_hash, &HASH_PROTOTYPE);
static HMAC: Intrinsic = Intrinsic::constructor("Hmac", 3, create_hmac, &HMAC_PROTOTYPE);

static HASH_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::object("constructor", &HASH),
    method("copy", 1, copy),
    method("update", 2, update),
    method("digest", 1, |vm, call| {
        let engine = this(vm, call)?.take().ok_or_else(|| finished(vm))?;
        text_or_buffer(vm, &engine.finish(), Encoding::named(call.arg(0)))
    }),
]);

static HMAC_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::object("constructor", &HMAC),
    method("update", 2, update),
    // As in Node, a second digest is empty.
    method("digest", 1, |vm, call| {
        let bytes = this(vm, call)?.take().map(Engine::finish).unwrap_or_default();
        text_or_buffer(vm, &bytes, Encoding::named(call.arg(0)))
    }),
]);

/// A hash or an HMAC in progress.
trait Engine {
    fn feed(&mut self, bytes: &[u8]);
    fn finish(self: Box<Self>) -> Vec<u8>;
    fn duplicate(&self) -> Box<dyn Engine>;
}

impl<T: Update + FixedOutput + Clone + 'static> Engine for T {
    fn feed(&mut self, bytes: &[u8]) {
        self.update(bytes);
    }

    fn finish(self: Box<Self>) -> Vec<u8> {
        self.finalize_fixed().to_vec()
    }

    fn duplicate(&self) -> Box<dyn Engine> {
        Box::new(self.clone())
    }
}

/// The key must be no longer than 255 digests.
type Expand = fn(secret: &[u8], salt: &[u8], info: &[u8], key: &mut [u8]);

/// What one digest can be used for.
pub struct Algorithm {
    /// Given a key, it starts an HMAC.
    start: fn(Option<&[u8]>) -> Box<dyn Engine>,
    pub size: fn() -> usize,
    pub pbkdf2: fn(&[u8], &[u8], u32, &mut [u8]),
    pub hkdf: Expand,
}

const fn on<D: Digest + Update + FixedOutput + BlockSizeUser + Clone + Sync + 'static>() -> Algorithm {
    const ANY_KEY: &str = "HMAC takes a key of any length";
    Algorithm {
        start: |key| match key {
            Some(key) => Box::new(SimpleHmac::<D>::new_from_slice(key).expect(ANY_KEY)),
            None => Box::new(D::new()),
        },
        size: <D as Digest>::output_size,
        pbkdf2: |secret, salt, rounds, key| {
            pbkdf2::pbkdf2::<SimpleHmac<D>>(secret, salt, rounds, key).expect(ANY_KEY)
        },
        hkdf: |secret, salt, info, key| {
            hkdf::SimpleHkdf::<D>::new(Some(salt), secret).expand(info, key).expect("the length was checked");
        },
    }
}

static ALGORITHMS: &[(&str, Algorithm)] = &[
    ("md5", on::<md5::Md5>()),
    ("sha1", on::<sha1::Sha1>()),
    ("sha224", on::<sha2::Sha224>()),
    ("sha256", on::<sha2::Sha256>()),
    ("sha3-224", on::<sha3::Sha3_224>()),
    ("sha3-256", on::<sha3::Sha3_256>()),
    ("sha3-384", on::<sha3::Sha3_384>()),
    ("sha3-512", on::<sha3::Sha3_512>()),
    ("sha384", on::<sha2::Sha384>()),
    ("sha512", on::<sha2::Sha512>()),
    ("sha512-224", on::<sha2::Sha512_224>()),
    ("sha512-256", on::<sha2::Sha512_256>()),
];

/// OpenSSL has several spellings for each, such as `SHA-256` and `RSA-SHA256`.
fn algorithm(name: &str) -> Option<&'static Algorithm> {
    let name = name.to_ascii_lowercase().replace("sha2-", "sha").replace("sha-", "sha").replace('/', "-");
    let name = name.strip_prefix("rsa-").unwrap_or(&name);
    ALGORITHMS.iter().find(|&&(other, _)| other == name).map(|(_, algorithm)| algorithm)
}

pub fn require_algorithm(vm: &Vm, name: &str) -> Completion<&'static Algorithm> {
    algorithm(name).ok_or_else(|| {
        throw_coded(vm, ErrorKind::Type, "ERR_CRYPTO_INVALID_DIGEST", format!("Invalid digest: {name}"))
    })
}

/// `None` once the digest has been taken.
struct Hasher(RefCell<Option<Box<dyn Engine>>>);

trace_fields!(Hasher {});

impl Payload for Hasher {}

fn this<'a>(vm: &Vm, call: Call<'a>) -> Completion<&'a RefCell<Option<Box<dyn Engine>>>> {
    Ok(&require_this::<Hasher>(vm, call, "Hash")?.0)
}

/// The options are kept for when it is used as a stream.
fn new_hasher(vm: &Vm, prototype: &'static Intrinsic, engine: Box<dyn Engine>, options: &Value) -> Value {
    let hasher = Object::with_payload(Some(&vm.intrinsic(prototype)), Hasher(Some(engine).into()));
    if options.is_object() {
        hasher.insert(key!("_options"), options.clone(), Attributes::ALL);
    }
    hasher.into()
}

fn finished(vm: &Vm) -> Thrown {
    throw_coded(vm, ErrorKind::Error, "ERR_CRYPTO_HASH_FINALIZED", "Digest already called")
}

fn create_hash(vm: &Vm, call: Call) -> Completion<Value> {
    let start = algorithm(&require_string(vm, "algorithm", call.arg(0))?);
    let start = start.ok_or_else(|| vm.throw_error(ErrorKind::Error, "Digest method not supported"))?.start;
    Ok(new_hasher(vm, &HASH_PROTOTYPE, start(None), call.arg(1)))
}

fn create_hmac(vm: &Vm, call: Call) -> Completion<Value> {
    let name = require_string(vm, "hmac", call.arg(0))?;
    let encoding = Encoding::of(vm, &option(vm, call.arg(2), key!("encoding"))?)?;
    let mut key = call.arg(1).clone();
    if key.is_object() && Span::of(&key).is_none() {
        key = vm.call(&layer::export(vm, "crypto/keys", "unwrap")?, &Value::UNDEFINED, &[key])?;
    }
    let key = Span::of(&key).map_or_else(|| require_data(vm, "key", &key, encoding), |key| key.to_vec(vm))?;
    Ok(new_hasher(vm, &HMAC_PROTOTYPE, (require_algorithm(vm, &name)?.start)(Some(&key)), call.arg(2)))
}

fn update(vm: &Vm, call: Call) -> Completion<Value> {
    let bytes =
        require_data(vm, "data", call.arg(0), Encoding::named(call.arg(1)).unwrap_or(Encoding::Utf8))?;
    let fed = this(vm, call)?.borrow_mut().as_mut().map(|engine| engine.feed(&bytes));
    fed.map(|()| call.this().clone()).ok_or_else(|| finished(vm))
}

fn copy(vm: &Vm, call: Call) -> Completion<Value> {
    let engine = this(vm, call)?.borrow().as_ref().map(|engine| engine.duplicate());
    Ok(new_hasher(vm, &HASH_PROTOTYPE, engine.ok_or_else(|| finished(vm))?, call.arg(0)))
}

fn hash(vm: &Vm, call: Call) -> Completion<Value> {
    let name = require_string(vm, "algorithm", call.arg(0))?;
    let output = if call.arg(2).is_object() {
        option(vm, call.arg(2), key!("outputEncoding"))?
    } else {
        call.arg(2).clone()
    };
    let encoding = if output.is_undefined() { Some(Encoding::Hex) } else { Encoding::named(&output) };
    if encoding.is_none() && !output.strict_equals(&"buffer".into()) {
        return Err(invalid_value(vm, "outputEncoding", "is invalid", &output));
    }
    let refuse = || vm.throw_error(ErrorKind::Error, format!("Digest method {name} is not supported"));
    let mut engine = (algorithm(&name).ok_or_else(refuse)?.start)(None);
    engine.feed(&require_data(vm, "input", call.arg(1), Encoding::Utf8)?);
    text_or_buffer(vm, &engine.finish(), encoding)
}
