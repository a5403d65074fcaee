// gc-stress: 200000
// Unbounded recursion through getters and setters throws RangeError.
function overflows(label, run) {
  try {
    run();
    console.log(label + ": returned");
  } catch (e) {
    console.log(label + ": " + (e instanceof RangeError ? "RangeError" : "unexpected " + e.name));
  }
}
const own = {
  get value() { return this.value + 1; },
  set value(v) { this.value = v + 1; },
};
class Base { get size() { return this.size + 1; } }
class Derived extends Base { get size() { return super.size + 1; } }
const copied = { get field() { return { ...copied }; } };
const picked = { get field() { const { field } = picked; return field; } };
overflows("getter", () => own.value);
overflows("setter", () => { own.value = 0; });
overflows("super getter", () => new Derived().size);
overflows("object spread", () => copied.field);
overflows("destructuring", () => picked.field);
console.log("still running");
