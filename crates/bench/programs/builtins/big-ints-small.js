let [state, total] = [1n, 0n];
for (let i = 0; i < 6e5; i++) {
  state = (state * 6364136223846793005n + 1442695040888963407n) & 0xffffffffffffffffn;
  total += (state >> 33n) % 1000n + BigInt(i);
}
console.log(String(total));
