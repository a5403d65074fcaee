'use strict';
// What every kind of stream shares: the `Stream` class, errors and options.

const EventEmitter = require('node:events');
const { codedError, codedTypeError, invalidType, invalidValue, requireInteger } = require('pancake:checks');
const { inherit } = require('../classes.js');

const MESSAGES = {
  ERR_MULTIPLE_CALLBACK: 'Callback called multiple times',
  ERR_METHOD_NOT_IMPLEMENTED: 'The %s method is not implemented',
  ERR_STREAM_ALREADY_FINISHED: 'Cannot call %s after a stream was finished',
  ERR_STREAM_CANNOT_PIPE: 'Cannot pipe, not readable',
  ERR_STREAM_DESTROYED: 'Cannot call %s after a stream was destroyed',
  ERR_STREAM_PREMATURE_CLOSE: 'Premature close',
  ERR_STREAM_PUSH_AFTER_EOF: 'stream.push() after EOF',
  ERR_STREAM_UNABLE_TO_PIPE: 'Cannot pipe to a closed or destroyed stream',
  ERR_STREAM_UNSHIFT_AFTER_END_EVENT: 'stream.unshift() after end event',
  ERR_STREAM_WRITE_AFTER_END: 'write after end',
};

/** @param {keyof typeof MESSAGES} code */
const streamError = (code, subject = '') => codedError(code, MESSAGES[code].replace('%s', subject));

const nullChunk = () => codedTypeError('ERR_STREAM_NULL_VALUES', 'May not write null values to stream');

/** @this {EventEmitter} @param {object} [options] */
function Stream(options) {
  EventEmitter.call(this, options);
}

inherit(Stream, EventEmitter, {
  /** @param {Streams.Foreign} target @param {{ end?: boolean }} [options] */
  pipe(target, options) {
    return require('./legacy.js').pipe(this, target, options);
  },
});

const defaultMarks = { bytes: 65536, objects: 16 };

/** @param {boolean} objectMode */
const getDefaultHighWaterMark = (objectMode) => (objectMode ? defaultMarks.objects : defaultMarks.bytes);

/** @param {boolean} objectMode @param {number} value */
function setDefaultHighWaterMark(objectMode, value) {
  defaultMarks[objectMode ? 'objects' : 'bytes'] = requireInteger('value', value, 0);
}

/** @param {string} encoding */
function requireEncoding(encoding) {
  if (Buffer.isEncoding(encoding)) return encoding;
  throw codedTypeError('ERR_UNKNOWN_ENCODING', `Unknown encoding: ${encoding}`);
}

/**
 * Applies the options that both sides take.
 * @param {Streams.ReadSide | Streams.WriteSide} side @param {Streams.Options} options
 * @param {'readable' | 'writable'} [half] Which half of a duplex it is.
 */
function configure(side, options, half) {
  side.objectMode = !!(options.objectMode || (half && options[`${half}ObjectMode`]));
  const mark = options.highWaterMark ?? (half && options[`${half}HighWaterMark`]);
  if (mark === undefined || mark === null) side.highWaterMark = getDefaultHighWaterMark(side.objectMode);
  else if (Number.isInteger(mark) && mark >= 0) side.highWaterMark = mark;
  else throw invalidValue(`options.${half ? `${half}H` : 'h'}ighWaterMark`, 'is invalid', mark);
  if (options.emitClose === false) side.emitClose = false;
  if (options.autoDestroy === false) side.autoDestroy = false;
  if (options.defaultEncoding) side.defaultEncoding = requireEncoding(options.defaultEncoding);
}

/** The bytes of a chunk that is no string, or the error for it. @param {unknown} chunk */
function toBuffer(chunk) {
  if (ArrayBuffer.isView(chunk)) return Buffer.from(chunk.buffer, chunk.byteOffset, chunk.byteLength);
  return invalidType('chunk', 'of type string or an instance of Buffer, TypedArray, or DataView', chunk);
}

module.exports = {
  Stream,
  configure,
  defaultMarks,
  getDefaultHighWaterMark,
  nullChunk,
  requireEncoding,
  setDefaultHighWaterMark,
  streamError,
  toBuffer,
};
