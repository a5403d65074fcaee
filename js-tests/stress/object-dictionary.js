// gc-stress: 200000
// A plain object with 500,000 string keys takes deletes and re-inserts in constant time and keeps key order.
const N = 500000;
const table = {};
for (let i = 0; i < N; i++) table["key" + i] = i;
for (let i = 0; i < N; i += 2) delete table["key" + i];
for (let i = 0; i < N; i += 10) table["key" + i] = -i;

let present = 0;
for (let i = 0; i < N; i++) if (("key" + i) in table) present++;
console.log("present: " + present);

let check = 0, last = "";
for (const key in table) {
  check = (check * 31 + Math.abs(table[key])) % 1000003;
  last = key;
}
console.log("check " + check + ", last " + last);

for (let i = 0; i < N; i++) delete table["key" + i];
table.only = true;
console.log("left: " + Object.keys(table).join());
