// gc-stress: 200
// Numbers to text and back, and the operators, against exact arithmetic on BigInts.
const { int, pick, same, report } = require("./fixtures/random.js")(11);
const view = new DataView(new ArrayBuffer(8));
function anyDouble() {
  view.setUint32(0, pick([int(2 ** 30) * 4, 0x40000000 + int(0x4000000), 0x3f000000 + int(0x1000000)]));
  view.setUint32(4, pick([0, int(2 ** 30) * 4 + int(4)]));
  const number = view.getFloat64(0) * pick([1, -1]);
  return Number.isFinite(number) && number !== 0 ? number : 0.5;
}
// The magnitude as numerator / 2^1074.
function exact(number) {
  view.setFloat64(0, Math.abs(number));
  const bits = view.getBigUint64(0), exponent = bits >> 52n, fraction = bits & (2n ** 52n - 1n);
  return exponent ? (fraction | (1n << 52n)) << (exponent - 1n) : fraction;
}
for (let i = 0; i < 3000; i++) {
  const number = anyDouble(), what = () => `number ${i}`;
  same(Number(` ${number}\n`), number, what);
  same(parseFloat(number + "px"), number, what);
  same(Number(number.toExponential()), number, what);
  same(Number(number.toPrecision(17)), number, what);
  const whole = (exact(number) >> 1074n) * (number < 0 ? -1n : 1n);
  same(number | 0, Number(BigInt.asIntN(32, whole)), what);
  same(number >>> 0, Number(BigInt.asUintN(32, whole)), what);
  same(BigInt(Math.trunc(number)), whole, what);
  if (Math.abs(number) < 1e21) {
    const places = int(30), scaled = (exact(number) * 10n ** BigInt(places) + (1n << 1073n)) >> 1074n;
    same(BigInt(Math.abs(number).toFixed(places).replace(".", "")), scaled, what);
  }
}
const edges = [0, 1, 2, 3, 7, 255, 65536, 46341, 2 ** 30, 2 ** 31 - 1, 2 ** 31, 2 ** 32 - 1, 2 ** 32];
for (let i = 0; i < 3000; i++) {
  const [a, b] = [0, 0].map(() => (pick(edges) + pick([0, 0, int(1000)])) * pick([1, -1]) || 0);
  const [x, y] = [BigInt(a), BigInt(b)], what = () => `${a} and ${b}`, radix = 2 + int(35);
  same(a + b, Number(x + y), what);
  same(a - b, Number(x - y), what);
  same(a * b, Number(x * y) || (a < 0 !== b < 0 ? -0 : 0), what);
  same(a % b, b ? Number(x % y) || (a < 0 ? -0 : 0) : NaN, what);
  same(a < b, x < y, what);
  same(a ^ b, Number(BigInt.asIntN(32, x ^ y)), what);
  same(a << b, Number(BigInt.asIntN(32, x << (y & 31n))), what);
  same(a.toString(radix), x.toString(radix), what);
  same(parseInt(a.toString(radix), radix), a, what);
}
report("conversions");
