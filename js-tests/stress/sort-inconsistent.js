// gc-stress: 200000
// Sorting with an inconsistent, throwing or mutating comparator ends and loses no element.
let seed = 12345;
const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
const N = 20000;
const shuffled = () => Array.from({ length: N }, (_, i) => (i * 7919) % N);
const complete = (a) => a.length === N && new Set(a).size === N;
let flip = 1;
const comparators = {
  random: () => random() - 0.5,
  "always less": () => -1,
  "always greater": () => 1,
  alternating: () => (flip = -flip),
  boolean: (a, b) => a > b,
  "not a number": () => NaN,
  circular: (a, b) => [0, 1, -1][(((a - b) % 3) + 3) % 3],
};
for (const [name, compare] of Object.entries(comparators)) {
  const results = [shuffled().sort(compare), shuffled().toSorted(compare), Int32Array.from(shuffled()).sort(compare)];
  console.log(name + ": " + results.map(complete).join());
}

const interrupted = shuffled();
let calls = 0;
try {
  interrupted.sort((a, b) => { if (++calls === N / 2) throw new Error("stop"); return a - b; });
} catch (e) {
  console.log("throwing: " + e.message + " " + complete(interrupted));
}

const emptied = shuffled();
emptied.sort((a, b) => { emptied.length = 0; return a - b; });
console.log("mutating: " + complete(emptied));
