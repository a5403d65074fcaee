const counts = new Map(), seen = new Set();
for (let i = 0; i < 2e6; i++) {
  const key = "k" + ((i * 31) % 5003);
  counts.set(key, (counts.get(key) ?? 0) + 1);
  if (!seen.delete(i % 1013)) seen.add(i % 1013);
}
let total = 0;
for (let round = 0; round < 200; round++) for (const [key, count] of counts) total += key.length * count;
console.log(total, seen.size);
