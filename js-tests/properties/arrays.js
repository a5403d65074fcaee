// gc-stress: 500
// Dense, holey and sparse arrays against a list of [index, value] pairs and a length.
const { int, pick, same, report } = require("./fixtures/random.js")(14);
for (let round = 0; round < 60; round++) {
  const array = [];
  let pairs = [], length = 0, next = 0;
  const at = (index) => pairs.find((pair) => pair[0] === index)?.[1];
  function replace(start, count, items) {
    const moved = pairs.filter(([index]) => index >= start + count).map(([index, item]) => [index + items.length - count, item]);
    pairs = [...pairs.filter(([index]) => index < start), ...items.map((item, offset) => [start + offset, item]), ...moved];
    length += items.length - count;
  }
  for (let step = 0; step < 80; step++) {
    const items = Array.from({ length: pick([0, 1, 1, 3, 12]) }, () => "v" + next++), what = () => `round ${round}, step ${step}`;
    const index = int(length + 1), count = int(Math.min(length - index, 6) + 1);
    switch (int(9)) {
      case 0: array.push(...items); replace(length, 0, items); break;
      case 1: array.unshift(...items); replace(0, 0, items); break;
      case 2: same(array.shift(), at(0), what); replace(0, Math.min(length, 1), []); break;
      case 3: same(array.pop(), at(length - 1), what); if (length) replace(length - 1, 1, []); break;
      case 4: same(array.splice(index, count, ...items).length, count, what); replace(index, count, items); break;
      case 5: delete array[index]; pairs = pairs.filter((pair) => pair[0] !== index); break;
      case 6: array.length = length = index + pick([0, 5]); pairs = pairs.filter((pair) => pair[0] < length); break;
      case 7: array.reverse(); pairs = pairs.map(([old, item]) => [length - 1 - old, item]).reverse(); break;
      default: {
        const far = index + (round % 3 ? 0 : pick([0, 0, 700]));
        array[far] = "v" + next;
        length = Math.max(length, far + 1);
        replace(far, 1, ["v" + next++]);
      }
    }
    same(array.length, length, what);
    same(Object.entries(array).join(";"), pairs.join(";"), what);
    same(array[index], at(index), what);
  }
}
report("arrays");
