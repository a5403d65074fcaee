// gc-stress: 300
// Generated functions with a suspension in every position that takes an expression. Each must do
// what the same function does with the suspensions taken out.
const { int, pick, same, report } = require("./fixtures/random.js")(Number(process.argv[2] ?? 17));
const EXPRESSIONS = [
  "E + E", "E * E - E", "E < E", "E === E", "E && E", "E || E", "E ?? E", "E ? E : E", "!E", "typeof E", "E, E", "E in o",
  "a = E", "b += E", "a ||= E", "b &&= E", "a++ + E", "a + (a = E)", "o.x = E", "o.x += E", "o[E] = E", "o[E] -= E", "o[E]++",
  "o[E] ??= E", "o[E]", "delete o[E]", "o.f(E, E)", "o.f?.(E)", "o.none?.[E].x", "(E ? o : null)?.f(E)", "o[E && 'f'](E)",
  "log(E, ...[E, a], E)", "new Box(E, E).n", "[E, , E].length", "({ k: E, [E]: E, ...{ m: E } }).k", "`${E}-${E}`", "tag`${E}${E}`",
  "[a, b = E] = [E]", "[o[E], ...o.rest] = each(E)", "({ [E]: a = E, x: b } = o).x", "(() => a + b)() + E",
  "new (class extends (E, Box) { [E]() {} })(E).n", "E instanceof Box",
];
const STATEMENTS = [
  "log(E);", "log(E);", "a = E;", "S S", "S S S", "if (E) { S } else { S }", "if (E && E || E) { S }",
  "for (let i = (E, 0); i < 2 && (E, true); i += (E, 1)) { later.push(() => i); L }", "for (var i# = 0; i# < 2; i#++) { L }",
  "{ let n = 0; do { L } while ((E, ++n < 2)); }", "for (const [v = E] of [[E], []]) { log(v); L }", "for (const v of each(E)) { L }",
  "for (const k in { p: E, q: 1 }) { log(k); L }", "switch (E) { case E: S case 1: S break; default: S case E: S }",
  "try { S } catch (e) { log(e instanceof Error ? e.name : e); S }", "try { S } finally { S }",
  "try { S throw E; } catch ({ e = E }) { log(e); } finally { S }", "label#: { S if (E) break label#; S }",
  "outer#: for (const v of each(0)) { for (const w of each(1)) { try { if (E) continue outer#; S } finally { log(w); } } }",
  "{ const c = E; later.push(() => c); S }", "with (o) { x = E; }", "if (E === 2) return E;", "if (E === 3) throw E;",
];
let names = 0;
function expression(depth) {
  const text = depth && int(3) ? pick(EXPRESSIONS).replace(/\bE\b/g, () => expression(depth - 1)) : pick(["a", "b", "o.x", int(4), `log(${names++})`]);
  return int(3) ? `(${text})` : `(SUSPEND (${text}))`;
}
function statement(depth) {
  const form = (depth ? pick(STATEMENTS) : "log(E);").replaceAll("#", names++).replace(/\bL\b/g, () => pick(["S", "S if (E) break; S", "if (E) continue; S"]));
  return form.replace(/\b[ES]\b/g, (part) => (part === "E" ? expression(2) : statement(depth - 1)));
}
const SETUP = `
  let a = 1, b = 2;
  const o = { x: 3, f(...items) { return log(this === o, ...items); } }, tag = (_, ...parts) => log(...parts);
  class Box { constructor(n) { this.n = log(n); } }
  function* each(first) { try { yield first; yield 2; } finally { log("closed"); } }`;

async function observe(constructor, keyword, body, finish) {
  const seen = [], later = [], log = (...items) => seen.push(items.map((item) => (Object(item) === item ? typeof item : item)).join()) % 4;
  const run = new constructor("log", "later", SETUP + body.replaceAll("SUSPEND", keyword) + "return [a, b, o.x];");
  try { log(...[await finish(run(log, later))].flat()); } catch (error) { log("threw", error?.name ?? error); }
  return seen.concat(later.map((read) => read())).join(";");
}
function drive(generator, step = generator.next()) {
  while (!step.done) step = generator.next(step.value);
  return step.value;
}
async function driveAsync(generator) {
  let step = await generator.next();
  while (!step.done) step = await generator.next(step.value);
  return step.value;
}
(async () => {
  let digest = 0;
  for (let i = 0; i < 400; i++) {
    const body = statement(3), plain = await observe(Function, "", body, (result) => result), what = () => body;
    same(await observe(function* () {}.constructor, "yield", body, drive), plain, what);
    same(await observe(async function () {}.constructor, "await", body, (result) => result), plain, what);
    same(await observe(async function* () {}.constructor, pick(["await", "yield"]), body, driveAsync), plain, what);
    for (const character of plain) digest = (digest * 31 + character.charCodeAt(0)) % 1000000007;
  }
  report(`suspension, digest ${digest}`);
})();
