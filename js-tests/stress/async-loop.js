// gc-stress: 200000
// An async loop of 3,000,000 awaits, then 1,000,000 chained microtasks, run in constant memory before any timer.
const step = async (i) => i & 7;
setTimeout(() => console.log("timer last"), 0);
async function main() {
  let sum = 0;
  for (let i = 0; i < 1000000; i++) {
    sum += await 1;
    sum += await Promise.resolve(2);
    sum += await step(i);
  }
  console.log("sum: " + sum);
  let ticks = 0;
  queueMicrotask(function tick() {
    if (++ticks < 1000000) queueMicrotask(tick);
    else console.log("ticks: " + ticks);
  });
}
main();
