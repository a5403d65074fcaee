// gc-stress: 200000
// A WeakMap chain of 100,000 entries, inserted out of order, each value being the next key, stays whole across collections.
const N = 100000;
const links = new WeakMap();
function buildChain() {
  const keys = Array.from({ length: N + 1 }, (_, id) => ({ id }));
  for (let i = 0; i < N; i++) {
    const at = (i * 7919) % N;
    links.set(keys[at], keys[at + 1]);
  }
  return keys[0];
}
const recent = new Array(50000).fill(null);
function makeGarbage() {
  for (let i = 0; i < 1500000; i++) {
    const item = { i, self: null };
    item.self = item;
    recent[i % recent.length] = item;
  }
}
let first = buildChain();
makeGarbage();
let length = 0, sum = 0;
for (let key = links.get(first); key; key = links.get(key)) { length++; sum += key.id; }
console.log("length " + length + ", sum " + sum);
first = null;
makeGarbage();
console.log("dropped");
