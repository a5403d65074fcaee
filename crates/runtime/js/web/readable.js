'use strict';
// `ReadableStream` and its readers.

const { codedTypeError, invalidType, invalidValue, outOfRange } = require('pancake:checks');
const { markAsUncloneable } = require('pancake:worker');
const { ByteSource, requireView } = require('./byte_source.js');
const { CORE, UNSET, defineInterface, dictionary, invalidState } = require('./interface.js');
const { readStrategy } = require('./queuing.js');
const { Lock, Source } = require('./source.js');

/** @typedef {{ value: any, done: boolean }} Result */

/** @param {any} stream @returns {InstanceType<typeof Source>} */
function sourceOf(stream, name = 'stream') {
  if (stream instanceof ReadableStream) return stream[CORE];
  throw invalidType(name, 'an instance of ReadableStream', stream);
}

/** A read whose outcome is a promise. */
class PromisedRead {
  /** @type {PromiseWithResolvers<Result>} */
  outcome = Promise.withResolvers();

  /** @param {unknown} value */
  chunk(value) {
    this.outcome.resolve({ value, done: false });
  }

  /** @param {unknown} [value] */
  close(value) {
    this.outcome.resolve({ value, done: true });
  }

  /** @param {unknown} error */
  error(error) {
    this.outcome.reject(error);
  }
}

/** @param {Record<string, unknown>} underlying @param {Web.Strategy | undefined} strategy */
function makeSource({ type, autoAllocateChunkSize }, strategy) {
  if (type === undefined) return new Source(readStrategy(strategy, 1));
  if (`${type}` !== 'bytes') throw invalidValue('source.type', 'is invalid', type);
  if (strategy?.size !== undefined) throw new RangeError('A byte stream cannot have a size function');
  const chunkSize =
    autoAllocateChunkSize === undefined ? undefined : Math.trunc(Number(autoAllocateChunkSize));
  if (chunkSize !== undefined && !(chunkSize > 0)) {
    throw invalidValue('source.autoAllocateChunkSize', 'is invalid', autoAllocateChunkSize);
  }
  return new ByteSource(readStrategy(strategy, 0), chunkSize);
}

class ReadableStream {
  /** @type {InstanceType<typeof Source>} */
  [CORE] = UNSET;
  /** @param {Record<string, unknown>} [source] @param {Web.Strategy} [strategy] */
  constructor(source = {}, strategy = undefined) {
    if (Object(source) !== source) throw invalidType('source', 'of type object', source);
    markAsUncloneable(this);
    this[CORE] = makeSource(source, strategy);
    this[CORE].start(source);
  }

  /** @param {any} iterable */
  static from(iterable) {
    const isAsync = iterable?.[Symbol.asyncIterator] != null;
    const iterate = iterable?.[isAsync ? Symbol.asyncIterator : Symbol.iterator];
    if (typeof iterate !== 'function')
      throw codedTypeError('ERR_ARG_NOT_ITERABLE', `${String(iterable)} must be iterable`);
    const iterator = iterate.call(iterable);
    /** @param {unknown} result */
    const checked = (result) => {
      if (Object(result) !== result) throw invalidState('The iterator must give an object');
      return /** @type {Result} */ (result);
    };
    /** @type {ReadableStream} */
    const stream = new ReadableStream(
      {
        async pull() {
          const { done, value } = checked(await iterator.next());
          if (done) stream[CORE].close();
          else stream[CORE].enqueue(isAsync ? value : await value);
        },
        /** @param {unknown} reason */
        cancel: async (reason) => iterator.return == null || checked(await iterator.return(reason)),
      },
      { highWaterMark: 0 },
    );
    return stream;
  }

  get locked() {
    return this[CORE].lock !== null;
  }

  /** @param {unknown} [reason] */
  cancel(reason) {
    return this[CORE].lock
      ? Promise.reject(invalidState('ReadableStream is locked'))
      : this[CORE].cancel(reason);
  }

  /** @param {{ mode?: string }} [options] */
  getReader(options) {
    const { mode } = dictionary('options', options);
    if (mode === undefined) return new ReadableStreamDefaultReader(this);
    if (`${mode}` !== 'byob') throw invalidValue('options.mode', 'is invalid', mode);
    return new ReadableStreamBYOBReader(this);
  }

  /** @param {{ readable: unknown, writable: unknown }} transform @param {Web.PipeOptions} [options] */
  pipeThrough(transform, options) {
    const readable = transform?.readable;
    sourceOf(readable, 'transform.readable');
    require('./pipe.js')
      .pipe(this[CORE], transform.writable, options)
      .catch(() => {});
    return readable;
  }

  /** @param {unknown} destination @param {Web.PipeOptions} [options] */
  pipeTo(destination, options) {
    try {
      return require('./pipe.js').pipe(this[CORE], destination, options);
    } catch (error) {
      return Promise.reject(error);
    }
  }

  tee() {
    return tee(this[CORE]);
  }

  /** @param {{ preventCancel?: boolean }} [options] */
  values(options) {
    return new StreamIterator(this[CORE], Boolean(dictionary('options', options).preventCancel));
  }

  /** @param {{ preventCancel?: boolean }} [options] */
  [Symbol.asyncIterator](options) {
    return this.values(options);
  }

  // By these, `node:stream` asks about a web stream.

  get [Symbol.for('nodejs.stream.disturbed')]() {
    return this[CORE].isDisturbed;
  }

  get [Symbol.for('nodejs.stream.errored')]() {
    return this[CORE].state === 'errored';
  }

  get [Symbol.for('nodejs.stream.readable')]() {
    return this[CORE].state === 'readable';
  }

  get [Symbol.for('nodejs.webstream.isClosedPromise')]() {
    return this[CORE].closed;
  }

  /** @param {unknown} error */
  [Symbol.for('nodejs.webstream.controllerErrorFunction')](error) {
    this[CORE].fail(error);
  }
}

/** @param {InstanceType<typeof Source>} source @returns {ReadableStream[]} */
function tee(source) {
  const lock = new Lock(source);
  const isBytes = source instanceof ByteSource;
  /** @type {PromiseWithResolvers<void>} */
  const ended = Promise.withResolvers();
  /** @type {unknown[]} */
  const reasons = [];
  let isReading = false;
  let mustReadAgain = false;

  /** @param {any} chunk */
  function share(chunk) {
    mustReadAgain = false;
    const copy = isBytes ? chunk.slice() : chunk;
    branches[0][CORE].enqueue(chunk);
    branches[1][CORE].enqueue(copy);
    isReading = false;
    if (mustReadAgain) pull();
  }

  /** @type {Web.Read} */
  const read = {
    // A microtask later, so that an error of the source comes first.
    chunk: (chunk) => void Promise.resolve(undefined).then(() => share(chunk)),
    close() {
      for (const branch of branches) branch[CORE].end();
      if (!(0 in reasons && 1 in reasons)) ended.resolve();
    },
    error() {},
  };

  function pull() {
    if (isReading) return void (mustReadAgain = true);
    isReading = true;
    source.read(read);
  }

  const branches = [0, 1].map((index) => {
    /** @param {unknown} reason */
    function cancel(reason) {
      reasons[index] = reason;
      if (1 - index in reasons) ended.resolve(source.cancel(reasons));
      return ended.promise;
    }
    return new ReadableStream({ type: isBytes ? 'bytes' : undefined, pull, cancel });
  });
  lock.closed.promise.catch((error) => {
    for (const branch of branches) branch[CORE].fail(error);
    ended.resolve();
  });
  return branches;
}

/** Each call waits for the one before it. */
class StreamIterator {
  #lock;
  #keepsStream;
  /** @type {Promise<Result> | undefined} */
  #last;

  /** @param {InstanceType<typeof Source>} source @param {boolean} keepsStream */
  constructor(source, keepsStream) {
    this.#lock = new Lock(source);
    this.#keepsStream = keepsStream;
  }

  /** @param {() => Promise<Result>} step */
  #inTurn(step) {
    return (this.#last = this.#last ? this.#last.then(step, step) : step());
  }

  #read = () => {
    const lock = this.#lock;
    const read = new PromisedRead();
    if (!lock.source) read.close();
    lock.source?.read({
      chunk: (chunk) => read.chunk(chunk),
      close: () => (lock.release(), read.close()),
      error: (error) => (lock.release(), read.error(error)),
    });
    return read.outcome.promise;
  };

  next() {
    return this.#inTurn(this.#read);
  }

  /** @param {unknown} [value] */
  return(value) {
    return this.#inTurn(async () => {
      const cancelled = this.#keepsStream || this.#lock.source?.cancel(value);
      this.#lock.release();
      await cancelled;
      return { done: true, value };
    });
  }
}

Object.setPrototypeOf(
  StreamIterator.prototype,
  Object.getPrototypeOf(Object.getPrototypeOf(async function* () {}).prototype),
);

const detached = () => Promise.reject(invalidState('The reader is not attached to a stream'));

class Reader {
  /** @type {InstanceType<typeof Lock>} */
  [CORE] = UNSET;
  /** @param {InstanceType<typeof Lock>} lock */
  constructor(lock) {
    this[CORE] = lock;
  }

  releaseLock() {
    this[CORE].release();
  }

  get closed() {
    return this[CORE].closed.promise;
  }

  /** @param {unknown} [reason] */
  cancel(reason) {
    return this[CORE].source?.cancel(reason) ?? detached();
  }
}

class ReadableStreamDefaultReader extends Reader {
  /** @param {unknown} stream */
  constructor(stream) {
    super(new Lock(sourceOf(stream)));
  }

  read() {
    const { source } = this[CORE];
    if (!source) return detached();
    const read = new PromisedRead();
    source.read(read);
    return read.outcome.promise;
  }
}

class ReadableStreamBYOBReader extends Reader {
  /** @param {unknown} stream */
  constructor(stream) {
    const source = sourceOf(stream);
    if (!source.lock && !(source instanceof ByteSource))
      throw invalidValue('stream', 'must be a byte stream', stream);
    super(new Lock(source, true));
  }

  /** @param {ArrayBufferView & { length?: number }} view @param {{ min?: number }} [options] */
  read(view, options) {
    const { source } = this[CORE];
    const read = new PromisedRead();
    try {
      if (requireView('view', view).byteLength === 0)
        throw invalidState('View or Viewed ArrayBuffer is zero-length or detached');
      const { min = 1 } = dictionary('options', options);
      if (!Number.isInteger(min) || min <= 0)
        throw invalidValue('options.min', 'must be greater than 0', min);
      if (min > (view.length ?? view.byteLength)) throw outOfRange('options.min', '<= view.length', min);
      if (!(source instanceof ByteSource)) return detached();
      source.readInto(view, min, read);
    } catch (error) {
      read.error(error);
    }
    return read.outcome.promise;
  }
}

defineInterface(ReadableStream, ({ locked, [CORE]: source }) => ({
  locked,
  state: source.state,
  supportsBYOB: source instanceof ByteSource,
}));
defineInterface(Reader);
for (const Class of [ReadableStreamDefaultReader, ReadableStreamBYOBReader]) {
  defineInterface(Class, ({ closed, [CORE]: lock }) => ({
    readRequests: lock.source?.reads.length ?? 0,
    close: closed,
  }));
}

/** A byte stream of what `next` gives, up to its first `null`. @param {Web.Feed} feed */
function byteStream(feed) {
  /** @type {ReadableStream} */
  const stream = new ReadableStream({
    type: 'bytes',
    async pull() {
      let chunk;
      do chunk = await feed.next();
      while (chunk?.length === 0);
      // The stream takes a chunk's memory, which is not ours to give.
      if (chunk) stream[CORE].enqueue(new Uint8Array(chunk));
      else stream[CORE].end();
    },
    cancel: (/** @type {unknown} */ reason) => feed.cancel?.(reason),
  });
  return stream;
}

module.exports = {
  ReadableStream,
  ReadableStreamBYOBReader,
  ReadableStreamDefaultReader,
  byteStream,
  sourceOf,
};
