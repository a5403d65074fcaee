'use strict';
// `mock.timers`: timers and a `Date` that move only when told to.

const { codedError, invalidValue } = require('pancake:checks');
const timers = require('node:timers');
const promises = require('node:timers/promises');
const { AbortError, onAbort } = require('../abort.js');

const APIS = ['setTimeout', 'setInterval', 'setImmediate', 'Date', 'scheduler.wait'];

/** @typedef {{ id: number, due: number, period?: number, run: () => void }} Waiting */

/** The timers that wait, in the order in which they will run. Ids count down, so that none is a real timer's. */
class Agenda {
  /** @type {Waiting[]} */ inOrder = [];
  /** @type {Map<number, Waiting>} */ #byId = new Map();

  /** How many run before it. @param {Waiting} timer */
  #placeOf({ id, due }) {
    let [low, high] = [0, this.inOrder.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      const other = this.inOrder[middle];
      if (other.due < due || (other.due === due && other.id > id)) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** It replaces any with the same id. @param {Waiting} timer */
  add(timer) {
    this.delete(timer.id);
    this.#byId.set(timer.id, timer);
    this.inOrder.splice(this.#placeOf(timer), 0, timer);
  }

  /** @param {number} id */
  delete(id) {
    const timer = this.#byId.get(id);
    if (!timer) return false;
    if (timer === this.inOrder[0]) this.inOrder.shift();
    else this.inOrder.splice(this.#placeOf(timer), 1);
    return this.#byId.delete(id);
  }
}

/** @param {number} time */
function checkTime(time) {
  if (typeof time !== 'number' || !(time >= 0))
    throw invalidValue('time', 'must be a positive integer', time);
  return time;
}

class MockTimers {
  #now = 0;
  #lastId = 0;
  #waiting = new Agenda();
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
        this.#waiting.add({
          id: mockId,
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
      if (signal?.aborted) return reject(new AbortError(signal));
      const abort = () => {
        timer.close();
        reject(new AbortError(signal));
      };
      const ignoreSignal = signal && onAbort(signal, abort);
      const timer = this.#start(() => {
        ignoreSignal?.();
        resolve(value);
      }, delay);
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
      const timer = this.#waiting.inOrder.at(0);
      if (!timer || timer.due > this.#now) return;
      if (timer.period === undefined) this.#waiting.delete(timer.id);
      else this.#waiting.add({ ...timer, due: timer.due + timer.period });
      timer.run();
    }
  }

  runAll() {
    this.tick(Math.max(0, (this.#waiting.inOrder.at(-1)?.due ?? 0) - this.#now));
  }

  /** @param {number} time */
  setTime(time) {
    this.#requireEnabled();
    this.#now = checkTime(time);
  }

  reset() {
    for (const restore of this.#restorers ?? []) restore();
    this.#restorers = undefined;
    this.#waiting = new Agenda();
  }

  [Symbol.dispose]() {
    this.reset();
  }
}

module.exports = { MockTimers };
