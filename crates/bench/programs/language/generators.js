function* range(count) { for (let i = 0; i < count; i++) yield i; }
function* mapped(items, change) { for (const item of items) yield change(item); }
function* twice(make) { yield* make(); yield* make(); }
let total = 0;
for (const value of twice(() => mapped(range(1.5e6), (n) => n * 3))) total = (total + value) % 1000003;
console.log(total);
