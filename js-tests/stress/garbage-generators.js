// gc-stress: 200000
// 1,000,000 abandoned generators, each in a cycle with a closure and 4 kB of data, run in little memory.
let finished = 0;
function* pending(job) {
  const scratch = new Uint8Array(4096);
  try { yield scratch.length; yield job.id(); } finally { finished++; }
}
const recent = new Array(32).fill(null);
let sum = 0;
for (let i = 0; i < 1000000; i++) {
  const job = { id: () => i, steps: null, error: null };
  job.steps = pending(job);
  if (i % 100 === 0) job.error = new Error("held", { cause: job });
  sum += job.steps.next().value + job.steps.next().value;
  recent[i & 31] = job;
}
console.log("sum " + sum + ", finally blocks run " + finished);
