// Heavy arithmetic on a worker's thread leaves this one free, so its timer keeps ticking.
const { Worker, isMainThread, parentPort, workerData } = require('node:worker_threads');

if (isMainThread) {
  const enough = new Int32Array(new SharedArrayBuffer(4));
  const worker = new Worker(__filename, { workerData: enough });
  worker.once('message', () => {
    console.log('the worker is computing');
    worker.once('message', (pi) => console.log('pi is about', pi.toFixed(3)));
    let ticks = 0;
    const timer = setInterval(() => {
      console.log('tick', ++ticks);
      if (ticks < 3) return;
      clearInterval(timer);
      Atomics.store(enough, 0, 1);
    }, 20);
  });
} else {
  // Leibniz's series, in a loop that never yields. On the main thread it would stop every timer.
  parentPort.postMessage('starting');
  let sum = 0;
  for (let n = 0; n < 20_000 || Atomics.load(workerData, 0) === 0; n++) sum += (n % 2 ? -4 : 4) / (2 * n + 1);
  parentPort.postMessage(sum);
}
