// TypeScript that nests without end is refused, and a long flat file is not. The limit is Pancake's own.
const Module = require('node:module');
const run = (text) => {
  try { new Module()._compile(text, '/nowhere/made-up.cts'); } catch (error) { console.log(error.code); }
};
run('let a = ' + '('.repeat(200000) + '1' + ')'.repeat(200000));
run('function f<T>(a: T, b: Map<string, T[]>): void {}\n'.repeat(5000) + 'console.log("ran" as string)');
