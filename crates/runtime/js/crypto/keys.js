'use strict';
// Secret keys, as Node's `KeyObject` and as the web's `CryptoKey`.

const { invalidType, invalidValue } = require('pancake:checks');
const { Buffer } = require('node:buffer');
const { timingSafeEqual } = require('node:crypto');
const { bytesOf } = require('../bytes.js');
const { illegalConstructor } = require('../errors.js');

/** @typedef {{ name: string, hash?: { name: string }, length?: number }} KeyAlgorithm */

/** Kept apart from the keys, so that printing one shows nothing. @type {WeakMap<object, Buffer>} */
const secrets = new WeakMap();

/** The bytes of a key, and anything else as it is. @param {any} value */
const unwrap = (value) => secrets.get(value) ?? value;

/** @param {string} name @param {unknown} value @param {BufferEncoding} [encoding] @returns {Buffer} */
function toBuffer(name, value, encoding) {
  if (typeof value === 'string') return Buffer.from(value, encoding);
  const bytes = bytesOf(value);
  if (bytes) return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  throw invalidType(
    name,
    'of type string or an instance of ArrayBuffer, Buffer, TypedArray, or DataView',
    value,
  );
}

/** @template {object} T @param {{ prototype: T }} kind @param {Uint8Array} bytes @returns {T} */
function wrap(kind, bytes) {
  const key = Object.create(kind.prototype);
  secrets.set(key, Buffer.from(bytes));
  return key;
}

class Key {
  constructor() {
    throw illegalConstructor();
  }

  get type() {
    return 'secret';
  }
}

class CryptoKey extends Key {
  /** @type {KeyAlgorithm} */ algorithm = { name: '' };
  /** @type {string[]} */ usages = [];
  extractable = false;

  get [Symbol.toStringTag]() {
    return 'CryptoKey';
  }
}

class KeyObject extends Key {
  /** @param {CryptoKey} key */
  static from(key) {
    if (!(key instanceof CryptoKey)) throw invalidType('key', 'an instance of CryptoKey', key);
    return wrap(KeyObject, unwrap(key));
  }

  get symmetricKeySize() {
    return unwrap(this).length;
  }

  get [Symbol.toStringTag]() {
    return 'KeyObject';
  }

  export({ format = 'buffer' } = {}) {
    if (format === 'jwk') return { kty: 'oct', k: unwrap(this).toString('base64url') };
    if (format !== 'buffer')
      throw invalidValue('options.format', "must be one of: undefined, 'buffer', 'jwk'", format);
    return Buffer.from(unwrap(this));
  }

  /** @param {KeyObject} other */
  equals(other) {
    if (!(other instanceof KeyObject)) throw invalidType('otherKeyObject', 'an instance of KeyObject', other);
    return isSame(unwrap(this), unwrap(other));
  }
}

/** @param {Uint8Array} left @param {Uint8Array} right */
const isSame = (left, right) => left.length === right.length && timingSafeEqual(left, right);

/** @param {unknown} key @param {BufferEncoding} [encoding] */
const createSecretKey = (key, encoding) => wrap(KeyObject, toBuffer('key', key, encoding));

module.exports = { CryptoKey, KeyObject, createSecretKey, isSame, toBuffer, unwrap, wrap };
