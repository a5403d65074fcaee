'use strict';
// A stream's life, from `_construct` through errors to `close`.
//
// A duplex has two sides, and each carries a copy of the lifecycle flags, because packages read them
// from either. A stream with one side uses it in both roles below.

const EventEmitter = require('node:events');
const { streamError } = require('./base.js');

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
    const { _readableState: input, _writableState: output } = this;
    return input ? input.destroyed && (!output || output.destroyed) : !!output?.destroyed;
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

module.exports = { begin, bothErrors, fail, lifecycle, noteError };
