let seed = 1;
const random = () => (seed = (seed * 48271) % 2147483647);
const rows = Array.from({ length: 300000 }, () => ({ score: random() % 100000 }));
const words = Array.from({ length: 100000 }, () => random().toString(36));
console.log(rows.sort((a, b) => a.score - b.score)[1000].score, words.sort()[1000]);
