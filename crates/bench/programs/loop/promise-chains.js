let total = 0;
function round(left) {
  if (left === 0) return console.log(total);
  let promise = new Promise((resolve) => resolve(0));
  for (let i = 0; i < 100; i++) promise = promise.then((n) => (i % 10 ? n + 1 : Promise.resolve(n)));
  promise.then(() => Promise.reject(1)).catch((n) => (total += n)).finally(() => round(left - 1));
}
round(15000);
