'use strict';
// `crypto.subtle`: digests, HMAC, PBKDF2 and HKDF. <https://w3c.github.io/webcrypto/>

const { codedTypeError, invalidType, unsupported } = require('pancake:checks');
const { createHash, createHmac, randomBytes } = require('node:crypto');
const { promisify } = require('node:util');
const { illegalConstructor } = require('../errors.js');
const { hkdf, pbkdf2, toArrayBuffer } = require('./derive.js');
const { CryptoKey, isSame, toBuffer, unwrap, wrap } = require('./keys.js');

/** @typedef {string | { name: string, [parameter: string]: any }} Algorithm @typedef {InstanceType<typeof CryptoKey>} Key */

/** The bits in a block of each digest. @type {Record<string, number>} */
const BLOCKS = { 'SHA-1': 512, 'SHA-256': 512, 'SHA-384': 1024, 'SHA-512': 1024 };
/** @type {Record<string, string[]>} */
const USAGES = {
  HMAC: ['sign', 'verify'],
  PBKDF2: ['deriveKey', 'deriveBits'],
  HKDF: ['deriveKey', 'deriveBits'],
};

/** @param {Algorithm} given @param {string[]} known @returns {Exclude<Algorithm, string>} */
function normalize(given, known) {
  const algorithm = typeof given === 'string' ? { name: given } : given;
  if (algorithm?.name === undefined)
    throw codedTypeError('ERR_MISSING_OPTION', 'The algorithm needs a name and its parameters');
  const name = String(algorithm.name).toUpperCase();
  if (known.includes(name)) return { ...algorithm, name };
  throw new DOMException(unsupported(`${algorithm.name} for this operation`).message, 'NotSupportedError');
}

/** @param {Algorithm} given */
const digestName = (given) => normalize(given, Object.keys(BLOCKS)).name;

/** @param {string} name @param {unknown} value */
function binary(name, value) {
  if (typeof value !== 'string') return toBuffer(name, value);
  throw invalidType(name, 'an instance of ArrayBuffer, Buffer, TypedArray, or DataView', value);
}

/** @param {Key} key @param {string} name @param {string} usage */
function secretFor(key, name, usage) {
  if (!(key instanceof CryptoKey)) throw invalidType('key', 'an instance of CryptoKey', key);
  if (key.algorithm.name === name && key.usages.includes(usage)) return unwrap(key);
  throw new DOMException(`Unable to use this key to ${usage}`, 'InvalidAccessError');
}

/** @param {Uint8Array} bytes @param {Algorithm} given @param {boolean} extractable @param {string[]} usages @returns {Key} */
function createKey(bytes, given, extractable, usages) {
  const { name, hash, length = bytes.length * 8 } = normalize(given, Object.keys(USAGES));
  if (usages.length === 0 || usages.some((usage) => !USAGES[name].includes(usage))) {
    throw new DOMException(`Unsupported key usage for a ${name} key`, 'SyntaxError');
  }
  if (name !== 'HMAC' && extractable)
    throw new DOMException(`${name} keys are not extractable`, 'SyntaxError');
  if (name === 'HMAC' && (length === 0 || length !== bytes.length * 8))
    throw new DOMException('Invalid key length', 'DataError');
  const algorithm = name === 'HMAC' ? { name, hash: { name: digestName(hash) }, length } : { name };
  return Object.freeze(
    Object.assign(wrap(CryptoKey, bytes), {
      algorithm,
      extractable: Boolean(extractable),
      usages: [...usages],
    }),
  );
}

/** @param {Algorithm} given @returns {number} */
function bitsInKey(given) {
  const { hash, length } = normalize(given, ['HMAC']);
  return length ?? BLOCKS[digestName(hash)];
}

/** @param {Algorithm} given @param {Key} key @param {unknown} data @param {string} usage */
function authenticate(given, key, data, usage) {
  const secret = secretFor(key, normalize(given, ['HMAC']).name, usage);
  return createHmac(String(key.algorithm.hash?.name), secret).update(binary('data', data)).digest();
}

/** @param {Algorithm} given @param {Key} key @param {number} bits @param {string} usage @returns {Promise<any>} */
async function derive(given, key, bits, usage) {
  const { name, hash, salt, iterations, info } = normalize(given, ['PBKDF2', 'HKDF']);
  const [secret, digest] = [secretFor(key, name, usage), digestName(hash)];
  if (bits === null || bits % 8 !== 0)
    throw new DOMException('length must be a multiple of 8', 'OperationError');
  if (name === 'HKDF')
    return Reflect.apply(promisify(hkdf), null, [
      digest,
      secret,
      binary('salt', salt),
      binary('info', info),
      bits / 8,
    ]);
  return toArrayBuffer(
    await Reflect.apply(promisify(pbkdf2), null, [
      secret,
      binary('salt', salt),
      iterations,
      bits / 8,
      digest,
    ]),
  );
}

/** @param {string} format */
const badFormat = (format) =>
  new DOMException(`Unable to use the ${format} format for this key`, 'NotSupportedError');

class SubtleCrypto {
  constructor() {
    throw illegalConstructor();
  }

  /** @param {Algorithm} algorithm @param {unknown} data */
  async digest(algorithm, data) {
    return toArrayBuffer(createHash(digestName(algorithm)).update(binary('data', data)).digest());
  }

  /** @param {Algorithm} algorithm @param {boolean} extractable @param {string[]} usages */
  async generateKey(algorithm, extractable, usages) {
    return createKey(randomBytes(bitsInKey(algorithm) / 8), algorithm, extractable, usages);
  }

  /** @param {string} format @param {any} data @param {Algorithm} algorithm @param {boolean} extractable @param {string[]} usages */
  async importKey(format, data, algorithm, extractable, usages) {
    const { name } = normalize(algorithm, Object.keys(USAGES));
    if (format === 'raw') return createKey(binary('keyData', data), algorithm, extractable, usages);
    if (format !== 'jwk' || name !== 'HMAC') throw badFormat(format);
    if (data?.kty !== 'oct' || typeof data.k !== 'string')
      throw new DOMException('Invalid keyData', 'DataError');
    const key = createKey(toBuffer('keyData.k', data.k, 'base64url'), algorithm, extractable, usages);
    const { alg = jwkName(key), key_ops: allowed = usages, use = 'sig' } = data;
    const fits = alg === jwkName(key) && use === 'sig' && usages.every((usage) => allowed.includes(usage));
    if (fits && !(extractable && data.ext === false)) return key;
    throw new DOMException('The JWK does not allow this use', 'DataError');
  }

  /** @param {string} format @param {Key} key */
  async exportKey(format, key) {
    if (!key.extractable) throw new DOMException('key is not extractable', 'InvalidAccessError');
    if (format === 'raw') return toArrayBuffer(unwrap(key));
    if (format !== 'jwk') throw badFormat(format);
    return {
      key_ops: [...key.usages],
      ext: true,
      alg: jwkName(key),
      kty: 'oct',
      k: unwrap(key).toString('base64url'),
    };
  }

  /** @param {Algorithm} algorithm @param {Key} key @param {unknown} data */
  async sign(algorithm, key, data) {
    return toArrayBuffer(authenticate(algorithm, key, data, 'sign'));
  }

  /** @param {Algorithm} algorithm @param {Key} key @param {unknown} signature @param {unknown} data */
  async verify(algorithm, key, signature, data) {
    return isSame(authenticate(algorithm, key, data, 'verify'), binary('signature', signature));
  }

  /** @param {Algorithm} algorithm @param {Key} key @param {number} length */
  deriveBits(algorithm, key, length) {
    return derive(algorithm, key, length, 'deriveBits');
  }

  /** @param {Algorithm} algorithm @param {Key} key @param {Algorithm} derived @param {boolean} extractable @param {string[]} usages */
  async deriveKey(algorithm, key, derived, extractable, usages) {
    const bits = await derive(algorithm, key, bitsInKey(derived), 'deriveKey');
    return createKey(new Uint8Array(bits), derived, extractable, usages);
  }
}

/** @param {Key} key */
const jwkName = (key) => key.algorithm.hash?.name.replace('SHA-', 'HS');

for (const name of ['decrypt', 'encrypt', 'unwrapKey', 'wrapKey']) {
  const value = () => Promise.reject(unsupported(`subtle.${name}()`));
  Object.defineProperty(SubtleCrypto.prototype, name, { value, configurable: true, writable: true });
}

module.exports = { SubtleCrypto, subtle: Object.create(SubtleCrypto.prototype) };
