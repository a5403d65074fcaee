// gc-stress: 200000
// Garbage of few objects and many bytes: 4,200 strings of 1 MB, each held by a cycle, run in little memory.
const block = "0123456789abcdef".repeat(4096);
const parts = new Array(16).fill(block);
let bytes = 0, check = 0;
for (let i = 0; i < 4200; i++) {
  const holder = { text: parts.join(String(i)), self: null };
  holder.self = holder;
  bytes += holder.text.length;
  check = (check * 31 + holder.text.charCodeAt(block.length + (i % 5))) % 1000003;
}
console.log("characters " + bytes + ", check " + check);
