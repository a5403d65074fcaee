'use strict';
// Duplex streams made of other things: `Duplex.from`, `compose` and `duplexPair`.

const { invalidType, invalidValue } = require('pancake:checks');
const { AbortError } = require('../abort.js');
const { missingArgument } = require('../errors.js');
const Duplex = require('./duplex.js');
const { finished, tearDown } = require('./finished.js');
const { from, isThenable } = require('./iteration.js');
const { badReturn, pipeline } = require('./pipeline.js');
const Readable = require('./readable.js');
const status = require('./status.js');
const Writable = require('./writable.js');

/** One stream that writes to `input` and reads from `output`. @param {Streams.Foreign} input @param {Streams.Foreign} output */
function bridge(input, output) {
  /** What answers the write or the end that is waiting on `input`. @type {Streams.Done | undefined} */
  let waiting;
  function answer() {
    const done = waiting;
    waiting = undefined;
    done?.();
  }
  let wantsData = false;
  function forward() {
    for (let chunk; wantsData && (chunk = output.read()) !== null;) wantsData = duplex.push(chunk);
  }
  const duplex = new Duplex(
    /** @type {Streams.Options} */ ({
      readable: !!output,
      writable: !!input,
      readableObjectMode: !!output?.readableObjectMode,
      writableObjectMode: !!input?.writableObjectMode,
      write(chunk, encoding, done) {
        if (input.write(chunk, encoding)) done();
        else waiting = done;
      },
      final(done) {
        waiting = done;
        if (input.writableFinished) answer();
        else input.end();
      },
      read() {
        wantsData = true;
        forward();
      },
      destroy(error, done) {
        if (!error && !((!input || input.writableFinished) && (!output || output.readableEnded)))
          error = new AbortError();
        tearDown(input, error);
        tearDown(output, error);
        done(error);
      },
    }),
  );
  /** @type {Streams.Done} */
  const onDone = (error) => error && duplex.destroy(error);
  if (input) finished(input.on('drain', answer).on('finish', answer), { readable: false }, onDone);
  if (output) {
    output.on('readable', forward).on('end', () => duplex.push(null));
    finished(output, { writable: false }, onDone);
  }
  return duplex;
}

/** @param {Function} body Takes the chunks that are written. @param {string} name @returns {Streams.Foreign} */
function fromFunction(body, name) {
  const input = new (require('./transform.js').PassThrough)({ objectMode: true, highWaterMark: 1 });
  const controller = new AbortController();
  input.on('error', () => controller.abort());
  const outcome = body(input.iterator({ destroyOnReturn: false }), { signal: controller.signal });
  if (status.isNodeStream(outcome)) return duplexFrom(outcome, name);
  // What is written after the function has returned is dropped.
  if (status.isIterable(outcome))
    return bridge(
      input,
      from(outcome).on('end', () => input.resume()),
    );
  if (!isThenable(outcome)) throw badReturn('Iterable, AsyncIterable or AsyncFunction', name, outcome);
  const duplex = bridge(input, null);
  const completion = Promise.resolve(outcome).then((value) => {
    if (value !== undefined && value !== null) throw badReturn('nully', 'body', value);
    input.resume();
  });
  completion.catch((error) => duplex.destroy(error));
  const endInput = duplex._final;
  duplex._final = (done) => endInput.call(duplex, () => completion.then(() => process.nextTick(done), done));
  return duplex;
}

/** @param {Streams.Foreign} body @param {string} name @returns {Streams.Foreign} */
function duplexFrom(body, name) {
  if (status.isNodeStream(body)) {
    const [reads, writes] = [status.hasReadSide(body), status.hasWriteSide(body)];
    return body._readableState && body.write ? body : bridge(writes && body, reads && body);
  }
  if (status.isWebReadable(body)) return bridge(null, Readable.fromWeb(body));
  if (status.isWebWritable(body)) return bridge(Writable.fromWeb(body), null);
  if (typeof body === 'function') return fromFunction(body, name);
  if (typeof body?.stream === 'function' && body.arrayBuffer) return duplexFrom(body.stream(), name);
  if (status.isIterable(body)) return from(body, { writable: false }, Duplex);
  if (typeof body?.readable === 'object' || typeof body?.writable === 'object') {
    /** @param {Streams.Foreign} part */
    const half = (part) => (!part || status.isNodeStream(part) ? part : duplexFrom(part, name));
    return bridge(half(body.writable), half(body.readable));
  }
  if (!isThenable(body))
    throw invalidType(name, 'a stream, an iterable, a function, a Blob or a Promise', body);
  const duplex = new Duplex(
    /** @type {Streams.Options} */ ({ objectMode: true, writable: false, read() {} }),
  );
  Promise.resolve(body).then(
    (value) => {
      if (value !== undefined && value !== null) duplex.push(value);
      duplex.push(null);
    },
    (error) => duplex.destroy(error),
  );
  return duplex;
}

/** @param {unknown[]} stages @returns {Streams.Foreign} */
function compose(stages) {
  if (stages.length === 0) throw missingArgument('streams');
  if (stages.length === 1) return duplexFrom(stages[0], 'body');
  const streams = stages.map((stage, index) => {
    const name = `streams[${index}]`;
    const stream = status.isNodeStream(stage) ? stage : duplexFrom(stage, name);
    if (index < stages.length - 1 && !status.isReadable(stream))
      throw invalidValue(name, 'must be readable', stage);
    if (index > 0 && !status.isWritable(stream)) throw invalidValue(name, 'must be writable', stage);
    return stream;
  });
  const [head, tail] = [streams[0], streams.at(-1)];
  const [input, output] = [status.isWritable(head) && head, status.isReadable(tail) && tail];
  const duplex = bridge(input, output);
  const { promise: completion, resolve } = Promise.withResolvers();
  pipeline(streams, (/** @type {Streams.Failure} */ error) => {
    if (error || (!input && !output)) duplex.destroy(error ?? undefined);
    else resolve(undefined);
  });
  // The input is finished only once it has all reached the last stream.
  const endInput = duplex._final;
  duplex._final = (done) => endInput.call(duplex, () => completion.then(() => process.nextTick(done)));
  return duplex;
}

/** Two streams, each of which reads what is written to the other. @param {Streams.Options} [options] */
function duplexPair(options) {
  /** The answer to the write that each has made. @type {(Streams.Done | undefined)[]} */
  const waiting = [];
  /** @type {import('node:stream').Duplex[]} */
  const pair = [0, 1].map((own) => {
    const other = 1 - own;
    return new Duplex({
      ...options,
      read() {
        const done = waiting[other];
        waiting[other] = undefined;
        done?.();
      },
      write(chunk, _, done) {
        if (chunk.length === 0) return process.nextTick(done);
        waiting[own] = done;
        pair[other].push(chunk);
      },
      final(done) {
        pair[other].on('end', done).push(null);
      },
    });
  });
  return pair;
}

module.exports = { compose, duplexFrom, duplexPair };
