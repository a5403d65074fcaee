const live = Array.from({ length: 1e6 }, (_, id) => ({ id, next: null }));
let total = 0;
for (let i = 0; i < 6e6; i++) {
  const brief = { id: i, next: live[i % 1e6] };
  total += brief.next.id & 1;
}
console.log(total);
