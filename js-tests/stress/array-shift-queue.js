// gc-stress: 200000
// An array used as a queue of 10,000 items takes 3,000,000 push/shift pairs without moving its contents each time.
const queue = [];
for (let i = 0; i < 10000; i++) queue.push({ id: i });
let check = 0;
for (let i = 0; i < 3000000; i++) {
  const item = queue.shift();
  check = (check * 3 + item.id + queue[0].id) % 1000003;
  queue.push(item);
}
console.log("rotated: " + check + ", length " + queue.length);

let drained = 0;
while (queue.length > 0) drained += queue.shift().id;
console.log("drained: " + drained + ", then " + queue.shift());
