// gc-stress: 200000
// Flat expressions of 100,000 terms work; chains that long either work or throw RangeError/SyntaxError.
function rightOrRefused(label, expected, run) {
  let verdict;
  try {
    verdict = run() === expected ? "ok" : "wrong result";
  } catch (e) {
    verdict = e instanceof RangeError || e instanceof SyntaxError ? "ok" : "unexpected " + e.name;
  }
  console.log(label + ": " + verdict);
}
const N = 100000;
const terms = (term, glue) => Array.from({ length: N }, (_, i) => term(i)).join(glue);
const run = (body, x) => new Function("x", body)(x);
console.log("array literal: " + run("return [" + terms((i) => i, ",") + "].length"));
console.log("statements: " + run(terms(() => "x += 2", ";") + "; return x", 0));
console.log("comma: " + run("return " + terms(() => "++x", ","), 0));
console.log("sum: " + run("return " + terms(() => "x", " + "), 3));
console.log("concatenation: " + run("return " + terms((i) => (i % 2 ? "x" : '"ab"'), " + "), "c").length);
console.log("or: " + run("return " + terms(() => "x", " || ") + " || 5", 0));

const self = { call() { return this; } };
self.next = self;
rightOrRefused("mixed operators", 0, () => run("return 0 " + terms((i) => (i % 2 ? "- x" : "+ x"), " "), 3));
rightOrRefused("member chain", self, () => run("return x" + ".next".repeat(N), self));
rightOrRefused("call chain", self, () => run("return x" + ".call()".repeat(N), self));
