// gc-stress: 200000
// Unbounded generator delegation throws RangeError; a 100,000-deep delegation either works or throws RangeError.
function overflows(label, run) {
  try {
    run();
    console.log(label + ": returned");
  } catch (e) {
    console.log(label + ": " + (e instanceof RangeError ? "RangeError" : "unexpected " + e.name));
  }
}
function rightOrRefused(label, expected, run) {
  let verdict;
  try {
    verdict = run() === expected ? "ok" : "wrong result";
  } catch (e) {
    verdict = e instanceof RangeError ? "ok" : "unexpected " + e.name;
  }
  console.log(label + ": " + verdict);
}
function* delegating() { yield* delegating(); }
function* looping() { for (const v of looping()) yield v; }
function* spreading() { yield [...spreading()]; }
overflows("yield*", () => delegating().next());
overflows("for-of", () => looping().next());
overflows("spread", () => spreading().next());

function* wrap(inner) { yield* inner; }
let chain = ["core"].values();
for (let i = 0; i < 100000; i++) chain = wrap(chain);
rightOrRefused("deep chain", "core", () => chain.next().value);

function* countdown(n) { if (n > 0) { yield* countdown(n - 1); yield n; } }
let sum = 0;
for (const v of countdown(200)) sum += v;
console.log("shallow chain: " + sum);
