// Many shapes through the same few sites, and a switch on strings, as in compilers and linters.
function build(depth, seed) {
  if (depth === 0) return seed & 1 ? { type: 'number', value: seed % 7 } : { type: 'name', name: 'xyz'[seed % 3] };
  const [left, right] = [build(depth - 1, seed * 3 + 1), build(depth - 1, seed * 5 + 2)];
  return [
    { type: 'add', left, right },
    { left, type: 'subtract', right },
    { type: 'choose', test: left, yes: right, no: { type: 'number', value: 1 } },
    { start: 0, type: 'list', items: [left, right] },
    { start: 0, end: 1, type: 'most', left, right },
  ][seed % 5];
}
function run(node, scope) {
  switch (node.type) {
    case 'number': return node.value;
    case 'name': return scope[node.name];
    case 'add': return run(node.left, scope) + run(node.right, scope);
    case 'subtract': return run(node.left, scope) - run(node.right, scope);
    case 'choose': return run(node.test, scope) ? run(node.yes, scope) : run(node.no, scope);
    case 'list': return node.items.reduce((sum, item) => sum + run(item, scope), 0);
    case 'most': return Math.max(run(node.left, scope), run(node.right, scope));
  }
}
const tree = build(11, 1);
let total = 0;
for (let i = 0; i < 2000; i++) total += run(tree, { x: i, y: 2, z: 3 });
console.log(total);
