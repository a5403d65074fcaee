'use strict';
// `node:zlib`. Each kind of codec has a class, a factory and two functions for whole data.

const { requireFunction } = require('pancake:checks');
const { crc32 } = require('pancake:zlib');
const { exportLazily } = require('../lazy.js');
const { codes, constants } = require('./constants.js');
const { requireBytes, settingsFor } = require('./settings.js');
const Collector = require('./whole.js');

/** @typedef {import('./settings.js').Options} Options */

/** @type {Record<string, unknown>} */
const zlib = { codes, constants, crc32 };

for (const [name, value] of Object.entries(constants)) {
  if (!name.startsWith('BROTLI')) Object.defineProperty(zlib, name, { value });
}

/** @param {string} kind */
function define(kind) {
  const name = kind[0].toLowerCase() + kind.slice(1);
  /** @type {Function | undefined} */
  let Class;
  const load = () => (Class ??= require('./stream.js').classFor(kind));
  /** @param {Options} [options] */
  const create = (options) => Reflect.construct(load(), [options]);

  /** @param {unknown} data @param {Options} [options] */
  function begin(data, options) {
    const { open, maxOutputLength, finishFlush } = settingsFor(kind, options);
    const input = typeof data === 'string' ? Buffer.from(data) : requireBytes('buffer', data);
    const [codec, collector] = [open(), new Collector(maxOutputLength)];
    codec.give(input);
    /** @param {Buffer | undefined} buffer */
    const result = (buffer) =>
      options?.info
        ? { buffer, engine: Object.assign(create(options), { bytesWritten: collector.used }) }
        : buffer;
    return { codec, collector, finishFlush, result };
  }

  exportLazily(zlib, { [kind]: load });
  zlib[`create${kind}`] = create;
  zlib[`${name}Sync`] = (/** @type {unknown} */ data, /** @type {Options} */ options) => {
    const { codec, collector, finishFlush, result } = begin(data, options);
    try {
      return result(collector.drain(codec, finishFlush));
    } finally {
      codec.close();
    }
  };
  zlib[name] = (
    /** @type {unknown} */ data,
    /** @type {Options | Function} */ options,
    /** @type {Function} */ callback,
  ) => {
    const done = requireFunction('callback', typeof options === 'function' ? options : callback);
    const { codec, collector, finishFlush, result } = begin(
      data,
      typeof options === 'function' ? undefined : options,
    );
    collector.drainLater(codec, finishFlush, (error, bytes) => {
      codec.close();
      if (error) done(error);
      else done(null, result(bytes));
    });
  };
}

'Deflate Inflate Gzip Gunzip DeflateRaw InflateRaw Unzip BrotliCompress BrotliDecompress'
  .split(' ')
  .forEach(define);

module.exports = zlib;
