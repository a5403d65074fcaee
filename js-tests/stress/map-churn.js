// gc-stress: 200000
// 3,000,000 deletes and inserts on a Map and 1,000,000 on a Set of steady size keep order, speed and memory.
const WINDOW = 50000;
const map = new Map();
for (let i = 0; i < 3000000; i++) {
  map.set(i, i & 255);
  if (i >= WINDOW) map.delete(i - WINDOW);
}
let check = 0;
for (const [key, value] of map) check = (check * 31 + key + value) % 1000003;
console.log("map: size " + map.size + ", check " + check);

const set = new Set();
for (let i = 0; i < 1000000; i++) {
  const key = "k" + ((i * 7919) % 30011);
  if (!set.delete(key)) set.add(key);
}
const keys = [...set];
console.log("set: size " + set.size + ", first " + keys[0] + ", last " + keys[keys.length - 1]);
