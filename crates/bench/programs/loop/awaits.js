async function step(n) { return n + 1; }
(async () => {
  let n = 0;
  while (n < 5e6) n = await step(n);
  console.log(n);
})();
