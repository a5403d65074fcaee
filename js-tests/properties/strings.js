// gc-stress: 200
// Ropes, slices and appends, narrow and wide, against arrays of code units.
const { int, pick, same, report } = require("./fixtures/random.js")(12);
const fresh = () => {
  const alphabet = pick([[97, 98], [97, 98, 233], [97, 0x6100, 0x6161, 0xd83d]]);
  const units = Array.from({ length: pick([0, 1, 2, 9, 40, 100]) }, () => pick(alphabet));
  return [String.fromCharCode(...units), units];
};
const pool = Array.from({ length: 8 }, fresh);
for (let step = 0; step < 3000; step++) {
  let [text, units] = pick(pool);
  const [other, otherUnits] = pick(pool), [a, b] = [int(units.length + 1), int(units.length + 1)];
  switch (units.length > 3000 ? 1 : int(6)) {
    case 0: [text, units] = [text + other, units.concat(otherUnits)]; break;
    case 1: [text, units] = [text.slice(a, b), units.slice(a, b)]; break;
    case 2: [text, units] = [`${other}-${text}`, [...otherUnits, 45, ...units]]; break;
    case 3: [text, units] = fresh(); break;
    default:
      units = units.slice();
      for (let count = int(60); count > 0; count--) text += String.fromCharCode(units[units.push(97 + int(2)) - 1]);
  }
  pool[int(pool.length)] = [text, units];
  if (int(3)) continue;
  [text, units] = pick(pool);
  const flat = String.fromCharCode(...units), what = () => `step ${step}`, wanted = units.slice(a, a + 1 + int(3));
  same(text === flat && { [text]: 1 }[flat] === 1 && new Set([text]).has(flat), true, what);
  same(text.charCodeAt(a), units[a] ?? NaN, what);
  const isAt = (_, start) => wanted.every((unit, offset) => units[start + offset] === unit);
  if (!wanted.length) continue;
  same(text.indexOf(String.fromCharCode(...wanted)), units.findIndex(isAt), what);
  same(text.lastIndexOf(String.fromCharCode(...wanted)), units.findLastIndex(isAt), what);
}
report("strings");
