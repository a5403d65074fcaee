'use strict';
// Waiting for any stream to be done, and ending one early.

const { invalidType, requireFunction } = require('pancake:checks');
const { AbortError, checkSignalOption, onAbort, requireSignal } = require('../abort.js');
const { streamError } = require('./base.js');
const status = require('./status.js');

const { errorOf, hasEnded, hasFinished, hasReadSide, hasWriteSide, isReadable, isWritable } = status;

/** @typedef {{ readable?: boolean, writable?: boolean, error?: boolean, signal?: AbortSignal, cleanup?: boolean }} Options */

/** @param {unknown} stream */
function requireStream(stream) {
  if (status.isNodeStream(stream) || status.isWebStream(stream)) return;
  throw invalidType('stream', 'an instance of ReadableStream, WritableStream, or Stream', stream);
}

/**
 * Calls `report` when the wanted sides are done, perhaps more than once.
 * @param {Streams.Foreign} stream @param {Options} options @param {Streams.Done} report
 * @returns {() => void} Removes the listeners.
 */
function watch(stream, options, report) {
  const { _readableState: input, _writableState: output } = stream;
  const side = output ?? input;
  /** The events that are still to come before the stream counts as done. */
  const owed = new Set();
  const reads = options.readable ?? hasReadSide(stream);
  const writes = options.writable ?? hasWriteSide(stream);
  if (reads && !hasEnded(stream, true) && input?.readable !== false) owed.add('end');
  if (writes && !(hasFinished(stream, true) && !output?.pendingcb)) owed.add('finish');
  // A stream that will close by itself is not done until it has let go of its resources.
  const closesItself = side ? side.autoDestroy && side.emitClose : typeof stream.writeHead === 'function';
  if (closesItself && reads === hasReadSide(stream) && writes === hasWriteSide(stream)) owed.add('close');

  /** Nothing more will happen, so whatever is still owed was cut short. */
  function conclude() {
    const error = errorOf(stream);
    if (error && error !== true) return report(error);
    const lacksEnd = owed.has('end') && !!stream.pause && !hasEnded(stream, true);
    const lacksFinish = owed.has('finish') && !hasFinished(stream, true);
    return lacksEnd || lacksFinish ? report(streamError('ERR_STREAM_PREMATURE_CLOSE')) : report();
  }

  /** @param {string} event */
  function pay(event) {
    owed.delete(event);
    if (owed.size === 0 || (stream.destroyed && owed.size === 1 && owed.has('close'))) report();
  }

  /** Streams older than `Writable` have no `finish`, and only stop being writable. */
  const payIfOld = () => !output && !stream.setHeader && !stream.writable && owed.delete('finish');

  /** @type {Record<string, Streams.Done>} */
  const listeners = {
    end: () => (payIfOld(), pay('end')),
    finish: () => pay('finish'),
    close: () => (payIfOld(), conclude()),
  };
  if (options.error !== false) listeners.error = report;
  if (!owed.has('close') && typeof stream.aborted === 'boolean') listeners.aborted = conclude;
  if (!owed.has('close') && status.isRequest(stream)) listeners.abort = conclude;
  for (const event in listeners) stream.on(event, listeners[event]);

  const isClosed = side ? input?.closed || output?.closed : stream.closed === true;
  const isBroken = input?.errorEmitted || output?.errorEmitted || stream.destroyed;
  if (isClosed || owed.size === 0 || (isBroken && !owed.has('close'))) process.nextTick(conclude);
  return () => Object.keys(listeners).forEach((event) => stream.removeListener(event, listeners[event]));
}

/** The promise that a web stream settles as it closes. */
const WEB_CLOSED = Symbol.for('nodejs.webstream.isClosedPromise');

/** @param {Streams.Foreign} stream @param {Streams.Done} report */
function watchWeb(stream, report) {
  const settle = (/** @type {Streams.Failure} */ error) => process.nextTick(report, error);
  (stream.readable ?? stream)[WEB_CLOSED].promise.then(() => process.nextTick(report), settle);
  return () => {};
}

/**
 * @param {Streams.Foreign} stream @param {Options | Streams.Done | null | undefined} options @param {Streams.Done} [callback]
 * @returns {() => void}
 */
function finished(stream, options, callback) {
  if (typeof options === 'function') return finished(stream, undefined, options);
  if (typeof (options ??= {}) !== 'object') throw invalidType('options', 'of type object', options);
  /** @type {Streams.Done | null} */
  let waiting = require('node:async_hooks').AsyncResource.bind(requireFunction('callback', callback));
  const { signal } = options;
  checkSignalOption(signal);
  requireStream(stream);
  /** @type {(() => void) | undefined} */
  let ignoreSignal;
  /** @param {[Streams.Failure?]} outcome */
  function report(...outcome) {
    const done = waiting;
    waiting = null;
    ignoreSignal?.();
    done?.apply(stream, outcome);
  }
  const unwatch = status.isNodeStream(stream) ? watch(stream, options, report) : watchWeb(stream, report);
  function abort() {
    unwatch();
    report(new AbortError(signal));
  }
  if (signal?.aborted) process.nextTick(abort);
  else if (signal) ignoreSignal = onAbort(signal, abort);
  return () => {
    waiting = null;
    ignoreSignal?.();
    unwatch();
  };
}

/** @param {Streams.Foreign} stream @param {Options} [options] @returns {Promise<void>} */
function whenFinished(stream, options) {
  return new Promise((resolve, reject) => {
    const unwatch = finished(stream, options, (error) => {
      if (options?.cleanup) unwatch();
      if (error) reject(error);
      else resolve();
    });
  });
}

Object.defineProperty(finished, Symbol.for('nodejs.util.promisify.custom'), { value: whenFinished });

/** @param {AbortSignal} signal @param {Streams.Foreign} stream */
function addAbortSignal(signal, stream) {
  requireSignal('signal', signal);
  requireStream(stream);
  const method = status.isNodeStream(stream)
    ? 'destroy'
    : Symbol.for('nodejs.webstream.controllerErrorFunction');
  const abort = () => stream[method](new AbortError(signal));
  if (signal.aborted) abort();
  else finished(stream, onAbort(signal, abort));
  return stream;
}

/** Destroys a stream of any kind. @param {Streams.Foreign} stream @param {Streams.Failure} [error] */
function tearDown(stream, error) {
  if (!stream || status.isDestroyed(stream)) return;
  if (!error && (isReadable(stream) || isWritable(stream))) error = new AbortError();
  if (status.isRequest(stream)) stream.abort();
  else if (status.isRequest(stream.req)) stream.req.abort();
  else if (typeof stream.destroy === 'function') {
    // A server's request lets go of its socket first, so that the response can still be sent.
    if (typeof stream.method === 'string' && stream.httpVersion) stream.socket = null;
    stream.destroy(error);
  } else if (typeof stream.close === 'function') stream.close();
  else {
    if (error) process.nextTick(() => stream.emit('error', error));
    process.nextTick(() => stream.emit('close'));
  }
}

/** `Symbol.asyncDispose` @param {Streams.Foreign} stream @returns {Promise<void>} */
function dispose(stream) {
  const isComplete = stream._readableState ? stream.readableEnded : stream.writableFinished;
  const reason = stream.destroyed || isComplete ? undefined : new AbortError();
  stream.destroy(reason);
  return whenFinished(stream).catch((error) => {
    if (error !== reason) throw error;
  });
}

module.exports = { addAbortSignal, dispose, finished, tearDown, whenFinished };
