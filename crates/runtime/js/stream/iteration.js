'use strict';
// From a readable stream to an async iterator, and back.

const { invalidType } = require('pancake:checks');
const { nullChunk } = require('./base.js');
const { finished, tearDown } = require('./finished.js');
const { bothErrors } = require('./lifecycle.js');
const Readable = require('./readable.js');

/** @param {Streams.Foreign} source @param {{ destroyOnReturn?: boolean }} [options] @returns {AsyncGenerator<Streams.Chunk>} */
async function* iterate(source, options) {
  const stream =
    typeof source.read === 'function' ? source : require('./legacy.js').adopt(source, { objectMode: true });
  /** @type {((value?: unknown) => void) | undefined} */
  let wake;
  let isOver = false;
  /** @type {Streams.Failure} */
  let failure;
  const onReadable = () => wake?.();
  stream.on('readable', onReadable);
  const unwatch = finished(stream, { writable: false }, (error) => {
    isOver = true;
    failure = error;
    wake?.();
  });
  try {
    for (;;) {
      const chunk = stream.destroyed ? null : stream.read();
      if (chunk !== null) yield chunk;
      else if (failure) throw failure;
      else if (isOver) return;
      else await new Promise((resolve) => (wake = resolve));
    }
  } catch (error) {
    isOver = true;
    throw (failure = bothErrors(failure, /** @type {Error} */ (error)));
  } finally {
    const mayDestroy = failure || options?.destroyOnReturn !== false;
    if (mayDestroy && (!isOver || stream._readableState?.autoDestroy)) tearDown(stream, null);
    else {
      stream.off('readable', onReadable);
      unwatch();
    }
  }
}

/** @param {Streams.Foreign} value */
const isThenable = (value) => typeof value?.then === 'function';

/**
 * `Readable.from`
 * @param {Streams.Foreign} source @param {Streams.Options} [options]
 * @param {new (options: Streams.Options) => import('node:stream').Readable} [Class] @returns {Streams.Foreign}
 */
function from(source, options, Class = Readable) {
  if (typeof source === 'string' || source instanceof Buffer) {
    const read = () => void (whole.push(source), whole.push(null));
    const whole = new Class({ objectMode: true, ...options, read });
    return whole;
  }
  const isAsync = !!source?.[Symbol.asyncIterator];
  if (!isAsync && !source?.[Symbol.iterator])
    throw invalidType('iterable', 'an instance of Iterable', source);
  const iterator = source[isAsync ? Symbol.asyncIterator : Symbol.iterator]();
  const stream = new Class({ objectMode: true, highWaterMark: 1, ...options });
  let isPulling = false;

  async function pull() {
    isPulling = true;
    try {
      for (let hasRoom = true; hasRoom;) {
        const step = isAsync ? await iterator.next() : iterator.next();
        if (step.done) return void stream.push(null);
        const value = !isAsync && isThenable(step.value) ? await step.value : step.value;
        if (value === null) throw nullChunk();
        hasRoom = stream.push(value);
      }
      isPulling = false;
    } catch (error) {
      stream.destroy(/** @type {Error} */ (error));
    }
  }

  /** @param {Streams.Failure} error */
  async function close(error) {
    if (error && typeof iterator.throw === 'function') {
      const step = await iterator.throw(error);
      await step.value;
      if (step.done) return;
    }
    if (typeof iterator.return === 'function') await (await iterator.return()).value;
  }

  stream._read = () => void (isPulling || pull());
  stream._destroy = (error, done) => {
    close(error).then(
      () => process.nextTick(done, error),
      (thrown) => process.nextTick(done, thrown || error),
    );
  };
  return stream;
}

module.exports = { from, isThenable, iterate };
