// gc-stress: 200000
// Repeated groups over a 200,000-character subject match without exhausting the stack.
const N = 200000;
const pairs = "ab".repeat(N / 2);
console.log("alternation: " + /^(?:a|b)*$/.test(pairs));
console.log("capture: " + /^(a|b)+$/.exec(pairs)[1]);
console.log("lazy: " + /^(?:.|\n)*?!/.exec(pairs + "!")[0].length);
console.log("backtrack to the start: " + /^(?:ab|x)*c/.test(pairs));
const quoted = '"' + 'word \\" '.repeat(N / 8) + '"';
console.log("string literal: " + /"(?:[^"\\]|\\.)*"/.exec(quoted + " tail")[0].length);

const accented = "\u00e9\u4e16 ".repeat(N / 2);
const token = /\S+\s/y;
let tokens = 0;
while (token.exec(accented)) tokens++;
console.log("sticky tokens: " + tokens);
