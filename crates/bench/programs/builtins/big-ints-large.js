let factorial = 1n;
for (let n = 2n; n <= 20000n; n++) factorial *= n;
let [a, b] = [0n, 1n];
for (let i = 0; i < 1e5; i++) [a, b] = [b, a + b];
let [power, base, modulus] = [1n, 3n, 2n ** 2203n - 1n];
for (let i = 0; i < 2e4; i++) [power, base] = [(power * base) % modulus, (base * base + 1n) % modulus];
console.log(String(factorial).length, String(a).length, String(power % 1000003n));
