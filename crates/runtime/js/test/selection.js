'use strict';
// Which tests run, by `only` and `--test-name-pattern`.

const { invalidValue } = require('pancake:checks');

/** @typedef {InstanceType<typeof import('./test.js').Test>} Test */

const settings = require('pancake:test').settings();
const heedsOnly = settings.runsOnlyMarked || !settings.isSupervised;

const patterns = settings.namePatterns.map((text) => {
  const [, source = text, flags] = /^\/(.*)\/([a-z]*)$/.exec(text) ?? [];
  try {
    return new RegExp(source, flags);
  } catch {
    throw invalidValue('--test-name-pattern', 'is an invalid regular expression', text);
  }
});

/** @param {Test} test @returns {boolean} */
function isNamed(test) {
  if (!test.parent) return false;
  const names = [test.name, test.path.join(' ')];
  return patterns.some((pattern) => names.some((name) => name.search(pattern) >= 0)) || isNamed(test.parent);
}

/** @param {Test} test @returns {boolean} */
const holdsNamed = (test) => isNamed(test) || test.children.some(holdsNamed);

/** @param {Test} test */
function isSelected(test) {
  const { parent } = test;
  if (!parent || (patterns.length > 0 && !holdsNamed(test))) return !parent;
  if (!heedsOnly || test.holdsOnly) return true;
  if (parent.kind === 'test') return !parent.runsOnly;
  return !parent.hasOnlyInside && !(settings.runsOnlyMarked && !parent.parent);
}

module.exports = { heedsOnly, isSelected, settings };
