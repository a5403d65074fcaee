'use strict';
// `pipeTo`: <https://streams.spec.whatwg.org/#readable-stream-pipe-to>

const { invalidType } = require('pancake:checks');
const { onAbort } = require('../abort.js');
const { dictionary, invalidState } = require('./interface.js');
const { ignore } = require('./queuing.js');
const { Lock } = require('./source.js');
const { sinkOf } = require('./writable.js');

/**
 * It throws if the pipe cannot begin.
 * @param {InstanceType<typeof import('./source.js').Source>} source @param {unknown} destination
 * @param {Web.PipeOptions | undefined} options @returns {Promise<void>}
 */
function pipe(source, destination, options) {
  const sink = sinkOf(destination, 'transform.writable');
  const { preventAbort, preventCancel, preventClose, signal } = dictionary('options', options);
  if (signal !== undefined && !(signal instanceof AbortSignal)) {
    throw invalidType('options.signal', 'an instance of AbortSignal', signal);
  }
  if (source.lock) throw invalidState('The ReadableStream is locked');
  if (sink.lock) throw invalidState('The WritableStream is locked');
  const [reader, writer] = [new Lock(source), sink.acquire()];
  /** @type {PromiseWithResolvers<void>} */
  const outcome = Promise.withResolvers();
  let lastWrite = Promise.resolve();
  let isEnding = false;
  /** @type {[unknown] | undefined} */
  let refusal;
  const onRefusal = (/** @type {unknown} */ error) => void (refusal ??= [error]);
  /** @type {(() => void) | undefined} */
  let ignoreSignal;
  source.isDisturbed = true;

  /** Lets what has been read be written, and then acts. @param {() => unknown} act @param {[unknown?]} failure */
  async function end(act, ...failure) {
    if (isEnding) return;
    isEnding = true;
    const wasWritable = sink.state === 'writable' && !sink.closing;
    for (let awaited; wasWritable && awaited !== lastWrite;) await (awaited = lastWrite);
    // A chunk that was refused matters more than why the pipe was ending.
    if (wasWritable && refusal) failure = refusal;
    try {
      await act();
    } catch (error) {
      failure = [error];
    }
    sink.release();
    reader.release();
    ignoreSignal?.();
    if (failure.length > 0) outcome.reject(failure[0]);
    else outcome.resolve();
  }

  function abortBoth() {
    const reason = signal?.reason;
    const abort = () => !preventAbort && sink.state === 'writable' && sink.abort(reason);
    const cancel = () => !preventCancel && source.state === 'readable' && source.cancel(reason);
    end(() => Promise.all([abort(), cancel()]), reason);
  }

  function closeSink() {
    if (sink.state === 'errored') throw sink.error;
    return sink.closing ? undefined : sink.close();
  }

  const onSourceError = (/** @type {unknown} */ error) => end(() => preventAbort || sink.abort(error), error);
  const onSinkError = (/** @type {unknown} */ error) =>
    end(() => preventCancel || source.cancel(error), error);
  const onSourceClosed = () => end(() => preventClose || closeSink());

  /** @type {Web.Read} */
  const read = {
    // A microtask later, so that `enqueue` never runs the sink.
    chunk(chunk) {
      lastWrite = Promise.resolve().then(() => {
        if (sink.lock !== writer) return;
        const written = sink.write(chunk);
        next();
        return written.catch(onRefusal);
      });
    },
    close: ignore,
    error: ignore,
  };
  const readOne = () => isEnding || source.read(read);
  const next = () => writer.ready.promise.then(readOne, ignore);

  if (signal?.aborted) abortBoth();
  else if (signal) ignoreSignal = onAbort(signal, abortBoth);
  if (source.state === 'errored') onSourceError(source.error);
  else if (sink.state === 'errored') onSinkError(sink.error);
  else if (source.state === 'closed') onSourceClosed();
  else if (sink.closing) onSinkError(invalidState('Destination WritableStream is closed'));
  reader.closed.promise.then(onSourceClosed, onSourceError);
  writer.closed.promise.catch(onSinkError);
  next();
  return outcome.promise;
}

module.exports = { pipe };
