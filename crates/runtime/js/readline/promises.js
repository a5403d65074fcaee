'use strict';
// `node:readline/promises`

const { invalidType, requireInteger } = require('pancake:checks');
const cursor = require('./cursor.js');
const lines = require('./interface.js');

const Base = /** @type {new (...args: unknown[]) => import('./interface.js').Self} */ (
  /** @type {unknown} */ (lines.Interface)
);

class Interface extends Base {}

Object.assign(Interface.prototype, {
  question: lines.whenAnswered,
  /** @this {Interface} @param {string} text @param {import('./interface.js').Completed} done */
  _complete(text, done) {
    (async () => this.completer?.(text))().then((result) => done(null, result), done);
  },
});

/** Cursor movements that are sent together. */
class Readline {
  #stream;
  #commitsItself;
  #pending = '';
  #recorder = {
    write: (/** @type {string | Uint8Array} */ sequence) => {
      if (this.#commitsItself) process.nextTick(() => this.#stream.write(sequence));
      else this.#pending += sequence;
      return true;
    },
  };

  /** @param {NodeJS.WritableStream} stream @param {{ autoCommit?: boolean }} [options] */
  constructor(stream, options) {
    if (!stream?.writable) throw invalidType('stream', 'an instance of Writable', stream);
    this.#stream = stream;
    this.#commitsItself = !!options?.autoCommit;
  }

  /** @param {number} x @param {number} [y] */
  cursorTo(x, y) {
    cursor.cursorTo(this.#recorder, requireInteger('x', x), y);
    return this;
  }

  /** @param {number} dx @param {number} dy */
  moveCursor(dx, dy) {
    cursor.moveCursor(this.#recorder, dx, dy);
    return this;
  }

  /** @param {number} side */
  clearLine(side) {
    cursor.clearLine(this.#recorder, requireInteger('dir', side, -1, 1));
    return this;
  }

  clearScreenDown() {
    cursor.clearScreenDown(this.#recorder);
    return this;
  }

  commit() {
    return new Promise((resolve) => {
      this.#stream.write(this.#pending, resolve);
      this.rollback();
    });
  }

  rollback() {
    this.#pending = '';
    return this;
  }
}

/** @param {unknown[]} args */
const createInterface = (...args) => new Interface(...args);

module.exports = { Interface, Readline, createInterface };
