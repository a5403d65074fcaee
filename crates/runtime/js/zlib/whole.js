'use strict';
// Compressing or decompressing data that is all at hand, with no stream.

const { codedRangeError } = require('pancake:checks');

/** @typedef {import('pancake:zlib').Codec} Codec */

/** Small enough that a limit or an interruption is soon noticed. */
const ROOM = 1 << 20;

class Collector {
  /** @type {Buffer[]} */
  parts = [];
  length = 0;
  used = 0;

  /** @param {number} limit */
  constructor(limit) {
    this.limit = limit;
  }

  get room() {
    return Math.min(ROOM, this.limit - this.length + 1);
  }

  /** Says whether there is more. @param {import('pancake:zlib').Step} step */
  add({ output, used, hasMore, error }) {
    this.length += output.length;
    this.used += used;
    if (this.length > this.limit) {
      throw codedRangeError('ERR_BUFFER_TOO_LARGE', `Cannot create a Buffer larger than ${this.limit} bytes`);
    }
    if (error) throw error;
    this.parts.push(output);
    return hasMore;
  }

  get bytes() {
    return this.parts.length === 1 ? this.parts[0] : Buffer.concat(this.parts, this.length);
  }

  /** @param {Codec} codec @param {number} flush */
  drain(codec, flush) {
    while (this.add(codec.step(flush, this.room)));
    return this.bytes;
  }

  /** @param {Codec} codec @param {number} flush @param {(error: Error | null, bytes?: Buffer) => void} done */
  drainLater(codec, flush, done) {
    codec.start(flush, this.room, (step) => {
      let bytes;
      try {
        if (this.add(step)) return this.drainLater(codec, flush, done);
        bytes = this.bytes;
      } catch (error) {
        return done(/** @type {Error} */ (error));
      }
      done(null, bytes);
    });
  }
}

module.exports = Collector;
