// gc-stress: 200000
// Recursive proxy traps throw RangeError; a tower of 200,000 trapless proxies either works or throws RangeError.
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
const reader = new Proxy({}, { get: (target, key, self) => self[key] + 1 });
const asker = new Proxy({}, { has: (target, key) => !(key in asker) });
const caller = new Proxy(function () {}, { apply: () => caller() + 1 });
const lister = new Proxy({}, { ownKeys: () => Object.keys(lister).concat("k") });
overflows("get trap", () => reader.x);
overflows("has trap", () => "x" in asker);
overflows("apply trap", () => caller());
overflows("ownKeys trap", () => Object.keys(lister));

let tower = Object.assign(() => 7, { answer: 42 });
for (let i = 0; i < 200000; i++) tower = new Proxy(tower, {});
rightOrRefused("tower get", 42, () => tower.answer);
rightOrRefused("tower has", true, () => "answer" in tower);
rightOrRefused("tower call", 7, () => tower());
rightOrRefused("tower prototype", Function.prototype, () => Object.getPrototypeOf(tower));
rightOrRefused("tower isArray", false, () => Array.isArray(tower));
