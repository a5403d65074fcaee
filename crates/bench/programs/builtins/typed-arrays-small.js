let total = 0;
for (let i = 0; i < 3e5; i++) {
  const bytes = new Uint8Array(16);
  bytes.set([1, 2, i & 255], 4);
  const view = new DataView(bytes.buffer);
  view.setUint32(8, i, true);
  total += bytes.subarray(4, 12)[2] + bytes.slice(8)[0] + view.getUint16(8) + new Float64Array([i, 1.5])[1];
}
console.log(total);
