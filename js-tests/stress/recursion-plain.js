// gc-stress: 200000
// Unbounded recursion through calls and constructors throws RangeError, runs every finally, and can be repeated.
function overflows(label, run) {
  try {
    run();
    console.log(label + ": returned");
  } catch (e) {
    console.log(label + ": " + (e instanceof RangeError ? "RangeError" : "unexpected " + e.name));
  }
}
function down(n) { return down(n + 1) + 1; }
function ping(n) { return 1 + pong(n); }
const pong = (n) => 1 + ping(n);
class Nest { constructor() { this.inner = new Nest(); } }
function byDefault(x = byDefault()) { return x; }
overflows("direct", () => down(0));
overflows("mutual", () => ping(0));
overflows("constructor", () => new Nest());
overflows("default parameter", () => byDefault());

let entered = 0, left = 0;
function guarded() {
  entered++;
  try { guarded(); } finally { left++; }
}
overflows("finally", guarded);
console.log("every finally ran: " + (entered === left));

let caught = 0;
for (let i = 0; i < 50; i++) {
  try { down(0); } catch (e) { caught++; }
}
console.log("caught again: " + caught);
