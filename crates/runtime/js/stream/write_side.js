'use strict';
// `_writableState`: hands chunks to `_write` one at a time, and queues the rest.
//
// A writer's callback never runs inside its own `write` call, which `sync` marks.

const { configure, defaultMarks, nullChunk, requireEncoding, streamError, toBuffer } = require('./base.js');
const { fail, noteError } = require('./lifecycle.js');

/** @typedef {{ chunk: Streams.Chunk, encoding: BufferEncoding, callback: Streams.Done }} Queued */
/** Writes that finished at once and have the same callback share a tick. @typedef {{ callback: Streams.Done, count: number }} Batch */

/** The callback of a write that was given none. */
function ignore() {}

const AS_BYTES = /** @type {BufferEncoding} */ ('buffer');

class WriteSide {
  objectMode = false;
  highWaterMark = defaultMarks.bytes;
  decodeStrings = true;
  /** @type {BufferEncoding} */
  defaultEncoding = 'utf8';
  /** Of the queue and the write in progress. */
  length = 0;
  /** Writes before `bufferedIndex` have been started. @type {Queued[]} */
  buffered = [];
  bufferedIndex = 0;
  corked = 0;
  writing = false;
  sync = true;
  needDrain = false;
  /** The callbacks owed to writers, and `_final`. */
  pendingcb = 0;
  ending = false;
  ended = false;
  finalCalled = false;
  prefinished = false;
  finished = false;
  constructed = true;
  destroyed = false;
  closed = false;
  closeEmitted = false;
  errorEmitted = false;
  /** @type {Streams.Failure} */
  errored = null;
  emitClose = true;
  autoDestroy = true;
  /** False once the stream is declared unwritable. @type {boolean | undefined} */
  writable = undefined;
  /** A `destroy` that waits for `_construct`. @type {Streams.Done | null} */
  lateDestroy = null;
  writelen = 0;
  /** @type {Streams.Done | null} */
  writecb = null;

  #stream;
  #isFlushing = false;
  /** @type {Batch | null} */
  #batch = null;
  /** Those given to `end`. @type {Streams.Done[] | null} */
  #endCallbacks = null;

  /** @param {Streams.Options | undefined} options @param {Streams.Writable} stream @param {boolean} [isHalf] */
  constructor(options, stream, isHalf) {
    this.#stream = stream;
    if (!options) return;
    configure(this, options, isHalf ? 'writable' : undefined);
    if (options.decodeStrings === false) this.decodeStrings = false;
    if (typeof options.write === 'function') stream._write = options.write;
    if (typeof options.writev === 'function') stream._writev = options.writev;
    if (typeof options.final === 'function') stream._final = options.final;
  }

  getBuffer() {
    return this.buffered.slice(this.bufferedIndex);
  }

  get bufferedRequestCount() {
    return this.buffered.length - this.bufferedIndex;
  }

  /**
   * Whether there is room for more, or why the chunk was refused.
   * @param {Streams.Chunk} chunk @param {BufferEncoding | null | undefined} encoding @param {Streams.Done} [callback]
   */
  write(chunk, encoding, callback) {
    if (chunk === null) throw nullChunk();
    if (typeof callback !== 'function') callback = ignore;
    if (!this.objectMode) {
      if (!encoding) encoding = this.defaultEncoding;
      else if (encoding !== AS_BYTES) requireEncoding(encoding);
      if (typeof chunk !== 'string') {
        if (!(chunk instanceof Buffer) && (chunk = toBuffer(chunk)) instanceof Error) throw chunk;
        encoding = AS_BYTES;
      } else if (this.decodeStrings) {
        chunk = Buffer.from(chunk, encoding);
        encoding = AS_BYTES;
      }
    }
    if (this.ending || this.destroyed) {
      const error = streamError(this.ending ? 'ERR_STREAM_WRITE_AFTER_END' : 'ERR_STREAM_DESTROYED', 'write');
      process.nextTick(callback, error);
      fail(this.#stream, error, true);
      return error;
    }
    const size = this.objectMode ? 1 : chunk.length;
    const as = /** @type {BufferEncoding} */ (encoding);
    this.pendingcb++;
    this.length += size;
    if (this.writing || this.corked > 0 || this.errored || !this.constructed) {
      this.buffered.push({ chunk, encoding: as, callback });
    } else {
      // `#expect`, without the call that every chunk would pay for.
      this.writelen = size;
      this.writecb = callback;
      this.writing = this.sync = true;
      this.#stream._write(chunk, as, this.onwrite);
      this.sync = false;
    }
    if (this.length < this.highWaterMark || this.length === 0) return !this.errored && !this.destroyed;
    this.needDrain = true;
    return false;
  }

  /** @param {number} size @param {Streams.Done} callback */
  #expect(size, callback) {
    this.writelen = size;
    this.writecb = callback;
    this.writing = this.sync = true;
  }

  /** The callback of every `_write`. @type {Streams.Done} */
  onwrite = (error) => {
    const { writecb: callback, sync } = this;
    if (callback === null) return fail(this.#stream, streamError('ERR_MULTIPLE_CALLBACK'));
    this.writing = false;
    this.writecb = null;
    this.length -= this.writelen;
    this.writelen = 0;
    if (error) {
      noteError(this.#stream, error);
      if (sync) process.nextTick(() => this.#reportFailure(error, callback));
      else this.#reportFailure(error, callback);
      return;
    }
    if (this.buffered.length > 0) this.flush();
    if (!sync) return this.#reportSuccess(callback, 1);
    if (this.#batch?.callback === callback) this.#batch.count++;
    else if (
      callback !== ignore ||
      (this.needDrain && this.length === 0) ||
      this.destroyed ||
      this.objectMode
    )
      this.#defer(callback);
    else {
      this.pendingcb--;
      if (this.ending) this.#tryToFinish(true);
    }
  };

  /** @param {Streams.Done} callback */
  #defer(callback) {
    this.#batch = { callback, count: 1 };
    process.nextTick(WriteSide.#reportBatch, this, this.#batch);
  }

  /** @param {WriteSide} side @param {Batch} batch */
  static #reportBatch(side, batch) {
    side.#batch = null;
    side.#reportSuccess(batch.callback, batch.count);
  }

  /** @param {Streams.Done} callback @param {number} count */
  #reportSuccess(callback, count) {
    if (this.needDrain && this.length === 0 && !this.ending && !this.destroyed) {
      this.needDrain = false;
      this.#stream.emit('drain');
    }
    if (callback === ignore) this.pendingcb -= count;
    else {
      for (; count > 0; count--) {
        this.pendingcb--;
        callback(null);
      }
    }
    if (this.destroyed) this.#refuseQueue();
    if (this.ending) this.#tryToFinish(true);
  }

  /** @param {Error} error @param {Streams.Done} callback */
  #reportFailure(error, callback) {
    this.pendingcb--;
    callback(error);
    this.#refuseQueue();
    fail(this.#stream, error);
  }

  /** Called as the stream is destroyed. */
  planRefusal() {
    if (this.buffered.length > 0 || this.#endCallbacks) process.nextTick(() => this.#refuseQueue());
  }

  #refuseQueue() {
    if (this.writing) return;
    for (const { chunk, callback } of this.#takeQueue()) {
      this.length -= this.objectMode ? 1 : chunk.length;
      callback(this.errored ?? streamError('ERR_STREAM_DESTROYED', 'write'));
    }
    if (this.#endCallbacks) this.#answerEnd(this.errored ?? streamError('ERR_STREAM_DESTROYED', 'end'));
  }

  #takeQueue() {
    const queue = this.bufferedIndex > 0 ? this.getBuffer() : this.buffered;
    this.buffered = [];
    this.bufferedIndex = 0;
    return queue;
  }

  /** Starts what is queued. */
  flush() {
    if (this.buffered.length === 0 || this.corked > 0 || this.#isFlushing) return;
    if (this.destroyed || !this.constructed) return;
    const stream = this.#stream;
    this.#isFlushing = true;
    if (stream._writev && this.bufferedRequestCount > 1) {
      const queue = this.#takeQueue();
      const allBuffers = queue.every(({ encoding }) => encoding === AS_BYTES);
      const isHeard = queue.some(({ callback }) => callback !== ignore);
      this.pendingcb -= queue.length - 1;
      this.#expect(this.length, isHeard ? (error) => queue.forEach((it) => it.callback(error)) : ignore);
      stream._writev(Object.assign(queue.slice(), { allBuffers }), this.onwrite);
      this.sync = false;
    } else {
      do {
        const { chunk, encoding, callback } = this.buffered[this.bufferedIndex];
        delete this.buffered[this.bufferedIndex++];
        this.#expect(this.objectMode ? 1 : chunk.length, callback);
        if (this.destroyed) this.onwrite(streamError('ERR_STREAM_DESTROYED', 'write'));
        else stream._write(chunk, encoding, this.onwrite);
        this.sync = false;
      } while (!this.writing && this.bufferedIndex < this.buffered.length);
      if (this.bufferedIndex * 2 >= this.buffered.length) this.buffered = this.#takeQueue();
    }
    this.#isFlushing = false;
  }

  /** Called once `_construct` has succeeded. */
  start() {
    if (!this.writing) this.flush();
    if (this.ending) this.#tryToFinish(false);
  }

  /** @param {Streams.Chunk} chunk @param {BufferEncoding | null | undefined} encoding @param {Streams.Done} [callback] */
  end(chunk, encoding, callback) {
    const outcome = chunk === null || chunk === undefined || this.write(chunk, encoding);
    let error = typeof outcome === 'boolean' ? null : outcome;
    if (this.corked > 0) {
      this.corked = 1;
      this.#stream.uncork();
    }
    if (!error && !this.ending && !this.errored && !this.destroyed) {
      this.ending = true;
      this.#tryToFinish(true);
      this.ended = true;
    } else if (!error && typeof callback === 'function' && (this.finished || this.destroyed)) {
      error = streamError(this.finished ? 'ERR_STREAM_ALREADY_FINISHED' : 'ERR_STREAM_DESTROYED', 'end');
    }
    if (typeof callback !== 'function') return;
    if (error || this.errored || this.finished) process.nextTick(callback, error ?? this.errored);
    else (this.#endCallbacks ??= []).push(callback);
  }

  /** @param {Streams.Failure} error */
  #answerEnd(error) {
    const callbacks = this.#endCallbacks;
    this.#endCallbacks = null;
    callbacks?.forEach((callback) => callback(error));
  }

  #isSpent() {
    if (!this.ending || !this.constructed || this.finished || this.writing || this.length > 0) return false;
    return !(
      this.destroyed ||
      this.errored ||
      this.errorEmitted ||
      this.closeEmitted ||
      this.buffered.length
    );
  }

  /** @param {boolean} defer */
  #tryToFinish(defer) {
    if (!this.#isSpent()) return;
    if (!this.prefinished && !this.finalCalled) {
      this.finalCalled = true;
      if (typeof this.#stream._final === 'function') this.#callFinal();
      else this.#announcePrefinish();
    }
    if (this.pendingcb > 0 || !(defer || this.#isSpent())) return;
    this.pendingcb++;
    if (!defer) return this.#announceFinish();
    process.nextTick(() => (this.#isSpent() ? this.#announceFinish() : this.pendingcb--));
  }

  #callFinal() {
    /** @type {Streams.Done} */
    const done = (error) => {
      if (this.prefinished) return fail(this.#stream, error ?? streamError('ERR_MULTIPLE_CALLBACK'));
      this.pendingcb--;
      if (error) {
        this.#answerEnd(error);
        fail(this.#stream, error, this.sync);
      } else if (this.#isSpent()) {
        this.#announcePrefinish();
        this.pendingcb++;
        process.nextTick(() => this.#announceFinish());
      }
    };
    this.sync = true;
    this.pendingcb++;
    try {
      this.#stream._final(done);
    } catch (error) {
      done(/** @type {Error} */ (error));
    }
    this.sync = false;
  }

  #announcePrefinish() {
    this.prefinished = true;
    this.#stream.emit('prefinish');
  }

  #announceFinish() {
    const stream = this.#stream;
    this.pendingcb--;
    this.finished = true;
    this.#answerEnd(null);
    stream.emit('finish');
    const input = stream._readableState;
    if (!this.autoDestroy) return;
    if (!input || (input.autoDestroy && (input.endEmitted || input.readable === false))) stream.destroy();
  }
}

module.exports = WriteSide;
