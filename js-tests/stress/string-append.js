// gc-stress: 200000
// s += x 3,000,000 times takes linear time, with the length read at each step and the content now and then.
const pieces = ["a", "bc", "d", "efg"];
let s = "", check = 0, snapshot = "";
for (let i = 0; i < 3000000; i++) {
  s += pieces[i & 3];
  check = (check + s.length) % 1000003;
  if (i % 20000 === 0) check += s.charCodeAt(s.length >> 1) + s.slice(-3).length;
  if (i === 1000) snapshot = s;
}
console.log("length " + s.length + ", check " + check + ", tail " + s.slice(-10));
console.log("snapshot unchanged: " + snapshot.length + " " + snapshot.slice(-5));

const writer = { out: "" };
for (let i = 0; i < 1000000; i++) writer.out += i === 500000 ? "\u4e16" : "x";
console.log("property: " + writer.out.length + " " + writer.out.indexOf("\u4e16"));
