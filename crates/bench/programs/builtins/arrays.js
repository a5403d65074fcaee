const numbers = Array.from({ length: 1000 }, (_, i) => (i * 7919) % 1009);
let total = 0;
for (let round = 0; round < 3000; round++) {
  total += numbers.map((n) => n + round).filter((n) => n % 3).reduce((sum, n) => sum + n, 0) % 101;
  total += numbers.slice(round % 100).indexOf(5) + numbers.concat([1]).length;
}
console.log(total);
