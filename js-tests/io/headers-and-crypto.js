// Headers sort, join and check their fields; crypto hashes, signs and draws random values.
const show = (...probes) => probes.forEach((probe) => {
  try { console.log(JSON.stringify(probe())); } catch (e) { console.log(e.name, e.code, e.message); }
});
const headers = new Headers([['X-B', ' 1 '], ['a', 2], ['x-b', 3], ['Set-Cookie', 'p'], ['set-cookie', 'q']]);
show(
  () => [[...headers], headers.get('X-b'), headers.getSetCookie(), headers.get('z'), Object.fromEntries(new Headers(headers))],
  () => { headers.set('x-b', 4); headers.delete('SET-COOKIE'); return [...headers.values(), headers.has('A')]; },
  () => new Headers({ 'a b': 1 }), () => headers.set('a', '€'), () => new Headers([[1]]), () => headers.get(), () => headers.set('a', 'b\rc'.replace('\r', '\n')),
);
const { createHash, createHmac, hash, randomBytes, randomFill, randomFillSync, randomInt, timingSafeEqual } = require('node:crypto');
for (const name of ['md5', 'SHA-1', 'sha224', 'RSA-SHA256', 'sha384', 'sha512', 'sha512-256', 'sha3-224', 'sha3-256', 'sha3-512']) {
  show(() => [hash(name, 'é').slice(0, 16), createHmac(name, 'k'.repeat(200)).update('61', 'hex').digest('base64url').slice(0, 16)]);
}
const running = createHash('md5').update('a');
show(
  () => [running.copy().update(Uint8Array.of(98)).digest('hex'), running.digest().length], () => running.digest(),
  () => createHash('x'), () => createHmac('x', 'k'), () => createHash('md5').update(1),
  () => [timingSafeEqual(Buffer.of(1), Buffer.of(1)), timingSafeEqual(Buffer.of(1), Buffer.of(2))], () => timingSafeEqual(Buffer.of(1), Buffer.of()),
  () => [/^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/.test(crypto.randomUUID()), randomBytes(16).equals(randomBytes(16))],
  () => [...new Set(Array.from({ length: 300 }, () => randomInt(-1, 2)))].sort(),
  () => { const it = randomFillSync(new Uint32Array(6), 1, 4); return [it[0], it[5], it.some(Boolean), crypto.getRandomValues(new Uint8Array(16)).some(Boolean)]; },
  () => randomInt(1, 1), () => randomInt(2 ** 49), () => randomBytes(-1), () => crypto.getRandomValues(new Float32Array(1)), () => crypto.getRandomValues(new Uint8Array(65537)),
);
randomFill(Buffer.alloc(20), 4, (error, filled) => console.log(error, filled.readUInt32LE(0), filled.some(Boolean)));
