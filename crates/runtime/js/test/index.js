'use strict';
// `node:test`: declaring tests, and tying the run to the life of the process.

const { unsupported } = require('pancake:checks');
const { fail, print, printSummary } = require('pancake:test');
const { setImmediate } = require('node:timers');
const { MockTracker } = require('./mock.js');
const { describeError } = require('./report.js');
const { settings } = require('./selection.js');
const { HOOKS, Test, current } = require('./test.js');

/** @type {InstanceType<typeof Test> | undefined} */
let root;

/** An error that nothing caught belongs to the test whose work threw it. @param {unknown} error */
function blame(error) {
  const test = current.getStore();
  if (test?.parent && !test.isOver) return test.stop(error);
  const source = test?.parent ? `Test "${test.name}" at ${test.place}` : 'Something outside the tests';
  const report = `${source} caused an uncaught error${test?.parent ? ' after it ended' : ''}:\n${describeError(error)}`;
  print(`ℹ Error: ${report}`);
  fail(report);
  process.exitCode = 1;
}

function startRun() {
  const run = new Test(undefined, 'suite', ['<root>']);
  process.on('uncaughtException', blame);
  process.on('unhandledRejection', blame);
  process.on('beforeExit', () => {
    // Later tests may stall too, so the loop has to come here again.
    if (run.cancelStalled()) setImmediate(() => {});
  });
  process.on('exit', () => {
    run.abandon();
    if (run.hasFailed) process.exitCode ||= 1;
    if (!settings.isSupervised) printSummary();
  });
  return run;
}

const parent = () => current.getStore() ?? (root ??= startRun());

/** @param {'test' | 'suite'} kind */
function declarer(kind) {
  /** @param {object} [marks] */
  const marked =
    (marks) =>
    (/** @type {unknown[]} */ ...given) =>
      parent().add(kind, given, marks);
  const variants = ['expectFailure', 'only', 'skip', 'todo'].map((mark) => [mark, marked({ [mark]: true })]);
  return Object.assign(marked(), Object.fromEntries(variants));
}

/** @param {string} name */
const lacking = (name) => () => {
  throw unsupported(`${name}() of node:test`);
};

const test = declarer('test');
const suite = declarer('suite');
for (const kind of HOOKS) {
  test[kind] = (/** @type {Function} */ body, /** @type {object} */ options) =>
    parent().addHook(kind, body, options);
}

module.exports = Object.assign(test, {
  test,
  it: test,
  suite,
  describe: suite,
  mock: new MockTracker(),
  assert: { register: require('./context.js').registerAssertion },
  run: lacking('run'),
});
