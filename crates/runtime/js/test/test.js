'use strict';
// The tree of suites and tests, and the order in which their hooks and bodies run.
// The root is a suite that takes new tests for as long as the process lives.

const { invalidType, outOfRange, requireFunction, requireInteger } = require('pancake:checks');
const { begin, now } = require('pancake:test');
const { AsyncLocalStorage } = require('node:async_hooks');
const { relative } = require('node:path');
const { clearTimeout, setImmediate, setTimeout } = require('node:timers');
const { fileURLToPath } = require('node:url');
const { getCallSites } = require('node:util');
const { SuiteContext, TestContext } = require('./context.js');
const { INNER_FAILURE, reportFailure, reportInside } = require('./report.js');
const { heedsOnly, isSelected } = require('./selection.js');

/**
 * @typedef {{ timeout?: number, signal?: AbortSignal }} Limits
 * @typedef {Limits & { concurrency?: number | boolean, only?: boolean, skip?: boolean | string,
 *   todo?: boolean | string, expectFailure?: boolean | string, plan?: number }} Options
 * @typedef {Limits & { body: Function }} Hook
 */

const HOOKS = /** @type {const} */ (['before', 'after', 'beforeEach', 'afterEach']);
const OUTLIVED = 'test did not finish before its parent and was cancelled';
const STALLED = 'Promise resolution is still pending but the event loop has already resolved';
const EXITED = 'the process exited before the test finished';
const HOME = process.cwd();

/** The test that the running code belongs to. @type {AsyncLocalStorage<Test>} */
const current = new AsyncLocalStorage();

/** @param {unknown} timeout */
function checkTimeout(timeout) {
  if (timeout == null || timeout === Infinity) return;
  if (typeof timeout !== 'number') throw invalidType('options.timeout', 'of type number', timeout);
  if (!(timeout >= 0 && timeout < 2 ** 31))
    throw outOfRange('options.timeout', '>= 0 && <= 2147483647', timeout);
}

/** Calls a test or a hook, which ends by returning, by its promise or by `done`. @param {Function} body @param {object} context */
function invoke(body, context) {
  return new Promise((resolve, reject) => {
    if (body.length < 2) return resolve(body.call(context, context));
    let calls = 0;
    const done = (/** @type {unknown} */ error) => {
      if (++calls === 2) throw new Error('callback invoked multiple times');
      // Not at once, since the body may yet return a promise.
      queueMicrotask(() => (error ? reject(error) : resolve(undefined)));
    };
    if (body.call(context, context, done) instanceof Promise)
      reject('passed a callback but also returned a Promise');
  });
}

class Test {
  /** @type {Test} */ root = this;
  /** The names from the outermost suite to this test. @type {string[]} */ path = [];
  /** @type {Limits} */ limits = {};
  concurrency = 1;
  /** @type {Test[]} */ children = [];
  /** @type {Record<string, Hook[]>} */ hooks = { before: [], after: [], beforeEach: [], afterEach: [] };
  /** @type {string[]} */ notes = [];
  /** @type {{ error: unknown, isCancelled: boolean } | undefined} */ failure;
  /** @type {number | undefined} */ duration;
  /** @type {number | undefined} */ #began;
  /** Ends the wait for the hook or the body that is running. @type {(() => void) | undefined} */ #interrupt;
  /** The `before` hooks so far, or a suite's own function. @type {Promise<unknown> | undefined} */ #preparing;
  /** @type {(() => void) | undefined} */ #whenIdle;
  /** @type {Set<Test>} */ #running = new Set();
  #ended = Promise.withResolvers();
  #started = 0;
  #takesChildren = true;
  #isOpen = false;
  #isUnprepared = false;
  aborter = new AbortController();
  reported = 0;
  isOver = false;
  isLeftOut = false;
  isAnnounced = false;
  hasOnlyInside = false;
  hasFailedInside = false;
  runsOnly = false;

  /** @param {Test | undefined} parent @param {'test' | 'suite'} kind @param {any[]} given @param {object} [marks] */
  constructor(parent, kind, given, marks) {
    /** @type {Function | undefined} */
    this.body = given.find((it) => typeof it === 'function');
    /** @type {Options} */
    const options = { ...given.find((it) => typeof it === 'object' && it), ...marks };
    const { concurrency, timeout } = options;
    checkTimeout(timeout);
    if (concurrency != null && typeof concurrency !== 'boolean')
      requireInteger('options.concurrency', concurrency, 1);
    this.parent = parent;
    this.kind = kind;
    this.root = parent?.root ?? this;
    /** @type {string} */
    this.name = (typeof given[0] === 'string' && given[0]) || this.body?.name || '<anonymous>';
    this.path = parent ? [...parent.path, this.name] : [];
    this.concurrency = concurrency === true ? Infinity : Number(concurrency ?? parent?.concurrency) || 1;
    this.limits = { timeout: timeout ?? parent?.limits.timeout, signal: options.signal };
    this.skip = options.skip;
    /** @type {boolean | string | undefined} */
    this.todo = options.todo || Boolean(parent?.todo);
    this.expectsFailure = options.expectFailure;
    this.isOnly = Boolean(options.only);
    const site = getCallSites(6).find(({ scriptName }) => !scriptName.startsWith('node:'));
    const file = site?.scriptName ?? '';
    this.file = file.startsWith('file:') ? fileURLToPath(file) : file;
    this.place = `${relative(HOME, this.file)}:${site?.lineNumber}:${site?.columnNumber}`;
    /** @type {InstanceType<typeof SuiteContext>} */
    this.context = kind === 'suite' && parent ? new SuiteContext(this) : new TestContext(this, options.plan);
    if (this.isOnly && !heedsOnly) this.noteIgnoredOnly();
  }

  get holdsOnly() {
    return this.isOnly || this.hasOnlyInside;
  }

  get hasFailed() {
    return Boolean(this.failure || this.hasFailedInside) && !this.todo && !this.skip;
  }

  noteIgnoredOnly() {
    this.notes.push("'only' and 'runOnly' require the --test-only command-line option.");
  }

  /** @param {'test' | 'suite'} kind @param {unknown[]} given @param {object} [marks] @returns {Promise<unknown>} */
  add(kind, given, marks) {
    const parent = this.#takesChildren ? this : this.root;
    const test = new Test(parent, kind, given, marks);
    parent.children.push(test);
    if (parent !== this) test.#fail('test could not be started because its parent finished');
    for (let above = test.parent; test.isOnly && above?.kind === 'suite'; above = above.parent) {
      above.hasOnlyInside = true;
    }
    if (kind === 'suite' && !test.skip && !test.failure) test.#build();
    if (parent.kind === 'test') parent.#startChildren();
    else if (parent === this.root) parent.#openSoon();
    // A suite's tests start only after its function, which may await this.
    else if (!parent.#isOpen) return Promise.resolve();
    else parent.#startChildren();
    return test.#ended.promise;
  }

  /** @param {typeof HOOKS[number]} kind @param {Function} body @param {Limits} [limits] */
  addHook(kind, body, limits) {
    checkTimeout(limits?.timeout);
    const hook = { ...limits, body: requireFunction('fn', body) };
    if (kind !== 'before' || (this.kind === 'suite' && this.parent)) return void this.hooks[kind].push(hook);
    // What is running already starts its `before` hook at once, and its tests wait for that.
    const run = () => (this.failure ? undefined : this.#runHook(hook));
    const preparing = (this.#preparing ? this.#preparing.then(run) : Promise.resolve(run())).then(() => {
      if (this.#preparing !== preparing) return;
      this.#isUnprepared = Boolean(this.failure);
      this.#preparing = undefined;
      this.#startChildren();
    });
    this.#preparing = preparing;
  }

  /** Fails the test now, without waiting for what it is doing. @param {unknown} error */
  stop(error, isCancelled = false) {
    this.#fail(error, isCancelled);
    if (isCancelled) this.aborter.abort();
    this.#interrupt?.();
  }

  /** With nothing left in the loop, cancels what is waiting, or else ends the run. It says whether it did either. @returns {boolean} */
  cancelStalled() {
    if ([...this.#running].filter((test) => test.cancelStalled()).length > 0) return true;
    if (this.#interrupt) this.stop(STALLED, true);
    else if (this.hooks.after.length > 0 && !this.parent) this.#runAfterHooks();
    else return false;
    return true;
  }

  /** Ends the run as the process exits. */
  abandon() {
    this.#cancelChildren(EXITED);
    reportInside(this);
    reportFailure(this);
  }

  /** @param {unknown} error */
  #fail(error, isCancelled = false) {
    this.failure ??= { error, isCancelled };
  }

  #build() {
    const building = current.run(this, async () => this.body?.call(this.context, this.context));
    this.#preparing = building.catch((error) => this.#fail(error));
  }

  #openSoon() {
    if (this.#isOpen) return this.#startChildren();
    if (this.children.length > 1) return;
    setImmediate(() => {
      this.#isOpen = true;
      this.#startChildren();
    });
  }

  #startChildren() {
    if (!this.#isOpen || this.#preparing) return;
    while (this.#running.size < this.concurrency && this.#started < this.children.length) {
      const test = this.children[this.#started++];
      if (test.isOver) continue;
      if (this.failure && this.#isUnprepared) test.#fail(this.failure.error);
      this.#running.add(test);
      current.run(test, () => test.#run());
    }
    if (this.#running.size > 0) return;
    this.#whenIdle?.();
    // These often close what keeps the process alive, so they cannot wait for its end.
    if (!this.parent && this.#started > 0) this.#runAfterHooksSoon();
  }

  #runAfterHooksSoon() {
    if (this.hooks.after.length === 0) return;
    const declared = this.children.length;
    setImmediate(() => this.children.length === declared && this.#runAfterHooks());
  }

  async #runAfterHooks() {
    for (const hook of this.hooks.after.splice(0)) await this.#runHook(hook);
  }

  /** Waits for one piece of this test's work. It never rejects. @param {() => Promise<unknown>} work @param {Limits} limits @returns {Promise<void>} */
  #attempt(work, { timeout, signal }, isBody = false) {
    return new Promise((resolve) => {
      const outer = this.#interrupt;
      const giveUp = (/** @type {unknown} */ error) => {
        this.#fail(error, isBody);
        if (isBody) this.aborter.abort();
        end();
      };
      const abort = () => giveUp(signal?.reason);
      const isTimed = timeout != null && timeout !== Infinity;
      const timer = isTimed ? setTimeout(giveUp, timeout, `test timed out after ${timeout}ms`) : undefined;
      let isWaiting = true;
      const end = () => {
        isWaiting = false;
        clearTimeout(timer);
        signal?.removeEventListener('abort', abort);
        if (this.#interrupt === interrupt) this.#interrupt = outer;
        resolve();
      };
      const interrupt = () => {
        end();
        outer?.();
        this.#interrupt = undefined;
      };
      this.#interrupt = interrupt;
      if (signal?.aborted) return abort();
      signal?.addEventListener('abort', abort);
      work().then(end, (error) => {
        if (isWaiting) this.#fail(error);
        end();
      });
    });
  }

  /** @param {Hook} hook */
  #runHook(hook) {
    return this.#attempt(() => invoke(hook.body, this.context), hook);
  }

  /** From the outermost suite inwards. @returns {Test[]} */
  get #ancestors() {
    return this.parent ? [...this.parent.#ancestors, this.parent] : [];
  }

  async #run() {
    // An asynchronous suite has not yet declared the tests that decide whether it is selected.
    if (this.#preparing) await this.#attempt(async () => this.#preparing, {});
    this.#preparing = undefined;
    this.isLeftOut = !this.failure && !isSelected(this);
    this.#began = now();
    if (!this.isLeftOut && !this.skip && !this.failure) {
      begin(this.path.join(' > '));
      await (this.kind === 'suite' ? this.#runSuite() : this.#runTest());
    } else await undefined;
    this.#end();
    const parent = /** @type {Test} */ (this.parent);
    parent.#running.delete(this);
    parent.#startChildren();
    reportInside(this.root);
  }

  /** It ends once none is left to run, whether or not the program awaits them. */
  #runChildren() {
    return new Promise((resolve) => {
      this.#whenIdle = () => resolve(undefined);
      if (this.#takesChildren) this.#isOpen = true;
      this.#startChildren();
    });
  }

  async #runSuite() {
    for (const hook of this.hooks.before) if (!this.failure) await this.#runHook(hook);
    if (!this.failure) await this.#attempt(() => this.#runChildren(), this.limits, true);
    this.#cancelChildren(OUTLIVED);
    await this.#runAfterHooks();
  }

  async #runTest() {
    const context = /** @type {InstanceType<typeof TestContext>} */ (this.context);
    const ancestors = this.#ancestors;
    for (const hook of ancestors.flatMap(({ hooks }) => hooks.beforeEach)) {
      if (!this.failure) await this.#runHook(hook);
    }
    const runBody = async () => {
      this.#isOpen = true;
      if (this.body) await invoke(this.body, context);
      await this.#runChildren();
      await TestContext.checkPlan(context);
    };
    if (!this.failure) await this.#attempt(runBody, this.limits, true);
    this.#cancelChildren(OUTLIVED);
    if (this.expectsFailure && !this.failure) this.#fail('test was expected to fail but passed');
    else if (this.expectsFailure && !this.failure?.isCancelled) this.failure = undefined;
    for (const hook of ancestors.reverse().flatMap(({ hooks }) => hooks.afterEach)) await this.#runHook(hook);
    await this.#runAfterHooks();
    try {
      TestContext.resetMocks(context);
    } catch (error) {
      this.#fail(error);
    }
  }

  /** @param {string} reason */
  #cancelChildren(reason) {
    this.#isOpen = false;
    this.#takesChildren = !this.parent;
    for (const test of this.children.filter(({ isOver }) => !isOver)) {
      test.isLeftOut = test.#began === undefined && !isSelected(test);
      if (!test.skip && !test.isLeftOut) test.stop(reason, true);
      test.#end(reason);
    }
  }

  #end(reason = OUTLIVED) {
    if (this.isOver) return;
    if (!this.isLeftOut) this.#cancelChildren(reason);
    if (this.hasFailedInside) this.#fail(INNER_FAILURE);
    if (this.hasFailed && this.parent) this.parent.hasFailedInside = true;
    if (this.#began !== undefined) this.duration = now() - this.#began;
    this.isOver = true;
    this.aborter.abort();
    this.#ended.resolve(undefined);
  }
}

module.exports = { HOOKS, Test, current };
