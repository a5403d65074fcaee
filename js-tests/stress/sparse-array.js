// gc-stress: 200000
// Arrays with elements at index 2^32-2 take no memory for their holes.
const TOP = 2 ** 32 - 2;
const a = ["first"];
a[TOP] = "last";
a[2 ** 31] = "middle";
console.log("length: " + a.length);
a[TOP + 1] = "not an index";
console.log("length: " + a.length + ", keys " + Object.keys(a).join());
console.log("search: " + a.lastIndexOf("last") + " " + a.indexOf("last", TOP - 5) + " " + a.at(-1));
console.log("slice: " + JSON.stringify(a.slice(TOP - 2)));
try {
  a.push("one too many");
  console.log("push: returned");
} catch (e) {
  console.log("push: " + e.name);
}
console.log("pop: " + a.pop() + " " + a.length);
a.length = 1;
console.log("truncated: " + Object.keys(a).join());

const wide = new Array(TOP + 1);
for (let i = 100000; i > 0; i--) wide[i * 40000] = i;
let count = 0, previous = -1, ascending = true;
for (const key in wide) { count++; ascending &&= +key > previous; previous = +key; }
console.log("scattered: " + count + ", ascending " + ascending);
