// Even with no delay, a callback waits until the stack is empty.
console.log(1);
setTimeout(() => console.log(2), 0);
console.log(3);
