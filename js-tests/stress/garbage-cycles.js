// gc-stress: 200000
// 2,000,000 short-lived cycles through objects, arrays and closures, over 4 GB in all, run in little memory.
const recent = new Array(16).fill(null);
function makeCycle(id) {
  const parent = { id, children: [], samples: new Float64Array(256), describe: null };
  parent.children.push({ parent });
  parent.samples[id & 255] = id;
  parent.describe = () => parent.samples[id & 255];
  return parent;
}
let sum = 0;
for (let i = 0; i < 2000000; i++) {
  const made = makeCycle(i);
  recent[i & 15] = made;
  sum += made.children[0].parent.describe();
}
console.log("sum: " + sum);
