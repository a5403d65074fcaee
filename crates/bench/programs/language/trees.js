const grow = (depth) => (depth ? { left: grow(depth - 1), right: grow(depth - 1) } : { left: null, right: null });
const count = (tree) => (tree.left ? 1 + count(tree.left) + count(tree.right) : 1);
const kept = grow(18);
let total = 0;
for (let i = 0; i < 200; i++) total += count(grow(14));
console.log(total, count(kept));
