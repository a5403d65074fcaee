let total = 0;
for (let i = 0; i < 1.5e5; i++) {
  total += [i % 7, 5, i % 3, 9, 1, i % 11].sort((a, b) => a - b)[2];
  total += ['pear', 'fig', 'k' + (i % 9), 'apple'].sort()[2].length;
  total += [{ n: i % 5 }, { n: 2 }, { n: 3 }].toSorted((a, b) => b.n - a.n)[0].n;
}
console.log(total);
