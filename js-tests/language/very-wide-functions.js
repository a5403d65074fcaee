// gc-stress: 20
// More captures, shared variables, arguments, keys, cases and statements than any cell or chain holds.
const each = (count, make, glue = "") => Array.from({ length: count }, (_, i) => make(i)).join(glue);
const sum = each(700, (i) => "v" + i, "+");
for (const keyword of ["const", "let"]) {
  const change = keyword === "let" ? each(700, (i) => `v${i}++;`) : "";
  const make = new Function("n", `${each(700, (i) => `${keyword} v${i} = n + ${i};`)} return () => { ${change} return ${sum}; };`);
  console.log(keyword, make(0)(), make(1)(), make(2)());
}
console.log(new Function(`return (function (${each(700, (i) => "v" + i, ",")}) { return ${sum}; })(${each(700, String, ",")})`)());
console.log(Object.values(new Function(`return { ${each(700, (i) => `k${i}: ${i}`, ",")} }`)()).at(-1));
const choose = new Function("x", `switch (x) { ${each(700, (i) => `case ${i % 2 ? i * 1000 : `"s${i}"`}: return ${i};`)} default: return -1; }`);
console.log(choose(699000), choose("s" + 698), choose(1398000 / 2), choose(NaN));
const Generator = function* () {}.constructor;
const steps = new Generator(`outer: for (;;) { ${each(700, (i) => `if ((yield ${i}) === "stop") break outer;`)} } return "stopped";`)();
let last;
for (let i = 0; i < 1300; i++) last = steps.next().value;
console.log(last, steps.next("stop").value);
