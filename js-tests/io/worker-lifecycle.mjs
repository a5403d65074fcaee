// gc-stress: 200
// The ways a worker starts and ends.
import { Worker, setEnvironmentData } from 'node:worker_threads';
import { once } from 'node:events';
const prelude = `const wt = require('node:worker_threads'), say = (it) => wt.parentPort.postMessage(it);`;
const start = (code, options) => new Worker(prelude + code, { eval: true, ...options });
async function watch(label, worker, onMessage) {
  const seen = [];
  worker.on('online', () => seen.push('online'));
  worker.on('message', (message) => (seen.push(message), onMessage?.(worker)));
  worker.on('error', (e) => seen.push(e instanceof Error ? [e.constructor.name, e.name, e.code] : e));
  const code = await new Promise((resolve) => worker.on('exit', resolve));
  console.log(label, JSON.stringify(seen), code, worker.threadId);
}
setEnvironmentData('key', { n: 1 });
const options = { argv: [1, 'b'], env: { A: 2 }, workerData: 7 };
await watch('options', start(`say([process.argv.slice(2), process.env, wt.workerData, wt.threadId, wt.isMainThread, wt.getEnvironmentData('key')])`, options));
await watch('exit', start(`process.on('exit', say); setInterval(() => {}, 1e6); process.exit(3); say('WRONG')`));
await watch('throw', start(`say(1); throw Object.assign(new RangeError('x'), { name: 'Odd', code: 'E_ODD' })`));
await watch('reject', start(`Promise.reject(new TypeError('x'))`));
await watch('primitive', start(`throw 5`));
await watch('syntax', start(`(`));
await watch('chdir', start(`process.chdir('/')`));
await watch('missing', new Worker('./fixtures/absent.js'));
await watch('data', new Worker(new URL(`data:text/javascript,import { parentPort } from 'node:worker_threads'; parentPort.postMessage(await 4)`)));
await watch('nested', start(`new wt.Worker('require("worker_threads").parentPort.postMessage(9); for (;;);', { eval: true }).on('message', (n) => { say(n); process.exit(2) })`));
for (const stuck of ['for (;;);', 'setTimeout(() => {}, 1e6)', 'Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)', '(async () => { for (;;) await 0 })()']) {
  await watch('terminate', start(`process.on('exit', () => say('WRONG')); say('ready'); try { ${stuck} } catch { say('WRONG') }`), (worker) => worker.terminate());
}
for (const [name, given] of [['bare.js'], [5], ['./a.js', { workerData: () => {} }]]) {
  try {
    new Worker(name, given);
  } catch (error) {
    console.log(error.name, error.code);
  }
}
const cell = new Int32Array(new SharedArrayBuffer(8));
const waiter = start(`Atomics.wait(wt.workerData, 0, 0); Atomics.add(wt.workerData, 1, 5)`, { workerData: cell });
Atomics.store(cell, 0, 1);
Atomics.notify(cell, 0);
console.log(await once(waiter, 'exit'), cell[1], await waiter.terminate());
// The process ends while this one runs.
const endless = start('for (;;);');
await once(endless, 'online');
endless.unref();
