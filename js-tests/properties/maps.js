// gc-stress: 200
// A Map, with iterators left open while it changes, against a list that never closes its gaps.
const { int, pick, same, report } = require("./fixtures/random.js")(16);
const objects = [{}, [], Symbol()];
const anyKey = () => pick([int(40), (int(40) * 0.5) * 2, "k" + int(20), BigInt(int(3)), NaN, -0, pick(objects), undefined]);
for (let round = 0; round < 30; round++) {
  const map = new Map(), entries = [], cursors = [];
  const find = (key) => entries.find((entry) => entry.isLive && [entry.key].includes(key));
  for (let step = 0; step < 300; step++) {
    const key = anyKey(), entry = find(key), action = int(100), what = () => `round ${round}, step ${step}`;
    if (action < 45) {
      map.set(key, step);
      if (entry) entry.value = step;
      else entries.push({ key: key === 0 ? 0 : key, value: step, isLive: true });
    } else if (action < 80) {
      same(map.delete(key), Boolean(entry), what);
      if (entry) entry.isLive = false;
    } else if (action < 81) {
      map.clear();
      for (const cleared of entries) cleared.isLive = false;
    } else if (action < 84 || !cursors.length) {
      cursors.push({ iterator: map.keys(), index: 0 });
    } else {
      const cursor = pick(cursors), { value, done } = cursor.iterator.next();
      while (entries[cursor.index]?.isLive === false) cursor.index++;
      same(done, cursor.index >= entries.length, what);
      same(value, entries[cursor.index++]?.key, what);
      if (done) cursor.index = Infinity;
    }
    same(map.get(key), find(key)?.value, what);
    same(map.size, entries.filter((other) => other.isLive).length, what);
  }
}
report("maps");
