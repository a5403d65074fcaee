'use strict';
// `Blob` and `File`: <https://w3c.github.io/FileAPI/>. Their bytes never change, so blobs share them.

const { codedTypeError, invalidValue } = require('pancake:checks');
const { markAsBlob } = require('pancake:worker');
const { bytesOf, joinBytes } = require('../bytes.js');
const { CORE, UNSET, defineInterface, dictionary } = require('./interface.js');

/** @typedef {{ chunks: Uint8Array[], size: number, type: string, name?: string, lastModified?: number }} Contents */
/** @typedef {{ type?: string, endings?: string, lastModified?: number }} Options */

/** @param {unknown} given */
function mediaType(given = '') {
  const type = `${given}`;
  return /^[ -~]*$/.test(type) ? type.toLowerCase() : '';
}

/** @param {Blob} blob @param {Uint8Array[]} chunks */
function fill(blob, chunks) {
  Object.assign(blob[CORE], { chunks, size: chunks.reduce((size, chunk) => size + chunk.length, 0) });
  return blob;
}

class Blob {
  /** @type {Contents} */
  [CORE] = UNSET;
  /** @param {Iterable<unknown>} [parts] @param {Options} [options] */
  constructor(parts = [], options = undefined) {
    if (typeof parts !== 'object' || typeof parts?.[Symbol.iterator] !== 'function') {
      throw codedTypeError('ERR_INVALID_ARG_TYPE', 'Value cannot be converted to sequence.');
    }
    const { endings = 'transparent', type } = dictionary('options', options);
    if (endings !== 'transparent' && endings !== 'native')
      throw invalidValue('options.endings', 'is invalid', endings);
    const chunks = [...parts].flatMap((part) => {
      if (part instanceof Blob) return part[CORE].chunks;
      return (
        bytesOf(part)?.slice() ??
        Buffer.from(endings === 'native' ? `${part}`.replace(/\r\n?/g, '\n') : `${part}`)
      );
    });
    this[CORE] = { chunks: [], size: 0, type: mediaType(type) };
    markAsBlob(fill(this, chunks), this[CORE]);
  }

  get size() {
    return this[CORE].size;
  }

  get type() {
    return this[CORE].type;
  }

  slice(start = 0, end = this[CORE].size, type = '') {
    const { chunks, size } = this[CORE];
    let [from, to] = [start, end].map((at) => Math.trunc(at) || 0).map((at) => (at < 0 ? size + at : at));
    const kept = [];
    for (const chunk of chunks) {
      if (from < chunk.length && to > 0) kept.push(chunk.subarray(Math.max(from, 0), to));
      from -= chunk.length;
      to -= chunk.length;
    }
    return fill(new Blob([], { type }), kept);
  }

  async arrayBuffer() {
    return joinBytes(this[CORE].chunks).buffer;
  }

  async bytes() {
    return joinBytes(this[CORE].chunks);
  }

  async text() {
    return new TextDecoder().decode(joinBytes(this[CORE].chunks));
  }

  stream() {
    const chunks = this[CORE].chunks.values();
    return require('./readable.js').byteStream({ next: () => chunks.next().value ?? null });
  }
}

class File extends Blob {
  /** @param {Iterable<unknown>} parts @param {string} name @param {Options} [options] */
  constructor(parts, name, options = undefined) {
    if (arguments.length < 2) {
      throw codedTypeError('ERR_MISSING_ARGS', 'The "fileBits" and "fileName" arguments must be specified');
    }
    super(parts, options);
    const { lastModified = Date.now() } = options ?? {};
    Object.assign(this[CORE], { name: `${name}`.toWellFormed(), lastModified: Number(lastModified) || 0 });
  }

  get name() {
    return this[CORE].name;
  }

  get lastModified() {
    return this[CORE].lastModified;
  }
}

defineInterface(Blob, ({ size, type }) => ({ size, type }));
defineInterface(File, ({ size, type, name, lastModified }) => ({ size, type, name, lastModified }));

/** A blob of chunks that nothing will change, or a file if it has a name. @param {Omit<Contents, 'size'>} contents */
function revive({ chunks, type, name, lastModified }) {
  return fill(
    name === undefined ? new Blob([], { type }) : new File([], name, { type, lastModified }),
    chunks,
  );
}

module.exports = { Blob, File, revive };
