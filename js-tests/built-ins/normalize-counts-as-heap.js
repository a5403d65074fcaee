// flags: --max-heap 16
// exit: 5
// Pancake's own behaviour: this output does not come from Node.
console.log('\ufdfa'.repeat(3e5).normalize('NFKD').length);
console.log('\ufdfa'.repeat(8e5).normalize('NFKD').length);
