'use strict';
// `pipeline`: joins streams, iterables and functions, and destroys them all if one fails.

const { codedTypeError, invalidType, requireFunction } = require('pancake:checks');
const { AbortError, checkSignalOption, onAbort } = require('../abort.js');
const { missingArgument } = require('../errors.js');
const { streamError } = require('./base.js');
const { finished, tearDown } = require('./finished.js');
const { bothErrors } = require('./lifecycle.js');
const status = require('./status.js');

const { hasReadSide, isIterable, isNodeStream } = status;

/** @typedef {(error: Streams.Failure, value?: unknown) => void} Callback */
/** @typedef {{ signal?: AbortSignal, end?: boolean }} Options */

/** @param {Streams.Failure} error */
const isPremature = (error) => error?.code === 'ERR_STREAM_PREMATURE_CLOSE';

/** @param {string} expected @param {string} name @param {unknown} value */
function badReturn(expected, name, value) {
  const got = value?.constructor?.name ? `an instance of ${value.constructor.name}` : `${value}`;
  const message = `Expected ${expected} to be returned from the "${name}" function but got ${got}.`;
  return codedTypeError('ERR_INVALID_RETURN_VALUE', message);
}

/** @param {Streams.Foreign} source @returns {AsyncIterable<Streams.Chunk>} */
function iterableOf(source) {
  if (isIterable(source)) return source;
  if (hasReadSide(source)) return require('./iteration.js').iterate(source);
  throw invalidType('val', 'an instance of Readable, Iterable, or AsyncIterable', source);
}

class Pipeline {
  /** @type {Streams.Failure} */
  #error;
  /** What the last function resolved with. @type {unknown} */
  #result;
  /** The joins that are not yet complete. */
  #open = 0;
  /** @type {((error: Error) => void)[]} */
  #destroyers = [];
  /** A last stream that can be read goes on without our listeners. @type {(() => void)[]} */
  #releases = [];
  /** Made only if there is a function to give its signal to. @type {AbortController | undefined} */
  #controller;
  #ignoreSignal;
  #callback;

  /** @param {Callback} callback @param {AbortSignal} [signal] */
  constructor(callback, signal) {
    this.#callback = callback;
    this.#ignoreSignal = signal && onAbort(signal, () => this.#note(new AbortError(signal)));
  }

  /** @param {Streams.Failure} error */
  #note(error, isLast = false) {
    // These two errors are what the other streams say as they are destroyed, so a real cause replaces them.
    if (error && (!this.#error || isPremature(this.#error) || this.#error.name === 'AbortError'))
      this.#error = error;
    if (!this.#error && !isLast) return;
    for (const destroy of this.#destroyers.splice(0))
      destroy(this.#error ?? streamError('ERR_STREAM_DESTROYED', 'pipe'));
    this.#ignoreSignal?.();
    this.#controller?.abort();
    if (!isLast) return;
    if (!this.#error) for (const release of this.#releases) release();
    process.nextTick(this.#callback, this.#error, this.#result);
  }

  /** Holds the pipeline open until the result is called. @returns {Streams.Done} */
  #hold() {
    this.#open++;
    return (error) => this.#note(error, --this.#open === 0);
  }

  /** @param {Streams.Foreign} stream @param {boolean} isFirst @param {boolean} isLast @param {boolean} ends */
  #guard(stream, isFirst, isLast, ends) {
    const releases = isLast && status.isReadable(stream) ? this.#releases : [];
    if (ends) {
      let isComplete = false;
      releases.push(
        finished(stream, { readable: !isLast, writable: !isFirst }, (error) => (isComplete = !error)),
      );
      this.#destroyers.push((error) => isComplete || tearDown(stream, error));
    }
    /** @type {Streams.Done} */
    const onError = (error) => {
      if (error && error.name !== 'AbortError' && !isPremature(error)) this.#note(error);
    };
    stream.on('error', onError);
    releases.push(() => stream.removeListener('error', onError));
    return releases;
  }

  /** @param {Streams.Foreign} source @param {Streams.Foreign} target @param {boolean} ends */
  #pipe(source, target, ends) {
    const sourceDone = this.#hold();
    const targetDone = this.#hold();
    let isEnded = false;
    const end = () => {
      isEnded = true;
      target.end();
    };
    target.on('close', () => isEnded || this.#note(streamError('ERR_STREAM_PREMATURE_CLOSE')));
    source.pipe(target, { end: false });
    if (!ends) targetDone();
    else if (status.hasEnded(source)) process.nextTick(end);
    else source.once('end', end);
    finished(source, { readable: true, writable: false }, (error) => {
      const side = source._readableState;
      // A source that closed with all its data queued can still be read to the end.
      if (isPremature(error) && side?.ended && !side.errored && !side.errorEmitted) {
        source.once('end', sourceDone).once('error', sourceDone);
      } else sourceDone(error);
    });
    return finished(
      target,
      { readable: false, writable: true },
      ends ? targetDone : (error) => this.#note(error),
    );
  }

  /** @param {AsyncIterable<Streams.Chunk>} source @param {Streams.Foreign} target @param {boolean} ends */
  async #pump(source, target, ends) {
    const done = this.#hold();
    /** @type {Streams.Failure} */
    let failure;
    /** @type {((value?: unknown) => void) | undefined} */
    let wake;
    const onDrain = () => wake?.();
    const pause = async () => {
      if (!failure) await new Promise((resolve) => (wake = resolve));
      if (failure) throw failure;
    };
    target.on('drain', onDrain);
    const unwatch = finished(target, { readable: false }, (error) => {
      failure = error;
      wake?.();
    });
    try {
      if (target.writableNeedDrain) await pause();
      for await (const chunk of source) if (!target.write(chunk)) await pause();
      if (ends) {
        target.end();
        await pause();
      }
      done();
    } catch (error) {
      done(bothErrors(failure, /** @type {Error} */ (error)));
    } finally {
      unwatch();
      target.off('drain', onDrain);
    }
  }

  /** @param {AsyncIterable<Streams.Chunk>} source @param {WritableStream} target @param {boolean} ends */
  async #pumpToWeb(source, target, ends) {
    const writer = target.getWriter();
    const done = this.#hold();
    try {
      for await (const chunk of source) {
        await writer.ready;
        // A failed write is reported by `ready` or `close`.
        writer.write(chunk).catch(() => {});
      }
      await writer.ready;
      if (ends) await writer.close();
      done();
    } catch (error) {
      await writer.abort(error).catch(() => {});
      done(/** @type {Error} */ (error));
    }
  }

  /** Gives what a last function returned as a stream. @param {Streams.Foreign} outcome @param {boolean} ends */
  #collect(outcome, ends) {
    const output = new (require('./transform.js').PassThrough)({ objectMode: true });
    if (typeof outcome?.then === 'function') {
      const done = this.#hold();
      outcome.then(
        (/** @type {unknown} */ value) => {
          this.#result = value;
          if (value !== undefined && value !== null) output.write(value);
          if (ends) output.end();
          done();
        },
        (/** @type {Error} */ error) => {
          output.destroy(error);
          done(error);
        },
      );
    } else if (outcome?.[Symbol.asyncIterator] || status.isWebPair(outcome)) {
      this.#pump(status.isWebPair(outcome) ? outcome.readable : outcome, output, ends);
    } else throw badReturn('AsyncIterable or Promise', 'destination', outcome);
    output.on('error', (error) => this.#note(error));
    this.#destroyers.push(() => this.#error && output.destroy(this.#error));
    return output;
  }

  /** @param {Streams.Foreign[]} stages @param {boolean} endsLast @returns {Streams.Foreign} */
  join(stages, endsLast) {
    return stages.reduce((previous, stage, index) => {
      const isFirst = index === 0;
      const isLast = index === stages.length - 1;
      const ends = !isLast || endsLast;
      const source = status.isWebPair(previous) ? previous.readable : previous;
      if (typeof stage === 'function') {
        const options = { signal: (this.#controller ??= new AbortController()).signal };
        const outcome = isFirst ? stage(options) : stage(iterableOf(source), options);
        if (isLast) return this.#collect(outcome, ends);
        if (isFirst ? isIterable(outcome) : outcome?.[Symbol.asyncIterator]) return outcome;
        if (isFirst) throw badReturn('Iterable, AsyncIterable or Stream', 'source', outcome);
        throw badReturn('AsyncIterable', `transform[${index - 1}]`, outcome);
      }
      if (isNodeStream(stage)) {
        const next = stages[index + 1];
        if (next?.closed || next?.destroyed) throw streamError('ERR_STREAM_UNABLE_TO_PIPE');
        const releases = this.#guard(stage, isFirst, isLast, ends);
        if (isFirst) return stage;
        if (hasReadSide(source)) releases.push(this.#pipe(source, stage, ends));
        else this.#pump(iterableOf(source), stage, ends);
      } else if (!isFirst && status.isWebStream(stage)) {
        this.#pumpToWeb(iterableOf(source), stage.writable ?? stage, ends);
      } else if (!isFirst || !(isIterable(stage) || status.isWebPair(stage))) {
        const adapted = require('./compose.js').duplexFrom(stage, 'body');
        return isFirst ? adapted : this.join([source, adapted], ends);
      }
      return stage;
    }, undefined);
  }
}

/** @param {Streams.Foreign[]} stages @param {Callback} callback @param {Options} [options] */
function run(stages, callback, options) {
  if (stages.length === 1 && Array.isArray(stages[0])) stages = stages[0];
  if (stages.length < 2) throw missingArgument('streams');
  checkSignalOption(options?.signal);
  return new Pipeline(callback, options?.signal).join(stages, options?.end !== false);
}

/** @param {Streams.Foreign[]} stages */
function pipeline(...stages) {
  const callback = requireFunction('streams[stream.length - 1]', stages.pop());
  return run(stages, callback);
}

/** @param {Streams.Foreign[]} stages */
function whenPiped(...stages) {
  return new Promise((resolve, reject) => {
    const last = stages.at(-1);
    const isStage =
      typeof last !== 'object' || isNodeStream(last) || isIterable(last) || status.isWebStream(last);
    const options = isStage ? undefined : stages.pop();
    run(stages, (error, value) => (error ? reject(error) : resolve(value)), options);
  });
}

Object.defineProperty(pipeline, Symbol.for('nodejs.util.promisify.custom'), { value: whenPiped });

module.exports = { badReturn, pipeline, whenPiped };
