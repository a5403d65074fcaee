'use strict';
// The methods of a `FileHandle` that give or take streams.

const fs = require('node:fs');

/** @typedef {import('node:fs/promises').FileHandle} FileHandle */

/** @satisfies {ThisType<FileHandle>} */
const methods = {
  /** @param {object} [options] */
  createReadStream(options) {
    return fs.createReadStream('', { ...options, fd: this });
  },
  /** @param {object} [options] */
  createWriteStream(options) {
    return fs.createWriteStream('', { ...options, fd: this });
  },
  /** @param {object} [options] */
  readLines(options) {
    return require('node:readline').createInterface({
      input: this.createReadStream(options),
      crlfDelay: Infinity,
    });
  },
  /** @param {{ autoClose?: boolean }} [options] */
  readableWebStream(options) {
    return require('../web/adapters.js').readableToWeb(
      this.createReadStream({ autoClose: options?.autoClose ?? false }),
      { type: 'bytes' },
    );
  },
};

/**
 * `writeFile` and `appendFile` of `fs/promises`, when the data is a stream or another async iterable.
 * @param {fs.PathLike | FileHandle} target @param {AsyncIterable<string | Uint8Array>} chunks
 * @param {fs.WriteFileOptions | undefined} given @param {string} flag
 */
async function writeChunks(target, chunks, given, flag) {
  const options = typeof given === 'string' ? { encoding: given } : (given ?? {});
  const isOpen = typeof target === 'object' && 'fd' in target;
  const file = isOpen ? target : await fs.promises.open(target, options.flag ?? flag, options.mode);
  try {
    for await (const chunk of chunks)
      await file.writeFile(chunk, { encoding: options.encoding, signal: options.signal });
    if (options.flush) await file.sync();
  } finally {
    if (!isOpen) await file.close();
  }
}

module.exports = { ...methods, writeChunks };
