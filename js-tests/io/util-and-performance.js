// node:util's wrappers and argument parser, and the performance timeline.
const util = require('node:util');
const { performance, PerformanceObserver } = require('node:perf_hooks');
const options = { verbose: { type: 'boolean', short: 'v' }, tag: { type: 'string', short: 't', multiple: true }, out: { type: 'string', default: '.' } };
console.log(util.parseArgs({ args: ['-vta', '--tag=b', 'file', '--', '-x'], options, allowPositionals: true }));
console.log(util.parseArgs({ args: ['--no-verbose'], options, allowNegative: true, tokens: true }).tokens);
for (const args of [['-x'], ['file'], ['--tag'], ['-t', '-v'], ['--verbose=1']]) {
  try { util.parseArgs({ args, options }); } catch (e) { console.log(e.code, e.message); }
}
function Base() {}
function Derived() {}
util.inherits(Derived, Base);
const Old = util.deprecate(class Box { constructor(size) { this.size = size; } }, 'Box is old', 'DEP_BOX');
process.on('warning', (warning) => console.log(warning.name, warning.code, warning.message));
console.log(new Derived() instanceof Base, new Old(1).size, new Old(2) instanceof Old, util.debuglog('off').enabled);
for (const value of [new Map().keys(), Object(1n), async function* () {}, new Float32Array(), new Proxy([], {})]) {
  console.log(Object.keys(util.types).filter((name) => util.types[name](value)).join());
}
(async () => {
  const halve = util.promisify(function halve(n, done) { n % 2 ? done(new Error('odd')) : done(null, n / 2); });
  console.log(halve.name, await halve(4), await halve(3).catch((e) => e.message), await util.promisify(setTimeout)(1, 'late'));
  await new Promise((next) => util.callbackify(() => Promise.reject(null))((e) => next(console.log(e.code, e.reason))));
  new PerformanceObserver((list, observer) => {
    console.log(list.getEntries().map((entry) => entry.toJSON()));
    observer.disconnect();
  }).observe({ entryTypes: ['measure'] });
  performance.mark('b', { startTime: 5 });
  console.log(performance.mark('a', { startTime: 2, detail: { step: 1 } }));
  performance.measure('a to b', 'a', 'b');
  performance.measure('from b', { start: 'b', duration: 4 });
  performance.clearMarks('b');
  console.log(performance.getEntriesByType('mark').map((entry) => entry.name), performance.getEntriesByName('from b').length);
})();
