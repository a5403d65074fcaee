// When the stack empties, all the microtasks run, even newly queued ones, before any timer.
setTimeout(() => console.log('timer'), 0);
Promise.resolve()
  .then(() => console.log('microtask 1'))
  .then(() => console.log('microtask 3, queued by 1'));
queueMicrotask(() => console.log('microtask 2'));
console.log('script');
