// gc-stress: 200000
// A 3,000,000-node linked list survives while garbage is made, and is then dropped all at once.
let head = null;
for (let i = 0; i < 3000000; i++) head = { value: i, next: head };

const recent = new Array(64).fill(null);
function makeGarbage(count) {
  for (let i = 0; i < count; i++) recent[i & 63] = { id: i, pair: [i, i + 1] };
}
makeGarbage(4000000);

let length = 0, sum = 0;
for (let node = head; node !== null; node = node.next) { length++; sum += node.value; }
console.log("length " + length + ", sum " + sum);

head = null;
makeGarbage(2000000);
console.log("dropped, last id " + recent[63].id);
