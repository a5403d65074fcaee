// gc-stress: 200
// JSON.stringify against a plain writer, and JSON.parse as its inverse.
const { int, pick, same, report } = require("./fixtures/random.js")(13);
const escapes = { '"': '\\"', "\\": "\\\\", "\n": "\\n", "\u0001": "\\u0001", "\ud800": "\\ud800" };
const text = () => Array.from({ length: int(5) }, () => pick([...Object.keys(escapes), "a", "1", "é", "世", "😀"])).join("");
const some = (make) => Array.from({ length: int(5) }, make);
function value(depth) {
  switch (int(depth ? 7 : 4)) {
    case 0: return pick([null, true, false]);
    case 1: return (int(2000) - 1000) * pick([1, 0.125, 1e21, 1e-7]);
    case 2: case 3: return text();
    case 4: return some(() => value(depth - 1));
    default: return Object.fromEntries(some(() => [pick([text(), int(3), "__proto__"]), value(depth - 1)]));
  }
}
function write(item, gap, indent = "") {
  if (typeof item === "string") return `"${[...item].map((character) => escapes[character] ?? character).join("")}"`;
  if (typeof item !== "object" || item === null) return String(item);
  const [open, close] = Array.isArray(item) ? "[]" : "{}", inner = gap && "\n" + indent + gap;
  const name = (key) => (open === "[" ? "" : write(key) + (gap ? ": " : ":"));
  const members = Object.entries(item).map(([key, member]) => inner + name(key) + write(member, gap, indent + gap));
  return open + members.join() + (gap && members.length ? "\n" + indent : "") + close;
}
for (let i = 0; i < 1500; i++) {
  const item = value(4), gap = pick(["", "  ", "\t"]), expected = write(item, gap), what = () => `value ${i}`;
  same(JSON.stringify(item, null, gap), expected, what);
  same(write(JSON.parse(expected), gap), expected, what);
  same(write(JSON.parse(expected, (_, member) => member), gap), expected, what);
  if (!/^[[{"]/.test(expected)) continue;
  let error;
  try { JSON.parse(expected.slice(0, int(expected.length))); } catch (caught) { error = caught; }
  same(error?.name, "SyntaxError", what);
}
report("json");
