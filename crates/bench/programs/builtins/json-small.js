let total = 0;
for (let i = 0; i < 3e5; i++) {
  const text = JSON.stringify({ id: i, name: 'pancake', tags: ['a', 'b'], price: 1.5, sold: true });
  total += text.length + JSON.parse(text).tags.length;
}
console.log(total);
