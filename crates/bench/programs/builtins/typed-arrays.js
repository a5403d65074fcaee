const size = 2e6, sieve = new Uint8Array(size), sums = new Float64Array(size);
for (let round = 0; round < 5; round++) {
  sieve.fill(1);
  for (let i = 2; i * i < size; i++) if (sieve[i]) for (let j = i * i; j < size; j += i) sieve[j] = 0;
  for (let i = 2; i < size; i++) sums[i] = sums[i - 1] + sieve[i] * Math.sqrt(i);
}
console.log(Math.floor(sums[size - 1]));
