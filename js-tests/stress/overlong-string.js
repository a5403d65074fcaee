// gc-stress: 200000
// Strings far beyond any length limit throw RangeError instead of exhausting memory.
function refused(label, run) {
  try {
    run();
    console.log(label + ": returned");
  } catch (e) {
    console.log(label + ": " + (e instanceof RangeError ? "RangeError" : "unexpected " + e.name));
  }
}
const mega = "x".repeat(2 ** 20);
refused("repeat", () => "ab".repeat(2 ** 40));
refused("repeat a long string", () => mega.repeat(2 ** 45));
refused("padStart", () => "x".padStart(2 ** 40));
refused("padEnd", () => "x".padEnd(2 ** 53 - 1, "yz"));
refused("join", () => new Array(2 ** 20).fill("a").join(mega));
refused("doubling", () => {
  let s = mega;
  for (let i = 0; i < 40; i++) s += s;
  return s.length;
});
console.log("empty repeat: " + "".repeat(2 ** 40).length);
console.log("64M characters: " + mega.repeat(64).length);
