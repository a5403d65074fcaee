'use strict';
// `Readable`: the public face of a `ReadSide`.

const { Stream, streamError } = require('./base.js');
const ReadSide = require('./read_side.js');

const { on, removeListener, removeAllListeners } = require('node:events').prototype;
const { inherit } = require('../classes.js');
const { begin, lifecycle } = require('./lifecycle.js');

/** @this {Streams.Readable} @param {Streams.Options} [options] @returns {Streams.Readable | void} */
function Readable(options) {
  if (!(this instanceof Readable)) return Reflect.construct(Readable, [options]);
  this._readableState = new ReadSide(options, this);
  if (typeof options?.read === 'function') this._read = options.read;
  begin(this, options);
}

/** Chooses the mode again once `readable` listeners have gone. @param {Streams.Readable} stream */
function reviewMode(stream) {
  const side = stream._readableState;
  side.readableListening = stream.listenerCount('readable') > 0;
  if (side.resumeScheduled && side.paused === false) side.flowing = true;
  else if (stream.listenerCount('data') > 0) stream.resume();
  else if (!side.readableListening) side.flowing = null;
}

/** @param {Streams.Readable} stream */
const prime = (stream) => stream.read(0);

/** @typedef {(...args: unknown[]) => void} Listener */

/** @satisfies {ThisType<Streams.Readable>} */
const members = {
  /** @param {Streams.Chunk} chunk @param {BufferEncoding} [encoding] */
  push(chunk, encoding) {
    return this._readableState.append(chunk, encoding);
  },
  /** @param {Streams.Chunk} chunk @param {BufferEncoding} [encoding] */
  unshift(chunk, encoding) {
    return this._readableState.prepend(chunk, encoding);
  },
  /** @param {number} [size] */
  read(size) {
    if (size === undefined) return this._readableState.read(NaN);
    return this._readableState.read(
      size === 0 || Number.isInteger(size) ? size : Number.parseInt(`${size}`, 10),
    );
  },
  _read() {
    throw streamError('ERR_METHOD_NOT_IMPLEMENTED', '_read()');
  },
  /** @param {BufferEncoding} encoding */
  setEncoding(encoding) {
    this._readableState.decodeAs(encoding);
    return this;
  },
  isPaused() {
    return this._readableState.paused === true || this._readableState.flowing === false;
  },
  pause() {
    const side = this._readableState;
    if (side.destroyed) return this;
    if (side.flowing !== false) {
      side.flowing = false;
      this.emit('pause');
    }
    side.paused = true;
    return this;
  },
  resume() {
    const side = this._readableState;
    if (side.destroyed) return this;
    if (!side.flowing) {
      side.flowing = !side.readableListening;
      side.planResume();
    }
    side.paused = false;
    return this;
  },
  /** @param {string | symbol} event @param {Listener} listener */
  on(event, listener) {
    const side = this._readableState;
    on.call(this, event, listener);
    if (event === 'data') {
      side.dataListening = true;
      if (side.flowing !== false) this.resume();
    } else if (event === 'readable' && !side.endEmitted && !side.readableListening) {
      side.readableListening = side.needReadable = true;
      side.flowing = side.emittedReadable = false;
      if (side.length > 0) side.planReadable();
      else if (!side.reading) process.nextTick(prime, this);
    }
    return this;
  },
  /** @param {string | symbol} event @param {Listener} listener */
  removeListener(event, listener) {
    removeListener.call(this, event, listener);
    if (event === 'readable') process.nextTick(reviewMode, this);
    else if (event === 'data' && this.listenerCount('data') === 0) this._readableState.dataListening = false;
    return this;
  },
  /** @param {[event?: string | symbol]} which */
  removeAllListeners(...which) {
    removeAllListeners.apply(this, which);
    if (which[0] === 'readable' || which[0] === undefined) process.nextTick(reviewMode, this);
    return this;
  },
  /** @param {Streams.Foreign} target @param {{ end?: boolean }} [options] */
  pipe(target, options) {
    return require('./pipe.js').pipe(this, target, options);
  },
  /** @param {Streams.Foreign} [target] */
  unpipe(target) {
    if (this._readableState.pipes.length > 0) require('./pipe.js').unpipe(this, target);
    return this;
  },
  /** @param {Streams.Foreign} old */
  wrap(old) {
    return require('./legacy.js').wrap(this, old);
  },
  /** @param {{ destroyOnReturn?: boolean }} [options] */
  iterator(options) {
    return require('./iteration.js').iterate(this, options);
  },
  [Symbol.asyncIterator]() {
    return require('./iteration.js').iterate(this);
  },
  /** @returns {boolean} */
  get readable() {
    const side = this._readableState;
    return !!side && side.readable !== false && !side.destroyed && !side.errorEmitted && !side.endEmitted;
  },
  set readable(value) {
    if (this._readableState) this._readableState.readable = !!value;
  },
  get readableFlowing() {
    return this._readableState.flowing;
  },
  set readableFlowing(value) {
    if (this._readableState) this._readableState.flowing = value;
  },
  get readableBuffer() {
    return this._readableState?.buffer;
  },
  get readableDidRead() {
    return this._readableState?.dataEmitted;
  },
  get readableEncoding() {
    return this._readableState?.encoding;
  },
  get readableEnded() {
    return this._readableState?.endEmitted;
  },
  get readableHighWaterMark() {
    return this._readableState?.highWaterMark;
  },
  get readableLength() {
    return this._readableState?.length;
  },
  get readableObjectMode() {
    return this._readableState?.objectMode;
  },
  get readableAborted() {
    const side = this._readableState;
    return side.readable !== false && (side.destroyed || !!side.errored) && !side.endEmitted;
  },
};

const { prototype } = Readable;
inherit(Readable, Stream, lifecycle);
inherit(Readable, Stream, members);
Object.assign(prototype, { addListener: members.on, off: members.removeListener });

for (const name of 'compose drop every filter find flatMap forEach map reduce some take toArray'.split(' ')) {
  /** @this {Streams.Readable} @param {unknown[]} args */
  const value = function (...args) {
    return Reflect.get(require('./operators.js'), name)(this, ...args);
  };
  Object.defineProperty(prototype, name, { value, writable: true, configurable: true });
}

Object.assign(Readable, {
  ReadableState: ReadSide,
  /** @param {Streams.Foreign} source @param {Streams.Options} [options] */
  from: (source, options) => require('./iteration.js').from(source, options),
  /** @param {Streams.Foreign} old @param {Streams.Options} [options] */
  wrap: (old, options) => require('./legacy.js').adopt(old, options),
  /** @param {Streams.Foreign} stream @param {Streams.Foreign} [options] */
  fromWeb: (stream, options) => require('../web/adapters.js').readableFromWeb(stream, options),
  /** @param {Streams.Foreign} stream @param {Streams.Foreign} [options] */
  toWeb: (stream, options) => require('../web/adapters.js').readableToWeb(stream, options),
});

module.exports = /** @type {typeof import('node:stream').Readable} */ (/** @type {unknown} */ (Readable));
