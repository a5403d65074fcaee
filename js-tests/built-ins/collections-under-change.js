// gc-stress: 100
// Map iterators keep their place while entries are deleted, swept out, cleared and added.
let seed = 1;
const random = (below) => (seed = (seed * 48271) % 2147483647) % below;
const map = new Map();
let iterators = [], check = 0;
for (let i = 0; i < 60000; i++) {
  const key = random(300), choice = random(1000);
  if (choice < (i & 4096 ? 100 : 500)) map.set(key, i);
  else if (choice < 700) map.delete(key);
  else if (choice < 720) iterators[random(8)] = map.entries();
  else if (choice === 720) map.clear();
  else check = (check * 31 + (iterators[random(8)]?.next().value?.[1] ?? 7)) % 1000003;
}
console.log("churn", map.size, check);

const cache = new Map();
for (let i = 0; i < 100000; i++) {
  cache.delete("hot");
  cache.set("hot", i).set(i, i);
  if (cache.size > 20000) cache.delete(cache.keys().next().value);
}
console.log("cache", cache.size, cache.keys().next().value, cache.get("hot"));

const keys = new Set([0, -0, NaN, 0 / 0, 1, 0.5 * 2, 1n, BigInt(1), "ab", "a" + "b".repeat(1), undefined]);
keys.delete(1);
console.log("keys", keys.size, keys.has(undefined), keys.delete(undefined), keys.has(undefined));
