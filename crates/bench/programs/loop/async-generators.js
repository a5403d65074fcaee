async function* count(end) { for (let i = 0; i < end; i++) yield i; }
async function* doubled(source) { for await (const n of source) yield n * 2; }
(async () => {
  let total = 0;
  for await (const n of doubled(count(6e5))) total += n;
  console.log(total);
})();
