'use strict';
// `fs.Dir`. The folder is listed whole as it is opened, so a `Dir` holds no descriptor.

const fs = require('node:fs');
const { codedError, requireFunction } = require('pancake:checks');

/** @typedef {{ encoding?: BufferEncoding, recursive?: boolean } | BufferEncoding} Options */

/** @template T @param {Promise<T>} promise @param {Function} [callback] */
function answer(promise, callback) {
  if (callback === undefined) return promise;
  requireFunction('callback', callback);
  promise.then(
    (value) => process.nextTick(callback, null, value),
    (error) => process.nextTick(callback, error),
  );
}

class Dir {
  #path;
  /** Null once it is closed. @type {Iterator<fs.Dirent> | null} */
  #entries;

  /** @param {fs.PathLike} path @param {fs.Dirent[]} entries */
  constructor(path, entries) {
    this.#path = path;
    this.#entries = entries.values();
  }

  get path() {
    return this.#path;
  }

  #open() {
    if (this.#entries) return this.#entries;
    throw codedError('ERR_DIR_CLOSED', 'Directory handle was closed');
  }

  /** @returns {fs.Dirent | null} */
  readSync() {
    return this.#open().next().value ?? null;
  }

  closeSync() {
    this.#open();
    this.#entries = null;
  }

  /** @param {Function} [callback] */
  read(callback) {
    return answer((async () => this.readSync())(), callback);
  }

  /** @param {Function} [callback] */
  close(callback) {
    return answer((async () => this.closeSync())(), callback);
  }

  async *[Symbol.asyncIterator]() {
    try {
      for (let entry; (entry = this.readSync());) yield entry;
    } finally {
      this.#entries = null;
    }
  }

  [Symbol.dispose]() {
    this.#entries = null;
  }

  async [Symbol.asyncDispose]() {
    this.#entries = null;
  }
}

/** @param {Options} [options] */
const listing = (options) => ({
  ...(typeof options === 'string' ? { encoding: options } : options),
  withFileTypes: /** @type {const} */ (true),
});

/** @param {unknown} thrown @returns {never} */
function rethrow(thrown) {
  const error = /** @type {NodeJS.ErrnoException} */ (thrown);
  if (error.syscall)
    Object.assign(error, { syscall: 'opendir', message: error.message.replace('scandir', 'opendir') });
  throw error;
}

/** @param {fs.PathLike} path @param {Options} [options] */
const whenOpened = (path, options) =>
  fs.promises.readdir(path, listing(options)).then((all) => new Dir(path, all), rethrow);

/** @param {fs.PathLike} path @param {Options | Function} [options] @param {Function} [callback] */
function opendir(path, options, callback) {
  if (typeof options === 'function') answer(whenOpened(path), options);
  else answer(whenOpened(path, options), requireFunction('callback', callback));
}

/** @param {fs.PathLike} path @param {Options} [options] */
function opendirSync(path, options) {
  try {
    return new Dir(path, fs.readdirSync(path, listing(options)));
  } catch (error) {
    rethrow(error);
  }
}

module.exports = { Dir, opendir, opendirSync, whenOpened };
