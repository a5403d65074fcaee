// node:timers/promises takes any object that acts as an abort signal.
import { setTimeout as sleep, setImmediate as nextTurn, setInterval as every } from 'node:timers/promises';
const listeners = new Set();
const signal = {
  aborted: false,
  addEventListener: (_, listener) => listeners.add(listener),
  removeEventListener: (_, listener) => listeners.delete(listener),
};
console.log(await sleep(1, 'slept', { signal }), await nextTurn('turned'));
let beats = 0;
for await (const beat of every(1, 'beat')) {
  console.log(beat);
  if (++beats === 2) break;
}
const nap = sleep(60000, 'WRONG', { signal });
Object.assign(signal, { aborted: true, reason: 'doorbell' });
listeners.forEach((listener) => listener());
await nap.catch((error) => console.log(error.name, error.code, error.cause));
await sleep(1, 0, 'junk').catch((error) => console.log(error.code));
sleep(60000, 'WRONG', { ref: false }).then(console.log);
