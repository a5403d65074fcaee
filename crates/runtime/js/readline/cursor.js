'use strict';
// Moving the cursor and clearing the screen.

const { codedTypeError, invalidValue, requireFunction } = require('pancake:checks');

/** @typedef {Pick<NodeJS.WritableStream, 'write'> | null | undefined} Output */

/** @param {Output} stream @param {string} sequence @param {Streams.Done} [callback] */
function send(stream, sequence, callback) {
  if (callback !== undefined) requireFunction('callback', callback);
  if (stream && sequence) return stream.write(sequence, callback);
  if (callback) process.nextTick(callback, null);
  return true;
}

/** @param {Output} stream @param {number} x @param {number | Streams.Done} [y] @param {Streams.Done} [callback] @returns {boolean} */
function cursorTo(stream, x, y, callback) {
  if (typeof y === 'function') return cursorTo(stream, x, undefined, y);
  if (Number.isNaN(x) || Number.isNaN(y)) throw invalidValue(Number.isNaN(x) ? 'x' : 'y', 'is invalid', NaN);
  if (typeof x === 'number')
    return send(stream, typeof y === 'number' ? `\x1b[${y + 1};${x + 1}H` : `\x1b[${x + 1}G`, callback);
  if (typeof y !== 'number') return send(stream, '', callback);
  throw codedTypeError('ERR_INVALID_CURSOR_POS', 'Cannot set cursor row without setting its column');
}

/** @param {number} count @param {string} back @param {string} forth */
const steps = (count, back, forth) => (count ? `\x1b[${Math.abs(count)}${count < 0 ? back : forth}` : '');

/** @param {Output} stream @param {number} dx @param {number} dy @param {Streams.Done} [callback] */
const moveCursor = (stream, dx, dy, callback) =>
  send(stream, steps(dx, 'D', 'C') + steps(dy, 'A', 'B'), callback);

/** @param {Output} stream @param {number} side @param {Streams.Done} [callback] */
const clearLine = (stream, side, callback) =>
  send(stream, `\x1b[${side < 0 ? 1 : side > 0 ? 0 : 2}K`, callback);

/** @param {Output} stream @param {Streams.Done} [callback] */
const clearScreenDown = (stream, callback) => send(stream, '\x1b[0J', callback);

module.exports = { clearLine, clearScreenDown, cursorTo, moveCursor };
