// Stores follow the place where work was scheduled, and can be entered, left, bound and restored.
const { AsyncLocalStorage, AsyncResource } = require('node:async_hooks');
const first = new AsyncLocalStorage(), second = new AsyncLocalStorage({ defaultValue: 'none', name: 'second' });
const log = (label) => console.log(label, first.getStore(), second.getStore());
let settle;
const pending = new Promise((resolve) => { settle = resolve; });
first.run('then', () => pending.then(() => log('reaction')));
first.run('settle', settle);
first.run(1, () => second.run(2, () => { log(second.name); first.exit(log, 'exit'); }));
try { first.run('thrown', () => { throw 0; }); } catch { log('after a throw'); }
const [bound, snapshot, resource] = first.run('kept', () => [AsyncLocalStorage.bind(log), AsyncLocalStorage.snapshot(), new AsyncResource('job')]);
bound('bind');
snapshot(log, 'snapshot');
resource.runInAsyncScope(log, null, 'resource');
resource.bind(log)('resource.bind');
first.run('thenable', () => Promise.resolve({ then: () => log('thenable') }));
first.run('rejected', () => Promise.reject());
process.on('unhandledRejection', () => log('unhandled'));
setImmediate(() => {
  first.enterWith('entered');
  process.nextTick(log, 'tick');
  require('node:crypto').randomBytes(1, () => { log('operation'); first.disable(); log('disabled'); });
});
setImmediate(log, 'next immediate');
