// gc-stress: 200000
// Source nested 100 deep works; nested 1,000 to 100,000 deep it either works or throws RangeError/SyntaxError.
function rightOrRefused(label, expected, run) {
  let verdict;
  try {
    verdict = run() === expected ? "ok" : "wrong result";
  } catch (e) {
    verdict = e instanceof RangeError || e instanceof SyntaxError ? "ok" : "unexpected " + e.name;
  }
  console.log(label + ": " + verdict);
}
const shapes = {
  parentheses: (n) => "(".repeat(n) + "1" + ")".repeat(n),
  arrays: (n) => "[".repeat(n) + "1" + "]".repeat(n) + ".length",
  objects: (n) => "(" + "{k:".repeat(n) + "1" + "}".repeat(n) + ") ? 1 : 0",
  blocks: (n) => "{".repeat(n) + "1" + "}".repeat(n),
  ifs: (n) => "if (true) ".repeat(n) + "1",
  unary: (n) => "- - ".repeat(n) + "1",
  conditionals: (n) => "false ? 0 : ".repeat(n) + "1",
  arrows: (n) => "(" + "x => ".repeat(n) + "0).length",
  functions: (n) => "(function () { return ".repeat(n) + "1" + " })()".repeat(n),
  templates: (n) => "+" + "`${".repeat(n) + "1" + "}`".repeat(n),
};
for (const [name, make] of Object.entries(shapes)) {
  console.log(name + " 100: " + (0, eval)(make(100)));
  for (const n of [1000, 10000, 100000]) rightOrRefused(name + " " + n, 1, () => (0, eval)(make(n)));
}
