// gc-stress: 200000
// Ordinary recursion 9,000 calls deep succeeds, at top level, in a microtask and in a timer.
function sumTo(n) { return n === 0 ? 0 : n + sumTo(n - 1); }
function isEven(n) { return n === 0 ? true : !!isOdd(n - 1); }
function isOdd(n) { return n === 0 ? false : !!isEven(n - 1); }
let total = 0;
for (let i = 0; i < 100; i++) total += sumTo(9000);
console.log("sum: " + total);
console.log("mutual: " + isEven(9000));
queueMicrotask(() => console.log("microtask: " + sumTo(9000)));
setTimeout(() => console.log("timer: " + sumTo(9000)), 0);
