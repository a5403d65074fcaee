(async () => {
  let total = 0;
  for (let round = 0; round < 1000; round++) {
    const tasks = Array.from({ length: 1000 }, (_, i) => Promise.resolve(i).then((n) => n * 2));
    total += (await Promise.all(tasks)).length;
  }
  console.log(total);
})();
