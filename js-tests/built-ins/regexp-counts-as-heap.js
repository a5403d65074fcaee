// flags: --max-heap 16
// exit: 5
// Pancake's own behaviour: this output does not come from Node.
const large = (index) => new RegExp('\\p{L}'.repeat(200) + index, 'u');
for (let index = 0; index < 40; index++) large(index);
console.log('dropped patterns are freed');
const kept = Array.from({ length: 40 }, (_, index) => large(index));
console.log(kept.length, 'patterns of a megabyte each fit');
