const cache = new WeakMap();
let total = 0;
for (let i = 0; i < 2e5; i++) {
  const map = new Map([['a', i], ['b', 2]]).set('c', 3);
  const set = new Set([1, 2, 2, i & 3]);
  cache.set(map, set);
  total += [...cache.get(map)].length + Array.from(map.keys()).length + map.get('b');
  map.forEach((value) => (total += value & 1));
}
console.log(total);
