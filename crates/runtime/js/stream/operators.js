'use strict';
// The methods of `Readable` that resemble an array's. Each takes the stream first.

const {
  codedTypeError,
  invalidType,
  outOfRange,
  requireFunction,
  requireInteger,
} = require('pancake:checks');
const { AbortError, requireSignal } = require('../abort.js');
const { addAbortSignal, whenFinished } = require('./finished.js');
const { from } = require('./iteration.js');

/** @typedef {{ signal?: AbortSignal, concurrency?: number, highWaterMark?: number }} Options */
/** @typedef {(chunk: Streams.Chunk, options: { signal: AbortSignal }) => Streams.Chunk} Visitor */
/** @typedef {Streams.Readable} Source */

/** What a visitor gives for a chunk that has no result. */
const SKIP = Symbol('skip');

/** @param {Options | undefined} options */
function signalOf(options) {
  if (options !== undefined && typeof options !== 'object')
    throw invalidType('options', 'of type object', options);
  if (options?.signal) requireSignal('options.signal', options.signal);
  return options?.signal;
}

/** @param {AbortSignal | undefined} signal */
function checkAbort(signal) {
  if (signal?.aborted) throw new AbortError(signal);
}

/** The results of `visit`, in order, with several calls in flight. @param {Source} source @param {Visitor} visit @param {Options} [options] */
function results(source, visit, options) {
  const signal = signalOf(options) ?? new AbortController().signal;
  const concurrency = requireInteger('options.concurrency', Math.floor(options?.concurrency ?? 1), 1);
  const capacity =
    concurrency + requireInteger('options.highWaterMark', options?.highWaterMark ?? concurrency - 1, 0);
  /** @type {Promise<Streams.Chunk>[]} */
  const queue = [];
  let running = 0;
  let isOver = false;
  let change = Promise.withResolvers();
  function changed() {
    change.resolve(undefined);
    change = Promise.withResolvers();
  }
  /** @param {Promise<Streams.Chunk>} result */
  function enqueue(result) {
    running++;
    queue.push(result);
    result.catch(() => (isOver = true)).then(() => (running--, changed()));
    changed();
  }
  async function feed() {
    try {
      for await (const chunk of source) {
        if (isOver) break;
        checkAbort(signal);
        enqueue(Promise.resolve(visit(chunk, { signal })));
        while (!isOver && (running >= concurrency || queue.length >= capacity)) await change.promise;
        if (isOver) break;
      }
    } catch (error) {
      enqueue(Promise.reject(error));
    }
    isOver = true;
    changed();
  }
  return (async function* () {
    feed();
    try {
      while (queue.length > 0 || !isOver) {
        if (queue.length === 0) await change.promise;
        else {
          const result = await queue[0];
          checkAbort(signal);
          if (result !== SKIP) yield result;
          queue.shift();
          changed();
        }
      }
    } finally {
      isOver = true;
      changed();
    }
  })();
}

/** @param {Source} source @param {Visitor} test @param {Options} [options] */
function matches(source, test, options) {
  requireFunction('fn', test);
  return results(source, async (chunk, context) => ((await test(chunk, context)) ? chunk : SKIP), options);
}

/** @param {unknown} given */
function countOf(given) {
  const count = Number(given) || 0;
  if (count < 0) throw outOfRange('number', '>= 0', count);
  return count;
}

/** @param {Source} source @param {number} start @param {number} end @param {AbortSignal} [signal] */
async function* slice(source, start, end, signal) {
  checkAbort(signal);
  let index = 0;
  for await (const chunk of source) {
    checkAbort(signal);
    if (index >= start && index < end) yield chunk;
    if (++index >= end) return;
  }
}

/** @param {AsyncIterable<Streams.Chunk>} groups */
async function* flatten(groups) {
  for await (const group of groups) yield* group;
}

/** @type {Record<string, (source: Source, ...args: Streams.Chunk[]) => unknown>} */
const operators = {
  map: (source, visit, options) => from(results(source, requireFunction('fn', visit), options)),
  filter: (source, test, options) => from(matches(source, test, options)),
  flatMap: (source, visit, options) => from(flatten(results(source, requireFunction('fn', visit), options))),
  drop: (source, count, options) => from(slice(source, countOf(count), Infinity, signalOf(options))),
  take: (source, count, options) => from(slice(source, 0, countOf(count), signalOf(options))),
  compose(source, next, options) {
    const signal = signalOf(options);
    const composed = require('./compose.js').compose([source, next]);
    return signal ? addAbortSignal(signal, composed) : composed;
  },
  async find(source, test, options) {
    for await (const chunk of matches(source, test, options)) return chunk;
  },
  async some(source, test, options) {
    for await (const _ of matches(source, test, options)) return true;
    return false;
  },
  async every(source, test, options) {
    requireFunction('fn', test);
    /** @type {Visitor} */
    const fails = async (chunk, context) => !(await test(chunk, context));
    return !(await operators.some(source, fails, options));
  },
  async forEach(source, visit, options) {
    for await (const _ of results(source, requireFunction('fn', visit), options));
  },
  async toArray(source, options) {
    const signal = signalOf(options);
    const chunks = [];
    for await (const chunk of source) {
      checkAbort(signal);
      chunks.push(chunk);
    }
    return chunks;
  },
  async reduce(source, reducer, ...rest) {
    requireFunction('reducer', reducer);
    const signal = signalOf(rest[1]) ?? new AbortController().signal;
    if (signal.aborted) await whenFinished(source.destroy(new AbortError(signal)));
    let total = rest.length > 0 ? rest[0] : SKIP;
    for await (const chunk of source) {
      checkAbort(signal);
      total = total === SKIP ? chunk : await reducer(total, chunk, { signal });
    }
    if (total !== SKIP) return total;
    throw codedTypeError('ERR_MISSING_ARGS', 'Reduce of an empty stream requires an initial value');
  },
};

module.exports = operators;
