// What node:assert accepts, and what it says when it does not.
const assert = require('node:assert');
const count = (n) => Array.from({ length: n }, (_, i) => i);
const thrower = (value) => () => { throw value; };
const loop = (value) => { const it = { value }; it.self = it; return it; };
for (const check of [
  () => assert.ok(count(1).length === 2),
  () => assert.strictEqual('hello world', 'hello there'),
  () => assert.strictEqual({}, {}),
  () => assert.strictEqual(1, 2, 'mine'),
  () => assert.strict.equal(1, '1'),
  () => assert.notStrictEqual(1, 1),
  () => assert.equal(1, 2),
  () => assert.deepEqual({ a: 1 }, { a: 2 }),
  () => assert.deepEqual(new Set([1, '2']), new Set(['1', 2])),
  () => assert.deepStrictEqual({ a: 1, b: [1, 2, 3] }, { a: 1, b: [1, 2], c: 0 }),
  () => assert.deepStrictEqual([...count(12), 1], [...count(12), 2]),
  () => assert.deepStrictEqual([1, ...count(12)], [2, ...count(12)]),
  () => assert.deepStrictEqual(loop(1), loop(1)),
  () => assert.deepStrictEqual(new Map([[{ k: 1 }, 1], ['a', [2]]]), new Map([['a', [2]], [{ k: 1 }, 1]])),
  () => assert.deepStrictEqual(new Error('a'), new Error('b')),
  () => assert.deepStrictEqual([new Date(0), /a/g, new Uint8Array(1)], [new Date(0), /a/g, new Uint8Array([1])]),
  () => assert.notDeepStrictEqual({ a: 1 }, { a: 1 }),
  () => assert.partialDeepStrictEqual({ a: [1, 2, 3], b: 2 }, { a: [1, 3] }),
  () => assert.match('a', /b/),
  () => assert.ifError(new Error('x')),
  () => assert.fail(),
  () => assert.throws(() => {}, TypeError, 'note'),
  () => assert.throws(thrower(new Error('x')), TypeError),
  () => assert.throws(thrower(new Error('x')), { message: 'y', name: 'Error' }),
  () => assert.throws(thrower(new Error('x')), (error) => error.message === 'x'),
  () => assert.doesNotThrow(thrower(new Error('x'))),
]) {
  try { check(); console.log('passes'); } catch (e) { console.log(e.operator, e.generatedMessage, JSON.stringify(e.message)); }
}
assert.rejects(async () => {}).catch((e) => console.log(e.message))
  .then(() => assert.doesNotReject(Promise.reject(new Error('x')))).catch((e) => console.log(e.message));
