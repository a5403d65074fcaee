// One place that reads `length` sees the buffer shrink or detach, and the getter change.
const measure = (array) => array.length, twice = (array) => [measure(array), measure(array)].join();
const buffer = new ArrayBuffer(8, { maxByteLength: 16 });
const fixed = new Uint8Array(buffer, 2, 4), tracking = new Uint8Array(buffer), other = new Uint8Array(3);
console.log(twice(fixed), twice(tracking), twice(other));
buffer.resize(5);
other.buffer.transfer();
console.log(twice(fixed), twice(tracking), twice(other));
buffer.resize(16);
Object.defineProperty(Object.getPrototypeOf(Uint8Array.prototype), "length", { get: () => "replaced" });
console.log(twice(fixed));
Object.defineProperty(fixed, "length", { value: "own" });
console.log(twice(fixed), twice(tracking));
