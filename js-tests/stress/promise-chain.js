// gc-stress: 200000
// Chains of 1,000,000 promises settle, or are abandoned while pending, without recursion.
const N = 1000000;
const increment = (v) => v + 1;
function chain(start, length) {
  let tail = start;
  for (let i = 0; i < length; i++) tail = tail.then(increment);
  return tail;
}
function adopt(n) {
  return n === 0 ? "bottom" : Promise.resolve(n - 1).then(adopt);
}
chain(Promise.resolve(0), N)
  .then((v) => {
    console.log("fulfilled: " + v);
    return chain(Promise.reject(new Error("passed along")), N / 4);
  })
  .catch((e) => {
    console.log("rejected: " + e.message);
    return adopt(N / 4);
  })
  .then((v) => {
    console.log("adopted: " + v);
    chain(new Promise(() => {}), N);
    console.log("abandoned");
  });
