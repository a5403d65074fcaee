'use strict';
// The arguments of `pbkdf2`, `scrypt` and `hkdf`.

const {
  codedRangeError,
  outOfRange,
  requireFunction,
  requireInteger,
  requireString,
} = require('pancake:checks');
const binding = require('pancake:crypto');
const { toBuffer, unwrap } = require('./keys.js');

const MOST = 2 ** 31 - 1;

/** @param {Function | undefined} done @param {unknown[]} given */
function pbkdf2(done, [password, salt, iterations, keylen, digest]) {
  const [name, rounds] = [requireString('digest', digest), requireInteger('iterations', iterations, 1, MOST)];
  const length = requireInteger('keylen', keylen, 0, MOST);
  return binding.pbkdf2(done, toBuffer('password', password), toBuffer('salt', salt), length, name, rounds);
}

/** @param {Function | undefined} done @param {any[]} given */
function scrypt(done, [password, salt, keylen, options]) {
  /** @param {string} name @param {string} alias @param {number} usual */
  const setting = (name, alias, usual) =>
    requireInteger(name, options?.[name] ?? options?.[alias] ?? 0, 0) || usual;
  const [cost, blockSize, lanes] = [
    setting('N', 'cost', 16384),
    setting('r', 'blockSize', 8),
    setting('p', 'parallelization', 1),
  ];
  // Memory that cannot be had would end the process, so no `maxmem` allows more than 4 GiB.
  if (128 * blockSize * (cost + lanes + 2) > Math.min(setting('maxmem', 'maxmem', 32 << 20), 2 ** 32)) {
    throw codedRangeError('ERR_CRYPTO_INVALID_SCRYPT_PARAMS', 'Invalid scrypt params: memory limit exceeded');
  }
  const length = requireInteger('keylen', keylen, 0, MOST);
  return binding.scrypt(
    done,
    toBuffer('password', password),
    toBuffer('salt', salt),
    length,
    cost,
    blockSize,
    lanes,
  );
}

/** @param {Buffer} bytes */
const toArrayBuffer = (bytes) => new Uint8Array(bytes).buffer;

/** @param {Function | undefined} done @param {unknown[]} given */
function hkdf(done, [digest, key, salt, info, keylen]) {
  const [name, context] = [requireString('digest', digest), toBuffer('info', info)];
  if (context.length > 1024)
    throw outOfRange('info', 'must not contain more than 1024 bytes', context.length);
  const length = requireInteger('length', keylen, 0, MOST);
  return binding.hkdf(done, toBuffer('ikm', unwrap(key)), toBuffer('salt', salt), length, name, context);
}

/** @param {any[]} given @returns {Function} */
const takeCallback = (given) => requireFunction('callback', given.pop());

module.exports = {
  pbkdf2: (/** @type {unknown[]} */ ...given) => void pbkdf2(takeCallback(given), given),
  pbkdf2Sync: (/** @type {unknown[]} */ ...given) => pbkdf2(undefined, given),
  scrypt: (/** @type {unknown[]} */ ...given) => void scrypt(takeCallback(given), given),
  scryptSync: (/** @type {unknown[]} */ ...given) => scrypt(undefined, given),
  /** @param {unknown[]} given */
  hkdf(...given) {
    const done = takeCallback(given);
    hkdf((/** @type {null} */ error, /** @type {Buffer} */ key) => done(error, toArrayBuffer(key)), given);
  },
  hkdfSync: (/** @type {unknown[]} */ ...given) => toArrayBuffer(hkdf(undefined, given)),
  toArrayBuffer,
};
