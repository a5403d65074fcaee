'use strict';
// Questions about any stream, ours or a package's. Null means that the stream does not say.

/** @typedef {(stream: Streams.Foreign) => boolean} Test */
/** @typedef {(stream: Streams.Foreign) => boolean | null} Question */

/** @param {Streams.Foreign} value @param {string} name */
const has = (value, name) => typeof value?.[name] === 'function';

/** @type {Test} */
const isNodeStream = (it) =>
  !!(it?._readableState || it?._writableState) || (has(it, 'on') && (has(it, 'write') || has(it, 'pipe')));
/** @type {Test} */
const hasReadSide = (it) =>
  has(it, 'pipe') &&
  has(it, 'on') &&
  (!it._writableState || (!!it._readableState && it._readableState.readable !== false));
/** @type {Test} */
const hasWriteSide = (it) =>
  has(it, 'write') && has(it, 'on') && (!it._readableState || it._writableState?.writable !== false);
/** @type {Test} */
const isWebReadable = (it) => has(it, 'getReader') && has(it, 'pipeThrough') && !isNodeStream(it);
/** @type {Test} */
const isWebWritable = (it) => has(it, 'getWriter') && has(it, 'abort') && !isNodeStream(it);
/** @type {Test} */
const isWebPair = (it) => isWebReadable(it?.readable) && isWebWritable(it.writable);
/** @type {Test} */
const isWebStream = (it) => isWebReadable(it) || isWebWritable(it) || isWebPair(it);
/** @type {Test} */
const isIterable = (it) => typeof (it?.[Symbol.asyncIterator] ?? it?.[Symbol.iterator]) === 'function';
/** An HTTP request that is being sent. @type {Test} */
const isRequest = (it) => has(it, 'setHeader') && has(it, 'abort');

/** Web streams answer through these registered symbols. @param {Streams.Foreign} stream @param {string} name */
const declared = (stream, name) => stream?.[Symbol.for(`nodejs.stream.${name}`)];

/** @type {Question} */
const isDestroyed = (it) =>
  isNodeStream(it) ? !!(it.destroyed || (it._writableState ?? it._readableState)?.destroyed) : null;

/** @type {Question} */
function isReadable(it) {
  if (typeof it?.readable !== 'boolean') return declared(it, 'readable') ?? null;
  return it.readable && hasReadSide(it) && !isDestroyed(it) && !hasEnded(it);
}

/** @type {Question} */
function isWritable(it) {
  if (typeof it?.writable !== 'boolean') return declared(it, 'writable') ?? null;
  return it.writable && hasWriteSide(it) && !isDestroyed(it) && !it.writableEnded;
}

/** With `orDue`, an `end` that is certain to come counts too. @param {Streams.Foreign} it */
function hasEnded(it, orDue = false) {
  const side = it._readableState;
  if (!hasReadSide(it) || !side || side.errored) return false;
  return !!(side.endEmitted || (orDue && side.ended && side.length === 0));
}

/** With `orDue`, a `finish` that is certain to come counts too. @param {Streams.Foreign} it */
function hasFinished(it, orDue = false) {
  const side = it._writableState;
  if (!hasWriteSide(it)) return false;
  if (it.writableFinished === true) return true;
  return !!side && !side.errored && !!(side.finished || (orDue && side.ended && side.length === 0));
}

/** @param {Streams.Foreign} it @returns {Streams.Failure | boolean} */
const errorOf = (it) => it._writableState?.errored || it._readableState?.errored || it.errored;

/** @type {Test} */
const isErrored = (it) =>
  !!it && !!(declared(it, 'errored') ?? (errorOf(it) || it._readableState?.errorEmitted));
/** @type {Test} */
const isDisturbed = (it) =>
  !!it && !!(declared(it, 'disturbed') ?? (it.readableDidRead || it.readableAborted));

module.exports = {
  errorOf,
  hasEnded,
  hasFinished,
  hasReadSide,
  hasWriteSide,
  isDestroyed,
  isDisturbed,
  isErrored,
  isIterable,
  isNodeStream,
  isReadable,
  isRequest,
  isWebPair,
  isWebReadable,
  isWebStream,
  isWebWritable,
  isWritable,
};
