// gc-stress: 5000
// Holes, cycles and odd comparators give what other engines give.
const cycle = [1, [2]];
cycle[1].push(cycle);
console.log("cycle", cycle.join("-"), String(cycle), cycle.toLocaleString());

let deep = [];
for (let i = 0; i < 200000; i++) deep = [deep];
for (const run of [() => deep.join(), () => cycle.flat(Infinity)]) {
  try { run(); } catch (error) { console.log("deep", error.name); }
}
console.log("usable afterwards", [[1], [2]].join());

const show = (object) => Object.entries(object).map((entry) => entry.join(":")).join(" ");
const sparse = () => ({ 0: "c", 5: "a", 6: undefined, 700: "b", length: 1000 });
const edits = { reverse: [], shift: [], unshift: [1, 2], splice: [3, 4, "x"], copyWithin: [2, 0], sort: [] };
for (const [name, args] of Object.entries(edits)) {
  const object = sparse();
  Array.prototype[name].apply(object, args);
  console.log(name, show(object));
}

console.log("sort", [1, 2, 3].sort(() => -1).join(), [3, 1, 2].sort((a, b) => a > b).join(), [10, 9, , undefined, 1].sort().join());
