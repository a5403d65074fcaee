'use strict';
// The streams that turn text into bytes, and that compress bytes, and back.

const { invalidType, invalidValue, unsupported } = require('pancake:checks');
const { bytesOf } = require('../bytes.js');
const { CORE, UNSET, defineInterface } = require('./interface.js');
const { TransformStream } = require('./transform.js');

/** @typedef {{ readable: unknown, writable: unknown }} Pair */
/** @typedef {{ enqueue(chunk: unknown): void }} Output */

class Codec {
  /** @type {Pair} */
  [CORE] = UNSET;
  /** @param {Pair} pair */
  constructor(pair) {
    this[CORE] = pair;
  }

  get readable() {
    return this[CORE].readable;
  }

  get writable() {
    return this[CORE].writable;
  }
}

/** Passes on what is not empty. @param {(chunk: any) => ArrayLike<unknown>} convert @param {() => ArrayLike<unknown>} finish */
function converting(convert, finish) {
  /** @param {ArrayLike<unknown>} result @param {Output} output */
  const pass = (result, output) => result.length > 0 && output.enqueue(result);
  return new TransformStream({
    transform: (/** @type {unknown} */ chunk, /** @type {Output} */ output) => pass(convert(chunk), output),
    flush: (/** @type {Output} */ output) => pass(finish(), output),
  });
}

class TextEncoderStream extends Codec {
  constructor() {
    const encoder = new TextEncoder();
    // The first half of a surrogate pair waits for the second.
    let held = '';
    /** @param {unknown} chunk */
    function encode(chunk) {
      const text = `${held}${chunk}`;
      held = (text.charCodeAt(text.length - 1) & 0xfc00) === 0xd800 ? text.slice(-1) : '';
      return encoder.encode(held ? text.slice(0, -1) : text);
    }
    super(converting(encode, () => encoder.encode(held)));
  }

  get encoding() {
    return 'utf-8';
  }
}

/** @param {unknown} chunk */
function requireBytes(chunk) {
  const bytes = bytesOf(chunk);
  if (!bytes) throw invalidType('chunk', 'an instance of ArrayBuffer or ArrayBufferView', chunk);
  return bytes;
}

class TextDecoderStream extends Codec {
  #decoder;

  /** @param {string} [encoding] @param {{ fatal?: boolean, ignoreBOM?: boolean }} [options] */
  constructor(encoding = 'utf-8', options = {}) {
    const decoder = new TextDecoder(encoding, options);
    super(
      converting(
        (chunk) => decoder.decode(requireBytes(chunk), { stream: true }),
        () => decoder.decode(),
      ),
    );
    this.#decoder = decoder;
  }

  get encoding() {
    return this.#decoder.encoding;
  }

  get fatal() {
    return this.#decoder.fatal;
  }

  get ignoreBOM() {
    return this.#decoder.ignoreBOM;
  }
}

/** For each format, the functions of `node:zlib` that compress and decompress it. @type {Record<string, string[]>} */
const FORMATS = {
  deflate: ['createDeflate', 'createInflate'],
  'deflate-raw': ['createDeflateRaw', 'createInflateRaw'],
  gzip: ['createGzip', 'createGunzip'],
  brotli: ['createBrotliCompress', 'createBrotliDecompress'],
};

/** @param {string} format @param {0 | 1} direction */
function zlibPair(format, direction) {
  if (!Object.hasOwn(FORMATS, format)) throw invalidValue('format', 'is invalid', format);
  const create = Reflect.get(require('node:zlib'), FORMATS[format][direction]);
  if (!create) throw unsupported(`the ${format} format`);
  const { readableToWeb, writableToWeb } = require('./adapters.js');
  const codec = create();
  /** Bad data is a `TypeError` on the web. @param {any} error */
  const translate = (error) =>
    /^Z_|^ERR__/.test(error?.code)
      ? Object.assign(new TypeError(error.message, { cause: error }), { code: error.code })
      : error;
  return { readable: readableToWeb(codec, {}, translate), writable: writableToWeb(codec, translate) };
}

class CompressionStream extends Codec {
  /** @param {string} format */
  constructor(format) {
    super(zlibPair(format, 0));
  }
}

class DecompressionStream extends Codec {
  /** @param {string} format */
  constructor(format) {
    super(zlibPair(format, 1));
  }
}

defineInterface(Codec);
defineInterface(TextEncoderStream, ({ encoding, readable, writable }) => ({ encoding, readable, writable }));
defineInterface(TextDecoderStream, ({ encoding, fatal, ignoreBOM, readable, writable }) => ({
  encoding,
  fatal,
  ignoreBOM,
  readable,
  writable,
}));
defineInterface(CompressionStream, ({ readable, writable }) => ({ readable, writable }));
defineInterface(DecompressionStream, ({ readable, writable }) => ({ readable, writable }));

module.exports = { CompressionStream, DecompressionStream, TextDecoderStream, TextEncoderStream };
