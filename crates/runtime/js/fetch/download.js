'use strict';
// A response's body as it arrives. It runs a little ahead of its reader, so that a short body frees its
// connection even if nobody reads it, and then waits, so that a long one does not fill memory.

/** @import { Readable } from 'node:stream' */

const READ_AHEAD = 64 * 1024;

class Download {
  /** @type {Uint8Array[]} */
  #chunks = [];
  #unread = 0;
  #wantsAll = false;
  #isClaimed = false;
  #isComplete = false;
  /** @type {{ error: unknown } | undefined} */
  #failure;
  /** @type {(() => void) | undefined} */
  #wake;
  /** @type {((error: unknown) => void) | undefined} */
  #onFailure;
  #stream;
  #release;

  /** @param {Readable} stream @param {(isComplete: boolean) => void} release Called when it has been read, or never will be. */
  constructor(stream, release) {
    this.#stream = stream;
    this.#release = release;
    stream.on('data', (chunk) => {
      this.#chunks.push(chunk);
      if (this.#wantsAll) return;
      if ((this.#unread += chunk.length) >= READ_AHEAD) stream.pause();
      this.#wake?.();
    });
    stream.on('end', () => {
      this.#isComplete = true;
      this.#wake?.();
    });
  }

  get isWaitingForReader() {
    return this.#stream.isPaused();
  }

  /** @param {unknown} error */
  fail(error) {
    if (this.#failure) return;
    this.#failure = { error };
    this.#chunks = [];
    this.#release(this.#isComplete);
    this.#stream.destroy();
    this.#onFailure?.(error);
    this.#wake?.();
  }

  /** @param {unknown} reason */
  cancel(reason) {
    this.fail(reason);
  }

  /** Its response has been collected. */
  abandon() {
    if (!this.#isClaimed) this.fail(undefined);
  }

  /** @param {(error: unknown) => void} onFailure */
  claim(onFailure) {
    this.#isClaimed = true;
    this.#onFailure = onFailure;
    if (this.#failure) onFailure(this.#failure.error);
  }

  /** @returns {Promise<void>} */
  #change() {
    if (this.#stream.isPaused()) this.#stream.resume();
    return new Promise((resolve) => (this.#wake = resolve));
  }

  async next() {
    while (this.#chunks.length === 0 && !this.#isComplete && !this.#failure) await this.#change();
    if (this.#failure) throw this.#failure.error;
    const chunk = this.#chunks.shift();
    if (chunk) this.#unread -= chunk.length;
    else this.#release(true);
    return chunk ?? null;
  }

  async readAll() {
    this.#isClaimed = this.#wantsAll = true;
    if (!this.#isComplete && !this.#failure) await this.#change();
    if (this.#failure) throw this.#failure.error;
    this.#release(true);
    return this.#chunks.splice(0);
  }
}

/** Nobody can read the body of a response that has been collected, so its connection is closed. */
const abandoned = new FinalizationRegistry((/** @type {Download} */ download) => download.abandon());

module.exports = { Download, READ_AHEAD, abandoned };
