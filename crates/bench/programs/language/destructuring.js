function update({ position: [x, y], speed = 1, ...rest }, ...moves) {
  const [dx, dy] = moves;
  return { ...rest, position: [x + dx * speed, y + dy * speed], speed };
}
let state = { position: [0, 0], name: "probe", fuel: 9 };
for (let i = 0; i < 1e6; i++) state = update(state, ...[i & 1, i & 2]);
console.log(JSON.stringify(state));
