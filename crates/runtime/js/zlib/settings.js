'use strict';
// Checks the options of a compressor or a decompressor.

const { kMaxLength } = require('node:buffer');
const { codedRangeError, invalidType, outOfRange } = require('pancake:checks');
const { create } = require('pancake:zlib');
const { bytesOf } = require('../bytes.js');

/** @typedef {import('node:zlib').ZlibOptions & import('node:zlib').BrotliOptions} Options */

/** @param {string} name @param {unknown} value @param {number} least @param {number} most @param {number} usual */
function inRange(name, value, least, most, usual) {
  if (value === undefined || Number.isNaN(value)) return usual;
  if (typeof value !== 'number') throw invalidType(name, 'of type number', value);
  if (value >= least && value <= most) return value;
  throw outOfRange(name, most === Infinity ? `>= ${least}` : `>= ${least} and <= ${most}`, value);
}

/** @param {Options} options */
function brotliParameters({ params = {} }) {
  /** @type {number[]} */
  const parameters = [];
  for (const [key, value] of Object.entries(params)) {
    if (!/^[0-8]$/.test(key))
      throw codedRangeError('ERR_BROTLI_INVALID_PARAM', `${key} is not a valid Brotli parameter`);
    if (typeof value !== 'number' && typeof value !== 'boolean')
      throw invalidType('options.params[key]', 'of type number', value);
    parameters[Number(key)] = Number(value);
  }
  return parameters;
}

/** @param {string} kind @param {Options} options */
function zlibParameters(kind, { windowBits, level, memLevel, strategy }) {
  // Zero asks for the size that the header gives.
  const isFromHeader = !windowBits && /^(Inflate|Gunzip|Unzip)$/.test(kind);
  return [
    isFromHeader ? 15 : inRange('options.windowBits', windowBits, kind === 'Gzip' ? 9 : 8, 15, 15),
    inRange('options.level', level, -1, 9, -1),
    inRange('options.memLevel', memLevel, 1, 9, 8),
    inRange('options.strategy', strategy, 0, 4, 0),
  ];
}

/** @param {string} kind @param {Options | null} [given] */
function settingsFor(kind, given) {
  const options = given ?? {};
  const isBrotli = kind.startsWith('Brotli');
  const lastFlush = isBrotli ? 3 : 5;
  const parameters = isBrotli ? brotliParameters(options) : zlibParameters(kind, options);
  const dictionary =
    options.dictionary === undefined ? undefined : requireBytes('options.dictionary', options.dictionary);
  return {
    parameters,
    open: () => create(kind, parameters, dictionary),
    chunkSize: inRange('options.chunkSize', options.chunkSize, 64, Infinity, 16384),
    flush: inRange('options.flush', options.flush, 0, lastFlush, 0),
    fullFlush: isBrotli ? 1 : 3,
    finishFlush: inRange('options.finishFlush', options.finishFlush, 0, lastFlush, isBrotli ? 2 : 4),
    maxOutputLength: inRange('options.maxOutputLength', options.maxOutputLength, 1, kMaxLength, kMaxLength),
  };
}

/** @param {string} name @param {unknown} data */
function requireBytes(name, data) {
  const bytes = bytesOf(data);
  if (bytes) return bytes;
  const text = name === 'buffer' ? 'of type string or ' : '';
  throw invalidType(name, `${text}an instance of Buffer, TypedArray, DataView, or ArrayBuffer`, data);
}

module.exports = { inRange, requireBytes, settingsFor };
