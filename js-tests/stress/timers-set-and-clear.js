// gc-stress: 200000
// 1,000,000 timers are pending at once and cleared out of order; the 1,000 left fire in order.
const N = 1000000;
const handles = new Array(N);
let fired = 0, inOrder = true, strays = 0;
const stray = () => { strays++; };
function keeper(id) {
  return () => {
    if (id !== fired * 1000) inOrder = false;
    if (++fired === N / 1000) setTimeout(report, 20);
  };
}
function report() {
  console.log("fired " + fired + ", in order " + inOrder + ", strays " + strays);
}
for (let i = 0; i < N; i++) {
  handles[i] = i % 1000 === 0 ? setTimeout(keeper(i), 1) : setTimeout(stray, i % 2 ? 5 : 3600000 + (i % 97));
}
for (let i = 0; i < N; i++) {
  const at = (i * 7919) % N;
  if (at % 1000 !== 0) clearTimeout(handles[at]);
}
console.log("cleared");
