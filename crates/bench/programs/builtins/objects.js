let total = 0;
for (let i = 0; i < 2e5; i++) {
  const user = { id: i, name: 'a', age: 3, admin: false };
  const copy = Object.assign({}, user, { age: 4 });
  total += Object.keys(copy).length + Object.values(user).length;
  for (const [key, value] of Object.entries(user)) total += Object.hasOwn(copy, key) && value === copy[key];
  total += Object.fromEntries(Object.entries(copy)).age + Object.freeze(user).age;
  total += Object.defineProperty(Object.create(user), 'extra', { value: 1, enumerable: true }).extra;
}
console.log(total);
