const crypto = require('node:crypto');
const { promisify } = require('node:util');
const hex = (bytes) => Buffer.from(bytes).toString('hex');

(async () => {
  for (const [name, ...given] of [
    ['pbkdf2', 'é', 'salt', 3, 40, 'sha1'], ['pbkdf2', '', '', 1, 8, 'SHA-512'], ['pbkdf2', 'a', 'b', 0, 8, 'sha1'],
    ['pbkdf2', 'a', 'b', 1, 8, 'none'], ['scrypt', 'a', 'b', 70, { N: 16, p: 2 }], ['scrypt', 'a', 'b', 0],
    ['scrypt', 'a', 'b', 8, { N: 3 }], ['scrypt', 'a', 'b', 8, { cost: 2 ** 20 }],
    ['hkdf', 'sha256', crypto.createSecretKey('6b', 'hex'), '', 'info', 40], ['hkdf', 'sha1', 'k', '', '', 5101],
  ]) {
    try {
      console.log(name, hex(crypto[`${name}Sync`](...given)), hex(await promisify(crypto[name])(...given)));
    } catch (error) {
      console.log(name, error.code);
    }
  }
  const secret = crypto.createSecretKey(Buffer.from('key'));
  console.log(secret.type, secret.symmetricKeySize, secret.export({ format: 'jwk' }), secret instanceof crypto.KeyObject);
  console.log(crypto.createHmac('sha1', secret).update('a').digest('hex'));

  const { subtle } = globalThis.crypto;
  const data = Buffer.from('data');
  const hmac = { name: 'HMAC', hash: 'SHA-256' };
  const key = await subtle.importKey('raw', data, hmac, true, ['sign', 'verify']);
  const signature = await subtle.sign('HMAC', key, data);
  console.log(hex(await subtle.digest('sha-1', data)), hex(signature), (await subtle.exportKey('jwk', key)).alg);
  console.log(await subtle.verify(hmac, key, signature, data), await subtle.verify(hmac, key, data, data));
  for (const name of ['PBKDF2', 'HKDF']) {
    const base = await subtle.importKey('raw', data, name, false, ['deriveBits', 'deriveKey']);
    const how = { name, hash: 'SHA-256', salt: data, info: data, iterations: 2 };
    console.log(hex(await subtle.deriveBits(how, base, 64)), (await subtle.deriveKey(how, base, hmac, false, ['sign'])).algorithm.length);
    await subtle.sign('HMAC', base, data).catch((error) => console.log(error.name));
  }
  await subtle.digest('MD5', data).catch((error) => console.log(error.name));
})();
