// An operand keeps the value that it had, whatever the operands to its right then do.
function cases() {
  let a = 1, list = [10, 20], other = [30, 40], i = 0;
  console.log(a + (a = 5), a - a++, a * --a, a === (a = 0));
  console.log(list[(list = other, 1)], list[i++] + list[i]);
  const first = (list = [0, 0]);
  list[i] = (list = other, i = 0, 7);
  console.log(first.join(), other.join());
  let box = { n: 1 };
  const old = box;
  box.n += (box = { n: 100 }).n;
  box.m = box = { n: 5 };
  console.log(old.n, box.n, box.m);
  let turns = 0;
  for (let k = 0; k < (k += 2, 5); k++) turns++;
  console.log(turns, ((x, y) => [x, y].join())(a, a = 9));
}
cases();
cases();

function* resumed() {
  let a, b;
  console.log((yield) * ([a, b = 7] = [3]), (yield) + class { static n = 2; }.n);
}
const steps = resumed();
for (const value of [0, 4, 5]) steps.next(value);
