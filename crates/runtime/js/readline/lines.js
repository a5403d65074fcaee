'use strict';
// An interface's lines as an async iterator. Input is paused while many wait.

const MOST_WAITING = 1024;

/** @param {import('./interface.js').Self} source @returns {AsyncIterableIterator<string>} */
function linesOf(source) {
  /** @type {string[]} */
  let lines = [];
  let taken = 0;
  /** @type {PromiseWithResolvers<IteratorResult<string>>[]} */
  const readers = [];
  /** @type {Error | undefined} */
  let failure;
  let isOver = !!source.closed;
  let isHeld = false;

  /** @param {string} value */
  function onLine(value) {
    if (readers.length > 0) return readers.shift()?.resolve({ value, done: false });
    if (lines.push(value) - taken <= MOST_WAITING || isHeld) return;
    isHeld = true;
    source.pause();
  }

  /** @param {Error} [error] */
  function stop(error) {
    isOver = true;
    source.off('line', onLine).off('close', stop).off('error', stop);
    if (error && readers.length > 0) readers.shift()?.reject(error);
    else failure = error;
    for (const { resolve } of readers.splice(0)) resolve({ value: undefined, done: true });
  }

  source.on('line', onLine).on('close', stop).on('error', stop);
  return {
    next() {
      if (taken < lines.length) return Promise.resolve({ value: lines[taken++], done: false });
      [lines, taken] = [[], 0];
      if (isOver) {
        const error = failure;
        failure = undefined;
        return error ? Promise.reject(error) : Promise.resolve({ value: undefined, done: true });
      }
      /** @type {PromiseWithResolvers<IteratorResult<string>>} */
      const reader = Promise.withResolvers();
      readers.push(reader);
      if (isHeld) source.resume();
      isHeld = false;
      return reader.promise;
    },
    async return() {
      lines = [];
      stop();
      return { value: undefined, done: true };
    },
    [Symbol.asyncIterator]() {
      return this;
    },
  };
}

module.exports = { linesOf };
