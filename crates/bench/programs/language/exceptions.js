function check(n) {
  if (n % 16 === 0) throw new RangeError("a multiple of 16");
  return n;
}
let caught = 0, finished = 0;
for (let i = 0; i < 3e6; i++) {
  try { check(i); } catch { caught++; } finally { finished++; }
}
console.log(caught, finished);
