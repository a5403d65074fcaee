'use strict';
// `Duplex`: a `Readable` with the members of a `Writable` mixed in.

const { inherit } = require('../classes.js');
const { begin } = require('./lifecycle.js');
const ReadSide = require('./read_side.js');
const Readable = require('./readable.js');
const Writable = require('./writable.js');
const WriteSide = require('./write_side.js');

/** @this {Streams.Duplex} @param {Streams.Options} [options] @returns {Streams.Duplex | void} */
function Duplex(options) {
  if (!(this instanceof Duplex)) return Reflect.construct(Duplex, [options]);
  const input = (this._readableState = new ReadSide(options, this, true));
  const output = (this._writableState = new WriteSide(options, this, true));
  this.allowHalfOpen = options?.allowHalfOpen !== false;
  if (typeof options?.read === 'function') this._read = options.read;
  if (options?.readable === false) {
    input.readable = false;
    input.ended = input.endEmitted = true;
  }
  if (options?.writable === false) {
    output.writable = false;
    output.ending = output.ended = output.finished = true;
  }
  begin(this, options);
}

inherit(Duplex, Readable, {});
for (const [name, member] of Object.entries(Object.getOwnPropertyDescriptors(Writable.prototype))) {
  if (!(name in Readable.prototype)) Object.defineProperty(Duplex.prototype, name, member);
}

Object.assign(Duplex, {
  /** @param {Streams.Foreign} body */
  from: (body) => require('./compose.js').duplexFrom(body, 'body'),
  /** @param {Streams.Foreign} pair @param {Streams.Foreign} [options] */
  fromWeb: (pair, options) => require('../web/adapters.js').duplexFromWeb(pair, options),
  /** @param {Streams.Foreign} stream */
  toWeb: (stream) => require('../web/adapters.js').duplexToWeb(stream),
});

module.exports = /** @type {typeof import('node:stream').Duplex} */ (/** @type {unknown} */ (Duplex));
