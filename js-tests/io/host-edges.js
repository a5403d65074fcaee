// gc-stress: 100000
const { createSecretKey } = require('crypto');
const { stringify } = require('querystring');
const { isDeepStrictEqual, types } = require('util');

const key = createSecretKey('a');
console.log(types.isKeyObject(key), types.isKeyObject({}), types.isCryptoKey(key));
console.log(isDeepStrictEqual(key, createSecretKey('a')), isDeepStrictEqual(key, createSecretKey('b')));

console.log(stringify({ a: Array(5e5).fill(1) }).length);
console.log(Buffer.alloc(0, 'zz', 'hex'));
for (const write of [(bytes) => bytes.writeBigInt64LE(-(10n ** 20n)), (bytes) => bytes.writeInt8(2 ** 33)]) {
  try {
    write(Buffer.alloc(8));
  } catch (error) {
    console.log(error.message);
  }
}

process.noDeprecation = true;
process.on('warning', (warning) => console.log(warning.name));
process.emitWarning('silenced', 'DeprecationWarning');
process.emitWarning('heard');

(async () => {
  const secret = await crypto.subtle.importKey('raw', new Uint8Array(4), 'HKDF', false, ['deriveBits']);
  console.log(types.isCryptoKey(secret), types.isKeyObject(secret));
  for (const url of [
    'data:TEXT/JavaScript,export default "%C3%A9"',
    `data:text/javascript;charset=utf-8;base64,${btoa('export default 1')}`,
    'data:text/javascript',
  ]) {
    console.log(await import(url).then((module) => module.default, (error) => error.code));
  }
})();
