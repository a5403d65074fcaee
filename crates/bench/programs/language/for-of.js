const list = Array.from({ length: 1000 }, (_, i) => i);
const map = new Map(list.map((n) => [n, n * 2]));
const record = Object.fromEntries(list.slice(0, 20).map((n) => ['key' + n, n]));
const range = { [Symbol.iterator]() { let i = 0; return { next: () => ({ value: i, done: i++ >= 1000 }) }; } };
let total = 0;
for (let round = 0; round < 1500; round++) {
  for (const n of list) total += n;
  for (const [key, value] of map) total += value - key;
  for (const [index, n] of list.entries()) total += index ^ n;
  for (const n of range) total += n;
  for (const letter of 'a stack of pancakes') total += letter.length;
  for (let i = 0; i < 20; i++) for (const key in record) total += record[key];
}
console.log(total);
