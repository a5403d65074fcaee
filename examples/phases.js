// After an I/O callback come its ticks, its microtasks, the immediates, and only then the timers.
const fs = require('node:fs');

fs.stat('.', function statted() {
  setTimeout(function timer() {}, 0);
  setImmediate(function immediate() {});
  queueMicrotask(function microtask() {});
  process.nextTick(function tick() {});
});
