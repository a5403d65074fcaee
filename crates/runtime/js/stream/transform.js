'use strict';
// `Transform` and `PassThrough`. A write is not answered while the output is full.

const { inherit } = require('../classes.js');
const { streamError } = require('./base.js');
const Duplex = require('./duplex.js');

const HELD = Symbol('held write');

/**
 * @typedef {Streams.Duplex & Pick<import('node:stream').Transform, '_transform' | '_flush'>
 *   & { [HELD]: Streams.Done | null }} Self
 */

/** @this {Self} @param {Streams.Options} [options] @returns {Self | void} */
function Transform(options) {
  if (!(this instanceof Transform)) return Reflect.construct(Transform, [options]);
  if (options && (options.highWaterMark ?? options.readableHighWaterMark) === 0) {
    // With no room for output, input is not queued either unless that is asked for.
    const { writableHighWaterMark = 0 } = options;
    options = { ...options, highWaterMark: undefined, readableHighWaterMark: 0, writableHighWaterMark };
  }
  Duplex.call(this, options);
  this._readableState.sync = false;
  this[HELD] = null;
  if (typeof options?.transform === 'function') this._transform = options.transform;
  if (typeof options?.flush === 'function') this._flush = options.flush;
  this.on('prefinish', endAfterOwnFinal);
}

/** @this {Self} @param {Streams.Done} [done] */
function endOutput(done) {
  /** @type {import('node:stream').TransformCallback} */
  const flushed = (error, last) => {
    if (error) return done ? done(error) : void this.destroy(error);
    if (last !== undefined && last !== null) this.push(last);
    this.push(null);
    done?.();
  };
  if (typeof this._flush === 'function' && !this.destroyed) this._flush(flushed);
  else flushed();
}

/** @this {Self} */
function endAfterOwnFinal() {
  if (this._final !== endOutput) endOutput.call(this);
}

/** @satisfies {ThisType<Self>} */
const members = {
  _final: endOutput,
  _transform() {
    throw streamError('ERR_METHOD_NOT_IMPLEMENTED', '_transform()');
  },
  /** @param {Streams.Chunk} chunk @param {BufferEncoding} encoding @param {Streams.Done} done */
  _write(chunk, encoding, done) {
    const output = this._readableState;
    const before = output.length;
    this._transform(chunk, encoding, (error, result) => {
      if (error) return done(error);
      if (result !== undefined && result !== null) this.push(result);
      const hasRoom = output.length === before || output.length < output.highWaterMark;
      if (output.ended) process.nextTick(done);
      else if (hasRoom || this._writableState.ended) done();
      else this[HELD] = done;
    });
  },
  _read() {
    const done = this[HELD];
    this[HELD] = null;
    done?.();
  },
};

inherit(Transform, Duplex, members);

/** @this {Self} @param {Streams.Options} [options] @returns {Self | void} */
function PassThrough(options) {
  if (!(this instanceof PassThrough)) return Reflect.construct(PassThrough, [options]);
  Transform.call(this, options);
}

inherit(PassThrough, Transform, {
  /** @type {Self['_transform']} */
  _transform(chunk, _, done) {
    done(null, chunk);
  },
});

module.exports = /** @type {Pick<typeof import('node:stream'), 'Transform' | 'PassThrough'>} */ (
  /** @type {unknown} */ ({ Transform, PassThrough })
);
