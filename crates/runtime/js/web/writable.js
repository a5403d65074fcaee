'use strict';
// `WritableStream`, its writer and its controller: <https://streams.spec.whatwg.org/#ws-class>

const { codedRangeError, invalidType } = require('pancake:checks');
const { markAsUncloneable } = require('pancake:worker');
const { illegalConstructor } = require('../errors.js');
const { CORE, UNSET, defineInterface, invalidState } = require('./interface.js');
const { Latch, Queue, callStart, readStrategy, sizeOf, stepOf } = require('./queuing.js');

/** @typedef {PromiseWithResolvers<void>} Outcome */

/** The state of a stream, with that of its controller. */
class Sink {
  /** It is `erroring` until the underlying sink has done what it is doing. @type {'writable' | 'erroring' | 'errored' | 'closed'} */
  state = 'writable';
  /** @type {unknown} */
  error;
  /** The promises of the writer that has the lock. @type {{ ready: InstanceType<typeof Latch>, closed: InstanceType<typeof Latch> } | null} */
  lock = null;
  /** Unlike a writer's, it outlasts a lock. */
  closed = new Latch();
  /** The first stays here while it is being written. @type {Web.Queue<{ chunk: unknown, outcome: Outcome }>} */
  writes = new Queue();
  /** @type {Outcome | null} */
  closing = null;
  /** @type {{ outcome: Outcome, reason: unknown, isLate: boolean } | null} */
  #aborting = null;
  /** Whether the underlying sink is starting, writing or closing. */
  #isBusy = true;
  /** @type {Record<string, Web.Step | undefined>} */
  #steps = {};
  aborter = new AbortController();
  /** @type {object} */
  controller = Object.create(WritableStreamDefaultController.prototype, { [CORE]: { value: this } });

  /** @param {Web.Measure} measure */
  constructor(measure) {
    this.measure = measure;
    this.isFull = measure.highWaterMark <= 0;
  }

  /** @param {Record<string, unknown>} underlying */
  start(underlying) {
    for (const name of ['abort', 'close', 'write']) this.#steps[name] = stepOf('sink', underlying, name);
    const started = callStart('sink', underlying, this.controller);
    new Promise((resolve) => resolve(started)).then(
      () => {
        this.#isBusy = false;
        this.#advance();
      },
      (error) => this.#onRefusal(error),
    );
  }

  get desiredSize() {
    if (this.state === 'writable') return this.measure.highWaterMark - this.writes.size;
    return this.state === 'closed' ? 0 : null;
  }

  /** @param {string} name @param {unknown[]} args */
  #call(name, ...args) {
    return this.#steps[name]?.(...args) ?? Promise.resolve();
  }

  acquire() {
    if (this.lock) throw invalidState('WritableStream is locked');
    const [ready, closed] = [new Latch(), new Latch()];
    if (this.state === 'erroring' || this.state === 'errored') ready.reject(this.error);
    else if (this.closing || !this.isFull) ready.resolve();
    if (this.state === 'errored') closed.reject(this.error);
    if (this.state === 'closed') closed.resolve();
    return (this.lock = { ready, closed });
  }

  release() {
    const error = invalidState('Writer has been released');
    this.lock?.ready.reject(error);
    this.lock?.closed.reject(error);
    this.lock = null;
  }

  /** @param {unknown} chunk @returns {Promise<void>} */
  write(chunk) {
    let size = 1;
    try {
      if (this.state === 'writable') size = sizeOf(this.measure, chunk);
    } catch (error) {
      this.fail(error);
    }
    if (this.closing && this.state !== 'errored')
      return Promise.reject(invalidState('WritableStream is closed'));
    if (this.state !== 'writable') return Promise.reject(this.error);
    /** @type {Outcome} */
    const outcome = Promise.withResolvers();
    this.writes.push({ chunk, outcome }, size);
    this.#updateReadiness();
    this.#advance();
    return outcome.promise;
  }

  #updateReadiness() {
    const isFull = this.writes.size >= this.measure.highWaterMark;
    if (this.closing || this.state !== 'writable' || isFull === this.isFull) return;
    this.isFull = isFull;
    if (!isFull) this.lock?.ready.resolve();
    else if (this.lock) this.lock.ready = new Latch();
  }

  /** @returns {Promise<void>} */
  close() {
    if (this.state === 'closed' || this.state === 'errored')
      return Promise.reject(invalidState('WritableStream is closed'));
    if (this.closing) return Promise.reject(invalidState('Failure closing WritableStream'));
    const { promise } = (this.closing = Promise.withResolvers());
    if (this.state === 'writable') this.lock?.ready.resolve();
    this.#advance();
    return promise;
  }

  #advance() {
    if (this.#isBusy) return;
    if (this.state === 'erroring') return this.#finishFailing();
    if (this.state !== 'writable' || (this.writes.length === 0 && !this.closing)) return;
    this.#isBusy = true;
    if (this.writes.length === 0) this.#call('close').then(this.#onClosed, this.#onCloseRefused);
    else
      this.#call('write', this.writes.peek().chunk, this.controller).then(
        this.#onWritten,
        this.#onWriteRefused,
      );
  }

  #onWritten = () => {
    this.#isBusy = false;
    this.writes.shift().outcome.resolve();
    this.#updateReadiness();
    this.#advance();
  };

  #onWriteRefused = (/** @type {unknown} */ error) => {
    this.writes.shift().outcome.reject(error);
    this.#onRefusal(error);
  };

  #onClosed = () => {
    this.closing?.resolve();
    this.#aborting?.outcome.resolve();
    this.state = 'closed';
    this.error = undefined;
    this.#steps = {};
    this.lock?.closed.resolve();
    this.closed.resolve();
  };

  #onCloseRefused = (/** @type {unknown} */ error) => {
    this.closing?.reject(error);
    this.#aborting?.outcome.reject(error);
    this.#aborting = null;
    this.#onRefusal(error);
  };

  /** @param {unknown} error */
  #onRefusal(error) {
    this.#isBusy = false;
    if (this.state === 'writable') this.fail(error);
    else this.#advance();
  }

  /** @param {unknown} error */
  fail(error) {
    if (this.state !== 'writable') return;
    this.state = 'erroring';
    this.error = error;
    this.lock?.ready.reject(error);
    this.#advance();
  }

  #finishFailing() {
    const { error } = this;
    const aborting = this.#aborting;
    this.state = 'errored';
    for (const { outcome } of this.writes.takeAll()) outcome.reject(error);
    const report = () => {
      this.closing?.reject(error);
      this.lock?.closed.reject(error);
      this.closed.reject(error);
    };
    if (aborting && !aborting.isLate) {
      this.#call('abort', aborting.reason).then(
        () => (aborting.outcome.resolve(), report()),
        (failure) => (aborting.outcome.reject(failure), report()),
      );
    } else {
      aborting?.outcome.reject(error);
      report();
    }
    this.#steps = {};
  }

  /** @param {unknown} reason @returns {Promise<void>} */
  abort(reason) {
    const hasEnded = () => this.state === 'closed' || this.state === 'errored';
    if (!hasEnded()) this.aborter.abort(reason);
    if (hasEnded()) return Promise.resolve();
    const { outcome } = (this.#aborting ??= {
      outcome: Promise.withResolvers(),
      reason,
      isLate: this.state === 'erroring',
    });
    this.fail(reason);
    return outcome.promise;
  }
}

/** @param {unknown} stream */
function sinkOf(stream, name = 'stream') {
  if (stream instanceof WritableStream) return stream[CORE];
  throw invalidType(name, 'an instance of WritableStream', stream);
}

const locked = () => Promise.reject(invalidState('WritableStream is locked'));
const unbound = () => invalidState('Writer is not bound to a WritableStream');

class WritableStream {
  /** @type {Sink} */
  [CORE] = UNSET;
  /** @param {Record<string, unknown>} [sink] @param {Web.Strategy} [strategy] */
  constructor(sink = {}, strategy = undefined) {
    if (Object(sink) !== sink) throw invalidType('sink', 'of type object', sink);
    if (sink.type !== undefined)
      throw codedRangeError('ERR_INVALID_ARG_VALUE', "The argument 'type' is invalid");
    markAsUncloneable(this);
    this[CORE] = new Sink(readStrategy(strategy, 1));
    this[CORE].start(sink);
  }

  get locked() {
    return this[CORE].lock !== null;
  }

  /** @param {unknown} [reason] */
  abort(reason) {
    return this[CORE].lock ? locked() : this[CORE].abort(reason);
  }

  close() {
    return this[CORE].lock ? locked() : this[CORE].close();
  }

  getWriter() {
    return new WritableStreamDefaultWriter(this);
  }

  // By these, `node:stream` asks about a web stream.

  get [Symbol.for('nodejs.stream.errored')]() {
    return this[CORE].state === 'errored';
  }

  get [Symbol.for('nodejs.stream.writable')]() {
    return this[CORE].state === 'writable';
  }

  get [Symbol.for('nodejs.webstream.isClosedPromise')]() {
    return this[CORE].closed;
  }

  /** @param {unknown} error */
  [Symbol.for('nodejs.webstream.controllerErrorFunction')](error) {
    this[CORE].fail(error);
  }
}

class WritableStreamDefaultWriter {
  /** @type {Sink | null} */
  #sink;
  #lock;

  /** @param {unknown} stream */
  constructor(stream) {
    this.#sink = sinkOf(stream);
    this.#lock = this.#sink.acquire();
  }

  get closed() {
    return this.#lock.closed.promise;
  }

  get desiredSize() {
    if (!this.#sink) throw unbound();
    return this.#sink.desiredSize;
  }

  get ready() {
    return this.#lock.ready.promise;
  }

  /** @param {unknown} [reason] */
  abort(reason) {
    return this.#sink?.abort(reason) ?? Promise.reject(unbound());
  }

  close() {
    return this.#sink?.close() ?? Promise.reject(unbound());
  }

  releaseLock() {
    this.#sink?.release();
    this.#sink = null;
  }

  /** @param {unknown} [chunk] */
  write(chunk) {
    return this.#sink?.write(chunk) ?? Promise.reject(unbound());
  }
}

class WritableStreamDefaultController {
  /** @type {Sink} */
  [CORE];

  constructor() {
    throw illegalConstructor();
  }

  get signal() {
    return this[CORE].aborter.signal;
  }

  /** @param {unknown} [error] */
  error(error) {
    this[CORE].fail(error);
  }
}

defineInterface(WritableStream, ({ locked, [CORE]: { state } }) => ({ locked, state }));
defineInterface(WritableStreamDefaultWriter, ({ closed, ready }) => ({ close: closed, ready }));
defineInterface(WritableStreamDefaultController, () => ({}));

module.exports = { WritableStream, WritableStreamDefaultController, WritableStreamDefaultWriter, sinkOf };
