let total = 0;
for (let i = 0; i < 2.5e5; i++) {
  const list = [i, 2, 3, 4];
  total += list.map((n) => n + 1).filter((n) => n & 1).reduce((sum, n) => sum + n, 0);
  total += list.slice(1).concat(list).indexOf(4) + list.some((n) => n > 3) + list.find((n) => n > 2);
  total += list.flatMap((n) => [n, n]).length + Array.from(list).reverse()[0] + list.join().length;
  list.splice(1, 1, 7, 8);
  list.unshift(list.pop());
  total += new Array(4).fill(1).length + list.includes(8);
}
console.log(total);
