'use strict';
// `readable.pipe` and `unpipe`. The source flows only while none of its targets is full.

const { fail } = require('./lifecycle.js');

/** `process.stdout` and `stderr` outlive whatever is piped to them. @param {Streams.Foreign} stream */
const isStandardOutput = (stream) => stream._isStdio === true;

/** @param {Streams.Readable} source @param {Streams.Foreign} target @param {{ end?: boolean }} [options] */
function pipe(source, target, options) {
  const side = source._readableState;
  let isLinked = true;
  let hearsDrain = false;

  const detach = () => source.unpipe(target);
  const atEnd = options?.end === false || isStandardOutput(target) ? detach : () => target.end();

  function block() {
    if (isLinked) {
      if (side.pipes.includes(target)) (side.blockers ??= new Set()).add(target);
      source.pause();
    }
    if (!hearsDrain) target.on('drain', unblock);
    hearsDrain = true;
  }

  function unblock() {
    side.blockers?.delete(target);
    if (!side.blockers?.size && side.dataListening) source.resume();
  }

  /** @param {Streams.Chunk} chunk */
  function forward(chunk) {
    try {
      if (target.write(chunk) === false) block();
    } catch (error) {
      target.destroy(error);
    }
  }

  /** @param {Error} error */
  function onError(error) {
    detach();
    target.removeListener('error', onError);
    if (target.listenerCount('error') > 0) return;
    // This listener must not swallow an error that nobody else hears.
    const state = target._writableState ?? target._readableState;
    if (state && !state.errorEmitted) fail(target, error);
    else target.emit('error', error);
  }

  /** A source piped twice to one target loses one link at a time. @param {unknown} from @param {{ hasUnpiped: boolean }} [claim] */
  function onUnpipe(from, claim) {
    if (from !== source || claim?.hasUnpiped !== false) return;
    claim.hasUnpiped = true;
    isLinked = false;
    target.removeListener('close', detach);
    target.removeListener('finish', detach);
    target.removeListener('drain', unblock);
    target.removeListener('error', onError);
    target.removeListener('unpipe', onUnpipe);
    source.removeListener('end', atEnd);
    source.removeListener('data', forward);
    if (side.blockers?.has(target) && target._writableState?.needDrain !== false) unblock();
    side.blockers?.delete(target);
  }

  side.pipes.push(target);
  if (side.endEmitted) process.nextTick(atEnd);
  else source.once('end', atEnd);
  target.on('unpipe', onUnpipe);
  source.on('data', forward);
  (target.prependListener ?? target.on).call(target, 'error', onError);
  target.once('close', detach);
  target.once('finish', detach);
  target.emit('pipe', source);
  if (target.writableNeedDrain === true) block();
  else if (!side.flowing) source.resume();
  return target;
}

/** With no target, detaches them all. @param {Streams.Readable} source @param {Streams.Foreign} [target] */
function unpipe(source, target) {
  const { pipes } = source._readableState;
  const index = target ? pipes.indexOf(target) : 0;
  if (index < 0) return;
  const removed = pipes.splice(index, target ? 1 : pipes.length);
  if (pipes.length === 0) source.pause();
  for (const stream of removed) stream.emit('unpipe', source, { hasUnpiped: false });
}

module.exports = { pipe, unpipe };
