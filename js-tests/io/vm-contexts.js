// A context has its own built-ins, and keeps its globals in the sandbox.
const vm = require('node:vm');
const sandbox = vm.createContext({ count: 1, peek: () => sandbox.fresh, add: () => { sandbox.late = 'late'; } });
console.log(vm.runInContext('count += 1; var fresh = 5; let hidden = 6; loose = 7; function f() {} peek()', sandbox));
console.log(Object.keys(sandbox).sort().join(), sandbox.count, vm.isContext(sandbox), vm.isContext({}));
sandbox.fresh = 50;
console.log(vm.runInContext('add(); var count; [fresh, hidden, late, count, typeof process, this.loose].join()', sandbox));
console.log(vm.runInNewContext('[]') instanceof Array, Array.isArray(vm.runInNewContext('[]')));
const script = new vm.Script('n *= 2', { filename: 'double.js' }), box = { n: 1 };
for (let i = 0; i < 3; i++) script.runInNewContext(box);
vm.runInThisContext('var shared = 3');
console.log(box.n, globalThis.shared, vm.compileFunction('return a + b', ['a', 'b'])(1, 2));
const attempt = (work) => { try { work(); } catch (error) { return error; } };
console.log(attempt(() => new vm.Script('let let')).name, attempt(() => vm.runInContext('1', {})).code);
console.log(attempt(() => vm.runInNewContext('absent', {}, 'mine.js')).stack.includes('mine.js:1'));
console.log(attempt(() => vm.runInNewContext('while (true);', {}, { timeout: 5 })).code);
