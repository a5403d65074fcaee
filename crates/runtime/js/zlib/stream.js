'use strict';
// What the classes of `node:zlib` share. Output is made a step at a time, and only while there is room for it.

const { codedError, requireFunction, unsupported } = require('pancake:checks');
const { inherit } = require('../classes.js');
const { Transform } = require('../stream/transform.js');
const { inRange, settingsFor } = require('./settings.js');
const Collector = require('./whole.js');

const JOB = Symbol('job');

/**
 * @typedef {Streams.Duplex & Pick<import('node:stream').Transform, '_transform' | '_flush'> & {
 *   bytesWritten: number, _handle: import('pancake:zlib').Codec | null,
 *   flush(kind: number, done?: Streams.Done): void,
 *   [JOB]: ReturnType<typeof settingsFor> & { whenRead: (() => void) | null } }} Self
 */

/** How much one trip to the thread pool may make. */
const ROOM = 128 << 10;

/** Empty chunks that stand for a flush of each kind, so that it keeps its place among the writes. */
const FLUSHES = Array.from({ length: 6 }, () => Buffer.alloc(0));

/** @this {Self} @param {string} kind @param {import('./settings.js').Options & Streams.Options} [options] */
function ZlibBase(kind, options) {
  const settings = settingsFor(kind, options);
  Transform.call(this, {
    ...options,
    flush: undefined,
    encoding: undefined,
    objectMode: false,
    writableObjectMode: false,
  });
  this[JOB] = { ...settings, whenRead: null };
  this.bytesWritten = 0;
  this._handle = settings.open();
}

/** @param {Self} stream */
function codecOf(stream) {
  if (stream._handle) return stream._handle;
  throw codedError('ERR_INTERNAL_ASSERTION', 'zlib binding closed');
}

/** @param {Self} stream @param {number} flush @param {Streams.Done} done */
function advance(stream, flush, done) {
  const job = stream[JOB];
  const { chunkSize } = job;
  codecOf(stream).start(flush, ROOM, ({ output, used, hasMore, hasLeftover, error }) => {
    let hasRoom = true;
    stream.bytesWritten += used;
    for (let start = 0; start < output.length && !stream.destroyed; start += chunkSize) {
      hasRoom = stream.push(output.subarray(start, start + chunkSize));
    }
    if (error) return void stream.destroy(error);
    if (hasLeftover && !stream.destroyed) stream.push(null);
    if (!hasMore || stream.destroyed) done();
    else if (hasRoom || stream._readableState.reading) advance(stream, flush, done);
    else job.whenRead = () => advance(stream, flush, done);
  });
}

/** @satisfies {ThisType<Self>} */
const members = {
  /** @param {Buffer} chunk @param {string} _ @param {Streams.Done} done */
  _transform(chunk, _, done) {
    const job = this[JOB];
    const asked = chunk.length === 0 ? FLUSHES.indexOf(/** @type {Buffer<ArrayBuffer>} */ (chunk)) : -1;
    const isLast = this.writableEnded && this.writableLength === chunk.length;
    if (this._readableState.ended || this.destroyed) return done();
    codecOf(this).give(chunk);
    advance(this, isLast ? job.finishFlush : asked < 0 ? job.flush : asked, done);
  },
  /** @param {Streams.Done} done */
  _flush(done) {
    if (this._readableState.ended) done();
    else advance(this, this[JOB].finishFlush, done);
  },
  /** `finish` does not wait for the last output to be read. @param {Streams.Done} done */
  _final(done) {
    done();
  },
  /** @param {number} size */
  _read(size) {
    const { whenRead } = this[JOB];
    this[JOB].whenRead = null;
    if (whenRead) whenRead();
    else Transform.prototype._read.call(this, size);
  },
  /** @param {Streams.Failure} error @param {Streams.Done} done */
  _destroy(error, done) {
    this._handle?.close();
    this._handle = null;
    done(error);
  },
  /** @param {number | Streams.Done} [kind] @param {Streams.Done} [callback] */
  flush(kind, callback) {
    if (typeof kind === 'function') [kind, callback] = [undefined, kind];
    const marker = FLUSHES[inRange('kind', kind, 0, 5, this[JOB].fullFlush)];
    if (!this.writableEnded) this.write(marker, callback);
    else if (callback && this.writableFinished) process.nextTick(callback);
    else if (callback) this.once('end', callback);
  },
  /** @param {number} level @param {number} strategy @param {Streams.Done} [callback] */
  params(level, strategy, callback) {
    const { parameters } = this[JOB];
    level = inRange('level', level, -1, 9, parameters[1]);
    if (inRange('strategy', strategy, 0, 4, parameters[3]) !== parameters[3])
      throw unsupported('a change of strategy in params()');
    if (callback !== undefined) requireFunction('callback', callback);
    if (level === parameters[1]) return callback && process.nextTick(callback);
    this.flush(2, () => {
      if (this.destroyed) return;
      codecOf(this).setLevel((parameters[1] = level));
      callback?.();
    });
  },
  reset() {
    codecOf(this).close();
    this._handle = this[JOB].open();
  },
  /** @param {Streams.Done} [callback] */
  close(callback) {
    if (callback) require('../stream/finished.js').finished(this, callback);
    this.destroy();
  },
  /** How `tar` compresses synchronously. @param {Buffer} chunk @param {number} flush */
  _processChunk(chunk, flush) {
    codecOf(this).give(chunk);
    return new Collector(this[JOB].maxOutputLength).drain(codecOf(this), flush);
  },
  /** @returns {boolean} */
  get _closed() {
    return !this._handle;
  },
};

inherit(ZlibBase, Transform, members);

/** @param {string} kind */
function classFor(kind) {
  /** @this {Self} @param {Streams.Options & import('./settings.js').Options} [options] @returns {Self | void} */
  function Class(options) {
    if (!(this instanceof Class)) return Reflect.construct(Class, [options]);
    ZlibBase.call(this, kind, options);
  }
  inherit(Object.defineProperty(Class, 'name', { value: kind }), ZlibBase, {});
  return Class;
}

module.exports = { classFor };
