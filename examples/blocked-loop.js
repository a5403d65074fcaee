// A delay is only a minimum: nothing interrupts running code.
const start = Date.now();
setTimeout(() => console.log('the 10 ms timer waited at least 200 ms:', Date.now() - start >= 200), 10);

while (Date.now() - start < 200);
console.log('the busy loop is over');
