const words = Array.from({ length: 20000 }, (_, i) => 'w' + ((i * 7919) % 5003).toString(36));
let total = 0;
for (let round = 0; round < 60; round++) {
  const counts = {};
  for (const word of words) counts[word] = (counts[word] || 0) + 1;
  for (const word of words) if (word in counts && counts[word] > 3) delete counts[word];
  const grid = {};
  for (let i = 0; i < 3000; i++) grid[(i % 60) + ',' + (i % 47)] = i;
  total += Object.keys(counts).length + Object.values(grid).length;
}
console.log(total);
