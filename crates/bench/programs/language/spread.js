function sum(...numbers) { let total = 0; for (const n of numbers) total += n; return total; }
let total = 0;
for (let i = 0; i < 6e5; i++) {
  const list = [i, 1, 2];
  const options = { ...{ a: i, b: 2, c: 3 }, b: 4 };
  const { a, ...rest } = options;
  total += sum(...list, 3) + [...list, a].length + rest.b + Math.max(...list);
}
console.log(total);
