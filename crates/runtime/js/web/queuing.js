'use strict';
// What both kinds of stream are made of: queues, strategies, promises and the program's callbacks.

const {
  codedRangeError,
  codedTypeError,
  invalidType,
  invalidValue,
  requireFunction,
} = require('pancake:checks');
const { defineInterface, dictionary } = require('./interface.js');

/** @template Item @typedef {{ item: Item, size: number, next: Link<Item> | null }} Link */

/** @template Item */
class Queue {
  /** @type {Link<Item> | null} */
  #first = null;
  /** @type {Link<Item> | null} */
  #last = null;
  length = 0;
  /** The sum of the items' sizes. */
  size = 0;

  /** @param {Item} item */
  push(item, size = 0) {
    const link = { item, size, next: null };
    if (this.#last) this.#last.next = link;
    else this.#first = link;
    this.#last = link;
    this.length++;
    this.size += size;
  }

  /** It must not be empty. */
  peek() {
    return /** @type {Link<Item>} */ (this.#first).item;
  }

  /** It must not be empty. */
  shift() {
    const { item, size, next } = /** @type {Link<Item>} */ (this.#first);
    this.#first = next;
    if (--this.length === 0) this.#last = null;
    // Rounding may leave a little over, or under.
    this.size = next ? Math.max(0, this.size - size) : 0;
    return item;
  }

  takeAll() {
    const items = [];
    while (this.length > 0) items.push(this.shift());
    return items;
  }
}

const ignore = () => {};

/** A promise of a state, such as `closed`. Nobody has to handle its rejection. */
class Latch {
  isPending = true;
  /** @type {PromiseWithResolvers<void>} */
  #parts = Promise.withResolvers();

  get promise() {
    return this.#parts.promise;
  }

  resolve() {
    this.isPending = false;
    this.#parts.resolve();
  }

  /** If it has settled, a new promise takes the place of the old. @param {unknown} reason */
  reject(reason) {
    if (!this.isPending) this.#parts = Promise.withResolvers();
    this.isPending = false;
    this.#parts.promise.catch(ignore);
    this.#parts.reject(reason);
  }
}

/** @param {Web.Strategy | undefined} strategy @param {number} usualMark @returns {Web.Measure} */
function readStrategy(strategy, usualMark) {
  const { size, highWaterMark: given = usualMark } = dictionary('strategy', strategy);
  if (size !== undefined) requireFunction('strategy.size', size);
  const highWaterMark = Number(given);
  if (!(highWaterMark >= 0)) throw outOfBounds('strategy.highWaterMark', highWaterMark);
  return { highWaterMark, size };
}

/** @param {string} name @param {number} value */
function outOfBounds(name, value) {
  const { code, message } = invalidValue(name, 'is invalid', value);
  return codedRangeError(code, message);
}

/** @param {Web.Measure} measure @param {unknown} chunk */
function sizeOf({ size }, chunk) {
  const result = size ? Number(size(chunk)) : 1;
  if (!(result >= 0 && result < Infinity)) throw outOfBounds('size', result);
  return result;
}

/**
 * A method of a source, a sink or a transformer, as a function that always gives a promise.
 * @param {string} role @param {Record<string, unknown>} owner @param {string} name
 * @returns {Web.Step | undefined}
 */
function stepOf(role, owner, name) {
  const method = owner[name];
  if (method === undefined) return undefined;
  const checked = /** @type {Function} */ (requireFunction(`${role}.${name}`, method));
  return async (...args) => Reflect.apply(checked, owner, args);
}

/** @param {string} role @param {Record<string, unknown>} owner @param {object} controller @returns {unknown} */
function callStart(role, owner, controller) {
  const { start } = owner;
  if (start === undefined) return undefined;
  return Reflect.apply(/** @type {Function} */ (requireFunction(`${role}.start`, start)), owner, [
    controller,
  ]);
}

/** @param {{ highWaterMark: number }} init */
function requireMark(init) {
  if (typeof init !== 'object' || init === null) throw invalidType('init', 'of type object', init);
  if (init.highWaterMark === undefined)
    throw codedTypeError('ERR_MISSING_OPTION', 'init.highWaterMark is required');
  return Number(init.highWaterMark);
}

const byLength = { size: (/** @type {ArrayBufferView} */ chunk) => chunk.byteLength };
const byCount = { size: () => 1 };

class ByteLengthQueuingStrategy {
  #highWaterMark;

  /** @param {{ highWaterMark: number }} init */
  constructor(init) {
    this.#highWaterMark = requireMark(init);
  }

  get highWaterMark() {
    return this.#highWaterMark;
  }

  get size() {
    return byLength.size;
  }
}

class CountQueuingStrategy {
  #highWaterMark;

  /** @param {{ highWaterMark: number }} init */
  constructor(init) {
    this.#highWaterMark = requireMark(init);
  }

  get highWaterMark() {
    return this.#highWaterMark;
  }

  get size() {
    return byCount.size;
  }
}

defineInterface(ByteLengthQueuingStrategy, ({ highWaterMark }) => ({ highWaterMark }));
defineInterface(CountQueuingStrategy, ({ highWaterMark }) => ({ highWaterMark }));

module.exports = {
  ByteLengthQueuingStrategy,
  CountQueuingStrategy,
  Latch,
  Queue,
  callStart,
  ignore,
  readStrategy,
  sizeOf,
  stepOf,
};
