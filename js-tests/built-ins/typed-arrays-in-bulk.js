// gc-stress: 200
// The paths that work on bytes must agree with what going element by element gives.
const types = [
  Int8Array, Uint8Array, Uint8ClampedArray, Int16Array, Uint16Array, Int32Array, Uint32Array,
  Float16Array, Float32Array, Float64Array,
];
const values = [3, -1, NaN, 0, -0, 300, -Infinity, 1.5, -200, Infinity, 70000, -0.25];
const show = (array) => Array.from(array, (value) => (Object.is(value, -0) ? '-0' : value)).join(' ');

for (const Type of types) {
  const array = new Type(values);
  console.log(Type.name, show(array.toSorted()));
  const long = new Type(9000).fill(77, 1, 8999).fill(5, 8000, 8001);
  const plain = Array.from(long);
  console.log(' ', long.indexOf(5), long.indexOf(77, -1), long.includes(5.5), plain.filter((x) => x === 77).length);
  console.log(' ', long.lastIndexOf(77), long.lastIndexOf(77, 8000), long.lastIndexOf(5, 7999), long.indexOf(5, 8001));
  const odd = Type.from({ length: 777 }, (_, index) => index);
  if (show(odd.toReversed()) !== show([...odd].reverse())) console.log('toReversed');
  // Node 24 does not find negative numbers in a Float16Array.
  for (const wanted of Type === Float16Array ? [] : values) {
    if (array.indexOf(wanted) !== [...array].indexOf(wanted)) console.log('indexOf', wanted);
    if (array.includes(wanted) !== [...array].includes(wanted)) console.log('includes', wanted);
  }
  for (const Other of types) {
    if (show(new Other(array)) !== show(new Other([...array]))) console.log('converting to', Other.name);
  }
}

console.log(show(new Float32Array(new Uint32Array([0xffc00001, 0xbf800000, 0x7f800000]).buffer).sort()));
console.log(show(new BigInt64Array([2n ** 63n - 1n, -1n, 0n, -(2n ** 63n)]).sort()));

const bytes = new Uint8Array([1, 2, 3, 4, 0, 0, 0, 0]);
new Uint16Array(bytes.buffer).set(bytes.subarray(0, 4));
console.log(show(bytes));

for (const make of [() => new Uint8Array(2 ** 53 - 1), () => new Float64Array({ length: 2 ** 50 })]) {
  try {
    make();
  } catch (error) {
    console.log(error.name);
  }
}
