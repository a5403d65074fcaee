// gc-stress: 1000
// The bytes of these strings match at every odd offset, where no unit starts.
const text = '\u0100'.repeat(1e6);
const wanted = '\u0001'.repeat(3e5);
console.log(text.indexOf(wanted), text.lastIndexOf(wanted));
console.log((text + wanted + text).indexOf(wanted), (text + wanted + text).lastIndexOf(wanted));

const spell = (bits) => bits.toString(2).slice(1).replaceAll('0', '\u0100').replaceAll('1', '\u0001');
let wrong = 0;
for (let textBits = 256; textBits < 512; textBits++) {
  for (let wantedBits = 4; wantedBits < 32; wantedBits++) {
    const [text, wanted] = [spell(textBits), spell(wantedBits)];
    const starts = [...Array(8).keys()].filter((start) => text.startsWith(wanted, start));
    wrong += text.indexOf(wanted) !== (starts[0] ?? -1) || text.lastIndexOf(wanted) !== (starts.at(-1) ?? -1);
  }
}
console.log(wrong);

console.log('a'.replace(/(?<x>a)/, `$<x>${'$<'.repeat(1e6)}`).length);
