'use strict';
// The state of a `ReadableStream`, with that of its controller: <https://streams.spec.whatwg.org/#rs-class>

const { illegalConstructor } = require('../errors.js');
const { CORE, defineInterface, invalidState } = require('./interface.js');
const { Latch, Queue, callStart, ignore, sizeOf, stepOf } = require('./queuing.js');

class Source {
  /** @type {'readable' | 'closed' | 'errored'} */
  state = 'readable';
  /** @type {unknown} */
  error;
  isDisturbed = false;
  isClosing = false;
  /** @type {Lock | null} */
  lock = null;
  /** @type {Web.Queue<any>} */
  chunks = new Queue();
  /** @type {Web.Queue<Web.Read>} */
  reads = new Queue();
  /** Unlike a reader's, it outlasts a lock. */
  closed = new Latch();
  #isStarted = false;
  #isPulling = false;
  #mustPullAgain = false;
  /** @type {Web.Step | undefined} */
  #pull;
  /** @type {Web.Step | undefined} */
  #cancel;

  /** @param {Web.Measure} measure @param {{ prototype: object }} Controller */
  constructor(measure, Controller = ReadableStreamDefaultController) {
    this.measure = measure;
    /** @type {object} */
    this.controller = Object.create(Controller.prototype, { [CORE]: { value: this } });
  }

  /** @param {Record<string, unknown>} underlying */
  start(underlying) {
    this.#cancel = stepOf('source', underlying, 'cancel');
    this.#pull = stepOf('source', underlying, 'pull');
    const started = callStart('source', underlying, this.controller);
    new Promise((resolve) => resolve(started)).then(
      () => {
        this.#isStarted = true;
        this.pullIfNeeded();
      },
      (error) => this.fail(error),
    );
  }

  /** Whether it takes more chunks. */
  get isOpen() {
    return this.state === 'readable' && !this.isClosing;
  }

  get queuedSize() {
    return this.chunks.size;
  }

  get desiredSize() {
    if (this.state === 'readable') return this.measure.highWaterMark - this.queuedSize;
    return this.state === 'closed' ? 0 : null;
  }

  get wantsChunks() {
    return (
      this.isOpen &&
      this.#isStarted &&
      (this.reads.length > 0 || this.measure.highWaterMark > this.queuedSize)
    );
  }

  pullIfNeeded() {
    if (!this.#pull || !this.wantsChunks) return;
    if (this.#isPulling) return void (this.#mustPullAgain = true);
    this.#isPulling = true;
    this.#pull(this.controller).then(this.#onPulled, this.#onFailed);
  }

  #onPulled = () => {
    this.#isPulling = false;
    if (!this.#mustPullAgain) return;
    this.#mustPullAgain = false;
    this.pullIfNeeded();
  };

  #onFailed = (/** @type {unknown} */ error) => this.fail(error);

  /** @param {any} chunk */
  enqueue(chunk) {
    if (!this.isOpen) return;
    if (this.reads.length > 0) {
      this.reads.shift().chunk(chunk);
    } else {
      try {
        this.chunks.push(chunk, sizeOf(this.measure, chunk));
      } catch (error) {
        this.fail(error);
        throw error;
      }
    }
    this.pullIfNeeded();
  }

  /** @param {Web.Read} read */
  read(read) {
    this.isDisturbed = true;
    if (this.state === 'closed') return read.close();
    if (this.state === 'errored') return read.error(this.error);
    if (this.chunks.length === 0) return this.wait(read);
    const chunk = this.takeChunk();
    this.afterTaking();
    read.chunk(chunk);
  }

  /** @param {Web.Read} read */
  wait(read) {
    this.reads.push(read);
    this.pullIfNeeded();
  }

  takeChunk() {
    return this.chunks.shift();
  }

  afterTaking() {
    if (this.isClosing && this.chunks.length === 0) this.finish();
    else this.pullIfNeeded();
  }

  /** Closes it once what is queued has been read. */
  close() {
    if (!this.isOpen) return;
    this.isClosing = true;
    if (this.chunks.length === 0) this.finish();
  }

  /** Closes it, as a source that knows nothing of the reader's buffers does. */
  end() {
    this.close();
  }

  finish() {
    if (this.state !== 'readable') return;
    this.state = 'closed';
    this.#pull = this.#cancel = undefined;
    this.closed.resolve();
    this.lock?.closed.resolve();
    // A read that brought a buffer waits for the source to give it back.
    if (!this.lock?.bringsBuffers) for (const read of this.reads.takeAll()) read.close();
  }

  discard() {
    this.chunks = new Queue();
  }

  /** @param {unknown} error */
  fail(error) {
    if (this.state !== 'readable') return;
    this.state = 'errored';
    this.error = error;
    this.#pull = this.#cancel = undefined;
    this.discard();
    this.closed.reject(error);
    this.lock?.closed.reject(error);
    for (const read of this.reads.takeAll()) read.error(error);
  }

  /** @param {unknown} reason @returns {Promise<void>} */
  cancel(reason) {
    this.isDisturbed = true;
    if (this.state === 'closed') return Promise.resolve();
    if (this.state === 'errored') return Promise.reject(this.error);
    const cancel = this.#cancel;
    this.finish();
    for (const read of this.reads.takeAll()) read.close();
    this.discard();
    return (cancel?.(reason) ?? Promise.resolve()).then(ignore);
  }

  unlock() {
    this.lock = null;
    for (const read of this.reads.takeAll()) read.error(invalidState('Releasing reader'));
  }
}

/** A reader's hold on a stream. */
class Lock {
  closed = new Latch();

  /** @param {Source} source */
  constructor(source, bringsBuffers = false) {
    if (source.lock) throw invalidState('ReadableStream is locked');
    /** @type {Source | null} */
    this.source = source;
    this.bringsBuffers = bringsBuffers;
    source.lock = this;
    if (source.state === 'closed') this.closed.resolve();
    if (source.state === 'errored') this.closed.reject(source.error);
  }

  release() {
    const { source } = this;
    if (!source) return;
    this.source = null;
    this.closed.reject(invalidState('Reader released'));
    source.unlock();
  }
}

class ReadableStreamDefaultController {
  /** @type {Source} */
  [CORE];

  constructor() {
    throw illegalConstructor();
  }

  get desiredSize() {
    return this[CORE].desiredSize;
  }

  close() {
    if (!this[CORE].isOpen) throw invalidState('Controller is already closed');
    this[CORE].close();
  }

  /** @param {unknown} [chunk] */
  enqueue(chunk) {
    if (!this[CORE].isOpen) throw invalidState('Controller is already closed');
    this[CORE].enqueue(chunk);
  }

  /** @param {unknown} [error] */
  error(error) {
    this[CORE].fail(error);
  }
}

defineInterface(ReadableStreamDefaultController, () => ({}));

module.exports = { Lock, ReadableStreamDefaultController, Source };
