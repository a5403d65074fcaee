'use strict';
// Between `node:stream` and web streams: the `toWeb` and `fromWeb` functions.

const { Duplex, Readable, Writable, finished } = require('node:stream');
const { invalidType } = require('pancake:checks');
const { AbortError } = require('../abort.js');
const { bytesOf } = require('../bytes.js');
const { streamError } = require('../stream/base.js');
const { CORE, dictionary } = require('./interface.js');
const { ReadableStream, ReadableStreamDefaultReader, sourceOf } = require('./readable.js');
const { WritableStream, WritableStreamDefaultWriter, sinkOf } = require('./writable.js');

/** @import { DuplexOptions, Readable as NodeReadable, Writable as NodeWritable } from 'node:stream' */

/** To the web, a stream that closed early was aborted. @param {NonNullable<Streams.Failure>} error */
const webError = (error) =>
  error.code === 'ERR_STREAM_PREMATURE_CLOSE' ? new AbortError({ reason: error }) : error;

/** @param {NodeReadable} stream @param {{ strategy?: Web.Strategy, type?: string }} [options] @param {(error: unknown) => unknown} [translate] */
function readableToWeb(stream, options, translate = (error) => error) {
  if (typeof Reflect.get(Object(stream), '_readableState') !== 'object') {
    throw invalidType('streamReadable', 'an stream.Readable', stream);
  }
  const { strategy, type } = dictionary('options', options);
  const { readableObjectMode: holdsObjects, readableHighWaterMark: highWaterMark } = stream;
  const size = holdsObjects || type ? undefined : (/** @type {ArrayLike<unknown>} */ chunk) => chunk.length;
  const web = new ReadableStream(
    {
      type,
      pull: () => void stream.resume(),
      cancel: (/** @type {Error} */ reason) => void stream.destroy(reason ?? new AbortError()),
    },
    strategy ?? { highWaterMark, size },
  );
  const source = web[CORE];
  finished(stream.pause(), { writable: false }, (error) =>
    error ? source.fail(translate(webError(error))) : source.end(),
  );
  stream.on('data', (chunk) => {
    source.enqueue(!holdsObjects && Buffer.isBuffer(chunk) ? new Uint8Array(chunk) : chunk);
    if (!source.wantsChunks) stream.pause();
  });
  return web;
}

/** @param {NodeWritable} stream @param {(error: unknown) => unknown} [translate] */
function writableToWeb(stream, translate = (error) => error) {
  if (typeof stream?.write !== 'function' || typeof stream.on !== 'function') {
    throw invalidType('streamWritable', 'an stream.Writable', stream);
  }
  /** The write or the close that waits. @type {PromiseWithResolvers<void> | undefined} */
  let waiting;
  const wait = () => (waiting = Promise.withResolvers()).promise;
  const web = new WritableStream(
    {
      /** @param {unknown} chunk */
      write(chunk) {
        try {
          return stream.write(stream.writableObjectMode ? chunk : (bytesOf(chunk) ?? chunk))
            ? undefined
            : wait();
        } catch (error) {
          stream.destroy(/** @type {Error} */ (error));
          throw error;
        }
      },
      close: () => (stream.end(), wait()),
      abort: (/** @type {Error} */ reason) => void stream.destroy(reason ?? new AbortError()),
    },
    { highWaterMark: stream.writableObjectMode ? stream.writableHighWaterMark : 1 },
  );
  stream.on('drain', () => waiting?.resolve());
  finished(stream, { readable: false }, (error) => {
    if (!error && web[CORE].closing) return waiting?.resolve();
    const reason = error ? translate(webError(error)) : new AbortError();
    waiting?.reject(reason);
    web[CORE].fail(reason);
  });
  return web;
}

/** Calls back outside the promise, so that what the callback throws is uncaught. @param {Promise<unknown>} promise @param {Streams.Done} done */
function report(promise, done) {
  promise.then(
    () => process.nextTick(done),
    (error) => process.nextTick(done, error ?? new AbortError()),
  );
}

/**
 * @template {NodeReadable | NodeWritable} Stream
 * @param {new (options: any) => Stream} Class @param {unknown} readable @param {unknown} writable @param {DuplexOptions} [options]
 */
function fromWeb(Class, readable, writable, options) {
  const reader = readable ? new ReadableStreamDefaultReader(readable) : undefined;
  const writer = writable ? new WritableStreamDefaultWriter(writable) : undefined;
  const fail = (/** @type {Streams.Failure} */ error) => void stream.destroy(error ?? new AbortError());
  const {
    allowHalfOpen = false,
    decodeStrings,
    encoding,
    highWaterMark,
    objectMode,
    signal,
  } = dictionary('options', options);
  const stream = new Class({
    allowHalfOpen,
    decodeStrings,
    encoding,
    highWaterMark,
    objectMode,
    signal,
    /** @this {NodeReadable} */
    read() {
      reader
        ?.read()
        .then(({ done, value }) => this.push(done ? null : value))
        .catch(fail);
    },
    /** @param {unknown} chunk @param {string} _encoding @param {Streams.Done} done */
    write: (chunk, _encoding, done) => writer && report(writer.write(chunk), done),
    /** @param {Streams.Done} done */
    final: (done) => writer && report(writer.close(), done),
    /** @param {Error | null} error @param {Streams.Done} done */
    destroy(error, done) {
      const stops = [reader?.cancel(error), error ? writer?.abort(error) : writer?.close()];
      report(Promise.allSettled(stops), () => done(error));
    },
  });
  reader?.closed.catch(fail);
  writer?.closed.then(() => {
    if (!Reflect.get(stream, 'writableEnded')) fail(streamError('ERR_STREAM_PREMATURE_CLOSE'));
  }, fail);
  return stream;
}

/** @param {unknown} stream @param {DuplexOptions} [options] */
function readableFromWeb(stream, options) {
  sourceOf(stream, 'readableStream');
  return fromWeb(Readable, stream, undefined, options);
}

/** @param {unknown} stream @param {DuplexOptions} [options] */
function writableFromWeb(stream, options) {
  sinkOf(stream, 'writableStream');
  return fromWeb(Writable, undefined, stream, options);
}

/** @param {{ readable: unknown, writable: unknown }} pair @param {DuplexOptions} [options] */
function duplexFromWeb(pair, options) {
  const { readable, writable } = dictionary('pair', pair);
  sourceOf(readable, 'pair.readable');
  sinkOf(writable, 'pair.writable');
  return fromWeb(Duplex, readable, writable, options);
}

/** @param {NodeReadable & NodeWritable} stream */
const duplexToWeb = (stream) => ({ writable: writableToWeb(stream), readable: readableToWeb(stream) });

module.exports = {
  duplexFromWeb,
  duplexToWeb,
  readableFromWeb,
  readableToWeb,
  writableFromWeb,
  writableToWeb,
};
