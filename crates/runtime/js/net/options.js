'use strict';
// The many ways to say where to connect or listen, and how long to wait.

const { codedRangeError, invalidType, outOfRange } = require('pancake:checks');

/**
 * Reads `(options)`, `(path)` or `(port, host)`, with a callback after any of them.
 * @param {any[]} args
 * @returns {[options: Record<string, any>, callback: ((...args: any[]) => void) | undefined]}
 */
function readArguments(args) {
  const [first, second] = args;
  // What this function returned, passed on.
  if (Array.isArray(first)) return readArguments(first);
  const last = args.at(-1);
  const callback = typeof last === 'function' ? last : undefined;
  if (typeof first === 'object' && first !== null) return [first, callback];
  if (typeof first === 'string' && !(Number(first) >= 0)) return [{ path: first }, callback];
  const port = typeof first === 'function' ? undefined : first;
  return [typeof second === 'string' ? { port, host: second } : { port }, callback];
}

/** @param {string} name @param {unknown} port */
function requirePort(name, port) {
  if (typeof port !== 'number' && typeof port !== 'string') {
    throw invalidType('options.port', 'one of type number or string', port);
  }
  const number = String(port).trim() === '' ? NaN : Number(port);
  if (Number.isInteger(number) && number >= 0 && number < 65536) return number;
  const received = `type ${typeof port} (${typeof port === 'string' ? `'${port}'` : port})`;
  throw codedRangeError('ERR_SOCKET_BAD_PORT', `${name} should be >= 0 and < 65536. Received ${received}.`);
}

/** @param {string} name @param {unknown} delay */
function requireTimeout(name, delay) {
  if (typeof delay !== 'number') throw invalidType(name, 'of type number', delay);
  if (delay >= 0 && delay < Infinity) return delay;
  throw outOfRange(name, 'a non-negative finite number', delay);
}

const defaults = { autoSelectFamily: true, autoSelectFamilyAttemptTimeout: 250 };

module.exports = { defaults, readArguments, requirePort, requireTimeout };
