'use strict';
// `TransformStream`: <https://streams.spec.whatwg.org/#ts-class>

const { codedRangeError, invalidType } = require('pancake:checks');
const { markAsUncloneable } = require('pancake:worker');
const { illegalConstructor } = require('../errors.js');
const { CORE, defineInterface, invalidState } = require('./interface.js');
const { Latch, callStart, readStrategy, stepOf } = require('./queuing.js');
const { ReadableStream } = require('./readable.js');
const { WritableStream } = require('./writable.js');

/** What joins the two sides. */
class Junction {
  /** Writes wait on it while the readable side wants nothing. @type {InstanceType<typeof Latch> | null} */
  blockage = new Latch();
  /** The first of flushing and cancelling is the only one to happen. @type {Promise<void> | undefined} */
  #ending;
  #transform;
  #flush;
  #cancel;
  /** @type {object} */
  controller = Object.create(TransformStreamDefaultController.prototype, { [CORE]: { value: this } });

  /** @param {Record<string, unknown>} transformer @param {Web.Measure} inward @param {Web.Measure} outward */
  constructor(transformer, inward, outward) {
    this.#transform =
      stepOf('transformer', transformer, 'transform') ?? (async (chunk) => this.enqueue(chunk));
    this.#flush = stepOf('transformer', transformer, 'flush');
    this.#cancel = stepOf('transformer', transformer, 'cancel');
    const started = Promise.withResolvers();
    const start = () => started.promise;
    this.writable = new WritableStream(
      { start, write: this.#write.bind(this), close: this.#close.bind(this), abort: this.#abort.bind(this) },
      inward,
    );
    this.readable = new ReadableStream(
      { start, pull: this.#unblock.bind(this), cancel: this.#cancelled.bind(this) },
      outward,
    );
    this.sink = this.writable[CORE];
    this.source = this.readable[CORE];
    started.resolve(callStart('transformer', transformer, this.controller));
  }

  #unblock() {
    this.blockage?.resolve();
    this.blockage = null;
  }

  /** @param {unknown} chunk */
  async #write(chunk) {
    if (this.blockage) {
      await this.blockage.promise;
      if (this.sink.state === 'erroring') throw this.sink.error;
    }
    try {
      await this.#transform(chunk, this.controller);
    } catch (error) {
      this.fail(error);
      throw error;
    }
  }

  /** @param {Promise<unknown> | undefined} step @param {{ state: string, error: unknown, fail(error: unknown): void }} other @param {() => void} then */
  async #end(step, other, then) {
    try {
      await step;
      if (other.state === 'errored') throw other.error;
      then();
    } catch (error) {
      other.fail(error);
      throw error;
    } finally {
      this.#unblock();
    }
  }

  #close() {
    return (this.#ending ??= this.#end(this.#flush?.(this.controller), this.source, () =>
      this.source.close(),
    ));
  }

  /** @param {unknown} reason */
  #abort(reason) {
    return (this.#ending ??= this.#end(this.#cancel?.(reason), this.source, () => this.source.fail(reason)));
  }

  /** @param {unknown} reason */
  #cancelled(reason) {
    return (this.#ending ??= this.#end(this.#cancel?.(reason), this.sink, () => this.sink.fail(reason)));
  }

  /** @param {unknown} chunk */
  enqueue(chunk) {
    if (!this.source.isOpen) throw invalidState('Unable to enqueue');
    try {
      this.source.enqueue(chunk);
    } catch (error) {
      this.fail(error);
      throw error;
    }
    if (!this.source.wantsChunks) this.blockage ??= new Latch();
  }

  /** @param {unknown} error */
  fail(error) {
    this.source.fail(error);
    this.stopWrites(error);
  }

  /** @param {unknown} error */
  stopWrites(error) {
    this.sink.fail(error);
    this.#unblock();
  }
}

class TransformStream {
  /** @type {Junction} */
  [CORE];

  /** @param {Record<string, unknown>} [transformer] @param {Web.Strategy} [writableStrategy] @param {Web.Strategy} [readableStrategy] */
  constructor(transformer = {}, writableStrategy = undefined, readableStrategy = undefined) {
    if (Object(transformer) !== transformer) throw invalidType('transformer', 'of type object', transformer);
    for (const name of ['readableType', 'writableType']) {
      if (transformer[name] === undefined) continue;
      throw codedRangeError('ERR_INVALID_ARG_VALUE', `The property 'transformer.${name}' is invalid`);
    }
    markAsUncloneable(this);
    this[CORE] = new Junction(
      transformer,
      readStrategy(writableStrategy, 1),
      readStrategy(readableStrategy, 0),
    );
  }

  get readable() {
    return this[CORE].readable;
  }

  get writable() {
    return this[CORE].writable;
  }
}

class TransformStreamDefaultController {
  /** @type {Junction} */
  [CORE];

  constructor() {
    throw illegalConstructor();
  }

  get desiredSize() {
    return this[CORE].source.desiredSize;
  }

  /** @param {unknown} [chunk] */
  enqueue(chunk) {
    this[CORE].enqueue(chunk);
  }

  /** @param {unknown} [reason] */
  error(reason) {
    this[CORE].fail(reason);
  }

  terminate() {
    this[CORE].source.close();
    this[CORE].stopWrites(invalidState('TransformStream has been terminated'));
  }
}

defineInterface(TransformStream, ({ readable, writable, [CORE]: { blockage } }) => ({
  readable,
  writable,
  backpressure: blockage !== null,
}));
defineInterface(TransformStreamDefaultController, () => ({}));

module.exports = { TransformStream, TransformStreamDefaultController };
