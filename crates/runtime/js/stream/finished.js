'use strict';
// Waiting for any stream to be done, and ending one early.

const { addAbortListener } = require('node:events');
const { invalidType, requireFunction } = require('pancake:checks');
const { AbortError, streamError } = require('./base.js');
const status = require('./status.js');

const { errorOf, hasEnded, hasFinished, hasReadSide, hasWriteSide, isReadable, isWritable } = status;

/** @typedef {{ readable?: boolean, writable?: boolean, error?: boolean, signal?: AbortSignal, cleanup?: boolean }} Options */

/** @param {string} name @param {AbortSignal | undefined} signal */
function requireSignal(name, signal) {
  if (typeof signal !== 'object' || !signal || !('aborted' in signal)) {
    throw invalidType(name, 'an instance of AbortSignal', signal);
  }
}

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
  const reads = options.readable ?? hasReadSide(stream);
  const writes = options.writable ?? hasWriteSide(stream);
  // A stream that will close by itself is not done until it has let go of its resources.
  let awaitsClose = side
    ? !!(side.autoDestroy && side.emitClose && side.closed === false)
    : typeof stream.writeHead === 'function' && !stream.closed;
  awaitsClose &&= reads === hasReadSide(stream) && writes === hasWriteSide(stream);
  let isRead = hasEnded(stream, true);
  let isWritten = hasFinished(stream, true);

  /** @param {boolean} isOtherOpen @param {boolean} isOtherAwaited */
  function sideDone(isOtherOpen, isOtherAwaited) {
    if (stream.destroyed) awaitsClose = false;
    if (!isOtherAwaited && !(awaitsClose && !isOtherOpen)) report();
  }
  function onFinish() {
    isWritten = true;
    sideDone(stream.readable && !reads, reads && !isRead);
  }
  function onEnd() {
    isRead = true;
    sideDone(stream.writable && !writes, writes && !isWritten);
  }
  function onClose() {
    const error = errorOf(stream);
    if (error && error !== true) return report(error);
    const isCutShort =
      (reads && !isRead && hasReadSide(stream) && !!stream.pause && !hasEnded(stream, true)) ||
      (writes && !isWritten && !hasFinished(stream, true));
    return isCutShort ? report(streamError('ERR_STREAM_PREMATURE_CLOSE')) : report();
  }

  /** @type {[string, Streams.Done][]} */
  const listeners = [
    ['end', onEnd],
    ['finish', onFinish],
    ['close', onClose],
  ];
  if (options.error !== false) listeners.push(['error', report]);
  if (!awaitsClose && typeof stream.aborted === 'boolean') listeners.push(['aborted', onClose]);
  if (!awaitsClose && status.isRequest(stream)) listeners.push(['abort', onClose]);
  if (writes && !output && !stream.setHeader) {
    const onOldEnd = () => stream.writable || onFinish();
    listeners.unshift(['end', onOldEnd], ['close', onOldEnd]);
  }
  for (const [event, listener] of listeners) stream.on(event, listener);

  if (side ? input?.closed || output?.closed : stream.closed === true) process.nextTick(onClose);
  else if (input?.errorEmitted || output?.errorEmitted) {
    if (!awaitsClose) process.nextTick(onClose);
  } else if (
    (!reads &&
      (!awaitsClose || isReadable(stream)) &&
      (isWritten || isWritable(stream) === false) &&
      !output?.pendingcb) ||
    (!writes && (!awaitsClose || isWritable(stream)) && (isRead || isReadable(stream) === false)) ||
    (input && stream.req && stream.aborted)
  ) {
    process.nextTick(onClose);
  }
  return () => listeners.forEach(([event, listener]) => stream.removeListener(event, listener));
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
  if (signal !== undefined) requireSignal('options.signal', signal);
  requireStream(stream);
  /** @type {Disposable | undefined} */
  let subscription;
  /** @param {[Streams.Failure?]} outcome */
  function report(...outcome) {
    const done = waiting;
    waiting = null;
    subscription?.[Symbol.dispose]();
    done?.apply(stream, outcome);
  }
  const unwatch = status.isNodeStream(stream) ? watch(stream, options, report) : watchWeb(stream, report);
  function abort() {
    unwatch();
    report(new AbortError(signal));
  }
  if (signal?.aborted) process.nextTick(abort);
  else if (signal) subscription = addAbortListener(signal, abort);
  return () => {
    waiting = null;
    subscription?.[Symbol.dispose]();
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
  else {
    const subscription = addAbortListener(signal, abort);
    finished(stream, () => subscription[Symbol.dispose]());
  }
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

module.exports = { addAbortSignal, dispose, finished, requireSignal, tearDown, whenFinished };
