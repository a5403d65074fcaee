// gc-stress: 5000
// Printing runs no traps or getters, and ends however large the value is.
const { inspect } = require('node:util');
const traps = new Proxy({}, { get: (_, name) => () => console.log('trap', name) });
const { proxy, revoke } = Proxy.revocable({}, {});
revoke();
console.log(new Proxy({ a: 1, get b() { console.log('getter'); } }, traps), proxy);
console.log(new Array(2 ** 32 - 1), Object.assign([], { 4e9: 1 }));
let list = null;
for (let i = 0; i < 1e5; i++) list = { list };
console.log(inspect(list, { depth: null }).includes('Inspection interrupted prematurely'));
console.log(inspect('x'.repeat(1e6)).slice(-30), inspect(new Uint8Array(1e6), { maxArrayLength: 1 }));
const key = {};
console.log(inspect(new WeakMap([[key, 1]]), { showHidden: true }));
// The first line of a stack is written when it is first read.
Error.stackTraceLimit = 0;
class Late extends Error { constructor() { super('first'); this.name = 'Late'; this.message = 'second'; } }
const late = new Late();
console.log(late.stack, late, new DOMException('gone', 'AbortError').stack);
late.message = 'third';
console.log(late.stack);
