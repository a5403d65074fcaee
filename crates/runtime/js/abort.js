'use strict';
// How an API obeys an `AbortSignal`.

const { addAbortListener } = require('node:events');
const { invalidType } = require('pancake:checks');

class AbortError extends Error {
  code = 'ABORT_ERR';
  name = 'AbortError';

  /** @param {Pick<AbortSignal, 'reason'>} [signal] */
  constructor(signal) {
    super('The operation was aborted', signal && { cause: signal.reason });
  }
}

/** Signals of packages pass too. @param {string} name @param {unknown} signal */
function requireSignal(name, signal) {
  if (typeof signal === 'object' && signal !== null && 'aborted' in signal) return;
  throw invalidType(name, 'an instance of AbortSignal', signal);
}

/** @param {AbortSignal | undefined} signal */
function checkSignalOption(signal) {
  if (signal !== undefined) requireSignal('options.signal', signal);
}

/**
 * No other listener can keep this one from being called.
 * @param {AbortSignal} signal @param {() => void} listener @returns {() => void} Stops listening.
 */
const onAbort = (signal, listener) => addAbortListener(signal, listener)[Symbol.dispose];

/**
 * Listens until `owner` emits its `last` event. A signal that has aborted already is obeyed a tick later.
 * @param {AbortSignal | undefined} signal @param {NodeJS.EventEmitter} owner @param {string} last @param {() => void} abort
 */
function obeyUntil(signal, owner, last, abort) {
  if (signal?.aborted) process.nextTick(abort);
  else if (signal) owner.once(last, onAbort(signal, abort));
}

module.exports = { AbortError, checkSignalOption, obeyUntil, onAbort, requireSignal };
