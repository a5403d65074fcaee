const watched = new Proxy({ count: 0, list: [] }, {
  get: (target, key, receiver) => Reflect.get(target, key, receiver),
  set: (target, key, value, receiver) => Reflect.set(target, key, value, receiver),
  has: (target, key) => key in target,
});
function add(a, b) { return this.count + a + b; }
const bound = add.bind({ count: 1 }, 2);
let total = 0;
for (let i = 0; i < 5e5; i++) {
  watched.count++;
  total += ('list' in watched) + bound(3) + add.call(watched, 1, 2) + add.apply({ count: 0 }, [1, 2]);
}
console.log(total);
