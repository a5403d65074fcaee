// gc-stress: 200000
// Calls with 100,000 arguments work; with 2,000,000 they either work or throw RangeError.
function rightOrRefused(label, expected, run) {
  let verdict;
  try {
    verdict = run() === expected ? "ok" : "wrong result";
  } catch (e) {
    verdict = e instanceof RangeError ? "ok" : "unexpected " + e.name;
  }
  console.log(label + ": " + verdict);
}
const numbers = (n) => Array.from({ length: n }, (_, i) => i);
const many = numbers(100000);
function count() { return arguments.length; }
const last = (first, ...rest) => rest[rest.length - 1];
class Bag { constructor(...items) { this.size = items.length; } }
console.log("arguments: " + count(...many));
console.log("rest: " + last(...many));
console.log("apply: " + count.apply(null, many));
console.log("new, with half: " + new Bag(...many.slice(50000)).size);
console.log("Math.max: " + Math.max(...many));
console.log("push: " + [].push(...many));
console.log("fromCharCode: " + String.fromCharCode(...many).length);

const tooMany = numbers(2000000);
console.log("array literal: " + [...tooMany, ...many].length);
rightOrRefused("huge spread", 2000000, () => count(...tooMany));
rightOrRefused("huge apply", 1999999, () => Math.max.apply(null, tooMany));
