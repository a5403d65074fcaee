const cells = new Int32Array(new SharedArrayBuffer(12));
Atomics.waitAsync(cells, 0, 0).value.then(() => console.log('never notified'));
Atomics.waitAsync(cells, 0, 0, 60_000).value.then(() => console.log('never timed out'));

const alive = setInterval(() => {}, 1000);
Atomics.waitAsync(cells, 1, 0, 5).value.then((outcome) => {
  console.log(outcome);
  Atomics.waitAsync(cells, 2, 0).value.then((outcome) => console.log('first', outcome));
  Atomics.waitAsync(cells, 2, 0).value.then((outcome) => console.log('second', outcome));
  setImmediate(() => {
    console.log('woke', Atomics.notify(cells, 2, 1));
    clearInterval(alive);
  });
});
console.log(Atomics.waitAsync(cells, 0, 1).value, Atomics.wait(cells, 0, 0, 1));
