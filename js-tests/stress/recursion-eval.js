// gc-stress: 200000
// Unbounded recursion through eval and Function ends in a catchable RangeError or SyntaxError.
function overflows(label, run) {
  try {
    run();
    console.log(label + ": returned");
  } catch (e) {
    const expected = e instanceof RangeError || e instanceof SyntaxError;
    console.log(label + ": " + (expected ? "stopped" : "unexpected " + e.name));
  }
}
function direct(n) { return eval("direct(n + 1) + 1"); }
globalThis.indirect = () => (0, eval)("indirect() + 1") + 1;
globalThis.compiled = () => new Function("return compiled() + 1")() + 1;
const text = "eval(text) + 1";
overflows("direct eval", () => direct(0));
overflows("indirect eval", indirect);
overflows("Function", compiled);
overflows("eval alone", () => eval(text));
console.log("eval afterwards: " + eval("6 * 7"));
