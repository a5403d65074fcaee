// gc-stress: 200000
// JSON nested 200,000 deep either works or throws RangeError/SyntaxError; recursive toJSON and replacers throw RangeError.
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
    verdict = e instanceof RangeError || e instanceof SyntaxError ? "ok" : "unexpected " + e.name;
  }
  console.log(label + ": " + verdict);
}
const DEPTH = 200000;
const arrays = "[".repeat(DEPTH) + "]".repeat(DEPTH);
const objects = '{"k":'.repeat(DEPTH) + "null" + "}".repeat(DEPTH);
function depthOf(value, key) {
  let n = 0;
  for (; value; value = value[key]) n++;
  return n;
}
rightOrRefused("parse arrays", DEPTH, () => depthOf(JSON.parse(arrays), 0));
rightOrRefused("parse objects", DEPTH, () => depthOf(JSON.parse(objects), "k"));
rightOrRefused("parse with reviver", DEPTH, () => depthOf(JSON.parse(arrays, (k, v) => v), 0));

let nested = null;
for (let i = 0; i < DEPTH; i++) nested = { k: nested };
rightOrRefused("stringify", objects, () => JSON.stringify(nested));

const again = { toJSON() { return JSON.stringify(again) + "!"; } };
overflows("toJSON", () => JSON.stringify(again));
overflows("replacer", () => JSON.stringify(0, function replacer() { return JSON.stringify(0, replacer) + "!"; }));
