'use strict';
// Results in Node's `spec` format, in the order in which the tests were declared.

const { count, fail, print } = require('pancake:test');
const { inspect, styleText } = require('node:util');
const { settings } = require('./selection.js');

/** @typedef {InstanceType<typeof import('./test.js').Test>} Test */

/** The error of a test that failed only because tests inside it did. */
const INNER_FAILURE = Symbol('inner failure');

/** @param {unknown} error */
function describeError(error) {
  const lines = inspect(error).split('\n');
  const own = lines.flatMap((line) => {
    if (!/^\s+at .*node:internal\/test\/|^\s+at (AsyncLocalStorage\.run|new Promise) /.test(line))
      return `  ${line}`;
    return line.endsWith(' {') ? '\0' : [];
  });
  return `${own.join('\n').replaceAll('\n\0', ' {')}\n`;
}

/** @param {Test} test */
function headline({ name, skip, todo, failure, duration, expectsFailure }) {
  const time = duration === undefined || settings.hidesDurations ? '' : ` (${Number(duration.toFixed(6))}ms)`;
  const [mark, usual] = skip ? [skip, 'SKIP'] : todo ? [todo, 'TODO'] : [expectsFailure, 'EXPECTED FAILURE'];
  const text = `${name}${time}${mark ? ` # ${typeof mark === 'string' ? mark : usual}` : ''}`;
  if (failure && !skip) return todo ? styleText('yellow', `⚠ ${text}`) : styleText('red', `✖ ${text}`);
  return skip ? styleText('gray', `﹣ ${text}`) : styleText('green', `✔ ${text}`);
}

/** @param {Test} test */
function outcome({ skip, todo, failure }) {
  if (skip || todo) return skip ? 'skipped' : 'todo';
  if (!failure) return 'pass';
  return failure.isCancelled ? 'cancelled' : 'fail';
}

/** @param {Test} test @param {string} text */
const say = (test, text) => print(`${'  '.repeat(test.path.length - 1)}${text}\n`);

/** @param {Test} test */
function announce(test) {
  if (!test.parent || test.isAnnounced) return;
  test.isAnnounced = true;
  announce(test.parent);
  say(test, `▶ ${test.name}`);
}

/** @param {Test} test */
function reportFailure(test) {
  if (!test.failure || test.failure.error === INNER_FAILURE || test.skip) return;
  fail(`test at ${test.place}\n${headline(test)}\n${describeError(test.failure.error)}`);
}

/** Prints the results inside `parent` that no unfinished test comes before. @param {Test} parent */
function reportInside(parent) {
  for (; parent.reported < parent.children.length; parent.reported++) {
    const test = parent.children[parent.reported];
    if (test.isLeftOut) continue;
    reportInside(test);
    if (!test.isOver) return;
    announce(parent);
    say(test, headline(test));
    for (const note of test.notes) say(test, `ℹ ${note}`);
    count(test.kind === 'suite' ? 'suites' : 'tests');
    if (test.kind === 'test') count(outcome(test));
    reportFailure(test);
  }
}

module.exports = { INNER_FAILURE, describeError, reportFailure, reportInside };
