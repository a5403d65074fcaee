'use strict';
// `mock.timers`: timers and a `Date` that move only when told to.

const { codedError, invalidValue } = require('pancake:checks');
const timers = require('node:timers');
const promises = require('node:timers/promises');

const APIS = ['setTimeout', 'setInterval', 'setImmediate', 'Date', 'scheduler.wait'];

/** @typedef {{ due: number, period?: number, run: () => void }} Waiting */

/** @param {AbortSignal} signal */
const abortError = (signal) =>
  Object.assign(new Error('The operation was aborted', { cause: signal.reason }), {
    name: 'AbortError',
    code: 'ABORT_ERR',
  });

/** @param {number} time */
function checkTime(time) {
  if (typeof time !== 'number' || !(time >= 0))
    throw invalidValue('time', 'must be a positive integer', time);
  return time;
}

class MockTimers {
  #now = 0;
  #lastId = 0;
  /** By id, and so in the order in which they were set. @type {Map<number, Waiting>} */ #waiting = new Map();
  /** @type {(() => void)[] | undefined} */ #restorers;

  /** @param {{ apis?: string[], now?: number | Date }} [options] */
  enable({ apis = APIS, now = 0 } = {}) {
    if (this.#restorers)
      throw codedError('ERR_INVALID_STATE', 'Invalid state: MockTimers is already enabled!');
    const unknown = apis.find((api) => !APIS.includes(api));
    if (unknown !== undefined)
      throw invalidValue('options.apis', `option ${unknown} is not supported`, unknown);
    this.#now = checkTime(now instanceof Date ? now.getTime() : now);
    /** @type {(() => void)[]} */
    const restorers = (this.#restorers = []);
    /** @param {object} object @param {string} key @param {unknown} value */
    const replace = (object, key, value) => {
      const original = Reflect.get(object, key);
      restorers.unshift(() => Reflect.set(object, key, original));
      Reflect.set(object, key, value);
    };
    /** @type {Record<string, Function[]>} */
    const fakes = {
      setTimeout: [
        (/** @type {Function} */ run, delay = 1, /** @type {unknown[]} */ ...given) =>
          this.#start(() => run(...given), delay),
        this.#sleep.bind(this),
      ],
      setInterval: [
        (/** @type {Function} */ run, delay = 1, /** @type {unknown[]} */ ...given) =>
          this.#start(() => run(...given), delay, true),
        this.#repeat.bind(this),
      ],
      setImmediate: [
        (/** @type {Function} */ run, /** @type {unknown[]} */ ...given) =>
          this.#start(() => run(...given), -1),
        this.#sleep.bind(this, -1),
      ],
    };
    for (const api of apis) {
      if (api === 'Date') replace(globalThis, api, this.#date());
      else if (api === 'scheduler.wait') {
        replace(promises.scheduler, 'wait', (delay = 1, options = {}) =>
          this.#sleep(delay, undefined, options),
        );
      } else {
        const name = api.replace('set', 'clear');
        const clearReal = Reflect.get(timers, name);
        const clear = (/** @type {any} */ timer) =>
          this.#waiting.delete(typeof timer === 'object' ? timer?.mockId : timer) || clearReal(timer);
        for (const holder of [globalThis, timers]) {
          replace(holder, api, fakes[api][0]);
          replace(holder, name, (/** @type {unknown} */ timer) => void clear(timer));
        }
        replace(promises, api, fakes[api][1]);
      }
    }
  }

  #date() {
    const now = () => this.#now;
    return new Proxy(Date, {
      apply: (Real) => new Real(now()).toString(),
      construct: (Real, given, target) => Reflect.construct(Real, given.length > 0 ? given : [now()], target),
      get: (Real, key) => (key === 'now' ? now : key === 'isMock' || Reflect.get(Real, key)),
    });
  }

  /** @param {() => void} run @param {number} given */
  #start(run, given, repeats = false) {
    const [mockId, delay] = [--this.#lastId, given < 2 ** 31 ? Number(given) : 1];
    let hasRef = true;
    const timer = {
      mockId,
      hasRef: () => hasRef,
      ref: () => ((hasRef = true), timer),
      unref: () => ((hasRef = false), timer),
      refresh: () => {
        this.#waiting.set(mockId, {
          due: this.#now + delay,
          period: repeats ? Math.max(delay, 1) : undefined,
          run,
        });
        return timer;
      },
      close: () => (this.#waiting.delete(mockId), timer),
      [Symbol.dispose]: () => void timer.close(),
      [Symbol.toPrimitive]: () => mockId,
    };
    timer.refresh();
    return timer;
  }

  /** @param {unknown} [value] @param {{ signal?: AbortSignal }} [options] */
  #sleep(delay = 1, value, options) {
    const signal = options?.signal;
    return new Promise((resolve, reject) => {
      if (signal?.aborted) return reject(abortError(signal));
      const abort = () => {
        timer.close();
        reject(signal && abortError(signal));
      };
      const timer = this.#start(() => {
        signal?.removeEventListener('abort', abort);
        resolve(value);
      }, delay);
      signal?.addEventListener('abort', abort, { once: true });
    });
  }

  /** @param {unknown} [value] @param {{ signal?: AbortSignal }} [options] */
  async *#repeat(delay = 1, value, options) {
    for (let due = this.#now + delay; ; due += delay) {
      if (due > this.#now) await this.#sleep(due - this.#now, undefined, options);
      yield value;
    }
  }

  #requireEnabled() {
    if (this.#restorers) return;
    throw codedError(
      'ERR_INVALID_STATE',
      'Invalid state: You should enable MockTimers first by calling the .enable function',
    );
  }

  /** As in Node, the clock has already reached the end when the callbacks run. */
  tick(time = 1) {
    this.#requireEnabled();
    this.#now += checkTime(time);
    for (;;) {
      /** @type {[number, Waiting] | undefined} */ let first;
      for (const entry of this.#waiting) if (!first || entry[1].due < first[1].due) first = entry;
      if (!first || first[1].due > this.#now) return;
      const [id, timer] = first;
      if (timer.period === undefined) this.#waiting.delete(id);
      else timer.due += timer.period;
      timer.run();
    }
  }

  runAll() {
    this.tick([...this.#waiting.values()].reduce((most, { due }) => Math.max(most, due - this.#now), 0));
  }

  /** @param {number} time */
  setTime(time) {
    this.#requireEnabled();
    this.#now = checkTime(time);
  }

  reset() {
    for (const restore of this.#restorers ?? []) restore();
    this.#restorers = undefined;
    this.#waiting.clear();
  }

  [Symbol.dispose]() {
    this.reset();
  }
}

module.exports = { MockTimers };
