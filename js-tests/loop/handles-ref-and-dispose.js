// Timeout and Immediate objects can be unreferenced, referenced again and disposed of.
const timer = setTimeout(() => console.log('WRONG: disposed timer'), 1);
console.log(timer.constructor.name, timer.hasRef(), timer.unref().hasRef(), timer.ref().hasRef());
timer[Symbol.dispose]();
const immediate = setImmediate(() => console.log('WRONG: disposed immediate'));
console.log(immediate.constructor.name, immediate.hasRef(), immediate.unref().hasRef());
immediate[Symbol.dispose]();
console.log(immediate.ref().hasRef());
setImmediate(() => {
  console.log('referenced again');
  setImmediate(() => console.log('WRONG: nothing keeps the loop alive')).unref();
}).unref().ref();
