const compose = (f, g) => (x) => g(f(x));
function counter(step) {
  let count = 0;
  return () => (count += step);
}
let total = 0;
for (let i = 0; i < 1.5e6; i++) {
  const next = counter(i & 3);
  total = (total + compose((x) => x + next(), (x) => x * 2 + next())(i)) % 1000003;
}
console.log(total);
