'use strict';
// `Writable`: the public face of a `WriteSide`.

const { inherit } = require('../classes.js');
const { Stream, requireEncoding, streamError } = require('./base.js');
const { begin, fail, lifecycle } = require('./lifecycle.js');
const WriteSide = require('./write_side.js');

/** @this {Streams.Writable} @param {Streams.Options} [options] @returns {Streams.Writable | void} */
function Writable(options) {
  if (!(this instanceof Writable)) return Reflect.construct(Writable, [options]);
  this._writableState = new WriteSide(options, this);
  begin(this, options);
}

/** @satisfies {ThisType<Streams.Writable>} */
const members = {
  /** @param {Streams.Chunk} chunk @param {BufferEncoding | Streams.Done} [encoding] @param {Streams.Done} [callback] */
  write(chunk, encoding, callback) {
    if (typeof encoding === 'function') return this._writableState.write(chunk, null, encoding) === true;
    return this._writableState.write(chunk, encoding, callback) === true;
  },
  /** @param {Streams.Chunk} [chunk] @param {BufferEncoding | Streams.Done} [encoding] @param {Streams.Done} [callback] */
  end(chunk, encoding, callback) {
    if (typeof chunk === 'function') this._writableState.end(null, undefined, chunk);
    else if (typeof encoding === 'function') this._writableState.end(chunk, null, encoding);
    else this._writableState.end(chunk, encoding, callback);
    return this;
  },
  cork() {
    this._writableState.corked++;
  },
  uncork() {
    const side = this._writableState;
    if (side.corked === 0) return;
    side.corked--;
    if (!side.writing) side.flush();
  },
  /** @param {string} encoding */
  setDefaultEncoding(encoding) {
    const name = typeof encoding === 'string' ? encoding.toLowerCase() : encoding;
    this._writableState.defaultEncoding = requireEncoding(name);
    return this;
  },
  /** @param {Streams.Chunk} chunk @param {BufferEncoding} encoding @param {Streams.Done} done */
  _write(chunk, encoding, done) {
    if (!this._writev) throw streamError('ERR_METHOD_NOT_IMPLEMENTED', '_write()');
    this._writev([{ chunk, encoding }], done);
  },
  _writev: null,
  pipe() {
    fail(this, streamError('ERR_STREAM_CANNOT_PIPE'));
  },
  /** @returns {boolean} */
  get writable() {
    const side = this._writableState;
    return (
      !!side && side.writable !== false && !side.destroyed && !side.errored && !side.ending && !side.ended
    );
  },
  set writable(value) {
    if (this._writableState) this._writableState.writable = !!value;
  },
  get writableBuffer() {
    return this._writableState?.getBuffer();
  },
  get writableNeedDrain() {
    const side = this._writableState;
    return !!side && side.needDrain && !side.destroyed && !side.ending;
  },
  get writableCorked() {
    return this._writableState?.corked;
  },
  get writableEnded() {
    return this._writableState?.ending;
  },
  get writableFinished() {
    return this._writableState?.finished;
  },
  get writableHighWaterMark() {
    return this._writableState?.highWaterMark;
  },
  get writableLength() {
    return this._writableState?.length;
  },
  get writableObjectMode() {
    return this._writableState?.objectMode;
  },
  get writableAborted() {
    const side = this._writableState;
    return side.writable !== false && (side.destroyed || !!side.errored) && !side.finished;
  },
};

inherit(Writable, Stream, lifecycle);
inherit(Writable, Stream, members);

// A `Duplex` inherits from `Readable` alone, and is a `Writable` too.
Object.defineProperty(Writable, Symbol.hasInstance, {
  /** @this {Function} @param {Streams.Foreign} value */
  value(value) {
    if (Function.prototype[Symbol.hasInstance].call(this, value)) return true;
    return this === Writable && value?._writableState instanceof WriteSide;
  },
});

Object.assign(Writable, {
  WritableState: WriteSide,
  /** @param {Streams.Foreign} stream @param {Streams.Foreign} [options] */
  fromWeb: (stream, options) => require('../web/adapters.js').writableFromWeb(stream, options),
  /** @param {Streams.Foreign} stream */
  toWeb: (stream) => require('../web/adapters.js').writableToWeb(stream),
});

module.exports = /** @type {typeof import('node:stream').Writable} */ (/** @type {unknown} */ (Writable));
