'use strict';
// What the function of a suite or a test is given.

const { requireFunction, requireInteger, requireString, unsupported } = require('pancake:checks');
const assert = require('node:assert');
const { clearTimeout, setTimeout } = require('node:timers');
const { MockTracker } = require('./mock.js');
const { heedsOnly } = require('./selection.js');

/** @typedef {InstanceType<typeof import('./test.js').Test>} Test @typedef {import('./test.js').Limits} Limits */

/** @type {Map<string, Function>} */
const assertions = new Map(
  Object.entries(assert).filter(([name]) => /^[a-z]/.test(name) && name !== 'strict'),
);
for (const name of ['snapshot', 'fileSnapshot']) {
  assertions.set(name, () => {
    throw unsupported(`t.assert.${name}()`);
  });
}

/** @param {string} name @param {Function} check */
function registerAssertion(name, check) {
  assertions.set(requireString('name', name), requireFunction('fn', check));
}

class SuiteContext {
  #test;

  /** @param {Test} test */
  constructor(test) {
    this.#test = test;
  }

  get name() {
    return this.#test.name;
  }

  get fullName() {
    return this.#test.path.join(' > ') || this.name;
  }

  get filePath() {
    return process.argv[1] ?? this.#test.file;
  }

  get signal() {
    return this.#test.aborter.signal;
  }

  get passed() {
    return !this.#test.failure && !this.#test.hasFailedInside;
  }

  get attempt() {
    return 0;
  }

  /** @param {unknown} message */
  diagnostic(message) {
    this.#test.notes.push(String(message));
  }
}

class TestContext extends SuiteContext {
  #test;
  /** @type {InstanceType<typeof MockTracker> | undefined} */ #mock;
  /** @type {Record<string, Function> | undefined} */ #assert;
  /** @type {{ expected: number, seen: number, wait: boolean | number, whenMet?: () => void } | undefined} */ #plan;

  /** @param {Test} test @param {number} [plan] */
  constructor(test, plan) {
    super(test);
    this.#test = test;
    if (plan !== undefined) this.plan(plan);
  }

  get error() {
    return this.#test.failure?.error ?? null;
  }

  get mock() {
    return (this.#mock ??= new MockTracker());
  }

  get assert() {
    /** @param {Function} check */
    const counted =
      (check) =>
      (/** @type {unknown[]} */ ...given) => {
        this.#count();
        return check.apply(this, given);
      };
    return (this.#assert ??= Object.fromEntries(
      [...assertions].map(([name, check]) => [name, counted(check)]),
    ));
  }

  #count() {
    if (this.#plan && ++this.#plan.seen === this.#plan.expected) this.#plan.whenMet?.();
  }

  /** @param {number} count @param {{ wait?: boolean | number }} [options] */
  plan(count, options) {
    if (this.#plan) throw new Error('cannot set plan more than once');
    this.#plan = { expected: requireInteger('count', count, 0), seen: 0, wait: options?.wait ?? false };
  }

  /** @param {unknown[]} given */
  test(...given) {
    this.#count();
    return this.#test.add('test', given);
  }

  /** @param {string} [reason] */
  skip(reason) {
    this.#test.skip = reason || true;
  }

  /** @param {string} [reason] */
  todo(reason) {
    this.#test.todo = reason || true;
  }

  /** @param {boolean} on */
  runOnly(on) {
    this.#test.runsOnly = Boolean(on);
    if (on && !heedsOnly && !this.#test.isOnly) this.#test.noteIgnoredOnly();
  }

  /** @param {Function} body @param {Limits} [limits] */
  before(body, limits) {
    this.#test.addHook('before', body, limits);
  }

  /** @param {Function} body @param {Limits} [limits] */
  after(body, limits) {
    this.#test.addHook('after', body, limits);
  }

  /** @param {Function} body @param {Limits} [limits] */
  beforeEach(body, limits) {
    this.#test.addHook('beforeEach', body, limits);
  }

  /** @param {Function} body @param {Limits} [limits] */
  afterEach(body, limits) {
    this.#test.addHook('afterEach', body, limits);
  }

  /** Calls `condition` until it stops throwing. @param {() => unknown} condition */
  waitFor(condition, { interval = 50, timeout = 1000 } = {}) {
    requireFunction('condition', condition);
    return new Promise((resolve, reject) => {
      /** @type {{ cause: unknown } | undefined} */ let last;
      /** @type {NodeJS.Timeout | undefined} */ let retry;
      let isLate = false;
      const deadline = setTimeout(() => {
        isLate = true;
        clearTimeout(retry);
        reject(new Error('waitFor() timed out', last));
      }, timeout);
      const poll = async () => {
        try {
          resolve(await condition());
          clearTimeout(deadline);
        } catch (cause) {
          last = { cause };
          if (!isLate) retry = setTimeout(poll, interval);
        }
      };
      poll();
    });
  }

  /** @param {TestContext} context */
  static async checkPlan(context) {
    const plan = context.#plan;
    if (!plan) return;
    if (plan.wait && plan.seen < plan.expected) {
      await new Promise((resolve) => {
        const timer = typeof plan.wait === 'number' ? setTimeout(resolve, plan.wait) : undefined;
        plan.whenMet = () => resolve(clearTimeout(timer));
      });
    }
    if (plan.seen !== plan.expected)
      throw `plan expected ${plan.expected} assertions but received ${plan.seen}`;
  }

  /** @param {TestContext} context */
  static resetMocks(context) {
    context.#mock?.reset();
  }
}

module.exports = { SuiteContext, TestContext, registerAssertion };
