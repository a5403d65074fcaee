'use strict';
// What every kind of stream shares: the `Stream` class, options, and life from `_construct` to `close`.
//
// A duplex has two sides, and each carries a copy of the lifecycle flags, because packages read them
// from either. A stream with one side uses it in both roles below.

const EventEmitter = require('node:events');
const { codedError, codedTypeError, invalidType, invalidValue, requireInteger } = require('pancake:checks');

const MESSAGES = {
  ERR_MULTIPLE_CALLBACK: 'Callback called multiple times',
  ERR_METHOD_NOT_IMPLEMENTED: 'The %s method is not implemented',
  ERR_STREAM_ALREADY_FINISHED: 'Cannot call %s after a stream was finished',
  ERR_STREAM_CANNOT_PIPE: 'Cannot pipe, not readable',
  ERR_STREAM_DESTROYED: 'Cannot call %s after a stream was destroyed',
  ERR_STREAM_PREMATURE_CLOSE: 'Premature close',
  ERR_STREAM_PUSH_AFTER_EOF: 'stream.push() after EOF',
  ERR_STREAM_UNABLE_TO_PIPE: 'Cannot pipe to a closed or destroyed stream',
  ERR_STREAM_UNSHIFT_AFTER_END_EVENT: 'stream.unshift() after end event',
  ERR_STREAM_WRITE_AFTER_END: 'write after end',
};

/** @param {keyof typeof MESSAGES} code */
const streamError = (code, subject = '') => codedError(code, MESSAGES[code].replace('%s', subject));

class AbortError extends Error {
  code = 'ABORT_ERR';
  name = 'AbortError';

  /** @param {AbortSignal} [signal] */
  constructor(signal) {
    super('The operation was aborted', signal && { cause: signal.reason });
  }
}

/**
 * Completes a class that old code can call without `new`. Its methods are enumerable, for mixins.
 * @param {Function} child @param {Function} parent @param {object} members
 */
function inherit(child, parent, members) {
  Object.setPrototypeOf(child, parent);
  Object.setPrototypeOf(child.prototype, parent.prototype);
  const descriptors = Object.getOwnPropertyDescriptors(members);
  for (const name in descriptors) if (descriptors[name].get) descriptors[name].enumerable = false;
  Object.defineProperties(child.prototype, descriptors);
}

/** @this {EventEmitter} @param {object} [options] */
function Stream(options) {
  EventEmitter.call(this, options);
}

inherit(Stream, EventEmitter, {
  /** @param {Streams.Foreign} target @param {{ end?: boolean }} [options] */
  pipe(target, options) {
    return require('./legacy.js').pipe(this, target, options);
  },
});

const defaultMarks = { bytes: 65536, objects: 16 };

/** @param {boolean} objectMode */
const getDefaultHighWaterMark = (objectMode) => (objectMode ? defaultMarks.objects : defaultMarks.bytes);

/** @param {boolean} objectMode @param {number} value */
function setDefaultHighWaterMark(objectMode, value) {
  defaultMarks[objectMode ? 'objects' : 'bytes'] = requireInteger('value', value, 0);
}

/** @param {string} encoding */
function requireEncoding(encoding) {
  if (Buffer.isEncoding(encoding)) return encoding;
  throw codedTypeError('ERR_UNKNOWN_ENCODING', `Unknown encoding: ${encoding}`);
}

/**
 * Applies the options that both sides take.
 * @param {Streams.ReadSide | Streams.WriteSide} side @param {Streams.Options} options
 * @param {'readable' | 'writable'} [half] Which half of a duplex it is.
 */
function configure(side, options, half) {
  side.objectMode = !!(options.objectMode || (half && options[`${half}ObjectMode`]));
  const mark = options.highWaterMark ?? (half && options[`${half}HighWaterMark`]);
  if (mark === undefined || mark === null) side.highWaterMark = getDefaultHighWaterMark(side.objectMode);
  else if (Number.isInteger(mark) && mark >= 0) side.highWaterMark = mark;
  else throw invalidValue(`options.${half ? `${half}H` : 'h'}ighWaterMark`, 'is invalid', mark);
  if (options.emitClose === false) side.emitClose = false;
  if (options.autoDestroy === false) side.autoDestroy = false;
  if (options.defaultEncoding) side.defaultEncoding = requireEncoding(options.defaultEncoding);
}

/** The bytes of a chunk that is no string, or the error for it. @param {unknown} chunk */
function bytesOf(chunk) {
  if (ArrayBuffer.isView(chunk)) return Buffer.from(chunk.buffer, chunk.byteOffset, chunk.byteLength);
  return invalidType('chunk', 'of type string or an instance of Buffer, TypedArray, or DataView', chunk);
}

/** @param {Streams.Own} stream */
const oneSide = (stream) => /** @type {Streams.ReadSide} */ (stream._readableState ?? stream._writableState);

/** The last step of each constructor. @param {Streams.Own} stream @param {Streams.Options} [options] */
function begin(stream, options) {
  EventEmitter.call(stream, options);
  if (options) {
    if (typeof options.destroy === 'function') stream._destroy = options.destroy;
    if (typeof options.construct === 'function') stream._construct = options.construct;
    if (options.signal) require('./finished.js').addAbortSignal(options.signal, stream);
  }
  if (typeof stream._construct !== 'function') return;
  const side = oneSide(stream);
  side.constructed = (stream._writableState ?? side).constructed = false;
  process.nextTick(construct, stream);
}

/** @param {Streams.Own} stream */
function construct(stream) {
  const side = oneSide(stream);
  /** @type {Streams.Done} */
  const settle = (error) => {
    if (side.constructed) return fail(stream, error ?? streamError('ERR_MULTIPLE_CALLBACK'));
    side.constructed = (stream._writableState ?? side).constructed = true;
    if (side.destroyed) side.lateDestroy?.(error);
    else if (error) fail(stream, error, true);
    else {
      if (stream._readableState?.needReadable) stream._readableState.planRefill();
      stream._writableState?.start();
    }
  };
  try {
    stream._construct?.((error) => process.nextTick(settle, error));
  } catch (error) {
    process.nextTick(settle, error);
  }
}

/** Keeps the first error. @param {Streams.Own} stream @param {Streams.Failure} error */
function noteError(stream, error) {
  if (!error) return;
  if (stream._readableState) stream._readableState.errored ||= error;
  if (stream._writableState) stream._writableState.errored ||= error;
}

/** @param {Streams.Own} stream @param {Streams.Failure} error */
function announceError(stream, error) {
  const side = oneSide(stream);
  const other = stream._writableState ?? side;
  if (side.errorEmitted || other.errorEmitted) return;
  side.errorEmitted = other.errorEmitted = true;
  stream.emit('error', error);
}

/** @param {Streams.Own} stream @param {Streams.Failure} error */
function announceClose(stream, error) {
  if (error) announceError(stream, error);
  const side = oneSide(stream);
  const other = stream._writableState ?? side;
  side.closeEmitted = other.closeEmitted = true;
  if (side.emitClose || other.emitClose) stream.emit('close');
}

/** @param {Streams.Own} stream @param {Streams.Failure} reason @param {Streams.Done} [callback] */
function release(stream, reason, callback) {
  let isReleased = false;
  /** @type {Streams.Done} */
  const done = (error) => {
    if (isReleased) return;
    isReleased = true;
    if (error) noteError(stream, error);
    const side = oneSide(stream);
    side.closed = (stream._writableState ?? side).closed = true;
    if (typeof callback === 'function') callback(error);
    process.nextTick(announceClose, stream, error);
  };
  try {
    stream._destroy(reason || null, done);
  } catch (error) {
    done(/** @type {Error} */ (error));
  }
}

/** One error that stands for two. @param {Streams.Failure} later @param {Streams.Failure} first */
function bothErrors(later, first) {
  if (!later || !first || later === first) return later || first;
  return Object.assign(new AggregateError([first, later], first.message), { code: first.code });
}

/** @this {Streams.Own} @param {Streams.Failure} [error] @param {Streams.Done} [callback] */
function destroy(error, callback) {
  const side = oneSide(this);
  const other = this._writableState ?? side;
  if (side.destroyed || other.destroyed) {
    if (typeof callback === 'function') callback();
    return this;
  }
  this._writableState?.planRefusal();
  if (error) noteError(this, error);
  side.destroyed = other.destroyed = true;
  if (side.constructed) release(this, error, callback);
  else side.lateDestroy = (failure) => release(this, bothErrors(failure, error), callback);
  return this;
}

/**
 * Reports an error as the stream's options ask.
 * @param {Streams.Own} stream @param {unknown} thrown @param {boolean} [defer]
 */
function fail(stream, thrown, defer) {
  const error = /** @type {Error} */ (thrown);
  const side = oneSide(stream);
  const other = stream._writableState ?? side;
  if (side.destroyed || other.destroyed) return;
  if (side.autoDestroy || other.autoDestroy) return void stream.destroy(error);
  if (!error) return;
  noteError(stream, error);
  if (defer) process.nextTick(announceError, stream, error);
  else announceError(stream, error);
}

/** The members that `Readable` and `Writable` both have. @satisfies {ThisType<Streams.Own>} */
const lifecycle = {
  destroy,
  /** @param {Streams.Failure} error @param {Streams.Done} done */
  _destroy(error, done) {
    done(error);
  },
  /** Makes a destroyed stream usable again, as a socket is when it reconnects. */
  _undestroy() {
    const fresh = { constructed: true, closed: false, closeEmitted: false, destroyed: false };
    const { _readableState: input, _writableState: output } = this;
    for (const side of [input, output]) {
      if (side) Object.assign(side, fresh, { errored: null, errorEmitted: false });
    }
    if (input) {
      input.reading = false;
      input.ended = input.endEmitted = input.readable === false;
    }
    if (output) {
      output.finalCalled = output.prefinished = false;
      output.ended = output.ending = output.finished = output.writable === false;
    }
  },
  /** @param {Error} error */
  [EventEmitter.captureRejectionSymbol](error) {
    this.destroy(error);
  },
  [Symbol.asyncDispose]() {
    return require('./finished.js').dispose(this);
  },
  /** @returns {boolean} */
  get destroyed() {
    const side = oneSide(this);
    return !!side?.destroyed && (this._writableState ?? side).destroyed;
  },
  set destroyed(value) {
    const side = oneSide(this);
    if (side) side.destroyed = (this._writableState ?? side).destroyed = value;
  },
  /** @returns {boolean} */
  get closed() {
    return !!oneSide(this)?.closed;
  },
  /** @returns {Streams.Failure} */
  get errored() {
    return oneSide(this)?.errored ?? null;
  },
};

/**
 * Adds getters that show fields of a side.
 * @param {object} prototype @param {'_readableState' | '_writableState'} side
 * @param {Record<string, string>} fields By the name of each getter.
 */
function expose(prototype, side, fields) {
  for (const [name, field] of Object.entries(fields)) {
    /** @this {Record<string, Record<string, unknown> | undefined>} */
    const get = function () {
      return this[side]?.[field];
    };
    Object.defineProperty(prototype, name, { get, configurable: true });
  }
}

module.exports = {
  AbortError,
  Stream,
  begin,
  bothErrors,
  bytesOf,
  configure,
  defaultMarks,
  expose,
  fail,
  getDefaultHighWaterMark,
  inherit,
  lifecycle,
  noteError,
  requireEncoding,
  setDefaultHighWaterMark,
  streamError,
};
