// gc-stress: 1000
const vm = require('node:vm');
const fail = vm.runInThisContext(`\n'${'é€😀'.repeat(500000)}'; () => new Error().stack`, { filename: 'bundle.js' });
let stack;
for (let i = 0; i < 20000; i++) stack = fail();
console.log(stack.split('\n')[1]);
