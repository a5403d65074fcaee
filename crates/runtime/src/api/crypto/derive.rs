//! `pancake:crypto`: key derivation. The layer has checked the arguments' types and ranges.

use pancake_eval::{Call, Completion, ErrorKind, Held, Intrinsic, Value, Vm};

use super::hash::{Algorithm, require_algorithm};
use crate::EventLoop;
use crate::api::buffer::{Encoding, new_buffer, require_data};
use crate::api::checks::text;
use crate::api::method;
use crate::errors::{require_integer, throw_coded};

pub static BINDING: Intrinsic =
    Intrinsic::object(&[method("hkdf", 6, hkdf), method("pbkdf2", 6, pbkdf2), method("scrypt", 7, scrypt)]);

fn number(vm: &Vm, call: Call, index: usize) -> Completion<u32> {
    Ok(require_integer(vm, "options", call.arg(index), 0..=u32::MAX.into())? as u32)
}

fn bytes(vm: &Vm, call: Call, index: usize) -> Completion<Vec<u8>> {
    require_data(vm, "data", call.arg(index), Encoding::Utf8)
}

fn digest(vm: &Vm, call: Call) -> Completion<&'static Algorithm> {
    require_algorithm(vm, &text(vm, call, 4)?)
}

/// Each call begins `(callback, secret, salt, length)`. With no callback, it gives the key at once.
fn derive(
    vm: &Vm,
    call: Call,
    cause: &'static str,
    fill: impl FnOnce(&[u8], &[u8], &mut [u8]) + Send + 'static,
) -> Completion<Value> {
    let (secret, salt, length) = (bytes(vm, call, 1)?, bytes(vm, call, 2)?, number(vm, call, 3)?);
    let size = secret.len() + salt.len() + length as usize;
    vm.make_room(size)?;
    let held = Held::new(size);
    let work = move || {
        let mut key = vec![0; length as usize];
        fill(&secret, &salt, &mut key);
        key
    };
    let callback = call.arg(0).clone();
    if callback.is_undefined() {
        drop(held);
        return Ok(new_buffer(vm, &work())?.into());
    }
    let done = move |vm: &Vm, key: Vec<u8>| {
        drop(held);
        vm.call(&callback, &Value::UNDEFINED, &[Value::NULL, new_buffer(vm, &key)?.into()]).map(drop)
    };
    EventLoop::of(vm).start_operation(vm, cause, None, work, done).map(|()| Value::UNDEFINED)
}

fn pbkdf2(vm: &Vm, call: Call) -> Completion<Value> {
    let (stretch, rounds) = (digest(vm, call)?.pbkdf2, number(vm, call, 5)?);
    derive(vm, call, "crypto.pbkdf2", move |secret, salt, key| stretch(secret, salt, rounds, key))
}

fn hkdf(vm: &Vm, call: Call) -> Completion<Value> {
    let (algorithm, info) = (digest(vm, call)?, bytes(vm, call, 5)?);
    if number(vm, call, 3)? as usize > 255 * (algorithm.size)() {
        return Err(throw_coded(vm, ErrorKind::Range, "ERR_CRYPTO_INVALID_KEYLEN", "Invalid key length"));
    }
    derive(vm, call, "crypto.hkdf", move |secret, salt, key| (algorithm.hkdf)(secret, salt, &info, key))
}

fn scrypt(vm: &Vm, call: Call) -> Completion<Value> {
    let (cost, block_size, lanes) = (number(vm, call, 4)?, number(vm, call, 5)?, number(vm, call, 6)?);
    let parameters = scrypt::Params::new(cost.trailing_zeros() as u8, block_size, lanes).ok();
    let Some(parameters) = parameters.filter(|_| cost > 1 && cost.is_power_of_two()) else {
        let code = "ERR_CRYPTO_INVALID_SCRYPT_PARAMS";
        return Err(throw_coded(vm, ErrorKind::Range, code, "Invalid scrypt params"));
    };
    // Its table is not held meanwhile, since only the few derivations that are running have one.
    vm.check_size(128 * block_size as usize * (cost as usize + lanes as usize))?;
    derive(vm, call, "crypto.scrypt", move |secret, salt, key| {
        // It refuses only an empty key, which needs no filling.
        let _ = scrypt::scrypt(secret, salt, &parameters, key);
    })
}
